"""Mining from end to end: explore and fill, make worlds, admit, split, chain and write."""

import hashlib
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import yaml

from awg_env.errors import ConfigError, EnvFault
from awg_env.files import read_json, read_text, validate, write_atomic
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.mining.admission import Examiner
from awg_env.tasks.apps.mining.drafts import chains, draft, require_clear
from awg_env.tasks.apps.mining.explore import Explorer
from awg_env.tasks.apps.mining.findings import Findings
from awg_env.tasks.apps.mining.goals import Ask, reworded
from awg_env.tasks.apps.mining.player import WHOLE_PAGE, Lost, Player
from awg_env.tasks.apps.mining.trials import Trials
from awg_env.tasks.apps.solution import PLACEHOLDER
from awg_env.tasks.apps.suite import AppSuite
from awg_env.tasks.apps.templates import COMMON_FILE, WORLDS_FILE, Library, Template
from awg_env.tasks.apps.workspace import holds_clock
from awg_env.tasks.apps.worlds import Worlds

Progress = Callable[[str, int, int, str], None]
"""Is told the stage, how much of how much is done, and a note."""

STATE_FILE, REPORT_FILE = ".mining.json", "report.md"
DEFAULT_STEPS = 1000
_TRAINING_WORLDS, _TEST_WORLDS = 4, 2
_SAVE_SECONDS, _REPLAYS, _PAGES_TO_REREAD = 3, 3, 12
_CHAINS_FOR_EACH = 0.5


@dataclass(frozen=True)
class Mined:
    templates: Sequence[Template]
    dropped: int
    kept: Sequence[str]
    """Files that were not written, since they had been edited."""


async def mine(
    manifest: Manifest,
    out: Path,
    steps: int = DEFAULT_STEPS,
    ask: Ask | None = None,
    progress: Progress = lambda *_: None,
) -> Mined:
    """Write an application's templates into a folder, going on from what it already holds.

    Args:
        manifest: The application. Only a copy that is started here is touched.
        out: The folder. Files in it that were edited since they were written stay as they are.
        steps: The most browser steps that exploring may take.
        ask: A language model, to add a wording to each template.
        progress: Is called after each control and each template.
    """
    async with AsyncExitStack() as resources:
        instance = Instance(manifest)
        resources.push_async_callback(instance.close)
        run = _Run(instance, out, progress)
        resources.callback(run.save)
        explorer = Player(instance, **WHOLE_PAGE)
        examiner = Player(instance, **AppSuite.default_settings)
        for player in (explorer, examiner):
            resources.push_async_callback(player.close)
        try:
            worlds = await run.explore(explorer, steps)
        except Lost as lost:
            raise EnvFault(f"{manifest.name} cannot be explored: {lost}") from None
        templates = await run.admit(examiner, worlds)
    for template in templates if ask else ():
        assert ask is not None
        template.goals.extend(filter(None, [await reworded(template.goals[0], ask)]))
    return Mined(templates, len(run.dropped), run.write(templates, worlds))


