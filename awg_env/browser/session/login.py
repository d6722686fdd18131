"""Logging in through a site's own form, in a context that is thrown away."""

from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import quote

from playwright.async_api import Locator, Page, Response
from playwright.async_api import TimeoutError as PlaywrightTimeout

from awg_env.browser.session.options import SessionOptions
from awg_env.browser.session.session import Session
from awg_env.errors import AwgError, EnvFault

StorageState = dict[str, Any]

_FORM_TIMEOUT_MS = 10_000
_PAGE_TIMEOUT_MS = 60_000
_LOGIN_SECONDS = 200
_ALERTS = "[role=alert], [class*=error], [class*=danger]"
_TEXT_FIELDS_BEFORE = "xpath=preceding::input[not(@type) or contains('text email tel', @type)]"


class LoginRefused(AwgError):
    """The site is up, but it shows no such form or does not accept the account."""


@dataclass(frozen=True)
class Control:
    """How to find one control of a form."""

    by: Literal["css", "label", "exact_label", "placeholder", "test_id", "button"]
    text: str


@dataclass(frozen=True)
class LoginForm:
    """A site's form, and a page that tells whether a session is live. Paths extend the site's URL.

    A session is live if the page at `check_path` holds `check_text` or, where that is empty, if it
    does not redirect. `{username}` in `check_path` stands for the account's name.

    Most forms need only `path`. The user's name then goes into the text field before the password
    field, Enter sends them, and a session is live if no password is asked for afterwards.
    """

    path: str
    username: Control | None = None
    password: Control = Control("css", "input[type=password]")
    submit: Control | None = None
    check_path: str = ""
    check_text: str = ""

    def check_url(self, site_url: str, username: str) -> str:
        return site_url + self.check_path.replace("{username}", quote(username, safe=""))


async def log_in(
    site_url: str, form: LoginForm, username: str, password: str, options: SessionOptions
) -> StorageState:
    """The cookies and storage of a new session, once the site has shown that it is live."""
    session = await Session.open(replace(options, storage_state=None, har_path=None))

    async def attempt() -> StorageState:
        page = session.tab.page
        session.guard.claim(site_url)
        await _submit(session, site_url + form.path, form, username, password)
        if not await _is_live(page, form, form.check_url(site_url, username)):
            alerts = await page.locator(_ALERTS).filter(visible=True).all_inner_texts()
            said = f' It said: "{" ".join(alerts[0].split())[:200]}"' if alerts else ""
            raise LoginRefused(f"{site_url} refused the login of {username}.{said}")
        return await session.storage_state()

    try:
        return await session.bounded(attempt(), _LOGIN_SECONDS)
    except EnvFault as fault:
        # Not chained: Playwright's own message repeats what was typed.
        raise EnvFault(f"Cannot log in to {site_url}. {fault}") from None
    finally:
        await session.close()


async def _submit(
    session: Session, url: str, form: LoginForm, username: str, password: str
) -> None:
    page = session.tab.page
    if (status := await _load(page, url)) >= 400:
        raise LoginRefused(f"The login page {url} answered {status}.")
    secret = await _find(page, form.password)
    before = secret.locator(_TEXT_FIELDS_BEFORE).filter(visible=True).last
    await (await _find(page, form.username) if form.username else before).fill(username)
    await secret.fill(password)
    if not form.submit:
        session.begin_action()
        await secret.press("Enter")
        await session.settle()
        return
    submit = await _find(page, form.submit)
    async with page.expect_navigation(wait_until="commit", timeout=_PAGE_TIMEOUT_MS) as navigation:
        await submit.click(timeout=_PAGE_TIMEOUT_MS)
    _require_up(await navigation.value)


async def _is_live(page: Page, form: LoginForm, url: str) -> bool:
    if not form.check_path:
        return not await _visible(page, form.password).count()
    if await _load(page, url) >= 400:
        return False
    return form.check_text in await page.content() if form.check_text else page.url == url


async def _load(page: Page, url: str) -> int:
    return _require_up(await page.goto(url, timeout=_PAGE_TIMEOUT_MS))


def _require_up(response: Response | None) -> int:
    if response is not None and (response.status >= 500 or response.status == 429):
        raise EnvFault(
            f"{response.url} answered {response.status}. The site may still be starting."
        )
    return response.status if response else 200


def _visible(page: Page, control: Control) -> Locator:
    match control.by:
        case "css":
            candidates = page.locator(control.text)
        case "label" | "exact_label":
            candidates = page.get_by_label(control.text, exact=control.by == "exact_label")
        case "placeholder":
            candidates = page.get_by_placeholder(control.text)
        case "test_id":
            candidates = page.get_by_test_id(control.text)
        case "button":
            candidates = page.get_by_role("button", name=control.text)
    # Magento keeps a second, hidden login form in every page.
    return candidates.filter(visible=True)


async def _find(page: Page, control: Control) -> Locator:
    found = _visible(page, control).first
    try:
        await found.wait_for(timeout=_FORM_TIMEOUT_MS)
    except PlaywrightTimeout:
        raise LoginRefused(
            f"{page.url} shows no login form: nothing has the {control.by} {control.text!r}."
        ) from None
    return found
