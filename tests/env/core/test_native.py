"""The browser's own controls are drawn, and can be operated where they are drawn."""

import gymnasium as gym
import numpy as np
import pytest

from awg_env.page import parse

STYLE = "<style>body { margin: 0 } .at { position: absolute; width: 200px; height: 24px }</style>"
LOG = """<script>heard = [];
for (const type of ["input", "change", "keydown", "cancel"]) document.addEventListener(type, (e) => {
  heard.push(`${type}:${e.key ?? e.target.value}`); did(heard.slice(-2).join(" "));
})</script>"""
RED = (255, 0, 0)
UNDER = "<button style='width: 600px; height: 600px' onclick=\"did('fell through')\"></button>"
SELECT = """<select class=at><option>Ant<option disabled>Bat<option hidden>Cow
<optgroup label=Pets><option>Cat<option>狗</optgroup></select>"""


def over_a_button(visit, control, **settings):
    settings = {"action_set": "pixels", "max_steps": 99} | settings
    return visit(STYLE + LOG + control + UNDER, **settings)


def parts(page):
    elements = page.info["elements"].items()
    return {part["text"]: part for name, part in elements if name.startswith("#")}


def press(page, text):
    """Click a part, after making sure that its words are drawn there."""
    x, y, width, height = map(round, parts(page)[text]["box"])
    drawn = page.obs["screenshot"][y + 2 : y + height - 2, x + 2 : x + width - 2]
    assert np.ptp(drawn.mean(axis=2)) > 40
    page.do(f"click_at({x + width // 2}, {y + height // 2})")


@pytest.mark.parametrize("settings", [{"action_set": "pixels"}, {"action_set": "extended"}])
def test_a_click_on_an_option_chooses_it_and_not_what_lies_under_it(settings):
    with gym.make("AutoWeb-MiniWoB-v0", task="choose-list", **settings) as env:
        observation, info = env.reset(seed=0)
        boxes = {each["tag"]: each["box"] for each in info["elements"].values()}
        x, y, _, height = boxes["select"]
        options = [n.text for n in parse(observation["html"]).walk() if n.tag == "option"]
        row = next(n for n, text in enumerate(options) if f" {text} " in observation["task"])
        env.step(f"click_at({x + 20}, {y + 5})")
        assert not env.step(f"click_at({x + 20}, {y + height + 24 * row + 12})")[2]
        assert env.step(f"click_at({boxes['button'][0] + 5}, {boxes['button'][1] + 5})")[1] == 1


def test_a_list_answers_the_mouse_and_the_keys(visit):
    page = over_a_button(visit, SELECT)
    page.do("click_at(20, 10)")
    assert list(parts(page)) == ["Ant", "Cat", "狗"] and "#No change" not in page.obs["history"]
    page.do("click_at(20, 60)")  # The one that is disabled.
    press(page, "狗")
    assert page.effect == "input:狗 change:狗" and not parts(page)
    for action in (
        "click_at(20, 10)",
        "press_key('Home')",
        "press_key('Down')",
        "hover_at(500, 9)",
    ):
        page.do(action)
    assert page.effect == "input:狗 change:狗"
    page.do("press_key('Enter')")
    assert page.effect == "input:Cat change:Cat"
    page.do("press_key('Space')")
    page.do("type_text('an\\n')")
    assert page.effect == "input:Ant change:Ant"
    for is_open in (True, False, True):
        page.do("click_at(20, 10)")
        assert bool(parts(page)) == is_open
    page.do("click_at(500, 500)")
    assert page.effect == "fell through" and not parts(page)


def test_a_long_list_scrolls_in_a_shadow_root_in_a_frame(visit):
    options = "".join(f"<option>Row {n}" for n in range(100))
    inner = f"""{STYLE}<div><template shadowrootmode=closed>
        <select onchange="did(value)">{options}</select></template></div>"""
    frame = "<iframe src=/inner style='position: absolute; left: 100px; top: 50px'></iframe>"
    page = visit(frame, {"/inner": inner}, action_set="pixels")
    page.do("click_at(120, 60)")
    page.do("scroll_at(120, 200, 0, 240)")
    assert next(iter(parts(page))) == "Row 10"
    x, y, width, _ = parts(page)["Row 10"]["box"]
    page.do(f"drag_to({x + width - 3}, {y + 80}, {x + width - 3}, 700)")
    press(page, "Row 99")
    assert page.effect == "Row 99"


