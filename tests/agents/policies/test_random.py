import numpy as np

from awg_agents.policies import PolicyOptions, load_policy
from awg_env.actions import ClickAt, Finish

OBSERVATION = {
    "task": "Enter Ada",
    "html": '<div| <input[A]| Name> <input[B]| type=checkbox; Agree> <select[C]| value="x"; '
    "<option| x> <option| y> > >",
}


def choices(*episode):
    policy = load_policy("random").for_episode(*episode)
    return [str(policy(OBSERVATION)) for _ in range(100)]


def test_each_element_is_operated_in_the_way_that_suits_it():
    assert set(choices("task", 0)) == {
        "type_string('A', 'Enter', False)",
        "type_string('A', 'Ada', False)",
        "click('B')",
        "select('C', 'x')",
        "select('C', 'y')",
        "scroll_page('up')",
        "scroll_page('down')",
    }


def test_the_episode_fixes_the_choices():
    assert choices("task", 0) == choices("task", 0)
    for other in [("task", 1), ("other", 0), ("task", 0, 1)]:
        assert choices(*other) != choices("task", 0)


def test_it_finishes_when_nothing_can_be_operated():
    assert isinstance(load_policy("random")({"task": "t", "html": "<p| Text>"}), Finish)


def test_in_pixels_it_clicks_all_over_the_screenshot():
    policy = load_policy("random", PolicyOptions(action_set="pixels")).for_episode("task", 0)
    seen = OBSERVATION | {"screenshot": np.zeros((2, 3, 3), np.uint8)}
    assert {policy(seen) for _ in range(200)} == {ClickAt(x, y) for x in range(3) for y in range(2)}
