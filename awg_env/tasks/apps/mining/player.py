"""The miner's hands: our own environment, on a copy of the application that it started."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from awg_env.actions import Action, JumpTo, ScrollPage
from awg_env.async_env import AsyncEnv
from awg_env.browser import Session
from awg_env.errors import EnvFault
from awg_env.observation.view import PageView
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.solution import Step, path_of
from awg_env.tasks.apps.task import AppTask
from awg_env.tasks.base import Suite, Task, TaskRequest
from awg_env.tasks.judge import Change

WHOLE_PAGE = {"scope": "page", "show_links": True, "max_html_chars": 400_000, "settle_timeout": 7}
"""The settings for exploring. Templates are checked with the default ones."""

_STEPS_IN_EPISODE = 40


class Lost(Exception):
    """A step could not be taken. The message is the reason that the report gives."""


class _Visit(AppTask):
    goal, earlier = "", timedelta()

    async def setup(self, session: Session) -> str:
        # Only after the login, which is made once and at one time.
        self._now -= self.earlier
        await super().setup(session)
        return self.goal


@dataclass
class _NextVisit(Suite):
    visit: Task | None = None
    task_ids = ("visit",)
    max_steps = 1_000_000

    def task(self, request: TaskRequest) -> Task:
        assert self.visit is not None
        return self.visit


class Player:
    """Plays one episode after another, and counts what they cost."""

    def __init__(self, instance: Instance, **settings: Any) -> None:
        self.instance = instance
        self.steps = 0
        self.observation: dict[str, Any] = {"html": ""}
        self.view = PageView(self.observation)
        self._suite = _NextVisit()
        self._env = AsyncEnv(self._suite, **settings)
        self._left = 0

    @property
    def path(self) -> str:
        return path_of(self.view.url)

    @property
    def can_go_on(self) -> bool:
        """Whether the episode is still of use. A long history slows every step."""
        here = self.view.url.startswith(self.instance.manifest.origin)
        return here and self._left > 0 and "login" not in self.view.notices

    def spoil(self) -> None:
        """Say that the application is no longer in the state that it was reset to."""
        self._left = 0

    async def reset(
        self, world: Sequence[Change], path: str = "", goal: str = "", earlier: float = 0
    ) -> None:
        """`earlier` sets the clock back by some seconds, so that plays differ in their times."""
        self._suite.visit = visit = _Visit(self.instance, world, path)
        visit.goal, visit.earlier = goal, timedelta(seconds=earlier)
        self._left = 0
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

    async def jump(self, path: str) -> None:
        await self.act(JumpTo(self.instance.manifest.origin + path))

    async def take(self, step: Step) -> None:
        if (element := step.find(self.view)) is None:
            raise Lost(f"the page has no {step.label!r}")
        await self.act(step.action(element.id))

    async def changes(self) -> tuple[Change, ...]:
        try:
            return await self.instance.changes()
        except EnvFault as fault:
            self.spoil()
            raise Lost(f"the application failed: {fault}") from fault

    async def close(self) -> None:
        await self._env.close()

    def _see(self, observation: Any) -> None:
        self.observation, self.view = observation, PageView(observation)
        self.steps += 1
        self._left -= 1
