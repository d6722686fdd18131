"""An episode as the conversation that a dialect's model expects: a turn for each recent screen.

The model's earlier turns are written anew from the history, so a stored step gives the very prompt
that was sampled from.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PIL.Image import Image, Resampling

from awg_env.actions.dialects import Dialect
from awg_env.chat import content_of
from awg_env.observation.history import Entry, format_entry
from awg_env.page.syntax import escape


def resized(screenshot: Image, dialect: Dialect) -> Image:
    """The screenshot as the model is shown it."""
    size = dialect.image_size(screenshot.size)
    return screenshot if size == screenshot.size else screenshot.resize(size, Resampling.BICUBIC)


def step_starts(history: Sequence[Entry]) -> list[int]:
    """The entry with which each step begins, and with which the next one will."""
    return [*(n for n, entry in enumerate(history) if not entry.batched), len(history)]


def recent(screenshots: Sequence[Image], history: Sequence[Entry], dialect: Dialect) -> list[Image]:
    """Those to show. An API's conversation may only grow, so it starts over when it is full."""
    steps, most = len(step_starts(history)) - 1, dialect.screenshots
    count = steps % most + 1 if dialect.api else min(steps + 1, most)
    return list(screenshots[-count:])


def line_of(entry: Entry, dialect: Dialect, screen: tuple[int, int]) -> str:
    """A line of the history, in the model's own words and coordinates."""
    call = dialect.summary([entry.action], screen) if entry.action else escape(entry.label)
    return call + format_entry(replace(entry, action=None, label=""))


def conversation(
    opening: str,
    history: Sequence[Entry],
    images: Sequence[Image],
    state: str,
    dialect: Dialect,
    screen: tuple[int, int],
) -> list[dict[str, Any]]:
    """The `opening` with the first image, then a reply and the next image in turn, then `state`."""
    starts = step_starts(history)[-len(images) :]
    chat = [{"role": "user", "content": content_of(opening, images[0])}]
    for start, end, image in zip(starts, starts[1:], images[1:], strict=False):
        step = history[start:end]
        actions = [entry.action for entry in step if entry.action]
        reply = dialect.write(actions, screen, step[0].memory) if actions else step[0].label
        chat.append({"role": "assistant", "content": reply})
        chat.append({"role": "user", "content": content_of(image, _outcome(step))})
    chat[-1]["content"] = [*chat[-1]["content"], *content_of(state)]
    return chat


def _outcome(step: Sequence[Entry]) -> str:
    """What the next screenshot does not show."""
    last = step[-1]
    lines = [f"#Note: {escape(note)}" for entry in step for note in entry.notes]
    lines += [] if last.reply is None else [f"#Reply: {escape(last.reply)}"]
    lines += [f"#Error: {escape(last.error)}"] if last.error else []
    return "".join(f"{line}\n" for line in lines)
