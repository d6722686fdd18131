"""Running a task's checker in another process, which can be stopped when its time is up."""

import asyncio
import json
import os
import subprocess
import sys
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from awg_env.tasks.base import Score
from awg_env.tasks.infinity.checkout import CheckedTask
from awg_env.tasks.infinity.server import Store
from awg_env.threads import on_daemon_thread

CHECKER_SECONDS = 30.0


@dataclass(frozen=True)
class CheckerResult:
    outcome: Literal["passed", "failed", "raised", "broke"]
    """`raised` is an error in the checker's own code. `broke` is any other lack of an answer."""
    message: str


class _CheckerProcess:
    """Starting Python costs many times what a checker does, so a worker is used again."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Otherwise `requests` would ask the user's proxy for our loopback server.
            env=os.environ | {"no_proxy": "*"},
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )

    def ask(self, source: str, url: str) -> CheckerResult:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps({"source": source, "url": url}).encode() + b"\n")
            self.process.stdin.flush()
            return CheckerResult(**json.loads(self.process.stdout.readline()))
        return CheckerResult("broke", "Its process ended.")

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


_idle: defaultdict[int, list[_CheckerProcess]] = defaultdict(list)
"""By process id, since a forked child must not write to its parent's workers."""


def _take_worker() -> _CheckerProcess:
    idle = _idle[os.getpid()]
    while idle:
        if (worker := idle.pop()).process.poll() is None:
            return worker
        worker.stop()
    return _CheckerProcess()


def stop_idle_workers() -> None:
    idle = _idle[os.getpid()]
    while idle:
        idle.pop().stop()


async def run_checker(task: CheckedTask, state: bytes) -> CheckerResult:
    """What the task's checker says about one state of its application."""
    worker = _take_worker()
    verdict = CheckerResult("broke", f"It did not finish within {CHECKER_SECONDS:g} s.")
    try:
        with closing(Store(task.app, state)) as store, suppress(TimeoutError):
            asking = on_daemon_thread(worker.ask, task.checker, store.checker_url)
            verdict = await asyncio.wait_for(asyncio.wrap_future(asking), CHECKER_SECONDS)
    finally:
        if verdict.outcome == "broke":
            worker.stop()
        else:
            _idle[os.getpid()].append(worker)
    return verdict


async def judge(task: CheckedTask, first: bytes, last: bytes) -> Score:
    """Score an episode that began in the state `first` and ended in `last`.

    A checker that can judge the first state and raises on the last was tripped by what the agent
    did, such as deleting a record. That is a failure, as upstream. Any other error is unscored.
    """
    verdict = await run_checker(task, last)
    if verdict.outcome in ("passed", "failed"):
        return Score(verdict.outcome == "passed", detail=verdict.message)
    if verdict.outcome == "raised":
        control = await run_checker(task, first)
        if control.outcome in ("passed", "failed"):
            detail = f"The agent left a state on which the checker raised {verdict.message}"
            return Score(False, detail=detail)
    return Score(None, detail=f"The checker of {task.id} failed. {verdict.message}")
