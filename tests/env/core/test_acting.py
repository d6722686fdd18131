"""Each action must really take effect, on the kinds of page that defeat web agents."""

import pytest
from support.one_page import one_page_suite
from support.web import Reply

from awg_env.actions import Click
from awg_env.async_env import AsyncEnv
from awg_env.env import WebEnv

CLICKABLE = {
    "listener": "<span id=t>Target</span><script>t.addEventListener('click', hit)</script>",
    "property": "<span id=t>Target</span><script>t.onclick = hit</script>",
    "cursor": "<b style=cursor:pointer>Target</b><script>onclick = hit</script>",
    "contents": "<a href=# onclick=hit(event) style=display:contents><p>Target</p></a>",
    "floated": "<a href=# onclick=hit(event)><b style=float:left>Target</b></a>",
    "wrapped": "<p style='width:200px;line-height:60px'>some words come first "
    "<a href=# onclick=hit(event)>Target wraps</a></p>",
    "fixed child": "<div style=margin-top:5000px><div style=overflow:hidden;height:9px>"
    "<button onclick=hit(event) style=position:fixed;top:9px>Target</button></div></div>",
    "overflowing": "<div style=height:1px;margin-top:-50px><p style=padding-top:99px>"
    "<button onclick=hit(event)>Target</button></div>",
    "under a header": "<div style='position:fixed;top:0;height:50px;width:100%;background:red'>"
    "</div><button onclick=hit(event) style=height:60px>Target</button>",
    "delegated rows": "<ul id=t><li>Other<li>Target</ul><script>t.addEventListener('click',"
    "(e) => e.target.textContent === 'Target' && hit(e))</script>",
    "delegated selector": "<p>Other <span data-go>Target</span></p><script>document"
    ".addEventListener('click', (e) => e.target.closest('[data-go]') && hit(e))</script>",
    "styled checkbox": "<input id=t type=checkbox style=opacity:0;position:absolute "
    "onchange=hit(event)><label for=t style=padding-left:30px>Target</label>",
    "hidden checkbox": "<label><input type=checkbox hidden onchange=hit(event)>Target</label>",
    "slot": "<div id=t>Target</div><script>t.attachShadow({mode: 'open'}).innerHTML ="
    "'<button onclick=hit(event)><slot></slot></button>'</script>",
    "closed root": "<div id=t></div><script>t.attachShadow({mode: 'closed'}).innerHTML ="
    "'<button onclick=hit(event)>Target</button>'; if (t.shadowRoot) t.remove()</script>",
    "nested target": "<div onclick='event.target === this && hit(event)' style=width:99px>Target"
    "<button style=display:block;width:99px;height:40px>Other</button></div>",
}


def test_whatever_a_person_can_click_is_clicked_by_a_real_event(visit):
    hit = "<script>hit = (event) => did(location.pathname + event.isTrusted)</script>"
    routes = {f"/{index}": hit + html for index, html in enumerate(CLICKABLE.values())}
    page = visit("", routes, max_steps=99)
    for index, kind in enumerate(CLICKABLE):
        page.do(f"jump_to('{page.base}/{index}')")
        assert "Target" in page.html, kind
        page.click("Target")
        assert page.effect == f"/{index}true", kind
        assert "Other" not in page.node("Target").text or kind == "nested target"


def test_a_hidden_checkbox_shows_its_state_on_its_label(visit):
    page = visit("<input id=t type=checkbox hidden><label for=t>Agree</label>")
    page.click("Agree")
    assert page.html == "<input[A]| type=checkbox checked; Agree>"


@pytest.mark.parametrize(
    "modal",
    [
        "<div style='position:fixed;inset:0;background:#0008'><button>Accept</button></div>",
        "<dialog id=d><button>Accept</button></dialog><script>d.showModal()</script>",
    ],
)
def test_a_covered_element_has_no_id(visit, modal):
    page = visit(f"<p style=height:99px></p><button>Buy</button>{modal}")
    assert [element["text"] for element in page.info["elements"].values()] == ["Accept"]


