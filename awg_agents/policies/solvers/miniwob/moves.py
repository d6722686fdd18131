"""What the MiniWoB++ solvers look for in a page, and the actions that they answer with."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from awg_env.actions import Action, Click, ScrollPage, TypeString
from awg_env.observation.view import PageView
from awg_env.page import Node

Solver = Callable[[PageView], Action]

SOLVERS: dict[str, Solver] = {}
SAME_COLOURS = {"aqua": "cyan", "brown": "red"}

_Item = TypeVar("_Item")
_NOT_TEXT = frozenset({"checkbox", "radio", "submit", "button"})


class Stuck(Exception):
    """The page offers no way on, so the solver gives up."""


def solves(*task_ids: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(task_ids, solver))
        return solver

    return register


def asked(view: PageView, pattern: str) -> tuple[str, ...]:
    """The groups of a pattern in the task."""
    if not (match := re.search(pattern, view.task)):
        raise Stuck
    return match.groups("")


def quoted(view: PageView) -> list[str]:
    return re.findall(r'"([^"]+)"', view.task)


def inputs(view: PageView) -> list[Node]:
    """The places to type, with those that something covers and that so have no id."""
    return [n for n in view.tagged("input", "textarea") if n.attrs.get("type") not in _NOT_TEXT]


def times_clicked(view: PageView, node: Node) -> int:
    return sum(entry.action == Click(node.id or "") for entry in view.past)


def press(view: PageView, text: str, tag: str | None = None) -> Click:
    return click(first(view.named(text, tag)))


def fill(view: PageView, wanted: Iterable[tuple[Node, str]]) -> TypeString | None:
    """Type into the first field that does not hold its text yet."""
    wrong = (type_into(field, text) for field, text in wanted if not view.holds(field, text))
    return next(wrong, None)


def look_further(view: PageView) -> ScrollPage:
    """Keep scrolling the same way, and turn round at either end."""
    if view.height <= 1:
        raise Stuck
    scrolls = [entry.action for entry in view.past if isinstance(entry.action, ScrollPage)]
    rising = view.at_bottom or scrolls[-1:] == [ScrollPage("up")]
    return ScrollPage("up" if rising and view.scrolled else "down")


def first(items: Iterable[_Item]) -> _Item:
    for item in items:
        return item
    raise Stuck


def id_of(node: Node) -> str:
    if node.id is None:
        raise Stuck
    return node.id


def click(node: Node) -> Click:
    return Click(id_of(node))


def type_into(field: Node, text: str, enter: bool = False) -> TypeString:
    return TypeString(id_of(field), text, enter)


def icon(node: Node) -> str:
    """The name of the icon that an element is or holds."""
    return next((inner.attrs["icon"] for inner in node.walk() if "icon" in inner.attrs), "")


def hue(node: Node) -> str:
    """An element's colour, however light or dark."""
    name = node.attrs.get("color", "").rpartition("-")[2]
    return SAME_COLOURS.get(name, name)


def is_on(node: Node) -> bool:
    return "checked" in node.attrs or "selected" in node.attrs
