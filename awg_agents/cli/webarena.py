"""`awg webarena`: list the tasks, and restore the sites. Also `awg doctor webarena`."""

from __future__ import annotations

import asyncio
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from awg_agents.cli.options import judge_setting
from awg_agents.support import concurrency
from awg_agents.support.terminal import say
from awg_env.errors import ConfigError

if TYPE_CHECKING:
    from awg_env.tasks.webarena import WebArenaSuite

Sites = Annotated[
    Path | None, typer.Option(help="A YAML or JSON file of deployments. Default: WA_* variables.")
]
TaskFile = Annotated[Path | None, typer.Option(help="Tasks in WebArena's format.")]
Scoring = Annotated[
    Literal["classic", "verified"], typer.Option(help="The original tasks, or WebArena-Verified's.")
]


def tasks(
    selection: Annotated[
        list[str] | None,
        typer.Argument(help="Ids, ranges such as 0-20, sites, 'runnable' or 'hard'. Default: all."),
    ] = None,
    sites: Sites = None,
    task_file: TaskFile = None,
    scoring: Scoring = "classic",
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """List tasks, with their sites and what they still need."""
    from awg_env.tasks.webarena import WebArenaSuite

    suite = WebArenaSuite(selection or "all", sites=sites, task_file=task_file, scoring=scoring)
    specs = [suite.catalog.get(task_id) for task_id in suite.task_ids]
    id_width = max(len(spec.task_id) for spec in specs)
    sites_width = max(len("+".join(spec.sites)) for spec in specs)
    for spec in specs:
        if as_json:
            needs = {
                "needs_judge": spec.needs_judge,
                "missing_sites": suite.missing(spec.task_id),
            }
            print(json.dumps(spec.model_dump(include={"task_id", "sites", "intent"}) | needs))
        else:
            line = f"{spec.task_id:>{id_width}}  {'+'.join(spec.sites):<{sites_width}}  "
            print(_one_line(line + spec.intent) + (" [judge]" if spec.needs_judge else ""))
    print(_census(suite), file=sys.stderr)


def restore(
    sites: Sites = None,
    task_file: TaskFile = None,
    reset_hook: Annotated[
        str | None, typer.Option(help="A command or a reset service's URL. Default: FULL_RESET.")
    ] = None,
) -> None:
    """Bring every deployment back to its first state."""
    from awg_env.tasks.webarena.catalog import load_classic
    from awg_env.tasks.webarena.deployments import READ_ONLY, how_to_configure, load_deployments

    own_sites = load_classic(task_file).site_names if task_file else []
    deployments = load_deployments(sites, reset_hook, own_sites)
    if deployments[0].sites.keys() <= READ_ONLY:
        raise ConfigError(f"No site that tasks can change is set. {how_to_configure(['gitlab'])}")

    async def restore_all() -> list[BaseException | None]:
        # One failure must not interrupt the others halfway.
        jobs = [deployment.restore(deployment.sites) for deployment in deployments]
        return await asyncio.gather(*jobs, return_exceptions=True)

    outcomes = concurrency.run(restore_all())
    for number, error in enumerate(outcomes, 1):
        print(f"Deployment {number}: {error or 'restored'}")
    if any(outcomes):
        raise typer.Exit(1)


def check_webarena(
    sites: Sites = None,
    task_file: TaskFile = None,
    judge: Annotated[str | None, typer.Option(help="openai:MODEL or package.module:name.")] = None,
    judge_base_url: Annotated[str | None, typer.Option(help="An openai: judge's server.")] = None,
) -> None:
    """Check each WebArena site and its login, the reset service and the judge."""
    from awg_env import browser
    from awg_env.tasks.webarena import WebArenaSuite, health
    from awg_env.tasks.webarena.deployments import how_to_configure

    suite = WebArenaSuite(
        sites=sites, task_file=task_file, judge=judge_setting(judge, judge_base_url)
    )
    given = suite.deployments[0].sites
    needs = health.Needs(
        given, [name for name in given if given[name].account], shop_api=True, thorough=True
    )
    checks = health.examine(suite.deployments, suite.judge, needs, browser.SessionOptions())
    findings = browser.run(checks)
    unset = suite.deployments[0].missing(suite.catalog.site_names)
    rows = [("ok" if isinstance(it, str) else "FAILED", name, it) for name, it in findings.items()]
    for name in unset:
        count = sum(name in suite.missing(task_id) for task_id in suite.task_ids)
        rows.append(("not set", name.upper(), f"needed by {count} tasks"))
    for mark, name, found in rows:
        style = {"FAILED": "red", "not set": "yellow"}.get(mark)
        say(f"{mark:<7}  {name:<16}  {_one_line(str(found))[:500]}", style=style)
    print(_census(suite))
    if unset:
        print(f"\n{how_to_configure(unset)}")
    if not given or not all(isinstance(found, str) for found in findings.values()):
        raise typer.Exit(1)


def _census(suite: WebArenaSuite) -> str:
    runnable = sum(not suite.missing(task_id) for task_id in suite.task_ids)
    judged = sum(suite.catalog.get(task_id).needs_judge for task_id in suite.task_ids)
    total = len(suite.task_ids)
    return f"Tasks: {total}. With their sites set: {runnable}. Needing a judge: {judged}."


def _one_line(text: str) -> str:
    """Text from a file or a server must not break the line or steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="List WebArena's tasks, and restore its sites.", no_args_is_help=True)
    group.command()(tasks)
    group.command()(restore)
    app.add_typer(group, name="webarena")
