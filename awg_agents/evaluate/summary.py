"""The figures of `summary.json`."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from awg_agents.trajectory import Episode
from awg_env.migrate import VERSIONS

_PROBLEMS_KEPT = 5


@dataclass
class Tally:
    """Outcomes of a set of episodes. Unscored ones count in the rate, as non-successes."""

    episodes: int = 0
    successes: int = 0
    unscored: int = 0

    def add(self, success: bool | None) -> None:
        """Count one episode."""
        self.episodes += 1
        self.successes += success is True
        self.unscored += success is None

    def figures(self) -> dict[str, Any]:
        """The rate, its binomial standard error, and the counts."""
        rate = self.successes / (self.episodes or 1)
        stderr = math.sqrt(rate * (1 - rate) / (self.episodes or 1))
        return {"success_rate": rate, "stderr": stderr, **vars(self)}


class Scoreboard:
    """Sums episodes up as they come. The order in which they come makes no difference."""

    def __init__(
        self, task_ids: Iterable[str], groups: Callable[[str], Iterable[str]] = lambda task_id: ()
    ) -> None:
        self.total = Tally()
        self._groups = groups
        self._per_task = {task_id: Tally() for task_id in task_ids}
        self._per_group: defaultdict[str, Tally] = defaultdict(Tally)
        self._stop_reasons: Counter[str] = Counter()
        self._problems: Counter[str] = Counter()
        self._steps = self._prompt_tokens = self._completion_tokens = 0

    def add(self, episode: Episode) -> None:
        """Count one episode."""
        groups = (self._per_group[group] for group in self._groups(episode.task_id))
        for tally in (self.total, self._per_task[episode.task_id], *groups):
            tally.add(episode.success)
        self._stop_reasons[episode.stop_reason] += 1
        if episode.success is None or episode.stop_reason.startswith("policy_"):
            self._problems[episode.detail or episode.stop_reason] += 1
        self._steps += len(episode.steps)
        self._prompt_tokens += sum(step.prompt_tokens or 0 for step in episode.steps)
        self._completion_tokens += sum(step.completion_tokens or 0 for step in episode.steps)

    def summary(self) -> dict[str, Any]:
        """The figures over all episodes, per task and per group."""
        problems = sorted(self._problems.items(), key=lambda item: (-item[1], item[0]))
        return {
            "version": VERSIONS["summary"],
            **self.total.figures(),
            "mean_steps": self._steps / (self.total.episodes or 1),
            "prompt_tokens": self._prompt_tokens,
            "completion_tokens": self._completion_tokens,
            "stop_reasons": dict(sorted(self._stop_reasons.items())),
            "problems": dict(problems[:_PROBLEMS_KEPT]),
            "per_group": {key: self._per_group[key].figures() for key in sorted(self._per_group)},
            "per_task": {task_id: tally.figures() for task_id, tally in self._per_task.items()},
        }
