import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import gymnasium as gym
import httpx
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.rollout import EnvSpec, Execution, Job, Rollout
from awg_env import ConfigError
from awg_env.tasks.apps import AppSuite, process
from awg_env.tasks.apps.proxy import proxy_url


def add(env, observation, title):
    field = re.search(r"<input\[(\w+)\]", observation["html"])[1]
    return env.step(f"type_string({field!r}, {title!r}, True)")[0]


def wanted(observation):
    return re.search('"(.*)"', observation["task"])[1]


def servers():
    found = []
    for each in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [each.pid] * (each.cmdline()[1:3] == ["notes_app.py", "serve"])
    return found


@pytest.mark.parametrize("database", ["notes.db", "postgresql"])
@pytest.mark.parametrize("restart", [False, True])
def test_only_the_right_work_is_paid_and_none_is_left(notes, make, database, restart):
    manifest = notes(database=database, restart=restart)
    world = {"rows": [{"table": "note", "key": 7, "added": {"id": 7, "title": "Tea", "made": ""}}]}
    manifest.with_name("templates").joinpath("worlds.json").write_text(json.dumps(world))
    env, pages, started = make(manifest, task="add"), set(), set()
    for titles, reward in [(["{}"], 1), ([], 0), (["Other"], 0), (["{}", "Other"], 0)]:
        observation, _ = env.reset(seed=0)
        pages.add(observation["html"])
        started.update(servers())
        for title in titles:
            observation = add(env, observation, title.format(wanted(observation)))
        _, earned, _, _, info = env.step("finish()")
        assert (earned, info["scored"]) == (reward, True), info["detail"]
    (page,) = pages
    assert "Tea" in page and "0 files" in page
    assert len(started) == (4 if restart else 1)
    env.close()
    assert not servers()


def test_a_solution_knows_its_near_page_in_a_world_with_other_names(notes, make):
    templates = (manifest := notes()).with_name("templates")
    with (templates / "add.yaml").open("a") as file:
        file.write("near: /?by=holland\nroute: [{click: Nowhere}]\n")
    (templates / "worlds.json").write_text(json.dumps({"test": [{"Holland": "Barnett"}]}))
    env = make(manifest, task="add", start="near")
    observation, _ = env.reset(seed=0)
    assert observation["url"].endswith("barnett")
    assert env.unwrapped.suite.solution("add", 0)(observation).name == "type_string"


@pytest.mark.parametrize(
    "common", ["repeatable: false", "{restart_for_worlds: false, manifest: notes-with-a-patch}"]
)
def test_another_world_restarts_an_application_that_was_not_seen_to_forget(notes, make, common):
    manifest = notes()
    row = {"table": "note", "key": 7, "added": {"id": 7, "title": "Holland", "made": ""}}
    worlds = {"test": [{"Holland": "Barnett"}, {"Holland": "Jenkins"}], "rows": [row]}
    (manifest.parent / "templates/worlds.json").write_text(json.dumps(worlds))
    (manifest.parent / "templates/common.yaml").write_text(common)
    env, started = make(manifest, task="add"), []
    for seed, name in [(0, "Barnett"), (2, "Barnett"), (1, "Jenkins")]:
        assert name in env.reset(seed=seed)[0]["html"]
        started += servers()
    assert started[0] == started[1] != started[2]


def test_two_environments_share_nothing_and_hold_the_clock(notes, make):
    manifest = notes()
    first, second = make(manifest, task="add"), make(manifest, task="add")
    (one, _), (other, _) = first.reset(seed=0), second.reset(seed=0)
    assert one["url"] == other["url"] == "http://notes.test/"
    assert one["task"] == AppSuite(manifest).definition("add", 0)["intent"]
    assert "Eggs at Mon Jun 2 09:00:01 2025" in add(first, one, "Eggs")["html"]
    page = add(second, other, "Jam")["html"]
    assert "Jam" in page and "Eggs" not in page and "1 files" in page


def test_neither_the_cache_nor_a_logout_reaches_the_next_episode(notes, make):
    env = make(notes(), task="add")
    add(env, env.reset(seed=0)[0], "Eggs")
    assert "3 notes" in env.step("jump_to('http://notes.test/cached')")[0]["html"]
    assert env.step("jump_to('http://notes.test/logout')")[0]["url"].endswith("/login")
    env.reset(seed=0)
    assert "2 notes" in env.step("jump_to('http://notes.test/cached')")[0]["html"]


