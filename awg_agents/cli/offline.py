"""`awg eval autowebbench` and `awg eval mind2web`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from awg_agents.cli.display import run_folder
from awg_agents.cli.options import Out, RetryUnscored, listed, option
from awg_agents.evaluate.offline import Benchmark, evaluate_offline, score_predictions
from awg_agents.policies import PolicyOptions
from awg_agents.rollout import Execution
from awg_agents.support.terminal import print_table, progress_bar, say, warn
from awg_env.errors import ConfigError, how_to_install

_TABLES = {
    "": ("Every step", "step_success_rate", "exact_match_rate", "steps", "unparsed"),
    "released_scorer": ("Released scorer", "type", "label", "param", "all"),
    "mind2web": (
        "Mean of tasks",
        "element_accuracy",
        "operation_f1",
        "step_success",
        "task_success",
    ),
}
"""For each section of a summary, its table's title and columns."""


@dataclass(frozen=True)
class OfflineFlags:
    data: Annotated[
        Path | None, typer.Option(help="A file or a folder. Default: download AutoWebBench.")
    ] = None
    policy: Annotated[
        str | None, typer.Option(help="random, hf:MODEL, openai:MODEL, sb3:PATH or module:name.")
    ] = None
    predictions: Annotated[Path | None, typer.Option(help="Score this file, and no policy.")] = None
    out: Out = None
    splits: Annotated[
        list[str] | None, typer.Option("--splits", "--split", help="With commas. Default: all.")
    ] = None
    limit: Annotated[int | None, typer.Option(help="Only this many steps of each split.")] = None
    verbatim: Annotated[
        bool, typer.Option("--verbatim", help="Send each stored prompt, in place of ours.")
    ] = False
    policy_timeout: Annotated[float, option(Execution, "policy_timeout")] = Execution.policy_timeout
    retry_unscored: RetryUnscored = False


@dataclass(frozen=True)
class RawPageFlags:
    candidates: Annotated[int | None, "--candidates"] = None
    """Elements on offer in a raw page. Default: 50."""
    max_html_chars: Annotated[int | None, "--max-html-chars"] = None
    """The budget for a raw page. Default: 12000."""
    ranks: Annotated[Path | None, "--ranks"] = None
    """Mind2Web's scores_all_data.pkl, to choose the candidates."""


def autowebbench(run: OfflineFlags, model: PolicyOptions) -> None:
    """AutoWebBench: recorded steps on English and Chinese sites. Needs no browser."""
    _evaluate(Benchmark("autowebbench", run.data, listed(run.splits), run.limit), run, model)


def mind2web(run: OfflineFlags, page: RawPageFlags, model: PolicyOptions) -> None:
    """Mind2Web: recorded steps on real sites, as raw shards or prompts. Needs no browser."""
    given = {name: value for name, value in vars(page).items() if value is not None}
    benchmark = Benchmark("mind2web", run.data, listed(run.splits), run.limit, **given)
    if given and not benchmark.raw:
        raise ConfigError("--candidates and --max-html-chars apply only to raw shards.")
    _evaluate(benchmark, run, model)


def _evaluate(benchmark: Benchmark, run: OfflineFlags, model: PolicyOptions) -> None:
    if (run.policy is None) == (run.predictions is None):
        raise ConfigError("Give either --policy or --predictions.")
    if run.predictions is not None and (run.verbatim or model != PolicyOptions()):
        raise ConfigError(
            "--predictions asks no model. Leave out --verbatim and the model's flags."
        )
    name = run.policy or str(run.predictions)
    with run_folder(run.out, f"{benchmark.suite}-{name}") as out:
        if run.predictions is not None:
            summary = score_predictions(benchmark, run.predictions, out)
        else:
            with progress_bar(benchmark.suite) as update:
                summary = evaluate_offline(
                    benchmark,
                    name,
                    out,
                    options=model,
                    verbatim=run.verbatim,
                    policy_timeout=run.policy_timeout,
                    retry_unscored=run.retry_unscored,
                    on_progress=update,
                )
    _print_tables(summary)
    say(
        f"{name} on {benchmark.suite}: {summary['step_success_rate']:.1%} "
        f"± {summary['stderr']:.1%} (standard error) over {summary['steps']} steps",
        style="bold",
    )
    for warning in _warnings(summary):
        warn(warning)
    say(f"The run is in {out}")
    if summary["unscored"] == summary["steps"]:
        raise typer.Exit(1)


def _print_tables(summary: Mapping[str, Any]) -> None:
    splits = summary["per_split"] | (
        {"all splits": summary} if len(summary["per_split"]) > 1 else {}
    )
    for section, (title, *columns) in _TABLES.items():
        if not section or section in summary:
            rows = [
                (split, *(_cell(figures.get(section, figures)[name]) for name in columns))
                for split, figures in splits.items()
            ]
            headings = (name.removesuffix("_rate").replace("_", " ") for name in columns)
            print_table([title, *headings], rows)
            say("")


def _cell(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:.1%}" if isinstance(value, float) else str(value)


def _warnings(summary: Mapping[str, Any]) -> list[str]:
    warnings = [f"{count} × {problem}" for problem, count in summary["problems"].items()]
    if count := summary["unscored"]:
        warnings.append(f"{count} steps are unscored. Resume the run with --retry-unscored.")
    if count := summary["unanswerable"]:
        warnings.append(f"{count} steps offer no right element, and count as failures.")
    if unreadable := summary["per_action"].get("unreadable"):
        warnings.append(f"{unreadable['steps']} targets hold no valid action.")
    if summary.get("mind2web", {}).get("steps_without_ranks"):
        warnings.append(
            "The candidates have no ranks, so a right element was put among those on offer. "
            "That is easier than the published protocol, which --ranks follows."
        )
    if summary["released_scorer"]["param"] is None:
        warnings.append(f"For the released scorer's param, {how_to_install('autowebbench')}")
    return warnings
