"""A snapshot: the steps that lead from a reset to one state, and a digest of all that they showed.

A page's scripts and a server's memory cannot be copied. So a snapshot is restored by playing its
steps again, which is exact in a suite that is `repeatable`. savepoint.py skips most of them.
"""

import hashlib
import hmac
import json
import secrets
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from awg_env.actions.parsing import MAX_REPLY_CHARS
from awg_env.errors import ConfigError
from awg_env.files import check_nesting, validate
from awg_env.migrate import VERSIONS, upgrade
from awg_env.observation.fields import TEXT_KEYS
from awg_env.observation.passwords import Passwords
from awg_env.page import PAGE_RULES
from awg_env.settings import Settings
from awg_env.tasks import Suite, TaskRequest

_NOT_PART_OF_THE_STATE = (
    *("screenshot", "draw_ids", "step_timeout", "settle_timeout", "ignore_https_errors"),
)
_MAX_VALUES = 100_000

_KEY = secrets.token_bytes()
_withheld: dict[str, "RecordedStep"] = {}
"""The steps that hold a password, which never leave this process."""


class RecordedStep(BaseModel):
    """One step, as far as it takes to play it again."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    reply: str
    person_said: str | None = None
    """The answer to `user_input`, so that nobody is asked twice."""
    withheld: str | None = None
    """Stands for the whole step, where that held a password."""

    def without(self, passwords: Passwords, typed_one: bool) -> "RecordedStep":
        texts = (self.reply, self.person_said or "")
        if not typed_one and all(passwords.hide(text) == text for text in texts):
            return self
        name = hmac.digest(_KEY, json.dumps(texts).encode(), "sha256").hex()
        _withheld[name] = self
        return RecordedStep(reply="", withheld=name)


class Snapshot(BaseModel):
    """What `snapshot()` gives as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: int = VERSIONS["snapshot"]
    release: str = Field(max_length=100)
    page_rules: int
    environment: dict[str, Any]
    task_id: str = Field(max_length=1000)
    seed: int = Field(ge=0)
    steps: list[RecordedStep]
    digest: str

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, data: object) -> object:
        check_nesting(data, "it")
        _check_size(data)
        return upgrade("snapshot", data, "it")

    @property
    def rule_change(self) -> str:
        """Why it may no longer replay, if other page rules made it."""
        if self.page_rules == PAGE_RULES:
            return ""
        return (
            f"The page rules have changed since release {self.release} made it, from version "
            f"{self.page_rules} to {PAGE_RULES}. Restore it with that release."
        )


def write_snapshot(
    suite: Suite, settings: Settings, request: TaskRequest, steps: list[RecordedStep], digest: str
) -> dict[str, Any]:
    """Raises `ConfigError` in a suite whose episodes cannot be repeated."""
    return Snapshot.model_construct(
        release=version("awg-gym"),
        page_rules=PAGE_RULES,
        environment=_environment(suite, settings),
        task_id=request.task_id,
        seed=request.seed,
        steps=steps,
        digest=digest,
    ).model_dump()


def read_snapshot(data: object, suite: Suite, settings: Settings) -> Snapshot:
    """Raises `ConfigError` unless `data` is a snapshot that this environment can go on from."""
    here = _environment(suite, settings)
    snapshot = validate(Snapshot, data, "The snapshot")
    # A setting that is newer than the snapshot had no effect on it, as at its default.
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    for name in {**here, **snapshot.environment}:
        if (there := snapshot.environment.get(name, defaults.get(name))) != here.get(name):
            raise ConfigError(
                f"The snapshot was taken with {name:.80} as {there!s:.80}, and here it is "
                f"{here.get(name)}. Restore it in an environment of the same id and settings. "
                + snapshot.rule_change
            )
    if len(snapshot.steps) >= settings.max_steps:
        raise ConfigError(
            f"The snapshot has more steps than max_steps={settings.max_steps} allows."
        )
    for number, step in enumerate(snapshot.steps, 1):
        if step.withheld and step.withheld not in _withheld:
            raise ConfigError(
                f"Step {number} of the snapshot held a password, which only the process that "
                "took it knows. Restore it there, or start logged in with storage_state."
            )
    steps = [_withheld[step.withheld] if step.withheld else step for step in snapshot.steps]
    return snapshot.model_copy(update={"steps": steps})


def extend_digest(digest: str, observation: Mapping[str, Any], info: Mapping[str, Any]) -> str:
    """Each digest covers the one before, so the last stands for the whole episode."""
    shown = json.dumps([digest, *(observation[key] for key in TEXT_KEYS), dict(info)], default=str)
    return hashlib.blake2b(shown.encode(), digest_size=16).hexdigest()


def _check_size(data: object) -> None:
    """A step keeps one character too many of a long reply, which then fails as the whole did."""
    parts = [data]
    for part in parts:
        if isinstance(part, dict | list | tuple):
            parts += [*part, *part.values()] if isinstance(part, dict) else part
        if len(parts) > _MAX_VALUES or (isinstance(part, str) and len(part) > MAX_REPLY_CHARS + 1):
            raise ValueError(
                f"it has over {_MAX_VALUES:,} values, or one of over {MAX_REPLY_CHARS:,} characters"
            )


def _environment(suite: Suite, settings: Settings) -> dict[str, Any]:
    """What must be equal where a snapshot is taken and where it is restored."""
    if not suite.repeatable:
        raise ConfigError(
            f"{type(suite).__name__} has no snapshots, since the same actions need not lead to the "
            "same state twice. A suite of your own in which they do can set repeatable = True."
        )
    own = {k: v for k, v in settings.recorded().items() if k not in _NOT_PART_OF_THE_STATE}
    return {"suite": type(suite).__name__, **json.loads(json.dumps(suite.describe())), **own}
