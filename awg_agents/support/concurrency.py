"""Running async work from plain code, and bounding how much of it runs at once."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import closing
from typing import Any, TypeVar

from awg_env.threads import LoopThread

T = TypeVar("T")
_CLEAN_UP_SECONDS = 30


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run to the end, also from a notebook. Ctrl-C cancels the work and lets it clean up."""
    with closing(LoopThread("awg-work")) as thread:
        return thread.run(coroutine, _CLEAN_UP_SECONDS)


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Work on a stream, taking items only as they can start. The first error stops the rest."""
    stream = iter(items)

    async def worker() -> None:
        for item in stream:
            await work(item)

    workers = [asyncio.create_task(worker()) for _ in range(at_once)]
    try:
        await asyncio.gather(*workers)
    finally:
        for task in workers:
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
