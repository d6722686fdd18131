"""Anthropic's computer tool: a toolset with a member for each action, or one dated tool."""

from dataclasses import dataclass
from typing import Any

from awg_env.actions import Action, DragTo, PressKey, ScrollAt, TypeText, Wait
from awg_env.actions.dialects import calls as common
from awg_env.actions.dialects.base import MAX_BATCH, Hosted, at_most, window_tools
from awg_env.actions.dialects.calls import MOUSE, NOTCH, Call, Given, Size
from awg_env.errors import ActionError

_WITHHELD = "hold_key cursor_position middle_click left_mouse_down left_mouse_up zoom"
_KEYS = {"enter": "Return", "esc": "Escape", "pageup": "Page_Up", "pagedown": "Page_Down"}


@dataclass(frozen=True)
class Anthropic(Hosted):
    """Calls are read in both shapes: by a member's name, and as `computer` with an `action`."""

    api = "anthropic"
    dated: str | None = None
    """The version of the single tool, for a model that is older than the toolset."""

    def image_size(self, screen: Size) -> Size:
        return at_most(screen, 1568, 1_150_000)

    def tools(self, screen: Size) -> list[dict[str, Any]]:
        configs = {name: {"enabled": False} for name in _WITHHELD.split()}
        computer: dict[str, Any] = {"type": "computer_toolset_20260801", "configs": configs}
        if self.dated:
            width, height = self.image_size(screen)
            computer = {"type": f"computer_{self.dated.replace('-', '')}", "name": "computer"}
            computer |= {"display_width_px": width, "display_height_px": height}
        others = [
            {"name": f["name"], "description": f["description"], "input_schema": f["parameters"]}
            for f in (tool["function"] for tool in window_tools())
        ]
        return [computer, *others]

    def _read(self, name: str, given: Given) -> list[Action]:
        match action := given.text("action") if name == "computer" else name:
            case "key":
                if (times := given.number("repeat") if given.has("repeat") else 1) < 1:
                    raise ActionError("repeat must be 1 or more.")
                return [common.press(given.text("text"))] * min(int(times), MAX_BATCH + 1)
            case "scroll":
                far = given.number("scroll_amount") * NOTCH
                by = (far * sign for sign in given.direction("scroll_direction"))
                at = given.point("coordinate", or_pointer=True)
                return [*given.held("text"), ScrollAt(*at, *by)]
        return common.read_common(action, given)

    def _write(self, action: Action) -> list[Call]:
        at = [getattr(action, axis, 0) for axis in "xy"]
        calls: list[Call] = []
        match action:
            case TypeText(text):
                calls = [("type", {"text": text})]
            case PressKey(key):
                calls = [
                    ("key", {"text": "+".join(_KEYS.get(k, k) for k in common.key_names(key))})
                ]
            case DragTo(_, _, x, y):
                calls = [("left_click_drag", {"start_coordinate": at, "coordinate": [x, y]})]
            case ScrollAt():
                for direction, pixels in common.turns(action):
                    by = {"scroll_direction": direction, "scroll_amount": common.notches(pixels)}
                    calls.append(("scroll", {"coordinate": at, **by}))
            case Wait():
                calls = [("wait", {"duration": 3})]
            case _ if clicked := common.name_in(MOUSE, action):
                calls = [(clicked, {"coordinate": at})]
        return [("computer", {"action": n} | given) for n, given in calls] if self.dated else calls
