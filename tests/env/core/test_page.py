"""The pure side of a page: stored HTML, the syntax and the pruner."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from awg_env import ConfigError
from awg_env.browser.reading.capture import colour_name
from awg_env.page import Node, PruneLimits, element_id, fit, from_html, parse, prune, render

WORDS = st.lists(
    st.sampled_from(
        ["<", ">", "<a[B]|", "&lt;", "&", "checked;", 'value="x";', "#Task:", "你", '"', "w"]
    ),
    min_size=1,
).map(" ".join)
ATTRS = st.dictionaries(st.sampled_from(["value", "icon", "checked"]), WORDS | st.just(""))


def element(children):
    return st.builds(
        lambda id, attrs, text, below: Node("p", id, attrs, [text, *below]),
        st.none() | st.integers(0, 999).map(element_id),
        ATTRS,
        WORDS,
        children,
    )


TREES = st.recursive(
    element(st.just([])), lambda tree: element(st.lists(tree, max_size=4)), max_leaves=12
)


@given(TREES)
def test_any_text_survives_rendering_as_text(tree):
    assert parse(render(tree)) == tree


@given(TREES, st.integers(64, 600))
def test_fit_meets_any_budget_and_says_when_it_cut(tree, budget):
    html = fit(tree, budget)
    assert len(html) <= budget
    assert ("kind=cut" in html) == (len(render(tree)) > budget)


def test_ids_have_one_to_three_letters():
    assert [element_id(n) for n in (0, 25, 26, 701, 702, 18277, 18278)] == [
        "A",
        "Z",
        "AA",
        "ZZ",
        "AAA",
        "ZZZ",
        "A",
    ]


def test_stored_html():
    tree = from_html("""<title>x</title><script>x</script><p hidden>x</p><div><div><h3>Orders</h3>
        <label for=q>Find</label><input id=q value=a><input type=password value=abc><!-- x -->
        <a href=/>One <b>two</b></a><p style="DISPLAY: none">x</p></div></div>""")
    assert render(tree) == (
        '< <h3| Orders> <input[A]| value="a"; Find> <input[B]| type=password value="***";> '
        "<a[C]| One two> >"
    )


@pytest.mark.parametrize(
    "data",
    [
        "<p>你好".encode(),
        "<p>你好".encode("utf-8-sig"),
        "<p>你好".encode("utf-16"),
        "<meta charset=gbk><p>你好".encode("gbk"),
    ],
)
def test_stored_html_in_any_encoding(data):
    assert from_html(data).text == "你好"


def test_stored_html_that_is_empty_or_deep():
    assert render(from_html("")) == "< >"
    assert "<a[A]| end>" in render(from_html("<div>x" * 900 + "<a href=/>end</a>"))
    with pytest.raises(ConfigError, match="nested over"):
        from_html("<div>x" * 5000)


def test_the_pruner_keeps_what_is_near():
    paragraphs = [f"<p>p{n}</p>" for n in range(9)]
    paragraphs[4] = "<a href=/><i role=tab>tab</i></a>"
    tree = from_html(f"<div>far<div>near{''.join(paragraphs)}</div></div><button>other</button>")
    assert prune(tree, {"A"}).text == "far near p1 p2 p3 tab p5 p6 p7"
    assert prune(tree, {"A"}, PruneLimits(depth=1, siblings=1)).text == "near p3 tab p5"
    # A second round starts from all that the first kept, with tighter limits.
    assert prune(tree, {"A"}, PruneLimits(rounds=2, depth=1, siblings=2)).text == (
        "near p1 p2 p3 tab p5 p6 p7"
    )


def test_operable_elements_go_last_and_chosen_ones_last_of_all():
    tree = from_html("".join(f"<p>{'prose ' * 60}</p><a href=/>link{n}</a>" for n in range(26)))
    assert all(f"link{n}>" in fit(tree, 500) for n in range(26))
    assert "prose" in fit(tree, 3000)
    assert "[Z]" in fit(tree, 100, keep={"Z"}) and "[Z]" not in fit(tree, 100)


def test_the_papers_own_html_parses():
    tree = parse("< <a[DF]| <span| Leave comment> > <input[DP]| Search for:; Search...> <img| > >")
    assert {node.id: node.text for node in tree.walk() if node.id} == {
        "DF": "Leave comment",
        "DP": "Search for:; Search...",
    }


def test_colour_names():
    css = ["rgb(128, 128, 0)", "rgb(250, 200, 200)", "rgb(0, 0, 90)", "rgba(9, 9, 9, 0.8)"]
    assert [colour_name(colour) for colour in css] == ["olive", "light-red", "dark-blue", "black"]
