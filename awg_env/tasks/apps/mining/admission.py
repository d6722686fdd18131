"""A template is admitted if its solution passes on fresh seeds, and wrong work does not."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from awg_env.actions import Finish
from awg_env.errors import ConfigError
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.apps.database import Schema, Tables
from awg_env.tasks.apps.mining.drafts import draft
from awg_env.tasks.apps.mining.findings import Job, Play
from awg_env.tasks.apps.mining.player import Lost, Player
from awg_env.tasks.apps.solution import solve
from awg_env.tasks.apps.templates import Library, Problem, Template
from awg_env.tasks.apps.worlds import World, as_key, make_value, renamed
from awg_env.tasks.judge import Change, Facts, RowCondition, Verdict, judge

MAX_STEPS = 50
_FIRST_SEEDS = (FIRST_TRAINING_SEED - 1000, FIRST_TRAINING_SEED + 10**9)
"""In evaluation's worlds and in training's, far from the seeds that either plays."""
_SEEDS_TO_CHOOSE_FROM, _REPAIRS = 12, 2


@dataclass(frozen=True)
class Episode:
    """A solution as it was played, with the default observation."""

    template: Template
    world: World
    problem: Problem
    facts: Facts
    screens: tuple[Mapping[str, Any], ...]

    @property
    def verdict(self) -> Verdict:
        return judge(self.problem.conditions, self.problem.allowances, self.facts)


class Examiner:
    def __init__(self, player: Player, library: Library, schema: Mapping[str, Schema]) -> None:
        self._player, self._library, self._schema = player, library, schema
        self._tables: dict[str, Tables] = {}

    async def admit(self, job: Job) -> None:
        """From home in one world, and from near in another. Raises `Lost` with the reason.

        A play that the checks did not foresee is learnt from, and does not count as a pass.
        """
        passed = repairs = 0
        played = [play.keys[job.subject.role] for play in job.plays] if job.subject else []
        while passed < 2:
            template = draft(job, self._library.common, self._schema)
            seed = await self._choose_seed(template, job, passed, repairs, played)
            key, episode = await self._key_of(template, job, seed), None
            try:
                episode = await self.play(template, seed, near=passed > 0)
                await self._require_sound(episode)
                passed, played = passed + 1, [*played, key]
            except _Failed as failed:
                if (repairs := repairs + 1) > _REPAIRS:
                    raise
                if episode and self._learn_from(job, episode):
                    played.append(key)
                elif job.subject and key not in played:
                    job.subject.keys = [k for k in job.subject.keys if as_key(k) != key]
                else:
                    raise failed from None
        if job.subject:
            known = list(map(as_key, played))
            job.subject.keys = [key for key in job.subject.keys if as_key(key) in known]

    async def admit_chain(self, template: Template) -> None:
        """Its way from home has been played already."""
        for seed in _FIRST_SEEDS:
            await self._require_sound(await self.play(template, seed, near=True))

    async def require_repeats(self, template: Template) -> None:
        """The same seed must give the same observations twice."""
        first, second = [await self.play(template, _FIRST_SEEDS[0], near=False) for _ in range(2)]
        if first.screens != second.screens:
            raise Lost("equal plays show different pages")

    async def require_forgetful(self, paths: Sequence[str]) -> None:
        """After a change of world, these pages must show none of the earlier surnames."""
        first, second = map(self._library.world, _FIRST_SEEDS)
        gone = {*first.names, *first.names.values()} - set(second.names.values())
        for world in (first, second):
            await self._player.reset(world.changes)
            for path in paths:
                with suppress(Lost):
                    await self._player.jump(world.rename(path))
                shown = re.findall("[A-Z][a-z]+", self._player.observation["html"])
                if world is second and not gone.isdisjoint(shown):
                    raise Lost(f"{path} still shows another world")

    async def draw(self, template: Template, seed: int) -> Problem:
        world = self._library.world(seed)
        if world.name not in self._tables:
            await self._player.reset(world.changes)
            self._tables[world.name] = await self._player.instance.tables()
        try:
            return self._library.with_common(template.draw(self._tables[world.name], world, seed))
        except ConfigError:
            raise Lost("no problem can be drawn from it") from None

    async def play(self, template: Template, seed: int, near: bool) -> Episode:
        player, world = self._player, self._library.world(seed)
        problem = await self.draw(template, seed)
        try:
            await player.reset(world.changes, problem.near if near else "", problem.intent)
            screens = [player.observation]
            while not isinstance(action := solve(template, player.observation), Finish):
                if len(screens) >= MAX_STEPS:
                    raise Lost(f"it takes over {MAX_STEPS} steps")
                await player.act(action)
                screens.append(player.observation)
            facts = Facts(await player.changes(), action.answer, goal=problem.intent)
        except Lost as lost:
            raise _Failed(f"its solution fails: {lost}") from None
        return Episode(template, world, problem, facts, tuple(screens))

    # Choosing and learning

    async def _choose_seed(
        self, template: Template, job: Job, passed: int, repairs: int, played: list[Any]
    ) -> int:
        """One that draws a row that was not played yet, or else the one played longest ago."""
        first = _FIRST_SEEDS[passed] + repairs * _SEEDS_TO_CHOOSE_FROM + len(template.form)
        order = {as_key(key): number for number, key in enumerate(played)}
        seeds = range(first, first + _SEEDS_TO_CHOOSE_FROM)
        ages = [order.get(await self._key_of(template, job, seed), -1) for seed in seeds]
        return seeds[ages.index(min(ages))]

    async def _key_of(self, template: Template, job: Job, seed: int) -> Any:
        """The key of the row that a seed draws, as the stored rows have it."""
        if not job.subject:
            return None
        row = (await self.draw(template, seed)).rows[job.subject.role]
        return self._key(job.subject.table, _as_stored(row, self._library.world(seed)))

    def _key(self, table: str, row: Mapping[str, Any]) -> Any:
        key = tuple(row[name] for name in self._schema[table].key)
        return key if len(key) > 1 else key[0]

    def _learn_from(self, job: Job, episode: Episode) -> bool:
        """Whether checks that also fit this play pass it. Such a play must have done the work."""
        world, problem = episode.world, episode.problem
        rows = _as_stored(problem.rows, world)
        changes = [
            Change(*_as_stored(list(vars(c).values()), world)) for c in episode.facts.changes
        ]
        keys = {s.role: self._key(s.table, rows[s.role]) for s in job.place.subjects}
        values = _as_stored(problem.values, world)
        job.plays.append(Play(keys=keys, rows=rows, values=values, changes=changes))
        try:
            template = draft(job, self._library.common, self._schema)
            again = self._variant(replace(episode, template=template), problem.rows, problem.values)
            if replace(episode, problem=again).verdict.success:
                return True
        except Lost:
            pass
        job.plays.pop()
        return False

    # Wrong work

    async def _require_sound(self, episode: Episode) -> None:
        if not (verdict := episode.verdict).success:
            raise _Failed(f"its solution fails: {verdict.detail}")
        for mistake, wrong in self._mistakes(episode):
            if wrong.verdict.success:
                raise Lost(f"{mistake} would pass")

    def _variant(
        self, episode: Episode, rows: Mapping[str, Any], values: Mapping[str, str]
    ) -> Problem:
        template, tables = episode.template, self._tables[episode.world.name]
        problem = template.problem(tables, episode.world, rows, values, template.goals[0])
        return self._library.with_common(problem)

    def _mistakes(self, episode: Episode) -> Iterator[tuple[str, Episode]]:
        """The work that was really done is wrong for a problem with another value or row."""
        template, problem, facts = episode.template, episode.problem, episode.facts
        tables, rng = self._tables[episode.world.name], Random(0)
        yield "doing nothing", replace(episode, facts=Facts())
        for name, spec in template.values.items():
            texts = [make_value(spec, rng) for _ in range(5)] if isinstance(spec, str) else spec
            others = (
                text for text in episode.world.rename(list(texts)) if text != problem.values[name]
            )
            if other := next(others, None):
                wrong = self._variant(episode, problem.rows, {**problem.values, name: other})
                yield "a wrong value", replace(episode, problem=wrong)
        for seed in range(_SEEDS_TO_CHOOSE_FROM):
            rows = template.draw(tables, episode.world, seed).rows
            wrong = self._variant(episode, rows, problem.values)
            if rows != problem.rows and not (
                template.answer and wrong.conditions == problem.conditions
            ):
                yield "a wrong row", replace(episode, problem=wrong)
        for stray in self._strays(problem, facts, tables):
            more = replace(facts, changes=(*facts.changes, stray))
            yield f"a stray change in {stray.table}", replace(episode, facts=more)

    def _strays(self, problem: Problem, facts: Facts, tables: Tables) -> Iterator[Change]:
        """The work done twice, and another row of its table changed in the same way or removed."""
        touched = {(change.table, change.key) for change in facts.changes}
        for check in (each for each in problem.conditions if isinstance(each, RowCondition)):
            done = check.matches(facts)[0]
            if done.verb == "added":
                yield replace(done, key="again")
            others = [
                (k, r) for k, r in tables[done.table].rows.items() if (done.table, k) not in touched
            ]
            for key, row in others[-1:]:
                yield Change(done.table, key, row, None)
                if check.values:
                    yield Change(done.table, key, row, {**row, **dict.fromkeys(check.values, "?")})


class _Failed(Lost):
    """The solution failed, which another row or wider checks may mend."""


def _as_stored(value: Any, world: World) -> Any:
    return renamed(value, {new: old for old, new in world.names.items()})
