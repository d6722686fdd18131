"""Mining from end to end: explore and fill, make worlds, admit, split, chain and write."""

import hashlib
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from awg_env.errors import ConfigError, EnvFault
from awg_env.files import read_json, read_text, validate, write_atomic
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.mining import drafts
from awg_env.tasks.apps.mining.admission import Examiner
from awg_env.tasks.apps.mining.chains import chains
from awg_env.tasks.apps.mining.explore import Explorer
from awg_env.tasks.apps.mining.findings import Findings, Lost
from awg_env.tasks.apps.mining.goals import Ask, reworded
from awg_env.tasks.apps.mining.player import Player, Scout
from awg_env.tasks.apps.suite import AppSuite
from awg_env.tasks.apps.templates import COMMON_FILE, WORLDS_FILE, Template, as_yaml
from awg_env.tasks.apps.workspace import holds_clock
from awg_env.tasks.apps.worlds import Worlds
from awg_env.tasks.script import PLACEHOLDER

Progress = Callable[[str, int, int, str], None]
"""Is told the stage, how much of how much is done, and a note."""

STATE_FILE, REPORT_FILE = ".mining.json", "report.md"
DEFAULT_STEPS = 1000
_SAVE_SECONDS, _REPLAYS, _CHAINS_FOR_EACH = 3, 3, 0.5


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
    run, instance = _Run(manifest, out, progress), Instance(manifest)
    scout, player = Scout(instance, run.found), Player(instance, **AppSuite.default_settings)
    async with AsyncExitStack() as resources:
        resources.callback(run.save)
        for each in (instance, scout, player):
            resources.push_async_callback(each.close)
        worlds = await run.explore(scout, steps)
        instance.restart_for_worlds = run.found.common.restart_for_worlds
        examiner = Examiner(player, worlds, run.found.common, scout.names.schema)
        singles = await run.admit(examiner)
        templates = singles + await run.chain(examiner, singles)
        await run.replay(examiner, singles)
    templates = [drafts.with_corrections(template, singles) for template in templates]
    if ask:
        for template in templates:
            template.goals.extend(filter(None, [await reworded(template.goals[0], ask)]))
    return Mined(templates, len(run.dropped), run.write(templates, worlds))


