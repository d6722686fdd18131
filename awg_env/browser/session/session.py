"""One browser context: how its parts are joined, its faults and its end."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error

from awg_env.browser.process import Host, Lease
from awg_env.browser.reading.frames import DocumentGone, page_script
from awg_env.browser.runtime import detach
from awg_env.browser.session.dialogs import Dialogs, Events
from awg_env.browser.session.files import Files
from awg_env.browser.session.gate import SiteGuard
from awg_env.browser.session.network import Outages
from awg_env.browser.session.options import SessionOptions, context_arguments, load_storage_state
from awg_env.browser.session.settling import Settler
from awg_env.browser.session.tab import Tab, Tabs
from awg_env.errors import EnvFault, first_line

T = TypeVar("T")

_OPEN_SECONDS = 30
_PROMPT_CLOSE_SECONDS = 3
_CLOSE_SECONDS = 60
_OFFER_CLIPBOARD = "detail => performance.dispatchEvent(new CustomEvent('awg:clipboard', {detail}))"


class Session:
    """Open one with `await Session.open(options)`. Its cookies and storage are its own."""

    def __init__(
        self, options: SessionOptions, lease: Lease, host: Host, context: BrowserContext
    ) -> None:
        self.options = options
        self.context = context
        """Playwright's context, for modules of this package only."""
        self._lease, self._host = lease, host
        self._fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._closing: asyncio.Task[None] | None = None
        self.clipboard: dict[str, str] = {}
        self.events = Events()
        self.dialogs = Dialogs(context, self.events)
        self._tabs = Tabs(context, options, self.events, self.fail, self._goto)
        self.guard = SiteGuard(context, options, self._tabs, self.events)
        self.files = Files(context, self.guard, self.events)
        self.outages = Outages(context, options, self.guard, self.events, self.fail)
        self.settler = Settler(context, options, self._tabs, self.files)
        self.report: Any = None
        """What the task's page script said at the last observation."""
        self.sheets: dict[str, list[Any]] = {}
        """Each style sheet's hover selectors, which take as long to find as the rest of a walk."""
        self.witnessed: Callable[[], Awaitable[None]] | None = None
        """Set by the recorder: runs in place of the next action, which a person has done."""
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
            clock = "clock" if options.virtual_clock else "timers"
            scripts = ("downloads", "clipboard", "messages", clock)
            await context.expose_function("awgClipboard", session._exchange_clipboard)
            await context.add_init_script(page_script(scripts, options.page_script))
            await session.new_tab()
            await host.gate.add(session.guard)
        except Exception:
            with suppress(Error):
                await context.close()
            raise
        return session

    async def wipe(self) -> None:
        """Forget the episode of a `renewable` session: its tabs, history, cookies and storage.

        What stays is warm: the HTTP cache, and the first tabs' processes with their compiled code.
        """
        if self.settler.traffic.met_http_login:
            raise EnvFault("Nothing makes a context forget an HTTP login.")
        await self.dialogs.release()
        if not self.options.single_page:
            await self._tabs.wipe()
            stores = (self.tab.clear_storage(each) for each in self.options.allowed_origins or ())
            await asyncio.gather(self.context.clear_cookies(), *stores)
        self.clipboard = {}
        self.outages.forget()
        self.settler.traffic.forget()

    async def renew(self, options: SessionOptions) -> None:
        """After `wipe`, take on the next episode's options, where `can_renew` allows it."""
        before, self.options = self.options, options
        self.guard.start(options)
        await self._host.gate.add(self.guard)
        if options.own_proxy and options.headers != before.headers:
            await self.context.set_extra_http_headers(dict(options.headers))
        if cookies := (load_storage_state(options.storage_state) or {}).get("cookies"):
            await self.context.add_cookies(cookies)

    # Tabs

    @property
    def tabs(self) -> list[Tab]:
        """The open tabs, oldest first."""
        return self._tabs.open

    @property
    def tab(self) -> Tab:
        """The tab in front."""
        return self._tabs.front

    def activate(self, tab: Tab) -> None:
        """Bring a tab to the front."""
        self._tabs.activate(tab)

    async def new_tab(self, url: str | None = None) -> Tab:
        """Open a tab in front."""
        tab = await self._tabs.new()
        if url:
            await tab.goto(url)
        return tab

    async def close_tab(self, tab: Tab) -> None:
        """Close a tab. The one that was in front before it comes back."""
        await self._tabs.close(tab)

    async def _goto(self, tab: Tab, url: str) -> None:
        self.guard.claim(url)
        await tab.navigate(url)
        await self.settle()

    # Actions

    def begin_action(self, resume: bool = False) -> None:
        """With `resume`, what earlier actions have left unfinished is waited for again."""
        self.events.problem = ""
        self.settler.begin_action(resume)

    async def settle(self) -> None:
        """Wait for the navigation, tabs, requests, timers and DOM changes of the current action."""
        await self.settler.settle()
        await self.outages.checked()

    async def tick(self) -> None:
        """End a step: a virtual clock advances, and what that sets going is waited for."""
        if self.options.virtual_clock and await self.settler.advance_clock():
            await self.settle()

    @property
    def has_posted(self) -> bool:
        """Whether a page has sent a request that may change its site."""
        return self.settler.traffic.has_posted

    @property
    def posted_to(self) -> set[str]:
        """The addresses to which sites have redirected such requests."""
        return self.settler.traffic.posted_to

    async def offer_clipboard(self) -> None:
        """Let the next keys paste what this episode has copied, and nothing else."""
        # A frame that has loaded nothing would never answer.
        frames = (frame for frame in self.tab.page.frames if frame.url)
        offers = (frame.evaluate(_OFFER_CLIPBOARD, self.clipboard) for frame in frames)
        await asyncio.gather(*offers, return_exceptions=True)

    def _exchange_clipboard(self, copied: object = None) -> dict[str, str]:
        if isinstance(copied, dict):
            self.clipboard = copied
        return self.clipboard

    # Faults and the end

    @property
    def usable(self) -> bool:
        return not self._fault.done() and self._closing is None and self._host.alive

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
        self.settler.stop()
        closing = detach(self.context.close())
        await asyncio.wait([closing], timeout=_PROMPT_CLOSE_SECONDS)
        if not closing.done() or closing.exception():
            await self._host.close_if_unresponsive()
            # Writing a large HAR takes a while.
            await asyncio.wait([closing], timeout=_CLOSE_SECONDS if self._host.alive else 0)
        self._host.gate.remove(self.guard)
        self.files.start_afresh()
        await self._lease.release()
