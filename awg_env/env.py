"""The Gymnasium environment: a blocking shell around `AsyncEnv`."""

from pathlib import Path
from typing import Any

import gymnasium as gym

from awg_env.actions import Action
from awg_env.async_env import AsyncEnv, build_env
from awg_env.browser import run
from awg_env.episode import StepResult
from awg_env.observation.fields import TEXT_KEYS, Info, Observation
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
        self.action_space = ActionText()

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
