"""Whose failure it is when a checker gives no verdict."""

import asyncio
from dataclasses import replace

import psutil
import pytest

from awg_env.tasks.infinity import InfinitySuite, checking

FIRST = b'{"notes": [{"text": "Milk"}]}'
EMPTIED = b'{"notes": []}'


@pytest.fixture
def task(root):
    yield InfinitySuite(root).checkout.tasks["notes/task_e2"]
    checking.stop_idle_worker()


def judge(task, last=FIRST):
    return asyncio.run(checking.judge(task, FIRST, last))


def test_a_state_on_which_a_sound_checker_raises_is_the_agents_failure(task):
    score = judge(task, EMPTIED)
    assert score.success is False and "IndexError" in score.detail


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return missing", "NameError"),
        ("return True", "TypeError"),
        ("import os; os._exit(1)", "Its process ended"),
        ("import requests; requests.get(url + '/gone').raise_for_status()", "It got no state"),
    ],
)
def test_a_broken_checker_is_unscored_and_the_next_one_works(task, body, message):
    score = judge(replace(task, checker=f"def verify(url): {body}"))
    assert score.success is None and message in score.detail
    assert judge(task).success is True


def test_a_checker_that_never_ends_is_stopped_and_unscored(task, monkeypatch):
    monkeypatch.setattr(checking, "CHECKER_SECONDS", 1)
    score = judge(replace(task, checker="while True: pass"))
    assert score.success is None and "did not finish within 1 s" in score.detail
    commands = (" ".join(child.cmdline()) for child in psutil.Process().children())
    assert not any("worker.py" in command and "infinity" in command for command in commands)


def test_printing_and_the_users_proxy_do_not_disturb_a_checker(task, monkeypatch, serve):
    monkeypatch.setenv("http_proxy", serve({}))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert judge(replace(task, checker=f"print('{{}}', flush=True)\n{task.checker}")).success
