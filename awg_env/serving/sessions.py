"""A client's session: what it may ask for, when its turn comes, and where it is played."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from gymnasium.error import ResetNeeded

from awg_env.async_env import AsyncEnv, Draws
from awg_env.errors import EnvFault, unknown_name
from awg_env.serving import wire
from awg_env.snapshot import read_snapshot
from awg_env.tasks.base import require_trainable
from awg_env.tasks.schedule import Schedule, Turn

_REQUESTS = ("snapshot", "render", "observe")


class Hosting(Protocol):
    """The environments of one process: this one or another."""

    async def start(self) -> None:
        """Replace the process if it was lost."""

    async def call(self, method: str, *arguments: object) -> Any:
        """Run a method of their host. Raises `EnvFault` if its process is lost."""


class Service:
    """What a server's sessions share.

    Args:
        env: Never played. Its suite and settings check what clients ask for.
        description: What the first host found.
        hosts: The processes that hold the environments.
        details: Whether clients are sent the judge's reason.
    """

    def __init__(
        self, env: AsyncEnv, description: wire.Description, hosts: Sequence[Hosting], details: bool
    ) -> None:
        self.env, self.description, self.digest = env, description, description.digest()
        self.load = Counter(dict.fromkeys(hosts, 0))
        self.numbers = itertools.count()
        self.details = details
        self.shares_sites = any(task.locks for task in description.tasks.values())
        self.schedule = Schedule[asyncio.Event](env.suite)

    def start_turns(self) -> None:
        while turn := self.schedule.take():
            turn.owner.set()


class ClientSession:
    """One client's episodes, one after another. It takes an environment at its first reset."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._draws = Draws(service.env.suite)
        self._number = next(service.numbers)
        self._host: Hosting | None = None
        self._turn: Turn[asyncio.Event] | None = None
        self.last: wire.Frame | None = None
        self.steps = 0

    async def reset(
        self, seed: Any, options: Mapping[str, Any], left: Callable[[], Awaitable[object]]
    ) -> wire.Frame:
        """Start an episode once its sites are free, unless `left()` returns first."""
        env, tasks = self._service.env, self._service.description.tasks
        stored = options.get("snapshot")
        snapshot = None if stored is None else read_snapshot(stored, env.suite, env.settings)
        request = self._draws.request(seed, options, snapshot)
        # A suite plays any id, selected or not, and to some an id is a goal or a path.
        if request.task_id not in tasks:
            raise unknown_name("task of this server", request.task_id, tasks)
        if seed is None and options.get("task") is None and not snapshot:
            require_trainable(env.suite, [request.task_id])  # This is how a trainer resets.
        if self._service.shares_sites:
            await self.close()  # The page of an unfinished episode may still act.
        self._end_turn()
        self.last, self.steps = None, 0
        named = request.replica if "replica" in options else None
        schedule = self._service.schedule
        turn = self._turn = schedule.add(asyncio.Event(), request.task_id, request.restore, named)
        try:
            self._service.start_turns()
            await _wait_for(turn.owner, left)
            chosen = {"task": request.task_id, "replica": turn.replica, "restore": turn.restore}
            frame = await self._use(
                "reset", seed=request.seed, options=chosen | {"snapshot": stored}
            )
        except BaseException:
            self._end_turn(faulted=True)
            raise
        self.last = frame
        return frame

    async def step(self, action: str) -> wire.Frame:
        last = self._unfinished()
        try:
            frame = await self._use("step", action=action)
        except EnvFault as fault:
            frame = wire.fault_after(last, str(fault))
        self.last, self.steps = frame, self.steps + 1
        if frame["done"]:
            self._end_turn(faulted=frame["metadata"]["stop_reason"] == "fault")
            # The reason for a verdict can hold the right answer.
            if frame["reward"] is not None and not self._service.details:
                frame["metadata"]["detail"] = ""
        return frame

    async def answer(self, request: object) -> wire.Frame:
        """What OpenEnv has no message for. It costs no step."""
        if request not in _REQUESTS:
            raise unknown_name("request", request, _REQUESTS)
        last = self._unfinished() if request == "snapshot" else self._started()
        frame = await self._use(str(request))
        frame["done"] = last["done"]
        return frame

    async def close(self) -> None:
        """Free the environment, and then the sites."""
        host, self._host = self._host, None
        try:
            if host:
                self._service.load[host] -= 1
                with suppress(EnvFault):
                    await host.call("leave", self._number)
        finally:
            self._end_turn()

    async def _use(self, request: str, **arguments: object) -> wire.Frame:
        if self._host is None:
            load = self._service.load
            self._host = min(load, key=load.__getitem__)
            load[self._host] += 1
        if request == "reset":
            await self._host.start()
        frame: wire.Frame = await self._host.call("use", self._number, request, arguments)
        return frame

    def _end_turn(self, faulted: bool = False) -> None:
        turn, self._turn = self._turn, None
        if turn:
            self._service.schedule.release(turn, faulted=faulted, acted=self.steps > 0)
            self._service.start_turns()

    def _started(self) -> wire.Frame:
        if self.last is None:
            raise ResetNeeded("No episode has started on this connection. Call reset() first.")
        return self.last

    def _unfinished(self) -> wire.Frame:
        if (last := self._started())["done"]:
            raise ResetNeeded("The episode is over. Call reset() to start another.")
        return last


async def _wait_for(granted: asyncio.Event, left: Callable[[], Awaitable[object]]) -> None:
    if granted.is_set():
        return
    leaving = asyncio.ensure_future(left())
    waits = (leaving, asyncio.ensure_future(granted.wait()))
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        if leaving.done():
            raise EnvFault("The client did not wait for its turn at the task's sites.")
    finally:
        for wait in waits:
            wait.cancel()
