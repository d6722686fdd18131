"""The commands that read runs: `replay`, `export`, `view` and `leaderboard`."""

import webbrowser
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from awg_agents import evaluate
from awg_agents.cli.options import EnvFlags, listed, with_flag_groups
from awg_agents.report import build_leaderboard, to_csv, to_html, to_markdown, write_viewer
from awg_agents.report.viewer import write_page
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution
from awg_agents.support.terminal import progress_bar, say, warn
from awg_agents.trajectory import Outcome
from awg_env.errors import ConfigError
from awg_env.registration import find_suite

_MAX_DIFFERENCES_SHOWN = 50

Folder = Annotated[Path, typer.Argument(help="A folder that `awg eval` or `awg export` wrote.")]
OwnSuite = Annotated[
    str | None, typer.Option(help="A suite, or package.module:Id for one of your own.")
]


def replay(
    folder: Folder,
    env: OwnSuite = None,
    *,
    flags: EnvFlags,
    speed: Execution,
) -> None:
    """Re-execute a run's actions. Exits with 1 if a score differs."""
    spec = flags.spec(find_suite(env) if env else "")
    with progress_bar("replay") as update:
        found = evaluate.replay(folder, spec, execution=speed, on_progress=update)
    for difference in found.differences[:_MAX_DIFFERENCES_SHOWN]:
        say(difference, style="red")
    say(
        f"Scores confirmed: {found.confirmed}. Differences: {len(found.differences)}.", style="bold"
    )
    if found.unscored:
        say(f"Unscored, and so not replayed: {found.unscored}.")
    if found.other_observations:
        say(
            f"Confirmed, but with other observations than those recorded: "
            f"{found.other_observations}. Another version, browser or font can cause that."
        )
    if evaluate.Run(folder).summary() is None:
        say("The run is unfinished, so it claims no overall score.", style="yellow")
    if found.differences:
        raise typer.Exit(1)


def export(
    folder: Folder,
    destination: Annotated[
        Path, typer.Argument(help="The folder to write. For chats, a .jsonl file will do too.")
    ],
    form: Annotated[
        Literal["actions", "chat"] | None,
        typer.Option("--format", help="chat writes each step as messages, to train on."),
    ] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Chats of these episodes only.")] = None,
    prompt: Annotated[
        str | None,
        typer.Option(help="Build the chats' prompts anew.", metavar="full|compact|FILE"),
    ] = None,
    env: OwnSuite = None,
    *,
    flags: EnvFlags,
    speed: Execution,
) -> None:
    """Copy a run without its observations, small and still replayable, or write it as chats.

    With --dialect or --action-set pixels, the chats are of its episodes played again in pixels.
    """
    spec = flags.spec(find_suite(env) if env else "")
    again = spec if spec != EnvSpec("") else None
    if form == "actions" or not (form or again):
        if outcome or prompt or again:
            raise ConfigError(
                "--outcome, --prompt and the environment's flags are for --format chat."
            )
        evaluate.Run(folder).export(destination)
        say(f"Exported to {destination}")
        return
    chats = evaluate.export_chats(
        folder, destination, outcome=outcome, prompt=prompt, env=again, execution=speed
    )
    say(f"Wrote {chats.file}. Steps: {chats.steps}. Episodes: {chats.episodes}.")
    if chats.lost:
        say(f"Left out, since they ended otherwise in pixels: {chats.lost}.", style="yellow")
    if outcome is None and chats.solved < chats.episodes:
        unsolved = chats.episodes - chats.solved
        say(f"Unsolved: {unsolved}. --outcome success leaves them out.", style="yellow")
    if chats.held_out:
        say(
            f"{chats.held_out} are evaluation's episodes, so a model trained on them cannot be "
            "scored there. For training data, play training tasks with "
            f"--seed {FIRST_TRAINING_SEED}.",
            style="yellow",
        )


def view(
    folder: Annotated[
        Path, typer.Argument(help="A run or a training stage, finished or not.", metavar="DIR")
    ],
    against: Annotated[
        Path | None, typer.Argument(help="A second run, to stand beside it.", metavar="[DIR]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="An .html file, or a folder. Default: DIR/view.html.")
    ] = None,
    tasks: Annotated[
        list[str] | None,
        typer.Option("--tasks", "--task", help="Only these. Separate them with commas."),
    ] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Only these episodes.")] = None,
    rounds: Annotated[
        list[str] | None, typer.Option(help="Only these of a stage, as 1,20.")
    ] = None,
    screenshots: Annotated[bool, typer.Option(help="Embed those that the run kept.")] = True,
    open_page: Annotated[bool, typer.Option("--open", help="Show it in your browser.")] = False,
) -> None:
    """Write one self-contained page of a run, of two side by side, or of a training stage."""
    page = out or folder
    if page.is_dir() or not page.suffix or out is None:
        page /= "view.html" if against is None else f"view-{against.resolve().name}.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"--out is {out}. Give an .html file, or a folder.")
    only: dict[str, Any] = {"tasks": listed(tasks), "outcome": outcome, "rounds": listed(rounds)}
    count = write_viewer(folder, page, against=against, screenshots=screenshots, **only)
    say(f"Wrote {count} episode{'s' * (count != 1)} to {page}")
    if open_page:
        webbrowser.open(page.resolve().as_uri())


def leaderboard(
    folders: Annotated[
        list[Path], typer.Argument(help="Runs, or folders that hold runs.", metavar="DIR...")
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="A folder for all three forms, or one .md, .csv or .html file."),
    ] = None,
    form: Annotated[
        Literal["markdown", "csv", "html"] | None,
        typer.Option("--format", help="What to print. Default: markdown, unless --out is given."),
    ] = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(help="Two runs to pair. Default: each table's first two.", metavar="RUN RUN"),
    ] = None,
) -> None:
    """Rank runs, with intervals, per-task results and a paired comparison."""
    writers = {".md": to_markdown, ".csv": to_csv, ".html": to_html}
    if out is None:
        files = []
    elif out.suffix.lower() in writers and not out.is_dir():
        files = [out]
    elif out.is_file():
        raise ConfigError(f"--out is the file {out}. Give a folder, or a .md, .csv or .html file.")
    else:
        files = [out / f"leaderboard{suffix}" for suffix in writers]
    board = build_leaderboard(folders, compare)
    for name in board.unfinished:
        warn(f"{name} is unfinished, and so left out.")
    for file in files:
        write_page(file, writers[file.suffix.lower()](board))
        say(f"Wrote {file}", stderr=True)
    if form or not files:
        typer.echo({"csv": to_csv, "html": to_html}.get(form or "", to_markdown)(board), nl=False)


def register(app: typer.Typer) -> None:
    for command in (replay, export, view, leaderboard):
        app.command()(with_flag_groups(command))
