"""What a reset costs in an application before its page loads, and whether 16 run together.

python -m benchmarks.applications trac kanboard
"""

import argparse
import asyncio
import time
from collections.abc import Mapping
from statistics import median
from typing import Any

import awg_env
from awg_env import Observation
from awg_env.async_env import AsyncEnv
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.manifest import load_manifest
from awg_env.tasks.apps.templates import load_templates
from benchmarks.machine import megabytes


async def reset_seconds(app: str, restart: bool, rounds: int) -> float:
    """Putting back the files and the database, and writing a world."""
    manifest = load_manifest(app)
    library, instance = load_templates(manifest.folder / "templates"), Instance(manifest)
    times = []
    try:
        for seed in range(rounds + 1):
            began = time.perf_counter()
            await instance.reset(library.world(seed).changes, restart=restart)
            times.append(time.perf_counter() - began)
    finally:
        await instance.close()
    return median(times[1:])


async def play_together(app: str, count: int) -> str:
    """Each environment plays one scripted solution, all at the same time."""
    envs = [awg_env.make_async("AutoWeb-App-v0", app=app, start="near") for _ in range(count)]
    seeds = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + count)

    async def finish(env: AsyncEnv, observation: Observation, info: Mapping[str, Any]) -> bool:
        solution = env.suite.solution(info["task_id"], info["seed"])
        assert solution is not None
        while "success" not in info:
            observation, *_, info = await env.step(solution(observation))
        return bool(info["success"])

    try:
        starts = await asyncio.gather(*(e.reset(seed=s) for e, s in zip(envs, seeds, strict=True)))
        won = await asyncio.gather(*(finish(e, *s) for e, s in zip(envs, starts, strict=True)))
        memory = megabytes()
    finally:
        await asyncio.gather(*(env.close() for env in envs))
    return f"{sum(won)} of {count} scripted episodes won, in {memory:,.0f} MB"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="+")
    parser.add_argument("--envs", type=int, default=16, help="how many of the first run together")
    given = parser.parse_args()
    for app in given.apps:
        kept, restarted = await reset_seconds(app, False, 20), await reset_seconds(app, True, 3)
        print(f"{app}: {kept * 1000:.0f} ms, {restarted / kept:.0f}x as fast as with a restart")
    print(f"{given.apps[0]}: {await play_together(given.apps[0], given.envs)}")


if __name__ == "__main__":
    asyncio.run(main())
