"""What the commands that run a policy share: the run's folder, and its scores on the terminal."""

import re
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import starmap
from pathlib import Path
from typing import Any

import typer

from awg_agents.support.terminal import print_table, say, warn

_MAX_TASK_ROWS = 130


@contextmanager
def run_folder(out: Path | None, name: str) -> Iterator[Path]:
    """Gives `out`, or else a new folder under runs/, and says how to resume after Ctrl-C."""
    slug = re.sub(r"[^\w.]+", "-", name)[:100].strip("-")
    folder = out or Path("runs", f"{slug}-{time.strftime('%Y%m%d-%H%M%S')}")
    try:
        yield folder
    except KeyboardInterrupt:
        addition = "" if out else f" with --out {shlex.quote(str(folder))}"
        say(f"Interrupted. To finish the run, repeat the command{addition}.", stderr=True)
        raise typer.Exit(130) from None


def print_scores(summary: Mapping[str, Any], title: str) -> None:
    """A table by task and by group, then the headline and what went wrong."""
    per_task = summary["per_task"] if len(summary["per_task"]) <= _MAX_TASK_ROWS else {}
    per_group = {f"all of {name}": row for name, row in summary["per_group"].items()}
    sections = (starmap(_row, rows.items()) for rows in (per_task, per_group, {"all": summary}))
    print_table(("Task", "Success", "Episodes", "Unscored"), *sections)
    say(
        f"\n{title}: {summary['success_rate']:.1%} ± {summary['stderr']:.1%} (standard error) "
        f"over {summary['episodes']} episodes, {summary['unscored']} unscored",
        style="bold",
    )
    reasons = sorted(summary["stop_reasons"].items(), key=lambda item: -item[1])
    say("Ended by: " + ", ".join(f"{reason} {count}" for reason, count in reasons))
    if unscored := summary["unscored"]:
        best = (summary["successes"] + unscored) / summary["episodes"]
        warn(
            f"{unscored} of {summary['episodes']} episodes could not be scored, and count as not "
            f"solved. Were they scored, the rate could be up to {best:.1%}. The commonest causes:"
        )
    for problem, count in summary["problems"].items():
        warn(f"{count} × {problem}")


def _row(name: str, row: Mapping[str, Any]) -> tuple[str, ...]:
    return name, f"{row['success_rate']:.1%}", str(row["episodes"]), str(row["unscored"] or "")
