"""The model under training as a policy: from a checkpoint, on a server, or as it learns."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from awg_agents.models import LanguageModel, load_model
from awg_agents.models.chat import shared_length
from awg_agents.models.grammar import ActionGrammar
from awg_agents.models.local import LocalModel
from awg_agents.policies.base import BasePolicy, PolicyOptions, Reply
from awg_agents.policies.language import LanguagePolicy
from awg_agents.rollout import Job, Rollout
from awg_agents.support.storage import write_lines
from awg_agents.train.config import Playing, Rl, SelfSampling, TrainConfig
from awg_agents.train.learner import CHECKPOINTS, Learner
from awg_agents.train.packing import without_peft
from awg_agents.train.server import load_on, require_true_logprobs
from awg_agents.trajectory import Episode, Step
from awg_env.errors import AwgError, ConfigError

_VERSION = "version.txt"
_LOADING = threading.Lock()
_grammar = lru_cache(256)(ActionGrammar)  # The tries of a group meet the same pages.


@dataclass
class Sampler(BasePolicy):
    """Loads the model at first use, so that it can be sent to other processes before then."""

    config: TrainConfig
    settings: SelfSampling
    source: str | LanguageModel
    """A checkpoint, its name on the stage's server, or a model that is loaded already."""
    action_set: str | None = None
    """The environment's, if it plays in one."""
    logprobs: bool = False
    """Keep the tokens of every step, and their log-probabilities."""

    def __post_init__(self) -> None:
        self.remote = self.settings.server is not None

    @cached_property
    def policy(self) -> LanguagePolicy:
        settings, model, server = self.settings, self.source, self.settings.server
        # A stage's keys that are named like a policy's options are those options.
        given = settings.model_dump(include={option.name for option in fields(PolicyOptions)})
        given["action_set"] = self.action_set or self.config.prompt.action_set
        given["dialect"] = self.config.prompt.dialect
        options = PolicyOptions(**{"constrain": False, **given}, logprobs=self.logprobs)
        if isinstance(model, str) and server:
            model = load_model(
                f"openai:{model}",
                base_url=server.base_url,
                concurrency=options.concurrency,
                extra_body=options.extra_body,
            )
        elif isinstance(model, str):
            model = LocalModel.load(
                model,
                device=self.config.hardware.device,
                batch_size=options.concurrency,
                images=bool(self.config.prompt.screenshots),
                processor=self.config.processor,
            )
        for_ids = settings.id_temperature if isinstance(settings, Playing) else None
        return LanguagePolicy(
            model, options, self.config.seed, self.config.prompt, id_temperature=for_ids
        )

    async def __call__(self, observation: Mapping[str, Any]) -> Reply:
        return await self.policy(observation)

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> LanguagePolicy:
        return self.policy.for_episode(task_id, seed, attempt)

    def describe(self) -> dict[str, Any]:
        """The same wherever the model runs, so that a round may resume on a server."""
        return {"prompt": self.config.prompt.model_dump()}


@dataclass
class _LatestSampler(Sampler):
    """Samples with the newest weights, and plays the held-out seeds greedily."""

    settings: Rl
    watched: Path | None = None
    """A file that changes whenever the source has new weights."""
    version: str = ""

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> LanguagePolicy:
        with _LOADING:
            if self.watched and (version := self.watched.read_text()) != self.version:
                self.version = version
                vars(self).pop("policy", None)
            policy = super().for_episode(task_id, seed, attempt)
        if seed >= self.settings.first_trained_seed:
            return replace(policy, id_temperature=self.settings.id_temperature_of(attempt))
        return replace(policy, options=replace(policy.options, temperature=0.0, logprobs=False))


