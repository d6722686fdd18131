"""Run folders with chosen outcomes, written by the code that `awg eval` uses."""

from awg_agents.evaluate.folder import open_run
from awg_agents.evaluate.record import new_record
from awg_agents.evaluate.summary import Scoreboard
from awg_agents.trajectory import Episode, Step

_OUTCOMES = {"1": True, "0": False, "?": None}


def episodes_from(outcomes):
    """`{"click-button": "110?"}` is two successes, a failure and an unscored episode."""
    step = Step({"task": "Press Go.", "html": "<button[A]| Go>"}, "click('A')", "click('A')")
    return [
        Episode("AutoWeb-MiniWoB-v0", task, seed, (step,), _OUTCOMES[mark])
        for task, marks in outcomes.items()
        for seed, mark in enumerate(marks)
    ]


def write_run(folder, episodes, *, policy="random", scripted=False, finish=True, **settings):
    tasks = sorted({episode.task_id for episode in episodes})
    protocol = {"env_id": episodes[0].env_id, "tasks": tasks, "max_steps": 30, **settings}
    scores = Scoreboard(tasks)
    record = new_record("miniwob", protocol, policy, {"scripted": scripted})
    with open_run(folder, record) as writer:
        for episode in episodes:
            writer.append(episode)
            scores.add(episode)
        if finish:
            writer.finish(scores.summary())
    return folder
