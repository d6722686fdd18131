"""What a tab keeps from one MiniWoB++ episode to the next, and what it takes as known."""

import gymnasium as gym
import pytest

from awg_agents.rollout import EnvSpec, for_training
from awg_env import ConfigError
from awg_env.browser import run
from awg_env.tasks.miniwob import all_tasks

SEED = 1_000_000


@pytest.fixture(scope="module")
def env():
    with gym.make("AutoWeb-MiniWoB-v0", task="all") as env:
        yield env


def tab_of(env):
    return env.unwrapped._env._session.tab


async def collect_garbage(tab):
    await tab.cdp.send("HeapProfiler.collectGarbage")


@pytest.mark.parametrize("task", ["click-tab-2", "use-slider", "choose-date"])
def test_an_episodes_scripts_are_freed_by_later_resets(env, task):
    env.reset(seed=SEED, options={"task": task})
    tab = tab_of(env)
    run(tab.evaluate("() => void (performance.watched = new WeakRef(jQuery))"))
    for seed in range(SEED, SEED + 3):
        env.reset(seed=seed, options={"task": task})
    run(collect_garbage(tab))
    assert run(tab.evaluate("() => performance.watched.deref() === undefined"))


def test_a_point_that_comes_with_the_observation_is_the_one_that_the_page_would_name(env):
    compared = 0
    for task in all_tasks():
        env.reset(seed=SEED, options={"task": task})
        controller = env.unwrapped._env._episode._controller
        for name, target in list(controller._seen().targets.items())[:12]:
            if target.point:
                assert target.point == run(controller._locate(name, "locate", True)), (task, name)
                compared += 1
    assert compared > 500


def test_the_test_mode_gives_held_out_variants_that_training_refuses(env):
    options = {"task": "click-test-transfer"}
    assert "ONE" in env.reset(seed=SEED, options=options)[0]["task"]
    with gym.make("AutoWeb-MiniWoB-v0", data_mode="test") as held_out:
        assert "TWO" in held_out.reset(seed=SEED, options=options)[0]["task"]
        assert held_out.unwrapped.suite.describe() != env.unwrapped.suite.describe()
    for selection in {}, {"task": "click-test"}:
        with pytest.raises(ConfigError, match="test task"):
            for_training(EnvSpec("AutoWeb-MiniWoB-v0", {"data_mode": "test", **selection}))
