"""`python -m benchmarks.from_reward`: the table and the chart of learning from reward alone."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from awg_agents.evaluate import Run
from awg_agents.report.statistics import Rate
from awg_env.files import read_json
from benchmarks.charts import OURS, PEER, SECOND, figure, percents, point, save

RESULTS = Path("benchmarks/results/from-reward")
METHODS = {"rft": ("Rejection sampling", SECOND), "rl": ("GRPO", OURS)}


def _rate(name: str) -> Rate:
    summary = Run(RESULTS / name).summary() or {}
    return Rate(summary["successes"], summary["episodes"])


def _rounds(name: str) -> Iterator[tuple[int, dict[str, float]]]:
    """The tokens spent by the end of each round, and the success of the tasks played in it."""
    entry: dict[str, Any]
    for entry in read_json(RESULTS / f"{name}-training.json")["rounds"]:
        if "spent" in entry:
            yield entry["spent"], entry["success_by_task"]
        else:
            keys = (key for key in entry if key.startswith("success/"))
            yield entry["tokens"], {key.removeprefix("success/"): entry[key] for key in keys}


def _curve(name: str) -> tuple[list[int], list[float]]:
    """The mean over the tasks played so far of each one's latest success, as a round begins."""
    latest: dict[str, float] = {}
    tokens, means = [0], []
    for spent, rates in _rounds(name):
        latest |= rates
        tokens.append(spent)
        means.append(100 * fmean(latest.values()))
    return tokens, means


def main() -> None:
    picture, (training, scored) = figure(2, sharex=True, sharey=True)
    start = _rate("start")
    print("| Model | Tokens | Success | 95% interval | Gain |\n|---|---:|---:|---:|---:|")

    def show(label: str, tokens: int, rate: Rate, colour: str) -> None:
        value, low, high = percents(rate)
        gain = f"{value - 100 * start.value:+.1f}" if tokens else ""
        print(f"| {label} | {tokens:,} | {value:.1f}% | {low:.1f}–{high:.1f} | {gain} |")
        point(scored, tokens, rate, colour, f"{label}: {value:.1f}")

    show("The demo's SFT model", 0, start, PEER)
    for name, (label, colour) in METHODS.items():
        if (RESULTS / name).exists():
            tokens, means = _curve(name)
            training.plot(tokens[:-1], means, ".-", color=colour)
            show(label, tokens[-1], _rate(name), colour)
    training.set(title="While training: sampled, by each task's latest round", ylim=(0, 100))
    training.set(xlabel="Tokens played and trained on", ylabel="Success (%)")
    scored.set(title="On fresh seeds: greedy, with 95% intervals", xlabel=training.get_xlabel())
    training.xaxis.set_major_formatter(lambda tokens, _: f"{tokens / 1000:.0f}k")
    scored.legend(loc="lower right", frameon=False)
    save(picture, Path("docs/images/from-reward.svg"))


if __name__ == "__main__":
    main()
