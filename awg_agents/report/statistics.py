"""Intervals for a success rate, and for the difference between two runs on the same episodes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated

from pydantic import AliasChoices, Field, NonNegativeInt

Outcomes = Mapping[tuple[str, int, int], bool | None]
"""The success of each episode, by its key."""

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    """Successes out of all trials. Unscored trials are among those that did not succeed."""

    successes: NonNegativeInt
    trials: Annotated[NonNegativeInt, Field(validation_alias=AliasChoices("episodes", "steps"))]
    unscored: NonNegativeInt = 0

    def __post_init__(self) -> None:
        if self.successes + self.unscored > self.trials:
            raise ValueError(f"more successes and unscored than the {self.trials} played")

    @property
    def value(self) -> float:
        return self.successes / self.trials if self.trials else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays wide enough at 0% and 100%."""
        failures, weight = self.trials - self.successes, self.trials + _Z**2
        centre = (self.successes + _Z**2 / 2) / weight
        half = _Z * math.sqrt(self.value * failures + _Z**2 / 4) / weight
        return centre - half if self.successes else 0.0, centre + half if failures else 1.0


@dataclass(frozen=True)
class Paired:
    """How two runs fared on each episode that both played."""

    both: int
    only_first: int
    only_second: int
    neither: int
    left_out: int = 0
    """Pairs in which either run is unscored: an outage says nothing about which is better."""

    @staticmethod
    def of(outcomes: Iterable[tuple[bool | None, bool | None]]) -> "Paired":
        counts = Counter(outcomes)
        cells = counts[True, True], counts[True, False], counts[False, True], counts[False, False]
        return Paired(*cells, counts.total() - sum(cells))

    @property
    def pairs(self) -> int:
        return self.both + self.only_first + self.only_second + self.neither

    @property
    def difference(self) -> float:
        return (self.only_first - self.only_second) / (self.pairs or 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Agresti and Min's 95% interval: Wald's, with a half added to each count."""
        pairs, gap = self.pairs + 2, self.only_first - self.only_second
        half = _Z * math.sqrt(self.only_first + self.only_second + 1 - gap**2 / pairs) / pairs
        return max(gap / pairs - half, -1.0), min(gap / pairs + half, 1.0)

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        disagreements = self.only_first + self.only_second
        ways = tail = 1
        for count in range(min(self.only_first, self.only_second)):
            ways = ways * (disagreements - count) // (count + 1)
            tail += ways
        return min(2 * tail / (1 << disagreements), 1.0)


def paired_by_task(first: Outcomes, second: Outcomes) -> tuple[Paired, dict[str, Paired]]:
    """Over all the episodes that two runs share, and for each task."""
    pairs: defaultdict[str, list[tuple[bool | None, bool | None]]] = defaultdict(list)
    for key in first.keys() & second.keys():
        pairs[key[0]].append((first[key], second[key]))
    total = Paired.of(pair for task in pairs.values() for pair in task)
    return total, {task: Paired.of(pairs[task]) for task in sorted(pairs)}
