"""Brings what an earlier release stored up to date, as it is opened.

No other module knows of an old version. Each step maps JSON to JSON, and spells out the defaults
of its day, since the code's own may change.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from awg_env.errors import ConfigError

Record = dict[str, Any]


def upgrade(kind: str, record: Any, where: object) -> Any:
    """A stored record in today's version of its format. The argument is left as it is.

    What is no JSON object comes back unchanged, for the caller's own check to refuse.

    Args:
        kind: A key of `VERSIONS`.
        record: As it was read. With no `version`, it counts as the first.
        where: The file, and perhaps the line, for an error.
    """
    if not isinstance(record, dict):
        return record
    version, latest = record.get("version", 1), VERSIONS[kind]
    if type(version) is not int or not 1 <= version <= latest:
        raise ConfigError(
            f"{where} has version {str(version)[:20]}, and this release reads {kind} records up to "
            f"version {latest}. If a later release wrote it, upgrade awg-gym."
        )
    try:
        for step in _STEPS[kind][version - 1 :]:
            record = step(record)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ConfigError(f"{where} is not a whole {kind} record: {problem}.") from None
    return record | {"version": latest}


def upgrade_stage(record: Any, folder: Path) -> Any:
    """A stage's settings, up to date. Refuses work that only its own release can finish."""
    upgraded = upgrade("stage", record, folder / "stage.json")
    if upgraded == record or (folder / "stats.json").exists():
        return upgraded
    if checkpoint := next(folder.rglob("checkpoint-*"), None):
        raise ConfigError(
            f"{checkpoint.parent} holds checkpoints of release 0.1's trainer, which this one "
            "cannot read. Finish the stage with that release, or delete that folder to train this "
            "part anew. Samples, rounds and finished phases are kept."
        )
    for played in folder.glob("round-*/episodes"):
        if not played.with_name("examples.jsonl").exists():
            raise ConfigError(
                f"{played.parent} was half played by release 0.1, which chose other seeds. Finish "
                "the stage with that release, or delete that folder to play the round anew."
            )
    return upgraded


def _prompt_2(old: Record) -> Record:
    later = {"action_set": "paper", "memory": False, "scope": "viewport", "template": None}
    return later | {"constrain": False, "env": {}} | old


def _stage_2(old: Record) -> Record:
    rft = {"constrain": False, "id_temperature": None, "repeats": 1, "share": "equal"}
    later = {"dpo": {"candidates": None}, "rft": rft | {"tokens": None, "wrappers": []}}
    sections = {name: keys | old[name] for name, keys in later.items() if name in old}
    return old | sections | {"prompt": upgrade("prompt", old["prompt"], "The stage's prompt")}


def _snapshot_2(old: Record) -> Record:
    first_rules = old["environment"].get("suite") in ("MiniWoBSuite", "SandboxSuite")
    return old | {"page_rules": 1 if first_rules else 2, "release": "0.1.0 (1b507ad)"}


_STEPS: dict[str, list[Callable[[Record], Record]]] = {
    "snapshot": [_snapshot_2],
    "prompt": [_prompt_2],
    "config": [],
    "stage": [_stage_2],
}
"""For each format, the step from its version 1 to 2, then that from 2 to 3, and so on."""

VERSIONS = {kind: len(steps) + 1 for kind, steps in _STEPS.items()}
"""The version in which each format is written today."""
