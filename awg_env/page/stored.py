"""Stored HTML as a tree. With no layout to consult, only the markup says what is hidden."""

import re
from collections.abc import Callable, Iterator
from itertools import count

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from awg_env.errors import ConfigError
from awg_env.page.pruning import tidy
from awg_env.page.tree import ID_COUNT, MAX_DEPTH, Node, element_id, page_node

MAX_HTML_BYTES = 64 * 2**20
MAX_NESTING = 2_000

OPERABLE_ROLES = (
    *("button", "link", "checkbox", "radio", "switch", "tab", "option", "treeitem"),
    *("menuitem", "menuitemcheckbox", "menuitemradio"),
    *("combobox", "textbox", "searchbox", "slider", "spinbutton"),
)
_CONTROLS = frozenset({"button", "input", "select", "textarea", "summary"})
_UNSEEN = frozenset({"head", "script", "style", "noscript", "template", "datalist", "title"})
# Mind2Web wraps each run of text in <text>.
_INLINE = frozenset(
    {"abbr", "b", "cite", "code", "em", "font", "i", "small", "span", "strong", "text", "u"}
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BUTTON_TYPES = ("submit", "button", "reset")
_FLAGS = ("checked", "selected", "disabled", "readonly", "required", "multiple")


def from_html(
    html: str | bytes, operable: Callable[[HtmlElement], str | None] | None = None
) -> Node:
    """Build the tree of a stored page.

    `operable` gives an element's id, or None. By default links, controls, and elements with an
    interactive role or a click handler are numbered in document order.
    """
    document = _parse(html)
    if document is None:
        return Node()
    identify = operable or _numbering()
    labels = {label.get("for"): label for label in document.iter("label") if label.get("for")}
    labelled = {field.get("id") for field in document.iter("input", "select", "textarea")} - {None}
    # Each open element, with its id and the content gathered so far.
    stack: list[tuple[str | None, list[Node | str]] | None] = []
    top: list[Node | str] = []
    walker = lxml.etree.iterwalk(document, events=("start", "end"))
    for event, element in walker:
        if event == "start":
            if len(stack) >= MAX_NESTING:
                raise ConfigError(f"The page is nested over {MAX_NESTING:,} levels deep.")
            if _is_hidden(element):
                walker.skip_subtree()
                stack.append(None)
            else:
                stack.append((identify(element), [element.text or ""]))
            continue
        opened = stack.pop()
        siblings = stack[-1][1] if stack and stack[-1] else top
        if opened:
            name, content = opened
            names_a_field = element.tag == "label" and element.get("for") in labelled
            if name or not names_a_field or any(isinstance(part, Node) for part in content):
                label = labels.get(element.get("id"))
                siblings.extend(_close(element, name, content, label, len(stack)))
        siblings.append(element.tail or "")
    return tidy(page_node("div", None, {}, top))


def _parse(html: str | bytes) -> HtmlElement | None:
    if len(html) > MAX_HTML_BYTES:
        raise ConfigError(f"The page has {len(html):,} bytes; the limit is {MAX_HTML_BYTES:,}.")
    data = html.encode(errors="replace") if isinstance(html, str) else html
    try:
        data.decode()
        encoding = "utf-8"
    except UnicodeDecodeError:
        encoding = None  # The page's own BOM or <meta charset> decides.
    parser = lxml.html.HTMLParser(
        encoding=encoding, remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        return lxml.html.document_fromstring(data, parser=parser)
    except lxml.etree.ParserError:
        return None


def _numbering() -> Callable[[HtmlElement], str | None]:
    numbers = count()

    def identify(element: HtmlElement) -> str | None:
        if not (
            element.tag in _CONTROLS
            or (element.tag == "a" and "href" in element.attrib)
            or element.get("role") in OPERABLE_ROLES
            or "onclick" in element.attrib
            or element.get("contenteditable") in ("", "true")
        ):
            return None
        return element_id(number) if (number := next(numbers)) < ID_COUNT else None

    return identify


def _is_hidden(element: HtmlElement) -> bool:
    return (
        element.tag in _UNSEEN
        or "hidden" in element.attrib
        or (element.tag == "input" and element.get("type", "").lower() == "hidden")
        or bool(_HIDING_STYLE.search(element.get("style", "")))
    )


def _close(
    element: HtmlElement,
    name: str | None,
    content: list[Node | str],
    label: HtmlElement | None,
    depth: int,
) -> Iterator[Node | str]:
    """What an element adds to its parent: a node, or its bare content if it only formats."""
    attrs = _state(element)
    if element.tag == "textarea":
        content = []
    if not name and not attrs and (element.tag in _INLINE or element.tag == "br"):
        gap = " " if element.tag in ("br", "text") else ""
        yield from (gap, *content, gap)
        return
    if depth >= MAX_DEPTH:
        nested = [part for part in content if isinstance(part, Node)]
        yield page_node(element.tag, name, attrs, (p for p in content if isinstance(p, str)))
        yield from nested
        return
    node = page_node(element.tag, name, attrs, content)
    unnamed = element.tag in ("select", "optgroup") or not node.text
    if unnamed and (words := " ".join(_name(element, label).split())):
        node.children.insert(0, words)
    yield node


def _state(element: HtmlElement) -> dict[str, str]:
    attrs = {flag: "" for flag in _FLAGS if flag in element.attrib}
    for flag in ("checked", "selected", "pressed", "expanded", "disabled"):
        if element.get(f"aria-{flag}") == "true":
            attrs[flag] = ""
    if element.get("role") in OPERABLE_ROLES:
        attrs["role"] = element.get("role", "")
    for span in ("colspan", "rowspan"):
        if re.fullmatch("[2-9]|[1-9][0-9]+", element.get(span, "")):
            attrs[span] = element.get(span, "")
    if element.tag == "input":
        kind, value = element.get("type", "text").lower(), element.get("value", "")
        if kind != "text":
            attrs["type"] = kind
        if value and kind not in (*_BUTTON_TYPES, "checkbox", "radio"):
            attrs["value"] = "*" * len(value) if kind == "password" else value
    elif element.tag == "textarea" and element.text:
        attrs["value"] = element.text
    return attrs


def _name(element: HtmlElement, label: HtmlElement | None) -> str:
    if label is not None:
        return str(label.text_content())
    if element.tag == "input" and element.get("type", "").lower() in _BUTTON_TYPES:
        return str(element.get("value", ""))
    sources = ("label", "aria-label", "aria_label", "alt", "placeholder", "title")
    return next(filter(None, map(element.get, sources)), "")
