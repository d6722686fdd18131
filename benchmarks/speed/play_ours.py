"""awg-gym through `gym.make`: with its defaults, with a screenshot, or under the first page rules.

The last runs on the code of the release that had them, which joins an application as a peer does.
"""

import functools
import math
import sys
import time
from typing import Any

import gymnasium as gym
from playwright.async_api import CDPSession

import awg_env
from awg_env.browser import SessionOptions, run
from benchmarks.speed.workload import APPLICATIONS, Move, entrance, main, walks

gym.register_envs(awg_env)
_CENTRE = """(selector) => {
  const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
_send = CDPSession.send


async def _send_and_time(cdp: CDPSession, method: str, params: Any = None) -> Any:
    began = time.perf_counter()
    reply = await _send(cdp, method, params)
    if method == "Runtime.evaluate" and '["observe",' in params["expression"][:200]:
        walks.append((time.perf_counter() - began) * 1000)
    return reply


@functools.cache
def _environment(variant: str, target: str) -> Any:
    """Kept from round to round, with the servers that it has started."""
    if variant == "old rules":
        site = entrance(target)
        cookies = (site["context"]["storage_state"] or {}).get("cookies")
        return gym.make(
            "AutoWeb-Site-v0",
            url=site["url"],
            viewport=tuple(site["viewport"].values()),
            proxy=site["context"]["proxy"]["server"],
            headers=site["context"]["extra_http_headers"],
            storage_state=cookies and {"cookies": cookies},
            allowed_origins=[site["url"]],
        )
    env_id, arguments, *_ = APPLICATIONS.get(target) or ("AutoWeb-MiniWoB-v0", {"task": target})
    return gym.make(env_id, **arguments, screenshot=variant == "screenshot")


class Ours:
    def __init__(self, variant: str, target: str) -> None:
        self._env = _environment(variant, target)

    def reset(self, seed: int) -> None:
        _, self._info = self._env.reset(seed=seed)

    def action(self, move: Move) -> str:
        point = run(self._env.unwrapped._env._session.tab.evaluate(_CENTRE, move[0]))

        def distance(name: str) -> float:
            x, y, width, height = self._info["elements"][name]["box"]
            inside = x <= point[0] <= x + width and y <= point[1] <= y + height
            return math.dist(point, (x + width / 2, y + height / 2)) + 1e6 * (not inside)

        name = min(self._info["elements"], key=distance)
        return f"click('{name}')" if move[1] is None else f"type_string('{name}', '{move[1]}')"

    def step(self, action: str) -> None:
        observation, *_, self._info = self._env.step(action)
        if observation["error"]:
            raise RuntimeError(observation["error"])

    def close(self) -> None:
        run(self._env.unwrapped._env.release())


if __name__ == "__main__":
    CDPSession.send = _send_and_time  # type: ignore[method-assign, assignment]
    if sys.argv[1] == "old rules":
        # It keeps its context and what it has learnt of style sheets, as the suites do.
        old = {"page_rules": 1, "renewable": True}
        SessionOptions.__init__ = functools.partialmethod(SessionOptions.__init__, **old)  # type: ignore[method-assign, assignment]
    main(functools.partial(Ours, sys.argv[1]))
