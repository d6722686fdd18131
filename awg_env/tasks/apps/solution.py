"""A template's steps, played from the observation alone: the goal gives every value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated, Any, Protocol, Self
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from awg_env.actions import Action, Click, JumpTo, ScrollPage, Select, TypeString
from awg_env.observation.view import Element, PageView, undecorated
from awg_env.page import Node
from awg_env.page.tree import CELLS
from awg_env.tasks.script import PLACEHOLDER, Script, values_in

_OPERATIONS = ("click", "type", "select", "read", "open")
_CHOICES = ("checkbox", "radio")
_MAX_LABEL_CHARS = 40
_CHARS_IN_HISTORY = 75
_ICON = re.compile("([a-z][a-z0-9_ -]*)?")


def _as_text(value: object) -> object:
    """YAML reads an unquoted date or number as one."""
    return str(value) if isinstance(value, date) or type(value) in (int, float) else value


Text = Annotated[str, BeforeValidator(_as_text)]


def fill(text: str, values: Mapping[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)


class Step(BaseModel):
    """One operation on the control with a label, in which `*` stands for any text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    click: Text | None = None
    type: Text | None = None
    select: Text | None = None
    read: Text | None = None
    """Answers with the value that the page shows under this label."""
    open: str | None = None
    """Goes to a path."""
    text: Text | None = None
    """What to type, or the option to select."""
    kind: str = ""
    """Such as link, button or checkbox."""
    beside: Text = ""
    """A text in the same row or card."""
    nth: int = Field(default=0, ge=0)
    """Which of several that fit, from 1. By default, the first after the previous step's."""

    @model_validator(mode="after")
    def _is_one_operation(self) -> Self:
        if sum(getattr(self, name) is not None for name in _OPERATIONS) != 1:
            raise ValueError(f"a step has one of the keys {', '.join(_OPERATIONS)}")
        if (self.operation in ("type", "select")) != (self.text is not None):
            raise ValueError("`type` and `select` need a `text`, and no other step takes one")
        return self

    @property
    def operation(self) -> str:
        return next(name for name in _OPERATIONS if getattr(self, name) is not None)

    @property
    def label(self) -> str:
        return str(getattr(self, self.operation))

    def filled(self, values: Mapping[str, Any]) -> "Step":
        texts = {k: fill(v, values) for k, v in vars(self).items() if isinstance(v, str)}
        return self.model_copy(update=texts)

    def action(self, element_id: str) -> Action:
        if self.operation == "type":
            return TypeString(element_id, self.text or "")
        return Click(element_id) if self.text is None else Select(element_id, self.text)

    def matches(self, view: PageView) -> list[Element]:
        """The controls that it could mean, in reading order."""
        found = [e for e in view.enabled if self._takes(e) and _says(label_of(e), self.label)]
        found = [e for e in found if label_of(e) == self.label] or found
        if not self.beside:
            return found
        for group in groups_with(view.root, self.beside):
            inside = {node.id for node in group.walk()}
            if near := [e for e in found if e.id in inside]:
                return near
        return []

    def find(self, view: PageView) -> Element | None:
        found = self.matches(view)
        if self.nth or self.beside:
            return next(iter(found[max(self.nth - 1, 0) :]), None)
        ids = [element.id for element in view.elements]
        last = next((e.element.id for e in reversed(view.past) if e.element.id), None)
        later = ids[ids.index(last) + 1 :] if last in ids else ()
        return next(iter([e for e in found if e.id in later] or found), None)

    def _takes(self, element: Element) -> bool:
        if self.operation == "type":
            return element.takes_text
        if self.operation == "select":
            return element.kind == "dropdown"
        return element.kind == self.kind if self.kind else not element.takes_text


def label_of(element: Element) -> str:
    """A field with no name of its own goes by the text before it, and a picture by its icon."""
    attrs = element.attrs
    if element.takes_text or element.kind == "dropdown":
        own = "" if "editable" in attrs else undecorated(element.node.own_text)
        before = undecorated(element.text_before)
        before = before if len(before) <= _MAX_LABEL_CHARS else ""
        return undecorated(attrs.get("label", "")) or own or before or attrs.get("placeholder", "")
    names = (node.attrs.get(key) for key in ("icon", "name") for node in element.node.walk())
    value = attrs.get("value", "") if element.kind not in _CHOICES else ""
    return element.label or value or next(filter(None, names), "")


def groups_with(root: Node, text: str) -> list[Node]:
    """The parts of a page that show a text, from the smallest to the whole."""
    whole = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    groups = [node for node in root.walk() if whole.search(node.text)][::-1]
    return sorted(groups, key=lambda node: len(node.text))


