"""`python -m benchmarks.branching`: what a restore costs, and how many steps tries share.

`restore` plays scripted solutions with a snapshot at each step, and restores every one. Each
restored episode takes the next step, which must give what the original got.
`shared` samples groups of eight tries, and counts the steps that they have in common.
"""

import time
from collections import Counter, defaultdict
from statistics import mean, median
from typing import Annotated, Any

import gymnasium as gym
import typer

import awg_env
from awg_agents.policies import PolicyOptions
from awg_agents.rollout import EnvSpec, Execution, Job, rollout

app = typer.Typer()
TRIES = 8


def _restores(env: Any, task: str, seed: int) -> dict[str, Any]:
    def timed(**arguments: Any) -> tuple[Any, float]:
        began = time.perf_counter()
        return env.reset(**arguments)[0], time.perf_counter() - began

    start = {"seed": seed, "options": {"task": task}}
    env.reset(**start)  # As in a search, the pages have been seen before.
    observation, reset = timed(**start)
    policy, played, over = env.unwrapped.suite.solution(task, seed), [], False
    while not over:
        snapshot, action = env.unwrapped.snapshot(), str(policy(observation))
        began, result = time.perf_counter(), env.step(action)
        played.append((snapshot, observation, action, result[:4], time.perf_counter() - began))
        observation, over = result[0], result[2] or result[3]
    costs, exact = [], True
    for snapshot, before, action, after, _ in played[1:]:
        restored, seconds = timed(options={"snapshot": snapshot})
        exact &= restored == before and env.step(action)[:4] == after
        costs.append(seconds / reset)
    replays = [1 + sum(step[-1] for step in played[:n]) / reset for n in range(1, len(played))]
    return {"task": task, "exact": exact, "resets": costs, "replays": replays}


@app.command()
def restore(
    application: Annotated[str, typer.Argument(help="sandbox, or a bundled application.")],
    every: Annotated[int, typer.Option(help="Play one template in this many.")] = 8,
    first: int = 0,
    seed: int = 1_000_000,
) -> None:
    gym.register_envs(awg_env)
    own: dict[str, Any] = {} if application == "sandbox" else {"app": application}
    with gym.make("AutoWeb-App-v0" if own else "AutoWeb-Sandbox-v1", **own) as env:
        rows = []
        for task in env.unwrapped.suite.task_ids[first::every]:  # type: ignore[attr-defined]
            rows.append(row := _restores(env, task, seed))
            typer.echo(
                f"{task} exact={row['exact']} " + " ".join(f"{c:.1f}" for c in row["resets"])
            )
    typer.echo(f"{sum(row['exact'] for row in rows)} of {len(rows)} episodes were exact.")
    for name, key in (("Restoring", "resets"), ("Playing the steps", "replays")):
        costs = [cost for row in rows for cost in row[key]]
        typer.echo(
            f"{name}, in resets: median {median(costs):.1f}, mean {mean(costs):.1f}, most "
            f"{max(costs):.1f}. {sum(cost <= 2 for cost in costs)} of {len(costs)} take 2 or less."
        )


@app.command()
def shared(
    policy: str,
    application: str,
    tasks: Annotated[str, typer.Option(help="One group is sampled for each.")],
    start: str = "near",
    max_steps: int = 6,
    seed: int = 4_000_000,
) -> None:
    env = EnvSpec("AutoWeb-App-v0", {"app": application, "start": start, "max_steps": max_steps})
    jobs = [Job(task, seed, attempt=n) for task in tasks.split(",") for n in range(TRIES)]
    options = PolicyOptions(temperature=1.0, max_new_tokens=40)
    groups = defaultdict(list)
    for episode in rollout(env, policy, jobs, execution=Execution(TRIES), options=options):
        groups[episode.task_id].append(episode)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for task, group in groups.items():
        tries = [tuple(step.action for step in episode.steps) for episode in group]
        counts = {
            "steps": sum(map(len, tries)),
            "distinct": len({each[: n + 1] for each in tries for n in range(len(each))}),
            "tries": len(tries),
            "branches": len(set(tries)),
        }
        won = sum(bool(episode.success) for episode in group)
        typer.echo(f"{task}: {won} won, {counts}")
        # A group whose tries all win, or all lose, teaches nothing.
        for kind in ["All groups"] + ["Mixed groups"] * (0 < won < len(group)):
            totals[kind].update(counts)
    for kind, total in totals.items():
        # At best a branch costs one restore, and that, like a reset, about as much as a step.
        gain = (total["steps"] + total["tries"]) / (total["distinct"] + total["branches"])
        share = 1 - total["distinct"] / total["steps"]
        typer.echo(f"{kind}: {share:.0%} of {total['steps']} steps shared, a gain of {gain:.2f}x.")


if __name__ == "__main__":
    app()
