"""An observation as the result of a tool call, for agents that keep their own transcript."""

from collections.abc import Mapping
from typing import Any

from awg_env.observation.fields import NO_HISTORY

HOW_TO_ACT = (
    "You operate a web browser with tools. Each returns the page as it then is. An element that "
    "you can act on has an id of capital letters, which tools take as element_id. When the task is "
    "done, call finish, with the answer if one was asked for."
)
HOW_TO_POINT = (
    "You operate a web browser with tools. Each returns a screenshot of the page as it then is. "
    "Points are in the screenshot's pixels, from its top left corner. To type, click a field "
    "first. When the task is done, call finish, with the answer if one was asked for."
)


def as_tool_result(
    observation: Mapping[str, Any], with_task: bool = False, by_pixels: bool = False
) -> str:
    """The page, and what came of the last action. Earlier steps are in the transcript already."""
    history = observation["history"]
    parts = {
        "Task": observation["task"] if with_task else "",
        "Last step": "" if history == NO_HISTORY else history.rpartition("\n")[2],
        "URL": observation["url"],
        "Tabs": observation["tabs"] if "\n" in observation["tabs"] else "",
        "Scrolled (screens)": observation["position"],
        "Page": observation["html"],
    }
    if by_pixels:
        height, width, _ = observation["screenshot"].shape
        parts |= {"Page": "", "Screenshot": f"{width}x{height}"}
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)
