"""`awg doctor app`: starts an application, uses it, and looks for what a reset leaves behind."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from importlib import resources
from typing import Any

from awg_env.browser import ScriptError, Session, SessionOptions
from awg_env.errors import ConfigError
from awg_env.tasks.apps.database import difference
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.state import cache_folder
from awg_env.tasks.apps.task import AppTask
from awg_env.tasks.apps.workspace import holds_clock

_PROBE = resources.files(__package__).joinpath("probe.js").read_text(encoding="utf-8")
_LEAVING = "(log|sign).?(out|off)"
_MAX_PAGES = 20
_MAX_FORMS = 2
_VISIT_SECONDS = 600

Pages = dict[str, dict[str, Any]]


async def check_app(manifest: Manifest, report: Callable[[str, str], None]) -> None:
    """Reports each check that passes, by name and in words. Raises at the first that fails."""
    instance = Instance(manifest)
    try:
        await _Examination(instance, report).run()
    finally:
        await instance.close()


class _Examination:
    def __init__(self, instance: Instance, report: Callable[[str, str], None]) -> None:
        self._instance, self._manifest, self._report = instance, instance.manifest, report
        self._marker = f"probe{secrets.token_hex(4)}"

    async def run(self) -> None:
        instance, manifest = self._instance, self._manifest
        await instance.reset()
        assert instance.process is not None
        if exposed := [
            a for a, _ in instance.process.listening() if not re.search(r"127\.|::1$", a)
        ]:
            raise ConfigError(
                f"It listens on {exposed[0]}, where other machines can reach it. "
                "Make `start` bind to 127.0.0.1."
            )
        self._report("start", f"{manifest.url}, set up in {cache_folder(manifest, 'setup')}")
        self._report("database", f"{len(await instance.tables())} tables in {manifest.database}")
        held = "held by libfaketime" if holds_clock(manifest) else "real, so episodes do not replay"
        self._report("clock", held)
        first = await self._visit()
        if manifest.login:
            self._report("login", manifest.login.username)
        await instance.reset(restart=True)
        second = await self._visit(first)
        await instance.reset()
        clean = await instance.tables()
        # What differs between two fresh starts says nothing about a reset.
        steady = {url: page for url, page in first.items() if page["text"] == second[url]["text"]}
        self._report("pages", f"{len(steady)} of {len(first)} are the same after a restart")
        await self._visit(first, send_forms=True)
        rows, files = len(await instance.changes()), len(await instance.changed_files())
        await instance.reset()
        if not manifest.restart and (left := difference(clean, await instance.tables())):
            raise ConfigError(
                f"It wrote to {left[0].table} after a reset. Remove `restart: false`."
            )
        if trace := self._trace(steady, await self._visit(first)):
            await instance.reset(restart=True)
            if manifest.restart or self._trace(steady, await self._visit(first)):
                raise ConfigError(f"{trace}. It writes outside $STATE: point all its files there.")
            raise ConfigError(f"{trace}. It keeps that in memory: remove `restart: false`.")
        work = f"Its forms changed {rows} rows and {files} files"
        self._report("reset", f"{work}, and no page shows a trace of that afterwards")

    def _trace(self, steady: Pages, later: Pages) -> str:
        """The first sign of an earlier episode, in words."""
        for url, page in later.items():
            before = steady[url]["text"] if url in steady else page["text"]
            lines = set(page["text"].splitlines()) ^ set(before.splitlines())
            lines |= {line for line in page["text"].splitlines() if self._marker in line}
            if lines:
                return f"After a reset, {url} differs in {max(sorted(lines), key=len)[:100]!r}"
        return ""

    async def _visit(self, known: Pages | None = None, send_forms: bool = False) -> Pages:
        """One episode, which reads these pages, or else those that links lead to."""
        task = AppTask(self._instance)
        session = await Session.open(await task.prepare(SessionOptions(skip_animations=True)))

        async def visit() -> Pages:
            await task.setup(session)
            pages: Pages = {}
            queue = list(known or [self._manifest.origin + self._manifest.home])
            for url in queue:
                pages[url] = await self._read(session, url)
                for number in range(min(pages[url]["forms"], _MAX_FORMS) if send_forms else 0):
                    await task.observed(session, {})
                    await self._read(session, url, number)
                for link in () if known else pages[url]["links"]:
                    new = _shape(link) not in map(_shape, queue)
                    if new and link.startswith(self._manifest.url) and len(queue) < _MAX_PAGES:
                        queue.append(link)
            return pages

        try:
            return await session.bounded(visit(), _VISIT_SECONDS)
        finally:
            await session.close()

    async def _read(self, session: Session, url: str, form: int = -1) -> dict[str, Any]:
        page = {"text": "", "links": [], "forms": 0}
        session.begin_action()
        await session.tab.goto(url)
        # A page may leave by itself while it is read.
        with suppress(ScriptError):
            job = {"number": form, "marker": self._marker, "leaving": _LEAVING}
            page = await session.tab.evaluate(_PROBE, job)
        if form >= 0:
            await session.settle()
        return page


def _shape(url: str) -> str:
    """Pages that differ only in a number, or in a last part with capitals, are of one kind."""
    return re.sub(r"\d+|/[A-Z][^/?]*", "", url)
