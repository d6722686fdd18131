"""The two kinds of time that a page can live in."""

import asyncio
from typing import TYPE_CHECKING

from playwright.async_api import Error

from awg_env.browser.input import devices
from awg_env.browser.reading.frames import DocumentGone

if TYPE_CHECKING:
    from awg_env.browser.session.session import Session

_WAIT_SECONDS = 3


class RealTime:
    """The page's timers run by themselves, and settling waits for the short ones."""

    script = "timers"

    async def tick(self, session: "Session") -> None:
        """Real time needs no help to pass."""

    async def wait(self, session: "Session") -> None:
        await asyncio.sleep(min(_WAIT_SECONDS, session.options.settle_timeout))


class VirtualTime:
    """The page's timers stand still, and run for `clock_step` at the end of each step."""

    script = "clock"

    async def wait(self, session: "Session") -> None:
        """The step's own time is the wait."""

    async def tick(self, session: "Session") -> None:
        milliseconds = round(session.options.clock_step * 1000)
        unsettled = not session.has_settled
        for tab in session.tabs.copy():
            pointer = dict(zip("xy", tab.devices.pointer, strict=True))
            for world in tab.frame.family():
                try:
                    arguments = (milliseconds, pointer, session.options.offline)
                    advanced = await world.call("advanceClock", *arguments)
                    unsettled |= advanced["ran"]
                    if advanced["moved"] and world is tab.frame:
                        # Something else is under the pointer now. Left to itself, the browser
                        # would tell the page at its next frame, before or after we look.
                        await tab.devices.send(devices.move(tab.devices.pointer))
                except (DocumentGone, Error):  # A timer closed its tab or replaced its document.
                    unsettled = True
        if unsettled:
            await session.settle()
