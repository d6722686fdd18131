import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support.webarena_sites import Reddit, ResetService
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.evaluate.record import describe_env
from awg_agents.rollout import EnvSpec
from awg_env.errors import ConfigError

AGENT = """
import pathlib, threading
from awg_agents.policies import load_policy

class Agent:
    '''Plays at random, and sticks at the seed that a file names.'''
    def for_episode(self, task_id, seed):
        if pathlib.Path(f"stick-at-{seed}").exists():
            threading.Event().wait()
        return load_policy("random").for_episode(task_id, seed)
    def __call__(self, observation): ...
"""


POSTER = """
def act(observation):
    if "Post" in observation["task"] and observation["history"] == "None":
        return f"jump_to('{observation['url']}submit/nyc', False)"
    if "submit" in observation["url"]:
        return "type_string('B', 'Hello', True)"
    return "finish('done')"
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in [name for name in os.environ if name.startswith("WA_")]:
        monkeypatch.delenv(name)


def awg(command):
    return CliRunner().invoke(build_app(), command, catch_exceptions=False)


def stored(folder):
    return (folder / "episodes.jsonl").read_text().splitlines()


def test_scores_are_printed_exported_and_replayed(tmp_path):
    result = awg("eval miniwob --policy solver --tasks 'Enter-Text, click-button' --episodes 2")
    assert result.exit_code == 0
    assert "solver (scripted) on miniwob: 100.0%" in result.stdout
    assert "enter-text" in result.stdout
    (folder,) = (tmp_path / "runs").iterdir()
    assert Run(folder).record.policy.scripted
    assert awg(["export", str(folder), "small"]).exit_code == 0
    assert awg("replay small").exit_code == 0
    actions = tmp_path / "small/actions.jsonl"
    actions.write_text(actions.read_text().replace("type_string('A', '", "type_string('A', 'x"))
    result = awg("replay small")
    assert result.exit_code == 1
    assert "Scores confirmed: 2. Differences: 2." in result.stdout


def test_the_same_command_finishes_a_run_after_kill_9_and_ctrl_c(tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    arguments = "eval miniwob --tasks click-button --episodes 9 --num-envs 1 --policy"
    command = [sys.executable, "-m", "awg_agents.cli", *arguments.split(), "agent:Agent"]
    out = tmp_path / "run"
    for seed, number, status in [(3, signal.SIGKILL, -9), (6, signal.SIGINT, 130)]:
        (tmp_path / f"stick-at-{seed}").touch()
        with subprocess.Popen(
            [*command, "--out", out],
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell starts background jobs with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while not (out / "episodes.jsonl").exists() or len(stored(out)) < seed:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, number)
            assert "Traceback" not in process.stderr.read()
        assert process.returncode == status
        _, alive = psutil.wait_procs(children, timeout=20)
        assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
        assert len(stored(out)) == seed and Run(out).summary() is None
        (tmp_path / f"stick-at-{seed}").unlink()

    before = stored(out)
    assert "already holds 6 of 9" in awg(f"{arguments} agent:Agent --out run").stderr
    assert stored(out)[:6] == before
    assert [episode.seed for episode in Run(out).episodes()] == list(range(9))
    awg(f"{arguments} random --out unbroken")
    assert Run(out).summary() == Run("unbroken").summary()


def test_a_run_that_scored_nothing_fails_with_the_reason():
    result = awg("eval custom support.rollout_suite:Toy-v0 --tasks=-fault --policy random")
    assert result.exit_code == 1
    assert "1 × The site is down." in result.stderr


def test_webarena_names_the_missing_sites_before_it_starts(tmp_path):
    write_tasks(tmp_path)
    with pytest.raises(ConfigError, match="WA_REDDIT"):
        awg("eval webarena --policy random --task-file tasks.json --out run")
    assert not (tmp_path / "run").exists()


def write_tasks(folder):
    def task(task_id, intent, **evaluation):
        state = "./.auth/reddit_state.json"
        fixed = {"sites": ["reddit"], "start_url": "__REDDIT__", "storage_state": state}
        return {"task_id": task_id, "intent": intent, "eval": evaluation, **fixed}

    def post(number):
        contents = {"must_include": ["Hello"]}
        return {"url": f"__REDDIT__/f/nyc/{number}/", "locator": "", "required_contents": contents}

    judged = {"fuzzy_match": ["done"]}
    tasks = [
        task(0, "Post Hello", eval_types=["program_html"], program_html=[post(1)]),
        task(1, "Do nothing", eval_types=["program_html"], program_html=[post(2)]),
        task(2, "Say so", eval_types=["string_match"], reference_answers=judged),
    ]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    (folder / "poster.py").write_text(POSTER)


@pytest.mark.parametrize(("restore", "posts"), [("", 1), ("--restore never", 2)])
def test_webarena_restores_between_tries_and_keeps_secrets_out(tmp_path, restore, posts):
    write_tasks(tmp_path)
    with Reddit() as forum, ResetService([forum]) as service:
        (tmp_path / "sites.yaml").write_text(f"REDDIT: {forum.url}/")
        awg(
            "eval webarena --policy poster:act --task-file tasks.json --sites sites.yaml "
            f"--tasks 0 --episodes 2 --reset-hook {service.url} {restore} --score-wait 0 --out run"
        )
    assert len(forum.posts) == posts
    run = Run("run")
    # Without a restore, the second try finds its work done, and earns nothing by it.
    assert run.summary()["per_group"]["reddit"]["successes"] == (1 if restore else 2)
    assert forum.url in str(run.record.setup) and forum.url not in str(run.record.protocol)
    assert forum.account[1] not in (tmp_path / "run/run.json").read_text()


def test_webarena_without_a_judge_is_unscored_and_says_so(tmp_path, monkeypatch):
    write_tasks(tmp_path)
    with Reddit() as forum:
        monkeypatch.setenv("WA_REDDIT", forum.url)
        result = awg(
            "eval webarena --policy poster:act --task-file tasks.json --score-wait 0 --out run"
        )
    assert result.exit_code == 0 and "No judge" in result.stderr
    assert [episode.success for episode in Run("run").episodes()] == [True, False, None]


def test_every_argument_of_an_environment_can_be_given():
    arguments = "settle_timeout=1.5 Viewport=400x500 draw-ids=True locale=no reward=raw"
    flags = " ".join(f"--env-arg {argument}" for argument in arguments.split())
    awg(f"eval miniwob --policy solver --tasks click-button --out run {flags}")
    record = Run("run").record
    given = {"settle_timeout": 1.5, "viewport": [400, 500], "locale": "no"}
    assert given.items() <= record.protocol["settings"].items()
    assert (record.setup["draw_ids"], record.protocol["suite"]["reward"]) == (True, "raw")
    assert record.policy.options == {}


def test_a_setting_is_recorded_as_it_applies():
    def recorded(env_id, **arguments):
        return describe_env(EnvSpec(env_id, arguments))[0]["settings"]

    assert recorded("AutoWeb-MiniWoB-v0")["memory"] is False
    assert recorded("AutoWeb-MiniWoB-v0", memory=True)["memory"] is True
    assert recorded("AutoWeb-Sandbox-v1", memory=False)["memory"] is False
    uploads = recorded("AutoWeb-MiniWoB-v0", action_set="full", files=[__file__])
    assert uploads["files"] == ["test_eval.py"]
    assert recorded("AutoWeb-WebArena-v0", step_timeout=20)["settle_timeout"] == 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--env-arg setle_timeout=3", "Did you mean 'settle_timeout'"),
        ("--env-arg viewport", "NAME=VALUE"),
        ("--env-arg max_steps=3 --max-steps 4", "max_steps is given twice"),
        ("--env-arg headers={", "not valid JSON"),
        ("--extra-body [1]", "JSON object"),
    ],
)
def test_a_wrong_argument_is_refused(flags, message):
    with pytest.raises(ConfigError, match=message):
        awg(f"eval miniwob --policy random {flags}")


def test_a_suite_in_the_working_directory_loads_for_data(tmp_path):
    (tmp_path / "suite_here.py").write_text(
        "import awg_env\n"
        "awg_env.register_suite('Here-v0', 'awg_env.tasks.miniwob:MiniWoBSuite', task='click-test')"
    )
    result = awg("data demos suite_here:Here-v0 --policy random --episodes 1 --out demos.jsonl")
    assert result.exit_code == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
def test_a_full_disk_is_one_message():
    command = [sys.executable, "-m", "awg_agents.cli", "webarena", "tasks", "44"]
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert "No space left on device" in result.stderr and "Traceback" not in result.stderr
