"""The actions. A class's docstring is the help that a model reads."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, Field, asdict, dataclass, fields
from typing import Any, ClassVar, Literal, get_args, get_origin

from awg_env.errors import unknown_name


@dataclass(frozen=True)
class Action:
    """One call. `str(action)` prints it in the form that parses back to it."""

    name: ClassVar[str]

    def __str__(self) -> str:
        values = (getattr(self, field.name) for field in fields(self))
        return f"{self.name}({', '.join(repr(value) for value in values if value is not None)})"

    @classmethod
    def signature(cls) -> str:
        return f"{cls.name}({', '.join(map(_parameter, fields(cls)))})"


def _parameter(field: Field[Any]) -> str:
    if get_origin(field.type) is Literal:
        return f"{field.name}: {' | '.join(map(repr, get_args(field.type)))}"
    return f"{field.name}: {getattr(field.type, '__name__', field.type)}"


@dataclass(frozen=True)
class Click(Action):
    """Click an element."""

    name = "click"
    element_id: str


@dataclass(frozen=True)
class Hover(Action):
    """Rest the pointer on an element."""

    name = "hover"
    element_id: str


@dataclass(frozen=True)
class Select(Action):
    """Choose an option of a <select> by its text. A multiple one toggles that option."""

    name = "select"
    element_id: str
    option: str


@dataclass(frozen=True)
class TypeString(Action):
    """Replace what a field holds, then press Enter if asked."""

    name = "type_string"
    element_id: str
    content: str
    press_enter: bool = False


@dataclass(frozen=True)
class ScrollPage(Action):
    """Scroll by one screen."""

    name = "scroll_page"
    direction: Literal["up", "down"]


@dataclass(frozen=True)
class Go(Action):
    """Move through this tab's history."""

    name = "go"
    direction: Literal["forward", "backward"]


@dataclass(frozen=True)
class JumpTo(Action):
    """Open an http or https address, here or in a new tab."""

    name = "jump_to"
    url: str
    new_tab: bool = False


@dataclass(frozen=True)
class SwitchTab(Action):
    """Bring a tab to the front. Tabs are counted from 1."""

    name = "switch_tab"
    tab_index: int


@dataclass(frozen=True)
class UserInput(Action):
    """Ask the person for help, such as a login or a CAPTCHA, and wait for the reply."""

    name = "user_input"
    message: str


@dataclass(frozen=True)
class Finish(Action):
    """End the task, with the answer if it asks for one."""

    name = "finish"
    answer: str | None = None


@dataclass(frozen=True)
class PressKey(Action):
    """Press a key or a combination, such as 'Escape' or 'Control+a'."""

    name = "press_key"
    key: str


@dataclass(frozen=True)
class Drag(Action):
    """Drag an element dx pixels to the right and dy pixels down."""

    name = "drag"
    element_id: str
    dx: float
    dy: float


@dataclass(frozen=True)
class ClickAt(Action):
    """Click a point, in pixels from the top left of the screen."""

    name = "click_at"
    x: float
    y: float


@dataclass(frozen=True)
class ScrollElement(Action):
    """Scroll an element, or the pane around it, by its own size."""

    name = "scroll_element"
    element_id: str
    direction: Literal["up", "down", "left", "right"]


@dataclass(frozen=True)
class DoubleClick(Action):
    """Double-click an element."""

    name = "double_click"
    element_id: str


@dataclass(frozen=True)
class RightClick(Action):
    """Click an element with the right button."""

    name = "right_click"
    element_id: str


@dataclass(frozen=True)
class Upload(Action):
    """Choose a given or downloaded file, in a file field or in what opens a file chooser."""

    name = "upload"
    element_id: str
    file_name: str


@dataclass(frozen=True)
class AnswerDialog(Action):
    """Accept or decline the browser's open dialog, with the text if it asks for one."""

    name = "answer_dialog"
    accept: bool
    text: str | None = None


@dataclass(frozen=True)
class CloseTab(Action):
    """Close the current tab."""

    name = "close_tab"


@dataclass(frozen=True)
class Wait(Action):
    """Give the page a few seconds, and look again."""

    name = "wait"


@dataclass(frozen=True)
class DoubleClickAt(Action):
    """Double-click a point."""

    name = "double_click_at"
    x: float
    y: float


@dataclass(frozen=True)
class RightClickAt(Action):
    """Click a point with the right button."""

    name = "right_click_at"
    x: float
    y: float


