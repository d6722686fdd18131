"""A person performs a task in the browser, and each step becomes an example."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from awg_agents.data.browsing import SITE_ENV, Browsers, Visit
from awg_agents.data.demos import examples_from_episode
from awg_agents.data.example import Example, Location, detect_language
from awg_agents.data.sites import WebSite
from awg_agents.data.synthesis.phrases import Phrases
from awg_agents.trajectory import Episode, Step
from awg_env.actions import Action, Finish
from awg_env.browser import Session
from awg_env.browser.recorder import Recorder
from awg_env.browser.runtime import run_async

log = logging.getLogger(__name__)

Person = Callable[[Session], Awaitable[Finish | None]]
"""Returns when the task is done, with its last action, or with None to discard the recording."""


class _RecordedVisit:
    """What the recorder drives: a visit that keeps each step with the observation before it."""

    def __init__(self, visit: Visit, task: str, on_step: Callable[[Step], None]) -> None:
        self.secret_request = Phrases(detect_language(task), random.Random(0)).say("ask.secret")
        self.steps: list[Step] = []
        self._visit, self._task, self._on_step = visit, task, on_step
        self.keep()

    @property
    def elements(self) -> Mapping[str, Mapping[str, Any]]:
        return self._visit.elements

    async def step(self, action: Action) -> None:
        await self._visit.step(action)
        error = self._visit.observation["error"]
        self.steps.append(Step(self._before, str(action), str(action), error))
        self._on_step(self.steps[-1])
        self.keep()

    async def look(self) -> None:
        await self._visit.look_again()

    def keep(self) -> None:
        self._before = self._visit.observation | {"task": self._task}

    def miss(self, message: str) -> None:
        log.warning(message)


async def record_task(
    browsers: Browsers,
    site: WebSite,
    task: str,
    person: Person,
    on_step: Callable[[Step], None] = lambda step: None,
) -> Episode | None:
    """Open the site, and record until the person is done. The episode is not scored."""
    return await run_async(_record(browsers, site, task, person, on_step))


async def _record(
    browsers: Browsers, site: WebSite, task: str, person: Person, on_step: Callable[[Step], None]
) -> Episode | None:
    attached: list[tuple[Session, Recorder]] = []

    async def attach(session: Session) -> None:
        attached.append((session, Recorder(session)))
        await attached[-1][1].attach()

    start = Location(env_id=SITE_ENV, task_id=site.first_pages(1)[0], folder=site.folder)
    async with browsers.visit(start, roam=True, before_loading=attach) as visit:
        session, recorder = attached[-1]
        trace = _RecordedVisit(visit, task, on_step)
        recording = asyncio.ensure_future(recorder.run(trace))
        working = asyncio.ensure_future(person(session))
        working.add_done_callback(lambda _: recorder.stop())
        try:
            await recording
            if (finish := await working) is None:
                return None
        finally:
            working.cancel()
        await trace.look()
        trace.keep()
        await trace.step(finish)
    steps = tuple(trace.steps)
    return Episode(SITE_ENV, start.task_id, 0, steps, None, 0.0, finish.answer, "finish")


def examples_from_recording(episode: Episode, site: WebSite) -> list[Example]:
    examples = examples_from_episode(episode, origin="person", author="recorder", site=site.name)
    return [example.located(folder=site.folder) for example in examples]
