"""Plays a suite's episodes into a run folder, and picks up where an earlier try stopped."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from awg_agents.evaluate.folder import RECORD, Run, RunWriter
from awg_agents.evaluate.protocol import describe_env, recorded_settings
from awg_agents.evaluate.record import new_record
from awg_agents.evaluate.summary import Scoreboard, Tally
from awg_agents.policies.base import Policy, PolicyOptions
from awg_agents.rollout import EnvSpec, Execution, Job, Rollout
from awg_env.errors import AwgError, ConfigError, unknown_name
from awg_env.registration import suite_name

if TYPE_CHECKING:
    from awg_env.tasks import Suite

Restore = Literal["never", "tries", "always"]

MAX_OUTAGES_IN_A_ROW = 20
OUTAGES = ("fault", "policy_unavailable")


@dataclass(frozen=True)
class Plan:
    """Which episodes a run plays, for each task that its environment selects."""

    episodes: Annotated[int, "--episodes"] = 1
    """Episodes for each task."""
    seed: Annotated[int, "--seed"] = 0
    """Each task is played with the seeds from this one upwards."""
    restore: Restore = "never"
    """When shared sites are put back: before each further try at a task, or before every one."""

    def __post_init__(self) -> None:
        if self.episodes < 1:
            raise ConfigError(f"episodes must be 1 or more, not {self.episodes}.")
        if self.seed < 0:
            raise ConfigError(f"seed must be 0 or more, not {self.seed}.")
        if self.restore not in get_args(Restore):
            raise unknown_name("value of restore", self.restore, get_args(Restore))

    def jobs(self, task_ids: list[str]) -> list[Job]:
        """The jobs, in the order in which they start."""
        return [
            Job(
                task_id,
                self.seed + n,
                self.restore == "always" or (self.restore == "tries" and n > 0),
            )
            for task_id in task_ids
            for n in range(self.episodes)
        ]


def evaluate(
    env: EnvSpec | str,
    policy: Policy | str,
    out: str | os.PathLike[str],
    plan: Plan | None = None,
    *,
    execution: Execution | None = None,
    options: PolicyOptions | None = None,
    retry_unscored: bool = False,
    on_progress: Callable[[Tally, int], None] | None = None,
) -> dict[str, Any]:
    """Play the episodes of `plan` that the folder `out` does not hold yet, and give the summary.

    Before the first episode, the browser and whatever the suite depends on are tried once.

    Args:
        env: The environment, or its id.
        policy: A callable, or a name as `load_policy` takes it.
        out: The run's folder. An unfinished run there is resumed.
        plan: The episodes for each task, their seeds, and when sites are restored.
        execution: How episodes are spread over the hardware.
        options: Settings for a policy given by name.
        retry_unscored: Play again the stored episodes that have no score.
        on_progress: Gets the outcomes so far and the number of episodes planned, once before the
            first episode and again after each.
    """
    env = EnvSpec(env) if isinstance(env, str) else env
    plan, execution = plan or Plan(), execution or Execution()
    suite = env.suite()
    task_ids = list(dict.fromkeys(suite.task_ids))
    if any(map(suite.locks, task_ids)):
        _check_can_restore(suite, plan)
    else:
        # Independent tasks are the same benchmark in whatever order they were named.
        task_ids.sort(key=lambda task_id: task_id.zfill(20) if task_id.isdecimal() else task_id)
    suite.require_runnable()
    env, options = _with_defaults(env, suite, options or PolicyOptions(), out)
    waiting = {job.key: job for job in plan.jobs(task_ids)}
    planned = len(waiting)
    scores = Scoreboard(task_ids, suite.groups)
    report = on_progress or (lambda tally, planned: None)

    with Rollout(env, policy, execution=execution, options=options) as workers:
        description = workers.describe_policy()
        browser, described = workers.check_env()
        protocol, setup = describe_env(env, described)
        protocol |= {"tasks": task_ids, **asdict(plan)}
        spread = {**asdict(execution), "ray": bool(execution.ray)}
        name = suite_name(env.env_id)
        record = new_record(name, protocol, policy, description, options, spread, setup, browser)
        with RunWriter(out, record) as writer:
            if retry_unscored:
                writer.drop(lambda stored: stored.get("success") is None)
            for episode in Run(out).episodes():
                if waiting.pop(episode.key, None) is None:
                    raise ConfigError(
                        f"{out} holds an episode of {episode.task_id!r} with seed {episode.seed} "
                        "that is repeated, or not part of this run. Delete its line."
                    )
                scores.add(episode)
            report(scores.total, planned)

            outages = 0
            for episode in workers.play(waiting.values()):
                writer.append_episode(episode)
                scores.add(episode)
                report(scores.total, planned)
                outages = outages + 1 if episode.stop_reason in OUTAGES else 0
                if outages == MAX_OUTAGES_IN_A_ROW and scores.total.episodes < planned:
                    raise AwgError(
                        f"Stopped, since {outages} episodes in a row could not be played: "
                        f"{episode.detail}\nOnce that is mended, resume the run in {out} "
                        "with --retry-unscored."
                    )
            summary = scores.summary()
            writer.finish(summary)
    return summary


def _with_defaults(
    env: EnvSpec, suite: Suite, options: PolicyOptions, out: str | os.PathLike[str]
) -> tuple[EnvSpec, PolicyOptions]:
    """Fill in what the caller left to the suite. A run under way keeps what it started with."""
    rules = suite.agent_rules()
    if Path(out, RECORD).is_file() and any((run := Run(out)).records()):
        rules = run.record.policy.options.get("rules", "")
        settings = recorded_settings(run.record.protocol.get("settings", {}))
        kept = {name: settings[name] for name in suite.default_settings if name in settings}
        env = replace(env, kwargs={**kept, **env.kwargs})
        # Older runs kept screenshots without sending them to a model.
        older = "send_screenshots" not in run.record.policy.options
        if older and run.record.setup.get("screenshot") and options.send_screenshots is None:
            options = replace(options, send_screenshots=run.record.pixels is not None)
    return env, replace(options, rules=rules) if options.rules is None else options


def _check_can_restore(suite: Suite, plan: Plan) -> None:
    if plan.restore != "never" and not suite.can_restore:
        raise ConfigError(
            f"restore={plan.restore!r} needs a way to put the sites back. Give --reset-hook."
        )
