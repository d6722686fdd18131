"""Single operations: a rule picks an action, the browser proves it, then its task is written."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from awg_agents.data import identity
from awg_agents.data.example import Example
from awg_agents.data.pages.browsing import Browsers, Visit
from awg_agents.data.pages.record import count_pages
from awg_agents.data.synthesis.candidates import Candidates
from awg_agents.data.synthesis.frequencies import DEFAULT_FREQUENCIES, group_sizes
from awg_agents.data.synthesis.phrases import Phrases
from awg_agents.data.synthesis.rules import Operation, find_target
from awg_agents.data.synthesis.writer import (
    LANGUAGE_NAMES,
    PAGE_FORMAT,
    Malformed,
    Writer,
    check_language,
    reply_lines,
    shorten,
    writer_for,
)
from awg_agents.models import LanguageModel
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.storage import Output, Report, Skipped
from awg_agents.support.terminal import progress
from awg_env.actions import Action, Finish, Hover, TypeString, UserInput, parse_action
from awg_env.errors import at_least
from awg_env.files import PathLike
from awg_env.observation.fields import NO_HISTORY
from awg_env.observation.view import PageView
from awg_env.page import parse

_PROMPT = """\
You write requests that people give to a browser assistant. {page_format}

Page: {html}

The assistant did exactly this: {instruction}
Write the request, in {language}, that a person would have made so that this one action, and no \
other on the page, fulfils it. Say it naturally, by its purpose where that is clear, and \
never by an ID.{value}
Answer with one line that starts with "Task:"."""
_VALUE = ' It must contain "{}" exactly.'
_TASK_LINE = re.compile(r"(?:task|request|任务|请求)\s*[:：]\s*(\S.*)", re.IGNORECASE)
_MAX_TASK_CHARS = 300
_TRIES_PER_EXAMPLE = 4
_ROUND = 200


def write_operations(
    pages: PathLike,
    out: PathLike,
    *,
    count: int = 1000,
    frequencies: Mapping[str, float] | None = None,
    model: LanguageModel | None = None,
    seed: int = 0,
    delay: float = 1.0,
    num_envs: int = 4,
) -> Report:
    """Write `count` operations, each of which was executed on its page.

    A model writes the tasks of operations on an element, and templates write the rest. A group for
    which the pages offer too little stays short, and the report says by how much.

    Args:
        pages: A file from `collect_pages`.
        out: The file of examples. Calling again resumes it.
        count: Examples to write.
        frequencies: Each action's share, by its name. By default they follow Mind2Web's.
        model: The language model that writes the text.
        seed: Decides every random choice.
        delay: Seconds between two pages of a live site.
        num_envs: Pages open at once.
    """
    at_least(1, count=count, num_envs=num_envs)
    at_least(0, delay=delay)
    sizes = group_sizes(count, DEFAULT_FREQUENCIES if frequencies is None else frequencies)
    gate_pages = _TRIES_PER_EXAMPLE * sizes.get(UserInput.name, 0)
    total = count_pages(pages)
    missing = Counter(sizes)
    browsers = Browsers(delay)

    async def make(candidate: tuple[str, Operation]) -> None:
        key, operation = candidate
        if not output.want(key):
            with output.attempt(key, operation.location.task_id):
                output.save(key, [await _example(key, operation, browsers, writer)])
        if (unit := output.want(key)) and not unit.skipped:
            missing[parse_action(operation.action).name] -= 1
            advance()

    async def fill() -> None:
        async with browsers:
            for batch in _rounds(candidates, missing):
                await for_each(batch, make, num_envs)

    settings = {"step": "operations", "writer": model.name if model else "template", "seed": seed}
    with (
        Output(out, settings) as output,
        writer_for(model, seed) as writer,
        closing(Candidates(pages, total, gate_pages, seed)) as candidates,
        progress("Operations", count) as advance,
    ):
        run(fill())
    short = {f"{name} short of its share": number for name, number in (+missing).items()}
    return replace(output.report, skipped={**output.report.skipped, **short})


def _rounds(candidates: Candidates, missing: Counter[str]) -> Iterator[list[tuple[str, Operation]]]:
    """Each round replaces what was dropped, so the set does not depend on what finishes first."""
    tries = {name: _TRIES_PER_EXAMPLE * size + 10 for name, size in missing.items()}
    while True:
        batch = []
        for name in tries:
            taken = candidates.take(name, min(missing[name], tries[name], _ROUND))
            tries[name] -= len(taken)
            batch += taken
        if not batch:
            return
        yield batch


async def _example(
    key: str, operation: Operation, browsers: Browsers, writer: Writer | None
) -> Example:
    async with browsers.visit(operation.location) as visit:
        # The set-up happened before the task was given, so it is no part of its history.
        seen = visit.observation | {"history": NO_HISTORY, "error": ""}
        action = _aim(parse_action(operation.action), operation, seen)
        await _execute(visit, action)
    phrases = Phrases(operation.language, random.Random(key))
    kind = phrases.kind(operation.kind) if operation.kind else ""
    task = phrases.say(operation.wording, label=operation.label, value=operation.value, kind=kind)
    if writer := writer if operation.kind else None:
        task = await _ask_for_task(writer, operation, action, seen["html"], task)
    example = Example(
        stage="operation",
        site=operation.site,
        language=operation.language,
        origin="model" if writer else "rule",
        author=writer.name if writer else "template",
        observation=seen | {"task": task},
        answer=str(action),
        location=operation.location,
    )
    # A suite's task has the same few ids in every episode, which a model would learn by heart.
    return example if "://" in operation.location.task_id else identity.vary_ids(example)


def _aim(action: Action, operation: Operation, seen: Mapping[str, str]) -> Action:
    """The action as it must be on the page that is there now, which may have changed."""
    if operation.kind:
        if not (target := find_target(operation, seen["html"])):
            raise Skipped("ambiguous or missing target")
        return identity.retarget(action, {getattr(action, "element_id", ""): target.id})
    if operation.wording.startswith(("finish", "switch_tab.title")):
        page = parse(seen["html"])
        values = (node.attrs.get("value", "") for node in page.walk())
        if not any(
            operation.value in text for text in (page.text, *PageView(seen).tab_titles, *values)
        ):
            raise Skipped("page changed since it was collected")
    return action


async def _execute(visit: Visit, action: Action) -> None:
    before = visit.observation["html"]
    await visit.step(action)
    if visit.observation["error"] or "error" in PageView(visit.observation).notices:
        raise Skipped("did not execute")
    silent = isinstance(action, Hover | Finish | UserInput)
    if not (silent or visit.over) and PageView(visit.observation).history[-1].unchanged:
        raise Skipped("changed nothing")
    if isinstance(action, TypeString):
        # A field that refuses the text still takes the focus, which is a change.
        pages = (before, visit.observation["html"])
        if len({_value_of(action.element_id, html) for html in pages}) == 1:
            raise Skipped("changed nothing")


def _value_of(element_id: str, html: str) -> tuple[str, str] | None:
    fields = (node for node in parse(html).walk() if node.id == element_id)
    return next(((node.attrs.get("value", ""), node.text) for node in fields), None)


async def _ask_for_task(
    writer: Writer, operation: Operation, action: Action, html: str, instruction: str
) -> str:
    target = getattr(action, "element_id", "")

    def prompt(budget: int) -> str:
        return _PROMPT.format(
            page_format=PAGE_FORMAT,
            html=shorten(html, budget, (target,)),
            instruction=f"{action}, that is: {instruction}",
            language=LANGUAGE_NAMES[operation.language],
            value=_VALUE.format(operation.value) if operation.value else "",
        )

    def read(reply: str) -> str:
        lines = [match[1] for match in map(_TASK_LINE.fullmatch, reply_lines(reply)) if match]
        if len(lines) != 1 or len(lines[0]) > _MAX_TASK_CHARS:
            raise Malformed('it needs exactly one short line that starts with "Task:".')
        task: str = lines[0]
        if operation.value not in task:
            raise Malformed(f'it must contain "{operation.value}".')
        if re.search(rf"""(['"\[]|[Ee]lement |ID |元素 ?){target}(?![A-Za-z])""", task):
            raise Malformed("it must not mention an ID.")
        check_language(task, operation.language, quoted=(operation.label, operation.value))
        return task

    return await writer.ask(prompt, read, max_new_tokens=100)
