"""Visit sites breadth first in the browser, and keep what an agent would see of each page."""

import json
import mimetypes
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import urldefrag, urlsplit

from awg_agents.data.browsing import SITE_ENV, Browsers, Visit
from awg_agents.data.example import (
    Language,
    Location,
    Name,
    Record,
    TextObservation,
    detect_language,
    read_records,
)
from awg_agents.data.identity import digest, numbered
from awg_agents.data.output import Output, Report, Skipped
from awg_agents.data.sites import MINIWOB, MiniWoB, WebSite, origins_of, read_sources, site_root
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, for_training
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.terminal import progress
from awg_env.actions import ScrollPage
from awg_env.errors import ConfigError, EnvFault, at_least
from awg_env.files import PathLike
from awg_env.migrate import VERSIONS
from awg_env.observation.fields import NO_HISTORY
from awg_env.observation.view import PageView
from awg_env.page import parse
from awg_env.registration import find_suite

_DESTINATIONS = (files(__package__) / "destinations.js").read_text("utf-8")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_SCRIPTED_PAGES = (".php", ".pl", ".py", ".cgi", ".asp", ".aspx", ".jsp", ".do")
_LINKS_PER_PAGE = 500


class Screenful(Record):
    """A line of a pages file: what an agent would see, from which examples are written."""

    version: int = VERSIONS["example"]
    site: Name
    language: Language
    depth: int = 0
    """Links followed from the site's first page."""
    observation: TextObservation
    off_limits: str = ""
    """Ids, between spaces, of what leaves the site, breaks robots.txt, downloads or posts."""
    location: Location

    @property
    def key(self) -> str:
        """Equal for pages of one site that look the same."""
        return digest(self.site, numbered(self.observation["html"]), self.observation["tabs"])

    @property
    def title(self) -> str:
        return PageView(self.observation).tab_titles[0]

    @property
    def is_web_page(self) -> bool:
        """False for the start of a suite's episode, whose title and address mean nothing."""
        return "://" in self.location.task_id


def read_pages(path: PathLike) -> Iterator[Screenful]:
    return read_records(Screenful, path)


def count_pages(path: PathLike) -> int:
    """Also checks every line, so that a bad one stops a step before its work and not during it."""
    if count := sum(1 for _ in read_pages(path)):
        return count
    raise ConfigError(f"{path} holds no pages. Collect some with `awg data pages`.")


def collect_pages(
    sources: Iterable[PathLike],
    out: PathLike,
    *,
    depth: int = 2,
    max_pages: int = 100,
    screens: int = 3,
    seeds: int = 10,
    delay: float = 1.0,
    num_envs: int = 4,
) -> Report:
    """Visit sites, and write a record for each screenful of their pages.

    Args:
        sources: Addresses, folders of saved HTML, `miniwob[:TASK,...]`, or files that list them.
        out: The file of pages. Calling again resumes it, or adds other sites to it.
        depth: Links to follow from the first page.
        max_pages: Pages of each site.
        screens: Screenfuls of each page.
        seeds: Episodes of each MiniWoB++ task, of which the first screen is kept.
        delay: Seconds between two pages of a live site.
        num_envs: Pages open at once.
    """
    at_least(0, depth=depth, delay=delay)
    at_least(1, max_pages=max_pages, screens=screens, seeds=seeds, num_envs=num_envs)
    found = read_sources(sources)
    sites = [source for source in found if isinstance(source, WebSite)]
    tasks = [task for s in found if isinstance(s, MiniWoB) for task in _miniwob_tasks(s)]
    episodes = (
        Location(env_id=find_suite(MINIWOB), task_id=task, seed=_first_seed(task) + number)
        for number in range(seeds)
        for task in dict.fromkeys(tasks)
    )

    async def collect() -> None:
        async with Browsers(delay) as browsers:
            crawl = _Crawl(browsers, output, advance, screens, num_envs)
            for site in sites:
                await crawl.site(site, depth, max_pages)
            await for_each(episodes, crawl.episode, num_envs)

    settings = {"step": "pages", "screens": screens}
    with Output(out, settings, accumulate=True) as output, progress("Pages") as advance:
        run(collect())
    return output.report


def _first_seed(task: str) -> int:
    """Each task gets seeds of its own: with one seed, tasks show the same names and words."""
    return FIRST_TRAINING_SEED + int(digest(task)[:5], 16)


def _miniwob_tasks(source: MiniWoB) -> Iterable[str]:
    return for_training(EnvSpec(find_suite(MINIWOB), {"task": list(source.tasks)})).suite().task_ids


