"""The `solver` policy: rules written for each task. Its scores are scripted, never a model's."""

from __future__ import annotations

import pkgutil
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from awg_agents.policies.base import BasePolicy, Policy, PolicyOptions
from awg_agents.policies.solvers import miniwob
from awg_env.actions import Action
from awg_env.errors import ConfigError
from awg_env.observation.fields import Observation
from awg_env.tasks import Suite
from awg_env.tasks.miniwob import all_tasks

__all__ = ["solver_policy"]


class SolverPolicy(BasePolicy):
    """Hands each episode to its suite's solution. MiniWoB++ and the sandbox need no suite."""

    scripted = True
    sees_screenshots = False

    def __init__(self, suite: Suite | None = None) -> None:
        self._suite = suite

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> Policy:
        policy: Policy | None = self._suite.solution(task_id, seed) if self._suite else None
        if policy is None and task_id in all_tasks():
            return miniwob.solver_for(task_id)
        sandbox = "awg_env.tasks.sandbox.suite:solver_for"
        return policy or pkgutil.resolve_name(sandbox)(task_id, seed)

    def __call__(self, observation: Observation) -> Action:
        """Outside a rollout, a MiniWoB++ task is known by its address."""
        task_id = PurePosixPath(urlsplit(observation["url"]).path).stem
        if task_id not in all_tasks():
            raise ConfigError(
                "Beyond MiniWoB++, the solver policy must be told the task: "
                "call policy.for_episode(task_id, seed) after each reset."
            )
        return miniwob.solver_for(task_id)(observation)


def solver_policy(spec: str, options: PolicyOptions) -> SolverPolicy:
    return SolverPolicy(options.suite() if options.suite else None)
