"""Each round's groups of tries, kept for `awg view` within a bound on disk."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from awg_agents.support.storage import write_lines
from awg_agents.trajectory import Episode


def keep_round(
    folder: Path,
    number: int,
    groups: Iterable[Sequence[Episode]],
    advantages: Mapping[int, float],
    megabytes: float,
) -> None:
    """Store a round, and thin out the others evenly until all fit. The newest goes last.

    `advantages` has those of the steps that were trained on, by each step's `id`.
    """
    if megabytes:
        lines = (_line(number, group, advantages) for group in groups)
        write_lines(folder / f"round-{number}.jsonl", lines)
    files = {int(file.stem.partition("-")[2]): file for file in folder.glob("round-*.jsonl")}
    for later in [n for n in files if n > number]:  # Played before a kill, and since undone.
        files.pop(later).unlink()
    size = sum(file.stat().st_size for file in files.values())
    while size > megabytes * 1e6:
        kept = sorted(files)
        gaps = {
            n: after - before for before, n, after in zip(kept, kept[1:], kept[2:], strict=False)
        }
        dropped = files.pop(min(gaps, key=gaps.__getitem__, default=kept[0]))
        size -= dropped.stat().st_size
        dropped.unlink()


def _line(number: int, group: Sequence[Episode], given: Mapping[int, float]) -> str:
    episodes, advantages = [], []
    for episode in group:
        bare = (
            replace(step, messages=(), prompt_ids=(), completion_ids=(), logprobs=())
            for step in episode.steps
        )
        episodes.append(replace(episode, steps=tuple(bare)).to_record())
        own = [given.get(id(step)) for step in episode.steps]
        advantages.append(own if own and None not in own else None)
    problem = {"round": number, "task_id": group[0].task_id, "seed": group[0].seed}
    return json.dumps({"version": 1, **problem, "episodes": episodes, "advantages": advantages})
