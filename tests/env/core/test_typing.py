"""Typing into editors and sliders, and what the history says of the result."""

from support.pages import tour

from awg_env.actions import TypeString
from awg_env.page import parse

CODE = "if (a) {\n  b(\n}"
# Closes a bracket that is typed, and leaves a paste alone.
MODEL = """<script>text = 'old'; all = false;
    put = (part) => { text = (all ? '' : text) + part; all = false; view.textContent = text; did(JSON.stringify(text)) };
    view.onmouseup = () => t.focus();
    t.onkeydown = (e) => { if (e.ctrlKey) all = true; else if (e.key.length == 1) put(e.key == '(' ? '()' : e.key); e.preventDefault() };
    t.onpaste = (e) => { put(e.clipboardData.getData('text/plain').replace('teh', 'the')); e.preventDefault() };
    t.oncopy = (e) => e.clipboardData.setData('text/plain', text)</script>"""
EDITOR = "<div style=position:relative>{}<pre id=view style=height:99px>old</pre></div>"
EDITORS = {
    "textarea": EDITOR.format("<textarea id=t style=position:absolute;opacity:0></textarea>")
    + MODEL,
    "edit context": EDITOR.format("<div id=t style=position:absolute></div>")
    + MODEL
    + "<script>t.editContext = new EditContext()</script>",
}


def last_line(page):
    return page.obs["history"].split("\n")[-1]


def test_a_code_editor_gets_exactly_the_code(visit):
    for name, page in tour(visit, EDITORS):
        assert "editable" in page.node("old").attrs, name
        page.type("old", CODE)
        assert page.effect == '"if (a) {\\n b(\\n}"' and "#Note" not in last_line(page), name
        page.type("if (a)", "teh end")
        assert last_line(page).endswith('#Note: The field now holds "the end".'), name


def test_a_bare_edit_context_is_replaced(visit):
    page = visit("""<div id=t aria-label=Code style=height:40px></div><script>
        t.editContext = new EditContext({text: 'old'});
        t.editContext.addEventListener('textupdate', () => did(t.editContext.text))</script>""")
    page.type("Code", "abc")
    assert page.effect == "abc" and "#Note" not in last_line(page)


def test_line_breaks_stay_in_their_places_in_rich_text(visit):
    page = visit("<div contenteditable aria-label=Body><p><br></p></div>")
    page.type("Body", "One\nTwo\nThree")
    assert "<p| One> <p| Two> <p| Three>" in page.html and "#Note" not in last_line(page)
    lines = [f"line{number}" for number in range(120)]
    page = visit(
        "<div contenteditable aria-label=Body oninput='did(innerText.split(/\\n+/).findIndex((l, n) => l != `line${n}`))'><p><br></p></div>"
    )
    page.type("Body", "\n".join(lines))
    assert page.effect == "-1"


def test_one_line_is_pasted_if_its_keys_came_out_otherwise(visit):
    page = visit(
        """<textarea aria-label=Code onkeyup="if (event.key == '(') setRangeText(')')"></textarea>"""
    )
    page.type("Code", "f(x")
    assert page.node("Code").attrs["value"] == "f(x" and "#Note" not in last_line(page)


def test_the_history_says_what_a_field_holds_if_that_is_something_else(visit):
    page = visit("""<input aria-label=Plain><input aria-label=Short maxlength=3>
        <input aria-label=Late oninput="setTimeout(() => value = value.toUpperCase(), 100)">
        <input aria-label=Deaf onkeydown="return false"><input aria-label=Pin type=password maxlength=4>
        <input aria-label=Chat onkeydown="if (event.key == 'Enter') value = ''">
        <p><input aria-label=Code oninput=nextSibling.focus()><input></p>""")
    for label, text, enter, note in [
        ("Plain", "as asked", False, ""),
        ("Short", "abcdef", True, 'The field now holds "abc".'),
        ("Late", "ann", False, 'The field now holds "ANN".'),
        ("Deaf", "x", False, "The field is now empty."),
        ("Pin", "secret", False, "The field now holds 4 characters, which are not those typed."),
        ("Chat", "hello", True, ""),
        ("Code", "42", False, ""),
    ]:
        page.type(label, text, enter)
        assert last_line(page).partition("#Note: ")[2] == note, label


SLIDER = """<div id=track style=position:relative;width:500px;height:20px><div id=t role=slider tabindex=0 aria-label=Price
    aria-valuemin=0 aria-valuemax=500 style=position:absolute;width:20px;height:20px;margin-left:-10px></div></div><script>
    set = (value) => { t.ariaValueNow = value; t.style.left = value + 'px'; did(value) }; set(30);"""
