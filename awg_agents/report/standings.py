"""Which runs are ranked together, in what order, and which two are compared."""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from awg_agents.evaluate.folder import RECORD, SUMMARY, Run
from awg_agents.report.statistics import Outcomes, Paired, Rate, paired_by_task
from awg_agents.support.storage import brief, differences, flattened
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, validate

_TITLES = {
    "miniwob": "MiniWoB++",
    "webarena": "WebArena",
    "webarena-verified": "WebArena-Verified",
    "infinity": "WebArena-Infinity",
    "sandbox-v1": "Sandbox",
    "sandbox-v0": "The first sandbox, now retired",
    "app": "Applications",
    "autowebbench": "AutoWebBench",
    "mind2web": "Mind2Web",
}
_INTERFACE = (
    *("pixels", "action_set", "dialect", "memory", "max_steps", "viewport"),
    *("page_format", "scope", "show_links", "max_html_chars", "ocr", "ocr_languages"),
)
"""How a policy sees and acts. These leave the problems as they are."""


@dataclass(frozen=True)
class Published:
    """Figures from the literature. Another harness measured them, so none is ever ranked."""

    suite: str
    columns: tuple[str, ...]
    percentages: dict[str, tuple[float, ...]]
    """Each model's score in each column."""
    source: str = "Lai et al. 2024, AutoWebGLM, arXiv:2404.03648"
    caveat: str = ""


PUBLISHED = (
    Published("miniwob", ("56 tasks",), {"AutoWebGLM 6B": (89.3,), "GPT-4": (32.1,)}),
    Published("webarena", ("812 tasks",), {"AutoWebGLM 6B": (18.2,), "GPT-4": (14.4,)}),
    Published(
        "infinity",
        ("1,260 tasks",),
        {"Gemini-3-Flash, Browser Use": (69.3,), "Qwen-3.5-Plus": (49.1,), "Kimi-K2.5": (45.9,)},
        "the WebArena-Infinity release, bench/blog/content.md at commit 1ca7781",
        "By upstream's harness these appear to be the best of three tries at each task, where ours "
        "is one try. Qwen and Kimi played from 1920 × 1080 screenshots; our window is 1440 × 900.",
    ),
    Published(
        "autowebbench",
        ("en/ind", "en/ood", "zh/ind", "zh/ood"),
        {"AutoWebGLM 6B": (64.8, 58.6, 65.4, 61.8), "GPT-4": (38.6, 39.7, 36.7, 36.3)},
    ),
    Published(
        "mind2web",
        ("task", "website", "domain"),
        {"AutoWebGLM 6B": (66.4, 56.4, 55.8), "GPT-4": (36.2, 30.1, 26.4)},
    ),
)


class _Breakdown(BaseModel):
    per_task: dict[str, Rate] = Field({}, validation_alias=AliasChoices("per_task", "per_split"))
    per_group: dict[str, Rate] = {}


@dataclass(frozen=True)
class FinishedRun:
    name: str
    run: Run
    total: Rate
    per_task: dict[str, Rate]
    per_group: dict[str, Rate]

    @property
    def policy(self) -> str:
        return self.run.record.policy.name

    @property
    def scripted(self) -> bool:
        return self.run.record.policy.scripted

    @property
    def medium(self) -> str:
        by_pixels = flattened(self.run.record.protocol).get("settings.action_set") == "pixels"
        return "pixels" if by_pixels else "text"

    @cached_property
    def protocol_id(self) -> str:
        """Equal for two runs exactly if they may be ranked together."""
        record = self.run.record
        text = json.dumps([record.suite, record.protocol], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def outcomes(self) -> Outcomes:
        """Empty if the folder keeps only its summary."""
        return {episode.key: episode.success for episode in self.run.episodes()}


@dataclass(frozen=True)
class Comparison:
    first: FinishedRun
    second: FinishedRun
    total: Paired
    per_task: dict[str, Paired]

    @property
    def verdict(self) -> str:
        if self.total.p_value >= 0.05:
            return "The difference is not significant at the 5% level."
        better = self.first if self.total.difference > 0 else self.second
        return f"{better.name} is ahead, significantly at the 5% level."

    @property
    def caveat(self) -> str:
        """What to add to the verdict, if the two ran under different protocols."""
        if not (found := _differences(self.first, self.second)):
            return ""
        return (
            f" This sets a run in {self.first.medium} against one in {self.second.medium}, on the "
            f"same problems. They differ in {'; '.join(found.values())}."
        )


@dataclass(frozen=True)
class Board:
    """The runs of one protocol, best first, with scripted solvers last."""

    entries: list[FinishedRun]
    comparison: Comparison | None

    @property
    def protocol_id(self) -> str:
        """The letter keeps a spreadsheet from reading the digits as a number."""
        return f"p{self.entries[0].protocol_id[:7]}"

    @property
    def unit(self) -> str:
        return "episodes" if "env_id" in self.settings else "steps"

    @property
    def part(self) -> str:
        return "task" if "env_id" in self.settings else "split"

    @property
    def settings(self) -> dict[str, Any]:
        return flattened(self.entries[0].run.record.protocol)

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(task for entry in self.entries for task in entry.per_task))

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(group for entry in self.entries for group in entry.per_group))

    def rank(self, entry: FinishedRun) -> int | None:
        """Equal scores share a rank. A scripted solver has none."""
        if entry.scripted:
            return None
        rivals = (other for other in self.entries if not other.scripted)
        return 1 + sum(other.total.value > entry.total.value for other in rivals)


