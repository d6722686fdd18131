"""Scores a policy, or a file of predictions, on each recorded step, into a run folder."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from pydantic import AliasChoices, BaseModel, Field

from awg_agents.evaluate.folder import PREDICTIONS, RunWriter, open_run
from awg_agents.evaluate.offline.benchmark import Benchmark, Case, read_labels
from awg_agents.evaluate.offline.scoring import JudgedStep, judge, summarise
from awg_agents.evaluate.record import new_record
from awg_agents.policies.base import Policy, PolicyOptions, PolicyUnavailable, Reply, declared
from awg_agents.policies.loading import describe_policy, resolve_policy
from awg_agents.rollout.calling import PolicyCaller, PolicyFailed
from awg_agents.support import concurrency
from awg_agents.support.storage import write_lines
from awg_agents.trajectory import Episode, Step
from awg_env.actions import parse_action
from awg_env.actions.parsing import read_action
from awg_env.errors import ActionError, ConfigError
from awg_env.files import PathLike, iter_jsonl, iter_lines, read_json, validate
from awg_env.observation.fields import Observation

# The released inference code stores "Q: {prompt}\n\nA: {reply}".
_ECHOED_PROMPT = re.compile(r"\A(?:.*\n|Q: .*\s|)A: ", re.DOTALL)


def evaluate_offline(
    benchmark: Benchmark,
    policy: Policy | str,
    out: PathLike,
    *,
    options: PolicyOptions | None = None,
    verbatim: bool = False,
    policy_timeout: float = 300.0,
    retry_unscored: bool = False,
    on_progress: Callable[[int, int | None], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Score a policy on every step, or on those that `out` still lacks. Returns the summary.

    Args:
        benchmark: The steps to score.
        policy: A callable, or a name as the command line takes it.
        out: The run's folder.
        options: Settings for a policy given by name. `concurrency` steps are in flight.
        verbatim: Send a language model each stored prompt in place of ours. Any other policy finds
            it in `observation["source"]`.
        policy_timeout: Seconds that the policy may take over one step.
        retry_unscored: On resuming, ask again where the model's server had failed.
        on_progress: Gets the steps done, and their total if it is known.
    """
    options = options or PolicyOptions()
    if not policy_timeout > 0:
        raise ConfigError("policy_timeout must be above 0.")
    if verbatim and (options.prompt or options.constrain):
        raise ConfigError("--prompt and --constrain shape our prompt, which --verbatim replaces.")
    if options.send_screenshots:
        raise ConfigError("An offline benchmark has no screenshots to send.")
    protocol = benchmark.protocol()
    # Counting the steps finds a faulty one before the model loads. Raw shards are too slow for it.
    counted = verbatim or not benchmark.raw
    total = sum(1 for _ in benchmark.cases(verbatim=verbatim)) if counted else None
    # `concurrency` is also the number of steps in flight, so here it suits any policy.
    loaded = resolve_policy(policy, options, used=["concurrency"])
    description = describe_policy(loaded, options)
    if verbatim:
        description["details"] = {**description["details"], "verbatim": True}
    execution = {"policy_timeout": policy_timeout}
    record = new_record(benchmark.suite, protocol, policy, description, options, execution)
    caller = PolicyCaller(_Verbatim(loaded) if verbatim else loaded, policy_timeout)

    async def ask(case: Case) -> None:
        started, failure = time.monotonic(), dict[str, Any]()
        seen = case.observation | ({"source": case.source} if verbatim else {})
        try:
            forked = await caller.for_episode(case.split, case.number)
            reply = await forked.ask(cast(Observation, seen))
        except PolicyFailed as error:
            reply, failure = Reply(""), {"stop_reason": error.stop_reason, "detail": str(error)}
        except PolicyUnavailable as error:
            failure = {"stop_reason": "policy_unavailable", "detail": str(error), "success": None}
            reply = Reply("")
        episode = _episode(benchmark.suite, case, reply)
        episode = replace(episode, seconds=round(time.monotonic() - started, 3), **failure)
        done.add(case.key)
        _store(run, case, episode, episode.steps[0].action or reply.text, len(done) == total)
        on_progress(len(done), total)

    try:
        with open_run(out, record, retry_unscored) as run:
            done = {episode.key[:2] for episode in run.episodes()}
            on_progress(len(done), total)
            cases = benchmark.cases(done, verbatim=verbatim)
            concurrency.run(concurrency.for_each(cases, ask, options.concurrency))
            return _finish(run, list(benchmark.files))
    finally:
        if isinstance(policy, str):
            with suppress(PolicyFailed, PolicyUnavailable):
                concurrency.run(PolicyCaller(loaded, policy_timeout).close())


