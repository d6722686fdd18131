"""Entering a value in a field, an editor or a slider, and checking that it arrived."""

import re
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import DocumentGone, Frame, Placement
from awg_env.errors import ActionError

_EVENTS_IN_A_BATCH = 50
_MAX_QUOTED_CHARS = 300
_MAX_ARROW_PRESSES = 120
_MAX_DRAGS = 3
_TOO_LONG = "Typing took too long, and was stopped. Type a shorter text."


@dataclass
class Typist:
    """One `type_string` on one element: it types, reads back, and tries harder if it must.

    Args:
        device: The tab's mouse and keyboard.
        rest: Waits for the page.
        frame: The element's frame.
        name: The element's id.
        text: What the element is to hold.
        deadline: When to give up on a slow page, by `time.monotonic`.
    """

    device: devices.Devices
    rest: devices.Rest
    frame: Frame
    name: str
    text: str
    deadline: float
    masked: bool = False
    """Whether the field that got the text hides it."""
    _kind: str = "field"
    """What has the keys: see typing.js."""
    _goal: float | None = None

    async def enter(self, submit: bool) -> bool:
        """With `submit`, the focus is then held for an Enter. False if the page has gone."""
        plan, place = await self.frame.call_in_place("beginTyping", self.name, self.text)
        if plan and "slideTo" in plan:
            self._goal = plan["slideTo"]
            await self._slide(plan["slideTo"], place)
        elif plan:
            await self.device.send(devices.click(place.point(**plan["point"])))
            if not plan["isField"]:
                await self.rest()  # The click may open one.
            receiver = await self._focus()
            try:
                await self._replace(receiver)
                await self.frame.call("endTyping", self.text, submit)
            except DocumentGone:
                return False
        return True

    async def _focus(self) -> Any:
        receiver = await self.frame.call("takeFocus")
        self._kind, self.masked = receiver["kind"], receiver["masked"]
        if not receiver["multiline"]:
            self.text = " ".join(self.text.splitlines())
        return receiver

    async def _replace(self, receiver: Any) -> None:
        await self._type(receiver)
        if self._kind == "editor":
            return  # Its own select-all and paste are all that there is to try.
        held = await self._read()
        if held["interrupted"] and not (self._is_right(held) or held["isSpread"]):
            await self._type(receiver := await self._focus())
            held = await self._read()
        for remedy in (self._erase_by_keys, self._overwrite):
            if self._keeps(receiver["old"], held):
                await remedy(held)
                held = await self._read()
        if held["lost"] and (held["text"] is None or not self._is_right(held)):
            raise ActionError(f"The page took the focus from {self.name}, so not all was typed.")
        if receiver["multiline"] and held["isNative"] and self.text and not self._is_right(held):
            await self._send(devices.select_all())
            await self._paste(self.text)

    async def _type(self, receiver: Any) -> None:
        if self._kind == "keys":
            erasing = receiver["unsent"] or bool(receiver["old"].strip() and not self.text)
            await self._send(devices.press("Backspace") * erasing + devices.keys(self.text[:1]))
            await self.rest()  # A cell opens its field at the first key.
            receiver = await self._focus()
        if self._kind == "keys":
            await self._write(self.text[1:])
            await self.rest()
        else:
            clearing = devices.select_all() + ([] if self.text else devices.press("Backspace"))
            await self._send([] if receiver["isEmpty"] else clearing)
            await self._write(self.text)

    async def _write(self, text: str) -> None:
        """Editors answer single keys by closing brackets and indenting, but leave a paste alone."""
        if self._kind == "keys" or not text:
            await self._send(devices.keys(text))
        elif self._kind == "editor" or "\n" in text:
            await self._paste(text)
        else:
            await self._send(devices.keystrokes(text))

    async def _paste(self, text: str) -> None:
        if await self.frame.call("offerPaste", text):
            # Counters of characters often wait for a key to go up.
            return await self._send(devices.press("Shift"))
        # An editor may have taken the text without saying so.
        again = devices.select_all() if self._kind == "editor" else []
        return await self._send(again + devices.paste(text))

    def _keeps(self, old: str, held: Any) -> bool:
        """Whether the page has kept some of the old text, and not just reworded the new."""
        if not old.strip() or self._is_right(held) or held["isSpread"]:
            return False
        before, now, wanted = (_letters(text) for text in (old, held["text"], self.text))
        return now != wanted and (before in now or len(now) > len(wanted))

    async def _erase_by_keys(self, held: Any) -> None:
        if len(held["text"]) <= devices.MAX_KEYSTROKES:
            to_end = devices.to_end() if self._kind == "field" else []
            await self._send(to_end + devices.press("Backspace") * len(held["text"]))
            if (await self._read())["text"] != held["text"]:
                await self._write(self.text)

    async def _overwrite(self, held: Any) -> None:
        """Not where the page takes every key itself, since a person could not do it there."""
        if self._kind == "field" and held["isNative"]:
            await self.frame.call("overwrite", self.text[:1])
            await self._write(self.text[1:])

    async def _send(self, events: list[devices.Event]) -> None:
        await _send_by(self.deadline, self.device, events)

    async def _slide(self, goal: float, place: Placement) -> None:
        """Arrow keys are exact. A drag serves where they do nothing, or would take too long."""
        slider = await self._nudge(goal)
        scale = 1.0
        for _ in range(_MAX_DRAGS):
            if (start := slider["value"]) in (goal, None):
                return
            thumb, (across, down), units = slider["thumb"], slider["unit"], (goal - start) * scale
            end = place.point(thumb["x"] + across * units, thumb["y"] + down * units)
            await self.device.drag(place.point(**thumb), end, self.rest)
            moved = (await self.frame.call("readSlider", self.name))["value"] - start
            slider = await self._nudge(goal)
            if not moved:
                return
            # A thumb states its own range, which is less than the track's if it has a neighbour.
            scale = units / moved

    async def _nudge(self, goal: float) -> Any:
        before = await self.frame.call("readSlider", self.name)
        if before["value"] in (goal, None):
            return before
        keys = ["ArrowUp", "ArrowDown"] if before["unit"][1] else ["ArrowRight", "ArrowLeft"]
        onward, back = keys if goal > before["value"] else reversed(keys)
        await self.device.send(devices.press(onward))
        after = await self.frame.call("readSlider", self.name)
        step = after["value"] - before["value"]
        presses = round((goal - after["value"]) / step) if step else 0
        if not 0 < abs(presses) <= _MAX_ARROW_PRESSES:
            return after
        await self._send(devices.press(onward if presses > 0 else back) * abs(presses))
        return await self.frame.call("readSlider", self.name)

    async def _read(self) -> Any:
        if self._kind == "editor":
            await self.device.send(devices.select_all())
        held = await self.frame.call("readBack")
        if self._kind == "editor":
            await self.device.send(devices.press("ArrowRight"))
        self.masked |= held["masked"]
        return held

    def _is_right(self, held: Any) -> bool:
        """Also if that cannot be told."""
        if held["text"] is None or held["text"].replace("\r\n", "\n") == self.text:
            return True
        return not held["exact"] and _lines(held["text"]) == _lines(self.text)

    async def mismatch(self) -> str:
        """A note on what the element holds, if that is not what was asked for."""
        if self._goal is not None:
            value = (await self.frame.call("readSlider", self.name))["value"]
            return "" if value in (self._goal, None) else f"The slider is at {value:g}."
        if self._is_right(held := await self._read()):
            return ""
        text = held["text"]
        if not text.strip():
            return "The field is now empty."
        if self.masked:
            return f"The field now holds {len(text)} characters, which are not those typed."
        if len(text) > _MAX_QUOTED_CHARS:
            return f'The field now holds {len(text)} characters: "{text[:_MAX_QUOTED_CHARS]}…"'
        return f'The field now holds "{text if held["exact"] else text.strip()}".'


