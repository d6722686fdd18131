"""A template is admitted if its solution passes on fresh seeds, and wrong work does not."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from random import Random
from typing import Any

from awg_env.actions import Finish
from awg_env.errors import ConfigError
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.apps.database import Schema, Tables
from awg_env.tasks.apps.mining.drafts import draft
from awg_env.tasks.apps.mining.findings import Job, Learnt, Lost, Play
from awg_env.tasks.apps.mining.player import Player
from awg_env.tasks.apps.solution import solve
from awg_env.tasks.apps.templates import Common, Problem, Template
from awg_env.tasks.apps.worlds import World, Worlds, make_value
from awg_env.tasks.judge import Change, Facts, RowCondition, Verdict, judge

_MAX_STEPS = 50
_FIRST_SEEDS = (FIRST_TRAINING_SEED - 1000, FIRST_TRAINING_SEED + 10**9)
"""In evaluation's worlds and in training's, far from the seeds that either plays."""
_SEEDS_TO_CHOOSE_FROM, _REPAIRS = 12, 2


class _Failed(Lost):
    """The solution failed, which another row or wider checks may mend."""


@dataclass(frozen=True)
class _Episode:
    """A solution as it was played, with the default observation."""

    template: Template
    world: World
    tables: Tables
    common: Common
    problem: Problem
    facts: Facts
    screens: list[Mapping[str, Any]]

    def verdict(self, facts: Facts | None = None, **others: Any) -> Verdict:
        """On other facts, or as if the problem had other `rows` or `values`."""
        drawn = replace(self.problem, **others)
        problem = self.template.problem(self.tables, self.world, drawn.rows, drawn.values, "")
        rules = problem.allowances + self.common.allowances
        return judge(problem.conditions, rules, facts or self.facts)

    def require_sound(self) -> None:
        if not (verdict := self.verdict()).success:
            raise _Failed(f"its solution fails: {verdict.detail}")
        for mistake, verdict in self._mistakes():
            if verdict.success:
                raise Lost(f"{mistake} would pass")

    def _mistakes(self) -> Iterator[tuple[str, Verdict]]:
        """The work that was really done is wrong for a problem with another value or row."""
        template, problem, rng = self.template, self.problem, Random(0)
        yield "doing nothing", self.verdict(Facts())
        for name, spec in template.values.items():
            texts = [make_value(spec, rng) for _ in range(5)] if isinstance(spec, str) else spec
            others = [t for t in self.world.rename(list(texts)) if t != problem.values[name]]
            for other in others[:1]:
                yield "a wrong value", self.verdict(values={**problem.values, name: other})
        for seed in range(_SEEDS_TO_CHOOSE_FROM):
            drawn = template.draw(self.tables, self.world, seed)
            same_answer = template.answer and drawn.conditions == problem.conditions
            if drawn.rows != problem.rows and not same_answer:
                yield "a wrong row", self.verdict(rows=drawn.rows)
        for stray in self._strays():
            more = replace(self.facts, changes=(*self.facts.changes, stray))
            yield f"a stray change in {stray.table}", self.verdict(more)

    def _strays(self) -> Iterator[Change]:
        """The work done twice, and another row of its table changed in the same way or removed."""
        touched = {(change.table, change.key) for change in self.facts.changes}
        for check in (each for each in self.problem.conditions if isinstance(each, RowCondition)):
            table, rows = check.table, self.tables[check.table].rows
            if check.verb == "added":
                yield replace(check.matches(self.facts)[0], key="again")
            for key in [key for key in rows if (table, key) not in touched][-1:]:
                yield Change(table, key, rows[key], None)
                if wrong := dict.fromkeys(check.values, "?"):
                    yield Change(table, key, rows[key], {**rows[key], **wrong})


class Examiner:
    """Each examination raises `Lost` with the reason for a failure."""

    def __init__(
        self, player: Player, worlds: Worlds, common: Learnt, schema: Mapping[str, Schema]
    ) -> None:
        self._player, self._worlds, self._common, self._schema = player, worlds, common, schema
        self._tables: dict[str, Tables] = {}

    def draft(self, job: Job) -> Template:
        return draft(job, self._common, self._schema)

    async def admit(self, job: Job) -> None:
        """From near in one world, and from home in another.

        Near goes first, and so gets a new row: its address was guessed from the rows so far.
        A play that the checks did not foresee is learnt from, and does not count as a pass.
        """
        passed, repairs, played = 0, 0, [play.key for play in job.plays]
        while passed < 2:
            template, episode = self.draft(job), None
            first = _FIRST_SEEDS[passed] + repairs * _SEEDS_TO_CHOOSE_FROM + len(job.form)
            seeds = range(first, first + _SEEDS_TO_CHOOSE_FROM)
            keys = {seed: await self._key_drawn(job, template, seed) for seed in seeds}
            # A row that was not played yet, or else the one that was played longest ago.
            ages = {key: age for age, key in enumerate(played)}
            seed, key = min(keys.items(), key=lambda pair: ages.get(pair[1], -1))
            try:
                episode = await self._play(template, seed, near=not passed)
                episode.require_sound()
                passed += 1
            except _Failed:
                if (repairs := repairs + 1) > _REPAIRS:
                    raise
                if not (episode and self._learn_from(job, episode, key)):
                    if not job.subject or key in played:
                        raise
                    job.subject.keys = [other for other in job.subject.keys if other != key]
                    continue
            played.append(key)
        if job.subject:
            job.subject.keys = [key for key in job.subject.keys if key in played]

    async def admit_chain(self, template: Template) -> None:
        """Its way from home has been played already."""
        for seed in _FIRST_SEEDS:
            (await self._play(template, seed, near=True)).require_sound()

    async def require_repeats(self, template: Template) -> None:
        """The same seed must give the same observations twice."""
        first, second = [await self._play(template, _FIRST_SEEDS[0], near=False) for _ in range(2)]
        if first.screens != second.screens:
            raise Lost("equal plays show different pages")

    async def _draw(self, template: Template, seed: int) -> Problem:
        world = self._worlds.for_seed(seed)
        if world.name not in self._tables:
            await self._player.reset(world.changes)
            self._tables[world.name] = await self._player.instance.tables()
        try:
            return template.draw(self._tables[world.name], world, seed)
        except ConfigError:
            raise Lost("no problem can be drawn from it") from None

    async def _key_drawn(self, job: Job, template: Template, seed: int) -> Any:
        """The key of the row that a seed draws, as the stored rows have it."""
        if not job.subject:
            return None
        row = (await self._draw(template, seed)).rows[job.subject.role]
        key = tuple(row[name] for name in self._schema[job.subject.table].key)
        return self._worlds.for_seed(seed).as_stored(key if len(key) > 1 else key[0])

    async def _play(self, template: Template, seed: int, near: bool) -> _Episode:
        player, world = self._player, self._worlds.for_seed(seed)
        problem = await self._draw(template, seed)
        screens: list[Mapping[str, Any]] = []
        try:
            await player.reset(world.changes, problem.near if near else "", problem.intent)
            while len(screens) < _MAX_STEPS:
                screens.append(player.observation)
                if self._remembers(world, problem):
                    self._common.restart_for_worlds = player.instance.restart_for_worlds = True
                    await player.instance.reset(restart=True)
                    return await self._play(template, seed, near)
                if isinstance(action := solve(template, player.observation), Finish):
                    facts = Facts(await player.changes(), action.answer, goal=problem.intent)
                    tables = self._tables[world.name]
                    return _Episode(template, world, tables, self._common, problem, facts, screens)
                await player.act(action)
        except Lost as lost:
            raise _Failed(f"its solution fails: {lost}") from None
        raise _Failed(f"its solution takes over {_MAX_STEPS} steps")

    def _remembers(self, world: World, problem: Problem) -> bool:
        """Whether a process that outlasts worlds shows a name from another one."""
        shown = set(re.findall("[A-Z][a-z]+", self._player.observation["html"]))
        foreign = (shown & self._worlds.surnames) - set(world.names.values())
        return not self._common.restart_for_worlds and any(n not in problem.intent for n in foreign)

    def _learn_from(self, job: Job, episode: _Episode, key: Any) -> bool:
        """Whether checks that also fit this play pass it. Such a play must have done the work."""
        stored, problem = episode.world.as_stored, episode.problem
        changes = [Change(*stored(astuple(change))) for change in episode.facts.changes]
        rows, values = stored(problem.rows), stored(problem.values)
        job.plays.append(Play(rows=rows, key=key, values=values, changes=changes))
        with suppress(Lost):
            if replace(episode, template=self.draft(job)).verdict().success:
                return True
        job.plays.pop()
        return False
