import json
import os

import gymnasium as gym
import pytest
from support.webarena_sites import stand_ins

import awg_env  # noqa: F401
from awg_env.tasks.webarena.deployments import OFFICIAL


@pytest.fixture(autouse=True)
def no_real_deployment(monkeypatch):
    """A developer's own sites and API key must never be reached from a test."""
    for name in list(os.environ):
        if name.startswith(("WA_", "OPENAI_")) or name.lower() in OFFICIAL:
            monkeypatch.delenv(name)


@pytest.fixture
def sites():
    with stand_ins() as running:
        yield running


@pytest.fixture
def make(sites):
    envs = []

    def make(**arguments):
        defaults = {"sites": sites.urls, "score_wait": 0}
        envs.append(gym.make("AutoWeb-WebArena-v0", **defaults | arguments))
        return envs[-1]

    yield make
    for env in envs:
        env.close()


@pytest.fixture
def task_file(tmp_path):
    """Writes tasks, each given as its changes to a valid one."""

    def write(*changes):
        valid = {
            "sites": ["map"],
            "intent": "Say yes.",
            "start_url": "__MAP__",
            "storage_state": None,
            "eval": {"eval_types": ["string_match"], "reference_answers": {"exact_match": "yes"}},
        }
        tasks = [{"task_id": number} | valid | change for number, change in enumerate(changes)]
        path = tmp_path / "tasks.json"
        path.write_text(json.dumps(tasks))
        return path

    return write
