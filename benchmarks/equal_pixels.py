"""Do a seed and its actions give the same pixels? `python -m benchmarks.equal_pixels miniwob`.

Random pixel actions are recorded, and played again in another environment and another order, with
pauses. Several environments run at once, so the cores are busy. Any difference fails the run.
"""

import asyncio
import random
from pathlib import Path
from typing import Any

import numpy as np
import typer
from PIL import Image

from awg_env import actions, make_async
from awg_env.registration import find_suite
from awg_env.seeds import FIRST_TRAINING_SEED

Played = list[tuple[actions.Action | None, Any]]
"""Each action, and the screenshot after it."""


def _action(rng: random.Random, info: dict[str, Any], screen: tuple[int, int]) -> actions.Action:
    boxes = [element["box"] for element in info["elements"].values()] or [(0, 0, *screen)]
    x, y, width, height = rng.choice(boxes)
    point = (round(x + width / 2), round(y + height / 2))
    others = (
        *(actions.HoverAt(*point), actions.ScrollAt(*point, 0, 300), actions.TypeText("Teh 北")),
        actions.PressKey(rng.choice(("Tab", "Enter", "ArrowDown"))),
    )
    return rng.choice((actions.ClickAt(*point),) * 5 + others)


async def _play(env: Any, task: str, steps: int, recorded: Played | None) -> Played:
    observation, info = await env.reset(seed=FIRST_TRAINING_SEED, options={"task": task})
    rng = random.Random(task)
    played: Played = [(None, observation["screenshot"])]
    for step in range(1, len(recorded) if recorded else steps + 1):
        action = recorded[step][0] if recorded else _action(rng, info, env.settings.viewport)
        await asyncio.sleep(0.17 if recorded else 0)
        observation, _, terminated, truncated, info = await env.step(action)
        played.append((action, observation["screenshot"]))
        if terminated or truncated:
            break
    return played


async def _differences(envs: list[Any], tasks: list[str], steps: int, out: Path) -> int:
    rounds: list[dict[str, Played]] = [{}, {}]

    async def work(env: Any, waiting: list[str], into: dict[str, Played]) -> None:
        while waiting:
            task = waiting.pop()
            into[task] = await _play(env, task, steps, rounds[0].get(task))

    for waiting, into in zip((tasks.copy(), tasks[::-1]), rounds, strict=True):
        await asyncio.gather(*(work(env, waiting, into) for env in envs))
    await asyncio.gather(*(env.close() for env in envs))
    different = 0
    for task in tasks:
        pairs = zip(rounds[0][task], rounds[1][task], strict=False)
        for step, ((action, one), (_, other)) in enumerate(pairs):
            if (mask := (one != other).any(axis=2)).any():
                different += 1
                typer.echo(f"{task}, step {step}, {action}: {mask.sum()} pixels")
                both = np.hstack([one, other, np.where(mask[..., None], one * 0, one // 4 + 191)])
                Image.fromarray(both).save(out / f"{task.replace('/', '-')}-{step}.png")
    total = sum(map(len, rounds[0].values()))
    typer.echo(f"{total - different} of {total} screenshots are equal, in {len(tasks)} episodes")
    return different


def main(
    suite: str,
    app: str | None = None,
    tasks: int = 50,
    steps: int = 8,
    at_once: int = 4,
    out: Path = Path("runs/equal-pixels"),
) -> None:
    arguments = {"action_set": "pixels"} | ({"app": app} if app else {})
    envs = [make_async(find_suite(suite), **arguments) for _ in range(at_once)]
    every = list(envs[0].suite.training_tasks())
    sample = random.Random(0).sample(every, min(tasks, len(every)))
    out.mkdir(parents=True, exist_ok=True)
    raise typer.Exit(bool(asyncio.run(_differences(envs, sample, steps, out))))


if __name__ == "__main__":
    typer.run(main)
