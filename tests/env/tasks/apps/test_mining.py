import asyncio
import json
import shutil
from pathlib import Path

import gymnasium as gym
import pytest
import support
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_env import ConfigError
from awg_env.observation.view import PageView
from awg_env.tasks.apps.manifest import load_manifest
from awg_env.tasks.apps.mining.goals import reworded
from awg_env.tasks.apps.mining.miner import mine
from awg_env.tasks.apps.solution import solve
from awg_env.tasks.apps.templates import load_templates

SHELF = Path(next(iter(support.__path__))) / "mining_app" / "app.yaml"


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    """The small application's templates, from a run that was stopped once and then resumed."""
    out = tmp_path_factory.mktemp("mined")

    def stop(stage, done, total, note):
        if done > 20:
            raise InterruptedError

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWG_CACHE", str(tmp_path_factory.mktemp("cache")))
        with pytest.raises(InterruptedError):
            asyncio.run(mine(load_manifest(SHELF), out, progress=stop))
        result = CliRunner().invoke(build_app(), ["mine", str(SHELF), "--out", str(out)])
        assert result.exit_code == 0, result.output
        yield out


def test_every_kind_of_work_is_found_in_an_empty_application(mined):
    library = load_templates(mined)
    singles = {name: t.kind for name, t in library.templates.items() if t.kind != "chain"}
    assert singles == {
        "shelf-add-book": "create",
        "shelf-add-review": "create",
        "shelf-edit-book-title": "edit",
        "shelf-mark-as-lent-book": "click",
        "shelf-delete-book": "delete",
        "shelf-book-pages": "lookup",
    }
    assert len(library.templates) > len(singles)
    assert library.common.ignore == {"visits": "all"}
    assert not library.restarts_for_worlds(load_manifest(SHELF))
    (check,) = library.templates["shelf-mark-as-lent-book"].checks
    assert (check.where, check.values) == ({"id": "{book.id}"}, {"lent": 1})


def test_solutions_pass_and_the_same_work_on_a_look_alike_does_not(mined):
    templates = load_templates(mined).templates

    def reward(name, seed, goal=None):
        observation, info = env.reset(seed=seed, options={"task": name})
        while "stop_reason" not in info:
            action = solve(templates[name], {**observation, "task": goal or observation["task"]})
            observation, earned, *_, info = env.step(action)
        return earned

    with gym.make("AutoWeb-App-v0", app=SHELF, templates=mined) as env:
        assert {name: reward(name, 3) for name in templates} == dict.fromkeys(templates, 1)
        suite, name = env.unwrapped.suite, "shelf-delete-book"
        goals = [suite.definition(name, seed)["intent"] for seed in range(0, 40, 2)]
        other = next(goal for goal in goals if goal.split('"')[1] not in goals[0])
        assert reward(name, 0, other) == 0


def test_a_slip_may_be_corrected_but_not_left(mined):
    def operate(label, text=None):
        (element,) = (e for e in PageView(seen[-1]).enabled if e.label == label)
        call = f"type_string({element.id!r}, {text!r}, False)" if text else f"click({element.id!r})"
        observation, *_, info = env.step(call)
        seen.append(observation)
        return info["progress"]

    with gym.make("AutoWeb-App-v0", app=SHELF, templates=mined, start="near") as env:
        seen = [env.reset(seed=0, options={"task": "shelf-add-book"})[0]]
        title, pages = seen[0]["task"].split('"')[1::2]
        operate("Title", "A slip")
        operate("Pages", pages)
        assert operate("Save") == 0
        operate("A slip")
        operate("Edit")
        operate("Title", title)
        assert operate("Save") == 1


def test_an_application_that_shows_an_earlier_world_is_restarted_for_each(mined, tmp_path):
    app = shutil.copytree(SHELF.parent, tmp_path / "app") / "app.yaml"
    app.write_text(app.read_text().replace("exec ", "SHELF_REMEMBERS=1 exec "))
    out = shutil.copytree(mined, tmp_path / "copy")
    assert load_templates(out).restarts_for_worlds(load_manifest(app))

    def stop(stage, done, total, note):
        if stage == "Checking":
            raise InterruptedError(note)

    with pytest.raises(InterruptedError, match="1 admitted"):
        asyncio.run(mine(load_manifest(app), out, progress=stop))
    assert json.loads((out / ".mining.json").read_text())["common"]["restart_for_worlds"]


def test_mining_again_keeps_what_was_edited(mined, tmp_path):
    out = shutil.copytree(mined, tmp_path / "copy")
    edited = out / "shelf-delete-book.yaml"
    edited.write_text(text := edited.read_text().replace("Delete the", "Throw out the"))

    async def ask(prompt):
        return "Kindly: " + prompt.rpartition("\n")[2]

    again = asyncio.run(mine(load_manifest(SHELF), out, ask=ask))
    assert (again.kept, edited.read_text()) == ([edited.name], text)
    assert load_templates(out).templates["shelf-add-book"].goals[-1].startswith("Kindly: Create")
    (out / ".mining.json").unlink()
    with pytest.raises(ConfigError, match="Name another folder"):
        asyncio.run(mine(load_manifest(SHELF), out))


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [
        ('Please "Close" the task "{task.title}".', True),
        ('Please "Close" the task.', False),
        ('Please "Shut" the task "{task.title}".', False),
        ('Please "Close" the task "{task.title}" of {owner}.', False),
    ],
)
def test_a_models_wording_must_keep_every_value(reply, is_kept):
    async def ask(prompt):
        return reply

    wording = asyncio.run(reworded('Use "Close" on the task "{task.title}".', ask))
    assert wording == (reply if is_kept else None)
