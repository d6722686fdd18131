"""An episode that is judged after every step, by how its database has changed."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from importlib import resources
from typing import Any, NamedTuple

from awg_env.actions import PressKey
from awg_env.browser import Session, SessionOptions
from awg_env.page import parse
from awg_env.tasks.base import Attempt, Ending, Feedback, Score, Task
from awg_env.tasks.judge.changes import Change
from awg_env.tasks.judge.conditions import Condition, Facts, Screen, Showing
from awg_env.tasks.judge.verdict import Rule, Verdict, counted, judge

REPEATS = 3

_RULES = (
    "Change nothing on the sites that the task does not ask for. Give one answer, not several "
    "guesses. Answer N/A only after a page has shown that the task cannot be done."
)
_STOPS = (
    f" You are stopped at once, and can give no answer, if you take the same action {REPEATS} "
    f"times in a row and it changes nothing, or write no valid action {REPEATS} times in a row."
)
# These move the focus or the caret, which an observation may not show.
_MOVING_KEYS = ("tab", "left", "right", "up", "down")


def agent_rules(forced_stops: bool) -> str:
    """What a model's instructions should say about a `JudgedTask`."""
    return _RULES + _STOPS * forced_stops


def on_the_day(options: SessionOptions, now: datetime) -> SessionOptions:
    """Starts the pages' calendar at the moment that the sites' own clock reads."""
    script = resources.files(__package__).joinpath("today.js").read_text(encoding="utf-8")
    calendar = f"{script}startCalendarAt({now.timestamp() * 1000:.0f});"
    return replace(options, page_script=calendar, timezone="UTC", skip_animations=True)


class SavedSites(NamedTuple):
    """What `load_sites` needs, and about how many bytes that takes in this process."""

    state: Any
    size: int = 0


class Tally(NamedTuple):
    """All that the judge remembers of an episode."""

    facts: Facts
    paid: float
    last_write: int


class JudgedTask(Task):
    """A subclass opens the pages in `setup`, and says how the database has changed.

    Args:
        conditions: What the task requires.
        rules: The changes that do not count, and any order that the work must keep.
        dense: Whether a step's reward is the change in progress. An episode's rewards then add up
            to its last progress, so undoing costs what doing earned.
        forced_stops: Whether repeats that change nothing end the episode.
    """

    def __init__(
        self,
        conditions: Sequence[Condition],
        rules: Sequence[Rule],
        *,
        dense: bool = False,
        forced_stops: bool = True,
    ) -> None:
        self.conditions, self.rules = conditions, rules
        self.facts = Facts()
        self._dense, self._forced_stops = dense, forced_stops
        self._paid = 0.0
        self._last_write = 0
        self.server: object = None
        """Set by `prepare`, if the sites' state can be saved: the server that can load it again."""

    @property
    def tally(self) -> Tally:
        return Tally(self.facts, self._paid, self._last_write)

    @tally.setter
    def tally(self, tally: Tally) -> None:
        self.facts, self._paid, self._last_write = tally

    async def save_sites(self) -> SavedSites | None:
        """The sites' present state, if it can be kept."""
        return None

    async def load_sites(self, session: Session, saved: Any) -> bool:
        """In place of `setup`, put back a saved state and open no page. False if it is gone."""
        return False

    @abstractmethod
    async def changes(self) -> tuple[Change, ...]:
        """The rows that differ from the start. Raises `EnvFault` if the site is down."""

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        page = Screen(observation["url"], parse(observation["html"]).text, observation["html"])
        read = any(isinstance(c, Showing) and c.is_at(page) for c in self.conditions)
        # An open dialog stops the page, which then cannot be read.
        document = await session.tab.content() if read and not session.dialogs.current else ""
        pages = (*self.facts.pages, page)
        verdict = await self._judge(goal=observation["task"], pages=pages, document=document)
        # The reset has no reward, so what holds from the start is paid with the first step.
        reward = self._pay(verdict) if self._dense and len(pages) > 1 else 0.0
        return Feedback(reward, {"progress": verdict.progress})

    async def score(self, session: Session, ending: Ending) -> Score:
        verdict = await self._judge(answer=ending.answer)
        reward = self._pay(verdict) if self._dense else None
        return Score(verdict.success, reward, verdict.detail, info={"progress": verdict.progress})

    def forced_stop(self, attempts: Sequence[Attempt]) -> str | None:
        last, action = attempts[-REPEATS:], attempts[-1].action
        if not self._forced_stops or [each.action for each in last] != [action] * REPEATS:
            return None
        if action is None:
            return "unparsable_actions"
        moves = isinstance(action, PressKey) and action.key.lower().endswith(_MOVING_KEYS)
        wrote = self._last_write > len(attempts) - REPEATS
        return None if moves or wrote or any(each.changed for each in last) else "repeated_action"

    async def _judge(self, **news: Any) -> Verdict:
        facts, changes = replace(self.facts, **news), await self.changes()
        if changes != facts.changes:
            new = [change for change in changes if change not in facts.changes]
            facts = replace(facts, changes=changes, earlier=(*facts.earlier, facts.changes))
            if any(counted(change, self.rules, facts) for change in new):
                self._last_write = len(facts.pages) - 1
        self.facts = facts
        return judge(self.conditions, self.rules, facts)

    def _pay(self, verdict: Verdict) -> float:
        reward, self._paid = verdict.progress - self._paid, verdict.progress
        return reward
