"""Multi-turn GRPO: try each problem several times, and move towards the better tries.

A round chooses its problems, plays them, gives every step an advantage, and updates the model on
the tokens that were sampled. The advantage among steps from one state is GiGPO's (arXiv
2505.10978), leaving out groups with equal rewards is DAPO's, and TOPR is from arXiv 2503.14286.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

import torch

from awg_agents.data.identity import state_of
from awg_agents.rollout import Job
from awg_agents.train.config import MODEL, Rl, TrainConfig
from awg_agents.train.curriculum import (
    LEAST_WEIGHT,
    ExampleEncoder,
    Pool,
    training_examples,
    whole_tasks,
)
from awg_agents.train.fitting import Logits, frozen_logits, learn, say
from awg_agents.train.learner import LOG, Batch, Learner, Metrics
from awg_agents.train.packing import Item, Scores, batched, token_cost
from awg_agents.train.rollouts import keep_round
from awg_agents.train.sampler import Actors, success_by_task, tokens_played
from awg_agents.trajectory import Episode, Step
from awg_env.errors import ConfigError
from awg_env.files import read_json

Group = list[Episode]
Log = Sequence[dict[str, Any]]
_UPTAKE = 0.5  # The weight of a task's latest round in its running means.
# Both are shares of the rewards' scale. One success in 16 tries has a spread of about a quarter.
_ROUNDING = 1e-6
_LEAST_SPREAD = 0.25


@dataclass(frozen=True, eq=False)
class Sample:
    step: Step
    advantage: float
    screenshots: Sequence[bytes]
    """Those in its prompt."""


def run(config: TrainConfig, rl: Rl, start: str, folder: Path) -> dict[str, Any]:
    """Run `train` in each training process, and return the stage's statistics."""
    if config.hardware.fsdp:
        raise ConfigError("rl cannot shard the model. Run this stage with hardware.fsdp=false.")
    loop = partial(train, config, rl, start, folder)
    totals = learn(config, rl, start, folder, folder / MODEL, loop)
    log = read_json(folder / LOG)["log"]
    rounds = [entry for entry in log if "round" in entry]
    evaluations = [entry for entry in log if "eval_success" in entry]
    return {"tokens": rounds[-1]["tokens"], **totals, "evaluations": evaluations, "rounds": rounds}


