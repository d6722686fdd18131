"""Plays a policy that names elements by id through the pixel actions alone."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeAlias

from awg_agents.policies.base import Reply
from awg_agents.prompt import PromptRecord
from awg_env import actions
from awg_env.actions import Action, ClickAt, PressKey, ScrollAt, TypeText
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.dialects.calls import DIRECTIONS
from awg_env.actions.parsing import read_action, read_comment
from awg_env.errors import ActionError
from awg_env.observation.fields import Info, Observation, parse_position
from awg_env.observation.history import Entry, format_history, in_brief
from awg_env.observation.view import Element, PageView
from awg_env.page import Node
from awg_env.settings import Settings

Point: TypeAlias = tuple[int, int]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Look: TypeAlias = Callable[[], "Screen"]

_AT_A_POINT: dict[type[Action], Callable[[int, int], Action]] = {
    actions.Click: ClickAt,
    actions.DoubleClick: actions.DoubleClickAt,
    actions.RightClick: actions.RightClickAt,
    actions.Hover: actions.HoverAt,
}
_SCROLLED_SHARE = 0.8
"""Of a pane's size. The rest may lie under a sticky bar, and must not be skipped."""
_SLIVER_PIXELS = 6
_THUMB_PIXELS = 16
_MAX_TRIES = 20
_MAX_LABEL_CHARS = 40
# For each type of field: how its value may be written, and the keys that its segments take.
_SEGMENTS = {
    "date": (("%Y-%m-%d", "%m/%d/%Y", "%B %d, %Y", "%d %B %Y"), "%m%d%Y"),
    "time": (("%H:%M", "%I:%M %p", "%I:%M%p"), "%I%M%p"),
    "datetime-local": (("%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"), "%m%d%Y\t%I%M%p"),
    "month": (("%Y-%m",), "%m\t%Y"),
}


class Screen(PageView):
    """An observation, with where its elements are drawn."""

    def __init__(self, observation: Mapping[str, Any], info: Info, size: Point) -> None:
        super().__init__(observation)
        self.whole: Box = (0, 0, *size)
        self.state = [observation[key] for key in ("html", "position", "tabs", "url")]
        self._places: dict[str, Any] = info["elements"]
        self.rows = [place for key, place in self._places.items() if not key.isalpha()]
        """What shows of the browser's own lists, whose options have no ids."""

    def element(self, name: str) -> Element:
        for element in self.elements:
            if element.id == name:
                return element
        raise ActionError(f"There is no element {name} in view.")

    def box(self, node: Node) -> Box:
        """Where a node with an id is laid out, in view or not."""
        return _corners(self._places[node.id or ""])

    def panes(self, node: Node) -> list[Node]:
        """What scrolls among a node and its ancestors, nearest first."""
        return [n for n in self.around(node) if n.id and n.attrs.keys() & {"scroll", "scroll_x"}]

    def shown(self, node: Node) -> Box:
        """The part of a node that its panes and the screen leave in view."""
        boxes = map(self.box, [node, *self.panes(node)] if node.id else [])
        lefts, tops, rights, bottoms = zip(self.whole, *boxes, strict=True)
        return max(lefts), max(tops), min(rights), min(bottoms)

    def point(self, node: Node) -> Point:
        """Where a click lands on a node, and on no control inside it."""
        box, inner = self.shown(node), [each for each in node.walk() if each.id][1:]
        x, y = map(int, self._places[node.id or ""]["point"] or self.clear_point(box, inner))
        (left, top), (right, bottom) = _inside(box, 0.2, 0.2), _inside(box, 0.8, 0.8)
        # A shape does not fill its box, and a point off the middle was found to avoid something.
        if inner or "at" in node.attrs or abs(2 * x - left - right) + abs(2 * y - top - bottom) > 6:
            return x, y
        return _rounded(x, left, right), _rounded(y, top, bottom)

    def clear_point(self, box: Box, obstacles: list[Node]) -> Point:
        """The middle of a box, or else a point of it that none of these nodes takes up."""
        taken, shares = list(map(self.box, obstacles)), (0.5, 0.25, 0.75, 0.05, 0.95)
        points = [_inside(box, across, down) for down in shares for across in shares]
        free = (point for point in points if not any(_holds(each, point) for each in taken))
        return next(free, points[0])

    def describe(self, gesture: Any) -> str:
        """A pixel action in a few words, such as `Click "Submit".`"""
        words = gesture.name.removesuffix("_at").removesuffix("_to").replace("_", " ").capitalize()
        label = getattr(gesture, "key", "")
        if hasattr(gesture, "x") and not isinstance(gesture, ScrollAt):
            # What is inside an element, or drawn over it, comes after it.
            hit = [p for p in self._places.values() if _holds(_corners(p), (gesture.x, gesture.y))]
            label = hit[-1]["text"][:_MAX_LABEL_CHARS] if hit else ""
        return f'{words} "{label}".' if label else f"{words}."

    def scroll(self, panes: list[Node], direction: str) -> Action:
        """Turns the wheel over the first of these that scrolls that way, or over the document."""
        right, down = DIRECTIONS[direction]
        mark = "scroll" if down else "scroll_x"
        pane = next((node for node in panes if mark in node.attrs), self.root)
        inner = (node for node in pane.walk() if node.id and node is not pane)
        absorbing = [node for node in inner if node.attrs.keys() & {mark, "multiple"}]
        box = self.shown(pane)
        way = right * (box[2] - box[0]), down * (box[3] - box[1])
        turn = (round(pixels * _SCROLLED_SHARE) for pixels in way)
        return ScrollAt(*self.clear_point(box, absorbing), *turn)


