"""Self-sampling DPO: the right action against each distinct mistake that the model makes."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import torch

from awg_agents.data import Example
from awg_agents.support import concurrency
from awg_agents.support.storage import AppendLog, write_json, write_lines
from awg_agents.support.terminal import progress
from awg_agents.train.config import MODEL, Dpo, TrainConfig
from awg_agents.train.curriculum import ExampleEncoder, arrange, episodes_by_task, training_examples
from awg_agents.train.fitting import counted, fit, say, score
from awg_agents.train.learner import Metrics
from awg_agents.train.packing import Item, Scores, batched
from awg_agents.train.sampler import Sampler
from awg_agents.train.server import load_on
from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action
from awg_env.errors import ConfigError
from awg_env.files import read_json

_COUNTS = (
    *("steps", "always_right", "always_wrong", "steps_kept", "pairs"),
    *("samples", "right_samples", "samples_without_action", "duplicate_errors"),
)


def run(config: TrainConfig, settings: Dpo, start: str, folder: Path) -> dict[str, Any]:
    """Sample replies to each step, pair the wrong ones with the right one, and train."""
    encoder = ExampleEncoder(config, start)
    examples = training_examples(config.data_of(settings))
    usable = filter(encoder.encode, _steps(examples, config.seed))
    steps = list(islice(usable, settings.candidates or settings.steps))
    if not steps:
        raise ConfigError("DPO samples the steps of complex tasks, and its data holds none.")
    if settings.candidates:
        chances = _chances(config, settings, start, steps, encoder, folder / "chances.json")
        # Where the chance is nearest to a half, samples are likeliest to differ.
        order = sorted(range(len(steps)), key=lambda n: abs(chances[n] - 0.5))
        steps = [steps[n] for n in order[: settings.steps]]
    replies = _sample(config, settings, start, steps, folder / "samples.jsonl")

    counts = Counter(dict.fromkeys(_COUNTS, 0))
    contested = [
        (step, wrong)
        for number, step in enumerate(steps)
        if step.action and (wrong := wrong_replies(step.action, replies[number], counts))
    ]
    write_lines(folder / "pairs.jsonl", _pair_lines(contested, encoder))
    say(f"dpo: {counted({name: counts[name] for name in _COUNTS[:5]})}")

    items = [item for step, wrong in contested if (item := encoder.encode(step, wrong))]
    items = _with_reference(config, start, items, folder / "reference.json") if items else []
    singles = [[item] for item in items]
    items = arrange(singles, settings.micro_batch_size, settings.epochs, config.seed)
    loss = partial(dpo_loss, beta=settings.beta, sft_weight=settings.sft_weight)
    report = fit(config, settings, start, items, folder=folder, out=folder / MODEL, loss=loss)
    return {**counts, "dropped": dict(encoder.dropped), **report}


def dpo_loss(
    scores: Scores, items: Sequence[Item], update: Sequence[Item], beta: float, sft_weight: float
) -> tuple[torch.Tensor, Metrics]:
    """DPO's mean over pairs, on summed log-probabilities, plus the weighted SFT loss per token."""
    chosen: list[int] = []
    rejected: list[int] = []
    first = 0
    for item in items:
        chosen += [first] * (len(item.answers) - 1)
        rejected += range(first + 1, first + len(item.answers))
        first += len(item.answers)
    pairs = sum(len(item.answers) - 1 for item in update)
    chosen_tokens = sum(len(item.answers[0]) * (len(item.answers) - 1) for item in update)
    reference = scores.log_probs.new_tensor([value for item in items for value in item.reference])
    rewards = beta * (scores.log_probs - reference)
    margins = rewards[chosen] - rewards[rejected]
    preference = -torch.nn.functional.logsigmoid(margins).sum() / pairs
    imitation = -scores.log_probs[chosen].sum() / chosen_tokens
    return preference + sft_weight * imitation, {
        "dpo_loss": preference,
        "sft_loss": imitation,
        "margin": margins.sum() / pairs,
        "pairs_won": (margins > 0).sum() / pairs,
    }


