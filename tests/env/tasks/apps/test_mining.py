import asyncio
import shutil
from pathlib import Path

import gymnasium as gym
import pytest
import support
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_env import ConfigError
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
