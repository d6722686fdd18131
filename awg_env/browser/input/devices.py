"""The mouse and the keyboard, as real input events.

The events of one gesture are sent together without waiting in between. The browser keeps their
order, so a click costs one round trip and not three.
"""

import asyncio
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from playwright.async_api import CDPSession, Page

from awg_env.browser.reading.frames import Point
from awg_env.errors import ActionError

Event = tuple[str, dict[str, Any]]
Rest = Callable[[], Awaitable[None]]
"""Waits until the page has done what the input so far set going."""

MAX_KEYSTROKES = 200
"""Of a longer text, all but the end is inserted at once, as a paste would be."""
_DRAG_STEPS = 8
_DRAG_RESTS = 2
_DRAG_REST_SECONDS = 0.06
"""A browser tells a page every 50 ms where a drag rests, and libraries look as often."""
_INSERTION = re.compile(r"(?:\n?[^\n]{1,2000}|\n){1,50}")
"""Chromium takes quadratic time over the line breaks of one insertion."""

MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_SHORTCUT_MODIFIER = MODIFIERS["Meta" if sys.platform == "darwin" else "Control"]
_SHIFT = MODIFIERS["Shift"]
_ARROWS = ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown")
_KEY_NAMES = (
    *(*MODIFIERS, *_ARROWS, "PageUp", "PageDown", *(f"F{number}" for number in range(1, 13))),
    *("Enter", "Escape", "Tab", "Space", "Backspace", "Delete", "Insert", "Home", "End"),
)
_KEYS = {alias.lower(): name for name in _KEY_NAMES for alias in (name, name.removeprefix("Arrow"))}
_KEYS |= {"ctrl": "Control", "option": "Alt", "esc": "Escape", "del": "Delete"}
_KEYS |= {"return": "Enter", "kpenter": "Enter", "pgup": "PageUp", "pgdn": "PageDown"}
_KEYS |= dict.fromkeys(("cmd", "command", "super", "win"), "Meta")
_KEYS |= {"plus": "+", "minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/"}

# Legacy key codes, which many pages still read: each row is one key of a US keyboard.
_NAMED_KEYS = {"Enter": 13, "Backspace": 8, "Tab": 9, "Shift": 16, "Escape": 27, "End": 35}
_NAMED_KEYS |= {name: code for code, name in enumerate(_ARROWS, 37)}
_SYMBOL_KEYS = {
    " ": ("Space", 32),
    ";:": ("Semicolon", 186),
    "=+": ("Equal", 187),
    ",<": ("Comma", 188),
    "-_": ("Minus", 189),
    ".>": ("Period", 190),
    "/?": ("Slash", 191),
    "`~": ("Backquote", 192),
    "[{": ("BracketLeft", 219),
    "\\|": ("Backslash", 220),
    "]}": ("BracketRight", 221),
    "'\"": ("Quote", 222),
    **{f"{digit}{sign}": (f"Digit{digit}", 48 + digit) for digit, sign in enumerate(")!@#$%^&*(")},
    **{f"{chr(code + 32)}{chr(code)}": (f"Key{chr(code)}", code) for code in range(65, 91)},
}
_LAYOUT = {
    character: {"code": code, "windowsVirtualKeyCode": number, "modifiers": _SHIFT * shifted}
    for characters, (code, number) in _SYMBOL_KEYS.items()
    for shifted, character in enumerate(characters)
}


def _mouse(kind: str, point: Point, **extra: object) -> Event:
    return "Input.dispatchMouseEvent", {"type": kind, "x": point[0], "y": point[1], **extra}


def _stroke(key: dict[str, Any], **when_down: object) -> list[Event]:
    return [
        ("Input.dispatchKeyEvent", {"type": "keyDown", **key, **when_down}),
        ("Input.dispatchKeyEvent", {"type": "keyUp", **key}),
    ]


def move(point: Point) -> list[Event]:
    return [_mouse("mouseMoved", point)]


def click(
    point: Point, button: str = "left", counts: Sequence[int] = (1,), toggling: bool = False
) -> list[Event]:
    """`counts` has each click's place in its row, so that a double click is `(1, 2)`."""
    events = move(point)
    for count in counts:
        state = {"button": button, "clickCount": count, "modifiers": _SHORTCUT_MODIFIER * toggling}
        events.append(_mouse("mousePressed", point, buttons=1 if button == "left" else 2, **state))
        events.append(_mouse("mouseReleased", point, **state))
    return events


