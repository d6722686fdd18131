"""`awg serve` and `awg mcp`: a suite for trainers and agents elsewhere."""

import os
import signal
import threading
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

import typer

from awg_agents.cli.display import print_scores, run_folder
from awg_agents.cli.options import EnvFlags, Out, RetryUnscored, task_selection, with_flag_groups
from awg_agents.evaluate import Plan
from awg_agents.rollout import EnvSpec
from awg_agents.support import concurrency
from awg_agents.support.terminal import say
from awg_env.errors import ConfigError, require
from awg_env.registration import find_suite, suite_name

SuiteName = Annotated[
    str, typer.Argument(help="miniwob, sandbox, site and so on, or package.module:Id.")
]
Tasks = Annotated[
    list[str] | None,
    typer.Option(
        "--tasks", "--task", help="The suite's `task`, as in `awg eval`. For site, the goal."
    ),
]
Url = Annotated[str | None, typer.Option(help="For site: the page to start on.")]
Success = Annotated[
    str | None, typer.Option(help="For site: JavaScript that is true in the final page on success.")
]


def chosen_env(
    suite: str, tasks: list[str] | None, url: str | None, success: str | None, env: EnvFlags
) -> EnvSpec:
    """The environment of a command that takes any suite, `site` included."""
    env_id = find_suite(suite)
    if env_id == find_suite("site"):
        return env.spec(env_id, task=" ".join(tasks) if tasks else None, url=url, success=success)
    if url or success:
        raise ConfigError("--url and --success are for the suite `site`. Others take --env-arg.")
    return env.spec(env_id, task=task_selection(tasks))


def serve(
    suite: SuiteName,
    *,
    tasks: Tasks = None,
    url: Url = None,
    success: Success = None,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs a token, in AWG_SERVER_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes a free one.", min=0, max=65535)] = 8000,
    max_sessions: Annotated[int, typer.Option(help="Connections at once.", min=1)] = 64,
    processes: Annotated[int, typer.Option(help="Each has a browser of its own.", min=1)] = 1,
    idle_timeout: Annotated[
        float, typer.Option(help="Seconds of silence after which a session is closed.")
    ] = 1800,
    details: Annotated[
        bool,
        typer.Option("--details", help="Also send the judge's reason, which may tell the answer."),
    ] = False,
    env: EnvFlags,
) -> None:
    """Serve a suite over OpenEnv, for trainers and for awg_env.connect."""
    from awg_agents.rollout import serving
    from awg_env.serving.wire import TOKEN_VARIABLE

    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    listening = serving.Listening(host, port, max_sessions, idle_timeout, token)
    spec = chosen_env(suite, tasks, url, success, env)
    for warning in spec.suite().warnings():
        say(warning, style="yellow", stderr=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As `docker stop` sends.
    with suppress(KeyboardInterrupt), serving.serve(spec, listening, processes, details) as address:
        say(f"Serving {spec.env_id} at {address}")
        threading.Event().wait()


def mcp(
    suite: SuiteName,
    *,
    tasks: Tasks = None,
    url: Url = None,
    success: Success = None,
    name: Annotated[str, typer.Option(help="What the run's record calls the agent.")] = "agent",
    out: Out = None,
    retry_unscored: RetryUnscored = False,
    restore: Annotated[
        Literal["auto", "never", "tries", "always"] | None,
        typer.Option(help="When shared sites are put back, as in `awg eval webarena`."),
    ] = None,
    plan: Plan,
    env: EnvFlags,
) -> None:
    """Give an MCP agent the actions as tools, on stdio, and keep its episodes as a run."""
    require("mcp", "mcp")
    from awg_agents.evaluate.outside import OutsideRun
    from awg_env.serving.mcp_tools import private_stdout, serve_tools

    plan = replace(plan, restore=restore or plan.restore)
    label = f"mcp:{name}"
    with private_stdout() as output, run_folder(out, f"{suite}-{label}") as folder:
        spec = chosen_env(suite, tasks, url, success, env)
        model = spec.make()
        if model.settings.dialect:
            raise ConfigError("MCP has tools of its own, and no dialect. Use --action-set pixels.")
        for warning in model.suite.warnings():
            say(warning, style="yellow", stderr=True)
        run = OutsideRun(spec, folder, plan, name, retry_unscored)
        say(f"The run is in {folder.absolute()}", stderr=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                action_set, rules = model.settings.action_set, model.suite.agent_rules()
                concurrency.run(serve_tools(run, action_set, rules, output))
        finally:
            # Clients send this soon after they hang up, when an episode may still be scored.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            summary = run.close()
        if summary:
            print_scores(summary, f"{label} on {suite_name(spec.env_id)}")
        else:
            say(f"The run is unfinished. To go on, start again with --out {folder}", stderr=True)


def register(app: typer.Typer) -> None:
    app.command()(with_flag_groups(serve))
    app.command()(with_flag_groups(mcp))
