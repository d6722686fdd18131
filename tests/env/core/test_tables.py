"""Tables and selects keep what their structure means."""

from awg_env.page import from_html, render

SPANS = "<table><tr><td rowspan=2>Ops<td>Di<td>Ed<tr><td colspan=2>Bo</table>"
TOWNS = """<select aria-label=Town onchange=did(value)><option>-
    <optgroup label=Maine><option value=me>Portland<option>Bath</optgroup>
    <optgroup label=Oregon><option value=or>Portland<option value=1>Salem<option value=2>Salem</select>"""


def rows(cells):
    return "".join(f"<tr style=height:50px>{cells.format(n)}" for n in range(60))


def test_spans_are_shown_live_and_in_stored_html(visit):
    for html in (visit(SPANS).html, render(from_html(SPANS))):
        assert "<td| rowspan=2; Ops> <td| Di>" in html and "<td| colspan=2; Bo>" in html


def test_a_cell_that_spans_rows_out_of_view_counts_those_that_remain(visit):
    page = visit(
        f"<table cellspacing=0><tr><td rowspan=61 valign=top>Ops{rows('<td>n{}.')}</table>"
    )
    page.do("scroll_page('down')")
    first = next(n for n in range(60) if f"n{n}." in page.html)
    assert first > 5 and f"<td| rowspan={61 - first}; Ops>" in page.html


def test_a_header_that_has_scrolled_away_is_shown_once_and_has_no_id(visit):
    head = "<tr><th><a href=#>Order</a><th hidden>Cost<th>Total"
    body = rows("<td>{}<td hidden>1<td>40")
    aria = "<div role=row style=height:50px><b role={0}>{1}</b> <b role={0}>{2}</b></div>"
    pages = [
        f"<table><thead>{head}<tbody>{body}</table>",
        f"<div style=height:700px;overflow:auto><table>{head}{body}</table></div>",
        f"<div role=table>{aria.format('columnheader', 'Order', 'Total')}"
        + aria.format("cell", 1, 40) * 60,
    ]
    for html in pages:
        page = visit(html)
        page.do("scroll_page('down')")
        assert "<tr| <th| Order> <th| Total> >" in page.html and page.html.count("Order") == 1
    page = visit(f"<table><thead style=position:sticky;top:0>{head}<tbody>{body}</table>")
    page.do("scroll_page('down')")
    assert page.html.count("Order") == 1 and page.node("Order")


def test_the_headers_of_rows_stay_when_a_table_is_scrolled_sideways(visit):
    table = "<tr><th>Team<th>May<th>June<tr><th>Ops<td>1<td>2"
    page = visit(
        f"<style>th {{min-width:200px}}</style><div style=width:200px;overflow:auto><table>{table}",
        action_set="extended",
    )
    for _ in range(3):
        page.do("scroll_element('A', 'right')")
    assert "<tr| <th| Team> <th| June> > <tr| <th| Ops> <td| 2> >" in page.html


def test_a_header_that_is_hidden_stays_hidden(visit):
    for style in ("display:none", "opacity:0", "position:absolute;top:-999px"):
        page = visit(f"<table><thead style={style}><tr><th>Secret<tbody><tr><td>40</table>")
        assert "Secret" not in page.html, style


def test_options_of_one_text_are_told_apart_and_reached(visit):
    page = visit(TOWNS)
    assert "<optgroup| Maine <option| Maine: Portland> <option| Bath> >" in page.html
    assert "<optgroup| Oregon <option| Portland>" in render(from_html(TOWNS))
    assert '"Maine: Portland" and "Oregon: Portland"' in page.select("Town", "Portland")
    for option, value in [
        ("Oregon: Portland", "or"),
        ("Portland (Maine)", "me"),
        ("Salem (2)", "2"),
        ("Salem", "1"),
        ("Oregon > Portland", "or"),
    ]:
        assert not page.select("Town", option) and page.effect == value
    assert page.node("Town").attrs["value"] == "Oregon: Portland"


def test_an_option_of_a_multiple_select_can_be_unselected(visit):
    page = visit("""<select multiple aria-label=Tags onchange="did([...selectedOptions].map((o) => o.text) + '.')">
        <option selected>Red<option selected>Green<option>Blue</select>""")
    for option, left in [("Green", "Red."), ("Red", "."), ("Green", "Green.")]:
        assert not page.select("Tags", option) and page.effect == left
    assert page.obs["history"].count("was selected, and now is not") == 2
