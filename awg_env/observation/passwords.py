"""Keeping what is typed into a password field out of all that is shown or stored."""

import json
import re
from dataclasses import fields, replace
from typing import Any
from urllib.parse import quote, quote_plus

from awg_env.actions import Action, PressKey, TypeString, TypeText
from awg_env.observation.history import Entry
from awg_env.page import Node
from awg_env.page.syntax import escape

Typing = TypeString | TypeText | PressKey
"""The actions that can put a password into a field."""
_MIN_UNIQUE_CHARS = 6


def typed_texts(action: TypeString | TypeText) -> list[str]:
    """What each field got. In `type_text`, a tab or a line break may lead on to another."""
    texts = (
        re.split(r"[\t\n]", action.content) if isinstance(action, TypeText) else [action.content]
    )
    return [text.strip() for text in texts]


class Passwords:
    """One episode's passwords. Each is shown as an asterisk for every character."""

    def __init__(self) -> None:
        self._masks: dict[str, str] = {}
        """For each way in which a call, a page or an address spells a password."""

    def mask(self, action: Action) -> Action:
        """The action of a step whose `info` has `typed_password`, as it may be stored."""
        if not isinstance(action, TypeString | TypeText):
            return PressKey("*")
        for text in typed_texts(action):
            self._learn(text)
        return replace(action, content="*" * len(action.content))

    def _learn(self, text: str) -> None:
        stars, in_call = "*" * len(text), repr(text)[1:-1]
        in_json = (json.dumps(text, ensure_ascii=only)[1:-1] for only in (True, False))
        in_form = quote_plus(text, safe="*").replace("~", "%7E")
        spellings = (text, in_call, escape(text), escape(in_call), *in_json, quote(text), in_form)
        self._masks |= dict.fromkeys(filter(None, spellings), stars)

    def hide(self, text: str) -> str:
        """The text with no password that `mask` has met."""
        for spelling in sorted(self._masks, key=len, reverse=True):
            # A short one is also part of other words, which are left as they are.
            edge = r"\w" if len(spelling) < _MIN_UNIQUE_CHARS else "(?!)"
            text = re.sub(
                f"(?<!{edge}){re.escape(spelling)}(?!{edge})", self._masks[spelling], text
            )
        return text

    def hide_in(self, entry: Entry) -> Entry:
        """A step of the history, with no password in its action or its remarks."""
        if not self._masks:
            return entry
        action = entry.action and self._hidden(entry.action, keep="element_id")
        hidden: Entry = self._hidden(entry)
        return replace(hidden, action=action, notes=tuple(map(self.hide, entry.notes)))

    def hide_on(self, page: Node) -> None:
        """Change a tree that shows a password, as after a click on "Show password"."""
        for node in page.walk() if self._masks else ():
            node.attrs |= {k: self.hide(value) for k, value in node.attrs.items() if k != "type"}
            node.children[:] = (self.hide(c) if isinstance(c, str) else c for c in node.children)

    def _hidden(self, record: Any, keep: str = "") -> Any:
        values = {each.name: getattr(record, each.name) for each in fields(record)}
        texts = {k: self.hide(v) for k, v in values.items() if isinstance(v, str) and k != keep}
        return replace(record, **texts)
