"""The environment factory, under TRL's own trainer."""

import asyncio
import runpy
from pathlib import Path
from statistics import mean

import pytest
import transformers
from support import toy_suite
from support.served_suite import SERVED
from support.tiny_models import SMOL
from transformers.utils import get_json_schema
from trl.chat_template_utils import qwen2_5_chat_template

from awg_agents.rollout import FIRST_TRAINING_SEED as SEED
from awg_agents.rollout import EnvSpec
from awg_agents.train.trl_env import EnvironmentFactory
from awg_env import ConfigError
from awg_env.actions import tool_schemas

EXAMPLE = Path(__file__).parents[3] / "examples/trl_grpo.py"


def test_every_action_is_a_tool_with_its_own_parameters():
    with EnvironmentFactory(EnvSpec(SERVED, {"task": "plain", "action_set": "full"})) as factory:
        env = factory()
        for schema in tool_schemas("full"):
            ours = schema["function"]
            read = get_json_schema(getattr(env, ours["name"]))["function"]
            assert read["description"] == ours["description"]
            assert read["parameters"].get("required", []) == ours["parameters"]["required"]
            for name, found in read["parameters"]["properties"].items():
                expected = ours["parameters"]["properties"].pop(name)
                assert (found["type"], found.get("enum")) == (
                    expected["type"],
                    expected.get("enum"),
                )
            assert ours["parameters"]["properties"] == {}


def test_rewards_add_up_and_an_unscored_episode_has_none():
    async def play(env, **answer):
        assert "#Error" in await env.click(element_id="ZZ")
        if answer:
            await env.finish(**answer)
            assert "has ended" in await env.click(element_id="A")
        return await env.get_reward()

    with EnvironmentFactory(EnvSpec(SERVED, {"task": ["plain", "unjudged"]})) as factory:
        env, (plain, unjudged) = factory(), factory.rows(1)
        rewards = []
        for row, answer in ((plain, {"answer": str(SEED)}), (plain, {}), (unjudged, {})):
            assert f"Task: Answer {SEED}." in env.reset(**row)
            rewards.append(asyncio.run(play(env, **answer)))
        assert rewards == [1.5, 0.5, None]
        (other := factory()).reset(**plain)
        own = factory.if_scored(lambda **arguments: [0.1, 0.2])
        assert asyncio.run(own(environments=[env, other])) == [None, 0.2]
        with pytest.raises(ConfigError, match="belongs to evaluation"):
            env.reset(task="plain", seed=0)
        with pytest.raises(ConfigError, match="is a test task"):
            env.reset(task="held-out", seed=SEED)


def test_tasks_that_share_a_site_are_refused():
    with pytest.raises(ConfigError, match="change each other's sites"):
        EnvironmentFactory(EnvSpec(SERVED))


def write_tiny_model(folder):
    """Random weights. Whatever is the same in every episode is one token, which makes it quick."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL).train_new_from_iterator([""], 300)
    with EnvironmentFactory(EnvSpec(toy_suite.ENV_ID), ["click"]) as factory:
        system = tokenizer.apply_chat_template(
            factory.rows(1)[0]["prompt"],
            tools=[factory().click],
            chat_template=qwen2_5_chat_template,
            tokenize=False,
        ).split("<|im_")[1]
    call = ['<tool_call>\n{"name": "click", "arguments": {"element_id": "', '"}}\n</tool_call>']
    tokenizer.add_tokens([system.removeprefix("start|>"), *call])
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, eos_token_id=tokenizer.eos_token_id, **sizes
    )
    transformers.set_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)


def test_the_example_learns_which_button_pays(tmp_path):
    write_tiny_model(tmp_path / "tiny")
    flags = {"model": tmp_path / "tiny", "env": toy_suite.ENV_ID, "task": "", "problems": 1}
    flags |= {"warm-up": 60, "warm-up-rate": 1e-2, "steps": 16, "learning-rate": 5e-3}
    flags |= {"out": tmp_path / "out"}
    rewards = runpy.run_path(str(EXAMPLE))["main"]([f"--{k}={v}" for k, v in flags.items()])
    assert mean(rewards[:4]) < 0.55 and mean(rewards[-4:]) > 0.7, rewards
    assert (tmp_path / "out/model.safetensors").is_file()
