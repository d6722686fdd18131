"""An episode goes on from a snapshot as it would have gone on without one."""

import asyncio
import json
import subprocess
import sys
from functools import reduce
from pathlib import Path

import gymnasium as gym
import pytest

import awg_env
from awg_agents.policies.random import RandomPolicy
from awg_env import ConfigError, EnvFault

MINIWOB = "AutoWeb-MiniWoB-v0"
ELSEWHERE = """
import json, sys, gymnasium as gym, awg_env
env_id, snapshot, action = json.load(sys.stdin)
with gym.make(env_id) as env:
    restored = env.reset(options={"snapshot": snapshot})[0]
    print(json.dumps([restored, *env.step(action)]))
"""


@pytest.mark.parametrize(
    ("env_id", "task"), [(MINIWOB, "email-inbox"), ("AutoWeb-Sandbox-v1", "shop-order-products")]
)
def test_another_process_goes_on_from_a_snapshot(env_id, task):
    policy = RandomPolicy(1)
    with gym.make(env_id, task=task) as env:
        observation, _ = env.reset(seed=1_000_003)
        for action in "nonsense", "hover('B')", "# A note.\nclick('B')":
            observation = env.step(action)[0]
        snapshot, action = env.unwrapped.snapshot(), str(policy(observation))
        expected = [observation, *env.step(action)]
    sent = json.dumps([env_id, snapshot, action])
    printed = subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=sent, text=True)
    assert json.loads(printed) == expected


def test_branches_from_one_snapshot_and_a_person_is_not_asked_again():
    asked = []

    async def main():
        arguments = {"task": "enter-text", "on_user_input": lambda m: asked.append(m) or "Yes"}
        async with awg_env.make_async(MINIWOB, **arguments) as env:
            observation, _ = await env.reset(seed=1_000_000)
            word = observation["task"].split('"')[1]
            await env.step("user_input('Ready?')")
            await env.step(f"type_string('A', '{word}')")
            snapshot, rewards = await env.snapshot(), []
            for branch in ["type_string('A', 'wrong')", "click('B')"], ["click('B')"]:
                observation, _ = await env.reset(options={"snapshot": snapshot})
                assert await env.snapshot() == snapshot and "#Reply: Yes" in observation["history"]
                rewards.append([(await env.step(action))[1] for action in branch][-1])
            return rewards

    assert asyncio.run(main()) == [0, 1] and asked == ["Ready?"]


def test_a_stored_snapshot_is_restored_or_names_its_release():
    stored = json.loads(
        (Path(__file__).parents[1] / "project/formats/v1/snapshot.json").read_text()
    )
    with gym.make(MINIWOB) as env:
        env.reset(options={"snapshot": stored})
        assert env.step("click('B')")[1] == 1
        with pytest.raises(EnvFault, match=r"page rules have changed since release 0\.1\.0"):
            env.reset(options={"snapshot": stored | {"digest": "other"}})


def test_what_cannot_be_restored_exactly_is_refused():
    with gym.make(MINIWOB, task="enter-text") as env:
        with pytest.raises(gym.error.ResetNeeded):
            env.unwrapped.snapshot()
        env.reset(seed=1_000_000)
        env.step("type_string('A', 'x')")
        snapshot = env.unwrapped.snapshot()
        for change in {"seed": 1_000_001}, {"steps": []}, {"steps": [{"reply": "finish()"}] * 2}:
            with pytest.raises(EnvFault, match="another state"):
                env.reset(options={"snapshot": snapshot | change})
            with pytest.raises(gym.error.ResetNeeded):
                env.step("click('B')")
        for wrong, message in [
            ({"version": 2, "task_id": "enter-text"}, "missing"),
            (snapshot | {"steps": snapshot["steps"] * 30}, "max_steps"),
            (snapshot | {"task_id": "x" * 10**7}, "characters"),
            (snapshot | {"steps": [{"reply": "x" * 10**7}]}, "characters"),
            (snapshot | {"x" * 10**7: 1}, "characters"),
            (snapshot | {"environment": reduce(lambda x, _: {"a": x}, range(5000), {})}, "nested"),
        ]:
            with pytest.raises(ConfigError, match=message):
                env.reset(options={"snapshot": wrong})
        with pytest.raises(ConfigError, match="own task and seed"):
            env.reset(seed=1, options={"snapshot": snapshot})
    with gym.make(MINIWOB, memory=True) as env, pytest.raises(ConfigError, match="memory"):
        env.reset(options={"snapshot": snapshot})


def test_a_suite_that_cannot_repeat_refuses(serve):
    with gym.make("AutoWeb-Site-v0", url=serve({"/": "Hi"})) as env:
        env.reset()
        with pytest.raises(ConfigError, match="no snapshots"):
            env.unwrapped.snapshot()
        with pytest.raises(ConfigError, match="no snapshots"):
            env.reset(options={"snapshot": {}})


def test_the_tree_search_example_finds_the_two_clicks():
    example = Path(__file__).parents[2] / "examples/tree_search.py"
    first, second = subprocess.check_output([sys.executable, example], text=True).splitlines()
    assert "ONE" in first and "TWO" in second
