"""The least that a step can do: real input events sent together, then one plain walk of the DOM.

Nothing is waited for but the load event of a page.
"""

import asyncio
import os
from contextlib import nullcontext
from functools import partial
from typing import Any

from playwright.async_api import Browser, async_playwright

from awg_env.browser import run
from awg_env.browser.input import devices
from awg_env.browser.process import launch
from benchmarks.speed.workload import APPLICATIONS, INFINITY, Move, entrance, main

_WALK = """JSON.stringify([...document.querySelectorAll("body *")].flatMap((element) => {
  const { top, bottom, width } = element.getBoundingClientRect();
  if (!width || bottom < 0 || top > innerHeight) return [];
  return [[element.localName, getComputedStyle(element).cursor, element.firstChild?.data]];
}))"""


class Floor:
    def __init__(self, browser: Browser, target: str) -> None:
        self._in_place = target not in APPLICATIONS
        self._loads = not self._in_place and APPLICATIONS[target].env_id != INFINITY
        url = f"{os.environ['MINIWOB_URL']}{target}.html"
        plain = {"url": url, "viewport": {"width": 332, "height": 400}, "context": {}}
        self._site: dict[str, Any] = plain if self._in_place else entrance(target)
        run(self._open(browser))

    async def _open(self, browser: Browser) -> None:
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

    def action(self, move: Move) -> list[devices.Event]:
        run(self._page.wait_for_selector(move[0]))
        element = f"document.querySelector({move[0]!r})"
        box = run(self._evaluate(f"{element}.getBoundingClientRect().toJSON()"))
        centre = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        return devices.click(centre) + devices.keystrokes(move[1] or "")

    def step(self, action: list[devices.Event]) -> None:
        async def act_and_walk() -> None:
            async with self._page.expect_event("load") if self._loads else nullcontext():
                await devices.Devices(self._page, self._cdp).send(action)
            await self._evaluate(_WALK)

        run(act_and_walk())

    async def _evaluate(self, expression: str) -> Any:
        call = {"expression": expression, "returnByValue": True}
        return (await self._cdp.send("Runtime.evaluate", call))["result"]["value"]

    def close(self) -> None:
        run(self._page.close())


if __name__ == "__main__":
    driver = run(async_playwright().start())
    main(partial(Floor, run(launch(driver, os.environ["AWG_BROWSER"]))))
    run(driver.stop())
