"""The sandbox's checks at length: `python -m benchmarks.sandbox_audit --out runs/audit`.

Each template's scripted solution is played and must score 1, with its answer in any right form.
Doing nothing, near misses, stray changes, wrong answers and cheats must score 0. Plays are kept in
`--out`, so a second run plays only what is missing, has changed or has failed. `--replay` takes the
kept actions again and compares the observations. `--cheats` plays the scripted cheats, and
`--goals` counts goals and constant answers.
"""

import argparse
import asyncio
import csv
import json
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import Any

import awg_env
from awg_env.async_env import AsyncEnv
from awg_env.files import write_atomic
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.judge import Answer, Change, Facts, Screen
from awg_env.tasks.sandbox.suite import TEMPLATES
from awg_env.tasks.sandbox.world import world_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.sandbox import (
    SANDBOX,
    Played,
    faults,
    in_parallel,
    must_score_one,
    must_score_zero,
    play,
    verdict,
)
from support.sandbox_cheats import CHEATS, Cheat

GOAL_SEEDS = 300

Job = tuple[str, int]


class Plays:
    """The folder of finished plays, one file for each template and seed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.suite: Any = awg_env.make_async(SANDBOX).suite

    def path(self, job: Job) -> Path:
        return self.folder / "{}-{}.json".format(*job)

    def save(self, played: Played) -> None:
        write_atomic(self.path((played.name, played.seed)), json.dumps(asdict(played)))

    def load(self, job: Job) -> Played | None:
        """None unless the goal that was played is still this seed's."""
        if not self.path(job).exists():
            return None
        data = json.loads(self.path(job).read_text(encoding="utf-8"))
        if not data["observations"][0]["task"].startswith(self.suite.definition(*job)["intent"]):
            return None
        facts = data["facts"]
        facts["changes"] = tuple(Change(**change) for change in facts["changes"])
        facts["earlier"] = tuple(tuple(Change(**c) for c in each) for each in facts["earlier"])
        facts["pages"] = tuple(Screen(**page) for page in facts["pages"])
        strayed = tuple(Change(**change) for change in data["strayed"])
        return Played(**data | {"facts": Facts(**facts), "strayed": strayed})


async def audit(plays: Plays, jobs: list[Job], num_envs: int) -> bool:
    async def work(env: AsyncEnv, job: Job) -> None:
        played = await play(env, *job)
        plays.save(played)
        print(*job, f"{len(played.actions)} steps", played.detail or "solved", flush=True)

    due = [job for job in jobs if not (kept := plays.load(job)) or faults(kept)]
    await in_parallel(due, work, num_envs, reward="progress")

    done = [played for job in jobs if (played := plays.load(job))]
    solved = [played for played in done if played.success]
    found = {(each.name, each.seed): faults(each, solved) for each in done}
    for (name, seed), problems in found.items():
        for problem in dict.fromkeys(problems):
            print(f"FAULT {name}, seed {seed}: {problem}")
    tried = Counter(kind for each in solved for kind, *_ in must_score_zero(each, solved))
    steps = [len(played.actions) for played in solved] or [0]
    print(f"solved {len(solved)} of {len(jobs)}, in {mean(steps):.1f} steps (at most {max(steps)})")
    print("must score 1: answer", sum(len(must_score_one(each)) for each in solved))
    print("must score 0:", ", ".join(f"{kind} {count}" for kind, count in tried.items()))
    print(f"plays with a fault: {sum(map(bool, found.values()))}")
    return not any(found.values())


async def replay(plays: Plays, jobs: list[Job], num_envs: int) -> bool:
    same: list[bool] = []

    async def work(env: AsyncEnv, kept: Played) -> None:
        actions = iter(kept.actions)
        again = await play(env, kept.name, kept.seed, lambda _: next(actions, "finish()"))
        same.append((again.observations, again.success) == (kept.observations, kept.success))
        pairs = enumerate(zip(kept.observations, again.observations, strict=False))
        differing = ((n, k, a[k], b[k]) for n, (a, b) in pairs for k in a if a[k] != b[k])
        if first := next(differing, None):
            print("{}, seed {}: step {} differs in {}\n{}\n{}".format(kept.name, kept.seed, *first))

    await in_parallel(filter(None, map(plays.load, jobs)), work, num_envs)
    print(f"repeated exactly: {sum(same)} of {len(same)}, with {num_envs} environments")
    return len(same) == len(jobs) and all(same)


async def cheats(plays: Plays, jobs: list[Job], num_envs: int) -> bool:
    refused: list[bool] = []

    async def work(env: AsyncEnv, job: tuple[Cheat, int]) -> None:
        cheat, seed = job
        played = await play(env, cheat.template, seed, cheat.policy())
        refused.append(cheat.was_refused(played))
        print("refused" if refused[-1] else f"FAULT\n{played}\n", f"{cheat}: {played.detail}")

    due = [(cheat, seed) for name, seed in jobs for cheat in CHEATS if cheat.template == name]
    await in_parallel(due, work, num_envs)
    print(f"refused {sum(refused)} of {len(due)}, on {len({c.template for c, _ in due})} templates")
    return all(refused)


def goals(suite: Any, names: Iterable[str]) -> None:
    """Over the first evaluation seeds: the distinct goals, and the best answer without a step."""
    print(
        "template,split,goals,goals without rewordings,also in training,best constant answer,score"
    )
    for name in names:
        seeds, template = range(GOAL_SEEDS), TEMPLATES[name]
        tasks = [suite.definition(name, seed) for seed in seeds]
        values = [str(task["instantiation_dict"]) for task in tasks]
        training = (suite.definition(name, FIRST_TRAINING_SEED + seed) for seed in seeds)
        trained = {str(task["instantiation_dict"]) for task in training}
        drawn = [template.goal(world_of(seed), seed) for seed in seeds]
        texts = Counter(c.text for goal in drawn for c in goal.conditions if isinstance(c, Answer))
        answers = ["", "N/A", *(text for text, _ in texts.most_common(3))]
        scores = {a: mean(verdict(g, Facts(answer=a)).success for g in drawn) for a in answers}
        best = max(scores, key=scores.__getitem__)
        counts = len({t["intent"] for t in tasks}), len(set(values)), len(trained & set(values))
        row = [name, template.split, *counts, best, f"{scores[best]:.3f}"]
        csv.writer(sys.stdout, lineterminator="\n").writerow(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/sandbox-audit"))
    parser.add_argument("--tasks", default="all", help="names with commas, 'train', 'test', 'all'")
    parser.add_argument("--seeds", type=int, default=1, help="how many for each template")
    parser.add_argument("--first-seed", type=int, default=FIRST_TRAINING_SEED)
    parser.add_argument("--num-envs", type=int, default=2)
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--cheats", action="store_true")
    parser.add_argument("--goals", action="store_true")
    given = parser.parse_args()
    plays = Plays(given.out)
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    jobs = [(name, seed) for seed in seeds for name in type(plays.suite)(given.tasks).task_ids]
    if given.goals:
        return goals(plays.suite, dict.fromkeys(name for name, _ in jobs))
    check = replay if given.replay else cheats if given.cheats else audit
    sys.exit(not asyncio.run(check(plays, jobs, given.num_envs)))


if __name__ == "__main__":
    main()
