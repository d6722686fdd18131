"""One episode: a task in a session, stepped to its end and scored once."""

import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from awg_env.actions import Action, Finish, ScrollPage, UserInput, parse_action
from awg_env.actions.parsing import read_comment
from awg_env.browser import Session
from awg_env.browser.controller import Controller
from awg_env.browser.runtime import call_back
from awg_env.errors import ActionError, EnvFault
from awg_env.observation.fields import Info, Observation, StepInfo
from awg_env.observation.history import MAX_MEMORY_CHARS, Entry, format_history, in_brief
from awg_env.observer import Observer, PageState
from awg_env.page import Node, parse
from awg_env.page.syntax import escape
from awg_env.settings import Settings
from awg_env.snapshot import RecordedStep, extend_digest
from awg_env.tasks import Attempt, Ending, Feedback, Score, Task, TaskRequest

T = TypeVar("T")
StepResult = tuple[Observation, float, bool, bool, Info]

_MAX_PASSED_CHARS = 240
_MAX_ERROR_CHARS = 600
_NO_ONE_TO_ASK = "No person is available to answer. Go on without help, or call finish."


@dataclass
class _Step:
    """What a step has gathered so far, which survives a fault in its middle."""

    text: str
    action: Action | None = None
    error: str = ""
    reply: str | None = None


