from contextlib import ExitStack

import gymnasium as gym
import pytest
from support.notes import write_notes


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """`notes(**changes)` writes the small application's manifest, with a cache of its own."""
    monkeypatch.setenv("AWG_CACHE", str(tmp_path / "cache"))
    return lambda **changes: write_notes(tmp_path / "my notes", **changes)


@pytest.fixture
def make():
    with ExitStack() as envs:
        yield lambda app, **more: envs.enter_context(gym.make("AutoWeb-App-v0", app=app, **more))
