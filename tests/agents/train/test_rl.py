import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file
from support.toy_suite import ENV_ID
from support.toy_training import accuracy, config, stats
from support.web import Reply
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from awg_agents.models import Sampling
from awg_agents.models.local import LocalModel
from awg_agents.train import train_rl
from awg_env.errors import AwgError, ConfigError

RL = {
    "env": ENV_ID,
    "groups": 4,
    "batch_size": 4,
    "micro_batch_size": 5,
    "learning_rate": 1e-3,
    "max_new_tokens": 12,
    "num_envs": 2,
    "eval_episodes": 0,
}


def updates(model):
    log = json.loads((model.parent / "log.json").read_text())["log"]
    return [entry for entry in log if "loss" in entry]


@pytest.mark.parametrize("method", [{}, {"loss": "topr", "constrain": True, "id_temperature": 1.5}])
def test_a_model_learns_from_reward_alone(guesser, tmp_path, method):
    rl = {"env_args": {"colours": 1}, "groups": 2, "batch_size": 1, "epochs": 2, "tokens": 1800}
    rl |= method
    model = train_rl(config(guesser, tmp_path, rl=RL | rl | {"eval_episodes": 1, "evaluations": 2}))
    as_trained = {"temperature": 1.0, "constrain": "constrain" in method}
    before, after = (accuracy(each, n=50, colours=1, **as_trained) for each in (guesser, model))
    # This counts one spelling of the action, and the reward takes any that presses the button.
    assert after > before + 0.3
    assert stats(model)["rounds"][0]["success"] < 0.5 < 0.8 < stats(model)["rounds"][-1]["success"]
    first, _, last = stats(model)["evaluations"]
    assert (first["eval_tokens"], last["eval_success"]) == (0, 1)
    events = EventAccumulator(str(tmp_path / "rl/tensorboard")).Reload()
    assert events.Scalars("eval/success/press")[-1].value == last["eval_success"]
    assert len(events.Scalars("train/success/press")) == len(stats(model)["rounds"])


@pytest.mark.parametrize(
    ("lora", "rl"),
    [
        ({"rank": 8, "dropout": 0.5}, {"constrain": True, "temperature": 1.3, "kl": 0.1}),
        (False, {"env_processes": 2, "num_envs": 1}),
    ],
    ids=["an adapter, constrained", "in worker processes"],
)
def test_every_step_is_trained_on_as_the_newest_weights_sampled_it(guesser, tmp_path, lora, rl):
    two_steps = {"env_args": {"max_steps": 2}, "groups": 2, "tokens": 2500, "learning_rate": 3e-3}
    model = train_rl(config(guesser, tmp_path, lora=lora, rl=RL | two_steps | rl))
    first, *later = updates(model)
    assert later
    # Not 0, since the sampler computes in bfloat16 where the CPU can.
    assert max(entry["ratio_error"] for entry in (first, *later)) < 0.005
    assert max(each["steps_trained"] for each in stats(model)["rounds"]) > 8 * 2
    if lora:
        assert first["kl"] < 1e-6 < later[-1]["kl"]


def test_two_processes_killed_midway_resume_to_the_weights_of_one(guesser, tmp_path):
    rl = RL | {"tokens": 1800, "group_size": 6, "learning_rate": 2e-4, "schedule": "linear"}
    alone = train_rl(config(guesser, tmp_path / "one", rl=rl))
    two = config(guesser, tmp_path / "two", rl=rl, hardware={"processes": 2, "save_steps": 1})
    (tmp_path / "two.yaml").write_text(two.model_dump_json(exclude_none=True))
    command = [sys.executable, "-m", "awg_agents.cli", "train", "rl", tmp_path / "two.yaml"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as first:
        while not list(tmp_path.glob("two/rl/checkpoints/*/state.json")):
            assert first.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    psutil.wait_procs(workers, timeout=30)
    assert not (tmp_path / "two/rl/model").exists()

    resumed = train_rl(config(guesser, tmp_path / "two", rl=rl))
    rounds = [[each["tokens"] for each in stats(model)["rounds"]] for model in (resumed, alone)]
    assert rounds[0] == rounds[1]
    assert len(rounds[0]) > 2
    for name in ("grad_norm", "learning_rate"):
        ours, theirs = ([entry[name] for entry in updates(model)] for model in (resumed, alone))
        assert ours == pytest.approx(theirs, rel=0.01)
    weights = [load_file(model / "model.safetensors") for model in (resumed, alone)]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)


class Vllm:
    """The routes of vLLM that take weights from a folder, in front of a real model.

    They follow `LoadLoRAAdapterRequest`, and the development routes in `vllm/entrypoints/serve`.
    """

    def __init__(self, name, token_ids=True):
        self.name, self.token_ids, self.models, self.resets = name, token_ids, {}, 0
        self.routes = {
            "/v1/chat/completions": self.complete,
            "/v1/load_lora_adapter": self.load_adapter,
            "/collective_rpc": self.call,
            "/reset_prefix_cache": self.reset,
        }

    def load_adapter(self, request):
        body = json.loads(request.body)
        if body["lora_name"] in self.models and not body.get("load_inplace"):
            return Reply("The adapter has already been loaded.", 400)
        return self.load(body["lora_name"], body["lora_path"])

    def call(self, request):
        body = json.loads(request.body)
        assert body["method"] == "reload_weights"
        return self.load(self.name, body["kwargs"]["weights_path"])

    def load(self, name, folder):
        self.models[name] = LocalModel.load(folder, dtype=torch.float32)
        return Reply("")

    def reset(self, request):
        self.resets += 1
        return Reply("")

    def complete(self, request):
        body = json.loads(request.body)
        sampling = Sampling(1, body["temperature"], body["max_tokens"], body["seed"], logprobs=True)
        [drawn] = asyncio.run(self.models[body["model"]].complete(body["messages"], sampling))
        choice = {"message": {"content": drawn.text}}
        choice["logprobs"] = {"content": [{"logprob": value} for value in drawn.logprobs]}
        reply = {"choices": [choice]}
        if self.token_ids and body.get("return_token_ids"):
            reply["prompt_token_ids"], choice["token_ids"] = drawn.prompt_ids, drawn.completion_ids
        return Reply(json.dumps(reply), headers={"Content-Type": "application/json"})


@pytest.mark.parametrize("lora", [False, {"rank": 8}])
def test_a_server_samples_with_the_newest_weights(guesser, tmp_path, serve, lora):
    server = Vllm(str(guesser))
    rl = {"server": {"base_url": serve(server.routes) + "/v1"}, "groups": 2, "tokens": 700}
    model = train_rl(config(guesser, tmp_path, lora=lora, rl=RL | rl | {"learning_rate": 3e-3}))
    assert server.resets >= len(updates(model)) > 1
    assert max(entry["ratio_error"] for entry in updates(model)) < 1e-3


def test_a_server_that_cannot_serve_training_is_refused(guesser, tmp_path, serve):
    def train(routes):
        rl = {"server": {"base_url": serve(routes) + "/v1"}, "groups": 1, "group_size": 2}
        train_rl(config(guesser, tmp_path, rl=RL | rl))

    with pytest.raises(AwgError, match=r"(?s)did not take the new weights: 404.*DEV_MODE"):
        train({})
    with pytest.raises(ConfigError, match="this server does not return them"):
        train(Vllm(str(guesser), token_ids=False).routes)
