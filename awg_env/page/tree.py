"""The one tree that live pages and stored HTML both become."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase

PAGE_RULES = 3
"""Numbers the rules by which a page is read and operated. Stored actions name elements by id, so
runs and snapshots record it, and it goes up with any change to what an observation shows."""

ID_COUNT = 26 + 26**2 + 26**3
MAX_DEPTH = 100
"""Deeper elements are lifted to this level, so that every function of a tree may recurse."""

NOTICE = "notice"
"""The tag of the environment's own remarks. No element of a page is ever given it."""

ATTRIBUTES = (
    *("kind", "type", "role", "value", "placeholder", "label", "min", "max"),
    *("checked", "selected", "pressed", "expanded", "collapsed", "current", "multiple"),
    *("disabled", "readonly", "required", "invalid", "editable", "draggable", "focused"),
    *("busy", "unread", "sort", "error", "href", "colspan", "rowspan"),
    *("icon", "name", "color", "sides", "size", "at", "scroll", "scroll_x", "ocr"),
)

_INDENT = "\x01"
"""What text.js writes for each column of a line's indentation."""

CELLS = frozenset({"td", "th"})
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
STRUCTURE = frozenset({"table", "tr", "dialog", *HEADINGS, *CELLS})
"""Tags that say something even when they only wrap other elements."""

_PAGE_TAGS = STRUCTURE | frozenset(
    """a abbr address article aside audio b blockquote button canvas caption circle cite code dd
    del details div dl dt ellipse em fieldset figcaption figure footer form g header i iframe image
    img input ins label legend li line main mark menu meter nav ol optgroup option output p path
    polygon polyline pre progress rect s section select small span strong sub summary sup svg text
    textarea time u ul video""".split()  # noqa: SIM905
)


@dataclass(slots=True)
class Node:
    """An element. `tag` is empty for a bare wrapper, and a flag in `attrs` has the value ""."""

    tag: str = ""
    id: str | None = None
    attrs: dict[str, str] = field(default_factory=dict)
    children: "list[Node | str]" = field(default_factory=list)

    @property
    def text(self) -> str:
        """All the text inside, in order."""
        parts = (child if isinstance(child, str) else child.text for child in self.children)
        return " ".join(filter(None, parts))

    @property
    def own_text(self) -> str:
        """The text without a select's options."""
        if self.tag != "select":
            return self.text
        return " ".join(child for child in self.children if isinstance(child, str))

    def walk(self) -> "Iterator[Node]":
        """This element and all below it, in document order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(child for child in reversed(node.children) if isinstance(child, Node))


def element_id(number: int) -> str:
    """The id of the element with this number: A to Z, then AA to ZZZ, then round again."""
    letters, remaining = "", number % ID_COUNT + 1
    while remaining:
        remaining, letter = divmod(remaining - 1, 26)
        letters = ascii_uppercase[letter] + letters
    return letters


def page_node(
    tag: str, id: str | None, attrs: Mapping[str, str], content: Iterable["Node | str"]
) -> Node:
    """An element from a page's raw parts: text is joined and trimmed, and odd tags become div."""
    children: list[Node | str] = []
    run = ""
    for child in content:
        if isinstance(child, str):
            run += child
            continue
        if words := _joined(run):
            children.append(words)
        run = ""
        children.append(child)
    if words := _joined(run):
        children.append(words)
    return Node(tag if tag in _PAGE_TAGS else "div", id, dict(attrs), children)


def _joined(text: str) -> str:
    """White space collapses, except for indentation in code."""
    return " ".join(text.split()).replace(_INDENT, " ").strip()


def notice(kind: str, text: str) -> Node:
    return Node(NOTICE, attrs={"kind": kind}, children=[text])
