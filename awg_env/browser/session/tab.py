"""A context's tabs: their order, their navigation, and scripts that a task runs in them."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import Frame
from awg_env.browser.runtime import detach
from awg_env.browser.session.dialogs import Events
from awg_env.browser.session.options import SessionOptions
from awg_env.errors import AwgError, EnvFault, first_line
from awg_env.urls import origin_of, without_credentials

MAX_TABS = 20
_TABS_KEPT_WARM = 2
_DOCUMENTS_IN_A_WARM_TAB = 100
"""Playwright holds every request of a tab until it closes, so even a warm one is replaced."""

Goto = Callable[["Tab", str], Awaitable[None]]


class ScriptError(AwgError):
    """A task's JavaScript threw."""


class LoadError(EnvFault):
    """A page could not be loaded."""


def network_error(text: str) -> str:
    """Chromium's code in words: net::ERR_CONNECTION_REFUSED becomes "connection refused"."""
    code = re.search(r"net::ERR_(\w+)", text)
    return code[1].replace("_", " ").lower() if code else text.partition("\n")[0]


class Tab:
    """One tab of a `Session`."""

    def __init__(self, page: Page, cdp: CDPSession, frame_id: str, goto: Goto) -> None:
        self.page = page
        """Playwright's page, for modules of this package only."""
        self.cdp = cdp
        self.frame = Frame(cdp, frame_id, None)
        self.frame_ids = {frame_id}
        self.title = ""
        self.attempted_url = ""
        """The address that failed, while the tab shows an error page."""
        self.devices = devices.Devices(page, cdp)
        self.documents = 0
        self.ran_script = False
        """Whether a task has run a script in it since it was last waited for."""
        self.chooser: dict[str, Any] | None = None
        """The file chooser that the page has opened since this was last cleared."""
        self._goto = goto
        cdp.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        cdp.on("Page.frameDetached", lambda event: self.frame_ids.discard(event["frameId"]))
        cdp.on("Page.frameNavigated", self._navigated)
        cdp.on("Page.fileChooserOpened", lambda event: setattr(self, "chooser", event))

    async def enable(self) -> None:
        # With the (invisible) overlay on, Chromium delivers a mouse move at once. Otherwise it
        # holds the move for the next frame, 16 ms later.
        domains = ("Page", "DOM", "Overlay")
        await asyncio.gather(
            *(self.cdp.send(f"{domain}.enable") for domain in domains),
            self.cdp.send("Page.setInterceptFileChooserDialog", {"enabled": True}),
        )
        pending = [(await self.cdp.send("Page.getFrameTree"))["frameTree"]]
        while pending:
            tree = pending.pop()
            self.frame_ids.add(tree["frame"]["id"])
            pending += tree.get("childFrames", [])

    def _navigated(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self.frame.frame_id:
            self.frame.forget_document()
            self.documents += 1
            self.chooser = None
            self.attempted_url = event["frame"].get("unreachableUrl", "")

    @property
    def url(self) -> str:
        return self.page.url

    async def has_closed(self, error: BaseException) -> bool:
        """Whether an error only means that this tab closed itself."""
        if not isinstance(error, Error) or "closed" not in error.message:
            return False
        if not self.page.is_closed():
            with suppress(Error):
                await self.page.wait_for_event("close", timeout=1000)
        return self.page.is_closed()

    async def refresh_title(self) -> None:
        """Asks the browser and not the page, which may be busy."""
        with suppress(Error):
            target = (await self.cdp.send("Target.getTargetInfo"))["targetInfo"]
            # The browser falls back on the address when there is no title.
            untitled = target["url"].rstrip("/").endswith(target["title"].rstrip("/"))
            self.title = "" if untitled and "." in target["title"] else target["title"]

    async def goto(self, url: str) -> None:
        """Open an address and let it settle. An HTTP error is a page like any other."""
        await self._goto(self, url)

    async def navigate(self, url: str) -> None:
        """Open an address, and return as soon as the server has answered."""
        try:
            # A "typed" address on another site would cost a new process.
            result = await self.cdp.send("Page.navigate", {"url": url, "transitionType": "link"})
        except Error as error:
            if "invalid URL" not in error.message:
                raise
            result = {"errorText": "not a valid address"}
        failure = result.get("errorText", "")
        # A download aborts its navigation, and an HTTP error with no body counts as a failure.
        if failure and not result.get("isDownload") and "RESPONSE_CODE_FAILURE" not in failure:
            raise LoadError(f"Could not load {without_credentials(url)}: {network_error(failure)}.")

    async def blank(self) -> None:
        """Become as a new tab: no page, history or window name, and the pointer in the corner."""
        await self.page.goto("about:blank")
        await asyncio.gather(
            self.cdp.send("Page.resetNavigationHistory"),
            self.cdp.send("Runtime.evaluate", {"expression": "window.name = ''"}),
            self.devices.send(devices.move((0, 0))),
        )
        self.title = ""

    async def clear_storage(self, origin: str) -> None:
        """This also clears `sessionStorage` in every tab, which is undocumented and so tested."""
        kinds = "local_storage,indexeddb,cache_storage,file_systems,storage_buckets"
        wanted = {"origin": origin_of(origin), "storageTypes": kinds}
        await self.cdp.send("Storage.clearDataForOrigin", wanted)

    async def traverse(self, step: int) -> bool:
        """Move through the history. False if there is no page there."""
        history = await self.cdp.send("Page.getNavigationHistory")
        index, entries = history["currentIndex"] + step, history["entries"]
        if not 0 <= index < len(entries) or entries[index]["url"] == "about:blank":
            return False
        await self.cdp.send("Page.navigateToHistoryEntry", {"entryId": entries[index]["id"]})
        return True

    async def evaluate(self, script: str, argument: Any = None) -> Any:
        """The value of an expression, or of a function given `argument`, in the page's world."""
        self.ran_script = True
        try:
            return await self.page.evaluate(script, argument)
        except Error as error:
            if self.page.is_closed() or "crashed" in error.message:
                raise EnvFault(f"The tab is gone: {first_line(error)}") from error
            raise ScriptError(first_line(error)) from error

    async def invoke(self, function: str, argument: Any) -> Any:
        """Await a global function of the page. Quicker than `evaluate`, but JSON only."""
        self.ran_script = True
        call = {"expression": f"{function}({json.dumps(argument)})", "awaitPromise": True}
        reply = await self.cdp.send("Runtime.evaluate", call | {"returnByValue": True})
        if failure := reply.get("exceptionDetails"):
            raise ScriptError(failure.get("exception", {}).get("description", failure["text"]))
        return reply["result"].get("value")

    async def content(self) -> str:
        """The document's HTML as it now stands."""
        try:
            return await self.page.content()
        except Error as error:
            raise EnvFault(f"The page could not be read: {first_line(error)}") from error


class Tabs:
    """Takes in each page that a context opens. `fail` is told of a crash."""

    def __init__(
        self,
        context: BrowserContext,
        options: SessionOptions,
        events: Events,
        fail: Callable[[str], None],
        goto: Goto,
    ) -> None:
        self.open: list[Tab] = []
        self.context_id = ""
        self.expected = 0
        """How many tabs the current action has asked for, less those that have appeared."""
        self.changed = asyncio.Event()
        """Set when that number changes."""
        self.on_new: Callable[[CDPSession], None] = lambda cdp: None
        self._context, self._options, self._events = context, options, events
        self._fail, self._goto = fail, goto
        self._recent: list[Tab] = []
        self._warm: list[Tab] = []
        """The tabs that `wipe` keeps."""
        self._adopting: dict[Page, asyncio.Task[Tab]] = {}
        context.on("page", self._adopt)

    @property
    def front(self) -> Tab:
        if not self._recent:
            raise EnvFault("Every tab has closed.")
        return self._recent[-1]

    def activate(self, tab: Tab) -> None:
        self._recent = [other for other in self._recent if other is not tab] + [tab]
        if self._options.headed:
            detach(tab.page.bring_to_front())

    def has_frame(self, frame_id: str) -> bool:
        return any(frame_id in tab.frame_ids for tab in self.open)

    def expect(self, change: int) -> None:
        self.expected = max(self.expected + change, 0)
        self.changed.set()

    async def new(self) -> Tab:
        if spare := self._spare():
            self.open.append(tab := spare[0])
            self.activate(tab)
            return tab
        self._adopt(page := await self._context.new_page())
        tab = await self._adopting[page]
        if self._options.renewable and len(self._warm) < _TABS_KEPT_WARM:
            self._warm.append(tab)
        return tab

    async def close(self, tab: Tab) -> None:
        self._recent.remove(tab)
        await tab.page.close()
        self._forget(tab.page)

    async def wipe(self) -> None:
        """Leave one blank tab."""
        kept = [tab for tab in self._warm if tab.documents < _DOCUMENTS_IN_A_WARM_TAB]
        worn = {*self.open, *self._warm} - {*kept}
        used = [tab for tab in kept if tab in self.open]
        await asyncio.gather(*(tab.blank() for tab in used), *(tab.page.close() for tab in worn))
        self.open, self._recent, self._warm = [], [], kept
        await self.new()

    def _spare(self) -> list[Tab]:
        """Warm tabs that are blank and out of the agent's sight, and wait for `new`."""
        return [tab for tab in self._warm if tab not in self.open]

    def _adopt(self, page: Page) -> None:
        if page not in self._adopting:
            page.on("close", self._forget)
            page.on("crash", lambda _: self._fail("The page crashed."))
            page.on("download", lambda _: self.expect(-1))
            self._adopting[page] = detach(self._attach(page))

    async def _attach(self, page: Page) -> Tab:
        try:
            if len(self._adopting) - len(self._spare()) > MAX_TABS:
                self._events.problem = f"No more than {MAX_TABS} tabs can be open."
                await page.close()
            cdp = await self._context.new_cdp_session(page)
            target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
            self.context_id = target["browserContextId"]
            tab = Tab(page, cdp, target["targetId"], self._goto)
            cdp.on("Page.windowOpen", lambda _: self.expect(+1))
            self.on_new(cdp)
            await tab.enable()
            if not page.is_closed():
                self.open.append(tab)
                self.activate(tab)
            return tab
        finally:
            self.expect(-1)

    def _forget(self, page: Page) -> None:
        self._adopting.pop(page, None)
        if self._recent and self.front.page is page:
            self._events.note("The tab closed itself.")
        self.open = [tab for tab in self.open if tab.page is not page]
        self._recent = [tab for tab in self._recent if tab.page is not page]
        self._warm = [tab for tab in self._warm if tab.page is not page]
