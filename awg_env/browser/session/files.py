"""An episode's files: those that it was given, those that it has downloaded, and their text.

The text of a download or a PDF is also served as a page, at an address of our own.
"""

import asyncio
import base64
import html
import itertools
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import BrowserContext, Download, Error

from awg_env.browser.reading.frames import DocumentGone, Frame
from awg_env.browser.runtime import detach
from awg_env.browser.session.dialogs import Events
from awg_env.browser.session.gate import OWN_ORIGIN, SiteGuard
from awg_env.browser.session.tab import Tab
from awg_env.errors import ActionError, ConfigError
from awg_env.page.documents import MAX_BYTES, Unreadable, read_document
from awg_env.threads import on_daemon_thread
from awg_env.urls import origin_of

MAX_DOWNLOADS = 20
MAX_DOWNLOAD_BYTES = 100 * 2**20
_DOWNLOAD_SECONDS = 60
_READ_SECONDS = 5
_FILE_NAMES = "function () { return Array.from(this.files ?? [], (file) => file.name) }"
_CANCEL = "function () { this.dispatchEvent(new Event('cancel', { bubbles: true })) }"


@dataclass(frozen=True)
class Document:
    """A file's text, or else the reason why it has none."""

    name: str
    text: str = ""
    trouble: str = ""

    @property
    def address(self) -> str:
        return f"{OWN_ORIGIN}/{quote(self.name, safe='')}"


