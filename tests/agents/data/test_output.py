import subprocess
import sys

import pytest
from support.examples import example

from awg_agents.data import read_examples
from awg_agents.data.output import Output
from awg_env.errors import ConfigError

KILLED = """
import os, sys
from awg_agents.data import Example
from awg_agents.data.output import Output
with Output(sys.argv[1], {"seed": 0}) as output:
    output.want("a")
    output.save("a", [Example.model_validate_json(sys.argv[2])])
    os.kill(os.getpid(), 9)
"""


def build(path, keys, **settings):
    made = []
    with Output(path, {"seed": 0} | settings) as output:
        for key in reversed([key for key in keys if not output.want(key)]):
            made.append(key)
            output.save(key, [example(key)])
    return made


def tasks(path):
    return [one.observation["task"] for one in read_examples(path)]


def test_a_killed_run_resumes_and_lines_keep_the_order_asked_for(tmp_path):
    path = tmp_path / "set.jsonl"
    command = [sys.executable, "-c", KILLED, path, example("a").model_dump_json()]
    assert subprocess.run(command, check=False).returncode == -9
    assert build(path, "abc") == ["c", "b"]
    assert tasks(path) == ["a", "b", "c"]


def test_asking_for_less_loses_no_work(tmp_path, caplog):
    build(tmp_path / "set.jsonl", "abc")
    build(tmp_path / "set.jsonl", "b")
    assert tasks(tmp_path / "set.jsonl") == ["b"]
    assert "repeating the earlier command brings it back" in caplog.text
    assert build(tmp_path / "set.jsonl", "abc") == []


def test_an_interrupted_run_writes_what_it_has(tmp_path):
    with pytest.raises(KeyboardInterrupt), Output(tmp_path / "set.jsonl", {}) as output:
        output.save("a", [example("a")])
        raise KeyboardInterrupt
    assert tasks(tmp_path / "set.jsonl") == ["a"]


def test_a_failure_is_tried_again_and_a_skip_is_not(tmp_path):
    with Output(tmp_path / "set.jsonl", {"seed": 0}) as output:
        output.want("a"), output.want("b")
        output.fail("a", "failed page", "timeout")
        output.skip("b", "ambiguous")
    assert output.report.skipped == {"ambiguous": 1, "failed page": 1}
    assert build(tmp_path / "set.jsonl", "ab") == ["a"]


def test_other_settings_edits_and_strangers_are_refused(tmp_path):
    path = tmp_path / "set.jsonl"
    build(path, "a")
    with pytest.raises(ConfigError, match="seed was 0, and is now 1"):
        build(path, "a", seed=1)
    with Output(path, {"seed": 0}), pytest.raises(ConfigError, match="Another process"):
        build(path, "a")
    path.write_text("my edit")
    with pytest.raises(ConfigError, match="was edited"):
        build(path, "a")
    path.with_name("set.jsonl.state").unlink()
    with pytest.raises(ConfigError, match="already exists"):
        build(path, "a")
    assert path.read_text() == "my edit"
