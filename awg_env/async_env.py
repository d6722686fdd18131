"""The environment itself. The Gymnasium classes are thin shells around it."""

import asyncio
import inspect
import json
import os
import random
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from awg_env.actions import Action
from awg_env.browser import Session, SessionOptions
from awg_env.browser.process import Lease
from awg_env.browser.runtime import detach, run_async
from awg_env.browser.session.options import can_renew, load_storage_state
from awg_env.episode import LiveEpisode, StepResult
from awg_env.errors import ConfigError, EnvFault, unknown_name
from awg_env.files import validate, write_atomic
from awg_env.names import load_object
from awg_env.observation.fields import Info, Observation
from awg_env.page.ocr import check_installed
from awg_env.savepoint import NotResumed, ResumableEpisode
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.settings import Settings
from awg_env.snapshot import RecordedStep, Snapshot, read_snapshot, write_snapshot
from awg_env.tasks import Suite, Task, TaskRequest
from awg_env.tasks.judge.task import JudgedTask

T = TypeVar("T")

_WIPE_SECONDS = 5
_RESET_OPTIONS = ("task", "replica", "restore", "snapshot")
_UNSEEDED_EPISODES = range(FIRST_TRAINING_SEED, 2**31)
"""A training loop that never names a seed meets none of evaluation's episodes."""


class _Diverged(EnvFault):
    """The same steps gave another episode."""


