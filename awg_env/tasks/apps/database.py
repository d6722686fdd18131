"""An application's database: reading its rows, writing a world's, and putting it back."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from awg_env.errors import unknown_name
from awg_env.tasks.judge.changes import Change, Table, compare, quoted, read_table

Tables = Mapping[str, Table]

MAX_DUMP_BYTES = 16 * 2**20
_NO_ROWS = Table((), {})


@dataclass(frozen=True)
class Schema:
    """What a table declares."""

    key: tuple[str, ...]
    references: Mapping[str, str]
    """For each column that is a foreign key, the table that it points into."""


def difference(before: Tables, after: Tables) -> tuple[Change, ...]:
    """What has changed, as the judge sees it."""
    changes: list[Change] = []
    for name in sorted({*before, *after}):
        old, new = before.get(name, _NO_ROWS), after.get(name, _NO_ROWS)
        if old.rows != new.rows:
            changes += compare(name, old, new)
    return tuple(changes)


class Database(ABC):
    """One copy, which its application has open too. Its methods block."""

    errors: type[Exception]
    """What its driver raises."""

    # Where the dialects differ: a parameter, equality that holds for NULL, and given values.
    _MARK, _SAME, _VALUES = "?", "IS", "VALUES"

    @property
    def running(self) -> bool:
        return True

    @abstractmethod
    def tables(self) -> Tables:
        """Every row, as of one moment."""

    @abstractmethod
    def schema(self) -> dict[str, Schema]:
        """Every table's keys."""

    @abstractmethod
    def save(self) -> None:
        """Make the present state the one that `restore` puts back."""

    @abstractmethod
    def restore(self) -> None:
        """Put back the saved state, under an application that may be running."""

    def dump(self) -> bytes | None:
        """An exact copy for `load`, where one is quick to take."""
        return None

    def load(self, dump: bytes) -> None:
        raise NotImplementedError

    @abstractmethod
    def close(self) -> None:
        """Release what it holds."""

    @abstractmethod
    def _unchecked(self) -> AbstractContextManager[Any]:
        """A cursor in a transaction with no triggers: a world already holds what those wrote."""

    def apply(self, changes: Iterable[Change]) -> None:
        """Write a world. A changed row needs only its key and its new columns."""
        keys = {name: table.key for name, table in self.schema().items()}
        with self._unchecked() as cursor:
            # Removals come first, since a new row may take a unique value over.
            for change in sorted(changes, key=lambda change: change.after is not None):
                if (key := keys.get(change.table)) is None:
                    raise unknown_name("table in a world", change.table, keys)
                values = change.key if len(key) > 1 else [change.key]
                which = dict(zip(key, values, strict=False)) | {
                    name: value
                    for name, value in (change.before or {}).items()
                    if name in key or not key
                }
                cursor.execute(*self._sql(change, which))

    def _sql(self, change: Change, which: Mapping[str, Any]) -> tuple[str, list[Any]]:
        table, row = self._table(change.table), change.after or {}
        if change.before is None:
            columns, marks = ", ".join(map(self._name, row)), ", ".join([self._MARK] * len(row))
            return f"INSERT INTO {table} ({columns}) {self._VALUES} ({marks})", [*row.values()]
        where = " AND ".join(f"{self._name(name)} {self._SAME} {self._MARK}" for name in which)
        if change.after is None:
            return f"DELETE FROM {table} WHERE {where}", [*which.values()]
        row = {name: new for name, new in row.items() if (name, new) not in which.items()}
        columns = ", ".join(f"{self._name(name)} = {self._MARK}" for name in row)
        return f"UPDATE {table} SET {columns} WHERE {where}", [*row.values(), *which.values()]

    def _name(self, name: str) -> str:
        return quoted(name)

    def _table(self, name: str) -> str:
        return self._name(name)


class SQLite(Database):
    """A file that is overwritten through SQLite's own locks, so open connections follow it."""

    errors = sqlite3.Error

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved = sqlite3.connect(":memory:", check_same_thread=False)
        self._reader, self._inode = self._connect(), path.stat().st_ino
        self._version: object = None
        self._tables: Tables = {}
        self.save()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, 30, isolation_level=None, check_same_thread=False)
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    def tables(self) -> Tables:
        # An application that restores a backup puts another file in its place.
        if (inode := self._path.stat().st_ino) != self._inode:
            self._reader.close()
            self._reader, self._inode, self._version = self._connect(), inode, None
        # Most steps write nothing, and any other connection's commit changes this number.
        if (version := self._reader.execute("PRAGMA data_version").fetchone()) != self._version:
            with self._reader as reader:
                reader.execute("BEGIN")
                self._tables = {name: read_table(reader, name) for name in _table_names(reader)}
            self._version = version
        return self._tables

    def schema(self) -> dict[str, Schema]:
        return self._schema

    def save(self) -> None:
        references = 'SELECT "from", "table" FROM pragma_foreign_key_list(?)'
        self._schema = {
            name: Schema(table.key, dict(self._reader.execute(references, [name])))
            for name, table in self.tables().items()
        }
        self._reader.backup(self._saved)

    def restore(self) -> None:
        self._overwrite_with(self._saved)

    def dump(self) -> bytes | None:
        return self._reader.serialize() if self._path.stat().st_size < MAX_DUMP_BYTES else None

    def load(self, dump: bytes) -> None:
        with closing(sqlite3.connect(":memory:")) as source:
            # Two bytes of the header may ask for a write-ahead log, which memory cannot have.
            source.deserialize(dump[:18] + b"\1\1" + dump[20:])
            self._overwrite_with(source)

    def _overwrite_with(self, source: sqlite3.Connection) -> None:
        def give_up_if_locked(status: int, *_: int) -> None:
            if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise sqlite3.OperationalError("the application keeps the database locked")

        with closing(self._connect()) as connection:
            source.backup(connection, progress=give_up_if_locked)

    def close(self) -> None:
        self._reader.close()
        self._saved.close()

    @contextmanager
    def _unchecked(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as connection:
            connection.execute("BEGIN IMMEDIATE")
            found = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
            triggers = dict(connection.execute(found))
            for name in triggers:
                connection.execute(f"DROP TRIGGER {quoted(name)}")
            yield connection
            for definition in triggers.values():
                connection.execute(definition)
            connection.execute("COMMIT")


def _table_names(connection: sqlite3.Connection) -> list[str]:
    """A virtual table has no pages. Its rows lie in ordinary tables."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage ORDER BY name"
    return [name for (name,) in connection.execute(query) if not name.startswith("sqlite_")]