def test_the_proxy_serves_no_request_but_an_episodes_own(notes, make, serve):
    make(notes()).reset(seed=0)
    for url in ("http://notes.test/", serve({"/": "Elsewhere"})):
        assert httpx.get(url, proxy=proxy_url()).status_code == 403


def test_a_crash_is_unscored_and_the_next_reset_recovers(notes, make):
    env = make(notes(), task="add")
    env.reset(seed=0)
    *_, over, _ = env.step("jump_to('http://notes.test/hang-up')")
    assert not over
    info = env.step("jump_to('http://notes.test/crash')")[4]
    info = info if "scored" in info else env.step("finish()")[4]
    assert (info["scored"], info["success"]) == (False, None)
    observation, _ = env.reset(seed=0)
    add(env, observation, wanted(observation))
    assert env.step("finish()")[1] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"install": "echo No such package; false\ntrue"}, "(?s)`install` failed.*No such package"),
        ({"setup": "no-such-program"}, "(?s)`setup` failed with status 127.*no-such-program"),
        ({"database": "other.db"}, "did not make the database other.db.*notes.db"),
        ({"start": "echo Bad flag >&2; exit 2"}, "(?s)`start` ended with status 2.*Bad flag"),
        ({"start": "sleep 600 &"}, "must stay in the foreground"),
        ({"start": "echo Ready; sleep 600"}, r"(?s)did not open its port.*\$PORT.*Ready"),
        (
            {"login": {"path": "/login", "username": "ann", "password": "hunter2"}},
            "(?s)refused the login of ann.*A wrong password was tried",
        ),
    ],
)
def test_a_wrong_manifest_shows_the_applications_own_output(
    notes, make, monkeypatch, changes, message
):
    monkeypatch.setattr(process, "IDLE_SECONDS", 4)
    with pytest.raises(ConfigError, match=message) as raised:
        make(notes(**changes)).reset(seed=0)
    assert "hunter2" not in str(raised.value)


def test_nothing_outlives_a_killed_owner(notes):
    start = 'setsid sleep 600 &\n"$PYTHON" notes_app.py serve'
    script = """if True:
        import asyncio, sys
        from awg_env.tasks.apps.instance import Instance
        from awg_env.tasks.apps.manifest import load_manifest
        instance = Instance(load_manifest(sys.argv[1]))
        asyncio.run(instance.reset())
        print(flush=True)
        input()
    """
    command = [sys.executable, "-c", script, notes(start=start, database="postgresql")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        family = psutil.Process(owner.pid).children(recursive=True)
        assert {"sleep", "postgres"} <= {each.name() for each in family}
        state = Path(next(each for each in family if each.name() == "sleep").environ()["STATE"])
        owner.kill()
    deadline = time.monotonic() + 60
    while state.parent.exists() or any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(each):
    try:
        return each.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_checker_passes(notes, make):
    check_env(make(notes()).unwrapped, skip_render_check=True)


def test_a_vector_gives_each_environment_a_process(notes):
    envs = gym.make_vec("AutoWeb-App-v0", num_envs=3, app=notes(), task="add")
    envs.reset(seed=0)
    assert len(servers()) == 3
    envs.close()
    assert not servers()


def test_the_command_line_evaluates_the_scripted_solutions(notes, tmp_path):
    arguments = ["eval", "app", "--app", str(notes()), "--policy", "solver", "--tasks", "all"]
    result = CliRunner().invoke(build_app(), [*arguments, "--out", str(tmp_path / "run")])
    assert result.exit_code == 0, result.output
    episodes = (tmp_path / "run/episodes.jsonl").read_text().splitlines()
    assert {(e["task_id"], e["success"]) for e in map(json.loads, episodes)} == {
        ("add", True),
        ("remove", True),
    }


def test_the_bundled_cms_fits_the_database_that_its_setup_builds(tmp_path, monkeypatch):
    """Its world's rows name Django's content types by number, which a change of models shifts."""
    monkeypatch.setenv("AWG_CACHE", str(tmp_path))
    env = EnvSpec("AutoWeb-App-v0", {"app": "cms", "start": "near"})
    with Rollout(env, "solver", execution=Execution(num_envs=1)) as rollout:
        episodes = list(rollout.play(Job(name, 0) for name in env.suite().task_ids))
    assert [(each.task_id, each.detail) for each in episodes if not each.success] == []
