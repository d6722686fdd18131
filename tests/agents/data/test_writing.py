"""What a model or a template writes: recognition, proposed tasks and intents."""

import itertools
import random
import string

import pytest
from support.chat_server import ReasoningServer
from support.examples import HTML, ScriptedModel, example, page, write

from awg_agents import data
from awg_agents.data import read_examples
from awg_agents.data.complex_tasks import read_task_file
from awg_agents.data.synthesis import phrases
from awg_agents.models import ModelUnavailable, load_model
from awg_agents.support.concurrency import run
from awg_env.errors import ConfigError

GOOD = "Sure!\n**Q:** What is this page for?\n**A:** It lists orders.\nQ: And B?\nA: Search."


def pairs(path):
    return [(one.observation["task"], one.answer) for one in read_examples(path)]


def test_both_languages_word_every_template_with_the_same_values():
    def fields(wording):
        texts = wording.values() if isinstance(wording, dict) else wording
        parts = string.Formatter().parse("".join(texts))
        return {name for _, name, _, _ in parts if name}

    english, chinese = ({k: fields(v) for k, v in phrases._load(x).items()} for x in ("en", "zh"))
    assert english == chinese
    assert "{x}" in phrases.Phrases("en", random.Random(0)).say("hover", label="{x}", kind="link")


def test_templates_answer_from_the_page_and_are_marked(tmp_path):
    chinese = page(
        "< <h2| 订单> <a[A]| 帮助> <a[B]| 更多> <a[C]| 更多> >", title="商店", language="zh"
    )
    pages = write(tmp_path / "pages.jsonl", [chinese])
    report = data.write_recognition(pages, tmp_path / "out.jsonl", per_page=5)
    (_, summary), (_, on_link) = pairs(report.path)
    assert summary == "这是“商店”页面。当前可见的部分涉及“订单”。页面上有“帮助”等链接。"
    assert on_link.startswith("元素 A")
    assert {(e.origin, e.author) for e in read_examples(report.path)} == {("rule", "template")}


def test_a_malformed_reply_is_retried_with_its_fault_and_replies_are_cached(tmp_path):
    pages = write(tmp_path / "pages.jsonl", [page()])
    replies = iter(["No idea.", "Q: What is element Z for?\nA: Nothing.", GOOD])
    model = ScriptedModel(lambda prompt: next(replies))
    first = data.write_recognition(pages, tmp_path / "a.jsonl", model=model)
    assert pairs(first.path)[0] == ("What is this page for?", "It lists orders.")
    assert model.prompts[2].endswith("the page has no element Z.")
    second = data.write_recognition(pages, tmp_path / "b.jsonl", model=model)
    assert len(model.prompts) == 3
    assert second.path.read_bytes() == first.path.read_bytes()
    assert {(e.origin, e.author) for e in read_examples(first.path)} == {("model", model.name)}


def test_a_reply_in_the_wrong_language_is_counted_and_skipped(tmp_path):
    pages = write(tmp_path / "pages.jsonl", [page(), page(title="商店", language="zh")])
    report = data.write_recognition(
        pages, tmp_path / "a.jsonl", model=ScriptedModel(lambda _: GOOD)
    )
    assert (report.written, report.skipped) == (2, {"malformed model reply": 1})


def test_an_outage_stops_the_step_and_the_next_run_finishes_it(tmp_path):
    def failing(prompt):
        if "Tab: Second" in prompt:
            raise ModelUnavailable("down")
        return GOOD

    pages = write(tmp_path / "pages.jsonl", [page(), page(title="Second")])
    with pytest.raises(ModelUnavailable):
        data.write_recognition(pages, tmp_path / "a.jsonl", model=ScriptedModel(failing))
    assert len(pairs(tmp_path / "a.jsonl")) == 2
    model = ScriptedModel(lambda _: GOOD)
    assert data.write_recognition(pages, tmp_path / "a.jsonl", model=model).written == 4
    assert len(model.prompts) == 1


def test_a_large_page_is_pruned_to_fit_the_model_and_stored_whole(tmp_path):
    html = f"< {HTML} {'<p| Some long paragraph of text.> ' * 400}>"
    model = ScriptedModel(lambda _: GOOD, context_tokens=1000)
    data.write_recognition(write(tmp_path / "p.jsonl", [page(html)]), tmp_path / "a", model=model)
    assert len(model.prompts[0]) < 2000 and "<button[B]| Go>" in model.prompts[0]
    assert next(read_examples(tmp_path / "a")).observation["html"] == html


def test_the_model_sees_a_whole_trace_once_and_explains_each_step(tmp_path):
    steps = [
        example("Find Ada's orders.", "type_string('A', 'Ada', False)", trace="t", step=0),
        example("Find Ada's orders.", "click('B')", trace="t", step=1),
    ]
    longer = [example("Other", trace="u", step=n) for n in range(3)]
    source = write(tmp_path / "in.jsonl", [*steps, example(stage="operation"), *longer])
    model = ScriptedModel(lambda _: "1. I name the customer.\n\nStep 2: I run the search.")
    report = data.write_intents(source, tmp_path / "out.jsonl", model=model)
    (prompt,) = [prompt for prompt in model.prompts if "Ada" in prompt]
    assert "type_string('A', 'Ada', False)" in prompt and "click('B') on <button[B]| Go>" in prompt
    _, second, single = read_examples(report.path)
    assert second.completion() == "# I run the search.\nclick('B')"
    assert (second.origin, second.intent_author, single.intent) == ("solver", model.name, "")
    assert report.skipped == {"malformed model reply": 1}


def test_fifty_distinct_tasks_a_site_and_edits_survive_a_second_run(tmp_path):
    numbers = itertools.count()

    def reply(prompt):
        return "1. Find the first item\n" + "".join(
            f"{n}. Find item: {next(numbers)}\n" for n in range(2, 11)
        )

    out, pages = tmp_path / "tasks.yaml", tmp_path / "pages.jsonl"
    data.propose_tasks(write(pages, [page()]), out, model=ScriptedModel(reply))
    (shop,) = read_task_file(out)
    assert (len(set(shop.tasks)), shop.url) == (50, "http://shop.test/")
    edited = out.read_text().replace("Find the first item", "Mine: do this  # checked")
    out.write_bytes(b"\xef\xbb\xbf" + edited.replace("\n", "\r\n").encode())
    write(pages, [page(), page(site="forum")])
    report = data.propose_tasks(pages, out, model=ScriptedModel(reply), per_site=5)
    shop, forum = read_task_file(out)
    assert (shop.tasks[0], len(forum.tasks), report.written) == ("Mine: do this", 5, 5)
    assert out.read_text().startswith(edited)


def test_a_mistyped_task_file_names_the_site_and_the_key(tmp_path):
    (tmp_path / "tasks.yaml").write_text("- site: a\n  url: http://a.test/\n  task: [x]\n")
    with pytest.raises(ConfigError, match="site 1: unknown key 'task', did you mean 'tasks'"):
        read_task_file(tmp_path / "tasks.yaml")


@pytest.mark.parametrize("flavour", ["openai", "vllm"])
def test_a_writing_model_gets_room_to_reason(tmp_path, flavour):
    pages = write(tmp_path / "pages.jsonl", [page()])
    with ReasoningServer(lambda messages: GOOD, flavour) as server:
        model = load_model(f"openai:{server.model}", base_url=server.url)
        report = data.write_recognition(pages, tmp_path / "out.jsonl", model=model)
        run(model.aclose())
    assert pairs(report.path)[0] == ("What is this page for?", "It lists orders.")
