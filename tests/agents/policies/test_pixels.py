"""Actions on ids, played through the pixel actions in a real browser."""

import json
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.data import collect_demonstrations, read_examples, replay_examples
from awg_agents.evaluate import Plan, Run, evaluate, export_chats, replay
from awg_agents.policies import BasePolicy
from awg_agents.rollout import EnvSpec, Job, rollout
from awg_env import actions
from awg_env.actions import parse_action
from awg_env.errors import ConfigError
from awg_env.observation.view import PageView

MINIWOB = "AutoWeb-MiniWoB-v0"
CITIES = "".join(f"<option>City {number}" for number in range(60))
FORM = f"""<!DOCTYPE html><body style="margin: 20px">
<script>
  const did = (what) => document.querySelector("output").append(` ${{what}}`);
</script>
<output style="position: fixed; top: 0; right: 0; width: 400px"></output>
<p style="width: 30ch; font: 16px/40px monospace">aaaaaaaaaaaaaaaaaaaaaaa
  <a href="#" onclick="did('wrapped'); return false">Two lines</a></p>
<input aria-label="Name" value="Old" onkeydown="event.key === 'Enter' && did('entered')">
<input aria-label="Emptied" value="Old"> <textarea aria-label="Note">Old</textarea><br>
<input aria-label="Town" list="towns"><datalist id="towns">{CITIES}</datalist><br>
<input aria-label="Day" type="date"> <input aria-label="Hour" type="time">
<input aria-label="Level" type="range" min="10" max="400"><br>
<select aria-label="City">{CITIES}</select>
<select aria-label="Stops" multiple>{CITIES}</select>
<input aria-label="File" type="file"><br>
<button ondblclick="did('twice')" oncontextmenu="did('menu'); return false">Press</button>
<button onclick="did(confirm('Sure?'))">Ask</button>
<div style="width: 200px; height: 100px; overflow: auto; background: #eee">
  <div style="height: 95px"></div>
  <div style="height: 40px; cursor: pointer" onclick="did('row')">Row
    <button style="display: block; margin: auto" onclick="did('inner')">Inner</button></div>
  <div style="height: 200px"></div>
</div>"""
STEPS = [
    ("Two lines", actions.Click),
    ("Name", actions.TypeString, "北京 £5", True),
    ("Emptied", actions.TypeString, ""),
    ("Note", actions.TypeString, "One\nTwo"),
    ("Town", actions.TypeString, "City"),
    ("Day", actions.TypeString, "2024-03-09"),
    ("Hour", actions.TypeString, "13:05"),
    ("Level", actions.TypeString, "333"),
    ("City", actions.Select, "city 47"),
    ("Stops", actions.Select, "City 1"),
    ("Stops", actions.Select, "City 30"),
    ("Stops", actions.Select, "City 30, City 2"),
    ("File", actions.Upload, "notes.txt"),
    ("Press", actions.DoubleClick),
    ("Press", actions.RightClick),
    ("Ask", actions.Click),
    ("Row", actions.Click),
]


class Steps(BasePolicy):
    """Knows where it is by the history alone, which must so be that of its own actions."""

    scripted = True

    def __call__(self, observation):
        view = PageView(observation)
        assert not view.error, view.error
        done = [entry for entry in view.history if entry.element.id]
        if "dialog" in view.notices:
            return actions.AnswerDialog(True)
        if len(done) == len(STEPS):
            return actions.Finish()
        label, kind, *arguments = STEPS[len(done)]
        found = [element.id for element in view.elements if element.label.startswith(label)]
        assert found, (label, observation["html"])
        return kind(found[-1], *arguments)


def test_every_action_on_an_id_has_the_same_effect_in_pixels(serve, tmp_path):
    (file := tmp_path / "notes.txt").write_text("Notes")
    arguments = {"url": serve({"/": FORM}), "task": "Fill it in.", "files": [file]}

    def state_after(action_set):
        env = EnvSpec("AutoWeb-Site-v0", arguments | {"action_set": action_set, "max_steps": 200})
        (episode,) = rollout(env, Steps(), [Job(env.suite().task_ids[0], 0)])
        assert episode.stop_reason == "finish", episode.detail
        assert all(parse_action(step.action, action_set) for step in episode.steps)
        view = PageView(episode.final_observation)
        chosen = [node.text for node in view.tagged("option") if "selected" in node.attrs]
        values = {e.label: e.attrs["value"] for e in view.elements if "value" in e.attrs}
        return values, chosen, view.tagged("output")[0].text

    values, chosen, log = state_after("pixels")
    assert log == "wrapped entered twice menu true row"
    assert (values, chosen, log) == state_after("full")


