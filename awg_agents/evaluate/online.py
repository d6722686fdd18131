"""Plays a suite's episodes into a run folder, and picks up where an earlier try stopped."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal, get_args

from awg_agents.evaluate.folder import open_run
from awg_agents.evaluate.record import as_trained, describe_env, new_record
from awg_agents.evaluate.summary import Scoreboard, Tally
from awg_agents.policies.base import Policy, PolicyOptions
from awg_agents.rollout import EnvSpec, Execution, Job, Rollout
from awg_env.errors import ConfigError, at_least, unknown_name
from awg_env.files import PathLike
from awg_env.registration import suite_name

Restore = Literal["auto", "never", "tries", "always"]


@dataclass(frozen=True)
class Plan:
    """Which episodes a run plays, for each task that its environment selects."""

    episodes: Annotated[int, "--episodes"] = 1
    """Episodes for each task."""
    seed: Annotated[int, "--seed"] = 0
    """Each task is played with the seeds from this one upwards."""
    restore: Restore = "auto"
    """When shared sites are put back. `auto`: when they are not known to be clean, if the suite has
    a way. `tries`: before each further try at a task. `always`: before every episode."""

    def __post_init__(self) -> None:
        at_least(1, episodes=self.episodes)
        at_least(0, seed=self.seed)
        if self.restore not in get_args(Restore):
            raise unknown_name("value of restore", self.restore, get_args(Restore))

    def jobs(self, task_ids: list[str]) -> list[Job]:
        """The jobs, in the order in which they start."""
        first = {"auto": None, "always": True}.get(self.restore, False)
        later = self.restore == "tries" or first
        return [
            Job(task_id, self.seed + n, later if n else first)
            for task_id in task_ids
            for n in range(self.episodes)
        ]


def evaluate(
    env: EnvSpec | str,
    policy: Policy | str,
    out: PathLike,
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
    env = as_trained(EnvSpec(env) if isinstance(env, str) else env, policy, options)
    plan, execution, options = plan or Plan(), execution or Execution(), options or PolicyOptions()
    suite = env.suite()
    if plan.restore == "auto" and not suite.auto_restore:
        plan = replace(plan, restore="never")
    task_ids = list(dict.fromkeys(suite.task_ids))
    if not any(map(suite.locks, task_ids)):
        # Independent tasks are the same benchmark in whatever order they were named.
        task_ids.sort(key=lambda task_id: task_id.zfill(20) if task_id.isdecimal() else task_id)
    elif plan.restore in ("tries", "always") and not suite.can_restore:
        raise ConfigError(
            f"restore={plan.restore!r} needs a way to put the sites back. Give --reset-hook."
        )
    suite.require_runnable()
    if options.rules is None:
        options = replace(options, rules=suite.agent_rules())
    waiting = {job.key: job for job in plan.jobs(task_ids)}
    planned, scores = len(waiting), Scoreboard(task_ids, suite.groups)
    report = on_progress or (lambda tally, planned: None)

    with Rollout(env, policy, execution=execution, options=options) as workers:
        workers.check_jobs(waiting.values())
        description = workers.describe_policy()
        browser, described = workers.check_env()
        protocol, setup = describe_env(env, described)
        protocol |= {"tasks": task_ids, **asdict(plan)}
        spread = {**asdict(execution), "ray": bool(execution.ray)}
        name = suite_name(env.env_id)
        record = new_record(name, protocol, policy, description, options, spread, setup, browser)
        with open_run(out, record, retry_unscored) as run:
            for episode in run.episodes():
                if waiting.pop(episode.key, None) is None:
                    raise ConfigError(
                        f"{out} holds an episode of {episode.task_id!r} with seed {episode.seed} "
                        "that is repeated, or not part of this run. Delete its line."
                    )
                scores.add(episode)
            report(scores.total, planned)
            for episode in workers.play(waiting.values()):
                scores.add(episode)
                run.append(episode, last=scores.total.episodes == planned)
                report(scores.total, planned)
            run.finish(summary := scores.summary())
    return summary
