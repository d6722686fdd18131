"""`awg data` and `awg record`: from sites and demonstrations to a training set and a benchmark."""

import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import docstring_parser
import typer

from awg_agents import data
from awg_agents.cli.options import EnvFlags, PolicyName, option, task_selection, with_flag_groups
from awg_agents.data.browsing import Browsers
from awg_agents.data.complex_tasks import read_task_file
from awg_agents.data.output import Output
from awg_agents.data.recording import examples_from_recording, record_task
from awg_agents.data.sites import WebSite, read_site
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

_MAX_ROWS = 15
_HOW_TO_END = (
    "When it is done, type the answer here (or nothing) and press Enter.\n"
    "/again starts it over, /skip leaves it out for good, /quit stops for now."
)

group = typer.Typer(help="Build training data and benchmarks.", no_args_is_help=True)


def _command(name: str, function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Register a command that passes `**given` on to a function of the library.

    Each of that function's arguments that can be typed becomes a flag, with its default and its
    description, so the two cannot disagree. The command's own parameters come before these.
    """
    doc = docstring_parser.parse(inspect.getdoc(function) or "")
    helps = {each.arg_name: (each.description or "").partition("\n")[0] for each in doc.params}

    def register(command: Any) -> Any:
        flags = dict(inspect.signature(command).parameters)
        del flags["given"]
        for argument in inspect.signature(function).parameters.values():
            if annotation := _typed_as(argument, helps[argument.name]):
                flags.setdefault(argument.name, argument.replace(annotation=annotation))
        by_name = (flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values())
        command.__signature__ = inspect.Signature(list(by_name))
        described = command.__doc__ or doc.short_description
        return group.command(name, help=described)(with_flag_groups(command))

    return register


def _typed_as(argument: inspect.Parameter, described: str) -> Any:
    name, kind = argument.name, argument.annotation
    if argument.kind is not argument.KEYWORD_ONLY:
        place = typer.Option if name == "out" else typer.Argument
        return Annotated[Path if kind == PathLike else list[str], place(help=described)]
    if get_origin(kind) is Collection:
        one = f"--{name.replace('_', '-').removesuffix('s')}"
        return Annotated[list[str], typer.Option(one, help=f"{described} Repeatable.")]
    plain = [each for each in (bool, int, float, str) if each in (kind, *get_args(kind))]
    if plain and name not in ("concurrency", "env_args"):  # Those come with a group of flags.
        return Annotated[plain[0], typer.Option(help=described)]
    return None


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

    def write(self, step: Callable[..., data.Report], **options: Any) -> data.Report:
        """Run a step of the library with the model, if one is named."""
        settings, takes = dict(vars(self)), inspect.signature(step).parameters
        if "concurrency" in takes:
            options["concurrency"] = self.concurrency
        if not settings.pop("model"):
            if takes["model"].default or self.base_url or self.device or self.context_tokens:
                raise typer.BadParameter("this needs --model, such as hf:MODEL or openai:MODEL")
            return step(**options)
        model = load_model(str(self.model), **settings)
        try:
            return step(model=model, **options)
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


def _plain_command(name: str, step: Callable[..., data.Report], what: str) -> None:
    def alone(**given: Any) -> None:
        print_report(step(**given), what)

    def with_model(writer: WriterFlags, **given: Any) -> None:
        print_report(writer.write(step, **given), what)

    _command(name, step)(with_model if "model" in inspect.signature(step).parameters else alone)


_plain_command("pages", data.collect_pages, "screenfuls")
_plain_command("recognition", data.write_recognition, "examples")
_plain_command("operations", data.write_operations, "examples")
_plain_command("propose", data.propose_tasks, "new tasks")
_plain_command("intents", data.write_intents, "examples")
_plain_command("mind2web", data.convert_mind2web, "examples")


@_command("demos", data.collect_demonstrations)
def demos(
    suite: Annotated[str, typer.Argument(help="Such as miniwob, sandbox or package.module:Id.")],
    env: EnvFlags,
    options: PolicyOptions,
    execution: Execution,
    policy: PolicyName = "solver",
    tasks: Annotated[
        list[str] | None,
        typer.Option("--tasks", "--task", help="Default: the suite's own, less its test tasks."),
    ] = None,
    **given: Any,
) -> None:
    spec = env.spec(find_suite(suite), task=task_selection(tasks))
    given |= {"policy": policy, "execution": execution, "options": options}
    print_report(data.collect_demonstrations(spec, **given))


@_command("mix", data.mix)
def mix(**given: Any) -> None:
    """Merge sets, shuffled and without duplicates. FILE=WEIGHT gives a file its share."""
    files = given.pop("sources")
    matches = (re.fullmatch(r"(.+)[=:](-?\d*\.?\d+)%?", f) for f in files if not Path(f).exists())
    weights: dict[PathLike, float] = {match[1]: float(match[2]) for match in matches if match}
    if weights and len(weights) < len(files):
        raise typer.BadParameter("name each file once, with a weight for all of them or for none")
    print_report(data.mix(weights or files, **given))
    stats([given["out"]])


@_command("split", data.split)
def split(**given: Any) -> None:
    """Split into train, in-domain and out-of-domain parts, with no leak between them."""
    parts = data.split(**given)
    for report in parts.values():
        print_report(report, may_be_empty=True)
        if sites := data.composition(report.path)["site"].most_common():
            listed = ", ".join(f"{site} ({count:,})" for site, count in sites[:_MAX_ROWS])
            say(f"  sites: {listed}{', ...' if len(sites) > _MAX_ROWS else ''}")
    if given["ood"] and not parts["ood"].written:
        say("No site is held out: that takes two of one language, or --ood-site.", style="yellow")


@_command("export", data.export_benchmark)
def export(**given: Any) -> None:
    """Write the held-out complex tasks, or --stage, for `awg eval autowebbench --data`."""
    for report in data.export_benchmark(**given):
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


@_command("replay", data.replay_examples)
def replay(
    env: EnvFlags,
    min_rate: Annotated[float, typer.Option(help="Exit with 1 below this.", min=0, max=1)] = 0.98,
    **given: Any,
) -> None:
    """Run a sample of a set's answers in the browser again. On a live site they really happen."""
    if env.wrappers:
        raise typer.BadParameter("examples are replayed with no --wrapper")
    result = data.replay_examples(env_args=env.spec("").kwargs, **given)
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
