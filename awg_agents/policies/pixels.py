"""Plays a policy that names elements by id through the pixel actions alone."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from awg_agents.policies.base import Reply
from awg_env import actions
from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action, read_comment
from awg_env.errors import ActionError
from awg_env.observation.fields import Info, Observation
from awg_env.observation.history import Entry, format_history, in_brief
from awg_env.observation.view import Element, PageView
from awg_env.page import Node
from awg_env.settings import Settings

Point: TypeAlias = tuple[int, int]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""

_AT_A_POINT: dict[type[Action], Callable[[int, int], Action]] = {
    actions.Click: actions.ClickAt,
    actions.DoubleClick: actions.DoubleClickAt,
    actions.RightClick: actions.RightClickAt,
    actions.Hover: actions.HoverAt,
}
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_SCROLLED_SHARE = 0.8
"""Of a pane's size. The rest may lie under a sticky bar, and must not be skipped."""
_MAX_WITHOUT_GESTURE = 5


class Screen(PageView):
    """An observation, with where its elements are drawn."""

    def __init__(self, observation: Observation, info: Info, size: Point) -> None:
        super().__init__(observation)
        self.whole: Box = (0, 0, *size)
        self.state = [observation[key] for key in ("html", "position", "tabs", "url")]  # type: ignore[literal-required]
        self._places: dict[str, Any] = info["elements"]

    def element(self, name: str) -> Element:
        for element in self.elements:
            if element.id == name:
                return element
        raise ActionError(f"There is no element {name} in view.")

    def box(self, name: str) -> Box:
        """The part of an element that is on the screen."""
        x, y, width, height = self._places[self.element(name).id]["box"]
        right, bottom = min(x + width, self.whole[2]), min(y + height, self.whole[3])
        if right <= max(x, 0) or bottom <= max(y, 0):
            raise ActionError(f"Element {name} is off the screen.")
        return max(x, 0), max(y, 0), right, bottom

    def point(self, name: str) -> Point:
        """Where a click lands on an element, and on none inside it."""
        box, (node, *inner) = self.box(name), self.element(name).node.walk()
        x, y = map(int, self._places[name].get("point") or self.clear_point(box, inner))
        if not ("at" in node.attrs or any(each.id for each in inner)):  # A shape fills no box.
            (left, top), (right, bottom) = _inside(box, 0.2, 0.2), _inside(box, 0.8, 0.8)
            if left <= x <= right and top <= y <= bottom:
                return _rounded(x, left, right), _rounded(y, top, bottom)
        return x, y

    def clear_point(self, box: Box, obstacles: list[Node]) -> Point:
        """The middle of a box, or else a point of it that none of these nodes takes up."""
        taken = [self._places[node.id]["box"] for node in obstacles if node.id]
        shares = (0.5, 0.25, 0.75, 0.05, 0.95)
        points = [_inside(box, across, down) for down in shares for across in shares]
        free = (
            (x, y)
            for x, y in points
            if not any(0 <= x - left <= w and 0 <= y - top <= h for left, top, w, h in taken)
        )
        return next(free, points[0])


def _inside(box: Box, across: float, down: float) -> Point:
    left, top, right, bottom = box
    return int(left + (right - left) * across), int(top + (bottom - top) * down)


def _rounded(value: int, low: int, high: int) -> int:
    """A round number where there is room, since a last digit is only noise to learn."""
    near = (round(value / unit) * unit for unit in (10, 5))
    return next((each for each in near if low <= each <= high), value)


def gestures(action: Action, look: Callable[[], Screen]) -> Iterator[Action]:
    """The pixel actions that do what `action` does. `look` gives the screen after the last one."""
    match action:
        case actions.Click() | actions.DoubleClick() | actions.RightClick() | actions.Hover():
            yield _AT_A_POINT[type(action)](*look().point(action.element_id))
        case actions.Drag(name, dx, dy):
            x, y = look().point(name)
            yield actions.DragTo(x, y, round(x + dx), round(y + dy))
        case actions.Upload(name, file_name):
            yield actions.ClickAt(*look().point(name))
            yield actions.ChooseFile(file_name)
        case actions.TypeString():
            yield from _typing(action, look())
        case actions.Select():
            yield from _choosing(action, look)
        case actions.ScrollPage(direction):
            screen = look()
            place = f"{screen.scrolled:g}/{screen.height:.1f}"
            panes = [node for node in screen.controls if node.attrs.get("scroll") == place]
            yield _scroll(screen, panes, direction)
        case actions.ScrollElement(name, direction):
            screen = look()
            yield _scroll(screen, screen.around(screen.element(name).node), direction)
        case _:
            yield action


