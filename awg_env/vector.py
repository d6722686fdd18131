"""Many environments stepped together, each in its own context of one shared browser."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from awg_env.async_env import build_env
from awg_env.browser import run
from awg_env.episode import StepResult
from awg_env.errors import ConfigError
from awg_env.observation.fields import Info, Observation, StepInfo
from awg_env.observation.spaces import ActionText, observation_space

T = TypeVar("T")


def _together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Let every environment finish before raising, so that none is left in mid-step."""

    async def gather() -> list[T | BaseException]:
        return await asyncio.gather(*work, return_exceptions=True)

    results = []
    for result in run(gather()):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


class WebVectorEnv(VectorEnv[Any, Any, Any]):
    """What `gym.make_vec` gives by default. It behaves as `SyncVectorEnv` does, concurrently."""

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": 2,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        suite: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        if num_envs < 1:
            raise ConfigError(f"num_envs is {num_envs}. Give 1 or more.")
        self._envs = [build_env(suite, arguments) for _ in range(num_envs)]
        self._mode = AutoresetMode(autoreset_mode)
        self._observations: dict[int, Observation] = {}
        self._over = [False] * num_envs
        self.num_envs = num_envs
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self.render_mode = self._envs[0].settings.render_mode
        self.single_observation_space = observation_space(self._envs[0].settings)
        self.single_action_space = ActionText()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, Info]:
        """One seed gives environment i the seed plus i. `options["reset_mask"]` resets a few."""
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        seeds, options = list(seed), dict(options or {})
        mask = options.pop("reset_mask", [True] * self.num_envs)
        self._check_count("seeds", seeds)
        self._check_count("reset_mask values", mask)
        chosen = [index for index in range(self.num_envs) if mask[index]]
        results = _together(self._envs[i].reset(seed=seeds[i], options=options) for i in chosen)
        infos: Info = {}
        for index, (observation, info) in zip(chosen, results, strict=True):
            self._observations[index], self._over[index] = observation, False
            infos = self._add_info(infos, info, index)
        return self._batch(), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        actions = [actions] if isinstance(actions, str) else list(actions)
        self._check_count("actions", actions)
        results = _together(self._step_one(index, action) for index, action in enumerate(actions))
        infos: Info = {}
        for index, result in enumerate(results):
            infos = self._add_info(infos, result[4], index)
        rewards, terminated, truncated = (np.array([r[i] for r in results]) for i in (1, 2, 3))
        return self._batch(), rewards, terminated, truncated, infos

    async def _step_one(self, index: int, action: Any) -> StepResult:
        env = self._envs[index]
        if self._over[index] and self._mode is AutoresetMode.NEXT_STEP:
            observation, info = await env.reset()
            reward, terminated, truncated = 0.0, False, False
        else:
            observation, reward, terminated, truncated, info = await env.step(action)
        self._over[index] = terminated or truncated
        if self._over[index] and self._mode is AutoresetMode.SAME_STEP:
            final = {"final_obs": observation, "final_info": info}
            observation, info = await env.reset()
            info |= final
        self._observations[index] = observation
        return observation, reward, terminated, truncated, info

    def render(self) -> Any:
        return tuple(_together(env.render() for env in self._envs)) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        _together(env.close() for env in self._envs)

    def _add_info(self, vector_infos: Info, env_info: Info, env_num: int) -> Info:
        if isinstance(env_info, StepInfo):  # Here `success` can be None, and so stays in.
            env_info = {**env_info, "timings": env_info.timings}
        # Gymnasium gives an array the type of its first value, and None would become False in it.
        for key, value in env_info.items():
            if value is None and isinstance(vector_infos.get(key), np.ndarray):
                vector_infos[key] = vector_infos[key].astype(object)
        return super()._add_info(vector_infos, env_info, env_num)

    def _batch(self) -> Any:
        space = self.single_observation_space
        observations = [self._observations[index] for index in range(self.num_envs)]
        empty: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, observations, empty)

    def _check_count(self, what: str, values: Sequence[object]) -> None:
        if len(values) != self.num_envs:
            raise ConfigError(f"Got {len(values)} {what} for {self.num_envs} environments.")
