"""`awg_env.connect`, and served environments in the rollout loop."""

import os
import re
import signal
import subprocess
import sys
import warnings
from contextlib import contextmanager
from pathlib import Path

import gymnasium as gym
import httpx
import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from support.served_suite import SERVED, TASKS, policy
from typer.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import awg_env
from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.rollout import EnvSpec, Execution, Job, for_training, rollout
from awg_agents.rollout.serving import Listening
from awg_agents.rollout.serving import serve as serving
from awg_env import ConfigError, EnvFault

MINIWOB = "AutoWeb-MiniWoB-v0"
ARGUMENTS = {"task": ["click-button", "enter-text"], "screenshot": True, "max_steps": 4}
TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def miniwob():
    with serving(EnvSpec(MINIWOB, ARGUMENTS)) as url:
        yield url


@pytest.fixture(scope="module")
def toy():
    with serving(EnvSpec(SERVED)) as url:
        yield url


def test_it_passes_gymnasiums_checker(miniwob):
    with awg_env.connect(miniwob) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def played(env):
    env.action_space.seed(0)
    seen = []
    for seed in (3, None, 4):
        seen.append(env.reset(seed=seed))
        seen += [env.unwrapped.snapshot(), env.render()]
        over = False
        while not over:
            seen.append(result := env.step(env.action_space.sample()))
            over = result[2] or result[3]
    return seen


def test_its_episodes_are_those_of_a_local_environment(miniwob):
    with (
        awg_env.connect(miniwob, render_mode="rgb_array") as served,
        gym.make(MINIWOB, render_mode="rgb_array", **ARGUMENTS) as local,
    ):
        assert served.observation_space == local.observation_space
        np.testing.assert_equal(played(served), played(local))
        local.reset(seed=9)
        observation = local.step("hover('A')")[0]
        restored, info = served.reset(options={"snapshot": local.unwrapped.snapshot()})
        assert restored["history"] == observation["history"] and info["timings"]


def test_a_list_is_operated_by_pixels_from_afar():
    spec = EnvSpec(MINIWOB, {"task": "choose-list", "action_set": "pixels"})
    with serving(spec) as url, awg_env.connect(url) as env:
        observation, info = env.reset(seed=0)
        assert "_at(" in "".join(env.action_space.sample() for _ in range(50))
        for tag in ("select", "option", "button"):
            parts = [part for part in info["elements"].values() if part["tag"] == tag]
            named = (part for part in parts if f" {part['text']} " in observation["task"])
            x, y = next(named, parts[0])["point"]
            observation, reward, *_, info = env.step(f"click_at({x}, {y})")
            assert observation["screenshot"].shape == (400, 332, 3)
        assert reward == 1


def test_an_unscored_ending_and_errors_are_those_of_a_local_environment(toy):
    with awg_env.connect(toy) as served, gym.make(SERVED) as local:
        endings = []
        for env in (served, local):
            env.reset(seed=1, options={"task": "unjudged"})
            endings.append(env.step("finish()"))
            with pytest.raises(ResetNeeded):
                env.step("finish()")
        assert endings[0] == endings[1] and endings[0][4]["scored"] is False
        with pytest.raises(EnvFault, match="a bug in the task"):
            served.reset(options={"task": "bug"})
        with pytest.raises(ConfigError, match="Did you mean 'plain'"):
            served.reset(options={"task": "plane"})
        with pytest.raises(ConfigError, match="keeps its cookies"):
            served.unwrapped.storage_state()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_steps": 5}, "The server has max_steps=4"),
        ({"reward": "raw"}, "cannot set reward"),
        ({"proxy": "http://127.0.0.1:1"}, "cannot set proxy"),
        ({"task": "click-test"}, "Unknown task of this server"),
        ({"token": TOKEN}, "in the variable AWG_SERVER_TOKEN"),
    ],
)
def test_a_setting_that_the_server_lacks_is_refused(miniwob, arguments, message):
    awg_env.make_async(MINIWOB, served_at=miniwob, max_steps=4, reward="binary")
    with pytest.raises(ConfigError, match=message):
        awg_env.make_async(MINIWOB, served_at=miniwob, **arguments)


def test_a_huge_reply_costs_a_step_as_it_does_locally(toy):
    def floods(observation):
        return policy(observation) if observation["error"] else "\U0001f600" * 10_000_000

    served, local = (
        next(rollout(EnvSpec(SERVED, where), floods, [Job("plain", 0)]))
        for where in ({"served_at": toy}, {})
    )
    assert served.success and served.steps == local.steps and len(served.steps[0].reply) < 10**6


