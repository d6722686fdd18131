"""Which parts of a component get an id, on pages reduced from widget libraries."""

import pytest
from support.pages import tour
from support.web import Reply


def delegating(html, event="click", handler="(e) => did(e.target.textContent.trim())"):
    return f"{html}<script>t.addEventListener('{event}', {handler})</script>"


# A wrapper's source does not show that the handler looks at the event's target.
OPAQUE = "((f) => function () { f(...arguments) })((e) => did(e.target.textContent.trim()))"
LIST = "<ul id=t><li>Other<li>Middle<li>Target</ul>"
DAYS = "<div class=day>Other</div><div class=day>Middle</div><div class='today day'>Target</div>"
DELEGATED = {
    **{
        event: delegating(LIST, event)
        for event in ("mousedown", "pointerup", "mouseover", "mousemove")
    },
    "attribute": LIST.replace("id=t", "onpointerdown='did(event.target.textContent)'"),
    "cells": delegating(
        "<table id=t width=500><tr><td>Target<td>Middle<td>Other<tr><td>a<td>b<td>c</table>",
        handler=OPAQUE,
    ),
    "one row": delegating("<table width=500><tr id=t><td>Target<td>Middle<td>Other</table>"),
    "grid served by the document": "<div role=grid><div role=row style=display:flex><div role=gridcell>Target</div>"
    "<div role=gridcell>Other</div></div></div><script>onclick = (e) => did(e.target.textContent)</script>",
    "weeks under a heading": delegating(
        f"<div id=t style=width:300px><h4>May</h4><div><div style=display:flex>{DAYS}</div>"
        "<div style=display:flex><div class=day>1</div><div class=day>2</div></div></div></div>"
    ),
    "pointer cursor": delegating(
        "<div id=t style=cursor:pointer><b data-n=1>Other</b> <b data-n=2>Middle</b> <b data-n=3>Target</b></div>",
        handler=OPAQUE,
    ),
    "unlike children": delegating("<div id=t><h4>Target</h4><p>Middle</p><span>Other</span></div>"),
    "inside a combobox": delegating(f"<div id=t role=combobox>{LIST.replace('id=t', '')}</div>"),
    "hover on the document": "<p>Other <b class=tip>Target</b><script>document.addEventListener("
    "'mouseover', (e) => e.target.closest('.tip') && did('Target'))</script>",
    "data test": "<p>Other <span data-day=3>Target</span><script>document.addEventListener('click',"
    "(e) => e.target.dataset.day && did(e.target.textContent))</script>",
    "react": "<div id=t>Other <span id=s>Target</span></div><script>t._reactListening1 = true;"
    "s.__reactProps$1 = {onMouseDown: () => did('Target')};"
    "t.addEventListener('mousedown', (e) => e.target.__reactProps$1?.onMouseDown())</script>",
    "solid": "<p>Other <span id=s>Target</span><script>s.$$click = () => did('Target');"
    "document.addEventListener('click', (e) => e.target.$$click?.())</script>",
    "closed root": "<div><template shadowrootmode=closed><p>Other</p><span><template shadowrootmode=closed>"
    "<button onclick=did('Target')><slot></slot></button></template><b>Target</b></span></template></div>",
}


def test_each_part_that_a_handler_serves_has_its_own_id(visit):
    for name, page in tour(visit, DELEGATED):
        assert page.node("Target").text == "Target", name
        page.click("Target")
        assert page.effect == "Target", name


def test_the_blank_squares_of_a_board_are_told_apart(visit):
    squares = "".join(
        f"<div data-at={n} style='height:30px;border:1px solid'></div>" for n in "abc"
    )
    page = visit(
        delegating(f"<div id=t>{squares}</div>", handler="(e) => did(e.target.attributes[0].value)")
    )
    assert page.html == "< <div[A]| name=a;> <div[B]| name=b;> <div[C]| name=c;> >"
    page.do("click('C')")
    assert page.effect == "c"


def test_what_is_one_thing_keeps_one_id(visit):
    pages = {
        "row": "<table><tr onclick=did(1)><td>Lamp<td>40</table>",
        "card": "<div onclick=did(1) style=cursor:pointer><div>Lamp</div><div>40</div></div>",
        "framework's root": "<div id=t><h3>Order</h3><button>Lamp 40</button></div><script>t.onclick = function () {}</script>",
    }
    for name, page in tour(visit, pages):
        assert [element["text"] for element in page.info["elements"].values()] == ["Lamp 40"], name


SWITCH = "<div style=cursor:pointer;width:99px onclick='t.checked = !t.checked'>{}Alerts</div>"
SWITCHES = {
    "no size": SWITCH.format("<input id=t type=checkbox style=width:0;height:0;opacity:0>"),
    "clipped": SWITCH.format(
        "<input id=t type=checkbox style='position:absolute;clip:rect(0 0 0 0)'>"
    ),
    "clipped wrapper": SWITCH.format(
        "<span style='position:absolute;clip-path:inset(50%)'><input id=t type=checkbox></span>"
    ),
    "parts with cursors": "<div onclick='t.checked = !t.checked'><input id=t type=checkbox style=width:0;opacity:0>"
    "<b style=cursor:pointer>●</b> <i style=cursor:pointer>Alerts</i></div>",
    "not displayed": SWITCH.format("<input id=t type=checkbox hidden>"),
    "blank label": "<label for=t style=display:block;height:20px></label><input id=t type=checkbox hidden aria-label=Alerts>",
    "slotted label": "<div id=t>Alerts</div><script>t.attachShadow({mode: 'open'}).innerHTML ="
    "'<label for=i><slot></slot></label><input id=i type=checkbox>'</script>",
}


