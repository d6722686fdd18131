"""Files and folders that appear whole or not at all."""

from __future__ import annotations

import codecs
import hashlib
import json
import logging
import os
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from awg_env.errors import ConfigError, EnvFault
from awg_env.files import PathLike, iter_lines, read_json, replacing, require_not_folder, sha256_of


class WriteError(ConfigError, OSError):
    """A file could not be written."""


@contextmanager
def writing(place: PathLike) -> Iterator[None]:
    """Turn a full disk, a missing permission and the like into one message."""
    try:
        yield
    except WriteError:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise WriteError(
            f"Cannot write {place}: {getattr(error, 'strerror', None) or error}. "
            "Mend that and repeat the command, or write elsewhere."
        ) from error


def write_lines(path: PathLike, lines: Iterable[str]) -> int:
    """Stream lines to a file, and return how many there were."""
    with writing(path), replacing(path) as draft:
        return _fill(draft, lines)


def write_outputs(files: Mapping[Path, Iterable[str]]) -> dict[Path, int]:
    """Write a command's files, all or none, and return how many lines each has.

    Only a file that this function wrote is replaced, and only if nobody has edited it since.
    A hidden `.NAME.sha256` beside each file remembers what was written.
    """
    counts = {}
    with writing(" or ".join(map(str, files))), ExitStack() as drafts:
        notes = {}
        for path, lines in files.items():
            draft = drafts.enter_context(replacing(path))
            counts[path] = _fill(draft, lines)
            note = path.with_name(f".{path.name}.sha256")
            notes[note] = {*(note.read_text().split() if note.exists() else ()), sha256_of(draft)}
            require_ours(path, notes[note])
        for note, digests in notes.items():
            write_lines(note, sorted(digests))
    return counts


def require_ours(path: Path, digests: Collection[str]) -> None:
    """Refuse to replace a file with contents, unless its SHA-256 is one of `digests`."""
    require_not_folder(path)
    if path.exists() and path.stat().st_size and sha256_of(path) not in digests:
        raise ConfigError(
            f"{path} already exists: it was edited, or this command did not write it. "
            "Move it, or choose another output."
        )


def _fill(draft: Path, lines: Iterable[str]) -> int:
    count = 0
    with draft.open("w", encoding="utf-8", newline="\n") as file:
        for line in lines:
            file.write(line + "\n")
            count += 1
        file.flush()
        os.fsync(file.fileno())
    return count


def write_json(file: Path, value: Mapping[str, Any]) -> None:
    """Write a JSON file that carries the format's version."""
    write_lines(file, [json.dumps({"version": 1, **value}, indent=2)])


