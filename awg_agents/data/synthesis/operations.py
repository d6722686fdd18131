"""Single operations: a rule picks an action, the browser proves it, then its task is written."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from awg_agents.data import identity
from awg_agents.data.browsing import SITE_ENV, Browsers, Visit
from awg_agents.data.crawl import Screenful, count_pages, read_pages
from awg_agents.data.example import Example, Language, Location, read_examples
from awg_agents.data.mixing import apportion
from awg_agents.data.output import Output, Report, Skipped
from awg_agents.data.synthesis.phrases import GATE_HOST, GATE_KINDS, GATE_SITE, Phrases
from awg_agents.data.synthesis.rules import Operation, asking, find_target, operations_on
from awg_agents.data.synthesis.writer import Malformed, Writer, check_language, reply_lines, shorten
from awg_agents.models import LanguageModel
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.storage import scratch_database
from awg_agents.support.terminal import progress
from awg_env.actions import ACTION_SETS, Action, Finish, Hover, TypeString, UserInput, parse_action
from awg_env.errors import ConfigError, at_least, unknown_name
from awg_env.files import PathLike
from awg_env.observation.fields import NO_HISTORY
from awg_env.observation.view import PageView
from awg_env.page import parse

_PROMPT = """\
You write requests that people give to a browser assistant. {page_format}

Page: {page}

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

ACTION_NAMES = tuple(kind.name for kind in ACTION_SETS["paper"])

# The steps of the 1,009 traces in Mind2Web's training split, and a finish for each trace.
_MIND2WEB = {"click": 6513, "type_string": 936, "select": 326, "finish": 1009}
# Mind2Web did not record the other six. This share for each is our choice, not a measurement.
_UNRECORDED_SHARE = 0.03
_RECORDED_SHARE = 1 - _UNRECORDED_SHARE * (len(ACTION_NAMES) - len(_MIND2WEB))

DEFAULT_FREQUENCIES: Mapping[str, float] = {
    name: _RECORDED_SHARE * _MIND2WEB[name] / sum(_MIND2WEB.values())
    if name in _MIND2WEB
    else _UNRECORDED_SHARE
    for name in ACTION_NAMES
}

# Sites take turns. Within a site, a page or a label that has had a turn waits for the others:
# else the "Next" link of every page, and the pages with most links, would fill the set.
_QUEUE = """
SELECT key, record FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY site ORDER BY repeats, key) AS turn FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY site, page ORDER BY key)
                + ROW_NUMBER() OVER (PARTITION BY site, subject ORDER BY key) AS repeats
        FROM found WHERE name = ?)
) ORDER BY turn, key LIMIT ?
"""


def write_operations(
    pages: PathLike,
    out: PathLike,
    *,
    count: int = 1000,
    frequencies: Mapping[str, float] | str | None = None,
    model: LanguageModel | None = None,
    seed: int = 0,
    delay: float = 1.0,
    num_envs: int = 4,
) -> Report:
    """Write `count` operations, each of which was executed on its page.

    A model writes the tasks of operations on an element, and templates write the rest. A group for
    which the pages offer too little stays short, and the report says by how much.

    Args:
        pages: A file of pages, as `awg data pages` writes it.
        out: The file of examples. Calling again resumes it.
        count: Examples to write.
        frequencies: Each action's share, as click=5,select=1 or a file of traces to count.
            From Python, also a mapping. By default they follow Mind2Web's.
        model: The language model that writes the text.
        seed: Decides every random choice.
        delay: Seconds between two pages of a live site.
        num_envs: Pages open at once.
    """
    at_least(1, count=count, num_envs=num_envs)
    at_least(0, delay=delay)
    if isinstance(frequencies, str):
        frequencies = read_frequencies(frequencies)
    sizes = group_sizes(count, DEFAULT_FREQUENCIES if frequencies is None else frequencies)
    gate_pages = _TRIES_PER_EXAMPLE * sizes.get(UserInput.name, 0)
    total = count_pages(pages)
    missing = Counter(sizes)
    browsers, writer = Browsers(delay), Writer(model, seed) if model else None

    async def make(row: tuple[str, str]) -> None:
        key, operation = row[0], Operation.model_validate_json(row[1])
        work = partial(_example, key, operation, browsers, writer)
        if await output.make(key, work, operation.location.task_id):
            missing[parse_action(operation.action).name] -= 1
            advance()

    async def fill() -> None:
        """Each round replaces what was dropped, so nothing depends on what finishes first."""
        queues = {n: db.execute(_QUEUE, (n, _TRIES_PER_EXAMPLE * sizes[n] + 10)) for n in sizes}
        async with browsers:
            while rows := [r for n in queues for r in islice(queues[n], min(missing[n], _ROUND))]:
                await for_each(rows, make, num_envs)

    settings = {"step": "operations", "writer": model.name if model else "template", "seed": seed}
    with Output(out, settings) as output, scratch_database() as db:
        db.execute("CREATE TABLE found (key TEXT PRIMARY KEY, name, site, page, subject, record)")
        for page_key, found in _candidates(pages, total, gate_pages, seed):
            key = identity.digest(seed, page_key, found.action, found.wording)
            name, subject = (
                found.action.partition("(")[0],
                found.label or found.value or found.wording,
            )
            row = key, name, found.site, found.location.task_id, subject, found.model_dump_json()
            db.execute("INSERT OR IGNORE INTO found VALUES (?, ?, ?, ?, ?, ?)", row)
        with progress("Operations", count) as advance:
            run(fill())
    short = {f"{name} short of its share": number for name, number in (+missing).items()}
    return replace(output.report, skipped={**output.report.skipped, **short})


