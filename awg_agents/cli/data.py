"""`awg data` and `awg record`: from sites and demonstrations to a training set and a benchmark."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from awg_agents import data
from awg_agents.cli.options import EnvFlags, PolicyName, option, task_selection, with_flag_groups
from awg_agents.data.browsing import Browsers
from awg_agents.data.complex_tasks import read_task_file
from awg_agents.data.output import Output
from awg_agents.data.recording import examples_from_recording, record_task
from awg_agents.data.sites import WebSite, read_site
from awg_agents.data.synthesis.operations import read_frequencies
from awg_agents.models import load_model
from awg_agents.policies import PolicyOptions
from awg_agents.rollout import Execution
from awg_agents.support.concurrency import run
from awg_agents.support.terminal import print_table, say
from awg_agents.trajectory import Step
from awg_env.actions import Finish
from awg_env.browser.runtime import call_back
from awg_env.files import PathLike
from awg_env.registration import find_suite

Pages = Annotated[Path, typer.Argument(help="A file from `awg data pages`.")]
Examples = Annotated[Path, typer.Argument(help="A file of examples.")]
Out = Annotated[Path, typer.Option(help="A JSON Lines file. Repeat a command to resume.")]
Folder = Annotated[Path, typer.Option(help="The folder to write to.")]
Stages = Annotated[list[str] | None, typer.Option(help="complex or operation. Repeatable.")]
_MAX_ROWS = 15
_HOW_TO_END = (
    "When it is done, type the answer here (or nothing) and press Enter.\n"
    "/again starts it over, /skip leaves it out for good, /quit stops for now."
)

group = typer.Typer(help="Build training data and benchmarks.", no_args_is_help=True)


def _command(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Register a command that passes its `**options` on to a function of the library.

    Each of that function's number and yes-or-no arguments becomes a flag, with its default and
    the first line of its description, so the two cannot disagree.
    """
    described = dict(re.findall(r"(?m)^    (\w+): (.*)", inspect.getdoc(function) or ""))
    flags = []
    for name, argument in inspect.signature(function, eval_str=True).parameters.items():
        kind = int if argument.annotation == int | None else type(argument.default)
        if kind in (int, float, bool) and name != "concurrency":  # That is one of `WriterFlags`.
            option = typer.Option(help=described.get(name))
            flags.append(argument.replace(annotation=Annotated[kind, option]))

    def register(command: Any) -> Any:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
        command.__signature__ = inspect.Signature([*own, *flags])
        return group.command()(with_flag_groups(command))

    return register


@dataclass(frozen=True)
class WriterFlags:
    """How to reach the language model that writes the text."""

    model: Annotated[
        str | None, typer.Option(help="The model that writes the text: hf:MODEL or openai:MODEL.")
    ] = None
    base_url: Annotated[str | None, option(PolicyOptions, "base_url")] = None
    device: Annotated[str | None, option(PolicyOptions, "device")] = None
    concurrency: Annotated[int, option(PolicyOptions, "concurrency")] = PolicyOptions.concurrency
    context_tokens: Annotated[int | None, option(PolicyOptions, "context_tokens")] = None

    def write(self, step: Callable[..., data.Report], *files: Path, **options: Any) -> data.Report:
        """Run a step of the library with the model, if one is named."""
        settings, takes = dict(vars(self)), inspect.signature(step).parameters
        if "concurrency" in takes:
            options["concurrency"] = self.concurrency
        if not settings.pop("model"):
            if takes["model"].default or self.base_url or self.device or self.context_tokens:
                raise typer.BadParameter("this needs --model, such as hf:MODEL or openai:MODEL")
            return step(*files, **options)
        model = load_model(str(self.model), **settings)
        try:
            return step(*files, model=model, **options)
        finally:
            run(model.aclose())