def draft_of(folder: Path) -> Path:
    """Where a folder is built. The name is fixed, so that several processes agree on it."""
    return folder.with_name(f".{folder.name}.partial")


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Gives a folder to fill, which then becomes `folder` in one move."""
    draft = draft_of(folder)
    try:
        with writing(folder):
            draft.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@dataclass(frozen=True)
class AppendLog:
    """Anyone may read it at any time. Only the holder of the folder's lock may write it."""

    file: Path

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each record, after the file and line that it came from."""
        if not self.file.exists():
            return
        torn = not self._can_grow()
        lines = iter_lines(self.file)
        for number, line in lines:
            where = f"{self.file}, line {number}"
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                if torn and next(lines, None) is None:
                    return  # The writer died, or is still busy, in the middle of this line.
                raise ConfigError(f"{where} is not JSON ({error}). Mend or delete it.") from None
            if not isinstance(record, dict):
                raise ConfigError(f"{where} is not a JSON object. Mend or delete it.")
            yield where, record

    def prepare(self) -> None:
        """Get ready to append: create the file, drop a torn last line, or undo UTF-16."""
        if not (self.file.exists() and self._can_grow()):
            self.rewrite(record for _, record in self)

    def append(self, record: Mapping[str, Any]) -> None:
        """Once this returns, the death of the process cannot lose the record."""
        with writing(self.file), self.file.open("ab") as log:
            log.write(f"{_line(record)}\n".encode())

    def rewrite(self, records: Iterable[Mapping[str, Any]]) -> None:
        write_lines(self.file, map(_line, records))

    def _can_grow(self) -> bool:
        with self.file.open("rb") as stream:
            if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                return False
            stream.seek(max(0, self.file.stat().st_size - 1))
            return stream.read(1) in (b"", b"\n")


def _line(record: Mapping[str, Any]) -> str:
    # ASCII only: a line cut at any byte still decodes, and no reader finds a line end inside it.
    return json.dumps(record, separators=(",", ":"))


@contextmanager
def claim(
    file: Path,
    settings: Mapping[str, Any],
    started: Callable[[], bool],
    compared: Callable[..., Any],
) -> Iterator[None]:
    """Lock a folder, and start work in it or check that its work can be continued.

    Args:
        file: Where the folder keeps its settings.
        settings: Those of the present command, as JSON data.
        started: Whether the folder holds work. If not, a command can be corrected and run again.
        compared: Picks, from stored or present settings, those that must not change.
    """
    folder = file.parent
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise busy(folder) from None
    with lock:
        stored = compared(read_json(file)) if file.exists() else None
        if not started():
            write_json(file, settings)
        elif stored is None:
            raise ConfigError(
                f"{folder} holds other files, and no {file.name}. Use another folder."
            )
        else:
            require_same(folder, stored, compared(settings))
        yield


def busy(place: Path) -> ConfigError:
    return ConfigError(f"Another process is writing {place}. Wait for it, or write elsewhere.")


def require_same(place: Path, was: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Refuse to continue the work in `place` with other settings, naming each that differs."""
    if changes := [
        f"  {key} was {_brief(old)}, and is now {_brief(new)}\n"
        for key, old, new in differences(was, now)
    ]:
        raise ConfigError(
            f"{place} holds work with another configuration:\n{''.join(changes)}"
            "Repeat the earlier command to continue it, or write elsewhere."
        )


