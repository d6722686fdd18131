"""Opening the pages that a task starts on or is checked on."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import resources

from awg_env.browser import ScriptError, Session, SessionOptions, Tab
from awg_env.browser.session.gate import origin_of
from awg_env.browser.session.network import SITE_DOWN
from awg_env.errors import EnvFault
from awg_env.tasks.sitetask import web
from awg_env.urls import without_credentials

_LOADED = resources.files(__package__).joinpath("loaded.js").read_text()


async def open_page(tab: Tab, url: str, patience: float) -> None:
    """Open a page and, as the official harness does, wait for its load event.

    These sites can take far longer over a page than a step waits for one to settle.
    """
    await tab.goto(url)
    await _status(tab, patience)


async def open_tabs(session: Session, urls: Sequence[str], patience: float) -> None:
    """Open each page in a tab of its own, all at once, and leave the first in front."""
    tabs = [session.tab, *[await session.new_tab() for _ in urls[1:]]]
    pages = list(zip(tabs, urls, strict=True))
    await asyncio.gather(*(tab.navigate(url) for tab, url in pages))
    for tab, url in reversed(pages):
        session.activate(tab)
        await session.settle()
        if (status := await _status(tab, patience)) >= 500:
            raise _down(url, status)


async def require_up(tab: Tab, site_urls: Iterable[str], options: SessionOptions) -> None:
    """Raise `EnvFault` if the tab shows an error because one of these sites is down.

    An agent can earn a 500 from a sound site: Magento answers so for things that do not exist.
    Such an error counts as the site's only if its front page fails too.
    """
    url = tab.attempted_url or tab.url
    if not (site := site_of(url, site_urls)):
        return
    status = await _status(tab, 0)
    if status in SITE_DOWN:
        raise _down(url, status)
    if status >= 500 or tab.attempted_url:
        front = await web.request("GET", site, headers=options.headers, proxy=options.proxy)
        if front.is_server_error:
            raise _down(site, front.status_code)


def site_of(url: str, site_urls: Iterable[str]) -> str | None:
    """The URL of the site whose server an address is on."""
    return next((site for site in site_urls if origin_of(site) == origin_of(url)), None)


async def _status(tab: Tab, patience: float) -> int:
    """The document's HTTP status, once it has loaded. 0 if it has none."""
    with suppress(ScriptError):  # The page has moved on by itself.
        return int(await tab.evaluate(_LOADED, patience * 1000) or 0)
    return 0


def _down(url: str, status: int) -> EnvFault:
    return EnvFault(
        f"{without_credentials(url)} answered HTTP {status}. The site is down or still starting."
    )
