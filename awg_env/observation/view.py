"""An observation as typed data, for every program that reads one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from awg_env.actions import TypeString
from awg_env.observation.fields import parse_position, parse_tabs
from awg_env.observation.history import Entry, parse_history
from awg_env.page import Node, parse
from awg_env.page.tree import HEADINGS, NOTICE

Kind = Literal[
    "link", "button", "tab", "checkbox", "radio", "dropdown", "field", "search", "range", "picker",
    "item",
]  # fmt: skip

_NAMES_OF_KINDS: dict[Kind, str] = {
    "link": "a link menuitem",
    "button": "button submit reset image summary",
    "tab": "tab",
    "checkbox": "checkbox switch",
    "radio": "radio",
    "dropdown": "select",
    "field": "input textarea textbox",
    "search": "search searchbox",
    "range": "range",
    "picker": "file color",
}
_KINDS = {name: kind for kind, names in _NAMES_OF_KINDS.items() for name in names.split()}
_SEARCH = re.compile(r"\bsearch\b|搜索|搜寻|检索", re.IGNORECASE)


@dataclass(frozen=True)
class Element:
    """An element that has an id."""

    id: str
    node: Node
    text_before: str
    """The plain text between the previous element and this one, which may be its label."""
    section: str
    """The heading that it stands under, if there is one in view."""

    @property
    def attrs(self) -> Mapping[str, str]:
        return self.node.attrs

    @property
    def label(self) -> str:
        """What a person would call it: its text, or else the first name found inside it."""
        keys = ("label", "placeholder", "ocr")
        names = (node.attrs.get(key) for key in keys for node in self.node.walk())
        return undecorated(self.node.own_text or next(filter(None, names), ""))

    @property
    def kind(self) -> Kind:
        """By its type, else its role, else its tag. An `item` is anything else that is clicked."""
        if "editable" in self.attrs:
            return "field"
        names = (self.attrs.get("type"), self.attrs.get("role"), self.node.tag)
        kind: Kind = next((_KINDS[name] for name in names if name in _KINDS), "item")
        plain_field = kind == "field" and self.attrs.get("type", "text") == "text"
        return "search" if plain_field and _SEARCH.search(self.label) else kind

    @property
    def takes_text(self) -> bool:
        return self.kind in ("field", "search") and "readonly" not in self.attrs

    @property
    def options(self) -> tuple[str, ...]:
        """What `select` can choose in it."""
        options = (node for node in self.node.walk() if node.tag == "option")
        return tuple(node.text for node in options if node.text and "disabled" not in node.attrs)


def elements_of(tree: Node) -> list[Element]:
    """The elements that have an id, in reading order."""
    text_before = ""

    def visit(node: Node, section: str, owned: bool) -> Iterator[Element]:
        nonlocal text_before
        if node.id:
            yield Element(node.id, node, text_before, section)
            # In the wider action sets a pane has an id too, but its text still labels its fields.
            is_pane = node.attrs.keys() == {"scroll"} and any(n.id for n in [*node.walk()][1:])
            text_before, owned = "", owned or not is_pane
        for child in node.children:
            if isinstance(child, Node):
                yield from visit(child, section, owned)
                if child.tag in HEADINGS and not child.id:
                    section = undecorated(child.text)
            elif not owned:
                text_before = child

    return list(visit(tree, "", False))


def undecorated(text: str) -> str:
    """A label or a heading without the marks around it, such as a colon or an asterisk."""
    return " ".join(text.split()).strip(" :：*¶»«›‹|")


class PageView:
    """Reads an observation's fields when they are first asked for. Only `html` must be there."""

    def __init__(self, observation: Mapping[str, Any]) -> None:
        self._fields = observation
        self.task: str = observation.get("task", "")
        self.url: str = observation.get("url", "")
        self.error: str = observation.get("error", "")
        self.scrolled, self.height = parse_position(observation.get("position", ""))

    @cached_property
    def root(self) -> Node:
        return parse(self._fields["html"])

    @cached_property
    def nodes(self) -> list[Node]:
        """Every node, in reading order."""
        return list(self.root.walk())

    @cached_property
    def controls(self) -> list[Node]:
        """The nodes that have an id."""
        return [node for node in self.nodes if node.id]

    @cached_property
    def elements(self) -> list[Element]:
        """The controls, each with its kind and its label."""
        return elements_of(self.root)

    @property
    def enabled(self) -> list[Element]:
        return [element for element in self.elements if "disabled" not in element.attrs]

    @cached_property
    def history(self) -> list[Entry]:
        return parse_history(self._fields.get("history", ""))

    @cached_property
    def past(self) -> list[Entry]:
        """The entries of the actions that were carried out."""
        return [entry for entry in self.history if entry.action and not entry.error]

    @property
    def tab_titles(self) -> list[str]:
        return parse_tabs(self._fields.get("tabs", ""))

    @property
    def notices(self) -> set[str]:
        """The kinds of the environment's own remarks on the page."""
        return {node.attrs.get("kind", "") for node in self.tagged(NOTICE)}

    @property
    def at_top(self) -> bool:
        return self.scrolled == 0

    @property
    def at_bottom(self) -> bool:
        # Both figures are rounded to a tenth of a screen.
        return self.scrolled + 1.05 > self.height

    def tagged(self, *tags: str) -> list[Node]:
        return [node for node in self.nodes if node.tag in tags]

    def named(self, text: str, tag: str | None = None) -> list[Node]:
        """The controls that say exactly this."""
        return [node for node in self.controls if node.text == text and tag in (None, node.tag)]

    def around(self, node: Node) -> list[Node]:
        """A node and its ancestors, nearest first."""
        return [outer for outer in self.nodes[::-1] if any(n is node for n in outer.walk())]

    def holds(self, field: Node, text: str) -> bool:
        """Whether a field holds this text. A password is masked, so there the history decides."""
        value = field.attrs.get("value", "")
        if field.attrs.get("type") != "password":
            return value == text
        typed = [entry.action for entry in self.past if isinstance(entry.action, TypeString)]
        contents = [action.content for action in typed if action.element_id == field.id]
        return len(value) == len(text) and contents[-1:] == [text]
