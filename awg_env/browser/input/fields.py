"""Entering a value in a field, an editor or a slider, and checking that it arrived."""

import time
from dataclasses import dataclass
from typing import Any

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import Frame, Placement
from awg_env.errors import ActionError

_EVENTS_IN_A_BATCH = 50
_MAX_QUOTED_CHARS = 300
_MAX_ARROW_PRESSES = 120
_DRAG_STEPS = 4
_MAX_DRAGS = 3


@dataclass
class Typist:
    """One `type_string` on one element.

    Args:
        device: The tab's mouse and keyboard.
        frame: The element's frame.
        name: The element's id.
        text: What the element is to hold.
        deadline: When to give up on a slow page, by `time.monotonic`.
    """

    device: devices.Devices
    frame: Frame
    name: str
    text: str
    deadline: float
    masked: bool = False
    """Whether the field that got the text hides it."""
    _drawn: bool = False
    _goal: float | None = None

    async def enter(self, plan: dict[str, float] | None, place: Placement) -> list[devices.Event]:
        """Carry out what `beginTyping` planned. Returns the last keys, which are still to send."""
        if plan is None:
            return []
        if "slideTo" in plan:
            self._goal = plan["slideTo"]
            await self._slide(self._goal, place)
            return []
        await self.device.send(devices.click(place.point(**plan)))
        field = await self.frame.call("focusForTyping", self.name)
        self._drawn, self.masked = field["drawn"], field["masked"]
        if not field["multiline"]:
            self.text = " ".join(self.text.splitlines())
        if not (field["multiline"] and self.text):
            return await self._by_keys(field["empty"])
        # Editors answer single keys by closing brackets and indenting, but leave a paste alone.
        if not self._drawn and "\n" not in self.text:
            await self.device.send(await self._by_keys(empty=False))
            if not (await self.mismatch() and await self.frame.call("keepsFocus")):
                return []
        return await self._by_paste()

    async def _by_keys(self, empty: bool) -> list[devices.Event]:
        keys = [] if empty else devices.select_all()
        keys += devices.keystrokes(self.text) if self.text or empty else devices.press("Backspace")
        return await self._all_but_the_last(keys)

    async def _by_paste(self) -> list[devices.Event]:
        await self.device.send(devices.select_all())
        taken = await self.frame.call("offerPaste", self.text)
        # Counters of characters often wait for a key to go up.
        keys = devices.press("Shift") if taken else devices.paste(self.text)
        return await self._all_but_the_last(keys)

    async def _all_but_the_last(self, events: list[devices.Event]) -> list[devices.Event]:
        """Send in batches, so that a text which takes too long costs a step and not the episode."""
        batch: list[devices.Event] = []
        for event in events:
            full = len(batch) >= _EVENTS_IN_A_BATCH and event[1].get("type") != "keyUp"
            if full or (batch and devices.is_bulky(batch[-1])):
                await self.device.send(batch)
                batch = []
                if time.monotonic() > self.deadline:
                    raise ActionError("Typing took too long, and was stopped. Type a shorter text.")
            batch.append(event)
        return batch

    async def _slide(self, goal: float, place: Placement) -> None:
        """Arrow keys are exact. A drag serves where they do nothing, or would take too long."""
        slider = await self._nudge(goal)
        scale = 1.0
        for _ in range(_MAX_DRAGS):
            if (start := slider["value"]) in (goal, None):
                return
            thumb, (across, down), units = slider["thumb"], slider["unit"], (goal - start) * scale
            end = place.point(thumb["x"] + across * units, thumb["y"] + down * units)
            await self.device.drag(place.point(**thumb), end, _DRAG_STEPS)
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
        keystrokes = devices.press(onward if presses > 0 else back) * abs(presses)
        await self.device.send(await self._all_but_the_last(keystrokes))
        return await self.frame.call("readSlider", self.name)

    async def mismatch(self) -> str:
        """A note on what the element holds, if that is not what was asked for."""
        if self._goal is not None:
            value = (await self.frame.call("readSlider", self.name))["value"]
            return "" if value in (self._goal, None) else f"The slider is at {value:g}."
        if self._drawn:
            await self.device.send(devices.select_all())
        held = await self.frame.call("readBack")
        if self._drawn:
            await self.device.send(devices.press("ArrowRight"))
        if held is None:
            return ""
        text = held["text"].replace("\r\n", "\n")
        if text == self.text or (not held["exact"] and _lines(text) == _lines(self.text)):
            return ""
        if not text.strip():
            return "The field is now empty."
        if held.get("masked"):
            return f"The field now holds {len(text)} characters, which are not those typed."
        if len(text) > _MAX_QUOTED_CHARS:
            return f'The field now holds {len(text)} characters: "{text[:_MAX_QUOTED_CHARS]}…"'
        return f'The field now holds "{text if held["exact"] else text.strip()}".'


def _lines(text: str) -> list[list[str]]:
    """Rich text has no fixed number of spaces, or of breaks between paragraphs."""
    return [line.split() for line in text.splitlines() if line.strip()]
