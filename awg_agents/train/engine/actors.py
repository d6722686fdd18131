"""Playing with the weights under training, wherever the sampling runs.

In a training process, the weights are copied into a model of its own for sampling, with any adapter
merged. Worker processes and a server read them from a folder that is written before each round.
"""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
import torch
from accelerate.utils import gather_object
from peft.tuners.lora import LoraLayer

from awg_agents.models.chat import ChatEncoder
from awg_agents.models.grammar import ActionGrammar, TokenMasks
from awg_agents.policies.base import Reply
from awg_agents.policies.language import LanguagePolicy
from awg_agents.rollout import Job, Rollout
from awg_agents.train.config import Rl, Server, TrainConfig
from awg_agents.train.engine import worker
from awg_agents.train.engine.packing import without_peft
from awg_agents.train.engine.playing import warn_if_tries_interfere
from awg_agents.train.sampler import Sampler
from awg_agents.trajectory import Episode, Step
from awg_env.errors import AwgError, ConfigError
from awg_env.urls import without_credentials

_VERSION = "version.txt"
_LOAD_SECONDS = 600
_LOADING = threading.Lock()


@dataclass
class LatestPolicy:
    """Samples with the newest weights, and plays the held-out seeds greedily."""

    sampler: Sampler
    settings: Rl
    watched: Path | None = None
    """A file that changes whenever the sampler's folder has new weights."""
    version: str = ""

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> LanguagePolicy:
        with _LOADING:
            if self.watched and (version := self.watched.read_text()) != self.version:
                self.sampler, self.version = replace(self.sampler), version
            policy = self.sampler.for_episode(task_id, seed, attempt)
        if seed >= self.settings.first_trained_seed:
            return replace(policy, id_temperature=self.settings.id_temperature_of(attempt))
        return replace(policy, options=replace(policy.options, temperature=0.0, logprobs=False))

    async def __call__(self, observation: Mapping[str, Any]) -> Reply:
        return await self.sampler(observation)


class Actors:
    """The environments of one training process. Every process must call `play` with every job."""

    def __init__(self, job: worker.Job, settings: Rl, trainer: Any) -> None:
        env = settings.environment()
        self._settings, self._trainer, self._suite = settings, trainer, env.suite()
        self._action_set = env.make().settings.action_set
        self.tasks = list(dict.fromkeys(self._suite.task_ids))
        self._folder = (job.scratch / "current").resolve()
        self._version: int | None = None
        in_workers = bool(settings.ray) or (settings.env_processes or 1) > 1
        self._here = not (settings.server or in_workers)
        # Tasks that share a site must go through one schedule.
        alone = not self._here or any(map(self._suite.locks, self.tasks))
        self._players = 1 if alone else trainer.accelerator.num_processes
        if trainer.is_world_process_zero():
            warn_if_tries_interfere(self._suite, "rl")

        config = TrainConfig(out=job.out, seed=job.seed, prompt=job.prompt, hardware=job.hardware)
        self._adapter = job.lora is not None
        source = str(self._folder) if not self._here else job.start
        if settings.server and not self._adapter:
            source = job.start  # New weights do not change the name that the server gives them.
        self._sampler = Sampler(config, settings, source, self._action_set, logprobs=True)
        watched = self._folder / _VERSION if in_workers and not settings.server else None
        policy = LatestPolicy(self._sampler, settings, watched)
        self._rollout = Rollout(env, policy, execution=settings.execution())

    def play(self, jobs: Sequence[Job]) -> list[Episode]:
        """The episodes of all processes, in the order of their jobs."""
        rank, episodes = self._trainer.accelerator.process_index, []
        if rank < self._players:
            self._refresh()
            # The tries at one problem stay together, since they share their prompts.
            problems = list(dict.fromkeys(job.key[:2] for job in jobs))[rank :: self._players]
            restore = self._suite.can_restore
            own = [replace(job, restore=restore) for job in jobs if job.key[:2] in problems]
            episodes = list(self._rollout.play(own))
        by_key = {episode.key: episode for episode in gather_object(episodes)}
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
        rows = []
        for step in steps:
            seen = step.observation
            grammar = ActionGrammar(seen["html"], self._action_set, seen.get("history", ""))
            rows.append(self._masks.along(grammar, step.completion_ids, logits.shape[-1]))
        return torch.cat(rows).to(logits.device)

    def close(self) -> None:
        self._rollout.close()

    @cached_property
    def _masks(self) -> TokenMasks:
        stops = self._trainer.model.generation_config.eos_token_id
        return TokenMasks(ChatEncoder(self._trainer.processing_class, stops))

    def _refresh(self) -> None:
        if self._version == (version := self._trainer.state.global_step):
            return
        self._version = version
        if self._here:
            local: Any = self._sampler.policy.model
            copy_weights(self._trainer.model, local.decoder.prefiller.model)
            local.decoder.prefiller.forget()
            return
        shutil.rmtree(self._folder, ignore_errors=True)
        self._trainer.model.save_pretrained(self._folder)
        self._trainer.processing_class.save_pretrained(self._folder)
        (self._folder / _VERSION).write_text(str(version))
        if self._settings.server:
            send_weights(self._settings.server, self._folder, self._adapter)


@torch.no_grad()
def copy_weights(trained: Any, plain: Any) -> None:
    """Make `plain` compute what `trained` does, with its adapter merged if it has one."""
    model = without_peft(trained)
    if model is trained:
        plain.load_state_dict(model.state_dict())
        return
    if any(p.requires_grad and "lora_" not in name for name, p in model.named_parameters()):
        raise ConfigError("This adapter trains whole modules too. Merge it before running rl.")
    for name, layer in model.named_modules():
        if isinstance(layer, LoraLayer):
            change = layer.get_delta_weight(trained.active_adapter)
            plain.get_submodule(name).weight.copy_(change.add_(layer.weight))


def send_weights(server: Server, folder: Path, adapter: bool) -> None:
    """Have a vLLM server load the weights in `folder`, and drop what the old ones computed."""
    calls: dict[str, dict[str, Any]]
    if adapter:
        name = server.model or str(folder)
        load = {"lora_name": name, "lora_path": str(folder), "load_inplace": True}
        calls = {"v1/load_lora_adapter": load}
    else:
        reload = {"method": "reload_weights", "kwargs": {"weights_path": str(folder)}}
        calls = {"collective_rpc": reload}
    calls["reset_prefix_cache"] = {}
    root = server.base_url.rstrip("/").removesuffix("/v1")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    for path, body in calls.items():
        try:
            reply = httpx.post(f"{root}/{path}", json=body, headers=headers, timeout=_LOAD_SECONDS)
            problem = "" if reply.is_success else f"{reply.status_code} {reply.text[:200]}"
        except httpx.HTTPError as error:
            problem = str(error) or type(error).__name__
        if problem:
            raise AwgError(
                f"{without_credentials(root)}/{path} did not take the new weights: {problem}\n"
                "Start vLLM with VLLM_SERVER_DEV_MODE=1, for an adapter also with --enable-lora "
                f"and VLLM_ALLOW_RUNTIME_LORA_UPDATING=1, where it can read {folder}."
            )
