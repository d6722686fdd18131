"""Tool calls as text, their arguments, and the words that several formats have in common."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from awg_env.actions import definitions as ours
from awg_env.actions.arguments import native_arguments, well_formed
from awg_env.actions.definitions import Action
from awg_env.errors import ActionError

Call: TypeAlias = tuple[str, dict[str, Any]]
"""A tool's name, and its arguments."""
Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[int, int]

NOTCH = 100
"""The pixels that one notch of the wheel scrolls."""
DIRECTIONS = {"down": (0, 1), "up": (0, -1), "right": (1, 0), "left": (-1, 0)}
MOUSE: dict[str, Any] = {
    "left_click": ours.ClickAt,
    "double_click": ours.DoubleClickAt,
    "right_click": ours.RightClickAt,
    "mouse_move": ours.HoverAt,
}
"""Anthropic's names, which Qwen's tool has too."""

_OPENING = re.compile(r"(?:<tool_call>\s*)?<function=(\w+)>|<tool_call>\s*")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_MAX_NUMBER = 100_000
_JSON = json.JSONDecoder(strict=False)
_COMPUTER_ARGUMENTS = {"action", "actions", "coordinate", "start_coordinate", "text", "duration"}
_COMPUTER_ARGUMENTS |= {"repeat", "scroll_direction", "scroll_amount"}
_CALL_BLOCK = re.compile(r'"type":\s*"(?:tool_use|computer_call|function_call)"')
_OTHER_BLOCKS = ("text", "thinking", "redacted_thinking", "reasoning", "message")
_SHORT_KEYS = {"control": "ctrl", "escape": "esc", "return": "enter"}
_MODIFIERS = {"ctrl", "shift", "alt", "option", "meta", "cmd", "command", "super", "win"}
# A page never gets these keys: the browser's window does, and here there is none.
_SHORTCUTS: dict[str, Action] = {
    "alt+left": ours.Go("backward"),
    "alt+right": ours.Go("forward"),
    "ctrl+w": ours.CloseTab(),
}
_INSTEAD = {
    **dict.fromkeys(("ctrl+l", "ctrl+t", "ctrl+n", "alt+d", "ctrl+r", "f5"), "jump_to"),
    **dict.fromkeys(("ctrl+tab", "ctrl+shift+tab", "ctrl+pageup", "ctrl+pagedown"), "switch_tab"),
}


@dataclass(frozen=True)
class Given:
    """A call's arguments, as JSON values or as the text between tags. A wrong one raises."""

    arguments: dict[str, Any]
    pointer: Point
    screen: Size

    def has(self, name: str) -> bool:
        return self.arguments.get(name) not in (None, "", [])

    def text(self, name: str) -> str:
        if (value := self.arguments.get(name)) is None:
            raise ActionError(f"The argument {name} is missing.")
        return well_formed(value) if isinstance(value, str) else json.dumps(value)

    def numbers(self, name: str, counts: tuple[int, ...], what: str) -> list[float]:
        found = [float(number) for number in _NUMBER.findall(self.text(name))]
        if len(found) not in counts or max(map(abs, found)) > _MAX_NUMBER:
            raise ActionError(f"{name} must be {what}, of at most {_MAX_NUMBER:,}.")
        return [int(number) if number.is_integer() else number for number in found]

    def number(self, name: str) -> float:
        return self.numbers(name, (1,), "a number")[0]

    def point(self, name: str, or_pointer: bool = False) -> Point:
        """Of a box's four numbers, its middle."""
        if or_pointer and not self.has(name):
            return self.pointer
        found = self.numbers(name, (2, 4), "two numbers, x and y")
        return (found[0] + found[-2]) / 2, (found[1] + found[-1]) / 2

    def direction(self, name: str) -> tuple[int, int]:
        if (word := self.text(name).strip().lower()) not in DIRECTIONS:
            raise ActionError(f"{name} must be one of {', '.join(DIRECTIONS)}.")
        return DIRECTIONS[word]

    def keys(self, name: str) -> str:
        """A combination as `press_key` takes it, from a list of keys or from one text."""
        text = self.text(name).strip()
        try:
            return "+".join(json.loads(text)) if text.startswith('["') else text
        except (ValueError, TypeError, RecursionError):
            raise ActionError(f"{name} must be a list of the keys' names.") from None

    def held(self, name: str) -> list[Action]:
        """The keys that are down during a call, which `press_key` holds for the next action."""
        if self.has(name) and not _MODIFIERS.issuperset(key_names(self.keys(name))):
            raise ActionError(f"{name} may only name keys to hold here, such as shift or ctrl.")
        return [ours.PressKey(self.keys(name))] if self.has(name) else []


