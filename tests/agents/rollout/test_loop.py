import asyncio
import signal
import threading
from dataclasses import replace

import gymnasium as gym
import psutil
import pytest
from support.ray_cluster import ENVIRONMENT, ray_cluster
from support.rollout_suite import TOY, Saboteur, ToySuite, policy, unhurried

import awg_env
from awg_agents.evaluate import Run, evaluate
from awg_agents.policies import Reply
from awg_agents.rollout import EnvSpec, Execution, Job, Rollout, loop, rollout
from awg_env.errors import ConfigError

MINIWOB = EnvSpec("AutoWeb-MiniWoB-v0", {"max_steps": 5})
JOBS = [Job(task, seed) for task in ("click-checkboxes", "enter-text") for seed in range(6)]
VICTIM = ("enter-text", 0)


def comparable(episodes):
    return sorted((replace(each, seconds=0) for each in episodes), key=lambda each: each.key)


def toy_jobs(*task_ids):
    return [Job(task_id, 0) for task_id in task_ids]


def outcomes(episodes):
    return {episode.task_id: (episode.success, episode.stop_reason) for episode in episodes}


@pytest.fixture(scope="module")
def one_by_one():
    episodes = comparable(rollout(MINIWOB, "random", JOBS, execution=Execution(num_envs=1)))
    assert [episode.key for episode in episodes] == [job.key for job in JOBS]
    assert len({episode.steps[0].observation["task"] for episode in episodes}) > 8
    return episodes


def test_episodes_do_not_depend_on_their_neighbours(one_by_one):
    assert comparable(rollout(MINIWOB, "random", JOBS[::-1])) == one_by_one


def test_a_slow_episode_holds_up_no_other():
    others_done = threading.Event()

    def waits(observation):
        if observation["task"] == "-slow":
            assert others_done.wait(60)
        return "finish('ok')"

    jobs = toy_jobs("-slow", *(f"-{n}" for n in range(6)))
    finished = []
    for episode in rollout(EnvSpec(TOY), waits, jobs, execution=Execution(num_envs=2)):
        finished.append(episode)
        if len(finished) == 6:
            others_done.set()
    assert outcomes(finished[6:]) == {"-slow": (True, "finish")}


def test_odd_replies_are_stored_and_read_back(tmp_path):
    evaluate(EnvSpec(TOY, {"task": ["-odd", "-odder"]}), policy, tmp_path)
    odd, odder = sorted(Run(tmp_path).episodes(), key=lambda episode: episode.key)
    (step,) = odd.steps
    assert (odd.success, step.reply) == (True, "# \ufffd\nfinish('ok')")
    assert (step.prompt_tokens, step.completion_tokens) == (7, 3)
    assert odder.detail.startswith("RuntimeError: \ufffd")


def test_a_failure_costs_only_its_own_episode():
    expected = {
        "-raise": (False, "policy_error"),
        "-hang": (False, "policy_timeout"),
        "-outage": (None, "policy_unavailable"),
        "-fault": (None, "fault"),
        "-bug": (None, "fault"),
        "-script": (None, "fault"),
        "-late": (None, "fault"),
        "-wrong": (False, "finish"),
        "-fine": (True, "finish"),
    }
    execution = Execution(num_envs=1, policy_timeout=1)
    episodes = rollout(EnvSpec(TOY), policy, toy_jobs(*expected), execution=execution)
    assert outcomes(episodes) == expected


def test_a_step_keeps_what_was_seen_and_what_came_of_it():
    replies = iter([Reply("Hm.", 7, 2), 'So:\nfinish(answer="ok")'])

    def meddles(observation):
        observation["task"] = "changed"
        return next(replies)

    (episode,) = rollout(EnvSpec(TOY, {"screenshot": True}), meddles, toy_jobs("-1"))
    first, second = episode.steps
    assert (first.action, first.prompt_tokens, first.completion_tokens) == (None, 7, 2)
    assert first.error and second.observation["error"] == first.error
    assert (first.observation["task"], first.observation["error"]) == ("-1", "")
    assert (second.action, second.error, episode.answer) == ("finish('ok')", "", "ok")
    assert first.screenshot.startswith(b"\x89PNG")


def test_workers_serve_several_calls_even_after_one_is_abandoned_inside_a_running_loop():
    async def notebook():
        with Rollout(EnvSpec(TOY), unhurried, execution=Execution(num_envs=2)) as workers:
            for _ in workers.play(toy_jobs("-1", "-2", "-3")):
                break
            return [outcomes(workers.play(toy_jobs(name))) for name in ("-4", "-5")]

    assert asyncio.run(notebook()) == [{"-4": (True, "finish")}, {"-5": (True, "finish")}]


def test_a_killed_process_loses_and_doubles_nothing(one_by_one, tmp_path):
    saboteur = Saboteur(VICTIM, tmp_path / "killed")
    episodes = comparable(rollout(MINIWOB, saboteur, JOBS, execution=Execution(2, processes=2)))
    assert saboteur.marker.exists()
    assert episodes == one_by_one


