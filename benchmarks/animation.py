"""The README's picture: the first episode of a run with screenshots, as a GIF.

    awg eval sandbox --policy solver --tasks cross-ticket-cancel --episodes 1 \\
        --draw-ids --no-send-screenshots --out runs/picture
    python -m benchmarks.animation runs/picture docs/images/episode.gif
"""

import io
import sys
import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from awg_agents.evaluate import Run

WIDTH, CAPTION_HEIGHT = 896, 74
FRAME_MS = 1400


def frame(screenshot: bytes, goal: str, action: str) -> Image.Image:
    page = Image.open(io.BytesIO(screenshot))
    page.thumbnail((WIDTH, WIDTH))
    picture = Image.new("RGB", (WIDTH, CAPTION_HEIGHT + page.height), "#1f2328")
    picture.paste(page, (0, CAPTION_HEIGHT))
    pen = ImageDraw.Draw(picture)
    pen.text((10, 6), textwrap.fill(goal, 135), "white", ImageFont.load_default(14))
    pen.text((10, 48), action, "#7ee787", ImageFont.load_default(17))
    return picture.quantize(64)


def main(run: Path, out: Path) -> None:
    episode = next(iter(Run(run).episodes(screenshots=True)))
    goal = episode.steps[0].observation["task"]
    first, *others = (
        frame(step.screenshot or b"", goal, f"{number}.  {step.reply.splitlines()[-1]}")
        for number, step in enumerate(episode.steps, 1)
    )
    first.save(out, save_all=True, append_images=others, duration=FRAME_MS, loop=0)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
