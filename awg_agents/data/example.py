"""The training example, and the JSON Lines file that holds a set of them.

An example stores what the agent saw and what it should answer, never a rendered prompt, so one set
serves every prompt form and tokenizer. Every field is always written and never null, because
`datasets` infers a file's schema from its first rows.
"""

import base64
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from awg_agents.support.storage import write_lines
from awg_env.actions import ACTION_SETS, Action, parse_action
from awg_env.actions.definitions import WIDEST_SET
from awg_env.errors import ActionError, ConfigError, unknown_name
from awg_env.files import PathLike, iter_jsonl, validate
from awg_env.migrate import VERSIONS, upgrade
from awg_env.observation.fields import BLANK_OBSERVATION, TEXT_KEYS

ACTION_STAGES = ("operation", "complex")

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Stage = Annotated[Literal["recognition", "operation", "complex"], AnyCase]
Origin = Annotated[Literal["rule", "model", "solver", "person"], AnyCase]
Language = Annotated[Literal["en", "zh"], AnyCase]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_PNG = b"\x89PNG"
_HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")


def _complete_observation(observation: dict[str, str]) -> dict[str, str]:
    """Return all seven text fields in their usual order, or say which key is wrong."""
    if unknown := sorted(observation.keys() - set(TEXT_KEYS)):
        raise ValueError(f"unknown key {unknown[0]!r}; expected {', '.join(TEXT_KEYS)}")
    if missing := [key for key in ("task", "html") if key not in observation]:
        raise ValueError(f"the key {missing[0]!r} is missing")
    return BLANK_OBSERVATION | observation


def _pngs(lines: str) -> str:
    if not all(base64.b64decode(line, validate=True).startswith(_PNG) for line in lines.split()):
        raise ValueError("each line must be a PNG file in Base64")
    return lines


TextObservation = Annotated[dict[str, str], AfterValidator(_complete_observation)]


class Record(BaseModel):
    """Base of everything that the data commands store."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Location(Record):
    """How to bring an observation back: reset this task with this seed, then run `setup`."""

    env_id: str = ""
    task_id: str = ""
    """A suite's task, or the address to open on a site."""
    seed: int = 0
    split: str = ""
    """`train` or `test`, if the suite says so of the task. Training refuses the second."""
    settings: str = ""
    """The environment's arguments that shaped the observation, as JSON, unless all are defaults."""
    folder: str = ""
    """The folder of saved HTML that stands behind the address, if any."""
    setup: str = ""
    """Actions, one a line."""


class Example(Record):
    """One observation and the answer to learn."""

    version: int = VERSIONS["example"]
    stage: Stage
    site: Name
    language: Language
    origin: Origin
    author: Name
    """Which rule, model, solver or collection of people, such as `template` or `hf:NAME`."""
    observation: TextObservation
    """In a recognition example, `task` is the question."""
    answer: Name
    """One call, a dialect's batch with one a line, or prose in a recognition example."""
    intent: str = ""
    """Why this step is taken, in one line."""
    intent_author: str = ""
    trace: str = ""
    """Shared by the steps of one episode."""
    step: int = 0
    location: Location = Location()
    screenshots: Annotated[str, AfterValidator(_pngs)] = Field(default="", repr=False)
    """For a pixel action: the latest steps' PNGs in Base64, one a line. The last is the present."""

    @model_validator(mode="after")
    def _answer_is_an_action(self) -> Self:
        try:
            _ = self.actions
        except ActionError as error:
            raise ValueError(f"the answer {self.answer[:80]!r} is no action: {error}") from None
        return self

    @property
    def images(self) -> list[bytes]:
        """The screenshots, as PNG."""
        return [base64.b64decode(line) for line in self.screenshots.split()]

    @property
    def actions(self) -> list[Action]:
        """The answer as actions. Only one for a screenshot can hold several."""
        calls = self.answer.split("\n") if self.screenshots else [self.answer]
        return [parse_action(call, WIDEST_SET) for call in calls if self.stage != "recognition"]

    @property
    def action(self) -> Action | None:
        """The answer's first action; None in a recognition example."""
        return next(iter(self.actions), None)

    def completion(self, *, intent: bool = True) -> str:
        """What a model should write: the answer, after the intent as a comment if `intent`."""
        if intent and self.intent.strip():
            return f"# {' '.join(self.intent.split())}\n{self.answer}"
        return self.answer

    def located(self, **changes: str) -> Self:
        """The example with these fields of its location changed."""
        return self.model_copy(update={"location": self.location.model_copy(update=changes)})


def smallest_action_set(kinds: Collection[type[Action]]) -> str:
    """The first set that offers all of these actions."""
    for name, offered in ACTION_SETS.items():
        if set(kinds).issubset(offered):
            return name
    raise ConfigError("No action set has both ids and pixel actions. Keep such examples apart.")


def require_action_stages(stages: Iterable[str]) -> None:
    for stage in stages:
        if stage not in ACTION_STAGES:
            raise unknown_name("stage", stage, ACTION_STAGES)


def detect_language(text: str) -> Language:
    """Chinese when there is a Han character for every two Latin words; else English."""
    han = len(_HAN.findall(text))
    return "zh" if han and 2 * han >= len(_LATIN_WORD.findall(text)) else "en"


R = TypeVar("R", bound=Record)


def read_records(model: type[R], path: PathLike) -> Iterator[R]:
    """Stream a JSON Lines file; a bad line raises `ConfigError` naming the file and the line."""
    for line, value in iter_jsonl(Path(path)):
        where = f"{path}, line {line}"
        yield validate(model, upgrade("example", value, where), where)


def read_examples(*paths: PathLike) -> Iterator[Example]:
    """Stream the examples of the JSON Lines files `paths`, in order."""
    for path in paths:
        yield from read_records(Example, path)


def write_examples(path: PathLike, examples: Iterable[Example]) -> int:
    """Write `examples` to `path`, replacing it only once all are written. Returns how many."""
    return write_lines(path, (example.model_dump_json() for example in examples))
