"""One tab: its frames, its navigation, and scripts that a task runs in it."""

import asyncio
import base64
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import Frame
from awg_env.errors import AwgError, EnvFault, first_line
from awg_env.urls import without_credentials


class ScriptError(AwgError):
    """A task's JavaScript threw."""


class LoadError(EnvFault):
    """A page could not be loaded."""


def network_error(text: str) -> str:
    """Chromium's code in words: net::ERR_CONNECTION_REFUSED becomes "connection refused"."""
    code = re.search(r"net::ERR_(\w+)", text)
    return code[1].replace("_", " ").lower() if code else text.partition("\n")[0]


class Tab:
    def __init__(
        self, page: Page, cdp: CDPSession, frame_id: str, settle: Callable[[], Awaitable[None]]
    ) -> None:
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
        self.chooser: dict[str, Any] | None = None
        """The file chooser that the page has opened since this was last cleared."""
        self._settle = settle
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
            self.attempted_url = event["frame"].get("unreachableUrl", "")

    @property
    def url(self) -> str:
        return self.page.url

    async def refresh_title(self) -> None:
        """Asks the browser and not the page, which may be busy."""
        with suppress(Error):
            target = (await self.cdp.send("Target.getTargetInfo"))["targetInfo"]
            # The browser falls back on the address when there is no title.
            untitled = target["url"].rstrip("/").endswith(target["title"].rstrip("/"))
            self.title = "" if untitled and "." in target["title"] else target["title"]

    async def goto(self, url: str) -> None:
        """Open an address and let it settle. An HTTP error is a page like any other."""
        await self.navigate(url)
        await self._settle()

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
        kinds = "local_storage,indexeddb,cache_storage,file_systems"
        await self.cdp.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": kinds})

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
        try:
            return await self.page.evaluate(script, argument)
        except Error as error:
            if self.page.is_closed() or "crashed" in error.message:
                raise EnvFault(f"The tab is gone: {first_line(error)}") from error
            raise ScriptError(first_line(error)) from error

    async def invoke(self, function: str, argument: Any) -> Any:
        """Await a global function of the page. Quicker than `evaluate`, but JSON only."""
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

    async def screenshot(self) -> bytes:
        shot = await self.cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        return base64.b64decode(shot["data"])
