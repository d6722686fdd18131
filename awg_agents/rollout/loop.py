"""Keeps every environment busy, and gives each job's episode exactly once."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from awg_agents.policies.base import Policy, PolicyOptions
from awg_agents.rollout.jobs import EnvSpec, Execution, Job
from awg_agents.rollout.player import Player
from awg_agents.rollout.workers import (
    CLOSE_SECONDS,
    LocalWorker,
    ProcessWorker,
    RayWorker,
    Worker,
    WorkerLost,
    cluster,
    pack,
)
from awg_agents.trajectory import Episode
from awg_env.errors import ConfigError

if TYPE_CHECKING:
    from awg_env.tasks.schedule import Schedule, Turn

MAX_LOSSES = 3
"""How often one job, or one worker's start, may die before it is given up."""
SILENCE_GRACE_SECONDS = 30.0
_TICK_SECONDS = 1.0


class _Slot:
    """A worker, and what it has been asked."""

    def __init__(self, worker: Worker, failed_starts: int = 0) -> None:
        self.worker = worker
        self.failed_starts = failed_starts
        self.loading = worker.call("describe")
        self.running: dict[Future[Episode], Turn[Job]] = {}
        self._ping = self.loading
        self._pinged_at = time.monotonic()

    @property
    def ready(self) -> bool:
        return self.loading.done() and self.loading.exception() is None

    def loss(self, patience: float) -> WorkerLost | None:
        """Why the worker must be replaced, if it must. Raises if its policy failed to load."""
        for future in (self._ping, *self.running):
            error = future.exception() if future.done() else None
            if isinstance(error, WorkerLost):
                return error
        silence = time.monotonic() - self._pinged_at
        if self._ping.done():
            self._ping.result()
            if silence > _TICK_SECONDS:
                self._ping, self._pinged_at = self.worker.call("ping"), time.monotonic()
        elif self._ping is not self.loading and silence > patience:
            return WorkerLost(f"A worker process gave no sign of life for {patience:g} s.")
        return None


