"""A suite with a split, shared sites and every kind of ending, for the tests of serving."""

import time
from pathlib import Path

import numpy as np

import awg_env
from awg_env.tasks import Feedback, Score, Suite, Task

SERVED = "support.served_suite:Served-v0"
TASKS = ("plain", "held-out", "unjudged", "bug", "shop-1", "shop-2", "forum-1")


class ServedSuite(Suite):
    """A task called "SITE-N" may change that site. The diary is a file of what the tasks did."""

    repeatable = True

    def __init__(self, task=TASKS, diary=None, replicas=1, start=None):
        self.task_ids = [task] if isinstance(task, str) else list(task)
        self.diary, self.replicas, self.start = diary, replicas, start

    def task(self, request):
        return ServedTask(request, self)

    def split_of(self, task_id):
        return "test" if task_id == "held-out" else "train"

    def locks(self, task_id):
        return (task_id[:-2],) if task_id[-1].isdigit() else ()


class ServedTask(Task):
    def __init__(self, request, suite):
        self.request, self.suite = request, suite

    async def setup(self, session):
        print("A suite may print.")
        self._note("restore" if self.request.restore else "start")
        if self.request.task_id == "bug":
            raise KeyError("a bug in the task")
        await session.tab.goto(self.suite.start or "data:text/html,<button>Hello</button>")
        return f"Answer {self.request.seed}."

    async def observed(self, session, observation):
        return Feedback(0.25, {"share": np.float32(0.5)})

    async def score(self, session, ending):
        if self.request.task_id == "unjudged":
            return Score(None, detail="No judge.")
        return Score(
            ending.answer == str(seed := self.request.seed), detail=f"The answer is {seed}."
        )

    async def teardown(self):
        self._note("teardown")

    def _note(self, event):
        if self.suite.diary:
            with Path(self.suite.diary).open("a") as diary:
                print(event, self.request.task_id, self.request.replica, file=diary)


def policy(observation):
    return f"finish({observation['task'][7:-1]!r})"


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


awg_env.register_suite("Served-v0", "support.served_suite:ServedSuite")