@dataclass(frozen=True)
class HoverAt(Action):
    """Rest the pointer on a point."""

    name = "hover_at"
    x: float
    y: float


@dataclass(frozen=True)
class DragTo(Action):
    """Press at one point, move to another, and let go."""

    name = "drag_to"
    x: float
    y: float
    to_x: float
    to_y: float


@dataclass(frozen=True)
class ScrollAt(Action):
    """Scroll what is under a point, to show dx more pixels to the right and dy more below."""

    name = "scroll_at"
    x: float
    y: float
    dx: float
    dy: float


@dataclass(frozen=True)
class TypeText(Action):
    """Type at the caret of what has the focus. A line break presses Enter."""

    name = "type_text"
    content: str


@dataclass(frozen=True)
class ChooseFile(Action):
    """Choose a given or downloaded file in the open file chooser."""

    name = "choose_file"
    file_name: str


_PAPER = (Click, Hover, Select, TypeString, ScrollPage, Go, JumpTo, SwitchTab, UserInput, Finish)
_EXTENDED = (*_PAPER, PressKey, Drag, ClickAt, ScrollElement)
_FULL = (*_EXTENDED, DoubleClick, RightClick, Upload, AnswerDialog, CloseTab, Wait)
_BY_POINT = (ClickAt, DoubleClickAt, RightClickAt, HoverAt, DragTo, ScrollAt, TypeText, ChooseFile)
_WITHOUT_ID = (kind for kind in _FULL if "element_id" not in kind.__dataclass_fields__)

ACTION_SETS: dict[str, tuple[type[Action], ...]] = {
    "paper": _PAPER,
    "extended": _EXTENDED,
    "full": _FULL,
    "pixels": tuple(dict.fromkeys((*_BY_POINT, *_WITHOUT_ID))),
}
WIDEST_SET = "*"
"""Stands for every action where stored calls are read. No environment offers them all."""
_JSON_TYPES: dict[object, str] = {bool: "boolean", int: "integer", float: "number"}


def actions_in(action_set: str) -> tuple[type[Action], ...]:
    if action_set == WIDEST_SET:
        return tuple(dict.fromkeys(_FULL + _BY_POINT))
    if action_set not in ACTION_SETS:
        raise unknown_name("action set", action_set, ACTION_SETS)
    return ACTION_SETS[action_set]


def action_help(action_set: str = "paper", reworded: Mapping[str, str] | None = None) -> str:
    """A line for each action: its signature and what it does, or what `reworded` says by name."""
    helps = {kind: (reworded or {}).get(kind.name, kind.__doc__) for kind in actions_in(action_set)}
    return "\n".join(f"{kind.signature()}  # {words}" for kind, words in helps.items())


def tool_schemas(action_set: str = "paper") -> list[dict[str, Any]]:
    """A tool for each action, in the form of OpenAI's `tools` and of chat templates.

    Each `["function"]` has a `name`, a `description`, and `parameters` in JSON Schema.

    Args:
        action_set: The name of the actions on offer.
    """
    return [{"type": "function", "function": _function(kind)} for kind in actions_in(action_set)]


def tool_reply(name: str, arguments: Mapping[str, Any] | str | None = None) -> str:
    """A tool call as a reply for `step`. A wrong call costs a step, like any wrong reply.

    Args:
        name: The tool's name.
        arguments: By name, or as the JSON text that OpenAI's API gives.
    """
    given = arguments if isinstance(arguments, str) else dict(arguments or {})
    return json.dumps({"name": name, "arguments": given}, ensure_ascii=False)


def tool_call(action: Action) -> dict[str, Any]:
    """An action as an entry of `tool_calls`, in the form that chat templates read."""
    arguments = {name: value for name, value in asdict(action).items() if value is not None}
    return {"type": "function", "function": {"name": action.name, "arguments": arguments}}


def _function(kind: type[Action]) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": {field.name: _property(field) for field in fields(kind)},
        "required": [field.name for field in fields(kind) if field.default is MISSING],
    }
    return {"name": kind.name, "description": kind.__doc__, "parameters": parameters}


def _property(field: Field[Any]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _JSON_TYPES.get(field.type, "string")}
    if field.name == "element_id":
        schema["description"] = "The letters of the element's id on the page, such as B."
    if get_origin(field.type) is Literal:
        schema["enum"] = list(get_args(field.type))
    if field.default not in (MISSING, None):
        schema["default"] = field.default
    return schema
