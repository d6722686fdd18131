import random

import pytest
from support.examples import example, page, write

from awg_agents.data.synthesis.operations import (
    ACTION_NAMES,
    DEFAULT_FREQUENCIES,
    group_sizes,
    read_frequencies,
)
from awg_agents.data.synthesis.rules import find_target, operations_on
from awg_env.errors import ConfigError


def offered(html, name, **fields):
    found = operations_on(page(html, **fields), None, random.Random(0))
    return {op.action: op for op in found if op.action.startswith(name)}


def test_ambiguous_nameless_and_disabled_targets_are_dropped():
    html = (
        "< <a[A]| Edit> <button[B]| edit!> <a[C]| ¶> <a[D]| > <button[E]| disabled; Save> "
        "<a[F]| A title that was cut…> <a[G]| 12> <a[H]| History> >"
    )
    assert list(offered(html, "click")) == ["click('H')"]


def test_a_target_that_gained_a_twin_is_no_longer_found():
    (operation,) = offered("<a[A]| Help>", "click").values()
    assert find_target(operation, "< <a[A]| Home> <a[B]| Help> >").id == "B"
    assert find_target(operation, "< <a[A]| Help> <a[B]| Help> >") is None


def test_the_task_says_what_the_click_does_to_a_box():
    html = (
        "< <input[A]| type=checkbox checked; News> <input[B]| type=checkbox; Offers> "
        "<input[C]| type=radio checked; Post> >"
    )
    wordings = {action: op.wording for action, op in offered(html, "click").items()}
    assert wordings == {"click('A')": "click.checked", "click('B')": "click.checkbox"}


def test_a_live_site_is_not_changed_and_not_left():
    html = "< <button[A]| Delete account> <a[B]| Partner> <a[C]| Help> <input[D]| Comment> >"
    assert list(offered(html, "click", off_limits="B")) == ["click('C')"]
    assert all(action.endswith("False)") for action in offered(html, "type_string"))
    assert set(offered(html, "click", folder="saved", off_limits="B")) == {
        "click('A')",
        "click('C')",
    }


def test_select_never_picks_the_current_or_a_repeated_option():
    html = '<select[A]| value="S"; Size <option| S> <option| M> <option| L> <option| L> >'
    assert list(offered(html, "select")) == ["select('A', 'M')"]


@pytest.mark.parametrize(
    ("position", "directions"),
    [("0 / 1.0", []), ("0 / 3.0", ["down"]), ("1 / 3.0", ["up", "down"]), ("2 / 3.0", ["up"])],
)
def test_scrolling_needs_room(position, directions):
    expected = [f"scroll_page('{direction}')" for direction in directions]
    assert list(offered("<p| Text>", "scroll", position=position)) == expected


def test_every_action_has_a_group_and_the_groups_add_up():
    assert sum(DEFAULT_FREQUENCIES.values()) == pytest.approx(1)
    for count in (10, 11, 37, 1000):
        sizes = group_sizes(count, DEFAULT_FREQUENCIES)
        assert sum(sizes.values()) == count and all(sizes[name] for name in ACTION_NAMES)


def test_frequencies_are_typed_or_counted_from_traces(tmp_path):
    assert group_sizes(8, read_frequencies("Click = 3, select=1")) == {"click": 6, "select": 2}
    steps = [example(trace="t"), example(trace="t", answer="finish()"), example(stage="operation")]
    assert read_frequencies(str(write(tmp_path / "t.jsonl", steps))) == {"click": 1, "finish": 1}
    with pytest.raises(ConfigError, match="Did you mean 'scroll_page'"):
        group_sizes(8, read_frequencies("scroll=1"))
