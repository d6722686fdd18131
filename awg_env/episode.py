"""One episode: a task in a session, stepped to its end and scored once."""

import time
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from awg_env.actions import (
    Action,
    Finish,
    ScrollPage,
    TypeString,
    TypeText,
    UserInput,
)
from awg_env.actions.dialects import Batch, get_dialect
from awg_env.actions.parsing import MAX_REPLY_CHARS, read_comment
from awg_env.browser import Session
from awg_env.browser.controller import Controller
from awg_env.browser.runtime import call_back
from awg_env.errors import ActionError, EnvFault
from awg_env.observation.fields import NO_HISTORY, Info, Observation, StepInfo
from awg_env.observation.history import MAX_MEMORY_CHARS, Entry, format_entry, in_brief
from awg_env.observation.passwords import Passwords, Typing, typed_texts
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
class _Turn:
    """What a step has gathered so far, which survives a fault in its middle."""

    text: str
    batch: Sequence[Action] = ()
    """The reply's actions. Only a dialect has several, which are played until one fails."""
    number: int = 0
    action: Action | None = None
    """The one that is being played, and its place in the batch."""
    error: str = ""
    person_said: str | None = None
    masked: Action | None = None
    """The action as it may be shown, if it typed a password."""
    typed_password: bool = False


@dataclass
class EpisodeLog:
    """All that an episode remembers."""

    goal: str = ""
    turns: list[_Turn] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """The entries as they are printed."""
    shown: set[str] = field(default_factory=set)
    """The `html` of every observation so far."""
    passwords: Passwords = field(default_factory=Passwords)
    feedback: Feedback = field(default_factory=Feedback)
    digest: str = ""
    """Stands for all that the episode has shown so far."""

    def __copy__(self) -> "EpisodeLog":
        parts = {name: copy(part) for name, part in vars(self).items()}
        return replace(EpisodeLog(**parts), passwords=deepcopy(self.passwords))

    @property
    def steps(self) -> list[RecordedStep]:
        step = RecordedStep.model_construct
        return [step(reply=turn.text, person_said=turn.person_said) for turn in self.turns]

    @property
    def steps_without_secrets(self) -> list[RecordedStep]:
        pairs = zip(self.steps, self.turns, strict=True)
        return [step.without(self.passwords, turn.typed_password) for step, turn in pairs]


