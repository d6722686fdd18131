"""`awg mine`: derive task templates from an application."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from awg_agents.support.concurrency import run
from awg_agents.support.terminal import progress_bar, say
from awg_env.tasks.apps.manifest import load_manifest
from awg_env.tasks.apps.mining import miner
from awg_env.tasks.apps.mining.goals import Ask


def mine(
    app: Annotated[str, typer.Argument(help="A manifest's path, or a bundled application's name.")],
    *,
    out: Annotated[Path, typer.Option(help="A folder. Repeat the command to resume in it.")],
    steps: Annotated[
        int, typer.Option(min=1, help="The most browser steps that exploring may take.")
    ] = miner.DEFAULT_STEPS,
    model: Annotated[
        str | None, typer.Option(help="A served model that adds a wording to each goal.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(help="That model's server.")] = None,
) -> None:
    """Explore an application, fill it with data, and write the tasks that pass their checks."""
    if base_url and not model:
        raise typer.BadParameter("--base-url needs --model")
    manifest = load_manifest(app)
    ask = run(_asking(model, base_url)) if model else None
    with ExitStack() as bar:
        stages = {}

        def progress(stage: str, done: int, total: int, note: str) -> None:
            if stage not in stages:
                bar.close()
                stages[stage] = bar.enter_context(progress_bar(stage))
            stages[stage](done, total, note)

        mined = run(miner.mine(manifest, out.expanduser(), steps, ask, progress))
    say(f"{len(mined.templates)} templates are in {out}.")
    say(f"{out / miner.REPORT_FILE} says why {mined.dropped} other things were dropped.")
    for name in mined.kept:
        say(f"{out / name} has been edited, and was left as it is.", style="yellow")
    if not mined.templates:
        raise typer.Exit(1)
    say(f"Play them: awg eval app --app {app} --templates {out} --policy solver")


async def _asking(model: str, base_url: str | None) -> Ask:
    from awg_env.chat.client import ChatClient

    client = ChatClient(model, base_url)
    await client.look_up()  # A wrong address should show before the mining, and not after it.

    async def ask(prompt: str) -> str:
        replies = await client.complete([{"role": "user", "content": prompt}], {"temperature": 0})
        return replies[0].text

    return ask


def register(app: typer.Typer) -> None:
    app.command()(mine)
