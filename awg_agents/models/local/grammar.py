"""The replies that are valid on one page, as a pattern that can judge an unfinished reply."""

from __future__ import annotations

import string
from dataclasses import Field, fields
from typing import Any, Literal, get_args, get_origin

import regex

from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET, actions_in
from awg_env.observation.history import MAX_MEMORY_CHARS, has_memory
from awg_env.page import parse

_COMMENT_CHARS = 400
_TEXT = r"""(?:'(?:[^'\\\n]|\\[^\n])*+'|"(?:[^"\\\n]|\\[^\n])*+")"""
_NUMBER = r"-?[0-9]{1,4}(?:\.[0-9]{1,2})?"
# Tried in this order to end a reply that ran out of tokens.
_CLOSERS = f")',(_F{string.ascii_letters}{string.digits} \n"
_BEFORE_IDS = tuple(
    f"{kind.name}('"
    for kind in actions_in(WIDEST_SET)
    if [field.name for field in fields(kind)[:1]] == ["element_id"]
)


class ActionGrammar:
    """An optional comment line, then one call whose ids are on the page."""

    def __init__(self, html: str, action_set: str = "paper", history: str = "") -> None:
        # An agent with memory may need a longer comment, to carry along what it has collected.
        longest = len("# ") + MAX_MEMORY_CHARS if has_memory(history) else _COMMENT_CHARS
        opening = rf"\s{{0,2}}(?:#[^\n]{{0,{longest}}}\n)?"
        ids = [node.id for node in parse(html).walk() if node.id]
        calls = [call for kind in actions_in(action_set) if (call := _call(kind, ids))]
        self._pattern = regex.compile(f"{opening}(?:{'|'.join(calls)})", cache_pattern=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActionGrammar) and self._pattern.pattern == other._pattern.pattern

    def __hash__(self) -> int:
        return hash(self._pattern.pattern)

    def accepts(self, reply: str) -> bool:
        """Whether this is a whole valid reply."""
        return self._pattern.fullmatch(reply) is not None

    def can_start(self, text: str) -> bool:
        """Whether some valid reply starts with this text."""
        return self._pattern.fullmatch(text, partial=True) is not None

    def close(self, text: str) -> str:
        """A valid reply that starts with `text`, and ends as soon as it can."""
        while not self.accepts(text):
            if self.in_free_text(text):
                endings = (text + ending for ending in ("\n", "'", '"', "\\"))
                grown = [longer for longer in endings if self.can_start(longer)]
                text = min(grown, key=self.in_free_text)
            else:
                text = next(filter(self.can_start, (text + closer for closer in _CLOSERS)))
        return text

    def awaits_id(self, text: str) -> bool:
        """Whether an element's id comes next."""
        return text.endswith(_BEFORE_IDS) and not self.in_free_text(text)

    def in_free_text(self, text: str) -> bool:
        """Whether the text ends inside a comment or a string, where any character may follow."""
        return self.can_start(text + "\0")


def _call(kind: type[Action], ids: list[str]) -> str | None:
    parameters = fields(kind)
    if not ids and any(field.name == "element_id" for field in parameters):
        return None
    arguments = ""
    for index, field in reversed(list(enumerate(parameters))):
        arguments = (", " if index else "") + _argument(field, ids) + arguments
        if field.default is None:
            arguments = f"(?:{arguments})?"
    return rf"{kind.name}\({arguments}\)"


def _argument(field: Field[Any], ids: list[str]) -> str:
    if field.name == "element_id":
        return _one_of(ids)
    if get_origin(field.type) is Literal:
        return _one_of(list(get_args(field.type)))
    patterns: dict[Any, str] = {bool: "(?:True|False)", int: "[1-9][0-9]?", float: _NUMBER}
    return patterns.get(field.type, _TEXT)


def _one_of(values: list[str]) -> str:
    return f"(?:{'|'.join(regex.escape(repr(value)) for value in values)})"
