"""The scripts that the sandbox's solutions are written in, on a small local site."""

import gymnasium as gym
import pytest

import awg_env  # noqa: F401
from awg_env.observation.view import PageView
from awg_env.tasks.script import Script


def listing(numbers, link):
    return "".join(f"<p style='height:300px'>Item {n}</p>" for n in numbers) + link


PAGES = {
    "/": "<a href=/wrong>Wrong</a> <a href=/one>List</a>",
    "/wrong": "Nothing here",
    "/one": listing(range(1, 6), "<a href=/two>next</a>"),
    "/two": listing(range(6, 9), ""),
}


def add_up(s):
    s.click("List")
    return sum(map(int, s.collect("items", r"Item (\d+)", more="next")))


@pytest.mark.parametrize("slip", [None, "click('A')", "click('ZZ')"])
def test_a_script_needs_only_the_observation_and_recovers_from_a_slip(serve, slip):
    with gym.make("AutoWeb-Site-v0", url=serve(PAGES), memory=True) as env:
        observation, info = env.reset(seed=0)
        if slip:
            observation, *_ = env.step(slip)
        while "answer" not in info:
            view = PageView(observation)
            observation, *_, info = env.step(Script(view, view.history).run(add_up, {}))
    assert info["answer"] == "36"
    assert "#Memory: items: 1, 2, 3" in observation["history"]
