"""Running a stage: where it starts from, where it writes, and whether it is done already."""

from __future__ import annotations

import os
import pkgutil
from pathlib import Path

from awg_agents.data import read_examples
from awg_agents.data.example import smallest_action_set
from awg_agents.prompt import PromptRecord
from awg_agents.train.config import STAGES, Playing, StageName, TrainConfig, load_config
from awg_agents.train.engine.folder import (
    MODEL,
    SETTINGS,
    STATISTICS,
    claim_stage,
    data_files,
    holds_work,
    stage_settings,
)
from awg_env.actions import ACTION_SETS
from awg_env.errors import ConfigError, require
from awg_env.files import PathLike, read_json, validate

ConfigLike = TrainConfig | PathLike


def train_sft(config: ConfigLike) -> Path:
    """Fine-tune on simple data and then on complex data.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    return _run(_loaded(config), "sft")


def train_dagger(config: ConfigLike) -> Path:
    """Play in an environment, and fine-tune on what an expert would do in the states reached.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    return _run(_loaded(config), "dagger")


def train_dpo(config: ConfigLike) -> Path:
    """Sample the model's own mistakes, and train it to prefer the right actions to them.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    return _run(_loaded(config), "dpo")


def train_rft(config: ConfigLike) -> Path:
    """Play in an environment, and fine-tune on the episodes that succeed.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    return _run(_loaded(config), "rft")


def train_rl(config: ConfigLike) -> Path:
    """Learn from an environment's rewards alone, by multi-turn GRPO.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    return _run(_loaded(config), "rl")


def train_all(config: ConfigLike) -> Path:
    """Run each stage that the config has a section for.

    Args:
        config: A `TrainConfig`, or the path of its YAML file.

    Returns:
        The trained model's folder.
    """
    config = _loaded(config)
    if not (stages := configured_stages(config)):
        raise ConfigError(f"The config has no stage. Add a section: {', '.join(STAGES)}.")
    for section in _playing(config):
        # A mistyped task must not wait until the stages before it have run for hours.
        section.environment()
    return [_run(config, stage) for stage in stages][-1]


def configured_stages(config: TrainConfig) -> list[StageName]:
    return [stage for stage in STAGES if getattr(config, stage)]


def _playing(config: TrainConfig) -> list[Playing]:
    return [section for section in (config.dagger, config.rft, config.rl) if section]


def _loaded(config: ConfigLike) -> TrainConfig:
    config = config if isinstance(config, TrainConfig) else load_config(config)
    if config.prompt.form != "full":
        return config
    return config.model_copy(update={"prompt": config.prompt.with_actions(_action_set(config))})


def _action_set(config: TrainConfig) -> str:
    """The set that the stages began with, or else the smallest that their data and play need."""
    for stage in configured_stages(config):
        if (file := config.out / stage / SETTINGS).exists() and holds_work(file.parent):
            return validate(PromptRecord, read_json(file).get("prompt"), file).action_set
    files = {*data_files(config, "sft"), *data_files(config, "dpo")}
    needed = {type(action) for example in read_examples(*files) if (action := example.action)}
    for section in _playing(config):
        needed.update(ACTION_SETS[section.environment().make().settings.action_set])
    return smallest_action_set(needed)


def _run(config: TrainConfig, stage: StageName) -> Path:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise ConfigError(
            "Training starts its own processes: drop the launcher, and set hardware.processes."
        )
    folder, start = config.out / stage, _start_of(config, stage)
    with claim_stage(folder, stage_settings(config, stage, start)):
        # A stage writes its statistics last, so they mark it as finished.
        if not ((folder / STATISTICS).exists() and (folder / MODEL).exists()):
            for module in ("torch", "transformers", "trl", "peft", "datasets", "tensorboard"):
                require(module, "train")
            run = pkgutil.resolve_name(f"awg_agents.train.{stage}:run")
            run(config, getattr(config, stage), start, folder)
    return folder / MODEL


def _start_of(config: TrainConfig, stage: StageName) -> str:
    stages = configured_stages(config)
    if stage not in stages:
        raise ConfigError(f"The config has no {stage} section. Add one.")
    if stage == stages[0]:
        return config.model
    before = stages[stages.index(stage) - 1]
    if not (config.out / before / STATISTICS).exists():
        raise ConfigError(
            f"{stage} starts from the result of {before}, which {config.out} does not hold yet. "
            f"Run `awg train all`, or skip that stage with --set {before}=false."
        )
    return str(config.out / before / MODEL)
