"""A suite of blank-page tasks in the real browser, with policies that misbehave on purpose.

A task's name says which sites it may change: "ab-3" locks a and b, and "-3" nothing.
"""

import asyncio
import os
import signal
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

import awg_env
from awg_agents.policies import PolicyUnavailable, Reply, load_policy
from awg_env.errors import EnvFault
from awg_env.tasks import Score, Suite, Task

TOY = "support.rollout_suite:Toy-v0"


class ToySuite(Suite):
    def __init__(self, task=("-1", "-2"), diary=None, replicas=1):
        self.task_ids = [task] if isinstance(task, str) else list(task)
        self.diary, self.replicas = diary, replicas

    def task(self, request):
        return ToyTask(request, self.diary)

    def locks(self, task_id):
        return tuple(task_id.partition("-")[0])

    groups = locks


class ToyTask(Task):
    """Succeeds on the answer "ok". Notes its start and end in the diary, a file."""

    def __init__(self, request, diary):
        self.request, self.diary = request, diary

    async def prepare(self, options):
        return replace(options, renewable=True, allowed_origins=(), single_page=True)

    async def setup(self, session):
        self._note("start")
        if self.request.task_id == "-fault":
            raise EnvFault("The site is down.")
        if self.request.task_id == "-bug":
            raise KeyError("a bug in the task")
        if self.request.task_id == "-script":
            await session.tab.evaluate("() => missing()")
        return self.request.task_id

    async def score(self, session, ending):
        self._note("end")
        if self.request.task_id == "-late":
            await session.tab.evaluate("() => missing()")
        return Score(ending.answer == "ok")

    def _note(self, event):
        if self.diary:
            request = self.request
            fields = event, request.task_id, request.seed, request.replica, request.restore
            with Path(self.diary).open("a") as diary:
                print(*fields, os.getpid(), file=diary)


awg_env.register_suite("Toy-v0", ToySuite)


def policy(observation):
    """Succeeds, unless the task's name tells it how to go wrong."""
    match observation["task"]:
        case "-raise":
            raise RuntimeError("on purpose")
        case "-hang":
            threading.Event().wait()
        case "-outage":
            raise PolicyUnavailable("The server is down.")
        case "-crash":
            os._exit(7)
        case "-odd":
            return Reply("# \ud83d\nfinish('ok')", np.int64(7), 2.6)
        case "-odder":
            raise RuntimeError("\ud83d")
        case "-wrong":
            return "finish('no')"
    return "finish('ok')"


async def unhurried(observation):
    await asyncio.sleep(0.05)
    return "finish('ok')"


class Saboteur:
    """The random policy, but one episode sends a signal to its own process.

    That happens only once, and the file `marker` shows that it has.
    """

    def __init__(self, episode, marker, number=signal.SIGKILL):
        self.episode, self.marker, self.number = episode, Path(marker), number

    def for_episode(self, task_id, seed):
        if (task_id, seed) == self.episode and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), self.number)
        return load_policy("random").for_episode(task_id, seed)

    def __call__(self, observation):
        raise AssertionError("for_episode comes first")
