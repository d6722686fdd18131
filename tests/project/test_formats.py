"""What a release stored must open in every later one. Never regenerate these samples."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.chat_server import ReasoningServer
from support.tiny_models import write_chatglm
from support.toy_suite import ENV_ID

from awg_agents.data import (
    collect_demonstrations,
    read_examples,
    write_operations,
    write_recognition,
)
from awg_agents.data.complex_tasks import read_task_file
from awg_agents.evaluate import Plan, Run, evaluate, export_chats, replay
from awg_agents.evaluate.offline import Benchmark, evaluate_offline
from awg_agents.policies import PolicyOptions, load_policy
from awg_agents.policies.loading import policy_name
from awg_agents.prompt import RECORD_FILE, PromptRecord, build_prompt
from awg_agents.report import build_leaderboard, to_csv, write_viewer
from awg_agents.rollout import EnvSpec
from awg_agents.train import load_config, train_all
from awg_agents.train.sampler import Sampler
from awg_env.actions import Click, TypeString
from awg_env.errors import ConfigError

SAMPLES = Path(__file__).parent / "formats"
RELEASES = ["211aa08", "1b507ad"]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "stored")


@pytest.fixture
def v1(stored):
    return stored / "v1"


def unfinish(run):
    log = run / "episodes.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-1]))
    (run / "summary.json").unlink()


def test_every_stored_run_opens_views_exports_and_ranks(tmp_path):
    results = SAMPLES.parents[2] / "benchmarks" / "results"
    folders = [file.parent for root in (SAMPLES, results) for file in root.rglob("summary.json")]
    assert len(folders) > 12
    for number, folder in enumerate(folders):
        run, copy = Run(folder), tmp_path / str(number)
        count = run.summary().get("episodes") or run.summary()["steps"]
        run.export(copy)
        assert json.loads((copy / "run.json").read_text())["version"] == 2
        assert write_viewer(folder, copy / "view.html") == count
        (section,) = build_leaderboard([folder, copy]).sections
        (board,) = section.boards
        assert board.comparison.total.pairs + board.comparison.total.left_out == count
        assert board.comparison.total.difference == 0


def test_runs_of_both_releases_rank_together_and_the_first_sandbox_apart(stored):
    folders = [stored / release / "miniwob" for release in RELEASES]
    board = build_leaderboard([*folders, stored / "v1/sandbox-solver", stored / "1b507ad/sandbox"])
    sizes = {each.suite: [len(b.entries) for b in each.boards] for each in board.sections}
    assert sizes == {"miniwob": [2], "sandbox-v0": [1], "sandbox-v1": [1]}
    rules = [each.boards[0].settings["page_rules"] for each in board.sections]
    assert rules == [1, 2, 1]


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_run_exports_as_chats_with_its_screenshots(stored, release):
    run = stored / release / "miniwob"
    assert export_chats(run, stored / "chats").steps == 2
    first = min(Run(run).episodes(screenshots=True), key=lambda episode: episode.seed)
    assert first.steps[0].screenshot.startswith(b"\x89PNG") and first.steps[0].reward == 1


@pytest.mark.parametrize("name", ["run", "exported"])
def test_a_run_opens_and_replays(v1, name):
    run = Run(v1 / name)
    assert (run.record.policy.name, run.summary()["successes"]) == ("random", 2)
    found = replay(v1 / name, EnvSpec(ENV_ID))
    assert (found.confirmed, list(found.differences)) == (4, [])


def test_a_run_that_no_longer_replays_names_the_rules_and_its_release(v1):
    reason, *_ = replay(v1 / "miniwob-solver").differences
    assert "page rules have changed" in reason and "0.1.0 (commit 211aa08)" in reason
    with pytest.raises(ConfigError, match=r"rules have changed.*commit 211aa08"):
        replay(v1 / "sandbox-solver")


def test_unfinished_work_of_other_page_rules_says_why_it_stops_and_is_kept(stored):
    run, demos = stored / "1b507ad/miniwob", stored / "1b507ad/demos.jsonl"
    unfinish(run)
    env = EnvSpec("AutoWeb-MiniWoB-v0", {"task": "click-button"})
    with pytest.raises(ConfigError, match="page rules have changed from version 1"):
        evaluate(replace(env, kwargs=env.kwargs | {"screenshot": True}), "solver", run, Plan(2))
    with pytest.raises(ConfigError, match="page rules have changed from version 1"):
        collect_demonstrations(env, demos, episodes=3)
    assert Path(f"{demos}.state").read_bytes().startswith(b"SQLite")
    assert (len(list(Run(run).episodes())), len(list(read_examples(demos)))) == (1, 2)


@pytest.mark.parametrize("release", RELEASES)
def test_an_offline_run_resumes(stored, release):
    steps, run = Benchmark("autowebbench", stored / release / "steps.json"), stored / release
    unfinish(run / "offline-random")
    assert evaluate_offline(steps, "random", run / "offline-random")["steps"] == 2
    unfinish(run / "offline-served")
    with ReasoningServer(lambda messages: "click('B')", "vllm", thinks=1) as server:
        options = PolicyOptions(base_url=server.url)
        summary = evaluate_offline(
            steps, "openai:reasoner", run / "offline-served", options=options
        )
    assert (summary["steps"], summary["successes"]) == (2, 1)


def test_a_run_with_a_template_and_tokens_opens(v1):
    run = Run(v1 / "traced")
    record = PromptRecord(**run.record.policy.details["prompt"])
    (episode,) = run.episodes()
    for step in episode.steps:
        assert list(step.messages) == record.build(step.observation, len, None)
        assert len(step.completion_ids) == len(step.logprobs) == 3
        assert (len(step.tools), step.reasoning) == (10, "Hmm.")
    assert [step.reward for step in episode.steps] == [0, 1]


def test_runs_make_the_same_leaderboard(v1):
    made = to_csv(build_leaderboard([v1 / "exported", v1 / "offline"]))
    was = (v1 / "leaderboard.csv").read_text("utf-8")
    # A protocol's id is a hash of the record, which now holds more.
    assert re.sub(r",p\w{7},", ",", made).splitlines() == re.sub(r",p\w{7},", ",", was).splitlines()


def test_examples_open_and_their_command_resumes(v1):
    # The site is gone, so these can only come from the stored state.
    frequencies = {"click": 1, "type_string": 1}
    write_operations(v1 / "pages.jsonl", v1 / "examples.jsonl", count=2, frequencies=frequencies)
    actions = [example.action for example in read_examples(v1 / "examples.jsonl")]
    assert actions == [Click("B"), TypeString("A", "thunder", False)]


def test_pages_and_proposed_tasks_open(v1):
    assert write_recognition(v1 / "pages.jsonl", v1 / "out.jsonl", per_page=2).written == 2
    assert read_task_file(v1 / "tasks.yaml")[0].tasks == ["Filter the lamps by the colour red."]


def test_a_config_opens(v1):
    config = load_config(v1 / "config.yaml")
    assert (config.sft.phases[1].tokens, config.dpo.samples, config.rft.tries) == (30000, 20, 6)


def test_a_stage_that_was_killed_resumes_with_its_samples_and_its_prompt(v1, monkeypatch):
    # Its data has an extended action, which the release left out of the full prompt.
    monkeypatch.chdir(v1 / "training")
    write_chatglm(Path("out/sft/model"))  # Weights are not committed.
    samples = Path("out/dpo/samples.jsonl")
    before = samples.read_text()
    model = train_all("config.yaml")
    assert samples.read_text().startswith(before)
    assert [json.loads(line)["step"] for line in samples.read_text().splitlines()] == [1, 0]
    for folder in ("out/sft/model", model):
        policy = load_policy(f"hf:{folder}", PolicyOptions(action_set="extended"))
        assert (policy.prompt.form, policy.prompt.action_set) == ("full", "paper")


def test_rejection_sampling_plays_under_the_name_that_its_runs_hold():
    assert policy_name(Sampler) == "awg_agents.train.sampler:Sampler"


def test_a_checkpoint_gets_the_prompt_that_it_was_trained_on(v1):
    record = PromptRecord.read(v1 / RECORD_FILE)
    example = next(read_examples(v1 / "examples.jsonl"))
    assert build_prompt(example.observation, record.form, show_url=record.show_url) == [
        {"role": "system", "content": "Browse"},
        {"role": "user", "content": 'Press "Filter".\nLamps\n<input Colour>A <button Filter>B'},
    ]
