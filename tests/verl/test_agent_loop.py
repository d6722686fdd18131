"""The recipe under verl's own worker, queue and advantages, on a real server and a real model.

`make test-verl` runs this in verl's virtual environment. AWG_SERVER_PYTHON has the `serve` extra.
Only the inference engine is replaced, since it needs a GPU: transformers runs the model.
"""

import asyncio
import importlib.util
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.ray_cluster import ENVIRONMENT, ray_cluster

if not importlib.util.find_spec("transfer_queue"):
    pytest.skip("verl has its own environment: run `make test-verl`", allow_module_level=True)
os.environ.update(ENVIRONMENT)  # Ray reads this as it is imported, and only then stays on loopback.

import numpy as np
import ray
import torch
import transfer_queue as tq
import transformers
import verl
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf
from verl.protocol import DataProto
from verl.trainer.ppo.utils import create_rl_dataset, need_critic, need_reference_policy
from verl.trainer.ppo.v1.agent_loop_tq import AgentLoopWorkerTQ
from verl.trainer.ppo.v1.replay_buffer import ReplayBuffer
from verl.trainer.ppo.v1.utils import compute_advantage_for_multi_trajectories
from verl.utils import tensordict_utils
from verl.utils.config import validate_config
from verl.utils.dataset.rl_dataset import collate_fn
from verl.workers.rollout.llm_server import LLMServerClient
from verl.workers.rollout.replica import TokenOutput

from awg_agents.rollout import FIRST_TRAINING_SEED
from awg_env import ConfigError

ROOT = Path(__file__).parents[2]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def server():
    python = os.environ.get("AWG_SERVER_PYTHON") or ROOT / ".venv/bin/python"
    command = [Path(python).absolute(), "-m", "awg_agents.cli", "serve"]
    command += ["support.served_suite:Served-v0", "--tasks", "plain,held-out,unjudged"]
    command += ["--port", "0", "--max-steps", "2", "--max-sessions", "2"]
    with subprocess.Popen(command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True) as served:
        try:
            yield re.search(r"http://\S+", served.stdout.readline())[0]
        finally:
            served.terminate()


def recipe(*overrides):
    with initialize_config_dir(
        str(Path(verl.__file__).parent / "trainer/config"), version_base=None
    ):
        base = compose("ppo_trainer")
    with initialize_config_dir(str(ROOT / "examples"), version_base=None):
        config = compose("verl", ["hydra.searchpath=[pkg://verl.trainer.config]", *overrides])
    return base, config


def keys(node, path=()):
    if not isinstance(node, dict):
        return {path}
    return {key for name, inner in node.items() for key in keys(inner, (*path, name))} | {path}


def test_the_recipe_is_valid_and_sets_only_keys_that_verl_has():
    base, config = recipe()
    validate_config(config, need_reference_policy(config), need_critic(config))
    added = keys(OmegaConf.to_container(config)) - keys(OmegaConf.to_container(base))
    assert {path[:2] for path in added} == {("data", "awg")}


def problems(config, part):
    rows = create_rl_dataset(part, config.data, None, None)
    return [tuple(rows[index]["extra_info"].values()) for index in range(len(rows))]


def test_the_dataset_has_training_problems_only(server):
    _, config = recipe(f"data.awg.server={server}")
    train, validation = problems(config, "train"), problems(config, "validation")
    assert (len(train), len(validation)) == (128, 4) and not set(train) & set(validation)
    assert {task for task, _ in train + validation} == {"plain", "unjudged"}
    assert min(seed for _, seed in train + validation) >= FIRST_TRAINING_SEED
    _, config = recipe(f"data.awg.server={server}", "data.awg.task=[held-out]")
    with pytest.raises(ConfigError, match="is a test task"):
        problems(config, "train")


class OnTheCpu(LLMServerClient):
    """verl's client, whose one server answers as `vllm_async_server.py` does."""

    def __init__(self, config):
        super().__init__(config)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self.calls = defaultdict(list)

    async def _acquire_server(self, request_id, **extra):
        return "cpu", SimpleNamespace(generate=SimpleNamespace(remote=self._generate))

    def _release_server(self, server_id, request_id=None):
        pass

    async def _generate(self, prompt_ids, sampling_params, **unused):
        limit = self.config.actor_rollout_ref.rollout.response_length
        # The model is too small to win, so the first try at a problem is handed the right answer.
        seed = re.search(r"Answer (\d+)\.", self.tokenizer.decode(prompt_ids))[1]
        forced = (
            self.tokenizer.encode(f"finish('{seed}')<|im_end|>") if not self.calls[seed] else []
        )
        made = self.model.generate(
            torch.tensor([prompt_ids]),
            do_sample=True,
            temperature=sampling_params["temperature"],
            max_new_tokens=len(forced) or min(limit, 4),
            prefix_allowed_tokens_fn=(lambda _, ids: [forced[len(ids) - len(prompt_ids)]])
            if forced
            else None,
            output_logits=True,
            return_dict_in_generate=True,
        )
        ids = made.sequences[0, len(prompt_ids) :].tolist()
        logprobs = [
            row[0].log_softmax(-1)[i].item() for row, i in zip(made.logits, ids, strict=True)
        ]
        self.calls[seed].append((prompt_ids, ids))
        return TokenOutput(
            token_ids=ids,
            log_probs=logprobs,
            stop_reason="completed",
            extra_fields={"global_steps": 0},
        )


