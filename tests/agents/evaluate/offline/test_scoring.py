import pytest

from awg_agents.evaluate.offline.scoring import judge, released_scores

TYPING = "type_string('A', 'red shoes', False)"


@pytest.mark.parametrize(
    ("reply", "gold", "success", "exact"),
    [
        ('# It submits the form.\nclick(element_id="B")', "click('B')", True, True),
        ("click('C')", "click('B')", False, False),
        ("hover('B')", "click('B')", False, False),
        ("type_string('A', 'blue shoes', False)", TYPING, False, False),
        ("type_string('B', 'red shoes', False)", TYPING, False, False),
        ("type_string('A', ' Red  shoes', True)", TYPING, True, False),
        ("select('A', 'One')", "select('A', 'Two')", False, False),
        ("scroll_page('up')", "scroll_page('down')", False, False),
        ("switch_tab(1)", "switch_tab(2)", False, False),
        ("jump_to('http://a.test', False)", "jump_to('http://b.test', False)", False, False),
        ("finish('In other words')", "finish('Two lines,\nraw')", True, False),
        ("finish('Two lines,\\nraw')", "finish('Two lines,\nraw')", True, True),
        ("I give up", "finish()", False, False),
        ("", "", False, False),
    ],
)
def test_strict_success(reply, gold, success, exact):
    verdict = judge(reply, [gold])
    assert (verdict.success, verdict.exact) == (success, exact)


def test_any_acceptable_action_succeeds():
    assert judge("click('C') # or B", ["click('B')", "click('C')"]).success


def test_an_operation_scores_with_a_wrong_element_only_if_a_right_one_was_on_offer():
    verdict = judge("type_string('A', 'New')", ["type_string('B', 'New York', False)"])
    assert (verdict.element, verdict.operation_f1) == (False, 0.8)
    assert judge("type_string('A', 'New')", []).operation_f1 == 0


@pytest.mark.parametrize(
    ("predict", "gold", "scores"),
    [
        ("Q: x\n\nA: click('B') # (why)", "click('B')", {"type": 1, "label": 1, "all": 1}),
        ("hover('B')", "click('B')", {"type": 0, "label": 1, "all": 0}),
        ("I would click('B')", "click('B')", {"type": 0, "label": 0, "all": 0}),
        ("type_string('A', 'hats', False)", TYPING, {"type": 1, "label": 1, "all": 1}),
        ("type_string('A', 'red')", TYPING, {"type": 1, "label": 1, "all": 1, "param": 2 / 3}),
        ("type_string('A', '')", TYPING, {"type": 1, "label": 1, "all": 1}),
        ("scroll_page('up')", "scroll_page('down')", {"type": 1}),
        ("finish('北京大学')", "finish('我爱北京大学')", {"type": 1, "param": 0.5}),
        ("click(B)", "click('B')", {}),
        ("click(element_id='B')", "click('B')", {}),
        ("finish()", "click('B')", {}),
        ("click('B')", "finish()", {}),
        ("click('B')", "finish('Two lines,\nraw')", {}),
    ],
)
def test_the_released_figures_leave_out_what_the_released_scorer_does(predict, gold, scores):
    assert released_scores(predict, [gold]) == pytest.approx(scores)


def test_a_prediction_is_never_executed(tmp_path):
    marker = tmp_path / "ran"
    assert released_scores(f"click(open({str(marker)!r}, 'w'))", ["click('B')"]) == {}
    assert not marker.exists()
