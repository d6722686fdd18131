"""Demonstrations: successful episodes of any policy on training seeds, one example a step."""

import json
import random
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import Any

from awg_agents.data import identity
from awg_agents.data.example import Example, Location, Origin, detect_language
from awg_agents.data.output import Output, Report
from awg_agents.evaluate.record import as_trained, describe_env
from awg_agents.policies.base import Policy, PolicyOptions, Reply, declared
from awg_agents.policies.loading import load_policy, policy_name, without_secrets
from awg_agents.prompt import PromptRecord
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution, Job, Rollout, for_training
from awg_agents.rollout.calling import PolicyCaller
from awg_agents.support.terminal import progress
from awg_agents.trajectory import Episode
from awg_env.actions import Action, Click, Hover, ScrollPage, Select, TypeString
from awg_env.errors import ConfigError, at_least, unknown_name
from awg_env.files import PathLike
from awg_env.observation.fields import Observation
from awg_env.observation.history import parse_history
from awg_env.observation.view import Element, PageView
from awg_env.page import element_id
from awg_env.registration import suite_name

_JOBS_IN_MEMORY = 2000
_MISTAKE = "injected_mistake"
MAX_PER_EPISODE = 2
_DAY = 86_400.0  # In effect no time limit: the rollout already limits the whole call.


def examples_from_episode(
    episode: Episode, *, origin: Origin, author: str, site: str | None = None, screenshots: int = 0
) -> list[Example]:
    """One example for each step worth imitating: not those that failed, nor injected mistakes.

    Nor one that typed a password, of which only asterisks are kept.

    Args:
        episode: Its steps are used whether or not it succeeded.
        origin: What kind of author played it.
        author: Which one, such as `hf:NAME`.
        site: By default the suite's name.
        screenshots: How many of the latest each example keeps, for a model that plays in pixels.
    """
    return [
        example_of_step(episode, number, origin, author, site=site, screenshots=screenshots)
        for number, step in enumerate(episode.steps)
        if step.action and not (step.error or step.masked or _MISTAKE in step.extras)
    ]


def example_of_step(
    episode: Episode,
    number: int,
    origin: Origin,
    author: str,
    *,
    site: str | None = None,
    label: tuple[str, str] | None = None,
    screenshots: int = 0,
) -> Example:
    """A step as an example. `label` is an action and its reply, in the place of those played."""
    step = episode.steps[number]
    task = episode.steps[0].observation.get("task")
    replies = (step.reply for step in episode.steps)
    action, reply = label or (step.action or "", step.reply)
    intent = ("" if label else _remembered(episode, number)) or _comment(reply)
    return Example(
        stage="complex",
        site=site or _site_name(episode.env_id),
        language=detect_language(step.observation["task"]),
        origin=origin,
        author=author,
        observation=step.observation,
        answer=action,
        intent=intent,
        intent_author=author if intent else "",
        trace=identity.digest(episode.env_id, author, *episode.key, task, *replies)[:16],
        step=number,
        screenshots=b"\n".join(
            map(b64encode, episode.screenshots_up_to(number, screenshots))
        ).decode(),
        location=Location(
            env_id=episode.env_id,
            task_id=episode.task_id,
            seed=episode.seed,
            split=episode.split,
            setup="\n".join(done.action or "(no action)" for done in episode.steps[:number]),
        ),
    )


def _site_name(env_id: str) -> str:
    """The suite's short name, without a version."""
    name = suite_name(env_id)
    return name.rpartition("-v")[0].lower() or name


def _remembered(episode: Episode, number: int) -> str:
    """What the history kept of a step's reply. Later steps rely on it, so it must be taught."""
    seen = [*(step.observation for step in episode.steps), episode.final_observation or {}]
    before, after = (parse_history(each.get("history", "")) for each in seen[number : number + 2])
    return "".join(entry.memory for entry in after[len(before) :])


def _comment(reply: str) -> str:
    # A model can write half of a surrogate pair, which no UTF-8 file can hold.
    lines = map(str.strip, reply.encode(errors="replace").decode().splitlines())
    return " ".join(line.lstrip("# ") for line in lines if line.startswith("#")).strip()


def collect_demonstrations(
    env: EnvSpec,
    out: PathLike,
    *,
    policy: Policy | str = "solver",
    episodes: int | Mapping[str, int] = 10,
    first_seed: int = FIRST_TRAINING_SEED,
    mistakes: float = 0.0,
    vary_ids: bool = False,
    execution: Execution | None = None,
    options: PolicyOptions | None = None,
) -> Report:
    """Play a policy on training tasks and seeds, and keep the steps of its successes.

    Args:
        env: Where to play. Test tasks are left out, and refused if it names them.
        out: The file of examples. Calling again resumes it, or adds more episodes or other tasks.
        policy: A policy, or its name.
        episodes: Episodes for each task.
            From Python, this may also map task ids to counts.
        first_seed: The seed of each task's first episode.
        mistakes: The chance at each step of a wrong action in the policy's place.
            That step is no example, but it stays in the history of those after it.
        vary_ids: Rename the elements at random.
        execution: How to spread the episodes over the hardware.
        options: The settings of a policy that is given by name.
    """
    if not 0 <= mistakes <= 1:
        raise ConfigError(f"mistakes is a chance from 0 to 1, not {mistakes}.")
    env = for_training(as_trained(env, policy, options), first_seed)
    counts = _episodes_per_task(env, episodes)
    resolved = env.make().settings
    options = (options or PolicyOptions()).in_env(resolved, env.suite)
    observed = PromptRecord().as_played(False, resolved).env
    author = policy_name(policy)
    player = WithMistakes(policy, options, mistakes) if mistakes else policy
    prompt = options.prompt.template if isinstance(options.prompt, PromptRecord) else options.prompt
    settings = {
        "step": "demos",
        "protocol": describe_env(env)[0],
        "policy": author,
        "arguments": without_secrets(options.arguments or {}),
        "temperature": options.temperature,
        "prompt": prompt,
        "mistakes": mistakes,
        "vary_ids": vary_ids,
    }

    shown = PromptRecord().telling_of(resolved).screenshots
    if shown and (vary_ids or (mistakes and policy != "solver")):
        raise ConfigError("In pixels there is no --vary-ids, and --mistakes is for the solver.")

    def examples(episode: Episode, origin: Origin) -> Iterator[Example]:
        steps = examples_from_episode(episode, origin=origin, author=author, screenshots=shown)
        for example in steps:
            placed = example.located(settings=json.dumps(observed) if observed else "")
            yield identity.vary_ids(placed) if vary_ids else placed

    with (
        Output(out, settings, accumulate=True) as output,
        Rollout(env, player, execution=execution, options=options) as workers,
        progress("Episodes", sum(counts.values())) as advance,
    ):
        planned = _jobs(counts, first_seed)
        while batch := list(islice(planned, _JOBS_IN_MEMORY)):
            jobs = [job for job in batch if not output.want(f"{job.task_id} {job.seed}")]
            advance(len(batch) - len(jobs))
            if jobs:
                origin = origin_of(author, workers.describe_policy()["scripted"])
                for episode in workers.play(jobs):
                    _store(episode, output, partial(examples, origin=origin))
                    advance()
    return output.report


