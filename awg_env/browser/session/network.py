"""A context's requests: which are worth waiting for, and which failures mean a site is down."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable

from playwright.async_api import BrowserContext, CDPSession, Error, Page, Request, Response

from awg_env.browser.runtime import detach
from awg_env.browser.session.dialogs import Events
from awg_env.browser.session.gate import SiteGuard
from awg_env.browser.session.options import SessionOptions
from awg_env.browser.session.tab import network_error
from awg_env.urls import origin_of, without_credentials

_ENDLESS_TYPES = frozenset({"eventsource", "websocket", "media", "ping", "texttrack"})
_DECORATIVE_TYPES = frozenset({"image", "font", "other"})
_MIN_GRACE_SECONDS = 1.0
_POLL_REPEATS = 3
_CACHE_BUSTER = re.compile(r"\d*\.\d{6,}|\d{10,}")
_FRESH = re.compile(r"max-age=[1-9]")

SITE_DOWN = (502, 503, 504)
"""Not 500, with which sites also answer a request that makes no sense."""

_UNREACHABLE = (
    *("connection", "empty response", "timed out", "proxy"),
    *("unreachable", "disconnected", "name not resolved"),
)
_CARRIES_DATA = ("document", "fetch", "xhr")
_CHECK_SECONDS = 30


def _page_of(request: Request) -> Page | None:
    """None for a new tab's first request, which comes before the tab does."""
    try:
        return request.frame.page
    except Error:
        return None


def _is_page_request(request: Request) -> bool:
    """Whether the request is for the document of a whole tab."""
    return request.is_navigation_request() and not (
        _page_of(request) and request.frame.parent_frame
    )


class Traffic:
    """Follows the requests begun since the current action began; earlier ones are not its doing."""

    def __init__(
        self, context: BrowserContext, options: SessionOptions, changed: asyncio.Event
    ) -> None:
        """`changed` is set when a request makes progress. An offline context is not followed."""
        self.has_posted = False
        self.posted_to: set[str] = set()
        """Where sites have sent the browser on after such a request, as to a new item's page."""
        self.met_http_login = False
        """Whether the browser may have learnt a password for HTTP's own login, which it keeps."""
        self.events = 0
        """Counts starts and ends, so that a caller can tell that nothing happened in between."""
        self.unanswered: set[Request] = set()
        """The requests that the page's content may depend on, and that have no answer yet."""
        self.arriving: dict[Request, Page] = {}
        """Those of them that are for a whole tab."""
        self.arrivals: list[float] = []
        """When each of those was answered, and each new tab appeared."""
        self.last_page: Response | None = None
        """The latest answer for a whole tab."""
        self.has_cached_pages = False
        """Whether the browser may show one of them again without asking the server."""
        self._patience, self._changed = options.settle_timeout, changed
        self._grace = max(self._patience / 3, _MIN_GRACE_SECONDS)
        """For decoration, and for a body that is still streaming after its headers."""
        self._deadlines: dict[Request | None, float] = {}
        """Under None, a navigation that has been asked for and has no request yet."""
        self._repeats: Counter[int] = Counter()
        self._polls: set[int] = set()
        if not options.offline:
            context.on("request", self._started)
            context.on("response", self._answered)
            context.on("requestfinished", self._ended)
            context.on("requestfailed", self._ended)

    @property
    def busy_until(self) -> float:
        return max(self._deadlines.values(), default=0)

    def begin_action(self, resume: bool) -> None:
        if not resume:
            self.unanswered.clear()
            self.arriving.clear()
        self._deadlines = dict.fromkeys(self.unanswered, time.time() + self._patience)
        self._repeats.clear()
        self.arrivals.clear()

    def forget(self) -> None:
        self.has_posted, self.posted_to = False, set()
        self.has_cached_pages = False
        self._polls.clear()

    def follow(self, cdp: CDPSession) -> None:
        """A page announces a navigation at once. On a busy machine its request can come late."""
        cdp.on("Page.frameRequestedNavigation", self._announced)
        for over in ("navigatedWithinDocument", "frameStoppedLoading", "frameDetached"):
            cdp.on(f"Page.{over}", lambda _: self._ended(None))

    def _announced(self, navigation: dict[str, str]) -> None:
        if navigation["disposition"] == "currentTab" and navigation["url"].startswith("http"):
            self._deadlines[None] = time.time() + self._grace
            self.events += 1

    def _started(self, request: Request) -> None:
        self.has_posted |= request.method not in ("GET", "HEAD", "OPTIONS")
        source = request.redirected_from
        if source and (source.method not in ("GET", "HEAD") or source.url in self.posted_to):
            self.posted_to.add(request.url)
        self.met_http_login |= without_credentials(request.url) != request.url
        kind = request.resource_type
        if kind in _ENDLESS_TYPES or (kind != "document" and self._is_poll(request)):
            return
        if kind in _DECORATIVE_TYPES:
            self._deadlines[request] = time.time() + self._grace
        else:
            self._deadlines[request] = time.time() + self._patience
            self.unanswered.add(request)
        if _is_page_request(request) and (page := _page_of(request)):
            self.arriving[request] = page
        if kind == "document":
            self._ended(None)
        self.events += 1

    def _is_poll(self, request: Request) -> bool:
        """The very same request, again and again with no action between."""
        key = hash((_CACHE_BUSTER.sub("", request.url), request.post_data_buffer))
        self._repeats[key] += 1
        if self._repeats[key] >= _POLL_REPEATS:
            self._polls.add(key)
        return key in self._polls

    def _answered(self, response: Response) -> None:
        request = response.request
        self.met_http_login |= "www-authenticate" in response.headers
        if request not in self._deadlines:
            return
        if request in self.arriving:
            self.last_page = response
            self.has_cached_pages |= bool(_FRESH.search(response.headers.get("cache-control", "")))
        self.unanswered.discard(request)
        if request.resource_type in ("fetch", "xhr"):
            self._deadlines[request] = min(self._deadlines[request], time.time() + self._grace)
        elif request in self.arriving and response.status not in range(300, 400):
            del self.arriving[request]
            self.arrivals.append(time.time())
            self._deadlines[request] = time.time() + self._patience
        self._changed.set()

    def _ended(self, request: Request | None) -> None:
        if request:
            self.unanswered.discard(request)
            self.arriving.pop(request, None)
        if self._deadlines.pop(request, None):
            self.events += 1
            self._changed.set()