class LiveEpisode:
    """An episode that is being played."""

    def __init__(
        self, request: TaskRequest, task: Task, session: Session, settings: Settings
    ) -> None:
        self.request, self._task, self._session, self._settings = request, task, session, settings
        self._controller = Controller(session, settings)
        self._adopt(EpisodeLog())
        self._timings: dict[str, float] = {}
        self._page: PageState
        self.over = False
        self.has_strayed = False
        """Whether it resumed from a savepoint, and its last step needed more than that holds."""

    def _adopt(self, log: EpisodeLog) -> None:
        self.log, self._passwords = log, log.passwords
        self._observer = Observer(self._session, self._controller, self._settings, log.passwords)

    async def keep(self) -> None:
        """Called for each snapshot, to keep whatever makes restoring it quick."""

    async def start(self) -> None:
        await self._bounded(self._set_up())
        await self._bounded(self._ask_task())
        self._hold_dialogs()

    def _hold_dialogs(self) -> None:
        self._session.dialogs.held = self._settings.action_set in ("full", "pixels")

    def _clear_session(self) -> None:
        self._session.begin_action()
        self._session.events.take_notes()
        self._session.files.start_afresh(path.absolute() for path in self._settings.files)

    async def _set_up(self) -> None:
        session = self._session
        with self._timed("setup"):
            self._clear_session()
            self.log.goal = await self._task.setup(session)
            await session.tick()
        await self._look()

    async def step(self, reply: str | Action, recorded: RecordedStep | None = None) -> StepResult:
        """Play one step. `recorded` is the same step in a snapshot that is being restored."""
        turn, reward = _Turn(str(reply)[: MAX_REPLY_CHARS + 1]), 0.0
        self._timings = {}
        batch: Sequence[Action | None] = [None]
        try:
            batch = turn.batch = self._settings.read_reply(turn.text, self.observation()["history"])
        except ActionError as error:
            turn.error = str(error)
        self.log.turns.append(turn)
        try:
            for number, action in enumerate(batch):
                turn.number, turn.action = number, action
                await self._play(turn, recorded)
                reward += self.log.feedback.reward
                if turn.error or self._task.ended(self._session):
                    break
        except EnvFault as fault:
            return self.unscored(fault)
        if not (ending := self._ending(turn)):
            return self.observation(), reward, False, False, self.info()
        return self._result(ending, await self._score(ending), reward)

    async def _play(self, turn: _Turn, recorded: RecordedStep | None) -> None:
        before, turn.masked = self._page, None
        if isinstance(turn.action, UserInput):
            asking = turn.action.message
            turn.person_said = recorded.person_said if recorded else await self._ask_person(asking)
            turn.error = _NO_ONE_TO_ASK if turn.person_said is None else ""
        try:
            await self._bounded(self._act(turn))
        except EnvFault as fault:
            turn.error = str(fault)
            self._mask(turn)
            raise
        finally:
            self._record(turn, before)
        await self._bounded(self._ask_task())

    async def _bounded(self, work: Coroutine[Any, Any, T]) -> T:
        return await self._session.bounded(work, self._settings.step_timeout)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self._timings[phase] = self._timings.get(phase, 0) + time.perf_counter() - began

    async def _ask_task(self) -> None:
        async def ask() -> None:
            self.log.feedback = await self._task.observed(self._session, self.observation())

        self.log.feedback = Feedback(info=self.log.feedback.info)
        await self._session.dialogs.until_one_opens(ask())
        self.log.digest = extend_digest(self.log.digest, self.observation(), self.log.feedback.info)

    async def _ask_person(self, message: str) -> str | None:
        """A person may take as long as they like: this is outside the step's time limit."""
        if self._settings.on_user_input is None:
            return None
        answer = await call_back(self._settings.on_user_input, message)
        return "" if answer is None else str(answer)[:MAX_REPLY_CHARS]

    async def _act(self, turn: _Turn) -> None:
        with self._timed("act"):
            if turn.action:
                try:
                    await self._controller.perform(turn.action)
                except ActionError as error:
                    turn.error = str(error)
                self._mask(turn)
            await self._session.dialogs.until_one_opens(self._session.tick())
        await self._look(settled=turn.action is not None)

    def _mask(self, turn: _Turn) -> None:
        """What went into a password field is a secret, unless the goal or a page had shown it."""
        action = turn.action
        types = isinstance(action, Typing)
        if not (action and types and self._controller.typed_secret):
            return
        if isinstance(action, TypeString | TypeText):
            unknown = [text for text in typed_texts(action) if text not in self.log.goal]
            nodes = (
                [node for html in self.log.shown for node in parse(html).walk()] if unknown else []
            )
            if all(any(_shows(node, text) for node in nodes) for text in unknown):
                return
        turn.masked, turn.typed_password = self._passwords.mask(action), True
        # A comment or a person's reply may have held it before it was known for what it is.
        self.log.lines = [
            format_entry(self._passwords.hide_in(entry)) for entry in self.log.entries
        ]

    async def _look(self, settled: bool = False) -> None:
        async def look() -> None:
            if not (settled or self._session.settler.at_rest):
                await self._session.settle()  # It may have come to rest since the last wait.
            self._page = await self._observer.look()

        with self._timed("observe"):
            await self._session.dialogs.until_one_opens(look())
        self._page = await self._observer.behind_dialog(self._page)
        self.log.shown.add(self._page.html)

    def _record(self, turn: _Turn, before: PageState) -> None:
        error, action = self._passwords.hide(turn.error)[:_MAX_ERROR_CHARS], turn.action
        changed = not self._page.looks_like(before)
        if error and action and len(turn.batch) > 1:
            error += f" That was {action.name}. Only the actions before it were taken."
        # Limits and forced stops count replies, so a batch is one attempt.
        whole = Batch(tuple(turn.batch)) if len(turn.batch) > 1 else action
        moved = changed if turn.number == 0 else self.log.attempts.pop().changed or changed
        self.log.attempts.append(Attempt(turn.text, whole, escape(error), moved))
        notes = self._session.events.take_notes()
        acted = not (error or notes or isinstance(action, Finish | UserInput))
        reads = self._settings.action_set != "pixels" and before.scrolls_a_small_pane
        if acted and changed and reads and action == ScrollPage("down"):
            # Such a pane shows one entry at a time, and a person remembers the one before.
            notes = (f"Scrolled past: {parse(before.html).text[-_MAX_PASSED_CHARS:]}",)
        target = before.targets.get(getattr(action, "element_id", ""))
        comment = self._comment(turn.text) if action and turn.number == 0 else ""
        entry = Entry(
            turn.masked or action,
            element=in_brief(target.node) if target else Node(),
            memory=self._passwords.hide(comment)[:MAX_MEMORY_CHARS],
            reply=turn.person_said,
            error=error,
            notes=notes,
            unchanged=acted and not changed,
            batched=turn.number > 0,
        )
        self.log.entries.append(entry)
        self.log.lines.append(format_entry(self._passwords.hide_in(entry)))

    def _comment(self, reply: str) -> str:
        """A dialect's model always reads its earlier thoughts again."""
        if self._settings.dialect:
            return get_dialect(self._settings.dialect).comment(reply)
        return read_comment(reply, self._settings.action_set) if self._settings.memory else ""

    def _ending(self, turn: _Turn) -> Ending | None:
        steps = len(self.log.attempts)
        if isinstance(turn.action, Finish):
            return Ending("finish", turn.action.answer, steps)
        if self._task.ended(self._session):
            return Ending("task_ended", steps=steps)
        if steps >= self._settings.max_steps:
            return Ending("max_steps", steps=steps)
        reason = self._task.forced_stop(self.log.attempts)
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

    def unscored(self, fault: EnvFault) -> StepResult:
        return self._result(Ending("fault"), Score(None, detail=str(fault)), 0.0)

    def _result(self, ending: Ending, score: Score, step_reward: float) -> StepResult:
        self.over = True
        # A learner takes a terminal state with no reward for a failure, and a truncation for none.
        judged = score.success is not None or score.reward is not None
        terminated = judged and ending.stop_reason in ("finish", "task_ended")
        reward = float(bool(score.success)) if score.reward is None else score.reward
        info = self.info()
        info.update(
            score.info,
            success=score.success,
            scored=score.success is not None,
            answer=ending.answer and self._passwords.hide(ending.answer),
            stop_reason=ending.stop_reason,
            detail=self._passwords.hide(score.detail),
        )
        return self.observation(), step_reward + reward, terminated, not terminated, info

    async def observe(self) -> tuple[Observation, Info]:
        await self._bounded(self._look())
        return self.observation(), self.info()

    def observation(self) -> Observation:
        page = self._page
        observation = Observation(
            task=self.log.goal,
            html=page.html,
            position=page.position,
            history="\n".join(self.log.lines) or NO_HISTORY,
            tabs=page.tabs,
            url=page.url,
            error=self.log.attempts[-1].error if self.log.attempts else "",
        )
        if page.screenshot is not None:
            observation["screenshot"] = page.screenshot
        return observation

    async def picture(self) -> NDArray[np.uint8]:
        return await self._bounded(self._observer.picture(self._page))

    def info(self) -> Info:
        downloads = self._session.files.downloads.items()
        items: Info = {
            "task_id": self.request.task_id,
            "seed": self.request.seed,
            "elements": self._page.elements(),
            "downloads": [{"name": name, "size": path.stat().st_size} for name, path in downloads],
        }
        if self.log.turns and self.log.turns[-1].typed_password:
            items["typed_password"] = True
        return StepInfo(items | dict(self.log.feedback.info), dict(self._timings))


def _shows(node: Node, text: str) -> bool:
    """A type, as in `type=password`, is our word and not the page's."""
    values = (value for name, value in node.attrs.items() if name != "type")
    return any(isinstance(part, str) and text in part for part in (*node.children, *values))
