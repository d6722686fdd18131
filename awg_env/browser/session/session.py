"""One browser context: its tabs, its faults and its end."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error, Page, Request

from awg_env.browser.process import Host, Lease
from awg_env.browser.reading.frames import DocumentGone, page_script
from awg_env.browser.runtime import detach
from awg_env.browser.session.clocks import RealTime, VirtualTime
from awg_env.browser.session.dialogs import Dialogs
from awg_env.browser.session.events import Events
from awg_env.browser.session.files import Files
from awg_env.browser.session.gate import origin_of, parse_origins
from awg_env.browser.session.network import Outages
from awg_env.browser.session.options import SessionOptions, context_arguments, load_storage_state
from awg_env.browser.session.reader import Reader
from awg_env.browser.session.settling import Settler
from awg_env.browser.session.tab import Tab
from awg_env.errors import EnvFault, first_line
from awg_env.urls import without_credentials

T = TypeVar("T")

MAX_TABS = 20
_TABS_KEPT_WARM = 2
_OPEN_SECONDS = 30
_PROMPT_CLOSE_SECONDS = 3
_CLOSE_SECONDS = 60


class Session:
    """Open one with `await Session.open(options)`. Its cookies and storage are its own."""

    def __init__(
        self, options: SessionOptions, lease: Lease, host: Host, context: BrowserContext
    ) -> None:
        self.options = options
        self.context = context
        """Playwright's context, for modules of this package only."""
        self.context_id = ""
        self.tabs: list[Tab] = []
        self.events = Events()
        self.dialogs = Dialogs(context, self.events.note)
        self.files = Files(self.events.note)
        self.reader = Reader(context, lambda: host.gate.guard(self))
        self.outages = Outages(self)
        self.clock = VirtualTime() if options.virtual_clock else RealTime()
        self.has_settled = False
        """Whether `settle` has run since the current action began."""
        self.has_posted = False
        """Whether a page has sent a request that may change its site."""
        self.report: Any = None
        """What the task's page script said at the last observation."""
        self.sheets: dict[str, list[str]] = {}
        """If `renewable`, each style sheet's hover selectors. They are slow to find."""
        self.witnessed: Callable[[], Awaitable[None]] | None = None
        """Set by the recorder: runs in place of the next action, which a person has done."""
        self._lease, self._host = lease, host
        self._recent: list[Tab] = []
        self._warm: list[Tab] = []
        """The tabs that `wipe` keeps."""
        self._adopting: dict[Page, asyncio.Task[Tab]] = {}
        self._fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._closing: asyncio.Task[None] | None = None
        origins = options.allowed_origins
        self._origins = None if origins is None else parse_origins(origins)
        self._settler = Settler(self)
        if not options.offline:
            context.on("request", self._note_request)
        context.on("page", self._note_page)
        context.on("close", lambda _: self.fail("The browser stopped."))

    @classmethod
    async def open(cls, options: SessionOptions) -> "Session":
        arguments = context_arguments(options)
        lease = Lease()
        try:
            # A browser that died or froze while idle is replaced, once.
            for last_try in (False, True):
                host = await lease.host(options.headed)
                opening = detach(cls._open(options, arguments, lease, host))
                await asyncio.wait([opening], timeout=_OPEN_SECONDS)
                if opening.done() and not opening.exception():
                    return opening.result()
                await host.close_if_unresponsive()
                if host.alive or last_try:
                    break
            cause = opening.exception() if opening.done() else None
            reason = first_line(cause) if cause else "it did not answer"
            raise EnvFault(f"The browser could not open a tab: {reason}") from cause
        except BaseException:
            await lease.release()
            raise

    @classmethod
    async def _open(
        cls, options: SessionOptions, arguments: dict[str, Any], lease: Lease, host: Host
    ) -> "Session":
        context = await host.browser.new_context(**arguments)
        try:
            session = cls(options, lease, host, context)
            await context.add_init_script(page_script(session.clock.script, options.page_script))
            await session.new_tab()
            if session._origins is not None:
                await host.gate.guard(session)
        except Exception:
            with suppress(Error):
                await context.close()
            raise
        return session

    async def wipe(self) -> None:
        """Forget an episode: its tabs, history, cookies and storage.

        What stays is warm: the HTTP cache, and the first tabs' processes with their compiled code.
        Unless the session is `renewable`, that is left to the task's `setup`.
        """
        await self.dialogs.release()
        self.reader.forget()
        self.has_posted = False
        if not self.options.renewable:
            return
        await asyncio.gather(*(t.blank() if t in self._warm else t.page.close() for t in self.tabs))
        self.tabs, self._recent = [], []
        tab = await self.new_tab()
        stores = (tab.clear_storage(origin) for origin in self._origins or ())
        await asyncio.gather(self.context.clear_cookies(), *stores)
        if self._settler.traffic:
            self._settler.traffic.forget_polls()

    async def renew(self, options: SessionOptions) -> None:
        """After `wipe`, take on the next episode's options, where `can_renew` allows it."""
        if not options.renewable:
            return
        self.options = options
        state = load_storage_state(options.storage_state) or {}
        await asyncio.gather(
            self.context.set_extra_http_headers(dict(options.headers)),
            self.context.add_cookies(state.get("cookies", [])),
        )

    # Tabs

    @property
    def tab(self) -> Tab:
        """The tab in front."""
        if not self._recent:
            raise EnvFault("Every tab has closed.")
        return self._recent[-1]

    def activate(self, tab: Tab) -> None:
        self._recent = [other for other in self._recent if other is not tab] + [tab]
        if self.options.headed:
            detach(tab.page.bring_to_front())

    async def new_tab(self, url: str | None = None) -> Tab:
        if spare := self._spare_tabs():
            tab = spare[0]
            self.tabs.append(tab)
            self.activate(tab)
        else:
            tab = await self._adopt(await self.context.new_page())
            if self.options.renewable and len(self._warm) < _TABS_KEPT_WARM:
                self._warm.append(tab)
        if url:
            await tab.goto(url)
        return tab

    async def close_tab(self, tab: Tab) -> None:
        """Close a tab. The one that was in front before it comes back."""
        self._recent.remove(tab)
        await tab.page.close()
        self._forget(tab.page)

    def _spare_tabs(self) -> list[Tab]:
        """Warm tabs that are blank and out of the agent's sight, and wait for `new_tab`."""
        return [tab for tab in self._warm if tab not in self.tabs]

    def _note_request(self, request: Request) -> None:
        self.has_posted |= request.method not in ("GET", "HEAD", "OPTIONS")

    def _note_page(self, page: Page) -> None:
        # Playwright would raise a returned task's failure in some unrelated call.
        self._adopt(page)

    def _adopt(self, page: Page) -> "asyncio.Task[Tab]":
        if page not in self._adopting:
            page.on("close", self._forget)
            page.on("crash", lambda _: self.fail("The page crashed."))
            page.on("download", self.files.keep)
            page.on("download", lambda _: self._settler.expect_tabs(-1))
            self._adopting[page] = detach(self._attach(page))
        return self._adopting[page]

    async def _attach(self, page: Page) -> Tab:
        try:
            if len(self._adopting) - len(self._spare_tabs()) > MAX_TABS:
                self.events.problem = f"No more than {MAX_TABS} tabs can be open."
                await page.close()
            cdp = await self.context.new_cdp_session(page)
            target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
            self.context_id = target["browserContextId"]
            tab = Tab(page, cdp, target["targetId"], self.settle)
            cdp.on("Page.windowOpen", lambda _: self._settler.expect_tabs(+1))
            if self._settler.traffic:
                self._settler.traffic.follow(cdp)
            await tab.enable()
            if not page.is_closed():
                self.tabs.append(tab)
                self.activate(tab)
            return tab
        finally:
            self._settler.expect_tabs(-1)

    def _forget(self, page: Page) -> None:
        self._adopting.pop(page, None)
        self.outages.statuses.pop(page, None)
        if self._recent and self.tab.page is page:
            self.events.note("The tab closed itself.")
        self.tabs = [tab for tab in self.tabs if tab.page is not page]
        self._recent = [tab for tab in self._recent if tab.page is not page]
        self._warm = [tab for tab in self._warm if tab.page is not page]

    # What the gate asks

    def owns_frame(self, frame_id: str) -> bool:
        return any(frame_id in tab.frame_ids for tab in self.tabs)

    async def confine(self) -> None:
        """Without `allowed_origins`, allow only the task's own sites and those that are open."""
        if self._origins is None:
            urls = (*self.options.sites, *(tab.url for tab in self.tabs))
            self._origins = frozenset(filter(None, map(origin_of, urls)))
            await self._host.gate.guard(self)

    def unconfine(self) -> None:
        """Undo `confine`."""
        if self.options.allowed_origins is None:
            self._origins = None
            self._host.gate.forget(self)

    def admits(self, url: str) -> bool:
        return self._origins is None or origin_of(url) in self._origins or self.reader.serves(url)

    def own_page(self, url: str) -> str | None:
        return self.reader.page_at(url)

    def note_blocked(self, url: str, frame_id: str, is_tab: bool) -> None:
        if not is_tab:
            return
        self.events.problem = f"{without_credentials(url)[:200]} is outside the allowed sites."
        if not self.owns_frame(frame_id):
            detach(self._host.gate.close_tab(frame_id))
            self._settler.expect_tabs(-1)

    # Actions

    def begin_action(self, resume: bool = False) -> None:
        """With `resume`, what earlier actions have left unfinished is waited for again."""
        self.events.problem, self.has_settled = "", False
        self._settler.begin_action(resume)

    async def settle(self) -> None:
        """Wait for the navigation, tabs, requests, timers and DOM changes of the current action."""
        await self._settler.settle()
        await self.outages.checked()
        self.has_settled = True

    @property
    def at_rest(self) -> bool:
        """False if the latest `settle` ran out of time."""
        return self._settler.at_rest

    async def has_closed(self, tab: Tab, error: BaseException) -> bool:
        """Whether an error only means that this tab closed itself."""
        if not isinstance(error, Error) or "closed" not in error.message:
            return False
        if not tab.page.is_closed():
            with suppress(Error):
                await tab.page.wait_for_event("close", timeout=1000)
        return tab.page.is_closed() and not self._fault.done()

    # Faults and the end

    @property
    def usable(self) -> bool:
        return not self._fault.done() and self._closing is None and self._host.alive

    def require_usable(self) -> None:
        """Ends a wait that closing the context would not end by itself."""
        if not self.usable:
            raise EnvFault("The browser context has closed.")

    def fail(self, reason: str) -> None:
        """End the work in hand, and all later work, with an `EnvFault`."""
        if not self._fault.done() and self._closing is None:
            self._fault.set_result(reason)

    async def bounded(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        """Do browser work, or raise `EnvFault` when it fails, the page dies or time runs out.

        Playwright's calls cannot be cancelled safely. Closing the context ends them instead.
        """
        task = detach(work)
        pending: list[asyncio.Future[Any]] = [task, self._fault]
        try:
            await asyncio.wait(pending, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._begin_closing()
            raise
        error = task.exception() if task.done() else None
        if self._fault.done():
            reason = self._fault.result()
        elif not task.done():
            reason = f"The page did not respond within {seconds:g} s."
        elif isinstance(error, Error | DocumentGone) or type(error) is Exception:
            # Playwright raises a bare Exception when its driver has gone.
            reason = f"The browser failed: {first_line(error) or 'the page kept changing'}"
        else:
            return task.result()
        self._begin_closing()
        raise EnvFault(reason) from error

    async def storage_state(self) -> dict[str, Any]:
        """Cookies and local storage, in the form that `SessionOptions.storage_state` takes."""
        return dict(await self.context.storage_state())

    async def close(self) -> None:
        await asyncio.shield(self._begin_closing())

    def _begin_closing(self) -> "asyncio.Task[None]":
        self._closing = self._closing or detach(self._close())
        return self._closing

    async def _close(self) -> None:
        closing = detach(self.context.close())
        await asyncio.wait([closing], timeout=_PROMPT_CLOSE_SECONDS)
        if not closing.done() or closing.exception():
            await self._host.close_if_unresponsive()
            # Writing a large HAR takes a while.
            await asyncio.wait([closing], timeout=_CLOSE_SECONDS if self._host.alive else 0)
        self._host.gate.forget(self)
        self.files.start_afresh()
        await self._lease.release()
