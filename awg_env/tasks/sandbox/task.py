"""One episode of the sandbox: a database of its own, judged by how it has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import resources
from typing import Any

from awg_env.actions import ScrollElement, ScrollPage
from awg_env.browser import Session, SessionOptions
from awg_env.browser.session.options import load_storage_state
from awg_env.errors import ConfigError, EnvFault
from awg_env.page import parse
from awg_env.tasks.base import Attempt, Ending, Feedback, Score
from awg_env.tasks.judge import Facts, Screen, Showing, Verdict
from awg_env.tasks.sandbox.addresses import EPISODE_HEADER, host_of
from awg_env.tasks.sandbox.apps import APPS
from awg_env.tasks.sandbox.catalogue import verdict
from awg_env.tasks.sandbox.server import Database, shared_server
from awg_env.tasks.sandbox.template import NA_HINTS, Goal, language_of
from awg_env.tasks.sandbox.world import NOW, World
from awg_env.tasks.sitetask import stops
from awg_env.tasks.sitetask.spec import Brief
from awg_env.tasks.sitetask.task import Rules, SiteTask

_TODAY = resources.files(__package__).joinpath("today.js").read_text(encoding="utf-8")


class SandboxTask(SiteTask[Brief]):
    """Judged once, at the end.

    Args:
        brief: The goal in words, the first pages and the logins.
        goal: The conditions.
        world: The data that the sites start with.
        apps: The applications that the server runs.
        holder: The suite, which keeps the server running between episodes.
        forced_stops: Whether WebArena's forced stops apply.
    """

    def __init__(
        self,
        brief: Brief,
        goal: Goal,
        world: World,
        apps: tuple[str, ...],
        holder: object,
        forced_stops: bool,
    ) -> None:
        sites = [entrance.site for name in apps for entrance in APPS[name].entrances]
        super().__init__(brief, sites, rules=Rules(forced_stops=forced_stops))
        self.goal = goal
        self.facts = Facts()
        self.database: Database | None = None
        self._world, self._apps, self._holder = world, apps, holder

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        if options.proxy:
            raise ConfigError(
                "The sandbox is its own proxy and uses no network. Leave proxy unset."
            )
        self.database = await shared_server(self._apps).new_database(self._holder, self._world)
        self.headers = {EPISODE_HEADER: self.database.key}
        own = tuple(f"http://{host_of(site.name)}" for site in self.sites)
        origins = options.allowed_origins or own
        options = replace(options, proxy=self.database.server.url, allowed_origins=origins)
        given, options = options.storage_state, await super().prepare(options)
        if not given and (state := load_storage_state(options.storage_state)):
            # Only cookies fit a kept context, and a login leaves nothing else but cached icons.
            options = replace(options, storage_state={"cookies": state["cookies"]})
        return self._adjusted(replace(options, renewable=True))

    def _adjusted(self, options: SessionOptions) -> SessionOptions:
        return options

    async def setup(self, session: Session) -> str:
        for file in self.goal.files:
            content = file.content
            session.files.give(file.name, content.encode() if isinstance(content, str) else content)
        return await super().setup(session)

    def hints(self) -> list[str]:
        return [NA_HINTS[language_of(self.spec.intent)]]

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        page = Screen(observation["url"], parse(observation["html"]).text)
        read = any(isinstance(c, Showing) and c.is_at(page) for c in self.goal.conditions)
        # An open dialog stops the page, which then cannot be read.
        document = await session.tab.content() if read and not session.dialogs.current else ""
        self.facts = replace(self.facts, pages=(*self.facts.pages, page), document=document)
        return Feedback()

    async def score(self, session: Session, ending: Ending) -> Score:
        self.facts = replace(self.facts, answer=ending.answer)
        judged = await self._judged()
        return Score(judged.success, detail=judged.detail)

    async def _judged(self) -> Verdict:
        # Without its server the agent saw only error pages, and that is no failure of its own.
        if self.database is None or not self.database.server.running:
            raise EnvFault("The sandbox's server stopped during the episode.")
        self.facts = replace(self.facts, changes=await self.database.difference())
        return verdict(self.goal, self.facts)

    async def teardown(self) -> None:
        database, self.database = self.database, None
        if database is not None:
            await database.drop()


class SandboxTaskV1(SandboxTask):
    """Judged after every step. With `dense`, a step's reward is the change in progress.

    The rewards of an episode then add up to its last progress, so undoing costs what doing earned.
    """

    def __init__(self, *arguments: Any, dense: bool) -> None:
        super().__init__(*arguments)
        self._dense = dense
        self._paid = 0.0

    def _adjusted(self, options: SessionOptions) -> SessionOptions:
        calendar = f"{_TODAY}startCalendarAt({NOW.timestamp() * 1000:.0f});"
        return replace(options, page_script=calendar, timezone="UTC", skip_animations=True)

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        await super().observed(session, observation)
        judged = await self._judged()
        # The reset has no reward, so what holds from the start is paid with the first step.
        reward = self._pay(judged) if self._dense and len(self.facts.pages) > 1 else 0.0
        return Feedback(reward, {"progress": judged.progress})

    async def score(self, session: Session, ending: Ending) -> Score:
        self.facts = replace(self.facts, answer=ending.answer)
        judged = await self._judged()
        reward = self._pay(judged) if self._dense else None
        return Score(judged.success, reward, judged.detail, info={"progress": judged.progress})

    def _pay(self, judged: Verdict) -> float:
        reward, self._paid = judged.progress - self._paid, judged.progress
        return reward

    def forced_stop(self, attempts: Sequence[Attempt]) -> str | None:
        """A long list takes many scrolls, so one that moved the page is never a repeat."""
        for attempt in attempts[-stops.LIMIT :]:
            scrolled = isinstance(attempt.action, ScrollPage | ScrollElement) and attempt.changed
            if scrolled and attempt.action == attempts[-1].action:
                return None
        return super().forced_stop(attempts)
