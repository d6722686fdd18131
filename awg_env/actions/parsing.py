"""Finding the action in a model's reply. Nothing here executes any of it."""

import difflib
import json
import re
from dataclasses import dataclass, replace
from typing import Any

from awg_env.actions import reasoning
from awg_env.actions.arguments import (
    NATIVE_CALL,
    BrokenCall,
    bind,
    native_arguments,
    parameter_names,
    read_arguments,
    well_formed,
)
from awg_env.actions.definitions import ACTION_SETS, WIDEST_SET, Action, Click, actions_in
from awg_env.errors import ActionError

MAX_REPLY_CHARS = 100_000
_MAX_BROKEN_JSON = 20
_MAX_REREADINGS = 10
"""Thousands of broken calls might each run to the end of a reply, and fail only there."""
_MAX_LEAD_CHARS = 40

_NAMES = "|".join(kind.name for kind in actions_in(WIDEST_SET))
_ACTION_TAGS = ("action", "tool_call", "function_call", "function_calls")
_NOTE_TAGS = ("memory", "plan")
_ANSWER_TAGS = ("answer", "final", "final_answer", "output", "response", "solution")
_TAGS = "|".join(_ACTION_TAGS + _NOTE_TAGS + _ANSWER_TAGS)
_TAG = rf"<(?:{_TAGS})>|<\|(?:begin_of_(?:box|solution)|start_action|tool_call_start)\|>"
_TAG += r"|<\|python_tag\|>|\[TOOL_CALLS\]"
_END_TAG = rf"</(?:{_TAGS})>|<\|(?:end_of_(?:box|solution)|end_action|tool_call_end)\|>"
# At the start of a line, as a heading, or in mid-line unless it recalls an earlier action.
_LABEL_WORDS = r"(?:(?:my|next|final|chosen) ){0,2}(?:action|answer)(?: ?\d{1,2})?"
_LABEL = (
    rf"^[ \t>*_-]{{0,9}}(?:#{{2,6}} )?[*_]{{0,2}}(?:{_LABEL_WORDS}|动作|操作|答案)[*_ ]{{0,3}}[:：]"
    rf"|^(?:#{{2,6}} |\*\*){_LABEL_WORDS}[* \r]{{0,3}}$|\\boxed\{{"
    r"|(?<!previous )(?<!last )\b(?:final (?:action|answer)|(?-i:Action))[*_]{0,2}[:：]"
)
_TOKEN = re.compile(
    rf"(?:(?<!\w)|(?<=assistantfinal)|(?<=\Afinal))(?P<call>{_NAMES}) ?[(（]"
    rf"|(?P<opening>{reasoning.OPENING})|(?P<closing>{reasoning.CLOSING})|(?P<native>{NATIVE_CALL})"
    rf"|(?P<tag>{_TAG})|(?P<end_tag>{_END_TAG})|(?P<label>{_LABEL})|(?P<observed>^observation:)"
    r"""|(?P<json>\{)(?=\s*")|(?P<line>\n)|(?P<comment>(?<!\S)(?:#|//))""",
    re.IGNORECASE | re.ASCII | re.MULTILINE,
)
# At the edge of a line, a closing mark counts even if a quote was left open before it.
_END_OF_REASONING = re.compile(
    rf"(?<=\n)(?:{reasoning.CLOSING})|(?:{reasoning.CLOSING})(?=\r?\n)", re.IGNORECASE
)
_ANY_CALL = re.compile(r"\b([a-z_]{2,30})\(", re.IGNORECASE)
_STATEMENT_LEAD = re.compile(r"[\s`>*\[-]*(?:python\s+|(?:action|a|answer)\W*[:：][\s`*]*)?", re.I)
_MARKUP = re.compile(rf"{_TAG}|{_END_TAG}|```\w*|<\|start\|>assistant|<\|channel\|>\w+", re.I)
_LAST_LABEL = re.compile(rf"(?:{_LABEL})[\s`*]{{0,9}}\Z", re.IGNORECASE | re.MULTILINE)
_END_OF_LINE = re.compile(r"[ `*;]{0,9}(?:#|\r?$)", re.MULTILINE)
_NAME_KEYS = ("name", "action", "function", "tool", "tool_calls", "tool_call", "function_call")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")
_JSON = json.JSONDecoder(strict=False)
_UNMARKED = MAX_REPLY_CHARS

