"""Curriculum SFT: simple data, then complex data, with the loss on the answer alone."""

from collections import Counter
from itertools import compress
from pathlib import Path
from statistics import mode
from typing import Any

from awg_agents.data import Example
from awg_agents.data.example import smallest_action_set
from awg_agents.prompt import PromptRecord
from awg_agents.support.storage import write_json
from awg_agents.support.terminal import progress
from awg_agents.train.config import MODEL, Phase, Sft, TrainConfig
from awg_agents.train.curriculum import (
    LEAST_WEIGHT,
    ExampleEncoder,
    Pool,
    arrange,
    training_examples,
    whole_tasks,
)
from awg_agents.train.fitting import counted, fit, say, score
from awg_agents.train.packing import Item
from awg_env.actions import ACTION_SETS
from awg_env.errors import ConfigError
from awg_env.files import parse_json, read_json, validate
from awg_env.observation.history import has_memory

_SETTINGS = "An example's location.settings"


def run(config: TrainConfig, settings: Sft, start: str, folder: Path) -> dict[str, Any]:
    """Train each phase on its share of the examples, starting from the phase before it."""
    examples = list(training_examples(settings.data))
    phases = _phases_with_data(settings, examples)
    config = config.model_copy(update={"prompt": _needing(config.prompt, examples)})
    encoder = ExampleEncoder(config, start)
    pools: dict[frozenset[str], Pool] = {}
    reports = []
    for number, phase in phases.items():
        here = folder / f"phase-{number}"
        out = folder / MODEL if number == max(phases) else here / MODEL
        if (stages := frozenset(phase.stages)) not in pools:
            pools[stages] = Pool((e for e in examples if e.stage in stages), encoder, config.seed)
        pool = pools[stages]

        weights = dict.fromkeys(pool.tasks, 1.0) if phase.share == "equal" else None
        if phase.share == "failing":
            rates = _failure_rates(config, settings, pool, start, here / "failures.json")
            weights = {task: rate + LEAST_WEIGHT for task, rate in rates.items()}
        episodes, per_task = _draw(pool, phase.tokens, weights, settings.micro_batch_size)
        epochs = 1 if phase.tokens else settings.epochs
        items = arrange(episodes, settings.micro_batch_size, epochs, config.seed + number)
        if not items:
            raise ConfigError(
                f"Phase {number} has no example left ({counted(encoder.dropped)}). "
                "Raise prompt.max_tokens, or check the data."
            )

        own = phase.model_dump(include={"learning_rate", "schedule"}, exclude_none=True)
        report = fit(config, settings.model_copy(update=own), start, items, folder=here, out=out)
        say(f"sft: phase {number} trained on {len(items):,} examples, {report['tokens']:,} tokens")
        reports.append(
            {"phase": number, "stages": phase.stages, **report, "examples_per_task": per_task}
        )
        start = str(out)

    taught = {stage for phase in phases.values() for stage in phase.stages}
    unused = Counter(f"no phase takes {e.stage}" for e in examples if e.stage not in taught)
    dropped = dict(encoder.dropped + unused)
    say(f"sft: examples left out: {counted(dropped)}")
    return {"examples": len(examples), "dropped": dropped, "phases": reports}


def _needing(prompt: PromptRecord, examples: list[Example]) -> PromptRecord:
    """The record, with the environment's arguments under which most of the examples were seen."""
    env = dict(prompt.env)
    if commonest := mode(example.location.settings for example in whole_tasks(examples)):
        seen = validate(PromptRecord, {"env": parse_json(commonest, _SETTINGS)}, _SETTINGS)
        env |= seen.env
    env.pop("dialect", None)  # An example suits every dialect, so the prompt's own counts.
    # Examples that were written by hand record no settings, but show these two.
    known = env.get("action_set", prompt.action_set)
    taught = {type(action) for example in examples if (action := example.action)}
    if not prompt.screenshots and not taught.issubset(ACTION_SETS[known]):
        env["action_set"] = smallest_action_set(taught.union(ACTION_SETS[known]))
    if any(has_memory(example.observation["history"]) for example in examples):
        env["memory"] = True
    return prompt.model_copy(update={"env": env})


def _phases_with_data(settings: Sft, examples: list[Example]) -> dict[int, Phase]:
    present = {example.stage for example in examples}
    phases = {}
    for number, phase in enumerate(settings.phases, 1):
        if present.intersection(phase.stages):
            phases[number] = phase
        else:
            say(f"sft: skipping phase {number}: no {' or '.join(phase.stages)} examples")
    if not phases:
        raise ConfigError(
            f"No phase has data: sft.data holds {' and '.join(sorted(present)) or 'no'} examples."
        )
    return phases


def _failure_rates(
    config: TrainConfig, settings: Sft, pool: Pool, start: str, file: Path
) -> dict[str, float]:
    """For each task, the share of its next episodes in which the model would miss some step.

    They are kept in `file`, so that a resumed phase draws the same examples.
    """
    if not file.exists():
        upcoming = {task: pool.upcoming(task, settings.probe_episodes) for task in pool.tasks}
        tasks = [task for task in upcoming for episode in upcoming[task] if episode]
        episodes = [episode for task in upcoming for episode in upcoming[task] if episode]
        scores = score(config, start, episodes, settings.micro_batch_size, "Finding weak tasks")
        missed = (not all(exact for _, exact in answers) for answers in scores)
        tried, failed = Counter(tasks), Counter(compress(tasks, missed))
        rates = {task: failed[task] / max(tried[task], 1) for task in pool.tasks}
        write_json(file, {"failure_rates": rates})
    return dict(read_json(file)["failure_rates"])


def _draw(
    pool: Pool, tokens: int | None, weights: dict[str, float] | None, micro_batch_size: int
) -> tuple[list[list[Item]], Counter[str]]:
    """Episodes worth `tokens`, or else all of them; and how many examples each task gave."""
    source = pool.spend(tokens, weights, micro_batch_size) if tokens else pool.everything()
    total = None if tokens else sum(map(len, pool.tasks.values()))
    episodes = []
    per_task: Counter[str] = Counter()
    with progress("Tokenizing episodes", total) as advance:
        for task, episode in source:
            episodes.append(episode)
            per_task[task] += len(episode)
            advance()
    return episodes, per_task
