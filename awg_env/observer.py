"""Turning what the browser sees into the parts of an observation."""

import asyncio
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from awg_env.browser import Session
from awg_env.browser.controller import Controller
from awg_env.browser.reading.capture import Capture, Target
from awg_env.browser.screen import Screen
from awg_env.observation.fields import format_position, format_tabs
from awg_env.observation.passwords import Passwords
from awg_env.page import Node, fit
from awg_env.page.formats import SHOWN_ID
from awg_env.page.ocr import read_picture
from awg_env.page.syntax import escape
from awg_env.page.tree import NOTICE, notice
from awg_env.settings import Settings
from awg_env.urls import without_credentials

_MAX_PICTURES_READ = 24
_SMALL_PANE_AREA = 250 * 250
_MAX_TITLE_CHARS = 80
_MAX_URL_CHARS = 4096
_MAX_ELEMENT_TEXT_CHARS = 200
_HUMAN_CHECK = re.compile(
    r"verify (that )?you('re| are) (a )?human|not a robot|人机验证|滑块验证|安全验证", re.IGNORECASE
)
_FLAGGED = {
    "cut": "The page is too large or too deep to be read whole.",
    "loading": "The page was still loading, and may be unfinished.",
    "login": "This page asks for a login. Without credentials, call user_input.",
    "captcha": "This page shows a CAPTCHA. Call user_input, so that a person can solve it.",
}
_MAX_DIALOG_CHARS = 2000


@dataclass(frozen=True)
class PageState:
    """The page at one moment."""

    html: str
    position: str
    tabs: str
    url: str
    targets: dict[str, Target]
    screenshot: NDArray[np.uint8] | None
    scrolls_a_small_pane: bool
    tree: Node
    """Before pruning."""
    lasting_html: str
    """Without a message that has gone again."""
    by_pixels: bool = False
    """Whether the agent goes by the screenshot."""

    def looks_like(self, other: "PageState") -> bool:
        parts = ("lasting_html", "position", "tabs", "url")
        if self.by_pixels and not np.array_equal(self.screenshot, other.screenshot):  # type: ignore[arg-type]
            return False
        return all(getattr(self, part) == getattr(other, part) for part in parts)

    def elements(self) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "tag": target.node.tag,
                "role": target.role,
                "text": target.node.text[:_MAX_ELEMENT_TEXT_CHARS],
                "box": [round(side, 1) for side in target.box],
                "point": target.point and [round(axis, 1) for axis in target.point],
            }
            for name, target in self.targets.items()
        }


