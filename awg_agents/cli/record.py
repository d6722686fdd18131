"""`awg record`: perform tasks in a browser, and keep each step as an example."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awg_agents.support.terminal import say

if TYPE_CHECKING:
    from awg_agents.data.pages.sources import Site
    from awg_agents.support.storage import Output
    from awg_agents.trajectory import Step

_HOW_TO_END = (
    "When it is done, type the answer here (or nothing) and press Enter.\n"
    "/again starts it over, /skip leaves it out for good, /quit stops for now."
)


def record(
    tasks: Annotated[
        Path | None, typer.Argument(help="A task file, as `awg data propose` writes it.")
    ] = None,
    *,
    out: Annotated[Path, typer.Option(help="A JSON Lines file. Recordings are added to it.")],
    url: Annotated[
        str | None, typer.Option(help="In place of a file: an address, or a folder of saved HTML.")
    ] = None,
    task: Annotated[str | None, typer.Option(help="With --url: the goal in words.")] = None,
    storage_state: Annotated[
        Path | None, typer.Option(help="Cookies to start with, so as to be logged in.")
    ] = None,
) -> None:
    """Perform tasks in a browser, and record every step with the observation before it."""
    from awg_agents.cli.data_commands import print_report
    from awg_agents.support.concurrency import run
    from awg_agents.support.storage import Output

    planned = _plan(tasks, url, task)
    with Output(out, {"step": "record"}, accumulate=True) as output:
        run(_record_all(planned, output, storage_state))
    print_report(output.report, "steps", may_be_empty=True)


def _plan(file: Path | None, url: str | None, task: str | None) -> list[tuple[Site, str]]:
    from awg_agents.data.pages.sources import read_site
    from awg_agents.data.proposals import read_task_file

    if file and not (url or task):
        entries = read_task_file(file)
        if not any(entry.tasks for entry in entries):
            raise typer.BadParameter(f"{file} lists no task")
        return [(e.place(file.parent), goal) for e in entries for goal in e.tasks]
    if file or not (url and task and task.strip()):
        raise typer.BadParameter("give either a task file, or both --url and --task")
    return [(read_site(url), task.strip())]


async def _record_all(planned: list[tuple[Site, str]], output: Output, state: Path | None) -> None:
    from awg_agents.data.pages.browsing import Browsers
    from awg_agents.data.recording import examples_from_recording, record_task
    from awg_env.actions import Finish
    from awg_env.browser.runtime import call_back

    reply = ""

    async def person(_: object) -> Finish | None:
        nonlocal reply
        say(_HOW_TO_END)
        reply = await call_back(_read_line)
        return None if reply in ("/again", "/skip", "/quit") else Finish(reply or None)

    async with Browsers(None, headed=True, storage_state=state) as browsers:
        for number, (site, task) in enumerate(planned, 1):
            key = f"{site.name} {task}"
            while not output.want(key):
                say(f"\nTask {number} of {len(planned)}, on {site.name}: {task}", style="bold")
                if episode := await record_task(browsers, site, task, person, _show):
                    output.save(key, examples_from_recording(episode, site))
                elif reply == "/skip":
                    output.skip(key, "task skipped")
                elif reply == "/quit":
                    return


def _read_line() -> str:
    try:
        return input().strip()
    except EOFError:
        return "/quit"


def _show(step: Step) -> None:
    say(f"  {step.action}  {step.error}".rstrip(), style="yellow" if step.error else None)


def register(app: typer.Typer) -> None:
    app.command()(record)
