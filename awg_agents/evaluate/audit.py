"""Re-executes a run's recorded actions, to confirm that they earn the recorded scores."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from awg_agents.evaluate.folder import RECORD, SUMMARY, Run
from awg_agents.evaluate.online import Plan
from awg_agents.evaluate.summary import Scoreboard
from awg_agents.policies.base import Policy
from awg_agents.rollout import EnvSpec, Execution, Job, rollout
from awg_agents.trajectory import Episode, Step
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action, read_comment
from awg_env.errors import ConfigError
from awg_env.files import PathLike, validate
from awg_env.observation.fields import Observation
from awg_env.observation.history import MAX_MEMORY_CHARS
from awg_env.observation.view import PageView
from awg_env.page import PAGE_RULES
from awg_env.registration import suite_ids, suite_parameters
from awg_env.settings import Settings

_Key = tuple[str, int, int]
_HARMLESS = ("reward", "data_mode", "forced_stops", "language", "start")
"""The arguments of a suite that a run's folder may choose."""
_CHECKED_FIGURES = ("success_rate", "stderr", "episodes", "successes", "unscored")


@dataclass
class Replayed:
    """What a replay found. The run stands if `differences` is empty."""

    confirmed: int = 0
    """Episodes that earned their recorded score again."""
    unscored: int = 0
    """Episodes with no score to confirm. They add nothing to the run's rate."""
    other_observations: int = 0
    """Confirmed episodes whose pages read differently, as another browser or font can cause."""
    differences: list[str] = field(default_factory=list)


class _Protocol(BaseModel):
    page_rules: int
    wrappers: list[str]
    settings: dict[str, object]
    suite: dict[str, object]
    tasks: list[str]
    episodes: int
    seed: int


class Recording:
    """A policy that repeats each episode's replies, whatever it sees."""

    def __init__(self, kept: Mapping[_Key, Sequence[Any]]) -> None:
        self._kept = kept

    def __call__(self, observation: object) -> str:
        raise LookupError("the recording has no further action")

    def for_episode(self, task_id: str, seed: int, attempt: int) -> Policy:
        seen: list[Observation] = []
        replies = self.replies(self._kept[task_id, seed, attempt], lambda: PageView(seen[0]))

        def act(observation: Observation) -> str:
            seen[:] = [observation]
            return self(observation) if (reply := next(replies, None)) is None else reply

        return act

    def replies(self, kept: Sequence[Any], look: Callable[[], PageView]) -> Iterator[str]:
        """One episode's. `look` gives the page that the next one is for."""
        return iter(kept)