def _corners(place: Mapping[str, Any]) -> Box:
    x, y, width, height = place["box"]
    return x, y, x + width, y + height


def _inside(box: Box, across: float, down: float) -> Point:
    left, top, right, bottom = box
    return int(left + (right - left) * across), int(top + (bottom - top) * down)


def _holds(box: Box, point: Point) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def _rounded(value: int, low: int, high: int) -> int:
    """A round number where there is room, since a last digit is only noise to learn."""
    near = (round(value / unit) * unit for unit in (10, 5))
    return next((each for each in near if low <= each <= high), value)


def gestures(action: Action, look: Look) -> Iterator[Action]:
    """The pixel actions for `action`, one by one. `look` gives the screen after the latest."""
    if isinstance(action, actions.ScrollPage):
        panes = [node for node in look().controls if _is_main_pane(node, look())]
        yield look().scroll(panes, action.direction)
    elif name := getattr(action, "element_id", ""):
        yield from _revealing(name, look)
        yield from _operating(action, look().element(name), look)
    else:
        yield action


def _is_main_pane(node: Node, screen: Screen) -> bool:
    """Whether the observation's position is this node's. Each is rounded in its own way."""
    scrolled, height = parse_position(node.attrs.get("scroll", "").replace("/", " / "))
    return (
        "scroll" in node.attrs
        and abs(scrolled - screen.scrolled) + abs(height - screen.height) < 0.15
    )


def _revealing(name: str, look: Look) -> Iterator[Action]:
    """Scrolls to an element that is out of view, or of which only a sliver shows."""
    for _ in range(_MAX_TRIES):
        node = (screen := look()).element(name).node
        box, shown = screen.box(node), screen.shown(node)
        for start, end, back, onward in ((1, 3, "up", "down"), (0, 2, "left", "right")):
            if shown[end] - shown[start] < min(_SLIVER_PIXELS, (box[end] - box[start]) / 2):
                outer = [pane for pane in screen.panes(node) if pane is not node]
                yield screen.scroll(outer, back if box[start] < shown[start] else onward)
                break
        if look().box(look().element(name).node) == box:
            return


def _operating(action: Action, target: Element, look: Look) -> Iterator[Action]:
    x, y = look().point(target.node)
    if target.kind != "dropdown" and any(_holds(_corners(row), (x, y)) for row in look().rows):
        yield PressKey("Escape")  # Another field's suggestions lie over it.
    match action:
        case actions.Drag(_, dx, dy):
            yield actions.DragTo(x, y, round(x + dx), round(y + dy))
        case actions.ScrollElement(_, direction):
            yield look().scroll(look().panes(target.node), direction)
        case actions.Upload(_, file_name):
            yield from (ClickAt(x, y), actions.ChooseFile(file_name))
        case actions.Select(_, option):
            yield from _choosing(target, option, look)
        case actions.TypeString(_, text, press_enter):
            is_slider = target.kind == "range" or target.attrs.get("role") == "slider"
            yield from (_sliding if is_slider else _typing)(target, text, look)
            yield from [PressKey("Enter")] * press_enter
        case _:
            yield _AT_A_POINT[type(action)](x, y)


def _typing(field: Element, text: str, look: Look) -> Iterator[Action]:
    x, y = look().point(field.node)
    if segments := _SEGMENTS.get(field.attrs.get("type", "")):
        yield ClickAt(int(look().box(field.node)[0]) + 14, y)  # On the first segment.
        for form in segments[0]:
            with suppress(ValueError):
                text = datetime.strptime(text, form).strftime(segments[1])
                break
    else:
        yield ClickAt(x, y)
        if field.attrs.get("value") or "editable" in field.attrs:
            yield PressKey("Control+a")
        text = " ".join(text.splitlines()) if field.node.tag == "input" else text
    yield TypeText(text) if text else PressKey("Backspace")