@dataclass(frozen=True)
class Section:
    """One benchmark: a board for each protocol, and what was published."""

    suite: str
    boards: list[Board]
    published: Published | None

    @property
    def title(self) -> str:
        return _TITLES.get(self.suite, self.suite)

    def distinctive(self, board: Board) -> list[str]:
        """The settings that keep this board apart from the others of its benchmark."""
        everyone = [other.settings for other in self.boards]
        keys = dict.fromkeys(key for settings in everyone for key in settings)
        own = board.settings
        differing = (key for key in keys if any(s.get(key) != own.get(key) for s in everyone))
        return [f"{key} = {brief(own.get(key))}" for key in differing]


@dataclass(frozen=True)
class Leaderboard:
    """A section for each benchmark, and the names of the runs that are not finished."""

    sections: list[Section]
    unfinished: list[str]


def build_leaderboard(
    folders: Iterable[PathLike], compare: tuple[PathLike, PathLike] | None = None
) -> Leaderboard:
    """Rank the runs in or below `folders`, apart for each protocol.

    Args:
        folders: Runs, or folders with runs below them.
        compare: Two runs to pair, by folder or by name. By default, each board's first two. A run
            in pixels may be paired with any other on the same problems.
    """
    entries, unfinished = read_entries(folders)
    if not entries:
        raise ConfigError(
            f"No run is finished ({', '.join(unfinished) or 'none given'}). "
            "Repeat a run's command to finish it."
        )
    chosen = _compare_named(entries, compare) if compare else None
    by_protocol: defaultdict[str, list[FinishedRun]] = defaultdict(list)
    for entry in sorted(entries, key=lambda e: (e.scripted, -e.total.value, e.name)):
        by_protocol[entry.protocol_id].append(entry)
    by_suite: defaultdict[str, list[Board]] = defaultdict(list)
    for members in by_protocol.values():
        comparison = chosen if chosen and chosen.first in members else None
        if not comparison and len(members) > 1:
            comparison = _compare(*members[:2])
        by_suite[members[0].run.record.benchmark].append(Board(members, comparison))
    published = {figures.suite: figures for figures in PUBLISHED}
    sections = [
        Section(suite, sorted(by_suite[suite], key=_largest_first), published.get(suite))
        for suite in dict.fromkeys([*_TITLES, *sorted(by_suite)])
        if suite in by_suite
    ]
    return Leaderboard(sections, unfinished)


def _largest_first(board: Board) -> tuple[int, str]:
    """Never by score: that would rank one protocol against another."""
    return -board.entries[0].total.trials, board.protocol_id


def _compare_named(entries: Sequence[FinishedRun], names: tuple[PathLike, PathLike]) -> Comparison:
    first, second = (_find(entries, name) for name in names)
    found = _differences(first, second)
    if "pixels" in (first.medium, second.medium):
        found = {k: v for k, v in found.items() if k.removeprefix("settings.") not in _INTERFACE}
    if found:
        raise ConfigError(
            f"{first.name} and {second.name} ran under different protocols, so they cannot be "
            "compared:\n  " + "\n  ".join(found.values())
        )
    if comparison := _compare(first, second):
        return comparison
    raise ConfigError(
        f"{first.name} and {second.name} have no scored episode in common. A comparison needs "
        "each run's episodes.jsonl or actions.jsonl."
    )


def _differences(first: FinishedRun, second: FinishedRun) -> dict[str, str]:
    """For each setting in which two runs' protocols differ, the difference in words."""
    records = (entry.run.record for entry in (first, second))
    found = differences(*({"benchmark": each.suite} | each.protocol for each in records))
    return {key: f"{key}: {brief(a)} against {brief(b)}" for key, (a, b) in found.items()}


def _find(entries: Sequence[FinishedRun], name: PathLike) -> FinishedRun:
    by_folder = {entry.run.folder: entry for entry in entries}
    by_name = {entry.name: entry for entry in entries}
    if entry := by_folder.get(Path(name).resolve()) or by_name.get(os.fspath(name)):
        return entry
    raise unknown_name("finished run", os.fspath(name), by_name)


def _compare(first: FinishedRun, second: FinishedRun) -> Comparison | None:
    total, per_task = paired_by_task(first.outcomes, second.outcomes)
    return Comparison(first, second, total, per_task) if total.pairs else None


def read_entries(folders: Iterable[PathLike]) -> tuple[list[FinishedRun], list[str]]:
    """The finished runs in or below these folders, and the names of the unfinished ones."""
    found = [run.resolve() for folder in folders for run in _find_runs(Path(folder))]
    entries, unfinished = [], []
    for folder, name in _short_names(found).items():
        run, file = Run(folder), folder / SUMMARY
        if (summary := run.summary()) is None:
            unfinished.append(name)
        else:
            total, parts = validate(Rate, summary, file), validate(_Breakdown, summary, file)
            entries.append(FinishedRun(name, run, total, **dict(parts)))
    return entries, unfinished


def _find_runs(folder: Path) -> Iterator[Path]:
    found = False
    for parent, children, files in os.walk(folder.expanduser()):
        children[:] = sorted(child for child in children if not child.startswith("."))
        if RECORD in files:
            children.clear()
            found = True
            yield Path(parent)
    if not found:
        raise ConfigError(
            f"There is no run in or below {folder}: no {RECORD} was found. "
            "Give the folders that `awg eval --out` wrote."
        )


def _short_names(folders: Iterable[Path]) -> dict[Path, str]:
    """As little of each path as tells it from the others, so that no home folder is published."""
    depths = dict.fromkeys(folders, 1)
    while True:
        names = {
            folder: Path(*folder.parts[-depth:]).as_posix() for folder, depth in depths.items()
        }
        uses = Counter(names.values())
        if len(uses) == len(names):
            return names
        for folder, name in names.items():
            depths[folder] += uses[name] > 1
