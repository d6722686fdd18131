import json

import pytest
from support.examples import HTML, example

from awg_agents.data import Location, fingerprint, read_examples, vary_ids, write_examples
from awg_agents.data.example import detect_language
from awg_env.errors import ConfigError
from awg_env.page import parse

STORED = (
    '{"version":1,"stage":"operation","site":"docs","language":"zh","origin":"rule",'
    '"author":"template","observation":{"task":"点击“帮助”。","html":"<a[C]| 帮助>",'
    '"position":"0 / 1.0","history":"None","tabs":"1. 文档 <-- current tab",'
    '"url":"http://docs.test/","error":""},"answer":"click(\'C\')","intent":"","intent_author":"",'
    '"trace":"","step":0,"location":{"env_id":"AutoWeb-Site-v0","task_id":"http://docs.test/",'
    '"seed":0,"folder":"docs","setup":""}}'
)
UPGRADED = STORED.replace(":1,", ":2,").replace('"folder"', '"split":"","settings":"","folder"')
UPGRADED = UPGRADED[:-1] + ',"screenshots":""}'


def test_a_stored_line_of_version_1_loses_nothing(tmp_path):
    (tmp_path / "in.jsonl").write_text(STORED + "\n", encoding="utf-8")
    write_examples(tmp_path / "out.jsonl", read_examples(tmp_path / "in.jsonl"))
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == UPGRADED + "\n"


def test_line_separators_in_page_text_do_not_split_a_line(tmp_path):
    written = [example(task="one\u2028two\x85three\r\nfour")]
    write_examples(tmp_path / "set.jsonl", written)
    assert list(read_examples(tmp_path / "set.jsonl")) == written


def test_a_file_saved_by_hand_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "set.jsonl"
    path.write_bytes(f"\ufeff\r\n  {STORED.replace('zh', 'ZH')} \r\n\r\n".encode())
    (only,) = read_examples(path)
    assert only.model_dump_json() == UPGRADED


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "press the button"}, "is no action"),
        ({"stage": "simple"}, "stage"),
        ({"anwser": "x"}, "did you mean 'answer'"),
        ({"observation": {"task": "x"}}, "'html' is missing"),
        ({"version": 3}, "Upgrade"),
    ],
)
def test_a_bad_line_is_reported_by_file_and_line(tmp_path, change, message):
    path = tmp_path / "set.jsonl"
    path.write_text(f"{STORED}\n\n{json.dumps(json.loads(STORED) | change)}\n", encoding="utf-8")
    with pytest.raises(ConfigError, match=rf"set\.jsonl, line 3: .*{message}"):
        list(read_examples(path))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def broken():
        yield example(task="new")
        raise OSError

    write_examples(tmp_path / "set.jsonl", [example()])
    with pytest.raises(OSError):
        write_examples(tmp_path / "set.jsonl", broken())
    assert list(read_examples(tmp_path / "set.jsonl")) == [example()]
    assert [path.name for path in tmp_path.iterdir()] == ["set.jsonl"]


def test_datasets_loads_a_set_whose_first_rows_leave_fields_empty(tmp_path):
    datasets = pytest.importorskip("datasets")
    plain = [example(f"Question {n}", "Prose.", stage="recognition") for n in range(200)]
    full = example(intent="Why.", trace="t", step=3, location=Location(seed=10**6, setup="a\nb"))
    write_examples(tmp_path / "set.jsonl", [*plain, full])
    rows = datasets.Dataset.from_json(
        str(tmp_path / "set.jsonl"), cache_dir=str(tmp_path), chunksize=4096
    )
    assert rows[200] == full.model_dump()


def test_varied_ids_still_name_the_same_elements():
    original = example(
        html=HTML.replace("Help", "Help &#91;B] click('B')"),
        history="click('Z') #Error: No element 'Z'.\n"
        "type_string('A', 'B', False) #HTML Segment: <input[A]| Customer>",
    )
    answers = set()
    for seed in range(30):
        varied = vary_ids(original, seed)
        texts = {node.id: node.text for node in parse(varied.observation["html"]).walk() if node.id}
        field = next(name for name, text in texts.items() if text == "Customer")
        lost, typed = varied.observation["history"].split("\n")
        assert texts[varied.action.element_id] == "Go"
        assert "Help [B] click('B')" in texts.values()
        assert (
            typed == f"type_string('{field}', 'B', False) #HTML Segment: <input[{field}]| Customer>"
        )
        assert lost.split("'")[1] == lost.split("'")[3] not in texts
        assert fingerprint(varied) == fingerprint(original)
        answers.add(varied.answer)
    assert len(answers) > 15


def test_another_target_or_history_is_no_duplicate():
    others = [example(answer="click('C')"), example(history="scroll_page('down')"), example("Go!")]
    assert len({fingerprint(one) for one in [example(), *others]}) == 4


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Open 北京 in the map of the city", "en"),
        ("用 apt-get install 安装软件包", "zh"),
        ("", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
