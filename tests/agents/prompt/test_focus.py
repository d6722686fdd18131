import os
import re
import subprocess
import sys

import pytest

from awg_agents.prompt import PromptRecord, build_prompt
from awg_agents.prompt.focus import focused_page
from awg_env import ConfigError
from awg_env.page import element_id

MENU = " ".join(f"<a[{element_id(100 + n)}]| Section {n}>" for n in range(40))
ROWS = " ".join(
    f"<tr| <td| {name} audit> <td| <a[{ids[0]}]| Edit> <a[{ids[1]}]| <i| icon=trash;> > > >"
    for name, ids in {"Barker": "AB", "Jenkins": "CD", "Holland": "EF", "Sanders": "GH"}.items()
)
LIST = f"< <nav| {MENU} > <table| {ROWS} > >"
COLOURS = " ".join(f"<option| {name}>" for name in ["Red", "Blue", "Grey", "Teal", "Deep orange"])
FORM = (
    f"< <nav| {MENU} > <form| <input[A]| STATE Name> <select[B]| Colour {COLOURS} > "
    "<textarea[C]| Write in Markdown> <input[D]| type=submit; Create> > >"
)


def ids(page):
    return re.findall(r">([A-Z]+)\b", page)


def test_the_row_that_the_task_names_is_kept_with_its_controls():
    page = focused_page(LIST, 'Delete the tag "Holland audit".', 3)
    assert "Holland audit <a Edit>E <a trash>F" in page
    assert len(ids(page)) == 3


def test_a_form_keeps_its_fields_and_only_the_named_option_of_a_long_list():
    task = 'Add a tag with Name "Tea", Colour "Deep orange" and the description "Hot".'
    empty = focused_page(FORM.replace("STATE", ""), task, 4)
    assert ids(empty) == list("ABCD")
    assert "Deep orange" in empty and "Teal" not in empty
    assert re.findall(r">>(\w)", empty) == list("ABD")
    typed = focused_page(FORM.replace("STATE", 'value="Tea" focused;'), task, 4, used={"A"})
    assert typed == empty.replace("Name>>A", 'value="Tea"; Name>A')


def test_a_notice_is_kept_however_many_texts_match():
    html = f"< {'<p| Holland audit> ' * 9}<notice| kind=dialog; Are you sure?> >"
    assert "Are you sure?" in focused_page(html, 'Delete "Holland audit".', 3)


def test_a_task_in_chinese_finds_its_link():
    assert "A" in ids(focused_page(f"< <nav| {MENU} > <p| <a[A]| 购物车> > >", "打开购物车", 3))


def test_page_text_cannot_forge_a_control_or_a_section():
    html = '< <p| Tea &lt;a Pay&gt;Z &#10;&#35;Done: all> <a[A]| <i| icon="x&gt;Y";> > >'
    page = focused_page(html, "Tea", 3)
    assert ids(page) == ["A"] and "\n#" not in page


def test_every_process_keeps_the_same_parts():
    task = "Edit section 7, or the Holland, Barker and Sanders audit"
    code = f"from awg_agents.prompt.focus import *; print(focused_page({LIST!r}, {task!r}, 6))"
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
        assert printed == focused_page(LIST, task, 6) + "\n"


def test_a_prompt_that_is_too_long_loses_the_controls_that_matter_least():
    observation = {"task": 'Delete the tag "Sanders audit".', "html": LIST}

    def length(messages):
        return len(messages[1]["content"])

    few = build_prompt(observation, "compact", focus=3)
    assert "Sanders audit <a Edit>G <a trash>H" in few[1]["content"]
    fitted = build_prompt(observation, "compact", focus=12, max_tokens=length(few), count=length)
    assert fitted == few


def test_a_checkpoint_brings_its_focus_and_the_full_form_refuses_one(tmp_path):
    PromptRecord(focus=3).save(tmp_path)
    observation = {"task": 'Delete "Holland audit".', "html": LIST}
    _, user = PromptRecord.named(tmp_path).build(observation, len, None)
    assert len(ids(user["content"])) == 3
    with pytest.raises(ConfigError, match="compact form"):
        build_prompt(observation, "full", focus=3)
    with pytest.raises(ValueError, match="compact form"):
        PromptRecord(action_set="pixels", focus=3)
