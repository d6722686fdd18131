"""The environments as Gymnasium's users meet them."""

import asyncio
import json
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.infinity import write_checkout

import awg_env
from awg_env import ConfigError
from awg_env.tasks.miniwob import PAPER_TASKS, all_tasks

MINIWOB = "AutoWeb-MiniWoB-v0"


def solve_click_test():
    with gym.make(MINIWOB, task="click-test") as env:
        env.reset(seed=0)
        return env.step("click('A')")


# An application has to be installed, so its own tests run the checker.
@pytest.mark.parametrize("env_id", [n for n in gym.registry if re.match("AutoWeb-(?!App)", n)])
def test_gymnasiums_checker_passes_without_a_warning(env_id, serve, tmp_path):
    url = serve({"/": "<button>你好</button>"})
    arguments = {
        "AutoWeb-Site-v0": {"url": url, "task": "🙂", "screenshot": True},
        "AutoWeb-WebArena-v0": {"sites": {"map": url}, "task": 7},
        "AutoWeb-Infinity-v0": {"root": write_checkout(tmp_path), "trust": True},
    }.get(env_id, {"task": "shop-order-products"} if "Sandbox" in env_id else {})
    with gym.make(env_id, **arguments) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=True)


def test_in_a_script_in_threads_and_inside_a_running_loop():
    async def in_a_notebook():
        return solve_click_test()

    with ThreadPoolExecutor() as pool:
        results = [*pool.map(lambda _: solve_click_test(), range(3)), asyncio.run(in_a_notebook())]
    for _, reward, terminated, truncated, info in results:
        assert (reward, terminated, truncated) == (1, True, False)
        assert (info["success"], info["stop_reason"], info["answer"]) == (True, "task_ended", None)


def test_the_async_api_on_the_callers_loop():
    async def play(seed):
        async with awg_env.make_async(MINIWOB, task="click-test") as env:
            await env.reset(seed=seed)
            return (await env.step("click('A')"))[1]

    async def main():
        return await asyncio.gather(play(0), play(1))

    assert asyncio.run(main()) == [1, 1]


def test_task_sets_are_the_papers_and_faramas():
    from miniwob.registration import register_miniwob_envs

    if "miniwob/click-test-v1" not in gym.registry:
        register_miniwob_envs()
    farama = {spec.name for spec in gym.registry.values() if spec.namespace == "miniwob"}
    assert set(all_tasks()) == {name for name in farama if not name.startswith("flight")}
    assert (len(all_tasks()), len(set(PAPER_TASKS) & set(all_tasks()))) == (125, 56)


def test_the_seed_picks_the_task_and_an_option_overrides_it():
    with gym.make(MINIWOB, task=["click-test", "enter-text"]) as env:
        picked = [env.reset(seed=seed)[1]["task_id"] for seed in (*range(6), 0)]
        assert set(picked) == {"click-test", "enter-text"} and picked[0] == picked[-1]
        assert env.reset(options={"task": "focus-text"})[1]["task_id"] == "focus-text"


def test_rewards_and_the_end_of_an_episode():
    for reward, expected in (("binary", 0), ("raw", -1)):
        with gym.make(MINIWOB, task="enter-text", reward=reward) as env:
            env.reset(seed=0)
            # Far longer, on the page's clock, than MiniWoB's own ten seconds.
            assert not any(env.step("hover('A')")[2] for _ in range(20))
            _, earned, terminated, _, info = env.step("click('B')")
            assert (earned, terminated, info["success"]) == (expected, True, False)
            with pytest.raises(gym.error.ResetNeeded):
                env.step("click('B')")


