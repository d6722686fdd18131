"""Finding a benchmark's files, and reading them as one stream of steps."""

import json
import os
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from awg_agents import mind2web
from awg_agents.evaluate.folder import natural_order
from awg_agents.mind2web import iter_records
from awg_env.errors import ConfigError, at_least, unknown_name
from awg_env.files import PathLike, download, sha256_of, validate
from awg_env.observation.fields import BLANK_OBSERVATION, TEXT_KEYS
from awg_env.page.pruning import MIN_HTML_CHARS

RELEASE_URL = (
    "https://raw.githubusercontent.com/THUDM/AutoWebGLM/"
    "eb8524e55cc3fac44625496e895e4044cea81fba/autowebbench"
)
RELEASE_HASHES = {
    "en/ind": "10fe4c28374cb21e44dd976a71049921b474bd8ad834b284a0a8d8ee76cc248c",
    "en/ood": "011c6342beebb22d450faa67a3d79fb4e17c5b733a549dc2a72d0c630ff17e06",
    "zh/ind": "d0e1693642aa5d06b6773a889f4bf4c56e39b624f807395b8eb41195b6f5504e",
    "zh/ood": "3c95df1a4ea2157dd190545c0c27d2525e62e374ac8b02fc9a0a8b56049a3f5a",
}
# Where each release keeps a split, matched against the end of a path without its suffix.
_LAYOUTS = {
    "autowebbench": re.compile(r"/((?:en|zh)/(?:ind|ood))/test$"),
    "mind2web": re.compile(r"/(?:test_)?(task|website|domain)(?:/test|_\d+)?$"),
}
_HEADINGS = {
    "previous commands": "history",
    "window tabs": "tabs",
    "current viewport (pages)": "position",
    "task": "task",
}
_HEADING = re.compile(rf"^# ?({'|'.join(map(re.escape, _HEADINGS))}):", re.MULTILINE | re.I)
_CLOSING_REQUEST = "\n\nYou should "

Key = tuple[str, int]


@dataclass(frozen=True)
class Case:
    """One step to predict. Its split and its number there identify it."""

    split: str
    number: int
    observation: dict[str, str]
    expected: tuple[str, ...]
    """Each acceptable action, as the file spells it. Empty if none is possible."""
    source: str = ""
    trace: str = ""
    """The recorded task that the step belongs to."""
    operation: str | None = None
    """What was done, for a step whose element may be missing from the page."""
    ranked: bool | None = None

    @property
    def key(self) -> Key:
        return self.split, self.number


@dataclass(frozen=True)
class Benchmark:
    """Which recorded steps to score, and how a raw Mind2Web page is shown."""

    suite: Literal["autowebbench", "mind2web"]
    data: PathLike | None = None
    """A file or a folder. None downloads AutoWebBench."""
    splits: Sequence[str] = ()
    """Default: all that are found."""
    limit: int | None = None
    """Score only this many steps from the start of each split."""
    candidates: int = mind2web.DEFAULT_CANDIDATES
    """How many elements of a raw page get ids."""
    max_html_chars: int = mind2web.DEFAULT_MAX_HTML_CHARS
    """The budget for a raw page."""
    ranks: PathLike | None = None
    """Mind2Web's `scores_all_data.pkl`, which chooses the candidates as published figures do."""

    def __post_init__(self) -> None:
        if self.suite not in _LAYOUTS:
            raise unknown_name("offline suite", self.suite, _LAYOUTS)
        at_least(1, limit=1 if self.limit is None else self.limit, candidates=self.candidates)
        at_least(MIN_HTML_CHARS, max_html_chars=self.max_html_chars)

    @cached_property
    def files(self) -> dict[str, list[Path]]:
        """The files of each chosen split, in the order in which they are scored."""
        if self.data is not None:
            found = _find_files(Path(self.data).expanduser(), self.suite)
            return {split: found[split] for split in self._choose(list(found))}
        if self.suite == "mind2web":
            raise ConfigError(
                "Mind2Web's test splits may not be redistributed, so they are not downloaded. "
                "Get them from its authors, and give the file or folder with --data."
            )
        return {split: [_download(split)] for split in self._choose(list(RELEASE_HASHES))}

    @cached_property
    def raw(self) -> bool:
        """Whether the files are Mind2Web's own shards, not prompts with their answers."""
        kinds = {_is_raw(file): file for files in self.files.values() for file in files}
        if len(kinds) > 1:
            raise ConfigError(
                f"{kinds[True]} is a raw shard, but {kinds[False]} holds prompts. "
                "Score them in separate runs."
            )
        if True in kinds and self.suite != "mind2web":
            raise ConfigError(f"{kinds[True]} is a Mind2Web shard. Use `awg eval mind2web`.")
        if self.ranks is not None and True not in kinds:
            raise ConfigError("--ranks applies only to Mind2Web's raw shards. Leave it out.")
        return True in kinds

    @cached_property
    def _ranks(self) -> mind2web.Ranks | None:
        return None if self.ranks is None else mind2web.Ranks(Path(self.ranks).expanduser())

    def protocol(self) -> dict[str, Any]:
        """All that decides the score, apart from the policy. Where the files lie does not."""
        hashes = {split: [sha256_of(file) for file in files] for split, files in self.files.items()}
        ranks = sha256_of(self._ranks.path) if self.raw and self._ranks else None
        shown = {"candidates": self.candidates, "max_html_chars": self.max_html_chars}
        return {
            "data": hashes,
            "limit": self.limit,
            **(shown | {"ranks": ranks} if self.raw else {}),
        }

    def cases(self, skip: Container[Key] = (), *, verbatim: bool = False) -> Iterator[Case]:
        """Stream the steps, without those in `skip`."""
        if verbatim and self.raw:
            raise ConfigError("A raw shard holds no prompt to send. Leave out --verbatim.")
        for split, files in self.files.items():
            if self.raw:
                cases = self._raw_cases(split, files, skip)
            else:
                cases = islice(_prompt_cases(split, files, verbatim), self.limit)
            yield from (case for case in cases if case.key not in skip)

    def _choose(self, available: list[str]) -> list[str]:
        spellings = {_plain(split): split for split in available}
        for split in self.splits:
            if _plain(split) not in spellings:
                raise unknown_name("split", split, available)
        wanted = {spellings[_plain(split)] for split in self.splits}
        return [split for split in available if split in wanted or not wanted]

    def _raw_cases(self, split: str, files: list[Path], skip: Container[Key]) -> Iterator[Case]:
        end = 0
        for task in (task for file in files for task in mind2web.read_tasks(file)):
            start, end = end, end + len(task.actions)
            if self.limit and start >= self.limit:
                return
            numbers = range(start, min(end, self.limit or end))
            if all((split, number) in skip for number in numbers):
                continue
            steps = mind2web.convert_task(
                self._ranks.apply(task) if self._ranks else task,
                candidates=self.candidates,
                max_html_chars=self.max_html_chars,
            )
            for number, step in zip(numbers, steps, strict=False):
                gold, operation = tuple(map(str, step.gold)), str(step.operation)
                seen, trace = step.observation, task.annotation_id
                yield Case(split, number, seen, gold, "", trace, operation, step.ranked)


