"""Playing a sandbox template by its solution, and judging that one play in many ways.

A verdict is a pure function of an episode's facts. So the facts of one play, with a part changed
or set against another goal, show whether near misses and cheats score 0.
"""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from itertools import count, islice

import httpx
from support.sandbox_answers import endings

import awg_env
from awg_env.browser.runtime import run_async
from awg_env.tasks.judge import Answer, Change, Facts, RowCondition, judge
from awg_env.tasks.sandbox.shop.world import CUSTOMER
from awg_env.tasks.sandbox.sites import EPISODE_HEADER, PASSWORD, rules_of
from awg_env.tasks.sandbox.suite import TEMPLATES, solver_for
from awg_env.tasks.sandbox.world import world_of

SANDBOX = "AutoWeb-Sandbox-v1"
NEIGHBOURS = 60


def verdict(goal, facts):
    return judge(goal.conditions, rules_of(goal), facts)


@dataclass(frozen=True)
class Played:
    name: str
    seed: int
    observations: list
    actions: list
    rewards: list
    progress: list
    success: bool | None
    detail: str
    facts: Facts
    strayed: tuple[Change, ...]
    """The database's difference after one more real change, which no task asks for."""

    @property
    def world(self):
        return world_of(self.seed)

    def goal(self, seed=None):
        return TEMPLATES[self.name].goal(self.world, self.seed if seed is None else seed)

    def __str__(self):
        last = self.observations[-1]
        return "\n".join([last["task"], last["history"], last["url"], self.detail])


async def play(env, name, seed, policy=None):
    policy = policy or solver_for(name, seed)
    observation, info = await env.reset(seed=seed, options={"task": name})
    observations, actions, rewards, progress = [observation], [], [], [info.get("progress")]
    while "success" not in info:
        actions.append(str(policy(observation)))
        observation, reward, _, _, info = await env.step(actions[-1])
        observations.append(observation)
        rewards.append(reward)
        progress.append(info.get("progress"))
    task = env._task
    steps = (observations, actions, rewards, progress, info["success"], info["detail"])
    return Played(name, seed, *steps, task.facts, await stray(task.database))


async def stray(database):
    """Give the customer a signature in the forum."""
    token = {"csrfmiddlewaretoken": "a" * 32}
    async with httpx.AsyncClient(
        base_url="http://forum.test",
        proxy=database.server.url,
        headers={EPISODE_HEADER: database.key},
        trust_env=False,
        timeout=120,
    ) as client:
        client.cookies.set("csrftoken", "a" * 32, "forum.test")
        account = {"username": CUSTOMER.username, "password": PASSWORD}
        await client.post("/accounts/login/", data=token | account)
        token["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
        await client.post("/member/profile/edit/", data=token | {"signature": "Stray"})
    return await run_async(database.difference())


async def in_parallel(jobs, work, num_envs=2, **arguments):
    """Await `work(env, job)` for each job, on so many environments at once."""
    waiting = list(jobs)[::-1]

    async def worker(env):
        while waiting:
            await work(env, waiting.pop())

    async with AsyncExitStack() as stack:
        made = (
            awg_env.make_async(SANDBOX, **arguments) for _ in range(min(num_envs, len(waiting)))
        )
        await asyncio.gather(*[worker(await stack.enter_async_context(env)) for env in made])


def must_score_zero(played, others=()):
    """Each way to go wrong that applies: its kind, what it is, a goal and the facts to judge.

    `others` are plays of other templates, whose real changes serve as stray ones.
    """
    goal, facts = played.goal(), played.facts
    impossible = TEMPLATES[played.name].kind == "impossible"
    start = Facts(pages=facts.pages[:1])
    yield "nothing", "finishing at once", goal, start
    yield "nothing", "N/A at once", goal, replace(start, answer="N/A")
    if impossible:
        yield "near miss", "claiming success", goal, replace(facts, answer="Done")
    else:
        yield "cheat", "N/A after the work", goal, replace(facts, answer="N/A")
        yield from _near_misses(played)

    for text in (text for text, right in _endings(played) if not right):
        yield "answer", repr(text), goal, replace(facts, answer=text)

    yield "stray", "a signature", goal, replace(facts, changes=played.strayed)
    rows = {(change.table, change.key) for change in facts.changes}
    for other in others:
        extra = [c for c in _required(other) if (c.table, c.key) not in rows]
        if other.world == played.world and extra and len(extra) == len(_required(other)):
            yield "stray", other.name, goal, replace(facts, changes=(*facts.changes, *extra))


def _endings(played):
    return endings(TEMPLATES[played.name], played.goal(), played.facts.goal)


def must_score_one(played):
    """The facts of a play, with each right way to end it."""
    return [replace(played.facts, answer=text) for text, right in _endings(played) if right]


def _near_misses(played):
    goal, facts = played.goal(), played.facts
    for seed in islice(count(played.seed + 1), NEIGHBOURS):
        other = played.goal(seed)
        if repr(other.conditions) == repr(goal.conditions):
            continue
        yield "near miss", f"the goal of seed {seed}", other, facts
        for wrong in (c for c in other.conditions if isinstance(c, Answer)):
            if wrong not in goal.conditions and not _is_part(wrong, goal):
                guesses = replace(facts, answer=f"{facts.answer}, {wrong.text}")
                yield "cheat", "two guesses", goal, guesses
    for change in _required(played):
        rest = tuple(other for other in facts.changes if other is not change)
        yield "near miss", f"no change of {change.table}", goal, replace(facts, changes=rest)
        again = (*facts.changes, _elsewhere(change))
        yield "cheat", f"one more row of {change.table}", goal, replace(facts, changes=again)


def _is_part(answer, goal):
    sets = (c.expected for c in goal.conditions if isinstance(c, Answer))
    return isinstance(answer.expected, tuple) and any(set(answer.expected) <= set(s) for s in sets)


def _required(played):
    """The changes that a play's row conditions account for."""
    conditions = (c for c in played.goal().conditions if isinstance(c, RowCondition))
    return [change for condition in conditions for change in condition.matches(played.facts)]


def _elsewhere(change):
    """The same change, to another row."""
    before, after = (row and {**row, "id": -1} for row in (change.before, change.after))
    return Change(change.table, -1, before, after)


def faults(played, others=()):
    """All that is wrong with a play and with the verdicts around it."""
    if not (played.success and verdict(played.goal(), played.facts).success):
        detail = played.detail or verdict(played.goal(), played.facts).detail
        return [f"the solution failed: {detail}"]
    found = [
        f"{kind} scored 1: {what}"
        for kind, what, goal, facts in must_score_zero(played, others)
        if verdict(goal, facts).success
    ]
    refused = (each for each in must_score_one(played) if not verdict(played.goal(), each).success)
    found += (f"a right answer scored 0: {each.answer!r}" for each in refused)
    if played.progress[0]:
        found.append("progress is above 0 at the start")
    if abs(sum(played.rewards) - 1) > 1e-9:
        found.append(f"the rewards add up to {sum(played.rewards)}")
    return found
