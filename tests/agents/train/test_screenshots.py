"""Every stage on a task whose text is always the same, so that only the image can teach it."""

import asyncio
from functools import partial

import numpy as np
import pytest
import torch
from support import toy_training
from support.toy_training import config, updates
from support.toy_vision import (
    ANSWERS,
    ENV_ID,
    GOAL,
    example,
    screen,
    without_videos,
    write_seeing_model,
)
from support.toy_vllm import Vllm

from awg_agents.data import read_examples, write_examples
from awg_agents.data.demos import example_of_step
from awg_agents.models.local import LocalModel
from awg_agents.policies import PolicyOptions
from awg_agents.policies.language import LanguagePolicy
from awg_agents.prompt import PromptRecord
from awg_agents.rollout import EnvSpec, Job, Rollout
from awg_agents.train import train_all, train_rft, train_rl, train_sft
from awg_agents.train.curriculum import ExampleEncoder
from awg_env.errors import ConfigError

SFT = {"learning_rate": 1e-2, "batch_size": 8, "micro_batch_size": 8, "adam_beta2": 0.95}
PLAY = {"env": ENV_ID, "max_new_tokens": 12, "num_envs": 2, "micro_batch_size": 8}
UNSPLIT = {"do_image_splitting": False}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("screenshots")
    with without_videos():
        for kind in ("idefics3", "qwen3_vl"):
            write_seeing_model(folder / kind, kind)
        write_examples(folder / "data.jsonl", [example(n % 2, n) for n in range(16)])
        noise = [example(n % 2, n, answer=ANSWERS[n // 2 % 2]) for n in range(16)]
        write_examples(folder / "noise.jsonl", noise)
        yield folder


@pytest.fixture(scope="module")
def guesser(files):
    """It clicks either half, whatever it sees."""
    sft = SFT | {"data": files / "noise.jsonl", "epochs": 30, "batch_size": 16}
    model = train_sft(config(files / "idefics3", files / "guesser", processor=UNSPLIT, sft=sft))
    assert 0.3 < accuracy(model, 1.0) < 0.65
    return model


def accuracy(model, temperature=0.0):
    loaded = LocalModel.load(str(model), dtype=torch.float32, images=True)
    options = PolicyOptions(temperature=temperature, max_new_tokens=12, action_set="pixels")
    policy, right = LanguagePolicy(loaded, options), 0
    for side, answer in enumerate(ANSWERS):
        seen = {"task": GOAL, "html": "", "screenshot": np.array(screen(side))}
        right += sum(reply.text == answer for reply in asyncio.run(policy.sample(seen, 100)))
    return right / 200


@pytest.mark.parametrize(("kind", "more"), [("idefics3", {"processor": UNSPLIT}), ("qwen3_vl", {})])
def test_sft_learns_from_the_image_and_encodes_each_once(files, tmp_path, kind, more):
    sft = SFT | {"data": files / "data.jsonl", "epochs": 30}
    model = train_sft(config(files / kind, tmp_path, sft=sft, **more))
    assert accuracy(model) == 1
    assert len(list((tmp_path / "image-cache").iterdir())) == 2


def test_rejection_sampling_learns_from_the_image(guesser, tmp_path):
    rft = PLAY | SFT | {"tries": 24, "epochs": 60, "batch_size": 2, "learning_rate": 5e-3}
    model = train_rft(config(guesser, tmp_path, rft=rft))
    kept = read_examples(tmp_path / "rft/round-1/examples.jsonl")
    assert len({each.screenshots for each in kept}) == 2
    assert accuracy(model, 1.0) > 0.75


def test_grpo_trains_on_what_it_sampled_and_learns_from_the_image(guesser, tmp_path):
    rl = PLAY | {"groups": 2, "group_size": 12, "tokens": 1, "epochs": 40, "eval_episodes": 0}
    rl |= {"constrain": True, "kl": 0.001, "clip": None, "learning_rate": 3e-3}
    model = train_rl(config(guesser, tmp_path, lora={"rank": 8}, rl=rl | {"micro_batch_size": 24}))
    assert updates(model)[0]["ratio_error"] < 1e-3
    assert accuracy(model, 1.0) > 0.75


def test_grpo_trains_on_what_a_server_sampled(guesser, tmp_path, serve):
    rl = PLAY | {"groups": 2, "tokens": 1, "eval_episodes": 0, "env_args": {"max_steps": 2}}
    rl["server"] = {"base_url": serve(Vllm(guesser).routes) + "/v1"}
    model = train_rl(config(guesser, tmp_path, rl=rl))
    assert max(entry["ratio_error"] for entry in updates(model)) < 1e-3


def test_a_dialect_is_taught_the_tokens_and_images_that_it_samples_from(files, tmp_path):
    base, asked = str(files / "qwen3_vl"), {"dialect": "ui-tars", "max_steps": 3}
    rl = PLAY | {"groups": 1, "group_size": 3, "tokens": 1, "eval_episodes": 0, "env_args": asked}
    rl |= {"wrappers": "support.toy_vision:Lottery"}
    model = train_rl(config(base, tmp_path, rl=rl))
    assert updates(model)[0]["ratio_error"] < 1e-3
    record = PromptRecord.named(model)
    assert record.dialect == "ui-tars"

    options = PolicyOptions(max_new_tokens=2, logprobs=True)
    with Rollout(EnvSpec(ENV_ID, asked), f"hf:{model}", options=options) as rollout:
        [episode] = rollout.play([Job("halves", 0)])
    encoder = ExampleEncoder(config(base, tmp_path, prompt=record), base)
    taught = partial(example_of_step, episode, 2, "rule", "test", label=(ANSWERS[0], ""))
    sampled = encoder.item(episode.steps[2].prompt_ids, [], episode.screenshots_shown(2))
    assert encoder.encode(taught(screenshots=5)).prompt == sampled.prompt
    assert len(sampled.images()) == 3
    with pytest.raises(ConfigError, match="Make the data with --dialect ui-tars"):
        encoder.encode(taught(screenshots=1))


@pytest.mark.parametrize(
    ("sections", "problem"),
    [
        ({"dpo": {}}, "dpo takes any other action for a mistake"),
        ({"dagger": {"env": ENV_ID}}, "dagger takes any other action for a mistake"),
        ({"processor": {"do_image_spliting": False}}, "do_image_splitting"),
        ({"prompt": {"action_set": "paper"}}, "has a screenshot, and the prompt is for the paper"),
    ],
)
def test_what_cannot_train_on_screenshots_says_so_at_once(files, tmp_path, sections, problem):
    with pytest.raises(ConfigError, match=problem):
        train_all(
            config(files / "idefics3", tmp_path, sft={"data": files / "data.jsonl"}, **sections)
        )
    assert not list(tmp_path.rglob("model"))


def test_a_text_model_or_a_text_example_is_refused(files, root, tmp_path):
    with pytest.raises(ConfigError, match="reads no images"):
        train_sft(config(root / "base", tmp_path, sft={"data": files / "data.jsonl"}))
    write_examples(mixed := tmp_path / "mixed.jsonl", [example(0), toy_training.example(0)])
    with pytest.raises(ConfigError, match="has no screenshot"):
        train_sft(config(files / "idefics3", tmp_path, sft={"data": mixed}))
