"""Rejection sampling: play every task several times, and fine-tune on the successes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from awg_agents.data import Example
from awg_agents.data.demos import examples_from_episode
from awg_agents.data.identity import fingerprint
from awg_agents.evaluate import Run
from awg_agents.train.config import Rft, TrainConfig
from awg_agents.train.rounds import train_in_rounds
from awg_agents.trajectory import Episode
from awg_env.observation.history import futile_repeats, parse_history


def run(config: TrainConfig, settings: Rft, start: str, folder: Path) -> dict[str, Any]:
    """In each round, play with the latest model, and train on the successes of all rounds."""

    def choose(played: list[Run], caps: Mapping[str, int]) -> tuple[list[Example], Counter[str]]:
        shown = config.prompt.screenshots
        rounds = [list(each.episodes(screenshots=bool(shown))) for each in played]
        if settings.share == "failing":
            episodes = [episode for each in reversed(rounds) for episode in hardest_first(each)]
        else:
            episodes = shortest_first(episode for each in rounds for episode in each)
        return keep_successes(episodes, caps, "rft", shown)

    return train_in_rounds(config, settings, start, folder, choose)


def shortest_first(episodes: Iterable[Episode]) -> list[Episode]:
    return sorted(episodes, key=lambda episode: (len(episode.steps), episode.key))


def hardest_first(episodes: Iterable[Episode]) -> list[Episode]:
    """By how seldom their problem was solved, and within a problem the shortest first."""
    problems: defaultdict[tuple[str, int], list[Episode]] = defaultdict(list)
    for episode in shortest_first(episodes):
        problems[episode.task_id, episode.seed].append(episode)
    by_rate = sorted(problems.values(), key=lambda tries: fmean(bool(e.success) for e in tries))
    return [episode for tries in by_rate for episode in tries]


def keep_successes(
    episodes: Iterable[Episode], caps: Mapping[str, int], author: str, screenshots: int = 0
) -> tuple[list[Example], Counter[str]]:
    """The good steps of the successful episodes, and a count of all that was left out.

    A problem gives only its first success, and a task only the first steps that its cap allows.
    """
    counts: Counter[str] = Counter()
    successes: defaultdict[str, dict[int, Episode]] = defaultdict(dict)
    for episode in episodes:
        outcome = {True: "successes", False: "failures", None: "unscored"}[episode.success]
        counts[outcome] += 1
        if episode.success:
            successes[episode.task_id].setdefault(episode.seed, episode)
    kept: list[Example] = []
    seen: set[str] = set()
    for task in sorted(successes):
        room = caps[task]
        for episode in successes[task].values():
            examples = examples_from_episode(
                episode, origin="model", author=author, screenshots=screenshots
            )
            counts["errored_steps"] += len(episode.steps) - len(examples)
            for example in examples:
                if _was_futile(episode, example.step):
                    counts["futile_steps"] += 1
                elif (identity := fingerprint(example)) in seen:
                    counts["duplicate_steps"] += 1
                elif not room:
                    counts["steps_over_the_cap"] += 1
                else:
                    seen.add(identity)
                    kept.append(example)
                    room -= 1
    counts["steps_kept"] = len(kept)
    return kept, counts


def _was_futile(episode: Episode, step: int) -> bool:
    """Whether the step repeated an action to no effect. Imitating that would teach loops."""
    after = episode.steps[step + 1 : step + 2]
    return bool(after and futile_repeats(parse_history(after[0].observation["history"])))
