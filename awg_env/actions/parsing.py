"""Finding the action in a model's reply. Nothing here executes any of it."""

import difflib
import json
import re
from dataclasses import dataclass, replace
from typing import Any

from awg_env.actions import reasoning
from awg_env.actions.arguments import (
    ArgumentReader,
    Arguments,
    Value,
    bind,
    parameter_names,
    well_formed,
)
from awg_env.actions.definitions import ACTION_SETS, Action, actions_in
from awg_env.errors import ActionError

MAX_REPLY_CHARS = 100_000
_MAX_BROKEN_JSON = 20
_MAX_LEAD_CHARS = 40

_KINDS = {kind.name: kind for kinds in ACTION_SETS.values() for kind in kinds}
_ACTION_TAGS = "action|tool_call|function_call|answer"
_NOTE_TAGS = "memory|plan"
_TOKEN = re.compile(
    rf"(?<!\w)(?P<call>{'|'.join(_KINDS)}) ?[(（]"
    rf"|(?P<opening>{reasoning.OPENING})|(?P<closing>{reasoning.CLOSING})"
    rf"|(?P<tag><(?:{_ACTION_TAGS}|{_NOTE_TAGS})>)|(?P<end_tag></(?:{_ACTION_TAGS}|{_NOTE_TAGS})>)"
    r"""|(?P<json>\{)(?=\s*")|(?P<line>\n)|(?P<comment>(?<!\S)(?:#|//))""",
    re.IGNORECASE | re.ASCII,
)
# At the edge of a line, a closing mark counts even if a quote was left open before it.
_END_OF_REASONING = re.compile(
    rf"(?<=\n)(?:{reasoning.CLOSING})|(?:{reasoning.CLOSING})(?=\r?\n)", re.IGNORECASE
)
_ANY_CALL = re.compile(r"\b([a-z_]{2,30})\(", re.IGNORECASE)
_STATEMENT_LEAD = re.compile(r"[\s`>*\[-]*(?:python\s+|(?:action|a|answer)\W*[:：][\s`*]*)?", re.I)
_MARKUP = re.compile(rf"</?(?:{_ACTION_TAGS}|{_NOTE_TAGS})>|```\w*", re.IGNORECASE)
_NAME_KEYS = ("name", "action", "function", "tool", "tool_calls", "tool_call", "function_call")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")
_JSON = json.JSONDecoder(strict=False)

_Outcome = Action | ActionError


def parse_action(text: str, action_set: str = "paper") -> Action:
    """The action that a reply holds, or an `ActionError` that says what to write instead.

    Reasoning is skipped. A call in `<action>` tags beats one that starts a line, which beats one
    inside a sentence, which beats one in a comment. Of calls that start lines the first counts, as
    a plan's first step; otherwise the last, as a conclusion. A JSON tool call is a call too.

    Args:
        text: The reply, of at most 100,000 characters.
        action_set: The name of the actions on offer.
    """
    allowed = actions_in(action_set)
    if len(text) > MAX_REPLY_CHARS:
        raise ActionError(f"The reply is over {MAX_REPLY_CHARS:,} characters. Write one call.")
    best = _Scan(text, allowed).best()
    if best is None:
        raise _no_call(reasoning.without_reasoning(text), allowed)
    if isinstance(best.outcome, ActionError):
        raise best.outcome
    return best.outcome


def read_action(text: str, action_set: str = "paper") -> Action | None:
    """As `parse_action`, for a caller that has no use for the error."""
    try:
        return parse_action(text, action_set)
    except ActionError:
        return None


def read_comment(text: str, action_set: str = "paper") -> str:
    """What a reply says before the call that `parse_action` chooses, on one line.

    That is its `#` lines if it has any, else all its words. Reasoning, tags and a label such as
    "Action:" are left out. A reply without a call has no comment.
    """
    best = _Scan(text, actions_in(action_set)).best() if len(text) <= MAX_REPLY_CHARS else None
    if best is None:
        return ""
    before = _MARKUP.sub("\n", reasoning.without_reasoning(text[: best.start]))
    lines = [line.strip() for line in before.splitlines() if not _is_lead(f"{line} ")]
    marked = [line.lstrip("#/") for line in lines if line.startswith(("#", "//"))]
    return well_formed(" ".join(" ".join(marked or lines).split()))


@dataclass(frozen=True)
class _Call:
    start: int
    outcome: _Outcome
    rank: tuple[int, ...]
    """The lowest wins."""
    block: int = MAX_REPLY_CHARS
    """Where the action tags around it begin. Calls outside such tags come after all those."""


