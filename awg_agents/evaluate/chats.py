"""A run's steps as chats for supervised training, in the form that trl and chat templates read."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from PIL import Image

from awg_agents.evaluate.conversion import in_pixels
from awg_agents.evaluate.folder import EPISODES, Run
from awg_agents.prompt import Message, PromptRecord
from awg_agents.rollout import EnvSpec, Execution
from awg_agents.support.storage import write_outputs, writing
from awg_agents.trajectory import Episode, Outcome, Step
from awg_env.actions.definitions import WIDEST_SET, tool_call
from awg_env.actions.dialects import get_dialect
from awg_env.actions.parsing import read_action, read_comment
from awg_env.chat import defuse, images_in, parts_of, without_pixels
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, validate, write_atomic
from awg_env.seeds import FIRST_TRAINING_SEED


@dataclass(frozen=True)
class Chats:
    """What `export_chats` wrote."""

    file: Path
    steps: int
    episodes: int
    solved: int
    held_out: int
    """Episodes of a test task, or on one of evaluation's seeds."""
    lost: int = 0
    """Episodes that are left out, since they ended otherwise in pixels."""


def export_chats(
    folder: PathLike,
    out: PathLike,
    *,
    outcome: Outcome | None = None,
    prompt: str | None = None,
    env: EnvSpec | None = None,
    execution: Execution | None = None,
) -> Chats:
    """Write a line for each step: the `messages` that the model was sent, and then its reply.

    Args:
        folder: A run, finished or not.
        out: A `.jsonl` file, or a folder, which gets `train.jsonl`.
        outcome: Only the episodes that ended so.
        prompt: `full`, `compact` or a template's file, to build every prompt anew. Without it,
            only steps that kept no messages, such as a solver's, get one: the full prompt.
        env: Play the episodes again in pixels, and write those that end as they did. Its arguments
            hold a `dialect` or `action_set="pixels"`, and the others are the run's own.
        execution: How those episodes are spread over the hardware.
    """
    if outcome not in (None, *get_args(Outcome)):
        raise unknown_name("outcome", outcome, get_args(Outcome))
    run, file = Run(folder), Path(out)
    if not (run.folder / EPISODES).exists():
        raise ConfigError(
            f"{folder} has no {EPISODES}, and so no observations. Name the whole run."
        )
    if file.suffix.lower() not in (".jsonl", ".json"):
        file /= "train.jsonl"
    settings = run.record.protocol.get("settings", {})
    episodes: Iterator[Episode | None] = run.episodes(screenshots=True)
    if env:
        played, episodes = in_pixels(run, env, outcome, execution)
        settings = played.kwargs
    told = {name: value for name, value in settings.items() if name in PromptRecord.model_fields}
    record = validate(
        PromptRecord, PromptRecord.named(prompt or "full").model_dump() | told, folder
    )
    counts: Counter[str] = Counter()

    def lines() -> Iterator[str]:
        for episode in episodes:
            if episode is None:
                counts["lost"] += 1
            elif episode.steps and outcome in (None, episode.outcome):
                held_out = episode.split == "test" or episode.seed < FIRST_TRAINING_SEED
                counts.update(episodes=1, solved=bool(episode.success), held_out=held_out)
                for row in _rows(episode, record, anew=prompt is not None, beside=file):
                    yield json.dumps(row)
        if not counts["episodes"]:
            wanted = f" with the outcome {outcome!r}" if outcome else ""
            did = "ends in pixels as it did" if counts["lost"] else "took a step"
            raise ConfigError(f"{folder} holds no episode{wanted} that {did}.")

    steps = write_outputs({file: lines()})[file]
    return Chats(file, steps, **counts)


def _rows(
    episode: Episode, record: PromptRecord, anew: bool, beside: Path
) -> Iterator[dict[str, Any]]:
    for number, step in enumerate(episode.steps):
        if step.masked:  # Its reply holds asterisks in the place of a password.
            continue
        if step.messages and not anew:
            asked, tools = step.messages, step.tools
            images = [record.shown(_opened(png)) for png in episode.screenshots_shown(number)]
        else:
            seen = [*map(_opened, episode.screenshots_up_to(number, record.screenshots))]
            built = record.build(step.observation, len, None, screenshots=seen)
            asked, tools, images = tuple(map(without_pixels, built)), (), images_in(built)
            if record.dialect and (dialect := get_dialect(record.dialect)).api:
                tools = tuple(dialect.tools(seen[-1].size))  # Its prompt does not list them.
        # A trainer tokenizes the whole chat at once, as a server does.
        messages = defuse([*asked, _answer(step, bool(tools) and not record.dialect)])
        row: dict[str, Any] = {"messages": messages}
        if tools:
            # As text, since a table would give every tool the parameters of all.
            row["tools"] = json.dumps(defuse(tools))
        if images:
            row["messages"] = [{**message, "content": parts_of(message)} for message in messages]
            row["images"] = [_saved(image, beside) for image in images]
        yield row | {
            "task_id": episode.task_id,
            "seed": episode.seed,
            "split": episode.split,
            "attempt": episode.attempt,
            "step": number,
            "outcome": episode.outcome,
            "reward": step.reward,
            "episode_reward": episode.reward,
        }


def _answer(step: Step, as_tool_call: bool) -> Message:
    message: Message = {"role": "assistant", "content": step.reply}
    if as_tool_call and step.action and (action := read_action(step.action, WIDEST_SET)):
        comment = read_comment(step.reply, WIDEST_SET)
        message |= {"content": comment, "tool_calls": [tool_call(action)]}
    return message | ({"reasoning_content": step.reasoning} if step.reasoning else {})


def _opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png))


def _saved(image: Image.Image, beside: Path) -> str:
    """Named by its content, so that it never replaces another picture."""
    name = hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest()
    file = beside.absolute().with_name("images") / f"{name}.png"
    if not file.exists():
        image.save(png := io.BytesIO(), "PNG")
        with writing(file):
            write_atomic(file, png.getvalue())
    return str(file)
