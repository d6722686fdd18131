"""Brings what an earlier release stored up to date, as it is opened.

No other module knows of an old version. Each step maps JSON to JSON, and spells out the defaults
of its day, since the code's own may change.
"""

import copy
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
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
            f"{where}: the version is {str(version)[:20]}, and this release reads {kind} records "
            f"up to version {latest}. Upgrade awg-gym, if a later one wrote it."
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


def records_of_old_state(file: Path) -> Iterator[Record] | None:
    """The log for a data file's `NAME.state` that is still a SQLite database, or else None."""
    if file.is_file():
        with file.open("rb") as stream:
            if stream.read(15) == b"SQLite format 3":
                return _state_log(file)
    return None


def _state_log(file: Path) -> Iterator[Record]:
    try:
        with closing(sqlite3.connect(file, timeout=0)) as db:
            settings = json.loads(db.execute("SELECT value FROM settings").fetchone()[0])
            del settings["version"]
            if settings.get("step") == "demos":
                settings["protocol"] = {"page_rules": _page_rules(settings["env"])}
            written = [digest for (digest,) in db.execute("SELECT * FROM written")]
            yield {"version": 2, "settings": settings, "written": written}
            for key, packed, skipped, final, note in db.execute("SELECT * FROM units"):
                stored = filter(None, zlib.decompress(packed).split(b"\n"))
                records = (upgrade("example", json.loads(line), file) for line in stored)
                lines = [json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in records]
                yield {"key": key, "unit": [skipped, bool(final), note], "lines": lines}
    except (sqlite3.Error, zlib.error, TypeError, KeyError) as error:
        raise ConfigError(f"Cannot use {file}: {error}. Write elsewhere.") from None


def _page_rules(env_id: str) -> int:
    return 1 if env_id.endswith(("AutoWeb-MiniWoB-v0", "AutoWeb-Sandbox-v0")) else 2


def _run_2(old: Record) -> Record:
    protocol, policy = copy.deepcopy(old["protocol"]), _policy_2(old["policy"])
    setup, suite = old.get("setup", {}), old["suite"]
    if "env_id" in protocol:
        # The first release, which had the first rules everywhere, did not record its browser.
        versions = old.get("provenance", {}).get("versions", {})
        protocol["page_rules"] = _page_rules(protocol["env_id"]) if "chromium" in versions else 1
        later = {"page_format": "html", "scope": "viewport", "show_links": False, "memory": False}
        later |= {"ignore_https_errors": False, "files": [], "dialect": None}
        protocol["settings"] = later | protocol["settings"]
        if isinstance(judge := protocol["suite"].get("judge"), dict):
            judge.pop("base_url", None)
        # Unless the run says otherwise, only a user's own policy could look at a screenshot.
        own = not policy["name"].startswith(("hf:", "openai:", "sb3:", "awg_agents."))
        own &= policy["name"] not in ("random", "solver")
        seen = policy["options"].get("send_screenshots", own) and setup.get("screenshot")
        pixels = "screenshots with ids" if setup.get("draw_ids") else "screenshots"
        protocol = {"wrappers": []} | protocol | {"pixels": pixels if seen else None}
        renamed = {"AutoWeb-Sandbox-v0": "sandbox-v0", "AutoWeb-Sandbox-v1": "sandbox-v1"}
        suite = renamed.get(protocol["env_id"].rpartition(":")[2], suite)
    elif "candidates" in protocol:
        protocol.setdefault("ranks", None)
    return old | {"suite": suite, "protocol": protocol, "policy": policy}


def _policy_2(old: Record) -> Record:
    """The first release listed every option, applied or not, and a server's address."""
    options, details = dict(old.get("options", {})), dict(old.get("details", {}))
    first_release = options.pop("base_url", False) is not False
    if old["name"].startswith(("hf:", "openai:")):
        limit = options.get("max_new_tokens")
        later = {"max_new_tokens_when_reasoning": 8192 if limit == 256 else limit, "rules": ""}
        later |= {"extra_body": None, "logprobs": False, "tools": False, "id_temperature": None}
        options = later | options
        if isinstance(prompt := details.get("prompt"), dict):
            fields = upgrade("prompt", prompt, "The run's prompt").items()
            details["prompt"] = {k: v for k, v in fields if k not in ("action_set", "reworded")}
    elif first_release:
        options = {}
    return old | {"options": options, "details": details}


def _episode_2(old: Record) -> Record:
    """Empty fields were left out. The first release paid only at the end, and not by step."""
    steps = [{"messages": [], "tools": [], "reward": 0.0} | step for step in old["steps"]]
    if steps and "reward" not in old["steps"][-1]:
        steps[-1]["reward"] = old.get("reward", 0.0)
    return old | {"steps": steps}


def _example_2(old: Record) -> Record:
    """For a page too. Its task's split and its environment's settings were not recorded."""
    return old | {"location": {"split": "", "settings": ""} | old.get("location", {})}


def _prompt_2(old: Record) -> Record:
    later = {"action_set": "paper", "memory": False, "scope": "viewport", "template": None}
    select = "Choose an option of a <select> by its text. A multiple one adds it to those chosen."
    reworded = {"select": select} if old.get("form") == "full" else {}
    later |= {"dialect": None, "focus": None}
    return later | {"reworded": reworded, "constrain": False, "env": {}} | old


def _stage_2(old: Record) -> Record:
    rft = {"constrain": False, "id_temperature": None, "repeats": 1, "share": "equal"}
    later = {"dpo": {"candidates": None}, "rft": rft | {"tokens": None, "wrappers": []}}
    later["rl"] = {"data": [], "rehearsal": 0}
    sections = {name: keys | old[name] for name, keys in later.items() if name in old}
    return old | sections | {"prompt": upgrade("prompt", old["prompt"], "The stage's prompt")}


def _snapshot_2(old: Record) -> Record:
    first_rules = old["environment"].get("suite") in ("MiniWoBSuite", "SandboxSuite")
    return old | {"page_rules": 1 if first_rules else 2, "release": "0.1.0 (1b507ad)"}


_STEPS: dict[str, list[Callable[[Record], Record]]] = {
    "run": [_run_2],
    "episode": [_episode_2],
    "actions": [lambda old: {"attempt": 0, "masked": []} | old],
    "summary": [],
    "example": [_example_2],
    "state": [dict],  # Its first version was SQLite: see `records_of_old_state`.
    "snapshot": [_snapshot_2],
    "prompt": [_prompt_2],
    "config": [],
    "stage": [_stage_2],
}
"""For each format, the step from its version 1 to 2, then that from 2 to 3, and so on."""

VERSIONS = {kind: len(steps) + 1 for kind, steps in _STEPS.items()}
"""The version in which each format is written today."""
