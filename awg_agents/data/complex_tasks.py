"""What a model writes around the complex tasks that a person records.

Beforehand it proposes tasks for each site, in a YAML file to edit. Afterwards it reads each whole
trace once, and writes why every step was taken.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import ConfigDict, Field, field_validator

from awg_agents.data.crawl import Screenful, count_pages, read_pages
from awg_agents.data.example import Example, Name, Record, read_examples
from awg_agents.data.identity import digest
from awg_agents.data.output import Output, Report, Skipped
from awg_agents.data.sites import WebSite, read_site
from awg_agents.data.synthesis.writer import (
    Malformed,
    Writer,
    check_language,
    numbered_items,
    shorten,
)
from awg_agents.models import LanguageModel
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.storage import write_lines
from awg_agents.support.terminal import progress
from awg_env.errors import ConfigError, at_least
from awg_env.files import PathLike, read_text, read_yaml, validate
from awg_env.observation.history import has_memory
from awg_env.page import parse, render

_PROPOSE = """\
You invent realistic errands for people who use the web site {site}. {page_format}

Some of its pages are titled: {titles}
One of them: {page}

Write {count} different tasks in {language} that a visitor could finish on this site in 3 to 10 \
steps, starting from its first page. Each is one sentence with concrete values and a clear end. \
None may need an account or a payment.{avoid}
Answer with a numbered list, and nothing else."""
_AVOID = "\nDo not repeat these: {}"
_HEADER = """\
# Tasks proposed by a model. Delete those that cannot be done, correct others, add your own.
# Then perform them: awg record {name} --out recorded.jsonl
"""
_PER_CALL = 10
_PAGES_KEPT = 20
_EXPLAIN = """\
Someone completed a task in a web browser, and you explain their steps. {page_format}

Task: {task}

{page}

For each step, write one sentence in {language}, in the first person, that says why this action \
brings the task closer. Use only what could be known at that step, and name elements by their \
text, not by their ID. Answer with a numbered list from 1 to {count}, and nothing else."""
_PAGE_SHARE = 4  # A step's page gets this fraction of the room that a lone page would get.
_MAX_TARGET_CHARS = 200


class SiteTasks(Record):
    """One entry of a task file."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    version: Literal[1] = 1
    site: Name
    url: Name
    folder: str = ""
    proposed_by: str = ""
    tasks: list[Name] = Field(default_factory=list)

    def place(self, base: Path) -> WebSite:
        """Where the tasks start. A relative folder starts at `base`."""
        site = read_site(self.url, base)
        folder = str((base / self.folder).resolve()) if self.folder else site.folder
        return WebSite(self.site, site.first_pages(1)[0], folder)

    @field_validator("tasks", mode="before")
    @classmethod
    def _as_typed(cls, tasks: Any) -> Any:
        """YAML reads `- Find this: that` as a mapping, and an emptied item or list as null."""
        if not isinstance(tasks, list):
            return [] if tasks is None else tasks
        return [
            ": ".join(str(part) for part in next(iter(task.items())) if part is not None)
            if isinstance(task, dict) and len(task) == 1
            else task
            for task in tasks
            if task is not None
        ]


def read_task_file(path: PathLike) -> list[SiteTasks]:
    entries = read_yaml(path) or []
    if not isinstance(entries, list):
        raise ConfigError(f"{path} must be a list of sites, each starting with `- site:`.")
    return [validate(SiteTasks, entry, f"{path}, site {n}") for n, entry in enumerate(entries, 1)]


def propose_tasks(
    pages: PathLike,
    out: PathLike,
    *,
    model: LanguageModel,
    per_site: int = 50,
    seed: int = 0,
    concurrency: int = 16,
) -> Report:
    """Append tasks for each site that `out` does not list yet. Edits are left alone.

    Args:
        pages: A file of pages, as `awg data pages` writes it.
        out: A YAML task file.
        model: The language model that writes the text.
        per_site: Tasks for each site.
        seed: Decides every random choice.
        concurrency: Sites in flight.
    """
    at_least(1, per_site=per_site, concurrency=concurrency)
    count_pages(pages)
    path = Path(out)
    listed = {entry.site for entry in read_task_file(path)} if path.exists() else set()
    sites = _samples(pages, seed)
    if not sites:
        raise ConfigError(f"{pages} holds no page of a web site, only episodes of a suite.")
    skipped: Counter[str] = Counter()
    writer, written = Writer(model, seed), 0

    async def propose(sample: list[Screenful]) -> None:
        nonlocal written
        first = sample[0]
        if first.site in listed:
            skipped["site already in the file"] += 1
        elif tasks := await _tasks_for(sample, writer, per_site, skipped):
            url, folder = first.location.task_id, first.location.folder
            entry = SiteTasks(
                site=first.site, url=url, folder=folder, proposed_by=writer.name, tasks=tasks
            )
            _append(path, entry)
            written += len(tasks)
        advance()

    with progress("Sites", len(sites)) as advance:
        run(for_each(sites.values(), propose, concurrency))
    return Report(path, written, skipped)


