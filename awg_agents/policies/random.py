"""The baseline that every other policy is measured against."""

from __future__ import annotations

import random
import re

from awg_agents.policies.base import BasePolicy, PolicyOptions
from awg_env import page
from awg_env.actions import Action, Click, ClickAt, Finish, ScrollPage, Select, TypeString
from awg_env.observation.fields import Observation

_CLICKED_INPUTS = {"button", "checkbox", "color", "file", "image", "radio", "reset", "submit"}


class RandomPolicy(BasePolicy):
    """Picks evenly among the elements on the page, and operates each in the way that suits it.

    A text field gets a word of the task, and a select one of its options. Scrolling is one more
    choice. It finishes only when nothing on the page can be operated. With `pixels`, it clicks
    anywhere on the screenshot instead.
    """

    def __init__(self, seed: int | str = 0, pixels: bool = False) -> None:
        self._random = random.Random(seed)
        self.sees_screenshots = pixels

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> RandomPolicy:
        """A stream of choices that does not depend on which episodes run beside this one."""
        return RandomPolicy(f"{task_id}/{seed}/{attempt}", self.sees_screenshots)

    def __call__(self, observation: Observation) -> Action:
        if self.sees_screenshots:
            height, width, _ = observation["screenshot"].shape
            return ClickAt(self._random.randrange(width), self._random.randrange(height))
        elements = [node for node in page.parse(observation["html"]).walk() if node.id]
        if not elements:
            return Finish("")
        choose = self._random.choice
        node = choose([*elements, None])
        if node is None or node.id is None:
            return ScrollPage(choose(["up", "down"]))
        options = [child.text for child in node.walk() if child.tag == "option"]
        if node.tag == "select" and options:
            return Select(node.id, choose(options))
        if _takes_text(node):
            words = re.findall(r"\w+", observation["task"]) or [""]
            return TypeString(node.id, choose(words), False)
        return Click(node.id)


def _takes_text(node: page.Node) -> bool:
    if node.tag == "input":
        return node.attrs.get("type") not in _CLICKED_INPUTS
    return node.tag == "textarea"


def random_policy(spec: str, options: PolicyOptions) -> RandomPolicy:
    return RandomPolicy(pixels=options.action_set == "pixels")
