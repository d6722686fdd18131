"""The sites that pages come from, as users name them, and what each asks of a robot."""

import asyncio
import hashlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx
from protego import Protego

from awg_env.errors import ConfigError, EnvFault, first_line
from awg_env.files import PathLike, iter_lines
from awg_env.names import split_names

MINIWOB = "miniwob"
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_NAMED = re.compile(r"([^=/\\?]+?)\s*=\s*(.+)")
_COLUMN_BREAK = re.compile(r"[,;|\t]")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_BARE_HOST = re.compile(r"([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?(/\S*)?", re.IGNORECASE)
_FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", *HTML_SUFFIXES)
_UNINFORMATIVE = frozenset({"html", "docs", "doc", "www", "public", "site", "build", "_build"})
USER_AGENT = "awg-gym"
_MAX_ROBOTS_BYTES = 512 * 1024
_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class WebSite:
    """A site and its first address. A saved one has a `folder`, and may have no first address."""

    name: str
    url: str
    folder: str = ""

    def first_pages(self, limit: int) -> list[str]:
        if self.url:
            return [self.url]
        folder = Path(self.folder)
        files = islice(_html_files(folder), limit)
        return [_address(self.name, file.relative_to(folder)) for file in files]


@dataclass(frozen=True)
class MiniWoB:
    tasks: tuple[str, ...]


def read_sources(entries: Iterable[PathLike]) -> list[WebSite | MiniWoB]:
    """Each entry is `[NAME=]URL`, `[NAME=]FOLDER`, `miniwob[:TASK,...]` or a file of such lines."""
    sources: list[WebSite | MiniWoB] = []
    for entry in (os.fspath(given) for given in entries):
        if Path(entry).is_file() and Path(entry).suffix.lower() not in HTML_SUFFIXES:
            sources += _read_list(Path(entry))
        else:
            sources.append(read_source(entry))
    if not sources:
        raise ConfigError("No site is named. Give an address, a folder of HTML, or miniwob.")
    folders: dict[str, str] = {}
    for site in (source for source in sources if isinstance(source, WebSite) and source.folder):
        if folders.setdefault(host_for(site.name), site.folder) != site.folder:
            raise ConfigError(f"Two folders are both called {site.name!r}. Write NAME=FOLDER.")
    return list(dict.fromkeys(sources))


def _read_list(path: Path) -> Iterator[WebSite | MiniWoB]:
    for number, line in iter_lines(path):
        cell = re.sub(r"(^|\s)#.*", "", line).strip(" \t,;")
        if entry := cell.strip(" \"'"):
            try:
                source = read_source(entry, path.parent)
                live = isinstance(source, WebSite) and not source.folder
                if live and _COLUMN_BREAK.search(entry) and not _QUOTED.fullmatch(cell):
                    raise _several_columns(entry)
                yield source
            except ConfigError as error:
                raise ConfigError(f"{path}, line {number}: {error}") from None


def _several_columns(entry: str) -> ConfigError:
    return ConfigError(
        f"{entry!r} looks like several columns. Give one site at a time, as URL or NAME=URL. "
        "In a list, put an address that holds a comma, a semicolon or a bar between quotes."
    )


def read_source(entry: str, base: Path = Path()) -> WebSite | MiniWoB:
    entry = entry.strip()
    suite, _, tasks = entry.partition(":")
    if suite.strip().lower() == MINIWOB:
        return MiniWoB(tuple(split_names(tasks.lower())) or ("paper",))
    return read_site(entry, base)


def read_site(entry: str, base: Path = Path()) -> WebSite:
    """`[NAME=]URL`, `[NAME=]FOLDER` or a saved page. A relative path starts at `base`."""
    named = None if (base / entry).exists() else _NAMED.fullmatch(entry)
    name, place = named.groups() if named else ("", entry)
    if re.match(r"https?://", place, re.IGNORECASE):
        return _live_site(name, place)
    if (path := base / Path(place).expanduser()).exists():
        return _saved_site(name, path.resolve())
    if _BARE_HOST.fullmatch(place) and not place.split("/")[0].lower().endswith(_FILE_SUFFIXES):
        return _live_site(name, f"https://{place}")
    if _COLUMN_BREAK.search(place):
        raise _several_columns(place)
    raise ConfigError(
        f"{place!r} is no http or https address, and no file or folder of that name exists."
    )


