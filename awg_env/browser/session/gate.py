"""Holding navigations to `allowed_origins`, and answering those to a context's own pages.

Playwright's routing sees no redirects and turns the cache off. Pausing document requests in the
browser itself catches links, redirects, frames and a new tab's first request alike.
"""

import base64
from typing import Any, Protocol
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error

from awg_env.browser.runtime import detach
from awg_env.errors import ConfigError
from awg_env.urls import without_credentials

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str | None:
    """`scheme://host:port` of an http or https address, else None."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            return None
        host = parts.hostname.encode("idna").decode()
        return f"{parts.scheme}://{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"
    except ValueError:
        return None


def parse_origins(urls: tuple[str, ...]) -> frozenset[str]:
    for url in urls:
        if origin_of(url) is None:
            raise ConfigError(
                f"allowed_origins has {without_credentials(url)!r}. "
                "Write an origin such as 'https://example.com'."
            )
    return frozenset(filter(None, map(origin_of, urls)))


class Guarded(Protocol):
    """A browser context that limits where it may go, or has pages of its own."""

    context_id: str

    def owns_frame(self, frame_id: str) -> bool: ...

    def admits(self, url: str) -> bool: ...

    def own_page(self, url: str) -> str | None: ...

    def note_blocked(self, url: str, frame_id: str, is_tab: bool) -> None: ...


class Gate:
    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp
        self._guarded: list[Guarded] = []
        self._enabled = False
        cdp.on("Fetch.requestPaused", self._paused)

    async def guard(self, context: Guarded) -> None:
        if context not in self._guarded:
            self._guarded.append(context)
        if not self._enabled:
            await self._cdp.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
            self._enabled = True

    def forget(self, context: Guarded) -> None:
        if context in self._guarded:
            self._guarded.remove(context)

    async def close_tab(self, frame_id: str) -> None:
        await self._cdp.send("Target.closeTarget", {"targetId": frame_id})

    def _paused(self, event: dict[str, Any]) -> None:
        # Playwright would raise a returned task's failure in some unrelated call.
        detach(self._decide(event))

    async def _decide(self, event: dict[str, Any]) -> None:
        url, frame_id = event["request"]["url"], event["frameId"]
        request = {"requestId": event["requestId"]}
        if concerned := [c for c in self._guarded if c.own_page(url) or not c.admits(url)]:
            context_id = await self._context_of_tab(frame_id)
            for context in concerned:
                if context.context_id == context_id or context.owns_frame(frame_id):
                    if page := context.own_page(url):
                        await self._cdp.send("Fetch.fulfillRequest", request | _response(page))
                        return
                    context.note_blocked(url, frame_id, context_id is not None)
                    # "Aborted" leaves the current page in place, with no error page.
                    await self._cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
                    return
        await self._cdp.send("Fetch.continueRequest", request)

    async def _context_of_tab(self, frame_id: str) -> str | None:
        """A tab's main frame has the id of its target. An inner frame is no target."""
        try:
            found = await self._cdp.send("Target.getTargetInfo", {"targetId": frame_id})
        except Error:
            return None
        info = found["targetInfo"]
        return str(info["browserContextId"]) if info["type"] == "page" else None


def _response(page: str) -> dict[str, Any]:
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": "Content-Type", "value": "text/html; charset=utf-8"}],
        "body": base64.b64encode(page.encode()).decode(),
    }
