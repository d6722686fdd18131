"""`awg run`: one task on a site, shown step by step."""

import itertools
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from gymnasium.error import ResetNeeded

from awg_agents.cli.options import EnvFlags, PolicyName, option, with_flag_groups
from awg_agents.evaluate.folder import SUMMARY, open_run
from awg_agents.evaluate.record import as_trained, describe_env, new_record
from awg_agents.evaluate.summary import Scoreboard
from awg_agents.policies import PolicyOptions
from awg_agents.policies.loading import describe_policy, load_policy
from awg_agents.rollout import EnvSpec, Execution, Job
from awg_agents.rollout.calling import PolicyCaller
from awg_agents.rollout.envs import WrappedEnv
from awg_agents.rollout.player import play_episode
from awg_agents.support import concurrency
from awg_agents.support.terminal import say, warn
from awg_agents.trajectory import Episode, Step
from awg_env.browser import run as run_in_browser
from awg_env.browser.process import describe_browser
from awg_env.errors import AwgError, ConfigError
from awg_env.names import split_names

_MAX_CHARS_SHOWN = 400


def _flag(description: str, *names: str) -> Any:
    return typer.Option(*names, help=description)


@dataclass(frozen=True)
class BrowserFlags:
    storage_state: Annotated[Path | None, _flag("Start with the cookies in this file.")] = None
    save_storage_state: Annotated[Path | None, _flag("Save them here, to stay logged in.")] = None
    viewport: Annotated[str | None, _flag("WIDTHxHEIGHT. Default: 1280x720.")] = None
    locale: Annotated[str | None, _flag("Such as zh-CN. Default: en-US.")] = None
    proxy: Annotated[str | None, _flag("Such as http://127.0.0.1:3128.")] = None
    headers: Annotated[list[str] | None, _flag("'Name: value'. Repeatable.", "--header")] = None
    allowed_origins: Annotated[
        list[str] | None,
        _flag("Keep to the site of --url and these.", "--allowed-origins", "--allowed-origin"),
    ] = None
    ocr_languages: Annotated[str | None, _flag("For --ocr. Default: eng+chi_sim.")] = None

    def arguments(self) -> dict[str, Any]:
        arguments = dict(vars(self))
        del arguments["save_storage_state"]
        if self.headers:
            arguments["headers"] = dict(map(_header, self.headers))
        if self.allowed_origins:
            arguments["allowed_origins"] = split_names(self.allowed_origins)
        return arguments


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not colon or len(name.split()) != 1:
        # The value is not shown, as it is often a token.
        raise ConfigError("Write each --header as 'Name: value'.")
    return name.strip(), value.strip()


def run(
    *,
    url: Annotated[str, typer.Option(help="The page to start on.")],
    task: Annotated[str, typer.Option(help="The goal, in words.")],
    policy: PolicyName,
    success: Annotated[
        str | None, typer.Option(help="JavaScript that is true in the final page on success.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Keep the episode here, for `awg view`.")] = None,
    seed: Annotated[int, typer.Option(help="For a policy that samples.", min=0)] = 0,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Also print each page and each whole reply.")
    ] = False,
    policy_timeout: Annotated[
        float, option(Execution, "policy_timeout")
    ] = Execution.policy_timeout,
    browser: BrowserFlags,
    env: EnvFlags,
    model: PolicyOptions,
) -> None:
    """Do one task on a site. Exits with 1 if the policy, the site or --success fails."""
    site = {"url": url, "task": task, "success": success, "on_user_input": _ask_person}
    spec = as_trained(env.spec("AutoWeb-Site-v0", **site, **browser.arguments()), policy, model)
    protocol, setup = describe_env(spec)
    options = model.in_env(spec.make().settings, spec.suite)
    loaded = load_policy(policy, options)
    caller = PolicyCaller(loaded, policy_timeout, blind=options.send_screenshots is False)
    play = partial(_play, spec, caller, seed, browser.save_storage_state, verbose)
    if out is None:
        return _report(concurrency.run(play()), checked=success is not None)
    if (out / SUMMARY).exists():
        raise ConfigError(f"{out} already holds a run. Use another folder.")
    protocol |= {"tasks": ["site"], "episodes": 1, "seed": seed, "success": success}
    description, version = describe_policy(loaded, options), run_in_browser(describe_browser())[1]
    record = new_record("site", protocol, policy, description, options, {}, setup, version)
    with open_run(out, record) as kept:
        kept.append(episode := concurrency.run(play()))
        scores = Scoreboard([episode.task_id])
        scores.add(episode)
        kept.finish(scores.summary())
    return _report(episode, checked=success is not None)


async def _play(
    spec: EnvSpec, caller: PolicyCaller, seed: int, state_file: Path | None, verbose: bool
) -> Episode:
    numbers = itertools.count(1)

    def show(step: Step) -> None:
        if verbose:
            say(f"\n{step.observation['url']}\n{step.observation['html']}", style="dim")
        shown = step.reply if verbose else (step.action or step.reply)[:_MAX_CHARS_SHOWN]
        say(f"{next(numbers)}. {shown}")
        if step.error:
            say(f"   {step.error}", style="yellow")

    async with spec.make() as env:
        try:
            played = WrappedEnv(env, spec.wrappers) if spec.wrappers else env
            return await play_episode(played, spec, caller, Job("site", seed), on_step=show)
        finally:
            # Also after Ctrl-C or a failure: a person may just have logged in by hand.
            if state_file:
                try:
                    await env.storage_state(state_file)
                    say(f"Saved cookies and storage to {state_file}", stderr=True)
                except (AwgError, OSError, ResetNeeded) as error:
                    warn(f"{state_file} was not saved: {error}")
            with suppress(AwgError):
                await caller.close()


def _ask_person(message: str) -> str:
    say(f"The agent asks: {message}\nType your reply, then press Enter.", style="bold", stderr=True)
    # Unbuffered: Python aborts if it exits, after Ctrl-C, while a thread waits on `sys.stdin`.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    line = stream.readline().decode(sys.stdin.encoding, errors="replace")
    return line.rstrip("\r\n") if line else "No person is available to answer."


def _report(episode: Episode, checked: bool) -> None:
    if episode.stop_reason == "fault" or episode.stop_reason.startswith("policy_"):
        say(f"Stopped ({episode.stop_reason}): {episode.detail}", style="red", stderr=True)
        raise typer.Exit(1)
    if episode.stop_reason == "max_steps":
        say(f"Stopped after {len(episode.steps)} steps. --max-steps allows more.", style="yellow")
    else:
        say(f"Answer: {episode.answer}" if episode.answer else "Finished.", style="bold")
    if checked:
        verdicts = {True: "Success.", False: "The success check failed.", None: episode.detail}
        say(verdicts[episode.success], style="bold")
        if not episode.success:
            raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(with_flag_groups(run))
