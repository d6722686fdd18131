import json
import resource
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
import torch
from safetensors.torch import load_file
from support.tiny_models import write_chatglm
from support.toy_training import accuracy, config, examples

from awg_agents.data import write_examples
from awg_agents.train import train_sft
from awg_env.errors import AwgError

AWG = [sys.executable, "-c", "from awg_agents.cli import main; main()"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("processes")
    write_chatglm(root / "base")
    write_examples(root / "data.jsonl", examples(320))
    return root


def settings(root, name, seed=0, **hardware):
    sft = {"data": root / "data.jsonl", "learning_rate": 5e-3, "batch_size": 4}
    sft["micro_batch_size"] = 2
    return config(root / "base", root / name, seed=seed, sft=sft, hardware=hardware)


def weights(model):
    return load_file(model / "model.safetensors")


@pytest.fixture(scope="module")
def uninterrupted(root):
    return train_sft(settings(root, "plain"))


def test_a_seed_repeats_a_run(root, uninterrupted):
    again = weights(train_sft(settings(root, "again", activation_checkpointing=True)))
    torch.testing.assert_close(again, weights(uninterrupted), atol=0, rtol=0)
    other = weights(train_sft(settings(root, "other", seed=1)))
    assert not torch.allclose(other["lm_head.weight"], again["lm_head.weight"], atol=1e-3)


def test_two_processes_killed_midway_resume_to_the_weights_of_one(root, uninterrupted):
    file = root / "two.yaml"
    two = settings(root, "two", processes=2, save_steps=10)
    file.write_text(two.model_dump_json(exclude_none=True))
    checkpoints = root / "two/sft/phase-2/checkpoints"
    with subprocess.Popen([*AWG, "train", "sft", file]) as first:
        while not list(checkpoints.glob("*/state.json")):
            assert first.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(first.pid).children(recursive=True)
        first.kill()
    assert len(workers) >= 2
    _, alive = psutil.wait_procs(workers, timeout=30)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert not (root / "two/sft/model").exists()
    (checkpoints / "checkpoint-70").mkdir()  # As if killed while saving.

    model = train_sft(two)
    torch.testing.assert_close(weights(model), weights(uninterrupted), atol=2e-3, rtol=0)
    assert accuracy(model) == 1
    logs = [model.parent / "phase-2/log.json" for model in (model, uninterrupted)]
    resumed, plain = (json.loads(log.read_text())["log"] for log in logs)
    assert [entry["loss"] for entry in resumed] == pytest.approx(
        [entry["loss"] for entry in plain], abs=1e-3
    )
    assert not checkpoints.exists()


@contextmanager
def files_up_to(size):
    """A write past this size fails as one on a full disk does."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("place", "hardware"),
    [
        ("checkpoint-30", {"save_steps": 30}),
        ("checkpoint-30", {"save_steps": 30, "processes": 2}),
        ("model", {}),
    ],
)
def test_a_full_disk_is_one_message_and_loses_nothing(root, uninterrupted, capfd, place, hardware):
    name = f"full-{len(hardware)}"
    plain = settings(root, name).model_copy(update={"model": str(uninterrupted)})
    tight = settings(root, name, **hardware).model_copy(update={"model": plain.model})
    with files_up_to(300_000), pytest.raises(AwgError, match=rf"Cannot write \S*{place}: "):
        train_sft(tight)
    assert "Traceback" not in capfd.readouterr().err
    assert not [*plain.out.rglob("checkpoint-*"), *plain.out.rglob("*.partial")]
    assert accuracy(train_sft(plain)) == 1
