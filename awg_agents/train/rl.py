"""Multi-turn GRPO: try each problem several times, and move towards the better tries.

A round chooses its problems, plays them, gives every step an advantage, and updates the model on
the tokens that were sampled. The advantage among steps from one state is GiGPO's (arXiv
2505.10978), leaving out groups with equal rewards is DAPO's, and TOPR is from arXiv 2503.14286.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from trl.trainer.utils import disable_dropout_in_model

from awg_agents.data.identity import state_of
from awg_agents.rollout import Job
from awg_agents.support.storage import write_json
from awg_agents.train.config import Rl, TrainConfig
from awg_agents.train.engine import worker
from awg_agents.train.engine.actors import Actors
from awg_agents.train.engine.curriculum import LEAST_WEIGHT
from awg_agents.train.engine.encoding import Item
from awg_agents.train.engine.fitting import run_job
from awg_agents.train.engine.folder import MODEL, STATISTICS
from awg_agents.train.engine.loading import load_frozen
from awg_agents.train.engine.packing import Scorer, token_cost
from awg_agents.train.engine.playing import success_by_task, tokens_played
from awg_agents.train.engine.reporting import say
from awg_agents.train.engine.trainer import AnswerTrainer
from awg_agents.trajectory import Episode, Step
from awg_env.errors import ConfigError

Group = list[Episode]
Log = Sequence[dict[str, Any]]
_UPTAKE = 0.5  # The weight of a task's latest round in its running means.


class Sample(NamedTuple):
    step: Step
    advantage: float

    @property
    def item(self) -> Item:
        return Item(self.step.prompt_ids, [self.step.completion_ids])


def run(config: TrainConfig, settings: Rl, start: str, folder: Path) -> None:
    """Start the training processes, each of which runs a `GrpoTrainer`."""
    if config.hardware.fsdp:
        raise ConfigError("rl cannot shard the model. Run this stage with hardware.fsdp=false.")
    settings.environment()
    log = run_job(worker.Job.of(config, settings, start, folder=folder, out=folder / MODEL))
    rounds = _entries(log["log"], "round")
    totals = {"tokens": rounds[-1]["tokens"], "updates": log["updates"], "seconds": log["seconds"]}
    evaluations = _entries(log["log"], "eval_success")
    write_json(folder / STATISTICS, {**totals, "evaluations": evaluations, "rounds": rounds})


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
    """
    rewards = [episode.reward for episode in group]
    if len(set(rewards)) < 2:
        return []
    steps: list[tuple[Step, float, float, str]] = []
    returns: defaultdict[str, list[float]] = defaultdict(list)
    for episode in group:
        to_come = 0.0
        for step in reversed(episode.steps):
            to_come, state = step.reward + discount * to_come, state_of(step.observation)
            returns[state].append(to_come)
            steps.append((step, episode.reward, to_come, state))
    mean, spread = fmean(rewards), pstdev(rewards)
    return [
        Sample(step, (reward - mean + step_weight * (to_come - fmean(returns[state]))) / spread)
        for step, reward, to_come, state in steps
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
) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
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


