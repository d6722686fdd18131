"""What a release stored must open in every later one. Never regenerate these samples."""

import json
import shutil
from pathlib import Path

import pytest
from support.tiny_models import write_chatglm
from support.toy_suite import ENV_ID

from awg_agents.data import read_examples, write_operations, write_recognition
from awg_agents.data.proposals import read_task_file
from awg_agents.evaluate import Plan, Run, evaluate, replay
from awg_agents.policies import PolicyOptions, load_policy
from awg_agents.policies.loading import policy_name
from awg_agents.prompt import RECORD_FILE, PromptRecord, build_prompt
from awg_agents.report import build_leaderboard, to_csv
from awg_agents.rollout import EnvSpec
from awg_agents.train import load_config, train_all
from awg_agents.train.sampler import Sampler
from awg_env.actions import Click, TypeString


@pytest.fixture
def v1(tmp_path):
    return shutil.copytree(Path(__file__).parent / "formats" / "v1", tmp_path / "v1")


@pytest.mark.parametrize("name", ["run", "exported"])
def test_a_run_opens_and_replays(v1, name):
    run = Run(v1 / name)
    assert (run.record.policy.name, run.summary()["successes"]) == ("random", 2)
    found = replay(v1 / name, EnvSpec(ENV_ID))
    assert (found.confirmed, list(found.differences)) == (4, [])


@pytest.mark.parametrize("name", ["miniwob-solver", "miniwob-random", "sandbox-solver"])
def test_stored_actions_still_name_the_same_elements(v1, name):
    # The second version of the page rules gives these pages more ids, which would shift the rest.
    found = replay(v1 / name)
    assert (found.confirmed, found.differences) == (Run(v1 / name).summary()["episodes"], [])


def test_a_run_resumes(v1):
    log = v1 / "run" / "episodes.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
    (v1 / "run" / "summary.json").unlink()
    assert evaluate(EnvSpec(ENV_ID), "random", v1 / "run", Plan(4))["successes"] == 2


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
    assert made.splitlines() == (v1 / "leaderboard.csv").read_text("utf-8").splitlines()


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
