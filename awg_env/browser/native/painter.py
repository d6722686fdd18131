"""Drawing cells in a page of our own, which has the browser's fonts and which no dialog stops."""

import asyncio
import base64
import io
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

from PIL import Image
from playwright.async_api import Browser, Error, Page

from awg_env.browser.native.widgets import FRAME, Cell
from awg_env.browser.process import Lease
from awg_env.browser.runtime import detach

_PAINT = (files("awg_env.browser") / "js" / "native_paint.js").read_text(encoding="utf-8")
_SAMPLES = {"Chinese": "们", "Japanese": "ぬ", "Korean": "한", "emoji": "🚀"}
_IN_NO_FONT = "\u0378"


def decode(png: str) -> Image.Image:
    """A PNG file in base64, as RGB."""
    image = Image.open(io.BytesIO(base64.b64decode(png)))
    image.load()
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=2)
def _easel(browser: Browser) -> "asyncio.Task[Page]":
    return detach(browser.new_page())


async def paint(browser: Browser, cells: Sequence[Cell], scale: float = 1) -> Image.Image:
    """What lies in the first cell's box. `scale` is that of the text."""
    drawn = [{"box": c.box, "text": c.text, "indent": c.indent, **c.look._asdict()} for c in cells]
    try:
        return decode(await (await _easel(browser)).evaluate(_PAINT, [drawn, scale]))
    except Error:
        _easel.cache_clear()
        raise


async def scripts_without_a_font() -> list[str]:
    """Those of Chinese, Japanese, Korean and emoji that the browser would draw as boxes."""
    lease = Lease()
    try:
        browser = (await lease.host(headed=False)).browser
        cells = (Cell((0, 0, 24, 24), text, FRAME) for text in (_IN_NO_FONT, *_SAMPLES.values()))
        box, *samples = [await paint(browser, [cell]) for cell in cells]
        return [name for name, sample in zip(_SAMPLES, samples, strict=True) if sample == box]
    finally:
        await lease.release()
