"""A page that has just loaded, kept so that another session can open it as it was."""

import asyncio
import base64
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Response

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import Point
from awg_env.browser.runtime import detach
from awg_env.browser.session.session import Session
from awg_env.browser.session.tab import ScriptError, Tab

_STORAGE = (files("awg_env.browser") / "js" / "storage.js").read_text(encoding="utf-8")
_HAS_DATABASES = "async () => Boolean((await indexedDB.databases?.())?.length)"
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


async def how_loaded(session: Session) -> dict[str, Any]:
    """What storage.js says of the page in front. Empty for one that cannot be asked."""
    return dict(await _ask(session, _STORAGE) or {})


async def _ask(session: Session, function: str) -> Any:
    """None if the page moves on, or a dialog stops it. That must not cost the episode."""
    answers = []

    async def ask() -> None:
        with suppress(Error, ScriptError):
            answers.append(await session.tab.invoke(f"({function})", None))

    await session.dialogs.until_one_opens(ask())
    return next(iter(answers), None)


@dataclass(frozen=True)
class LoadedPage:
    """Of the other tabs it keeps only the titles, and of the history nothing."""

    loaded: dict[str, Any]
    cookies: list[Any]
    clipboard: dict[str, str]
    pointer: Point
    titles: list[str]
    front: int
    status: int
    headers: dict[str, str]
    body: bytes | Response
    """The server would not send it again: a message such as "Saved" is shown once."""

    @classmethod
    async def of(cls, session: Session, loaded: dict[str, Any]) -> "LoadedPage | None":
        """None unless it depends on nothing but its document, its cookies and its storage."""
        tab, traffic = session.tab, session.settler.traffic
        response, asked_for = traffic.last_page, ("GET", loaded["url"].partition("#")[0])
        if not response or (response.request.method, response.url) != asked_for:
            return None
        has_a_past = loaded["isTied"] or session.files.downloads or traffic.has_cached_pages
        if has_a_past or loaded["type"] != "navigate":
            return None
        return cls(
            loaded,
            await session.context.cookies(),
            session.clipboard,
            tab.devices.pointer,
            [each.title for each in session.tabs],
            session.tabs.index(tab),
            response.status,
            {name: text for name, text in response.headers.items() if name not in _OF_THE_TRANSFER},
            response,
        )

    async def with_body(self, session: Session) -> "LoadedPage | None":
        """Fetch the document from the browser, which has it until the page is left."""
        if isinstance(self.body, bytes):
            return self
        with suppress(Error):
            if await _ask(session, _HAS_DATABASES) is False:
                return replace(self, body=await self.body.body())
        return None

    async def open(self, session: Session) -> list[Tab]:
        """Open it in a session that is blank. Returns the tabs that stand in for the others."""
        tabs = [session.tab, *[await session.new_tab() for _ in self.titles[1:]]]
        others = dict(zip(tabs, self.titles, strict=True))
        session.activate(tab := tabs[self.front])
        del others[tab]
        session.clipboard = self.clipboard
        await asyncio.gather(
            self._set_cookies(session),
            tab.devices.send(devices.move(self.pointer)),
            *(each.invoke("(t => document.title = t)", title) for each, title in others.items()),
        )
        await self._load(session, tab)
        # The page's scripts have now run twice, and may have counted that.
        storing = tab.invoke(f"({_STORAGE})", self.loaded["storage"])
        await asyncio.gather(self._set_cookies(session), storing)
        return list(others)

    async def _set_cookies(self, session: Session) -> None:
        await session.context.clear_cookies()
        await session.context.add_cookies(self.cookies)

    async def _load(self, session: Session, tab: Tab) -> None:
        assert isinstance(self.body, bytes)
        cdp, storage = tab.cdp, json.dumps(self.loaded["storage"])
        answer = {
            "responseCode": self.status,
            "responseHeaders": [{"name": k, "value": v} for k, v in self.headers.items()],
            "body": base64.b64encode(self.body).decode(),
        }

        async def fulfil(request: str) -> None:
            await cdp.send("Fetch.fulfillRequest", {"requestId": request, **answer})
            await cdp.send("Fetch.disable")

        cdp.once("Fetch.requestPaused", lambda event: detach(fulfil(event["requestId"])))
        source = f"if (window === top) ({_STORAGE})({storage})"
        script = await cdp.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        await cdp.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
        whence = {name: self.loaded[name] for name in ("url", "referrer")}
        whence |= {"referrerPolicy": "unsafeUrl", "transitionType": "link"}
        await cdp.send("Page.navigate", whence)
        await session.settle()
        await cdp.send("Page.removeScriptToEvaluateOnNewDocument", script)
