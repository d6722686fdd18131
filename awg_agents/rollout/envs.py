"""The environments of one process: their pool, and the Gymnasium wrappers around each."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from awg_agents.policies.loading import explain, policy_name
from awg_env.errors import AwgError, ConfigError
from awg_env.names import load_object
from awg_env.threads import in_thread

if TYPE_CHECKING:
    from awg_agents.rollout.jobs import EnvSpec, Wrapper
    from awg_env.async_env import AsyncEnv


class EnvPool:
    """Makes environments as they are needed. They share a browser, and stay open until `close`.

    `start`, `call` and `close` are also those of a `Worker`, whose pool is in another process.
    """

    def __init__(self, spec: EnvSpec) -> None:
        self.spec = spec
        self._made: list[Any] = []
        self._idle: list[Any] = []
        self._making = asyncio.Lock()

    async def take(self) -> Any:
        """An `AsyncEnv`, or a `WrappedEnv` if the spec has wrappers, that no one else is using."""
        async with self._making:
            if self._idle:
                return self._idle.pop()
            self._made.append(env := await asyncio.to_thread(playable, self.spec))
            return env

    def give_back(self, env: Any) -> None:
        self._idle.append(env)

    async def start(self) -> None:
        """Returns at once, unless the process is stuck."""

    async def call(self, method: str, *arguments: object) -> Any:
        return await getattr(self, method)(*arguments)

    async def close(self) -> None:
        await asyncio.gather(*(env.close() for env in self._made), return_exceptions=True)


def playable(spec: EnvSpec) -> AsyncEnv | WrappedEnv:
    """A new environment, inside its wrappers."""
    return WrappedEnv(spec.make(), spec.wrappers) if spec.wrappers else spec.make()


class WrappedEnv:
    """Wrappers are blocking code, so each `reset` and `step` runs on a thread of its own."""

    def __init__(self, env: AsyncEnv, wrappers: Sequence[Wrapper]) -> None:
        from awg_env.env import WebEnv

        self.suite, self.settings = env.suite, env.settings
        self.check, self.release = env.check, env.release
        self._outer: gym.Env[Any, Any] = WebEnv(env)
        for wrapper in wrappers:
            self._outer = _wrapped(self._outer, wrapper)

    async def reset(self, *, seed: int, options: dict[str, Any]) -> Any:
        """Start the job's episode, through the wrappers."""
        observation, info = await in_thread(partial(self._outer.reset, seed=seed, options=options))
        if not (isinstance(observation, Mapping) and isinstance(observation.get("task"), str)):
            raise ConfigError(
                "A wrapper takes away the observation's texts, which a rollout records. "
                "Add to the observation, or convert it in the policy."
            )
        if info.get("seed", seed) != seed:
            raise ConfigError("A wrapper changes the seed. In a rollout, each Job names its own.")
        return observation, info

    async def step(self, action: str) -> Any:
        """An episode that a wrapper ends is a failure, unless the wrapper sets `success`."""
        *outcome, info = await in_thread(self._outer.step, action)
        return *outcome, {"success": False, "stop_reason": "wrapper", "answer": None, **info}

    async def close(self) -> None:
        """Close the wrappers, and with them the environment."""
        await in_thread(self._outer.close)


def wrapper_name(wrapper: Wrapper) -> str:
    """Where a wrapper is defined, for a run's record."""
    return policy_name(wrapper.func if isinstance(wrapper, partial) else wrapper)


def _wrapped(env: gym.Env[Any, Any], wrapper: Wrapper) -> gym.Env[Any, Any]:
    try:
        wrapped = (load_object(wrapper) if isinstance(wrapper, str) else wrapper)(env)
    except AwgError:
        raise
    except Exception as error:
        raise ConfigError(
            f"The wrapper {wrapper_name(wrapper)} failed: {explain(error)}"
        ) from error
    if not isinstance(wrapped, gym.Env):
        raise ConfigError(f"The wrapper {wrapper_name(wrapper)} must return an environment.")
    return wrapped
