"""A run's steps as chats for supervised training, in the form that trl and chat templates read."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from awg_agents.evaluate.folder import EPISODES, Run
from awg_agents.prompt import Message, PromptRecord
from awg_agents.support.storage import write_outputs, writing
from awg_agents.trajectory import Episode, Outcome, Step
from awg_env.actions.definitions import WIDEST_SET, tool_call
from awg_env.actions.parsing import read_action, read_comment
from awg_env.chat import defuse, parts_of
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


def export_chats(
    folder: PathLike, out: PathLike, *, outcome: Outcome | None = None, prompt: str | None = None
) -> Chats:
    """Write a line for each step: the `messages` that the model was sent, and then its reply.

    Args:
        folder: A run, finished or not.
        out: A `.jsonl` file, or a folder, which gets `train.jsonl`.
        outcome: Only the episodes that ended so.
        prompt: `full`, `compact` or a template's file, to build every prompt anew. Without it,
            only steps that kept no messages, such as a solver's, get one: the full prompt.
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
    told = {name: settings[name] for name in ("action_set", "memory", "scope") if name in settings}
    record = validate(
        PromptRecord, PromptRecord.named(prompt or "full").model_dump() | told, folder
    )
    outcomes: list[Outcome] = []
    held_out: list[bool] = []

    def lines() -> Iterator[str]:
        for episode in run.episodes(screenshots=True):
            if episode.steps and outcome in (None, episode.outcome):
                outcomes.append(episode.outcome)
                held_out.append(episode.split == "test" or episode.seed < FIRST_TRAINING_SEED)
                for row in _rows(episode, record, anew=prompt is not None, beside=file):
                    yield json.dumps(row)
        if not outcomes:
            wanted = f" with the outcome {outcome!r}" if outcome else ""
            raise ConfigError(f"{folder} holds no episode{wanted} that took a step.")

    steps = write_outputs({file: lines()})[file]
    return Chats(file, steps, len(outcomes), outcomes.count("success"), sum(held_out))


def _rows(
    episode: Episode, record: PromptRecord, anew: bool, beside: Path
) -> Iterator[dict[str, Any]]:
    for number, step in enumerate(episode.steps):
        if step.masked:  # Its reply holds asterisks in the place of a password.
            continue
        as_sent = bool(step.messages) and not anew
        asked = step.messages if as_sent else record.build(step.observation, len, None)
        tools = step.tools if as_sent else ()
        # A trainer tokenizes the whole chat at once, as a server does.
        messages = defuse([*asked, _answer(step, bool(tools))])
        row: dict[str, Any] = {"messages": messages}
        if tools:
            # As text, since a table would give every tool the parameters of all.
            row["tools"] = json.dumps(defuse(tools))
        if step.screenshot and any({"type": "image"} in parts_of(m) for m in asked):
            row["messages"] = [{**message, "content": parts_of(message)} for message in messages]
            row["images"] = [_saved(step.screenshot, beside)]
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


def _saved(screenshot: bytes, beside: Path) -> str:
    """Named by its content, so that it never replaces another picture."""
    file = beside.absolute().with_name("images") / f"{hashlib.sha256(screenshot).hexdigest()}.png"
    with writing(file):
        write_atomic(file, screenshot)
    return str(file)
