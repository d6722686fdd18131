"""Whose turn it is at the sites that episodes share, and when those sites are restored."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, TypeVar

from awg_env.errors import ConfigError
from awg_env.tasks.base import Suite

T = TypeVar("T")

_POSITION = attrgetter("position")


@dataclass(eq=False)
class Turn(Generic[T]):
    """One episode's place in the queue. `replica` and `restore` are settled when it is taken."""

    owner: T
    task_id: str
    position: int
    sites: frozenset[str]
    replicas: range
    asked_to_restore: bool | None
    replica: int = 0
    restore: bool = False


class Schedule(Generic[T]):
    """Gives each episode its turn as soon as the sites that it may change are free.

    Episodes that share a site start in the order of their arrival and never overlap on a replica.
    A restore may restart a whole deployment, so its episode has the replica to itself.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._positions = itertools.count()
        # Of the turns that want the same, only the first can be next.
        self._queues: dict[object, list[Turn[T]]] = defaultdict(list)
        self._running: list[set[Turn[T]]] = [set() for _ in range(suite.replicas)]
        self._clean: list[set[str]] = [set() for _ in range(suite.replicas)]
        self._tried: set[str] = set()

    @property
    def finished(self) -> bool:
        """Whether no episode is waiting or running."""
        return not any(self._queues.values()) and not any(self._running)

    def add(
        self, owner: T, task_id: str, restore: bool | None = None, replica: int | None = None
    ) -> Turn[T]:
        """Join the queue. What is None is left to the schedule."""
        if not self._suite.can_restore and self._suite.changes(task_id):
            if task_id in self._tried:
                raise ConfigError(
                    f"Task {task_id!r} changes a site that cannot be restored, so a second try "
                    "could pass on the first one's work. Give a reset hook (--reset-hook), or "
                    "play it once."
                )
            self._tried.add(task_id)
        sites = frozenset(self._suite.locks(task_id))
        replicas = range(self._suite.replicas) if replica is None else range(replica, replica + 1)
        turn = Turn(owner, task_id, next(self._positions), sites, replicas, restore)
        self._queue_of(turn).append(turn)
        return turn

    def take(self, held_back: Container[T] = ()) -> Turn[T] | None:
        """The earliest turn that can start now, if there is one."""
        # On each replica, the sites that are in use or wanted by an earlier turn.
        claimed = {
            replica: {site for turn in running for site in turn.sites}
            for replica, running in enumerate(self._running)
            if not any(turn.restore for turn in running)
        }
        for turn in sorted((queue[0] for queue in self._queues.values() if queue), key=_POSITION):
            restores = {r: self._restores(turn, r) for r in turn.replicas if r in claimed}
            free = [
                replica
                for replica, restore in restores.items()
                if claimed[replica].isdisjoint(turn.sites)
                and not (restore and self._running[replica])
            ]
            if free and turn.owner not in held_back:
                turn.replica = min(free, key=lambda replica: len(self._running[replica]))
                turn.restore = restores[turn.replica]
                self._queue_of(turn).remove(turn)
                self._running[turn.replica].add(turn)
                return turn
            for replica, restore in restores.items():
                claimed[replica] |= turn.sites
                if restore:  # Later turns would keep the replica busy for ever.
                    del claimed[replica]
        return None

    def release(self, turn: Turn[T], *, faulted: bool = False, acted: bool = True) -> None:
        """The episode is over, or no longer waits."""
        if not acted:
            self._tried.discard(turn.task_id)
        if turn not in self._running[turn.replica]:
            self._queue_of(turn).remove(turn)
            return
        self._running[turn.replica].remove(turn)
        if faulted or self._suite.changes(turn.task_id):
            self._clean[turn.replica] -= turn.sites
        elif turn.restore:
            self._clean[turn.replica] |= turn.sites

    def put_back(self, turn: Turn[T]) -> None:
        """The episode was lost. It keeps its place in the order."""
        self.release(turn, faulted=True)
        bisect.insort(self._queue_of(turn), turn, key=_POSITION)

    def _queue_of(self, turn: Turn[T]) -> list[Turn[T]]:
        return self._queues[turn.sites, turn.replicas]

    def _restores(self, turn: Turn[T], replica: int) -> bool:
        if not turn.sites or turn.asked_to_restore is not None:
            return bool(turn.sites and turn.asked_to_restore)
        # Any episode may have done some of this task's work, whatever it was asked to do.
        unknown = self._suite.changes(turn.task_id) or not turn.sites <= self._clean[replica]
        return self._suite.auto_restore and unknown
