"""Waiting, with no fixed sleep, for what an action has set going."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from awg_env.browser.reading.frames import DocumentGone
from awg_env.browser.session.network import Traffic
from awg_env.browser.session.tab import Tab

if TYPE_CHECKING:
    from awg_env.browser.session.session import Session

_MAX_PAGES = 3
"""How many pages in a row, such as redirects by script, each get the whole wait."""


class Settler:
    """An offline session has no `traffic`, and only its new tabs are waited for."""

    def __init__(self, session: "Session") -> None:
        self.at_rest = True
        """Whether the latest wait ended because the page was done, and not because time was up."""
        self._session = session
        self._changed = asyncio.Event()
        self._patience = session.options.settle_timeout
        offline = session.options.offline
        self.traffic = None if offline else Traffic(session.context, self._patience, self._changed)
        self._expected_tabs = 0
        self._action_began = self._wait_began = time.time()

    def expect_tabs(self, change: int) -> None:
        self._expected_tabs = max(self._expected_tabs + change, 0)
        self._changed.set()

    def begin_action(self, resume: bool) -> None:
        self._expected_tabs = 0
        if not resume:
            self._action_began = time.time()
            self._session.files.expected = 0
        if self.traffic:
            self.traffic.begin_action(resume)

    async def settle(self) -> None:
        page_rests = await self._await_rest()
        self.at_rest = await self._session.files.saved(self._patience) and page_rests

    async def _await_rest(self) -> bool:
        self._wait_began = time.time()
        await self._await_pages()
        while traffic := self.traffic:
            tab, events = self._session.tab, traffic.events
            quiet = await self._await_quiet(tab)
            while (wait := min(traffic.busy_until, self._deadline) - time.time()) > 0:
                await self._await_change(wait)
            same_tab = not self._expected_tabs and self._session.tabs and self._session.tab is tab
            if quiet and same_tab and traffic.events == events and not traffic.arriving:
                return not traffic.unanswered
            await self._await_pages()
            if time.time() >= self._deadline and not self._awaits_redirect():
                return False
        return True

    @property
    def _deadline(self) -> float:
        """Counted from the page's arrival, so that a slow server does not use up the wait."""
        arrivals = self.traffic.arrivals if self.traffic else []
        since = [arrival for arrival in arrivals if arrival > self._wait_began][:_MAX_PAGES]
        return max([self._wait_began, *since]) + self._patience

    def _awaits_redirect(self) -> bool:
        return bool(self.traffic and any(each.redirected_from for each in self.traffic.arriving))

    async def _await_pages(self) -> None:
        """Wait for the server's answer to a navigation, however long it takes, and for new tabs."""
        arriving = self.traffic.arriving if self.traffic else {}
        for request, page in arriving.copy().items():
            while request in arriving and self._session.tabs and self._session.tab.page is page:
                await self._await_change(self._patience)
            arriving.pop(request, None)
        # A new tab shows only once its server has answered, and some never do.
        limit = self._wait_began + _MAX_PAGES * self._patience
        while self._expected_tabs and (wait := limit - time.time()) > 0:
            await self._await_change(wait)
            if self.traffic and not self._expected_tabs:
                self.traffic.arrivals.append(time.time())
        self._expected_tabs = 0
        if not self._session.tabs:
            await self._session.new_tab()

    async def _await_change(self, seconds: float) -> None:
        self._session.require_usable()
        self._changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), seconds)

    async def _await_quiet(self, tab: Tab) -> bool:
        """Whether every frame came to rest, with no document replaced meanwhile."""
        since, budget = self._action_began * 1000 - 1, (self._deadline - time.time()) * 1000
        worlds, hurry = tab.frame.family(), self._session.options.skip_animations
        calls = (world.call("settle", since, budget, hurry) for world in worlds)
        results = await asyncio.gather(*calls, return_exceptions=True)
        for world, result in zip(worlds, results, strict=True):
            if isinstance(result, BaseException):
                is_gone = isinstance(result, DocumentGone)
                if not is_gone and not await self._session.has_closed(tab, result):
                    raise result
                if world.parent and world.frame_id not in tab.frame_ids:
                    world.parent[0].children.pop(world.parent[1], None)
        answers = [result for result in results if isinstance(result, dict)]
        self._session.files.expected += sum(answer["downloads"] for answer in answers)
        return len(answers) == len(results) and all(answer["quiet"] for answer in answers)
