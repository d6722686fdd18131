"""`awg doctor webarena`, `awg webarena` and `awg eval webarena` on the stand-in sites."""

import json
import re

import pytest
from support.web import Reply, redirect
from support.webarena_sites import ChatServer, ResetService
from typer.testing import CliRunner

from awg_agents.cli import build_app


def awg(*arguments):
    return CliRunner().invoke(
        build_app(), [str(item) for item in arguments], env={"COLUMNS": "300"}
    )


def marks(result):
    return {
        name: mark for mark, name in re.findall(r"(?m)^(ok|FAILED|not set) +(\w+)", result.stdout)
    }


@pytest.fixture
def deployed(sites, monkeypatch):
    for name, url in sites.urls.items():
        monkeypatch.setenv(f"WA_{name}", url)
    return sites


def test_doctor_with_nothing_set():
    result = awg("doctor", "webarena")
    assert result.exit_code == 1
    assert list(marks(result).values()) == ["not set"] * 6
    assert "AutoWeb-Sandbox-v1" in result.stdout


def test_doctor_on_a_sound_deployment(deployed, monkeypatch):
    with ChatServer("correct", "incorrect") as judge, ResetService() as service:
        monkeypatch.setenv("WA_FULL_RESET", service.url)
        result = awg("doctor", "webarena", "--judge", "openai:m", "--judge-base-url", judge.url)
    assert result.exit_code == 0
    assert marks(result) == dict.fromkeys([*deployed.urls, "FULL_RESET", "judge"], "ok")
    assert "logged in as byteblaze" in result.stdout
    assert [request.path for request in service.requests] == ["/status"]


def test_doctor_names_each_fault(deployed, monkeypatch):
    deployed["shopping_admin"].pages["/admin"] = redirect(deployed["map"].url)
    deployed["gitlab"].pages["/"] = Reply(status=502)
    monkeypatch.setenv("WA_SHOPPING_API_PASSWORD", "wrong")
    monkeypatch.setenv("WA_REDDIT_PASSWORD", "wrong")
    with ChatServer("correct") as judge:
        result = awg("doctor", "webarena", "--judge", "openai:m", "--judge-base-url", judge.url)
    assert result.exit_code == 1
    assert [name for name, mark in marks(result).items() if mark == "ok"] == ["MAP", "WIKIPEDIA"]
    for cause in ("base URL", "502", "SHOPPING_API_PASSWORD", "refused the login", "wrong answer"):
        assert cause in result.stdout


def test_listing_tasks(task_file):
    lines = awg("webarena", "tasks", "wikipedia", "44", "--json").stdout.splitlines()
    assert len(lines) == 24
    assert json.loads(lines[0]) == {
        "task_id": "44",
        "intent": "Check out my todos",
        "sites": ["gitlab"],
        "needs_judge": False,
        "missing_sites": ["gitlab"],
    }
    path = task_file({"intent": "[red]Two\nlines\x1b"})
    assert awg("webarena", "tasks", "--task-file", path).stdout == "0  map  [red]Two lines \n"


def test_restoring_every_site(deployed):
    deployed["reddit"].biography = "Changed"
    assert awg("webarena", "restore").exit_code == 1
    with ResetService([deployed["reddit"]]) as service:
        assert awg("webarena", "restore", "--reset-hook", service.url).exit_code == 0
    assert deployed["reddit"].biography == ""


def test_a_run_counts_every_task_and_keeps_the_unscored_apart(deployed, tmp_path):
    (policy := tmp_path / "na.py").write_text("def act(obs):\n    return \"finish('N/A')\"\n")
    run = tmp_path / "run"
    result = awg(
        "eval", "webarena", "--tasks", "20-22,44", "--policy", f"{policy}:act", "--out", run
    )
    assert result.exit_code == 0, result.output
    summary = json.loads((run / "summary.json").read_text())
    assert (summary["success_rate"], summary["episodes"], summary["unscored"]) == (0.25, 4, 1)
    assert re.search(r"shopping +50\.0%", result.stdout)
