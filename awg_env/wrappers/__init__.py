"""Wrappers for libraries that need numbers, such as Stable-Baselines3."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.base import require_trainable
from awg_env.wrappers.encoding import Arrays, Encoded, Encoder, require_ids

__all__ = ["DiscreteActions", "TrainingSeeds"]


class DiscreteActions(gym.Wrapper[Arrays, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Shows a page as features of its elements and of the task's phrases, for `MaskablePPO`.

    An action clicks an element, types or selects a phrase in one, scrolls or finishes.
    `action_masks()` says which are possible, and `info["action"]` is the call that was made.
    """

    def __init__(
        self, env: gym.Env[Any, Any], max_elements: int = 32, max_phrases: int = 16
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, max_elements=max_elements, max_phrases=max_phrases
        )
        gym.Wrapper.__init__(self, env)
        require_ids(env.get_wrapper_attr("settings").action_set)
        self._encoder = Encoder(max_elements, max_phrases)
        self.observation_space = self._encoder.observation_space  # type: ignore[assignment]
        self.action_space = self._encoder.action_space
        self._page: Encoded | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._page = self._encoder.encode(observation)
        return self._page.arrays, info

    def step(self, action: Any) -> tuple[Arrays, SupportsFloat, bool, bool, dict[str, Any]]:
        """A masked action costs a step and does nothing, like any other mistake."""
        if not 0 <= int(action) < len(self.action_masks()):
            raise ValueError(f"The action {action} is not in {self.action_space}.")
        call = str(self._current().actions.get(int(action), ""))
        observation, reward, terminated, truncated, info = self.env.step(call)
        self._page = self._encoder.encode(observation)
        info["action"] = call
        return self._page.arrays, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each action that is possible now. At least one always is."""
        return self._current().mask

    def _current(self) -> Encoded:
        if self._page is None:
            raise gym.error.ResetNeeded("Call reset() first.")
        return self._page


class TrainingSeeds(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Gives every episode a seed of 1,000,000 or more. A seed passed to `reset` fixes the sequence.

    Without it, `model = PPO(..., seed=0)` would start on evaluation's first episode.
    Tasks of a suite's test split are never drawn, and are refused if `reset` names one.

    Args:
        env: One of our environments.
    """

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self._seeds = np.random.default_rng()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        drawn = int(self._seeds.integers(FIRST_TRAINING_SEED, 2**31))
        suite = self.get_wrapper_attr("suite")
        task = (options or {}).get("task")
        drawable = suite.drawable()
        training = [name for name in drawable if suite.split_of(name) != "test"]
        require_trainable(suite, (training or drawable) if task is None else [str(task)])
        return self.env.reset(seed=drawn, options=options)
