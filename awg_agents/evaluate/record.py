"""`run.json`: what was measured, with what, and on which machine."""

import json
import os
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from subprocess import DEVNULL, SubprocessError, check_output
from typing import Any

import psutil
from pydantic import BaseModel, field_validator

from awg_agents.policies.base import Policy, PolicyOptions
from awg_agents.policies.loading import env_defaults, policy_name
from awg_agents.rollout import EnvSpec
from awg_agents.rollout.envs import wrapper_name
from awg_env.files import validate
from awg_env.migrate import VERSIONS, upgrade
from awg_env.page import PAGE_RULES
from awg_env.urls import without_credentials

_PACKAGES = ("awg-gym", "gymnasium", "playwright", "miniwob", "torch", "transformers", "ray")
_URL = re.compile(r"://\S+")


class PolicyRecord(BaseModel):
    """The policy that a run measured."""

    name: str
    scripted: bool = False
    options: dict[str, Any] = {}
    details: dict[str, Any] = {}


class RunRecord(BaseModel):
    """Two runs' scores compare only if their `suite` and `protocol` are equal."""

    version: int = VERSIONS["run"]
    suite: str
    protocol: dict[str, Any]
    policy: PolicyRecord
    setup: dict[str, Any] = {}
    """What must stay the same within a run, but may differ between runs that are compared."""
    execution: dict[str, Any] = {}
    provenance: dict[str, Any] = {}

    @staticmethod
    def read(stored: object, where: Path) -> "RunRecord":
        return validate(RunRecord, upgrade("run", stored, where), where)

    @field_validator("protocol")
    @classmethod
    def _without_passwords(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cls._without_passwords(item) for key, item in value.items()}
        if isinstance(value, list):
            return [cls._without_passwords(item) for item in value]
        if isinstance(value, str):
            return _URL.sub(lambda url: without_credentials(url[0]), value)
        return value

    @property
    def benchmark(self) -> str:
        """What was played: the suite, unless its tasks were others than its name promises."""
        match self.suite, self.protocol.get("suite"):
            case "webarena", {"task_file": {"official": False, "name": name}}:
                return f"task file {name}"
            case "webarena", {"scoring": "verified"}:
                return "webarena-verified"
        return self.suite

    @property
    def pixels(self) -> str | None:
        """What the policy saw besides text: `screenshots`, `screenshots with ids` or None."""
        return self.protocol.get("pixels")

    @property
    def release(self) -> str:
        """The version and the commit of the awg-gym that began the run."""
        version = self.provenance.get("versions", {}).get("awg-gym", "unknown")
        commit = self.provenance.get("commit")
        return f"awg-gym {version}" + (f" (commit {commit[:7]})" if commit else "")


def as_trained(env: EnvSpec, policy: Policy | str, options: PolicyOptions | None) -> EnvSpec:
    """The environment, with a checkpoint's own settings wherever the caller gave none."""
    return replace(env, kwargs={**env_defaults(policy, options), **env.kwargs})


def describe_env(
    spec: EnvSpec, suite: Mapping[str, Any] | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The environment's share of a run's `protocol`, and the run's `setup`.

    Values are the resolved ones, so that leaving an argument out equals giving its default.

    Args:
        spec: The environment.
        suite: Its suite's `describe()`, if a check has made that more exact.
    """
    env = spec.make()
    described = dict(env.suite.describe() if suite is None else suite)
    # The files' folders are this machine's own.
    settings = env.settings.recorded() | {"files": sorted(path.name for path in env.settings.files)}
    del settings["step_timeout"]
    setup = {name: settings.pop(name) for name in ("screenshot", "draw_ids")}
    # Everyone hosts the sites somewhere else, which must not keep their scores apart.
    if "deployments" in described:
        setup["deployments"] = described.pop("deployments")
    protocol = {"env_id": spec.env_id, "page_rules": PAGE_RULES, "settings": settings}
    return protocol | {"suite": described, "wrappers": [*map(wrapper_name, spec.wrappers)]}, setup


def new_record(
    suite: str,
    protocol: Mapping[str, Any],
    policy: Policy | str,
    description: Mapping[str, Any],
    options: PolicyOptions | None = None,
    execution: Mapping[str, Any] | None = None,
    setup: Mapping[str, Any] | None = None,
    browser: str | None = None,
) -> RunRecord:
    """The record of a run that starts now.

    `description` comes from `describe_policy`, and has the options that the policy applies.
    Of `options`, only those that change the speed are taken. `browser` is Chromium's version.
    """
    speed = {"device": options.device, "concurrency": options.concurrency} if options else {}
    if setup:
        pixels = "screenshots with ids" if setup["draw_ids"] else "screenshots"
        seen = setup["screenshot"] and description["options"].get("send_screenshots")
        protocol = {**protocol, "pixels": pixels if seen else None}
    record = {
        "suite": suite,
        "protocol": dict(protocol),
        "policy": {"name": policy_name(policy), **description},
        "setup": dict(setup or {}),
        "execution": {**(execution or {}), **speed},
        "provenance": _provenance(browser),
    }
    # Through JSON, so that it equals what is read back: a tuple becomes a list, a path a string.
    return RunRecord.model_validate(json.loads(json.dumps(record, default=str)))


def _provenance(browser: str | None) -> dict[str, Any]:
    versions = {"python": platform.python_version(), **({"chromium": browser} if browser else {})}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": versions,
        "commit": _commit(),
        "hardware": _hardware(),
    }


def _commit() -> str | None:
    """The commit of this code: its checkout's, or the one that pip installed from."""
    root = Path(__file__).parents[2]
    with suppress(OSError, SubprocessError):
        if (root / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return check_output(command, cwd=root, text=True, timeout=10, stderr=DEVNULL).strip()
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("awg-gym").read_text("direct_url.json") or "{}")
        commit: str | None = origin.get("vcs_info", {}).get("commit_id")
        return commit
    return None


def _hardware() -> dict[str, Any]:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    hardware = {"system": platform.system(), "machine": platform.machine(), "cpus": usable}
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        model = next(line for line in lines if line.startswith("model name"))
        hardware["cpu"] = model.partition(":")[2].strip()
    return hardware | {"memory_gib": round(psutil.virtual_memory().total / 2**30)}