class Draws:
    """Checks the arguments of `reset`, and draws the seed and the task that they leave out."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._seeds = random.Random()

    def request(
        self, seed: int | None, options: Mapping[str, Any], snapshot: Snapshot | None = None
    ) -> TaskRequest:
        """The episode to play. A seed that is given also decides those that are drawn later."""
        for name in options:
            if name not in _RESET_OPTIONS:
                raise unknown_name("reset option", name, _RESET_OPTIONS)
        task_id = options.get("task")
        if snapshot:
            if seed not in (None, snapshot.seed) or task_id not in (None, snapshot.task_id):
                raise ConfigError("A snapshot has its own task and seed. Leave both out.")
            seed, task_id = snapshot.seed, snapshot.task_id
        if seed is None:
            seed = self._seeds.choice(_UNSEEDED_EPISODES)
        elif isinstance(seed, int | np.integer) and seed >= 0:
            self._seeds.seed(seed := int(seed))
        else:
            raise ConfigError(f"The seed is {seed!r}. Give a whole number, 0 or more.")
        replica = options.get("replica", 0)
        if replica not in range(self._suite.replicas):
            raise unknown_name("replica", replica, range(self._suite.replicas))
        if task_id is None:
            task_id = random.Random(seed).choice(self._drawable(seed))
        restore = None if options.get("restore") is None else bool(options["restore"])
        return TaskRequest(str(task_id), seed, int(replica), restore)

    def _drawable(self, seed: int) -> Sequence[str]:
        """A training seed picks a test task only where nothing else was selected."""
        tasks = self._suite.drawable()
        if seed < FIRST_TRAINING_SEED:
            return tasks
        return [task for task in tasks if self._suite.split_of(task) != "test"] or tasks


class AsyncEnv:
    """Gymnasium's `reset` and `step` as coroutines, to be awaited from any event loop."""

    confined = False
    """If set, an episode without `allowed_origins` stays on its own sites. A server sets it."""

    def __init__(self, suite: Suite, **settings: Any) -> None:
        given = {name: value for name, value in settings.items() if value is not None}
        defaults = {"max_steps": suite.max_steps, "viewport": suite.viewport}
        defaults |= suite.default_settings
        defaults |= {"action_set": "pixels"} if given.get("dialect") else {}
        self._adopt(suite, validate(Settings, defaults | given, "Environment arguments"))
        self._options = _session_options(self.settings)
        if self.settings.ocr:
            check_installed(self.settings.ocr_languages)

    def _adopt(self, suite: Suite, settings: Settings) -> None:
        self.suite, self.settings = suite, settings
        self._draws = Draws(suite)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._process = os.getpid()
        self._lock = asyncio.Lock()
        self._lease: Lease | None = None
        self._session: Session | None = None
        self._task: Task | None = None
        self._episode: LiveEpisode | None = None

    async def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start an episode. `info["task_id"]` and `info["seed"]` are enough to start it again.

        Args:
            seed: Picks the task, if there are several, and its problem.
            options: `task` names the task. `snapshot` goes on from what `snapshot()` returned.
                `replica` picks a deployment of the sites, and `restore` puts it back first.
        """
        options = dict(options or {})
        stored = options.get("snapshot")
        snapshot = None if stored is None else read_snapshot(stored, self.suite, self.settings)
        request = self._draws.request(seed, options, snapshot)
        starting = self._restore(request, snapshot) if snapshot else self._reset(request)
        return await self._in_turn(starting)

    async def snapshot(self) -> dict[str, Any]:
        """Plain JSON from which any environment of the same id and settings can go on.

        Pass it as `reset(options={"snapshot": ...})`. Raises `ConfigError` in a suite whose
        episodes cannot be repeated.
        """
        return await self._in_turn(self._snapshot())

    async def step(self, action: str | Action) -> StepResult:
        """Act on a reply that holds one call, or on a typed action. A mistake costs the step."""
        if not isinstance(action, str | Action):
            raise TypeError(f"An action is a string such as \"click('A')\", not {action!r}.")
        return await self._in_turn(self._step(action))

    async def observe(self) -> tuple[Observation, Info]:
        """Look again without acting, as after a wait. It costs no step."""
        return await self._in_turn(self._started().observe())

    async def render(self) -> NDArray[np.uint8]:
        """The viewport's pixels, with the ids drawn on if `draw_ids` is set."""
        return await self._in_turn(self._started().picture())

    async def storage_state(self, path: str | Path | None = None) -> dict[str, Any]:
        """The cookies and local storage, also saved to `path` for a later `storage_state=`."""
        self._disown_if_forked()
        if not self._session or not self._session.usable:
            raise ResetNeeded("There is no browser context to save. Call reset() first.")
        reading = self._session.storage_state()
        state = await self._in_turn(self._session.bounded(reading, self.settings.step_timeout))
        if path is not None:
            write_atomic(path, json.dumps(state, indent=2), private=True)
        return state

    async def check(self) -> str:
        """Start the browser, try what the suite depends on, and return the browser's version."""
        return await self._in_turn(self._check())

    async def release(self) -> None:
        """Drop the episode and its context, but keep the browser for the next `reset`."""
        await self._in_turn(self._release())

    async def close(self) -> None:
        """Release the context. The browser stops with its last environment."""
        await self._in_turn(self._close())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _in_turn(self, work: Coroutine[Any, Any, T]) -> T:
        self._disown_if_forked()

        async def locked() -> T:
            async with self._lock:
                return await work

        return await run_async(locked())

    def _disown_if_forked(self) -> None:
        """A forked child shares its parent's pipe to the browser, and must never write to it."""
        if self._process != os.getpid():
            self._start_afresh()

    async def _check(self) -> str:
        self._lease = self._lease or Lease()
        host = await self._lease.host(self._options.headed)
        await self.suite.check_services(self._options)
        return host.browser.version

    async def _reset(self, request: TaskRequest) -> tuple[Observation, Info]:
        episode = self._episode = await self._new_episode(request)
        return episode.observation(), episode.info()

    async def _new_episode(
        self, request: TaskRequest, steps: Sequence[RecordedStep] = ()
    ) -> LiveEpisode:
        """A new episode: at its start, or as far along `steps` as a savepoint takes it."""
        task = self.suite.task(request)
        self._episode = None
        self._lease = self._lease or Lease()
        await self._leave_task(keep_session=bool(self._session and self._session.options.renewable))
        self._task = task
        options = await self._prepare(task)
        if (session := self._session) and session.usable and can_renew(session.options, options):
            # If it broke while idle, that is no fault of this episode.
            with suppress(EnvFault):
                await session.bounded(session.renew(options), self.settings.step_timeout)
                return await self._start(request, task, session, steps)
        if self._session:
            await self._session.close()
        self._session = await Session.open(options)
        return await self._start(request, task, self._session, steps)

    async def _snapshot(self) -> dict[str, Any]:
        episode = self._unfinished()
        played = (episode.request, episode.log.steps_without_secrets, episode.log.digest)
        snapshot = write_snapshot(self.suite, self.settings, *played)
        await episode.keep()
        return snapshot

    async def _restore(self, request: TaskRequest, snapshot: Snapshot) -> tuple[Observation, Info]:
        try:
            episode = await self._replay(request, snapshot.steps, snapshot.digest, shortcut=True)
        except _Diverged:
            other = "It may have been edited, or taken with another Chromium or other fonts."
            cause = snapshot.rule_change or f"{other} Release {snapshot.release} made it."
            message = f"The snapshot's steps led to another state than its own. {cause}"
            raise EnvFault(message) from None
        await episode.keep()
        self._episode = episode
        return episode.observation(), episode.info()

    async def _replay(
        self, request: TaskRequest, steps: Sequence[RecordedStep], digest: str, shortcut: bool
    ) -> LiveEpisode:
        """An episode that has taken these steps, and has proved to be the one of this digest."""
        try:
            episode = await self._new_episode(request, steps if shortcut else ())
        except NotResumed:
            episode = await self._new_episode(request)
        skipped = len(episode.log.turns)
        for step in steps[skipped:]:
            if not (episode.over or episode.has_strayed):
                info = (await episode.step(step.reply, step))[-1]
                if info.get("stop_reason") == "fault":
                    raise EnvFault(f"The steps could not be played again. {info['detail']}")
        if not (episode.over or episode.has_strayed) and episode.log.digest == digest:
            return episode
        if skipped:
            return await self._replay(request, steps, digest, shortcut=False)
        raise _Diverged("Playing the episode's steps again led to another state.")

    async def _prepare(self, task: Task) -> SessionOptions:
        """Prepare the task, and meanwhile wipe the session that was kept."""
        if not (session := self._session) or not session.usable:
            return await task.prepare(self._options)
        wiping = detach(session.bounded(session.wipe(), _WIPE_SECONDS))
        try:
            return await task.prepare(self._options)
        finally:
            try:
                await wiping
            except EnvFault:
                await session.close()  # One that cannot be wiped is replaced.

    async def _start(
        self, request: TaskRequest, task: Task, session: Session, steps: Sequence[RecordedStep]
    ) -> LiveEpisode:
        episode: LiveEpisode
        if self.suite.repeatable and isinstance(task, JudgedTask) and task.server:
            episode = ResumableEpisode(self.suite, request, task, session, self.settings)
            if savepoint := episode.find(steps):
                await episode.resume(savepoint)
        else:
            episode = LiveEpisode(request, task, session, self.settings)
        if not episode.log.turns:
            await episode.start()
        if self.confined:
            session.guard.confine()
        return episode

    def _started(self) -> LiveEpisode:
        self._disown_if_forked()
        if self._episode is None:
            raise ResetNeeded("No episode has started. Call reset() first.")
        return self._episode

    def _unfinished(self) -> LiveEpisode:
        if (episode := self._started()).over:
            raise ResetNeeded("The episode is over. Call reset() to start another.")
        return episode

    async def _step(self, action: str | Action) -> StepResult:
        episode = self._unfinished()
        digest, result = episode.log.digest, await episode.step(action)
        if not episode.has_strayed:
            return result
        # Only the whole episode has the history and the tabs that this step reached for.
        *steps, last = episode.log.steps
        try:
            self._episode = await self._replay(episode.request, steps, digest, shortcut=False)
        except EnvFault as fault:
            self._episode = episode
            return episode.unscored(fault)
        return await self._episode.step(last.reply, last)

    async def _leave_task(self, keep_session: bool) -> None:
        task, self._task = self._task, None
        if self._session and not keep_session:
            session, self._session = self._session, None
            await session.close()
        if task:
            await task.teardown()

    async def _release(self) -> None:
        self._episode = None
        await self._leave_task(keep_session=False)

    async def _close(self) -> None:
        lease, self._lease, self._episode = self._lease, None, None
        try:
            await self._leave_task(keep_session=False)
            await self.suite.close()
        finally:
            if lease:
                await lease.release()