def _samples(pages: PathLike, seed: int) -> dict[str, list[Screenful]]:
    """Each site's first page, then a bounded random sample of its others."""
    sites: dict[str, list[Screenful]] = {}
    for page in read_pages(pages):
        if page.is_web_page and not page.location.setup:
            first, *others = [*sites.get(page.site, []), page]
            others.sort(key=lambda other: digest(seed, other.location.task_id))
            sites[page.site] = [first, *others[:_PAGES_KEPT]]
    return sites


async def _tasks_for(
    sample: list[Screenful], writer: Writer, wanted: int, skipped: Counter[str]
) -> list[str]:
    """Ten at a time, each time on another page: one long list drifts into repeating itself."""
    tasks: dict[str, str] = {}
    for call in range(2 * -(-wanted // _PER_CALL)):
        try:
            shown = sample[call % len(sample)]
            for task in await _ask(writer, sample, shown, list(tasks.values())[-_PER_CALL:]):
                tasks.setdefault(re.sub(r"\W+", "", task.casefold()), task)
        except Skipped as reason:
            skipped[str(reason)] += 1
        if len(tasks) >= wanted:
            return list(tasks.values())[:wanted]
    skipped["task short of the number asked for"] += wanted - len(tasks)
    return list(tasks.values())


async def _ask(
    writer: Writer, sample: list[Screenful], shown: Screenful, recent: list[str]
) -> list[str]:
    def read(reply: str) -> list[str]:
        tasks = [text for _, text in numbered_items(reply)]
        if not tasks:
            raise Malformed("it needs to be a numbered list.")
        check_language(" ".join(tasks), shown.language)
        return tasks

    page, titles = partial(shorten, shown.observation["html"]), "; ".join(p.title for p in sample)
    avoid = _AVOID.format(" | ".join(recent)) if recent else ""
    said = {"site": shown.site, "titles": titles, "count": _PER_CALL, "avoid": avoid}
    return await writer.ask(_PROPOSE, page, read, 60 * _PER_CALL, shown.language, **said)


def _append(path: Path, entry: SiteTasks) -> None:
    before = read_text(path) if path.exists() else _HEADER.format(name=path.name)
    fields = {key: value for key, value in entry.model_dump().items() if value}
    text = yaml.safe_dump([fields], allow_unicode=True, sort_keys=False, width=10_000)
    write_lines(path, [before.rstrip(), "", text.rstrip("\n")])


def write_intents(
    traces: PathLike,
    out: PathLike,
    *,
    model: LanguageModel,
    seed: int = 0,
    concurrency: int = 16,
) -> Report:
    """Copy a set, giving an intent to each step of its traces. Other examples pass unchanged.

    So do traces that were played with `memory`.
    A trace for which the model gives no usable reply is counted and left out.

    Args:
        traces: Recordings, demonstrations or Mind2Web's traces.
        out: The file of examples. Calling again resumes it.
        model: The language model that writes the text.
        seed: Decides every random choice.
        concurrency: Traces in flight.
    """
    at_least(1, concurrency=concurrency)
    if Path(traces).resolve() == Path(out).resolve():
        raise ConfigError(f"{out} is also the input. Choose another output.")
    total = sum(1 for _ in _traces(traces))

    writer = Writer(model, seed)

    async def write(steps: list[Example]) -> None:
        key = digest(*(step.model_dump_json() for step in steps))
        await output.make(key, lambda: _explained(steps, writer))
        advance()

    settings = {"step": "intents", "writer": model.name, "seed": seed}
    with Output(out, settings) as output, progress("Traces", total) as advance:
        run(for_each(_traces(traces), write, concurrency))
    return output.report


def _traces(path: PathLike) -> Iterator[list[Example]]:
    """Every command here keeps the steps of a trace on neighbouring lines."""
    for _, steps in groupby(read_examples(path), lambda example: example.trace or object()):
        yield sorted(steps, key=lambda example: example.step)


async def _explained(steps: list[Example], writer: Writer) -> list[Example]:
    # Later steps read the comments of a trace with memory, so those must stay as they are.
    if not steps[0].trace or has_memory(steps[-1].observation["history"]):
        return steps
    if steps[0].screenshots:
        raise ConfigError(
            "Intents are written from a page's text and ids, so not for pixel actions."
        )
    language = steps[0].language

    def pages(budget: int) -> str:
        return "\n\n".join(_describe(n, s, budget // _PAGE_SHARE) for n, s in enumerate(steps, 1))

    def read(reply: str) -> list[str]:
        items = numbered_items(reply)
        if [number for number, _ in items] != list(range(1, len(steps) + 1)):
            raise Malformed(f"it needs exactly one line for each number from 1 to {len(steps)}.")
        check_language(" ".join(text for _, text in items), language)
        return [text for _, text in items]

    said = {"task": steps[0].observation["task"], "count": len(steps)}
    intents = await writer.ask(_EXPLAIN, pages, read, 60 + 60 * len(steps), language, **said)
    return [
        step.model_copy(update={"intent": intent, "intent_author": writer.name})
        for step, intent in zip(steps, intents, strict=True)
    ]


def _describe(number: int, step: Example, budget: int) -> str:
    html = step.observation["html"]
    target = getattr(step.action, "element_id", "")
    node = next((node for node in parse(html).walk() if node.id == target), None)
    on = f" on {shorten(render(node), _MAX_TARGET_CHARS)}" if node else ""
    return f"Step {number}\nPage: {shorten(html, budget, (target,))}\nAction: {step.answer}{on}"
