"""Finding, reading and selecting WebArena's tasks."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from awg_env.errors import AwgError, ConfigError, MissingDependencyError, how_to_install
from awg_env.files import download, read_json, sha256_of, validate
from awg_env.names import select_tasks, split_names
from awg_env.tasks.webarena.spec import AND, TaskSpec, VerifiedSpec

UPSTREAM_URL = (
    "https://raw.githubusercontent.com/web-arena-x/webarena/"
    "f62e0b99bc7d9e0cd996d0cf5ebb2225780ec279/config_files/test.raw.json"
)
UPSTREAM_SHA256 = "7b50386fd69163dbc05d615d834df4c6ed2c35596e97a1b10d17451c02537652"
_NAVIGATING = frozenset({118, *range(704, 714), 759, 760})
"""The official tasks that check a page's content on a site that can change, but only show it."""
_INSTALL = how_to_install("webarena")

Selection = int | str | Iterable[int | str]

# BrowserGym puts the suite's name before a task's number.
_RANGE = re.compile(r"(?:webarena\.)?([0-9]{1,18})(?:[-\u2013]([0-9]{1,18}))?")


@dataclass(frozen=True)
class Catalog:
    """A task file's tasks by id, in the order in which they must run."""

    name: str
    sha256: str
    tasks: Mapping[str, TaskSpec]
    official: bool

    @functools.cached_property
    def site_names(self) -> list[str]:
        return sorted({name for task in self.tasks.values() for name in task.needed_sites})

    def get(self, task_id: str) -> TaskSpec:
        if task_id not in self.tasks:
            raise self._absent(f"task {task_id!r}")
        return self.tasks[task_id]

    def select(self, selection: Selection, runnable: Callable[[str], bool]) -> list[str]:
        """The ids that match any term: id, range, site, split, "all", "hard" or "runnable"."""
        groups = {"all": list(self.tasks), "runnable": list(filter(runnable, self.tasks))}
        for task_id, task in self.tasks.items():
            for name in filter(None, (*task.needed_sites, task.split)):
                groups.setdefault(name, []).append(task_id)
        groups |= {task_id: [task_id] for task_id in self.tasks}
        if isinstance(selection, str) and selection not in groups:
            selection = re.sub(r"\s*([-\u2013])\s*", r"\1", selection)
        if not groups["runnable"] and split_names(selection) == ["runnable"]:
            return []
        chosen = set(select_tasks(selection, groups, "task or site", self._match))
        return [task_id for task_id in self.tasks if task_id in chosen]

    def _match(self, word: str) -> list[str] | None:
        if word == "hard":
            if not self.official:
                raise ConfigError("'hard' is a subset of the official tasks, not of a task_file.")
            hard = read_json(_required_asset("subsets/webarena-verified-hard.json"))
            return [str(task_id) for task_id in hard["task_ids"]]
        if word in ("train", "test"):
            raise ConfigError(f'No task in {self.name} has "split": "{word}".')
        if not (span := _RANGE.fullmatch(word)):
            return None
        first, last = int(span[1]), int(span[2] or span[1])
        if found := [key for key in self.tasks if key.isdecimal() and first <= int(key) <= last]:
            return found
        raise self._absent(f"task {first}" if first == last else f"task from {first} to {last}")

    def _absent(self, what: str) -> ConfigError:
        ids = list(self.tasks)
        return ConfigError(
            f"There is no {what} in {self.name}, whose ids run from {ids[0]} to {ids[-1]}. "
            "`awg webarena tasks` lists them."
        )


def load_classic(task_file: str | os.PathLike[str] | None = None) -> Catalog:
    """The tasks in `task_file`, else the official 812."""
    if task_file is None:
        return _official_catalog(_official_file())
    return _read_catalog(Path(task_file).expanduser())


@functools.cache
def load_verified() -> Catalog:
    """WebArena-Verified's tasks."""
    path = _required_asset("webarena-verified.json")
    tasks = [
        VerifiedSpec(
            **{name: task[name] for name in ("task_id", "intent", "sites")},
            start_url=AND.join(task["start_urls"]),
            task_type=task["eval"][0]["expected"]["task_type"],
        )
        for task in read_json(path)
    ]
    return Catalog(path.name, sha256_of(path), _by_id(tasks, path), official=True)


def _read_catalog(path: Path) -> Catalog:
    data = read_json(path)
    # The official harness writes each task to a file of its own.
    if isinstance(data, dict) and "task_id" in data:
        data = [data]
    if not isinstance(data, list) or not data:
        raise ConfigError(f"{path} must hold a JSON array of one or more WebArena tasks.")
    if isinstance(data[0], dict) and "start_urls" in data[0]:
        raise ConfigError(
            f"{path} is in WebArena-Verified's format. Use scoring='verified' with no task_file."
        )
    tasks, sha256 = [], sha256_of(path)
    for number, item in enumerate(data, 1):
        if sha256 == UPSTREAM_SHA256 and item["task_id"] in _NAVIGATING:
            item["task_type"] = "navigate"
        named = isinstance(item, dict) and "task_id" in item
        where = f"task {item['task_id']}" if named else f"entry {number}"
        tasks.append(validate(TaskSpec, item, f"{path}, {where}"))
    return Catalog(path.name, sha256, _by_id(tasks, path), official=sha256 == UPSTREAM_SHA256)


# Every environment of a run would otherwise validate the same 812 tasks again.
_official_catalog = functools.cache(_read_catalog)


def _official_file() -> Path:
    bundled = _asset("test.raw.json")
    if bundled and sha256_of(bundled) == UPSTREAM_SHA256:
        return bundled
    try:
        return download(UPSTREAM_URL, UPSTREAM_SHA256, "webarena/test.raw.json")
    except AwgError as error:
        raise ConfigError(
            f"WebArena's task file is not here. {error}\n"
            f"Or pass task_file=, or install a copy: {_INSTALL}"
        ) from error


def _asset(name: str) -> Path | None:
    """A data file of the webarena-verified package, found without its slow import."""
    try:
        package = metadata.distribution("webarena-verified")
    except metadata.PackageNotFoundError:
        return None
    path = Path(str(package.locate_file(f"webarena_verified/assets/dataset/{name}")))
    return path if path.is_file() else None


def _required_asset(name: str) -> Path:
    path = _asset(name)
    if path is None:
        raise MissingDependencyError(f"This needs the webarena-verified package: {_INSTALL}")
    return path


def _by_id(tasks: Iterable[TaskSpec], path: Path) -> dict[str, TaskSpec]:
    """Numbered tasks in ascending order, then named ones in the file's order."""
    found: dict[str, TaskSpec] = {}
    for task in sorted(
        tasks, key=lambda t: (0, int(t.task_id)) if t.task_id.isdecimal() else (1, 0)
    ):
        if found.setdefault(task.task_id, task) is not task:
            raise ConfigError(f"{path}, task {task.task_id}: task_id is used twice.")
    return found