@pytest.mark.parametrize(
    ("field", "clicks", "keys", "clicked", "keyed"),
    [
        ("date value=2024-01-15", ["›", "20"], ["Down", "Left"], "2024-02-20", "2024-02-26"),
        ("month value=2024-01", ["«", "May"], ["Right"], "2023-05", "2023-06"),
        ("week value=2024-W03", ["24"], ["Up"], "2024-W04", "2024-W03"),
        ("time", ["1 PM", "45"], ["Down"], "13:45", "14:45"),
        (
            "datetime-local value=2024-01-15T08:00",
            ["3 AM"],
            ["Up"],
            "2024-01-15T03:00",
            "-08T03:00",
        ),
    ],
)
def test_a_picker_answers_the_mouse_and_the_keys(visit, field, clicks, keys, clicked, keyed):
    page = over_a_button(visit, f"<input class=at type={field}>")
    page.do("click_at(194, 13)")
    for text in clicks:
        press(page, text)
    if "time" in field:
        page.do("press_key('Enter')")
    assert page.effect == f"input:{clicked} change:{clicked}" and not parts(page)
    page.do("click_at(194, 13)")
    for key in [*keys, "Enter"]:
        page.do(f"press_key('{key}')")
    assert " change:" in page.effect and page.effect.endswith(keyed)


def test_a_calendar_keeps_to_its_limits_and_fits_a_small_screen(visit):
    field = "<input class=at type=date min=1990-03-10 max=1990-03-12>"
    page = over_a_button(visit, field, viewport=(210, 210))
    page.do("click_at(194, 13)")
    assert [text for text in parts(page) if text.isdigit()] == ["10", "11", "12"]
    page.do("press_key('Left')")
    page.do("press_key('Escape')")
    assert page.effect == "input:1990-03-11 input:"
    press(page, "10")
    assert page.effect.endswith("change:1990-03-10")


def test_a_colour_is_picked_or_typed(visit):
    page = over_a_button(visit, "<input class=at type=color>")
    page.do("click_at(20, 10)")
    points = [part["point"] for part in page.info["elements"].values() if part["point"]]
    x, y = next((x, y) for x, y in points if (page.obs["screenshot"][int(y), int(x)] == RED).all())
    page.do(f"click_at({x}, {y})")
    assert page.effect == "input:#ff0000"
    page.do("type_text('#12AB34\\n')")
    assert page.effect == "input:#12ab34 change:#12ab34"


def test_a_datalist_suggests_what_fits(visit):
    options = "<option>Oslo<option>Osaka<option>Rome"
    page = over_a_button(
        visit, f"<input class=at list=l autofocus><datalist id=l>{options}</datalist>"
    )
    assert not parts(page)
    page.do("click_at(20, 10)")
    assert list(parts(page)) == ["Oslo", "Osaka", "Rome"]
    page.do("type_text('os')")
    assert list(parts(page)) == ["Oslo", "Osaka"]
    press(page, "Osaka")
    assert page.effect == "input:Osaka change:Osaka" and not parts(page)
    for key in ("Control+a", "r", "Down", "Enter"):
        page.do(f"press_key('{key}')")
    assert page.effect == "input:Rome change:Rome"


def test_a_dialog_is_drawn_and_answered(visit):
    page = over_a_button(
        visit,
        """<button class=at onclick="did(confirm('Sure?'))"></button>
        <button class=at style="top: 40px" onclick="did(prompt('Name?', 'Ann'))"></button>""",
    )
    page.do("click_at(20, 10)")
    assert "A dialog is open" in page.step("click_at(20, 500)")
    press(page, "OK")
    assert page.effect == "true"
    for actions, answer in {
        ("click_at(20, 10)", "press_key('Tab')", "press_key('Enter')"): "false",
        (
            "click_at(20, 50)",
            "type_text('北 x')",
            "press_key('Backspace')",
            "type_text('y\\n')",
        ): "北 y",
        ("click_at(20, 50)", "press_key('Escape')"): "null",
    }.items():
        for action in actions:
            page.do(action)
        assert page.effect == answer