class Actors:
    """Plays with a learner's present weights. Every process must call `play` with every job.

    A training process samples with the very model that it trains. Worker processes and a server
    read its weights from a folder, which is written before each round.
    """

    def __init__(self, config: TrainConfig, settings: Rl, folder: Path, learner: Learner) -> None:
        env = settings.environment()
        self._settings, self._learner, suite = settings, learner, env.suite()
        self._played, self._run = env.make().settings, config.out
        self.tasks = list(dict.fromkeys(suite.task_ids))
        self._folder = (folder / CHECKPOINTS / "current").resolve()
        self._published = learner.updates
        in_workers = bool(settings.ray) or (settings.env_processes or 1) > 1
        self._here = not (settings.server or in_workers)
        # Tasks that share a site must go through one schedule.
        alone = not self._here or any(map(suite.locks, self.tasks))
        self._players = 1 if alone else learner.processes

        with learner.scorer.set_aside():
            model = without_peft(learner.model.eval())
            reader = learner.scorer.vision or learner.encoder.tokenizer
            self._local = LocalModel(model, reader, batch_size=settings.concurrency)
        source = self._local if self._here or not learner.is_main else self._publish()
        if settings.server:
            require_true_logprobs(settings.server, settings.temperature)
        watched = self._folder / _VERSION if in_workers and not settings.server else None
        policy = _LatestSampler(config, settings, source, self._played.action_set, True, watched)
        self._rollout = Rollout(env, policy, execution=settings.execution())

    def play(self, jobs: Sequence[Job]) -> list[Episode]:
        """The episodes of all processes, in the order of their jobs."""
        learner, episodes = self._learner, []
        if learner.rank < self._players:
            if not self._here and self._published != learner.updates:
                self._publish()
            # The tries at one problem stay together, since they share their prompts.
            problems = list(dict.fromkeys(j.key[:2] for j in jobs))[learner.rank :: self._players]
            own = [job for job in jobs if job.key[:2] in problems]
            learner.model.eval()
            with learner.scorer.set_aside():
                episodes = list(self._rollout.play(own))
            self._local.decoder.prefiller.forget()
        by_key = {episode.key: episode for share in learner.gather(episodes) for episode in share}
        episodes = [by_key[job.key] for job in jobs]
        if not any(episode.steps and episode.success is not None for episode in episodes):
            raise AwgError(
                f"None of {len(jobs)} episodes could be played and scored: {episodes[0].detail}\n"
                "Once that is mended, the same command resumes."
            )
        first_trained = self._settings.first_trained_seed
        steps = (step for e in episodes if e.seed >= first_trained for step in e.steps)
        if not all(step.prompt_ids and step.completion_ids and step.logprobs for step in steps):
            raise ConfigError(
                "rl trains on the tokens that were sampled, and this server does not return them. "
                "Use vLLM, which does for `return_token_ids`, or leave out rl.server."
            )
        return episodes

    def allowed(self, steps: Sequence[Step], logits: torch.Tensor) -> torch.Tensor | None:
        """For each row of the steps' logits, the tokens that constrained decoding chose among."""
        if not self._settings.constrain:
            return None
        rows, masks = [], self._local.decoder.masks
        for step in steps:
            html, history = step.observation["html"], step.observation.get("history", "")
            grammar = _grammar(html, self._played.action_set, history, self._played.viewport)
            rows.append(masks.along(grammar, step.completion_ids, logits.shape[-1]))
        return torch.cat(rows).to(logits.device)

    def close(self) -> None:
        self._rollout.close()

    def _publish(self) -> str:
        """Put the present weights where they are sampled, and give their name there."""
        folder, server = self._folder, self._settings.server
        self._published = self._learner.updates
        shutil.rmtree(folder, ignore_errors=True)
        self._learner.save(folder)
        write_lines(folder / _VERSION, [str(self._published)])
        return load_on(server, str(folder), self._run)


def success_by_task(episodes: Iterable[Episode]) -> dict[str, float]:
    """The share of each task's scored episodes that succeeded."""
    outcomes: defaultdict[str, list[bool]] = defaultdict(list)
    for episode in episodes:
        if episode.success is not None:
            outcomes[episode.task_id].append(episode.success)
    return {task: fmean(outcomes[task]) for task in sorted(outcomes)}


def tokens_played(episodes: Iterable[Episode]) -> int:
    """The tokens read and written, with each common prefix counted once, as a cache would read it.

    Only steps that were shown the same images have one. A step without token ids counts in full.
    """
    texts: defaultdict[int, list[tuple[int, ...]]] = defaultdict(lambda: [()])
    bare = 0
    for episode in episodes:
        for number, step in enumerate(episode.steps):
            images = hash(tuple(episode.screenshots_shown(number)))
            texts[images].append(step.prompt_ids + step.completion_ids)
            if not step.prompt_ids:
                bare += (step.prompt_tokens or 0) + (step.completion_tokens or 0)
    pairs = (pair for alike in texts.values() for pair in pairwise(sorted(alike)))
    return bare + sum(len(text) - shared_length(last, text) for last, text in pairs)
