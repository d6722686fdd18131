"""`awg eval`: a policy's score on a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from awg_agents.cli import offline
from awg_agents.cli.display import print_scores, run_folder
from awg_agents.cli.options import (
    EnvFlags,
    Out,
    PolicyName,
    RetryUnscored,
    judge_setting,
    task_selection,
    with_flag_groups,
)
from awg_agents.evaluate import Plan, Run, evaluate
from awg_agents.evaluate.folder import OUTAGES
from awg_agents.evaluate.online import Restore
from awg_agents.evaluate.summary import Tally
from awg_agents.policies import PolicyOptions
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution
from awg_agents.support.terminal import progress_bar, say, warn
from awg_env.registration import find_suite, suite_ids, suite_name


@dataclass(frozen=True)
class SuiteFlags:
    """A suite's own flags. Each that is given becomes the argument of its name."""

    def arguments(self) -> dict[str, Any]:
        # A Ray worker has another working directory.
        return {
            name: str(value.expanduser().absolute()) if isinstance(value, Path) else value
            for name, value in vars(self).items()
        }


@dataclass(frozen=True)
class CustomFlags(SuiteFlags):
    env_id: Annotated[
        str, typer.Argument(help="package.module:Id, where that module calls register_suite.")
    ]


@dataclass(frozen=True)
class WebArenaFlags(SuiteFlags):
    sites: Annotated[Path | None, "--sites"] = None
    """A YAML or JSON file of deployments. Default: WA_* variables."""
    task_file: Annotated[Path | None, "--task-file"] = None
    """Tasks in WebArena's format."""
    scoring: Annotated[Literal["classic", "verified"] | None, "--scoring"] = None
    """The original checks (the default), or WebArena-Verified."""
    judge: Annotated[str | None, "--judge"] = None
    """For fuzzy_match: openai:MODEL or package.module:name."""
    judge_base_url: Annotated[str | None, "--judge-base-url"] = None
    """The server of an openai: judge."""
    reset_hook: Annotated[str | None, "--reset-hook"] = None
    """A command, or a reset service's URL, that restores the sites."""
    restore: Annotated[Restore | None, "--restore"] = None
    """When the hook runs. The default, auto, runs it before a site's first episode and after each
    task that changes it. never is the official protocol, and tries runs it between tries."""
    logins: Annotated[Literal["official", "all"] | None, "--logins"] = None
    """Log in as the official harness does (the default), or to all sites."""
    na_hint: Annotated[bool | None, "--na-hint/--no-na-hint"] = None
    """Tell the agent that it may answer N/A."""
    score_wait: Annotated[float | None, "--score-wait"] = None
    """Seconds before a check reads a page. Officially 3."""
    har_dir: Annotated[Path | None, "--har-dir"] = None
    """Keep network traces here."""

    def arguments(self) -> dict[str, Any]:
        judge = judge_setting(self.judge, self.judge_base_url)
        return super().arguments() | {"judge": judge, "judge_base_url": None}


@dataclass(frozen=True)
class InfinityFlags(SuiteFlags):
    difficulty: Annotated[list[str] | None, "--difficulty"] = None
    """Only easy, medium or hard tasks. Repeatable."""
    root: Annotated[Path | None, "--root"] = None
    """Your checkout. Default: AWG_INFINITY_ROOT."""
    trust: Annotated[bool | None, "--trust"] = None
    """Run checkers that are not the pinned ones."""


_SANDBOX = (
    "Five local applications, with a clean database every episode, on which tasks are checked.",
    "Templates, 'train', 'test' or 'all' (the default).",
    SuiteFlags,
)
_SUITES: dict[str, tuple[str, str, type[SuiteFlags]]] = {
    "miniwob": (
        "MiniWoB++: small synthetic pages, replayable from a seed.",
        "Names, 'paper' (its 56 tasks; the default) or 'all'.",
        SuiteFlags,
    ),
    "sandbox": _SANDBOX,
    "sandbox-v1": _SANDBOX,
    "webarena": (
        "WebArena's 812 tasks, on your deployment of its sites.",
        "Ids, ranges (0-20), sites, splits, 'runnable', 'hard' or 'all' (the default).",
        WebArenaFlags,
    ),
    "infinity": (
        "WebArena-Infinity's 1,260 tasks on ten single-page applications, with no Docker.",
        "Ids (gmail/task_e1), applications, 'test' (the default), 'train' or 'all'.",
        InfinityFlags,
    ),
    "app": (
        "Any web application that --app names, on tasks that are checked in its database.",
        "Templates, applications, 'train', 'test' or 'all' (the default).",
        SuiteFlags,
    ),
    "custom": ("A benchmark of your own.", "Given to the suite as `task`.", CustomFlags),
}
"""Each command's description, that of its --tasks, and its own flags."""


def _command(name: str, about: str, choices: str, flags: Any) -> Callable[..., None]:
    described = typer.Option("--tasks", "--task", help=f"{choices} Repeatable, or with commas.")

    def command(
        *,
        policy: PolicyName,
        out: Out = None,
        retry_unscored: RetryUnscored = False,
        tasks: Annotated[list[str] | None, described] = None,
        plan: Plan,
        own: flags,
        env: EnvFlags,
        model: PolicyOptions,
        speed: Execution,
    ) -> None:
        arguments = own.arguments()
        plan = replace(plan, restore=arguments.pop("restore", None) or plan.restore)
        env_id = find_suite(arguments.pop("env_id", name))
        spec = env.spec(env_id, task=task_selection(tasks), **arguments)
        _evaluate(
            spec, policy, out, plan, execution=speed, options=model, retry_unscored=retry_unscored
        )

    command.__doc__ = about
    return with_flag_groups(command)


def _evaluate(env: EnvSpec, policy: str, folder: Path | None, plan: Plan, **how: Any) -> None:
    suite, started = suite_name(env.env_id), False
    for warning in env.suite().warnings():
        warn(warning)
    if plan.seed + plan.episodes > FIRST_TRAINING_SEED:
        warn(f"Seeds from {FIRST_TRAINING_SEED} up are training's, so a model may have seen them.")

    def show(tally: Tally, planned: int) -> None:
        nonlocal started
        if tally.episodes and not started:
            say(f"{out} already holds {tally.episodes} of {planned} episodes.", stderr=True)
        started = True
        unscored = f", {tally.unscored} unscored" if tally.unscored else ""
        update(tally.episodes, planned, f"{tally.successes} solved{unscored}")

    with run_folder(folder, f"{suite}-{policy}") as out, progress_bar(suite) as update:
        summary = evaluate(env, policy, out, plan, on_progress=show, **how)

    record = Run(out).record
    scripted = " (scripted)" if record.policy.scripted else ""
    print_scores(summary, f"{policy}{scripted} on {record.benchmark}")
    say(f"The run is in {out}")
    if summary["unscored"]:
        warn("To play the unscored episodes again, resume the run with --retry-unscored.")
    if sum(summary["stop_reasons"].get(reason, 0) for reason in OUTAGES) == summary["episodes"]:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    suites = typer.Typer(help="Score a policy on a benchmark.", no_args_is_help=True)
    plain = {
        name: (f"The tasks of {env_id}.", "The suite's `task`.", SuiteFlags)
        for name, env_id in suite_ids().items()
        if name != "site"  # That is `awg run`.
    }
    for name, about in (plain | _SUITES).items():
        suites.command(name, hidden=name == "sandbox-v1")(_command(name, *about))
    for command in (offline.autowebbench, offline.mind2web):
        suites.command()(with_flag_groups(command))
    app.add_typer(suites, name="eval")
