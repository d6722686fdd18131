"""Qwen3-VL and Qwen3.5: one `computer_use` tool, on a grid of 1000 by 1000."""

import json
from dataclasses import dataclass
from typing import Any

from awg_env.actions import Action, DragTo, Finish, PressKey, ScrollAt, TypeText, Wait
from awg_env.actions.dialects import calls as common
from awg_env.actions.dialects.base import Dialect, in_patches, window_tools
from awg_env.actions.dialects.calls import MOUSE, NOTCH, Call, Given, Size

_ACTIONS = {
    "left_click": "click at `coordinate`",
    "double_click": "click there twice",
    "triple_click": "click there three times, which selects a field's text",
    "right_click": "click there with the right button",
    "mouse_move": "move the pointer there",
    "left_click_drag": "drag from where the pointer is to there",
    "scroll": "turn the wheel there by `pixels`: positive is up, and negative is down",
    "hscroll": "scroll sideways by `pixels`: positive is right, and negative is left",
    "type": "type `text` into the field that has the focus",
    "key": "press `keys` together",
    "wait": "give the page some time",
    "answer": "end the task, with `text` as its answer",
    "terminate": "end a task that asks for no answer, with a `status`",
}
_PARAMETERS = {
    "action": {
        "type": "string",
        "enum": list(_ACTIONS),
        "description": "\n".join(f"* `{name}`: {what}." for name, what in _ACTIONS.items()),
    },
    "coordinate": {"type": "array", "description": "[x, y], from the top left corner."},
    "text": {"type": "string"},
    "keys": {"type": "array"},
    "pixels": {"type": "number"},
    "time": {"type": "number", "description": "In seconds."},
    "status": {"type": "string", "enum": ["success", "failure"]},
}
_TOOL = {
    "name": "computer_use",
    "description": "Work the mouse and the keyboard. The screen's resolution is 1000x1000.",
    "parameters": {"type": "object", "properties": _PARAMETERS, "required": ["action"]},
}
_INSTRUCTIONS = """\
Reply with one line that starts with "Action:" and says what you will do, and then call a tool. \
For example:
{example}"""


@dataclass(frozen=True)
class Qwen(Dialect):
    """Either model's calls are read in both forms, since a server's tool parser gives JSON."""

    as_xml: bool = False
    """Qwen3.5 writes each argument between tags, counts up to 999, and scrolls in notches."""

    def image_size(self, screen: Size) -> Size:
        return in_patches(screen, 32, 64, 12_800)

    def grid(self, screen: Size) -> Size:
        return (999, 999) if self.as_xml else (1000, 1000)

    def tools(self, screen: Size) -> list[dict[str, Any]]:
        return [{"type": "function", "function": _TOOL}, *window_tools()]

    def instructions(self, screen: Size, tools: bool = False) -> str:
        click = ("computer_use", {"action": "left_click", "coordinate": [412, 96]})
        listed = "\n".join(["# Tools\n\n<tools>", *map(json.dumps, self.tools(screen)), "</tools>"])
        asked = _INSTRUCTIONS.format(example=self._join("Click the search field.", [click]))
        return asked if tools else f"{listed}\n\n{asked}"

    def _split(self, reply: str) -> tuple[str, list[Call]]:
        words, calls = common.split_calls(reply)
        return words.removeprefix("Action:"), calls

    def _join(self, thought: str, calls: list[Call]) -> str:
        words = thought and f"Action: {thought}"
        # Between tags nothing can be escaped.
        if not self.as_xml or any(tag in str(calls) for tag in ("parameter", "</function>")):
            return common.join_calls(words, calls)
        return "\n".join(filter(None, [words, *map(_in_tags, calls)]))

    def _read(self, name: str, given: Given) -> list[Action]:
        # The models sometimes name the action in the tool's place.
        match action := given.text("action").strip() if name.startswith("computer") else name:
            case "key":
                return [common.press(given.keys("keys"))]
            case "scroll" | "hscroll":
                # Both models write either unit, and only the size tells them apart.
                far = given.number("pixels")
                far *= NOTCH if abs(far) < NOTCH else 1
                at = given.point("coordinate", or_pointer=True)
                by = (0, -far) if action == "scroll" else (far, 0)
                return [*given.held("text"), ScrollAt(*at, *by)]
            case "answer" | "terminate":
                return [Finish(given.text("text") if given.has("text") else None)]
        return common.read_common(action, given)

    def _write(self, action: Action) -> list[Call]:
        at = {"coordinate": [getattr(action, axis, 0) for axis in "xy"]}
        written: list[dict[str, Any]] = []
        match action:
            case TypeText(text):
                written = [{"action": "type", "text": text}]
            case PressKey(key):
                written = [{"action": "key", "keys": common.key_names(key)}]
            case DragTo(_, _, x, y):
                dragged = {"action": "left_click_drag", "coordinate": [x, y]}
                written = [{"action": "mouse_move", **at}, dragged]
            case ScrollAt():
                for direction, pixels in common.turns(action):
                    count = common.notches(pixels)
                    far = count if self.as_xml and count < NOTCH else max(round(pixels), NOTCH)
                    name = "scroll" if direction in ("up", "down") else "hscroll"
                    far *= 1 if direction in ("up", "right") else -1
                    written.append({"action": name, **at, "pixels": far})
            case Wait():
                written = [{"action": "wait", "time": 3}]
            case Finish(None):
                written = [{"action": "terminate", "status": "success"}]
            case Finish(text):
                written = [{"action": "answer", "text": text}]
            case _ if clicked := common.name_in(MOUSE, action):
                written = [{"action": clicked, **at}]
        return [("computer_use", arguments) for arguments in written]


def _in_tags(call: Call) -> str:
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in call[1].items()}
    parameters = "".join(f"<parameter={k}>\n{text}\n</parameter>\n" for k, text in texts.items())
    return f"<tool_call>\n<function={call[0]}>\n{parameters}</function>\n</tool_call>"