def test_a_drawn_switch_shows_the_name_and_state_of_its_field(visit):
    for name, page in tour(visit, SWITCHES):
        assert page.node("Alerts").attrs == {"type": "checkbox"}, name
        page.click("Alerts")
        assert page.node("Alerts").attrs == {"type": "checkbox", "checked": ""}, name


def test_an_unseen_field_does_not_take_over_what_merely_lies_around_it(visit):
    page = visit("""<nav><input id=t type=checkbox style=width:0;opacity:0><label for=t hidden>Menu</label>News</nav>
        <div><input type=checkbox style=width:0;opacity:0>Read <a href=#>more</a></div>
        <div><p>Copy this</p><textarea readonly style=opacity:0>secret</textarea></div>""")
    assert page.html == "< <nav| News> <div| Read <a[A]| more> > <p| Copy this> >"


def test_a_drawn_text_field_takes_text_and_a_trap_for_robots_stays_hidden(visit):
    page = visit("""<form><p>Sign up</p><input aria-label=Trap style=opacity:0;position:absolute;z-index:-1>
        <input aria-label=Trap style=position:absolute;left:-999px><input aria-label=Trap style=opacity:0>
        <div style=position:relative;width:99px><span>_ _ _</span><input aria-label=Code
          style=position:absolute;inset:0;width:99px;opacity:0 oninput=did(value)></div></form>""")
    assert "Trap" not in page.html
    assert page.node("_ _ _").attrs == {"label": "Code"}
    page.type("_ _ _", "481")
    assert page.effect == "481"


def test_the_boxes_of_a_code_are_one_field(visit):
    box = "<b onclick=t.focus() style='width:30px;border:1px solid'></b>"
    page = visit(f"""<div style=display:flex;height:30px>{box * 3}<input id=t aria-label=Code
        oninput=did(value) style=position:absolute;width:1px;opacity:0;pointer-events:none></div>""")
    assert [element["text"] for element in page.info["elements"].values()] == ["Code"]
    page.type("Code", "481")
    assert page.effect == "481"


MENU = "<button>Buy</button><div id=m role=menu style='position:fixed;top:50px;z-index:2;pointer-events:auto'><div role=menuitem>Delete</div></div>"
CLOSE = "(e) => m.contains(e.target) || (m.remove(), did('closed'))"
POPUPS = {
    "listener": f"{MENU}<script>document.addEventListener('pointerdown', {CLOSE})</script>",
    "inert page": f"<body style=pointer-events:none>{MENU}<script>addEventListener('pointerdown', {CLOSE})</script>",
    "backdrop": f"{MENU}<div id=t style=position:fixed;inset:0></div><script>t.onclick = {CLOSE}; t.onmouseup = () => setTimeout(() => t.remove())</script>",
    "dialog": "<dialog id=m closedby=any onclose=did('closed')>Delete</dialog><script>m.showModal()</script>",
    "popover": "<div id=m popover ontoggle=did(event.newState)>Delete</div><script>m.showPopover()</script>",
}


def test_the_outside_of_a_popup_can_be_clicked(visit):
    for name, page in tour(visit, POPUPS):
        page.click("Outside the")
        assert page.effect == "closed" and "Outside" not in page.html, name


def test_a_panel_that_a_click_opened_has_an_outside_without_any_role(visit):
    page = visit("""<button onclick="m.hidden = false; event.stopPropagation()">Open</button>
        <div id=m hidden style=position:absolute;background:#eee><a href=#>Delete</a></div>
        <script>onclick = () => m.hidden = true</script>""")
    page.click("Open")
    page.click("Outside the menu")
    assert page.html == "<button[A]| Open>"


def test_a_fixed_bar_that_is_drawn_again_is_no_menu(visit):
    page = visit("""<div id=app></div><script>let n = 0;
        const draw = () => app.innerHTML = `<div class=bar style="position:fixed;inset:0 0 auto;background:#eee">
            <button>Drawn ${++n}</button></div>`;
        draw(); onclick = draw</script>""")
    page.click("Drawn 1")
    assert page.html == "<button[B]| Drawn 2>"


def test_a_declared_action_in_a_row_with_a_pointer_has_its_own_id(visit):
    page = visit("""<table width=600><tr style=cursor:pointer><td><a data-action=open>No. 7</a><td>Due on Monday</table>
        <script>document.onclick = (e) => document.title = e.target.dataset.action ?? "nothing"</script>""")
    page.click("No. 7")
    assert page.effect == "open"