def print_report(
    report: data.Report, what: str = "examples", *, may_be_empty: bool = False
) -> None:
    say(f"{report.written:,} {what} in {report.path}", style="bold")
    for reason, count in report.skipped.items():
        say(f"  left out: {count:,} × {reason}")
    if not (report.written or may_be_empty or "site already in the file" in report.skipped):
        raise typer.Exit(1)


@_command(data.collect_pages)
def pages(
    sources: Annotated[
        list[str],
        typer.Argument(
            help="Addresses or folders of saved HTML (optionally NAME=...), miniwob, "
            "miniwob:TASK,TASK, or a file with one of these on each line."
        ),
    ],
    out: Out,
    **options: Any,
) -> None:
    """Visit sites, and keep what an agent would see of their pages."""
    print_report(data.collect_pages(sources, out, **options), "screenfuls")


@_command(data.write_recognition)
def recognition(pages: Pages, out: Out, writer: WriterFlags, **options: Any) -> None:
    """Write questions and answers on pages and elements. With no model, by template."""
    print_report(writer.write(data.write_recognition, pages, out, **options))


@_command(data.write_operations)
def operations(
    pages: Pages,
    out: Out,
    writer: WriterFlags,
    frequencies: Annotated[
        str | None,
        typer.Option(help="Such as click=5,select=1, or a file of traces whose steps to count."),
    ] = None,
    **options: Any,
) -> None:
    """Execute single operations, and write a task for each. With no model, by template."""
    weights = read_frequencies(frequencies) if frequencies else None
    print_report(writer.write(data.write_operations, pages, out, frequencies=weights, **options))


@_command(data.propose_tasks)
def propose(
    pages: Pages,
    out: Annotated[Path, typer.Option(help="A YAML file. Sites already in it are left alone.")],
    writer: WriterFlags,
    **options: Any,
) -> None:
    """Have a model propose complex tasks, for a person to edit and then perform."""
    print_report(writer.write(data.propose_tasks, pages, out, **options), "new tasks")


@_command(data.write_intents)
def intents(traces: Examples, out: Out, writer: WriterFlags, **options: Any) -> None:
    """Have a model read each whole trace, and write why every step was taken."""
    print_report(writer.write(data.write_intents, traces, out, **options))


@_command(data.collect_demonstrations)
def demos(
    suite: Annotated[str, typer.Argument(help="Such as miniwob, sandbox or package.module:Id.")],
    out: Out,
    env: EnvFlags,
    model: PolicyOptions,
    speed: Execution,
    policy: PolicyName = "solver",
    tasks: Annotated[
        list[str] | None,
        typer.Option("--tasks", "--task", help="Default: the suite's own, less its test tasks."),
    ] = None,
    **options: Any,
) -> None:
    """Collect the successful episodes of a policy on training seeds."""
    spec = env.spec(find_suite(suite), task=task_selection(tasks))
    options |= {"execution": speed, "options": model}
    print_report(data.collect_demonstrations(spec, out, policy=policy, **options))


@_command(data.convert_mind2web)
def mind2web(
    source: Annotated[Path, typer.Argument(help="A raw training shard, or a folder of them.")],
    out: Out,
    **options: Any,
) -> None:
    """Convert Mind2Web's training set through the pruner."""
    print_report(data.convert_mind2web(source, out, **options))


@_command(data.mix)
def mix(
    files: Annotated[
        list[str], typer.Argument(help="FILE, or FILE=WEIGHT for its share of the output.")
    ],
    out: Annotated[Path, typer.Option(help="A JSON Lines file.")],
    **options: Any,
) -> None:
    """Merge sets by weight, shuffled and without duplicates."""
    matches = [
        None if Path(f).exists() else re.fullmatch(r"(.+)[=:](-?[\d.]+)%?", f) for f in files
    ]
    try:
        weights: dict[PathLike, float] = {match[1]: float(match[2]) for match in matches if match}
    except ValueError:
        raise typer.BadParameter("a weight is a number, as in demos.jsonl=2") from None
    if weights and len(weights) < len(files):
        raise typer.BadParameter("name each file once, with a weight for all of them or for none")
    print_report(data.mix(weights or files, out, **options))
    stats([out])


