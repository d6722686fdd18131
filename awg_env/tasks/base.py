"""What a benchmark provides: a `Suite` of tasks, each with a `setup` and a `score`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal

from awg_env.actions import Action
from awg_env.browser import Session, SessionOptions
from awg_env.errors import ConfigError
from awg_env.observation.fields import Observation
from awg_env.seeds import FIRST_TRAINING_SEED

Split = Literal["train", "test"]


@dataclass(frozen=True)
class TaskRequest:
    """Which episode to play, on which deployment, and whether to restore its sites first."""

    task_id: str
    seed: int
    replica: int = 0
    restore: bool | None = None
    """None leaves it to the suite."""


@dataclass(frozen=True)
class Attempt:
    """One step: what the agent wrote, the action if it parsed, and the error if it failed."""

    text: str
    action: Action | None
    error: str = ""
    changed: bool = True
    """Whether the page, its position, its address or the tabs were different afterwards."""


@dataclass(frozen=True)
class Feedback:
    """A task's reward for one step, and what it adds to `info`."""

    reward: float = 0.0
    info: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Ending:
    """Why an episode stopped, the agent's answer if it gave one, and the steps that it took."""

    stop_reason: str
    answer: str | None = None
    steps: int = 0


@dataclass(frozen=True)
class Score:
    """`success` is None when nothing could judge. `reward` defaults to 1 for a success, else 0.

    An episode with neither is truncated, so that no learner takes it for a failure.
    """

    success: bool | None
    reward: float | None = None
    detail: str = ""
    info: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Added to the last step's `info`."""


class Task(ABC):
    """One episode of one task. Its methods run on the core's event loop, and must not block it."""

    score_timeout: float = 900
    """Seconds. Scoring may open pages and call a judge, so it has longer than a step."""

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        """Do slow groundwork such as logging in, and adjust the context that is about to open."""
        return options

    @abstractmethod
    async def setup(self, session: Session) -> str:
        """Open the starting pages, and return the goal in words."""

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        """Called with the observation of the reset, whose reward is dropped, and of every step.

        The last step's reward is the sum of this one and the score's.
        """
        return Feedback()

    def ended(self, session: Session) -> bool:
        """Whether the page has ended the episode by itself."""
        return False

    def forced_stop(self, attempts: Sequence[Attempt]) -> str | None:
        """A reason to stop after the latest step, if the benchmark's protocol has one."""
        return None

    @abstractmethod
    async def score(self, session: Session, ending: Ending) -> Score:
        """Judge the episode. Called once, at the end."""

    async def teardown(self) -> None:  # noqa: B027
        """Release what `prepare` took. Always called, even after a fault."""


class Suite(ABC):
    """A benchmark. `gym.make` passes the constructor every argument that is not the env's own."""

    task_ids: Sequence[str]
    """The selected tasks. By convention, the constructor's `task` argument selects them."""

    max_steps: int = 30
    viewport: tuple[int, int] = (1280, 720)
    default_settings: Mapping[str, Any] = MappingProxyType({})
    """This suite's defaults for any of the environment's arguments, such as `settle_timeout`."""

    replicas: int = 1
    """How many interchangeable deployments of the sites there are."""

    can_restore: bool = True
    """False if the sites that tasks lock cannot be put back when `TaskRequest.restore` asks."""

    auto_restore: bool = False
    """True if sites that are not known to be clean are restored even when no reset asks for it."""

    repeatable: bool = False
    """True if a task, a seed and the actions always give the same episode, so that runs replay."""

    @abstractmethod
    def task(self, request: TaskRequest) -> Task:
        """The task to play, selected or not, or a `ConfigError` if there is none of that id."""

    def split_of(self, task_id: str) -> Split | None:
        """Whether a task is for training or for tests. None if only the seed decides that."""
        return None

    def training_tasks(self) -> Sequence[str]:
        """The ids that training passes as `task` when the user names none."""
        return [task_id for task_id in self.task_ids if self.split_of(task_id) != "test"]

    def solution(self, task_id: str, seed: int) -> Callable[[Observation], str | Action] | None:
        """A scripted policy for one episode, which `--policy solver` plays, if there is one."""
        return None

    def require_runnable(self) -> None:  # noqa: B027
        """Raise `ConfigError` unless every selected task can be played. Contacts nothing."""

    async def check_services(self, options: SessionOptions) -> None:  # noqa: B027
        """Try the sites, logins or judge that the selected tasks need, and raise if one fails.

        An evaluation calls this once, before its first episode.
        """

    def agent_rules(self) -> str:
        """Rules, such as forced stops, that a model's instructions should state.

        They are no part of the goal, so observations and fine-tuned prompts stay as they are.
        """
        return ""

    def warnings(self) -> list[str]:
        """What a user should know before a long run."""
        return []

    def drawable(self) -> Sequence[str]:
        """The ids that a seed may pick."""
        return self.task_ids

    def locks(self, task_id: str) -> tuple[str, ...]:
        """The shared sites that a task may change. Episodes that share one run in order."""
        return ()

    def changes(self, task_id: str) -> bool:
        """Whether doing the task leaves its work on the sites that it locks, until a restore."""
        return bool(self.locks(task_id))

    def groups(self, task_id: str) -> tuple[str, ...]:
        """The headings, such as sites, under which a summary also counts this task."""
        return ()

    def describe(self) -> dict[str, Any]:
        """The settings that bear on scores, as JSON without secrets, for the record of a run."""
        return {}

    async def close(self) -> None:  # noqa: B027
        """Release what the suite holds."""


def require_trainable(
    suite: Suite, task_ids: Iterable[str], first_seed: int = FIRST_TRAINING_SEED
) -> None:
    """Raise `ConfigError` unless a model may learn from these episodes.

    Args:
        suite: Says which tasks are test tasks. Those are refused, whatever the seed.
        task_ids: The tasks that will be played.
        first_seed: The lowest seed that will be played.
    """
    if first_seed < FIRST_TRAINING_SEED:
        raise ConfigError(
            f"Seed {first_seed} belongs to evaluation. Start at {FIRST_TRAINING_SEED} or above."
        )
    task_ids = list(task_ids)
    held_out = [task_id for task_id in task_ids if suite.split_of(task_id) == "test"]
    if held_out:
        more = f", as are {len(held_out) - 1} more of those chosen" if held_out[1:] else ""
        raise ConfigError(
            f"{held_out[0]!r} is a test task{more}. Choose training tasks: a score means nothing "
            "once the model has learned from its tasks."
        )
    if not suite.can_restore and (lasting := next(filter(suite.changes, task_ids), None)):
        raise ConfigError(
            f"Task {lasting!r} changes a site that cannot be restored, so a try could pass on an "
            "earlier one's work. Give the suite a reset_hook, or choose tasks that only read."
        )
