"""An OpenEnv server for an `EnvSpec`, with its environments in one process or in several."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from awg_agents.rollout.envs import EnvPool
from awg_agents.rollout.jobs import EnvSpec
from awg_agents.rollout.workers import ProcessWorker, WorkerLost, pack
from awg_env.async_env import AsyncEnv
from awg_env.errors import AwgError, ConfigError, EnvFault, at_least, first_line
from awg_env.serving import wire
from awg_env.serving.server import Listening, serving
from awg_env.serving.sessions import Hosting

__all__ = ["Listening", "serve"]

_log = logging.getLogger(__name__)


@contextmanager
def serve(
    env: EnvSpec, listening: Listening | None = None, processes: int = 1, details: bool = False
) -> Iterator[str]:
    """Do what `awg serve` does for the length of the block, and give the server's address.

    Args:
        env: The suite, with every argument. A client can only narrow its tasks.
        listening: The address and the limits. By default, any free port of loopback.
        processes: With more than one, the sessions are spread over that many, with a browser each.
        details: Also send the judge's reason, which may give the right answer away.
    """
    at_least(1, processes=processes)
    if env.wrappers or "served_at" in env.kwargs:
        raise ConfigError("--wrapper and --served-at are for a server's clients. Give them there.")
    listening, model = listening or Listening(port=0), env.make()
    with ExitStack() as stack:
        hosts: list[Hosting] = [_EnvHost(env)] if processes == 1 else []
        while len(hosts) < processes:
            hosts.append(host := _HostProcess(pack(partial(_EnvHost, env), env.env_id)))
            stack.callback(host.kill)
        yield stack.enter_context(serving(model, hosts, listening, details))


class _EnvHost(EnvPool):
    """Gives each session an environment, and answers with what goes on the wire."""

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self._in_use: dict[int, AsyncEnv] = {}

    async def call(self, method: str, *arguments: object) -> Any:
        return await getattr(self, method)(*arguments)

    async def check(self) -> wire.Description:
        """Start the browser, and try what the suite depends on."""
        self.give_back(env := await self.take())
        env.suite.require_runnable()
        return wire.describe(self.spec.env_id, env, await env.check())

    async def use(self, session: int, request: str, arguments: dict[str, Any]) -> wire.Frame:
        """Call a method of the session's environment, which its first reset takes."""
        try:
            if session not in self._in_use:
                if request != "reset":
                    raise EnvFault("The server's process that held this episode was lost.")
                self._in_use[session] = await self.take()
                self._in_use[session].confined = True
            result = await getattr(self._in_use[session], request)(**arguments)
            return await wire.pack(request, result)
        except AwgError:
            raise
        except Exception as error:
            # A bug in a task's code leaves its episode unscored, as it does in a local run.
            _log.exception("A task failed.")
            raise EnvFault(f"{type(error).__name__}: {first_line(error)}") from error

    async def leave(self, session: int) -> None:
        """End the session's episode, and close its browser context."""
        if session in self._in_use:
            with suppress(AwgError):
                await self.use(session, "release", {})
            self.give_back(self._in_use.pop(session))


class _HostProcess:
    """An `_EnvHost` in a worker process. If that dies, the next reset starts another."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._spawn()

    def _spawn(self) -> None:
        self._worker = ProcessWorker(self._packed)
        self._loaded = self._worker.call("ping")

    async def call(self, method: str, *arguments: object, last_try: bool = False) -> Any:
        worker = self._worker
        try:
            await _outcome(self._loaded)
            return await _outcome(worker.call(method, *arguments))
        except WorkerLost as loss:
            if "reset" not in arguments or last_try:
                raise EnvFault(str(loss)) from loss
        if self._worker is worker:
            self._spawn()
        return await self.call(method, *arguments, last_try=True)

    def kill(self) -> None:
        self._worker.kill()


async def _outcome(future: Future[Any]) -> Any:
    # A worker's future must not be cancelled, since its answer comes all the same.
    return future.result() if future.done() else await asyncio.shield(asyncio.wrap_future(future))
