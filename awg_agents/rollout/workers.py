"""Where a pool of environments lives: in this process, in a child process or on Ray.

A worker's `call` starts a method of its pool. The future fails with `WorkerLost` if the process
ends first. `kill` frees the process, without waiting for its episodes.
"""

from __future__ import annotations

import asyncio
import itertools
import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import cloudpickle
import gymnasium as gym

from awg_agents.rollout.envs import EnvPool
from awg_env.errors import AwgError, ConfigError, require
from awg_env.threads import shared_loop

CLOSE_SECONDS = 15.0
_CONNECT_SECONDS = 5.0


class WorkerLost(AwgError):
    """A worker's process ended before it answered."""


class LocalWorker:
    """A pool in the caller's process, which can therefore use any object as its policy."""

    def __init__(self, start: Callable[[], EnvPool]) -> None:
        self._pool = start()

    def call(self, method: str, *arguments: object) -> Future[Any]:
        return shared_loop("rollout").submit(getattr(self._pool, method)(*arguments))

    def kill(self) -> None:
        """There is no process to free."""


def pack(start: Callable[[], EnvPool], env_id: str) -> bytes:
    """What makes a pool, in a form that can travel, even if it holds a lambda or a notebook's."""
    try:
        # A suite that the caller's script registered is unknown to a fresh interpreter.
        return bytes(cloudpickle.dumps((start, gym.registry.get(env_id))))
    except Exception as error:
        raise ConfigError(
            f"The policy or an argument of the environment cannot go to another process ({error}). "
            "Name the policy as 'package.module:name', so that each process loads its own."
        ) from error


class _Remote:
    """Runs a pool inside another process. Errors are returned, to keep their types."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._pool: EnvPool | None = None

    async def handle(self, method: str, arguments: tuple[object, ...]) -> Any:
        """Run one method. The first call makes the pool, and no other may come before it ends."""
        try:
            if self._pool is None:
                if method == "close":
                    return None
                self._pool = await asyncio.to_thread(self._load)
            return await getattr(self._pool, method)(*arguments)
        except AwgError as error:
            return error
        except Exception:
            return AwgError(f"A worker process failed:\n{traceback.format_exc()}")

    def _load(self) -> Any:
        start, registration = cloudpickle.loads(self._packed)
        if registration:
            gym.registry.setdefault(registration.id, registration)
        return start()


def _set_outcome(future: Future[Any], answer: object) -> None:
    if isinstance(answer, AwgError):
        future.set_exception(answer)
    else:
        future.set_result(answer)


class ProcessWorker:
    """Sends numbered calls down a private pipe. The child ends when that pipe closes.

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
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._lost: WorkerLost | None = None
        self._lock = threading.Lock()
        self._send(packed)
        threading.Thread(target=self._receive, name="awg-worker-pipe", daemon=True).start()

    def call(self, method: str, *arguments: object) -> Future[Any]:
        future: Future[Any] = Future()
        number = next(self._numbers)
        with self._lock:
            if self._lost:
                future.set_exception(self._lost)
                return future
            self._waiting[number] = future
        self._send((number, method, arguments))
        return future

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # The receiving thread reports the loss.
            self._pipe.send(message)

    def _receive(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    number, answer = self._pipe.recv()
                    _set_outcome(self._waiting.pop(number), answer)
        finally:
            self.kill()
            status = self._process.returncode
            with self._lock:
                self._lost = WorkerLost(f"A worker process ended with status {status}.")
            for future in self._waiting.values():
                future.set_exception(self._lost)


def serve(descriptor: int) -> None:
    """The child's main function."""
    # A browser that inherited the pipe would hide this process's death from the parent.
    os.set_inheritable(descriptor, False)
    pipe = Connection(descriptor)
    thread = shared_loop("rollout")

    async def answer(number: int, method: str, arguments: tuple[object, ...]) -> None:
        result = await server.handle(method, arguments)
        if method == "close":
            sys.stdout.flush()
        pipe.send((number, result))

    try:
        server = _Remote(pipe.recv())
        with suppress(EOFError, OSError):
            while True:
                thread.submit(answer(*pipe.recv()))
        wait([thread.submit(server.handle("close", ()))], timeout=CLOSE_SECONDS)
    finally:
        os._exit(0)  # The parent is gone, and a policy that is still loading must not outlive it.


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


class _Actor(_Remote):
    """Where a node shares the caller's files, relative paths and imports mean the same there."""

    def __init__(self, packed: bytes, folder: Path, import_path: list[str]) -> None:
        super().__init__(packed)
        if folder.is_dir():
            os.chdir(folder)
        sys.path += [entry for entry in import_path if entry not in sys.path]


class RayWorker:
    """Ray places the actor. Retries are the rollout loop's, which knows the sites' order."""

    def __init__(self, packed: bytes) -> None:
        self._ray = require("ray", "ray")
        actor = self._ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(_Actor)
        self._actor = actor.remote(packed, Path.cwd(), sys.path)

    def call(self, method: str, *arguments: object) -> Future[Any]:
        future: Future[Any] = Future()

        def answered(remote: Future[Any]) -> None:
            # `_Remote` returns its own errors, so any that is raised comes from the cluster.
            error = remote.exception()
            if error is None:
                _set_outcome(future, remote.result())
            else:
                reason = " ".join(str(error).split())[:500]
                future.set_exception(WorkerLost(f"A Ray worker was lost: {reason}"))

        self._actor.handle.remote(method, arguments).future().add_done_callback(answered)
        return future

    def kill(self) -> None:
        self._ray.kill(self._actor)


Worker = LocalWorker | ProcessWorker | RayWorker