class _Scan:
    """One pass over a reply. A call is read whole, so marks inside its strings are only text."""

    def __init__(self, text: str, allowed: tuple[type[Action], ...], nested: bool = False) -> None:
        self._text, self._allowed = text, allowed
        self._reader = ArgumentReader(text)
        self._calls: list[_Call] = []
        self._line_start, self._in_comment = 0, False
        self._tag: re.Match[str] | None = None
        self._json_from, self._json_tries = 0, 0 if nested else _MAX_BROKEN_JSON

    def best(self) -> _Call | None:
        text, position = self._text, 0
        mark = _END_OF_REASONING.search(text)
        if mark and not reasoning.has_reasoning(text[: mark.start()]):
            position = self._line_start = mark.end()
        while token := _TOKEN.search(text, position):
            position = token.end()
            match token.lastgroup:
                case "call":
                    position = self._read_call(token)
                case "json":
                    position = self._read_json(token.start()) or position
                case "comment":
                    self._in_comment = True
                case "opening":
                    position = reasoning.block_end(text, token)
                case "closing":
                    self._calls, self._tag = [], None
                case "tag":
                    self._tag = token
                case "end_tag":
                    self._close_tag(token.start())
            if token.lastgroup not in ("call", "json", "comment"):
                self._line_start, self._in_comment = position, False
        # A server's stop sequence takes the closing tag away.
        self._close_tag(len(text))
        return min(self._calls, key=lambda call: (call.block, call.rank), default=None)

    def _read_call(self, token: re.Match[str]) -> int:
        kind, end = _KINDS[token["call"].lower()], token.end()
        try:
            arguments, end = self._reader.read(end)
            outcome = self._bind(kind, arguments)
        except ActionError as error:
            outcome = ActionError(f"{error} Write {kind.signature()}.")
        # "Click (the blue one)" is prose, though it starts a line.
        self._add(
            token.start(), outcome, prose=" " in token[0] and isinstance(outcome, ActionError)
        )
        return end

    def _read_json(self, start: int) -> int | None:
        """Where the object ends, if it is a call. Any other is searched like plain text."""
        if start < self._json_from or not self._json_tries:
            return None
        try:
            value, self._json_from = _JSON.raw_decode(self._text, start)
            outcome = self._from_json(value)
        except (ValueError, RecursionError):
            self._json_tries -= 1
            return None
        if outcome is None:
            return None
        self._add(start, outcome)
        return self._json_from

    def _from_json(self, value: Any) -> _Outcome | None:
        if isinstance(value, list):
            return self._from_json(value[0]) if value else None
        if not isinstance(value, dict):
            return None
        given = next((value[key] for key in _ARGUMENT_KEYS if key in value), None)
        for key in _NAME_KEYS:
            named, outcome = value.get(key), None
            if not isinstance(named, str):
                outcome = self._from_json(named)
            elif kind := _KINDS.get(named.strip().lower().removeprefix("functions.")):
                # Without a key of their own, the arguments stand beside the name and a "thought".
                beside = {name: value[name] for name in parameter_names(kind) if name in value}
                if given is not None or key != "name" or beside or len(value) == 1:
                    outcome = self._bind_json(kind, beside if given is None else given)
            elif call := _Scan(named, self._allowed, nested=True).best():
                outcome = call.outcome
            elif given is not None:
                outcome = _no_call(f"{named}(", self._allowed)
            if outcome is not None:
                return outcome
        return None

    def _bind_json(self, kind: type[Action], given: Any) -> _Outcome:
        if isinstance(given, str):
            # OpenAI's API gives the arguments as JSON inside a string.
            given = (
                json.loads(given.strip() or "{}") if given.lstrip()[:1] in ("{", "") else [given]
            )
        if isinstance(given, dict):
            named = {name.lower(): item for name, item in given.items() if item is not None}
            arguments = Arguments(keywords={name: Value.from_json(named[name]) for name in named})
        else:
            listed = given if isinstance(given, list) else [given]
            arguments = Arguments([Value.from_json(item) for item in listed])
        return self._bind(kind, arguments)

    def _bind(self, kind: type[Action], arguments: Arguments) -> _Outcome:
        try:
            action = bind(kind, arguments)
        except ActionError as error:
            return ActionError(f"{error} Write {kind.signature()}.")
        if kind not in self._allowed:
            return ActionError(f"{kind.name} is not available here. {_choices(self._allowed)}")
        return action

    def _add(self, start: int, outcome: _Outcome, prose: bool = False) -> None:
        lead = self._text[max(self._line_start, start - _MAX_LEAD_CHARS) : start]
        failed = isinstance(outcome, ActionError)
        starts_line = _is_lead(lead) and not prose
        rank = (0, start) if starts_line else (1, failed, self._in_comment, -start)
        self._calls.append(_Call(start, outcome, rank))

    def _close_tag(self, end: int) -> None:
        """Calls in action tags beat all others, and calls in a note to oneself do not count."""
        tag, self._tag = self._tag, None
        if tag is None:
            return
        inside = []
        while self._calls and self._calls[-1].start >= tag.end():
            inside.append(self._calls.pop())
        content = self._text[tag.end() : end]
        if tag[0][1:-1].lower() in _NOTE_TAGS.split("|"):
            self._calls += inside[::-1] if end == len(self._text) else []
        elif inside:
            self._calls += [replace(call, block=tag.start()) for call in reversed(inside)]
        elif tag[0].lower() != "<answer>" and _ANY_CALL.search(content):
            self._calls.append(_Call(tag.end(), _no_call(content, self._allowed), (), tag.start()))


def _is_lead(text: str) -> bool:
    return len(text) < _MAX_LEAD_CHARS and _STATEMENT_LEAD.fullmatch(text) is not None


def _choices(allowed: tuple[type[Action], ...]) -> str:
    return f"The actions are {', '.join(kind.name for kind in allowed)}."


def _no_call(text: str, allowed: tuple[type[Action], ...]) -> ActionError:
    signatures = {kind.name: kind.signature() for kind in allowed}
    if attempt := _ANY_CALL.search(text):
        nearest = difflib.get_close_matches(attempt[1].lower(), signatures, n=1, cutoff=0.5)
        advice = f"Write {signatures[nearest[0]]}." if nearest else _choices(allowed)
        return ActionError(f"There is no action {attempt[1]}. {advice}")
    return ActionError(f"No action found. Write one call, such as click('A'). {_choices(allowed)}")
