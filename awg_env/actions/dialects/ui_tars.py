"""UI-TARS: a `Thought:`, and an `Action:` that is written as a call in Python."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from awg_env.actions import definitions as ours
from awg_env.actions.arguments import read_arguments
from awg_env.actions.definitions import Action
from awg_env.actions.dialects import calls as common
from awg_env.actions.dialects.base import WINDOW_ACTIONS, Dialect, in_patches
from awg_env.actions.dialects.calls import NOTCH, Call, Given, Size
from awg_env.errors import ActionError

_MOUSE: dict[str, Any] = {
    "click": ours.ClickAt,
    "left_single": ours.ClickAt,
    "left_double": ours.DoubleClickAt,
    "right_single": ours.RightClickAt,
    "hover": ours.HoverAt,
}
_SYNONYMS = {"point": "start_box", "start_point": "start_box", "end_point": "end_box"}
_ACTION = re.compile(r"Action:[\s`]*(?=\w+\()")
_CALL = re.compile(r"\s*(\w+)\(")
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_SCROLL, _SCROLL_SHARE = 5 * NOTCH, 0.7
"""A scroll has no distance, and on a small screen five notches would skip part of the page."""
_EXAMPLES = {
    ours.ClickAt(120, 48): "",
    ours.DoubleClickAt(120, 48): "",
    ours.RightClickAt(120, 48): "",
    ours.HoverAt(120, 48): "",
    ours.DragTo(120, 48, 200, 48): "",
    ours.PressKey("Control+a"): "Lower case, with a space between the keys.",
    ours.TypeText("..."): r"Write \' for a quote. A \n presses Enter.",
    ours.ScrollAt(120, 48, 0, 1): "Shows what lies down, up, left or right.",
    ours.Wait(): "",
    ours.Finish("..."): "Ends the task, with the answer if it asks for one.",
}
_INSTRUCTIONS = """\
Reply in this form:
Thought: your plan, which ends with what you will do next
Action: one of the calls below, with its arguments by name

{calls}"""


@dataclass(frozen=True)
class UiTars(Dialect):
    """Version 1.5 counts in the pixels of the resized image."""

    in_thousandths: bool = False
    """As version 1.0 and the hosted Doubao models count."""

    def image_size(self, screen: Size) -> Size:
        return in_patches(screen, 28, 100, 16_384)

    def grid(self, screen: Size) -> Size:
        return (1000, 1000) if self.in_thousandths else self.image_size(screen)

    def instructions(self, screen: Size, tools: bool = False) -> str:
        helps = {_printed(self._write(action)[0]): words for action, words in _EXAMPLES.items()}
        helps |= {kind.signature(): str(kind.__doc__) for kind in WINDOW_ACTIONS}
        lines = (f"{call}  # {words}" if words else call for call, words in helps.items())
        return _INSTRUCTIONS.format(calls="\n".join(lines))

    def summary(self, actions: Sequence[Action], screen: Size) -> str:
        return ", ".join(map(_printed, self._calls(actions, screen)))

    def _split(self, reply: str) -> tuple[str, list[Call]]:
        marks = list(_ACTION.finditer(reply))
        if not marks:
            return reply, []
        # A thought may quote an earlier action, and typed text may hold the word too.
        mark = next((m for m in marks if reply[m.start() - 1 : m.start()] in "\n"), marks[0])
        calls, end = [], mark.end()
        while call := _CALL.match(reply, end):
            unnamed, named, end = read_arguments(reply, call.end())
            if unnamed:
                raise ActionError(f"Give each argument of {call[1][:40]} by its name.")
            calls.append((call[1], named))
        return reply[: mark.start()].removeprefix("Thought:"), calls

    def _join(self, thought: str, calls: list[Call]) -> str:
        action = "Action: " + "\n\n".join(map(_printed, calls))
        return f"Thought: {thought}\n{action}" if thought else action

    def _read(self, name: str, given: Given) -> list[Action]:
        given = replace(
            given, arguments={_SYNONYMS.get(k, k): v for k, v in given.arguments.items()}
        )
        match name:
            case "drag" | "select":
                return [ours.DragTo(*given.point("start_box"), *given.point("end_box"))]
            case "scroll":
                sides = zip(given.direction("direction"), given.screen, strict=True)
                by = (sign * min(_SCROLL, round(_SCROLL_SHARE * side)) for sign, side in sides)
                return [ours.ScrollAt(*given.point("start_box", or_pointer=True), *by)]
            case "type":
                return [ours.TypeText(given.text("content"))]
            case "hotkey":
                keys = given.keys("hotkey" if given.has("hotkey") else "key")
                return [common.press(re.sub(r"\s*\+\s*(?=\S)|\s+", "+", keys))]
            case "wait":
                return [ours.Wait()]
            case "finished":
                return [ours.Finish(given.text("content") if given.has("content") else None)]
            case "call_user":
                return [ours.UserInput("I need your help to go on.")]
        if name not in _MOUSE:
            raise common.unavailable(name)
        return [_MOUSE[name](*given.point("start_box"))]

    def _write(self, action: Action) -> list[Call]:
        at = self._point("point", *(getattr(action, axis, 0) for axis in "xy"))
        match action:
            case ours.DragTo(x, y, to_x, to_y):
                ends = self._point("start_point", x, y) | self._point("end_point", to_x, to_y)
                return [("drag", ends)]
            case ours.ScrollAt():
                return [("scroll", at | {"direction": way}) for way, _ in common.turns(action)]
            case ours.TypeText(text):
                return [("type", {"content": text})]
            case ours.PressKey(key):
                return [("hotkey", {"key": " ".join(common.key_names(key))})]
            case ours.Wait():
                return [("wait", {})]
            case ours.Finish(answer):
                return [("finished", {"content": answer or ""})]
        return [(name, at)] if (name := common.name_in(_MOUSE, action)) else []

    def _point(self, name: str, x: float, y: float) -> dict[str, str]:
        if self.in_thousandths:
            return {_SYNONYMS[name]: f"({x},{y})"}
        return {name: f"<point>{x} {y}</point>"}


def _printed(call: Call) -> str:
    arguments = (f"{name}='{str(value).translate(_ESCAPES)}'" for name, value in call[1].items())
    return f"{call[0]}({', '.join(arguments)})"