class LiveEpisode:
    """An episode that is being played."""

    def __init__(
        self, request: TaskRequest, task: Task, session: Session, settings: Settings
    ) -> None:
        self.request, self._task, self._session, self._settings = request, task, session, settings
        self._controller = Controller(
            session,
            pictures=settings.ocr,
            extended=settings.action_set != "paper",
            full=settings.action_set == "full",
            whole_page=settings.scope == "page",
            links=settings.show_links,
            typing_seconds=settings.step_timeout / 3,
        )
        self._observer = Observer(session, self._controller, settings)
        self._attempts: list[Attempt] = []
        self._history: list[Entry] = []
        self._timings: dict[str, float] = {}
        self._goal = ""
        self._feedback = Feedback()
        self._page: PageState
        self.over = False
        self.steps: list[RecordedStep] = []
        self.digest = ""
        """Stands for all that the episode has shown so far."""

    async def start(self) -> tuple[Observation, Info]:
        await self._bounded(self._set_up())
        await self._bounded(self._ask_task())
        self._session.dialogs.held = self._settings.action_set == "full"
        return self.observation(), self._info()

    async def _set_up(self) -> None:
        with self._timed("setup"):
            self._session.begin_action()
            self._session.events.take_notes()
            self._session.files.start_afresh(path.absolute() for path in self._settings.files)
            self._goal = await self._task.setup(self._session)
            self._session.has_settled = False  # A setup may run scripts after its last page loads.
            await self._session.clock.tick(self._session)
        await self._look(with_notes=True)
        self._session.events.take_notes()

    async def step(self, reply: str | Action, recorded: RecordedStep | None = None) -> StepResult:
        """Play one step. `recorded` is the same step in a snapshot that is being restored."""
        step, before = _Step(str(reply)), self._page
        self._timings = {}
        try:
            step.action = parse_action(step.text, self._settings.action_set)
        except ActionError as error:
            step.error = str(error)
        if isinstance(step.action, UserInput):
            asking = step.action.message
            step.reply = recorded.person_said if recorded else await self._ask_person(asking)
            step.error = _NO_ONE_TO_ASK if step.reply is None else ""
        self.steps.append(RecordedStep.model_construct(reply=step.text, person_said=step.reply))
        try:
            await self._bounded(self._act(step))
        except EnvFault as fault:
            step.error = str(fault)
            self._record(step, before)
            return self._fault(fault)
        self._record(step, before)
        try:
            await self._bounded(self._ask_task())
        except EnvFault as fault:
            return self._fault(fault)
        if not (ending := self._ending(step)):
            return self.observation(), self._feedback.reward, False, False, self._info()
        return self._result(ending, await self._score(ending), self._feedback.reward)

    async def _bounded(self, work: Coroutine[Any, Any, T]) -> T:
        return await self._session.bounded(work, self._settings.step_timeout)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self._timings[phase] = time.perf_counter() - began

    async def _ask_task(self) -> None:
        async def ask() -> None:
            self._feedback = await self._task.observed(self._session, self.observation())

        self._feedback = Feedback(info=self._feedback.info)
        await self._unless_dialog(ask)
        self.digest = extend_digest(self.digest, self.observation(), self._feedback.info)

    async def _unless_dialog(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if not self._session.dialogs.current:
            await self._session.dialogs.until_one_opens(work())

    async def _ask_person(self, message: str) -> str | None:
        """A person may take as long as they like: this is outside the step's time limit."""
        if self._settings.on_user_input is None:
            return None
        answer = await call_back(self._settings.on_user_input, message)
        return "" if answer is None else str(answer)

    async def _act(self, step: _Step) -> None:
        with self._timed("act"):
            if step.action:
                try:
                    await self._controller.perform(step.action)
                except ActionError as error:
                    step.error = str(error)
            await self._unless_dialog(lambda: self._session.clock.tick(self._session))
        await self._look(settled=step.action is not None)

    async def _look(self, settled: bool = False, with_notes: bool = False) -> None:
        async def look() -> None:
            if not (settled or self._session.at_rest):
                await self._session.settle()  # It may have come to rest since the last wait.
            self._page = await self._observer.look(with_notes)

        with self._timed("observe"):
            await self._unless_dialog(look)
        if dialog := self._session.dialogs.current:
            shown = (dialog.type, dialog.message, dialog.default_value)
            self._page = self._observer.behind_dialog(self._page, *shown)

    def _record(self, step: _Step, before: PageState) -> None:
        error, action = step.error[:_MAX_ERROR_CHARS], step.action
        changed = not self._page.looks_like(before)
        self._attempts.append(Attempt(step.text, action, escape(error), changed))
        notes = self._session.events.take_notes()
        acted = not (error or notes or isinstance(action, Finish | UserInput))
        if acted and changed and before.scrolls_a_small_pane and action == ScrollPage("down"):
            # Such a pane shows one entry at a time, and a person remembers the one before.
            notes = (f"Scrolled past: {parse(before.html).text[-_MAX_PASSED_CHARS:]}",)
        target = before.targets.get(getattr(action, "element_id", ""))
        entry = Entry(
            action,
            element=in_brief(target.node) if target else Node(),
            memory=self._memory(step),
            reply=step.reply,
            error=error,
            notes=notes,
            unchanged=acted and not changed,
        )
        self._history.append(entry)

    def _memory(self, step: _Step) -> str:
        if not (self._settings.memory and step.action):
            return ""
        return read_comment(step.text, self._settings.action_set)[:MAX_MEMORY_CHARS]

    def _ending(self, step: _Step) -> Ending | None:
        steps = len(self._attempts)
        if isinstance(step.action, Finish):
            return Ending("finish", step.action.answer, steps)
        if self._task.ended(self._session):
            return Ending("task_ended", steps=steps)
        if steps >= self._settings.max_steps:
            return Ending("max_steps", steps=steps)
        reason = self._task.forced_stop(self._attempts)
        return Ending(reason, steps=steps) if reason else None

    async def _score(self, ending: Ending) -> Score:
        self.over = True
        try:
            with self._timed("score"):
                await self._bounded(self._session.dialogs.release())
                scoring = self._task.score(self._session, ending)
                return await self._session.bounded(scoring, self._task.score_timeout)
        except EnvFault as fault:
            return Score(None, detail=f"Scoring failed. {fault}")

    def _fault(self, fault: EnvFault) -> StepResult:
        return self._result(Ending("fault"), Score(None, detail=str(fault)), 0.0)

    def _result(self, ending: Ending, score: Score, step_reward: float) -> StepResult:
        self.over = True
        terminated = ending.stop_reason in ("finish", "task_ended")
        reward = float(bool(score.success)) if score.reward is None else score.reward
        info = self._info()
        info.update(
            score.info,
            success=score.success,
            scored=score.success is not None,
            answer=ending.answer,
            stop_reason=ending.stop_reason,
            detail=score.detail,
        )
        return self.observation(), step_reward + reward, terminated, not terminated, info

    async def observe(self) -> tuple[Observation, Info]:
        await self._bounded(self._look())
        return self.observation(), self._info()

    def observation(self) -> Observation:
        page = self._page
        observation = Observation(
            task=self._goal,
            html=page.html,
            position=page.position,
            history=format_history(self._history),
            tabs=page.tabs,
            url=page.url,
            error=self._attempts[-1].error if self._attempts else "",
        )
        if page.screenshot is not None:
            observation["screenshot"] = page.screenshot
        return observation

    async def picture(self) -> NDArray[np.uint8]:
        return await self._bounded(self._observer.picture(self._page))

    def _info(self) -> Info:
        downloads = self._session.files.downloads.items()
        items = {
            "task_id": self.request.task_id,
            "seed": self.request.seed,
            "elements": self._page.elements(),
            "downloads": [{"name": name, "size": path.stat().st_size} for name, path in downloads],
        }
        return StepInfo(items | dict(self._feedback.info), dict(self._timings))