def _steps(examples: Iterable[Example], seed: int) -> Iterator[Example]:
    """A step of each task in turn. Those that SFT was least likely to train on come first."""
    tasks = episodes_by_task((e for e in examples if e.stage == "complex"), seed)
    queues = (chain.from_iterable(reversed(episodes)) for episodes in tasks.values())
    return filter(None, chain.from_iterable(zip_longest(*queues)))


def _chances(
    config: TrainConfig,
    settings: Dpo,
    start: str,
    steps: list[Example],
    encoder: ExampleEncoder,
    file: Path,
) -> list[float]:
    """How likely the model is to write each step's action. Kept, so that a resumed run agrees."""
    if not file.exists():
        items = []
        for step in steps:
            whole = encoder.encode(step)
            bare = encoder.encode(step.model_copy(update={"intent": ""}))
            assert whole and bare
            # A comment can be worded in many ways, so it counts as given.
            answer, length = whole.answers[0], len(bare.answers[0])
            items.append(Item([*whole.prompt, *answer[:-length]], [answer[-length:]]))
        size = settings.micro_batch_size
        scores = score(config, start, batched(items, size), size, "Finding unsure steps")
        write_json(file, {"chances": [math.exp(value) for each in scores for value, _ in each]})
    return list(read_json(file)["chances"])


def _sample(
    config: TrainConfig, settings: Dpo, start: str, steps: list[Example], file: Path
) -> dict[int, list[str]]:
    """The replies to each step. They are appended to `file` as they come, and never drawn twice."""
    log = AppendLog(file)
    log.prepare()
    replies = {record["step"]: record["replies"] for _, record in log}
    # An episode's steps go one after another, so that they find their prefix still cached.
    waiting = sorted(set(range(len(steps))) - set(replies), key=lambda n: (steps[n].trace, n))
    if not waiting:
        return replies
    start = load_on(settings.server, start, config.out, required=False)
    policy = Sampler(config, settings, start).policy
    with progress("Sampling", len(steps)) as advance:
        advance(len(replies))

        async def draw(number: int) -> None:
            drawn = await policy.sample(steps[number].observation, settings.samples)
            replies[number] = [completion.text for completion in drawn]
            log.append({"version": 1, "step": number, "replies": replies[number]})
            advance()

        async def draw_all() -> None:
            try:
                await concurrency.for_each(waiting, draw, settings.concurrency)
            finally:
                await policy.aclose()

        concurrency.run(draw_all())
    return replies


def wrong_replies(gold: Action, replies: Sequence[str], counts: Counter[str]) -> list[str]:
    """One reply for each distinct mistake, or none if the step is always right or always wrong.

    Actions are compared, not their spelling. Replies that hold no action are one mistake together.
    """
    actions = [read_action(reply, WIDEST_SET) for reply in replies]
    right = actions.count(gold)
    counts.update(steps=1, samples=len(replies), right_samples=right)
    counts["samples_without_action"] += actions.count(None)
    if right in (0, len(replies)):
        counts["always_right" if right else "always_wrong"] += 1
        return []
    mistakes: dict[Action | None, str] = {}
    for action, reply in zip(actions, replies, strict=True):
        if action != gold:
            mistakes.setdefault(action, reply)
    counts.update(steps_kept=1, pairs=len(mistakes))
    counts["duplicate_errors"] += len(replies) - right - len(mistakes)
    return list(mistakes.values())


def _pair_lines(
    contested: list[tuple[Example, list[str]]], encoder: ExampleEncoder
) -> Iterator[str]:
    for step, wrong in contested:
        for reply in wrong:
            pair = {"chosen": encoder.answer(step), "rejected": reply}
            origin = {"site": step.site, "trace": step.trace, "step": step.step}
            yield json.dumps({"version": 1, **origin, "observation": step.observation, **pair})


def _with_reference(config: TrainConfig, start: str, items: list[Item], file: Path) -> list[Item]:
    """Add the starting model's log-probabilities, so that training needs no second model."""
    if not file.exists():
        scores = score(config, start, [[item] for item in items], 1, "Scoring the reference")
        write_json(file, {"log_probs": [[value for value, _ in step] for step in scores]})
    scored = zip(items, read_json(file)["log_probs"], strict=True)
    return [replace(item, reference=reference) for item, reference in scored]
