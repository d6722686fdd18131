"""How a database differs from the state that it started in, whatever its schema."""

import hashlib
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]

MAX_BLOB_BYTES = 64 * 1024


@dataclass(frozen=True)
class Change:
    """A row that differs. An added row has no `before`, and a removed one no `after`."""

    table: str
    key: Any
    """The value of the row's key column, or a tuple if there are several."""
    before: Row | None
    after: Row | None

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def row(self) -> Row:
        """The row as it last was."""
        return self.after or self.before or {}

    @property
    def columns(self) -> set[str]:
        """Those whose value is new. Saving a form turns NULL into "", which is no change."""
        if self.before is None or self.after is None:
            return set(self.row)
        pairs = ((name, self.before.get(name), new) for name, new in self.after.items())
        return {name for name, old, new in pairs if old != new and not blank(old, new)}


def blank(*values: object) -> bool:
    return all(value in (None, "") for value in values)


@dataclass(frozen=True)
class Table:
    key: tuple[str, ...]
    """The columns that tell its rows apart. With none, a row is known only by all its values."""
    rows: Mapping[Any, Row]

    @classmethod
    def of(cls, columns: Sequence[str], key: Sequence[str], rows: Iterable[Any]) -> "Table":
        """A table from what a cursor of any database gives."""
        found: dict[Any, Row] = {}
        repeats: Counter[str] = Counter()
        for values in rows:
            row = dict(zip(columns, values, strict=True))
            known_by = row[key[0]] if len(key) == 1 else tuple(row[name] for name in key)
            # A unique index lets NULL repeat.
            if not key or known_by in found:
                repeats[repr(row)] += 1
                known_by = (repr(row), repeats[repr(row)])
            found[known_by] = row
        return cls(tuple(key), found)


def quoted(name: str) -> str:
    """A table's or a column's name, for SQL."""
    return '"{}"'.format(name.replace('"', '""'))


def read_table(database: sqlite3.Connection, name: str) -> Table:
    """A table of SQLite, by its primary key, or else by its first unique index."""
    primary = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    unique = """
        SELECT name FROM pragma_index_info((
            SELECT name FROM pragma_index_list(?) WHERE "unique" AND NOT partial ORDER BY seq DESC
        )) WHERE name IS NOT NULL ORDER BY seqno"""
    key = database.execute(primary, [name]).fetchall() or database.execute(unique, [name])
    columns = [column for (column,) in key]
    rows = database.execute(f"SELECT * FROM {quoted(name)}")
    return Table.of([column for column, *_ in rows.description], columns, rows)


def compare(name: str, before: Table, after: Table) -> Iterator[Change]:
    """A change for each row that was altered, added or removed."""
    gone = defaultdict(list)
    for key, row in before.rows.items():
        if key not in after.rows:
            gone[_content(before, key, row)].append(key)
    for key, row in after.rows.items():
        if key in before.rows:
            if row != before.rows[key]:
                yield Change(name, key, _decoded(before.rows[key]), _decoded(row))
        # A form may save a relation by deleting its rows and writing them again.
        elif twins := gone.get(_content(after, key, row)):
            twins.pop(0)
        else:
            yield Change(name, key, None, _decoded(row))
    for keys in gone.values():
        yield from (Change(name, key, _decoded(before.rows[key]), None) for key in keys)


def _content(table: Table, key: object, row: Row) -> str:
    """What a row says, less a key that is only a serial number."""
    serial = table.key if isinstance(key, int) and len(row) > 1 else ()
    return repr([value for column, value in row.items() if column not in serial])


def _decoded(row: Row) -> Row:
    return {name: _text(value) if type(value) is bytes else value for name, value in row.items()}


def _text(blob: bytes) -> str:
    """A blob's start, which conditions can read. A digest stands for whatever that leaves out."""
    text = blob[:MAX_BLOB_BYTES].decode(errors="replace")
    return text if text.encode() == blob else f"{text} {hashlib.sha256(blob).hexdigest()}"
