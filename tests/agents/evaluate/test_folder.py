import json
from dataclasses import replace
from pathlib import Path

import pytest

from awg_agents.evaluate import Run
from awg_agents.evaluate.folder import open_run
from awg_agents.evaluate.record import new_record
from awg_agents.evaluate.summary import Scoreboard
from awg_agents.policies import PolicyOptions
from awg_agents.report import write_viewer
from awg_agents.support.storage import AppendLog
from awg_agents.trajectory import Episode, Step
from awg_env.errors import ConfigError

AWKWARD = "你好 \u2028 \x85 \ud83d \x00 \r\n </script>"


def record(options=None, **protocol):
    applied = {"options": {"temperature": (options or PolicyOptions()).temperature}}
    return new_record("miniwob", {"env_id": "E", **protocol}, "openai:m", applied, options)


def episode(seed, success=True, task_id="t"):
    steps = (Step({"html": AWKWARD}, AWKWARD, None, "no call"), Step({}, "finish()", "finish()"))
    return Episode("E", task_id, seed, steps, success, float(bool(success)), AWKWARD, "finish")


def write(folder, *episodes, config=None):
    with open_run(folder, config or record()) as writer:
        for each in episodes:
            writer.append(each)
        writer.finish({})


def test_any_text_survives(tmp_path):
    write(tmp_path, episode(0), episode(1, None))
    assert list(Run(tmp_path).episodes()) == [episode(0), episode(1, None)]


def test_a_log_cut_at_any_byte_loses_only_the_line_that_was_cut(tmp_path):
    config = record()
    write(tmp_path, episode(0), episode(1), config=config)
    log = tmp_path / "episodes.jsonl"
    whole = log.read_bytes()
    first_end = whole.index(b"\n")
    for size in [*range(0, len(whole), 23), first_end, first_end + 1, len(whole) - 1]:
        log.write_bytes(whole[:size])
        kept = [0] * (size >= first_end) + [1] * (size >= len(whole) - 1)
        assert [each.seed for each in Run(tmp_path).episodes()] == kept
        write(tmp_path, episode(9), config=config)
        assert [each.seed for each in Run(tmp_path).episodes()] == [*kept, 9]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_saved_by_an_editor_is_continued(tmp_path, encoding):
    write(tmp_path, episode(0), episode(1))
    log = tmp_path / "episodes.jsonl"
    log.write_bytes(log.read_text().replace("\n", " \r\n\r\n").encode(encoding))
    write(tmp_path, episode(2))
    assert [each.seed for each in Run(tmp_path).episodes()] == [0, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"seed":0', '"seed":', "line 1 is not JSON"),
        ('"seed":0', '"seed":"x"', "line 1: .*seed"),
        ('"version":2', '"version":3', "line 1: .*version"),
    ],
)
def test_damage_is_reported_by_line_and_left_as_it_is(tmp_path, old, new, message):
    write(tmp_path, episode(0), episode(1))
    log = tmp_path / "episodes.jsonl"
    damaged = log.read_text().replace(old, new, 1)
    log.write_text(damaged)
    with pytest.raises(ConfigError, match=message), open_run(tmp_path, record()):
        list(Run(tmp_path).episodes())
    assert log.read_text() == damaged


def test_a_changed_configuration_is_refused_by_name(tmp_path):
    write(tmp_path, episode(0), config=record(seed=0))
    before = {file: file.read_bytes() for file in tmp_path.glob("*.json*")}
    with pytest.raises(ConfigError, match=r"seed was 0, and is now 5\n.*temperature was 0\.0"):
        write(tmp_path, config=record(PolicyOptions(temperature=1), seed=5))
    assert {file: file.read_bytes() for file in tmp_path.glob("*.json*")} == before
    write(tmp_path, episode(1), config=record(PolicyOptions(concurrency=1), seed=0))


def test_a_run_that_never_got_going_can_be_corrected(tmp_path):
    with open_run(tmp_path, record(seed=0)):
        pass
    write(tmp_path, episode(5), config=record(seed=5))
    assert Run(tmp_path).record.protocol["seed"] == 5


def test_two_writers_cannot_share_a_folder(tmp_path):
    with open_run(tmp_path, record()), pytest.raises(ConfigError, match="Another process"):
        write(tmp_path)


def test_a_servers_address_is_not_recorded(tmp_path):
    write(tmp_path, config=record(PolicyOptions(base_url="http://u:secret@h:1/v1/?key=secret")))
    assert "h:1" not in (tmp_path / "run.json").read_text()


@pytest.mark.parametrize(
    "name", ["../../x", "长" * 500, "\ud83d"], ids=["path", "long", "surrogate"]
)
def test_screenshots_stay_inside_the_folder_whatever_the_task_is_called(tmp_path, name):
    shown = replace(episode(0, task_id=name), steps=(Step({}, "", None, screenshot=b"png"),))
    write(tmp_path / "run", shown)
    assert [file.parents[2].name for file in tmp_path.rglob("*.png")] == ["run"]
    assert list(Run(tmp_path / "run").episodes(screenshots=True)) == [shown]


def test_an_export_keeps_actions_and_outcomes_and_is_never_overwritten_by_a_run(tmp_path):
    write(tmp_path / "run", episode(1, False), episode(0))
    Run(tmp_path / "run").export(tmp_path / "small")
    kept = list(Run(tmp_path / "small").episodes())
    assert [(each.seed, each.success) for each in kept] == [(0, True), (1, False)]
    assert [step.action for step in kept[0].steps] == [None, "finish()"]
    with pytest.raises(ConfigError, match="cannot be continued"):
        write(tmp_path / "small")


@pytest.mark.parametrize("name", ["run.json", "summary.json", "actions.jsonl"])
def test_neither_a_run_nor_an_export_replaces_a_file_of_the_users(tmp_path, name):
    write(tmp_path / "run", episode(0))
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(ConfigError, match=name):
        write(tmp_path)
    with pytest.raises(ConfigError, match=name):
        Run(tmp_path / "run").export(tmp_path)
    assert (tmp_path / name).read_text() == '{"mine": 1}'


def test_a_report_replaces_only_a_report(tmp_path):
    for seed in (0, 1):
        write(tmp_path, episode(seed))
        assert write_viewer(tmp_path, tmp_path / "view.html") == seed + 1
    (tmp_path / "index.html").write_text("<!doctype html>\n<p>mine")
    with pytest.raises(ConfigError, match="is no such report"):
        write_viewer(tmp_path, tmp_path / "index.html")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with pytest.raises(ConfigError, match="No space left"):
        AppendLog(Path("/dev/full")).append({})


def test_the_rate_counts_unscored_episodes_and_a_task_in_each_of_its_groups():
    scores = Scoreboard(["a", "ab"], groups=list)
    for task_id, success in [("a", True), ("a", None), ("ab", False), ("ab", False)]:
        scores.add(episode(0, success, task_id))
    summary = json.loads(json.dumps(scores.summary()))
    assert (summary["success_rate"], summary["episodes"], summary["unscored"]) == (0.25, 4, 1)
    assert summary["stderr"] == pytest.approx(0.2165, abs=1e-4)
    assert summary["per_task"]["a"]["success_rate"] == 0.5
    assert [row["episodes"] for row in summary["per_group"].values()] == [4, 2]