_Outcome = Action | ActionError


def parse_action(text: str, action_set: str = "paper") -> Action:
    """The action that a reply holds, or an `ActionError` that says what to write instead.

    Reasoning is skipped, and a marked answer wins: first a tool call or a call in tags such as
    `<action>`, then one after "Final answer:", then one after "Action:". Among equals, a call that
    starts a line beats one inside a sentence, which beats one in a comment. Of calls that start
    lines the first counts, as a plan's first step; otherwise the last, as a conclusion.

    Args:
        text: The reply, of at most 100,000 characters.
        action_set: The name of the actions on offer.
    """
    allowed = actions_in(action_set)
    if len(text) > MAX_REPLY_CHARS:
        raise ActionError(f"The reply is over {MAX_REPLY_CHARS:,} characters. Write one call.")
    scan = _Scan(text, allowed)
    if (best := scan.best()) is None:
        raise _no_call(reasoning.without_reasoning(text[scan.answer_start :]), allowed)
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
    before = reasoning.without_reasoning(text[: best.start])
    before = _MARKUP.sub("\n", _LAST_LABEL.sub("", before))
    lines = [line.strip() for line in before.splitlines() if not _is_lead(f"{line} ")]
    marked = [line.lstrip("#/") for line in lines if line.startswith(("#", "//"))]
    return well_formed(" ".join(" ".join(marked or lines).split()))


@dataclass(frozen=True)
class _Call:
    start: int
    outcome: _Outcome
    rank: tuple[int, ...]
    """By its label and then by its place in the text. The lowest wins."""
    block: int = _UNMARKED
    """Where the action tags around it begin. Calls outside such tags come after all those."""


