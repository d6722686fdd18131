"""OpenAI's computer tool: a `computer_call` with a list of `actions`."""

import math
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from awg_env.actions import definitions as ours
from awg_env.actions.definitions import Action
from awg_env.actions.dialects import calls as common
from awg_env.actions.dialects.base import Hosted, at_most, window_tools
from awg_env.actions.dialects.calls import Call, Given, Point, Size
from awg_env.errors import ActionError

_BUTTONS: dict[str, Any] = {"left": ours.ClickAt, "right": ours.RightClickAt}
_MOUSE: dict[str, Any] = {"double_click": ours.DoubleClickAt, "move": ours.HoverAt}
_HISTORY = {"back": ours.Go("backward"), "forward": ours.Go("forward")}
_MAX_DETOUR = 1.05
"""A drag is straight, so a path may be only this much longer than the line between its ends."""


@dataclass(frozen=True)
class OpenAI(Hosted):
    """As text, a `computer_call` is a call of `computer` with its `actions`."""

    api = "openai"

    def image_size(self, screen: Size) -> Size:
        return at_most(screen, 2048, 1600 * 900)

    def tools(self, screen: Size) -> list[dict[str, Any]]:
        others = ({"type": "function", **t["function"], "strict": False} for t in window_tools())
        return [{"type": "computer"}, *others]

    def _join(self, thought: str, calls: list[Call]) -> str:
        joined: list[Call] = []
        for name, run in groupby(calls, lambda call: call[0]):
            if name == "computer":
                joined.append((name, {"actions": [a for _, each in run for a in each["actions"]]}))
            else:
                joined += run
        return super()._join(thought, joined)

    def _read(self, name: str, given: Given) -> list[Action]:
        if name != "computer":
            raise common.unavailable(name)
        return [action for each in _objects(given, "actions") for action in _actions(each)]

    def _write(self, action: Action) -> list[Call]:
        at = {axis: getattr(action, axis, 0) for axis in "xy"}
        written: dict[str, Any]
        match action:
            case ours.TypeText(text):
                written = {"type": "type", "text": text}
            case ours.PressKey(key):
                if len(key) == 1 and key.isupper():
                    key = f"shift+{key}"
                written = {"type": "keypress", "keys": [k.upper() for k in common.key_names(key)]}
            case ours.DragTo(_, _, x, y):
                written = {"type": "drag", "path": [at, {"x": x, "y": y}]}
            case ours.ScrollAt(_, _, dx, dy):
                written = {"type": "scroll", **at, "scroll_x": round(dx), "scroll_y": round(dy)}
            case ours.Wait():
                written = {"type": "wait"}
            case _ if button := common.name_in(_BUTTONS, action):
                written = {"type": "click", "button": button, **at}
            case _ if name := common.name_in(_MOUSE, action):
                written = {"type": name, **at}
            case _:
                return []
        return [("computer", {"actions": [written]})]


def _actions(given: Given) -> list[Action]:
    action: Action
    kind = given.text("type")
    button = given.text("button") if kind == "click" else ""
    match kind:
        case "type":
            return [ours.TypeText(given.text("text"))]
        case "keypress":
            return [common.press(given.keys("keys").lower())]
        case "wait":
            return [ours.Wait()]
        case "screenshot":
            return []
        case "click" if button in _HISTORY:
            return [_HISTORY[button]]
        case "click" if button in _BUTTONS:
            action = _BUTTONS[button](*_point(given))
        case "double_click" | "move":
            action = _MOUSE[kind](*_point(given))
        case "scroll":
            action = ours.ScrollAt(
                *_point(given), given.number("scroll_x"), given.number("scroll_y")
            )
        case "drag":
            path = list(map(_point, _objects(given, "path")))
            length = sum(math.dist(*ends) for ends in pairwise(path))
            if len(path) < 2 or length > _MAX_DETOUR * math.dist(path[0], path[-1]):
                raise ActionError(
                    "A drag goes in a straight line here. Give its start and its end."
                )
            action = ours.DragTo(*path[0], *path[-1])
        case _:
            raise common.unavailable("middle_click" if kind == "click" else kind)
    return [*given.held("keys"), action]


def _point(given: Given) -> Point:
    return given.number("x"), given.number("y")


def _objects(given: Given, name: str) -> list[Given]:
    items = given.arguments.get(name)
    if not (items and isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ActionError(f"{name} must be a list of objects.")
    return [replace(given, arguments=item) for item in items]