class _Run:
    def __init__(self, instance: Instance, out: Path, progress: Progress) -> None:
        self._instance, self._out, self._progress = instance, out, progress
        self._found = _resume(instance.manifest.name, out)
        self._saved_at = time.monotonic()
        self.dropped: dict[str, str] = {}

    def save(self) -> None:
        write_atomic(self._out / STATE_FILE, self._found.model_dump_json())
        self._saved_at = time.monotonic()

    def _report(self, stage: str, done: int, total: int, note: str) -> None:
        self._progress(stage, min(done, total), total, note)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    async def explore(self, player: Player, steps: int) -> Worlds:
        found, trials = self._found, Trials(player, self._found)
        await trials.start()

        def after_each(key: str) -> None:
            self._report("Exploring", found.steps, steps, f"{len(found.jobs)} found: {key[:60]}")

        await Explorer(trials).explore(steps, after_each)
        self.dropped = dict(found.dropped)
        return _worlds(found, trials.surnames)

    async def admit(self, player: Player, worlds: Worlds) -> list[Template]:
        found, manifest, schema = (
            self._found,
            self._instance.manifest,
            await self._instance.schema(),
        )
        examiner = Examiner(player, Library({}, worlds, found.common), schema)
        await self._test_memory(examiner)
        admitted: list[Template] = []
        for number, job in enumerate(found.jobs, start=1):
            with self._dropping(job.form):
                _require_new(template := draft(job, found.common, schema), admitted)
                require_clear(job, template, found.jobs)
                await self._once("passes", template, partial(examiner.admit, job))
                # The examination may have changed it.
                require_clear(job, template := draft(job, found.common, schema), found.jobs)
                admitted.append(template)
                found.verdicts[self._key("passes", template)] = ""
            self._report("Checking", number, len(found.jobs), f"{len(admitted)} admitted")
        for template in excusing_work(admitted):
            self.dropped[template.form] = "its side effects would excuse another template's work"
            admitted.remove(template)
        pages = {job.form: job.place.key for job in found.jobs}
        singles = _named(_split(admitted, pages), found.app)
        admitted, limit = list(singles), round(len(singles) * _CHAINS_FOR_EACH)
        for chain in chains(singles, manifest):
            if len(admitted) - len(singles) >= limit:
                break
            with self._dropping(chain.form):
                _require_new(chain, admitted)
                await self._once("passes", chain, partial(examiner.admit_chain, chain))
                admitted.append(chain)
            self._report("Chaining", len(admitted) - len(singles), limit, chain.name)
        repeatable = holds_clock(manifest) and bool(singles)
        try:
            for template in Random(0).sample(singles, min(len(singles), _REPLAYS) * repeatable):
                await self._once("repeats", template, partial(examiner.require_repeats, template))
        except Lost:
            repeatable = False
        found.common = found.common.model_copy(update={"repeatable": repeatable})
        return admitted

    async def _test_memory(self, examiner: Examiner) -> None:
        """A process that caches rows must be restarted for each world. Selects show that best."""
        found = self._found
        jobs = sorted(found.jobs, key=lambda job: all(f.kind != "select" for f in job.fields))
        paths = list(dict.fromkeys(job.place.stops[-1][1] for job in jobs))[:_PAGES_TO_REREAD]
        try:
            if not self._instance.manifest.restart:
                await self._once("forgets", None, partial(examiner.require_forgetful, paths))
        except Lost:
            found.common = found.common.model_copy(update={"restart_for_worlds": True})
        self._instance.restart_for_worlds = found.common.restart_for_worlds

    @contextmanager
    def _dropping(self, form: str) -> Iterator[None]:
        try:
            yield
        except Lost as lost:
            self.dropped[form] = str(lost)

    def _key(self, question: str, template: Template | None) -> str:
        played = template and template.model_dump_json(exclude={"name", "goals", "split"})
        return _digest(f"{question} {len(self._found.rows)} {played}")

    async def _once(
        self, question: str, template: Template | None, examine: Callable[[], Awaitable[None]]
    ) -> None:
        """An examination, which a resumed run does not play again."""
        key, verdicts = self._key(question, template), self._found.verdicts
        if key not in verdicts:
            try:
                await examine()
                verdicts[key] = ""
            except Lost as lost:
                verdicts[key] = str(lost)
        if verdicts[key]:
            raise Lost(verdicts[key])

    def write(self, templates: Sequence[Template], worlds: Worlds) -> list[str]:
        """Gives the names of the files that it left alone."""
        files = {}
        for template in templates:
            fields = template.model_dump(exclude_defaults=True, exclude={"name"})
            heading = {"kind": template.kind, "split": template.split}
            files[f"{template.name}.yaml"] = _yaml(heading | fields)
        files[COMMON_FILE] = _yaml(self._found.common.model_dump())
        files[WORLDS_FILE] = worlds.text()
        files[REPORT_FILE] = _report_text(self._found, templates, self.dropped)
        written, kept = self._found.written, []
        for name in {*files, *written}:
            path = self._out / name
            if path.exists() and _digest(read_text(path)) != written.get(name):
                kept.append(name)
            elif name not in files:
                path.unlink(missing_ok=True)
                del written[name]
            else:
                write_atomic(path, files[name])
                written[name] = _digest(files[name])
        self.save()
        return sorted(kept)