def test_an_intercepted_click_says_by_what(visit, serve):
    page = visit("""<button onclick=did(1)>Buy</button>
        <div id=b hidden style="position:fixed;inset:0">We use cookies</div>""")
    page.behind_its_back("b.hidden = false")
    assert 'covered by a div that says "We use cookies"' in page.step("click('A')")
    assert page.effect == "Default"


def test_hover_menu_and_details(visit):
    page = visit("""<style>li ul {display:none} li:hover > ul {display:block}</style>
        <ul><li>Products<ul><li><a href=# onclick=did(1)>Shoes</a></ul></ul>
        <details><summary>Terms</summary>Small print</details>""")
    assert "Shoes" not in page.html
    page.hover("Products")
    page.click("Shoes")
    assert page.effect == "1"
    page.click("Terms")
    assert "Small print" in page.html and "expanded" in page.node("Terms").attrs


@pytest.mark.parametrize("renewable", [False, True])
def test_hover_menus_are_found_again_in_later_pages_and_in_a_changed_style_sheet(serve, renewable):
    menus = ["#a"]

    def sheet(request):
        rules = "".join(f"{menu}:hover > b {{display:block}}" for menu in menus)
        return Reply(rules, headers={"Content-Type": "text/css", "Cache-Control": "no-store"})

    page = "<link rel=stylesheet href=/menus.css><p id=a>Shoes<p id=b>Hats"
    url = serve({"/": page, "/menus.css": sheet})

    suite = one_page_suite(url, renewable=renewable, allowed_origins=(url,))
    with WebEnv(AsyncEnv(suite)) as env:

        def operable():
            return [each["text"] for each in env.reset(seed=0)[1]["elements"].values()]

        assert operable() == operable() == ["Shoes"]
        menus.append("#b")
        assert operable() == ["Shoes", "Hats"]
        menus[0] = "#c"
        assert operable() == ["Hats"]


def test_typing(visit):
    page = visit("""<form onsubmit="did(keys + ' ' + q.value); return false">
        <input id=q value=old aria-label=Query onkeydown="keys += event.isTrusted"></form>
        <textarea aria-label=Notes>old</textarea><div contenteditable><p>Draft</p><p>two</p></div>
        <script>keys = 0</script>""")
    page.type("Query", "Hi 你好🙂", enter=True)
    assert page.effect == "8 Hi 你好🙂"
    page.type("Query", "")
    assert "value" not in page.node("Query").attrs
    for text in ("a\n\tb", "long text " * 50):
        page.type("Notes", text)
        assert page.node("Notes").attrs["value"] == text
    page.type("Draft", "Final")
    assert page.node("Final").text == "Final"


def test_a_controlled_input_hears_of_its_change(visit):
    # As React does: a value set through the element's own property is not news.
    page = visit("""<input aria-label=Name><input type=date aria-label=Day><script>
        const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
        for (const field of document.querySelectorAll("input")) {
          let known = "";
          Object.defineProperty(field, "value", {
            get: () => native.get.call(field), set: (v) => native.set.call(field, known = v) });
          field.oninput = () => field.value !== known && did(field.value = field.value.toUpperCase());
        }</script>""")
    page.type("Name", "ann")
    assert page.effect == "ANN"
    page.type("Day", "2024-02-03")
    assert page.effect == "2024-02-03"


def test_dates_and_times(visit):
    kinds = ("date", "time", "datetime-local", "range")
    page = visit("".join(f"<input type={kind} aria-label={kind}.>" for kind in kinds))
    for kind, typed, value in [
        ("date", "10/11/2011", "2011-10-11"),
        ("date", "2024年3月5日", "2024-03-05"),
        ("date", "March 6, 2024", "2024-03-06"),
        ("time", "8:04 PM", "20:04"),
        ("time", "12:30 am", "00:30"),
        ("time", "7:15", "07:15"),
        ("datetime-local", "2024-01-31 1:45 PM", "2024-01-31T13:45"),
        ("range", "70", "70"),
    ]:
        page.type(f"{kind}.", typed)
        assert page.node(f"{kind}.").attrs["value"] == value
    assert "takes 2024-01-31" in page.step("type_string('A', '02/30/2024')")
    assert page.node("date.").attrs["value"] == "2024-03-06"