SLIDERS = {
    "keys": SLIDER
    + "t.onkeydown = (e) => set(+t.ariaValueNow + {ArrowRight: 10, ArrowLeft: -10}[e.key])</script>",
    "pointer": SLIDER
    + "onpointermove = (e) => e.buttons && set(Math.round(e.clientX - 8))</script>",
    "transparent field": "<div><input type=range max=500 aria-label=Price oninput=did(value) style=opacity:0></div>",
    "clipped field": """<div style=position:relative;width:300px;height:20px;cursor:pointer><div style=width:20px;height:20px;background:blue>
        <input type=range max=500 aria-label=Price oninput=did(value) style='position:absolute;clip:rect(0 0 0 0)'></div></div>""",
}


def test_typing_sets_a_slider(visit):
    for name, page in tour(visit, SLIDERS):
        for value in ("320", "50"):
            page.type("Price", value)
            assert page.effect == value and "#Note" not in last_line(page), name


def test_a_value_that_a_slider_cannot_take_is_reported(visit):
    page = visit(SLIDERS["keys"])
    assert "from 0 to 500" in page.step("type_string('A', '900')")
    page.type("Price", "72")
    assert last_line(page).endswith("#Note: The slider is at 70.")


def test_very_many_lines_are_typed_or_refused_in_time(visit):
    page = visit("<textarea aria-label=Notes></textarea>", step_timeout=9)
    error = page.step(TypeString("A", "a\n" * 20000, False))
    assert not page.truncated and error in (
        "",
        "Typing took too long, and was stopped. Type a shorter text.",
    )


def test_typing_that_would_outlast_the_step_is_the_agents_error(visit):
    slow = "for (const end = Date.now() + 60; Date.now() < end;);"
    page = visit(f"<input aria-label=Slow onkeydown='{slow}'>", step_timeout=9)
    assert "Type a shorter text" in page.step(f"type_string('A', '{'x' * 200}')")
    assert not page.truncated


FIELDS = """<input id=a aria-label=First value=Ann><input id=b aria-label=Town value=Oslo>
    <button id=c onclick="did('pressed')">Buy</button><iframe id=f srcdoc=<input>></iframe><script>let once = 1;"""
THIEVES = {
    "at the click": "b.onclick = () => a.focus()",
    "just after": "b.onfocus = () => once-- > 0 && setTimeout(() => a.focus())",
    "at each letter": "b.oninput = () => a.focus()",
    "as a key goes down": "b.onkeydown = (e) => { if (e.key == 'e' && once-- > 0) a.focus() }",
    "a button": "b.oninput = () => c.focus()",
    "a frame": "b.oninput = () => once-- > 0 && f.contentDocument.body.firstChild.focus()",
    "a new field": """b.oninput = () => once-- > 0 && document.body.appendChild(
        Object.assign(document.createElement('input'), {placeholder: 'Email'})).focus()""",
    "drawn again": "oninput = () => b.replaceWith(b.cloneNode())",
}


def values(page):
    return [node.attrs["value"] for node in parse(page.html).walk() if "value" in node.attrs]


def test_text_stays_in_its_field_when_the_page_moves_the_focus(visit):
    pages = {name: f"{FIELDS}{script}</script>" for name, script in THIEVES.items()}
    for name, page in tour(visit, pages):
        page.type("Town", "New Ross", enter=True)
        assert values(page) == ["Ann", "New Ross"] and page.effect != "pressed", name
        assert "#Note" not in last_line(page), name


def test_a_focus_that_cannot_be_kept_is_an_error_and_no_other_field_gets_text(visit):
    pages = {
        "never": FIELDS + "b.onfocus = () => a.focus()</script>",
        "midway": FIELDS + "b.oninput = () => { b.disabled = true; a.focus() }</script>",
        "a dialog": FIELDS + "b.onclick = () => d.showModal()</script>"
        "<dialog id=d><input placeholder=Email></dialog>",
    }
    for name, page in tour(visit, pages):
        assert "focus" in page.step(TypeString(page.node("Town").id, "Cork", True)), name
        assert values(page)[0] == "Ann" and len(values(page)) == 2, name


def test_an_overlay_that_stands_in_for_a_field_gets_the_text(visit):
    page = visit("""<input placeholder=Search onclick=d.showModal()>
        <dialog id=d><input placeholder="Search the docs" oninput=did(value)></dialog>""")
    page.type("Search", "lamp")
    assert page.effect == "lamp" and "#Note" not in last_line(page)


NO_SELECT_ALL = "t.addEventListener('keydown', (e) => e.ctrlKey && e.preventDefault());"
CARET_TO_END = "t.addEventListener('keydown', () => t.setSelectionRange(99, 99));"
FIGHTS = {
    "no select-all": NO_SELECT_ALL,
    "caret to the end": CARET_TO_END,
    "caret to the start": "t.onkeyup = (e) => e.ctrlKey && t.setSelectionRange(0, 0)",
    "never empty": CARET_TO_END + "t.oninput = () => t.value ||= 'Oslo'",
    "full": CARET_TO_END + "t.maxLength = 4",
    "a model of its own": """t.onkeydown = (e) => { e.preventDefault();
        t.value = e.key == 'Backspace' ? t.value.slice(0, -1) : t.value + (e.key.length > 1 || e.ctrlKey ? '' : e.key) }""",
}


