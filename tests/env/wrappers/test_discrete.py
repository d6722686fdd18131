import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from awg_env.errors import ConfigError
from awg_env.observation.view import PageView
from awg_env.wrappers import DiscreteActions, TrainingSeeds
from awg_env.wrappers.encoding import Encoder, PageFeatures


def encode(task, html, history="None", position="0 / 1.0", elements=8, phrases=16):
    observation = {"task": task, "html": html, "history": history, "position": position}
    encoder = Encoder(elements, phrases)
    page = encoder.encode(observation | {"error": ""})
    assert page.arrays in encoder.observation_space
    assert list(np.flatnonzero(page.mask)) == sorted(page.actions)
    return page


def calls(page):
    return [str(action) for action in page.actions.values()]


def column(page, name, rows):
    names = list(PageFeatures(PageView({"html": "<a[A]| x>"}), 1, 1).of_element(0))
    return page.arrays["elements"][:rows, names.index(name)].tolist()


def test_the_mask_allows_what_each_element_can_do():
    html = (
        "< <input[A]| City> <select[B]| <option| Oslo> <option| El Paso> > "
        "<button[C]| disabled; Go> <input[D]| type=checkbox; Fast> <input[E]| readonly;> >"
    )
    assert calls(encode('"New York", El Paso', html, position="0 / 2.0", phrases=3)) == [
        "click('A')",
        "type_string('A', 'New York', False)",
        "type_string('A', 'El Paso', False)",
        "type_string('A', 'New', False)",
        "click('B')",
        "select('B', 'El Paso')",
        "click('D')",
        "click('E')",
        "scroll_page('down')",
        "finish()",
    ]


def test_features_tie_elements_to_the_task_and_the_history():
    html = "< <button[A]| ok> <button[B]| Ok> <button[C]| o> <a[D]| the end> >"
    page = encode('Click the "Ok" button.', html, "click('C') #HTML Segment: <button[C]| o>")
    assert column(page, "label_is_quoted", 4) == [0, 1, 0, 0]
    assert column(page, "label_in_task_in_any_case", 4) == [1, 1, 0, 0]
    assert column(page, "share_of_label_in_task", 4) == [1, 1, 0, 0.5]
    assert column(page, "operated_last", 4) == [0, 0, 1, 0]
    assert column(page, "present", 6) == [1, 1, 1, 1, 0, 0]


def test_a_field_is_paired_with_the_phrase_that_follows_its_label():
    html = "< <label| Town> <input[A]| > <label| Name> <input[B]| > >"
    pairs = encode('Give the name "Ann" and the town "Oslo".', html).arrays["pairs"]
    assert pairs[:2, :2, 0].tolist() == [[0, 1], [1, 0]]


def test_pages_that_are_empty_or_too_full_still_encode():
    assert calls(encode("", "")) == ["finish()"]
    links = " ".join(f"<a[{letter}]| x>" for letter in "ABCDEF")
    assert calls(encode("x", links, elements=2)) == ["click('A')", "click('B')", "finish()"]
    with pytest.raises(ConfigError, match="max_elements is 0"):
        Encoder(0, 4)


@pytest.fixture
def env():
    with gym.make("AutoWeb-MiniWoB-v0", task="enter-text") as made:
        yield made


def test_indices_solve_a_real_page(env):
    wrapped = DiscreteActions(env, max_elements=4, max_phrases=3)
    wrapped.reset(seed=0)
    masked = int(np.flatnonzero(~wrapped.action_masks())[0])
    assert not wrapped.step(masked)[2]
    assert wrapped.step(1)[4]["action"].startswith("type_string('A'")
    _, reward, terminated, _, info = wrapped.step(4)
    assert (reward, terminated, info["action"]) == (1, True, "click('B')")


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_gymnasium_accepts_the_wrappers(env):
    check_env(DiscreteActions(TrainingSeeds(env)), skip_render_check=True)


def test_training_seeds_repeat_and_avoid_evaluation(env):
    wrapped = TrainingSeeds(env)
    seeds = [wrapped.reset(seed=seed)[1]["seed"] for seed in (0, None, 0, None)]
    assert seeds[:2] == seeds[2:]
    assert seeds[0] != seeds[1]
    assert min(seeds) >= 1_000_000


def test_the_wrappers_need_no_torch():
    code = "import sys, awg_env.wrappers; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_what_a_field_holds_cannot_be_entered_again():
    page = encode('"Ann" "Bo"', '<input[A]| value="Ann";>', phrases=2)
    assert calls(page) == ["click('A')", "type_string('A', 'Bo', False)", "finish()"]


def test_training_seeds_never_reach_a_test_task():
    with TrainingSeeds(gym.make("AutoWeb-MiniWoB-v0", task=["click-test", "click-button"])) as env:
        env.unwrapped.suite.split_of = {"click-test": "test"}.get
        assert {env.reset(seed=seed)[1]["task_id"] for seed in range(8)} == {"click-button"}
        with pytest.raises(ConfigError, match="is a test task"):
            env.reset(options={"task": "click-test"})


def test_pixel_actions_are_refused():
    with pytest.raises(ConfigError, match="by their ids"):
        DiscreteActions(gym.make("AutoWeb-MiniWoB-v0", action_set="pixels"))
