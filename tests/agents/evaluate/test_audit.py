import json
import shutil

import pytest
from support.rollout_suite import TOY, policy

from awg_agents.evaluate import Plan, Replayed, Run, evaluate, export_chats, replay
from awg_agents.policies import load_policy
from awg_agents.report import write_viewer
from awg_agents.rollout import EnvSpec, Execution
from awg_env.errors import ConfigError

ONE = Execution(num_envs=1)


class Rambling:
    """Writes no call at first, so that the step limit is met sooner, and then plays at random."""

    def for_episode(self, task_id, seed):
        rest = load_policy("random").for_episode(task_id, seed)
        return lambda seen: "Hm." if seen["history"] == "None" else f"I will {rest(seen)}"

    __call__ = None


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    env = EnvSpec("AutoWeb-MiniWoB-v0", {"task": "click-test-2", "max_steps": 2, "reward": "raw"})
    evaluate(env, Rambling(), folder, Plan(episodes=8), execution=ONE)
    assert {episode.reward for episode in Run(folder).episodes()} == {-1, 0, 1}
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def edit(file, change):
    records = [json.loads(line) for line in file.read_text().splitlines()]
    change(records)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def first(records, success):
    return next(record for record in records if record["success"] is success)


def test_a_run_and_its_export_are_confirmed(run, tmp_path):
    Run(run).export(tmp_path / "small")
    assert replay(run, execution=ONE) == replay(tmp_path / "small") == Replayed(confirmed=8)


def test_a_false_success_is_caught(run):
    edit(run / "episodes.jsonl", lambda all: first(all, False).update(success=True, reward=1))
    (run / "summary.json").unlink()
    (difference,) = replay(run, execution=ONE).differences
    assert "recorded success" in difference and "replayed failure" in difference


def test_a_success_without_its_actions_is_caught(run, tmp_path):
    Run(run).export(tmp_path / "small")
    edit(tmp_path / "small/actions.jsonl", lambda all: first(all, True)["actions"].pop())
    (difference,) = replay(tmp_path / "small", execution=ONE).differences
    assert "no further action" in difference


def test_a_failure_swapped_for_a_copy_of_a_success_is_caught(run):
    def swap(records):
        records[records.index(first(records, False))] = first(records, True)

    edit(run / "episodes.jsonl", swap)
    found = "\n".join(replay(run, execution=ONE).differences)
    assert "recorded 2 times" in found and "missing" in found


def test_an_edited_summary_is_caught_and_other_pages_are_only_noted(run):
    (run / "summary.json").write_text(json.dumps(Run(run).summary() | {"success_rate": 0.99}))
    edit(run / "episodes.jsonl", lambda all: all[0]["steps"][0]["observation"].update(html=""))
    found = replay(run, execution=ONE)
    assert [line.partition(",")[0] for line in found.differences] == [
        "summary.json: success_rate is 0.99"
    ]
    assert (found.confirmed, found.other_observations) == (8, 1)


def test_a_run_with_memory_shows_the_same_history_again(tmp_path):
    def policy(observation):
        said = "# Last time click('B') failed.\n" if observation["history"].count("#") < 1 else ""
        return f"{said}hover('A')"

    env = EnvSpec("AutoWeb-MiniWoB-v0", {"task": "enter-text", "max_steps": 4, "memory": True})
    evaluate(env, policy, tmp_path, Plan(1), execution=ONE)
    assert "Last time" in next(Run(tmp_path).episodes()).steps[1].observation["history"]
    found = replay(tmp_path, execution=ONE)
    assert (found.confirmed, found.other_observations) == (1, 0)


def test_a_run_of_your_own_suite_replays_only_when_you_name_the_suite(tmp_path):
    evaluate(EnvSpec(TOY, {"task": ["-1", "-raise", "-outage"]}), policy, tmp_path, execution=ONE)
    with pytest.raises(ConfigError, match="--env"):
        replay(tmp_path)
    assert replay(tmp_path, EnvSpec(TOY), execution=ONE) == Replayed(confirmed=2, unscored=1)


@pytest.mark.parametrize(
    ("suite", "chosen", "refusal"),
    [
        ("app", {"app": ["./theirs.yaml"]}, "required argument: 'app'"),
        ("infinity", {"root": "theirs", "trust": True}, "AWG_INFINITY_ROOT"),
    ],
)
def test_a_runs_folder_chooses_no_code(run, monkeypatch, suite, chosen, refusal):
    monkeypatch.delenv("AWG_INFINITY_ROOT", raising=False)
    record = json.loads((run / "run.json").read_text()) | {"suite": suite}
    record["protocol"]["suite"] = chosen
    (run / "run.json").write_text(json.dumps(record))
    with pytest.raises(ConfigError, match=refusal) as error:
        replay(run)
    assert "theirs" not in str(error.value)


def test_a_password_stays_out_of_a_run_and_its_replay_says_so(serve, tmp_path):
    url = serve({"/": "<input type=password aria-label=Password>"})
    check = "document.querySelector('input').value == 'hunter' + 2"
    env = EnvSpec("AutoWeb-Site-v0", {"url": url, "task": "Log in.", "success": check})

    def act(seen):
        return "type_string('A', 'hunter2', False)" if seen["history"] == "None" else "finish()"

    assert evaluate(env, act, tmp_path / "run", execution=ONE)["successes"] == 1
    Run(tmp_path / "run").export(tmp_path / "small")
    export_chats(tmp_path / "run", tmp_path / "chats")
    write_viewer(tmp_path / "run", tmp_path / "view.html")
    assert not [f for f in tmp_path.rglob("*.*") if b"hunter2" in f.read_bytes()]
    (difference,) = replay(tmp_path / "small", env, execution=ONE).differences
    assert "Step 1 typed a password" in difference


def test_a_reply_that_held_no_action_when_it_was_stored_holds_none_in_replay(run):
    def reword(records):
        for record in records:
            record["steps"][0]["reply"] = '{"name": "finish", "arguments": {}}'

    edit(run / "episodes.jsonl", reword)
    assert replay(run, execution=ONE) == Replayed(confirmed=8)
