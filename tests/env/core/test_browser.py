"""Finding a browser, starting it and losing it."""

import re

import gymnasium as gym
import psutil
import pytest

from awg_env import ConfigError, MissingDependencyError
from awg_env.browser.process import find_browser


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o755)
    return str(path)


def test_the_order_in_which_browsers_are_tried(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("AWG_BROWSER", raising=False)
    full = tmp_path / "chromium-1200/chrome-linux64/chrome"
    shell = tmp_path / "chromium_headless_shell-1200/any-linux64/chrome-headless-shell"
    with pytest.raises(MissingDependencyError, match="playwright install chromium"):
        find_browser(str(full), headed=False)
    for better in (
        tmp_path / "bin/chromium",
        tmp_path / "bin/chromium-headless-shell",
        full,
        shell,
    ):
        assert program(better) == find_browser(str(full), headed=False)
    assert find_browser(str(full), headed=True) == str(full)
    monkeypatch.setenv("AWG_BROWSER", named := program(tmp_path / "my browser"))
    assert find_browser(str(full), headed=False) == named
    monkeypatch.setenv("AWG_BROWSER", "missing")
    with pytest.raises(ConfigError, match="AWG_BROWSER is 'missing'"):
        find_browser(str(full), headed=False)


def test_the_browser_opens_no_port():
    with gym.make("AutoWeb-MiniWoB-v0", task="click-test") as env:
        env.reset(seed=0)
        browser = psutil.Process(env.unwrapped._env._session._host._pid)
        assert psutil.CONN_LISTEN not in [each.status for each in browser.net_connections()]


def test_a_killed_browser_ends_a_step():
    with gym.make("AutoWeb-MiniWoB-v0", task="click-test") as env:
        env.reset(seed=0)
        psutil.Process(env.unwrapped._env._session._host._pid).kill()
        *_, truncated, info = env.step("click('A')")
        assert (truncated, info["success"], info["stop_reason"]) == (True, None, "fault")
        env.reset(seed=0)
        assert env.step("click('A')")[1] == 1


def test_our_lists_of_features_add_to_playwrights():
    with gym.make("AutoWeb-MiniWoB-v0", task="click-test") as env:
        env.reset(seed=0)
        command = " ".join(psutil.Process(env.unwrapped._env._session._host._pid).cmdline())
    for switch in "disable", "enable":
        theirs, *_, read = re.findall(rf"--{switch}-features=(\S+)", command)
        assert set(theirs.split(",")) <= set(read.split(","))
