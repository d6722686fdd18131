"""Keeps every environment busy, and gives each job's episode exactly once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from awg_agents.policies.base import Policy, PolicyOptions
from awg_agents.rollout.envs import EnvPool
from awg_agents.rollout.jobs import EnvSpec, Execution, Job
from awg_agents.rollout.player import Player
from awg_agents.rollout.workers import CLOSE_SECONDS, Worker, WorkerLost, cluster
from awg_agents.trajectory import Episode
from awg_env.errors import AwgError, ConfigError
from awg_env.threads import shared_loop

if TYPE_CHECKING:
    from awg_env.tasks.schedule import Schedule, Turn

MAX_LOSSES = 3
"""How often one job, or one worker's start, may die before it is given up."""
SILENCE_GRACE_SECONDS = 30.0


class _Slot:
    """A player in this process or in another, and the jobs that it has."""

    def __init__(self, player: EnvPool | Worker) -> None:
        self.player = player
        self.running: dict[Future[Episode], Turn[Job]] = {}
        self.start()

    def start(self) -> None:
        self.loading = shared_loop("rollout").submit(self._load())

    def call(self, method: str, *arguments: object) -> Future[Any]:
        return shared_loop("rollout").submit(self.player.call(method, *arguments))

    @property
    def ready(self) -> bool:
        """Raises if the policy failed to load."""
        return self.loading.done() and self.loading.result() is None

    async def _load(self, tries: int = 1) -> None:
        try:
            await self.player.start()
        except WorkerLost as loss:
            if tries < MAX_LOSSES:
                return await self._load(tries + 1)
            raise AwgError(
                f"{loss} That happened {tries} times while it loaded the policy. "
                "Run with one process to see why, or with fewer if memory is short."
            ) from None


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
        description: dict[str, Any] = self._ready_slot().call("describe").result()
        return description

    def check_env(self) -> tuple[str, dict[str, Any]]:
        """Have a worker try the browser and what the suite depends on, and raise if one fails.

        Gives the browser's version, and the suite's description as it stands after the check.
        """
        found: tuple[str, dict[str, Any]] = self._ready_slot().call("check_env").result()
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
                for slot, future in self._wait():
                    turn = slot.running.pop(future)
                    if not isinstance(loss := future.exception(), WorkerLost):
                        episode = future.result()
                    else:
                        if slot.ready:
                            slot.start()
                        losses[turn.owner] += 1
                        if losses[turn.owner] < MAX_LOSSES:
                            schedule.put_back(turn)
                            continue
                        episode = self._given_up(turn.owner, loss)
                    # The caller stores the episode before the next job may change its sites.
                    yield episode
                    schedule.release(turn, faulted=episode.stop_reason == "fault")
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
                slot.loading.cancel()
            closing = [shared_loop("rollout").submit(slot.player.close()) for slot in slots]
            wait(closing, 2 * CLOSE_SECONDS)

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
        return ready[0]

    def _start(self) -> None:
        if self._slots:
            return
        address, count = self._execution.ray, self._execution.processes
        if not address and (count or 1) == 1:
            self._slots.append(_Slot(self._player()))
            return
        cpus = self._cleanup.enter_context(cluster(address)) if address else 0
        patience = self._execution.policy_timeout + SILENCE_GRACE_SECONDS
        for _ in range(count or max(1, cpus // 2)):
            self._slots.append(_Slot(Worker(self._player, self._env_id, bool(address), patience)))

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
            slot.running[slot.call("play", job, turn.replica)] = turn

    def _wait(self) -> list[tuple[_Slot, Future[Episode]]]:
        """Until an episode ends or a worker is ready. Gives the episodes that have ended."""
        playing = [(slot, future) for slot in self._slots for future in slot.running]
        futures: list[Future[Any]] = [slot.loading for slot in self._slots if not slot.ready]
        # The limit covers a worker that became ready just now, and so is not waited for.
        wait(futures + [future for _, future in playing], 1, FIRST_COMPLETED)
        return [(slot, future) for slot, future in playing if future.done()]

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
