"""Training on verl: a dataset of a server's problems, and an agent loop that plays them.

verl imports this module for the dataset, which also registers the loop. It runs in verl's own
virtual environment, and needs only the `client` extra. See docs/serving.md.
"""

import asyncio
import functools
import logging
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel, Field
from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput, register

from awg_agents.models import ModelUnavailable, Sampling
from awg_agents.models.chat import ChatEncoder
from awg_agents.policies import PolicyOptions, Reply
from awg_agents.policies.language import LanguagePolicy
from awg_agents.prompt import Message, PromptRecord
from awg_agents.prompt.record import RECORD_FILE
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Job, for_training
from awg_agents.rollout.calling import PolicyCaller
from awg_agents.rollout.envs import EnvPool
from awg_agents.rollout.player import play_episode
from awg_env.errors import AwgError, ConfigError
from awg_env.files import validate
from awg_env.observation.fields import Observation

__all__ = ["WebAgentLoop", "WebProblems"]

_PARTS = ("train", "validation")
_A_DAY = 24 * 3600.0
_log = logging.getLogger(__name__)


class _Options(BaseModel, extra="forbid", frozen=True):
    """The section `data.awg` of verl's config."""

    server: str
    """The address that `awg serve` printed."""
    task: str | tuple[str, ...] | None = None
    """Narrows the server's training tasks."""
    seeds: int = Field(64, ge=1)
    """Training problems for each task."""
    validation_seeds: int = Field(2, ge=1)
    """Further problems of each training task, which are never trained on."""
    sessions: int = Field(8, ge=1)
    """Episodes at once in each of verl's agent workers."""
    prompt: str | None = None
    """As `--prompt`. By default the checkpoint's own, else the full one."""

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "_Options":
        return validate(cls, dict(data.get("awg") or {}), "data.awg")

    @property
    def env(self) -> EnvSpec:
        """With no id, whichever suite the server has."""
        return EnvSpec("", {"served_at": self.server, "task": self.task})


class WebProblems(torch.utils.data.Dataset):
    """Each row is one of the server's training tasks and a training seed.

    Args:
        data_files: "train" or "validation". The two share no seed.
        config: verl's `data` section, with ours as `awg`.
        max_samples: Keep only so many rows, unless it is negative.
    """

    def __init__(self, data_files: Any, config: Any, max_samples: int = -1, **unused: Any) -> None:
        if data_files not in _PARTS:
            raise ConfigError("Set data.train_files=train and data.val_files=validation.")
        options = _Options.of(config)
        env = for_training(options.env).make()
        if env.settings.action_set == "pixels":
            raise ConfigError(
                "The server offers the pixels actions, and verl is given text only. Serve another "
                "action set, or train on screenshots with `awg train rl`."
            )
        tasks = env.suite.task_ids
        first, count = FIRST_TRAINING_SEED, options.validation_seeds
        if data_files == "train":
            first, count = first + count, options.seeds
        problems = [(task, seed) for seed in range(first, first + count) for task in tasks]
        self._problems = problems if max_samples < 0 else problems[:max_samples]

    def __len__(self) -> int:
        return len(self._problems)

    def __getitem__(self, index: int) -> dict[str, Any]:
        task, seed = self._problems[index]
        return {
            "agent_name": "awg",
            "extra_info": {"task": task, "seed": seed},
            # verl's trainer reads these of every row. Each step's prompt is made in the loop.
            "index": index,
            "data_source": "awg",
            "raw_prompt": [{"role": "user", "content": f"{task}, seed {seed}"}],
            "reward_model": {"ground_truth": ""},
            "dummy_tensor": torch.zeros(1, dtype=torch.uint8),
        }


