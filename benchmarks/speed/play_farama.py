"""Farama's MiniWoB++ without screenshots, in its own virtual environment."""

from typing import Any

import gymnasium as gym
import miniwob

from benchmarks.speed.workload import Move, main

gym.register_envs(miniwob)
_REF = "return document.querySelector(arguments[0]).closest('[data-wob_ref]').dataset.wob_ref"


class Farama:
    def __init__(self, target: str) -> None:
        self._env: Any = gym.make(f"miniwob/{target}-v1")

    def reset(self, seed: int) -> None:
        self._env.reset(seed=seed, options={"record_screenshots": False})

    def action(self, move: Move) -> Any:
        env = self._env.unwrapped
        ref = int(env.instance.driver.execute_script(_REF, move[0]))
        if move[1] is None:
            return env.create_action("CLICK_ELEMENT", ref=ref)
        return env.create_action("FOCUS_ELEMENT_AND_TYPE_TEXT", ref=ref, text=move[1])

    def step(self, action: Any) -> None:
        self._env.step(action)

    def close(self) -> None:
        self._env.close()


if __name__ == "__main__":
    main(Farama)