class Outages:
    """Tells a site that is down from an address that the agent got wrong.

    A site of the episode's own is one that the task names, or one that has served a page already.
    When such a site stops answering, `fail` is called. Any other failure is shown to the agent.
    """

    def __init__(
        self,
        context: BrowserContext,
        options: SessionOptions,
        guard: SiteGuard,
        events: Events,
        fail: Callable[[str], None],
    ) -> None:
        self._named = (*options.sites, *(options.allowed_origins or ()))
        self._guard, self._events, self._fail = guard, events, fail
        self._check: asyncio.Task[None] | None = None
        self.forget()
        if not options.offline:
            context.on("response", self._answered)
            context.on("requestfailed", self._failed)

    def forget(self) -> None:
        self.statuses: dict[Page, str] = {}
        """The trouble with each tab's document, if it has any."""
        self._own: dict[str | None, str] = dict.fromkeys(map(origin_of, self._named), "")
        """For each site of the episode's own, a page that it has served."""

    async def checked(self) -> None:
        """Wait until it is known whether a failed request meant that its site is down."""
        if self._check:
            await self._check
            self._check = None

    def _answered(self, response: Response) -> None:
        request, origin = response.request, origin_of(response.url)
        status = f"HTTP {response.status} {response.status_text}".strip()
        if response.status in SITE_DOWN:
            self._suspect(request, f"{without_credentials(response.url)} answered {status}.")
        if _is_page_request(request):
            if page := _page_of(request):
                trouble = f"The server answered {status}." if response.status >= 400 else ""
                self.statuses[page] = trouble
            if origin and response.status not in SITE_DOWN and not self._own.get(origin):
                self._own[origin] = response.url if response.ok and request.method == "GET" else ""

    def _failed(self, request: Request) -> None:
        reason = network_error(request.failure or "")
        if reason in ("aborted", "http response code failure"):
            return
        message = f"Could not load {without_credentials(request.url)}: {reason}."
        if _is_page_request(request):
            self._events.problem = message
            if page := _page_of(request):
                self.statuses[page] = message
        if any(sign in reason for sign in _UNREACHABLE):
            self._suspect(request, message)

    def _suspect(self, request: Request, message: str) -> None:
        known_page = self._own.get(origin_of(request.url))
        if known_page is not None and _is_page_request(request):
            self._fail(f"{message} The site is down or still starting.")
        elif known_page and request.resource_type in _CARRIES_DATA and not self._check:
            # One endpoint can be broken for good on a healthy site, so a known page decides.
            self._check = detach(self._fail_if_down(known_page, message))

    async def _fail_if_down(self, url: str, message: str) -> None:
        try:
            down = (await self._guard.get(url, _CHECK_SECONDS, follow=False))[0] in SITE_DOWN
        except Error:
            down = True
        if down:
            self._fail(f"{message} The site is down.")
