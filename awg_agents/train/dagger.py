"""DAgger: the model plays, and learns what an expert would have done in the states it reached."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from awg_agents.data import Example
from awg_agents.data.demos import example_of_step, origin_of
from awg_agents.data.example import Origin
from awg_agents.data.identity import fingerprint
from awg_agents.evaluate import Run
from awg_agents.policies.base import declared
from awg_agents.policies.loading import load_policy
from awg_agents.rollout.calling import PolicyCaller, PolicyFailed
from awg_agents.support import concurrency
from awg_agents.support.storage import AppendLog
from awg_agents.support.terminal import progress
from awg_agents.train.config import Dagger, TrainConfig
from awg_agents.train.rounds import train_in_rounds
from awg_agents.trajectory import Episode
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action
from awg_env.errors import AwgError
from awg_env.observation.fields import Observation

Labels = list[str | None]
"""The expert's reply at each step of an episode, or None where it had no action."""


def run(config: TrainConfig, settings: Dagger, start: str, folder: Path) -> dict[str, Any]:
    """Train in rounds, each on the labelled states of all rounds so far, the newest first."""
    env = settings.environment()
    options = settings.expert_options.in_env(env.make().settings, env.suite)
    load_expert = functools.partial(load_policy, settings.expert, options)
    # Loaded now, so that a mistyped expert does not wait for a round of play.
    origin = origin_of(settings.expert, declared(load_expert()).scripted)

    def choose(played: list[Run], caps: Mapping[str, int]) -> tuple[list[Example], Counter[str]]:
        timeout = settings.execution().policy_timeout
        labelled = [
            pair
            for each in reversed(played)
            for pair in _label(each, lambda: PolicyCaller(load_expert(), timeout), settings)
        ]
        return keep_corrections(labelled, caps, settings.agreed, origin, settings.expert)

    return train_in_rounds(config, settings, start, folder, choose)


def _label(
    played: Run, new_expert: Callable[[], PolicyCaller], settings: Dagger
) -> Iterator[tuple[Episode, Labels]]:
    """A round's episodes with their labels, which are stored as they come and never asked twice."""
    log = AppendLog(played.folder.with_name("labels.jsonl"))
    log.prepare()
    labels = {tuple(record["episode"]): record["labels"] for _, record in log}
    episodes = sorted(played.episodes(), key=lambda episode: episode.key)
    waiting = [episode for episode in episodes if episode.key not in labels]
    failures: list[str] = []

    async def label_all(expert: PolicyCaller) -> None:
        async def label(episode: Episode) -> None:
            labels[episode.key] = await ask_expert(expert, episode, failures)
            if any(labels[episode.key]):
                log.append({"version": 1, "episode": episode.key, "labels": labels[episode.key]})
            advance()

        try:
            await concurrency.for_each(waiting, label, settings.concurrency)
        finally:
            await expert.close()

    if waiting:
        with progress("Labelling", len(waiting)) as advance:
            concurrency.run(label_all(new_expert()))
    if not any(map(any, labels.values())):
        cause = failures[0] if failures else "Its replies held no action."
        raise AwgError(f"The expert {settings.expert} could label no state. {cause}")
    return ((episode, labels[episode.key]) for episode in episodes)


async def ask_expert(expert: PolicyCaller, episode: Episode, failures: list[str]) -> Labels:
    """Show the expert each observation in turn. The history in it is the model's, not its own."""
    labels: Labels = []
    own = None
    for step in episode.steps:
        try:
            own = own or await expert.for_episode(*episode.key)
            reply = (await own.ask(cast("Observation", dict(step.observation)))).text
        except PolicyFailed as failure:
            failures.append(str(failure))
            reply = ""
        # Where the model typed a password, the expert's reply may hold it too.
        labels.append(reply if read_action(reply, WIDEST_SET) and not step.masked else None)
    return labels


def keep_corrections(
    labelled: Iterable[tuple[Episode, Labels]],
    caps: Mapping[str, int],
    agreed: float,
    origin: Origin,
    author: str,
) -> tuple[list[Example], Counter[str]]:
    """The states where model and expert differ, and `agreed` others for each, up to a task's cap.

    Those others keep the model from unlearning what it did right. Earlier episodes go first.
    """
    counts: Counter[str] = Counter()
    differing: defaultdict[str, list[Example]] = defaultdict(list)
    agreeing: defaultdict[str, list[Example]] = defaultdict(list)
    seen: set[str] = set()
    for episode, labels in labelled:
        for number, (step, label) in enumerate(zip(episode.steps, labels, strict=True)):
            if label is None:
                counts["unlabelled_steps"] += 1
                continue
            action = str(read_action(label, WIDEST_SET))
            example = example_of_step(episode, number, origin, author, label=(action, label))
            same = action == step.action
            counts["agreements" if same else "disagreements"] += 1
            if (identity := fingerprint(example)) not in seen:
                seen.add(identity)
                (agreeing if same else differing)[episode.task_id].append(example)
    kept: list[Example] = []
    for task in sorted(differing):
        wrong = differing[task][: max(1, int(caps[task] / (1 + agreed)))]
        kept += wrong + agreeing[task][: int(agreed * len(wrong))]
    counts["steps_kept"] = len(kept)
    return kept, counts
