"""Running a stage: where it starts from, where it writes, and whether it is done already."""

import os
import pkgutil
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from awg_agents.data import read_examples
from awg_agents.data.example import smallest_action_set
from awg_agents.data.identity import digest
from awg_agents.policies.base import PolicyOptions
from awg_agents.prompt import PromptRecord
from awg_agents.support.storage import claim, write_json
from awg_agents.train.config import (
    MODEL,
    STAGES,
    Dagger,
    Optimisation,
    Playing,
    StageName,
    TrainConfig,
    load_config,
)
from awg_env.actions import ACTION_SETS
from awg_env.errors import ConfigError, require
from awg_env.files import PathLike, parse_json, read_json, sha256_of, validate
from awg_env.migrate import VERSIONS, upgrade_stage

SETTINGS = "stage.json"
STATISTICS = "stats.json"
# These change how fast a stage runs and not what it learns, and a server's address may hold a key.
_SPEED_SETTINGS = {"concurrency", "server", "num_envs", "env_processes", "ray", "rollouts_mb"}
_EXPERT_PLACE = {"base_url", "concurrency", "device"}
_TRAINED = (MODEL, "checkpoint-*/state.json")
_WORK = (*_TRAINED, "failures.json", "chances.json", "samples.jsonl", "episodes.jsonl")

ConfigLike = TrainConfig | PathLike


def train_sft(config: ConfigLike) -> Path:
    """Fine-tune on simple data and then on complex data."""
    return _run(_loaded(config), "sft")


def train_dagger(config: ConfigLike) -> Path:
    """Play in an environment, and fine-tune on what an expert would do in the states reached."""
    return _run(_loaded(config), "dagger")


def train_dpo(config: ConfigLike) -> Path:
    """Sample the model's own mistakes, and train it to prefer the right actions to them."""
    return _run(_loaded(config), "dpo")


def train_rft(config: ConfigLike) -> Path:
    """Play in an environment, and fine-tune on the episodes that succeed."""
    return _run(_loaded(config), "rft")


def train_rl(config: ConfigLike) -> Path:
    """Learn from an environment's rewards alone, by multi-turn GRPO."""
    return _run(_loaded(config), "rl")


def train_all(config: ConfigLike) -> Path:
    """Run each stage that the config has a section for."""
    config = _loaded(config)
    if not (stages := _configured(config)):
        raise ConfigError(f"The config has no stage. Add a section: {', '.join(STAGES)}.")
    for section in _playing(config):
        # A mistyped task must not wait until the stages before it have run for hours.
        section.environment()
    return [_run(config, stage) for stage in stages][-1]


def _loaded(config: ConfigLike) -> TrainConfig:
    return config if isinstance(config, TrainConfig) else load_config(config)


def _configured(config: TrainConfig) -> list[StageName]:
    return [stage for stage in STAGES if getattr(config, stage)]


def _playing(config: TrainConfig) -> list[Playing]:
    return [section for _, section in config if isinstance(section, Playing)]


