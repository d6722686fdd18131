"""The errors that both packages raise. Each message names the cause and the fix."""

import difflib
import importlib
import inspect
from collections.abc import Callable, Iterable
from types import ModuleType

__all__ = ["ActionError", "AwgError", "ConfigError", "EnvFault", "MissingDependencyError"]

_MAX_NAMES_LISTED = 12


class AwgError(Exception):
    """The root of every error raised on purpose."""


class ConfigError(AwgError, ValueError):
    """An argument or a file is wrong."""


class MissingDependencyError(AwgError, ImportError):
    """A package or a program is not installed."""


class EnvFault(AwgError, RuntimeError):
    """The browser or the site failed. It is never the agent's doing, so it never scores 0."""


class ActionError(AwgError, ValueError):
    """The agent's mistake. The message is written for the model, which sees it in `error`."""


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def unknown_name(kind: str, value: object, valid: Iterable[object]) -> ConfigError:
    """An error for a mistyped name, which offers the nearest valid one."""
    names = [str(name) for name in valid]
    nearest = difflib.get_close_matches(str(value).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:_MAX_NAMES_LISTED])
    if len(names) > _MAX_NAMES_LISTED:
        listed += f" and {len(names) - _MAX_NAMES_LISTED} more"
    return ConfigError(f"Unknown {kind} {value!r}.{hint} Choose from: {listed}.")


def at_least(minimum: float, **values: float) -> None:
    """Refuse an option that is too small."""
    for name, value in values.items():
        if not value >= minimum:
            raise ConfigError(f"{name} must be at least {minimum:g}, not {value}.")


def require_signature(function: Callable[..., object], role: str, *parameters: str) -> None:
    """Refuse now a function that would fail at its first call, perhaps hours into a run."""
    try:
        inspect.signature(function).bind(*parameters)
    except ValueError:
        return  # Some built-in functions have no signature to check.
    except TypeError:
        raise ConfigError(f"{role} must take ({', '.join(parameters)}).") from None


def how_to_install(extra: str) -> str:
    return f"in a clone of awg-gym, run pip install '.[{extra}]'"


def require(module: str, extra: str) -> ModuleType:
    """Import a module that belongs to an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingDependencyError(
            f"{error.name or module} is not installed. It comes with the {extra!r} extra: "
            + how_to_install(extra)
        ) from error