def test_a_killed_ray_worker_loses_and_doubles_nothing(one_by_one, tmp_path, monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    saboteur = Saboteur(VICTIM, tmp_path / "killed")
    with ray_cluster(cpus=2) as address:
        # The third worker finds no CPU, and must not be left holding jobs.
        execution = Execution(2, processes=3, ray=address)
        shaped = [lambda env: gym.wrappers.TransformReward(env, lambda reward: reward - 1)]
        env = replace(MINIWOB, wrappers=shaped)
        episodes = comparable(rollout(env, saboteur, JOBS, execution=execution))
    assert saboteur.marker.exists()
    assert episodes == [
        replace(
            episode,
            reward=episode.reward - len(episode.steps),
            steps=tuple(replace(step, reward=step.reward - 1) for step in episode.steps),
        )
        for episode in one_by_one
    ]


def test_a_job_that_always_kills_its_process_is_given_up_alone(monkeypatch):
    monkeypatch.setattr(loop, "MAX_LOSSES", 2)
    jobs = toy_jobs("-1", "-crash", "-2")
    episodes = rollout(EnvSpec(TOY), policy, jobs, execution=Execution(3, processes=2))
    assert outcomes(episodes) == {
        "-1": (True, "finish"),
        "-2": (True, "finish"),
        "-crash": (None, "fault"),
    }


def test_a_frozen_process_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SILENCE_GRACE_SECONDS", 0)
    saboteur = Saboteur(("-1", 0), tmp_path / "frozen", signal.SIGSTOP)
    execution = Execution(1, processes=2, policy_timeout=2)
    episodes = rollout(EnvSpec(TOY), saboteur, toy_jobs("-1"), execution=execution)
    assert outcomes(episodes) == {"-1": (False, "finish")}
    assert saboteur.marker.exists()
    assert not [c for c in psutil.Process().children() if c.status() == psutil.STATUS_STOPPED]


def test_processes_respect_each_others_locks(tmp_path):
    diary = tmp_path / "diary"
    # Registered here only, so the workers must be told of it.
    awg_env.register_suite("ToyWithTwoReplicas-v0", ToySuite, replicas=2, diary=str(diary))
    sites = ["a", "b", "ab", "a", "", "b"] * 4
    jobs = [Job(f"{name}-{n}", n, restore=n == 9) for n, name in enumerate(sites)]
    env, execution = EnvSpec("ToyWithTwoReplicas-v0"), Execution(2, processes=2)
    with Rollout(env, unhurried, execution=execution) as workers:
        while len({line.split()[-1] for line in lines(diary)}) < 2:
            list(workers.play(toy_jobs("-1", "-2", "-3", "-4")))
        diary.unlink()
        assert all(episode.success for episode in workers.play(jobs))

    running, most, processes = {"0": {}, "1": {}}, 0, set()
    last_started = {}
    for event, task_id, seed, replica, restore, pid in map(str.split, lines(diary)):
        if event == "end":
            del running[replica][task_id]
            continue
        assert restore == str(seed == "9")
        for site in task_id.partition("-")[0]:
            assert not any(site in other for other in running[replica])
            assert int(seed) > last_started.get((replica, site), -1)
            last_started[replica, site] = int(seed)
        running[replica][task_id] = restore
        assert "True" not in running[replica].values() or len(running[replica]) == 1
        most = max(most, sum(map(len, running.values())))
        processes.add(pid)
    assert len(last_started) == 4 and len(processes) == 2 and most > 1


def lines(file):
    return file.read_text().splitlines() if file.exists() else []


@pytest.mark.parametrize(
    ("bad_policy", "execution", "message"),
    [
        ("support.rollout_suite:polcy", Execution(processes=2), "Did you mean 'policy'"),
        (threading.Lock().acquire, Execution(processes=2), "cannot go to another process"),
        (policy, Execution(ray="head-node"), "HOST:PORT"),
    ],
)
def test_a_wrong_configuration_stops_the_rollout(bad_policy, execution, message):
    with pytest.raises(ConfigError, match=message):
        list(rollout(EnvSpec(TOY), bad_policy, toy_jobs("-1"), execution=execution))


def test_a_repeated_job_is_refused():
    with pytest.raises(ConfigError, match="attempt"):
        list(rollout(EnvSpec(TOY), policy, toy_jobs("-1", "-1")))


def test_a_typed_password_is_in_no_part_of_an_episode(serve):
    url = serve({"/": "<input type=password aria-label=Password><button>Go</button>"})
    said = ["# I will use hunter22\nhover('B')", "type_string('A', 'hunter22', False)"]
    replies = iter([*said, "finish('I typed hunter22')"])

    def careless(observation):
        text = next(replies)
        return Reply(text, reasoning=text, messages=[{"role": "user", "content": text}])

    env = EnvSpec("AutoWeb-Site-v0", {"url": url, "task": "Log in.", "memory": True})
    [episode] = rollout(env, careless, [Job(env.suite().task_ids[0], 0)])
    assert [step.masked for step in episode.steps] == [False, True, False]
    assert episode.steps[1].action == "type_string('A', '********', False)"
    assert "hunter22" not in str(episode.to_record())
