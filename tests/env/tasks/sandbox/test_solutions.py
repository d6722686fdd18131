"""Every template's solution, in turns: each commit plays another eighth of them.

`SANDBOX_TURN=3` plays that turn again, and `SANDBOX_TURN=all` plays every one.
"""

import asyncio
import inspect
import os
import subprocess
from pathlib import Path

import pytest
from support.sandbox import faults, in_parallel, play

from awg_env.errors import ConfigError
from awg_env.tasks.sandbox.suite import TEMPLATES, solver_for
from awg_env.tasks.sandbox.template import PARAMETER, Template

TURNS = 8


def turn():
    if chosen := os.environ.get("SANDBOX_TURN"):
        return chosen
    command = ["git", "log", "-1", "--format=%ct"]
    found = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, check=False)
    return str(int(found.stdout or 0) % TURNS)


TURN = turn()
NAMES = list(TEMPLATES) if TURN == "all" else list(TEMPLATES)[int(TURN) :: TURNS]


@pytest.fixture(scope="module")
def played():
    plays = {}

    async def work(env, name):
        plays[name] = await play(env, name, 0)

    asyncio.run(in_parallel(NAMES, work, reward="progress"))
    return plays


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("name", NAMES, ids=lambda name: f"turn {TURN}, {name}")
def test_the_solution_scores_one_and_each_way_to_go_wrong_scores_zero(played, name):
    assert faults(played[name], played.values()) == [], str(played[name])


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_solution_takes_the_values_of_its_goal_and_a_twin_shares_one(name):
    template = TEMPLATES[name]
    assert template.solution is not Template.solution
    values = dict.fromkeys(PARAMETER.findall(template.wordings[0]))
    inspect.signature(template.solution).bind("script", **values)
    twins = (each for each in TEMPLATES.values() if each.wordings == template.wordings)
    assert {each.solution for each in twins} == {template.solution}


def test_an_unknown_template_is_named():
    with pytest.raises(ConfigError, match="Did you mean 'forum-vote'"):
        solver_for("forum-votes", 0)
