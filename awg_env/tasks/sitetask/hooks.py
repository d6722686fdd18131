"""Calling the functions that users hand to the suite, without holding up other episodes."""

import asyncio
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from typing import Any

from awg_env.browser.runtime import call_back
from awg_env.errors import ConfigError


async def call(function: Callable[..., Any], *arguments: object, timeout: float) -> object:
    """The result of a plain or async function. Raises TimeoutError after `timeout` seconds."""
    async with asyncio.timeout(timeout):
        return await call_back(function, *arguments)


def load(target: str) -> object:
    """The object that `package.module:name` names."""
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"Cannot load {target!r} as package.module:name: {error}") from error


def name_of(function: Callable[..., Any]) -> str:
    """A name for the run's record that is the same in every process."""
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def require_signature(function: Callable[..., Any], role: str, parameters: Sequence[str]) -> None:
    """Refuse now a function that would fail at its first call, perhaps hours into a run."""
    try:
        inspect.signature(function).bind(*parameters)
    except ValueError:
        return  # Some built-in functions have no signature to check.
    except TypeError:
        raise ConfigError(
            f"{role} must take ({', '.join(parameters)}), which {name_of(function)} does not."
        ) from None
