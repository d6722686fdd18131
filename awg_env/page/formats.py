"""The two ways to write a page: simplified HTML, and the tree format, which is defined here.

heading "Orders" level=3
[A] textbox "Search" value="May"
list
  listitem
    [B] link "First"
"""

import re
from collections.abc import Callable, Iterator

from awg_env.page import syntax
from awg_env.page.syntax import escape, unescape
from awg_env.page.tree import ATTRIBUTES, HEADINGS, MAX_DEPTH, Node

SHOWN_ID = re.compile(r"\[([A-Z]{1,3})\]")
"""An id, in either format. Page text that looks like one is escaped."""

_INDENT = "  "
_TAG_ROLES = {
    "a": "link", "select": "combobox", "input": "textbox", "textarea": "textbox", "p": "paragraph",
    "ul": "list", "ol": "list", "li": "listitem", "tr": "row", "td": "cell", "th": "columnheader",
    "img": "image", "nav": "navigation", "fieldset": "group", "optgroup": "group",
    "del": "deletion", "s": "deletion", "ins": "insertion", "progress": "progressbar",
    "aside": "complementary",
    "div": "generic", "span": "generic", "": "generic", "button": "button", "summary": "button",
    "text": "generic", **dict.fromkeys(HEADINGS, "heading"),
}  # fmt: skip
_INPUT_ROLES = {
    "checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton",
    "search": "searchbox",
}  # fmt: skip
_BUTTON_TYPES = ("submit", "button", "reset", "image")
# Where several tags share a role, it is read back as the first.
_ROLE_TAGS = {role: tag for tag, role in reversed(_TAG_ROLES.items())}
_ROLE_TYPES = {role: kind for kind, role in _INPUT_ROLES.items()}
_WIDGET_ROLES = (
    *("switch", "tab", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio", "gridcell"),
    *("listbox", "backdrop"),
)
_ORDER = {name: index for index, name in enumerate(("level", *ATTRIBUTES))}
_ATTRIBUTE = re.compile(r' (\w+)(?:="([^"]*)"|=(\d+))?')
_LINE = re.compile(
    rf'( *)(?:\[([A-Z]{{1,3}})\] )?([a-z0-9]+)(?: "([^"]*)")?((?:{_ATTRIBUTE.pattern})*)'
)


def render_outline(tree: Node) -> str:
    """The tree as indented lines. Elements that only group others are left out."""
    return "\n".join(_lines(tree, "")) or 'text ""'


def _lines(node: Node | str, indent: str) -> Iterator[str]:
    if isinstance(node, str):
        yield f"{indent}text {_quoted(node)}"
        return
    role, attrs = _role(node)
    children = node.children
    if role != "generic" or node.id or attrs:
        words = [f"[{node.id}] {role}" if node.id else role]
        if children and isinstance(children[0], str):
            words.append(_quoted(children[0]))
            children = children[1:]
        for name in sorted(attrs, key=lambda name: _ORDER.get(name, len(_ORDER))):
            value = attrs[name]
            bare = value.isascii() and value.isdigit()
            words.append(f"{name}={value if bare else _quoted(value)}" if value else name)
        yield indent + " ".join(words)
        indent += _INDENT
    for child in children:
        yield from _lines(child, indent)


def _role(node: Node) -> tuple[str, dict[str, str]]:
    """An element's role, and the attributes that the role does not already tell."""
    attrs, role = dict(node.attrs), _TAG_ROLES.get(node.tag, node.tag)
    if node.tag in HEADINGS:
        attrs["level"] = node.tag[1]
    if node.tag == "input" and attrs.get("type") in (*_INPUT_ROLES, *_BUTTON_TYPES):
        role = _INPUT_ROLES.get(attrs.pop("type"), "button")
    elif node.tag == "input" and attrs.get("type") == "file":
        role = "button"
    # A page chooses this value, so only the known ones may stand first on a line.
    if attrs.get("role") in (*_WIDGET_ROLES, *_ROLE_TYPES, "button", "link", "option", "textbox"):
        role = attrs.pop("role")
    return role, attrs


def _quoted(text: str) -> str:
    return '"' + escape(text).replace('"', "&quot;") + '"'


RENDERERS: dict[str, Callable[[Node], str]] = {"html": syntax.render, "tree": render_outline}


def format_of(text: str) -> str:
    could_be_tree = "<" not in text and ('"' in text or "[" in text)
    return "tree" if could_be_tree and _LINE.fullmatch(text.partition("\n")[0]) else "html"


def parse(text: str) -> Node:
    """The tree that an observation's `html` describes, in either format."""
    return parse_outline(text) if format_of(text) == "tree" else syntax.parse(text)


def parse_outline(text: str) -> Node:
    """The tree that the lines describe, with the usual tag for each role."""
    root = Node()
    parents = [root]
    for match in filter(None, map(_LINE.fullmatch, text.split("\n"))):
        indent, name, role, label, listed = match.groups()[:5]
        del parents[min(len(indent) // len(_INDENT), MAX_DEPTH + 1) + 1 :]
        content: list[Node | str] = [unescape(label)] if label else []
        if role == "text":
            parents[-1].children += content
            continue
        found = _ATTRIBUTE.findall(listed)
        attrs = {key: unescape(quoted or bare) for key, quoted, bare in found}
        node = Node(_tag(role, attrs), name, attrs, content)
        parents[-1].children.append(node)
        parents.append(node)
    only = root.children[0] if len(root.children) == 1 else None
    return only if isinstance(only, Node) else root


def _tag(role: str, attrs: dict[str, str]) -> str:
    """Also puts back in `attrs` what the role stood for."""
    heading = f"h{attrs.pop('level')}" if "level" in attrs else ""
    if role in _WIDGET_ROLES or (heading and role != "heading"):
        attrs["role"] = role
        return heading or "div"
    if role in _ROLE_TYPES:
        attrs |= {"role": role} if "type" in attrs else {"type": _ROLE_TYPES[role]}
        return "input"
    return heading or _ROLE_TAGS.get(role, role)
