"""Online reinforcement learning in our environments with trl's `GRPOTrainer`."""

from __future__ import annotations

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from datasets import Dataset
from trl.models.utils import unwrap_model_for_generation

from awg_agents.models import Completion
from awg_agents.models.local import LocalModel
from awg_agents.policies.base import PolicyOptions
from awg_agents.policies.language import LanguagePolicy
from awg_agents.prompt import PromptRecord
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution, Job, Rollout
from awg_agents.rollout.training import for_training
from awg_agents.support import concurrency
from awg_agents.train.engine.packing import without_peft
from awg_env.errors import AwgError
from awg_env.tasks.base import require_trainable

__all__ = ["GrpoAdapter"]


class GrpoAdapter:
    """The dataset, `rollout_func` and reward function that a `GRPOTrainer` needs.

    A group is several tries at one task and seed. trl learns from one prompt and completion per
    try, while each step here has a prompt of its own. So one step is drawn at random and given its
    episode's reward: in expectation the mean gradient over the steps, on the very tokens played.

    Args:
        env: Where to play. Test tasks are left out, and refused if it names them.
        prompt: The prompt's settings, by default the full form. The attribute `prompt` has them
            with the environment's actions filled in: save that beside the trained model.
        num_envs: Episodes in flight.
    """

    def __init__(self, env: EnvSpec, prompt: PromptRecord | None = None, num_envs: int = 4) -> None:
        self._env = for_training(env)
        self._action_set = self._env.make().settings.action_set
        self.prompt = (prompt or PromptRecord(form="full")).with_actions(self._action_set)
        self._recorder = _Recorder()
        self._workers = Rollout(self._env, self._recorder, execution=Execution(num_envs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.close()

    def dataset(self, seeds: int) -> Dataset:
        """A row for each task at each of `seeds` training seeds. Its `prompt` names the episode."""
        tasks = self._env.suite().task_ids
        names = [
            json.dumps([task, FIRST_TRAINING_SEED + n]) for n in range(seeds) for task in tasks
        ]
        return Dataset.from_dict({"prompt": names})

    def rollout(self, prompts: list[str], trainer: Any) -> dict[str, Any]:
        """Play one episode for each prompt. trl has already repeated each for its group."""
        named = enumerate(map(json.loads, prompts))
        jobs = [Job(task, seed, restore=True, attempt=n) for n, (task, seed) in named]
        # The rows may come from a dataset that the caller made.
        tasks, seeds = [job.task_id for job in jobs], [job.seed for job in jobs]
        require_trainable(self._env.suite(), tasks, min(seeds))
        seed = hash((trainer.args.seed, trainer.state.global_step, trainer.args.process_index))
        options = PolicyOptions(
            temperature=trainer.temperature,
            max_new_tokens=trainer.max_completion_length,
            action_set=self._action_set,
        )
        training = trainer.model.training
        with unwrap_model_for_generation(trainer.model_wrapped, trainer.accelerator) as model:
            # Made anew each time: its cache of prompts belongs to the current weights.
            local = LocalModel(without_peft(model.eval()), trainer.processing_class)
            self._recorder.policy = LanguagePolicy(local, options, seed, self.prompt)
            self._recorder.written.clear()
            episodes = {episode.key: episode for episode in self._workers.play(jobs)}
            concurrency.run(local.aclose())
        trainer.model.train(training)

        choose = random.Random(seed).choice
        steps = [self._recorder.written.get(job.key) for job in jobs]
        if not (stand_in := next(filter(None, steps), None)):
            raise AwgError(f"No episode could be played: {episodes[jobs[0].key].detail}")
        drawn = [choose(written or stand_in) for written in steps]
        return {
            "prompt_ids": [list(step.prompt_ids) for step in drawn],
            "completion_ids": [list(step.completion_ids) for step in drawn],
            "logprobs": None,
            "episode_reward": [
                episodes[job.key].reward
                if written and episodes[job.key].success is not None
                else None
                for job, written in zip(jobs, steps, strict=True)
            ],
        }

    @staticmethod
    def reward(episode_reward: list[float | None], **_: Any) -> list[float | None]:
        """None for an unscored episode, which trl leaves out of its group."""
        return episode_reward


@dataclass
class _Recorder:
    """Plays with the latest `policy`, and keeps the tokens of every step."""

    policy: LanguagePolicy | None = None
    written: dict[tuple[str, int, int], list[Completion]] = field(default_factory=dict)
    key: tuple[str, int, int] = ("", 0, 0)

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> _Recorder:
        return replace(self, key=(task_id, seed, attempt))

    async def __call__(self, observation: Mapping[str, Any]) -> str:
        assert self.policy
        [completion] = await self.policy.for_episode(*self.key).sample(observation)
        self.written.setdefault(self.key, []).append(completion)
        return completion.text
