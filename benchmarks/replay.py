"""Exact replay at length: `python -m benchmarks.replay --seeds 3`.

Every MiniWoB++ task is recorded in a fresh browser context, with varied actions and, where it has
one, with its solver. The actions are then played again in environments that have played other
tasks, once at full speed and once with real pauses. Any difference is printed and fails the run.

With `--sandbox FILE`, eight environments on two cores play each of the sandbox's templates with its
solver, and another of them plays the same actions again. FILE keeps each result, so the same
command goes on where it was stopped.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import awg_env
from awg_agents.policies.solvers.miniwob import solver_for
from awg_agents.rollout import FIRST_TRAINING_SEED
from awg_env.async_env import AsyncEnv
from awg_env.tasks.miniwob import PAPER_TASKS, MiniWoBSuite
from awg_env.tasks.sandbox import SandboxV1Suite

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import replays

ENVIRONMENTS, CORES = 8, 2


async def count_problems(tasks: tuple[str, ...], seeds: range, steps: int, pause: float) -> int:
    pairs = [(task, seed) for seed in seeds for task in tasks]
    episodes = [(task, seed, replays.varied_actions(task, seed, steps)) for task, seed in pairs]
    episodes += [(task, seed, solver_for(task)) for task, seed in pairs if task in PAPER_TASKS]
    async with replays.make_env() as keeps_the_browser:
        await keeps_the_browser.reset()
        recorded = await replays.record_fresh(episodes)
        print(f"recorded: {len(recorded)} episodes, {sum(len(t.actions) for t in recorded)} steps")
        total = _report([f"{trace.task}: {fault}" for trace in recorded for fault in trace.faults])
        for wait in (0.0, pause):
            replayed = await replays.replay_used(recorded, wait)
            differences = list(filter(None, map(replays.difference, recorded, replayed)))
            print(f"pauses of {wait} s: {len(recorded) - len(differences)} identical")
            faults = [f"{trace.task}: {fault}" for trace in replayed for fault in trace.faults]
            total += _report(differences + faults)
    return total


async def count_in_sandbox(tasks: tuple[str, ...], seeds: range, path: Path) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    results = [json.loads(line) for line in path.read_text().splitlines()]
    done = {(result["task"], result["seed"]) for result in results}
    wanted = [(task, seed) for seed in seeds for task in tasks]
    waiting = [pair for pair in random.Random(0).sample(wanted, len(wanted)) if pair not in done]
    recorded: list[tuple[AsyncEnv, replays.Trace]] = []

    async def replay(env: AsyncEnv, trace: replays.Trace) -> None:
        again = await replays.play(env, trace.task, trace.seed, replays.repeating(trace))
        problems = [replays.difference(trace, again), *trace.faults, *again.faults]
        problems.append("" if trace.results[-1][1] == 1 else "The solver did not win.")
        digest = hashlib.sha256(repr(trace.results).encode()).hexdigest()[:16]
        result = {"task": trace.task, "seed": trace.seed, "steps": len(trace.actions)}
        results.append(result | {"digest": digest, "problem": " ".join(filter(None, problems))})
        with path.open("a") as file:
            print(json.dumps(results[-1]), file=file)

    async def work(env: AsyncEnv) -> None:
        """A replay comes soon after its recording, so the server answers it from memory."""
        while True:
            if other := next((each for each in recorded if each[0] is not env), None):
                recorded.remove(other)
                await replay(env, other[1])
            elif waiting:
                task, seed = waiting.pop()
                trace = await replays.play(env, task, seed, env.suite.solution(task, seed))
                recorded.append((env, trace))
            else:
                return

    async with AsyncExitStack() as stack:
        made = (awg_env.make_async("AutoWeb-Sandbox-v1") for _ in range(ENVIRONMENTS))
        envs = [await stack.enter_async_context(env) for env in made]
        while waiting or recorded:  # The last to record finds that the others have stopped.
            await asyncio.gather(*map(work, envs))
    results = [result for result in results if (result["task"], result["seed"]) in wanted]
    problems = [f"{result['task']}: {result['problem']}" for result in results if result["problem"]]
    steps = sum(result["steps"] for result in results)
    print(f"{len(results) - len(problems)} of {len(results)} episodes identical, {steps} steps")
    return _report(problems)


def _report(problems: list[str]) -> int:
    for problem in problems:
        print(problem, flush=True)
    return len(problems)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sandbox", type=Path, metavar="FILE", help="play the sandbox instead")
    parser.add_argument("--tasks", default="all", help="names with commas, 'paper' or 'all'")
    parser.add_argument("--seeds", type=int, default=3, help="how many for each task")
    parser.add_argument("--first-seed", type=int, default=FIRST_TRAINING_SEED)
    parser.add_argument("--steps", type=int, default=10, help="varied actions in an episode")
    parser.add_argument("--pause", type=float, default=0.2, help="seconds before each step")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    if given.sandbox:
        # What this process starts keeps to the same cores, so they are busy on any machine.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
        templates = tuple(SandboxV1Suite(given.tasks).task_ids)
        sys.exit(bool(asyncio.run(count_in_sandbox(templates, seeds, given.sandbox))))
    tasks = tuple(MiniWoBSuite(given.tasks).task_ids)
    sys.exit(bool(asyncio.run(count_problems(tasks, seeds, given.steps, given.pause))))


if __name__ == "__main__":
    main()