def test_a_wrong_address_is_explained(toy, serve):
    with pytest.raises(ConfigError, match=f"serves {SERVED}, not {MINIWOB}"):
        awg_env.make_async(MINIWOB, served_at=toy)
    with pytest.raises(ConfigError, match="http://HOST:PORT"):
        awg_env.connect(toy.removeprefix("http://"))
    with pytest.raises(ConfigError, match="answered 404"):
        awg_env.connect(serve({}))


def test_an_evaluation_on_a_server_is_the_same_run_as_a_local_one(miniwob, tmp_path):
    places = {"served": ["--served-at", miniwob], "local": ["--screenshots", "--max-steps", "4"]}
    for name, flags in places.items():
        command = ["eval", "miniwob", "--policy", "solver", "--tasks", "enter-text"]
        command += ["--episodes", "2", "--out", str(tmp_path / name), *flags]
        assert CliRunner().invoke(build_app(), command, catch_exceptions=False).exit_code == 0
    served, local = (Run(tmp_path / name) for name in places)
    records = [
        run.record.model_dump(exclude={"execution", "provenance"}) for run in (served, local)
    ]
    assert records[0] == records[1]
    assert served.summary()["successes"] == 2
    steps = [{each.key: each.steps for each in run.episodes()} for run in (served, local)]
    assert steps[0] == steps[1]


def test_training_on_a_server_needs_no_suite_code_and_meets_no_test_task(toy):
    env = EnvSpec("not.installed:Served-v0", {"served_at": toy})
    assert set(for_training(env).suite().task_ids) == set(TASKS) - {"held-out"}
    with pytest.raises(ConfigError, match="is a test task"):
        for_training(EnvSpec(SERVED, {"served_at": toy, "task": "test"}))


def test_a_policy_that_fails_does_not_keep_its_site(toy):
    def fails(observation):
        raise RuntimeError("on purpose")

    env = EnvSpec(SERVED, {"served_at": toy})
    episodes = rollout(env, fails, [Job("shop-1", 0), Job("plain", 0)])
    assert next(e for e in episodes if e.task_id == "shop-1").stop_reason == "policy_error"
    [after] = rollout(env, policy, [Job("shop-2", 0)], execution=Execution(1))
    assert after.success
    episodes.close()


def test_a_token_a_full_server_and_a_restart(monkeypatch):
    with serving(EnvSpec(SERVED), Listening(port=0, max_sessions=1, token=TOKEN)) as url:
        assert httpx.get(f"{url}/health").status_code == 200
        with pytest.raises(InvalidStatus, match="401"):
            connect(f"ws{url[4:]}/ws", proxy=None)
        with pytest.raises(ConfigError, match="needs its token"):
            awg_env.connect(url, token=TOKEN[::-1])
        env = awg_env.connect(url, token=TOKEN, task="plain")
        assert TOKEN not in repr(env.spec)
        env.reset()
        monkeypatch.setenv("AWG_SERVER_TOKEN", TOKEN)
        with awg_env.connect(url) as second, pytest.raises(ConfigError, match="server is full"):
            second.reset()
    _, _, terminated, truncated, info = env.step("finish()")
    assert (terminated, truncated, info["scored"]) == (False, True, False)
    same_port = Listening(port=httpx.URL(url).port)
    with serving(EnvSpec(SERVED), same_port):
        assert env.reset(seed=2)[0]["task"] == "Answer 2."
    changed = serving(EnvSpec(SERVED, {"max_steps": 2}), same_port)
    with changed, pytest.raises(ConfigError, match="started again with other"):
        env.reset()
    env.close()


@contextmanager
def awg_serve(*flags):
    command = [sys.executable, "-m", "awg_agents.cli", "serve", SERVED, "--port", "0", *flags]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], psutil.Process(server.pid)
            family = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 0
        _, alive = psutil.wait_procs(family, 10)
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_killed_browser_or_process_costs_only_the_episodes_in_it():
    def endings(kill):
        for env in envs:
            env.reset(seed=1)
        kill()
        steps = [env.step("hover('A')") for env in envs]
        return sorted(step[4].get("stop_reason", "none") for step in steps)

    def kill_browser():
        for child in workers[0].children(recursive=True):
            if "chrom" in child.name().lower() or "headless" in child.name().lower():
                child.kill()

    with awg_serve("--processes", "2", "--tasks", "plain") as (url, server):
        envs = [awg_env.connect(url) for _ in range(2)]
        workers = server.children()
        assert len(workers) == 2
        assert endings(kill_browser) == ["fault", "none"]
        assert endings(lambda: os.kill(workers[1].pid, signal.SIGKILL)) == ["fault", "none"]
        assert endings(lambda: None) == ["none", "none"]
        for env in envs:
            env.close()
