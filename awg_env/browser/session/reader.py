"""Showing the text of PDFs and downloaded files, each as a page at an address of our own."""

import asyncio
import base64
import html
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import BrowserContext, Error

from awg_env.browser.reading.frames import DocumentGone, Frame
from awg_env.browser.session.files import unused_name
from awg_env.browser.session.gate import origin_of
from awg_env.page.documents import MAX_BYTES, Unreadable, read_document
from awg_env.threads import on_daemon_thread

ORIGIN = "http://files.test"
_SECONDS = 5


@dataclass(frozen=True)
class Document:
    """A file's text, or else the reason why it has none."""

    name: str
    text: str = ""
    trouble: str = ""

    @property
    def address(self) -> str:
        return f"{ORIGIN}/{quote(self.name, safe='')}"


class Reader:
    def __init__(
        self, context: BrowserContext, start_serving: Callable[[], Awaitable[None]]
    ) -> None:
        """After `start_serving`, the browser gets its pages at our addresses from `page_at`."""
        self._context, self._start_serving = context, start_serving
        self._by_name: dict[str, Document] = {}
        self._by_url: dict[str, Document] = {}

    def serves(self, url: str) -> bool:
        return bool(self._by_name) and origin_of(url) == origin_of(ORIGIN)

    async def downloaded(self, url: str, path: Path) -> Document:
        with path.open("rb") as stream:
            return await self._add(url, path.name, stream.read(MAX_BYTES + 1))

    async def embedded(self, url: str, world: Frame) -> Document:
        """A PDF that a frame shows or embeds. It is fetched once an episode."""
        if url in self._by_url:
            return self._by_url[url]
        name = PurePosixPath(unquote(urlsplit(url).path)).name if origin_of(url) else ""
        return await self._add(url, name[-100:] or "document.pdf", await self._fetch(url, world))

    def forget(self) -> None:
        self._by_name, self._by_url = {}, {}

    async def _fetch(self, url: str, world: Frame) -> bytes | None:
        """Only the page can read its blobs, and only the browser can read another site's file."""
        with suppress(DocumentGone, Error):
            if encoded := await world.call("fetchFile", url, MAX_BYTES + 1, _SECONDS * 1000):
                return base64.b64decode(encoded)
            response = await self._context.request.get(url, timeout=_SECONDS * 1000)
            content = await response.body() if response.ok else None
            await response.dispose()
            return content
        return None

    async def _add(self, url: str, name: str, content: bytes | None) -> Document:
        if not self._by_name:
            await self._start_serving()
        name = unused_name(name, self._by_name)
        try:
            if content is None:
                raise Unreadable("It could not be fetched.")
            reading = asyncio.wrap_future(on_daemon_thread(read_document, content, _SECONDS))
            document = Document(name, await asyncio.wait_for(reading, _SECONDS + 2))
        except (Unreadable, TimeoutError) as error:
            document = Document(name, trouble=str(error) or "Reading it took too long.")
        self._by_name[name] = self._by_url[url] = document
        return document

    def page_at(self, url: str) -> str | None:
        """The HTML that one of our addresses shows. None for any other address."""
        if not self.serves(url):
            return None
        name = unquote(urlsplit(url).path[1:])
        document = self._by_name.get(name, Document(name, trouble="There is no such file."))
        title, text = html.escape(document.name), html.escape(document.text or document.trouble)
        return f'<title>{title}</title><pre style="white-space: pre-wrap">{text}'
