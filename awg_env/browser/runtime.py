"""The one event loop, on a background thread, that all browser work runs on."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from awg_env.threads import on_daemon_thread, shared_loop

T = TypeVar("T")

_detached: set[asyncio.Future[Any]] = set()


def run(work: Coroutine[Any, Any, T]) -> T:
    """Run on the core's loop and wait, from any thread but that loop's own."""
    return shared_loop("browser").run(work)


async def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Run on the core's loop and await the result, from any event loop."""
    return await shared_loop("browser").run_async(work)


def detach(work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Start work that may never be awaited, and whose failure then matters to no one."""
    task = asyncio.ensure_future(work)
    _detached.add(task)
    task.add_done_callback(_discard)
    return task


def _discard(task: "asyncio.Future[Any]") -> None:
    _detached.discard(task)
    with suppress(asyncio.CancelledError):
        task.exception()


async def call_back(function: Callable[..., Any], *args: object) -> Any:
    """Call a user's function, plain or async, without letting it block the loop."""
    result = await asyncio.wrap_future(on_daemon_thread(function, *args))
    return await result if inspect.isawaitable(result) else result