def differences(was: Any, now: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each dotted key whose value differs between two nested mappings, with both values."""
    if isinstance(was, dict) and isinstance(now, dict):
        for key in {**was, **now}:
            yield from differences(was.get(key), now.get(key), f"{path}.{key}".lstrip("."))
    elif was != now:
        yield path, was, now


def _brief(value: Any) -> str:
    if isinstance(value, list) and len(value) > 6:
        return f"[{value[0]}, {value[1]}, ..., {value[-1]}] ({len(value)} values)"
    return json.dumps(value, ensure_ascii=False, default=str)


log = logging.getLogger(__name__)

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS settings (value TEXT);
CREATE TABLE IF NOT EXISTS written (digest TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS units (
    key TEXT PRIMARY KEY, lines BLOB, skipped TEXT, final INT, note TEXT);
CREATE TEMP TABLE wanted (key TEXT PRIMARY KEY);
"""
_UNITS = "units LEFT JOIN wanted USING (key)"
_KEPT = "%s also keeps what earlier commands added to it."
_LEFT_OUT = "%s leaves out earlier work: repeating the earlier command brings it back."


class Skipped(Exception):
    """A unit gives nothing usable. The message is the reason to count it under."""


@dataclass(frozen=True)
class Report:
    """What a step wrote, and how many things it left out for each reason.

    Attributes:
        path: The file.
        written: How many records it holds.
        skipped: A count for each reason.
    """

    path: Path
    written: int
    skipped: Mapping[str, int]


@dataclass(frozen=True)
class Unit:
    """A unit that an earlier or the present run finished."""

    skipped: str
    note: str


class Output:
    """Use as a context manager: leaving it writes the file, whether or not the work is complete.

    Args:
        path: The file to write.
        settings: The options that decide what a unit holds. Resuming with others is refused.
        defaults: What a setting counts as when it is left out.
        accumulate: Keep the units of earlier commands in the file. Otherwise it holds those that
            this command asked for, and the others wait in the state until one asks again.
    """

    def __init__(
        self,
        path: PathLike,
        settings: Mapping[str, Any],
        *,
        defaults: Mapping[str, Any] | None = None,
        accumulate: bool = False,
    ) -> None:
        self.path = Path(path)
        self._state = Path(f"{self.path}.state")
        self._accumulate = accumulate
        self._written = 0
        self._skipped: dict[str, int] = {}
        if not self._state.exists():
            require_ours(self.path, ())
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._state, timeout=0.2, check_same_thread=False)
        try:
            self._open({"version": 1, **settings}, dict(defaults or {}))
        except BaseException:
            self._db.close()
            raise

    def _open(self, settings: Mapping[str, Any], defaults: dict[str, Any]) -> None:
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise busy(self.path) from None
            raise ConfigError(f"Cannot use {self._state}: {error}. Write elsewhere.") from error
        now = json.loads(json.dumps(settings, default=str))
        stored = self._db.execute("SELECT value FROM settings").fetchone()
        if stored and self._has("units WHERE final"):
            require_same(self.path, defaults | json.loads(stored[0]), defaults | now)
        require_ours(self.path, {digest for (digest,) in self._db.execute("SELECT * FROM written")})
        with self._db:
            self._db.execute("DELETE FROM settings")
            self._db.execute("INSERT INTO settings VALUES (?)", (json.dumps(now),))

    def _has(self, rows: str, *values: str) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone() is not None

    def want(self, key: str) -> Unit | None:
        """Give a unit the next place in the file. Returns it if it is finished, else None."""
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO wanted VALUES (?)", (key,))
        query = "SELECT skipped, note FROM units WHERE key = ? AND final"
        row = self._db.execute(query, (key,)).fetchone()
        return Unit(*row) if row else None

    def save(self, key: str, records: Iterable[BaseModel], note: str = "") -> None:
        """Finish a unit. `note` comes back from `want` when the run is resumed."""
        lines = "\n".join(record.model_dump_json() for record in records)
        self._put(key, lines, "", True, note)

    def skip(self, key: str, reason: str) -> None:
        """Finish a unit with nothing in it, and count it under `reason`."""
        self._put(key, "", reason, True, "")

    def fail(self, key: str, reason: str, detail: str) -> None:
        """Report and count a unit that may work another time. The next run tries it again."""
        log.warning("%s: %s", reason.capitalize(), detail)
        self._put(key, "", reason, False, "")

    @contextmanager
    def attempt(self, key: str, name: str = "") -> Iterator[None]:
        """Around the making of a unit: `Skipped` skips it, and a browser's fault fails it."""
        try:
            yield
        except Skipped as reason:
            self.skip(key, str(reason))
        except EnvFault as fault:
            self.fail(key, "failed page", f"{name or key}: {fault}")

    def _put(self, key: str, lines: str, skipped: str, final: bool, note: str) -> None:
        row = (key, zlib.compress(lines.encode()), skipped, final, note)
        with writing(self._state), self._db:
            self._db.execute("INSERT OR REPLACE INTO units VALUES (?, ?, ?, ?, ?)", row)

    @property
    def report(self) -> Report:
        """The result, once the context is left."""
        return Report(self.path, self._written, self._skipped)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None or self._has("units WHERE final"):
                self._write(everything=self._accumulate or error_type is not None)
            if not error_type and self._has(f"{_UNITS} WHERE wanted.key IS NULL AND final"):
                log.warning(_KEPT if self._accumulate else _LEFT_OUT, self.path)
        finally:
            self._db.close()

    def _write(self, *, everything: bool) -> None:
        chosen = "TRUE" if everything else "wanted.rowid"
        # Sorts keys and not lines. Units of earlier commands have no place, and so come first.
        ordered = (
            f"SELECT units.rowid FROM {_UNITS} WHERE {chosen} ORDER BY wanted.rowid, units.rowid"
        )
        self._written = write_lines(self.path, self._lines(ordered))
        counts = (
            f"SELECT skipped, COUNT(*) FROM {_UNITS} WHERE {chosen} AND skipped != '' GROUP BY 1"
        )
        self._skipped = dict(self._db.execute(counts))

    def _lines(self, query: str) -> Iterator[str]:
        digest = hashlib.sha256()
        for row in self._db.execute(query):
            [(packed,)] = self._db.execute("SELECT lines FROM units WHERE rowid = ?", row)
            for line in filter(None, zlib.decompress(packed).split(b"\n")):
                digest.update(line + b"\n")
                yield line.decode()
        # Noted before the file moves into place, or a kill in between would look like an edit.
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO written VALUES (?)", (digest.hexdigest(),))
