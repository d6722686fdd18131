import asyncio
import json
import shutil

import pytest
import torch
from support.tiny_models import write_chatglm
from support.toy_suite import ENV_ID
from support.toy_training import accuracy, config, example, examples, stats
from support.web import Reply
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModelForCausalLM, AutoTokenizer

from awg_agents.data import Location, write_examples
from awg_agents.evaluate import Run
from awg_agents.policies import PolicyOptions, PolicyUnavailable, load_policy
from awg_agents.policies.loading import env_defaults
from awg_agents.train import fitting, train_all, train_dagger, train_dpo, train_rft, train_sft
from awg_agents.train.curriculum import ExampleEncoder
from awg_env.errors import ConfigError

SMALL = {"batch_size": 4, "micro_batch_size": 4}
SAMPLING = SMALL | {"max_new_tokens": 12}


@pytest.mark.parametrize("lora", [False, {"rank": 8}])
def test_all_three_stages_teach_a_chatglm_that_plain_transformers_loads(root, tmp_path, lora):
    assert accuracy(root / "base") == 0
    settings = config(
        root / "base",
        tmp_path,
        lora=lora,
        sft=SMALL | {"data": root / "data.jsonl", "learning_rate": 5e-3, "epochs": 2},
        dpo=SAMPLING | {"steps": 8, "temperature": 0.4 if lora else 2.0},
        rft=SAMPLING | {"env": ENV_ID, "tries": 4, "temperature": 0.1, "num_envs": 1},
    )
    assert train_all(settings) == tmp_path / "rft/model"
    phases = stats(tmp_path / "sft/model")["phases"]
    assert [(p["stages"][-1], p["examples"]) for p in phases] == [
        ("operation", 80),
        ("complex", 400),
    ]
    assert stats(tmp_path / "dpo/model")["updates"] > 0
    assert stats(tmp_path / "rft/model")["rounds"][0]["steps_kept"] == 4
    events = EventAccumulator(str(tmp_path / "sft/phase-2/tensorboard")).Reload()
    assert events.Scalars("train/exact_answers")[-1].value == 1

    case = example(2)
    prompt = list(ExampleEncoder(settings, settings.model).encode(case).prompt)
    for stage in ("sft", "dpo", "rft"):
        folder = tmp_path / stage / "model"
        assert accuracy(folder) == 1
        assert (folder / "adapter_config.json").exists() == bool(lora)
        assert not list(folder.glob("*.bin"))
        plain = AutoModelForCausalLM.from_pretrained(folder)
        written = plain.generate(torch.tensor([prompt]), max_new_tokens=12)[0, len(prompt) :]
        tokenizer = AutoTokenizer.from_pretrained(folder)
        assert tokenizer.decode(written, skip_special_tokens=True).strip() == case.answer
    [sampled] = asyncio.run(load_policy(f"hf:{folder}").sample(case.observation))
    assert sampled.prompt_ids == tuple(prompt)


@pytest.mark.parametrize("action_set", ["paper", "extended"])
def test_training_and_sampling_list_the_same_actions(tmp_path, monkeypatch, action_set):
    answer = {"paper": "finish()", "extended": "press_key('Enter')"}[action_set]
    write_examples(tmp_path / "data.jsonl", [case := example(0, answer=answer)])
    write_chatglm(tmp_path / "base", seq_length=4096)
    trained = []

    def fit(config, settings, start, items, **places):
        trained.extend(items)
        return fitting.fit(config, settings, start, items, **places)

    monkeypatch.setattr("awg_agents.train.sft.fit", fit)
    sft = {"data": tmp_path / "data.jsonl", "batch_size": 1}
    model = train_sft(config(tmp_path / "base", tmp_path / "out", prompt={"form": "full"}, sft=sft))
    policy = load_policy(f"hf:{model}", PolicyOptions(action_set="extended", max_new_tokens=1))
    [sampled] = asyncio.run(policy.sample(case.observation))
    assert sampled.prompt_ids == tuple(trained[0].prompt)
    shown = AutoTokenizer.from_pretrained(model).decode(sampled.prompt_ids)
    assert ("press_key" in shown) == (action_set == "extended")