@dataclass
class Keyboard:
    """One `type_text`: keys for whatever has the focus. The arguments are those of `Typist`."""

    device: devices.Devices
    rest: devices.Rest
    frame: Frame
    deadline: float
    masked: bool = False

    async def write(self, text: str) -> None:
        for piece in filter(None, re.split(r"([\n\t])", text)):
            if time.monotonic() > self.deadline:
                raise ActionError(_TOO_LONG)
            if piece not in "\n\t":
                await self._write_line(piece)
                continue
            stays = piece == "\n" and (await self._receiver())["multiline"]
            await self.device.send(devices.keys(piece))
            if not stays:
                await self.rest()  # The key may move the focus, or lead to another page.

    async def _write_line(self, line: str) -> None:
        receiver = await self._receiver()
        if receiver["trouble"]:
            raise ActionError(f"{receiver['trouble']} Typing stopped there.")
        self.masked |= receiver["masked"]
        keys = devices.keystrokes(line) if receiver["isField"] else devices.keys(line)
        await _send_by(self.deadline, self.device, keys)

    async def _receiver(self) -> Any:
        """A frame's ancestors have the focus too, so the last answer is the one."""
        answers = [await frame.call("focusedReceiver") for frame in self.frame.family()]
        return [answer for answer in answers if answer][-1]


async def choose_by_key(device: devices.Devices, frame: Frame, key: str) -> None:
    """Take the last step to a select's option: see `planChoice` in selects.js."""
    if sys.platform != "darwin":
        await device.send(devices.press(key))
    await unless_navigated(frame, "finishSelecting")


async def unless_navigated(frame: Frame, method: str, *args: object) -> Any:
    """Finish an action, unless its input has already led to another page."""
    with suppress(DocumentGone):
        return await frame.call(method, *args)


async def _send_by(deadline: float, device: devices.Devices, events: list[devices.Event]) -> None:
    """Send in batches, so that a text which takes too long costs a step and not the episode."""
    batch: list[devices.Event] = []
    for event in events:
        full = len(batch) >= _EVENTS_IN_A_BATCH and event[1].get("type") != "keyUp"
        if full or (batch and devices.is_bulky(batch[-1])):
            await device.send(batch)
            batch = []
            if time.monotonic() > deadline:
                raise ActionError(_TOO_LONG)
        batch.append(event)
    await device.send(batch)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _lines(text: str) -> list[list[str]]:
    """Rich text has no fixed number of spaces, or of breaks between paragraphs."""
    return [line.split() for line in text.splitlines() if line.strip()]