def score_predictions(benchmark: Benchmark, predictions: PathLike, out: PathLike) -> dict[str, Any]:
    """Score a file with one prediction for each step, in order. Returns the summary.

    Args:
        benchmark: The steps. If it names no data and every prediction has labels, those are used.
        predictions: JSON Lines or a JSON array, of strings or of objects with `predict`.
        out: The run's folder.
    """
    path = Path(predictions).expanduser()
    lines = _read_predictions(path)
    texts, labels = (
        [line.predict or "" for line in lines.values()],
        [line.expected for line in lines.values()],
    )
    cases: Iterable[Case]
    if not (benchmark.data is not None or benchmark.splits or benchmark.limit or None in labels):
        protocol, splits = {"labels": _digest(labels)}, ["predictions"]
        cases = (Case("predictions", n, {}, expected or ()) for n, expected in enumerate(labels))
    else:
        # A prompt in another layout is no obstacle here, since no policy has to read it.
        _check_alignment(lines, benchmark.cases(verbatim=not benchmark.raw))
        protocol, splits = benchmark.protocol(), list(benchmark.files)
        cases = benchmark.cases(verbatim=not benchmark.raw)
    description = {"details": {"sha256": _digest(texts)}}
    record = new_record(benchmark.suite, protocol, f"predictions:{path.name}", description)
    with open_run(out, record) as run:
        done = {episode.key[:2] for episode in run.episodes()}
        for case, text in zip(cases, texts, strict=True):
            if case.key not in done:
                reply = Reply(_ECHOED_PROMPT.sub("", text))
                _store(run, case, _episode(benchmark.suite, case, reply), text)
        return _finish(run, splits)


class _Verbatim:
    """Hands the stored prompt to a policy that can take one."""

    def __init__(self, policy: Any) -> None:
        self._policy = declared(policy)
        self.remote = self._policy.remote

    def for_episode(self, task_id: str, seed: int) -> "_Verbatim":
        return _Verbatim(self._policy.for_episode(task_id, seed))

    def __call__(self, observation: Any) -> Any:
        reply_to = self._policy.reply_to
        return reply_to(observation["source"]) if reply_to else self._policy(observation)


def _episode(suite: str, case: Case, reply: Reply) -> Episode:
    """A step is stored as an episode of one action, so that every reader of runs can show it."""
    try:
        action, error = str(parse_action(reply.text)), ""
    except ActionError as mistake:
        action, error = None, str(mistake)
    tokens = reply.prompt_tokens, reply.completion_tokens
    step = Step(case.observation, reply.text, action, error, *tokens, **reply.trace())
    success = judge(reply.text, case.expected).success
    return Episode(suite, *case.key, (step,), success, float(success), stop_reason="answered")


def _store(run: RunWriter, case: Case, episode: Episode, predict: str, last: bool = False) -> None:
    facts = {name: getattr(case, name) for name in ("expected", "trace", "operation", "ranked")}
    run.append(episode, last=last, predict=predict, **facts)


def _finish(run: RunWriter, splits: list[str]) -> dict[str, Any]:
    judged = (JudgedStep.read(record, where) for where, record in run.records())
    stored = {(splits.index(step.episode.task_id), step.episode.seed): step for step in judged}
    if not (steps := [stored[place] for place in sorted(stored)]):
        raise ConfigError("The data holds no steps.")

    def prediction(step: JudgedStep) -> str:
        expected = step.answered.expected
        labels = expected[0] if len(expected) == 1 else json.dumps(expected)
        return json.dumps({"version": 1, "predict": step.answered.predict, "labels": labels})

    write_lines(run.folder / PREDICTIONS, map(prediction, steps))
    run.finish(summary := summarise(run.record.suite, steps))
    return summary


class _Prediction(BaseModel):
    predict: str | None = Field(validation_alias=AliasChoices("predict", "prediction"))
    labels: str | list[str] | None = Field(None, validation_alias=AliasChoices("labels", "label"))

    @property
    def expected(self) -> tuple[str, ...] | None:
        return None if self.labels is None else read_labels(self.labels)


def _read_predictions(path: Path) -> dict[str, _Prediction]:
    """JSON Lines or a JSON array, of objects with `predict` or of bare strings, by their place."""
    if next(iter_lines(path), (0, ""))[1].startswith("["):
        items = {f"{path}, item {n}": item for n, item in enumerate(read_json(path), 1)}
    else:
        items = {f"{path}, line {n}": item for n, item in iter_jsonl(path)}
    if not items:
        raise ConfigError(f"{path} holds no predictions.")
    return {
        where: validate(_Prediction, {"predict": item} if isinstance(item, str) else item, where)
        for where, item in items.items()
    }


def _check_alignment(lines: dict[str, _Prediction], cases: Iterable[Case]) -> None:
    """Refuse predictions that are not for these steps in this order: their score would mislead."""
    steps = [(*case.key, case.expected) for case in cases]
    if len(steps) != len(lines):
        splits = ", ".join(dict.fromkeys(split for split, _, _ in steps))
        raise ConfigError(
            f"There are {len(lines)} predictions for the {len(steps)} steps of {splits}. "
            "Give one for each step, in order, or choose the steps with --splits or --limit."
        )
    for (where, line), (split, number, expected) in zip(lines.items(), steps, strict=True):
        if line.expected is not None and _meaning(line.expected) != _meaning(expected):
            raise ConfigError(
                f"{where} has the labels {str(line.expected)[:100]}, but step {number} of {split} "
                f"has {str(expected)[:100]}. Put the predictions in the data's order, or leave out "
                "--data to score them against their own labels."
            )


def _meaning(labels: Sequence[str]) -> set[object]:
    return {read_action(label) or label.strip() for label in labels}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