def key_names(combination: str) -> list[str]:
    """The keys in the short, lower-case names that the formats use."""
    keys = (key.strip() for key in re.split(r"(?<=.)\+(?=.)", combination))
    words = (key if len(key) == 1 else re.sub("^arrow|_", "", key.lower()) for key in keys)
    return [_SHORT_KEYS.get(word, word) or "space" for word in words]


def press(combination: str) -> Action:
    """The action that these keys are in a browser."""
    *held, key = key_names(combination)
    if held and len(key) == 1:  # CTRL+A means the key, and not the capital.
        key = key.upper() if "shift" in held else key.lower()
    if (combination := "+".join([*held, key])) in _INSTEAD:
        raise ActionError(f"{combination} does nothing here. Call {_INSTEAD[combination]}.")
    return _SHORTCUTS.get(combination, ours.PressKey(combination))


def read_common(name: str, given: Given) -> list[Action]:
    """An action that Anthropic's and Qwen's tools write alike. Any other name raises."""
    match name:
        case "type":
            return [ours.TypeText(given.text("text"))]
        case "wait":
            return [ours.Wait()]
        case "screenshot":
            return []
        case "left_click_drag":
            start = given.point("start_coordinate", or_pointer=True)
            return [*given.held("text"), ours.DragTo(*start, *given.point("coordinate"))]
        case "triple_click":
            return [*read_common("double_click", given), *read_common("left_click", given)]
    if name not in MOUSE:
        raise unavailable(name)
    at = given.point("coordinate", or_pointer=name != "mouse_move")
    return [*given.held("text"), MOUSE[name](*at)]


def name_in(names: dict[str, Any], action: Action) -> str | None:
    return next((name for name, kind in names.items() if isinstance(action, kind)), None)


def unavailable(name: str) -> ActionError:
    advice = {
        "middle_click": "To open a link in a new tab, click it while you hold ctrl.",
        **dict.fromkeys(("left_mouse_down", "left_mouse_up"), "Drag in one call."),
    }
    return ActionError(
        f"{name[:40]} is not available here. {advice.get(name, 'Use another call.')}"
    )


def turns(action: ours.ScrollAt) -> list[tuple[str, float]]:
    """The directions in which the wheel turns, each with its distance."""
    far = {name: x * action.dx + y * action.dy for name, (x, y) in DIRECTIONS.items()}
    return [(name, pixels) for name, pixels in far.items() if pixels > 0] or [("down", 0)]


def notches(pixels: float) -> int:
    return max(1, round(pixels / NOTCH)) if pixels else 0


def split_calls(reply: str) -> tuple[str, list[Call]]:
    """The words before a reply's tool calls, and the calls, whether in JSON or in tags."""
    if bare := _bare_calls(reply):
        return "", bare
    first = opening = _OPENING.search(reply)
    calls = []
    try:
        while opening:
            name, arguments, end = opening[1], None, opening.end()
            if name:
                arguments, end = native_arguments(reply, end)
            if arguments is None:
                arguments, end = _JSON.raw_decode(reply, end)
            calls.append(_call({"name": name, "arguments": arguments} if name else arguments))
            opening = _OPENING.search(reply, end)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ActionError("The tool call is malformed or cut off.") from None
    return reply[: first.start()] if first else reply, calls


def _bare_calls(reply: str) -> list[Call]:
    """A whole reply that is one call in JSON or a list of them, as an SDK dumps its blocks."""
    try:
        value = json.loads(reply)
        blocks = value if isinstance(value, list) else [value]
        calls = [_call(block) for block in blocks if block.get("type") not in _OTHER_BLOCKS]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        calls = []
    if not calls and reply.startswith(("{", "[")) and _CALL_BLOCK.search(reply):
        raise ActionError("The tool call is malformed. Send its block, or a list of blocks.")
    return calls


def _call(block: Any) -> Call:
    if block and block.keys() <= _COMPUTER_ARGUMENTS:  # Unnamed, they would pass for an answer.
        return "computer", block
    if block.get("type") == "computer_call":
        return "computer", {"actions": block.get("actions") or [block["action"]]}
    arguments = block["input" if "input" in block else "arguments"]
    # A server's tool parser gives the arguments as JSON inside a string.
    arguments = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    return block["name"].strip(), {k: v for k, v in arguments.items() if v is not None}


def join_calls(words: str, calls: list[Call]) -> str:
    """The inverse of `split_calls`, in JSON."""
    written = (f"<tool_call>\n{ours.tool_reply(*call)}\n</tool_call>" for call in calls)
    return "\n".join(filter(None, [words, *written]))
