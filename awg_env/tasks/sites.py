"""Tasks on running sites: logging in, opening the first pages, and noticing that a site is down."""

import asyncio
import functools
import ssl
import time
import weakref
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import Any
from urllib.parse import urljoin, urlsplit

import httpx

from awg_env.browser import ScriptError, Session, SessionOptions, Tab
from awg_env.browser.session.login import LoginForm, LoginRefused, StorageState, log_in
from awg_env.browser.session.network import SITE_DOWN
from awg_env.browser.session.options import load_storage_state
from awg_env.errors import ConfigError, EnvFault
from awg_env.urls import is_loopback, origin_of, without_credentials

_LOADED = resources.files(__package__).joinpath("loaded.js").read_text()
_MAX_REDIRECTS = 5
# Short, because it counts toward the time limit of the reset.
_START_SECONDS = 5.0


@dataclass(frozen=True)
class Account:
    """A user of a site, and the form through which that user logs in."""

    form: LoginForm
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Website:
    """A running site. `name` is lower case, and `url` has no trailing slash."""

    name: str
    url: str
    account: Account | None = None
    login_advice: str = ""
    """What to tell the user if the login is refused."""


class Unreachable(EnvFault):
    """A server sent no answer in time."""


async def request(
    method: str,
    url: str,
    options: SessionOptions | None = None,
    *,
    timeout: float = 60.0,
    headers: Mapping[Any, Any] | None = None,
    **arguments: Any,
) -> httpx.Response:
    """One request outside the browser, by the proxy and with the headers of `options`.

    Any status is returned, and no redirect is followed. No answer raises `Unreachable`.
    """
    options, target = options or SessionOptions(), httpx.URL(url)
    sent, proxy = httpx.Headers(options.headers), options.proxy
    sent.update(headers)
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    if target.host.endswith(".localhost") and not proxy:
        # Chromium resolves these names itself, and the system's resolver may not.
        sent["Host"], target = target.netloc.decode(), target.copy_with(host="127.0.0.1")
    trust_env = not (proxy or is_loopback(target.host))
    verify = not options.ignore_https_errors and _certificates()
    client = httpx.AsyncClient(verify=verify, proxy=proxy, trust_env=trust_env, timeout=None)
    try:
        async with client, asyncio.timeout(timeout):
            return await client.request(method, target, headers=sent, **arguments)
    except TimeoutError:
        raise Unreachable(f"{url} did not answer within {timeout:g} s") from None
    except httpx.HTTPError as error:
        raise Unreachable(f"cannot reach {url}: {error or type(error).__name__}") from error


@functools.cache
def _certificates() -> ssl.SSLContext:
    # Loading them takes far longer than a request to a nearby site.
    return httpx.create_ssl_context()


def base_url(value: object, what: str) -> str:
    """A configured URL as the browser writes it, with no trailing slash.

    Checks compare it with the address bar, where a default port or a capital never shows.
    """
    text = str(value).strip()
    if without_credentials(text) != text:
        raise ConfigError(
            f"{what} holds a user name or password, which would be recorded with the run. "
            "Remove it, and send an Authorization header instead."
        )
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = None
    if url is None or origin_of(text) is None or "%" in url.host:
        raise ConfigError(f"{what} is {value!r}, not a URL such as http://localhost:7770.")
    if url.query or url.fragment:
        raise ConfigError(f"{what} must end with its path: remove the part from ? or #.")
    default_port = 443 if url.scheme == "https" else 80
    return str(url.copy_with(port=None) if url.port == default_port else url).rstrip("/")


@dataclass
class _Login:
    state: StorageState | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


# A lock belongs to one event loop, and a forked process starts a loop of its own.
_logins: weakref.WeakKeyDictionary[object, dict[Website, _Login]] = weakref.WeakKeyDictionary()


async def with_logins(options: SessionOptions, sites: Iterable[Website]) -> SessionOptions:
    """These options, logged in to the sites. Of two cookies with one name, the first wins."""
    return with_states(options, [await logged_in(site, options) for site in sites])


