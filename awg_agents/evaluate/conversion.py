"""Turns a stored run of any policy into pixel episodes, by playing its actions again."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from awg_agents.evaluate.audit import Recording, as_recorded
from awg_agents.evaluate.folder import Run
from awg_agents.policies.base import PolicyUnavailable
from awg_agents.rollout import EnvSpec, Execution, Job, rollout
from awg_agents.trajectory import Episode, Outcome
from awg_env.actions import Action, AnswerDialog, ScrollPage
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action
from awg_env.errors import ConfigError
from awg_env.observation.view import PageView

_STEPS_PER_ACTION = 6
_MAX_LAG = 0.3
"""In screens. The wheel goes less far than `scroll_page`, and what was read must come into view."""
_MAX_EXTRA_SCROLLS = 4
_NAMING = ("type", "label", "icon", "name", "color", "at")


def in_pixels(
    run: Run, env: EnvSpec, outcome: Outcome | None = None, execution: Execution | None = None
) -> tuple[EnvSpec, Iterator[Episode | None]]:
    """The pixel environment, and each scored episode as played there: None if it ended otherwise.

    `env` has what to change of the run's own arguments. Without an id, it is the run's suite.
    """
    if not (env.kwargs.get("dialect") or env.kwargs.get("action_set") == "pixels"):
        raise ConfigError("To play a run again in pixels, give --dialect or --action-set pixels.")
    played = as_recorded(run, replace(env, kwargs={"action_set": "pixels", **env.kwargs}))
    steps = _STEPS_PER_ACTION * played.kwargs["max_steps"]
    kwargs = {**played.kwargs, "dialect": None, "max_steps": steps, **env.kwargs}
    played = replace(played, kwargs=kwargs)
    wanted = (e for e in run.episodes() if e.success is not None and outcome in (None, e.outcome))
    kept = {episode.key: (episode.success, list(_cues(episode))) for episode in wanted}
    jobs = [Job(task_id, seed, attempt=attempt) for task_id, seed, attempt in kept]
    policy = _Following({key: cues for key, (_, cues) in kept.items()})
    again = rollout(played, policy, jobs, execution=execution)
    return played, (each if each.success == kept[each.key][0] else None for each in again)


@dataclass(frozen=True)
class _Cue:
    """A stored action, with enough of its page to find its element under another id."""

    action: Action
    memory: str
    scrolled: float
    saw_dialog: bool
    marks: list[int]
    target: int | None

    def aimed(self, view: PageView) -> Action | None:
        if self.target is None:
            return self.action
        matcher = SequenceMatcher(None, self.marks, _marks(view), autojunk=False)
        for old, new, size in matcher.get_matching_blocks():
            if old <= self.target < old + size:
                element = view.elements[new + self.target - old]
                return replace(self.action, element_id=element.id)  # type: ignore[call-arg]
        return None


def _marks(view: PageView) -> list[int]:
    """A number for each element, by what tells it from others. So a large run fits in memory."""
    told = (
        (e.node.tag, e.node.own_text, e.text_before, *map(e.attrs.get, _NAMING))
        for e in view.elements
    )
    return [zlib.crc32(ascii(each).encode()) for each in told]


def _cues(episode: Episode) -> Iterator[_Cue]:
    """Without the steps that failed."""
    later = [step.observation for step in episode.steps[1:]] + [episode.final_observation or {}]
    for step, after in zip(episode.steps, later, strict=False):
        view = PageView(step.observation)
        memory = " ".join(entry.memory for entry in PageView(after).history[len(view.history) :])
        for call in (step.action or "").split("\n"):
            if (action := read_action(call, WIDEST_SET)) and not step.error:
                name = getattr(action, "element_id", "")
                target = next((n for n, e in enumerate(view.elements) if e.id == name), None)
                seen = view.scrolled, "dialog" in view.notices, _marks(view)
                yield _Cue(action, memory.strip(), *seen, target)
                memory = ""


class _Following(Recording):
    """Aims each action anew, since ids and scroll positions differ between the action sets."""

    scripted = True

    def replies(self, kept: Sequence[_Cue], look: Callable[[], PageView]) -> Iterator[str]:
        for cue in kept:
            # The narrower action sets accept every dialog at once.
            while "dialog" in look().notices and not cue.saw_dialog:
                yield str(AnswerDialog(True))
            for _ in range(_MAX_EXTRA_SCROLLS):
                lag = cue.scrolled - look().scrolled
                is_behind = lag > _MAX_LAG and not isinstance(cue.action, ScrollPage)
                if not lag or (cue.aimed(look()) and not is_behind):
                    break
                yield str(ScrollPage("down" if lag > 0 else "up"))
            if not (action := cue.aimed(look())):
                raise PolicyUnavailable(f"The element of {cue.action} was not found again.")
            yield f"# {cue.memory}\n{action}" if cue.memory else str(action)
