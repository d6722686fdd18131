"""The environment that training may play."""

from dataclasses import replace

from awg_agents.rollout.jobs import EnvSpec
from awg_env.registration import suite_parameters
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.base import require_trainable


def for_training(env: EnvSpec, first_seed: int = FIRST_TRAINING_SEED) -> EnvSpec:
    """`env` with training tasks only, checked without starting a browser.

    Args:
        env: If it names no `task`, test tasks are left out. If it names one, they are refused.
        first_seed: The lowest seed that will be played. Evaluation's seeds are refused.
    """
    suite = env.suite()
    selectable = "served_at" in env.kwargs or "task" in suite_parameters(env.env_id)
    if env.kwargs.get("task") is None and selectable:
        allowed = list(suite.training_tasks())
        if allowed and allowed != list(suite.task_ids):
            env = replace(env, kwargs={**env.kwargs, "task": allowed})
            suite = env.suite()
    require_trainable(suite, suite.task_ids, first_seed)
    suite.require_runnable()
    return env
