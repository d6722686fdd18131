"""An episode's files: those that it was given, and those that it has downloaded."""

import asyncio
import itertools
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Download, Error

from awg_env.browser.runtime import detach
from awg_env.errors import ActionError, ConfigError

MAX_DOWNLOADS = 20
MAX_DOWNLOAD_BYTES = 100 * 2**20
_DOWNLOAD_SECONDS = 60


class Files:
    """Only these can be uploaded. Downloads last until the next episode starts."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.given: dict[str, Path] = {}
        self.downloads: dict[str, Path] = {}
        self.fresh: dict[str, Path] = {}
        """The downloads that no observation has shown yet, by their address."""
        self.expected = 0
        """How many downloads the current action has asked for, less those that have begun."""
        self._began = asyncio.Event()
        self._note = note
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._saving: dict[asyncio.Task[None], Download] = {}

    def give(self, name: str, content: bytes) -> None:
        """Let the agent upload `content` as a file called `name`. Call this in a task's `setup`."""
        if name in self.given or Path(name).name != name or name in ("", ".."):
            raise ConfigError(
                f"Cannot give a file called {name!r}. Use a new name, with no folder."
            )
        self.given[name] = self._new_path(name)
        self.given[name].write_bytes(content)

    def find(self, name: str) -> Path:
        """The file that `upload` means. The name is never used as a path."""
        known = self.given | self.downloads
        if name not in known:
            choices = f"The files are: {', '.join(known)}." if known else "There are no files."
            raise ActionError(f"There is no file {name[:100]!r}. {choices}")
        return known[name]

    def start_afresh(self, given: Iterable[Path] = ()) -> None:
        """Forget an episode's files, and delete those that are ours."""
        for saving, download in self._saving.items():
            saving.cancel()
            detach(download.cancel())
        if self._folder:
            self._folder.cleanup()
        self.given = {path.name: path for path in given}
        self.downloads, self.fresh, self._saving, self._folder = {}, {}, {}, None

    def keep(self, download: Download) -> None:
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
            self.downloads[path.name] = self.fresh[download.url] = path
            self._note(f'The file "{path.name}" was downloaded.')

    def _new_path(self, name: str) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="awg-files-")
        return Path(self._folder.name, unused_name(name, self.given | self.downloads))


def unused_name(name: str, taken: Iterable[str]) -> str:
    """Numbered as a browser numbers a second download: `report (1).csv`."""
    path, taken = Path(name), set(taken)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(1))
    return next(each for each in itertools.chain([path.name], numbered) if each not in taken)