def _candidates(
    pages: PathLike, total: int, gate_pages: int, seed: int
) -> Iterator[tuple[str, Operation]]:
    """What the rules find, after its page's key. Sign-in and human-check pages are generated."""
    languages: set[Language] = set()
    latest: dict[str, Screenful] = {}
    with progress("Finding operations", total) as advance:
        for page in read_pages(pages):
            rng = random.Random(identity.digest(seed, key := page.key))
            yield from ((key, found) for found in operations_on(page, latest.get(page.site), rng))
            if page.is_web_page and not page.location.setup:
                latest[page.site] = page
            languages.add(page.language)
            advance()
    for number in range(gate_pages):
        rng = random.Random(identity.digest(seed, number))
        language, kind = rng.choice(sorted(languages)), rng.choice(GATE_KINDS)
        url = f"http://{GATE_HOST}/{language}/{kind}/{rng.randrange(10**9)}"
        yield url, asking(GATE_SITE, language, Location(env_id=SITE_ENV, task_id=url), kind)


async def _example(
    key: str, operation: Operation, browsers: Browsers, writer: Writer | None
) -> list[Example]:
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
    return [example if "://" in operation.location.task_id else identity.vary_ids(example)]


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

    page, value = partial(shorten, html, keep=(target,)), operation.value
    said = {
        "instruction": f"{action}, that is: {instruction}",
        "value": value and _VALUE.format(value),
    }
    return await writer.ask(_PROMPT, page, read, 100, operation.language, **said)


def read_frequencies(text: str) -> dict[str, float]:
    """From `click=5,select=1`, or by counting the steps of the traces in a file of examples."""
    if "=" not in text or Path(text).is_file():
        actions = (example.action for example in read_examples(text) if example.trace)
        if steps := Counter(a.name for a in actions if a and a.name in ACTION_NAMES):
            return dict(steps)
        raise ConfigError(f"{text} holds no traces to count. Name recordings or demonstrations.")
    counts: dict[str, float] = {}
    for item in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", text))):
        name, _, weight = item.partition("=")
        if name.lower() in counts:
            raise ConfigError(f"The frequency of {name} is given twice. Keep one.")
        try:
            counts[name.lower()] = float(weight.removesuffix("%"))
        except ValueError:
            raise ConfigError(f"Cannot read {item!r}. Write it like click=5,select=1.") from None
    return counts


def group_sizes(count: int, frequencies: Mapping[str, float]) -> dict[str, int]:
    """Shares of `count`. No type with a frequency goes empty while there is enough to go round."""
    for name, weight in frequencies.items():
        if name not in ACTION_NAMES:
            raise unknown_name("action", name, ACTION_NAMES)
        if not 0 <= weight < math.inf:
            raise ConfigError(f"The frequency of {name} must be 0 or more, not {weight}.")
    used = {name: frequencies[name] for name in ACTION_NAMES if frequencies.get(name)}
    if not used:
        raise ConfigError("Give at least one action a frequency above 0.")
    sizes = apportion(count, used)
    for name in used if count >= len(used) else ():
        if not sizes[name]:
            sizes[max(sizes, key=sizes.__getitem__)] -= 1
            sizes[name] = 1
    return sizes
