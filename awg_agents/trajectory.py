"""What happened in an episode: the one format of evaluation, data collection and training."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from pydantic import BaseModel

from awg_env.errors import ConfigError
from awg_env.files import validate

__all__ = ["Episode", "Step", "Trace"]

Outcome = Literal["success", "failure", "unscored"]

_SHORTEST_REFERENCE = 48
"""A shorter text is stored again, since pointing at it would save nothing."""
_AS_BEFORE = "as before"


@dataclass(frozen=True, kw_only=True, repr=False)
class Trace:
    """How a reply came about, as far as its policy says. `Reply` and `Step` have these fields."""

    messages: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    """The chat that the model was sent. A part `{"type": "image"}` is the step's screenshot."""
    tools: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    """The schemas of the tools that it was offered."""
    reasoning: str = field(default="", repr=False)
    """Reasoning that came apart from the reply."""
    prompt_ids: tuple[int, ...] = field(default=(), repr=False)
    """The tokens that the model read."""
    completion_ids: tuple[int, ...] = field(default=(), repr=False)
    """The tokens that it wrote, with the one that ended the reply."""
    logprobs: tuple[float, ...] = field(default=(), repr=False)
    """The log-probability of each token that it wrote."""
    extras: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """Whatever else the policy wants kept, as JSON values."""

    def trace(self) -> dict[str, Any]:
        """These fields by name, to build a `Reply` or a `Step` with."""
        return {name: getattr(self, name) for name in _TRACED}


_TRACED = tuple(traced.name for traced in fields(Trace))


@dataclass(frozen=True)
class Step(Trace):
    """One decision: what the policy saw, what it wrote, and what came of it."""

    observation: dict[str, str]
    """The text fields of the observation before the action."""
    reply: str
    """The policy's output, with any reasoning around the call."""
    action: str | None
    """The call in canonical form, or None if the reply held none."""
    error: str = ""
    """Why this step's action failed."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    screenshot: bytes | None = None
    """The viewport before the action, as PNG. Stored beside the record, not in it."""
    reward: float = 0.0
    """What the environment paid for this step."""
    masked: bool = False
    """It typed a password that nothing had shown, of which only asterisks are kept."""


@dataclass(frozen=True)
class Episode:
    """One try at one task. `success` is None when nothing could judge it."""

    env_id: str
    task_id: str
    seed: int
    steps: tuple[Step, ...]
    success: bool | None
    reward: float = 0.0
    """The sum of the steps' rewards."""
    answer: str | None = None
    stop_reason: str = ""
    detail: str = ""
    """Why the episode is unscored, or how its policy failed."""
    attempt: int = 0
    """Tells apart several tries at one task and seed."""
    seconds: float = 0.0
    version: Literal[1] = 1
    final_observation: dict[str, str] | None = None
    """The text fields of the observation after the last step, if the episode got that far."""
    final_screenshot: bytes | None = None
    """The viewport after the last step, as PNG. Stored beside the record, not in it."""
    split: str = ""
    """`train` or `test`, if the suite says so of the task."""

    @property
    def key(self) -> tuple[str, int, int]:
        """Identifies the episode within a run, and equals the key of the job that it came from."""
        return (self.task_id, self.seed, self.attempt)

    @property
    def outcome(self) -> Outcome:
        """`success` as a word."""
        return "unscored" if self.success is None else "success" if self.success else "failure"

    def to_record(self) -> dict[str, Any]:
        """The episode as JSON values, without its screenshots."""
        record = {"version": self.version, **_values(self, "steps", "final_screenshot")}
        before = (None, *self.steps)
        record["steps"] = [_stored(*pair) for pair in zip(self.steps, before, strict=False)]
        return record

    @staticmethod
    def from_record(record: object, where: str = "episode") -> Episode:
        """The inverse of `to_record`. A malformed record is reported with `where` and the field."""
        if isinstance(record, dict) and isinstance(record.get("steps"), list):
            try:
                record = record | {"steps": _restored(record["steps"], record.get("reward", 0.0))}
            except (LookupError, TypeError, AttributeError) as error:
                raise ConfigError(f"{where}: a step's messages are malformed ({error}).") from None
        return validate(_Stored, {"episode": record}, where).episode


class _Stored(BaseModel):
    episode: Episode


def _values(value: Step | Episode, *omit: str) -> dict[str, Any]:
    return {item.name: getattr(value, item.name) for item in fields(value) if item.name not in omit}


def _stored(step: Step, before: Step | None) -> dict[str, Any]:
    """A prompt mostly repeats the observation and the previous prompt, so it points at those."""
    record = _values(step, "screenshot", *_TRACED)
    record |= {name: value for name, value in step.trace().items() if value}
    if step.tools and before and step.tools == before.tools:
        record["tools"] = _AS_BEFORE
    if step.messages:
        earlier = dict(enumerate(before.messages)) if before else {}
        record["messages"] = [
            _AS_BEFORE if earlier.get(index) == message else _shortened(message, step.observation)
            for index, message in enumerate(step.messages)
        ]
    return record


def _restored(stored: list[Any], reward: object) -> list[Any]:
    steps: list[Any] = []
    for step in stored:
        if isinstance(step, dict):
            step = dict(step)
            if step.get("tools") == _AS_BEFORE:
                step["tools"] = steps[-1]["tools"]
            step["messages"] = [
                steps[-1]["messages"][index]
                if message == _AS_BEFORE
                else _in_full(message, step["observation"])
                for index, message in enumerate(step.get("messages", ()))
            ]
            # Older records have no reward by step. Their suites paid only at the end.
            step.setdefault("reward", reward if len(steps) == len(stored) - 1 else 0.0)
        steps.append(step)
    return steps


def _shortened(message: dict[str, Any], observation: Mapping[str, str]) -> dict[str, Any]:
    """The message or part, with `{"pieces": [...]}` for a text that quotes the observation."""
    names = {text: name for name, text in observation.items() if len(text) >= _SHORTEST_REFERENCE}
    short = dict(message)
    for key in ("content", "text"):
        value = message.get(key)
        if isinstance(value, list):
            short[key] = [_shortened(p, observation) if isinstance(p, dict) else p for p in value]
        elif isinstance(value, str):
            pieces: list[Any] = [value]
            for text in sorted(names, key=len, reverse=True):
                pieces = [cut for piece in pieces for cut in _around(piece, text, names[text])]
            short[key] = value if pieces == [value] else {"pieces": pieces}
    return short


def _around(piece: Any, text: str, name: str) -> list[Any]:
    if not isinstance(piece, str) or text not in piece:
        return [piece]
    head, _, tail = piece.partition(text)
    return [head, {"observation": name}, tail]


def _in_full(message: dict[str, Any], observation: Mapping[str, str]) -> dict[str, Any]:
    full = dict(message)
    for key in ("content", "text"):
        value = message.get(key)
        if isinstance(value, list):
            full[key] = [_in_full(p, observation) if isinstance(p, dict) else p for p in value]
        elif isinstance(value, dict) and "pieces" in value:
            full[key] = "".join(
                piece if isinstance(piece, str) else observation[piece["observation"]]
                for piece in value["pieces"]
            )
    return full
