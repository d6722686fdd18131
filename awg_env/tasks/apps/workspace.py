"""Where a manifest's commands run: installing, setting up, and copying what that made."""

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from awg_env.errors import ConfigError, first_line
from awg_env.tasks.apps.database import Database, SQLite, Tables
from awg_env.tasks.apps.manifest import POSTGRESQL, Manifest
from awg_env.tasks.apps.postgresql import PostgreSQL
from awg_env.tasks.apps.process import NOW, Clock, CommandError, Port, Process, find_libfaketime
from awg_env.tasks.apps.proxy import proxy_url
from awg_env.tasks.apps.state import Mirror, built_once, cache_folder, relocate
from awg_env.tasks.judge import Change

_SQLITE_FILES = ("", "-wal", "-shm", "-journal")


def holds_clock(manifest: Manifest) -> bool:
    return manifest.clock == "held" and find_libfaketime() is not None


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


class WorkingCopy:
    """A copy of what `setup` made, and the means to put it back."""

    def __init__(self, manifest: Manifest) -> None:
        built_once(cache_folder(manifest, "install"), lambda _: _install(manifest))
        source = built_once(cache_folder(manifest, "setup"), lambda made: _set_up(manifest, made))
        with ExitStack() as resources:
            self._workspace = workspace = _Workspace(manifest, resources)
            self.clock = workspace.clock
            shutil.copytree(source / "state", workspace.state, symlinks=True)
            server = None
            if manifest.database == POSTGRESQL:
                shutil.copytree(source / POSTGRESQL, workspace.folder / POSTGRESQL)
                server = workspace.start_postgresql()
            was = json.loads((source / "whereabouts.json").read_text())
            relocate(workspace.state, {was[k]: now for k, now in workspace.whereabouts().items()})
            # Opened last, since closing a file that was merely read drops SQLite's locks on it.
            self.database: Database = server or resources.enter_context(
                closing(SQLite(workspace.state / manifest.database))
            )
            own = [manifest.database + ending for ending in _SQLITE_FILES]
            self.files = Mirror(workspace.state, workspace.folder / "saved", own)
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._resources.close()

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


def read_world(manifest: Manifest, world: Sequence[Change]) -> Tables:
    """The rows that an episode in this world starts with. The application is not started."""
    try:
        copy = WorkingCopy(manifest)
    except CommandError as error:
        raise ConfigError(f"{manifest.name}: {error}") from None
    with closing(copy):
        copy.apply(world)
        return copy.database.tables()
