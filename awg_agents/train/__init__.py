"""Training: AutoWebGLM's curriculum SFT, DPO and rejection sampling, and DAgger and GRPO.

Each `train_` function takes a `TrainConfig` or the path of its YAML file, and returns the trained
model's folder. A second call resumes.
"""

from awg_agents.train.config import TrainConfig, load_config
from awg_agents.train.stages import (
    train_all,
    train_dagger,
    train_dpo,
    train_rft,
    train_rl,
    train_sft,
)

__all__ = [
    "TrainConfig",
    "load_config",
    "train_all",
    "train_dagger",
    "train_dpo",
    "train_rft",
    "train_rl",
    "train_sft",
]