def _prompt_cases(split: str, files: list[Path], verbatim: bool) -> Iterator[Case]:
    records = (
        (f"{file}, record {position}", record)
        for file in files
        for position, record in enumerate(iter_records(file), 1)
    )
    for number, (where, values) in enumerate(records):
        record = validate(SourceRecord, values, where)
        found = record.observation or parse_source(record.source)
        if found is None and not verbatim:
            raise ConfigError(
                f"{where}: its source has no line that starts with '#Task:', so it cannot be "
                "read as an observation. --verbatim sends it as it is."
            )
        found = found or dict.fromkeys(TEXT_KEYS, "") | {"html": record.source}
        observation = {key: found.get(key, blank) for key, blank in BLANK_OBSERVATION.items()}
        expected = read_labels(record.target)
        yield Case(split, number, observation, expected, record.source, observation["task"])


def _download(split: str) -> Path:
    base = os.environ.get("AWG_AUTOWEBBENCH_URL", RELEASE_URL).rstrip("/")
    name = f"{split}/test.json"
    return download(f"{base}/{name}", RELEASE_HASHES[split], f"autowebbench/{name}")


def _find_files(data: Path, suite: str) -> dict[str, list[Path]]:
    """Group files by split. Where a release's layout is found, other files are left alone."""
    if not data.exists():
        raise ConfigError(f"{data} does not exist. Give --data a file or a folder.")
    root = data if data.is_dir() else data.parent
    files = [data] if data.is_file() else sorted(_json_files(data), key=natural_order)
    if not files:
        raise ConfigError(f"{data} holds no .json or .jsonl file. If it is zipped, unpack it.")
    released: dict[str, list[Path]] = {}
    others: dict[str, list[Path]] = {}
    for file in files:
        if match := _LAYOUTS[suite].search(file.absolute().with_suffix("").as_posix().lower()):
            released.setdefault(match[1], []).append(file)
        else:
            name = file.relative_to(root).with_suffix("").as_posix()
            others.setdefault(re.sub(r"(?<=.)_\d+$", "", name), []).append(file)
    for split, parts in released.items():
        if len({part.parent for part in parts}) > 1:
            raise ConfigError(
                f"The split {split} is in both {parts[0].parent} and {parts[-1].parent}. "
                "Give --data a folder that holds one copy."
            )
    return released or others


def _json_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
        in_a_run = (file.parent / "run.json").exists()
        if file.suffix.lower() in (".json", ".jsonl") and not hidden and not in_a_run:
            yield file


def _plain(split: str) -> str:
    return re.sub(r"[-_/\\]", "/", split.strip().lower().removeprefix("test_"))


def _is_raw(file: Path) -> bool:
    with closing(iter_records(file)) as records:
        first = next(records, None)
    if first is None:
        raise ConfigError(f"{file} holds no steps.")
    return isinstance(first, dict) and "actions" in first and "source" not in first


class SourceRecord(BaseModel):
    """A step that is stored as a whole prompt and its answer."""

    source: str
    target: str | list[str]
    observation: dict[str, str] | None = None
    """Written by `awg data export`, so that nothing has to be parsed."""


def parse_source(source: str) -> dict[str, str] | None:
    """Take a prompt apart: the page comes first, then instructions, then headed sections."""
    text = source.replace("\r\n", "\n").strip()
    before, *parts = _HEADING.split(text)
    if parts and _CLOSING_REQUEST in parts[-1]:
        parts[-1] = parts[-1].rpartition(_CLOSING_REQUEST)[0]
    sections = zip(parts[::2], parts[1::2], strict=True)
    found = {_HEADINGS[heading.lower()]: body.strip() for heading, body in sections}
    if "task" not in found:
        return None
    page = before.partition("\n\n")[0]
    found["html"] = page.replace("\n", " ").strip() if page.startswith("<") else ""
    return found


def read_labels(labels: str | list[str]) -> tuple[str, ...]:
    """The acceptable answers: one action, a list of them, or a list written as JSON."""
    if not isinstance(labels, str):
        return tuple(labels)
    try:
        listed = json.loads(labels)
    except (ValueError, RecursionError):
        return (labels,)
    return tuple(map(str, listed)) if isinstance(listed, list) else (labels,)
