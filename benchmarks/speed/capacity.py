"""`python -m benchmarks.speed.capacity`: steps a second and memory, with many environments.

Resets are paid for, and not counted as steps.
"""

import asyncio
import time
from contextlib import AsyncExitStack

import awg_env
from awg_agents.rollout import EnvSpec, Execution, Job, Rollout
from awg_env.async_env import AsyncEnv
from benchmarks.machine import megabytes
from benchmarks.speed.workload import FIRST_SEED, SANDBOX

SECONDS = 4
POLICY_SECONDS = 0.2
STEPS_PER_EPISODE = 5
TRIES = 8
WARM_UP = ("shop-price", "admin-sku", "forum-open-topic", "helpdesk-postpone", "cms-new-author")
TEMPLATES = (
    *("shop-add-to-basket", "admin-order-note", "forum-reply"),
    *("helpdesk-log-time", "cms-postpone-event"),
)


async def _clicks_per_second(envs: list[AsyncEnv], thinking: float = 0) -> float:
    began, steps = time.perf_counter(), 0

    async def play(env: AsyncEnv) -> None:
        nonlocal steps
        while time.perf_counter() - began < SECONDS:
            await env.reset()
            for _ in range(STEPS_PER_EPISODE):
                await asyncio.sleep(thinking)
                observation, *_ = await env.step("click('A')")
                if observation["error"]:
                    raise RuntimeError(observation["error"])
                steps += 1

    await asyncio.gather(*map(play, envs))
    return steps / (time.perf_counter() - began)


async def _miniwob() -> None:
    envs: list[AsyncEnv] = []
    async with AsyncExitStack() as stack:
        for count in (1, 8, 32):
            while len(envs) < count:
                env = awg_env.make_async("AutoWeb-MiniWoB-v0", task="click-checkboxes")
                envs.append(await stack.enter_async_context(env))
                await env.reset(seed=FIRST_SEED + len(envs))
            rate = await _clicks_per_second(envs)
            print(f"MiniWoB++, {count} at once: {rate:.0f} steps a second, {megabytes():.0f} MB")
        rate = await _clicks_per_second(envs, POLICY_SECONDS)
        print(f"The same, with a policy that takes {POLICY_SECONDS} s: {rate:.0f} steps a second")


def _solved_per_second(rollout: Rollout, templates: tuple[str, ...], tries: int) -> float:
    began = time.perf_counter()
    jobs = [Job(name, FIRST_SEED, attempt=n) for name in templates for n in range(tries)]
    episodes = list(rollout.play(jobs))
    if failed := [episode for episode in episodes if not episode.success]:
        raise SystemExit(f"{failed[0].task_id} was not solved: {failed[0].detail}")
    return sum(len(episode.steps) for episode in episodes) / (time.perf_counter() - began)


def _sandbox() -> None:
    """As RL plays it: all tries at once, at problems that are new to the server."""
    with Rollout(EnvSpec(SANDBOX), "solver", execution=Execution(TRIES)) as rollout:
        _solved_per_second(rollout, WARM_UP, 2)  # Starts the server and the tabs, and logs in.
        rate = _solved_per_second(rollout, TEMPLATES, TRIES)
    print(f"The sandbox's scripted solvers, in groups of {TRIES} tries: {rate:.1f} steps a second")


if __name__ == "__main__":
    asyncio.run(_miniwob())
    _sandbox()
