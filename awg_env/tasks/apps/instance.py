"""One running copy of an application, with files, a database and a clock of its own."""

import os
import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from awg_env.errors import ConfigError, EnvFault, first_line
from awg_env.tasks.apps.database import MAX_DUMP_BYTES, Schema, Tables, difference
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.process import NOW, CommandError, Port, Process
from awg_env.tasks.apps.proxy import Route
from awg_env.tasks.apps.workspace import WorkingCopy
from awg_env.tasks.judge import Change
from awg_env.threads import in_thread

T = TypeVar("T")


class Dump(NamedTuple):
    """An instance in the middle of an episode."""

    database: bytes
    changed_files: list[str]
    archive: bytes
    baseline: Tables
    written: bool


class Instance:
    """Nothing runs until the first `reset`, which also installs and sets up what has not been."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.route: Route | None = None
        """The way in, for the present episode alone."""
        self.login: dict[str, Any] | None = None
        """The browser's side of a login that is part of the saved state."""
        self.restart_for_worlds = False
        """Set for an application whose caches follow its own writes, but miss a world's."""
        self.process: Process | None = None
        self._world: Sequence[Change] = ()
        self._copy: WorkingCopy | None = None
        self._port: Port | None = None
        self._baseline: Tables = {}
        self._has_started = False
        self._lock = threading.Lock()
        self.owner = os.getpid()

    @property
    def remembers(self) -> bool:
        """Whether its process holds state, and so may miss a change under it."""
        return self.manifest.restart or self.restart_for_worlds

    @property
    def output(self) -> str:
        """The application's last lines, to end an error with."""
        return self.process.output if self.process else ""

    async def reset(
        self, world: Sequence[Change] = (), now: datetime = NOW, restart: bool = False
    ) -> None:
        """Put back what `setup` made, with a world's rows on top, and the clock at `now`."""
        await self._in_turn(lambda: self._reset(world, now, restart or self.manifest.restart))

    async def save(self) -> None:
        """Make the present state the one that a reset puts back."""
        await self._in_turn(lambda: self._running().save())

    async def apply(self, world: Sequence[Change]) -> None:
        await self._in_turn(lambda: self._running().apply(world))

    async def tables(self) -> Tables:
        return await self._in_turn(lambda: self._running().database.tables())

    async def schema(self) -> dict[str, Schema]:
        return await self._in_turn(lambda: self._running().database.schema())

    async def changed_files(self) -> list[str]:
        return await self._in_turn(lambda: self._running().files.changed())

    async def mark(self) -> None:
        """Count changes from here."""
        self._baseline = await self.tables()

    async def changes(self) -> tuple[Change, ...]:
        """The rows that differ since `mark`."""
        return difference(self._baseline, await self.tables())

    async def dump(self) -> Dump | None:
        """The present state, for `load` in the same process. None if it is not quick to take."""

        def dump() -> Dump | None:
            copy, written = self._running(), bool(self.route and self.route.written)
            if (database := copy.database.dump()) and (files := copy.files.dump(MAX_DUMP_BYTES)):
                return Dump(database, *files, self._baseline, written)
            return None

        return await self._in_turn(dump)

    async def load(self, dump: Dump) -> None:
        await self._in_turn(lambda: self._running().files.load(dump.changed_files, dump.archive))
        await self._in_turn(lambda: self._running().database.load(dump.database))
        assert self.route is not None
        self._baseline, self.route.written = dump.baseline, dump.written

    def set_time(self, moment: datetime) -> None:
        if self._copy and self._copy.clock:
            self._copy.clock.set(moment)

    async def close(self) -> None:
        # A forked child shares these processes with its parent, and must leave them alone.
        if self.owner == os.getpid():
            await self._in_turn(self._close)

    async def _in_turn(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self._lock:
                try:
                    return work()
                except (CommandError, OSError, self._database_errors()) as error:
                    raise self._failure(error) from None

        return await in_thread(locked)

    def _database_errors(self) -> type[Exception]:
        return self._copy.database.errors if self._copy else OSError

    def _failure(self, error: Exception) -> Exception:
        """What has never worked is a wrong manifest. The next reset begins from nothing."""
        self._close()
        cause = error if isinstance(error, CommandError) else first_line(error)
        return (EnvFault if self._has_started else ConfigError)(f"{self.manifest.name}: {cause}")

    def _running(self) -> WorkingCopy:
        if not (self._copy and self.process):
            raise EnvFault(f"{self.manifest.name} is not running. The next reset starts it.")
        # The agent then saw only error pages, which is no failure of its own.
        if not self.process.running or (self.route and self.route.broken):
            raise CommandError(f"the application stopped during the episode. {self.process.output}")
        return self._copy

    def _reset(self, world: Sequence[Change], now: datetime, restart: bool) -> None:
        # A request of the last episode that is still being served could write into the next.
        at_rest = self.route is None or self.route.close()
        if not self._is_healthy():
            self._close()
        last, self._world = self._world, world
        if restart or not at_rest or (self.restart_for_worlds and world != last):
            self._stop()
        if self._copy is None:
            self._copy = WorkingCopy(self.manifest)
        self.set_time(now)
        self._copy.restore()
        self._copy.apply(world)
        if self.process is None or self._port is None:
            self._port = Port()
            self.process = self._copy.start(self._port)
            self.process.wait_for(self._port)
            self._has_started = True
        self.route = Route(self.manifest.origin, self._port.number)

    def _is_healthy(self) -> bool:
        serving = self.process and self.process.running and self._port and self._port.is_open()
        return bool(serving and self._copy and self._copy.database.running)

    def _stop(self) -> None:
        if self.process:
            self.process.stop()
        if self._port:
            self._port.release()
        # A new process may sign its cookies with a new key.
        self.process = self._port = self.login = None

    def _close(self) -> None:
        self._stop()
        if self.route:
            self.route.close()
        if self._copy:
            self._copy.close()
        self._copy = self.route = None