class Files:
    """Only these can be uploaded. Downloads last until the next episode starts."""

    def __init__(self, context: BrowserContext, guard: SiteGuard, events: Events) -> None:
        self.given: dict[str, Path] = {}
        self.downloads: dict[str, Path] = {}
        self.expected = 0
        """How many downloads the current action has asked for, less those that have begun."""
        self._began = asyncio.Event()
        self._guard, self._note = guard, events.note
        self._unread: dict[str, Path] = {}
        self._documents: list[tuple[str, Document]] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._saving: dict[asyncio.Task[None], Download] = {}
        context.on("page", lambda page: page.on("download", self._keep))

    def give(self, name: str, content: bytes) -> None:
        """Let the agent upload `content` as a file called `name`. Call this in a task's `setup`."""
        if name in self.given or Path(name).name != name or name in ("", ".."):
            raise ConfigError(
                f"Cannot give a file called {name!r}. Use a new name, with no folder."
            )
        self.given[name] = self._new_path(name)
        self.given[name].write_bytes(content)

    @property
    def known(self) -> dict[str, Path]:
        return self.given | self.downloads

    def find(self, name: str) -> Path:
        """The file that `upload` means. The name is never used as a path."""
        if name not in (known := self.known):
            choices = f"The files are: {', '.join(known)}." if known else "There are no files."
            raise ActionError(f"There is no file {name[:100]!r}. {choices}")
        return known[name]

    async def answer_chooser(self, tab: Tab, name: str | None) -> None:
        """Choose a file, or with None cancel. A field that takes several keeps those it has."""
        chosen = [] if name is None else [self.find(name)]
        chooser, tab.chooser = tab.chooser or {}, None
        field = {"backendNodeId": chooser.get("backendNodeId")}
        try:
            handle = (await tab.cdp.send("DOM.resolveNode", field))["object"]["objectId"]
        except Error:
            raise ActionError("The page no longer asks for a file.") from None
        function = _FILE_NAMES if chosen else _CANCEL
        call = {"objectId": handle, "functionDeclaration": function, "returnByValue": True}
        held = (await tab.cdp.send("Runtime.callFunctionOn", call))["result"].get("value", [])
        if chooser["mode"] == "selectMultiple":
            chosen[:0] = (self.known[each] for each in held if each in self.known and each != name)
        if chosen:
            await tab.cdp.send("DOM.setFileInputFiles", field | {"files": list(map(str, chosen))})

    def start_afresh(self, given: Iterable[Path] = ()) -> None:
        """Forget an episode's files, and delete those that are ours."""
        for saving, download in self._saving.items():
            saving.cancel()
            detach(download.cancel())
        if self._folder:
            self._folder.cleanup()
        self.given = {path.name: path for path in given}
        self.downloads, self._saving, self._folder = {}, {}, None
        self._unread, self._documents = {}, []

    def _keep(self, download: Download) -> None:
        self.expected -= 1
        self._began.set()
        if len(self.downloads) + len(self._saving) >= MAX_DOWNLOADS:
            self._note(f"No more than {MAX_DOWNLOADS} files can be downloaded.")
            detach(download.cancel())
            return
        saving = detach(self._save(download))
        self._saving[saving] = download
        saving.add_done_callback(lambda _: self._saving.pop(saving, None))

    async def saved(self, seconds: float) -> bool:
        """Wait for the downloads that are expected or under way. False if some still are."""
        try:
            async with asyncio.timeout(seconds):
                while self.expected > 0:
                    self._began.clear()
                    await self._began.wait()
                if self._saving:
                    await asyncio.wait(self._saving)
        except TimeoutError:
            return False
        return True

    async def _save(self, download: Download) -> None:
        name = download.suggested_filename
        arriving = detach(download.path())
        await asyncio.wait([arriving], timeout=_DOWNLOAD_SECONDS)
        if not arriving.done() or arriving.exception():
            self._note(f'The download of "{name}" failed.')
            with suppress(Error):
                await download.cancel()
        elif (source := Path(arriving.result())).stat().st_size > MAX_DOWNLOAD_BYTES:
            self._note(
                f'The file "{name}" is over {MAX_DOWNLOAD_BYTES >> 20} MiB, and is not kept.'
            )
            source.unlink()
        else:
            path = Path(shutil.move(source, self._new_path(name)))
            self.downloads[path.name] = self._unread[download.url] = path
            self._note(f'The file "{path.name}" was downloaded.')

    async def read_downloads(self) -> list[Document]:
        """The text of each download that no observation has shown yet."""
        unread, self._unread, documents = self._unread, {}, []
        for url, path in unread.items():
            with path.open("rb") as stream:
                documents.append(await self._read(url, path.name, stream.read(MAX_BYTES + 1)))
            if documents[-1].text:
                self._note(f"It can be read at {documents[-1].address}")
        return documents

    async def read_pdf(self, url: str, frame: Frame) -> Document:
        """A PDF that a frame shows or embeds. It is fetched once an episode."""
        if known := dict(self._documents).get(url):
            return known
        name = PurePosixPath(unquote(urlsplit(url).path)).name if origin_of(url) else ""
        return await self._read(url, name[-100:] or "document.pdf", await self._fetch(url, frame))

    async def _fetch(self, url: str, frame: Frame) -> bytes | None:
        """Only the page can read its blobs, and only the browser can read another site's file."""
        with suppress(DocumentGone, Error):
            if encoded := await frame.call("fetchFile", url, MAX_BYTES + 1, _READ_SECONDS * 1000):
                return base64.b64decode(encoded)
            status, content = await self._guard.get(url, _READ_SECONDS)
            return content if status in range(200, 300) else None
        return None

    async def _read(self, url: str, name: str, content: bytes | None) -> Document:
        name = _unused_name(name, (document.name for _, document in self._documents))
        try:
            if content is None:
                raise Unreadable("It could not be fetched.")
            charset = self._guard.charsets.pop(url.partition("#")[0], None)
            reading = on_daemon_thread(read_document, content, _READ_SECONDS, charset)
            text = await asyncio.wait_for(asyncio.wrap_future(reading), _READ_SECONDS + 2)
            document = Document(name, text)
        except (Unreadable, TimeoutError) as error:
            document = Document(name, trouble=str(error) or "Reading it took too long.")
        self._documents.append((url, document))
        title, text = html.escape(name), html.escape(document.text or document.trouble)
        page = f'<title>{title}</title><pre style="white-space: pre-wrap">{text}'
        self._guard.pages[name] = page
        return document

    def _new_path(self, name: str) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="awg-files-")
        return Path(self._folder.name, _unused_name(name, self.known))


def _unused_name(name: str, taken: Iterable[str]) -> str:
    """Numbered as a browser numbers a second download: `report (1).csv`."""
    path, taken = Path(name), set(taken)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(1))
    return next(each for each in itertools.chain([path.name], numbered) if each not in taken)
