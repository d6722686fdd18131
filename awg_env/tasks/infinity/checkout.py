"""Reading a checkout: `apps/NAME/` has `index.html`, `real-tasks.json` and a checker for each task.

Pages and checkers are used from memory, so what runs is exactly what was hashed.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, RootModel

from awg_env.errors import ConfigError
from awg_env.files import read_json, read_text, validate
from awg_env.tasks.infinity import release

Difficulty = Literal["easy", "medium", "hard"]
ROOT_VARIABLE = "AWG_INFINITY_ROOT"

_TASK_LIST = "real-tasks.json"
_HOST_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
# No task list, checker or description has one of these endings, so an agent cannot open them.
_TEXT_PAGES = (".html", ".css", ".js", ".svg")
_BINARY_PAGES = (".png", ".jpg", ".gif", ".webp", ".woff", ".woff2", ".ttf")
_HOW_TO_GET = (
    f"Get the pinned version with:\n  git clone {release.REPOSITORY} && "
    f"git -C webarena-infinity checkout {release.COMMIT}\n"
    f"Then give that folder as root (--root), or in {ROOT_VARIABLE}."
)


class _ListedTask(BaseModel):
    id: str
    difficulty: Difficulty
    instruction: str
    verify: str


@dataclass(frozen=True, eq=False)
class Application:
    name: str
    pages: Mapping[str, bytes]
    """What the browser may load, by its path in the application's folder."""

    @property
    def origin(self) -> str:
        return f"http://{self.name}.test"


@dataclass(frozen=True)
class CheckedTask:
    id: str
    app: Application
    difficulty: Difficulty
    instruction: str
    checker: str
    """Python source that defines `verify(url) -> (passed, message)`."""


@dataclass(frozen=True)
class Checkout:
    tasks: Mapping[str, CheckedTask]
    digest: str
    """The SHA-256 of every page, task and checker, whatever their line endings."""

    @property
    def pinned(self) -> bool:
        return self.digest == release.DIGEST


def open_checkout(root: str | os.PathLike[str] | None, trust: bool) -> Checkout:
    """Read the checkout, and run nothing. Another version than the pinned one needs `trust`."""
    if not (root := root or os.environ.get(ROOT_VARIABLE)):
        raise ConfigError(f"WebArena-Infinity needs a checkout of its repository. {_HOW_TO_GET}")
    apps = Path(str(root)).expanduser().resolve() / "apps"
    folders = tuple(sorted(path.parent for path in apps.glob(f"*/{_TASK_LIST}")))
    if not folders:
        raise ConfigError(f"{root} has no apps/NAME/{_TASK_LIST}. {_HOW_TO_GET}")
    try:
        checkout = _read(folders, _stamps(folders))
    except OSError as error:
        raise ConfigError(f"{error.filename} cannot be read: {error.strerror}.") from error
    if not (checkout.pinned or trust):
        raise ConfigError(
            f"The applications in {root} are not those of commit {release.COMMIT[:7]}, and their "
            f"checkers are Python that would run as you. {_HOW_TO_GET}\n"
            "To run this version all the same, pass trust=True (--trust)."
        )
    return checkout


def _stamps(folders: tuple[Path, ...]) -> frozenset[tuple[Path, int, int]]:
    stats = ((path, path.stat()) for folder in folders for path in folder.rglob("*"))
    return frozenset((path, stat.st_size, stat.st_mtime_ns) for path, stat in stats)


@lru_cache(maxsize=1)
def _read(folders: tuple[Path, ...], stamps: object) -> Checkout:
    """A process's environments share one copy, until a file changes and with it `stamps`."""
    tasks: dict[str, CheckedTask] = {}
    parts: list[bytes] = []
    for folder in folders:
        app = _read_application(folder)
        for name, content in sorted(app.pages.items()):
            parts += (f"{app.name}/{name}".encode(), content)
        listing = folder / _TASK_LIST
        for listed in validate(RootModel[list[_ListedTask]], read_json(listing), listing).root:
            if (task_id := f"{app.name}/{listed.id}") in tasks:
                raise ConfigError(f"{listing} has the id {listed.id!r} twice. Keep one.")
            if not (path := folder / listed.verify).resolve().is_relative_to(folder.resolve()):
                raise ConfigError(f"{listing}: the checker of {listed.id} is outside {folder}.")
            task = CheckedTask(task_id, app, listed.difficulty, listed.instruction, read_text(path))
            tasks[task_id] = task
            parts += map(str.encode, (task.id, task.difficulty, task.instruction, task.checker))
    digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts))
    return Checkout(tasks, digest.hexdigest())


def _read_application(folder: Path) -> Application:
    if not _HOST_LABEL.fullmatch(folder.name):
        raise ConfigError(f"{folder} names a host, so use only a-z, 0-9 and '-' in its name.")
    pages = {
        path.relative_to(folder).as_posix(): (
            read_text(path).encode() if path.suffix in _TEXT_PAGES else path.read_bytes()
        )
        for path in folder.rglob("*")
        if path.suffix in _TEXT_PAGES + _BINARY_PAGES
    }
    if "index.html" not in pages:
        raise ConfigError(f"{folder} has tasks, but no index.html. {_HOW_TO_GET}")
    return Application(folder.name, pages)
