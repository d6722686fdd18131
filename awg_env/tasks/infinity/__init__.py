"""`AutoWeb-Infinity-v0`: WebArena-Infinity's applications and tasks, from a checkout of yours."""

import os
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, get_args

from awg_env.errors import ConfigError, unknown_name
from awg_env.names import select_tasks, split_names
from awg_env.tasks.base import Split, Suite, Task, TaskRequest
from awg_env.tasks.infinity import release
from awg_env.tasks.infinity.checking import stop_idle_worker
from awg_env.tasks.infinity.checkout import Difficulty, open_checkout
from awg_env.tasks.infinity.task import InfinityTask

__all__ = ["InfinitySuite"]

NO_ACTION = "the tasks that pass with no action"
NEED_ACTION = "the tasks that need action"


class InfinitySuite(Suite):
    """WebArena-Infinity: single-page applications, with a Python checker for each task.

    Args:
        root: Your checkout of its repository. By default, `AWG_INFINITY_ROOT`.
        task: Ids such as "gmail/task_e1", applications, "test" (the released 1,260), "train"
            or "all". A list, or separated by commas.
        difficulty: Keep only these of "easy", "medium" and "hard".
        trust: Run the checkers even if the checkout is not the pinned version.
    """

    # The limit and the window of upstream's own agents.
    max_steps = 50
    viewport = (1440, 900)
    # These pages always settle, so long limits cost nothing, and keep replay exact on busy cores.
    default_settings = MappingProxyType(
        {"action_set": "full", "settle_timeout": 30, "step_timeout": 120}
    )
    repeatable = True

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        task: str | Sequence[str] = "test",
        difficulty: str | Sequence[str] = get_args(Difficulty),
        trust: bool = False,
    ) -> None:
        if not isinstance(trust, bool):
            raise ConfigError(f"trust must be True or False, not {trust!r}.")
        self._difficulties = [word.lower() for word in split_names(difficulty)]
        for word in self._difficulties:
            if word not in get_args(Difficulty):
                raise unknown_name("difficulty", word, get_args(Difficulty))
        self.checkout = open_checkout(root, trust)
        self.task_ids = self._select(task)
        if not self.task_ids:
            raise ConfigError(f"No task is both in task={task!r} and of difficulty={difficulty!r}.")

    def _select(self, selection: object) -> tuple[str, ...]:
        def misplaced(word: str) -> None:
            if word in get_args(Difficulty):
                raise ConfigError(f"{word!r} is no task. Pass difficulty={word!r} (--difficulty).")

        tasks = self.checkout.tasks
        groups: dict[str, list[str]] = {"test": [], "train": [], "all": []}
        for spec in tasks.values():
            for name in ("all", self.split_of(spec.id), spec.app.name):
                groups.setdefault(name, []).append(spec.id)
        groups |= {task_id: [task_id] for task_id in tasks}
        chosen = select_tasks(selection, groups, "Infinity task", misplaced)
        return tuple(name for name in chosen if tasks[name].difficulty in self._difficulties)

    def task(self, request: TaskRequest) -> Task:
        if request.task_id not in self.checkout.tasks:
            raise unknown_name("Infinity task", request.task_id, self.checkout.tasks)
        return InfinityTask(self.checkout.tasks[request.task_id])

    @staticmethod
    def split_of(task_id: str) -> Split:
        return "train" if task_id.partition("/")[0] in release.TRAINING_APPS else "test"

    def training_tasks(self) -> Sequence[str]:
        """The training applications' tasks, but for those that would reward doing nothing."""
        training = (name for name in self._select("all") if self.split_of(name) == "train")
        return [name for name in training if NO_ACTION not in self.groups(name)]

    def groups(self, task_id: str) -> tuple[str, ...]:
        spec = self.checkout.tasks[task_id]
        if not self.checkout.pinned:
            return spec.app.name, spec.difficulty
        effort = NO_ACTION if task_id in release.PASS_WITH_NO_ACTION else NEED_ACTION
        return spec.app.name, spec.difficulty, effort

    def warnings(self) -> list[str]:
        if self.checkout.pinned:
            return []
        return [
            "This is not the pinned version of WebArena-Infinity. Its scores are ranked apart, and "
            "the summary cannot say which of its tasks pass with no action."
        ]

    def describe(self) -> dict[str, Any]:
        # Neither `root` nor `trust`: a replay takes its arguments from here, and a run's folder
        # must never choose what code runs.
        return {"checkout": self.checkout.digest}

    async def close(self) -> None:
        stop_idle_worker()
