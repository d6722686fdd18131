import threading

import pytest
from support.toy_training import config

from awg_agents.train.config import Optimisation
from awg_agents.train.fitting import learn
from awg_env.errors import AwgError


def fail_while_the_first_writes(learner):
    if learner.is_main:
        folder = learner._folder
        for name in ("checkpoints/checkpoint-5", "checkpoints/checkpoint-9", "../.model.partial"):
            (folder / name).mkdir(parents=True)
        for name in ("checkpoints/checkpoint-5/state.json", ".log.json.partial"):
            (folder / name).touch()
    learner.gather(None)
    if learner.is_main:
        threading.Event().wait()
    raise AwgError("The second failed.")


def test_a_process_that_is_killed_as_it_writes_leaves_only_whole_files(root, tmp_path):
    two = config(root / "base", tmp_path, hardware={"processes": 2}, report_to="none")
    folder, loop = tmp_path / "phase", fail_while_the_first_writes
    with pytest.raises(AwgError, match="The second failed"):
        learn(two, Optimisation(), two.model, folder, tmp_path / "model", loop)
    assert [each.name for each in tmp_path.rglob("checkpoint-*")] == ["checkpoint-5"]
    assert not list(tmp_path.rglob("*.partial"))
