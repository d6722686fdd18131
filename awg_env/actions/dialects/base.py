"""What all dialects do alike: coordinates, batches, and the browser's own controls."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from awg_env.actions import definitions as ours
from awg_env.actions.arguments import bind, well_formed
from awg_env.actions.definitions import Action
from awg_env.actions.dialects.calls import Call, Given, Point, Size, join_calls, split_calls
from awg_env.actions.parsing import MAX_REPLY_CHARS, parse_action, read_action, read_comment
from awg_env.actions.reasoning import closes_a_thought, split_reasoning
from awg_env.errors import ActionError

MAX_BATCH = 100
WINDOW_ACTIONS = (
    *(ours.JumpTo, ours.Go, ours.SwitchTab, ours.CloseTab),
    *(ours.ChooseFile, ours.AnswerDialog, ours.UserInput),
)
"""Every dialect gets these as further tools, since no screenshot shows the browser's window."""
_BY_NAME = {kind.name: kind for kind in (*WINDOW_ACTIONS, ours.Finish)}
_AXES = {"x": 0, "y": 1, "to_x": 0, "to_y": 1}


@dataclass(frozen=True)
class Batch(Action):
    """The actions of one reply, where a step must stand as one action."""

    name = "batch"
    actions: tuple[Action, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.actions))


@dataclass(frozen=True)
class Dialect(ABC):
    """A model family's tool, coordinates and images. A `screen` is a width and a height."""

    screenshots: int
    """How many of the latest ones the model is shown at most."""
    api: ClassVar[str | None] = None
    """The kind of policy whose own API defines the tool, if the prompt does not."""

    @abstractmethod
    def image_size(self, screen: Size) -> Size:
        """The size at which the model is shown a screenshot."""

    def grid(self, screen: Size) -> Size:
        """The screen's far corner in the model's coordinates."""
        return self.image_size(screen)

    def tools(self, screen: Size) -> list[dict[str, Any]]:
        """The tools' definitions, as a request holds them."""
        return []

    @abstractmethod
    def instructions(self, screen: Size, tools: bool = False) -> str:
        """How to reply. With `tools`, the request holds the definitions, so the text does not."""

    def parse(self, reply: str, screen: Size, pointer: Point | None = None) -> list[Action]:
        """A reply's actions in the screen's pixels. If one is wrong, an `ActionError` says why.

        A reply of nothing but our own calls, one a line, is taken as it is, so scripts play too.

        Args:
            reply: The model's text, with its calls in it.
            screen: The size of the screenshot before any resizing.
            pointer: Where it rests, for a call that names no point. By default, in the middle.
        """
        if len(reply) > MAX_REPLY_CHARS:
            raise ActionError(f"The reply is over {MAX_REPLY_CHARS:,} characters. Write less.")
        if own := _own_calls(reply):
            return own
        actions: list[Action] = []
        grid, calls = self.grid(screen), self._split(_answer_in(reply))[1]
        x, y = pointer or (screen[0] / 2, screen[1] / 2)
        at = (x * grid[0] / screen[0], y * grid[1] / screen[1])
        if not calls:
            raise ActionError("No action found. Reply in the format that you were given.")
        for name, arguments in calls:
            if name in _BY_NAME:
                actions.append(bind(_BY_NAME[name], [], arguments))
            else:
                actions += self._read(name, Given(arguments, pointer_after(actions) or at, screen))
            if len(actions) > MAX_BATCH:
                raise ActionError(f"One reply may hold {MAX_BATCH} actions. Send fewer at once.")
        # Every step ends with a screenshot, so a call that only asks for one has no action.
        return [_on_screen(action, grid, screen) for action in _tidied(actions)] or [ours.Wait()]

    def comment(self, reply: str) -> str:
        """What a reply that `parse` takes says besides its calls, on one line."""
        if _own_calls(reply):
            return read_comment(reply, "pixels")
        return well_formed(" ".join(self._split(_answer_in(reply))[0].split()))

    def write(self, actions: Sequence[Action], screen: Size, thought: str = "") -> str:
        """The reply that stands for these actions, as nearly as the format's units allow.

        Args:
            actions: Of the `pixels` set.
            screen: The size of the screenshot before any resizing.
            thought: Why, in the model's place for that.
        """
        return self._join(" ".join(thought.split()), list(self._calls(actions, screen)))

    def summary(self, actions: Sequence[Action], screen: Size) -> str:
        """These actions in the model's terms, on one line."""
        calls = self._calls(actions, screen)
        return ", ".join(f"{name} {json.dumps(given, ensure_ascii=False)}" for name, given in calls)

    def _calls(self, actions: Sequence[Action], screen: Size) -> Iterator[Call]:
        width, height = screen
        for action in actions:
            if isinstance(action, ours.ScrollPage):
                down = height if action.direction == "down" else -height
                action = ours.ScrollAt(width / 2, height / 2, 0, down)
            if calls := self._write(_scaled(action, screen, self.grid(screen), None)):
                yield from calls
            elif action.name in _BY_NAME:
                yield action.name, ours.tool_call(action)["function"]["arguments"]
            else:
                raise ActionError(f"A dialect has no call for {action}. Play with pixel actions.")

    @abstractmethod
    def _split(self, reply: str) -> tuple[str, list[Call]]:
        """A reply's thought, and its calls."""

    @abstractmethod
    def _join(self, thought: str, calls: list[Call]) -> str:
        """The inverse of `_split`."""

    @abstractmethod
    def _read(self, name: str, given: Given) -> list[Action]:
        """One call's actions, still in the model's coordinates."""

    @abstractmethod
    def _write(self, action: Action) -> list[Call]:
        """The inverse of `_read`. Empty if the format has no such action."""