class Rollout:
    """Workers that keep their browser and policy loaded over several calls of `play`.

    Args:
        env: The environment to play.
        policy: A callable, or a name as the command line takes it.
        execution: How episodes are spread over processes and machines.
        options: Settings for a policy given by name.
    """

    def __init__(
        self,
        env: EnvSpec,
        policy: Policy | str,
        *,
        execution: Execution | None = None,
        options: PolicyOptions | None = None,
    ) -> None:
        self._execution = execution or Execution()
        model = env.make()
        self._suite = model.suite
        options = (options or PolicyOptions()).in_env(model.settings, env.suite)
        self._env_id = env.env_id
        self._player = partial(Player, env, policy, options, self._execution.policy_timeout)
        self._spawn: Callable[[], Worker] = partial(LocalWorker, self._player)
        self._schedule: Schedule[Job] | None = None
        """Kept between calls of `play`, since it knows what was done to the sites."""
        self._slots: list[_Slot] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def describe_policy(self) -> dict[str, Any]:
        """Wait until some worker has loaded the policy, and give what it says of itself."""
        description: dict[str, Any] = self._ready_slot().loading.result()
        return description

    def check_env(self) -> tuple[str, dict[str, Any]]:
        """Have a worker try the browser and what the suite depends on, and raise if one fails.

        Gives the browser's version, and the suite's description as it stands after the check.
        """
        found: tuple[str, dict[str, Any]] = self._ready_slot().worker.call("check_env").result()
        return found

    def check_jobs(self, jobs: Iterable[Job]) -> None:
        """Raise the `ConfigError` that `play` would raise for these jobs, and start nothing."""
        self._scheduled(jobs, None)

    def play(self, jobs: Iterable[Job]) -> Generator[Episode, None, None]:
        """Give each job's episode as it finishes. A job whose worker dies is played again."""
        kept, self._schedule = self._schedule, None
        schedule = self._scheduled(jobs, kept)
        losses: Counter[Job] = Counter()
        try:
            while not schedule.finished:
                self._start()
                self._dispatch(schedule, losses)
                self._wait()
                for turn, episode in self._collect():
                    # The caller stores the episode before the next job may change its sites.
                    yield episode
                    schedule.release(turn, faulted=episode.stop_reason == "fault")
                for turn, loss in self._replace_lost():
                    losses[turn.owner] += 1
                    if losses[turn.owner] < MAX_LOSSES:
                        schedule.put_back(turn)
                    else:
                        yield self._given_up(turn.owner, loss)
                        schedule.release(turn, faulted=True)
        finally:
            if schedule.finished:
                self._schedule = schedule
            else:
                self.close()

    def close(self) -> None:
        """Stop the workers. Episodes in flight are dropped."""
        slots, self._slots = self._slots, []
        with self._cleanup:
            for slot in slots:
                self._cleanup.callback(slot.worker.kill)
            # One that is still loading, or waiting for a CPU, has no browser to close.
            wait([slot.worker.call("close") for slot in slots if slot.ready], CLOSE_SECONDS)

    def _scheduled(self, jobs: Iterable[Job], schedule: Schedule[Job] | None) -> Schedule[Job]:
        from awg_env.tasks.schedule import Schedule  # Reading a run must not load Playwright.

        schedule, seen = schedule or Schedule(self._suite), set()
        for job in jobs:
            if job.key in seen:
                raise ConfigError(
                    f"Task {job.task_id!r} with seed {job.seed} is given twice. "
                    "For several tries, give each job its own `attempt`."
                )
            seen.add(job.key)
            schedule.add(job, job.task_id, job.restore)
        return schedule

    def _ready_slot(self) -> _Slot:
        self._start()
        while not (ready := [slot for slot in self._slots if slot.ready]):
            self._wait()
            self._replace_lost()
        return ready[0]

    def _start(self) -> None:
        if self._slots:
            return
        count = self._execution.processes
        if self._execution.ray:
            self._spawn = partial(RayWorker, pack(self._player, self._env_id))
            cpus = self._cleanup.enter_context(cluster(self._execution.ray))
            count = count or max(1, cpus // 2)
        elif count and count > 1:
            self._spawn = partial(ProcessWorker, pack(self._player, self._env_id))
        for _ in range(count or 1):
            self._slots.append(_Slot(self._spawn()))

    def _dispatch(self, schedule: Schedule[Job], suspects: Counter[Job]) -> None:
        limit = self._execution.num_envs
        while free := [slot for slot in self._slots if slot.ready and len(slot.running) < limit]:
            # Jobs that were on a worker when it died are kept apart from then on. So one that
            # kills its process cannot take the same neighbours down with it each time.
            clear = [
                slot
                for slot in free
                if not any(turn.owner in suspects for turn in slot.running.values())
            ]
            turn = schedule.take(held_back=() if clear else suspects)
            if turn is None:
                return
            slot = min(clear if turn.owner in suspects else free, key=lambda s: len(s.running))
            job = replace(turn.owner, restore=turn.restore)
            slot.running[slot.worker.call("play", job, turn.replica)] = turn

    def _wait(self) -> None:
        futures = [future for slot in self._slots for future in slot.running]
        futures += [slot.loading for slot in self._slots if not slot.ready]
        wait(futures, timeout=_TICK_SECONDS, return_when=FIRST_COMPLETED)

    def _collect(self) -> Iterable[tuple[Turn[Job], Episode]]:
        for slot in self._slots:
            for future in list(slot.running):
                if future.done() and not isinstance(future.exception(), WorkerLost):
                    yield slot.running.pop(future), future.result()

    def _replace_lost(self) -> list[tuple[Turn[Job], WorkerLost]]:
        lost = []
        patience = self._execution.policy_timeout + SILENCE_GRACE_SECONDS
        for index, slot in enumerate(self._slots):
            # A local worker cannot be lost: it is silent only if this whole process was paused.
            loss = (
                None if isinstance(slot.worker, LocalWorker) and slot.ready else slot.loss(patience)
            )
            if loss is None:
                continue
            failed_starts = 0 if slot.ready else slot.failed_starts + 1
            slot.worker.kill()
            if failed_starts >= MAX_LOSSES:
                raise WorkerLost(
                    f"{loss} That happened {failed_starts} times while it loaded the policy. "
                    "Run with one process to see why, or with fewer if memory is short."
                )
            lost += [(turn, loss) for turn in slot.running.values()]
            self._slots[index] = _Slot(self._spawn(), failed_starts)
        return lost

    def _given_up(self, job: Job, loss: WorkerLost) -> Episode:
        return Episode(
            env_id=self._env_id,
            task_id=job.task_id,
            seed=job.seed,
            attempt=job.attempt,
            steps=(),
            success=None,
            stop_reason="fault",
            detail=f"{loss} That happened {MAX_LOSSES} times during this episode.",
        )


def rollout(
    env: EnvSpec,
    policy: Policy | str,
    jobs: Iterable[Job],
    *,
    execution: Execution | None = None,
    options: PolicyOptions | None = None,
) -> Generator[Episode, None, None]:
    """Play `jobs`, and give their episodes in the order in which they finish.

    The other arguments are those of `Rollout`.
    """
    with Rollout(env, policy, execution=execution, options=options) as workers:
        yield from workers.play(jobs)
