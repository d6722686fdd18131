import pytest

from awg_env.actions import parse_action
from awg_env.tasks.base import Attempt, Ending
from awg_env.tasks.webarena import scoring, task
from awg_env.tasks.webarena.scoring import post_url


@pytest.mark.parametrize(
    ("answer", "reference", "passes"),
    [
        ("  YES ", "Yes", True),
        ("\"'yes'\"", "yes", True),
        ('"\'"yes"\'"', "yes", False),
        ("' yes '", "yes", True),
        ("yes", "' yes '", False),
        ("'yes\"", "yes", False),
        ("yes.", "yes", False),
    ],
)
def test_the_answer_is_cleaned_twice_and_the_reference_once(answer, reference, passes):
    assert scoring.answer_equals(answer, reference) is passes


@pytest.mark.parametrize(
    ("answer", "references", "passes"),
    [
        ("$0", ["0"], True),
        ("(0)", ["0"], True),
        ("There are 0.", ["0"], True),
        ("The count is 0. 12 pages were read.", ["0"], True),
        ("The count is 0. That is all.", ["0"], False),
        ("$0.00", ["0"], False),
        ("10", ["0"], False),
        ("0/5", ["0"], False),
        ("10 and 2", ["0", "2"], True),
        ("160", ["16"], True),
        ("914 km", ["914km"], False),
        ("65", ["65 |OR| 3"], False),
        ("65 |or| 3", ["65 |OR| 3"], True),
        ("Ann", ["ann", "bob"], False),
    ],
)
def test_must_include_keeps_the_official_quirks(answer, references, passes):
    assert scoring.answer_includes(answer, references) is passes


def test_page_content_is_cleaned_once_and_has_alternatives_but_no_tokens():
    assert scoring.content_equals("'Yes'", "yes")
    assert not scoring.content_equals("\"'Yes'\"", "yes")
    assert scoring.content_includes("10 apples", ["0"])
    assert scoring.content_includes("3 apples", ["65 |OR| 3", "Apples"])
    assert not scoring.content_includes("3 pears", ["65 |OR| 3", "Apples"])


@pytest.mark.parametrize(
    ("url", "reference", "passes"),
    [
        ("https://h:1/a/?x=1#top", "http://h:1/a/", True),
        ("http://h:1/viewedxyz", "http://h:1/viewed", True),
        ("http://h:1/A", "http://h:1/a", False),
        ("http://h:2/a", "http://h:1/a", False),
        ("http://h/a?q=x", "http://h/a/?q=x", False),
        ("http://h/a?q=x%20y&page=2", "http://h/a?q=x+y&blank=", True),
        ("http://h/a?q=xy", "http://h/a?q=x", False),
        ("http://h/a?l=2", "http://h/a?l=1&l=2", True),
        ("http://h/a?q=2", "http://h/a?q=1 |OR| http://h/b?q=2", True),
        ("http://h/a?q=1", "http://h/a?q=1 |OR| http://h/b?r=2", False),
        ("about:blank", "http://h/a", False),
    ],
)
def test_url_match(url, reference, passes):
    assert scoring.url_matches(url, reference) is passes


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://h:9/f/nyc/12/title/comment/3?x=1", "http://h:9/f/nyc/12/"),
        ("http://h:9/f/nyc", "http://h:9/f/nyc"),
        ("http://h:9/user/ann/comments", "http://h:9/user/ann/comments"),
    ],
)
def test_post_url(url, expected):
    assert post_url(url) == expected


CLICK, SCROLL, TYPE = "click('A')", "scroll_page('down')", "type_string('B', '{}', False)"


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ([None, None, None], "unparsable_actions"),
        ([None, None, CLICK, None], None),
        ([CLICK, CLICK], None),
        ([CLICK, CLICK, CLICK], "repeated_action"),
        ([CLICK, CLICK, "click('B')"], None),
        ([CLICK, CLICK, "hover('A')"], None),
        ([SCROLL, SCROLL, SCROLL], "repeated_action"),
        ([SCROLL, SCROLL, "scroll_page('up')"], None),
        ([TYPE.format(1), CLICK, TYPE.format(2), SCROLL, TYPE.format(3)], "repeated_typing"),
        ([TYPE.format(1), TYPE.format(1), "type_string('C', '1', False)"], None),
    ],
)
def test_forced_stops(texts, reason):
    attempts = [Attempt(text or "?", text and parse_action(text)) for text in texts]
    assert task.forced_stop(attempts) == reason


def test_a_stopped_episode_answers_with_its_reason():
    assert task.final_answer(Ending("max_steps", steps=30)) == "Early stop: Reach max steps 30"
    assert task.final_answer(Ending("repeated_action")) == "Early stop: Same action for 3 times"
    assert task.final_answer(Ending("finish")) == ""
