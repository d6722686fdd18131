"""One self-contained page that steps through a run's episodes."""

import base64
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, get_args

from markupsafe import Markup

from awg_agents.evaluate.folder import Run
from awg_agents.report.formats import assets, template
from awg_agents.support.storage import writing
from awg_agents.trajectory import TOKEN_FIELDS, Episode, Outcome
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, write_atomic

MAX_PAGE_BYTES = 300 * 2**20

_OPENING_CHARS = 110  # Every report of one kind starts with the same text, at least this long.


def write_viewer(
    folder: PathLike,
    out: PathLike,
    *,
    tasks: Collection[str] = (),
    outcome: Outcome | None = None,
    screenshots: bool = True,
) -> int:
    """Write the page for a run, finished or not, and return the number of episodes on it."""
    if outcome not in (None, *get_args(Outcome)):
        raise unknown_name("outcome", outcome, get_args(Outcome))
    run = Run(folder)
    index: list[dict[str, Any]] = []
    details: list[Markup] = []
    known: dict[str, None] = {}
    size = 0
    for episode, expected in _episodes(run, screenshots):
        known[episode.task_id] = None
        wanted = not tasks or episode.task_id in tasks
        if not wanted or outcome not in (None, episode.outcome):
            continue
        index.append(_index_row(episode))
        details.append(_embed(_details(episode, expected)))
        size += len(details[-1])
        if size > MAX_PAGE_BYTES:
            raise ConfigError(
                f"The page would be over {MAX_PAGE_BYTES // 2**20} MiB, too much for a browser. "
                "Choose episodes with --tasks or --outcome, or use --no-screenshots."
            )
    if not known:
        raise ConfigError(f"{run.folder} holds no episodes.")
    if missing := [task for task in tasks if task not in known]:
        raise unknown_name("task of this run", missing[0], known)
    if not index:
        raise ConfigError(f"No chosen episode of {run.folder} has the outcome {outcome!r}.")
    page = template("viewer.html").render(
        name=run.folder.resolve().name,
        record=run.record,
        finished=run.summary() is not None,
        selection=bool(tasks or outcome),
        index=_embed(index),
        details=details,
        **assets("viewer", script=True),
    )
    write_page(Path(out), page)
    return len(index)


def write_page(path: Path, text: str) -> None:
    """Write a report. Only an earlier one of its kind, known by how it opens, is replaced."""
    with writing(path):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as old:
                if old.read(_OPENING_CHARS) not in ("", text[:_OPENING_CHARS]):
                    raise ConfigError(
                        f"{path} exists, and is no such report. Choose another --out."
                    )
        write_atomic(path, text)


def _episodes(run: Run, screenshots: bool) -> Iterator[tuple[Episode, Any]]:
    """Each episode, with the recorded actions if it is a step of an offline benchmark."""
    if "env_id" in run.record.protocol:
        return ((episode, None) for episode in run.episodes(screenshots=screenshots))
    return ((Episode.from_record(row, where), row.get("expected")) for where, row in run.records())


def _index_row(episode: Episode) -> dict[str, Any]:
    return {
        "task": episode.task_id,
        "seed": str(episode.seed),  # JavaScript would round a large one.
        "attempt": episode.attempt,
        "outcome": episode.outcome,
        "steps": len(episode.steps),
        "goal": episode.steps[0].observation.get("task", "")[:300] if episode.steps else "",
    }


def _details(episode: Episode, expected: object) -> dict[str, Any]:
    record = episode.to_record()
    for stored, step in zip(record["steps"], episode.steps, strict=True):
        stored["screenshot"] = base64.b64encode(step.screenshot or b"").decode()
        stored["tools"] = [str(tool.get("function", tool).get("name")) for tool in step.tools]
        for tokens in TOKEN_FIELDS:
            stored.pop(tokens, None)
    record["final_screenshot"] = base64.b64encode(episode.final_screenshot or b"").decode()
    return record | {"expected": expected, "reward": f"{episode.reward:g}"}


def _embed(value: object) -> Markup:
    """JSON for a script element. Without a `<` in it, nothing can end that element."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))
