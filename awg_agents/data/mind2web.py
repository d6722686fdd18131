"""Mind2Web's training set as examples. Its traces were recorded by its authors' crowd workers."""

import re
from pathlib import Path

from awg_agents import mind2web
from awg_agents.data.example import Example, detect_language
from awg_agents.data.output import Output, Report
from awg_agents.support.terminal import progress
from awg_env.errors import ConfigError, at_least
from awg_env.files import PathLike
from awg_env.page.pruning import MIN_HTML_CHARS

_TEST_SPLIT = re.compile(r"test([_-](task|website|domain))?([_-]\d+)?", re.IGNORECASE)


def convert_mind2web(
    source: PathLike,
    out: PathLike,
    *,
    candidates: int = mind2web.DEFAULT_CANDIDATES,
    max_html_chars: int = mind2web.DEFAULT_MAX_HTML_CHARS,
) -> Report:
    """Convert a raw shard, or a folder of them. Shards of the test splits are never read.

    Args:
        source: The shard or the folder.
        out: The file of examples. Calling again resumes it, or adds other shards to it.
        candidates: Elements that get an id.
        max_html_chars: The budget for a page.
    """
    at_least(1, candidates=candidates)
    at_least(MIN_HTML_CHARS, max_html_chars=max_html_chars)
    shards = _training_shards(Path(source))
    shown = {"candidates": candidates, "max_html_chars": max_html_chars}
    settings = {"step": "mind2web", **shown}
    with Output(out, settings, accumulate=True) as output, progress("Tasks") as advance:
        for task in (task for shard in shards for task in mind2web.read_tasks(shard)):
            keys = [f"{task.annotation_id} {n}" for n in range(len(task.actions))]
            if None in [output.want(key) for key in keys]:
                steps = mind2web.convert_task(task, **shown)
                for number, (key, step) in enumerate(zip(keys, steps, strict=True)):
                    if step.gold:
                        output.save(key, [_example(task, number, step)])
                    else:
                        output.skip(key, "right element not on the page")
            advance()
    return output.report


def _training_shards(source: Path) -> list[Path]:
    found = [source] if not source.is_dir() else sorted(source.rglob("*.json*"))
    shards = [
        path
        for path in found
        if not (_TEST_SPLIT.fullmatch(path.stem) or _TEST_SPLIT.fullmatch(path.parent.name))
        and (path == source or path.suffix.lower() in (".json", ".jsonl"))
    ]
    if not shards:
        raise ConfigError(
            f"{source} holds no training shard. Name Mind2Web's `train` folder: "
            "its test splits must not be trained on."
        )
    return shards


def _example(task: mind2web.RecordedTask, number: int, step: mind2web.ConvertedStep) -> Example:
    return Example(
        stage="complex",
        site=task.website or "mind2web",
        language=detect_language(step.observation["task"]),
        origin="person",
        author="Mind2Web",
        observation=step.observation,
        answer=str(step.gold[0]),
        trace=task.annotation_id,
        step=number,
    )
