"""The history: a list of entries, with the one printer and the one parser of its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action
from awg_env.observation.fields import NO_HISTORY
from awg_env.page import Node, parse, render
from awg_env.page.syntax import escape, unescape

MAX_MEMORY_CHARS = 1000
NO_CHANGE = "#No change"

_BATCHED = "#Same step"
_NO_ACTION = "(no action)"
_MAX_CALL_CHARS = 1000
_MAX_ELEMENT_CHARS = 80
# Typed text is skipped whole, since histories from other projects do not escape it.
_CALL = re.compile(r"""\w+\((?:[^'"()]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*+\)""")
_REMARK = re.compile(rf" (#(?:HTML Segment|Memory|Reply|Error|Note):|{NO_CHANGE}|{_BATCHED})")


@dataclass(frozen=True)
class Entry:
    """One step of an episode, as the agent is reminded of it. No text in it is escaped."""

    action: Action | None
    element: Node = field(default_factory=Node)
    """The action's target as it was beforehand, or an empty node."""
    memory: str = ""
    """The agent's own comment on the action."""
    reply: str | None = None
    """A person's answer to `user_input`."""
    error: str = ""
    notes: tuple[str, ...] = ()
    unchanged: bool = False
    """Whether the observation stayed as it was."""
    label: str = _NO_ACTION
    """What the line starts with when there is no action."""
    batched: bool = False
    """It came in one reply with the entry before it."""

    @property
    def had_no_effect(self) -> bool:
        return self.unchanged or bool(self.error)


def in_brief(node: Node) -> Node:
    """An element as an entry holds it: its own words, with no options and no long value."""
    text = node.own_text[:_MAX_ELEMENT_CHARS]
    attrs = {name: value[:_MAX_ELEMENT_CHARS] for name, value in node.attrs.items()}
    return Node(node.tag, node.id, attrs, [text] if text else [])


def has_memory(history: str) -> bool:
    """Whether a history keeps comments that the agent wrote for its later steps."""
    return any(entry.memory for entry in parse_history(history))


def futile_repeats(entries: Sequence[Entry]) -> int:
    """How often in a row the latest action was taken, if that was a repeat and changed nothing."""
    if not entries or not entries[-1].had_no_effect:
        return 0
    differs = (n for n, entry in enumerate(reversed(entries)) if entry.action != entries[-1].action)
    count = next(differs, len(entries))
    return count if count > 1 else 0


def format_history(entries: Sequence[Entry]) -> str:
    """The `history` field of an observation."""
    return "\n".join(map(format_entry, entries)) or NO_HISTORY


def format_entry(entry: Entry) -> str:
    parts = [escape(str(_shortened(entry.action)) if entry.action else entry.label)]
    if entry.element != Node():
        parts.append(f"#HTML Segment: {render(entry.element)}")
    if entry.memory:
        parts.append(f"#Memory: {escape(entry.memory)}")
    if entry.reply is not None:
        parts.append(f"#Reply: {escape(entry.reply)}")
    if entry.error:
        parts.append(f"#Error: {escape(entry.error)}")
    parts += (f"#Note: {escape(note)}" for note in entry.notes)
    return " ".join(parts + [NO_CHANGE] * entry.unchanged + [_BATCHED] * entry.batched)


def _shortened(action: Any) -> Any:
    """The action with its longest argument cut, so that a long call is still a whole call."""
    if len(str(action)) <= _MAX_CALL_CHARS:
        return action
    name = max(fields(action), key=lambda each: len(str(getattr(action, each.name)))).name
    text = getattr(action, name)[:_MAX_CALL_CHARS]
    while (length := len(str(action := replace(action, **{name: text + "…"})))) > _MAX_CALL_CHARS:
        # One character can print as ten, as in \U000e0001.
        text = text[: -max((length - _MAX_CALL_CHARS) // 10, 1)]
    return action


def history_lines(history: str) -> list[str]:
    """The text of each entry, as it stands."""
    lines = [line.strip() for line in history.split("\n") if line.strip()]
    return [] if lines == [NO_HISTORY] else lines


def parse_history(history: str) -> list[Entry]:
    """The entries that the `history` field of an observation describes."""
    return [_parse_entry(line) for line in history_lines(history)]


def _parse_entry(line: str) -> Entry:
    whole_call = match[0] if (match := _CALL.match(line)) else ""
    rest, *split = _REMARK.split(line[len(whole_call) :])
    call = unescape(whole_call + rest)
    remarks = list(zip(split[::2], map(str.strip, split[1::2]), strict=True))
    texts = {mark: unescape(text) for mark, text in remarks}
    # Stored histories can hold a long call that was cut inside its string.
    endings = ("", "')", '")') if len(call) >= _MAX_CALL_CHARS else ("",)
    action = next(filter(None, (read_action(call + end, WIDEST_SET) for end in endings)), None)
    return Entry(
        action,
        element=parse(dict(remarks).get("#HTML Segment:", "")),
        memory=texts.get("#Memory:", ""),
        reply=texts.get("#Reply:"),
        error=texts.get("#Error:", ""),
        notes=tuple(unescape(text) for mark, text in remarks if mark == "#Note:"),
        unchanged=NO_CHANGE in texts,
        label=_NO_ACTION if action else call,
        batched=_BATCHED in texts,
    )