def _session_options(settings: Settings) -> SessionOptions:
    """Raises `ConfigError` for an origin, a proxy or a storage state that is wrong."""
    return SessionOptions(
        headed=settings.headed or settings.render_mode == "human",
        viewport=settings.viewport,
        locale=settings.locale,
        ignore_https_errors=settings.ignore_https_errors,
        proxy=settings.proxy.get_secret_value() if settings.proxy else None,
        headers=settings.headers or {},
        storage_state=load_storage_state(settings.storage_state),
        allowed_origins=settings.allowed_origins,
        settle_timeout=settings.longest_wait,
    )


def build_env(suite: str | type[Suite], arguments: dict[str, Any]) -> AsyncEnv:
    """Share the arguments out between the environment's settings and the suite's constructor."""
    create = load_object(suite) if isinstance(suite, str) else suite
    parameters = inspect.signature(create).parameters
    settings = {name: value for name, value in arguments.items() if name in Settings.model_fields}
    own = {name: value for name, value in arguments.items() if name not in settings}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    if not takes_any and (unknown := [name for name in own if name not in parameters]):
        raise unknown_name("argument", unknown[0], [*parameters, *Settings.model_fields])
    try:
        inspect.signature(create).bind(**own)
    except TypeError as error:
        raise ConfigError(
            f"This environment is {error}. It takes: {', '.join(parameters)}."
        ) from None
    return AsyncEnv(create(**own), **settings)
