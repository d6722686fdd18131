"""A pool of environments in a process that can be lost: a child, or an actor on Ray."""

import asyncio
import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import cloudpickle
import gymnasium as gym

from awg_agents.rollout.envs import EnvPool
from awg_env.errors import AwgError, ConfigError, EnvFault, first_line, require
from awg_env.threads import in_thread, shared_loop

CLOSE_SECONDS = 15.0
_CONNECT_SECONDS = 5.0


class WorkerLost(EnvFault):
    """A worker's process ended before it answered."""


class Worker:
    """Use it from one event loop.

    Args:
        make: Makes the pool, in the other process. It may hold a lambda or a notebook's function.
        env_id: A suite that the caller's script registered is unknown to a fresh interpreter.
        on_ray: Whether the process is an actor.
        patience: Seconds of silence after which the process is killed.
    """

    def __init__(
        self,
        make: Callable[[], EnvPool],
        env_id: str,
        on_ray: bool = False,
        patience: float | None = None,
    ) -> None:
        try:
            self._packed = cloudpickle.dumps((make, gym.registry.get(env_id)))
        except Exception as error:
            raise ConfigError(
                "The policy or an argument of the environment cannot go to another process "
                f"({error}). Name the policy as 'package.module:name', so that each loads its own."
            ) from error
        self._kind, self._patience = _RayActor if on_ray else _Child, patience
        self._process: _Child | _RayActor | None = None
        self._watching: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Wait until the pool is made. A process that was lost is replaced."""
        if self._process is None or self._process.lost:
            self._process, self._watching = self._kind(self._packed), None
        await self.call("start")
        self._watching = self._watching or asyncio.create_task(self._watch(self._process))

    async def call(self, method: str, *arguments: object) -> Any:
        """Run a method of the pool. Raises `WorkerLost` if the process ends first."""
        if self._process is None:
            raise WorkerLost("The worker process was stopped.")
        if isinstance(answer := await self._process.handle(method, arguments), AwgError):
            raise answer
        return answer

    async def close(self) -> None:
        """Close the pool, and free its process."""
        # One that is still loading, or waiting for a CPU, has no browser to close.
        if self._watching:
            self._watching.cancel()
            with suppress(AwgError, TimeoutError):
                await asyncio.wait_for(self.call("close"), CLOSE_SECONDS)
        if process := self._process:
            self._process = None
            process.kill()

    async def _watch(self, process: "_Child | _RayActor") -> None:
        with suppress(WorkerLost, TimeoutError):
            while True:
                await asyncio.wait_for(process.handle("start", ()), self._patience)
                await asyncio.sleep(1)
        process.kill()


class _Remote:
    """The far end of a worker. Errors are returned, to keep their types."""

    def __init__(self, packed: bytes, folder: Path, import_path: list[str]) -> None:
        # Where a node shares the caller's files, relative paths and imports mean the same there.
        if folder.is_dir():
            os.chdir(folder)
        sys.path += [entry for entry in import_path if entry not in sys.path]
        self._packed = packed
        self._pool: asyncio.Future[Any] | None = None

    async def handle(self, method: str, arguments: tuple[object, ...]) -> Any:
        if method == "close" and not (self._pool and self._pool.done()):
            return None
        self._pool = self._pool or asyncio.ensure_future(in_thread(self._load))
        try:
            return await (await self._pool).call(method, *arguments)
        except AwgError as error:
            return error
        except Exception:
            return AwgError(f"A worker process failed:\n{traceback.format_exc()}")
        finally:
            sys.stdout.flush()  # This process ends by being killed.

    def _load(self) -> Any:
        make, registration = cloudpickle.loads(self._packed)
        if registration:
            gym.registry.setdefault(registration.id, registration)
        return make()


class _Child:
    """Takes numbered calls down a private pipe, and ends when that closes.

    It is a fresh interpreter, not a `multiprocessing` child: that would import the caller's script
    again, and so need a `__main__` guard and fail in notebooks.
    """

    def __init__(self, packed: bytes) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-c", f"from {__name__} import serve; serve({far_end.fileno()})"],
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                stdin=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                # Ctrl-C is for the parent, which would otherwise take it for a crash.
                start_new_session=True,
            )
        self._answers: dict[int, asyncio.Future[Any]] = {}
        self._receiving = asyncio.create_task(self._receive())
        self._send(packed)

    @property
    def lost(self) -> bool:
        return self._process.poll() is not None

    async def handle(self, method: str, arguments: tuple[object, ...]) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._answers[id(answer)] = answer
        self._send((id(answer), method, arguments))
        await asyncio.wait([answer, self._receiving], return_when=asyncio.FIRST_COMPLETED)
        if answer.done():
            return answer.result()
        self.kill()
        raise WorkerLost(f"A worker process ended with status {self._process.returncode}.")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # The loss is noticed where answers are received.
            self._pipe.send(message)

    async def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, answer = await in_thread(self._pipe.recv)
                self._answers.pop(number).set_result(answer)


def serve(descriptor: int) -> None:
    """A child's main function."""
    # A browser that inherited the pipe would hide this process's death from the parent.
    os.set_inheritable(descriptor, False)
    pipe, thread = Connection(descriptor), shared_loop("rollout")

    async def answer(number: int, method: str, arguments: tuple[object, ...]) -> None:
        pipe.send((number, await remote.handle(method, arguments)))

    try:
        remote = _Remote(pipe.recv(), Path.cwd(), [])
        with suppress(EOFError, OSError):
            while True:
                thread.submit(answer(*pipe.recv()))
        wait([thread.submit(remote.handle("close", ()))], timeout=CLOSE_SECONDS)
    finally:
        os._exit(0)  # The parent is gone, and a policy that is still loading must not outlive it.


class _RayActor:
    """Ray places it. Retries are the rollout loop's, which knows the sites' order."""

    def __init__(self, packed: bytes) -> None:
        self._ray, self.lost = require("ray", "ray"), False
        actor = self._ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(_Remote)
        self._actor = actor.remote(packed, Path.cwd(), sys.path)

    async def handle(self, method: str, arguments: tuple[object, ...]) -> Any:
        try:
            return await self._actor.handle.remote(method, arguments)
        except self._ray.exceptions.RayError as error:
            self.kill()
            raise WorkerLost(f"A Ray worker was lost: {first_line(error)}") from None

    def kill(self) -> None:
        if not self.lost:
            self.lost = True
            self._ray.kill(self._actor)


@contextmanager
def cluster(address: str) -> Iterator[int]:
    """Connect to a cluster, unless the caller already has, and give its number of CPUs."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = require("ray", "ray")
    connected_here = not ray.is_initialized()
    if connected_here:
        try:
            _check_reachable(address)
            ray.init(address=address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise ConfigError(
                f"Cannot join a Ray cluster at {address!r} ({error}). To start one, run "
                "`ray get-auth-token --generate` and then `ray start --head`. Give --ray the "
                "HOST:PORT that it prints, or 'auto'. Every machine, this one too, needs the "
                "head's ~/.ray/auth_token."
            ) from error
    try:
        yield int(ray.cluster_resources().get("CPU", 0))
    finally:
        if connected_here:
            ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself retries a wrong address for minutes."""
    if address != "auto":
        url = urlsplit(address if "://" in address else f"//{address}")
        if not url.hostname or not url.port:
            raise ValueError("that is not HOST:PORT")
        socket.create_connection((url.hostname, url.port), _CONNECT_SECONDS).close()
