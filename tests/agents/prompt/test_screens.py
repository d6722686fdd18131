"""The prompts that show the screen in the place of the page."""

import pytest
from PIL import Image

from awg_agents.prompt import PromptRecord, build_prompt
from awg_env.actions import ACTION_SETS, ClickAt, TypeText
from awg_env.chat import images_in, parts_of
from awg_env.errors import ConfigError
from awg_env.settings import Settings

SEEN = {
    "task": "Buy a kettle.",
    "html": "<button[A]| Checkout>",
    "position": "1 / 3.0",
    "history": "click_at(10, 20)\ntype_text('kettle')",
    "tabs": "1. Shop <-- current tab",
    "url": "http://shop.test/",
    "error": "",
}
OLD, NOW = (Image.new("RGB", (160, 210), colour) for colour in ("red", "blue"))


def text_of(messages):
    return "\n".join(part.get("text", "") for message in messages for part in parts_of(message))


def test_the_full_form_has_the_screen_and_no_page_text():
    messages = build_prompt(SEEN, action_set="pixels", screenshots=[OLD, NOW])
    text = text_of(messages)
    assert images_in(messages) == [NOW] and "160 pixels wide and 210 high" in text
    assert all(SEEN[name] in text for name in ("task", "history", "tabs", "url"))
    assert all(kind.signature() in text for kind in ACTION_SETS["pixels"])
    assert not any(words in text for words in ("Checkout", "element_id", "type_string", "an id"))


def test_the_compact_form_is_the_task_the_screen_and_what_was_done():
    record = PromptRecord(action_set="pixels", show_url=False)
    system, user = record.build(SEEN, len, None, screenshots=[NOW])
    assert system["content"] == "Browse"
    assert [part[part["type"]] for part in user["content"]] == [
        "Buy a kettle.",
        NOW,
        "#Done: click_at 10 20\ntype_text 'kettle'",
    ]


def test_a_template_is_followed_by_the_screen():
    record = PromptRecord(action_set="pixels", template="{{ task }}")
    (user,) = record.build(SEEN, len, None, screenshots=[NOW])
    assert [part[part["type"]] for part in user["content"]] == ["Buy a kettle.", NOW]


def test_the_pixels_prompt_needs_a_screenshot():
    with pytest.raises(ConfigError, match="has no screenshot"):
        build_prompt(SEEN, action_set="pixels")


def test_a_checkpoint_keeps_the_screen_that_it_was_trained_on():
    played = Settings(max_steps=1, viewport=(160, 210), action_set="pixels")
    record = PromptRecord().telling_of(played).as_played(False, played)
    stored = PromptRecord.model_validate_json(record.model_dump_json())
    assert stored.screenshots == 1
    assert stored.env_arguments() == {"action_set": "pixels", "viewport": [160, 210]}


HISTORY = """click_at(16, 21) #Memory: Open it.
click_at(80, 105) #Memory: Search.
type_text('kettle') #Note: A download began. #Same step
(no action) #Error: No action found."""


def test_a_dialect_has_a_turn_for_each_recent_screen_in_its_own_coordinates():
    record = PromptRecord(dialect="qwen3-vl")
    chat = record.build(SEEN | {"history": HISTORY}, len, None, screenshots=[OLD, OLD, NOW])
    system, opening, batch, result, lost, now = (text_of([message]) for message in chat)
    assert [message["role"] for message in chat[1:]] == ["user", "assistant"] * 2 + ["user"]
    assert [image.size for image in images_in(chat)] == [record.shown(NOW).size] * 3
    assert '"name": "computer_use"' in system and "Checkout" not in text_of(chat)
    assert "[100, 100]" in opening and "Open it." in opening and "Search." not in opening
    assert batch == record.completion([ClickAt(80, 105), TypeText("kettle")], NOW.size, "Search.")
    assert "A download began." in result and lost == "(no action)"
    assert all(words in now for words in ("No action found.", SEEN["url"], SEEN["tabs"]))


def test_old_screenshots_are_the_first_to_go():
    def count(chat):
        return 1000 * len(images_in(chat))

    record = PromptRecord(dialect="ui-tars")
    chat = record.build(SEEN | {"history": HISTORY}, count, 2500, screenshots=[OLD, OLD, OLD, NOW])
    assert images_in(chat) == [record.shown(OLD), record.shown(NOW)]
    assert "click(point='<point>126 168</point>') #Memory: Search." in text_of(chat[1:2])


def test_a_models_original_prompt_can_take_the_place_of_ours():
    record = PromptRecord(dialect="ui-tars", template="You are a GUI agent. {{ task }}")
    chat = record.build(SEEN, len, None, screenshots=[OLD, NOW])
    assert [message["role"] for message in chat] == ["user", "assistant", "user"]
    assert parts_of(chat[0])[0]["text"] == "You are a GUI agent. Buy a kettle."
