import sys
from types import SimpleNamespace

import pytest

from awg_agents.policies import BasePolicy, PolicyOptions, declared, load_policy
from awg_env.errors import ConfigError

MODULE = """
def act(observation):
    return "go('forward')"

class Agent:
    def __call__(self, observation):
        return "go('backward')"

agent = Agent()
number = 3
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "my_agent.py").write_text(MODULE)
    (tmp_path / "needs_more.py").write_text("\nimport not_installed_anywhere")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("my_agent", None)


@pytest.mark.parametrize(
    ("spec", "action"),
    [
        ("my_agent:act", "go('forward')"),
        (" my_agent.py:act ", "go('forward')"),
        ("my_agent:Agent", "go('backward')"),
        ("my_agent:agent.__call__", "go('backward')"),
    ],
)
def test_code_in_the_working_directory_is_found(spec, action):
    assert load_policy(spec)({}) == action


def test_an_entry_point_is_found_by_name(project):
    metadata = project / "my_agent-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: my-agent\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[awg_gym.policies]\nmine = my_agent:act\n")
    sys.path.insert(0, str(project))
    assert load_policy("mine")({}) == "go('forward')"


def test_a_file_is_never_mistaken_for_a_module_of_the_same_name(project):
    (project / "random.py").write_text(MODULE)
    with pytest.raises(ConfigError, match="Rename"):
        load_policy("random.py:choice")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("randon", "Did you mean 'random'"),
        ("random:3", "Write 'random'"),
        ("my_agent:ac", "Did you mean 'act'"),
        ("my_agent:number", "cannot be called"),
        ("opnai:gpt", "No module named 'opnai'.*openai:MODEL"),
        ("missing.py:act", "does not exist"),
        ("needs_more:act", r"not_installed_anywhere.*needs_more.py:2"),
    ],
)
def test_a_wrong_name_says_what_is_wrong(spec, message):
    with pytest.raises(ConfigError, match=message):
        load_policy(spec)


@pytest.mark.parametrize(
    ("name", "options", "flag"),
    [
        ("random", {"temperature": 1.0}, "--temperature"),
        ("solver", {"base_url": "http://localhost:1/v1"}, "--base-url"),
        ("sb3:model.zip", {"constrain": True}, "--constrain"),
        ("json:dumps", {"max_new_tokens": 9}, "--max-new-tokens"),
        ("hf:folder", {"extra_body": {"top_k": 1}}, "--extra-body"),
    ],
)
def test_an_option_that_the_policy_would_ignore_is_an_error(name, options, flag):
    with pytest.raises(ConfigError, match=flag):
        load_policy(name, PolicyOptions(**options))


def test_any_callable_has_every_declared_ability():
    class Mine(BasePolicy):
        remote = True

        def __call__(self, observation):
            return "finish()"

        def for_episode(self, task_id, seed):
            return lambda observation: f"finish('{task_id} {seed}')"

    mine, plain = declared(Mine()), declared(len)
    assert isinstance(plain, BasePolicy) and declared(plain) is plain
    assert (mine.remote, mine.scripted, plain.remote, plain.describe()) == (True, False, False, {})
    assert mine.for_episode("a", 1, 2)({}) == "finish('a 1')"
    assert plain.for_episode("a", 1, 2) is len


def test_the_solver_asks_the_suite_for_its_solution():
    suite = SimpleNamespace(solution=lambda task_id, seed: lambda seen: f"finish('{seed}')")
    solver = load_policy("solver", PolicyOptions(suite=lambda: suite))
    assert solver.for_episode("click-button", 7)({}) == "finish('7')"