@dataclass(frozen=True)
class _Crawl:
    browsers: Browsers
    output: Output
    advance: Callable[[], None]
    screens: int
    num_envs: int

    async def episode(self, location: Location) -> None:
        async def first_screen() -> list[Screenful]:
            async with self.browsers.visit(location) as visit:
                seen = visit.observation
            return [Screenful(site=MINIWOB, language="en", observation=seen, location=location)]

        await self.output.make(f"{MINIWOB} {location.task_id} {location.seed}", first_screen)
        self.advance()

    async def site(self, site: WebSite, max_depth: int, max_pages: int) -> None:
        level = site.first_pages(max_pages)
        seen = set(map(_canonical, level))
        for depth in range(max_depth + 1):
            links: set[str] = set()
            await for_each(level, partial(self._page, site, depth, links), self.num_envs)
            fresh = {_canonical(url): url for url in sorted(links) if _canonical(url) not in seen}
            # A level that is too large is sampled, the same way every time.
            chosen = sorted(fresh, key=digest)[: max_pages - len(seen)]
            seen.update(chosen)
            level = [fresh[name] for name in chosen]

    async def _page(self, site: WebSite, depth: int, links: set[str], url: str) -> None:
        """Store a page, unless an earlier run did, and add its links within the site to `links`."""
        self.advance()
        key = f"{site.name} {site.folder} {url}"
        if done := self.output.want(key):
            links.update(json.loads(done.note or "[]"))
            return
        location = Location(env_id=SITE_ENV, task_id=url, folder=site.folder)
        with self.output.attempt(key, url):
            await self._require_allowed(url, site)
            async with self.browsers.visit(location) as visit:
                facts = await visit.evaluate(_DESTINATIONS)
                if facts["status"] >= 400:
                    raise EnvFault(f"HTTP {facts['status']}")
                if facts["type"] not in _HTML_TYPES:
                    raise Skipped("not HTML")
                await self._require_allowed(visit.observation["url"], site)  # After any redirect.
                pages = await self._screens(visit, site, depth, facts)
            links.update(found := _links(facts, origins_of(url)))
            self.output.save(key, pages, json.dumps(found))

    async def _require_allowed(self, url: str, site: WebSite) -> None:
        if not await self.browsers.robots.allows(url, site.folder):
            raise Skipped("forbidden by robots.txt")

    async def _screens(
        self, visit: Visit, site: WebSite, depth: int, facts: Any
    ) -> list[Screenful]:
        pages: list[Screenful] = []
        language = _language(facts["language"], visit.observation["html"])
        while True:
            page = Screenful(
                site=site.name,
                language=language,
                depth=depth,
                observation=visit.observation | {"history": NO_HISTORY},
                off_limits=" ".join(await self._off_limits(visit, site, facts)),
                location=visit.location,
            )
            pages.append(page)
            if len(pages) == self.screens:
                return pages
            await visit.step(ScrollPage("down"))
            if visit.over or visit.observation["position"] == page.observation["position"]:
                return pages
            facts = await visit.evaluate(_DESTINATIONS)

    async def _off_limits(self, visit: Visit, site: WebSite, facts: Any) -> list[str]:
        origins, closed = origins_of(visit.location.task_id), []
        for target in facts["destinations"]:
            url = target["url"]
            if target["box"] and not url.startswith("javascript:"):
                within = _origin(url) in origins and _may_be_html(url) and not target["posts"]
                if not (within and await self.browsers.robots.allows(url, site.folder)):
                    closed.append(target["box"])
        return [
            name
            for name, element in visit.elements.items()
            if any(_holds_centre(box, *element["box"]) for box in closed)
        ]


def _holds_centre(box: list[float], x: float, y: float, width: float, height: float) -> bool:
    left, top, right, bottom = box
    return left <= x + width / 2 <= right and top <= y + height / 2 <= bottom


def _origin(url: str) -> str:
    try:
        return site_root(url)
    except ValueError:
        return ""


def _links(facts: Any, origins: tuple[str, ...]) -> list[str]:
    urls = (target["url"] for target in facts["destinations"] if target["link"])
    inside = {urldefrag(url).url for url in urls if _origin(url) in origins}
    return sorted(filter(_may_be_html, inside), key=digest)[:_LINKS_PER_PAGE]


def _may_be_html(url: str) -> bool:
    path = urlsplit(url).path
    kind, packing = mimetypes.guess_type(path)
    return not packing and (kind in (None, *_HTML_TYPES) or path.endswith(_SCRIPTED_PAGES))


def _canonical(url: str) -> str:
    """One name for the spellings of an address that nearly always give one page."""
    return url.partition("://")[2].removeprefix("www.").removesuffix("index.html").rstrip("/")


def _language(declared: str, html: str) -> Language:
    """Chinese sites often keep a template's `lang="en"`, and their manuals are full of English."""
    return "zh" if declared.lower().startswith("zh") else detect_language(parse(html).text)
