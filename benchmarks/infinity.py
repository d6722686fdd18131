"""An audit of a real WebArena-Infinity checkout: `python -m benchmarks.infinity --root DIR`.

A task's first state depends only on its application. For every task, this checks that the browser
would be set up as for the application's first. It then loads the first task, takes random actions,
and repeats them on the last task with another seed: pages and states must be the same. So each
application's first state stands for all its tasks, unless `--every-task` loads them one by one.

Every checker judges that state, and the one that the random actions left. Any problem is printed
and fails the run.
"""

import argparse
import asyncio
import random
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from awg_env.async_env import AsyncEnv
from awg_env.browser import SessionOptions
from awg_env.tasks import TaskRequest
from awg_env.tasks.infinity import InfinitySuite, release
from awg_env.tasks.infinity.checking import run_checker
from awg_env.tasks.infinity.checkout import CheckedTask
from awg_env.tasks.infinity.task import InfinityTask


class WatchedSuite(InfinitySuite):
    """Keeps the task that is being played, whose state the audit reads."""

    def task(self, request: TaskRequest) -> InfinityTask:
        self.playing = InfinityTask(self.checkout.tasks[request.task_id])
        return self.playing


@dataclass(frozen=True)
class Moment:
    html: str
    url: str
    state: bytes


async def play(env: AsyncEnv, task: CheckedTask, seed: int, steps: int) -> list[Moment]:
    """The same pages lead to the same actions, whatever the task and the seed."""
    assert isinstance(env.suite, WatchedSuite)
    chance = random.Random(0)
    observation, info = await env.reset(seed=seed, options={"task": task.id})
    if observation["task"] != task.instruction or not info["elements"]:
        raise SystemExit(f"{task.id} did not load.")
    moments = [Moment(observation["html"], observation["url"], env.suite.playing.state)]
    for _ in range(steps):
        ids = list(info["elements"])
        action = f"click('{chance.choice(ids)}')" if ids else "answer_dialog(True)"
        observation, *_, info = await env.step(action)
        if info.get("stop_reason") == "fault":
            raise SystemExit(f"{task.id}: {info['detail']}")
        moments.append(Moment(observation["html"], observation["url"], env.suite.playing.state))
    return moments


async def browser_setup(spec: CheckedTask) -> SessionOptions:
    """All that a task tells the browser, but for its episode's key."""
    task = InfinityTask(spec)
    options = await task.prepare(SessionOptions())
    await task.teardown()
    return replace(options, headers={})


async def audit(env: AsyncEnv, tasks: Sequence[CheckedTask], steps: int, every: bool) -> list[str]:
    """Print one application's line, and return its problems."""
    name, problems = tasks[0].app.name, []
    moments = await play(env, tasks[0], 0, steps)
    again = await play(env, tasks[-1], 1, steps)
    same = [one == other for one, other in zip(moments, again, strict=True)]
    if not all(same):
        problems.append(f"{name}: the repeat differs from step {same.index(False)}")
    setup = await browser_setup(tasks[0])
    outcomes: Counter[str] = Counter()
    for task in tasks:
        starts_alike = not every or await play(env, task, 0, 0) == moments[:1]
        if not starts_alike or await browser_setup(task) != setup:
            problems.append(f"{task.id}: starts otherwise than {tasks[0].id}")
        first, last = [await run_checker(task, moments[at].state) for at in (0, -1)]
        outcomes[first.outcome] += 1
        problems += (
            f"{task.id}, {when}: {verdict.message}"
            for when, verdict in (("at the start", first), ("after random actions", last))
            if verdict.outcome not in ("passed", "failed")
        )
        if (first.outcome == "passed") != (task.id in release.PASS_WITH_NO_ACTION):
            problems.append(f"{task.id}: {first.outcome} with no action, unlike in release.py")
    states = len({moment.state for moment in moments})
    print(
        f"{name:30} {len(tasks):3} tasks, {outcomes['passed']} pass with no action; "
        f"{sum(same)} of {len(same)} pages and states repeat ({states} different states)",
        flush=True,
    )
    return problems


async def audit_all(suite: WatchedSuite, steps: int, every: bool) -> list[str]:
    problems = []
    specs = (suite.checkout.tasks[task_id] for task_id in suite.task_ids)
    async with AsyncEnv(suite, max_steps=steps + 1) as env:
        for _, tasks in groupby(specs, key=lambda spec: spec.app):
            problems += await audit(env, list(tasks), steps, every)
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", help="the checkout; by default, AWG_INFINITY_ROOT")
    parser.add_argument("--tasks", default="all", help="applications, 'test', 'train' or 'all'")
    parser.add_argument("--steps", type=int, default=20, help="random actions in each application")
    parser.add_argument("--every-task", action="store_true", help="load each task in the browser")
    given = parser.parse_args()
    suite = WatchedSuite(given.root, given.tasks)
    problems = asyncio.run(audit_all(suite, given.steps, given.every_task))
    print(*problems, f"{len(suite.task_ids)} tasks, {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