def _resume(app: str, out: Path) -> Findings:
    if out.exists() and not out.is_dir():
        raise ConfigError(f"{out} is a file. Name a folder.")
    if not (out / STATE_FILE).exists():
        if (out / WORLDS_FILE).exists() or (out / COMMON_FILE).exists():
            raise ConfigError(f"{out} holds the worlds of other templates. Name another folder.")
        return Findings(app=app)
    found = validate(Findings, read_json(out / STATE_FILE), out / STATE_FILE)
    if found.app != app:
        raise ConfigError(f"{out} was mined from {found.app}, not {app}. Name another folder.")
    return found


def _worlds(found: Findings, surnames: Sequence[str]) -> Worlds:
    """Each world swaps surnames for others of the same length, which keeps stored lengths true."""
    rows = [row for row in found.rows if found.common.ignore.get(row.table) != "all"]
    text = json.dumps([row.model_dump(mode="json") for row in rows]).lower()
    used = set(re.findall("[a-z]+", text))
    by_length = defaultdict(list)
    for name in Random(0).sample(surnames, len(surnames)):
        by_length[len(name)].append(name)
    renamings = [
        {
            name: names[(number + shift) % len(names)]
            for names in by_length.values()
            for number, name in enumerate(names)
            if name.lower() in used
        }
        for shift in range(1, _TRAINING_WORLDS + _TEST_WORLDS + 1)
    ]
    return Worlds(train=renamings[:_TRAINING_WORLDS], test=renamings[_TRAINING_WORLDS:], rows=rows)


def _require_new(template: Template, admitted: Sequence[Template]) -> None:
    def marks(each: Template) -> set[str]:
        """Its words, its form and kind, and the change that it asks for."""
        wordings = {PLACEHOLDER.sub("", goal).lower() for goal in each.goals}
        return {*wordings, f"{each.form} {each.kind}", f"{each.checks or each.goals}"}

    if any(marks(template) & marks(other) for other in admitted):
        raise Lost("another template has the same goal")


def excusing_work(templates: Sequence[Template]) -> list[Template]:
    """Those that let any row be added to or removed from a table where that is real work."""
    work = {(c.verb, c.table) for each in templates for c in each.checks if not c.changed}
    return [
        each
        for each in templates
        if any(not rule.where and (rule.verb, rule.table) in work for rule in each.allow)
    ]


def _split(templates: Sequence[Template], pages: dict[str, str]) -> list[Template]:
    """A third are held out. All that is done on one page or in one dialog is on one side."""
    sizes = Counter(pages[template.form] for template in templates)
    held_out: set[str] = set()
    for page in sorted(sizes, key=_digest):
        if sum(sizes[each] for each in (*held_out, page)) <= round(len(templates) / 3):
            held_out.add(page)
    sides = ("test" if pages[t.form] in held_out else "train" for t in templates)
    return [t.model_copy(update={"split": side}) for t, side in zip(templates, sides, strict=True)]


def _named(templates: Sequence[Template], app: str) -> list[Template]:
    seen: Counter[str] = Counter()
    named = []
    for template in templates:
        seen[name := f"{app}-{template.name or template.kind}"] += 1
        name = name if seen[name] == 1 else f"{name}-{seen[name]}"
        named.append(template.model_copy(update={"name": name}))
    return named


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _yaml(data: dict[str, Any]) -> str:
    """With a line for each wording, value and step."""
    text = ""
    for key, value in data.items():
        by_lines = key == "goals" or not isinstance(value, list | dict)
        by_lines |= key in ("values", "ignore") and all(isinstance(v, str) for v in value.values())
        text += yaml.safe_dump(
            {key: value},
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=False if by_lines else None,
            width=1000 if by_lines else 96,
        )
    return text


def _report_text(found: Findings, templates: Sequence[Template], dropped: dict[str, str]) -> str:
    kinds = Counter(template.kind for template in templates)
    held_out = sum(template.split == "test" for template in templates)
    lines = [
        f"# Templates of {found.app}\n",
        f"{len(templates)} were admitted, and {held_out} of them are held out for test. By kind: "
        + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")
        + f". Exploring took {found.steps} steps, and left {len(found.leads)} controls untried.\n",
        "## Dropped\n",
    ]
    for form, reason in sorted(dropped.items(), key=lambda pair: pair[::-1]):
        form, reason = (" ".join(text.replace("`", "'").split())[:200] for text in (form, reason))
        lines.append(f"- `{form}`: `{reason}`")
    return "\n".join(lines) + "\n"
