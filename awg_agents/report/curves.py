"""A training stage's logs as charts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from awg_agents.evaluate.folder import Run, natural_order
from awg_env.files import read_json, validate

_AXES = ("round", "eval_tokens", "step")
"""An entry is placed by the first of these that it has."""
_NOT_DRAWN = (*_AXES, "epoch")


class _Log(BaseModel):
    log: list[dict[str, Any]]


@dataclass
class Chart:
    """One figure over time: a line for each phase, or else a row of cells for each task."""

    title: str
    axis: str
    by_task: bool
    series: dict[str, dict[float, float]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def xs(self) -> list[float]:
        return sorted({x for points in self.series.values() for x in points})

    @property
    def ys(self) -> tuple[float, float]:
        """The bottom and the top of the plot."""
        values = [0, *(y for points in self.series.values() for y in points.values())]
        return min(values), max(values) if max(values) > min(values) else 1

    def paths(self) -> Iterator[tuple[str, str]]:
        """Each line as an SVG path in a box of 100 by 100. A lone point shows as a dot."""
        left, (low, high) = self.xs[0], self.ys
        across, down = 100 / (self.xs[-1] - left or 1), 100 / (high - low)
        for name, points in self.series.items():
            places = (
                f"{(x - left) * across:.2f} {(high - y) * down:.2f}" for x, y in points.items()
            )
            yield name, f"M{'L'.join(places)}h0"


def read_charts(stage: Path) -> list[Chart]:
    """A chart for every number that the stage logged. Those named `FIGURE/TASK` share one."""
    charts: dict[tuple[str, str, bool], Chart] = {}
    for part, entry in _entries(stage):
        finite = {k: v for k, v in entry.items() if isinstance(v, int | float) and math.isfinite(v)}
        if axis := next((name for name in _AXES if name in finite), None):
            for name in (name for name in finite if name not in _NOT_DRAWN):
                title, _, task = name.partition("/")
                key = (title, axis, bool(task))
                chart = charts.setdefault(key, Chart(*key))
                chart.series[task or part][finite[axis]] = finite[name]
    first = ("success", "eval_success", "reward", "loss")
    return sorted(charts.values(), key=lambda chart: (*first, chart.title).index(chart.title))


def _entries(stage: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for folder in sorted(stage.glob("round-*/episodes"), key=natural_order):
        if summary := Run(folder).summary():
            rates = {f"success/{k}": row["success_rate"] for k, row in summary["per_task"].items()}
            number = int(folder.parent.name.removeprefix("round-"))
            yield "", {"round": number, "success": summary["success_rate"], **rates}
    for file in (*stage.glob("log.json"), *sorted(stage.glob("*/log.json"), key=natural_order)):
        part = "".join(file.relative_to(stage).parts[:-1])
        yield from ((part, entry) for entry in validate(_Log, read_json(file), file).log)