def _episodes_per_task(env: EnvSpec, episodes: int | Mapping[str, int]) -> Mapping[str, int]:
    task_ids = env.suite().task_ids
    if isinstance(episodes, int):
        at_least(1, episodes=episodes)
        return dict.fromkeys(task_ids, episodes)
    for task_id, count in episodes.items():
        if task_id not in task_ids:
            raise unknown_name("task", task_id, task_ids)
        at_least(0, episodes=count)
    return episodes


def _jobs(counts: Mapping[str, int], first_seed: int) -> Iterator[Job]:
    """Seed by seed, so that a run cut short still covers every task."""
    for number in range(max(counts.values(), default=0)):
        for task_id, count in counts.items():
            if number < count:
                yield Job(task_id, first_seed + number)


def origin_of(author: str, scripted: bool) -> Origin:
    if author == "random":
        return "rule"
    return "solver" if scripted else "model"


def _store(
    episode: Episode, output: Output, examples: Callable[[Episode], Iterable[Example]]
) -> None:
    key = f"{episode.task_id} {episode.seed}"
    if episode.success is None:
        output.fail(key, "unscored episode", f"{key}: {episode.detail or episode.stop_reason}")
    elif episode.stop_reason.startswith("policy_"):
        output.fail(key, "policy failed", f"{key}: {episode.detail}")
    elif not episode.success:
        misled = any(_MISTAKE in step.extras for step in episode.steps)
        output.skip(key, "no recovery from the mistake" if misled else "failed episode")
    else:
        output.save(key, examples(episode))


class WithMistakes:
    """A policy that acts wrongly with chance `rate` at each step, but never twice in a row.

    A policy given by name is loaded on first use, so that each worker process loads its own.
    """

    def __init__(self, policy: Policy | str, options: PolicyOptions, rate: float) -> None:
        self._given, self.options, self._rate = policy, options, rate

    @cached_property
    def _policy(self) -> Policy:
        given = self._given
        return load_policy(given, self.options) if isinstance(given, str) else given

    @property
    def scripted(self) -> bool:
        return declared(self._policy).scripted

    def describe(self) -> Any:
        return declared(self._policy).describe()

    async def __call__(self, observation: Observation) -> Reply:
        return await PolicyCaller(self._policy, _DAY).ask(observation)

    async def for_episode(self, task_id: str, seed: int) -> Policy:
        caller = await PolicyCaller(self._policy, _DAY).for_episode(task_id, seed)
        rng = random.Random(f"{task_id} {seed}")
        made, just_erred = 0, False

        async def act(observation: Observation) -> Reply:
            nonlocal made, just_erred
            just_erred = not just_erred and made < MAX_PER_EPISODE and rng.random() < self._rate
            if not just_erred:
                return await caller.ask(observation)
            # The policy is not asked: one that keeps state would take its action for done.
            made += 1
            return Reply(str(wrong_action(observation, rng)), extras={_MISTAKE: True})

        return act


def wrong_action(observation: Observation, rng: random.Random) -> Action:
    """A slip of a kind that agents make. Those that a page usually lets one undo are likelier."""
    elements = PageView(observation).enabled
    shown = {element.id for element in elements}
    unused = (element_id(n) for n in range(len(shown) + 26))
    slips: list[tuple[Action, float]] = [
        (Click(rng.choice([name for name in unused if name not in shown])), 1),
        (ScrollPage(rng.choice(["down", "down", "up"])), 0.5),
    ]
    if elements:
        slips += [(Click(rng.choice(elements).id), 1), (Hover(rng.choice(elements).id), 0.5)]
    words = re.findall(r"\w+", observation["task"]) or ["text"]
    changes = [slip for element in elements if (slip := _change(element, words, rng))]
    if changes:
        slips.append((rng.choice(changes), 6))
    actions, weights = zip(*slips, strict=True)
    chosen: Action = rng.choices(actions, weights)[0]
    return chosen


def _change(element: Element, words: list[str], rng: random.Random) -> Action | None:
    if element.takes_text:
        return TypeString(element.id, rng.choice(words), False)
    if element.options:
        return Select(element.id, rng.choice(element.options))
    return Click(element.id) if element.kind in ("checkbox", "radio") else None
