import re
from itertools import pairwise

import pytest
from support.examples import HTML, ScriptedModel

from awg_agents import data
from awg_agents.data import read_examples
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, Execution
from awg_agents.trajectory import Episode, Step
from awg_env.errors import ConfigError

ENTER_TEXT = EnvSpec("AutoWeb-MiniWoB-v0", {"task": "enter-text"})
TWO = Execution(num_envs=2)


def typist(observation):
    """Decides from the page alone, so it notices what a mistake did."""
    wanted = re.search(r'"(.*)"', observation["task"])[1]
    if f'value="{wanted}"' not in observation["html"]:
        return f"# The field must say {wanted}.\ntype_string('A', '{wanted}', False)"
    return "click('B')"


def test_steps_that_failed_are_left_out_but_stay_in_the_set_up():
    seen = {"task": "点击按钮", "html": HTML}
    steps = (
        Step(seen, "hmm", None, "No call."),
        Step(seen, "click('Q')", "click('Q')", "No such element."),
        Step(seen, "# 按钮在这里\nclick(b)", "click('B')"),
    )
    episode = Episode("AutoWeb-Sandbox-v1", "find", 7, steps, True)
    (only,) = data.examples_from_episode(episode, origin="model", author="hf:m")
    assert (only.site, only.language, only.step, only.intent) == ("sandbox", "zh", 2, "按钮在这里")
    assert only.location.setup == "(no action)\nclick('Q')"


def test_successes_on_training_seeds_are_kept_and_a_second_call_adds_to_them(tmp_path):
    asked = []

    def policy(observation):
        asked.append(observation["task"])
        return typist(observation)

    out = tmp_path / "demos.jsonl"
    data.collect_demonstrations(ENTER_TEXT, out, policy=policy, episodes=2, execution=TWO)
    data.collect_demonstrations(ENTER_TEXT, out, policy=policy, episodes=3, execution=TWO)
    examples = list(read_examples(out))
    assert len(asked) == 6
    assert [e.location.seed - FIRST_TRAINING_SEED for e in examples] == [0, 0, 1, 1, 2, 2]
    assert [e.action.name for e in examples] == ["type_string", "click"] * 3
    failed = data.collect_demonstrations(
        ENTER_TEXT, tmp_path / "none.jsonl", policy=lambda _: "click('B')", episodes=1
    )
    assert (failed.written, failed.skipped) == (0, {"failed episode": 1})


def test_other_tasks_are_added_to_the_file(tmp_path):
    out = tmp_path / "demos.jsonl"
    for arguments in ({"task": "click-test", "action_set": "paper"}, {"task": "click-button"}):
        data.collect_demonstrations(EnvSpec("AutoWeb-MiniWoB-v0", arguments), out, episodes=1)
    assert [e.location.task_id for e in read_examples(out)] == ["click-test", "click-button"]


def test_half_a_surrogate_pair_in_a_reply_can_be_stored(tmp_path):
    call = "finish('\\ud83d')"
    steps = (Step({"task": "t", "html": HTML}, f"# a \ud83d\n{call}", call),)
    examples = data.examples_from_episode(
        Episode("E", "t", 0, steps, True), origin="model", author="m"
    )
    data.write_examples(tmp_path / "set.jsonl", examples)
    assert [example.intent for example in read_examples(tmp_path / "set.jsonl")] == ["a ?"]


def test_a_mistake_is_in_the_history_but_never_the_answer(tmp_path):
    out = tmp_path / "demos.jsonl"
    options = {"policy": typist, "episodes": 6, "mistakes": 1, "execution": TWO}
    data.collect_demonstrations(ENTER_TEXT, out, **options)
    examples = list(read_examples(out))
    assert len(examples) >= 6 and all(example.step > 0 for example in examples)
    assert all(typist(example.observation).endswith(example.answer) for example in examples)
    retyped = [
        e for e in examples if e.action.name == "type_string" and "value=" in e.observation["html"]
    ]
    assert retyped and all("type_string" in e.observation["history"] for e in retyped)
    assert data.replay_examples(out, sample=4).rate == 1


def test_evaluation_seeds_and_test_templates_are_refused(tmp_path):
    with pytest.raises(ConfigError, match="belongs to evaluation"):
        data.collect_demonstrations(ENTER_TEXT, tmp_path / "a.jsonl", first_seed=5)
    pytest.importorskip("oscar")
    for env_id in ("AutoWeb-Sandbox-v1", "awg_env:AutoWeb-Sandbox-v1"):
        with pytest.raises(ConfigError, match="is a test task"):
            data.collect_demonstrations(EnvSpec(env_id, {"task": "all"}), tmp_path / "b")


def test_with_memory_the_history_holds_what_is_taught_and_no_mark_of_a_mistake(tmp_path):
    def chatty(observation):
        return typist(observation).replace("# ", "")

    out = tmp_path / "demos.jsonl"
    env = EnvSpec(ENTER_TEXT.env_id, {"task": "enter-text", "memory": True})
    data.collect_demonstrations(env, out, policy=chatty, episodes=4, mistakes=1, execution=TWO)
    assert "injected" not in out.read_text()
    examples = list(read_examples(out))
    typed, later = next(p for p in pairwise(examples) if p[0].action.name == "type_string")
    assert typed.completion().startswith("# The field must say")
    assert f"#Memory: {typed.intent}" in later.observation["history"]
    model = ScriptedModel(lambda prompt: "1. Other words.")
    explained = data.write_intents(out, tmp_path / "explained.jsonl", model=model)
    assert typed in read_examples(explained.path)


def test_an_extended_action_replays(tmp_path):
    def policy(observation):
        return "press_key('Tab')" if observation["history"] == "None" else typist(observation)

    env = EnvSpec(ENTER_TEXT.env_id, {"task": "enter-text", "action_set": "extended"})
    report = data.collect_demonstrations(env, tmp_path / "demos.jsonl", policy=policy, episodes=1)
    replayed = data.replay_examples(report.path)
    assert (replayed.tried, replayed.failures) == (3, [])
