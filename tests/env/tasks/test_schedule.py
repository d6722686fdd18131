import random

import pytest

from awg_env.errors import ConfigError
from awg_env.tasks import Suite
from awg_env.tasks.schedule import Schedule


def locks(task_id):
    """A task named "ab-3" may change the sites a and b."""
    return tuple(task_id.partition("-")[0])


class Sites(Suite):
    task = None
    locks = staticmethod(locks)

    def changes(self, task_id):
        return task_id.endswith("!")


def take_all(schedule, **kwargs):
    return list(iter(lambda: schedule.take(**kwargs), None))


def names(turns):
    return [turn.task_id for turn in turns]


def plan(*task_ids, restore=(), **facts):
    vars(suite := Sites()).update(facts)
    schedule = Schedule(suite)
    for name in task_ids:
        schedule.add(name, name, name in restore or None)
    return schedule


def test_a_busy_site_holds_up_only_its_own_jobs():
    schedule = plan("a-1", "a-2", "b-1", "-1", "-2")
    started = take_all(schedule)
    assert names(started) == ["a-1", "b-1", "-1", "-2"]
    schedule.release(started[0])
    assert names(take_all(schedule)) == ["a-2"]


def test_a_job_on_two_sites_is_not_overtaken_on_either():
    schedule = plan("a-1", "ab-2", "b-3")
    (first,) = take_all(schedule)
    schedule.release(first)
    assert names(take_all(schedule)) == ["ab-2"]


def test_replicas_share_one_sites_jobs():
    started = take_all(plan("a-1", "a-2", "a-3", replicas=2))
    assert [(b.task_id, b.replica) for b in started] == [("a-1", 0), ("a-2", 1)]


def test_a_restore_waits_for_an_empty_replica_and_keeps_it_to_itself():
    schedule = plan("b-1", "a-2", "-3", restore={"a-2"})
    for expected in ("b-1", "a-2", "-3"):
        (turn,) = take_all(schedule)
        assert turn.task_id == expected
        schedule.release(turn)
    assert schedule.finished


def test_a_task_that_changes_no_site_has_nothing_to_restore():
    started = take_all(plan("-1", "-2", restore={"-1", "-2"}))
    assert [turn.restore for turn in started] == [False, False]


def test_a_lost_job_keeps_its_place_even_while_held_back():
    schedule = plan("a-1", "a-2")
    (lost,) = take_all(schedule)
    schedule.put_back(lost)
    assert take_all(schedule, held_back={lost.owner}) == []
    assert names(take_all(schedule)) == ["a-1"]


def test_sites_are_restored_unless_they_are_known_to_be_clean():
    schedule = plan("a-1", "a-2", "a-3!", "a-4", "b-5", "b-6", "b-7", "-8", auto_restore=True)
    restored = []
    while turn := schedule.take():
        restored += [turn.task_id] * turn.restore
        schedule.release(turn, faulted=turn.task_id == "b-5")
    assert schedule.finished and restored == ["a-1", "a-3!", "a-4", "b-5", "b-6"]


def test_a_change_that_cannot_be_undone_is_tried_once():
    schedule = plan("a-1!", "a-2", "a-2", can_restore=False)
    schedule.release(schedule.take(), acted=False)
    schedule.add("again", "a-1!")
    with pytest.raises(ConfigError, match="reset hook"):
        schedule.add("again", "a-1!")


@pytest.mark.parametrize("seed", range(30))
def test_any_timing_keeps_order_and_exclusion(seed):
    rng = random.Random(seed)
    sites = ["", "a", "b", "c", "ab", "bc"]
    jobs = [f"{rng.choice(sites)}-{n}" for n in range(60)]
    schedule = plan(*jobs, restore=rng.sample(jobs, 6), replicas=rng.randint(1, 3))
    running, started = [], []
    while not schedule.finished:
        while len(running) < 5 and (turn := schedule.take()):
            for other in running:
                if other.replica == turn.replica:
                    assert not set(locks(other.task_id)) & set(locks(turn.task_id))
                    assert not other.restore and not turn.restore
            running.append(turn)
            started.append(turn.task_id)
        schedule.release(running.pop(rng.randrange(len(running))))
    assert sorted(started) == sorted(jobs)
    for site in "abc":
        assert [name for name in started if site in name] == [name for name in jobs if site in name]