def train(config: TrainConfig, rl: Rl, start: str, folder: Path, learner: Learner) -> None:
    """The whole algorithm. Every process sees all episodes, and takes its share of each update."""
    for layer in learner.model.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0  # Sampling has none.
    reference = frozen_logits(config, start, learner.device) if rl.kl else None
    examples = whole_tasks(training_examples(config.data_of(rl)))
    taught = Pool(examples, ExampleEncoder(config, start), config.seed)
    rounds, evaluated = learner.state.get("rounds", []), learner.state.get("evaluated", -1)
    spent = rounds[-1]["tokens"] if rounds else 0
    _say(learner, f"resuming after round {len(rounds)}" if rounds else "starting")
    with closing(Actors(config, rl, folder, learner)) as actors:
        while True:
            if rl.eval_episodes and evaluated < (part := spent * rl.evaluations // rl.tokens):
                evaluated = part
                _evaluate(rl, learner, actors, spent)
            if spent >= rl.tokens:
                return

            # Play.
            rng = random.Random(f"{config.seed} {len(rounds)}")
            tasks = choose_tasks(actors.tasks, rounds, rl.groups, rng)
            problems = enumerate(tasks, rl.first_trained_seed + len(rounds) * rl.groups)
            jobs = [Job(t, seed, attempt=n) for seed, t in problems for n in range(rl.group_size)]
            episodes = actors.play(jobs)

            # Score.
            tries = batched(episodes, rl.group_size)
            groups = [[e for e in each if e.success is not None] for each in tries]
            judged = [advantages(group, rl.discount, rl.step_weight) for group in groups]
            mixed = [samples for samples in judged if samples]

            # Update.
            passes = (rng.sample(mixed, len(mixed)) for _ in range(rl.epochs))
            chosen = (update for order in passes for update in batched(order, rl.batch_size))
            updates = [
                _reinforced(rl, update, taught.encoder, actors, reference)
                + _rehearsed(rl, taught, number)
                for number, update in enumerate(chosen, learner.updates)
            ]
            cost = tokens_played(episodes) + sum(token_cost(b.items) for b in chain(*updates))
            rate = rl.rate_at((spent + min(spent + cost, rl.tokens)) // 2, rl.tokens)
            for batches in updates:
                learner.update(batches, rate)
            spent += cost

            # Save.
            counts = {"round": len(rounds) + 1, "tokens": spent, "episodes": len(episodes)}
            rounds.append(counts | _round_metrics(groups, judged, bool(rl.id_temperature)))
            learner.record(rounds[-1])
            if learner.is_main:
                given = {id(sample.step): sample.advantage for each in mixed for sample in each}
                keep_round(folder / "rollouts", len(rounds), tries, given, rl.rollouts_mb)
                learner.write_log()
            unscored = len(episodes) - rounds[-1]["scored"]
            _say(
                learner,
                f"round {len(rounds)}: {spent:,} of {rl.tokens:,} tokens, "
                f"{rounds[-1]['success']:.0%} solved, {len(mixed)} of {rl.groups} groups mixed"
                + (f", {unscored} unscored" if unscored else ""),
            )
            learner.checkpoint_if_due(rounds=rounds, evaluated=evaluated)


def choose_tasks(tasks: Sequence[str], rounds: Log, count: int, rng: random.Random) -> list[str]:
    """Draw the tasks that are sometimes solved, by a running mean of what their groups showed.

    Unequal rewards within a group count, and so does success on some seeds and not on others.
    Both fade as the model's own tries succeed, since exploring spoils some even on a solved task.
    """
    mixed, success = dict.fromkeys(tasks, 1.0), dict.fromkeys(tasks, 0.5)
    for entry in rounds:
        for task in (task for task in tasks if f"success/{task}" in entry):
            mixed[task] += _UPTAKE * (entry[f"mixed/{task}"] - mixed[task])
            success[task] += _UPTAKE * (entry[f"success/{task}"] - success[task])
    weights = [2 * (1 - success[t]) * (mixed[t] + 2 * success[t]) + LEAST_WEIGHT for t in tasks]
    return rng.choices(tasks, weights, k=count)


def advantages(group: Group, discount: float, step_weight: float) -> list[Sample]:
    """Every step of the scored tries at one problem. None if their rewards are all equal.

    A step's advantage is its episode's reward against the group's mean, plus its discounted return
    against the mean of the steps from the same state, both in standard deviations of the rewards.
    That deviation has a floor, or a trifle such as a step penalty would count as much as success.
    """
    rewards = [episode.reward for episode in group]
    paid = [step.reward for episode in group for step in episode.steps]
    scale = max([1.0, *map(abs, rewards + paid)])
    if not group or max(rewards) - min(rewards) <= _ROUNDING * scale:
        return []
    steps: list[tuple[Episode, int, float, str]] = []
    returns: defaultdict[str, list[float]] = defaultdict(list)
    for episode in group:
        to_come = 0.0
        for number, step in reversed(list(enumerate(episode.steps))):
            to_come, state = step.reward + discount * to_come, state_of(step.observation)
            returns[state].append(to_come)
            steps.append((episode, number, to_come, state))
    mean, spread = fmean(rewards), max(pstdev(rewards), _LEAST_SPREAD * scale)
    return [
        Sample(
            episode.steps[number],
            (episode.reward - mean + step_weight * (to_come - fmean(returns[state]))) / spread,
            episode.screenshots_shown(number),
        )
        for episode, number, to_come, state in steps
    ]


def token_log_probs(
    logits: torch.Tensor, tokens: torch.Tensor, temperature: float, allowed: torch.Tensor | None
) -> torch.Tensor:
    """Under the policy: at its temperature, among the allowed tokens."""
    logits = logits.float() / temperature
    if allowed is not None:
        logits = logits.masked_fill(~allowed, -torch.inf)
    return -torch.nn.functional.cross_entropy(logits, tokens, reduction="none")


def policy_loss(
    new: torch.Tensor,
    sampled: torch.Tensor,
    advantage: torch.Tensor,
    clip: float | None = None,
    kl: float = 0.0,
    reference: torch.Tensor | None = None,
    tapered: bool = False,
) -> tuple[torch.Tensor, Metrics]:
    """PPO's loss or TOPR's, and metrics, summed over tokens. Each tensor has one entry a token.

    Nothing is divided by an episode's length, which would make long failures cheap.
    """
    ratio = (new - sampled).exp()
    gain = unclipped = ratio * advantage
    if tapered:
        # A good token is imitated however unlikely it is. A bad one counts only while likely.
        weight = torch.where(advantage > 0, 1.0, ratio.detach().clamp(max=1))
        gain = unclipped = weight * advantage * new
    elif clip:
        gain = torch.minimum(gain, ratio.clamp(1 - clip, 1 + clip) * advantage)
    metrics = {"clipped": (gain < unclipped).sum(), "ratio_error": (ratio - 1).abs().sum()}
    if reference is None:
        return -gain.sum(), metrics
    divergence = ((reference - new).exp() - (reference - new) - 1).sum()
    return kl * divergence - gain.sum(), metrics | {"kl": divergence}


def _reinforced(
    rl: Rl,
    groups: Sequence[list[Sample]],
    encoder: ExampleEncoder,
    actors: Actors,
    reference: Logits | None,
) -> list[Batch]:
    """`policy_loss` on an update's groups, as the mean over their tries."""

    @cache
    def item(sample: Sample) -> Item:
        step = sample.step
        return encoder.item(step.prompt_ids, [step.completion_ids], sample.screenshots)

    # Sorted by their tokens, so that steps with a common prefix go together.
    samples = sorted(chain(*groups), key=lambda sample: tuple(item(sample).prompt))
    written = sum(len(sample.step.completion_ids) for sample in samples)

    def loss_of(part: Sequence[Sample], logits: torch.Tensor) -> tuple[torch.Tensor, Metrics]:
        tensor, steps = partial(torch.tensor, device=logits.device), [s.step for s in part]
        tokens = tensor([token for step in steps for token in step.completion_ids])
        sampled = tensor([value for step in steps for value in step.logprobs])
        advantage = tensor([s.advantage for s in part for _ in s.step.logprobs])
        allowed = actors.allowed(steps, logits)
        new, start = token_log_probs(logits, tokens, rl.temperature, allowed), None
        if reference:
            logits = reference(list(map(item, part)))
            start = token_log_probs(logits, tokens, rl.temperature, allowed)
        loss, sums = policy_loss(new, sampled, advantage, rl.clip, rl.kl, start, rl.loss == "topr")
        return loss / (rl.group_size * len(groups)), {k: v / written for k, v in sums.items()}

    parts = batched(samples, rl.micro_batch_size)
    return [Batch(list(map(item, part)), partial(loss_of, part)) for part in parts]


def _rehearsed(rl: Rl, taught: Pool, update: int) -> list[Batch]:
    """Imitate a few taught episodes, as if each were a try with an advantage of 1.

    No reward speaks for a task that is not played, so what a similar task teaches would replace it.
    """
    tasks = list(taught.tasks)
    turns = (divmod(update * rl.rehearsal + n, len(tasks)) for n in range(rl.rehearsal) if tasks)
    items = [item for turn, task in turns for item in taught.episode(tasks[task], turn)]

    def loss_of(part: Sequence[Item], logits: torch.Tensor) -> tuple[torch.Tensor, Metrics]:
        loss = -Scores.of(logits, part).log_probs.sum() / rl.rehearsal
        return loss, {"rehearsal_loss": loss}

    return [Batch(part, partial(loss_of, part)) for part in batched(items, rl.micro_batch_size)]


def _evaluate(rl: Rl, learner: Learner, actors: Actors, spent: int) -> None:
    seeds = range(rl.first_seed, rl.first_trained_seed)
    jobs = [Job(task, seed) for task in actors.tasks for seed in seeds]
    scored = [episode for episode in actors.play(jobs) if episode.success is not None]
    rates = success_by_task(scored)
    metrics = {"tokens": spent, "scored": len(scored), "success": fmean(rates.values())}
    metrics |= {f"success/{task}": rate for task, rate in rates.items()}
    learner.record({f"eval_{name}": value for name, value in metrics.items()})
    _say(learner, f"held out: {metrics['success']:.1%} solved, {len(scored)} of {len(jobs)} scored")


def _round_metrics(
    groups: list[Group], judged: list[list[Sample]], exploring: bool
) -> dict[str, float]:
    """Success and reward are the model's own: they leave out the tries that explored."""
    episodes = [episode for group in groups for episode in group]
    own = [episode for episode in episodes if not (exploring and episode.attempt)] or episodes
    mixed: defaultdict[str, list[bool]] = defaultdict(list)
    for group, samples in zip(groups, judged, strict=True):
        if group:
            mixed[group[0].task_id].append(bool(samples))
    return {
        "scored": len(episodes),
        "success": fmean(bool(episode.success) for episode in own),
        "reward": fmean(episode.reward for episode in own),
        "steps_trained": sum(map(len, judged)),
        **{f"success/{task}": rate for task, rate in success_by_task(own).items()},
        **{f"mixed/{task}": fmean(flags) for task, flags in mixed.items()},
    }


def _say(learner: Learner, text: str) -> None:
    if learner.is_main:
        say(f"rl: {text}")
