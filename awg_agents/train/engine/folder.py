"""A stage's folder: locked while in use, and tied to the settings that it was started with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from awg_agents.data.identity import digest
from awg_agents.policies.base import PolicyOptions
from awg_agents.support.storage import claim, write_json
from awg_agents.train.config import Dagger, Optimisation, Playing, StageName, TrainConfig
from awg_env.errors import ConfigError
from awg_env.files import sha256_of

SETTINGS = "stage.json"
STATISTICS = "stats.json"
MODEL = "model"

# These change how fast a stage runs and not what it learns, and a server's address may hold a key.
_SPEED_SETTINGS = {"concurrency", "server", "num_envs", "env_processes", "ray"}
_EXPERT_PLACE = {"base_url", "concurrency", "device"}
# Stored only when in use, so that stages from before these options still resume.
_LATER_OPTIONS = {
    "dpo": ("candidates",),
    "rft": ("constrain", "id_temperature", "repeats", "share", "tokens", "wrappers"),
}


@contextmanager
def claim_stage(folder: Path, settings: dict[str, Any]) -> Iterator[None]:
    """Hold a stage's folder for this process, if its work was done with the same settings."""

    def compared(settings: dict[str, Any]) -> dict[str, Any]:
        if any(folder.rglob("checkpoint-*")) or any(folder.rglob(MODEL)):
            return settings
        # Until training starts the optimiser may change: running out of memory costs no samples.
        own = settings.get(folder.name, {}).items()
        return settings | {
            folder.name: {k: v for k, v in own if k not in Optimisation.model_fields}
        }

    with claim(folder / SETTINGS, settings, lambda: holds_work(folder), compared):
        write_json(folder / SETTINGS, settings)
        yield


def stage_settings(config: TrainConfig, stage: StageName, start: str) -> dict[str, Any]:
    """All that decides what a stage learns."""
    shared = config.model_dump(mode="json", include={"seed", "prompt", "intents", "lora"})
    section = getattr(config, stage)
    own = section.model_dump(mode="json", exclude=_SPEED_SETTINGS)
    for name in _LATER_OPTIONS.get(stage, ()):
        if own[name] == type(section).model_fields[name].default:
            del own[name]
    if isinstance(section, Dagger):
        given = asdict(section.expert_options).items()
        own["expert_options"] = {
            name: value
            for name, value in given
            if value != getattr(PolicyOptions, name) and name not in _EXPERT_PLACE
        }
    if isinstance(section, Playing):
        # Arguments such as headers and proxies may hold secrets.
        own["env_args"] = {key: digest(repr(value))[:12] for key, value in own["env_args"].items()}
    else:
        own["data"] = [_file_digest(file) for file in data_files(config, stage)]
    parent = Path(start).parent / SETTINGS
    if parent.is_file() and Path(start).parent.parent == config.out:
        start = f"{parent.parent.name} {digest(parent.read_text())[:12]}"
    return {"version": 1, "start": start, **shared, stage: own}


def data_files(config: TrainConfig, stage: StageName) -> list[Path]:
    if stage == "dpo" and config.dpo and config.dpo.data:
        return config.dpo.data
    return config.sft.data if config.sft else []


def holds_work(folder: Path) -> bool:
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    trivial = (SETTINGS, "run.json", "job.json", "events.out.")
    return any(not path.name.startswith(trivial) for path in files)


def _file_digest(file: Path) -> str:
    try:
        return f"{file.name} {sha256_of(file)[:12]}"
    except OSError as error:
        raise ConfigError(
            f"Cannot read the data file {file}: {error.strerror}. Paths start from the working "
            "folder, and `awg data` makes such files."
        ) from error
