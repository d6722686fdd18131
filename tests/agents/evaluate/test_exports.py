"""What is exported from a run: whole or not at all, and with nothing that should stay behind."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support.examples import example, write
from support.runs import episodes_from, write_run

from awg_agents.data import examples_from_episode
from awg_agents.evaluate import Run, export_chats
from awg_agents.trajectory import Episode, Step
from awg_env.actions import tool_schemas

# A limit on the size of files fails a write halfway, as a full disk does.
LIMITED = """
import resource, signal, sys
from awg_agents.cli import main
import awg_agents.cli.data, awg_agents.cli.runs
limit, killed = int(sys.argv.pop(1)), sys.argv.pop(1) == "killed"
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs limits on resources")
@pytest.mark.parametrize(
    ("command", "how", "files"),
    [
        ("export run out", "full", ["actions.jsonl", "run.json", "summary.json"]),
        ("export run out", "killed", ["actions.jsonl", "run.json", "summary.json"]),
        ("export run out --format chat", "killed", [".train.jsonl.sha256", "train.jsonl"]),
        ("data mix set.jsonl --out out/mix.jsonl", "full", [".mix.jsonl.sha256", "mix.jsonl"]),
        ("view run --out out", "killed", ["view.html"]),
    ],
)
def test_a_command_that_was_cut_short_can_be_repeated(tmp_path, command, how, files):
    write_run(tmp_path / "run", episodes_from({"a": "1"}), note="long " * 200)
    write(tmp_path / "set.jsonl", [example(f"Task {n}") for n in range(5)])

    def awg(limit):
        line = [sys.executable, "-B", "-c", LIMITED, str(limit), how, *command.split()]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    failed = awg(700)
    assert failed.returncode and "Traceback" not in failed.stderr
    assert how == "killed" or "repeat the command" in failed.stderr
    assert not [file for file in (tmp_path / "out").iterdir() if not file.name.startswith(".")]
    assert awg(10**9).returncode == 0
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == files


def chats(tmp_path, *steps, **fields):
    run = write_run(tmp_path / "run", [Episode("E", "t", 10**6, steps, True, **fields)])
    written = export_chats(run, tmp_path / "chats")
    return written, [json.loads(line) for line in written.file.read_text().splitlines()]


@pytest.mark.parametrize("token", ["[TOOL_CALLS]", "[SYSTEM_PROMPT]", "<|im_end|>", "</s>"])
def test_no_control_token_reaches_an_exported_chat(tmp_path, token):
    call = f"type_string('A', {token!r}, False)"
    plain = Step({"task": token, "html": f"<p| {token}>"}, call, call)
    sent = ({"role": "user", "content": [{"type": "text", "text": token}]},)
    _, rows = chats(
        tmp_path, plain, replace(plain, messages=sent, tools=tool_schemas(), reasoning=token)
    )
    assert "tool_calls" in rows[1]["messages"][-1]
    text = json.dumps(rows, ensure_ascii=False)
    assert token not in text and text.replace("\u200b", "").count(token) >= 5


def test_a_step_that_typed_a_password_is_neither_taught_nor_kept_as_tokens(tmp_path):
    seen, call = (
        {"task": "Log in.", "html": "<input[A]| Password>"},
        "type_string('A', '***', True)",
    )
    steps = (
        Step(seen, call, call, masked=True),
        Step(seen, "finish()", "finish()", prompt_ids=(7,)),
    )
    written, rows = chats(tmp_path, *steps, split="test")
    assert ([(row["step"], row["split"]) for row in rows], written.held_out) == ([(1, "test")], 1)
    (episode,) = Run(tmp_path / "run").episodes()
    assert episode.steps[1].prompt_ids == ()
    (taught,) = examples_from_episode(episode, origin="model", author="m")
    assert (taught.answer, taught.location.split) == ("finish()", "test")
    Run(tmp_path / "run").export(tmp_path / "small")
    assert [step.masked for step in next(Run(tmp_path / "small").episodes()).steps] == [True, False]
