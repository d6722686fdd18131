"""Sampling on a server that is given each round's weights."""

import pytest
from support.toy_suite import ENV_ID
from support.toy_training import RL, config, stats, updates
from support.toy_vllm import BASE, Vllm

from awg_agents.train import train_dagger, train_rft, train_rl
from awg_env.errors import AwgError, ConfigError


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
