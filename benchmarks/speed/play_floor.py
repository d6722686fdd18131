"""The least that a step can do: real input events sent together, then one plain walk of the DOM.

Nothing is waited for but the load event of a page.
"""

import asyncio
import os
from contextlib import nullcontext
from typing import Any

from playwright.async_api import async_playwright

from awg_env.browser import run
from awg_env.browser.input import devices
from awg_env.browser.process import launch
from benchmarks.speed.workload import APPLICATIONS, SANDBOX, VIEWPORT, Move, entrance, main

_WALK = """JSON.stringify([...document.querySelectorAll("body *")].flatMap((element) => {
  const { top, bottom, width } = element.getBoundingClientRect();
  if (!width || bottom < 0 || top > innerHeight) return [];
  return [[element.localName, getComputedStyle(element).cursor, element.firstChild?.data]];
}))"""


class Floor:
    def __init__(self, target: str, tuned: bool) -> None:
        self._in_place = "://" not in target and target not in APPLICATIONS
        self._loads = target in APPLICATIONS and APPLICATIONS[target].env_id == SANDBOX
        url = f"{os.environ['MINIWOB_URL']}{target}.html" if self._in_place else target
        plain = {"url": url, "viewport": VIEWPORT, "context": {}}
        self._site: dict[str, Any] = entrance(target) if target in APPLICATIONS else plain
        run(self._open())

    async def _open(self) -> None:
        self._driver = await async_playwright().start()
        browser = await launch(self._driver, os.environ["AWG_BROWSER"])
        self._page = await browser.new_page(
            viewport=self._site["viewport"], **self._site["context"]
        )
        self._cdp = await self._page.context.new_cdp_session(self._page)
        await asyncio.gather(self._cdp.send("DOM.enable"), self._cdp.send("Overlay.enable"))
        await self._page.goto(self._site["url"])

    def reset(self, seed: int) -> None:
        if self._in_place:
            start = f"jQuery.fx.off = true; Math.seedrandom({seed}); core.startEpisodeReal()"
            run(self._evaluate(f"window.jQuery ??= {{fx: {{}}}}; {start}; {_WALK}"))
        else:
            run(self._page.goto(self._site["url"]))
            run(self._evaluate(_WALK))

    def action(self, move: Move | None) -> list[devices.Event]:
        if move is None:
            return devices.wheel((640, 360), 0, VIEWPORT["height"])
        run(self._page.wait_for_selector(move[0]))
        element = f"document.querySelector({move[0]!r})"
        box = run(self._evaluate(f"{element}.getBoundingClientRect().toJSON()"))
        centre = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        return devices.click(centre) + devices.keystrokes(move[1] or "")

    def step(self, action: list[devices.Event]) -> None:
        async def act_and_walk() -> str:
            async with self._page.expect_event("load") if self._loads else nullcontext():
                await devices.Devices(self._page, self._cdp).send(action)
            return str(await self._evaluate(_WALK))

        self._text = run(act_and_walk())

    async def _evaluate(self, expression: str) -> Any:
        call = {"expression": expression, "returnByValue": True}
        return (await self._cdp.send("Runtime.evaluate", call))["result"]["value"]

    def text(self) -> str:
        return self._text

    def close(self) -> None:
        run(self._driver.stop())


if __name__ == "__main__":
    main(Floor)
