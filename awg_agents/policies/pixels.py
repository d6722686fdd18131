"""Plays a policy that names elements by id through the pixel actions alone."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace

from awg_agents.policies.base import Reply
from awg_agents.policies.gestures import Screen, gestures
from awg_agents.prompt import PromptRecord
from awg_env.actions import ScrollPage
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action, read_comment
from awg_env.errors import ActionError
from awg_env.observation.fields import Info, Observation
from awg_env.observation.history import Entry, format_history, in_brief
from awg_env.page import Node
from awg_env.settings import Settings

_MAX_WITHOUT_GESTURE = 5


class InPixels:
    """One episode's policy, whose actions are each played as one or more pixel actions.

    It is shown the history of its own actions, and so cannot tell that it plays in pixels.
    """

    def __init__(self, ask: Callable[[Observation], Awaitable[Reply]], settings: Settings) -> None:
        self._ask, self._settings = ask, settings
        self._format = PromptRecord().telling_of(settings)
        self._history: list[Entry] = []
        self._screen: Screen
        self._pending: Iterator[Reply] = iter(())

    async def __call__(self, observation: Observation, info: Info) -> Reply:
        self._screen = Screen(observation, info, self._settings.viewport)
        for _ in range(_MAX_WITHOUT_GESTURE):
            if reply := next(self._pending, None):
                return reply
            shown = observation.copy()
            shown["history"] = format_history(self._history)
            shown["error"] = self._history[-1].error if self._history else ""
            self._pending = self._play(asked := await self._ask(shown))
        return next(self._pending, asked)  # The environment refuses an id, and the step is lost.

    def _play(self, reply: Reply) -> Iterator[Reply]:
        before, action = self._screen, read_action(reply.text, WIDEST_SET)
        if action is None or (self._settings.dialect and not reply.text.endswith(str(action))):
            yield reply  # It holds no call, or is in the dialect already.
            self._history += self._screen.history[len(before.history) :]
            return
        name, comment = getattr(action, "element_id", ""), read_comment(reply.text, WIDEST_SET)
        target = next((in_brief(node) for node in before.controls if node.id == name), Node())
        entry = Entry(action, target, comment if self._settings.memory else "")
        try:
            for gesture in gestures(action, lambda: self._screen):
                text = self._format.completion([gesture], self._settings.viewport, comment)
                yield replace(reply, text=text)
                done, comment = self._screen.history[-1], ""
                entry = replace(entry, notes=entry.notes + done.notes, reply=done.reply)
                if done.error:
                    raise ActionError(done.error)
        except ActionError as error:
            entry = replace(entry, error=str(error))
        changed = self._screen.state != before.state
        if changed and action == ScrollPage("down"):
            # With ids, the environment reminds of what has left a small pane.
            entry = replace(entry, notes=(f"Scrolled past: {before.root.text}",))
        self._history.append(replace(entry, unchanged=not (changed or entry.error or entry.notes)))
