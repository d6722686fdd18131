"""Work on other threads: the only place that starts an event loop.

Every thread is a daemon, so that code which hangs on one cannot keep Python alive.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Literal, TypeVar

T = TypeVar("T")


LoopName = Literal["browser", "rollout", "policy"]
"""These stay apart, so that a policy which blocks its loop stops neither pages nor deadlines."""


class LoopThread:
    """An event loop on a thread of its own, so that callers need not have one or give theirs up."""

    def __init__(self, name: str) -> None:
        if sys.platform == "win32":  # Jupyter sets a policy whose loops cannot start Playwright.
            self.loop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, name=name, daemon=True).start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Start `work` on the loop, from any thread."""
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def run(self, work: Coroutine[Any, Any, T], clean_up_seconds: float = 0) -> T:
        """Wait for `work`. Ctrl-C cancels it, and gives it `clean_up_seconds` to end."""
        if asyncio._get_running_loop() is self.loop:
            work.close()
            raise RuntimeError("A task or an async callback must await, not call the blocking API.")
        over = threading.Event()

        async def watched() -> T:
            try:
                return await work
            finally:
                over.set()

        future = self.submit(watched())
        try:
            return future.result()
        finally:
            if future.cancel():
                over.wait(clean_up_seconds)

    async def run_async(self, work: Coroutine[Any, Any, T]) -> T:
        """Await `work`, from any event loop."""
        if asyncio.get_running_loop() is self.loop:
            return await work
        return await asyncio.wrap_future(self.submit(work))

    def close(self) -> None:
        """End the thread once the loop is free."""
        self.loop.call_soon_threadsafe(self.loop.stop)

    def _serve(self) -> None:
        self.loop.run_forever()
        self.loop.close()


_shared: dict[LoopName, LoopThread] = {}
_lock = threading.Lock()


def shared_loop(name: LoopName, *, instead_of: LoopThread | None = None) -> LoopThread:
    """The process's loop of this name. If that is `instead_of`, which is stuck, a new one."""
    with _lock:
        if _shared.get(name) in (None, instead_of):
            _shared[name] = LoopThread(f"awg-{name}")
        return _shared[name]


def _forget_parent() -> None:
    """A forked child has none of the threads, and starts its own when it needs them."""
    global _lock
    _lock = threading.Lock()
    _shared.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent)


async def in_thread(function: Callable[..., T], *args: object) -> T:
    """Await a blocking function, which is abandoned if the wait is cancelled."""
    return await asyncio.wrap_future(on_daemon_thread(function, *args))


def on_daemon_thread(function: Callable[..., T], *args: object) -> "Future[T]":
    """Unlike an executor's thread, this one cannot hold up exit if the function never returns."""
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*args))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=work, name="awg-callback", daemon=True).start()
    return future
