import re
import shutil

import pytest
from support.examples import ScriptedModel

from awg_agents import data
from awg_agents.data import read_examples
from awg_agents.data.synthesis.operations import ACTION_NAMES
from awg_agents.data.synthesis.phrases import GATE_KINDS, gate_page
from awg_agents.rollout import FIRST_TRAINING_SEED
from awg_env.page import parse

HOME = """<title>Shop</title><h1>Garden shop</h1>
<a href="tools.html">Tools</a> <a href="gone.html">Seeds</a> <button>Idle</button>
<a href="tools.html">More</a> <a href="index.html">More</a>
<label>Size <select><option>Small<option>Large</select></label>
<label>Coupon <input></label><div style="height:1000px"></div>"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "index.html").write_text(HOME)
    (folder / "tools.html").write_text("<title>Tools</title><p>Rakes and spades")
    return data.collect_pages([f"shop={folder}"], folder / "pages.jsonl", screens=1).path


def target(example):
    nodes = parse(example.observation["html"]).walk()
    return next(node for node in nodes if node.id == example.action.element_id)


def test_every_action_type_is_made_and_replays(pages, tmp_path):
    frequencies = dict.fromkeys(ACTION_NAMES, 1)
    report = data.write_operations(pages, tmp_path / "ops.jsonl", count=10, frequencies=frequencies)
    made = {example.action.name: example for example in read_examples(report.path)}
    assert set(made) == set(ACTION_NAMES)
    assert {(e.origin, e.author, e.observation["history"]) for e in made.values()} == {
        ("rule", "template", "None")
    }
    assert made["select"].action.option == "Large" and "Large" in made["select"].observation["task"]
    assert made["type_string"].action.content in made["type_string"].observation["task"]
    asked = made["user_input"]
    assert ("sign in" in asked.action.message) == ("type=password" in asked.observation["html"])
    current = re.search(r"(\d)\..*<-- current", made["switch_tab"].observation["tabs"])
    assert made["switch_tab"].action.tab_index != int(current[1])
    assert data.replay_examples(report.path).rate == 1


def test_only_clicks_that_work_on_unambiguous_targets_are_kept(pages, tmp_path):
    report = data.write_operations(pages, tmp_path / "ops.jsonl", count=5, frequencies={"click": 1})
    (only,) = read_examples(report.path)
    assert target(only).text == "Tools" and '"Tools"' in only.observation["task"]
    assert report.skipped == {
        "did not execute": 1,
        "changed nothing": 1,
        "click short of its share": 4,
    }


def test_typing_that_a_field_refuses_is_dropped(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<input placeholder=Size onkeydown='return false'>")
    pages = data.collect_pages([tmp_path / "site"], tmp_path / "pages.jsonl").path
    report = data.write_operations(pages, tmp_path / "ops", count=3, frequencies={"type_string": 1})
    assert report.skipped["changed nothing"] and not report.written


def test_replay_fails_a_wrong_answer_and_a_changed_page(pages, tmp_path):
    data.write_operations(pages, tmp_path / "ops.jsonl", count=1, frequencies={"select": 1})
    (good,) = read_examples(tmp_path / "ops.jsonl")
    copy = shutil.copytree(good.location.folder, tmp_path / "copy")
    (copy / "index.html").write_text(HOME.replace("Garden", "Kitchen"))
    moved = good.location.model_copy(update={"folder": str(copy)})
    wrong = good.model_copy(update={"answer": good.answer.replace("Large", "Huge")})
    data.write_examples(tmp_path / "set", [wrong, good.model_copy(update={"location": moved})])
    problems = sorted(problem for _, problem in data.replay_examples(tmp_path / "set").failures)
    assert "has no option" in problems[0] and problems[1] == "the page is not the one stored"


def test_a_model_words_the_task_and_must_keep_the_value(pages, tmp_path):
    replies = iter(
        ["Task: Make it bigger.", "Task: Pick Large in element F", "Task: I need a Large one."]
    )
    model = ScriptedModel(lambda prompt: next(replies))
    frequencies = {"select": 1, "scroll_page": 1}
    out = tmp_path / "ops.jsonl"
    data.write_operations(pages, out, count=2, frequencies=frequencies, model=model)
    chosen, scrolled = read_examples(out)
    assert (chosen.observation["task"], chosen.author) == ("I need a Large one.", model.name)
    assert (scrolled.origin, scrolled.author) == ("rule", "template")


def test_miniwob_ids_are_varied_on_training_seeds_and_still_replay(tmp_path):
    pages = data.collect_pages(["miniwob:enter-text"], tmp_path / "pages.jsonl", seeds=2).path
    frequencies = {"type_string": 1, "click": 1, "hover": 1}
    report = data.write_operations(pages, tmp_path / "ops.jsonl", count=3, frequencies=frequencies)
    examples = list(read_examples(report.path))
    assert [target(example).tag for example in examples] == ["button", "button", "input"]
    assert len({example.action.element_id for example in examples} - {"A", "B"}) >= 2
    assert all(example.location.seed >= FIRST_TRAINING_SEED for example in examples)
    assert data.replay_examples(report.path).rate == 1


def test_generated_gates_differ_and_repeat():
    drawn = [gate_page(f"/zh/{kind}/{n}") for kind in GATE_KINDS for n in range(20)]
    assert len(set(drawn)) == 40 and drawn[0] == gate_page("/zh/login/0")
    assert all('type="password"' in html for html in drawn[:20])
