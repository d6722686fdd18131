"""Where a context may go, which requests get its headers, and the pages that we serve it.

Playwright's routing sees no redirects and turns the cache off. Pausing requests in the browser
itself catches links, redirects, frames and a new tab's first request alike.
"""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import BrowserContext, CDPSession, Error

from awg_env.browser.runtime import detach
from awg_env.browser.session.dialogs import Events
from awg_env.browser.session.options import SessionOptions
from awg_env.browser.session.tab import Tabs
from awg_env.urls import origin_of, without_credentials

OWN_ORIGIN = "http://files.test"
"""Where our own pages are."""

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_MAX_REDIRECTS = 20


class SiteGuard:
    """One context's rules, which the browser's `Gate` applies."""

    def __init__(
        self, context: BrowserContext, options: SessionOptions, tabs: Tabs, events: Events
    ) -> None:
        self.tabs, self._context, self._events = tabs, context, events
        self.start(options)

    def start(self, options: SessionOptions) -> None:
        """Take on an episode's options, and forget the last one's."""
        self.pages: dict[str, str] = {}
        """The HTML of our own pages, by their name."""
        self.charsets: dict[str, str] = {}
        """What servers have declared for documents and downloads, where it is not UTF-8."""
        self.adds_headers = bool(options.headers) and not options.own_proxy
        self._options, self._sites = options, list(options.sites)
        self._allowed = None if (named := options.allowed_origins) is None else _origins(named)

    def claim(self, url: str) -> None:
        """Where a task names no sites, those that it opens are its own."""
        if not self._options.sites:
            self._sites.append(url)

    def confine(self) -> None:
        """Without `allowed_origins`, allow only the task's own sites and those that are open."""
        if self._allowed is None:
            self._allowed = _origins([*self._sites, *(tab.url for tab in self.tabs.open)])

    def admits(self, url: str) -> bool:
        return self._allowed is None or origin_of(url) in self._allowed or bool(self.page_at(url))

    def page_at(self, url: str) -> str | None:
        """The HTML that one of our addresses shows. None for any other address."""
        if not self.pages or origin_of(url) != origin_of(OWN_ORIGIN):
            return None
        return self.pages.get(unquote(urlsplit(url).path[1:]), "<pre>There is no such file.")

    def headers_for(self, url: str) -> dict[str, str]:
        """The headers that a request for this address lacks."""
        return self._options.headers_for(url, self._sites) if self.adds_headers else {}

    async def get(self, url: str, seconds: float, follow: bool = True) -> tuple[int, bytes]:
        """The status and body of an address, asked for with the context's cookies."""
        headers = self.headers_for(url)
        # Playwright would take the headers along to wherever a redirect leads.
        hops = _MAX_REDIRECTS if follow and not headers else 0
        request = self._context.request
        response = await request.get(
            url, headers=headers, max_redirects=hops, timeout=seconds * 1e3
        )
        try:
            return response.status, await response.body()
        finally:
            await response.dispose()

    def note_blocked(self, url: str) -> None:
        self._events.problem = f"{without_credentials(url)[:200]} is outside the allowed sites."


class Gate:
    """Pauses a browser's documents, and all of its requests while a context has headers."""

    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp
        self._guards: set[SiteGuard] = set()
        self._patterns: list[dict[str, str]] = []
        cdp.on("Fetch.requestPaused", self._paused)

    async def add(self, guard: SiteGuard) -> None:
        self._guards.add(guard)
        documents = {"resourceType": "Document"}
        everything = any(each.adds_headers for each in self._guards)
        patterns = [{} if everything else documents, documents | {"requestStage": "Response"}]
        if patterns != self._patterns:
            self._patterns = patterns
            await self._cdp.send("Fetch.enable", {"patterns": patterns})

    def remove(self, guard: SiteGuard) -> None:
        self._guards.discard(guard)

    def _paused(self, event: dict[str, Any]) -> None:
        # Playwright would raise a returned task's failure in some unrelated call.
        detach(self._answer(event))

    async def _answer(self, event: dict[str, Any]) -> None:
        method, parameters = "continueRequest", dict[str, Any]()
        if event.keys() & {"responseStatusCode", "responseErrorReason"}:
            await self._note_charset(event)
        else:
            method, parameters = await self._decide(event)
        await self._cdp.send(f"Fetch.{method}", {"requestId": event["requestId"], **parameters})

    async def _decide(self, event: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        url, frame_id = event["request"]["url"], event["frameId"]
        is_document = event["resourceType"] == "Document"

        def concerns(guard: SiteGuard) -> bool:
            barred = is_document and not guard.admits(url)
            return barred or bool(guard.page_at(url) or guard.headers_for(url))

        guard = await self._guard_of(frame_id) if any(map(concerns, self._guards)) else None
        if not guard or not concerns(guard):
            return "continueRequest", {}
        if is_document and (page := guard.page_at(url)):
            kind = _listed({"Content-Type": "text/html; charset=utf-8"})
            body = base64.b64encode(page.encode()).decode()
            return "fulfillRequest", {"responseCode": 200, "responseHeaders": kind, "body": body}
        if not is_document or guard.admits(url):
            # These hold for one hop. A redirect is paused in its turn, without them.
            headers = _listed(event["request"]["headers"] | guard.headers_for(url))
            return "continueRequest", {"headers": headers}
        if not guard.tabs.has_frame(frame_id):  # A new tab, which has nothing else to show.
            detach(self._cdp.send("Target.closeTarget", {"targetId": frame_id}))
            guard.tabs.expect(-1)
            guard.note_blocked(url)
        elif any(tab.frame.frame_id == frame_id for tab in guard.tabs.open):
            guard.note_blocked(url)
        # "Aborted" leaves the current page in place, with no error page.
        return "failRequest", {"errorReason": "Aborted"}

    async def _note_charset(self, event: dict[str, Any]) -> None:
        """A download that a link's attribute asks for shows its headers nowhere else."""
        headers = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", ())}
        declared = _CHARSET.search(headers.get("content-type", ""))
        charset = declared[1].lower() if declared else "utf-8"
        if charset != "utf-8" and (guard := await self._guard_of(event["frameId"])):
            guard.charsets[event["request"]["url"]] = charset

    async def _guard_of(self, frame_id: str) -> SiteGuard | None:
        if known := next((each for each in self._guards if each.tabs.has_frame(frame_id)), None):
            return known
        # A new tab's main frame has the id of its target, and so has a worker.
        with suppress(Error):
            found = await self._cdp.send("Target.getTargetInfo", {"targetId": frame_id})
            context_id = found["targetInfo"].get("browserContextId")
            return next((each for each in self._guards if each.tabs.context_id == context_id), None)
        return None


def _origins(urls: Iterable[str]) -> set[str]:
    return set(filter(None, map(origin_of, urls)))


def _listed(headers: dict[str, str]) -> list[dict[str, str]]:
    """Of two names that differ only in case, the later counts."""
    merged = {name.lower(): {"name": name, "value": value} for name, value in headers.items()}
    return list(merged.values())