def _scroll(screen: Screen, candidates: list[Node], direction: str) -> Action:
    """Turns the wheel over the first of these nodes that is a pane, or else over the document."""
    right, down = _DIRECTIONS[direction]
    mark = "scroll" if down else "scroll_x"
    pane = next((node for node in candidates if node.id and mark in node.attrs), screen.root)
    box = screen.box(pane.id) if pane.id else screen.whole
    inner = [n for n in pane.walk() if n is not pane and (mark in n.attrs or "multiple" in n.attrs)]
    dx, dy = right * (box[2] - box[0]), down * (box[3] - box[1])
    turn = round(dx * _SCROLLED_SHARE), round(dy * _SCROLLED_SHARE)
    return actions.ScrollAt(*screen.clear_point(box, inner), *turn)


def _typing(action: actions.TypeString, screen: Screen) -> Iterator[Action]:
    field, text = screen.element(action.element_id), action.content
    yield actions.ClickAt(*screen.point(field.id))
    if field.attrs.get("value") or "editable" in field.attrs:
        yield actions.PressKey("Control+a")
    if field.node.tag == "input":
        text = " ".join(text.splitlines())
    yield actions.TypeText(text) if text else actions.PressKey("Backspace")
    if action.press_enter:
        yield actions.PressKey("Enter")


def _choosing(action: actions.Select, look: Callable[[], Screen]) -> Iterator[Action]:
    yield actions.ClickAt(*look().point(action.element_id))
    yield actions.TypeText(action.option)
    yield actions.PressKey("Enter")


class InPixels:
    """One episode's policy, whose actions are each played as one or more pixel actions.

    It is shown the history of its own actions, and so cannot tell that it plays in pixels.
    """

    def __init__(self, ask: Callable[[Observation], Awaitable[Reply]], settings: Settings) -> None:
        self._ask, self._settings = ask, settings
        self._history: list[Entry] = []
        self._screen: Screen
        self._pending: Iterator[Reply] = iter(())

    async def __call__(self, observation: Observation, info: Info) -> Reply:
        self._screen = Screen(observation, info, self._settings.viewport)
        for _ in range(_MAX_WITHOUT_GESTURE):
            if reply := next(self._pending, None):
                return reply
            shown = observation.copy()
            shown["history"] = format_history(self._history)
            shown["error"] = self._history[-1].error if self._history else ""
            self._pending = self._play(asked := await self._ask(shown))
        return next(self._pending, asked)  # The environment refuses an id, and the step is lost.

    def _play(self, reply: Reply) -> Iterator[Reply]:
        before, action = self._screen, read_action(reply.text, WIDEST_SET)
        if action is None:
            yield reply
            self._history.append(self._screen.history[-1])
            return
        name, comment = getattr(action, "element_id", ""), read_comment(reply.text, WIDEST_SET)
        target = next((in_brief(node) for node in before.controls if node.id == name), Node())
        entry = Entry(action, target, comment if self._settings.memory else "")
        try:
            for gesture in gestures(action, lambda: self._screen):
                head, found, tail = reply.text.rpartition(str(action))
                yield Reply(f"{head}{gesture}{tail}" if found else str(gesture))
                done = self._screen.history[-1]
                entry = replace(entry, notes=entry.notes + done.notes, reply=done.reply)
                if done.error:
                    raise ActionError(done.error)
        except ActionError as error:
            entry = replace(entry, error=str(error))
        changed = self._screen.state != before.state
        if changed and action == actions.ScrollPage("down"):
            entry = replace(entry, notes=(f"Scrolled past: {before.root.text}",))
        self._history.append(replace(entry, unchanged=not (changed or entry.error or entry.notes)))
