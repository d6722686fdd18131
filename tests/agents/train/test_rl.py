import asyncio
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file
from support.toy_training import RL, accuracy, config, example, stats, updates
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from awg_agents.data import write_examples
from awg_agents.policies import load_policy
from awg_agents.train import train_all, train_rl
from awg_agents.train.rollouts import keep_round
from awg_agents.trajectory import Episode, Step
from awg_env.files import iter_jsonl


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
    # Not 0, since a worker computes in bfloat16 where the CPU can.
    assert max(entry["ratio_error"] for entry in (first, *later)) < 0.005
    assert max(each["steps_trained"] for each in stats(model)["rounds"]) > 8 * 2
    if lora:
        assert first["kl"] < 1e-6 < later[-1]["kl"]


@pytest.mark.parametrize("lora", [False, {"rank": 8}])
def test_half_precision_samples_as_it_trains(guesser, tmp_path, lora):
    rl = RL | {"groups": 2, "tokens": 500, "learning_rate": 3e-3, "kl": 0.1}
    model = train_rl(config(guesser, tmp_path, lora=lora, rl=rl, hardware={"precision": "bf16"}))
    assert len(updates(model)) > 1
    assert max(entry["ratio_error"] for entry in updates(model)) < 0.02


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


def test_what_sft_taught_is_kept_while_reward_teaches_another_task(guesser, tmp_path):
    taught = example(1, observation={"task": "Next.", "html": "<button[B]| Next>"})
    write_examples(tmp_path / "taught.jsonl", [taught])
    sft = {"data": tmp_path / "taught.jsonl", "learning_rate": 1e-3, "batch_size": 1, "epochs": 4}
    red = RL | {"env_args": {"colours": 1}, "groups": 2, "batch_size": 1, "epochs": 2}

    def replies(name, **rl):
        model = train_all(config(guesser, tmp_path / name, sft=sft, rl=red | rl))
        policy = load_policy(f"hf:{model}")
        return [asyncio.run(policy(case.observation)).text for case in (taught, example(0))]

    assert replies("without", rehearsal=0, tokens=1800) == ["click('A')", "click('A')"]
    assert replies("default", tokens=2600) == ["click('B')", "click('A')"]


def test_a_rounds_groups_are_kept_with_their_advantages(guesser, tmp_path):
    rl = RL | {"groups": 2, "tokens": 300, "constrain": True}
    rounds = stats(train_rl(config(guesser, tmp_path, rl=rl)))["rounds"]
    assert len(list(tmp_path.glob("rl/rollouts/*"))) == len(rounds)
    groups = [group for _, group in iter_jsonl(tmp_path / "rl/rollouts/round-1.jsonl")]
    assert [group["seed"] for group in groups] == [4_000_000, 4_000_001]
    trained = 0
    for group in groups:
        tries = list(map(Episode.from_record, group["episodes"]))
        assert [episode.attempt for episode in tries] == list(range(8))
        for episode, advantages in zip(tries, group["advantages"], strict=True):
            if advantages:
                assert (advantages[0] > 0) == episode.success
                trained += len(advantages)
    assert trained == rounds[0]["steps_trained"] > 0


def test_rounds_are_thinned_out_evenly_to_their_bound(tmp_path):
    group = [Episode("env", "task", 0, (Step({"html": "x" * 10_000}, "", None),), True)]

    def kept(number, megabytes):
        keep_round(tmp_path, number, [group], {}, megabytes)
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= megabytes * 1e6
        return sorted(int(file.stem.partition("-")[2]) for file in tmp_path.iterdir())

    *_, last = (kept(number, 0.1) for number in range(1, 101))
    assert (len(last), last[0], last[-1]) == (9, 1, 100)
    assert max(after - before for before, after in pairwise(last)) < 25
    assert kept(50, 0.1)[-1] == 50  # As after a kill.
    assert (kept(51, 0.015), kept(52, 0)) == ([51], [])
