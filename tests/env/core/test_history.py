"""The history's printer and parser, and the view of an observation."""

from hypothesis import given
from hypothesis import strategies as st

from awg_agents.prompt import build_prompt
from awg_env.actions import Click, Finish, ScrollPage, TypeString
from awg_env.observation.history import Entry, format_history, parse_history
from awg_env.observation.view import PageView
from awg_env.page import Node
from awg_env.wrappers.encoding import PageFeatures

TRAPS = [
    "a<b",
    "&lt;",
    " #Note: x",
    " #No change",
    "click('A')",
    "'",
    '"',
    "\n",
    "[A]",
    "北京",
    "\\",
]
typed = st.lists(st.sampled_from(TRAPS), max_size=4).map("".join)
prose = typed.map(lambda text: f"({text})")
entries = st.builds(
    Entry,
    st.none()
    | st.builds(Click, st.just("B"))
    | st.builds(Finish, st.none() | typed)
    | st.builds(TypeString, st.just("AB"), typed, st.booleans()),
    element=st.just(Node()) | prose.map(lambda text: Node("a", "B", {"value": text}, [text])),
    memory=st.just("") | prose,
    reply=st.none() | st.just("") | prose,
    error=st.just("") | prose,
    notes=st.lists(prose, max_size=3).map(tuple),
    unchanged=st.booleans(),
)


def compact(*history):
    observation = {"task": "Go.", "html": "<a[A]| x>", "history": format_history(history)}
    return build_prompt(observation, "compact")[1]["content"].partition("#Done: ")[2]


@given(st.lists(entries, max_size=3))
def test_the_parser_undoes_the_printer(history):
    assert parse_history(format_history(history)) == history


def test_a_long_call_is_shortened_and_still_a_call():
    for content in "x" * 5000, "\U000e0001" * 5000:
        line = format_history([Entry(TypeString("A", content, True))])
        (entry,) = parse_history(line)
        assert 980 < len(line) <= 1000 and entry.action.press_enter
        assert content.startswith(entry.action.content.removesuffix("…"))


def test_a_stored_call_that_was_cut_inside_its_string_is_read():
    line = str(TypeString("A", "x" * 5000))[:1000] + " #HTML Segment: <input[A]| Name>"
    (entry,) = parse_history(line)
    assert (entry.action.element_id, entry.element.text) == ("A", "Name")


def test_the_compact_prompt_keeps_every_note_and_escapes_once():
    entry = Entry(ScrollPage("down"), notes=("One.", "Two."))
    assert compact(entry) == "scroll_page 'down' #Note: One. #Note: Two."
    assert compact(Entry(Finish("a<b"))) == "finish 'a&lt;b'"


def test_the_example_in_an_error_message_is_no_action():
    history = format_history([Entry(None, error="Write one call, such as click('A').")])
    observation = {"task": "Go.", "html": "<a[A]| x>", "history": history}
    assert not PageFeatures(PageView(observation), 2, 2).of_element(0)["operated_before"]


def test_elements_have_a_kind_a_label_and_a_section():
    html = """< <h2| Account ¶> <p| Name> <input[A]| placeholder="Your name:";> <input[B]| Search>
        <select[C]| Size <option| S> <option| disabled; M> > <div[D]| role=switch; Dark>
        <div[E]| editable; Notes> <input[F]| type=file disabled;> <li[G]| Row> >"""
    view = PageView({"html": html})
    assert [(element.kind, element.label) for element in view.enabled] == [
        *(("field", "Your name"), ("search", "Search"), ("dropdown", "Size")),
        *(("checkbox", "Dark"), ("field", "Notes"), ("item", "Row")),
    ]
    first, _, select, *_ = view.elements
    assert (first.text_before, first.section, select.options) == ("Name", "Account", ("S",))