def replay(
    folder: PathLike,
    env: EnvSpec | None = None,
    *,
    execution: Execution | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Replayed:
    """Play the run's actions again, and check its summary against its episodes.

    Args:
        folder: A run, or its export.
        env: The environment, for a suite of your own: a run's folder never chooses what code loads.
        execution: How episodes are spread over the hardware.
        on_progress: Gets the episodes replayed so far, and their number in all.
    """
    run = Run(folder)
    played, protocol = as_recorded(run, env or EnvSpec("")), _protocol(run)
    recorded = [_outline(episode, protocol) for episode in run.episodes()]
    if not recorded:
        raise ConfigError(f"{run.folder} holds no episodes, so there is nothing to replay.")
    found = Replayed(differences=sorted(_check_books(run, protocol, recorded)))
    scored = {episode.key: episode for episode in recorded if episode.success is not None}
    found.unscored = sum(episode.success is None for episode in recorded)

    actions = {key: [step.reply for step in each.steps] for key, each in scored.items()}
    jobs = [Job(task_id, seed, attempt=attempt) for task_id, seed, attempt in sorted(scored)]
    differences = []
    episodes = rollout(played, Recording(actions), jobs, execution=execution)
    for done, again in enumerate(episodes, 1):
        before, after = scored[again.key], _outline(again, protocol)
        if before.success == after.success and math.isclose(before.reward, after.reward):
            found.confirmed += 1
            found.other_observations += _saw_other_pages(before, after)
        else:
            differences.append(_difference(before, after))
        if on_progress:
            on_progress(done, len(jobs))
    if differences and protocol.page_rules != PAGE_RULES:
        found.differences.append(
            f"The page rules have changed from version {protocol.page_rules} to {PAGE_RULES}, so "
            f"an id may name another element. Replay this run with {run.record.release}, which "
            "made it."
        )
    found.differences += sorted(differences)
    return found


def _as_played(step: Step, protocol: _Protocol) -> str:
    """A reply that is read today as the step's own was then."""
    if protocol.settings.get("dialect"):
        return step.reply
    if step.action:  # With `memory`, the comment is part of the observations that follow.
        return f"# {read_comment(step.reply, WIDEST_SET)[:MAX_MEMORY_CHARS]}\n{step.action}"
    action_set = str(protocol.settings.get("action_set", "paper"))
    return "" if read_action(step.reply, action_set) else step.reply


def _protocol(run: Run) -> _Protocol:
    return validate(_Protocol, run.record.protocol, f"{run.folder / RECORD}, protocol")


def _own_suite(run: Run) -> str:
    """The id of the run's suite, if that is registered."""
    record, known = run.record, suite_ids().get(run.record.suite)
    if not known and record.protocol.get("env_id", "").startswith("AutoWeb-"):
        raise ConfigError(
            f"The rules have changed, and {record.protocol['env_id']} is gone. Replay "
            f"{run.folder} with {record.release}, which made it."
        )
    if not known:
        raise ConfigError(f"{run.folder} is a run of {record.suite!r}. Name that suite with --env.")
    return known


def as_recorded(run: Run, given: EnvSpec) -> EnvSpec:
    """The run's environment, but for what is given. Without an id, that is the run's own suite.

    A run's folder may come from a stranger, so it chooses no code, and no file or server.
    """
    env, protocol = replace(given, env_id=given.env_id or _own_suite(run)), _protocol(run)
    if protocol.wrappers and not env.wrappers:
        raise ConfigError(
            f"{run.folder} was played through the wrappers {protocol.wrappers}. A run's folder "
            "never chooses what code loads, so name the suite with --env, and each with --wrapper."
        )
    safe = {name for name, setting in Settings.model_fields.items() if not setting.exclude}
    safe -= {"step_timeout", "render_mode", "headed"}
    kwargs = {name: value for name, value in protocol.settings.items() if name in safe}
    if env.env_id == suite_ids().get(run.record.suite):
        from awg_env.tasks.apps.manifest import bundled_names

        own = {name: protocol.suite[name] for name in _HARMLESS if name in protocol.suite}
        own["task"], apps = protocol.tasks, protocol.suite.get("app")
        if isinstance(apps, list) and all(app in bundled_names() for app in apps):
            own["app"] = apps
        kwargs |= {name: own[name] for name in suite_parameters(env.env_id) if name in own}
    env = replace(env, kwargs={**kwargs, **env.kwargs})
    if not (given.env_id or env.suite().repeatable):
        raise ConfigError(
            f"{run.folder} is a run of {run.record.suite!r}, which does not start from the same "
            "state every time, and so cannot be replayed. To try it anyway, name it with --env."
        )
    return env


def _outline(episode: Episode, protocol: _Protocol) -> Episode:
    """The episode with a digest for each observation, so that a large run fits in memory."""

    def outline(step: Step) -> Step:
        digest = hashlib.sha256(json.dumps(step.observation, sort_keys=True).encode()).hexdigest()
        seen = {"sha256": digest} if step.observation else {}
        return Step(seen, _as_played(step, protocol), step.action, masked=step.masked)

    steps = tuple(map(outline, episode.steps))
    return replace(episode, steps=steps, final_observation=None, final_screenshot=None)


def _saw_other_pages(before: Episode, after: Episode) -> bool:
    pairs = zip(before.steps, after.steps, strict=False)
    return any(old.observation and old.observation != new.observation for old, new in pairs)


def _check_books(run: Run, protocol: _Protocol, recorded: list[Episode]) -> Iterator[str]:
    """Replay alone would pass a run whose failures were deleted, or whose summary was edited."""
    planned = {job.key for job in Plan(protocol.episodes, protocol.seed).jobs(protocol.tasks)}
    counts = Counter(episode.key for episode in recorded)
    yield from (f"{_name(key)}: recorded {n} times" for key, n in counts.items() if n > 1)
    yield from (f"{_name(key)}: not part of the run" for key in counts.keys() - planned)
    claimed = run.summary()
    if claimed is None:
        return
    yield from (f"{_name(key)}: missing" for key in planned - counts.keys())
    scores = Scoreboard(protocol.tasks)
    for episode in recorded:
        if episode.key in planned:
            scores.add(episode)
    actual = scores.summary()
    for name in _CHECKED_FIGURES:
        if claimed.get(name) != actual[name]:
            yield f"{SUMMARY}: {name} is {claimed.get(name)}, but the episodes give {actual[name]}"
    if claimed.get("per_task") != actual["per_task"]:
        yield f"{SUMMARY}: per_task is not what the episodes give"


def _name(key: _Key) -> str:
    return f"{key[0]}, seed {key[1]}"


def _difference(before: Episode, after: Episode) -> str:
    was, now = (
        f"{each.outcome} (reward {each.reward:g}, {each.detail or each.stop_reason})"
        for each in (before, after)
    )
    masked = next((number for number, step in enumerate(before.steps, 1) if step.masked), None)
    why = f". Step {masked} typed a password, which runs do not keep." if masked else ""
    return f"{_name(before.key)}: recorded {was}, replayed {now}{why}"
