"""Starts, shares and stops the process that serves the sandbox's sites."""

import asyncio
import itertools
import json
import logging
import secrets
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any
from weakref import WeakKeyDictionary

from awg_env.errors import EnvFault, require
from awg_env.tasks.judge import Change
from awg_env.tasks.sandbox.sites import PACKAGES
from awg_env.tasks.sandbox.world import World

_MODULES = ("cachetools", "waitress", "whitenoise", *PACKAGES)
_START_SECONDS = 300.0
_OPEN_SECONDS = 900.0  # A world is built when it is first opened, and others may be ahead of it.
_REPLY_SECONDS = 600.0  # A command may wait for a page of its episode to be served.
_MAX_REPLY_BYTES = 2**28

_log = logging.getLogger(__name__)


class ServerProcess:
    """One run of `awg_env.tasks.sandbox.project`."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._errors: deque[str] = deque(maxlen=8)
        self._reading = asyncio.gather(self._read_replies(), self._read_errors())
        self._stopped = False
        self.url = ""

    @classmethod
    async def start(cls) -> "ServerProcess":
        for module in _MODULES:
            if find_spec(module) is None:
                require(module, "sandbox")
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", f"{__package__}.project"),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=_MAX_REPLY_BYTES,
            # Ctrl-C is for the parent, which may still have episodes to finish.
            start_new_session=True,
        )
        server = cls(process)
        try:
            server.url = f"http://127.0.0.1:{await server.ask('port', seconds=_START_SECONDS)}"
        except asyncio.CancelledError:
            await server.stop()
            raise
        return server

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return not self._stopped and self._process.returncode is None

    async def ask(self, *command: object, seconds: float = _REPLY_SECONDS) -> Any:
        """The result of a command. A server that does not answer is stopped."""
        assert self._process.stdin is not None
        number = next(self._numbers)
        reply = self._waiting[number] = asyncio.get_running_loop().create_future()
        if self.running:
            self._process.stdin.write(f"{json.dumps([number, *command])}\n".encode())
        ends: list[asyncio.Future[Any]] = [reply, self._reading]
        done, _ = await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if reply.done():
            return reply.result()
        await self.stop()
        problem = "stopped" if done else f"gave no answer in {seconds:.0f} s"
        output = "".join(f"\n  {line}" for line in self._errors)
        raise EnvFault(f"The sandbox's server {problem}. The next reset starts another.{output}")

    async def stop(self) -> None:
        self._stopped = True
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()
        await asyncio.wait([self._reading])

    async def _read_replies(self) -> None:
        assert self._process.stdout is not None
        # A server that is killed may leave half a line.
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            number, result = json.loads(line)
            self._waiting.pop(number).set_result(result)

    async def _read_errors(self) -> None:
        assert self._process.stderr is not None
        while chunk := await self._process.stderr.read(65536):
            text = chunk.decode(errors="replace")
            self._errors.extend(text.splitlines())
            _log.debug("sandbox server: %s", text.rstrip())


@dataclass(frozen=True)
class Database:
    """One episode's copy of the sites."""

    server: ServerProcess
    key: str

    async def difference(self) -> tuple[Change, ...]:
        """The rows that differ from those of the pristine database."""
        return tuple(Change(**fields) for fields in await self.server.ask("difference", self.key))

    async def save(self) -> str:
        """A name for the present state, which the server keeps for a while."""
        await self.server.ask("save", self.key, name := secrets.token_hex(16))
        return name

    async def load(self, name: str) -> bool:
        """False if the server has forgotten that state."""
        return bool(await self.server.ask("load", self.key, name))

    async def drop(self) -> None:
        with suppress(EnvFault):
            await self.server.ask("close", self.key)


class SharedServer:
    """This process's server. It runs while any environment holds it."""

    def __init__(self) -> None:
        self.current: ServerProcess | None = None
        self._holders: set[object] = set()
        self._changing = asyncio.Lock()

    async def new_database(self, holder: object, world: World) -> Database:
        self._holders.add(holder)
        async with self._changing:
            if self.current is None or not self.current.running:
                self.current = await ServerProcess.start()
            database = Database(self.current, secrets.token_hex(16))
        await database.server.ask("open", database.key, world.number, seconds=_OPEN_SECONDS)
        return database

    async def release(self, holder: object) -> None:
        self._holders.discard(holder)
        async with self._changing:
            if self.current is not None and not self._holders:
                server, self.current = self.current, None
                await server.stop()


# Pipes and locks belong to one event loop, and a forked child has a loop of its own.
_servers: WeakKeyDictionary[asyncio.AbstractEventLoop, SharedServer] = WeakKeyDictionary()


def shared_server() -> SharedServer:
    return _servers.setdefault(asyncio.get_running_loop(), SharedServer())