@pytest.mark.parametrize(
    ("tasks", "dialect"),
    [
        ("book-flight choose-list click-menu click-scroll-list social-media-all", None),
        ("click-pie enter-time", "qwen3-vl"),
        ("choose-list login-user", "ui-tars"),
        ("enter-date social-media", "anthropic"),
    ],
)
def test_the_solvers_win_in_pixels_and_their_runs_replay(tmp_path, tasks, dialect):
    pixels = {"dialect": dialect} if dialect else {"action_set": "pixels"}
    summary = evaluate(EnvSpec(MINIWOB, {"task": tasks.split(), **pixels}), "solver", tmp_path)
    assert summary["success_rate"] == 1 and Run(tmp_path).record.policy.scripted
    steps = [step for episode in Run(tmp_path).episodes(screenshots=True) for step in episode.steps]
    assert all(step.screenshot and not step.error for step in steps)
    assert all((step.reply == step.action) == (dialect is None) for step in steps)
    Run(tmp_path).export(tmp_path / "export")
    found = replay(tmp_path / "export")
    assert (found.confirmed, found.differences) == (len(tasks.split()), [])


def test_a_sandbox_solution_wins_in_pixels():
    env = EnvSpec("AutoWeb-Sandbox-v1", {"action_set": "pixels"})
    (episode,) = rollout(env, "solver", [Job("shop-sort-category", 0)])
    assert episode.success and all(parse_action(step.action, "pixels") for step in episode.steps)


def test_demonstrations_hold_screenshots_and_teach_no_injected_mistake(tmp_path):
    env, out = (
        EnvSpec(MINIWOB, {"task": "enter-text", "dialect": "ui-tars"}),
        tmp_path / "set.jsonl",
    )
    collect_demonstrations(env, out, episodes=4, mistakes=0.5)
    examples = list(read_examples(out))
    last_steps = {example.trace: example.step for example in examples}
    assert len(last_steps) == 4 and len(examples) < sum(last_steps.values()) + 4
    assert all(len(example.images) == min(example.step + 1, 5) for example in examples)
    assert "mistake" not in out.read_text()
    assert replay_examples(out, sample=3).rate == 1
    with pytest.raises(ConfigError, match="vary-ids"):
        collect_demonstrations(env, tmp_path / "other.jsonl", vary_ids=True)


def test_a_stored_text_run_is_exported_in_a_dialect(tmp_path):
    env = EnvSpec(MINIWOB, {"task": ["login-user", "social-media-all"]})
    evaluate(env, "solver", tmp_path / "run", Plan(seed=1))
    command = ["export", str(tmp_path / "run"), str(tmp_path / "out"), "--dialect", "qwen3-vl"]
    result = CliRunner().invoke(build_app(), command)
    assert "Episodes: 2." in result.output, result.output
    rows = [json.loads(line) for line in (tmp_path / "out/train.jsonl").read_text().splitlines()]
    for row in rows:
        parts = [part for message in row["messages"] for part in message["content"]]
        assert parts.count({"type": "image"}) == len(row["images"]) == min(row["step"] + 1, 5)
        assert '"name": "computer_use"' in parts[-1]["text"] and row["outcome"] == "success"
        assert Image.open(row["images"][-1]).width % 32 == 0
    said = [row["messages"][-1]["content"][0]["text"].partition("\n")[0] for row in rows]
    assert {'Action: Click "Login".', "Action: Type text.", "Action: Scroll."} <= set(said)
    with pytest.raises(ConfigError, match="--dialect or --action-set pixels"):
        export_chats(tmp_path / "run", tmp_path / "other", env=replace(env, kwargs={"ocr": True}))
