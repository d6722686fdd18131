"""Where the state is a database, a restore skips to the last page load, and nothing shows it."""

import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from awg_env import EnvFault
from awg_env.browser.session.resuming import LoadedPage
from awg_env.episode import LiveEpisode

MANIFEST = """
name: diary
setup: '"$PYTHON" diary_app.py setup'
start: '"$PYTHON" diary_app.py serve'
database: diary.db
restart: false
"""
TEMPLATE = "{goals: Add one., checks: [{added: entry, values: {id: 2}}]}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diary")
    shutil.copy(Path(__file__).parents[1] / "support/diary_app.py", folder)
    (folder / "app.yaml").write_text(MANIFEST)
    (folder / "templates").mkdir()
    (folder / "templates/common.yaml").write_text("repeatable: true")
    (folder / "templates/add.yaml").write_text(TEMPLATE)
    return folder


@pytest.fixture(scope="module")
def diary(folder):
    with gym.make("AutoWeb-App-v0", app=folder / "app.yaml", reward="progress") as env:
        yield env


@pytest.fixture
def steps_played(monkeypatch):
    played, step = [], LiveEpisode.step
    monkeypatch.setattr(LiveEpisode, "step", lambda *given: played.append(1) or step(*given))
    return played


def play(env, info, moves):
    """A move is a call, or the text of what to click."""
    results = []
    for move in moves.split():
        ids = {element["text"]: name for name, element in info["elements"].items()}
        results.append(env.step(move if "(" in move else f"click('{ids[move]}')"))
        info = results[-1][-1]
    return results


@pytest.mark.parametrize(
    ("before", "after", "on_restoring"),
    [
        ("add home add drop add drop", "add finish()", 0),
        ("add", "home finish()", 0),
        ("mark home add show mark", "show home show", 2),
        ("visits home", "visits", 0),
        ("add home", "go('backward') go('backward')", 0),
        ("add home", "back", 0),
        ("add home", "add back", 0),
        ("add tab home", "switch_tab(1) add", 0),
        # Each of these pages would not come back as it was.
        ("home visits", "visits", 2),
        ("home ping", "home", 2),
        ("add check", "home", 2),
        ("cached add", "cached", 2),
        ("home add back", "go('forward')", 3),
    ],
)
def test_a_restored_episode_goes_on_as_the_original_did(
    diary, steps_played, before, after, on_restoring, request
):
    _, info = diary.reset(seed=request.node.callspec.indices["before"])
    observation, *_, info = play(diary, info, before)[-1]
    snapshot, expected = diary.unwrapped.snapshot(), play(diary, info, after)
    steps_played.clear()
    assert diary.reset(options={"snapshot": snapshot}) == (observation, info)
    assert len(steps_played) == on_restoring
    assert diary.unwrapped.snapshot() == snapshot
    assert play(diary, info, after) == expected


def test_a_restore_asks_the_application_for_nothing(diary, folder):
    play(diary, diary.reset(seed=100)[1], "add drop " * 3)
    snapshot, log = diary.unwrapped.snapshot(), folder / "requests.log"
    log.write_text("")
    assert "Saved." in diary.reset(options={"snapshot": snapshot})[0]["html"]
    assert log.read_text() == ""


def test_a_fault_after_the_database_was_loaded_starts_over(diary, monkeypatch):
    async def fail(*_):
        raise EnvFault("The page crashed.")

    observation = play(diary, diary.reset(seed=102)[1], "add home")[-1][0]
    snapshot = diary.unwrapped.snapshot()
    monkeypatch.setattr(LoadedPage, "open", fail)
    assert diary.reset(options={"snapshot": snapshot})[0] == observation


def test_another_copy_of_an_application_plays_the_steps_once(diary, folder, steps_played):
    play(diary, diary.reset(seed=101)[1], "add home")
    snapshot = diary.unwrapped.snapshot()
    with gym.make("AutoWeb-App-v0", app=folder / "app.yaml", reward="progress") as other:
        steps_played.clear()
        first, second = (other.reset(options={"snapshot": snapshot}) for _ in range(2))
    assert first == second and len(steps_played) == 2


def test_the_sandbox_is_solved_from_a_restore_at_every_step(steps_played):
    task, seed = "shop-add-to-basket", 1_000_003
    with gym.make("AutoWeb-Sandbox-v1", task=task) as env:
        (observation, info), over, replayed = env.reset(seed=seed), False, []
        policy = env.unwrapped.suite.solution(task, seed)
        while not over:
            steps_played.clear()
            assert env.reset(options={"snapshot": env.unwrapped.snapshot()}) == (observation, info)
            replayed.append(len(steps_played))
            observation, reward, over, _, info = env.step(policy(observation))
    assert reward == 1 and 0 in replayed[3:]
