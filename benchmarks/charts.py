"""One look for the charts in the docs."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from awg_agents.report.statistics import Rate

OURS, SECOND, PEER = "#1f6feb", "#d9730d", "#9aa4b1"


def figure(panels: int, **sharing: Any) -> tuple[Figure, Any]:
    matplotlib.rcParams.update({"font.size": 9, "axes.titlesize": 9, "svg.hashsalt": "awg"})
    picture = Figure(figsize=(9, 2.4), layout="constrained")
    axes = picture.subplots(1, panels, squeeze=False, **sharing)[0]
    for axis in axes:
        axis.spines[["top", "right"]].set_visible(False)
    return picture, axes


def percents(rate: Rate) -> tuple[float, float, float]:
    """A rate, and the ends of its interval."""
    return 100 * rate.value, 100 * rate.interval[0], 100 * rate.interval[1]


def point(axis: Any, place: float, rate: Rate, colour: str, label: str | None) -> None:
    value, low, high = percents(rate)
    error = [[value - low], [high - value]]
    axis.errorbar(place, value, error, fmt="o", color=colour, capsize=3, label=label)


def save(picture: Figure, path: Path) -> None:
    picture.savefig(path, metadata={"Date": None})
