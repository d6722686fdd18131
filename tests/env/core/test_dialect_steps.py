"""An environment that reads its replies in a dialect."""

import json

import gymnasium as gym
import pytest

from awg_env.errors import ConfigError
from awg_env.observation.history import parse_history

FORM = """<style>body { margin: 0 } input { display: block; width: 100px; height: 30px }</style>
<form onsubmit="did(['sent', a.value, b.value.length]); return false">
<input id=a value=old><input id=b type=password><button hidden></button></form>"""


def batch(*actions, words=""):
    call = {"name": "computer", "arguments": {"actions": actions}}
    return f"{words}\n<tool_call>{json.dumps(call)}</tool_call>"


def click(x, y):
    return {"type": "click", "button": "left", "x": x, "y": y}


def keys(*names):
    return {"type": "keypress", "keys": names}


def typed(text):
    return {"type": "type", "text": text}


def test_a_batch_is_one_step_and_stops_at_its_first_mistake(visit):
    page = visit(FORM, dialect="openai", max_steps=3)
    page.do(batch(click(9, 9), keys("CTRL", "A"), typed("£5"), keys("ENTER"), words="Fill it in."))
    assert page.effect == "sent,£5,0" and not page.truncated
    entries = parse_history(page.obs["history"])
    assert [entry.batched for entry in entries] == [False, True, True, True]
    assert [entry.memory for entry in entries] == ["Fill it in.", "", "", ""]

    error = page.step(batch(typed("0"), keys("NOPE"), keys("ENTER")))
    assert "no key" in error and "That was press_key" in error
    assert page.effect == "sent,£5,0" and "£50" in page.html and not page.truncated
    assert "straight line" in page.step(
        batch(keys("ENTER"), {"type": "drag", "path": [click(1, 1)]})
    )
    assert page.effect == "sent,£5,0" and page.truncated


def test_a_password_in_the_middle_of_a_batch_is_hidden(visit):
    page = visit(FORM, dialect="openai")
    page.do(batch(click(9, 50), typed("hunter22"), keys("ENTER"), words="It is hunter22."))
    assert page.effect == "sent,old,8" and page.info["typed_password"]
    assert "hunter22" not in page.obs["history"] and "press_key('enter')" in page.obs["history"]
    page.do("Done.")
    assert page.terminated and page.info["answer"] == "Done."


def test_a_dialect_implies_the_pixels_actions_whatever_the_suites_default():
    with gym.make("AutoWeb-Sandbox-v1", dialect=" UI-TARS") as env:
        settings = env.unwrapped._env.settings
    assert (settings.dialect, settings.action_set, settings.screenshot) == (
        "ui-tars",
        "pixels",
        True,
    )
    with pytest.raises(ConfigError, match="leave out action_set"):
        gym.make("AutoWeb-MiniWoB-v0", dialect="ui-tars", action_set="full")
