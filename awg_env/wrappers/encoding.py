"""An observation as arrays, and the action that each index then stands for.

The indices run over the elements, each with a click and then one action for every phrase, and
end with `PAGE_ACTIONS`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from awg_env.actions import Action, Click, Finish, ScrollPage, Select, TypeString
from awg_env.errors import ConfigError
from awg_env.observation.view import Element, PageView

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'([^\']+)\'(?!\w)')
# Dates, times and addresses stay whole.
_WORD = re.compile(r"\w+(?:[-./:@']\w+)*")


@dataclass(frozen=True)
class Phrase:
    text: str
    quoted: bool
    order: float
    """Where it starts in the task, from 0 to 1."""
    preceding: tuple[str, ...]
    """The task's words before it, in lower case."""


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def find(part: str, text: str) -> int | None:
    """Where `part` stands in `text`, other than inside a longer word."""
    if not part or part not in text:
        return None
    match = re.search(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", text)
    return match.start() if match else None


def phrases_of(task: str, elements: list[Element]) -> list[Phrase]:
    """Quoted spans, then options of the page that the task names, then its single words."""
    spans = [(m[m.lastindex or 0], m.start(), True) for m in _QUOTED.finditer(task)]
    for option in (option for element in elements for option in element.options):
        if (start := find(option, task)) is not None:
            spans.append((option, start, False))
    spans += [(match[0], match.start(), False) for match in _WORD.finditer(task)]
    phrases: dict[str, Phrase] = {}
    for text, start, quoted in spans:
        if text not in phrases:
            preceding = tuple(words(task[max(start - 100, 0) : start].lower()))
            phrases[text] = Phrase(text, quoted, start / len(task), preceding)
    return list(phrases.values())


_NEAR_WORDS = 2
_MANY_STEPS = 20
FIELDS = ("field", "search", "range")


class Slots:
    """The elements and phrases of one page that fit in the arrays."""

    def __init__(self, view: PageView, max_elements: int, max_phrases: int) -> None:
        self.view = view
        self.elements = view.elements[:max_elements]
        self.phrases = phrases_of(view.task, self.elements)[:max_phrases]


class ElementFeatures(NamedTuple):
    present: float
    button: float
    link: float
    field: float
    checkbox: float
    radio: float
    select: float
    checked: float
    filled: float
    holds_quoted_phrase: float
    focused: float
    disabled: float
    label_is_quoted: float
    label_in_task: float
    label_in_task_in_any_case: float
    share_of_label_in_task: float
    unlabelled: float
    operated_before: float
    operated_last: float
    order: float
    last: float


class PhraseFeatures(NamedTuple):
    present: float
    quoted: float
    capitalised: float
    has_digit: float
    in_a_field: float
    is_a_label: float
    order: float


class PairFeatures(NamedTuple):
    follows_label: float
    """The task names the element just before the phrase, as in `the password "x"`."""


class PageFeatures(NamedTuple):
    steps_taken: float
    last_failed: float
    last_changed_nothing: float
    can_scroll_up: float
    can_scroll_down: float


def _label(element: Element) -> str:
    return element.node.own_text or element.attrs.get("label", "") or element.text_before


def element_features(row: int, seen: Slots) -> ElementFeatures:
    element, task = seen.elements[row], seen.view.task
    attrs, label, kind = element.attrs, _label(element), element.kind
    quoted = {phrase.text for phrase in seen.phrases if phrase.quoted}
    label_words, task_words = words(label.lower()), set(words(task.lower()))
    operated = [getattr(entry.action, "element_id", None) for entry in seen.view.history]
    return ElementFeatures(
        present=True,
        button=kind == "button",
        link=kind in ("link", "tab"),
        field=kind in FIELDS,
        checkbox=kind == "checkbox",
        radio=kind == "radio",
        select=kind == "dropdown",
        checked=any(flag in attrs for flag in ("checked", "selected", "pressed", "expanded")),
        filled=bool(attrs.get("value")),
        holds_quoted_phrase=attrs.get("value") in quoted,
        focused="focused" in attrs,
        disabled="disabled" in attrs,
        label_is_quoted=label in quoted,
        label_in_task=find(label, task) is not None,
        label_in_task_in_any_case=find(label.lower(), task.lower()) is not None,
        share_of_label_in_task=sum(w in task_words for w in label_words) / (len(label_words) or 1),
        unlabelled=not label,
        operated_before=element.id in operated,
        operated_last=operated[-1:] == [element.id],
        order=row / max(len(seen.view.elements) - 1, 1),
        last=element is seen.elements[-1],
    )


def phrase_features(phrase: Phrase, seen: Slots) -> PhraseFeatures:
    text = phrase.text
    return PhraseFeatures(
        present=True,
        quoted=phrase.quoted,
        capitalised=text[0].isupper(),
        has_digit=any(map(str.isdigit, text)),
        in_a_field=any(element.attrs.get("value") == text for element in seen.elements),
        is_a_label=any(_label(element).lower() == text.lower() for element in seen.elements),
        order=phrase.order,
    )


def pair_features(element: Element, phrase: Phrase) -> PairFeatures:
    near = phrase.preceding[-_NEAR_WORDS:]
    return PairFeatures(
        follows_label=any(word in near for word in words(_label(element).lower())),
    )


def page_features(view: PageView) -> PageFeatures:
    return PageFeatures(
        steps_taken=min(len(view.history) / _MANY_STEPS, 1),
        last_failed=bool(view.error),
        last_changed_nothing=bool(view.history) and view.history[-1].unchanged,
        can_scroll_up=not view.at_top,
        can_scroll_down=not view.at_bottom,
    )


Arrays = dict[str, NDArray[np.float32]]

PAGE_ACTIONS = (ScrollPage("up"), ScrollPage("down"), Finish())
MAX_SLOTS = 1024


@dataclass(frozen=True)
class Encoded:
    arrays: Arrays
    actions: dict[int, Action]
    """The possible actions, by index."""

    @property
    def mask(self) -> NDArray[np.bool_]:
        return self.arrays["mask"].astype(bool)


class Encoder:
    """A pure function of the observation, so that training and evaluation see the same."""

    def __init__(self, max_elements: int, max_phrases: int) -> None:
        for name, value in (("max_elements", max_elements), ("max_phrases", max_phrases)):
            if not isinstance(value, int) or not 1 <= value <= MAX_SLOTS:
                raise ConfigError(f"{name} is {value!r}. Give a number from 1 to {MAX_SLOTS}.")
        self._max_elements, self._max_phrases = max_elements, max_phrases
        self._page_actions_start = max_elements * (1 + max_phrases)
        actions = self._page_actions_start + len(PAGE_ACTIONS)
        self._shapes = {
            "elements": (max_elements, len(ElementFeatures._fields)),
            "phrases": (max_phrases, len(PhraseFeatures._fields)),
            "pairs": (max_elements, max_phrases, len(PairFeatures._fields)),
            "page": (len(PageFeatures._fields),),
            "mask": (actions,),
        }
        self.observation_space = spaces.Dict(
            {name: spaces.Box(0, 1, shape, np.float32) for name, shape in self._shapes.items()}
        )
        self.action_space = spaces.Discrete(actions)

    def encode(self, observation: Mapping[str, Any]) -> Encoded:
        seen = Slots(PageView(observation), self._max_elements, self._max_phrases)
        arrays = {name: np.zeros(shape, np.float32) for name, shape in self._shapes.items()}
        actions: dict[int, Action] = {}
        arrays["page"][:] = page = page_features(seen.view)
        for column, phrase in enumerate(seen.phrases):
            arrays["phrases"][column] = phrase_features(phrase, seen)
        for row, element in enumerate(seen.elements):
            arrays["elements"][row] = element_features(row, seen)
            if "disabled" in element.attrs:
                continue
            start = row * (1 + self._max_phrases)
            actions[start] = Click(element.id)
            for column, phrase in enumerate(seen.phrases):
                if action := _enter(phrase, element):
                    actions[start + 1 + column] = action
                    arrays["pairs"][row, column] = pair_features(element, phrase)
        possible = (page.can_scroll_up, page.can_scroll_down, True)
        for offset, action in enumerate(PAGE_ACTIONS):
            if possible[offset]:
                actions[self._page_actions_start + offset] = action
        arrays["mask"][list(actions)] = 1
        return Encoded(arrays, actions)


def _enter(phrase: Phrase, element: Element) -> Action | None:
    # Entering what is there already is safe and useless: a learner can settle on it for good.
    if element.attrs.get("value") == phrase.text:
        return None
    if element.kind in FIELDS and "readonly" not in element.attrs:
        return TypeString(element.id, phrase.text, False)
    if element.kind == "dropdown" and phrase.text in element.options:
        return Select(element.id, phrase.text)
    return None
