"""An episode as it stood when a page had just loaded, so that a restore replays only from there.

A savepoint never leaves the process. A snapshot holds only steps, so no client can forge a state.
"""

import asyncio
import copy
import json
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache

from awg_env.actions import Action, CloseTab, Go, SwitchTab
from awg_env.browser import Session
from awg_env.browser.session.resuming import LoadedPage, how_loaded
from awg_env.browser.session.tab import ScriptError, Tab
from awg_env.episode import EpisodeLog, LiveEpisode, StepResult
from awg_env.errors import EnvFault
from awg_env.observer import PageState
from awg_env.settings import Settings
from awg_env.snapshot import RecordedStep
from awg_env.tasks import Suite, Task, TaskRequest
from awg_env.tasks.judge.task import JudgedTask, SavedSites, Tally
from awg_env.urls import origin_of

_MAX_BYTES = 256 * 2**20
_OVERHEAD_BYTES = 2**18

Numbering = tuple[dict[str, str], int]
"""A tab's ids by signature, and the next free number."""


@dataclass(frozen=True)
class Savepoint:
    settings: Settings
    log: EpisodeLog
    tally: Tally
    sites: SavedSites
    page: LoadedPage
    seen: PageState
    numbering: Numbering
    """From before the page was read, so that reading it again gives the same ids."""

    @property
    def size(self) -> int:
        body = len(self.page.body) if isinstance(self.page.body, bytes) else 0
        pixels = 0 if self.seen.screenshot is None else self.seen.screenshot.size
        return self.sites.size + body + pixels + _OVERHEAD_BYTES


_kept: LRUCache[Hashable, Savepoint | None] = LRUCache(
    _MAX_BYTES, lambda kept: kept.size if kept else _OVERHEAD_BYTES
)
"""None marks a page that did not come back as it was, and is not worth another try."""


class NotResumed(Exception):
    """The episode is spoilt, and a new one must play every step."""


class ResumableEpisode(LiveEpisode):
    """An episode whose state is a database."""

    _task: JudgedTask

    def __init__(
        self, suite: Suite, request: TaskRequest, task: Task, session: Session, settings: Settings
    ) -> None:
        super().__init__(request, task, session, settings)
        self._suite = suite
        self._latest: Savepoint | None = None
        self._origin: str | None = None
        """Set once it has resumed: the only origin whose storage it has."""
        self._blank_tabs: list[Tab] = []

    @cached_property
    def _problem(self) -> Hashable:
        arguments = json.dumps(self._suite.describe())
        return self._task.server, arguments, self.request.task_id, self.request.seed

    def _key(self, steps: Sequence[RecordedStep]) -> Hashable:
        return self._problem, *((step.reply, step.person_said) for step in steps)

    async def keep(self) -> None:
        """Let later episodes of this process resume from the last page load."""
        latest, self._latest = self._latest, None
        if latest and (page := await self._bounded(latest.page.with_body(self._session))):
            _kept.setdefault(self._key(latest.log.steps), replace(latest, page=page))

    def find(self, steps: Sequence[RecordedStep]) -> Savepoint | None:
        """The savepoint that is furthest along these steps."""
        found = (_kept.get(self._key(steps[:count])) for count in range(len(steps), 0, -1))
        return next((each for each in found if each and each.settings == self._settings), None)

    async def resume(self, savepoint: Savepoint) -> None:
        """In place of `start`. The page and the database must then be as they were."""
        with suppress(EnvFault, ScriptError):
            if await self._bounded(self._reopen(savepoint)):
                return
        _kept[self._key(savepoint.log.steps)] = None
        raise NotResumed

    async def _reopen(self, savepoint: Savepoint) -> bool:
        session, controller, seen = self._session, self._controller, savepoint.seen
        self._clear_session()
        if not await self._task.load_sites(session, savepoint.sites.state):
            return False
        self._task.tally, self._origin = savepoint.tally, origin_of(seen.url)
        self._adopt(copy.copy(savepoint.log))
        self._blank_tabs = await savepoint.page.open(session)
        ids, controller.next_number = savepoint.numbering
        controller.ids[session.tab.frame.frame_id] = dict(ids)
        await self._look(settled=True)
        self._hold_dialogs()
        same = self._page.looks_like(seen)
        same &= np.array_equal(self._page.screenshot, seen.screenshot)  # type: ignore[arg-type]
        self._page = replace(self._page, html=seen.html)  # With any message that came and went.
        return same and await self._task.changes() == savepoint.tally.facts.changes

    async def step(self, reply: str | Action, recorded: RecordedStep | None = None) -> StepResult:
        session, controller, earlier = self._session, self._controller, len(self.log.entries)
        documents = {tab: tab.documents for tab in session.tabs}
        known = {tab: dict(controller.ids[tab.frame.frame_id]) for tab in session.tabs}
        number = controller.next_number
        result = await super().step(reply, recorded)
        done = [entry.action for entry in self.log.entries[earlier:]]
        with suppress(EnvFault):  # The next step meets it too.
            tab, loaded = session.tab, None
            if session.usable and tab.documents != documents.get(tab):
                self._latest, loaded = None, await self._bounded(how_loaded(session))
            self.has_strayed = bool(self._origin) and self._needs_the_past(done, loaded)
            # After a batch of actions, the page need not be as it loaded.
            if loaded and len(done) == 1 and session.settler.at_rest and not self.over:
                self._latest = await self._bounded(self._save(loaded, (known.get(tab, {}), number)))
        return result

    def _needs_the_past(self, done: list[Action | None], loaded: dict[str, Any] | None) -> bool:
        """Whether a step reached for the history, another tab or another site's storage."""
        if any(isinstance(action, Go | SwitchTab | CloseTab) for action in done):
            return True
        if loaded is not None and loaded.get("type") not in ("navigate", "reload"):
            return True
        tab = self._session.tab
        return tab in self._blank_tabs or origin_of(tab.url) != self._origin

    async def _save(self, loaded: dict[str, Any], numbering: Numbering) -> Savepoint | None:
        task, seen = self._task, replace(self._page, targets={})
        page, sites = await asyncio.gather(LoadedPage.of(self._session, loaded), task.save_sites())
        if not (page and sites):
            return None
        log = copy.copy(self.log)
        return Savepoint(self._settings, log, task.tally, sites, page, seen, numbering)
