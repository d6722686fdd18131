"""Complex tasks that a model proposes for each site, in a YAML file for a person to edit."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import ConfigDict, Field, field_validator

from awg_agents.data.crawl import Screenful, count_pages, read_pages
from awg_agents.data.example import Name, Record
from awg_agents.data.identity import digest
from awg_agents.data.output import Report, Skipped
from awg_agents.data.sites import WebSite, read_site
from awg_agents.data.synthesis.writer import (
    LANGUAGE_NAMES,
    PAGE_FORMAT,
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
from awg_env.observation.view import PageView

_PROMPT = """\
You invent realistic errands for people who use the web site {site}. {page_format}

Some of its pages are titled: {titles}
One of them: {html}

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
        pages: A file from `collect_pages`.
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
    def prompt(budget: int) -> str:
        return _PROMPT.format(
            site=shown.site,
            page_format=PAGE_FORMAT,
            titles="; ".join(PageView(page.observation).tab_titles[0] for page in sample),
            html=shorten(shown.observation["html"], budget),
            count=_PER_CALL,
            language=LANGUAGE_NAMES[shown.language],
            avoid=_AVOID.format(" | ".join(recent)) if recent else "",
        )

    def read(reply: str) -> list[str]:
        tasks = [text for _, text in numbered_items(reply)]
        if not tasks:
            raise Malformed("it needs to be a numbered list.")
        check_language(" ".join(tasks), shown.language)
        return tasks

    return await writer.ask(prompt, read, max_new_tokens=60 * _PER_CALL)


def _append(path: Path, entry: SiteTasks) -> None:
    before = read_text(path) if path.exists() else _HEADER.format(name=path.name)
    fields = {key: value for key, value in entry.model_dump().items() if value}
    text = yaml.safe_dump([fields], allow_unicode=True, sort_keys=False, width=10_000)
    write_lines(path, [before.rstrip(), "", text.rstrip("\n")])
