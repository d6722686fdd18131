"""A model reads each whole trace once, and writes why every step was taken."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from awg_agents.data.example import Example, read_examples
from awg_agents.data.identity import digest
from awg_agents.data.output import Output, Report
from awg_agents.data.synthesis.writer import (
    LANGUAGE_NAMES,
    PAGE_FORMAT,
    Malformed,
    Writer,
    check_language,
    numbered_items,
    shorten,
)
from awg_agents.models import LanguageModel
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.terminal import progress
from awg_env.errors import ConfigError, at_least
from awg_env.files import PathLike
from awg_env.observation.history import has_memory
from awg_env.page import parse, render

_PROMPT = """\
Someone completed a task in a web browser, and you explain their steps. {page_format}

Task: {task}

{steps}

For each step, write one sentence in {language}, in the first person, that says why this action \
brings the task closer. Use only what could be known at that step, and name elements by their \
text, not by their ID. Answer with a numbered list from 1 to {count}, and nothing else."""
_PAGE_SHARE = 4  # A step's page gets this fraction of the room that a lone page would get.
_MAX_TARGET_CHARS = 200


def write_intents(
    traces: PathLike,
    out: PathLike,
    *,
    model: LanguageModel,
    seed: int = 0,
    concurrency: int = 16,
) -> Report:
    """Copy a set, giving an intent to each step of its traces. Other examples pass unchanged.

    So do traces that were played with `memory`.
    A trace for which the model gives no usable reply is counted and left out.

    Args:
        traces: Recordings, demonstrations or Mind2Web's traces.
        out: The file of examples. Calling again resumes it.
        model: The language model that writes the text.
        seed: Decides every random choice.
        concurrency: Traces in flight.
    """
    at_least(1, concurrency=concurrency)
    if Path(traces).resolve() == Path(out).resolve():
        raise ConfigError(f"{out} is also the input. Choose another output.")
    total = sum(1 for _ in _traces(traces))

    writer = Writer(model, seed)

    async def write(steps: list[Example]) -> None:
        key = digest(*(step.model_dump_json() for step in steps))
        await output.make(key, lambda: _explained(steps, writer))
        advance()

    settings = {"step": "intents", "writer": model.name, "seed": seed}
    with Output(out, settings) as output, progress("Traces", total) as advance:
        run(for_each(_traces(traces), write, concurrency))
    return output.report


def _traces(path: PathLike) -> Iterator[list[Example]]:
    """Every command here keeps the steps of a trace on neighbouring lines."""
    for _, steps in groupby(read_examples(path), lambda example: example.trace or object()):
        yield sorted(steps, key=lambda example: example.step)


async def _explained(steps: list[Example], writer: Writer) -> list[Example]:
    # Later steps read the comments of a trace with memory, so those must stay as they are.
    if not steps[0].trace or has_memory(steps[-1].observation["history"]):
        return steps
    language = steps[0].language

    def prompt(budget: int) -> str:
        return _PROMPT.format(
            page_format=PAGE_FORMAT,
            task=steps[0].observation["task"],
            steps="\n\n".join(
                _describe(number, step, budget // _PAGE_SHARE)
                for number, step in enumerate(steps, 1)
            ),
            language=LANGUAGE_NAMES[language],
            count=len(steps),
        )

    def read(reply: str) -> list[str]:
        items = numbered_items(reply)
        if [number for number, _ in items] != list(range(1, len(steps) + 1)):
            raise Malformed(f"it needs exactly one line for each number from 1 to {len(steps)}.")
        check_language(" ".join(text for _, text in items), language)
        return [text for _, text in items]

    intents = await writer.ask(prompt, read, max_new_tokens=60 + 60 * len(steps))
    return [
        step.model_copy(update={"intent": intent, "intent_author": writer.name})
        for step, intent in zip(steps, intents, strict=True)
    ]


def _describe(number: int, step: Example, budget: int) -> str:
    html = step.observation["html"]
    target = getattr(step.action, "element_id", "")
    node = next((node for node in parse(html).walk() if node.id == target), None)
    on = f" on {shorten(render(node), _MAX_TARGET_CHARS)}" if node else ""
    return f"Step {number}\nPage: {shorten(html, budget, (target,))}\nAction: {step.answer}{on}"
