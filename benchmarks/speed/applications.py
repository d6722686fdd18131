"""The applications, opened for the systems that cannot start them themselves."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import awg_env
from awg_env.browser import SessionOptions, run
from awg_env.browser.session.options import context_arguments
from awg_env.tasks import TaskRequest
from benchmarks.speed.workload import APPLICATIONS, ENTRANCES, FIRST_SEED

_NEEDED = ("proxy", "extra_http_headers", "storage_state")


@contextmanager
def open_to_peers(names: list[str]) -> Iterator[None]:
    """Start an episode of each application, and tell `workload.entrance` how to join it."""
    entrances = {}
    with ExitStack() as stack:
        for name in names:
            application = APPLICATIONS[name]
            env = awg_env.make_async(application.env_id, **application.arguments)
            stack.callback(lambda env=env: run(env.close()))  # type: ignore[misc]
            observation, info = run(env.reset(seed=FIRST_SEED))
            run(env.release())
            task = env.suite.task(TaskRequest(info["task_id"], FIRST_SEED))
            arguments = context_arguments(run(task.prepare(SessionOptions())))
            context = {key: arguments[key] for key in _NEEDED}
            width, height = env.settings.viewport
            viewport = {"width": width, "height": height}
            entrances[name] = {"url": observation["url"], "viewport": viewport, "context": context}
        os.environ[ENTRANCES] = json.dumps(entrances)
        yield
