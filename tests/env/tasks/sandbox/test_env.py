"""The sandbox in a real browser."""

import asyncio
import re
import sys
from contextlib import AsyncExitStack

import gymnasium as gym
import psutil
import pytest
from support.sandbox import SANDBOX, play

import awg_env
from awg_env.browser import run
from awg_env.errors import ConfigError
from awg_env.tasks.sandbox.server import shared_server
from awg_env.tasks.sandbox.suite import solver_for


def server():
    async def current():
        return shared_server().current

    return run(current())


async def solve(name, seed):
    async with awg_env.make_async(SANDBOX) as env:
        return await play(env, name, seed)


@pytest.fixture(scope="module")
def env():
    with gym.make(SANDBOX, task="forum-subscribe") as env:
        env.reset(seed=0)
        yield env


def test_it_starts_at_the_first_reset_restarts_after_a_kill_and_stops_with_its_last_env(
    monkeypatch,
):
    # A library that an earlier test used may have imported it.
    for name in [name for name in sys.modules if name.partition(".")[0] == "django"]:
        monkeypatch.delitem(sys.modules, name)
    with gym.make(SANDBOX, task="forum-open-topic") as last:
        with gym.make(SANDBOX, task="forum-open-topic") as first:
            assert server() is None
            before, _ = first.reset(seed=1)
            killed = psutil.Process(server().pid)
            killed.kill()
            psutil.wait_procs([killed], timeout=20)
            *_, info = first.step("finish('N/A')")
            assert (info["success"], "server stopped" in info["detail"]) == (None, True)
            assert last.reset(seed=1)[0] == before
        process = psutil.Process(server().pid)
        assert "Forum index" in last.step("jump_to('http://forum.test/search/', False)")[0]["html"]
    assert not process.is_running()
    assert "django" not in sys.modules


@pytest.mark.usefixtures("env")
def test_eight_concurrent_episodes_see_only_their_own_writes_and_a_reset_forgets_them():
    listing = "jump_to('http://forum.test/member/subscriptions/', False)"

    async def subscribe(env, seed):
        observation, _ = await env.reset(seed=seed)
        topic = re.search('["“](.*?)["”]', observation["task"])[1]
        policy = solver_for("forum-subscribe", seed)
        while (action := policy(observation)).name != "finish":
            observation, *_ = await env.step(action)
        return topic

    async def main():
        async with AsyncExitStack() as stack:
            made = (awg_env.make_async(SANDBOX, task="forum-subscribe") for _ in range(8))
            envs = [await stack.enter_async_context(env) for env in made]
            topics = await asyncio.gather(*map(subscribe, envs, range(8)))
            pages = await asyncio.gather(*(env.step(listing) for env in envs))
            await envs[0].reset(seed=0)
            return topics, [page[0]["html"] for page in (*pages, await envs[0].step(listing))]

    topics, pages = asyncio.run(main())
    assert len(set(topics)) == 8
    seen = [[topic for topic in topics if topic in page] for page in pages]
    assert seen == [*([topic] for topic in topics), []]


@pytest.mark.usefixtures("env")
def test_a_seed_gives_the_same_observations():
    first, second = (asyncio.run(solve("forum-reply", 3)) for _ in range(2))
    assert first.observations == second.observations
    assert "2 Jun 2025, 9:01 a.m." in first.observations[-1]["html"]


LEAVE_TRACES = """() => {
  document.cookie = "trace=1";
  localStorage.trace = sessionStorage.trace = window.name = "1";
}"""
TRACES = """() => [
  document.cookie.includes("trace"), localStorage.trace, sessionStorage.trace, window.name,
].filter(Boolean)"""


def test_a_renewed_context_is_like_a_new_one(env):
    start = {"seed": 2, "options": {"task": "cross-cancel-order"}}
    with gym.make(SANDBOX) as new:
        expected, _ = new.reset(**start)
    env.reset(seed=0, options={"task": "cross-use-voucher"})
    session = env.unwrapped._env._session
    env.step("jump_to('http://forum.test/search/', False)")
    env.step("jump_to('http://shop.test/basket/', True)")
    env.step("switch_tab(2)")
    env.step("jump_to('http://admin.test/dashboard/', False)")
    for tab in session.tabs:
        run(tab.evaluate(LEAVE_TRACES))
        assert len(run(tab.evaluate(TRACES))) == 4

    assert env.reset(**start)[0] == expected
    assert env.unwrapped._env._session is session
    assert [run(tab.evaluate(TRACES)) for tab in session.tabs] == [[], []]
    assert "no page to go backward" in env.step("go('backward')")[0]["error"]
    # Only the earlier episode was logged in to the shop.
    assert "/login/" in env.step("jump_to('http://shop.test/accounts/alerts/', False)")[0]["url"]

    observation, _ = env.reset(seed=0)
    assert "2." not in observation["tabs"]


def test_a_permanent_redirect_is_not_remembered_by_the_next_episode(env):
    async def was_cached(tab):
        cached = []
        tab.cdp.on("Network.requestWillBeSent", lambda e: cached.append(e.get("redirectResponse")))
        await tab.cdp.send("Network.enable")
        await tab.goto("http://shop.test/catalogue/old-name_1/")
        await tab.cdp.send("Network.disable")
        return [(each["status"], each["fromDiskCache"]) for each in cached if each]

    for _ in range(2):
        env.reset(seed=0)
        assert run(was_cached(env.unwrapped._env._session.tab)) == [(301, False)]


def test_a_reset_replaces_a_context_whose_page_is_stuck(env):
    expected, _ = env.reset(seed=0)
    run(env.unwrapped._env._session.tab.evaluate("() => void setTimeout(() => { for (;;); })"))
    assert env.reset(seed=0)[0] == expected


def test_the_agent_stays_on_the_sites(env, serve):
    elsewhere = serve({"/": "another server"})
    env.reset(seed=0)
    observation, *_ = env.step(f"jump_to('{elsewhere}', False)")
    assert (observation["url"], bool(observation["error"])) == ("http://forum.test/", True)
    observation, *_ = env.step("jump_to('http://admin.test/dashboard/', False)")
    assert observation["url"].startswith("http://admin.test/dashboard/login/")


def test_three_unparsable_actions_end_an_episode(env):
    env.reset(seed=0)
    *_, (_, _, _, truncated, info) = (env.step("no action") for _ in range(3))
    assert (truncated, info["stop_reason"], info["success"]) == (True, "unparsable_actions", False)


def test_a_proxy_is_refused(serve):
    with gym.make(SANDBOX, proxy=serve({})) as env, pytest.raises(ConfigError, match="own proxy"):
        env.reset(seed=0)
