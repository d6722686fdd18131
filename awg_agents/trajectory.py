"""What happened in an episode: the one format of evaluation, data collection and training."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from pydantic import BaseModel

from awg_env.chat import Trace, parts_of
from awg_env.errors import ConfigError
from awg_env.files import validate
from awg_env.migrate import VERSIONS, upgrade

__all__ = ["Episode", "Step", "Trace"]

Outcome = Literal["success", "failure", "unscored"]

_SHORTEST_REFERENCE = 48
"""A shorter text is stored again, since pointing at it would save nothing."""
_AS_BEFORE = "as before"
TOKEN_FIELDS = ("prompt_ids", "completion_ids", "logprobs")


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
    version: int = VERSIONS["episode"]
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

    def screenshots_up_to(self, number: int, count: int) -> list[bytes]:
        """The screenshots of the last `count` steps up to this one, oldest first."""
        latest = self.steps[max(number + 1 - count, 0) : number + 1]
        return [step.screenshot for step in latest if step.screenshot]

    def screenshots_shown(self, number: int) -> list[bytes]:
        """The screenshots that stand in a step's messages, at the size at which they were taken."""
        parts = [part for message in self.steps[number].messages for part in parts_of(message)]
        return self.screenshots_up_to(number, parts.count({"type": "image"}))

    def to_record(self) -> dict[str, Any]:
        """The episode as JSON values, without its screenshots, or tokens that spell a password."""
        pairs = zip(self.steps, (None, *self.steps), strict=False)
        hidden = dict.fromkeys(TOKEN_FIELDS if any(step.masked for step in self.steps) else (), ())
        steps = [_stored(*pair) | hidden for pair in pairs]
        return {"version": self.version, **_values(self, "final_screenshot"), "steps": steps}

    @staticmethod
    def from_record(record: object, where: str = "episode") -> "Episode":
        """The inverse of `to_record`. A malformed record is reported with `where` and the field."""
        record = upgrade("episode", record, where)
        if isinstance(record, dict) and isinstance(record.get("steps"), list):
            try:
                record["steps"] = _restored(record["steps"])
            except (LookupError, TypeError, AttributeError) as error:
                raise ConfigError(f"{where}: a step's messages are malformed ({error}).") from None
        return validate(_Stored, {"episode": record}, where).episode


class _Stored(BaseModel):
    episode: Episode


def _values(value: Step | Episode, omit: str) -> dict[str, Any]:
    return {item.name: getattr(value, item.name) for item in fields(value) if item.name != omit}


def _stored(step: Step, before: Step | None) -> dict[str, Any]:
    """A prompt mostly repeats the observation and the previous prompt, so it points at those."""
    earlier = dict(enumerate(before.messages)) if before else {}
    messages = [
        _AS_BEFORE if earlier.get(index) == message else _shortened(message, step.observation)
        for index, message in enumerate(step.messages)
    ]
    tools = _AS_BEFORE if step.tools and before and step.tools == before.tools else step.tools
    return _values(step, "screenshot") | {"messages": messages, "tools": tools}


def _restored(stored: list[Any]) -> list[Any]:
    steps: list[Any] = []
    for step in stored:
        messages = [
            steps[-1]["messages"][n] if sent == _AS_BEFORE else _in_full(sent, step["observation"])
            for n, sent in enumerate(step["messages"])
        ]
        tools = steps[-1]["tools"] if step["tools"] == _AS_BEFORE else step["tools"]
        steps.append(step | {"messages": messages, "tools": tools})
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
