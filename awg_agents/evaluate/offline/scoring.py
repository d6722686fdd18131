"""Whether a predicted action is the recorded one, and an offline run's `summary.json`.

Beside our strict measure stand the figures of AutoWebGLM's released scorer, with its omissions
kept so that they compare. That script hands each call's arguments to `eval` and skips the step if
this raises. Here they are only read as literals, and a step is skipped in the same cases.
"""

import ast
import logging
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from awg_agents.evaluate.summary import Scoreboard, Tally
from awg_agents.trajectory import Episode, Step
from awg_env.actions import Action
from awg_env.actions.parsing import read_action
from awg_env.errors import MissingDependencyError, require
from awg_env.files import validate

# Prose that no two people would word alike, and a key press that Mind2Web does not record.
_NOT_COMPARED = ("answer", "message", "press_enter")


FIGURES = ("type", "label", "param", "all")

_ELEMENT_FUNCTIONS = ("click", "hover", "select", "type_string")
_PARAMETER_POSITION = {"select": 1, "type_string": 1} | dict.fromkeys(
    ("scroll_page", "go", "jump_to", "switch_tab", "user_input", "finish"), 0
)
# Only a call at the very start counts, and only as far as its first line goes.
_LEADING_CALL = re.compile(r"(\w+)(\(.*\))")


class Verdict(NamedTuple):
    """How one prediction compares with its step's acceptable actions."""

    success: bool = False
    """The element and the operation are both right."""
    exact: bool = False
    """So is every other argument."""
    element: bool = False
    operation_f1: float = 0.0
    """As Mind2Web's scorer has it: case-sensitive, and 0 if no right element is on offer."""
    mind2web_success: bool = False
    """The element is right, and `operation_f1` is 1."""


def judge(reply: str, expected: Sequence[str]) -> Verdict:
    """Compare a reply with each acceptable action, and keep the best of each measure."""
    # Equal text is right even where a faulty target cannot be parsed.
    if reply.strip() and reply.strip() in map(str.strip, expected):
        return Verdict(True, True, True, 1.0, True)
    if (predicted := read_action(reply)) is None:
        return Verdict()
    gold = [action for text in expected if (action := read_action(text))]
    verdicts = [Verdict(), *(_compare(predicted, action) for action in gold)]
    return Verdict(*map(max, zip(*verdicts, strict=True)))


def _compare(predicted: Action, gold: Action) -> Verdict:
    element = getattr(gold, "element_id", None) == getattr(predicted, "element_id", None)
    ours, theirs = _words(predicted), _words(gold)
    f1 = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    success = _essentials(gold) == _essentials(predicted)
    return Verdict(success, gold == predicted, element, f1, element and f1 == 1)


def _essentials(action: Action) -> dict[str, object]:
    values = {name: value for name, value in vars(action).items() if name not in _NOT_COMPARED}
    for name in ("content", "option"):
        if name in values:
            values[name] = values[name].casefold().split()
    return {"function": action.name, **values}


def _words(action: Action) -> set[str]:
    """Mind2Web's view of an operation: its name, and the words typed or chosen."""
    value = getattr(action, "content", "") or getattr(action, "option", "")
    return {action.name.removesuffix("_string").upper(), *value.split()}


class _Call(NamedTuple):
    function: str | None = None
    element: object = None
    parameter: object = None


def released_scores(predict: str, labels: Sequence[str]) -> dict[str, float]:
    """What one step adds to each figure. A figure that leaves the step out is absent."""
    predicted = _read_call(predict.rpartition("A: ")[2].strip())
    scores: dict[str, float] = {}
    for gold in map(_read_call, labels):
        if predicted is None or gold is None or gold.function is None:
            continue
        scores["type"] = float(gold.function == predicted.function)
        if overlap := _overlap(gold.parameter, predicted.parameter):
            scores["param"] = overlap
        if gold.element is not None:
            scores["label"] = float(gold.element == predicted.element)
            scores["all"] = scores["type"] * scores["label"]
            if scores["all"]:
                break
    return scores


def _read_call(text: str) -> _Call | None:
    """None where the released scorer raises: on keywords, bare names, or too few arguments."""
    match = _LEADING_CALL.match(text)
    if not match:
        return _Call()
    function = match[1]
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"f{match[2]}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.keywords:
            return None
        arguments = [ast.literal_eval(argument) for argument in call.args]
        element = arguments[0] if function in _ELEMENT_FUNCTIONS else None
        position = _PARAMETER_POSITION.get(function)
        return _Call(function, element, None if position is None else arguments[position])
    except (SyntaxError, ValueError, TypeError, IndexError, RecursionError, MemoryError):
        return None


def _overlap(gold: object, predicted: object) -> float:
    if gold is None or predicted is None or not (str(gold).strip() and str(predicted).strip()):
        return 0.0
    measure = load_rouge()
    return measure(str(gold), str(predicted)) if measure else 0.0


