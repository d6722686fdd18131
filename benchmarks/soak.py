"""`python -m benchmarks.soak`: thousands of episodes while renderers and browsers are killed.

Fails on a hang, on an episode that is lost or given twice, on a wrong score, and on memory that
grows by 10% after warm-up. A killed browser gives its memory back, which would hide a leak in it,
so the second half of the run goes undisturbed, and is measured too.

`--suite sandbox` and `--suite infinity` soak those. Infinity needs AWG_INFINITY_ROOT, and has no
solver, so it is played at random and its scores are not checked.
"""

import random
import statistics
import time
from collections import Counter
from contextlib import suppress
from typing import Annotated, Literal

import psutil
import typer

from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution, Job, rollout
from awg_env.registration import find_suite
from benchmarks.machine import megabytes

SUITES: dict[str, dict[str, object]] = {
    "miniwob": {"task": "click-button,click-checkboxes,enter-text,click-tab-2,use-spinner"},
    "sandbox": {"task": "shop-weight,shop-order-total,helpdesk-blocker-due,forum-reply-locked"},
    "infinity": {"task": "train", "max_steps": 5},
}
STEP_SECONDS = {"miniwob": 0, "sandbox": 2, "infinity": 1}
"""What an episode may take for each step, before the rest counts toward a hang."""
STEP_TIMEOUT = 10
EPISODES_PER_KILL = 50
MAX_GROWTH = 0.1
_WINDOWS = 20


def kill_one(kind: str, chance: random.Random) -> bool:
    """Kill one of our own renderers, browsers or drivers."""
    signs = {"renderer": "--type=renderer", "browser": "--remote-debugging-pipe"}
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            is_child = "--type=" in command
            if signs.get(kind, "run-driver") in command and is_child == (kind == "renderer"):
                found.append(process)
    if kind == "browser":
        found = found[-1:]  # Those before it are scripts that started it.
    with suppress(psutil.Error, IndexError):
        chance.choice(found).kill()
        return True
    return False


def main(
    suite: Literal["miniwob", "sandbox", "infinity"] = "miniwob",
    episodes: Annotated[int, typer.Option(min=200)] = 5000,
    num_envs: int = 4,
) -> None:
    env = EnvSpec(find_suite(suite), SUITES[suite] | {"step_timeout": STEP_TIMEOUT})
    tasks, policy = env.suite().task_ids, "random" if suite == "infinity" else "solver"
    jobs = [Job(tasks[n % len(tasks)], FIRST_TRAINING_SEED + n) for n in range(episodes)]
    chance, began = random.Random(0), time.monotonic()
    waiting = Counter(job.key for job in jobs)
    kills: Counter[str] = Counter()
    outcomes: Counter[bool | None] = Counter()
    memory: list[float] = []
    python: list[float] = []
    longest = 0.0
    played = rollout(env, policy, jobs, execution=Execution(num_envs))
    for done, episode in enumerate(played, 1):
        waiting[episode.key] -= 1
        outcomes[episode.success] += 1
        longest = max(longest, episode.seconds - len(episode.steps) * STEP_SECONDS[suite])
        if done % EPISODES_PER_KILL == EPISODES_PER_KILL // 2 and done < episodes / 2:
            kind = chance.choices(("renderer", "browser", "driver"), (3, 2, 1))[0]
            kills[kind] += kill_one(kind, chance)
        if done % EPISODES_PER_KILL == 0 and done < episodes:
            memory.append(megabytes())
            python.append(psutil.Process().memory_info().rss / 1e6)
    size = max(len(memory) // _WINDOWS, 1)
    windows = [statistics.median(memory[at : at + size]) for at in range(0, len(memory), size)]
    # The undisturbed half starts with a young browser, which has its own warm-up.
    warm = windows[len(windows) * 6 // 10]
    growth = windows[-1] / warm - 1
    # Beside the browser's, a leak in this process would be too small to show.
    own_growth = max(python[len(python) * 3 // 4 :]) / max(python[: len(python) * 3 // 4]) - 1
    wrong = outcomes[False] if policy == "solver" else 0
    lost, repeated = (+waiting).total(), (-waiting).total()
    print(f"{episodes} episodes in {time.monotonic() - began:.0f} s; kills: {dict(kills)}")
    print(f"solved {outcomes[True]}, unscored {outcomes[None]}, wrongly failed {wrong}")
    print(f"lost {lost}, repeated {repeated}, longest wait {longest:.1f} s")
    print(f"MB over the run: {' '.join(f'{window:.0f}' for window in windows)}")
    print(f"growth over the last 40%: {growth:+.1%}")
    print(f"this process: {python[0]:.0f} to {python[-1]:.0f} MB, {own_growth:+.1%} at the end")
    grew = max(growth, own_growth) >= MAX_GROWTH
    hung = longest > STEP_TIMEOUT + 2
    raise typer.Exit(bool(lost or repeated or hung or wrong or grew))


if __name__ == "__main__":
    typer.run(main)
