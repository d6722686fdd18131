"""Running a task's checker in another process, which can be stopped when its time is up."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from awg_env.tasks.base import Score
from awg_env.tasks.infinity.checkout import CheckedTask
from awg_env.tasks.infinity.server import Store
from awg_env.threads import in_thread

CHECKER_SECONDS = 30.0

_idle: dict[int, "subprocess.Popen[bytes]"] = {}
"""Starting Python costs many times what a checker does, so each process keeps one for the next."""


@dataclass(frozen=True)
class CheckerResult:
    outcome: Literal["passed", "failed", "raised", "broke"]
    """`raised` is an error in the checker's own code. `broke` is any other lack of an answer."""
    message: str


async def run_checker(task: CheckedTask, state: bytes) -> CheckerResult:
    """What the task's checker says about one state of its application."""
    with closing(Store(task.app, state)) as store:
        return await in_thread(_ask, {"source": task.checker, "url": store.checker_url})


def stop_idle_worker() -> None:
    _stop(_idle.pop(os.getpid(), None))


def _ask(question: dict[str, str]) -> CheckerResult:
    worker = _idle.pop(os.getpid(), None)
    if worker is None or worker.poll() is not None:
        worker = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Otherwise `requests` would ask the user's proxy for our loopback server.
            env=os.environ | {"no_proxy": "*"},
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
    assert worker.stdin and worker.stdout
    (limit := threading.Timer(CHECKER_SECONDS, worker.kill)).start()
    try:
        worker.stdin.write(json.dumps(question).encode() + b"\n")
        worker.stdin.flush()
        return CheckerResult(**json.loads(worker.stdout.readline()))
    except (OSError, ValueError):
        _stop(worker)
        late = f"did not finish within {CHECKER_SECONDS:g} s"
        return CheckerResult("broke", f"Its process ended, or {late}.")
    finally:
        limit.cancel()
        if _idle.setdefault(os.getpid(), worker) is not worker:
            _stop(worker)


def _stop(worker: "subprocess.Popen[bytes] | None") -> None:
    if worker:
        with suppress(OSError), worker:
            worker.kill()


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
