"""The one loop that plays episodes, for evaluation, data collection and rejection sampling."""

from awg_agents.rollout.jobs import EnvSpec, Execution, Job, for_training
from awg_agents.rollout.loop import Rollout, rollout
from awg_env.seeds import FIRST_TRAINING_SEED

__all__ = [
    "FIRST_TRAINING_SEED",
    "EnvSpec",
    "Execution",
    "Job",
    "Rollout",
    "for_training",
    "rollout",
]