def facts_in(view: PageView, beside: str = "") -> dict[str, str]:
    """The values that a page shows, by their labels. With `beside`, those in that row."""
    pairs = _in_row(view, beside) if beside else _labelled(view)
    found: dict[str, str] = {}
    for label, value in pairs:
        if value and 0 < len(label := undecorated(label)) <= _MAX_LABEL_CHARS:
            found.setdefault(label, value)
    return found


def _cells(row: Node) -> list[Node]:
    return [cell for cell in row.children if isinstance(cell, Node) and cell.tag in CELLS]


def _in_row(view: PageView, text: str) -> Iterator[tuple[str, str]]:
    groups = groups_with(view.root, text)
    for row in (group for group in groups if group.tag == "tr"):
        tables = (t for t in groups if t.tag == "table" and any(n is row for n in t.walk()))
        lines = (_cells(node) for node in next(tables, row).walk() if node.tag == "tr")
        head = next((cells for cells in lines if sum(c.tag == "th" for c in cells) > 1), [])
        if len(head) == len(cells := _cells(row)):
            yield from ((name.text, cell.text) for name, cell in zip(head, cells, strict=True))


def _labelled(view: PageView) -> Iterator[tuple[str, str]]:
    for node in view.nodes:
        if node.id or node.tag == "select":
            continue
        parts = [(c, "") if isinstance(c, str) else (c.text, _tag(c)) for c in node.children]
        for (text, tag), (following, next_tag) in zip(parts, [*parts[1:], ("", "")], strict=False):
            if text.endswith(":") or tag in ("th", "dt"):
                if next_tag not in ("th", "field"):
                    yield text, following
            elif text.count(": ") == 1:
                yield text.partition(": ")[::2]
    for element in view.elements:
        if element.takes_text or element.kind == "dropdown":
            yield label_of(element), element.attrs.get("value", "")


def _tag(node: Node) -> str:
    has_field = any(each.tag in ("input", "select", "textarea") for each in node.walk())
    return "field" if has_field else node.tag


def _says(label: str, pattern: str) -> bool:
    parts = map(re.escape, pattern.rstrip(": ").split("*"))
    return bool(re.fullmatch(".*".join(parts), label, re.IGNORECASE))


@dataclass(frozen=True)
class _Target:
    step: Step

    def fits(self, node: Node) -> bool:
        """By what the history keeps of a control, which may be no name, or a name's start."""
        label = undecorated(node.own_text)
        unknown = self.step.operation != "click" or not 0 < len(label) < _CHARS_IN_HISTORY
        return unknown or _says(label, self.step.label)

    def find(self, view: PageView) -> Node | None:
        element = self.step.find(view)
        return element.node if element else None


class Solved(Protocol):
    """What a solution may know of its template."""

    goals: list[str]
    near: str
    route: list[Step]
    steps: list[Step]


def solve(template: Solved, observation: Mapping[str, Any]) -> Action:
    """The next action of a template's solution, from the home page or from `near`."""
    view = PageView(observation)
    values = values_in(view.task, template.goals)
    route = [step.filled(values) for step in template.route]
    steps = [step.filled(values) for step in template.steps]

    def play(script: Script) -> str | None:
        for step in steps if _began_near(template.near, route, view) else route + steps:
            if step.open is not None:
                script.do(JumpTo(urljoin(view.url, step.open)))
            elif step.read is not None:
                return script.read("answer", partial(_read, step))
            else:
                script.operate(_Target(step), step.action)
        return None

    return Script(view, view.history).run(play, {})


def _read(step: Step, view: PageView) -> list[str]:
    return [value for label, value in facts_in(view, step.beside).items() if label == step.label]


def _began_near(near: str, route: Sequence[Step], view: PageView) -> bool:
    acted = [entry for entry in view.past if not isinstance(entry.action, ScrollPage)]
    if acted and route:
        first, element = route[0], acted[0].element
        label = label_of(Element(element.id or "", element, "", ""))
        # The history keeps no name of an icon.
        fits = _says(label, first.label) if label else _ICON.fullmatch(first.label)
        return not (fits and acted[0].action == first.action(element.id or ""))
    pattern = ".+".join(re.escape(unquote(part)) for part in PLACEHOLDER.split(near)[::2])
    return bool(near and re.fullmatch(pattern, unquote(path_of(view.url))))


def path_of(url: str) -> str:
    """An address's path and query."""
    parts = urlsplit(url)
    return (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
