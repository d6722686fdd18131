"""`awg eval webarena` from start to end, on the stand-in sites and a stand-in reasoning model."""

import json
import re

import pytest
from support.chat_server import ReasoningServer
from support.webarena_play import BIOGRAPHY, play, set_biography
from support.webarena_sites import ResetService, page
from typer.testing import CliRunner

import awg_env
from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.report import build_leaderboard
from awg_agents.rollout import EnvSpec, for_training
from awg_agents.rollout.serving import serve
from awg_env.errors import ConfigError, EnvFault

WEBARENA = "AutoWeb-WebArena-v0"


@pytest.fixture(autouse=True)
def deployed(sites, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, url in sites.urls.items():
        monkeypatch.setenv(f"WA_{name}", url)


def evaluate(flags):
    command = f"eval webarena --score-wait 0 {flags}"
    return CliRunner().invoke(build_app(), command, catch_exceptions=False)


def served(server, judge=True):
    flags = f"--policy openai:reasoner --base-url {server.url}"
    return flags + f" --judge openai:reasoner --judge-base-url {server.url}" * judge


def think(messages):
    """Judges by the words of the reference, and acts by what the prompt shows."""
    prompt = messages[-1]["content"]
    if "grade" in messages[0]["content"]:
        case = json.loads(re.search(r"(?s)\{.*\}", prompt)[0])
        return "correct" if case["reference"].lower() in case["answer"] else "incorrect"
    seen = prompt.partition("#Actions so far")[0]
    shown = {text: key for key, text in re.findall(r"\[(\w+)\]\| ([^>]*)>", seen)}
    if "todos\n" in prompt and "<h1| /dashboard/todos" not in prompt:
        return f"click({shown['To-Do List']!r})"
    if "bio" in prompt.partition("#Address")[0] and "type_string" not in prompt:
        if "Edit biography" in shown:
            return f"click({shown['Edit biography']!r})"
        return f"type_string({shown['Biography']!r}, {BIOGRAPHY!r}, True)"
    if "best-selling" in prompt and "Dashboard" in shown:
        return "finish('Quest Lumaflex™ Band')"
    return "finish('driving: 2min, walking: 16min')"


@pytest.mark.parametrize("flavour", ["openai", "vllm"])
def test_a_reasoning_model_plays_and_judges_on_every_site(sites, flavour):
    with ReasoningServer(think, flavour) as server:
        result = evaluate(f"{served(server)} --tasks 0,16,17,21,44,97,400 --out run")
    assert result.exit_code == 0
    outcomes = {episode.task_id: episode.success for episode in Run("run").episodes()}
    solved, failed = ("0", "16", "44", "400"), ("17", "21", "97")
    assert outcomes == dict.fromkeys(solved, True) | dict.fromkeys(failed, False)

    record = Run("run").record
    assert server.url.split("/")[2] not in (Run("run").folder / "run.json").read_text()
    refused = flavour == "openai"
    assert record.policy.options["temperature"] == (None if refused else 0)
    assert ("temperature" in record.protocol["suite"]["judge"]["parameters"]) != refused
    assert re.fullmatch(r"\d+(\.\d+)+", record.provenance["versions"]["chromium"])


def instructions(server):
    return next(r["messages"][0]["content"] for r in server.requests if "#Task" in str(r))


@pytest.mark.parametrize(
    ("flags", "told"), [("", True), ("--env-arg forced_stops=false", False), ("--rules ''", False)]
)
def test_the_model_is_told_of_the_forced_stops_that_apply(flags, told):
    with ReasoningServer(think) as server:
        evaluate(f"{served(server, judge=False)} --tasks 7 --out run {flags}")
    assert ("same action 3 times" in instructions(server)) == told
    assert "3 times" not in next(Run("run").episodes()).steps[0].observation["task"]


def test_a_run_resumes_with_its_model_and_judge_on_another_port(tmp_path):
    flags = "--tasks 7,16 --num-envs 1 --out run"
    with ReasoningServer(think, "vllm") as first:
        evaluate(f"{served(first)} {flags}")
    log = tmp_path / "run/episodes.jsonl"
    log.write_text(log.read_text().splitlines(keepends=True)[0])

    with ReasoningServer(think, "vllm") as second:
        assert evaluate(f"{served(second)} {flags}").exit_code == 0
        with pytest.raises(ConfigError, match="extra_body"):
            evaluate(f"""{served(second)} {flags} --extra-body '{{"top_p": 0.5}}'""")
    assert Run("run").summary()["episodes"] == 2


def test_every_login_and_the_judge_are_tried_before_any_site_changes(sites, monkeypatch, tmp_path):
    monkeypatch.setenv("WA_GITLAB_PASSWORD", "wrong")
    monkeypatch.setenv("WA_SHOPPING_API_PASSWORD", "wrong")
    with ReasoningServer(think) as server, pytest.raises(ConfigError) as error:
        evaluate(f"{served(server)} --judge openai:absent --tasks 400,436,485 --out run")
    assert re.findall(r"(?m)^  (\w+):", str(error.value)) == ["GITLAB", "SHOPPING", "judge"]
    assert sites["reddit"].logins == 1 and not sites["reddit"].biography
    assert not sites["shopping_admin"].requests
    assert not (tmp_path / "run").exists()


def test_a_site_that_is_down_stops_a_run_before_it_starts(sites):
    sites["map"].pages["/"] = page("Starting", 503)
    with pytest.raises(EnvFault, match=r"MAP: .* answered 503"):
        evaluate("--policy random --tasks 7")


def test_an_answer_too_long_for_the_judge_is_the_agents_failure(make):
    with ReasoningServer(think, "vllm", thinks=10, context=2000) as server:
        env = make(task=16, judge={"model": "reasoner", "base_url": server.url})
        assert play(env, 16, answer="word " * 3000)["success"] is False


def test_a_task_file_is_not_ranked_as_webarena(task_file):
    flags = "--policy random --max-steps 1"
    result = evaluate(f"{flags} --task-file {task_file({})} --out runs/own")
    assert "random on task file tasks.json" in result.stdout
    evaluate(f"{flags} --tasks 7 --out runs/official")
    evaluate(f"{flags} --tasks 7 --scoring verified --out runs/verified")
    sections = build_leaderboard(["runs"]).sections
    assert [(section.title, bool(section.published)) for section in sections] == [
        ("WebArena", True),
        ("WebArena-Verified", False),
        ("task file tasks.json", False),
    ]


def test_a_run_restores_a_used_site_or_leaves_its_tasks_unscored(sites):
    sites["reddit"].biography, flags = BIOGRAPHY, "--policy random --max-steps 1 --tasks 400"
    evaluate(f"{flags} --out bare")
    assert Run("bare").summary()["unscored"] == 1
    with ResetService([sites["reddit"]]) as service:
        evaluate(f"{flags} --reset-hook {service.url} --out hooked")
    assert [episode.success for episode in Run("hooked").episodes()] == [False]
    assert sites["reddit"].biography == ""


def test_with_no_hook_a_change_is_neither_tried_twice_nor_trained_on(tmp_path):
    flags = "--policy random --max-steps 1 --episodes 2"
    with pytest.raises(ConfigError, match="--reset-hook"):
        evaluate(f"{flags} --tasks 400 --out run")
    assert not (tmp_path / "run").exists()
    assert evaluate(f"{flags} --tasks 44 --out run").exit_code == 0
    with pytest.raises(ConfigError, match="reset_hook"):
        for_training(EnvSpec(WEBARENA, {"task": [44, 400]}))


def test_a_server_restores_between_clients_or_refuses_the_second(sites):
    arguments = {"task": 400, "score_wait": 0}
    hooked = arguments | {"reset_hook": lambda urls: sites["reddit"].restore()}
    with serve(EnvSpec(WEBARENA, hooked)) as url, awg_env.connect(url) as env:
        assert set_biography(env, BIOGRAPHY)["success"] is True
        assert play(env, 400)["success"] is False
    with serve(EnvSpec(WEBARENA, arguments)) as url, awg_env.connect(url) as env:
        assert set_biography(env, BIOGRAPHY)["success"] is True
        with pytest.raises(ConfigError, match="cannot be restored"):
            play(env, 400)