@pytest.mark.parametrize(
    ("env_id", "arguments", "message"),
    [
        (MINIWOB, {"task": "click-buton"}, "Did you mean 'click-button'"),
        (MINIWOB, {"task": []}, "selects nothing"),
        (MINIWOB, {"max_step": 3}, "Did you mean 'max_steps'"),
        (MINIWOB, {"max_steps": 0}, "max_steps"),
        (MINIWOB, {"action_set": "all"}, "'full' or 'pixels'"),
        (MINIWOB, {"allowed_origins": ["example.test"]}, "such as 'https://"),
        (MINIWOB, {"storage_state": "missing.json"}, "Cannot read missing.json"),
        ("AutoWeb-Site-v0", {}, "'url'"),
        ("AutoWeb-Site-v0", {"url": "example.test"}, "http://"),
    ],
)
def test_a_wrong_configuration_raises_at_once(env_id, arguments, message):
    with pytest.raises(ConfigError, match=message):
        gym.make(env_id, **arguments)


@pytest.mark.parametrize("mode", ["async", None])
def test_vector_modes_agree_with_gymnasiums_sync_mode(mode):
    def trace(mode):
        tasks = ["unicode-test", "click-test"]
        envs = gym.make_vec(MINIWOB, num_envs=2, vectorization_mode=mode, task=tasks)
        steps = [envs.reset(seed=0, options={"task": "unicode-test"})[0]]
        for _ in range(3):
            observations, rewards, terminated, _, infos = envs.step(
                ["click('A')", "finish('你好')"]
            )
            assert observations in envs.observation_space
            steps.append((observations, list(rewards), list(terminated), list(infos["seed"])))
        envs.close()
        return steps

    steps = trace(mode)
    assert steps == trace("sync")
    assert steps[1][0]["history"][1] == "finish('你好')"
    assert steps[2][0]["history"][1] == "None"


def test_same_step_autoreset():
    envs = gym.make_vec(MINIWOB, num_envs=1, task="click-test", autoreset_mode="SameStep")
    envs.reset(seed=0)
    observations, rewards, _, _, infos = envs.step(["click('A')"])
    envs.close()
    assert rewards[0] == 1 and observations["history"] == ("None",)
    assert infos["final_obs"][0]["history"].startswith("click")


def test_cookies_and_storage_cross_neither_environments_nor_episodes(serve):
    url = serve(
        {
            "/": """<button onclick="document.cookie = localStorage.x = 'mine'; location.reload()">
        Set</button><script>document.write(document.cookie, localStorage.x ?? "")</script>"""
        }
    )
    envs = gym.make_vec("AutoWeb-Site-v0", num_envs=2, url=url)
    envs.reset()
    envs.step(["click('A')", "hover('A')"])
    pages = envs.step([f"jump_to('{url}')"] * 2)[0]["html"]
    assert "minemine" in pages[0] and "mine" not in pages[1]
    assert "mine" not in envs.reset(options={"reset_mask": np.array([True, False])})[0]["html"][0]
    envs.close()


@pytest.mark.parametrize("mode", [None, "sync", "async"])
def test_a_vector_keeps_an_unscored_episode_apart_from_a_failed_one(serve, mode):
    def verdict(outcome):
        return {"yes": True, "no": False}.get(outcome.answer)

    envs = gym.make_vec("AutoWeb-Site-v0", 3, mode, url=serve({"/": "Hi"}), success=verdict)
    envs.reset()
    *_, terminated, truncated, infos = envs.step(["finish('yes')", "finish('hm')", "finish('no')"])
    envs.close()
    assert list(terminated) == list(~truncated) == list(infos["scored"]) == [True, False, True]
    if mode:
        assert list(infos["success"][infos["_success"]]) == [True, False]
    else:
        assert list(infos["success"]) == [True, None, False]
        assert infos["timings"]["score"].min() > 0


def test_timings_are_plain_numbers_that_do_not_set_two_replays_apart():
    first, second = solve_click_test()[4], solve_click_test()[4]
    assert json.loads(json.dumps(first)) == first == second
    assert "timings" in first and first.get("timings") != second["timings"]
    timings = first["timings"]
    assert max((took, phase) for phase, took in timings.items())[0] == max(timings.values())
    assert {type(took) for took in timings.values()} == {float}
