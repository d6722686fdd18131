"""What to play and where: plain values that can travel to another process."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import awg_env
from awg_env.errors import ConfigError
from awg_env.registration import suite_parameters
from awg_env.seeds import FIRST_TRAINING_SEED

if TYPE_CHECKING:
    from awg_env.async_env import AsyncEnv
    from awg_env.tasks import Suite

Wrapper: TypeAlias = Callable[[Any], Any] | str


@dataclass(frozen=True)
class EnvSpec:
    """An environment as the arguments of `gym.make`, so that each process can make its own.

    Args:
        env_id: A registered id, such as "AutoWeb-MiniWoB-v0".
        kwargs: The environment's and its suite's arguments.
        wrappers: Gymnasium wrappers that a rollout plays through, innermost first. Each is a class
            or a function from an environment to one, or its name as `package.module:name`.
    """

    env_id: str
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    wrappers: Sequence[Wrapper] = ()

    def __post_init__(self) -> None:
        if isinstance(self.wrappers, str) or callable(self.wrappers):
            raise ConfigError("wrappers is a list, even for one wrapper.")

    def make(self) -> AsyncEnv:
        """A new environment, without the wrappers. Its browser starts at the first reset."""
        try:
            return awg_env.make_async(self.env_id, **self.kwargs)
        except ModuleNotFoundError as error:
            raise ConfigError(f"Cannot make {self.env_id!r}: {error}.") from error

    def suite(self) -> Suite:
        """The environment's tasks, for planning jobs."""
        return self.make().suite


@dataclass(frozen=True)
class Job:
    """One episode to play."""

    task_id: str
    """One of the suite's task ids."""
    seed: int
    """The seed of the episode's `reset`."""
    restore: bool | None = None
    """Whether the task's sites are put back beforehand. By default, as the suite needs."""
    attempt: int = 0
    """Tells apart several tries at one task and seed."""

    @property
    def key(self) -> tuple[str, int, int]:
        """Equals the key of the episode that the job gives."""
        return (self.task_id, self.seed, self.attempt)


@dataclass(frozen=True)
class Execution:
    """How episodes are spread over the hardware."""

    num_envs: Annotated[int, "--num-envs"] = 4
    """Episodes in flight in each process."""
    processes: Annotated[int | None, "--processes"] = None
    """Worker processes. By default the caller's own process, or on Ray one for every two CPUs."""
    ray: Annotated[str | None, "--ray ADDRESS"] = None
    """The address of a Ray cluster."""
    policy_timeout: Annotated[float, "--policy-timeout"] = 300.0
    """Seconds that the policy may take over one action before its episode fails."""

    def __post_init__(self) -> None:
        for name in ("num_envs", "processes", "policy_timeout"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise ConfigError(f"{name} must be above 0, not {value}.")


def for_training(env: EnvSpec, first_seed: int = FIRST_TRAINING_SEED) -> EnvSpec:
    """`env` with training tasks only, checked without starting a browser.

    Args:
        env: If it names no `task`, test tasks are left out. If it names one, they are refused.
        first_seed: The lowest seed that will be played. Evaluation's seeds are refused.
    """
    from awg_env.tasks.base import require_trainable  # Reading a run must not load Playwright.

    suite = env.suite()
    selectable = "served_at" in env.kwargs or "task" in suite_parameters(env.env_id)
    if env.kwargs.get("task") is None and selectable:
        allowed = list(suite.training_tasks())
        if allowed and allowed != list(suite.task_ids):
            env = replace(env, kwargs={**env.kwargs, "task": allowed})
            suite = env.suite()
    require_trainable(suite, suite.task_ids, first_seed)
    suite.require_runnable()
    return env
