"""The virtual clock, in a task of a user's own."""

import pytest
from support.one_page import one_page_suite
from support.web import Reply

from awg_env.async_env import AsyncEnv
from awg_env.browser import run

PAGE = """<!DOCTYPE html><button onclick="load()" style="display:block">Load</button><p id=p></p>
    <p id=time></p><a href=/missing>Away</a><script>
    const load = () => setTimeout(() => fetch("/data").then(() => p.append("Loaded")), 900);
    setInterval(() => {
      time.textContent = `second ${performance.now() / 1000}`;
      const button = document.querySelector("button");  // Something new under the pointer.
      button.replaceChildren(Object.assign(document.createElement("b"), {textContent: "Load"}));
    }, 1000)</script>"""


@pytest.fixture
def env(serve):
    url = serve({"/": PAGE, "/data": Reply(delay=0.3)})
    made = AsyncEnv(one_page_suite(url, virtual_clock=True))
    yield made
    run(made.close())


def test_it_advances_exactly_once_a_step(env):
    assert "second 1>" in run(env.reset(seed=0))[0]["html"]
    for second, action in enumerate(["hover('A')", "hover('A')", "nonsense", "click('Z')"], 2):
        assert f"second {second}>" in run(env.step(action))[0]["html"]
        assert f"second {second}>" in run(env.observe())[0]["html"]


def test_the_network_is_still_waited_for_and_its_errors_shown(env):
    run(env.reset(seed=0))
    assert "Loaded" in run(env.step("click('A')"))[0]["html"]
    assert "HTTP 404" in run(env.step("click('B')"))[0]["html"]


def test_what_a_script_of_the_setup_starts_is_waited_for(serve):
    url = serve({"/": "<p id=p>", "/data": Reply(delay=0.3)})
    script = "void fetch('/data').then(() => p.append('Loaded'))"
    env = AsyncEnv(one_page_suite(url, script, virtual_clock=True))
    try:
        assert "Loaded" in run(env.reset(seed=0))[0]["html"]
    finally:
        run(env.close())