def wheel(point: Point, right: float, down: float) -> list[Event]:
    return [_mouse("mouseWheel", point, deltaX=right, deltaY=down)]


def press(name: str) -> list[Event]:
    key = {"key": name, "code": name, "windowsVirtualKeyCode": _NAMED_KEYS[name]}
    return _stroke(key, text="\r" if name == "Enter" else "")


def select_all() -> list[Event]:
    key = {"key": "a", **_LAYOUT["a"], "modifiers": _SHORTCUT_MODIFIER}
    return _stroke(key, commands=["selectAll"])


def _insertions(text: str) -> list[Event]:
    return [("Input.insertText", {"text": piece}) for piece in _INSERTION.findall(text)]


def to_end() -> list[Event]:
    key = {"key": "End", "code": "End", "windowsVirtualKeyCode": _NAMED_KEYS["End"]}
    return _stroke(key | {"modifiers": _SHORTCUT_MODIFIER}, commands=["moveToEndOfDocument"])


def paste(text: str) -> list[Event]:
    """Insert a text at the end of a field. In rich text, each piece misplaces the caret."""
    return [event for piece in _insertions(text) for event in (piece, *to_end())]


def is_bulky(event: Event) -> bool:
    """Whether the event inserts many lines, and so may keep the page busy by itself."""
    return bool(event[1].get("text", "").count("\n") > 1)


def keystrokes(text: str) -> list[Event]:
    """For a field. As keys, a line break could send its form and a tab would leave it."""
    events = _insertions(text[:-MAX_KEYSTROKES])
    for character in text[-MAX_KEYSTROKES:]:
        events += keys(character) if character.isprintable() else _insertions(character)
    return events


def keys(text: str) -> list[Event]:
    """A key for each character, for what hears nothing else."""
    events = []
    for character in text:
        name = {"\n": "Enter", "\t": "Tab"}.get(character)
        key = {"key": character, **_LAYOUT.get(character, {})}
        events += press(name) if name else _stroke(key, text=character)
    return events


def combination(text: str) -> list[str]:
    """The names of the keys in a text such as `ctrl+Page_Up`."""
    parts = map(str.strip, re.split(r"(?<=.)\+(?=.)", text.strip()))
    *modifiers, last = names = [_KEYS.get(part.lower().replace("_", ""), part) for part in parts]
    # Checked first, as Playwright would leave the modifiers of a failed press held down.
    if not set(modifiers) <= set(MODIFIERS) or not (last in _KEY_NAMES or last in _LAYOUT):
        raise ActionError(f"There is no key {text[:40]!r}. Write 'Enter' or 'Control+a'.")
    return names


class Devices:
    """One tab's mouse and keyboard."""

    def __init__(self, page: Page, cdp: CDPSession) -> None:
        self._page, self._cdp = page, cdp
        self.pointer: Point = (0, 0)
        self._held = 0

    async def send(self, events: list[Event]) -> None:
        for _, parameters in events:
            if "x" in parameters and self._held:
                parameters["modifiers"] = self._held
            if "x" in parameters and parameters["type"] != "mouseWheel":
                self.pointer = (parameters["x"], parameters["y"])
        sending = (self._cdp.send(*event) for event in events)
        for result in await asyncio.gather(*sending, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result

    async def press(self, key: str) -> None:
        """Press a key or a combination by name, in any letter case."""
        await self._page.keyboard.press("+".join(combination(key)))

    @asynccontextmanager
    async def holding(self, modifiers: Sequence[str]) -> AsyncIterator[None]:
        """Keep these keys down meanwhile."""
        self._held = sum(MODIFIERS[name] for name in set(modifiers))
        try:
            for name in modifiers:
                await self._page.keyboard.down(name)
            yield
        finally:
            self._held = 0
            for name in modifiers:
                await self._page.keyboard.up(name)

    async def drag(self, start: Point, end: Point, rest: Rest) -> None:
        """A list ignores the pointer while its rows slide, so each move waits for the page."""
        # Playwright's mouse also carries HTML drag and drop, which bare events do not.
        mouse = self._page.mouse
        await mouse.move(*start)
        await mouse.down()
        try:
            for step in range(1, _DRAG_STEPS + _DRAG_RESTS + 1):
                await rest()
                part = min(step / _DRAG_STEPS, 1)
                await mouse.move(*(a + (b - a) * part for a, b in zip(start, end, strict=True)))
                if part == 1:
                    await asyncio.sleep(_DRAG_REST_SECONDS)
            await rest()
        finally:
            self.pointer = end
            await mouse.up()