class _Scan:
    """One pass over a reply. A call is read whole, so marks inside its strings are only text."""

    def __init__(self, text: str, allowed: tuple[type[Action], ...], nested: bool = False) -> None:
        self._text, self._allowed = text, allowed
        # With ids, `type_text` is a slip for `type_string`. Without, `click` is for `click_at`.
        known = (*ACTION_SETS["full"], *allowed) if Click in allowed else allowed
        self._kinds = {kind.name: kind for kind in known}
        self._calls: list[_Call] = []
        self._line_start, self._in_comment = 0, False
        self._tag: re.Match[str] | None = None
        self._label, self._on_label_line = (_UNMARKED, 0), False
        self.answer_start = 0
        """Where "Action:" first stands. What came before was only thought."""
        self._json_from, self._json_tries = 0, 0 if nested else _MAX_BROKEN_JSON
        self._spare_chars = _MAX_REREADINGS * len(text)

    def best(self) -> _Call | None:
        text, position = self._text, 0
        mark = _END_OF_REASONING.search(text)
        if mark and not reasoning.has_reasoning(text[: mark.start()]):
            position = self._line_start = mark.end()
        while token := _TOKEN.search(text, position):
            position = token.end()
            match token.lastgroup:
                case "call" if self._spare_chars > 0 and token["call"].lower() in self._kinds:
                    position = self._read_call(token)
                case "native":
                    position = self._read_native(token)
                case "json":
                    position = self._read_json(token.start()) or position
                case "comment":
                    self._in_comment = True
                case "label":
                    self._read_label(token)
                case "observed" if self._calls and self._calls[-1].rank[0] != _UNMARKED:
                    break  # The model goes on to imagine what its action brings.
                case "opening":
                    position = reasoning.block_end(text, token)
                case "closing":
                    self._calls, self._tag = [], None
                    self._label, self.answer_start = (_UNMARKED, 0), 0
                case "tag":
                    self._tag = token
                case "end_tag":
                    self._close_tag(token.start())
            if token.lastgroup in ("line", "opening", "closing", "tag", "end_tag"):
                self._line_start, self._in_comment, self._on_label_line = position, False, False
        # A server's stop sequence takes the closing tag away.
        self._close_tag(len(text))
        meant = (
            call
            for call in self._calls
            if call.start >= self.answer_start or min(call.block, call.rank[0]) < _UNMARKED
        )
        return min(meant, key=lambda call: (call.block, call.rank), default=None)

    def _read_label(self, token: re.Match[str]) -> None:
        """A label marks all that follows it. In a comment or a note to oneself, it is only text."""
        if self._in_comment or (self._tag and _name_of(self._tag) in _NOTE_TAGS):
            return
        words = token[0].lower()
        self._label = (0 if "final" in words or "boxed" in words else 1, token.start())
        self._line_start, self._on_label_line = token.end(), True
        if re.fullmatch(r"\W*action\W*", words):
            self.answer_start = self.answer_start or token.end()

    def _read_native(self, token: re.Match[str]) -> int:
        """A broken one takes the rest of the reply, which may be its unfinished argument."""
        kind, end = self._kinds.get(token["tool"].lower()), len(self._text)
        try:
            given, end = native_arguments(self._text, token.end())
            if given is None:
                given, end = _JSON.raw_decode(self._text, end)
            outcome = self._bind_json(kind, given) if kind else None
        except (ValueError, RecursionError):
            outcome, end = ActionError("The tool call is malformed or cut off."), len(self._text)
        outcome = outcome or _no_call(f"{token['tool']}(", self._allowed)
        self._calls.append(_Call(token.start(), outcome, (0,), token.start()))
        return end

    def _read_call(self, token: re.Match[str]) -> int:
        kind, end = self._kinds[token["call"].lower()], token.end()
        try:
            positional, named, end = read_arguments(self._text, end)
            outcome = self._bind(kind, positional, named)
        except BrokenCall as error:
            self._spare_chars -= error.position - end
            outcome = ActionError(f"{error} Write {kind.signature()}.")
        # "Click (the blue one)" is prose, though it starts a line.
        prose = " " in token[0] and isinstance(outcome, ActionError)
        self._add(token.start(), end, outcome, prose)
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
        self._add(start, self._json_from, outcome)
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
            elif kind := self._kinds.get(named.strip().lower().removeprefix("functions.")):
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
            return self._bind(kind, [], {k: v for k, v in given.items() if v is not None})
        return self._bind(kind, given if isinstance(given, list) else [given], {})

    def _bind(self, kind: type[Action], positional: list[Any], named: dict[str, Any]) -> _Outcome:
        try:
            action = bind(kind, positional, named)
        except ActionError as error:
            return ActionError(f"{error} Write {kind.signature()}.")
        if kind not in self._allowed:
            return ActionError(f"{kind.name} is not available here. {_choices(self._allowed)}")
        return action

    def _add(self, start: int, end: int, outcome: _Outcome, prose: bool = False) -> None:
        lead = self._text[max(self._line_start, start - _MAX_LEAD_CHARS) : start]
        failed = isinstance(outcome, ActionError)
        starts_line = _is_lead(lead) and not prose
        rank = (0, start) if starts_line else (1, failed, self._in_comment, -start)
        # After a label, a call on its line or alone on a line beats those in the prose below.
        alone = starts_line and _END_OF_LINE.match(self._text, end)
        aside = self._label[0] != _UNMARKED and (prose or not (self._on_label_line or alone))
        self._calls.append(_Call(start, outcome, (*self._label, aside, *rank)))

    def _close_tag(self, end: int) -> None:
        """Calls in action tags beat all others, and calls in a note to oneself do not count."""
        tag, self._tag = self._tag, None
        if tag is None:
            return
        inside = []
        while self._calls and self._calls[-1].start >= tag.end():
            inside.append(self._calls.pop())
        name, content = _name_of(tag), self._text[tag.end() : end].strip()
        closed = end < len(self._text)
        if name in _NOTE_TAGS:
            self._calls += [] if closed else inside[::-1]
        elif inside:
            self._calls += [replace(call, block=tag.start()) for call in reversed(inside)]
        elif _ANY_CALL.match(content) or (name in _ACTION_TAGS and closed and content):
            error = _no_call(content, self._allowed)
            self._calls.append(_Call(tag.end(), error, (0,), tag.start()))


def _name_of(tag: re.Match[str]) -> str:
    return tag[0][1:-1].lower()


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
    example = "click('A')" if Click in allowed else "click_at(40, 80)"
    return ActionError(f"No action found. Write one call, such as {example}. {_choices(allowed)}")
