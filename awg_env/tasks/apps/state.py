"""An application's files: installed and set up once in the cache, then copied for each user."""

import hashlib
import io
import os
import re
import shutil
import stat
import tarfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from awg_env.files import cache_dir
from awg_env.tasks.apps.manifest import BUNDLED, Manifest

_MAX_SETTINGS_BYTES = 2**20


def cache_folder(manifest: Manifest, command: str) -> Path:
    """Where the work of `install` or `setup` is kept. Editing what it depends on moves it."""
    commands = [manifest.install]
    if command == "setup":
        commands += [manifest.setup, manifest.database, manifest.clock, version("awg-gym")]
    own = "" if manifest.folder.is_relative_to(BUNDLED) else manifest.folder
    digest = hashlib.sha256(repr((own, commands)).encode())
    for word in re.findall(r"[\w.-][\w./-]{0,200}", " ".join(commands)):
        if (script := manifest.folder / word).is_file() and script.is_relative_to(manifest.folder):
            digest.update(script.read_bytes())
    return cache_dir().absolute() / "apps" / f"{manifest.name}-{command}-{digest.hexdigest()[:12]}"


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Of several processes that need a folder, one builds it. What a failure left is not used."""
    done = folder.with_name(f"{folder.name}.done")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not (done.exists() and folder.exists()):
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder


def relocate(folder: Path, replacements: Mapping[str, str]) -> None:
    """Set-up may write its own $STATE or $DATABASE_URL into settings. A copy needs the copy's."""
    for name, status in _walk(folder):
        path = folder / name
        if stat.S_ISLNK(status.st_mode):
            target = _replaced(os.fsencode(path.readlink()), replacements)
            path.unlink()
            path.symlink_to(os.fsdecode(target))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_SETTINGS_BYTES:
            content = path.read_bytes()
            if b"\0" not in content and (moved := _replaced(content, replacements)) != content:
                path.write_bytes(moved)


def _replaced(content: bytes, replacements: Mapping[str, str]) -> bytes:
    for old, new in replacements.items():
        content = content.replace(os.fsencode(old), os.fsencode(new))
    return content


class Mirror:
    """Puts a folder back as it was saved, touching only what has changed.

    Args:
        live: The folder.
        saved: Where its saved copy is kept.
        ignored: Paths inside it that something else puts back.
    """

    def __init__(self, live: Path, saved: Path, ignored: Collection[str]) -> None:
        self._live, self._saved, self._ignored = live, saved, ignored
        self.save()

    def save(self) -> None:
        shutil.rmtree(self._saved, ignore_errors=True)
        self._saved.mkdir()
        self._clean = self._marks()
        for name in self._clean:
            _copy(self._live / name, self._saved / name)

    def changed(self) -> list[str]:
        """The paths that were added, removed or written."""
        marks = self._marks()
        return sorted(
            name for name in marks | self._clean if marks.get(name) != self._clean.get(name)
        )

    def restore(self) -> None:
        for name in (changed := self.changed()):
            _remove(self._live / name)
            if name in self._clean:
                _copy(self._saved / name, self._live / name)
        if changed:
            self._clean = self._marks()

    def dump(self, max_bytes: int) -> tuple[list[str], bytes] | None:
        """The changed paths, and an archive of them. None if they are too large, or changing."""
        with suppress(OSError), tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
            for name in (changed := self.changed()):
                if os.path.lexists(path := self._live / name):
                    if archive.tell() + path.lstat().st_size > max_bytes:
                        return None
                    tar.add(path, name, recursive=False)
            tar.close()
            return changed, archive.getvalue()
        return None

    def load(self, changed: list[str], archive: bytes) -> None:
        self.restore()
        for name in changed:
            _remove(self._live / name)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(self._live, filter="fully_trusted")

    def _marks(self) -> dict[str, tuple[int, ...]]:
        """The system sets a file's ctime at every change, and no program can set it back."""
        return {
            name: () if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_ctime_ns)
            for name, status in _walk(self._live)
            if name not in self._ignored
        }


def _walk(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before what it holds. Sockets and pipes are a running process's own."""
    for entry in list(os.scandir(folder)):
        if entry.is_symlink() or entry.is_file() or entry.is_dir():
            yield prefix + entry.name, entry.stat(follow_symlinks=False)
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{prefix}{entry.name}/")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        target.mkdir(source.stat().st_mode)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
