"""No kind of training reads an example from a test task or an evaluation's seed."""

import sys

import pytest
from support.toy_training import config, example

from awg_agents.data import Location, write_examples
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec
from awg_agents.train import train_all
from awg_agents.train.curriculum import training_examples
from awg_env.errors import ConfigError

OWN_SUITE = """
import awg_env
from awg_env.tasks import Suite

class Mine(Suite):
    task_ids = ("lesson", "exam")

    def task(self, request): ...

    def split_of(self, task_id):
        return "test" if task_id == "exam" else "train"

awg_env.register_suite("HeldOut-v0", Mine)
"""


def written(folder, env_id, task_id, seed=FIRST_TRAINING_SEED, **more):
    location = Location(env_id=env_id, task_id=task_id, seed=seed, **more)
    write_examples(folder / "set.jsonl", [example(0), example(0, location=location)])
    return folder / "set.jsonl"


def read(*arguments, **more):
    return list(training_examples([written(*arguments, **more)]))


@pytest.mark.parametrize("env_id", ["AutoWeb-Sandbox-v1", "awg_env:AutoWeb-Sandbox-v1"])
def test_the_suite_says_which_tasks_are_tests(env_id, tmp_path):
    train, test = (EnvSpec(env_id, {"task": s}).suite().task_ids[0] for s in ("train", "test"))
    assert len(read(tmp_path, env_id, train)) == 2
    with pytest.raises(ConfigError, match=rf"set\.jsonl, example 2: '{test}' is a test task"):
        read(tmp_path, env_id, test)


def test_a_users_own_suite_is_asked_and_no_other_module_is_imported(tmp_path, monkeypatch):
    (tmp_path / "held_out_suite.py").write_text(OWN_SUITE)
    (tmp_path / "no_suite.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ConfigError, match="'exam' is a test task"):
        read(tmp_path, "held_out_suite:HeldOut-v0", "exam")
    assert len(read(tmp_path, "held_out_suite:HeldOut-v0", "lesson")) == 2
    assert len(read(tmp_path, "no_suite:Other-v0", "exam")) == 2
    assert "no_suite" not in sys.modules


def test_a_suite_is_asked_without_its_download(tmp_path):
    with pytest.raises(ConfigError, match="is a test task"):
        read(tmp_path, "AutoWeb-Infinity-v0", "gmail/task_e1")
    assert len(read(tmp_path, "AutoWeb-Infinity-v0", "figma-slides/task_e1")) == 2


def test_the_split_that_an_example_records_needs_no_suite(tmp_path):
    with pytest.raises(ConfigError, match="is a test task"):
        read(tmp_path, "not.installed:Gone-v0", "exam", split="test")


def test_a_real_sites_pages_have_no_seed(tmp_path):
    assert len(read(tmp_path, "AutoWeb-Site-v0", "https://example.org/", seed=0)) == 2


@pytest.mark.parametrize("stage", ["sft", "dpo", "rl"])
def test_no_stage_learns_from_an_evaluations_seed(root, tmp_path, stage):
    data = written(tmp_path, "AutoWeb-MiniWoB-v0", "click-button", seed=0)
    with pytest.raises(ConfigError, match=r"seed 0 of \S+ belongs to evaluation"):
        train_all(config(root / "base", tmp_path / "out", **{stage: {"data": data}}))