class _Run:
    def __init__(self, manifest: Manifest, out: Path, progress: Progress) -> None:
        self._manifest, self._out, self._progress = manifest, out, progress
        self._saved_at = time.monotonic()
        self.found = _resume(manifest.name, out)
        self.found.common.manifest = manifest.fingerprint
        self.dropped: dict[str, str] = {}

    def save(self) -> None:
        write_atomic(self._out / STATE_FILE, self.found.model_dump_json())
        self._saved_at = time.monotonic()

    async def explore(self, scout: Scout, steps: int) -> Worlds:
        found = self.found

        def after_each(key: str) -> None:
            self._report("Exploring", found.steps, steps, f"{len(found.jobs)} found: {key[:60]}")

        try:
            await Explorer(scout).explore(steps, after_each)
        except Lost as lost:
            raise EnvFault(f"{found.app} cannot be explored: {lost}") from None
        self.dropped = dict(found.dropped)
        rows = [row for row in found.rows if found.common.ignore.get(row.table) != "all"]
        return Worlds.of(rows, scout.surnames)

    async def admit(self, examiner: Examiner) -> list[Template]:
        found = self.found
        admitted: list[Template] = []
        for number, job in enumerate(found.jobs, start=1):
            with self._dropping(job.form):
                _require_new(template := examiner.draft(job), admitted)
                drafts.require_clear(job, template, found.jobs)
                await self._once("passes", template, partial(examiner.admit, job))
                # The examination may have changed it.
                drafts.require_clear(job, template := examiner.draft(job), found.jobs)
                found.verdicts[self._key("passes", template)] = ""
                admitted.append(template)
            self._report("Checking", number, len(found.jobs), f"{len(admitted)} admitted")
        for template in drafts.excusing_work(admitted):
            self.dropped[template.form] = "its side effects would excuse another template's work"
            admitted.remove(template)
        jobs = {job.form: job for job in found.jobs}
        admitted = [drafts.without_comments(each, jobs[each.form], admitted) for each in admitted]
        return _named_and_split(admitted, found)

    async def chain(self, examiner: Examiner, singles: list[Template]) -> list[Template]:
        admitted: list[Template] = []
        limit = round(len(singles) * _CHAINS_FOR_EACH)
        for chain in chains(singles, self._manifest):
            if len(admitted) >= limit:
                break
            with self._dropping(chain.form):
                _require_new(chain, singles + admitted)
                await self._once("passes", chain, partial(examiner.admit_chain, chain))
                admitted.append(chain)
            self._report("Chaining", len(admitted), limit, chain.name)
        return admitted

    async def replay(self, examiner: Examiner, singles: list[Template]) -> None:
        common = self.found.common
        common.repeatable = holds_clock(self._manifest) and bool(singles)
        try:
            for each in Random(0).sample(singles, min(len(singles), _REPLAYS) * common.repeatable):
                await self._once("repeats", each, partial(examiner.require_repeats, each))
        except Lost:
            common.repeatable = False

    def write(self, templates: Sequence[Template], worlds: Worlds) -> list[str]:
        """Gives the names of the files that it left alone."""
        files = {f"{template.name}.yaml": template.text() for template in templates}
        files[COMMON_FILE] = as_yaml(self.found.common.model_dump())
        files[WORLDS_FILE] = worlds.text()
        files[REPORT_FILE] = _report_text(self.found, templates, self.dropped)
        written, kept = self.found.written, []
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

    def _report(self, stage: str, done: int, total: int, note: str) -> None:
        self._progress(stage, min(done, total), total, note)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    @contextmanager
    def _dropping(self, form: str) -> Iterator[None]:
        try:
            yield
        except Lost as lost:
            self.dropped[form] = str(lost)

    def _key(self, question: str, template: Template) -> str:
        played = template.model_dump_json(exclude={"name", "goals", "split"})
        return _digest(f"{question} {self._manifest.fingerprint} {len(self.found.rows)} {played}")

    async def _once(
        self, question: str, template: Template, examine: Callable[[], Awaitable[None]]
    ) -> None:
        """An examination, which a resumed run does not play again."""
        key, verdicts = self._key(question, template), self.found.verdicts
        if key not in verdicts:
            try:
                await examine()
                verdicts[key] = ""
            except Lost as lost:
                verdicts[key] = str(lost)
        if verdicts[key]:
            raise Lost(verdicts[key])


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


def _require_new(template: Template, admitted: Sequence[Template]) -> None:
    def marks(each: Template) -> set[str]:
        """Its words, its form and kind, and the change that it asks for."""
        wordings = {PLACEHOLDER.sub("", goal).lower() for goal in each.goals}
        return {*wordings, f"{each.form} {each.kind}", f"{each.checks or each.goals}"}

    if any(marks(template) & marks(other) for other in admitted):
        raise Lost("another template has the same goal")


def _named_and_split(templates: Sequence[Template], found: Findings) -> list[Template]:
    """A third are held out. All that is done on one page or in one dialog is on one side."""
    pages = {job.form: job.place.key for job in found.jobs}
    sizes = Counter(pages[template.form] for template in templates)
    held_out: set[str] = set()
    for page in sorted(sizes, key=_digest):
        if sum(sizes[each] for each in (*held_out, page)) <= round(len(templates) / 3):
            held_out.add(page)
    seen: Counter[str] = Counter()
    named = []
    for template in templates:
        seen[name := f"{found.app}-{template.name or template.kind}"] += 1
        name = name if seen[name] == 1 else f"{name}-{seen[name]}"
        split = "test" if pages[template.form] in held_out else "train"
        named.append(template.model_copy(update={"name": name, "split": split}))
    return named


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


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