@cache
def load_rouge() -> Callable[[str, str], float] | None:
    """ROUGE-1 F over jieba's words, or None without the `autowebbench` extra."""
    try:
        with warnings.catch_warnings(action="ignore"):
            jieba = require("jieba", "autowebbench")
            rouge = require("rouge_chinese", "autowebbench").Rouge(metrics=["rouge-1"])
    except MissingDependencyError:
        return None
    jieba.setLogLevel(logging.WARNING)

    def measure(*texts: str) -> float:
        scores = rouge.get_scores(*(" ".join(jieba.cut(text)) for text in texts))
        return float(scores[0]["rouge-1"]["f"])

    return measure


class Answered(BaseModel):
    """What an offline step stores beside the fields of an episode."""

    expected: list[str]
    predict: str
    """The text that the released scorer reads."""
    trace: str = ""
    operation: str | None = None
    ranked: bool | None = None


class JudgedStep(NamedTuple):
    """A stored step, without its page."""

    episode: Episode
    answered: Answered
    verdict: Verdict
    released: dict[str, float]

    @staticmethod
    def read(record: dict[str, Any], where: str) -> "JudgedStep":
        episode, answered = Episode.from_record(record, where), validate(Answered, record, where)
        step = episode.steps[0]
        bare = Step({}, "", step.action, "", step.prompt_tokens, step.completion_tokens)
        verdict = judge(step.reply, answered.expected)
        released = released_scores(answered.predict, answered.expected)
        return JudgedStep(replace(episode, steps=(bare,)), answered, verdict, released)

    @property
    def kind(self) -> str:
        """The name of the recorded action."""
        action = read_action(self.answered.operation or next(iter(self.answered.expected), ""))
        return action.name if action else "unreadable"


def summarise(suite: str, steps: Sequence[JudgedStep]) -> dict[str, Any]:
    """The figures over all steps, per split and per kind of recorded action."""
    splits = _grouped(steps, lambda step: step.episode.task_id)
    kinds, scores = _grouped(steps, lambda step: step.kind), Scoreboard(splits)
    for step in steps:
        scores.add(step.episode)
    totals = scores.summary()
    return {
        "version": totals["version"],
        **_figures(suite, steps),
        **{name: totals[name] for name in ("prompt_tokens", "completion_tokens", "problems")},
        "per_split": {split: _figures(suite, part) for split, part in splits.items()},
        "per_action": {kind: _step_success(kinds[kind]) for kind in sorted(kinds)},
    }


def _grouped(
    steps: Sequence[JudgedStep], key: Callable[[JudgedStep], str]
) -> dict[str, list[JudgedStep]]:
    groups: dict[str, list[JudgedStep]] = {}
    for step in steps:
        groups.setdefault(key(step), []).append(step)
    return groups


def _step_success(steps: Sequence[JudgedStep]) -> dict[str, Any]:
    unscored = sum(step.episode.success is None for step in steps)
    figures = Tally(len(steps), sum(step.verdict.success for step in steps), unscored).figures()
    names = {"success_rate": "step_success_rate", "episodes": "steps"}
    return {names.get(name, name): value for name, value in figures.items()}


def _figures(suite: str, steps: Sequence[JudgedStep]) -> dict[str, Any]:
    scores = {name: [s.released[name] for s in steps if name in s.released] for name in FIGURES}
    released: dict[str, Any] = {name: fmean(values or [0]) for name, values in scores.items()}
    released["steps_counted"] = {name: len(values) for name, values in scores.items()}
    figures = {
        **_step_success(steps),
        "exact_match_rate": fmean(step.verdict.exact for step in steps),
        "unparsed": sum(step.episode.steps[0].action is None for step in steps),
        "unanswerable": sum(not step.answered.expected for step in steps),
        "released_scorer": released if load_rouge() else released | {"param": None},
    }
    return figures | {"mind2web": _mind2web(steps)} if suite == "mind2web" else figures


def _mind2web(steps: Sequence[JudgedStep]) -> dict[str, Any]:
    """Mind2Web's own measures: averaged within each task, then over tasks."""
    traces = _grouped(steps, lambda step: f"{step.episode.task_id}\n{step.answered.trace}")
    tasks = [[step.verdict for step in trace] for trace in traces.values()]
    return {
        "element_accuracy": fmean(fmean(step.element for step in task) for task in tasks),
        "operation_f1": fmean(fmean(step.operation_f1 for step in task) for task in tasks),
        "step_success": fmean(fmean(step.mind2web_success for step in task) for task in tasks),
        "task_success": fmean(all(step.mind2web_success for step in task) for task in tasks),
        "tasks": len(tasks),
        "steps_without_ranks": sum(step.answered.ranked is False for step in steps),
    }
