"""Sampling on a server that is given each round's weights."""

import asyncio
import json
from pathlib import Path

import pytest
import torch
from support.toy_suite import ENV_ID
from support.toy_training import RL, config, stats, updates
from support.web import Reply

from awg_agents.models import Sampling
from awg_agents.models.local import LocalModel
from awg_agents.train import train_dagger, train_rft, train_rl
from awg_env.errors import AwgError, ConfigError

BASE = "org/base"


def as_json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


class Vllm:
    """The routes of vLLM 0.36 that take weights from a folder, in front of a real model.

    They follow `OpenAIServingModels`, `PEFTHelper`, and the routes in `entrypoints/rl/online` and
    `entrypoints/serve/dev`. Every other reset of the cache fails, as one may while it is in use.
    """

    def __init__(self, folder, token_ids=True, max_lora_rank=16, logprobs_mode="raw_logprobs"):
        self.token_ids, self.max_lora_rank = token_ids, max_lora_rank
        self.models, self.asked, self.resets, self.paused = {}, [], 0, False
        self.load(BASE, str(folder))
        self.stale = False
        self.routes = {
            "/server_info": as_json(
                {"vllm_config": {"model_config": {"logprobs_mode": logprobs_mode}}}
            ),
            "/v1/models": self.cards,
            "/v1/chat/completions": self.complete,
            "/v1/load_lora_adapter": self.load_adapter,
            "/collective_rpc": self.call,
            "/reset_prefix_cache": self.reset,
            "/pause": lambda _: self.pause(True),
            "/resume": lambda _: self.pause(False),
            "/is_paused": lambda _: as_json({"is_paused": self.paused}),
        }

    def cards(self, request):
        cards = [
            {"id": name, "root": path, "parent": BASE} for name, (path, _) in self.models.items()
        ]
        cards[0] |= {"parent": None, "max_model_len": 2048}
        return as_json({"data": cards})

    def pause(self, paused):
        self.paused = paused
        return as_json({})

    def load_adapter(self, request):
        body = json.loads(request.body)
        name, folder = body["lora_name"], body["lora_path"]
        if name == BASE or (name in self.models and not body.get("load_inplace")):
            return Reply("The name is taken.", 400)
        if json.loads(Path(folder, "adapter_config.json").read_text())["r"] > self.max_lora_rank:
            return Reply("The rank is too high.", 500)
        return self.load(name, folder)

    def call(self, request):
        body = json.loads(request.body)
        if body["method"] != "reload_weights" or not self.paused:
            return Reply("Pause first.", 500)
        return self.load(BASE, body["kwargs"]["weights_path"])

    def load(self, name, folder):
        self.models[name], self.stale = (folder, LocalModel.load(folder, dtype=torch.float32)), True
        return Reply("")

    def reset(self, request):
        self.resets += 1
        self.stale = bool(self.resets % 2)
        return as_json({"success": not self.stale})

    def complete(self, request):
        body = json.loads(request.body)
        if body["model"] not in self.models:
            return Reply("No such model.", 404)
        if self.paused or self.stale:
            return Reply("Paused, or with the old weights' cache.", 403)
        folder, model = self.models[body["model"]]
        self.asked.append(body | {"folder": folder})
        sampling = Sampling(1, body["temperature"], body["max_tokens"], body["seed"], logprobs=True)
        [drawn] = asyncio.run(model.complete(body["messages"], sampling))
        choice = {"message": {"content": drawn.text}}
        choice["logprobs"] = {"content": [{"logprob": value} for value in drawn.logprobs]}
        reply = {"choices": [choice]}
        if self.token_ids and body.get("return_token_ids"):
            reply["prompt_token_ids"], choice["token_ids"] = drawn.prompt_ids, drawn.completion_ids
        return as_json(reply)


@pytest.mark.parametrize("lora", [False, {"rank": 8}])
def test_rl_samples_with_the_newest_weights(guesser, tmp_path, serve, lora):
    vllm = Vllm(guesser)
    rl = {"server": {"base_url": serve(vllm.routes) + "/v1", "model": BASE}}
    rl |= {"groups": 2, "tokens": 700, "learning_rate": 3e-3, "extra_body": {"priority": 0}}
    model = train_rl(config(guesser, tmp_path, lora=lora, rl=RL | rl))
    assert len(updates(model)) > 1
    assert max(entry["ratio_error"] for entry in updates(model)) < 1e-3
    assert all(each["scored"] == each["episodes"] for each in stats(model)["rounds"])
    assert all(body["priority"] == 0 for body in vllm.asked)


@pytest.mark.parametrize(("stage", "lora"), [("rft", False), ("dagger", {"rank": 8})])
def test_each_round_is_played_by_the_model_of_the_round_before(
    guesser, tmp_path, serve, stage, lora
):
    vllm = Vllm(guesser)
    rounds = {"env": ENV_ID, "tries": 12, "rounds": 2, "num_envs": 2, "max_new_tokens": 12}
    rounds |= {"server": {"base_url": serve(vllm.routes) + "/v1"}}
    rounds |= {"expert": "support.toy_suite:expert"} if stage == "dagger" else {}
    train = {"rft": train_rft, "dagger": train_dagger}[stage]
    train(config(guesser, tmp_path, lora=lora, **{stage: rounds}))
    played = [body["folder"] for body in vllm.asked]
    assert played == [str(guesser)] * 12 + [str(tmp_path / stage / "round-1/model")] * 12


def test_a_server_that_cannot_serve_training_is_refused(guesser, tmp_path, serve):
    def train(routes, temperature=1, **more):
        rl = {"server": {"base_url": serve(routes) + "/v1"}, "groups": 1, "group_size": 2}
        rl["temperature"] = temperature
        train_rl(config(guesser, tmp_path, rl=RL | rl, **more))

    with pytest.raises(AwgError, match=r"(?s)did not take the new weights: 404.*DEV_MODE"):
        train({})
    with pytest.raises(AwgError, match=r"(?s)rank is too high.*--max-lora-rank"):
        train((vllm := Vllm(guesser)).routes, lora={"rank": 32})
    assert not vllm.paused
    with pytest.raises(ConfigError, match="this server does not return them"):
        train(Vllm(guesser, token_ids=False, logprobs_mode="processed_logprobs").routes, 0.7)
    with pytest.raises(ConfigError, match="--logprobs-mode processed_logprobs"):
        train(Vllm(guesser).routes, 0.7)
    rft = {"env": ENV_ID, "rounds": 2, "server": {"base_url": serve({}) + "/v1"}}
    with pytest.raises(AwgError, match="did not take the new weights"):
        train_rft(config(guesser, tmp_path, rft=rft))
