"""`python -m benchmarks.miniwob_results`: the tables of what `benchmarks/miniwob.sh` has run."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

from awg_agents.data import read_examples
from awg_agents.data.identity import digest, ids_in, rename
from awg_agents.evaluate import Run
from awg_agents.report.statistics import Rate, paired_by_task
from awg_agents.trajectory import Episode

RESULTS = Path("benchmarks/results/miniwob")
WORK = Path("runs/miniwob")
STAGES = ("after-sft", "after-dpo", "final")
_LAYOUT = re.compile(r" at=-?\d+,-?\d+")


def problem(observation: Mapping[str, str]) -> str:
    """Equal for first pages that differ only in their ids, and the elements' places and order."""
    html = observation["html"]
    bare = _LAYOUT.sub("", rename(html, dict.fromkeys(ids_in(html), "")))
    return digest(observation["task"], *sorted(part.strip(" >") for part in bare.split("<")))


def _row(label: str, episodes: Iterable[Episode]) -> None:
    outcomes = [episode.success for episode in episodes if episode.success is not None]
    rate = Rate(sum(outcomes), len(outcomes))
    low, high = (100 * share for share in rate.interval)
    print(f"| {label} | {len(outcomes):,} | {rate.value:.1%} | {low:.1f}–{high:.1f} |")


def main() -> None:
    print("| Run | Episodes | Success | 95% interval |\n|---|---:|---:|---:|")
    runs = {name: list(Run(RESULTS / name).episodes()) for name in ("random", *STAGES)}
    for name, episodes in runs.items():
        _row(name, episodes)
    shared = {episode.key for episode in runs[STAGES[0]]}
    _row("final, on the earlier stages' seeds", (e for e in runs["final"] if e.key in shared))

    # All that were collected, of which training drew a part.
    demos = read_examples(WORK / "data/demos.jsonl")
    known = {problem(example.observation) for example in demos if example.step == 0}
    whole = list(Run(WORK / "eval/final").episodes())  # An exported run has no observations.
    for label, wanted in ("a problem of training's", True), ("a new problem", False):
        chosen = (
            e for e in whole if e.steps and (problem(e.steps[0].observation) in known) == wanted
        )
        _row(f"final, on {label}", chosen)

    for before, after in pairwise(STAGES):
        pair, _ = paired_by_task(*({e.key: e.success for e in runs[n]} for n in (after, before)))
        low, high = (100 * share for share in pair.interval)
        print(f"{after} over {before}: {pair.difference:+.1%} ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    main()