class Hosted(Dialect):
    """A tool that the model's own API defines. A reply that calls no tool is the answer."""

    def instructions(self, screen: Size, tools: bool = False) -> str:
        return "Once the task is done, call no tool, and reply with nothing but its answer, if any."

    def _split(self, reply: str) -> tuple[str, list[Call]]:
        words, calls = split_calls(reply)
        return (words, calls) if calls or not words else ("", [("finish", {"answer": words})])

    def _join(self, thought: str, calls: list[Call]) -> str:
        if [name for name, _ in calls] == ["finish"]:
            return str(calls[0][1].get("answer") or "Done.")
        return join_calls(thought, calls)


def window_tools() -> list[dict[str, Any]]:
    """The schemas of `WINDOW_ACTIONS`, as `tool_schemas` gives them."""
    names = [kind.name for kind in WINDOW_ACTIONS]
    return [tool for tool in ours.tool_schemas("pixels") if tool["function"]["name"] in names]


def pointer_after(actions: Iterable[Action | None]) -> Point | None:
    """Where the last of these actions that has a point leaves the pointer."""
    pointed = [vars(action) for action in actions if hasattr(action, "x")]
    if not pointed:
        return None
    return pointed[-1].get("to_x", pointed[-1]["x"]), pointed[-1].get("to_y", pointed[-1]["y"])


def in_patches(screen: Size, patch: int, fewest: int, most: int) -> Size:
    """The nearest size of whole patches within these counts, which an encoder keeps as it is."""
    width, height = screen[0] / patch, screen[1] / patch
    count = round(width) * round(height)
    if fewest <= count <= most:
        return round(width) * patch, round(height) * patch
    limit, whole = (most, math.floor) if count > most else (fewest, math.ceil)
    scale = math.sqrt(limit / (width * height))
    return whole(width * scale) * patch, whole(height * scale) * patch


def at_most(screen: Size, side: int, area: int) -> Size:
    """Small enough that an API does not shrink it again, which would move every point."""
    scale = min(1, side / max(screen), math.sqrt(area / math.prod(screen)))
    return int(screen[0] * scale), int(screen[1] * scale)


def _own_calls(reply: str) -> list[Action]:
    lines = [line for line in reply.strip().split("\n") if not line.startswith("#")]
    if len(lines) > MAX_BATCH or not all(re.fullmatch(r"\w+\(.*\)\s*", line) for line in lines):
        return []
    if not all(read_action(line, ours.WIDEST_SET) for line in lines):
        return []
    return list(_tidied([parse_action(line, "pixels") for line in lines]))


def _answer_in(reply: str) -> str:
    return split_reasoning("<think>" * closes_a_thought(reply) + reply)[1].strip()


def _tidied(actions: list[Action]) -> Iterator[Action]:
    for action, following in zip(actions, [*actions[1:], None], strict=False):
        if isinstance(action, ours.UserInput) and following:
            raise ActionError("user_input waits for a reply, so no call may follow it.")
        # Some formats start a drag wherever the pointer was moved to.
        drags = isinstance(following, ours.DragTo) and ours.HoverAt(following.x, following.y)
        if action != drags:
            yield action
        if isinstance(action, ours.Finish):
            return


def _on_screen(action: Action, grid: Size, screen: Size) -> Action:
    for name, value in vars(action).items():
        if name in _AXES and not 0 <= value <= grid[_AXES[name]]:
            raise ActionError(
                f"The point is off the screen: x goes from 0 to {grid[0]}, and y to {grid[1]}."
            )
    return _scaled(action, grid, screen, 1)


def _scaled(action: Action, old: Size, new: Size, digits: int | None) -> Action:
    """A point on the far edge moves onto the last pixel."""
    values: dict[str, Any] = {}
    for name in _AXES.keys() & vars(action).keys():
        axis = _AXES[name]
        value = min(round(getattr(action, name) * new[axis] / old[axis], digits), new[axis] - 1)
        values[name] = int(value) if value == int(value) else value
    return replace(action, **values)
