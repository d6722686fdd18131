"""The rounds' figures as Markdown tables and a chart."""

import operator
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.charts import OURS, PEER, figure, save
from benchmarks.speed.workload import APPLICATIONS, EPISODES, INFINITY, MINED, SANDBOX

Samples = dict[str, dict[str, list[float]]]
"""For each system, and each work on each target, the milliseconds of every round."""

SYSTEMS = {
    "ours": "awg-gym",
    "floor": "Bare browser",
    "farama": "Farama, tuned",
    "browsergym": "BrowserGym, tuned",
    "screenshot": "With a screenshot",
    "old rules": "Page rules 1",
}
SUITES = {
    **{
        suite: [name for name, each in APPLICATIONS.items() if each.env_id == env_id]
        for suite, env_id in {"Mined": MINED, "Sandbox": SANDBOX, "Infinity": INFINITY}.items()
    },
    "MiniWoB++": list(EPISODES),
}
_CHARTED = {"Trac and Kanboard": "Mined"} | {name: name for name in list(SUITES)[1:]}


def _means(samples: Samples, system: str, work: str, group: str) -> list[float]:
    """Each round's mean over those of a suite's targets that were played, or one target's own."""
    figures = samples.get(system, {})
    names = [name for name in SUITES.get(group, [group]) if f"{work} {name}" in figures]
    rounds = zip(*(figures[f"{work} {name}"] for name in names), strict=True)
    # Every step counts alike, and MiniWoB++'s episodes differ in length.
    weights = [len(EPISODES[name]) if name in EPISODES and work == "step" else 1 for name in names]
    return [statistics.fmean(each, weights) for each in rounds]


def tables(samples: Samples) -> str:
    """Medians of the rounds. A ratio is taken within each round."""

    def table(
        works: Iterable[str],
        groups: Iterable[str],
        systems: tuple[str, ...],
        comparisons: dict[str, tuple[str, Callable[[float, float], float], str]],
    ) -> str:
        head = ("Milliseconds", *(SYSTEMS[system] for system in systems), *comparisons)
        rows = [head, ("---", *["---:"] * (len(head) - 1))]
        for group, work in ((group, work) for group in groups for work in works):
            means = {system: _means(samples, system, work, group) for system in systems}
            compared = (
                _spread(list(map(compare, means[one], means[other])), "×" * (compare is over))
                for one, compare, other in comparisons.values()
            )
            if all(means.values()):
                times = (_spread(each, with_range=False) for each in means.values())
                rows.append((f"{group} {work}", *times, *compared))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"

    over, works = operator.truediv, ("step", "reset", "episode")
    main = ("ours", "floor", "browsergym")
    leads = {
        "Times the bare browser's": ("ours", over, "floor"),
        "Our lead over BrowserGym": ("browsergym", over, "ours"),
    }
    parts = (
        table(works, SUITES, main, leads),
        table(works[:2], APPLICATIONS, main, leads),
        table(works, SUITES, ("ours", "farama"), {"Our lead": ("farama", over, "ours")}),
        table(["walk"], SUITES, ("ours", "old rules"), {"Ratio": ("ours", over, "old rules")}),
        table(
            ["step"],
            SUITES,
            ("ours", "screenshot"),
            {"Added": ("screenshot", operator.sub, "ours")},
        ),
    )
    return "\n".join(parts)


def _spread(values: list[float], unit: str = "", with_range: bool = True) -> str:
    """The median and, if the rounds differ, their range."""
    if not values:
        return ""
    middle = statistics.median(values)
    digits = 2 if middle < 2 else 1 if middle < 20 else 0
    low, high = (f"{edge(values):,.{digits}f}" for edge in (min, max))
    return f"{middle:,.{digits}f}{unit}" + (
        f" ({low}–{high})" if with_range and low != high else ""
    )


def chart(samples: Samples, path: Path) -> None:
    picture, axes = figure(len(_CHARTED), sharey=True)
    systems = ("ours", "floor", "farama", "browsergym")
    for axis, (title, suite) in zip(axes, _CHARTED.items(), strict=True):
        medians = [statistics.median(_means(samples, s, "step", suite) or [0]) for s in systems]
        colours = [OURS if system == "ours" else PEER for system in systems]
        bars = axis.barh([SYSTEMS[system] for system in systems], medians, color=colours)
        axis.bar_label(bars, [f" {value:,.0f}" if value else " n/a" for value in medians])
        axis.set(title=f"{title} (ms a step)", xticks=[], xlim=(0, 1.35 * max(1, *medians)))
    axes[0].invert_yaxis()
    save(picture, path)
