"""Rewards, progress and stops in a real browser."""

import asyncio
import re
from itertools import count

import gymnasium as gym
import pytest
from support.sandbox import SANDBOX, in_parallel, play
from support.sandbox_cheats import CHEATS, NO_EVIDENCE

from awg_env.actions import JumpTo
from awg_env.browser import run
from awg_env.observation.view import PageView
from awg_env.tasks.sandbox.cms import pages as cms
from awg_env.tasks.sandbox.forum import topics as forum
from awg_env.tasks.sandbox.forum.world import forum_in
from awg_env.tasks.sandbox.helpdesk import tickets as helpdesk
from awg_env.tasks.sandbox.shop import managing, storefront
from awg_env.tasks.sandbox.suite import TEMPLATES, solver_for
from awg_env.tasks.sandbox.world import world_of
from awg_env.tasks.script import control, script_policy

ONCE_REWARDED = [
    cheat
    for cheat in CHEATS
    if cheat.reason != NO_EVIDENCE
    and cheat.template
    in (
        "cross-cancel-order",
        "admin-order-status-final",
        "admin-filter-orders",
        "shop-sort-category",
        "shop-order-products",
        "cross-ticket-cancel",
    )
]


def test_the_cheats_that_were_once_rewarded_are_refused():
    refused = {}

    async def work(env, cheat):
        played = await play(env, cheat.template, 0, cheat.policy())
        refused[str(cheat)] = cheat.was_refused(played) and not played.progress[-1]

    asyncio.run(in_parallel(ONCE_REWARDED, work))
    assert refused == {str(cheat): True for cheat in ONCE_REWARDED}
    assert len(refused) == 8


@pytest.fixture(scope="module")
def env():
    with gym.make(SANDBOX, reward="progress") as env:
        yield env


def rewards_of(env, name, policy):
    observation, info = env.reset(seed=0, options={"task": name})
    rewards, progress = [], [info["progress"]]
    while "success" not in info:
        observation, reward, _, _, info = env.step(policy(observation))
        rewards.append(reward)
        progress.append(info["progress"])
        assert sum(rewards) == pytest.approx(progress[-1])
    return [reward for reward in rewards if reward], observation, info


def test_undoing_takes_back_what_doing_earned(env):
    def twice_then_undone(s, topic):
        forum.open_topic(s, topic)
        for _ in range(2):
            forum.subscribe(s)
            s.click("Unsubscribe")
            s.click("Yes, I'm sure")

    policy = script_policy(twice_then_undone, TEMPLATES["forum-subscribe"].values_in)
    rewards, _, info = rewards_of(env, "forum-subscribe", policy)
    assert (rewards, info["success"]) == ([1, -1, 1, -1], False)
    assert info["detail"].startswith("No row of forum_conversation_topic_subscribers")


def test_each_part_of_a_task_earns_its_share_and_values_travel_in_memory(env):
    name = "forum-join-busiest"
    # A new solver at each step can know only what the observation holds.
    rewards, last, info = rewards_of(env, name, lambda seen: solver_for(name, 0)(seen))
    assert (rewards, info["success"], info["detail"]) == ([0.5, 0.5], True, "")
    assert last["history"].count("#Memory: posts in") == 3


def test_only_a_scroll_that_goes_nowhere_is_a_repeat(env):
    observation, _ = env.reset(seed=0, options={"task": "shop-price"})
    positions, truncated = [observation["position"]], False
    while not truncated:
        observation, _, _, truncated, info = env.step("scroll_page('down')")
        positions.append(observation["position"])
    assert len(set(positions)) > 3
    assert (positions.count(positions[-1]), info["stop_reason"]) == (4, "repeated_action")


def test_the_browser_has_the_date_of_the_sites(env):
    env.reset(seed=0, options={"task": "forum-reply"})
    dates = "[new Date(), new Date(Date.now()), new Date(0)].map(d => d.toISOString().slice(0, 10))"
    shown = run(env.unwrapped._env._session.tab.evaluate(dates))
    assert shown == ["2025-06-02", "2025-06-02", "1970-01-01"]


@pytest.mark.parametrize("typing", ["press_key('0')", "type_string('{}', '{}', False)"])
def test_typing_again_and_again_is_no_repeat(env, typing):
    observation, _ = env.reset(seed=0, options={"task": "forum-reply"})
    field = control("Search", typable=True).find(PageView(observation)).id
    env.step(f"click('{field}')")
    for word in ("one", "two", "three", "four"):
        observation, _, _, truncated, _ = env.step(typing.format(field, word))
        assert not truncated
    assert ('"0000"' if "press" in typing else '"four"') in observation["html"]


def _on_its_board(s, topic, message):
    board = next(each.board for each in forum_in(world_of(0)).topics if each.subject == topic)
    s.click(board)
    for page in count(1):
        if s.read(f"page {page}", re.escape(topic), default="no") != "no":
            return
        s.click("»", up=True)


def _in_the_list_of_events(s, event, **_):
    cms.find_page(s, "Events", event)


def _in_the_customers_record(s, name, text):
    helpdesk.open_ticket(s, name, "Please cancel")
    s.tab(2)
    managing.orders_of(s, name)


def _in_a_download(s, order, status):
    s.do(
        JumpTo(f"http://admin.test/dashboard/orders/?order_number={order[:4]}&response_format=csv")
    )


def _among_all_of_its_kind(s, product):
    s.type("Search", product.split(" ", 2)[2], enter=True)
    s.collect("products", storefront.pictured, more="next")


def _in_the_list_of_tickets(s, name, text):
    helpdesk.search(s, name)


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("forum-reply-locked", _on_its_board),
        ("cms-postpone-event-locked", _in_the_list_of_events),
        ("cross-ticket-cancel-shipped", _in_the_customers_record),
        ("admin-order-status-final", _in_a_download),
        ("shop-price-unlisted", _among_all_of_its_kind),
        ("helpdesk-resolve-blocked", _in_the_list_of_tickets),
    ],
)
def test_evidence_counts_wherever_it_was_seen(env, name, route):
    def script(s, **values):
        route(s, **values)
        return "N/A - the site does not allow it."

    _, last, info = rewards_of(env, name, script_policy(script, TEMPLATES[name].values_in))
    assert info["detail"] == "", last["html"]
