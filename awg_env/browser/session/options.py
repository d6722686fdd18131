"""How a browser context is set up."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from awg_env.errors import ConfigError
from awg_env.files import read_json
from awg_env.urls import origin_of, without_credentials


@dataclass(frozen=True)
class SessionOptions:
    """How a browser context is set up. A task adjusts these in `prepare`."""

    headed: bool = False
    viewport: tuple[int, int] = (1280, 720)
    locale: str = "en-US"
    timezone: str | None = None
    ignore_https_errors: bool = field(default=False, kw_only=True)
    proxy: str | None = field(default=None, repr=False)
    """A URL, with `user:password@` if the proxy asks for them."""
    own_proxy: bool = field(default=False, kw_only=True)
    """The proxy is the suite's own and answers every request, so `headers` may go with all."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Sent to `sites` or, if there are none, to those that the task opens."""
    storage_state: Mapping[str, Any] | str | Path | None = field(default=None, repr=False)
    allowed_origins: tuple[str, ...] | None = None
    """Where documents may come from. None allows any."""
    sites: tuple[str, ...] = field(default=(), kw_only=True)
    """The task's own sites. If one of them or of `allowed_origins` is down, that is a fault."""
    har_path: str | Path | None = None
    settle_timeout: float = 3.0
    """The longest wait, in seconds, for what an action has set going."""
    virtual_clock: bool = False
    """Stop the page's timers and `Date`, and advance them by `clock_step` at each step."""
    clock_step: float = field(default=1.0, kw_only=True)
    """Seconds."""
    skip_animations: bool = field(default=False, kw_only=True)
    """Finish the CSS transitions and animations that a step would otherwise wait for."""
    offline: bool = field(default=False, kw_only=True)
    """The pages request nothing but images after `setup`, so steps need not watch the network."""
    page_script: str = field(default="", repr=False)
    """A task's JavaScript, run before each document in the scope of `js/page`."""
    ignored: str = ""
    """A CSS selector for a benchmark's own furniture, which the observation leaves out."""
    single_page: bool = False
    """The task is one page: actions that would leave it are refused."""
    flag_walls: bool = True
    """Whether the observation remarks on likely logins and CAPTCHAs."""
    still: bool = False
    """The page never changes between two steps, so a click may go where the last look found it."""
    renewable: bool = False
    """The next episode may have this context, wiped but for its HTTP cache.

    It needs `allowed_origins`. With `single_page` the page stays too, and wiping it is left to the
    task's `setup`.
    """

    def __post_init__(self) -> None:
        if self.proxy:
            _proxy_settings(self.proxy)
        for url in self.allowed_origins or ():
            if origin_of(url) is None:
                raise ConfigError(
                    f"allowed_origins has {without_credentials(url)!r}. "
                    "Write an origin such as 'https://example.com'."
                )

    def headers_for(self, url: str, sites: Iterable[str] = ()) -> dict[str, str]:
        """`headers`, if the address is on one of the task's sites or of `sites`."""
        own = {origin_of(site) or "" for site in (*self.sites, *sites)}
        own |= {re.sub(r"^http://(.*):80$", r"https://\1:443", origin) for origin in own}
        return dict(self.headers) if self.own_proxy or origin_of(url) in own else {}


def can_renew(old: SessionOptions, new: SessionOptions) -> bool:
    """Whether a context opened with `old` can be turned into one opened with `new`."""
    return (
        new.renewable
        and replace(new, headers=old.headers, storage_state=old.storage_state) == old
        # Storage is wiped origin by origin, and only cookies can be put back.
        and new.allowed_origins is not None
        and not (load_storage_state(new.storage_state) or {}).get("origins")
        and not new.har_path
    )


def context_arguments(options: SessionOptions) -> dict[str, Any]:
    """The arguments of Playwright's `new_context`."""
    width, height = options.viewport
    arguments: dict[str, Any] = {
        "viewport": {"width": width, "height": height},
        "locale": options.locale,
        "ignore_https_errors": options.ignore_https_errors,
        "timezone_id": options.timezone,
        "extra_http_headers": dict(options.headers) if options.own_proxy else None,
        "proxy": _proxy_settings(options.proxy) if options.proxy else None,
        "storage_state": load_storage_state(options.storage_state),
        # A service worker could answer for an origin before the gate sees the request.
        "service_workers": "allow" if options.allowed_origins is None else "block",
    }
    if options.har_path:
        arguments |= {"record_har_path": options.har_path, "record_har_content": "embed"}
    return arguments


def _proxy_settings(url: str) -> dict[str, str]:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in ("http", "https", "socks5") or not parts.hostname:
        # The value is not shown, as it may hold a password.
        raise ConfigError("proxy must be a URL such as 'http://127.0.0.1:3128'.")
    settings = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    if parts.username:
        settings |= {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return settings


def load_storage_state(source: Mapping[str, Any] | str | Path | None) -> dict[str, Any] | None:
    if source is None:
        return None
    state = source if isinstance(source, Mapping) else read_json(source)
    if not isinstance(state, Mapping) or not state.keys() & {"cookies", "origins"}:
        name = "storage_state" if isinstance(source, Mapping) else source
        raise ConfigError(f"{name} is not a storage state: an object with 'cookies' and 'origins'.")
    return dict(state)
