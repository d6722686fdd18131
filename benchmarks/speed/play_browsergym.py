"""BrowserGym with its fixed waits turned off, in its own virtual environment."""

import functools
import logging
import os
from typing import Any

import browsergym.miniwob
import gymnasium as gym
from playwright.sync_api import BrowserType

from benchmarks.speed.workload import APPLICATIONS, Move, entrance, main

gym.register_envs(browsergym.miniwob)
_BID = "(selector) => document.querySelector(selector).closest('[bid]').getAttribute('bid')"


class BrowserGym:
    def __init__(self, target: str) -> None:
        settings: dict[str, Any] = {"pre_observation_delay": 0, "slow_mo": 0}
        name = "openended"
        self._on_application = target in APPLICATIONS
        if self._on_application:
            site = entrance(target)
            settings |= {"task_kwargs": {"start_url": site["url"]}, "viewport": site["viewport"]}
            settings["pw_context_kwargs"] = site["context"]
        else:
            name = f"miniwob.{target}"
        self._env: Any = gym.make(f"browsergym/{name}", **settings)

    def reset(self, seed: int) -> None:
        self._observation, _ = self._env.reset(seed=seed)

    def action(self, move: Move) -> str:
        # Untimed. Tuned, it may have observed a page whose scripts had yet to add the element.
        page = self._env.unwrapped.page
        if self._on_application:
            page.wait_for_load_state()
            page.wait_for_timeout(300)
        if page.wait_for_selector(move[0]).get_attribute("bid") is None:
            self._env.unwrapped._get_obs()
        bid = page.evaluate(_BID, move[0])
        return f"click('{bid}')" if move[1] is None else f"fill('{bid}', '{move[1]}')"

    def step(self, action: str) -> None:
        before = self._observation["url"]
        self._observation, *_ = self._env.step(action)
        # Its clicks have 500 ms, and report an error if the next page takes longer to come.
        if self._observation["last_action_error"] and self._observation["url"] == before:
            raise RuntimeError(self._observation["last_action_error"])

    def close(self) -> None:
        self._env.close()


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # It warns of each setting at every reset.
    # Its chat window is a second browser, which takes no launch arguments.
    BrowserType.launch = functools.partialmethod(  # type: ignore[method-assign, assignment]
        BrowserType.launch, executable_path=os.environ["AWG_BROWSER"]
    )
    main(BrowserGym, keeps_caches=False)
