"""Scripted solvers for the 56 MiniWoB++ tasks that AutoWebGLM reports.

Each is a pure function from one observation to one of the paper's ten actions. It keeps no state,
so it goes on from wherever a wrong action has left the page, and a model can learn what it does.
"""

from collections.abc import Callable
from functools import partial

from awg_agents.policies.solvers.miniwob import clicks, forms, messages  # noqa: F401
from awg_agents.policies.solvers.miniwob.moves import SOLVERS, Solver, Stuck
from awg_env.actions import Action, Finish
from awg_env.errors import ConfigError
from awg_env.observation.fields import Observation
from awg_env.observation.view import PageView

__all__ = ["solver_for"]


def solver_for(task_id: str) -> Callable[[Observation], Action]:
    if task_id not in SOLVERS:
        raise ConfigError(f"{task_id} has no solver. Only the tasks of 'paper' have one.")
    return partial(_decide, SOLVERS[task_id])


def _decide(solver: Solver, observation: Observation) -> Action:
    try:
        return solver(PageView(observation))
    except Stuck:
        return Finish()