def _run(config: TrainConfig, stage: StageName) -> Path:
    """Call `run` in the stage's module, unless its folder says that it is finished."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise ConfigError(
            "Training starts its own processes: drop the launcher, and set hardware.processes."
        )
    folder, start = config.out / stage, _start_of(config, stage)
    settings = _stage_settings(config, stage, start)
    file = folder / SETTINGS
    stored = upgrade_stage(read_json(file), folder) if file.exists() else None
    # Until there is work, a command can be corrected. Files of the user's are never replaced.
    started = partial(_holds, folder, *(_WORK if stored else ["[!.]*"]))
    began = validate(PromptRecord, stored.get("prompt"), file) if stored and started() else None
    prompt = _prompt(config, start, began)
    _check_screenshots(config, prompt)
    settings["prompt"] = prompt.model_dump(mode="json")

    def compared(record: Any) -> Any:
        record = upgrade_stage(record, folder)
        if _holds(folder, *_TRAINED):
            return record
        # Until training starts the optimiser may change: running out of memory costs no samples.
        own = record.get(stage, {}).items()
        return record | {stage: {k: v for k, v in own if k not in Optimisation.model_fields}}

    with claim(file, settings, started, compared):
        if not ((folder / STATISTICS).exists() and (folder / MODEL).exists()):
            write_json(file, settings)
            _require_libraries()
            section = getattr(config, stage)
            if isinstance(section, Playing):
                section = section.like(prompt)
                prompt = prompt.as_played(section.constrain, section.environment().make().settings)
            config = config.model_copy(update={"prompt": prompt})
            run = pkgutil.resolve_name(f"awg_agents.train.{stage}:run")
            write_json(folder / STATISTICS, run(config, section, start, folder))
    return folder / MODEL


def _require_libraries() -> None:
    for module in ("torch", "transformers", "accelerate", "peft"):
        require(module, "train")


def _start_of(config: TrainConfig, stage: StageName) -> str:
    stages = _configured(config)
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


def _prompt(config: TrainConfig, start: str, began: PromptRecord | None) -> PromptRecord:
    """What the config leaves out is as the stage `began`, or else as its start was trained."""
    if not (known := began):
        _require_libraries()
        from awg_agents.models.checkpoint import Checkpoint

        known = Checkpoint.find(start).trained_on()
    prompt, given = config.prompt, config.prompt.model_fields_set
    same_form = known and (known.form, known.template) == (prompt.form, prompt.template)
    if known and (same_form or "form" not in given):
        prompt = known.model_copy(update={name: getattr(prompt, name) for name in given})
    if began or start != config.model or "action_set" in given:
        return prompt
    # The first stage fixes the list of actions for all of them.
    seen = _seen_under(config, getattr(config, _configured(config)[0]))
    if not prompt.screenshots and (seen.get("dialect") or seen.get("action_set") == "pixels"):
        dialect = None if "dialect" in given else seen.get("dialect")
        told = {"action_set": "pixels", "dialect": dialect}
        return validate(PromptRecord, prompt.model_dump(exclude_unset=True) | told, "prompt")
    if prompt.form != "full" or prompt.screenshots:
        return prompt
    files = {file for stage in STAGES for file in config.data_of(getattr(config, stage))}
    needed = {type(action) for example in read_examples(*files) if (action := example.action)}
    needed.update(ACTION_SETS[prompt.action_set])
    for section in _playing(config):
        needed.update(ACTION_SETS[section.environment().make().settings.action_set])
    return prompt.model_copy(update={"action_set": smallest_action_set(needed)})


def _seen_under(config: TrainConfig, section: Optimisation) -> dict[str, Any]:
    """The arguments of a stage's environment, or of the one that its screenshots come from."""
    if isinstance(section, Playing):
        return section.env_args
    first = next(read_examples(*config.data_of(section)), None)
    if not (first and first.screenshots):
        return {}
    settings = parse_json(first.location.settings or "{}", "An example's location.settings")
    return validate(PromptRecord, {"env": settings}, "An example").env | {"action_set": "pixels"}


def _check_screenshots(config: TrainConfig, prompt: PromptRecord) -> None:
    """Refuse at the first stage what a later one could not honour."""
    if not prompt.screenshots:
        if config.processor:
            raise ConfigError("processor is for training on screenshots. Leave it out.")
        return
    playing = _playing(config)
    exact = "takes any other action for a mistake, though many points are right"
    obstacles = {
        f"dpo {exact}": config.dpo,
        f"dagger {exact}": config.dagger,
        "hardware.fsdp shards the image encoder, which must run whole": config.hardware.fsdp,
        "id_temperature chooses among ids": any(each.id_temperature for each in playing),
        "processor does not reach a server": config.processor and any(s.server for s in playing),
    }
    if obstacle := next(filter(obstacles.get, obstacles), None):
        raise ConfigError(f"{obstacle}. Leave it out to train on screenshots.")


def _stage_settings(config: TrainConfig, stage: StageName, start: str) -> dict[str, Any]:
    """All that decides what a stage learns, but for its prompt."""
    shared = config.model_dump(mode="json", include={"seed", "intents", "lora", "processor"})
    section = getattr(config, stage)
    own = section.model_dump(mode="json", exclude=_SPEED_SETTINGS)
    if isinstance(section, Dagger):
        own["expert_options"] = {
            name: value
            for name, value in asdict(section.expert_options).items()
            if value != getattr(PolicyOptions, name) and name not in _EXPERT_PLACE
        }
    for name in ("env_args", "extra_body"):  # Headers, proxies and such may hold secrets.
        if own.get(name):
            own[name] = {key: digest(repr(value))[:12] for key, value in own[name].items()}
    if "data" in own:
        own["data"] = [_file_digest(file) for file in config.data_of(section)]
    if stage == "rl" and not own["data"]:
        own["rehearsal"] = 0  # Only what is applied is recorded.
    parent = Path(start).parent / SETTINGS
    if parent.is_file() and Path(start).parent.parent == config.out:
        start = f"{parent.parent.name} {digest(parent.read_text())[:12]}"
    return {"version": VERSIONS["stage"], "start": start, **shared, stage: own}


def _holds(folder: Path, *patterns: str) -> bool:
    return any(path.stat().st_size for pattern in patterns for path in folder.rglob(pattern))


def _file_digest(file: Path) -> str:
    try:
        return f"{file.name} {sha256_of(file)[:12]}"
    except OSError as error:
        raise ConfigError(
            f"Cannot read the data file {file}: {error.strerror}. Paths start from the working "
            "folder, and `awg data` makes such files."
        ) from error
