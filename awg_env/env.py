"""The Gymnasium environment and its vector: blocking shells around `AsyncEnv`."""

import asyncio
from collections.abc import Awaitable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from awg_env.actions import Action
from awg_env.async_env import AsyncEnv, build_env
from awg_env.browser import run
from awg_env.episode import StepResult
from awg_env.errors import ConfigError, at_least
from awg_env.observation.fields import TEXT_KEYS, Info, Observation, StepInfo
from awg_env.observation.spaces import ActionText, observation_space


class WebEnv(gym.Env[Observation, str | Action]):
    """What `gym.make` gives. docs/environments.md describes the arguments."""

    metadata = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, suite: str | AsyncEnv, **arguments: Any) -> None:
        self._env = suite if isinstance(suite, AsyncEnv) else build_env(suite, arguments)
        self._observation: Observation | None = None
        self.suite = self._env.suite
        self.settings = self._env.settings
        self.render_mode = self.settings.render_mode
        self.observation_space = observation_space(self.settings)  # type: ignore[assignment]
        self.action_space = ActionText(self.settings)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        self._observation, info = run(self._env.reset(seed=seed, options=options))
        super().reset(seed=None if seed is None else int(seed))
        return self._observation, info

    def step(self, action: str | Action) -> StepResult:
        result = run(self._env.step(action))
        self._observation = result[0]
        return result

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return run(self._env.render())
        if self.render_mode == "ansi" and self._observation:
            parts = dict(self._observation)
            return "\n".join(f"{key}: {parts[key]}" for key in TEXT_KEYS)
        return None

    def snapshot(self) -> dict[str, Any]:
        """Plain JSON from which `reset(options={"snapshot": ...})` goes on, here or elsewhere."""
        return run(self._env.snapshot())

    def storage_state(self, path: str | Path | None = None) -> dict[str, Any]:
        """The cookies and local storage, also saved to `path` for a later `storage_state=`."""
        return run(self._env.storage_state(path))

    def close(self) -> None:
        run(self._env.close())


class _VectorMember(WebEnv):
    """Plays ahead of the vector's own loop, to which it then hands the results."""

    over = False
    results: list[Any]

    async def reset_ahead(self, **arguments: Any) -> None:
        self.results, self.over = [await self._env.reset(**arguments)], False

    async def step_ahead(self, action: str | Action, mode: AutoresetMode) -> None:
        if self.over and mode is AutoresetMode.NEXT_STEP:
            await self.reset_ahead()
            return
        result = await self._env.step(action)
        self.results, self.over = [], result[2] or result[3]
        if self.over and mode is AutoresetMode.SAME_STEP:
            await self.reset_ahead()
        self.results.append(result)

    def _collect(self, *action: Any, **arguments: Any) -> Any:
        self._observation = self.results[-1][0]
        return self.results.pop()

    reset = step = _collect


class WebVectorEnv(SyncVectorEnv):
    """What `gym.make_vec` gives by default: a `SyncVectorEnv` whose environments act together."""

    metadata = WebEnv.metadata

    def __init__(
        self,
        suite: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        at_least(1, num_envs=num_envs)
        members = [partial(_VectorMember, suite, **arguments)] * num_envs
        super().__init__(members, autoreset_mode=autoreset_mode)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        """One seed gives environment i the seed plus i. `options["reset_mask"]` resets a few."""
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        options = dict(options or {})
        mask = np.array(options.pop("reset_mask", [True] * self.num_envs), bool)
        self._require_each(seeds=seed, reset_mask=mask)
        envs: list[Any] = self.envs
        _together(envs[i].reset_ahead(seed=seed[i], options=options) for i in np.flatnonzero(mask))
        return super().reset(options={"reset_mask": mask})

    def step(self, actions: Any) -> Any:
        actions = (actions,) if isinstance(actions, str) else tuple(actions)
        self._require_each(actions=actions)
        pairs: Iterable[Any] = zip(self.envs, actions, strict=True)
        _together(env.step_ahead(action, self.autoreset_mode) for env, action in pairs)
        return super().step(actions)

    def _require_each(self, **lists: Any) -> None:
        for name, values in lists.items():
            if len(values) != self.num_envs:
                raise ConfigError(f"Got {len(values)} {name} for {self.num_envs} environments.")

    def _add_info(self, vector_infos: Info, env_info: Info, env_num: int) -> Info:
        if isinstance(env_info, StepInfo):  # Here `success` can be None, and so stays in.
            env_info = {**env_info, "timings": env_info.timings}
        # Gymnasium gives an array the type of its first value, and None would become False in it.
        for key, value in env_info.items():
            if value is None and isinstance(vector_infos.get(key), np.ndarray):
                vector_infos[key] = vector_infos[key].astype(object)
        return super()._add_info(vector_infos, env_info, env_num)


def _together(work: Iterable[Awaitable[None]]) -> None:
    """Let every environment finish before raising, so that none is left in mid-step."""

    async def gather() -> list[BaseException | None]:
        return await asyncio.gather(*work, return_exceptions=True)

    for error in filter(None, run(gather())):
        raise error
