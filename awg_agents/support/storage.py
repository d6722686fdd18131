"""How runs, data files and training stages are stored, so that they survive a kill or a full disk.

Files appear whole or not at all. Finished pieces of work go into an `AppendLog`, which one process
writes, and only under the settings with which it was begun.
"""

import codecs
import json
import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from awg_env.errors import ConfigError
from awg_env.files import PathLike, iter_lines, read_json, replacing, require_not_folder, sha256_of

_VALUES_LISTED = 4
_VALUE_CHARS = 80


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


@contextmanager
def drafts(files: Mapping[Path, Iterable[str]]) -> Iterator[dict[Path, tuple[int, str]]]:
    """Write each file's lines beside it, and give their number and SHA-256.

    The files are replaced, the last one first, only when the block has ended without an error.
    """
    written = {}
    with writing(" or ".join(map(str, files))), ExitStack() as stack:
        for path, lines in files.items():
            draft, count = stack.enter_context(replacing(path)), 0
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                for line in lines:
                    file.write(line + "\n")
                    count += 1
                file.flush()
                os.fsync(file.fileno())
            written[path] = count, sha256_of(draft)
        yield written


def write_lines(path: PathLike, lines: Iterable[str]) -> int:
    """Stream lines to a file, and return how many there were."""
    with drafts({Path(path): lines}) as written:
        return written[Path(path)][0]


def write_json(file: Path, value: Mapping[str, Any]) -> None:
    """Write a JSON file. Unless the value gives its format's version, that is 1."""
    write_lines(file, [json.dumps({"version": 1, **value}, indent=2)])


def write_outputs(files: Mapping[Path, Iterable[str]]) -> dict[Path, int]:
    """Write a command's files, all or none, and return how many lines each has.

    Only a file that this function wrote is replaced, and only if nobody has edited it since.
    A hidden `.NAME.sha256` beside each file remembers what was written.
    """
    with drafts(files) as written:
        notes = {}
        for path, (_, digest) in written.items():
            note = path.with_name(f".{path.name}.sha256")
            notes[note] = sorted({digest, *(note.read_text().split() if note.exists() else ())})
            require_ours(path, notes[note])
        with drafts(notes):
            return {path: count for path, (count, _) in written.items()}


def require_ours(path: Path, digests: Collection[str]) -> None:
    """Refuse to replace a file with contents, unless its SHA-256 is one of `digests`."""
    require_not_folder(path)
    if path.exists() and path.stat().st_size and sha256_of(path) not in digests:
        raise ConfigError(
            f"{path} already exists: it was edited, or this command did not write it. "
            "Move it, or choose another output."
        )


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


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """Room in the temporary folder for what is too large to sort in memory."""
    with writing("a temporary file"), closing(sqlite3.connect("", check_same_thread=False)) as db:
        yield db


def json_line(record: Mapping[str, Any]) -> str:
    """ASCII only: a line cut at any byte still decodes, and no reader finds a line end in it."""
    return json.dumps(record, separators=(",", ":"))


@dataclass(frozen=True)
class AppendLog:
    """A JSON Lines file that grows by one finished record at a time.

    Anyone may read it at any time. Only the holder of the work's lock may write it.
    """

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
            log.write(f"{json_line(record)}\n".encode())

    def rewrite(self, records: Iterable[Mapping[str, Any]]) -> None:
        write_lines(self.file, map(json_line, records))

    def _can_grow(self) -> bool:
        with self.file.open("rb") as stream:
            if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                return False
            stream.seek(max(0, self.file.stat().st_size - 1))
            return stream.read(1) in (b"", b"\n")


def locked(place: Path, lock: Path) -> AbstractContextManager[object]:
    """Hold `lock` for this process, which is to write `place`. A second is refused."""
    with writing(place):
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            # Work that began on one thread may end on another.
            return FileLock(lock, timeout=0, thread_local=False).acquire()
        except Timeout:
            message = f"Another process is writing {place}. Wait for it, or write elsewhere."
            raise ConfigError(message) from None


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
    with locked(folder, folder / ".lock"):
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


def require_same(place: Path, was: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    """Refuse to continue the work in `place` with other settings, naming each that differs."""
    changes = differences(was, now)
    if rules := changes.get("protocol.page_rules"):
        raise ConfigError(
            f"{place} was begun by another release, and the page rules have changed from version "
            f"{rules[0]} to {rules[1]}, so new episodes would not be like its own. What it holds "
            "still opens. Finish it with the release that began it, or write elsewhere."
        )
    if changes:
        lines = (
            f"\n  {key} was {brief(a)}, and is now {brief(b)}" for key, (a, b) in changes.items()
        )
        raise ConfigError(
            f"{place} holds work with another configuration:{''.join(lines)}\n"
            "Repeat the earlier command to continue it, or write elsewhere."
        )


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        name = f"{prefix}{key}"
        flat |= flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def differences(was: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Both values of each dotted key in which two nested settings differ."""
    old, new = flattened(was), flattened(now)
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def brief(value: Any) -> str:
    """A setting's value in a few words."""
    if isinstance(value, list) and len(value) > _VALUES_LISTED:
        return f"{brief(value[:_VALUES_LISTED])} and {len(value) - _VALUES_LISTED} more"
    if isinstance(value, list):
        return ", ".join(map(brief, value)) or "none"
    if value is None:
        return "none"
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _VALUE_CHARS else text[:_VALUE_CHARS] + "…"
