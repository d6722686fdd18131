"""Check a set against the browser: bring back each sampled example's page, and run its answer."""

import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from awg_agents.data.browsing import Browsers, Visit
from awg_agents.data.example import ACTION_STAGES, Example, read_examples, require_action_stages
from awg_agents.data.identity import digest, fingerprint, ids_in, numbered, retarget
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.terminal import progress
from awg_env.actions import Action, parse_action
from awg_env.actions.definitions import WIDEST_SET
from awg_env.actions.parsing import read_action
from awg_env.errors import ConfigError, EnvFault, at_least
from awg_env.files import PathLike
from awg_env.page import parse

_MATCHED_CHARS = 80


@dataclass(frozen=True)
class ReplayedExamples:
    """How many examples were tried, and why each that failed did."""

    tried: int
    failures: list[tuple[Example, str]]

    @property
    def rate(self) -> float:
        return 1 - len(self.failures) / self.tried


def replay_examples(
    path: PathLike,
    *,
    sample: int = 200,
    stages: Collection[str] = ACTION_STAGES,
    seed: int = 0,
    delay: float = 1.0,
    num_envs: int = 4,
    env_args: Mapping[str, Any] | None = None,
) -> ReplayedExamples:
    """An example passes if its page comes back the same and its answer runs without an error.

    Args:
        path: A file of examples.
        sample: Examples to try.
        stages: `complex`, `operation` or both.
        seed: Decides which examples are tried.
        delay: Seconds between two pages of a live site.
        num_envs: Pages open at once.
        env_args: What the examples' environment needs and no example may choose, such as `app`.
    """
    at_least(0, delay=delay)
    at_least(1, sample=sample, num_envs=num_envs)
    require_action_stages(stages)
    eligible = (e for e in read_examples(path) if e.stage in stages and e.location.env_id)
    chosen = heapq.nsmallest(sample, eligible, key=lambda e: digest(seed, fingerprint(e)))
    if not chosen:
        raise ConfigError(
            f"{path} has no {' or '.join(stages)} example that records where it was made."
        )
    calls = (call for e in chosen for call in (e.answer, *e.location.setup.split("\n")))
    needed = {type(action) for call in calls if (action := read_action(call, WIDEST_SET))}
    failures: list[tuple[Example, str]] = []

    async def replay_all() -> None:
        async with Browsers(delay, needed, **env_args or {}) as browsers:
            await for_each(chosen, lambda example: replay(example, browsers), num_envs)

    async def replay(example: Example, browsers: Browsers) -> None:
        try:
            problem = await _problem(example, browsers)
        except EnvFault as fault:
            problem = str(fault)
        if problem:
            failures.append((example, problem))
        advance()

    with progress("Replaying", len(chosen)) as advance:
        run(replay_all())
    return ReplayedExamples(len(chosen), failures)


async def _problem(example: Example, browsers: Browsers) -> str:
    stored = example.observation["html"]
    if example.origin == "person":
        return await _problem_in_recording(example, browsers)
    async with browsers.visit(example.location) as visit:
        live = visit.observation["html"]
        if numbered(live) != numbered(stored):
            return "the page is not the one stored"
        names = dict(zip(ids_in(stored), ids_in(live), strict=True))
        await visit.step("\n".join(str(retarget(each, names)) for each in example.actions))
        return visit.observation["error"]


async def _problem_in_recording(example: Example, browsers: Browsers) -> str:
    """Finds elements by their text, since menus that the person hovered over shifted the ids."""
    seen, start = example.observation, example.location.model_copy(update={"setup": ""})
    earlier = (
        parse_action(call, WIDEST_SET) for call in example.location.setup.split("\n") if call
    )
    steps = [
        *zip(earlier, seen["history"].split("\n"), strict=False),
        (example.actions[0], seen["html"]),
    ]
    async with browsers.visit(start, roam=True) as visit:
        for step, html in steps:
            if not (aimed := _aimed(step, html, visit)):
                return f"the element of {step} is not on the page"
            await visit.step(aimed)
        return visit.observation["error"]


def _aimed(action: Action, html: str, visit: Visit) -> Action | None:
    name = getattr(action, "element_id", "")
    node = next((node for node in parse(html).walk() if node.id == name), None)
    if node is None:
        return action
    words = node.text[:_MATCHED_CHARS]
    alike = [
        other
        for other, element in visit.elements.items()
        if element["tag"] == node.tag and element["text"].startswith(words)
    ]
    if name in alike:
        return action
    return retarget(action, {name: alike[0]}) if len(alike) == 1 else None
