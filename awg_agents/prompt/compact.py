"""The page and the history in as few tokens as keep their meaning, for fine-tuned models.

`<button[B]| Go>` becomes `<button Go>B`. With the id after the text, a causal model finds it by
looking for the text and copying what follows, which pretraining has already taught it. Page text
never holds `<`, `>` or a line break, so it cannot forge an element or a section.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import dropwhile, groupby

from awg_env.observation.history import NO_CHANGE, Entry
from awg_env.page import Node, parse, render
from awg_env.page.syntax import escape
from awg_env.page.tree import CELLS, NOTICE

_MEANINGLESS = frozenset({"", "div", "span"})
_ALWAYS_SHOWN = frozenset({NOTICE, "dialog", "img", "optgroup"})
_INLINE = frozenset({"abbr", "b", "code", "em", "i", "mark", "strong", "sub", "sup", "u"})
_SEPARATED = CELLS | {"option", "span", "label"}
BREAK, _BAR = "\n", " |"
SEPARATORS = frozenset({"", BREAK, _BAR})
_LABEL_CHARS = 40


def compact_page(html: str) -> str:
    """A line for each block. Only what can be operated or has a state keeps its brackets."""
    return joined(pieces_of(parse(html)))


def compact_history(entries: list[Entry]) -> str:
    """A line for each action, naming its element as the page does. Repeats are counted."""
    runs = ((line, len(list(run))) for line, run in groupby(map(_history_line, entries)))
    return "\n".join(line if count == 1 else f"{line} x{count}" for line, count in runs)


def pieces_of(node: Node) -> Iterator[str]:
    if node.id or node.attrs or node.tag in _ALWAYS_SHOWN:
        yield from _element(node)
        return
    edge = "" if node.tag in _INLINE else _BAR if node.tag in _SEPARATED else BREAK
    yield edge
    if node.tag in CELLS and not node.children:
        yield "-"
    yield from _contents(node.children)
    yield edge


def _contents(children: list[Node | str]) -> Iterator[str]:
    for child in children:
        yield from [escape(child)] if isinstance(child, str) else pieces_of(child)


def joined(pieces: Iterable[str]) -> str:
    """Keep the strongest separator between two pieces, and a bar only between two plain texts."""
    parts: list[str] = []
    pending = ""
    for piece in filter(None, pieces):
        if piece in (BREAK, _BAR):
            pending = BREAK if BREAK in (piece, pending) else _BAR
            continue
        if parts:
            plain = not piece.startswith("<") and not parts[-1].startswith("<")
            parts.append(BREAK if pending == BREAK else " | " if pending and plain else " ")
        parts.append(piece)
        pending = ""
    return "".join(parts)


def _element(node: Node) -> Iterator[str]:
    """The brackets close after the first line, or before another id, so the id stays near."""
    attrs = dict(node.attrs)
    head = "" if node.tag in _MEANINGLESS else node.tag
    for key in ("type", "role") if node.tag == "input" else ("role",):
        # A page chooses these values, so it must not be able to spell one of our own heads.
        if re.fullmatch("[a-z-]+", attrs.get(key, "")) and attrs[key] != NOTICE:
            head = attrs.pop(key)
    pieces = list(dropwhile(SEPARATORS.__contains__, _contents(node.children)))
    ends = (n for n, piece in enumerate(pieces) if piece == BREAK or has_id(piece))
    end = next(ends, len(pieces))
    content = joined(pieces[:end])
    if attrs:
        state = render(Node("_", attrs=attrs)).removeprefix("<_| ").removesuffix(">")
        inside = " ".join(filter(None, (head, state, content)))
    else:
        content = re.sub(r"^([^<;]*);", _unlike_state, content)
        inside = f"{head} {content}".rstrip()
    yield f"<{inside}>{node.id or ''}"
    if any(piece not in SEPARATORS for piece in pieces[end:]):
        yield from [*pieces[end:], BREAK]


def has_id(piece: str) -> bool:
    return piece.startswith("<") and not piece.endswith(">")


def _unlike_state(match: re.Match[str]) -> str:
    """Page text such as `checked; Remember me` must not read as state."""
    return f"{match[1]}&#59;" if parse(f"<_| {match[0]}>").attrs else match[0]


def _history_line(entry: Entry) -> str:
    memory = [f"#Memory: {escape(entry.memory)}"] if entry.memory else []
    if not entry.action:
        return " ".join(["no action", *memory])
    words = [entry.action.name]
    for field in fields(entry.action):
        value = getattr(entry.action, field.name)
        if field.name == "element_id":
            label = entry.element.text or entry.element.attrs.get("icon", "")
            words.append(f"{escape(label[:_LABEL_CHARS])}>{value}")
        elif value is True:
            words.append(field.name)
        elif value is not None and value is not False:
            words.append(escape(repr(value)))
    words += [*memory, *(f"#Note: {escape(note)}" for note in entry.notes)]
    if entry.reply is not None:
        words.append(f"#Reply: {escape(entry.reply)}")
    if entry.had_no_effect:
        words.append("#Error" if entry.error else NO_CHANGE)
    return " ".join(words)
