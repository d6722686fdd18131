"""One self-contained page of episodes: of a run, of two side by side, or of a training stage."""

import base64
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

from markupsafe import Markup
from pydantic import BaseModel

from awg_agents.evaluate.folder import Run, natural_order
from awg_agents.report.curves import read_charts
from awg_agents.report.formats import assets, template
from awg_agents.report.statistics import paired_by_task
from awg_agents.support.storage import AppendLog, differences, writing
from awg_agents.trajectory import TOKEN_FIELDS, Episode, Outcome
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, validate, write_atomic

MAX_PAGE_BYTES = 300 * 2**20

_OPENING_CHARS = 110  # Every report of one kind starts with the same text, at least this long.


class _Try(NamedTuple):
    """An episode on the page. Those with one `round`, task and seed stand side by side."""

    episode: Episode
    label: str = ""
    round: str = ""
    advantages: list[float] | None = None
    expected: list[str] | None = None


class _StoredGroup(BaseModel):
    episodes: list[dict[str, Any]]
    advantages: list[list[float] | None]


def write_viewer(
    folder: PathLike,
    out: PathLike,
    *,
    against: PathLike | None = None,
    tasks: Collection[str] = (),
    outcome: Outcome | None = None,
    rounds: Collection[str | int] = (),
    screenshots: bool = True,
) -> int:
    """Write the page, and return the number of episodes on it.

    Args:
        folder: A run or a training stage, finished or not.
        out: The HTML file. Only an earlier such page is replaced.
        against: A second run, to stand beside the first.
        tasks: Only these.
        outcome: Only episodes that ended so, with those that stand beside them.
        rounds: Only these rounds of a stage. By default as many as fit, evenly spaced.
        screenshots: Embed those that were kept.
    """
    if outcome not in (None, *get_args(Outcome)):
        raise unknown_name("outcome", outcome, get_args(Outcome))
    folder = Path(folder)
    page: dict[str, Any] = {"name": folder.resolve().name, "runs": [], "charts": [], "paired": None}
    page["thinned"] = False
    if against is None and (folder / "stage.json").exists():
        chosen, page["thinned"] = _rounds(folder, rounds, thin=not tasks)
        page["charts"], tries = read_charts(folder), _of_rounds(chosen, screenshots)
    elif stages := sorted(str(file.parent) for file in folder.glob("*/stage.json")):
        raise ConfigError(f"{folder} holds training stages. Name one: {', '.join(stages)}.")
    elif rounds:
        raise ConfigError("--rounds is for the folder of one training stage.")
    else:
        runs = [Run(each) for each in (folder, against) if each is not None]
        page["runs"], tries = runs, _of_runs(runs, screenshots)
        if against is not None:
            outcomes = ({each.key: each.success for each in run.episodes()} for run in runs)
            settings = (run.record.model_dump(include={"protocol", "policy"}) for run in runs)
            page |= {"paired": paired_by_task(*outcomes), "settings": differences(*settings)}
            page["name"] += f" and {Path(against).resolve().name}"
    groups = _grouped(tries, tasks, outcome, kept_apart=bool(page["runs"]))
    if not (groups or page["charts"]):
        wanted = f" with the outcome {outcome!r}" if outcome else ""
        raise ConfigError(f"{folder} holds no episodes{wanted}.")
    html = template("viewer.html").render(
        **page,
        selection=bool(tasks or outcome or rounds),
        index=_embed([row for row, _ in groups]),
        details=[details for _, details in groups],
        **assets("viewer", script=True),
    )
    write_page(Path(out), html)
    return sum(len(details) for _, details in groups)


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


def _of_runs(runs: list[Run], screenshots: bool) -> Iterator[_Try]:
    for letter, run in zip("AB", runs, strict=False):
        label = f"{letter}: {run.folder.resolve().name}"
        # An offline benchmark's steps also hold what was expected.
        offline = () if "env_id" in run.record.protocol else run.records()
        expected = {
            (row.get("task_id"), row.get("seed")): row.get("expected") for _, row in offline
        }
        for episode in run.episodes(screenshots=screenshots):
            yield _Try(episode, label, expected=expected.get(episode.key[:2]))