class GrpoTrainer(AnswerTrainer):
    """trl's trainer, with `updates` in the place of a dataset.

    All that the rounds must remember is in the trainer's log, which its checkpoints hold. Every
    process sees all of a round's episodes, and takes its share of each update's micro-batches.
    """

    def __init__(self, model: Any, job: worker.Job, **arguments: Any) -> None:
        assert job.rl
        disable_dropout_in_model(model)  # The sampler has none.
        unread = Dataset.from_dict({"prompt": [[0]]}).to_iterable_dataset()
        super().__init__(model, None, train_dataset=unread, **arguments)
        self._rl = job.rl
        self._actors = Actors(job, job.rl, self)
        self._reference = None
        if job.rl.kl:
            self._reference = load_frozen(job.start, job.hardware, self.args.device)
            self._reference_scorer = Scorer(self._reference)
        self._stream = self.updates()

    def updates(self) -> Iterator[list[list[Sample]]]:
        """The whole algorithm. The trainer takes an optimiser step on each list of groups."""
        rl, rounds = self._rl, _entries(self.state.log_history, "round")
        spent, saved = rounds[-1]["tokens"] if rounds else 0, self.state.global_step
        self._say(f"resuming after round {len(rounds)}" if rounds else "starting")
        while spent < rl.tokens:
            self._evaluate_if_due(spent)
            rng = random.Random(f"{self.args.seed} {len(rounds)}")
            tasks = choose_tasks(self._actors.tasks, rounds, rl.groups, rng)
            first_seed = rl.first_trained_seed + len(rounds) * rl.groups
            problems = list(enumerate(tasks, first_seed))
            tries = range(rl.group_size)
            episodes = self._actors.play([Job(t, s, attempt=n) for s, t in problems for n in tries])

            scored = [episode for episode in episodes if episode.success is not None]
            groups = [[e for e in scored if e.seed == seed] for seed, _ in problems]
            judged = [advantages(group, rl.discount, rl.step_weight) for group in groups]
            mixed = [samples for samples in judged if samples]
            updates = [
                shuffled[first : first + rl.batch_size]
                for shuffled in (rng.sample(mixed, len(mixed)) for _ in range(rl.epochs))
                for first in range(0, len(mixed), rl.batch_size)
            ]

            batches = [batch for update in updates for batch in self._micro_batches(update)]
            cost = tokens_played(episodes) + sum(token_cost([s.item for s in b]) for b in batches)
            self._position, spent = min(spent + cost // 2, rl.tokens), spent + cost
            counts = {"round": len(rounds) + 1, "tokens": spent, "episodes": len(episodes)}
            rounds.append(counts | _round_metrics(groups, judged, bool(rl.id_temperature)))
            self.log(dict(rounds[-1]))
            self._say(
                f"round {len(rounds)}: {spent:,} of {rl.tokens:,} tokens, "
                f"{rounds[-1]['success']:.0%} solved, {len(mixed)} of {rl.groups} groups mixed"
                + (f", {len(episodes) - len(scored)} unscored" if scored != episodes else "")
            )
            for left, update in zip(reversed(range(len(updates))), updates, strict=True):
                # A checkpoint holds no episodes, so it is taken only when a round's are used up.
                self._save_next = not left and (
                    self.state.global_step + 1 - saved >= self.args.save_steps
                )
                saved = self.state.global_step + 1 if self._save_next else saved
                yield update
        self._evaluate_if_due(spent)

    def _evaluate_if_due(self, spent: int) -> None:
        rl, done = self._rl, _entries(self.state.log_history, "eval_success")
        parts_done = [entry["eval_tokens"] * rl.evaluations // rl.tokens for entry in done]
        if not rl.eval_episodes or spent * rl.evaluations // rl.tokens in parts_done:
            return
        seeds = range(rl.first_seed, rl.first_trained_seed)
        jobs = [Job(task, seed) for task in self._actors.tasks for seed in seeds]
        scored = [episode for episode in self._actors.play(jobs) if episode.success is not None]
        rates = success_by_task(scored)
        metrics = {"tokens": spent, "scored": len(scored), "success": fmean(rates.values())}
        metrics |= {f"success/{task}": rate for task, rate in rates.items()}
        self.log({f"eval_{name}": value for name, value in metrics.items()})
        self._say(f"held out: {metrics['success']:.1%} solved, {len(scored)} of {len(jobs)} scored")

    def _micro_batches(self, update: list[list[Sample]]) -> list[list[Sample]]:
        """Sorted by their tokens, so that steps with a common prefix go together."""
        samples = sorted((s for group in update for s in group), key=lambda s: s.step.prompt_ids)
        size = self._rl.micro_batch_size
        return [samples[first : first + size] for first in range(0, len(samples), size)]

    def training_step(self, model: Any, inputs: dict[str, Any], *_: Any) -> torch.Tensor:
        """Accumulate the gradient of one update: the mean over its episodes."""
        update, processes = inputs["groups"], self.accelerator.num_processes
        batches = self._micro_batches(update)
        tokens = sum(len(sample.step.completion_ids) for batch in batches for sample in batch)
        episodes = self._rl.group_size * len(update)
        total = torch.zeros((), device=self.args.device)
        model.train()
        for first in range(0, len(batches), processes):
            index, last = first + self.accelerator.process_index, first + processes >= len(batches)
            # A process that has no micro-batch left must still take part, with a weight of 0.
            weight, batch = (1, batches[index]) if index < len(batches) else (0, batches[0][:1])
            with nullcontext() if last else self.accelerator.no_sync(model):
                loss, metrics = self._loss(model, batch)
                # Gradients are averaged over the processes, and each holds only its share.
                loss = weight * loss * processes / episodes
                self.accelerator.backward(loss)
            total += loss.detach()
            for name, value in metrics.items():
                self._sums[name] += weight * value.detach() / tokens
        self._updates += 1
        for settings in self.optimizer.param_groups:
            factor = self.lr_scheduler.lr_lambdas[0](self._position)
            settings["lr"] = self._rl.learning_rate * factor
        self.control.should_save = self._save_next
        return total

    def _loss(self, model: Any, batch: list[Sample]) -> tuple[torch.Tensor, dict[str, Any]]:
        rl, device, items = self._rl, self.args.device, [sample.item for sample in batch]
        tokens = torch.tensor([t for s in batch for t in s.step.completion_ids], device=device)
        sampled = torch.tensor([p for s in batch for p in s.step.logprobs], device=device)
        advantage = sampled.new_tensor([s.advantage for s in batch for _ in s.step.logprobs])
        logits = self._scorer.logits(model, items, device)
        allowed = self._actors.allowed([sample.step for sample in batch], logits)
        new, reference = token_log_probs(logits, tokens, rl.temperature, allowed), None
        if self._reference:
            with torch.no_grad(), self.accelerator.autocast():
                logits = self._reference_scorer.logits(self._reference, items, device)
            reference = token_log_probs(logits, tokens, rl.temperature, allowed)
        return policy_loss(new, sampled, advantage, rl.clip, rl.kl, reference, rl.loss == "topr")

    def train(self, *arguments: Any, **options: Any) -> Any:
        with closing(self._actors):
            return super().train(*arguments, **options)

    def get_batch_samples(self, *_: Any, **__: Any) -> tuple[list[Any], None]:
        update = next(self._stream, None)
        self.control.should_training_stop = update is None
        return [{"groups": update}] if update else [], None

    def _get_learning_rate(self) -> float:
        return float(self.optimizer.param_groups[0]["lr"])

    def _say(self, text: str) -> None:
        if self.is_world_process_zero():
            say(f"rl: {text}")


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


def _entries(log: Log, key: str) -> list[dict[str, Any]]:
    return [entry for entry in log if key in entry]
