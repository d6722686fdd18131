"""Which native controls are on the screen, and what an action on one of them does to the page."""

from datetime import datetime
from typing import Any, NamedTuple

from awg_env import actions
from awg_env.browser.input import devices
from awg_env.browser.input.fields import choose_by_key, unless_navigated
from awg_env.browser.native import popups
from awg_env.browser.native.widgets import Cell, Popup, Scrollbar, holds
from awg_env.browser.reading.capture import Capture, Target
from awg_env.browser.reading.frames import Box, Frame
from awg_env.browser.session.session import Session
from awg_env.errors import ActionError
from awg_env.page import Node

_CLOSING_TRIES = 3
_CLICKS = (actions.Click, actions.ClickAt, actions.DoubleClick, actions.DoubleClickAt)
_TODAY = "(now => [now.getFullYear(), now.getMonth() + 1, now.getDate()])(new Date())"


class _Owner(NamedTuple):
    """A popup's control, as far as a change to it calls for a new popup."""

    frame: Frame
    box: Box
    rows: object


class Layer:
    """Lies over the tab in front, and gets each action before the page does."""

    def __init__(self, session: Session, chooses_files: bool) -> None:
        self.is_steady = False
        """Whether a screenshot from before the last look is as good as one from after it."""
        self.scrollbars: dict[Scrollbar, tuple[Frame, int]] = {}
        """With the frame of each, and its pane's number there."""
        self._session, self._chooses_files = session, chooses_files
        session.tab.chooser = None  # A page that is kept may have one from the last episode.
        self._popup: Popup | None = None
        self._owner: _Owner | None = None
        self._alert: tuple[object, popups.Alert] | None = None
        self._options: list[Cell] = []
        self._passed: actions.Action | None = None
        """What the page got of the latest action, until the next look."""

    @property
    def popup(self) -> Popup | None:
        if not (dialog := self._session.dialogs.current):
            return self._popup
        if not self._alert or self._alert[0] is not dialog:
            shown = (dialog.type, self._session.dialogs.message, dialog.default_value)
            self._alert = dialog, popups.Alert(self._session.options.viewport, *shown)
        return self._alert[1]

    def targets(self) -> dict[str, Target]:
        """The parts that can be clicked but have no id, such as a list's rows."""
        cells = [cell for cell in self.popup.placed()[1] if cell.press] if self.popup else []
        targets, frame = {}, self._session.tab.frame
        for number, cell in enumerate(cells or self._options):
            role, (x, y, width, height) = "button" if cell.indent is None else "option", cell.box
            node, point = Node(role, children=[cell.text]), (x + width / 2, y + height / 2)
            targets[f"#{number}"] = Target(node, role, cell.box, frame, point)
        return targets

    # Looking

    async def follow(self, capture: Capture) -> None:
        """Take in what each frame has said of its controls: see `describeNative` in native.js."""
        self.scrollbars, self._options, self.is_steady, wishes = {}, [], True, []
        for frame, place, report in capture.native:
            self.is_steady &= report["isSteady"]
            for number, box, *state in report["scrollbars"]:
                self.scrollbars[Scrollbar(place.box(*box), *state)] = frame, number
            for text, box in report["options"]:
                self._options.append(Cell(place.box(*box), text, indent=0))
            if wish := report["popup"]:
                wishes.append((_Owner(frame, place.box(*wish["box"]), wish.get("rows")), wish))
                if wish["isNew"]:
                    await self._close_original(frame)
        self._owner, self._popup = await self._front(wishes)
        self._passed = None

    async def _front(self, wishes: list[tuple[_Owner, Any]]) -> tuple[_Owner | None, Popup | None]:
        """The one popup that is open now, and its control."""
        session, popup = self._session, self._popup
        if session.tab.chooser and self._chooses_files:
            if not isinstance(popup, popups.FileChooser):
                popup = popups.FileChooser(session.options.viewport, list(session.files.known))
            return None, popup
        for owner, wish in sorted(wishes, key=lambda each: each[1]["kind"] == "tooltip"):
            if wish["kind"] == "tooltip":
                return None, popups.Tooltip(owner.box, session.options.viewport, wish["text"])
            if popup and owner == self._owner:
                return owner, popup
            has_changed = popup and self._owner and self._owner.frame is owner.frame
            if has_changed or self._opens(owner, wish):
                return owner, await self._build(owner.box, wish)
        return None, None

    def _opens(self, owner: _Owner, wish: Any) -> bool:
        action, pointer = self._passed, self._session.tab.devices.pointer
        if wish["kind"] != "datalist":
            # The click that closes a popup does not open it again.
            return wish["isNew"] and not (owner == self._owner and isinstance(action, _CLICKS))
        match action:
            case actions.TypeText(text):
                return not text.endswith(("\n", "\t"))
            case actions.TypeString(press_enter=pressed):
                return not pressed
            case actions.PressKey(key):
                *_, name = devices.combination(key)
                return len(name) == 1 or name in ("ArrowDown", "Backspace", "Delete")
        return isinstance(action, _CLICKS) and holds(owner.box, *pointer)

    async def _build(self, box: Box, wish: Any) -> Popup:
        screen, kind = self._session.options.viewport, wish["kind"]
        if kind == "color":
            return popups.ColourPicker(box, screen, wish["value"])
        if "rows" not in wish:
            # A task may have set the page's own calendar.
            today = datetime(*await self._session.tab.evaluate(_TODAY))
            return popups.TimePicker(box, screen, wish, today)
        rows = [popups.Row(*row) for row in wish["rows"]]
        if kind == "datalist":
            return popups.Suggestions(box, screen, rows, None)
        return popups.Menu(box, screen, rows, wish["value"])

    async def _close_original(self, frame: Frame) -> None:
        """Chromium's popup takes this key, so the page hears nothing."""
        self.is_steady = False
        for _ in range(_CLOSING_TRIES):
            await self._session.tab.devices.send(devices.press("Escape")[:1])
            if await frame.call("originalHasClosed"):
                return

    # Acting

    def answer(self, action: actions.Action) -> actions.AnswerDialog | None:
        """What an action on the open dialog comes to, once it has closed it."""
        alert = self.popup
        if not alert or (alert.take(action) and alert.is_open):
            raise ActionError(popups.Alert.refusal)
        return None if alert.is_open else actions.AnswerDialog(alert.value is not None, alert.value)

    async def take(self, action: actions.Action) -> actions.Action | None:
        """Give an action to what it is aimed at, and return what is left of it for the page."""
        left = await self._give(self._popup, action) if self._popup else action
        for bar, (frame, number) in self.scrollbars.items():
            if left and (offset := bar.offset_after(left)) is not None:
                left = await frame.call("scrollPane", number, bar.sideways, offset)
        self._passed = left
        return left

    async def _give(self, popup: Popup, action: actions.Action) -> actions.Action | None:
        before, left, tab = popup.value, popup.take(action), self._session.tab
        has_closed, value = not popup.is_open, popup.value
        self._popup = None if has_closed else popup
        if isinstance(popup, popups.FileChooser) and has_closed:
            await self._session.files.answer_chooser(tab, value or None)
        elif self._owner and value is not None and (has_closed or value != before):
            frame = self._owner.frame
            if key := await frame.call("pick", value, has_closed):
                await choose_by_key(tab.devices, frame, key)
            if isinstance(action, _CLICKS) and not left:
                await unless_navigated(frame, "endClickInList")
        return left
