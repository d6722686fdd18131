"""Each look-up's answer in many forms, with no browser."""

import pytest
from support.sandbox import verdict
from support.sandbox_answers import endings

from awg_env.tasks.judge import Facts
from awg_env.tasks.sandbox.suite import TEMPLATES, SandboxV1Suite
from awg_env.tasks.sandbox.template import NA_HINTS
from awg_env.tasks.sandbox.world import world_of


@pytest.mark.parametrize("name", [name for name, t in TEMPLATES.items() if t.kind == "lookup"])
@pytest.mark.parametrize(("seed", "language"), [(0, "zh"), (4, "en")])
def test_right_answers_pass_in_any_form_and_wrong_ones_in_none(name, seed, language):
    goal = TEMPLATES[name].goal(world_of(seed), seed)
    intent = SandboxV1Suite(name, language=language).definition(name, seed)["intent"]
    intent += f" {NA_HINTS[language]}"
    misjudged = [
        (text, right)
        for text, right in endings(TEMPLATES[name], goal, intent)
        if verdict(goal, Facts(answer=text, goal=intent)).success != right
    ]
    assert misjudged == []