def test_the_file_chooser_is_drawn_and_answered(visit, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Hello")
    page = over_a_button(visit, "<input class=at type=file>", files=path)
    page.do("click_at(20, 10)")
    assert "file chooser is open" in page.step("click_at(20, 500)")
    press(page, "Cancel")
    assert page.effect == "cancel:"
    page.do("click_at(20, 10)")
    press(page, "notes.txt")
    assert page.effect.endswith("notes.txt") and not parts(page)


def test_a_file_chooser_goes_with_its_page(visit):
    html = """<input id=f type=file hidden><button class=at onclick="f.click(); location = '/b'">"""
    page = visit(STYLE + html, {"/b": "Next"}, action_set="pixels")
    page.do("click_at(20, 10)")
    assert page.obs["url"].endswith("/b") and not parts(page)


def test_scrollbars_are_drawn_and_dragged_and_take_no_room(visit):
    page = visit(
        f"""{STYLE}<div style="width: 200px; height: 200px; overflow: auto"
          onscroll="did([scrollTop, clientWidth])"><div style="height: 1000px"></div>End</div>
        <div style="height: 2000px"></div>""",
        action_set="pixels",
    )
    grey = page.obs["screenshot"].mean(axis=2)
    assert grey[10, 197] < grey[150, 197] < grey[150, 190] and grey[10, 1277] < grey[700, 1277]
    page.do("click_at(197, 150)")
    assert page.effect == "175,200"
    page.do("drag_to(197, 45, 197, 0)")
    assert page.effect == "0,200"
    page.do("drag_to(1277, 10, 1277, 719)")
    assert page.obs["position"].startswith("2.1 /")


def test_a_title_shows_while_the_pointer_rests(visit):
    page = visit(f"{STYLE}<p class=at title='Archive it'>A</p>", action_set="pixels")
    before = page.obs["screenshot"]
    page.do("hover_at(20, 20)")
    assert (page.obs["screenshot"] != before).any()
    page.do("hover_at(500, 500)")
    assert (page.obs["screenshot"] == before).all()


def test_screenshots_change_no_text(visit):
    html = f"{STYLE}{LOG}{SELECT}<div style='height: 2000px'></div>"
    actions = ("click('A')", "press_key('Down')", "select('A', '狗')", "click_at(1277, 700)")
    seen = []
    for screenshot in (False, True):
        page = visit(html, action_set="full", screenshot=screenshot)
        seen.append([(page.do(each), page.html, page.obs["history"]) for each in actions])
    assert seen[0] == seen[1]


def test_the_bubble_about_an_invalid_field_is_whole_at_once(visit):
    form = "<form><input class=at required><button class=at style='top: 300px'></button></form>"
    page = visit(STYLE + form, action_set="pixels")
    page.do("click_at(20, 310)")
    first = page.obs["screenshot"]
    assert first[34:48, 4:100].min() < 100 and first[60:200].min() == 255
    page.do("press_key('F2')")
    assert (page.obs["screenshot"] == first).all()


def test_what_moves_is_held_still_and_the_page_does_not_notice(visit):
    page = visit(
        """<style>@keyframes turn { to { rotate: 1turn } } @keyframes fade { 50% { opacity: 0 } }
        div, p::after { content: ""; display: block; width: 64px; height: 16px; background: red }
        p::after { animation: fade .7s infinite } div { animation: turn .9s infinite }</style>
        <input autofocus><p><div></div><progress></progress>
        <svg><circle cy=20 r=9><animate attributeName=cx to=99 dur=1s repeatCount=indefinite></svg>
        <script>onanimationcancel = () => did("noticed")</script>""",
        action_set="pixels",
    )
    first = page.obs["screenshot"]
    for _ in range(8):
        page.do("press_key('F2')")
        assert (page.obs["screenshot"] == first).all()
    assert page.effect != "noticed"