@pytest.fixture
def queue():
    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER
    with ray_cluster(cpus=2) as address:
        ray.init(address=address)
        try:
            tq.init(OmegaConf.create({"backend": {"SimpleStorage": {"num_data_storage_units": 1}}}))
            yield
        finally:
            tq.close()
            ray.shutdown()


def test_a_batch_goes_from_the_dataset_to_a_gradient(server, queue):
    _, config = recipe(
        *(f"data.awg.server={server}", "data.awg.sessions=1", "data.awg.prompt=compact"),
        *(f"actor_rollout_ref.model.path={MODEL}", "actor_rollout_ref.rollout.n=3"),
        "+actor_rollout_ref.model.override_config.attn_implementation=eager",
        "actor_rollout_ref.rollout.calculate_log_probs=true",
    )
    torch.manual_seed(0)
    client, rows = OnTheCpu(config), create_rl_dataset("train", config.data, None, None)
    # As verl's trainer submits a batch.
    batch = collate_fn([rows[0], rows[3]]) | {"uid": np.array(["plain", "unjudged"], dtype=object)}
    batch = tensordict_utils.get_tensordict(batch)
    tensordict_utils.assign_non_tensor_data(batch, "global_steps", 1)
    tags = [{"is_prompt": True, "status": "pending", "global_steps": 1}] * 2
    tq.kv_batch_put(keys=list(batch["uid"]), partition_id="train", tags=tags)

    async def play():
        worker = AgentLoopWorkerTQ.__ray_actor_class__(config, client)
        await worker.generate_sequences(batch)
        await asyncio.gather(*worker.background_tasks)

    asyncio.run(play())
    buffer = ReplayBuffer("sync", config.trainer.v1.sync, None, "drop", {}, poll_interval=0.1)
    sampled, _ = buffer.sample(global_steps=1, partition_id="train", batch_size=2)

    # The winner took one step, and the two others both of theirs. The unscored tries are left out.
    order = sorted(sampled.keys)
    assert order == ["plain_0_0", "plain_1_0", "plain_1_1", "plain_2_0", "plain_2_1"]
    plain, unjudged = (client.calls[str(rows[n]["extra_info"]["seed"])] for n in (0, 3))
    assert len(unjudged) == 5
    fields = ["uid", "prompts", "responses", "response_mask", "rm_scores", "rollout_log_probs"]
    data = tq.kv_batch_get(keys=order, partition_id="train", select_fields=fields)
    steps = [
        (p.tolist(), r.tolist())
        for p, r in zip(data["prompts"].unbind(), data["responses"].unbind(), strict=True)
    ]
    assert steps == plain
    first, second = (client.tokenizer.decode(prompt) for prompt, _ in steps[1:3])
    assert "Hello" in first and "Error" in second and "Error" not in first

    data = DataProto(batch=data.to_padded_tensor())
    data.batch["token_level_rewards"] = data.batch["rm_scores"]
    data.non_tensor_batch["uid"] = np.array(data.batch.pop("uid").tolist(), dtype=object)
    assert data.batch["rm_scores"].sum(-1).tolist() == [1.25, 0.5, 0.5, 0.5, 0.5]
    data = compute_advantage_for_multi_trajectories(
        data, order, "grpo", norm_adv_by_std_in_grpo=False, config=config.algorithm
    )
    advantages = data.batch["advantages"][:, 0]
    assert advantages.tolist() == [0.5, -0.25, -0.25, -0.25, -0.25]

    def logprobs(prompt, response):
        logits = client.model(torch.tensor([prompt + response])).logits[0, len(prompt) - 1 : -1]
        return logits.log_softmax(-1)[range(len(response)), response]

    before = [logprobs(*step) for step in steps]
    for ours, sampler in zip(before, data.batch["rollout_log_probs"], strict=True):
        assert torch.allclose(ours, sampler[: len(ours)], atol=1e-3)
    sum(-a * each.sum() for a, each in zip(advantages, before, strict=True)).backward()
    torch.optim.SGD(client.model.parameters(), lr=1e-5).step()
    assert logprobs(*steps[0]).sum() > before[0].sum()