def test_the_dpo_term_alone_turns_guesses_into_right_answers(guesser, tmp_path):
    write_examples(tmp_path / "red.jsonl", [example(0)])
    dpo = {"data": tmp_path / "red.jsonl", "learning_rate": 1e-3, "epochs": 12, "sft_weight": 0}
    single = {"batch_size": 1, "micro_batch_size": 1, "temperature": 0.5}
    model = train_dpo(config(guesser, tmp_path, dpo=SAMPLING | dpo | single))
    assert accuracy(model, temperature=0.5, n=50, colours=1) > 0.8
    pairs = [json.loads(line) for line in (tmp_path / "dpo/pairs.jsonl").read_text().splitlines()]
    assert len(pairs) == stats(model)["pairs"] >= 2
    assert stats(model)["samples"] == 20
    first = json.loads((tmp_path / "dpo/log.json").read_text())["log"][0]
    assert first["margin"] == pytest.approx(0, abs=1e-4)


def test_rejection_sampling_alone_improves_over_its_rounds(guesser, tmp_path):
    rft = {"env": ENV_ID, "tries": 24, "rounds": 2, "learning_rate": 2e-3, "epochs": 40}
    model = train_rft(config(guesser, tmp_path, rft=SAMPLING | rft | {"num_envs": 1}))
    first, both = stats(model)["rounds"]
    assert both["successes"] - first["successes"] > 1.5 * first["successes"]
    assert accuracy(model, temperature=1.0, n=50) > 0.7


def test_rejection_sampling_repeats_problems_until_its_tokens_are_spent(guesser, tmp_path):
    rft = {"env": ENV_ID, "tries": 8, "repeats": 4, "share": "failing", "constrain": True}
    rft |= {"rounds": 9, "tokens": 300, "num_envs": 1}
    model = train_rft(config(guesser, tmp_path, rft=SAMPLING | rft))
    *earlier, last = stats(model)["rounds"]
    assert 0 < earlier[-1]["spent"] < 300 <= last["spent"]
    keys = sorted(episode.key[1:] for episode in Run(tmp_path / "rft/round-1/episodes").episodes())
    assert keys == [(seed, attempt) for seed in (2_000_000, 2_000_001) for attempt in range(4)]


def test_dagger_teaches_what_the_expert_would_do_in_the_models_states(guesser, tmp_path):
    dagger = {"env": ENV_ID, "expert": "support.toy_suite:expert", "tries": 12, "rounds": 1}
    dagger |= {"learning_rate": 2e-3, "epochs": 40, "num_envs": 1}
    model = train_dagger(config(guesser, tmp_path, dagger=SAMPLING | dagger))
    [only] = stats(model)["rounds"]
    assert only["agreements"] == 12 * only["success_by_task"]["press"] < only["disagreements"]
    assert accuracy(model) == 1


def test_dpo_samples_the_steps_where_the_model_is_unsure(guesser, tmp_path):
    hopeless = [example(0, n, task_id=f"task {n}", answer="finish()") for n in range(6)]
    write_examples(tmp_path / "data.jsonl", hopeless + examples(2))
    dpo = {"data": tmp_path / "data.jsonl", "steps": 2, "candidates": 8}
    counts = stats(train_dpo(config(guesser, tmp_path, dpo=SAMPLING | dpo)))
    assert (counts["steps"], counts["steps_kept"]) == (2, 2)


def test_the_tokens_go_to_the_task_that_the_model_fails(root, tmp_path):
    known = [example(0, n, task_id="known") for n in range(40)]
    new = [example(0, n, task_id="new", answer="finish()") for n in range(40)]
    simple = [example(0, n, "operation") for n in range(120)]
    write_examples(tmp_path / "data.jsonl", known + new + simple)
    phases = [{"stages": "operation"}, {"stages": "complex", "tokens": 2000, "share": "failing"}]
    sft = SMALL | {"data": tmp_path / "data.jsonl", "learning_rate": 5e-3, "phases": phases}
    model = train_sft(config(root / "base", tmp_path / "out", sft=sft))
    spent = stats(model)["phases"][1]["examples_per_task"]
    assert spent["toy/new"] > 7 * spent["toy/known"] > 0


