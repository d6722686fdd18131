"""The miner's hands: our own environment, on a copy of the application that it started."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from awg_env.actions import Action, JumpTo, ScrollPage
from awg_env.async_env import AsyncEnv
from awg_env.browser import Session
from awg_env.errors import EnvFault
from awg_env.observation.view import PageView
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import Findings, Lost, Place, Play
from awg_env.tasks.apps.mining.names import Names
from awg_env.tasks.apps.process import NOW
from awg_env.tasks.apps.solution import Step, path_of
from awg_env.tasks.apps.task import AppTask
from awg_env.tasks.apps.templates import columns_of
from awg_env.tasks.apps.worlds import World, date_in, surnames
from awg_env.tasks.base import Suite, Task, TaskRequest
from awg_env.tasks.judge import Change

_STEPS_IN_EPISODE = 40
"""A longer history would slow every step."""
_HEAD_START = 3000
"""Seconds before an episode's time at which the first row is made, and so on for each step."""


class _Visit(AppTask):
    goal, earlier = "", timedelta()

    async def setup(self, session: Session) -> str:
        # Only after the login, which is made once and at one time.
        self._now -= self.earlier
        await super().setup(session)
        return self.goal


class _NextVisit(Suite):
    visit: Task
    task_ids = ("visit",)
    max_steps = 1_000_000

    def task(self, request: TaskRequest) -> Task:
        return self.visit


class Player:
    """Plays one episode after another, and counts what they cost."""

    def __init__(self, instance: Instance, **settings: Any) -> None:
        self.instance, self.steps = instance, 0
        self.observation: dict[str, Any] = {"html": ""}
        self.view = PageView(self.observation)
        self.at: str | None = None
        """The key of the place that the browser shows, if nothing has been done there."""
        self._suite = _NextVisit()
        self._env = AsyncEnv(self._suite, **settings)
        self._left = 0

    @property
    def path(self) -> str:
        return path_of(self.view.url)

    @property
    def can_go_on(self) -> bool:
        """Whether the episode is still of use."""
        here = self.view.url.startswith(self.instance.manifest.origin)
        return here and self._left > 0 and "login" not in self.view.notices

    def spoil(self) -> None:
        """Say that the application is no longer in the state that it was reset to."""
        self._left, self.at = 0, None

    async def reset(
        self, world: Sequence[Change], path: str = "", goal: str = "", earlier: float = 0
    ) -> None:
        """`earlier` sets the clock back by some seconds, so that plays differ in their times."""
        self._suite.visit = visit = _Visit(self.instance, world, path)
        visit.goal, visit.earlier = goal, timedelta(seconds=earlier)
        self.spoil()
        try:
            observation, _ = await self._env.reset(seed=0)
        except EnvFault as fault:
            raise Lost(f"the page did not open: {fault}") from fault
        self._left = _STEPS_IN_EPISODE
        self._see(observation)

    async def act(self, action: Action) -> None:
        observation, _, _, truncated, _ = await self._env.step(action)
        self._see(observation)
        if truncated:
            self.spoil()
        # A solution finds the end of a page by scrolling past it.
        if self.view.error and not isinstance(action, ScrollPage):
            raise Lost(f"an action failed: {self.view.error}")

    async def changes(self) -> tuple[Change, ...]:
        try:
            return await self.instance.changes()
        except EnvFault as fault:
            self.spoil()
            raise Lost(f"the application failed: {fault}") from fault

    async def close(self) -> None:
        await self._env.close()

    def _see(self, observation: Any) -> None:
        self.observation, self.view, self.at = observation, PageView(observation), None
        self.steps += 1
        self._left -= 1


class Scout(Player):
    """A player who sees whole pages, and finds its way among the rows that mining has added."""

    names: Names
    surnames: list[str]
    """Those that the application's own data does not hold."""

    def __init__(self, instance: Instance, found: Findings) -> None:
        super().__init__(
            instance, scope="page", show_links=True, max_html_chars=400_000, settle_timeout=7
        )
        self.found = found

    async def start(self) -> None:
        await self.reset(())
        tables = await self.instance.tables()
        text = " ".join(str(row).lower() for t in tables.values() for row in t.rows.values())
        taken = set(re.findall("[a-z]+", text))
        self.surnames = [name for name in surnames() if name.lower() not in taken]
        await self._start_again("", renew=True)

    async def _start_again(self, path: str, renew: bool) -> None:
        found, instance = self.found, self.instance
        world = World("mined", found.rows)
        await self.reset(world.changes, path, earlier=max(_HEAD_START - found.steps, 60))
        if renew:
            tables, schema = await instance.tables(), await instance.schema()
            self.names = Names(tables, schema, found.made, self.surnames)

    async def jump(self, path: str) -> None:
        await self.act(JumpTo(self.instance.manifest.origin + path))

    async def take(self, step: Step, play: Play) -> None:
        """Take a step for the rows of a play."""
        step = step.filled(columns_of(play.rows))
        if (element := step.find(self.view)) is None:
            raise Lost(f"the page has no {step.label!r}")
        await self.act(step.action(element.id))

    async def go_to(self, place: Place, row: int = 0) -> Play:
        """Reach a place in a clean world, for one of its last subject's rows."""
        if self.can_go_on and self.at == place.key and not row:
            return self.new_play(place)
        # The addresses after the choice of a row are the first row's.
        stops = [s for s in place.stops if not row or s[0] <= place.subjects[-1].chosen_at]
        start, path = stops[-1]
        if self.can_go_on:
            await self.jump(path)
        else:
            await self._start_again(path, renew=self.names.made != self.found.made)
        play = self.new_play(place, row)
        play.paths = dict(stops)
        for number, step in enumerate(place.steps[start:], start + 1):
            await self.take(step, play)
            play.paths[number] = self.path
        self.at = None if row else place.key
        return play

    def new_play(self, place: Place, row: int = 0) -> Play:
        rows, key = {}, None
        for subject in place.subjects:
            key = subject.keys[row if subject is place.subjects[-1] else 0]
            rows[subject.role] = self.names.row(subject.table, key)
        if not all(rows.values()):
            raise Lost("its row is gone")
        return Play(rows=rows, key=key, paths=dict(place.stops))

    def ignore(self, changes: Sequence[Change]) -> None:
        """What merely looking at a page has changed can never count against an episode."""
        for change in self.found.common.counted(changes):
            columns = change.columns if change.verb == "changed" else None
            self.found.common.overlook(change.table, columns)

    def ignore_stamps(self, changes: Sequence[Change]) -> None:
        """A column that went from one time to the present one only says when its row was saved."""
        for change in changes:
            if words.is_tally(change.table):
                self.found.common.overlook(change.table)
            elif change.before and change.after:
                dated = (name for name in change.columns if date_in(change.before[name]))
                days = {name: date_in(change.after[name]) for name in dated}
                stamps = {n for n, day in days.items() if day and abs(day - NOW.date()).days <= 1}
                self.found.common.overlook(change.table, stamps)
