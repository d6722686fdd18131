"""Calls a policy so that its errors and hangs cost only the episode that met them."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from awg_agents.policies.base import Policy, PolicyUnavailable, Reply, declared
from awg_agents.policies.loading import explain
from awg_env.actions import Action
from awg_env.errors import AwgError
from awg_env.observation.fields import Observation
from awg_env.threads import on_daemon_thread, shared_loop

_PROBE_SECONDS = 1.0


class PolicyFailed(AwgError):
    """The policy raised, or returned something that is no action."""

    stop_reason = "policy_error"


class PolicyTimedOut(PolicyFailed):
    """The policy gave no answer in time."""

    stop_reason = "policy_timeout"


class PolicyCaller:
    """Asks a policy from any event loop, without ever blocking that loop.

    A plain policy runs on a thread per call, which is abandoned if it hangs. Async policies share
    one loop per process, so that a model can batch calls and keep its connections. A `blind`
    caller keeps the screenshot from the policy.
    """

    def __init__(self, policy: Policy, timeout: float, blind: bool = False) -> None:
        self._policy = policy
        self._blind = blind
        self._timeout = timeout

    @property
    def scripted(self) -> bool:
        return declared(self._policy).scripted

    async def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> PolicyCaller:
        """The caller to use for the length of one episode."""
        own = await self._call(declared(self._policy).for_episode, task_id, seed, attempt)
        return PolicyCaller(own, self._timeout, self._blind)

    async def ask(self, observation: Observation) -> Reply:
        """The policy's decision. Raises `PolicyFailed` or `PolicyUnavailable`."""
        if self._blind:
            observation = observation.copy()
            observation.pop("screenshot", None)
        decision = await self._call(self._policy, observation)
        if isinstance(decision, str | Action):
            return Reply(str(decision))
        if isinstance(decision, Reply) and isinstance(decision.text, str):
            return decision
        raise PolicyFailed(
            f"The policy returned {repr(decision)[:200]}. "
            "Return an action, such as the string \"click('B')\"."
        )

    async def close(self) -> None:
        """Let the policy release what it holds."""
        await self._call(declared(self._policy).aclose)

    async def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        start = partial(function, *arguments)
        if any(map(inspect.iscoroutinefunction, (function, type(function).__call__))):
            return await self._on_loop(start)
        result = await self._on_thread(start)
        if inspect.isawaitable(result):
            return await self._on_loop(lambda: result)
        return result

    async def _on_thread(self, start: Callable[[], Any]) -> Any:
        def run() -> Any:
            try:
                return start()
            except BaseException as error:
                raise _blame(error) from error

        future = on_daemon_thread(run)
        if await _finishes(future, self._timeout):
            return future.result()
        raise self._timed_out()

    async def _on_loop(self, start: Callable[[], Awaitable[Any]]) -> Any:
        home = shared_loop("policy")
        own_task = None
        # Whichever comes first wins: the loop begins the call, or the caller takes it back.
        turn: Future[None] = Future()

        async def run() -> Any:
            nonlocal own_task
            if not turn.set_running_or_notify_cancel():
                return None
            own_task = asyncio.current_task()
            try:
                return await start()
            except BaseException as error:
                if own_task and own_task.cancelling():
                    raise
                raise _blame(error) from error

        future = home.submit(run())
        try:
            if await _finishes(future, self._timeout):
                return future.result()
            if await _finishes(home.submit(asyncio.sleep(0)), _PROBE_SECONDS):
                raise self._timed_out()
        finally:
            future.cancel()
        # Some call blocks the loop instead of awaiting, so later calls need a new one.
        shared_loop("policy", instead_of=home)
        if turn.cancel():
            return await self._on_loop(start)
        if asyncio.current_task(home.loop) is own_task:
            raise self._timed_out()
        # This call has begun. Making it again would corrupt a policy that keeps state.
        raise PolicyUnavailable(
            "Another call of the policy blocked the event loop that this one was waiting on. "
            "In an async policy, move blocking work into asyncio.to_thread."
        )

    def _timed_out(self) -> AwgError:
        if declared(self._policy).remote:
            return PolicyUnavailable(
                f"The policy's server gave no answer within {self._timeout:g} s. "
                "If it is only slow, raise --policy-timeout or lower --num-envs."
            )
        return PolicyTimedOut(
            f"The policy gave no action within {self._timeout:g} s. "
            "If it is only slow, raise --policy-timeout."
        )


async def _finishes(future: Future[Any], timeout: float) -> bool:
    waiter = asyncio.wrap_future(future)
    # The outcome is read from `future`; this keeps asyncio from reporting it as never retrieved.
    waiter.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([waiter], timeout=timeout)
    return future.done()


def _blame(error: BaseException) -> AwgError:
    if isinstance(error, PolicyUnavailable):
        return PolicyUnavailable(str(error))
    return PolicyFailed(explain(error))