@_command(data.split)
def split(
    file: Examples,
    out: Folder,
    ood_site: Annotated[
        list[str] | None, typer.Option(help="Hold out this site, and draw none. Repeatable.")
    ] = None,
    **options: Any,
) -> None:
    """Split into train, in-domain and out-of-domain parts, with no leak between them."""
    parts = data.split(file, out, ood_sites=ood_site or (), **options)
    for report in parts.values():
        print_report(report, may_be_empty=True)
        if sites := data.composition(report.path)["site"].most_common():
            listed = ", ".join(f"{site} ({count:,})" for site, count in sites[:_MAX_ROWS])
            say(f"  sites: {listed}{', ...' if len(sites) > _MAX_ROWS else ''}")
    if options["ood"] and not parts["ood"].written:
        say("No site is held out: that takes two of one language, or --ood-site.", style="yellow")


@group.command()
def export(
    folder: Annotated[Path, typer.Argument(help="The output of `awg data split`.")],
    out: Folder,
    stage: Stages = None,
) -> None:
    """Write the held-out complex tasks, or --stage, for `awg eval autowebbench --data`."""
    for report in data.export_benchmark(folder, out, **({"stages": stage} if stage else {})):
        print_report(report, "steps")


@group.command()
def stats(files: Annotated[list[Path], typer.Argument(help="Files of examples.")]) -> None:
    """Check every line of a set, and print its composition."""
    counts = data.composition(*files)
    sections = []
    for facet, values in counts.items():
        rows = values.most_common(_MAX_ROWS)
        if rest := values.total() - sum(count for _, count in rows):
            rows.append((f"{len(values) - _MAX_ROWS} more", rest))
        cells = ((value, f"{count:,}", f"{count / values.total():.1%}") for value, count in rows)
        sections.append([("" if number else facet, *row) for number, row in enumerate(cells)])
    total = [("all", "", f"{counts['stage'].total():,}", "")]
    print_table(("", "", "Examples", "Share"), *sections, total, texts=2)


@_command(data.replay_examples)
def replay(
    file: Examples,
    env: EnvFlags,
    stage: Stages = None,
    min_rate: Annotated[float, typer.Option(help="Exit with 1 below this.", min=0, max=1)] = 0.98,
    **options: Any,
) -> None:
    """Run a sample of a set's answers in the browser again. On a live site they really happen."""
    options |= {"stages": stage} if stage else {}
    if env.wrappers:
        raise typer.BadParameter("examples are replayed with no --wrapper")
    result = data.replay_examples(file, env_args=env.spec("").kwargs, **options)
    for example, problem in result.failures:
        say(f"{example.location.task_id} {example.answer}: {problem}", style="yellow")
    passed = result.tried - len(result.failures)
    say(f"{passed} of {result.tried} ran without an error ({result.rate:.1%})", style="bold")
    if result.rate < min_rate:
        raise typer.Exit(1)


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
    planned = _plan(tasks, url, task)
    with Output(out, {"step": "record"}, accumulate=True) as output:
        run(_record_all(planned, output, storage_state))
    print_report(output.report, "steps", may_be_empty=True)


def _plan(file: Path | None, url: str | None, task: str | None) -> list[tuple[WebSite, str]]:
    if file and not (url or task):
        entries = read_task_file(file)
        if not any(entry.tasks for entry in entries):
            raise typer.BadParameter(f"{file} lists no task")
        return [(e.place(file.parent), goal) for e in entries for goal in e.tasks]
    if file or not (url and task and task.strip()):
        raise typer.BadParameter("give either a task file, or both --url and --task")
    return [(read_site(url), task.strip())]


async def _record_all(
    planned: list[tuple[WebSite, str]], output: Output, state: Path | None
) -> None:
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
    app.add_typer(group, name="data")
    app.command()(record)
