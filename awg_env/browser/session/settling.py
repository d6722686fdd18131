"""Time in a step: waiting, with no fixed sleep, for what an action has set going."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import BrowserContext, Error

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import DocumentGone
from awg_env.browser.session.files import Files
from awg_env.browser.session.network import Traffic
from awg_env.browser.session.options import SessionOptions
from awg_env.browser.session.tab import Tab, Tabs
from awg_env.errors import EnvFault

_MAX_PAGES = 3
"""How many pages in a row, such as redirects by script, each get the whole wait."""
_WAIT_SECONDS = 3


class Settler:
    """Waits for tabs, requests and downloads, and for each frame to come to rest.

    Real timers run by themselves, and the short ones are waited for. Those of a virtual clock stand
    still, and run for `clock_step` at the end of each step. Offline, only new tabs are waited for.
    """

    def __init__(
        self, context: BrowserContext, options: SessionOptions, tabs: Tabs, files: Files
    ) -> None:
        self.at_rest = True
        """Whether the latest wait ended because the page was done, and not because time was up."""
        self.has_settled = False
        """Whether `settle` has run since the current action began."""
        self.messages: list[str] = []
        """Texts that were in view during the current action, and have gone."""
        self.traffic = Traffic(context, options, tabs.changed)
        self._options, self._tabs, self._files = options, tabs, files
        self._patience = options.settle_timeout
        self._wait_began = time.time()
        self._since = 0.0
        """When the current action began, by a page's `Date.now`."""
        self._stopped = False
        tabs.on_new = self.traffic.follow

    def begin_action(self, resume: bool) -> None:
        self._tabs.expected, self.has_settled = 0, False
        if not resume:
            self._since, self._files.expected = time.time() * 1000 - 1, 0
        self.traffic.begin_action(resume)

    def stop(self) -> None:
        """End a wait that closing the context would not end by itself."""
        self._stopped = True

    async def wait(self) -> None:
        """The action `wait`. Under a virtual clock, the step's own time is the wait."""
        if not self._options.virtual_clock:
            await asyncio.sleep(min(_WAIT_SECONDS, self._patience))

    async def advance_clock(self) -> bool:
        """Run a virtual clock's timers. True if there is then something to wait for."""
        options, unsettled = self._options, not self.has_settled
        for tab in self._tabs.open.copy():
            unsettled |= tab.ran_script
            pointer = dict(zip("xy", tab.devices.pointer, strict=True))
            arguments = (round(options.clock_step * 1000), pointer, options.offline, self._since)
            for frame in tab.frame.family():
                try:
                    advanced = await frame.call("advanceClock", *arguments)
                    unsettled |= advanced["ran"]
                    self.messages += advanced["messages"] if tab is self._tabs.front else []
                    if advanced["moved"] and frame is tab.frame:
                        # Something else is under the pointer now. Left to itself, the browser
                        # would tell the page at its next frame, before or after we look.
                        await tab.devices.send(devices.move(tab.devices.pointer))
                except (DocumentGone, Error):  # A timer closed its tab or replaced its document.
                    unsettled = True
        return unsettled

    async def settle(self) -> None:
        for tab in self._tabs.open:
            tab.ran_script = False
        page_rests = await self._await_rest()
        self.at_rest = await self._files.saved(self._patience) and page_rests
        self.has_settled = True

    async def _await_rest(self) -> bool:
        tabs, traffic, self._wait_began = self._tabs, self.traffic, time.time()
        await self._await_pages()
        while not self._options.offline:
            tab, events = tabs.front, traffic.events
            quiet = await self._await_quiet(tab)
            while (wait := min(traffic.busy_until, self._deadline) - time.time()) > 0:
                await self._await_change(wait)
            same_tab = not tabs.expected and tabs.open and tabs.front is tab
            if quiet and same_tab and traffic.events == events and not traffic.arriving:
                return not traffic.unanswered
            await self._await_pages()
            awaits_redirect = any(request.redirected_from for request in traffic.arriving)
            if time.time() >= self._deadline and not awaits_redirect:
                return False
        return True

    @property
    def _deadline(self) -> float:
        """Counted from the page's arrival, so that a slow server does not use up the wait."""
        since = [arrival for arrival in self.traffic.arrivals if arrival > self._wait_began]
        return max([self._wait_began, *since[:_MAX_PAGES]]) + self._patience

    async def _await_pages(self) -> None:
        """Wait for the server's answer to a navigation, however long it takes, and for new tabs."""
        tabs, arriving = self._tabs, self.traffic.arriving
        for request, page in arriving.copy().items():
            while request in arriving and tabs.open and tabs.front.page is page:
                await self._await_change(self._patience)
            arriving.pop(request, None)
        # A new tab shows only once its server has answered, and some never do.
        limit = self._wait_began + _MAX_PAGES * self._patience
        while tabs.expected and (wait := limit - time.time()) > 0:
            await self._await_change(wait)
            if not tabs.expected:
                self.traffic.arrivals.append(time.time())
        tabs.expected = 0
        if not tabs.open:
            await tabs.new()

    async def _await_change(self, seconds: float) -> None:
        if self._stopped:
            raise EnvFault("The browser context has closed.")
        self._tabs.changed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._tabs.changed.wait(), seconds)

    async def _await_quiet(self, tab: Tab) -> bool:
        """Whether every frame came to rest, with no document replaced meanwhile."""
        budget = (self._deadline - time.time()) * 1000
        frames, hurry = tab.frame.family(), self._options.skip_animations
        calls = (frame.settle(self._since, budget, hurry) for frame in frames)
        results = await asyncio.gather(*calls, return_exceptions=True)
        for frame, result in zip(frames, results, strict=True):
            if isinstance(result, BaseException):
                if not isinstance(result, DocumentGone) and not await tab.has_closed(result):
                    raise result
                if frame.parent and frame.frame_id not in tab.frame_ids:
                    frame.parent[0].children.pop(frame.parent[1], None)
            else:
                self._files.expected += result["downloads"]
                self.messages += result["messages"]
        return all(isinstance(result, dict) and result["quiet"] for result in results)
