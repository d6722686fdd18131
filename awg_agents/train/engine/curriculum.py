"""Which examples a phase trains on, and in what order.

The unit is a chunk: a few consecutive steps of one episode. They share the task and most of the
page, so a batch that holds them together reads that prefix once.
"""

from __future__ import annotations

import functools
import heapq
import random
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from awg_agents.data import Example, read_examples
from awg_agents.data.identity import digest
from awg_agents.rollout import EnvSpec
from awg_agents.train.engine.encoding import ExampleEncoder, Item
from awg_agents.train.engine.packing import token_cost
from awg_env.errors import AwgError
from awg_env.tasks import Suite
from awg_env.tasks.base import require_trainable

T = TypeVar("T")
LEAST_WEIGHT = 0.1
"""Added to each task's weight, so that one with nothing to teach for now is not forgotten."""
_LOOKAHEAD = 32


def training_examples(files: Iterable[Path]) -> Iterator[Example]:
    """The files' examples. One that was made on a test task of a registered suite is refused."""
    for example in read_examples(*files):
        if suite := _suite(example.location.env_id.rpartition(":")[2]):
            require_trainable(suite, [example.location.task_id])
        yield example


@functools.cache
def _suite(env_id: str) -> Suite | None:
    try:
        return EnvSpec(env_id).suite()
    except AwgError:  # It is not installed here, or needs arguments that examples do not record.
        return None


def task_of(example: Example) -> str:
    """The group that a budget is shared among: a suite's task, or else the site."""
    task = example.location.task_id
    return f"{example.site}/{task}" if task and "://" not in task else example.site


def episodes_by_task(examples: Iterable[Example], seed: int) -> dict[str, list[list[Example]]]:
    """The steps gathered into their episodes, shuffled in a way that ignores the file's order."""
    episodes: dict[str, list[Example]] = {}
    for example in examples:
        key = example.trace or digest(example.model_dump_json())
        episodes.setdefault(key, []).append(example)
    tasks: dict[str, list[list[Example]]] = {}
    for key in sorted(episodes, key=lambda key: digest(seed, key)):
        steps = sorted(episodes[key], key=lambda example: example.step)
        tasks.setdefault(task_of(steps[0]), []).append(steps)
    return dict(sorted(tasks.items()))


class Pool:
    """Hands out each task's episodes in turn, so that a later phase gets those not yet seen."""

    def __init__(self, examples: Iterable[Example], encoder: ExampleEncoder, seed: int) -> None:
        self.tasks = episodes_by_task(examples, seed)
        self.encoder = encoder
        self._encoded: dict[tuple[str, int], list[Item]] = {}
        self._taken: Counter[str] = Counter()

    def upcoming(self, task: str, count: int) -> list[list[Item]]:
        """The task's next episodes, without taking them."""
        count = min(count, len(self.tasks[task]))
        return [self._items(task, self._taken[task] + ahead) for ahead in range(count)]

    def everything(self) -> Iterator[tuple[str, list[Item]]]:
        for task, episodes in self.tasks.items():
            yield from ((task, self._items(task, index)) for index in range(len(episodes)))

    def spend(
        self, tokens: int, weights: Mapping[str, float] | None, chunk_length: int
    ) -> Iterator[tuple[str, list[Item]]]:
        """Episodes worth `tokens`, split among the tasks by weight, or else as the data is."""
        queue = [(0.0, task) for task in self.tasks]
        empty_in_a_row: Counter[str] = Counter()
        while tokens > 0 and queue:
            progress, task = heapq.heappop(queue)
            items = self._items(task, self._taken[task])
            self._taken[task] += 1
            cost = sum(map(token_cost, _chunks(items, chunk_length)))
            tokens -= cost
            empty_in_a_row[task] = 0 if items else empty_in_a_row[task] + 1
            if empty_in_a_row[task] < len(self.tasks[task]):
                step = cost / weights[task] if weights else 1 / len(self.tasks[task])
                heapq.heappush(queue, (progress + step, task))
            yield task, items

    def _items(self, task: str, turn: int) -> list[Item]:
        index = turn % len(self.tasks[task])
        if (task, index) not in self._encoded:
            encoded = map(self.encoder.encode, self.tasks[task][index])
            self._encoded[task, index] = [item for item in encoded if item]
        return self._encoded[task, index]


def arrange(episodes: Sequence[Sequence[T]], size: int, epochs: int, seed: int) -> list[T]:
    """Shuffle chunks into micro-batches of `size`, cutting one only when no other fits the gap."""
    generator = random.Random(seed)
    chunks = [chunk for episode in episodes for chunk in _chunks(episode, size)]
    ordered: list[T] = []
    for _ in range(epochs):
        waiting = deque(generator.sample(chunks, len(chunks)))
        while waiting:
            gap = size - len(ordered) % size
            near = range(min(len(waiting), _LOOKAHEAD))
            index = next((index for index in near if len(waiting[index]) <= gap), 0)
            chunk = waiting[index]
            del waiting[index]
            ordered += chunk[:gap]
            if chunk[gap:]:
                waiting.appendleft(chunk[gap:])
    return ordered


def _chunks(steps: Sequence[T], length: int) -> list[Sequence[T]]:
    return [steps[start : start + length] for start in range(0, len(steps), length)]