class Observer:
    """Reads the tab in front, and puts the environment's own notices before the page."""

    def __init__(
        self, session: Session, controller: Controller, settings: Settings, passwords: Passwords
    ) -> None:
        self._session, self._controller, self._settings = session, controller, settings
        self._passwords = passwords
        self._last_tree: Node | None = None
        self._screen = Screen(session, controller.native)

    async def look(self) -> PageState:
        session, settings = self._session, self._settings
        self._screen.refresh(at_once=settings.screenshot)
        capture = await self._controller.observe()
        if capture.pictures:
            await self._read_pictures(capture, await self._screen.page())
        remarks = _about_the_page(session, capture)
        remarks += await _about_files(session, capture, settings.max_html_chars // 3)
        if self._last_tree is None:  # At the reset, no line of the history can carry them.
            remarks += [notice("event", note) for note in session.events.take_notes()]
        html = lasting_html = self._fit(remarks, capture.tree)
        if message := self._vanished_message(capture.tree):
            session.events.note(message)
            html = self._fit([*remarks, notice("event", message)], capture.tree)
        shown = (name for name in SHOWN_ID.findall(html) if name in capture.targets)
        targets = {name: capture.targets[name] for name in shown}
        hide = self._passwords.hide
        titles = [escape(" ".join(hide(t.title).split())[:_MAX_TITLE_CHARS]) for t in session.tabs]
        url = session.tab.attempted_url if capture.url.startswith("chrome-error:") else capture.url
        state = PageState(
            html,
            format_position(*capture.position),
            format_tabs(titles, session.tabs.index(session.tab)),
            hide(without_credentials(url))[:_MAX_URL_CHARS],
            targets,
            None,
            0 < capture.pane_area < _SMALL_PANE_AREA,
            capture.tree,
            lasting_html,
        )
        return await self._with_screen(state)

    def _vanished_message(self, tree: Node) -> str:
        """Tells of text that came and went since the last look."""
        settler, last, self._last_tree = self._session.settler, self._last_tree, tree
        texts, settler.messages = dict.fromkeys(map(self._passwords.hide, settler.messages)), []
        if not (texts and last):
            return ""
        # A style sheet can change the case of what the page shows.
        known = f"{last.text}\n{tree.text}".casefold()
        message = " ".join(text for text in texts if text.casefold() not in known)
        return message and f'The page briefly showed "{message}"'

    async def behind_dialog(self, last: PageState) -> PageState:
        """An open dialog stops the page, so it is shown as it last was, with no ids."""
        if not (dialog := self._session.dialogs.current):
            return last
        notices = _about_a_dialog(dialog.type, self._session.dialogs.message, dialog.default_value)
        html = self._fit(notices, _without_ids(last.tree))
        return await self._with_screen(replace(last, html=html, lasting_html=html, targets={}))

    def _fit(self, remarks: list[Node], tree: Node) -> str:
        whole, settings = Node(children=[*remarks, tree]), self._settings
        self._passwords.hide_on(whole)
        return fit(whole, settings.max_html_chars, page_format=settings.page_format)

    async def _with_screen(self, state: PageState) -> PageState:
        if self._settings.screenshot:
            state = replace(state, screenshot=await self._pixels(state))
        if self._settings.action_set != "pixels":
            return state
        parts = self._controller.native.targets()
        return replace(state, targets=state.targets | parts, by_pixels=True)

    async def picture(self, state: PageState) -> NDArray[np.uint8]:
        self._screen.refresh()
        return await self._pixels(state)

    async def _pixels(self, state: PageState) -> NDArray[np.uint8]:
        marked = state.targets.items() if self._settings.draw_ids else ()
        return await self._screen.pixels({name: t.box for name, t in marked if name.isalpha()})

    async def _read_pictures(self, capture: Capture, screen: Image.Image) -> None:
        largest = sorted(capture.pictures, key=lambda found: -found[1][2] * found[1][3])
        # OCR must not run a healthy page into the step's time limit.
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self._settings.step_timeout / 3
        for node, (x, y, width, height) in largest[:_MAX_PICTURES_READ]:
            # A CAPTCHA is for a person to read.
            if loop.time() > deadline or "captcha" in capture.flags:
                break
            crop = screen.crop((round(x), round(y), round(x + width), round(y + height)))
            text = await asyncio.to_thread(read_picture, crop, self._settings.ocr_languages)
            if text and text != node.text:
                node.attrs["ocr"] = text


def _without_ids(node: Node) -> Node:
    children = [child if isinstance(child, str) else _without_ids(child) for child in node.children]
    return Node(node.tag, None, node.attrs, children)


def _about_the_page(session: Session, capture: Capture) -> list[Node]:
    flags = capture.flags | (set() if session.settler.at_rest else {"loading"})
    if not session.options.flag_walls:
        flags -= {"login", "captcha"}
    elif _HUMAN_CHECK.search(capture.tree.text):
        flags.add("captcha")
    notices = [notice(kind, text) for kind, text in _FLAGGED.items() if kind in flags]
    if trouble := session.outages.statuses.get(session.tab.page):
        notices.insert(0, notice("error", trouble))
    return notices


async def _about_files(session: Session, capture: Capture, max_chars: int) -> list[Node]:
    """The start of each new download and of each PDF in view, and where to read the whole."""
    documents = await session.files.read_downloads()
    documents += [await session.files.read_pdf(url, frame) for url, frame in capture.pdfs.items()]
    notices = []
    for document in dict.fromkeys(documents):
        attrs = {"kind": "file", "name": document.name}
        text = _on_one_line(document.text, max_chars // len(documents)) or document.trouble
        link = {"href": document.address} if document.text else {}
        notices.append(Node(NOTICE, attrs=attrs | link, children=[text]))
    if session.files.given:
        notices.append(notice("upload", f"You can upload: {', '.join(session.files.given)}"))
    return notices


def _about_a_dialog(kind: str, message: str, default: str) -> list[Node]:
    attrs = {"kind": "dialog", "type": kind} | ({"value": default[:200]} if default else {})
    call = "answer_dialog(True, text)" if kind == "prompt" else "answer_dialog(True)"
    return [
        Node(NOTICE, attrs=attrs, children=[_on_one_line(message, _MAX_DIALOG_CHARS)]),
        notice("dialog", f"Accept it with {call}, or decline it with answer_dialog(False)."),
    ]


def _on_one_line(text: str, max_chars: int) -> str:
    lines = (" ".join(line.split()) for line in text[:max_chars].splitlines())
    return " ↵ ".join(filter(None, lines)) + "…" * (len(text) > max_chars)
