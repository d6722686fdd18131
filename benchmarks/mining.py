"""Mined templates: `python -m benchmarks.mining [APP ...]`.

Counts the bundled templates, plays their scripted solutions on fresh seeds from the home page and
from near, and plays at random. `--sample` plays only so many templates of each application.
`--mine DIR` instead mines each application afresh into that folder, and says how long it took.
"""

import argparse
import asyncio
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import awg_env
from awg_agents.policies.random import RandomPolicy
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.apps.manifest import bundled_names, load_manifest
from awg_env.tasks.apps.mining.miner import mine
from awg_env.tasks.apps.templates import load_templates

_PLAYS = {"home": ("solver", "home"), "near": ("solver", "near"), "random": ("random", "home")}


async def play(app: str, mode: str, sample: int | None, seed: int) -> Counter[bool | None]:
    """How many episodes succeeded, failed and were left unscored. Half are in training's worlds."""
    policy_name, start = _PLAYS[mode]
    outcomes: Counter[bool | None] = Counter()
    async with awg_env.make_async("AutoWeb-App-v0", app=app, start=start) as env:
        names = list(env.suite.task_ids)
        Random(f"{mode} {seed}").shuffle(names)
        for number, name in enumerate(names[:sample]):
            episode_seed = seed + number + number % 2 * FIRST_TRAINING_SEED
            policy: Any = RandomPolicy().for_episode(name, episode_seed)
            if policy_name == "solver":
                policy = env.suite.solution(name, episode_seed)
            observation, info = await env.reset(seed=episode_seed, options={"task": name})
            while "stop_reason" not in info:
                observation, *_, info = await env.step(policy(observation))
            outcomes[info["success"]] += 1
            if info["success"] != (policy_name == "solver"):
                print(f"  {mode}: {name}, seed {episode_seed}: {info['detail'] or 'paid'}")
    return outcomes


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=bundled_names())
    parser.add_argument("--plays", nargs="*", choices=_PLAYS, default=list(_PLAYS))
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=5000)
    parser.add_argument("--mine", type=Path)
    arguments = parser.parse_args()
    for app in arguments.apps:
        manifest, began = load_manifest(app), time.monotonic()
        if arguments.mine:
            mined = await mine(manifest, arguments.mine / manifest.name)
            minutes = (time.monotonic() - began) / 60
            print(f"{app}: {len(mined.templates)} templates in {minutes:.1f} minutes")
            continue
        templates = load_templates(manifest.folder / "templates").templates.values()
        print(f"{app}: {len(templates)} templates, {dict(Counter(t.kind for t in templates))}")
        for mode in arguments.plays:
            outcomes = await play(app, mode, arguments.sample, arguments.seed)
            print(
                f"{app} {mode}: {outcomes[True]} of {outcomes.total()}, {outcomes[None]} unscored"
            )


if __name__ == "__main__":
    asyncio.run(main())
