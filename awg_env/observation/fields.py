"""What an agent sees, the formats of its smaller parts, and the `info` that comes with it."""

import re
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from awg_env.page.syntax import unescape

TEXT_KEYS = ("task", "html", "position", "history", "tabs", "url", "error")
NO_HISTORY = "None"

_POSITION = re.compile(r"(\d+(?:\.\d+)?) / (\d+(?:\.\d+)?)")
_CURRENT_TAB = " <-- current tab"


class Observation(TypedDict):
    """What an agent is shown at each step. docs/observation-and-actions.md has the formats."""

    task: str
    html: str
    position: str
    history: str
    tabs: str
    url: str
    error: str
    screenshot: NotRequired[NDArray[np.uint8]]


def format_position(scrolled: float, height: float) -> str:
    """Both numbers are in viewports. The last digit tells the very top from almost the top."""
    shown = max(round(scrolled, 1), 0.1) if scrolled > 0 else 0
    return f"{shown:g} / {height:.1f}"


def parse_position(position: str) -> tuple[float, float]:
    match = _POSITION.match(position)
    return (float(match[1]), float(match[2])) if match else (0.0, 1.0)


def format_tabs(titles: Sequence[str], current: int) -> str:
    return "\n".join(
        f"{index + 1}. {title or 'Default'}" + (_CURRENT_TAB if index == current else "")
        for index, title in enumerate(titles)
    )


def parse_tabs(tabs: str) -> list[str]:
    lines = (line.removesuffix(_CURRENT_TAB) for line in tabs.split("\n"))
    return [unescape(line.partition(". ")[2]) for line in lines]


BLANK_OBSERVATION = dict.fromkeys(TEXT_KEYS, "") | {
    "position": format_position(0, 1),
    "history": NO_HISTORY,
    "tabs": format_tabs([""], 0),
}
"""What stored data means by a field that it leaves out."""


Info = dict[str, Any]


class StepInfo(Info):
    """An `info` that Gymnasium's checker and vectors read rightly.

    The checker demands that a replay repeat all items, and measured times never repeat. So
    `info["timings"]` can be looked up, but is not among the items.
    """

    def __init__(self, items: Info, timings: dict[str, float]) -> None:
        super().__init__(items)
        self.timings = timings

    def __missing__(self, key: str) -> dict[str, float]:
        if key != "timings":
            raise KeyError(key)
        return self.timings

    def __contains__(self, key: object) -> bool:
        return key == "timings" or super().__contains__(key)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self), self.timings)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def items(self) -> Any:
        """A vector would turn a `success` of None into False. Left out, it is masked as absent."""
        return {k: v for k, v in super().items() if k != "success" or v is not None}.items()
