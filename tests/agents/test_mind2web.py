import json

import pytest
from support.offline_data import action, booking, task, write_json

from awg_agents.mind2web import RecordedTask, convert_task, read_tasks
from awg_env.errors import ConfigError
from awg_env.page import parse


def convert(record, **options):
    return list(convert_task(RecordedTask.model_validate(record), **options))


def long_list(right, ranks=None):
    links = "".join(f'<li><a backend_node_id="{n}">Item {n}</a></li>' for n in range(400))
    html = f"<html><body><ul>{links}</ul></body></html>"
    step = action("CLICK", [right], html=html, tags=dict.fromkeys(range(400), "a"))
    for candidate in step["pos_candidates"] + step["neg_candidates"] if ranks else ():
        candidate["rank"] = ranks(int(candidate["backend_node_id"]))
    return task("list", step)


def test_a_task_becomes_observations_with_their_history():
    typing, choosing, clicking = convert(booking())
    assert typing.observation["html"] == (
        '< <a[A]| Home> < <input[B]| value="Oslo"; City> '
        "<select[C]| <option| selected; One way> <option| Return> > <button[D]| Find & book> > >"
    )
    assert [str(step.gold[0]) for step in (typing, choosing, clicking)] == [
        "type_string('B', 'New York', False)",
        "select('C', 'Return')",
        "click('D')",
    ]
    assert typing.observation["history"] == "None"
    assert choosing.observation["history"] == (
        """type_string('B', 'New York', False) #HTML Segment: <input[B]| value="Oslo"; City>"""
    )


def test_a_step_without_a_right_element_is_kept_and_stays_in_the_history():
    lost, after = convert(task("t", action("CLICK", []), action("CLICK", [3, 14])))
    assert lost.gold == ()
    assert "Old offer" in after.observation["history"]
    assert [str(gold) for gold in after.gold] == ["click('A')", "click('D')"]


def test_a_large_page_is_pruned_to_candidates_whose_ids_give_nothing_away():
    gold_ids = set()
    for right in (3, 150, 399):
        (step,) = convert(long_list(right), candidates=20)
        offered = {n.id: n.text for n in parse(step.observation["html"]).walk() if n.id}
        numbers = [int(text.split()[1]) for text in offered.values()]
        assert len(numbers) == 20
        assert numbers == sorted(numbers)
        assert offered[step.gold[0].element_id] == f"Item {right}"
        assert [step] == convert(long_list(right), candidates=20)
        gold_ids.add(step.gold[0].element_id)
    assert len(gold_ids) == 3


def test_ranks_choose_the_candidates_even_if_that_loses_the_right_one():
    (kept,) = convert(long_list(9, ranks=lambda n: n), candidates=10)
    (lost,) = convert(long_list(10, ranks=lambda n: n), candidates=10)
    assert kept.observation == lost.observation
    assert (kept.ranked, len(kept.gold), len(lost.gold)) == (True, 1, 0)


def test_the_page_keeps_to_its_budget_and_gold_is_only_what_it_shows():
    (step,) = convert(long_list(399), max_html_chars=300)
    assert len(step.observation["html"]) <= 300
    assert step.gold == ()


@pytest.mark.parametrize(
    "html",
    [
        '<p>Fish & chips<br><button backend_node_id="1">Go</button>',
        "<div>" * 600 + '<button backend_node_id="1">Go</button>' + "</div>" * 600,
    ],
    ids=["not XML", "deep"],
)
def test_awkward_pages(html):
    (step,) = convert(task("t", action("CLICK", [1], html=html, tags={1: "button"})))
    assert "<button[A]| Go>" in step.observation["html"]


def test_an_empty_page_is_a_step_that_cannot_be_answered():
    assert convert(task("t", action("CLICK", [3], html="")))[0].gold == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("lines", [False, True])
def test_shards_read_alike_however_they_were_saved(tmp_path, encoding, lines):
    tasks = [booking("去北京"), booking("b")]
    text = (
        "\r\n\r\n".join(map(json.dumps, tasks)) if lines else json.dumps(tasks, ensure_ascii=False)
    )
    (tmp_path / "shard.json").write_text(f"\r\n{text}\r\n", encoding=encoding)
    assert list(read_tasks(tmp_path / "shard.json")) == [RecordedTask(**record) for record in tasks]


def test_tasks_arrive_before_the_rest_of_the_shard_is_read(tmp_path):
    shard = write_json(tmp_path / "shard.json", [booking(str(n)) for n in range(40)])
    shard.write_bytes(shard.read_bytes()[:-500])
    tasks = read_tasks(shard)
    assert next(tasks).annotation_id == "0"
    with pytest.raises(ConfigError, match=r"shard\.json is not valid JSON after record 39"):
        list(tasks)


def test_a_faulty_task_is_named(tmp_path):
    shard = write_json(tmp_path / "shard.json", [booking(), task("t", action("DRAG", [3]))])
    with pytest.raises(ConfigError, match=r"task 2: actions\.0\.operation\.op.*DRAG"):
        list(read_tasks(shard))
