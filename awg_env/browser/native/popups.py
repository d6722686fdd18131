"""The layout and the keys of each kind of popup."""

import colorsys
import re
import textwrap
from calendar import monthrange
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from awg_env import actions
from awg_env.browser.native.widgets import (
    BAR,
    CHOSEN,
    FAINT,
    FRAME,
    HEADING,
    PLAIN,
    ROW,
    Cell,
    Line,
    Look,
    Popup,
    Scrollbar,
    Size,
    text_width,
)
from awg_env.browser.reading.frames import Box, Point

_MAX_ROWS = 20
_MAX_LINES = 16
_MAX_TEXT_WIDTH = 420
_DAY = 28
_WEEK = 7 * _DAY
_ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}
_EPOCH, _FIRST, _LAST = datetime(1970, 1, 1), datetime(2, 1, 1), datetime(9998, 1, 1)


class Row(NamedTuple):
    """A line of a list. With no `value`, it cannot be chosen."""

    text: str
    value: str | None = None
    is_heading: bool = False
    is_grouped: bool = False


class Menu(Popup):
    """The list of a `<select>`. As in Chromium, closing it in any way chooses the marked row."""

    padding = 1

    def __init__(self, anchor: Box, screen: Size, rows: Sequence[Row], value: str | None) -> None:
        super().__init__(anchor, screen)
        self._rows, self._top, self._typed = rows, 0, ""
        room = max(anchor[1], screen[1] - anchor[1] - anchor[3]) - 2 * self.padding
        self._shown = min(len(rows), _MAX_ROWS, max(int(room // ROW), 3))
        widest = max(text_width(row.text) + 16 * row.is_grouped for row in rows) + 16
        self._width = min(max(widest, anchor[2] - 2), screen[0] - 2)
        self._usable = [n for n, row in enumerate(rows) if row.value is not None]
        self._marked = -1
        self._mark(next((n for n in self._usable if rows[n].value == value), -1))

    def _mark(self, index: int) -> None:
        self._marked = index
        self._top = max(min(self._top, index), index - self._shown + 1, 0)

    def _bar(self, box: Box) -> Scrollbar:
        return Scrollbar(box, False, self._top, len(self._rows) - self._shown, self._shown)

    @property
    def _track(self) -> Box | None:
        scrolls = len(self._rows) > self._shown
        return (self._width - BAR, 0, BAR, self._shown * ROW) if scrolls else None

    def layout(self) -> list[Cell]:
        cells = []
        for n, row in enumerate(self._rows[self._top : self._top + self._shown]):
            look = HEADING if row.is_heading else FAINT if row.value is None else PLAIN
            look = CHOSEN if self._top + n == self._marked else look
            press = None if row.value is None else partial(self.close, row.value)
            box = (0, n * ROW, self._width, ROW)
            cells.append(Cell(box, row.text, look, press, indent=20 if row.is_grouped else 4))
        if track := self._track:
            cells.append(Cell(track, look=Look("#ececec")))
            cells.append(Cell(self._bar(track).thumb, look=Look("#8b8b8b")))
        return cells

    def take(self, action: actions.Action) -> actions.Action | None:
        self._typed = ""
        return super().take(action)

    def mouse(self, action: actions.Action, point: Point) -> None:
        top = self._track and self._bar(self.placed()[0].box(*self._track)).offset_after(action)
        if isinstance(action, actions.ScrollAt):
            top = self._top + action.dy / ROW
        if top is None:
            super().mouse(action, point)
        else:
            self._top = min(max(round(top), 0), len(self._rows) - self._shown)

    def key(self, name: str) -> bool:
        usable, page, all_ = self._usable, self._shown - 1, len(self._rows)
        steps = {"ArrowDown": 1, "ArrowUp": -1, "PageDown": page, "PageUp": -page}
        steps |= {"End": all_, "Home": -all_}
        self._typed = self._typed + name.casefold() if len(name) == 1 else ""
        if name in ("Enter", "Tab", "Alt+ArrowUp", "Alt+ArrowDown"):
            Menu.dismiss(self)
        elif name == "Escape":
            self.dismiss()
        elif name in steps and usable:
            now = usable.index(self._marked) if self._marked in usable else -1
            self._mark(usable[min(max(now + steps[name], 0), len(usable) - 1)])
        elif self._typed:
            self._type_ahead()
        return True

    def _type_ahead(self) -> None:
        """The first letter looks from the row after the mark, so that it can be repeated."""
        found = [n for n in self._usable if self._rows[n].text.casefold().startswith(self._typed)]
        first = self._marked + (len(self._typed) == 1)
        self._mark(min(found, key=lambda n: (n < first, n), default=self._marked))

    def dismiss(self) -> None:
        self.close(self._rows[self._marked].value if self._marked >= 0 else None)


class Suggestions(Menu):
    """A `<datalist>`. Its field goes on getting the letters."""

    def key(self, name: str) -> bool:
        chooses = name == "Enter" and self._marked >= 0
        return (chooses or name in ("ArrowDown", "ArrowUp", "Escape")) and super().key(name)

    def dismiss(self) -> None:
        self.close()


class FileChooser(Menu):
    """Its `value` is a file's name, or nothing if it was cancelled."""

    refusal = "A file chooser is open. Choose a file, or press Escape."

    def __init__(self, screen: Size, names: Sequence[str]) -> None:
        title = Row("Choose a file" if names else "There are no files", is_heading=True)
        rows = [title, *(Row(name, name, is_grouped=True) for name in names), Row("Cancel", "")]
        super().__init__(((screen[0] - 300) / 2, 0, 300, ROW), screen, rows, None)

    def dismiss(self) -> None:
        self.close()


class _Picker(Popup):
    """Its field follows it while it is open. Escape first takes that back, and then closes it."""

    def __init__(self, anchor: Box, screen: Size, value: str) -> None:
        super().__init__(anchor, screen)
        self.value = self._initial = value

    def key(self, name: str) -> bool:
        if name == "Escape" and self.value != self._initial:
            self.value = self._initial
        elif name in ("Escape", "Enter"):
            self.close()
        return True


class TimePicker(_Picker):
    """For a date, a month, a week, a time, or a date with a time. `field` is from native.js."""

    def __init__(self, anchor: Box, screen: Size, field: Any, today: datetime) -> None:
        super().__init__(anchor, screen, field["value"])
        self._kind, self._months, self._weekdays = field["kind"], field["months"], field["weekdays"]
        defaults = zip(field["moments"], (today, _FIRST, _LAST), strict=True)
        at, self._min, self._max = (other if ms is None else _moment(ms) for ms, other in defaults)
        if self._kind == "time":
            self._min, self._max = _FIRST, _LAST
        self._today, self._at = today, min(max(at, self._min), self._max)

    def _written(self, at: datetime) -> str:
        text, (year, week, _) = at.isoformat(timespec="minutes"), at.isocalendar()
        parts = {"date": text[:10], "month": text[:7], "time": text[11:]}
        return (parts | {"week": f"{year:04}-W{week:02}"}).get(self._kind, text)

    def _allows(self, at: datetime) -> bool:
        low, day, high = (self._written(each)[:10] for each in (self._min, at, self._max))
        return self._kind == "time" or low <= day <= high

    def _set(self, at: datetime, by_mouse: bool = False) -> None:
        if self._allows(at):
            self._at, self.value = at, self._written(at)
            self.is_open = not by_mouse or "time" in self._kind

    def _turn(self, months: int) -> None:
        self._at = _later(self._at, months)

    def _cell(self, box: Box, text: str, at: datetime, is_faint: bool = False) -> Cell:
        look = FAINT if is_faint or not self._allows(at) else PLAIN
        if self._written(at) == self.value:
            look = CHOSEN
        return Cell(box, text, look, partial(self._set, at, True) if self._allows(at) else None)

    def layout(self) -> list[Cell]:
        if self._kind == "time":
            return self._clock(0)
        at, by_month = self._at, self._kind == "month"
        title = str(at.year) if by_month else f"{self._months[at.month - 1]} {at.year}"
        cells = [Cell((40, 0, _WEEK - 80, _DAY), title, HEADING)]
        turns = ((0, "«", -12), (20, "‹", -1), (_WEEK - 40, "›", 1), (_WEEK - 20, "»", 12))
        for x, sign, months in turns[:: 3 if by_month else 1]:
            cells.append(Cell((x, 0, 20, _DAY), sign, HEADING, partial(self._turn, months)))
        cells += self._year() if by_month else self._month()
        y, link = cells[-1].box[1] + _DAY, Look(ink=CHOSEN.fill)
        now = partial(self._set, datetime.combine(self._today, at.time()), True)
        cells.append(Cell((0, y, 56, _DAY), "Clear", link, partial(self.close, "")))
        cells.append(Cell((_WEEK - 56, y, 56, _DAY), "Today", link, now))
        return cells + (self._clock(_WEEK + 12) if "time" in self._kind else [])

    def _year(self) -> list[Cell]:
        boxes = _grid(0, _DAY, _WEEK / 3, _DAY, 3, 12)
        months = (self._at.replace(month=n + 1, day=1) for n in range(12))
        return list(map(self._cell, boxes, self._months, months))

    def _month(self) -> list[Cell]:
        first = self._at.replace(day=1)
        first -= timedelta(first.isoweekday() % 7)
        cells = list(map(Cell, _grid(0, _DAY, _DAY, _DAY, 7, 7), self._weekdays))
        for n, box in enumerate(_grid(0, 2 * _DAY, _DAY, _DAY, 7, 42)):
            day = first + timedelta(n)
            cells.append(self._cell(box, str(day.day), day, day.month != self._at.month))
        return cells

    def _clock(self, x: int) -> list[Cell]:
        cells = [Cell((x, 0, 252, ROW), "Hour", HEADING)]
        for n, box in enumerate(_grid(x, ROW, 42, ROW, 6, 24)):
            text = f"{n % 12 or 12} {'AP'[n // 12]}M"
            cells.append(self._cell(box, text, self._at.replace(hour=n)))
        cells.append(Cell((x, 5 * ROW, 252, ROW), "Minute", HEADING))
        for n, box in enumerate(_grid(x, 6 * ROW, 25.2, 20, 10, 60)):
            cells.append(self._cell(box, f"{n:02}", self._at.replace(minute=n)))
        return cells

    def key(self, name: str) -> bool:
        across, down = _ARROWS.get(name, (0, 0))
        if name in ("PageUp", "PageDown"):
            months = (12 if self._kind == "month" else 1) * (1 if name == "PageDown" else -1)
            self._set(_later(self._at, months))
        elif self._kind == "month" and name in _ARROWS:
            self._set(_later(self._at, across + 3 * down))
        elif name in _ARROWS or name == "Enter":
            days = timedelta(across * (7 if self._kind == "week" else 1) + 7 * down)
            step = timedelta(hours=down, minutes=across) if self._kind == "time" else days
            self._set(self._at + step)
        return super().key(name)


def _moment(milliseconds: float) -> datetime:
    return _EPOCH + min(max(timedelta(milliseconds=milliseconds), _FIRST - _EPOCH), _LAST - _EPOCH)


def _later(at: datetime, months: int) -> datetime:
    year, month = divmod(at.year * 12 + at.month - 1 + months, 12)
    year = min(max(year, _FIRST.year), _LAST.year)
    return at.replace(year, month + 1, min(at.day, monthrange(year, month + 1)[1]))


def _grid(x: float, y: float, width: float, height: float, across: int, count: int) -> list[Box]:
    return [(x + n % across * width, y + n // across * height, width, height) for n in range(count)]


class ColourPicker(_Picker):
    """Swatches, and a field that takes any colour as `#rrggbb`."""

    def __init__(self, anchor: Box, screen: Size, value: str) -> None:
        super().__init__(anchor, screen, value)
        self._line = Line(value)

    def _set(self, colour: str) -> None:
        self.value, self._line = colour, Line(colour)

    def layout(self) -> list[Cell]:
        levels = (0.9, 0.75, 0.5, 0.375, 0.25)
        shades = [colorsys.hls_to_rgb(hue / 12, level, 1) for level in levels for hue in range(12)]
        shades += [(grey / 11,) * 3 for grey in range(12)]
        cells = []
        for box, shade in zip(_grid(0, 0, 18, 18, 12, len(shades)), shades, strict=True):
            colour = "#" + bytes(round(part * 255) for part in shade).hex()
            cells.append(
                Cell(box, look=Look(colour, edge="white"), press=partial(self._set, colour))
            )
        sample = Cell((0, 116, 48, ROW), look=FRAME._replace(fill=str(self.value)))
        return [*cells, sample, self._line.cell((56, 116, 160, ROW))]

    def key(self, name: str) -> bool:
        self._line.key(name)
        if re.fullmatch("#?[0-9a-f]{6}", typed := self._line.text.lower()):
            self.value = f"#{typed[-6:]}"
        super().key(name)
        if name == "Escape":
            self._set(self._initial)
        return True


def _lines(text: str, width: float) -> list[Cell]:
    wrapped = []
    for line in text[:2000].splitlines():
        fitting = max(int(width * len(line) / (text_width(line) + 1)), 1)
        wrapped += textwrap.wrap(line, fitting + 1) or [""]
    shown = enumerate(wrapped[:_MAX_LINES] or [""])
    return [Cell((0, 18 * n, width, 18), line, indent=0) for n, line in shown]


class Tooltip(Popup):
    """An element's `title`, or what is wrong with a field."""

    padding = 3

    def __init__(self, anchor: Box, screen: Size, text: str) -> None:
        super().__init__(anchor, screen)
        self._text = text

    def layout(self) -> list[Cell]:
        return _lines(self._text, min(text_width(self._text), _MAX_TEXT_WIDTH, self.screen[0] - 6))

    def take(self, action: actions.Action) -> actions.Action:
        return action


class Alert(Popup):
    """A page's dialog. Its `value` is None if it was declined, and else a prompt's text."""

    padding = 14
    refusal = "A dialog is open. Call answer_dialog first."

    def __init__(self, screen: Size, kind: str, message: str, default: str) -> None:
        self._width = max(min(_MAX_TEXT_WIDTH, screen[0] - 2 * self.padding), 160)
        super().__init__(((screen[0] - self._width) / 2 - self.padding, 0, 0, 0), screen)
        self._kind, self._message, self._line = kind, message, Line(default)
        self._is_on_cancel = False

    def _accept(self) -> None:
        self.close(self._line.text)

    def layout(self) -> list[Cell]:
        cells, width = _lines(self._message, self._width), self._width
        if self._kind == "prompt":
            cells.append(self._line.cell((0, cells[-1].box[1] + ROW, width, ROW)))
        y, looks = cells[-1].box[1] + 36, (CHOSEN, FRAME)
        cells.append(Cell((width - 72, y, 72, 30), "OK", looks[self._is_on_cancel], self._accept))
        if self._kind != "alert":
            look = looks[not self._is_on_cancel]
            cells.append(Cell((width - 152, y, 72, 30), "Cancel", look, self.close))
        return cells

    def key(self, name: str) -> bool:
        presses = name == "Enter" or (name == " " and self._kind != "prompt")
        if name == "Escape" or (presses and self._is_on_cancel):
            self.close()
        elif presses:
            self._accept()
        elif name in ("Tab", "Shift+Tab"):
            self._is_on_cancel = self._kind != "alert" and not self._is_on_cancel
        elif self._kind == "prompt":
            self._line.key(name)
        else:
            return False
        return True
