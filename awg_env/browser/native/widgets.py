"""What all native controls are made of: cells on the screen, which answer the agent's actions."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from awg_env import actions
from awg_env.browser.input.devices import combination
from awg_env.browser.reading.frames import Box, Placement, Point
from awg_env.errors import ActionError

Size = tuple[int, int]

ROW = 24
"""The height of a line, in pixels."""
BAR = 6
"""The width of a scrollbar, as in native.js."""
_MIN_THUMB = 20
_KEY_OF = {"\n": "Enter", "\t": "Tab", "Space": " "}
_LEAVE_IT_OPEN = (
    *(actions.Hover, actions.HoverAt, actions.Wait, actions.Finish, actions.UserInput),
    actions.ChooseFile,
)


class Look(NamedTuple):
    """Colours are as in CSS."""

    fill: str = "transparent"
    ink: str = "#101010"
    edge: str = "transparent"
    bold: bool = False


PLAIN, FAINT, HEADING = Look(), Look(ink="#909090"), Look(bold=True)
CHOSEN, FRAME = Look("#1967d2", "white"), Look("white", edge="#767676")


@dataclass(frozen=True)
class Cell:
    """A box with a line of text, which is centred unless it has an `indent`."""

    box: Box
    text: str = ""
    look: Look = PLAIN
    press: Callable[[], None] | None = field(default=None, compare=False)
    indent: float | None = None


def holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x < box[0] + box[2] and box[1] <= y < box[1] + box[3]


def text_width(text: str) -> int:
    """An estimate, so that the layout is the same under any fonts. Drawing makes the text fit."""
    return sum(13 if unicodedata.east_asian_width(each) in "WF" else 7 for each in text)


@dataclass(frozen=True)
class Scrollbar:
    """It lies over its pane's edge, and so changes no layout."""

    box: Box
    sideways: bool
    offset: float
    room: float
    """The greatest offset."""
    size: float
    """How much of the content shows at once."""

    @property
    def thumb(self) -> Box:
        x, y, width, height = self.box
        start, length = self._travel * self.offset / self.room, self._track - self._travel
        return (x + start, y, length, height) if self.sideways else (x, y + start, width, length)

    @property
    def _track(self) -> float:
        return self.box[2 if self.sideways else 3]

    @property
    def _travel(self) -> float:
        thumb = max(self._track * self.size / (self.size + self.room), _MIN_THUMB)
        return max(self._track - thumb, 1)

    def offset_after(self, action: actions.Action) -> float | None:
        """Where the action scrolls to. None if it is not aimed at this bar."""
        aimed = actions.ClickAt | actions.DoubleClickAt | actions.DragTo
        if not (isinstance(action, aimed) and holds(self.box, action.x, action.y)):
            return None
        axis, start, moved = int(not self.sideways), (action.x, action.y), 0.0
        if not holds(self.thumb, *start):
            moved = self.size * (0.875 if start[axis] > self.thumb[axis] else -0.875)
        elif isinstance(action, actions.DragTo):
            moved = ((action.to_x, action.to_y)[axis] - start[axis]) * self.room / self._travel
        return min(max(self.offset + moved, 0), self.room)


class Popup:
    """Opens beside its `anchor`. A subclass has a `layout`, and takes a `key`."""

    padding = 8
    refusal = ""
    """If set, the page gets nothing while this is open, and the agent is told so."""

    def __init__(self, anchor: Box, screen: Size) -> None:
        self.anchor, self.screen = anchor, screen
        self.is_open = True
        self.value: str | None = None
        """What has been chosen so far."""

    def layout(self) -> list[Cell]:
        """The cells, measured from the popup's own corner."""
        raise NotImplementedError

    def key(self, name: str) -> bool:
        """Take a character, or a key such as `Enter`. False leaves it to the page."""
        return False

    def close(self, value: str | None = None) -> None:
        self.is_open, self.value = False, self.value if value is None else value

    def dismiss(self) -> None:
        """The agent has turned to the page."""
        self.close()

    def placed(self) -> tuple[Placement, list[Cell]]:
        """The cells on the screen, with a frame first. What would not fit there is made smaller."""
        cells, edge = self.layout(), self.padding
        width, height = (max(c.box[n] + c.box[n + 2] for c in cells) + 2 * edge for n in (0, 1))
        (right, bottom), (x, y, _, own) = self.screen, self.anchor
        scale = min(1, right / width, bottom / height)
        is_below = y + own + height * scale <= bottom or y < height * scale
        left = max(min(x, right - width * scale), 0)
        top = max(min(y + own if is_below else y - height * scale, bottom - height * scale), 0)
        place = Placement(int(left) + edge * scale, int(top) + edge * scale, scale)
        cells.insert(0, Cell((-edge, -edge, width, height), look=FRAME))
        return place, [replace(cell, box=place.box(*cell.box)) for cell in cells]

    def take(self, action: actions.Action) -> actions.Action | None:
        """Answer an action, and return what is left of it for the page."""
        left: actions.Action | None = action
        point = (getattr(action, "x", -1), getattr(action, "y", -1))
        if isinstance(action, actions.TypeText):
            text = action.content.replace("\r\n", "\n")
            taken = next((n for n, each in enumerate(text) if not self._takes(each)), len(text))
            left = actions.TypeText(text[taken:]) if text[taken:] else None
        elif isinstance(action, actions.PressKey):
            left = None if self._takes("+".join(combination(action.key))) else action
        elif holds(self.placed()[1][0].box, *point):
            self.mouse(action, point)
            left = None
        if left and self.is_open and not isinstance(left, _LEAVE_IT_OPEN):
            if self.refusal:
                raise ActionError(self.refusal)
            self.dismiss()
        return left

    def _takes(self, key: str) -> bool:
        return self.is_open and self.key(_KEY_OF.get(key, key))

    def mouse(self, action: actions.Action, point: Point) -> None:
        presses = [c.press for c in self.placed()[1] if c.press and holds(c.box, *point)]
        if presses and isinstance(action, actions.ClickAt | actions.DoubleClickAt):
            presses[-1]()


@dataclass
class Line:
    """A popup's text field. Its text starts selected, so typing replaces it."""

    text: str
    is_selected: bool = True

    def key(self, name: str) -> None:
        if name == "Backspace" or len(name) == 1:
            kept = "" if self.is_selected else self.text
            self.text = kept + name if len(name) == 1 else kept[:-1]
        self.is_selected = name in ("Control+a", "Meta+a")

    def cell(self, box: Box) -> Cell:
        text = self.text if self.is_selected and self.text else f"{self.text}|"
        look = Look("#c6dafc" if text == self.text else "white", edge=CHOSEN.fill)
        return Cell(box, text[-int(box[2] // 7) :], look, indent=4)
