"""An observation as arrays of numbers from 0 to 1, and the action that each index stands for.

The indices run over the elements, each with a click and then one action for every phrase of the
task, and end with `PAGE_ACTIONS`. No feature knows of any one task.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from awg_env.actions import Action, Click, Finish, ScrollPage, Select, TypeString
from awg_env.errors import ConfigError
from awg_env.observation.view import Element, PageView

Arrays = dict[str, NDArray[np.float32]]

PAGE_ACTIONS = (ScrollPage("up"), ScrollPage("down"), Finish())
MAX_SLOTS = 1024

_FIELDS = ("field", "search", "range")
_MANY_STEPS = 20
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'([^\']+)\'(?!\w)')
# Dates, times and addresses stay whole.
_WORD = re.compile(r"\w+(?:[-./:@']\w+)*")


def require_ids(action_set: str) -> None:
    if action_set == "pixels":
        raise ConfigError("Discrete actions name elements by their ids. Choose another action_set.")


@dataclass(frozen=True)
class Encoded:
    """The arrays, and the possible actions by index."""

    arrays: Arrays
    actions: dict[int, Action]

    @property
    def mask(self) -> NDArray[np.bool_]:
        return self.arrays["mask"].astype(bool)


class Encoder:
    """A pure function of the observation, so that training and evaluation see the same."""

    def __init__(self, max_elements: int, max_phrases: int) -> None:
        for name, value in (("max_elements", max_elements), ("max_phrases", max_phrases)):
            if not isinstance(value, int) or not 1 <= value <= MAX_SLOTS:
                raise ConfigError(f"{name} is {value!r}. Give a number from 1 to {MAX_SLOTS}.")
        actions = max_elements * (1 + max_phrases) + len(PAGE_ACTIONS)
        # Saved policies depend on the number and the order of the features.
        self._shapes = {
            "elements": (max_elements, 21),
            "phrases": (max_phrases, 7),
            "pairs": (max_elements, max_phrases, 1),
            "page": (5,),
            "mask": (actions,),
        }
        self.observation_space = spaces.Dict(
            {name: spaces.Box(0, 1, shape, np.float32) for name, shape in self._shapes.items()}
        )
        self.action_space = spaces.Discrete(actions)

    def encode(self, observation: Mapping[str, Any]) -> Encoded:
        arrays = {name: np.zeros(shape, np.float32) for name, shape in self._shapes.items()}
        rows, columns, _ = self._shapes["pairs"]
        page = PageFeatures(PageView(observation), rows, columns)
        arrays["page"][:] = [*page.of_whole().values()]
        for column, phrase in enumerate(page.phrases):
            arrays["phrases"][column] = [*page.of_phrase(phrase).values()]
        actions: dict[int, Action] = {}
        for row, element in enumerate(page.elements):
            arrays["elements"][row] = [*page.of_element(row).values()]
            if "disabled" in element.attrs:
                continue
            actions[start := row * (1 + columns)] = Click(element.id)
            for column, phrase in enumerate(page.phrases):
                if action := _enter(phrase, element):
                    actions[start + 1 + column] = action
                    arrays["pairs"][row, column] = page.follows_label(phrase, element)
        possible = (not page.view.at_top, not page.view.at_bottom, True)
        for offset in np.flatnonzero(possible).tolist():
            actions[rows * (1 + columns) + offset] = PAGE_ACTIONS[offset]
        arrays["mask"][list(actions)] = 1
        return Encoded(arrays, actions)


class PageFeatures:
    """Describes the elements and the phrases of one page that fit in the arrays.

    The phrases are the task's quoted spans, then options of the page that it names, then its words.
    """

    def __init__(self, view: PageView, max_elements: int, max_phrases: int) -> None:
        self.view, self.elements = view, view.elements[:max_elements]
        quoted = [(m[m.lastindex or 0], m.start()) for m in _QUOTED.finditer(view.task)]
        options = (option for element in self.elements for option in element.options)
        named = [(option, m.start()) for option in options if (m := _find(option, view.task))]
        self._starts: dict[str, int] = {}
        for text, start in quoted + named + [(m[0], m.start()) for m in _WORD.finditer(view.task)]:
            self._starts.setdefault(text, start)
        self.phrases = list(self._starts)[:max_phrases]
        self._quoted = {text for text, _ in quoted if text in self.phrases}

    def of_whole(self) -> dict[str, float]:
        view = self.view
        return {
            "steps_taken": min(len(view.history) / _MANY_STEPS, 1),
            "last_failed": bool(view.error),
            "last_changed_nothing": bool(view.history) and view.history[-1].unchanged,
            "can_scroll_up": not view.at_top,
            "can_scroll_down": not view.at_bottom,
        }

    def of_element(self, row: int) -> dict[str, float]:
        element, task = self.elements[row], self.view.task
        attrs, label, kind = element.attrs, _label(element), element.kind
        words, task_words = _WORD.findall(label.lower()), set(_WORD.findall(task.lower()))
        operated = [getattr(entry.action, "element_id", None) for entry in self.view.history]
        return {
            "present": True,
            "button": kind == "button",
            "link": kind in ("link", "tab"),
            "field": kind in _FIELDS,
            "checkbox": kind == "checkbox",
            "radio": kind == "radio",
            "select": kind == "dropdown",
            "checked": bool(attrs.keys() & {"checked", "selected", "pressed", "expanded"}),
            "filled": bool(attrs.get("value")),
            "holds_quoted_phrase": attrs.get("value") in self._quoted,
            "focused": "focused" in attrs,
            "disabled": "disabled" in attrs,
            "label_is_quoted": label in self._quoted,
            "label_in_task": bool(_find(label, task)),
            "label_in_task_in_any_case": bool(_find(label.lower(), task.lower())),
            "share_of_label_in_task": sum(word in task_words for word in words) / (len(words) or 1),
            "unlabelled": not label,
            "operated_before": element.id in operated,
            "operated_last": operated[-1:] == [element.id],
            "order": row / max(len(self.view.elements) - 1, 1),
            "last": element is self.elements[-1],
        }

    def of_phrase(self, phrase: str) -> dict[str, float]:
        return {
            "present": True,
            "quoted": phrase in self._quoted,
            "capitalised": phrase[0].isupper(),
            "has_digit": any(map(str.isdigit, phrase)),
            "in_a_field": any(element.attrs.get("value") == phrase for element in self.elements),
            "is_a_label": any(_label(each).lower() == phrase.lower() for each in self.elements),
            "order": self._starts[phrase] / len(self.view.task),
        }

    def follows_label(self, phrase: str, element: Element) -> bool:
        """Whether the task names the element just before the phrase, as in `the password "x"`."""
        near = _WORD.findall(self.view.task[: self._starts[phrase]][-100:].lower())[-2:]
        return any(word in near for word in _WORD.findall(_label(element).lower()))


def _label(element: Element) -> str:
    return element.node.own_text or element.attrs.get("label", "") or element.text_before


def _find(part: str, text: str) -> re.Match[str] | None:
    """Where `part` stands in `text`, other than inside a longer word."""
    if not part or part not in text:
        return None
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", text)


def _enter(phrase: str, element: Element) -> Action | None:
    # Entering what is there already is safe and useless: a learner can settle on it for good.
    if element.attrs.get("value") == phrase:
        return None
    if element.kind in _FIELDS and "readonly" not in element.attrs:
        return TypeString(element.id, phrase, False)
    if element.kind == "dropdown" and phrase in element.options:
        return Select(element.id, phrase)
    return None
