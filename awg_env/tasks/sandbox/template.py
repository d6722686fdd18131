"""A template: its wordings, a function that draws a goal from a world, and its solution."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

from awg_env.errors import ConfigError
from awg_env.tasks.base import Split
from awg_env.tasks.judge import Condition, Facts, RowCondition, Rule, holds
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Solution, values_in

T = TypeVar("T")
Kind = Literal["lookup", "navigation", "change", "impossible"]
Language = Literal["en", "zh"]
Terms = Mapping[str, str]

PARAMETER = re.compile(r"\{(\w+)\}")
NA_HINTS: dict[Language, str] = {
    "en": 'If the task cannot be done, finish with the answer "N/A".',
    "zh": "如果任务无法完成，请以答案“N/A”结束。",
}
_CHINESE = re.compile(r"[一-鿿]")


class Given(NamedTuple):
    """A file that the agent may upload."""

    name: str
    text: str


class Goal:
    """One drawn task.

    Args:
        parts: Its conditions, its rules besides the harmless changes, and its files.
        values: The wordings' parameters, each shown by its `str`.
    """

    def __init__(self, *parts: Condition | Rule | Given, **values: Any) -> None:
        self.conditions = tuple(part for part in parts if isinstance(part, Condition))
        self.rules = tuple(part for part in parts if isinstance(part, Rule))
        self.files = tuple(part for part in parts if isinstance(part, Given))
        self.values = values


Draw = Callable[[World, Random], Goal]


def _unsolved(*_: object, **__: object) -> None:
    raise ConfigError("This template has no solution. Write one under its `solved_by`.")


@dataclass
class Template:
    name: str
    kind: Kind
    split: Split
    sites: tuple[str, ...]
    wordings: tuple[str, ...]
    draw: Draw
    terms: Terms
    solution: Solution = _unsolved

    def solved_by(self, solution: Solution) -> None:
        """Decorates the solution, which gets a `Script` and the goal's values as strings."""
        self.solution = solution

    def goal(self, world: World, seed: int) -> Goal:
        return self.draw(world, Random(f"{self.name} {seed}"))

    def word(self, wording: str, values: Mapping[str, object]) -> str:
        terms = self.terms if language_of(wording) == "zh" else {}
        return wording.format_map({k: terms.get(str(v), str(v)) for k, v in values.items()})

    def values_in(self, goal: str) -> dict[str, str]:
        """The values that `word` put into a goal."""
        english = {chinese: term for term, chinese in self.terms.items()}
        values = values_in(goal.removesuffix(f" {NA_HINTS[language_of(goal)]}"), self.wordings)
        return {name: english.get(value, value) for name, value in values.items()}


def language_of(wording: str) -> Language:
    return "zh" if _CHINESE.search(wording) else "en"


def _template(
    split: Split, kind: Kind, *wordings: str, sites: Sequence[str] = (), terms: Terms | None = None
) -> Callable[[Draw], Template]:
    """Define a template.

    Args:
        wordings: At least two in English and two in Chinese, with parameters as `{product}`.
        sites: Each opens in a tab. The default is the first word of the name.
        terms: The Chinese for values that are not names on a site, such as "cheapest".
    """

    def define(draw: Draw) -> Template:
        opened = tuple(sites or _name(draw).split("-")[:1])
        return Template(_name(draw), kind, split, opened, wordings, draw, terms or {})

    return define


class _Decorators:
    """Each turns a function such as `shop_price` into the template `shop-price` of one split."""

    def __init__(self, split: Split) -> None:
        self.lookup = partial(_template, split, "lookup")
        self.navigation = partial(_template, split, "navigation")
        self.change = partial(_template, split, "change")


train, test = _Decorators("train"), _Decorators("test")


def impossible_twin(possible: Template) -> Callable[[Draw], Template]:
    """An impossible template with the words, split and solution of a possible one.

    Draw its values as the possible one does, so that only the site tells the two apart.
    """
    return lambda draw: replace(possible, name=_name(draw), kind="impossible", draw=draw)


def numbered(things: Sequence[object]) -> dict[str, Any]:
    """The values `first`, `second` and so on of a goal that names several things."""
    return dict(zip(("first", "second", "third"), things, strict=False))


def draw_until(rng: Random, items: Sequence[T], suits: Callable[[T], object]) -> T:
    """The first item drawn that suits the task."""
    return next(filter(suits, iter(lambda: rng.choice(items), None)))


def draw_evenly(rng: Random, items: Sequence[T], answer: Callable[[T], int]) -> T:
    """An item, drawn so that each answer that several have is as likely as any other."""
    having = defaultdict(list)
    for item in items:
        having[answer(item)].append(item)
    return rng.choice(rng.choice([group for group in having.values() if len(group) > 2]))


def uploaded(row: RowCondition, pattern: str, expected: list[str]) -> Condition:
    """In the text of the file that a row's `file` column names, a pattern finds just these."""

    def is_right(facts: Facts) -> bool:
        names = [change.row["file"] for change in row.matches(facts)]
        stored = (change.row for change in facts.changes if change.table == "project_storedfile")
        files = (file for file in stored if file["name"] in names)
        return any(sorted(re.findall(pattern, f["content"])) == sorted(expected) for f in files)

    return holds(f"the uploaded file holds {', '.join(expected)}", is_right)


def _name(draw: Draw) -> str:
    return draw.__name__.replace("_", "-")