def _live_site(name: str, url: str) -> WebSite:
    try:
        parts = urlsplit(url)
        valid = bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        valid = False
    if not valid:
        raise ConfigError(f"{url!r} is not an address. Put one on each line, without spaces.")
    if parts.username or parts.password:
        raise ConfigError(
            f"The address of {parts.hostname} holds a login, which would end up in the data. "
            "Leave it out."
        )
    if _COLUMN_BREAK.search(parts.netloc) or re.search(r"[,;|]https?://", parts.path):
        raise _several_columns(url)
    parts = parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/")
    return WebSite(name or parts.netloc.removeprefix("www."), parts.geturl())


def _saved_site(name: str, path: Path) -> WebSite:
    folder = path if path.is_dir() else path.parent
    telling = (part.name for part in (folder, *folder.parents) if part.name not in _UNINFORMATIVE)
    name = name or next(telling) or "site"
    first = path if path.is_file() else folder / "index.html"
    if first.is_file():
        return WebSite(name, _address(name, Path(first.name)), str(folder))
    if next(_html_files(folder), None) is None:
        raise ConfigError(f"{folder} holds no HTML file.")
    return WebSite(name, "", str(folder))


def _html_files(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        # A browser saves a page's frames and images in NAME_files.
        folders[:] = sorted(name for name in folders if not name.endswith("_files"))
        yield from (Path(root, n) for n in sorted(names) if n.lower().endswith(HTML_SUFFIXES))


def _address(site: str, file: Path) -> str:
    return f"http://{host_for(site)}/{quote(file.as_posix())}"


def host_for(site: str) -> str:
    """The made-up host of a saved site. `.test` is reserved, so it names no real machine."""
    label = re.sub(r"[^a-z0-9]+", "-", site.lower()).strip("-")[:50]
    if not label or not site.isascii():
        label = f"{label or 'site'}-{hashlib.sha256(site.encode()).hexdigest()[:6]}"
    return f"{label}.test"


def origins_of(url: str) -> tuple[str, ...]:
    """The origins that count as one site: with and without `www.`, over http and https."""
    parts = urlsplit(url)
    host = parts.netloc.lower()
    if parts.port or host.endswith(".test") or not (parts.hostname or "")[-1:].isalpha():
        return (f"{parts.scheme}://{host}",)
    host = host.removeprefix("www.")
    return tuple(f"{scheme}://{www}{host}" for scheme in ("https", "http") for www in ("", "www."))


def site_root(url: str) -> str:
    """The origin as the address writes it, with no default port added."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


class Robots:
    """Keeps the rules of every origin that a run visits. `delay` is in seconds, for each origin."""

    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._rules: dict[str, asyncio.Future[Protego | EnvFault]] = {}
        self._next_turn: dict[str, float] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def allows(self, url: str, folder: str = "") -> bool:
        """Raises `EnvFault` when the rules cannot be read: RFC 9309 then forbids the whole site."""
        return (await self._rules_for(site_root(url), folder)).can_fetch(url, USER_AGENT)

    async def wait_turn(self, url: str) -> None:
        """Sleep until a live origin may be asked again."""
        origin = site_root(url)
        rules = await self._rules_for(origin, "")
        async with self._locks[origin]:
            await asyncio.sleep(self._next_turn.get(origin, 0) - time.monotonic())
            pause = max(self._delay, rules.crawl_delay(USER_AGENT) or 0)
            self._next_turn[origin] = time.monotonic() + pause

    async def _rules_for(self, origin: str, folder: str) -> Protego:
        if origin not in self._rules:
            self._rules[origin] = asyncio.ensure_future(_read_rules(origin, folder))
        if isinstance(rules := await asyncio.shield(self._rules[origin]), EnvFault):
            raise EnvFault(str(rules))
        return rules


async def _read_rules(origin: str, folder: str) -> Protego | EnvFault:
    if folder:
        saved = Path(folder, "robots.txt")
        body = saved.read_bytes() if saved.is_file() else b""
    else:
        try:
            body = await asyncio.wait_for(_fetch(f"{origin}/robots.txt"), _TIMEOUT_SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            reason = first_line(error) or type(error).__name__
            return EnvFault(f"cannot read {origin}/robots.txt ({reason})")
    return Protego.parse(body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace"))


async def _fetch(url: str) -> bytes:
    client = httpx.AsyncClient(
        headers={"User-Agent": USER_AGENT}, follow_redirects=True, timeout=_TIMEOUT_SECONDS
    )
    async with client, client.stream("GET", url) as response:
        if response.is_client_error and response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            return b""
        response.raise_for_status()
        body = b""
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > _MAX_ROBOTS_BYTES:
                break
        return body