def _sliding(slider: Element, text: str, look: Look) -> Iterator[Action]:
    """A click near the value, and arrow keys until it is reached or passed."""
    try:
        goal, low, high = map(float, (text, *map(slider.attrs.get, ("min", "max"), ("0", "100"))))
    except ValueError:
        raise ActionError(f"Element {slider.id} takes a number.") from None
    left, top, right, bottom = look().shown(slider.node)
    track = left + _THUMB_PIXELS / 2, top, right - _THUMB_PIXELS / 2, bottom
    share = min(max((goal - low) / (high - low or 1), 0), 1) if slider.kind == "range" else 0.5
    yield ClickAt(*_inside(track, share, 0.5))
    before = 0.0
    while (gap := goal - float(look().element(slider.id).attrs.get("value", goal))) != before:
        if not gap or gap * before < 0:
            return
        yield PressKey("ArrowRight" if gap > 0 else "ArrowLeft")
        before = gap


def _choosing(select: Element, option: str, look: Look) -> Iterator[Action]:
    """A list box shows its rows already. Any other select is opened first."""
    options = [node for node in select.node.walk() if node.tag == "option"]
    names, wanted = [node.text for node in options], _options_to_click(select, options, option)
    others = [row for row in look().rows if not _holds(look().box(select.node), row["point"])]
    if look().rows == others:
        yield ClickAt(*look().point(select.node))
    for name in wanted:
        for _ in range(_MAX_TRIES):
            rows = {r["text"]: r for r in look().rows if r not in others and r["text"] in names}
            if name in rows or not rows:
                break
            middle = [*rows.values()][len(rows) // 2]
            way = (names.index(name) - names.index(middle["text"])) * middle["box"][3]
            x, y = map(int, middle["point"])
            yield ScrollAt(x, y, 0, round(way))
        if name in rows:
            yield from [PressKey("Control")] * ("multiple" in select.attrs)
            yield ClickAt(*map(int, rows[name]["point"]))
        else:  # A wheel that turns in whole notches can keep passing it.
            yield TypeText(f"{name}\n")


def _options_to_click(select: Element, options: list[Node], asked: str) -> list[str]:
    """In a multiple select one name is switched on or off, and a list replaces the selection."""

    def named(words: str) -> str:
        words = " ".join(words.split())
        alike = [node.text for node in options if node.text.casefold() == words.casefold()]
        if not alike:
            raise ActionError(f'Element {select.id} has no option "{words}".')
        return words if words in alike else alike[0]

    if "multiple" not in select.attrs or "," not in asked or asked in select.options:
        return [named(asked)]
    chosen = [named(part) for part in asked.split(",") if part.strip()]
    return [node.text for node in options if ("selected" in node.attrs) != (node.text in chosen)]


class InPixels:
    """One episode's policy, whose actions are each played as one or more pixel actions.

    It is shown the history of its own actions, and so cannot tell that it plays in pixels.
    """

    def __init__(self, ask: Callable[[Observation], Awaitable[Reply]], settings: Settings) -> None:
        self._ask, self._settings = ask, settings
        self._format = PromptRecord().telling_of(settings)
        self._history: list[Entry] = []
        self._screen: Screen
        self._pending: Iterator[Reply] = iter(())

    async def __call__(self, observation: Observation, info: Info) -> Reply:
        self._screen = Screen(observation, info, self._settings.viewport)
        for _ in range(_MAX_TRIES):
            if reply := next(self._pending, None):
                return reply
            shown = observation.copy()
            shown["history"] = format_history(self._history)
            shown["error"] = self._history[-1].error if self._history else ""
            self._pending = self._play(asked := await self._ask(shown))
        return next(self._pending, asked)  # The environment refuses an id, and the step is lost.

    def _play(self, reply: Reply) -> Iterator[Reply]:
        before, action = self._screen, read_action(reply.text, WIDEST_SET)
        if action is None or (self._settings.dialect and not reply.text.endswith(str(action))):
            yield reply  # It holds no call, or is in the dialect already.
            self._history += self._screen.history[len(before.history) :]
            return
        name, comment = getattr(action, "element_id", ""), read_comment(reply.text, WIDEST_SET)
        target = next((in_brief(node) for node in before.controls if node.id == name), Node())
        entry = Entry(action, target, comment if self._settings.memory else "")
        try:
            for gesture in gestures(action, lambda: self._screen):
                if self._settings.dialect:  # Its format asks for a thought before each call.
                    comment = comment or self._screen.describe(gesture)
                text = self._format.completion([gesture], self._settings.viewport, comment)
                yield replace(reply, text=text)
                done, comment = self._screen.history[-1], ""
                entry = replace(entry, notes=entry.notes + done.notes, reply=done.reply)
                if done.error:
                    raise ActionError(done.error)
        except ActionError as error:
            entry = replace(entry, error=str(error))
        changed = self._screen.state != before.state
        if changed and action == actions.ScrollPage("down"):
            # With ids, the environment reminds of what has left a small pane.
            entry = replace(entry, notes=(f"Scrolled past: {before.root.text}",))
        self._history.append(replace(entry, unchanged=not (changed or entry.error or entry.notes)))
