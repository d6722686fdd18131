"""Plays episodes side by side in one process, with one policy and a pool of environments."""

from __future__ import annotations

import asyncio
import io
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PIL import Image

from awg_agents.policies.base import Policy, PolicyOptions, PolicyUnavailable
from awg_agents.policies.loading import describe_policy, explain, resolve_policy
from awg_agents.policies.pixels import InPixels
from awg_agents.rollout.calling import PolicyCaller, PolicyFailed
from awg_agents.rollout.envs import EnvPool, WrappedEnv
from awg_agents.rollout.jobs import EnvSpec, Job
from awg_agents.trajectory import Episode, Step
from awg_env.actions import Action
from awg_env.actions.arguments import well_formed
from awg_env.actions.parsing import MAX_REPLY_CHARS
from awg_env.errors import ActionError, AwgError, EnvFault
from awg_env.observation.fields import Observation
from awg_env.observation.passwords import Passwords, Typing

if TYPE_CHECKING:
    from awg_env.async_env import AsyncEnv


class Player(EnvPool):
    """Plays as many episodes at once as it is asked to."""

    def __init__(
        self, spec: EnvSpec, policy: Policy | str, options: PolicyOptions, policy_timeout: float
    ) -> None:
        super().__init__(spec)
        self._options, self._owns_policy = options, isinstance(policy, str)
        self._policy = resolve_policy(policy, options)
        self._caller = PolicyCaller(self._policy, policy_timeout, options.send_screenshots is False)
        self._playing: set[Any] = set()

    async def describe(self) -> dict[str, Any]:
        """What the loaded policy says of itself."""
        return await asyncio.to_thread(describe_policy, self._policy, self._options)

    async def check_env(self) -> tuple[str, dict[str, Any]]:
        """See `Rollout.check_env`."""
        self.give_back(env := await self.take())
        return await env.check(), env.suite.describe()

    async def play(self, job: Job, replica: int) -> Episode:
        """Play one episode in an environment that is free."""
        task = asyncio.current_task()
        self._playing.add(task)
        env = await self.take()
        try:
            episode = await play_episode(env, self.spec, self._caller, job, replica)
            if env.suite.locks(job.task_id):
                # A server would keep the sites for an episode that its policy left unfinished.
                await env.release()
            return episode
        finally:
            self._playing.discard(task)
            self.give_back(env)

    async def close(self) -> None:
        """Drop the episodes in flight, and close the environments and a policy loaded here."""
        for episode in self._playing:
            episode.cancel()
        await asyncio.gather(*self._playing, return_exceptions=True)
        await super().close()
        if self._owns_policy:
            with suppress(AwgError):
                await self._caller.close()


async def play_episode(
    env: AsyncEnv | WrappedEnv,
    spec: EnvSpec,
    caller: PolicyCaller,
    job: Job,
    replica: int | None = 0,
    on_step: Callable[[Step], None] | None = None,
) -> Episode:
    """Play `job` to its end. Only a wrong configuration raises: other failures end the episode."""
    # Not at the top, since reading a run must not load Playwright.
    from awg_env.browser import ScriptError

    started = time.monotonic()
    steps: list[Step] = []
    text: dict[str, str] | None = None
    screenshot: bytes | None = None
    passwords = Passwords()

    def ended(success: bool | None, stop_reason: str, detail: str, answer: Any = None) -> Episode:
        # A reply may hold a password some steps before it is typed.
        masked = any(step.masked for step in steps)
        return Episode(
            env_id=spec.env_id,
            task_id=job.task_id,
            seed=job.seed,
            attempt=job.attempt,
            steps=tuple(_without(passwords, step) if masked else step for step in steps),
            success=success,
            reward=sum((step.reward for step in steps), 0.0),
            final_observation=text,
            final_screenshot=screenshot,
            stop_reason=stop_reason,
            detail=passwords.hide(well_formed(detail)),
            answer=answer and passwords.hide(answer),
            seconds=round(time.monotonic() - started, 3),
            split=env.suite.split_of(job.task_id) or "",
        )

    try:
        options: dict[str, Any] = {"task": job.task_id, "restore": job.restore}
        if replica is not None:  # Otherwise a server chooses.
            options["replica"] = replica
        observation, info = await env.reset(seed=job.seed, options=options)
        # Copied first: the policy may change what it is given.
        text, screenshot = _text(observation), await _screenshot(observation)
        by_pixels = caller.scripted and env.settings.action_set == "pixels"
        caller = await caller.for_episode(*job.key)
        in_pixels = InPixels(caller.ask, env.settings) if by_pixels else None
        over = False
        while not over:
            reply = await (in_pixels(observation, info) if in_pixels else caller.ask(observation))
            observation, reward, terminated, truncated, info = await env.step(reply.text)
            actions: list[Action] = []
            with suppress(ActionError):
                actions = env.settings.read_reply(reply.text, text.get("history", ""))
            # The rest of a longer reply is never read, and would swell the run past its limits.
            said = reply.text[: MAX_REPLY_CHARS + 1]
            if actions and info.get("typed_password"):
                # Any of a batch's may have been the one that went into a password field.
                actions = [passwords.mask(a) if isinstance(a, Typing) else a for a in actions]
                said = "\n".join(map(str, actions))
            step = Step(
                observation=text,
                reply=said,
                masked=bool(info.get("typed_password")),
                action="\n".join(map(str, actions)) or None,
                error=observation.get("error", ""),
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
                screenshot=screenshot,
                reward=float(reward),
                **reply.trace(),
            )
            steps.append(step)
            text, screenshot = _text(observation), await _screenshot(observation)
            if on_step:
                on_step(_without(passwords, step))
            over = terminated or truncated
    except PolicyFailed as failure:
        return ended(False, failure.stop_reason, str(failure))
    except PolicyUnavailable as failure:
        return ended(None, "policy_unavailable", str(failure))
    except (EnvFault, ScriptError) as fault:
        return ended(None, "fault", str(fault))
    except AwgError:
        raise
    except Exception as error:
        # One task with a bug in its code must not keep a long run from ever finishing.
        return ended(None, "fault", explain(error))
    return ended(
        None if info["success"] is None else bool(info["success"]),
        info["stop_reason"],
        info.get("detail", ""),
        answer=info["answer"],
    )


def _without(passwords: Passwords, step: Step) -> Step:
    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hidden(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(hidden, value))
        return passwords.hide(value) if isinstance(value, str) else value

    names = ("reply", "action", "error", "reasoning", "messages", "extras")
    observation = {k: hidden(v) if k == "history" else v for k, v in step.observation.items()}
    return replace(step, observation=observation, **{n: hidden(getattr(step, n)) for n in names})


def _text(observation: Observation) -> dict[str, str]:
    return {key: value for key, value in observation.items() if isinstance(value, str)}


async def _screenshot(observation: Observation) -> bytes | None:
    pixels = observation.get("screenshot")
    if pixels is None:
        return None
    file = io.BytesIO()
    await asyncio.to_thread(Image.fromarray(pixels).save, file, "PNG")
    return file.getvalue()
