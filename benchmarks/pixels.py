"""Whether the scripted solutions still win when they are played through the pixel actions.

python -m benchmarks.pixels miniwob --episodes 5 --out runs/pixels
python -m benchmarks.pixels sandbox --out runs/pixels
python -m benchmarks.pixels app --app trac --dialect ui-tars --out runs/pixels

A problem that is lost in pixels is played again with ids, and counts only if that wins it. So the
share is exact if ids win all that pixels win. Repeating a command resumes it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from awg_agents.evaluate import Plan, Run, evaluate
from awg_agents.rollout import EnvSpec, Execution
from awg_env.registration import find_suite

TARGET = 0.95


def compare(
    env: EnvSpec, out: Path, plan: Plan, dialect: str | None = None, num_envs: int = 2
) -> tuple[int, list[str]]:
    """How many problems are won in pixels, and which are won with ids alone."""
    execution = Execution(num_envs=num_envs)
    pixels = {"dialect": dialect} if dialect else {"action_set": "pixels"}
    converted, folder = replace(env, kwargs={**env.kwargs, **pixels}), out / (dialect or "pixels")
    won = evaluate(converted, "solver", folder, plan, execution=execution, retry_unscored=True)
    lost = []
    for task, seed, _ in sorted(each.key for each in Run(folder).episodes() if not each.success):
        original = replace(env, kwargs={**env.kwargs, "task": task})
        if evaluate(original, "solver", out / "ids" / f"{task}-{seed}", Plan(1, seed))["successes"]:
            lost.append(f"{task}, seed {seed}")
    return won["successes"], lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--app")
    parser.add_argument("--task", nargs="+")
    parser.add_argument("--dialect")
    parser.add_argument("--episodes", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chosen = {name: value for name in ("app", "task") if (value := getattr(given, name))}
    env, out = EnvSpec(find_suite(given.suite), chosen), given.out / (given.app or given.suite)
    won, lost = compare(env, out, Plan(given.episodes, given.seed), given.dialect)
    share = won / (won + len(lost) or 1)
    print(f"Scripted, in pixels: {won} of the {won + len(lost)} that ids win ({share:.1%})")
    print(*(f"Lost: {problem}" for problem in lost), sep="\n")
    raise SystemExit(share < TARGET)


if __name__ == "__main__":
    main()
