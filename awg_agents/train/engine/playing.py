"""What the stages that play in an environment all need to know of their episodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from awg_agents.models.prefill import shared_length
from awg_agents.train.engine.reporting import say
from awg_agents.trajectory import Episode
from awg_env.tasks import Suite


def success_by_task(episodes: Iterable[Episode]) -> dict[str, float]:
    """The share of each task's scored episodes that succeeded."""
    outcomes: defaultdict[str, list[bool]] = defaultdict(list)
    for episode in episodes:
        if episode.success is not None:
            outcomes[episode.task_id].append(episode.success)
    return {task: fmean(outcomes[task]) for task in sorted(outcomes)}


def tokens_played(episodes: Iterable[Episode]) -> int:
    """The tokens read and written, with each common prefix counted once, as a cache would read it.

    A step without token ids counts in full.
    """
    steps = [step for episode in episodes for step in episode.steps]
    texts = sorted(step.prompt_ids + step.completion_ids for step in steps)
    distinct = sum(len(text) - shared_length(last, text) for last, text in pairwise([(), *texts]))
    bare = (step for step in steps if not step.prompt_ids)
    return distinct + sum((s.prompt_tokens or 0) + (s.completion_tokens or 0) for s in bare)


def warn_if_tries_interfere(suite: Suite, stage: str) -> None:
    if not suite.can_restore and any(map(suite.locks, suite.task_ids)):
        say(
            f"{stage}: these sites keep what each try does to them, so a try can pass on an "
            f"earlier one's work. Set {stage}.env_args.reset_hook to restore them between tries."
        )