def test_a_closed_root_that_a_script_parses_later_is_seen(visit):
    page = visit("""<p id=t></p><button onclick="t.setHTMLUnsafe(
        '<span><template shadowrootmode=closed><a href=#>Chat</a></template></span>')">Help</button>""")
    page.click("Help")
    assert page.node("Chat").id == "B"


def test_a_click_that_an_open_menu_takes_is_reported(visit):
    page = visit(POPUPS["inert page"])
    page.click("Buy")
    assert "did not reach the element" in page.obs["history"]


@pytest.mark.parametrize("action_set", ["paper", "full"])
def test_a_context_menu_gets_an_id_only_where_it_can_be_opened(visit, action_set):
    page = visit(
        "<p id=t>notes.txt<script>t.oncontextmenu = () => did(1)</script>", action_set=action_set
    )
    assert bool(page.info["elements"]) == (action_set == "full")


ROW = "<div class=row>Draft <button class=bin onclick=did(1)>Bin</button></div><div class=row>Plain</div><a href=#>Away</a>"
HOVER_RULES = {
    "nested": ".bin {display:none} .row { &:hover { .bin {display:inline} } }",
    "tailwind": ".bin {opacity:0; &:is(:where(.row):hover *) { @media (hover:hover) {opacity:100%} } }",
    "negated": ".row:not(:hover) .bin {visibility:hidden}",
    "one of two states": ".bin {opacity:0} .row:is(:focus-within, :hover) > .bin {opacity:.9}",
    "slides in": ".row {overflow:hidden} .bin {translate:0 99px} .row:hover .bin {translate:0}",
    "scoped": ".bin {display:none} @scope (.row) { :scope:hover .bin {display:inline} }",
}


def test_whatever_a_style_sheet_shows_on_hover_can_be_reached(visit, serve):
    rules = HOVER_RULES["tailwind"]
    elsewhere = serve({"/a.css": Reply(rules, headers={"Content-Type": "text/css"})})
    pages = {name: f"<style>{rules}</style>{ROW}" for name, rules in HOVER_RULES.items()} | {
        "another origin": f"<link rel=stylesheet href={elsewhere}/a.css>{ROW}",
        "adopted": f"""<p id=t></p><script>s = new CSSStyleSheet(); s.replaceSync(`{rules}`);
            Object.assign(t.attachShadow({{mode: 'open'}}), {{innerHTML: `{ROW}`, adoptedStyleSheets: [s]}})</script>""",
    }
    for name, page in tour(visit, pages):
        assert "Bin" not in page.html, name
        page.hover("Draft")
        page.click("Bin")
        assert page.effect == "1", name
        page.hover("Away")


def test_reading_another_origins_style_sheet_does_not_load_the_page_again(visit, serve):
    asked = []

    def counted(body, kind):
        headers = {"Content-Type": kind, "Cache-Control": "no-store"}
        return lambda request: asked.append(kind) or Reply(body, headers=headers)

    elsewhere = serve({"/a.css": counted(HOVER_RULES["nested"], "text/css")})
    page = visit(counted(f"<link rel=stylesheet href={elsewhere}/a.css>{ROW}", "text/html"))
    assert page.node("Draft") and asked.count("text/html") == 1


def test_a_hover_rule_that_shows_nothing_gives_no_id(visit):
    page = visit(f"""<style>.row:hover {{background:#eee}} .row:hover .bin {{scale:1.1}}
        .none {{ &:is(:where(.row):hover *) {{opacity:1}} }}</style>{ROW}""")
    assert [element["text"] for element in page.info["elements"].values()] == ["Bin", "Away"]


def test_a_cursor_the_focus_or_a_key_handler_shows_what_is_operable(visit):
    pages = {
        "cursor on hover": "<style>b:hover {cursor:pointer}</style><b>Target</b>",
        "zoom": "<b style=cursor:zoom-in>Target</b>",
        "focus": "<style>i {display:none} b:focus + i {display:inline}</style><b tabindex=0>Target</b><i>Hi</i>",
        "own keys": "<b tabindex=0 onkeydown=0>Target</b>",
        "roving": "<p id=t><b tabindex=-1>Target</b></p><script>t.addEventListener('keyup', () => 1)</script>",
    }
    other = "<div role=dialog tabindex=-1 onkeydown=0>Hint</div><p tabindex=0>Prose</p>"
    for name, page in tour(visit, {name: other + html for name, html in pages.items()}):
        assert [each["text"] for each in page.info["elements"].values()] == ["Target"], name


def test_a_label_stands_in_for_a_button_that_cannot_be_seen(visit):
    button = """<button id=t role=switch aria-checked=false style='position:absolute;clip:rect(0 0 0 0)'
        onclick="ariaChecked = true"></button>"""
    pages = {
        "around": f"<div onclick=0 style=cursor:pointer><label>Alerts{button}</label></div>",
        "beside": f"{button}<label for=t>Alerts <b style=cursor:pointer>●</b></label>",
    }
    for name, page in tour(visit, pages):
        assert len(page.info["elements"]) == 1, name
        page.click("Alerts")
        assert page.node("Alerts").attrs == {"role": "switch", "checked": ""}, name