def test_sampling_from_a_server_resumes_without_asking_twice(root, guesser, tmp_path, serve):
    asked, outage = [], [True]

    def complete(request):
        if len(asked) == 2 and outage:
            return Reply("{}", 403)
        asked.append(json.loads(request.body))
        choices = [{"message": {"content": f"click('{id}')"}} for id in "ABCDA"]
        return Reply(json.dumps({"choices": choices}), headers={"Content-Type": "application/json"})

    server = {"base_url": serve({"/v1/chat/completions": complete}) + "/v1"}
    dpo = {"data": root / "four.jsonl", "samples": 5, "concurrency": 1, "server": server}
    settings = config(guesser, tmp_path, dpo=SAMPLING | dpo)
    with pytest.raises(PolicyUnavailable):
        train_dpo(settings)
    with (tmp_path / "dpo/samples.jsonl").open("a") as torn:
        torn.write('{"version": 1, "st')
    outage.clear()
    settings = config(guesser, tmp_path, dpo=SAMPLING | dpo | {"micro_batch_size": 2})
    assert stats(train_dpo(settings))["pairs"] == 12
    assert len({request["messages"][1]["content"] for request in asked}) == len(asked) == 4
    assert (asked[0]["model"], asked[0]["messages"][0]["content"]) == (str(guesser), "Browse")


def test_a_stage_with_nothing_to_learn_passes_its_model_on(root, tmp_path):
    dpo = SAMPLING | {"data": root / "four.jsonl", "samples": 2}
    model = train_dpo(config(root / "base", tmp_path, dpo=dpo))
    assert (stats(model)["always_wrong"], stats(model)["pairs"]) == (4, 0)
    assert load_policy(f"hf:{model}", PolicyOptions()).prompt.form == "compact"


def test_a_finished_stage_is_kept_and_other_settings_are_refused(root, tmp_path):
    data = shutil.copy(root / "four.jsonl", tmp_path)
    out, sft = tmp_path / "out", SMALL | {"data": data}
    with pytest.raises(ConfigError, match="dpo starts from the result of sft"):
        train_dpo(config(root / "base", out, sft=sft, dpo={}))
    weights = train_sft(config(root / "base", out, sft=sft)) / "model.safetensors"
    written = weights.stat().st_mtime_ns
    train_sft(config(root / "base", out, sft=sft, hardware={"save_steps": 7}))
    assert weights.stat().st_mtime_ns == written
    with pytest.raises(ConfigError, match=r"sft\.epochs was 1, and is now 2"):
        train_sft(config(root / "base", out, sft=sft | {"epochs": 2}))
    write_examples(data, examples(8))
    with pytest.raises(ConfigError, match=r"sft\.data was"):
        train_sft(config(root / "base", out, sft=sft))


def test_a_stage_takes_the_prompt_that_its_start_was_trained_on(root, guesser, tmp_path):
    sft = SMALL | {"data": root / "four.jsonl"}
    model = train_sft(config(guesser, tmp_path, prompt={"max_tokens": 300}, sft=sft))
    prompt = load_policy(f"hf:{model}", PolicyOptions()).prompt
    assert (prompt.show_url, prompt.max_tokens) == (False, 300)


def test_a_checkpoint_brings_how_it_played_to_evaluation_and_to_the_next_stage(guesser, tmp_path):
    rft = SAMPLING | {"env": ENV_ID, "tries": 2, "num_envs": 1}
    played = {"constrain": True, "env_args": {"action_set": "extended"}}
    first = train_rft(config(guesser, tmp_path / "first", rft=rft | played))
    for model in (first, train_rft(config(first, tmp_path / "second", rft=rft))):
        assert env_defaults(f"hf:{model}") == {"action_set": "extended"}
        assert load_policy(f"hf:{model}").grammar(example(0).observation)


def test_a_checkpoint_brings_the_settings_of_its_data(root, tmp_path):
    seen = example(0).observation | {"history": "scroll_page('down') #Memory: The red one."}
    place = Location(settings='{"scope": "page"}')
    case = example(0, observation=seen, answer="press_key('a')", location=place)
    write_examples(tmp_path / "a.jsonl", [case])
    model = train_sft(config(root / "base", tmp_path, sft=SMALL | {"data": tmp_path / "a.jsonl"}))
    assert env_defaults(f"hf:{model}") == {
        "action_set": "extended",
        "memory": True,
        "scope": "page",
    }


def test_a_folder_with_other_files_is_left_alone(root, tmp_path):
    (tmp_path / "sft").mkdir()
    (tmp_path / "sft/stats.json").write_text("mine")
    with pytest.raises(ConfigError, match="holds other files"):
        train_sft(config(root / "base", tmp_path, sft=SMALL | {"data": root / "four.jsonl"}))
    assert (tmp_path / "sft/stats.json").read_text() == "mine"