def test_the_old_text_is_replaced_where_the_page_fights_that(visit):
    field = "<input id=t aria-label=Town value=Oslo><script>{}</script>"
    pages = {name: field.format(script) for name, script in FIGHTS.items()}
    pages["rich text"] = (
        f"<p id=t contenteditable aria-label=Town>Oslo<script>{NO_SELECT_ALL}</script>"
    )
    pages["over a copy"] = EDITOR.replace("old", "Oslo").format(
        "<textarea style=position:absolute;opacity:0 oninput='view.innerText = value'>Oslo</textarea>"
    )
    for name, page in tour(visit, pages):
        page.do(TypeString(next(iter(page.info["elements"])), "Cork", False))
        assert "Cork" in page.html and "Oslo" not in page.html, name
        assert "#Note" not in last_line(page), name


def test_a_field_that_refuses_every_key_keeps_its_text(visit):
    page = visit("<input aria-label=Count value=3 onkeydown='return false'>")
    page.type("Count", "7")
    assert last_line(page).endswith('#Note: The field now holds "3".')


TERMINAL = """<div style=position:relative;height:99px onmousedown='t.focus(); return false'>
    <textarea id=t style=position:absolute;opacity:0></textarea><pre id=view>$ </pre></div><script>
    got = []; put = (data) => { got.push(data); did(got.join(''));
      view.textContent = data == '~' ? view.textContent.slice(0, -1) : view.textContent + data };
    t.onpaste = (e) => put(e.clipboardData.getData('text/plain'));
    t.onkeydown = (e) => { put({Enter: '|', Backspace: '~'}[e.key] ?? (e.ctrlKey ? '^' : e.key)); return false }
    </script>"""


def test_a_terminal_gets_each_key_once_and_no_other(visit):
    page = visit(TERMINAL)
    page.type("$", "cd\nls", enter=True)
    page.type("$", "pw")
    page.type("$", "who", enter=True)
    assert page.effect == "cd|ls|pw~~who|" and "#Note" not in page.obs["history"]


def test_a_prompt_in_rich_text_is_left_as_it_is(visit):
    page = visit("""<p id=t contenteditable>ann$&nbsp;</p><script>line = ''; t.onkeydown = ({key, ctrlKey}) => {
        line = key == 'Backspace' ? line.slice(0, -1) : line + (key.length > 1 || ctrlKey ? '' : key);
        t.textContent = 'ann$ ' + line; did(line); return false }</script>""")
    page.type("ann$", "ls")
    assert page.effect == "ls" and page.node("ann$").text == "ann$ ls"


GRID = "<table id=g role=grid><tr><td tabindex=0>17<td id=t tabindex=-1>23</table><script>"
CELLS = {
    "its own keys": """let text = ''; t.onkeydown = (e) =>
        e.key == 'Enter' ? did(text) : t.textContent = text += e.key""",
    "appends": """g.onkeydown = ({key}) => key == 'Enter' ? did(t.innerText)
        : t.innerText = key == 'Backspace' ? t.innerText.slice(0, -1) : t.innerText + key""",
    "opens a field late": """document.onkeydown = ({key, target}) => {
        if (key == 'Enter') did(target.value);
        else if (target == t) setTimeout(() => { t.innerHTML = `<input value=${key}>`; t.firstChild.focus() }, 50) }""",
}


def test_a_cell_that_takes_keys_can_be_typed_into(visit):
    for name, page in tour(visit, {name: f"{GRID}{js}</script>" for name, js in CELLS.items()}):
        page.type("23", "456", enter=True)
        assert page.effect == "456" and "#Note" not in last_line(page), name


def test_a_text_that_is_edited_in_place_can_be_typed_into(visit):
    edit = "t.innerHTML = '<input value=Old oninput=did(value)>'; t.firstChild.focus()"
    pages = {
        "at the focus": f'<p id=t tabindex=0 onfocus="{edit}">Old',
        "at a key": f'<p id=t tabindex=0 onkeypress="onkeypress = null; {edit}"><b onclick=0>Old',
    }
    for name, page in tour(visit, pages):
        page.type("Old", "New")
        assert page.effect == "New", name


def test_letters_are_not_sent_to_a_pages_shortcuts(visit):
    page = visit("<p onclick=0>Draft<script>onkeydown = () => did('deleted')</script>")
    assert "not a text field" in page.step("type_string('A', 'd')") and page.effect == "Default"