@register("awg")
class WebAgentLoop(AgentLoopBase):
    """Plays one episode on the server. Each step has its own prompt, and so its own output."""

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> list[AgentLoopOutput]:
        """An unscored episode gives no output, and so has no part in its group's advantages."""
        if not self.config.trainer.use_v1:
            raise ConfigError("One output for each step needs trainer.use_v1=true.")
        options, limits = _Options.of(self.data_config), self.rollout_config
        record = Path(self.config.actor_rollout_ref.model.path, RECORD_FILE).expanduser()
        model = _VerlModel(
            self,
            sampling_params,
            context_tokens=limits.prompt_length + limits.response_length,
            trained_on=PromptRecord.read(record) if record.is_file() else None,
        )
        job = Job(row["extra_info"]["task"], int(row["extra_info"]["seed"]))
        pool, places = _sessions(options, self.loop)
        async with places:
            env = await pool.take()
            try:
                asked = PolicyOptions(
                    prompt=options.prompt,
                    max_new_tokens=limits.response_length,
                    rules=env.suite.agent_rules(),
                    send_screenshots=False,
                    constrain=False,
                )
                policy = LanguagePolicy(model, asked.in_env(env.settings))

                # Not the policy's own call, for which a reply that never acts may be an outage.
                async def act(observation: Observation) -> Reply:
                    return (await policy.sample(observation))[0]

                episode = await play_episode(env, pool.spec, PolicyCaller(act, _A_DAY), job, None)
                if episode.success is None:
                    await env.release()  # The server would keep its sites for this session.
            finally:
                pool.give_back(env)
        if episode.stop_reason.startswith("policy_") and episode.success is not None:
            raise AwgError(episode.detail)  # No model can cause this, so it is no failure of one.
        if episode.success is None:
            _log.warning("%s, seed %d, is left out: %s", job.task_id, job.seed, episode.detail)
            return []
        for output in model.outputs:
            output.reward_score, output.num_turns = episode.reward, len(model.outputs)
            output.extra_fields["reward_extra_info"] = {"acc": float(episode.success)}
        return model.outputs


@functools.cache
def _sessions(options: _Options, loop: object) -> tuple[EnvPool, asyncio.Semaphore]:
    """verl makes a loop for each episode, and starts a whole batch at once."""
    return EnvPool(options.env), asyncio.Semaphore(options.sessions)


_encoder = functools.cache(ChatEncoder)


@dataclass
class _VerlModel:
    """verl's generation call as a `LanguageModel`. It keeps the tokens of each step."""

    agent: Any
    sampling_params: dict[str, Any]
    context_tokens: int
    trained_on: PromptRecord | None
    name: str = "verl"
    outputs: list[AgentLoopOutput] = field(default_factory=list)
    request_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """An episode stays on one replica, which has the start of its prompt in its cache."""

    def count_tokens(self, messages: Sequence[Message], tools: Any = ()) -> int:
        return _encoder(self.agent.tokenizer).count_tokens(messages)

    async def complete(
        self, messages: Sequence[Message], sampling: Sampling | None = None
    ) -> list[Reply]:
        encoder, began = _encoder(self.agent.tokenizer), time.perf_counter()
        ids = encoder.prompt_ids(messages)
        # A copy, since verl's servers take keys out of it.
        asked = {"prompt_ids": ids, "sampling_params": dict(self.sampling_params)}
        call = self.agent.server_manager.generate(request_id=self.request_id, **asked)
        try:
            made = await asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(call, self.agent.loop)
            )
        except Exception as error:
            raise ModelUnavailable(f"verl's generation failed: {error!r}") from error
        if made.stop_reason == "aborted" or not made.token_ids:
            raise ModelUnavailable("verl aborted the generation.")
        output = AgentLoopOutput(
            prompt_ids=ids,
            response_ids=made.token_ids,
            response_mask=[1] * len(made.token_ids),
            response_logprobs=made.log_probs,
            routed_experts=made.routed_experts,
            metrics={"generate_sequences": time.perf_counter() - began},
            extra_fields=made.extra_fields,
        )
        self.outputs.append(output)
        return [encoder.read(ids, made.token_ids, made.token_ids[-1] not in encoder.stop_ids, ())]

    def describe(self) -> dict[str, Any]:
        return {}

    async def aclose(self) -> None:
        """verl owns the connections."""
