import json

import pytest

import awg_env
from awg_agents.rollout import EnvSpec, for_training
from awg_env import ConfigError
from awg_env.async_env import AsyncEnv
from awg_env.registration import find_suite, suite_name
from awg_env.tasks import Suite


class Plain(Suite):
    task_ids = ("a", "b")
    default_settings = {"settle_timeout": 7, "action_set": "extended"}  # noqa: RUF012

    def __init__(self):
        # Suites written before these were part of the contract may have set them.
        self.can_restore = False
        self.split = "anything"

    def task(self, request):
        raise NotImplementedError


def test_a_suites_defaults_yield_to_the_callers_arguments():
    settings = AsyncEnv(Plain(), action_set="paper", settle_timeout=None).settings
    assert (settings.settle_timeout, settings.action_set, settings.max_steps) == (7, "paper", 30)


@pytest.mark.parametrize(
    ("env_id", "name"),
    [
        ("AutoWeb-MiniWoB-v0", "miniwob"),
        ("awg_env:AutoWeb-Sandbox-v0", "sandbox"),
        ("AutoWeb-Sandbox-v1", "sandbox-v1"),
        ("mine:AutoWeb-Sandbox-v0", "mine:AutoWeb-Sandbox-v0"),
        ("Sums-v0", "Sums-v0"),
    ],
)
def test_short_names(env_id, name):
    assert suite_name(env_id) == name


def test_a_typed_name_finds_its_id():
    assert find_suite("MiniWoB") == "AutoWeb-MiniWoB-v0"
    assert find_suite("sandbox") == find_suite("sandbox-v1") == "AutoWeb-Sandbox-v1"
    with pytest.raises(ConfigError, match="Did you mean 'sandbox'"):
        find_suite("sandbx")


@pytest.mark.parametrize("env_id", ["AutoWeb-Sandbox-v1", "awg_env:AutoWeb-Sandbox-v1"])
def test_training_leaves_out_test_tasks_and_refuses_named_ones(env_id):
    train = EnvSpec(env_id, {"task": "train"}).suite().task_ids
    assert for_training(EnvSpec(env_id)).suite().task_ids == train
    with pytest.raises(ConfigError, match="is a test task"):
        for_training(EnvSpec(env_id, {"task": "all"}))


def test_training_refuses_evaluations_seeds():
    with pytest.raises(ConfigError, match="Seed 999999 belongs to evaluation"):
        for_training(EnvSpec("AutoWeb-MiniWoB-v0"), 999_999)


def test_a_task_file_gives_each_tasks_split(tmp_path):
    task = {
        "sites": ["map"],
        "intent": "Say yes.",
        "start_url": "__MAP__",
        "eval": {"eval_types": ["string_match"], "reference_answers": {"exact_match": "yes"}},
    }
    splits = [{"split": "train"}, {"split": "Test"}, {}]
    path = tmp_path / "tasks.json"
    path.write_text(json.dumps([task | s | {"task_id": n} for n, s in enumerate(splits)]))
    arguments = {"task_file": path, "sites": {"MAP": "http://127.0.0.1:3000"}}
    assert for_training(EnvSpec("AutoWeb-WebArena-v0", arguments)).suite().task_ids == ["0", "2"]
    tests = awg_env.make_async("AutoWeb-WebArena-v0", task="test", **arguments)
    assert tests.suite.task_ids == ["1"]