def test_select(visit):
    page = visit("""<script>log = []</script>
        <select aria-label=One onchange="log.push(value + event.isTrusted); did(log)">
          <option>Red<option disabled>Grey<option value=g>Green<option>Blue</select>
        <select aria-label=Many multiple size=2
          onchange="did([...selectedOptions].map((o) => o.text))">
          <option>a<option>b<option>c<option>d</select>
        <div role=combobox>Fancy</div>""")
    assert not page.select("One", "green") and not page.select("One", "Red")
    assert page.effect == "gtrue,Redtrue"
    assert "It has: Red, Grey, Green, Blue" in page.select("One", "Pink")
    assert "disabled" in page.select("One", "Grey")
    assert not page.select("Many", "d") and not page.select("Many", "a")
    assert page.effect == "a,d"
    page.do("select('B', ['b', 'd'])")
    assert page.effect == "b,d"
    assert "click('C')" in page.select("Fancy", "x")


def test_mistakes_cost_a_step_and_say_what_to_do(visit):
    page = visit(
        "<button onclick=did(1)>Go</button><input readonly><button disabled>No</button>",
        max_steps=8,
    )
    for action, advice in [
        ("type_string('A', 'x')", "not a text field"),
        ("type_string('B', 'x')", "read-only"),
        (Click("C"), "disabled"),
        ("switch_tab(2)", "from 1 to 1"),
        ("go('backward')", "no page"),
        ("press_key('Enter')", "not available"),
        ("user_input('Help')", "No person"),
        ("I give up", "Write one call"),
    ]:
        assert advice in page.step(action)
    assert page.effect == "Default"
    assert page.truncated and page.info["stop_reason"] == "max_steps"


def test_scrolling_follows_the_pane_that_a_person_would_scroll(visit):
    rows = "".join(f"<p style='height:100px;margin:0'>row{n}.</p>" for n in range(36))
    page = visit(f"""<body style="margin:0;display:flex;height:100vh;overflow:hidden">
        <nav style="width:200px;overflow:auto"><a href=#>Menu</a><p style=height:1400px></p></nav>
        <main style="flex:1;overflow:auto" onwheel="did(event.isTrusted)">{rows}</main>""")
    assert page.obs["position"] == "0 / 5.0"
    assert "top" in page.step("scroll_page('up')")
    page.do("scroll_page('down')")
    assert page.obs["position"] == "1 / 5.0" and page.effect == "true"
    assert "row8." in page.html and "row0." not in page.html
    page.hover("Menu")
    page.do("scroll_page('down')")
    assert page.obs["position"] == "1 / 2.0" and "row8." in page.html


def test_scrolling_skips_nothing_under_a_sticky_header(visit):
    rows = "".join(f"<p style='height:20px;margin:0'>row{n}.</p>" for n in range(100))
    page = visit(f"<div style='position:sticky;top:0;height:99px;background:#eee'>Bar</div>{rows}")
    seen = page.html
    while not page.step("scroll_page('down')"):
        seen += page.html
    assert all(f"row{n}." in seen for n in range(100))


def test_extended_actions(visit):
    page = visit(
        """<body style=margin:0 onkeydown="did([event.ctrlKey, event.key])">
        <div draggable=true style=height:50px>Card</div>
        <div style=height:50px ondragover="return false" ondrop="did('dropped')">Bin</div>
        <canvas onclick="did([event.clientX, event.clientY])"></canvas>
        <div style=height:50px;overflow:auto><p style=height:50px;margin:0>First</p><p>Last</p></div>""",
        action_set="extended",
    )
    page.do("press_key('ctrl+k')")
    assert page.effect == "true,k"
    assert "no key" in page.step("press_key('Ctrl+Nope')")
    page.do(f"drag('{page.node('Card').id}', 0, 50)")
    assert page.effect == "dropped"
    page.do("click_at(20, 130)")
    assert page.effect == "20,130"
    page.do(f"scroll_element('{page.node('First').id}', 'down')")
    assert "Last" in page.html and "First" not in page.html
