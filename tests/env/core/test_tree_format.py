"""The page as one element a line."""

from hypothesis import given
from hypothesis import strategies as st

from awg_agents.prompt import build_prompt
from awg_env.observation.view import PageView
from awg_env.page import Node, fit, parse
from awg_env.page.formats import parse_outline, render_outline

texts = st.lists(st.sampled_from(['"', "[A] ", "\n", "<", "a b", "&quot;", "北", "7"]), min_size=1)
texts = texts.map("".join)
attributes = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["checkbox", "submit", "file", "date", "range"]),
        "role": st.sampled_from(["tab", "button", "radio", "notice", "text", "combobox", "option"]),
        "value": texts,
        "checked": st.just(""),
    },
)
tags = st.sampled_from(["", "div", "a", "input", "select", "h2", "td", "li", "label", "text"])
ids = st.sampled_from([None, "A", "BC"])
trees = st.recursive(
    st.builds(Node, tags, ids, attributes),
    lambda inner: st.builds(Node, tags, ids, attributes, st.lists(inner | texts, max_size=3)),
    max_leaves=8,
)


@given(trees)
def test_the_parser_keeps_all_that_the_printer_shows(tree):
    written = render_outline(tree)
    read = parse_outline(written)
    assert render_outline(read) == written and read.text == tree.text
    assert [n.id for n in read.walk() if n.id] == [n.id for n in tree.walk() if n.id]
    assert "notice" not in {node.tag for node in read.walk()}


def test_a_live_page_is_shown_operated_and_prompted_as_a_tree(visit):
    page = visit(
        """<h2>Orders</h2><input aria-label=Search value=May>
        <label><input type=checkbox checked>Paid</label>
        <ul><li><a href=/1>First</a> of "two"<li><button onclick=did(1)>Go</button></ul>""",
        page_format="tree",
    )
    lines = page.html.split("\n")
    assert lines[:2] == ['heading "Orders" level=2', '[A] textbox "Search" value="May"']
    assert '[B] checkbox "Paid" checked' in lines and '    text "of &quot;two&quot;"' in lines
    assert [(each.id, each.kind) for each in PageView(page.obs).elements] == [
        *(("A", "search"), ("B", "checkbox"), ("C", "link"), ("D", "button"))
    ]
    page.click("Go")
    assert page.effect == "1" and list(page.info["elements"]) == list("ABCD")
    system, user = build_prompt(page.obs)
    assert "as a tree" in system["content"] and '[D] button "Go"' in user["content"]


def test_a_tree_over_its_budget_is_cut_and_stays_a_tree():
    rows = [
        Node("p", children=["word " * 50, Node("a", "A", children=["Next"])]) for _ in range(20)
    ]
    cut = fit(Node(children=rows), 300, page_format="tree")
    assert len(cut) <= 300 and '[A] link "Next"' in cut
    assert list(parse(cut).walk())[-1].attrs == {"kind": "cut"}
