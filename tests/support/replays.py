"""Recording episodes and playing them again, for the replay test and benchmark."""

import asyncio
import random
import re
from dataclasses import dataclass, field

from awg_env import actions
from awg_env.async_env import AsyncEnv
from awg_env.browser.runtime import run_async
from awg_env.page import parse
from awg_env.tasks.miniwob import MiniWoBSuite

KEYS = ("Tab", "Enter", "Escape", "ArrowDown", "ArrowRight", "PageDown", "End", "Control+a", "x")
WHOLE_PAGE = "document.documentElement.outerHTML"


@dataclass
class Trace:
    task: str
    seed: int
    actions: list[str] = field(default_factory=list)
    results: list[tuple] = field(default_factory=list)
    """The first observation, then each step's observation, reward and end."""
    faults: list[str] = field(default_factory=list)
    """What the page threw while it started, or did by itself during a pause."""


class WatchedSuite(MiniWoBSuite):
    """Keeps hold of the tab, and of what its page throws."""

    def __init__(self):
        super().__init__("all")
        self.tab, self.thrown = None, []

    def task(self, request):
        task = super().task(request)
        setup = task.setup

        async def watched_setup(session):
            if session.tab is not self.tab:
                self.tab = session.tab
                self.tab.page.on("pageerror", lambda error: self.thrown.append(error.message))
            self.thrown.clear()
            return await setup(session)

        task.setup = watched_setup
        return task


def make_env():
    return AsyncEnv(WatchedSuite(), action_set="extended")


def varied_actions(task, seed, steps):
    """A policy that tries every kind of action, and leaves Submit alone until its last step."""
    rng = random.Random(f"{task} {seed}")
    remaining = iter(range(steps - 1, -1, -1))

    def act(observation):
        if (left := next(remaining, None)) is None:
            return None
        controls = [node for node in parse(observation["html"]).walk() if node.id]
        point = actions.ClickAt(rng.randrange(160), rng.randrange(50, 210))
        submit = [node for node in controls if node.text == "Submit"]
        if not (controls := submit if submit and not left else _without(controls, submit)):
            return point
        node = rng.choice(controls)
        if node.tag == "select" and rng.random() < 0.6:
            return actions.Select(node.id, rng.choice(list(node.walk())).text)
        if node.tag in ("input", "textarea") and rng.random() < 0.6:
            word = rng.choice(re.findall(r"\w+", observation["task"]))
            return actions.TypeString(node.id, word[: rng.randint(1, 6)], rng.random() < 0.2)
        way = rng.choice(["down", "down", "up"])
        others = [
            point,
            actions.Hover(node.id),
            actions.Drag(node.id, rng.randint(-50, 50), rng.randint(-50, 50)),
            actions.PressKey(rng.choice(KEYS)),
            actions.ScrollPage(way),
            actions.ScrollElement(node.id, way),
        ]
        return rng.choice(others) if left and rng.random() < 0.7 else actions.Click(node.id)

    return act


def _without(nodes, unwanted):
    return [node for node in nodes if node not in unwanted]


async def play(env, task, seed, policy, pause=0.0):
    """Play until the episode ends, or until the policy returns None and so abandons it."""
    observation, _ = await env.reset(seed=seed, options={"task": task})
    thrown = getattr(env.suite, "thrown", ())
    trace = Trace(task, seed, results=[(observation,)], faults=list(thrown))
    while (action := policy(observation)) is not None:
        if pause and await _changes_by_itself(env, pause):
            trace.faults.append(f"The page changed in the pause before {action}.")
        observation, reward, terminated, truncated, info = await env.step(str(action))
        trace.actions.append(str(action))
        trace.results.append((observation, reward, terminated, truncated))
        if info.get("stop_reason") == "fault":
            trace.faults.append(info["detail"])
        if terminated or truncated:
            break
    return trace


async def _changes_by_itself(env, pause):
    before = await run_async(env.suite.tab.evaluate(WHOLE_PAGE))
    await asyncio.sleep(pause)
    return await run_async(env.suite.tab.evaluate(WHOLE_PAGE)) != before


async def record_fresh(episodes, at_once=4):
    """Each (task, seed, policy) in a browser context of its own."""
    turn = asyncio.Semaphore(at_once)

    async def record(episode):
        async with turn, make_env() as env:
            return await play(env, *episode)

    return await asyncio.gather(*map(record, episodes))


def repeating(trace):
    script = iter(trace.actions)
    return lambda _: next(script, None)


async def replay_used(traces, pause, at_once=4):
    """The same actions in shuffled order, in environments that go from one task to the next."""
    waiting = random.Random(0).sample(range(len(traces)), len(traces))
    replays = {}

    async def work():
        async with make_env() as env:
            while waiting:
                trace = traces[index := waiting.pop()]
                replays[index] = await play(env, trace.task, trace.seed, repeating(trace), pause)

    await asyncio.gather(*(work() for _ in range(at_once)))
    return [replays[index] for index in range(len(traces))]


def difference(recorded, replayed):
    """The first thing that differs, in words. Empty if the two are the same."""
    for step, (one, other) in enumerate(zip(recorded.results, replayed.results, strict=False)):
        if one != other:
            one, other = repr(one), repr(other)
            at = next(n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
            excerpt = slice(max(at - 60, 0), at + 100)
            return (
                f"{recorded.task}, seed {recorded.seed}, after {recorded.actions[:step]}:\n"
                f"  {one[excerpt]}\n  {other[excerpt]}"
            )
    return ""
