"""The screenshot: the page held still, with the browser's own controls drawn over it."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from awg_env.browser.native.layer import Layer
from awg_env.browser.native.painter import decode, paint
from awg_env.browser.reading.frames import Box, DocumentGone
from awg_env.browser.runtime import detach
from awg_env.browser.session.session import Session
from awg_env.browser.session.tab import Tab
from awg_env.page.marks import draw_ids

_TRACK, _THUMB = (128, 128, 128, 40), (110, 110, 110, 200)


class Screen:
    """One episode's screenshots."""

    def __init__(self, session: Session, layer: Layer) -> None:
        self._session, self._layer = session, layer
        self._page: Image.Image | None = None
        self._is_current = False
        self._early: tuple[tuple[Tab, int], asyncio.Task[Image.Image]] | None = None

    def refresh(self, at_once: bool = False) -> None:
        """The page may have changed. With `at_once`, it is drawn while it is being read."""
        tab, self._is_current = self._session.tab, False
        self._early = ((tab, tab.documents), detach(_capture(tab))) if at_once else None

    async def page(self) -> Image.Image:
        """The page alone. An open dialog stops it, so then it is as it last was."""
        tab = self._session.tab
        if not (self._is_current or self._session.dialogs.current):
            early = self._early
            serves = early and early[0] == (tab, tab.documents) and self._layer.is_steady
            self._page = await (early[1] if early and serves else _capture_still(tab))
            self._is_current = True
        return self._page or Image.new("RGB", self._session.options.viewport, "white")

    async def pixels(self, ids: Mapping[str, Box]) -> NDArray[np.uint8]:
        """The whole screen, with these ids drawn on."""
        # A pop-up window has its own size. Stretching it would move its points.
        screen = (await self.page()).crop((0, 0, *self._session.options.viewport))
        pen = ImageDraw.Draw(screen, "RGBA")
        for bar in self._layer.scrollbars:
            for (x, y, width, height), colour in ((bar.box, _TRACK), (bar.thumb, _THUMB)):
                pen.rectangle((x, y, x + max(width - 1, 0), y + max(height - 1, 0)), colour)
        screen = draw_ids(screen, ids) if ids else screen
        if (popup := self._layer.popup) and (browser := self._session.context.browser):
            place, cells = popup.placed()
            x, y, *_ = map(round, cells[0].box)
            screen.paste(await paint(browser, cells, place.scale), (x, y))
        return np.array(screen)


async def _capture(tab: Tab) -> Image.Image:
    shot = await tab.cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})
    return await asyncio.to_thread(decode, shot["data"])


async def _capture_still(tab: Tab) -> Image.Image:
    frames = tab.frame.family()
    for frame in frames:
        with suppress(DocumentGone):
            await frame.call("holdStill")
    screen = await _capture(tab)
    for frame in frames:
        with suppress(DocumentGone):
            await frame.call("letGo")
    return screen