def _rounds(stage: Path, wanted: Collection[str | int], thin: bool) -> tuple[dict[str, Path], bool]:
    """Each round's file of groups or its run, and whether some were left out for their size."""
    places = {path.stem: path for path in stage.glob("rollouts/round-*.jsonl")}
    places |= {path.parents[1].name: path for path in stage.glob("round-*/episodes/episodes.jsonl")}
    found = {
        name.removeprefix("round-"): places[name] for name in sorted(places, key=natural_order)
    }
    if missing := [number for number in map(str, wanted) if number not in found]:
        raise unknown_name("round that is kept", missing[0], found)
    size = sum(path.stat().st_size for path in found.values())
    stride = 1 + 3 * size // (2 * MAX_PAGE_BYTES) if thin and not wanted else 1
    return {str(n): found[str(n)] for n in wanted or list(found)[::-stride]}, stride > 1


def _of_rounds(rounds: dict[str, Path], screenshots: bool) -> Iterator[_Try]:
    for number, file in rounds.items():
        if file.name == "episodes.jsonl":
            played = Run(file.parent).episodes(screenshots=screenshots)
            yield from (_Try(each, f"try {each.attempt + 1}", number) for each in played)
            continue
        for where, stored in AppendLog(file):
            group = validate(_StoredGroup, stored, where)
            for record, advantages in zip(group.episodes, group.advantages, strict=False):
                episode = Episode.from_record(record, where)
                yield _Try(episode, f"try {episode.attempt + 1}", number, advantages)


def _grouped(
    tries: Iterable[_Try], tasks: Collection[str], outcome: Outcome | None, kept_apart: bool
) -> list[tuple[dict[str, Any], list[Markup]]]:
    """Each row of the page's list, with its episodes. A run's attempts are `kept_apart`."""
    groups: dict[object, tuple[dict[str, Any], list[Markup]]] = {}
    known: dict[str, None] = {}
    size = 0
    for each in tries:
        episode = each.episode
        known[episode.task_id] = None
        if tasks and episode.task_id not in tasks:
            continue
        key = (each.round, episode.task_id, episode.seed, episode.attempt * kept_apart)
        row, details = groups.setdefault(key, (_index_row(each, key[3]), []))
        row["outcomes"].append(episode.outcome)
        details.append(_embed(_details(each)))
        size += len(details[-1]) * (outcome in (None, episode.outcome))
        if size > MAX_PAGE_BYTES:
            raise ConfigError(
                f"The page would be over {MAX_PAGE_BYTES // 2**20} MiB, too much for a browser. "
                "Choose episodes with --tasks, --outcome or --rounds, or use --no-screenshots."
            )
    if missing := [task for task in tasks if task not in known]:
        raise unknown_name("task of this run", missing[0], known)
    return [group for group in groups.values() if outcome in (None, *group[0]["outcomes"])]


def _index_row(first: _Try, attempt: int) -> dict[str, Any]:
    episode = first.episode
    return {
        "round": first.round,
        "task": episode.task_id,
        "seed": str(episode.seed),  # JavaScript would round a large one.
        "attempt": attempt,
        "outcomes": [],
        "steps": len(episode.steps),
        "goal": episode.steps[0].observation.get("task", "")[:300] if episode.steps else "",
    }


def _details(shown: _Try) -> dict[str, Any]:
    episode = shown.episode
    record = episode.to_record()
    for stored, step in zip(record["steps"], episode.steps, strict=True):
        stored |= dict.fromkeys(TOKEN_FIELDS, ())
        stored["screenshot"] = base64.b64encode(step.screenshot or b"").decode()
        stored["tools"] = [str(tool.get("function", tool).get("name")) for tool in step.tools]
    record["final_screenshot"] = base64.b64encode(episode.final_screenshot or b"").decode()
    record |= {"label": shown.label, "advantages": shown.advantages, "expected": shown.expected}
    return record | {"outcome": episode.outcome, "reward": f"{episode.reward:.4g}"}


def _embed(value: object) -> Markup:
    """JSON for a script element. Without a `<` in it, nothing can end that element."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))