def with_states(options: SessionOptions, states: Sequence[StorageState]) -> SessionOptions:
    """These options with more cookies and storage, which come before the user's own."""
    if not states:
        return options
    cookies: dict[object, Any] = {}
    origins: dict[str, Any] = {}
    for state in reversed([*states, load_storage_state(options.storage_state) or {}]):
        for cookie in state.get("cookies", []):
            cookies[cookie["name"], cookie.get("domain"), cookie.get("path")] = cookie
        origins |= {origin["origin"]: origin for origin in state.get("origins", [])}
    merged = {"cookies": list(cookies.values()), "origins": list(origins.values())}
    return replace(options, storage_state=merged)


async def logged_in(site: Website, options: SessionOptions) -> StorageState:
    """Cookies and storage of a live session. The form is filled in only if the last one expired."""
    if not (account := site.account):
        if options.storage_state:
            return {}
        raise ConfigError(
            f"A task asks for a login to {site.name}, which has no known account. "
            "Pass storage_state= with a saved login, or set the task's to null."
        )
    login = _logins.setdefault(asyncio.get_running_loop(), defaultdict(_Login))[site]
    if (checked := login.state) and await _is_live(site.url, account, checked, options):
        return checked
    async with login.lock:
        # Another episode may have logged in while this one waited.
        if login.state is None or login.state is checked:
            try:
                login.state = await log_in(
                    site.url, account.form, account.username, account.password, options
                )
            except LoginRefused as error:
                if checked:
                    raise EnvFault(f"{error} The same account worked earlier.") from None
                # This stops a run. Trying again for every task would lock the account.
                raise ConfigError(f"{error} {site.login_advice}".strip()) from None
        return login.state


async def _is_live(
    site_url: str, account: Account, state: StorageState, options: SessionOptions
) -> bool:
    """One plain request, which is far cheaper than a page load. When in doubt, the answer is no."""
    form = account.form
    url = form.check_url(site_url, account.username)
    for _ in range(_MAX_REDIRECTS):
        headers = {"Accept": "text/html", "Cookie": _cookie_header(state, url)}
        try:
            response = await request("GET", url, options, headers=headers)
        except Unreachable:
            return False
        if not (response.is_redirect and form.check_text):
            return response.is_success and form.check_text in response.text
        url = urljoin(url, response.headers.get("Location", ""))
        if not site_of(url, [site_url]):
            return False
    return False


def _cookie_header(state: StorageState, url: str) -> str:
    parts = urlsplit(url)
    return "; ".join(
        f"{cookie['name']}={cookie['value']}"
        for cookie in state["cookies"]
        if f".{parts.hostname}".endswith(f".{cookie['domain'].lstrip('.')}")
        and (parts.path or "/").startswith(cookie["path"])
        and not 0 < cookie["expires"] < time.time()
    )


async def open_tabs(session: Session, urls: Sequence[str]) -> None:
    """Open each page in a tab of its own, all at once, and leave the first in front."""
    tabs = [session.tab, *[await session.new_tab() for _ in urls[1:]]]
    pages = list(zip(tabs, urls, strict=True))
    await asyncio.gather(*(tab.navigate(url) for tab, url in pages))
    for tab, url in reversed(pages):
        session.activate(tab)
        await session.settle()
        if (status := await loaded(tab, _START_SECONDS)) >= 500:
            raise _down(url, status)


async def loaded(tab: Tab, seconds: float) -> int:
    """The document's HTTP status, once it has loaded or the time is up. 0 if it has none."""
    with suppress(ScriptError):  # The page has moved on by itself.
        return int(await tab.evaluate(_LOADED, seconds * 1000) or 0)
    return 0


async def require_up(tab: Tab, site_urls: Iterable[str], options: SessionOptions) -> None:
    """Raise `EnvFault` if the tab shows an error because one of these sites is down.

    An agent can earn a 500 from a sound site: Magento answers so for things that do not exist.
    Such an error counts as the site's only if its front page fails too.
    """
    url = tab.attempted_url or tab.url
    if not (site := site_of(url, site_urls)):
        return
    if (status := await loaded(tab, 0)) in SITE_DOWN:
        raise _down(url, status)
    if status >= 500 or tab.attempted_url:
        front = await request("GET", site, options)
        if front.is_server_error:
            raise _down(site, front.status_code)


def site_of(url: str, site_urls: Iterable[str]) -> str | None:
    """The URL of the site whose server an address is on."""
    return next((site for site in site_urls if origin_of(site) == origin_of(url)), None)


def _down(url: str, status: int) -> EnvFault:
    return EnvFault(
        f"{without_credentials(url)} answered HTTP {status}. The site is down or still starting."
    )
