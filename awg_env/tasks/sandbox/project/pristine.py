"""The databases that episodes start from: each is built once, then read from the cache."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models.signals import post_migrate
from filelock import FileLock

from awg_env.files import cache_dir, replacing
from awg_env.tasks.judge import Table, read_table
from awg_env.tasks.sandbox.project import clock
from awg_env.tasks.sandbox.sites import PACKAGES
from awg_env.tasks.sandbox.world import NOW, World

OPENING_DAY = NOW - timedelta(days=500)

# An application may build on the data of those before it.
_SEEDED = ("shop", "forum", "cms", "helpdesk")
_loading = threading.Lock()
_loaded: dict[World, "Pristine"] = {}


class Pristine:
    """A database in memory that is only read, by any thread."""

    def __init__(self) -> None:
        # Django reads with the same converters, so equal rows compare equal.
        types = sqlite3.PARSE_DECLTYPES
        self.rows = sqlite3.connect(":memory:", detect_types=types, check_same_thread=False)
        self._lock = threading.Lock()

    def copy(self) -> Any:
        """A Django connection to a new copy."""
        database = connections.create_connection(DEFAULT_DB_ALIAS)
        database.inc_thread_sharing()
        database.ensure_connection()
        with self._lock:
            self.rows.backup(database.connection)
        return database

    def table(self, name: str) -> Table:
        with self._lock:
            return read_table(self.rows, name)

    def table_names(self) -> frozenset[str]:
        with self._lock:
            names = self.rows.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return frozenset(name for (name,) in names)

    def save(self, path: Path) -> None:
        with replacing(path) as draft, closing(sqlite3.connect(draft)) as stored:
            self.rows.backup(stored)


def pristine_of(world: World) -> Pristine:
    if world not in _loaded:
        with _loading:
            if world not in _loaded:
                _loaded[world] = _load(f"world{world.number}", _schema, lambda: _seed(world))
    return _loaded[world]


@cache
def _schema() -> Pristine:
    """All worlds grow from it, so the content types that Django remembers hold in each."""
    return _load("schema", Pristine, _migrate)


def _migrate() -> None:
    def number_the_models(**_: object) -> None:
        # Django would number them and their permissions in the order of a set, which differs.
        post_migrate.disconnect(number_the_models)
        for app in apps.get_app_configs():
            create_permissions(app, verbosity=0)

    post_migrate.connect(number_the_models)
    call_command("migrate", run_syncdb=True, skip_checks=True, verbosity=0)


def _seed(world: World) -> None:
    with transaction.atomic():
        for app in _SEEDED:
            import_module(f"awg_env.tasks.sandbox.{app}.seed").seed(world)


def insert(label: str, at: datetime = OPENING_DAY, /, **values: Any) -> Any:
    """Add a row as of a moment, without the signals and counters that `save` sets off."""
    clock.moment.set(at)
    model = apps.get_model(label)
    return model.objects.bulk_create([model(**values)])[0]


def _load(name: str, base: Callable[[], Pristine], build: Callable[[], None]) -> Pristine:
    pristine = Pristine()
    # Without a cache that can be written, every start builds the database anew.
    path = None
    with ExitStack() as stack:
        with suppress(OSError):
            path = cache_dir() / "sandbox" / f"{_digest()}-{name}.sqlite3"
            # Of several processes that need a world, one builds it.
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        if path and _read(path, pristine.rows):
            return pristine
        database = connections[DEFAULT_DB_ALIAS] = base().copy()
        stack.callback(database.connection.close)
        stack.callback(connections.__delitem__, DEFAULT_DB_ALIAS)
        clock.moment.set(NOW)
        build()
        database.connection.backup(pristine.rows)
        if path:
            with suppress(OSError, sqlite3.Error):
                pristine.save(path)
    return pristine


@cache
def _digest() -> str:
    """Covers all that shapes a database, so a stale one is never read."""
    digest = hashlib.sha256(" ".join(map(version, PACKAGES.values())).encode())
    sandbox = Path(__file__).parents[1]
    names = ("world", "words", "seed", "models", "pristine", "search", "settings")
    for source in sorted(path for path in sandbox.rglob("*.py") if path.stem in names):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _read(path: Path, target: sqlite3.Connection) -> bool:
    """False when the file is missing or damaged."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as stored:
            stored.execute("SELECT 1 FROM auth_user")
            if stored.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return False
            stored.backup(target)
    except sqlite3.Error:
        return False
    return True
