"""The `pixels` actions."""

import pytest

from awg_env import ActionError
from awg_env.actions import ACTION_SETS, Click, parse_action

STYLE = "<style>body { margin: 0 } .at { position: absolute; width: 100px; height: 30px }</style>"
FORM = f"""{STYLE}<form onsubmit="did(['sent', a.value, b.value]); return false">
<input id=a class=at value=old><input id=b type=password class=at style="top: 40px">
<textarea class=at style="top: 80px" oninput="did(JSON.stringify(value))"></textarea>
<input class=at style="top: 120px" readonly><button class=at style="top: 160px">Send</button>"""


def test_no_action_takes_an_id_and_a_slip_is_answered_within_the_set():
    assert not any("element_id" in kind.signature() for kind in ACTION_SETS["pixels"])
    with pytest.raises(ActionError, match=r"Write click_at\(x"):
        parse_action("click(10, 20)", "pixels")
    with pytest.raises(ActionError, match=r"Write type_string"):
        parse_action("type_text('A', 'x')", "full")
    assert parse_action("type_text('x')\nclick('A')", "full") == Click("A")


def test_the_mouse_sends_what_a_real_one_does(visit):
    page = visit(
        f"""{STYLE}<div style="height: 200px"></div><script>
        for (const type of ["click", "dblclick", "contextmenu", "mouseover"]) addEventListener(type,
          (e) => did([type, e.clientX, e.detail, e.shiftKey, e.isTrusted]))</script>""",
        action_set="pixels",
    )
    assert page.obs["screenshot"].shape == (720, 1280, 3)
    for action, effect in {
        "hover_at(5, 300)": "mouseover,5,0,false,true",
        "double_click_at(10, 20)": "dblclick,10,2,false,true",
        "click_at(10, 20)": "click,10,3,false,true",
        "right_click_at(30, 20)": "contextmenu,30,0,false,true",
        "press_key('shift')": "contextmenu,30,0,false,true",
        "click_at(40, 20)": "click,40,1,true,true",
        "click_at(50, 20)": "click,50,1,false,true",
    }.items():
        page.do(action)
        assert page.effect == effect
    for action in ("hover_at(1280, 0)", "drag_to(1, 1, 1, -1)", "scroll_at(0, 720, 0, 10)"):
        assert "off the screen" in page.step(action)


def test_the_wheel_and_a_drag_act_at_their_points(visit):
    page = visit(
        f"""{STYLE}<div class=at style="height: 90px; overflow: auto"
          onscroll="did([scrollLeft, scrollTop])"><p style="width: 900px; height: 900px"></div>
        <p class=at style="left: 200px" draggable=true>Card
        <p class=at style="left: 400px" ondragover="return false" ondrop="did('dropped')">Bin""",
        action_set="pixels",
    )
    page.do("scroll_at(20, 20, 30, 200)")
    assert page.effect == "30,200"
    page.do("scroll_at(20, 20, 0, -50)")
    assert page.effect == "30,150"
    page.do("drag_to(210, 25, 420, 25)")
    assert page.effect == "dropped"


def test_text_goes_to_the_focus_or_is_an_error(visit):
    page = visit(FORM, action_set="pixels")
    assert "No field has the focus" in page.step("type_text('lost')")
    page.do("click_at(90, 135)")
    assert "read-only" in page.step("type_text('lost')")
    page.do("click_at(90, 95)")
    page.do("type_text('one\\r\\ntwo')")
    assert page.effect == '"one\\ntwo"'
    page.do("click_at(90, 15)")
    page.do("type_text(' £北🙂\\n')")
    assert page.effect == "sent,old £北🙂,"
    page.do("press_key('ctrl+a')")
    page.do("type_text('ann\\thunter22\\n')")
    assert page.info["typed_password"] and "hunter22" not in str(page.obs)
    assert page.effect.endswith("," + "*" * 8)


def test_text_reaches_a_field_in_a_frame(visit):
    page = visit(f"{STYLE}<iframe src=/form></iframe>", {"/form": FORM}, action_set="pixels")
    page.do("click_at(250, 20)")
    assert "No field has the focus" in page.step("type_text('lost')")
    page.do("click_at(90, 15)")
    page.do("type_text('er\\n')")
    assert page.effect == "sent,older,"


def test_a_file_is_chosen_once_the_page_asks(visit, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Hello")
    page = visit(
        f'{STYLE}<input type=file class=at onchange="did(files[0].name)">',
        action_set="pixels",
        files=path,
    )
    assert "No file chooser" in page.step("choose_file('notes.txt')")
    page.do("click_at(20, 10)")
    assert "The files are: notes.txt" in page.step("choose_file('other.txt')")
    page.do("choose_file('notes.txt')")
    assert page.effect == "notes.txt"
