"""One running copy of an application, with files, a database and a clock of its own."""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from awg_env.errors import ConfigError, EnvFault, first_line
from awg_env.tasks.apps.database import Database, Schema, SQLite, Tables, difference
from awg_env.tasks.apps.manifest import POSTGRESQL, Manifest
from awg_env.tasks.apps.postgresql import PostgreSQL
from awg_env.tasks.apps.process import Clock, CommandError, Port, Process, find_libfaketime
from awg_env.tasks.apps.proxy import Route, proxy_url
from awg_env.tasks.apps.state import Mirror, built_once, cache_folder, relocate
from awg_env.tasks.judge import Change
from awg_env.tasks.sandbox.world import NOW
from awg_env.threads import on_daemon_thread

T = TypeVar("T")

_SQLITE_FILES = ("", "-wal", "-shm", "-journal")


def holds_clock(manifest: Manifest) -> bool:
    return manifest.clock == "held" and find_libfaketime() is not None


class Instance:
    """Nothing runs until the first `reset`, which also installs and sets up what has not been."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.route: Route | None = None
        """The way in, for the present episode alone."""
        self.login: dict[str, Any] | None = None
        """The browser's side of a login that is part of the saved state."""
        self.process: Process | None = None
        self._copy: _Copy | None = None
        self._port: Port | None = None
        self._baseline: Tables = {}
        self._has_started = False
        self._lock = threading.Lock()
        self._owner = os.getpid()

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

    def set_time(self, moment: datetime) -> None:
        if self._copy and self._copy.clock:
            self._copy.clock.set(moment)

    async def close(self) -> None:
        # A forked child shares these processes with its parent, and must leave them alone.
        if self._owner == os.getpid():
            await self._in_turn(self._close)

    async def _in_turn(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self._lock:
                try:
                    return work()
                except (CommandError, OSError, self._database_errors()) as error:
                    raise self._failure(error) from None

        return await asyncio.wrap_future(on_daemon_thread(locked))

    def _database_errors(self) -> type[Exception]:
        return self._copy.database.errors if self._copy else OSError

    def _failure(self, error: Exception) -> Exception:
        """What has never worked is a wrong manifest. The next reset begins from nothing."""
        self._close()
        cause = error if isinstance(error, CommandError) else first_line(error)
        return (EnvFault if self._has_started else ConfigError)(f"{self.manifest.name}: {cause}")

    def _running(self) -> "_Copy":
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
        if restart or not at_rest:
            self._stop()
        if self._copy is None:
            self._copy = _Copy(self.manifest)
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
        self.process = self._port = None

    def _close(self) -> None:
        self._stop()
        if self.route:
            self.route.close()
        if self._copy:
            self._copy.close()
        self._copy = self.route = self.login = None


class _Workspace:
    """A scratch folder in which the manifest's commands run."""

    def __init__(self, manifest: Manifest, resources: ExitStack) -> None:
        self._manifest, self._resources = manifest, resources
        self.folder = Path(tempfile.mkdtemp(prefix=f"awg-{manifest.name}-"))
        resources.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.folder.chmod(0o711)  # PostgreSQL may run as another user.
        self.state = self.folder / "state"
        self.variables = {
            "APP": str(cache_folder(manifest, "install")),
            "STATE": str(self.state),
            "URL": manifest.url,
            "PYTHON": sys.executable,
            "TZ": "UTC",
            "PYTHONUNBUFFERED": "1",
            "PYTHONHASHSEED": "0",
        }
        self.clock = Clock(self.folder) if holds_clock(manifest) else None
        if self.clock:
            self.clock.set(NOW)

    def run(self, command: str, **variables: str) -> Process:
        # An installer checks certificates, and so needs the real time.
        clock = self.clock.variables if self.clock and command != "install" else {}
        script = ["sh", "-ec", getattr(self._manifest, command)]
        variables = self.variables | clock | variables
        return Process(f"`{command}`", script, variables, self._manifest.folder, self.folder)

    def start_postgresql(self) -> PostgreSQL:
        clock = self.clock.variables if self.clock else {}
        server = PostgreSQL(self.folder / POSTGRESQL, clock | {"TZ": "UTC"})
        self._resources.callback(server.close)
        self.variables["DATABASE_URL"] = server.url
        return server

    def whereabouts(self) -> dict[str, str]:
        """What differs from one workspace to another, in the forms that settings hold it."""
        address = self.variables.get("DATABASE_URL", "").rpartition("@")[2]
        return {"STATE": str(self.state)} | ({"DATABASE": address} if address else {})


def _install(manifest: Manifest) -> None:
    with ExitStack() as resources:
        _Workspace(manifest, resources).run("install").finish()


def _set_up(manifest: Manifest, target: Path) -> None:
    with ExitStack() as resources:
        workspace = _Workspace(manifest, resources)
        workspace.state.mkdir(0o700)
        server = workspace.start_postgresql() if manifest.database == POSTGRESQL else None
        workspace.run("setup").finish()
        if server:
            server.close()
            shutil.move(workspace.folder / POSTGRESQL, target)
        elif not (workspace.state / manifest.database).is_file():
            files = [path for path in workspace.state.rglob("*") if path.is_file()]
            made = ", ".join(str(path.relative_to(workspace.state)) for path in sorted(files)[:10])
            raise CommandError(
                f"`setup` did not make the database {manifest.database} in $STATE. "
                f"It made: {made or 'nothing'}. Correct `database` or `setup`."
            )
        shutil.move(workspace.state, target)
        (target / "whereabouts.json").write_text(json.dumps(workspace.whereabouts()))


class _Copy:
    """A copy of what `setup` made, and the means to put it back."""

    def __init__(self, manifest: Manifest) -> None:
        built_once(cache_folder(manifest, "install"), lambda _: _install(manifest))
        source = built_once(cache_folder(manifest, "setup"), lambda made: _set_up(manifest, made))
        with ExitStack() as resources:
            self._workspace = workspace = _Workspace(manifest, resources)
            self.clock = workspace.clock
            shutil.copytree(source / "state", workspace.state, symlinks=True)
            self.database: Database
            if manifest.database == POSTGRESQL:
                shutil.copytree(source / POSTGRESQL, workspace.folder / POSTGRESQL)
                self.database = workspace.start_postgresql()
            else:
                self.database = SQLite(workspace.state / manifest.database)
                resources.callback(self.database.close)
            old, new = (
                json.loads((source / "whereabouts.json").read_text()),
                workspace.whereabouts(),
            )
            relocate(workspace.state, {old[name]: new[name] for name in old})
            own = [manifest.database + ending for ending in _SQLITE_FILES]
            self.files = Mirror(workspace.state, workspace.folder / "saved", own)
            self.close = resources.pop_all().close

    def start(self, port: Port) -> Process:
        # Our proxy refuses every other host, which stops update checks and webhooks that honour it.
        proxies = {f"{scheme}_proxy": proxy_url() for scheme in ("http", "https")}
        proxies["no_proxy"] = "127.0.0.1,localhost"
        proxies |= {name.upper(): value for name, value in proxies.items()}
        return self._workspace.run("start", PORT=str(port.number), **proxies)

    def save(self) -> None:
        self.files.save()
        self.database.save()

    def restore(self) -> None:
        self.files.restore()
        self.database.restore()

    def apply(self, world: Sequence[Change]) -> None:
        if not world:
            return
        try:
            self.database.apply(world)
        except self.database.errors as error:
            raise ConfigError(
                f"A world does not fit the application's database: {first_line(error)}. "
                "If the application or its `setup` has changed, mine it again."
            ) from None
