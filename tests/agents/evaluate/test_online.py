import pytest
from support.rollout_suite import TOY, policy

from awg_agents.evaluate import Plan, Run, evaluate, folder
from awg_agents.policies import PolicyUnavailable
from awg_agents.rollout import EnvSpec, Execution
from awg_env.errors import AwgError, ConfigError

ONE = Execution(num_envs=1)


class Served:
    def __init__(self):
        self.up, self.calls = True, 0

    def __call__(self, observation):
        self.calls += 1
        if not self.up:
            raise PolicyUnavailable("The server is down.")
        return "finish('ok')"


def test_the_summary_counts_every_episode(tmp_path):
    env = EnvSpec(TOY, {"task": ["b-2", "ab-1", "-wrong", "-outage", "-raise"]})
    summary = evaluate(env, policy, tmp_path, Plan(episodes=2, seed=7), execution=ONE)
    run = Run(tmp_path)
    assert summary == run.summary()
    assert (summary["success_rate"], summary["episodes"], summary["unscored"]) == (0.4, 10, 2)
    assert {name: row["episodes"] for name, row in summary["per_group"].items()} == {"a": 2, "b": 4}
    assert summary["problems"]["The server is down."] == 2
    assert [each.key[:2] for each in run.episodes()][:3] == [("b-2", 7), ("b-2", 8), ("ab-1", 7)]


def test_a_long_outage_stops_the_run_and_only_its_episodes_are_retried(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_OUTAGES_IN_A_ROW", 3)
    served, plan = Served(), Plan(episodes=4)

    def fail_after_two(tally, planned):
        served.up = tally.episodes < 2

    with pytest.raises(AwgError, match=r"(?s)3 episodes in a row.*is down.*--retry-unscored"):
        evaluate(TOY, served, tmp_path, plan, execution=ONE, on_progress=fail_after_two)
    assert Run(tmp_path).summary() is None

    served = Served()
    assert evaluate(TOY, served, tmp_path, plan)["unscored"] == 3
    assert served.calls == 3
    assert evaluate(TOY, served, tmp_path, plan, retry_unscored=True)["successes"] == 8
    assert served.calls == 6


def test_only_what_bears_on_scores_must_stay_the_same(tmp_path):
    served = Served()
    first = evaluate(EnvSpec(TOY, {"task": ["-1", "-2"]}), served, tmp_path)
    same = {"task": ["-2", "-1"], "max_steps": 30, "step_timeout": 60}
    assert evaluate(EnvSpec(TOY, same), served, tmp_path, execution=ONE) == first
    assert served.calls == 2
    for change in ({"max_steps": 5}, {"screenshot": True}, {"task": ["-1"]}):
        with pytest.raises(ConfigError, match=rf"{next(iter(change))}s? was"):
            evaluate(EnvSpec(TOY, same | change), served, tmp_path)
    with pytest.raises(ConfigError, match=r"policy\.name was"):
        evaluate(TOY, policy, tmp_path)


def test_a_doubled_line_is_refused(tmp_path):
    evaluate(TOY, policy, tmp_path, execution=ONE)
    log = tmp_path / "episodes.jsonl"
    log.write_text(log.read_text() * 2)
    with pytest.raises(ConfigError, match="repeated"):
        evaluate(TOY, policy, tmp_path)


@pytest.mark.parametrize(
    ("restore", "expected"), [("never", [0, 0, 0, 0]), ("tries", [0, 1, 0, 1]), ("always", [1] * 4)]
)
def test_when_sites_are_restored(restore, expected):
    assert [job.restore for job in Plan(2, restore=restore).jobs(["x", "y"])] == expected
