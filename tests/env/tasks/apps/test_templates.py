import json
from datetime import UTC, datetime

import pytest
import yaml

from awg_env import ConfigError
from awg_env.actions import Click, Finish, ScrollPage, TypeString
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.apps.database import Schema
from awg_env.tasks.apps.manifest import BUNDLED
from awg_env.tasks.apps.mining.checks import without_bookkeeping
from awg_env.tasks.apps.mining.drafts import draft, without_comments
from awg_env.tasks.apps.mining.findings import Job, Learnt, Place, Play, Subject
from awg_env.tasks.apps.solution import Step, solve
from awg_env.tasks.apps.templates import Template, load_templates
from awg_env.tasks.apps.worlds import World, renamed
from awg_env.tasks.judge import Change, Facts, Table, judge

BOOKS = [(1, "Holland audit", 1, 0), (2, "Holland survey", 3, 0)]
TABLES = {"books": Table.of(["id", "title", "shelf", "due"], ["id"], BOOKS)}
MOVE = """
goals: Move "{book.title}" to the {shelf} shelf, until {due}.
rows: {book: {table: books}}
values: {shelf: {top: 3, low: 1}, due: date}
near: /book/{book.id}
route: [{click: Edit, beside: "{book.title}"}]
steps: [{type: Due, text: "{due}"}, {select: Shelf, text: "{shelf}"}, {click: Save}]
checks: [{changed: books, where: {id: "{book.id}"}, values: {shelf: "{shelf}", due: "{due}"}}]
allow: [{added: books, where: {title: copy}}]
"""


@pytest.fixture
def library(tmp_path):
    def write(**changes):
        (tmp_path / "move.yaml").write_text(yaml.safe_dump(yaml.safe_load(MOVE) | changes))
        return load_templates(tmp_path)

    return write


def passes(problem, *changes, answer=None):
    facts = Facts(changes, answer, goal=problem.intent)
    return judge(problem.conditions, problem.allowances, facts).success


@pytest.mark.parametrize("seed", range(6))
def test_only_the_drawn_work_passes(library, seed):
    problem = library().draw("move", seed, TABLES)
    book = problem.rows["book"]
    shelf = {"top": 3, "low": 1}[problem.values["shelf"]]
    assert shelf != book["shelf"]
    assert problem.near == f"/book/{book['id']}"
    due = int(datetime.fromisoformat(problem.values["due"]).replace(tzinfo=UTC).timestamp())

    def move(row, **more):
        return Change("books", row["id"], row, {**row, "shelf": shelf, "due": due} | more)

    copy = {"id": 9, "title": "copy", "shelf": 1, "due": 0}
    assert passes(problem, move(book))
    assert passes(problem, move(book, due=problem.values["due"]), Change("books", 9, None, copy))
    assert not passes(problem)
    assert not passes(problem, move(book, due=due + 86400))
    assert not passes(problem, move(book, title="Other"))
    assert not passes(problem, move(TABLES["books"].rows[3 - book["id"]]))
    assert not passes(problem, move(book), Change("books", 9, copy, None))


def test_an_allowance_may_leave_out_some_rows(library):
    fields = {"goals": "Delete {book.title}.", "values": {}, "steps": []}
    checks = [{"removed": "books", "where": {"id": "{book.id}"}}]
    allow = [{"added": "books", "unless": {"shelf": 1}}]
    problem = library(**fields, checks=checks, allow=allow).draw("move", 0, TABLES)
    gone = Change("books", problem.rows["book"]["id"], problem.rows["book"], None)
    assert passes(problem, gone, Change("books", 9, None, {"id": 9, "shelf": 2}))
    assert not passes(problem, gone, Change("books", 9, None, {"id": 9, "shelf": 1}))


@pytest.mark.parametrize("written", ["", "Saved by the form."])
def test_a_logs_allowance_excuses_a_comment_only_if_the_work_writes_one(written):
    def entry(field, text):
        return Change("log", 1, None, {"book": 1, "field": field, "text": text})

    values = {"book": 1, "field": "comment", "text": "{text}"}
    checks = [{"added": "log", "values": values}]
    comment = Template(name="a", goals="{text}", values={"text": "sentence"}, checks=checks)
    checks, allow = (
        [{"removed": "books", "where": {"id": 1}}],
        [{"added": "log", "where": {"book": 1}}],
    )
    delete = Template(name="b", goals="Delete it.", checks=checks, allow=allow)
    logged = [entry("shelf", "none"), entry("comment", written)]
    plays = [Play(rows={}, changes=logged)]
    job = Job(place=Place(), form="", submit=Step(click="Delete"), plays=plays)
    problem = without_comments(delete, job, [comment]).problem(TABLES, World(), {}, {}, "")
    work = [Change("books", 1, TABLES["books"].rows[1], None), *logged]
    assert passes(problem, *work)
    assert passes(problem, *work, entry("comment", "Hello")) == bool(written)


def test_an_address_is_made_from_the_key_though_another_column_agrees_with_it():
    rows = [{"shelf": n, "number": n, "title": f"Audit {n}", "due": "May"} for n in (1, 2)]
    book = Subject(role="book", noun="book", table="books", column="title", keys=[1, 2])
    steps, stops = [Step(click="{book.title}")], [(0, "/"), (1, "/book/1")]
    job = Job(
        place=Place(steps=steps, stops=stops, subjects=[book]),
        form="",
        submit=Step(click="Details"),
        heading="Due",
        answer=("due", "", ""),
        plays=[Play(rows={"book": row}, paths={1: f"/book/{row['number']}"}) for row in rows],
    )
    assert draft(job, Learnt(), {"books": Schema(("number",), {})}).near == "/book/{book.number}"


def test_an_answer_may_not_offer_another_rows_too(library):
    fields = {"goals": "Which is on shelf {book.shelf}?", "answer": "{book.title}", "values": {}}
    problem = library(**fields, checks=[], steps=[], route=[]).draw("move", 0, TABLES)
    assert passes(problem, answer=f"It is {problem.rows['book']['title']}.")
    assert not passes(problem, answer="Holland audit or Holland survey")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gaols": "x"}, "did you mean 'goals'"),
        ({"checks": []}, "doing nothing would pass"),
        ({"goals": "Move it to {shelf} until {due}."}, "does not give {book.title}"),
        ({"near": "/book/{bok.id}"}, "Did you mean 'book'"),
        ({"near": "/book/{book.idd}"}, "Did you mean 'id'"),
        ({"rows": {"book": {"table": "book"}}}, "Did you mean 'books'"),
        ({"rows": {"book": {"table": "books", "where": {"shelf": 7}}}}, "no rows fit"),
        ({"values": {"shelf": ["top"], "due": "datum"}}, "'datum'. Did you mean 'date'"),
        ({"checks": [{"removed": "books"}]}, "`removed` needs `where`"),
        ({"steps": [{"type": "Due"}]}, "need a `text`"),
    ],
)
def test_a_mistake_in_a_file_is_named(library, changes, message):
    with pytest.raises(ConfigError, match=message):
        library(**changes).draw("move", 0, TABLES)


def test_evaluation_plays_in_other_worlds_than_training(library, tmp_path):
    row = {"table": "books", "key": 1, "added": {"id": 1, "title": "Holland audit"}}
    worlds = {"train": [{"Holland": "Jenkins"}], "test": [{"Holland": "Sanders"}], "rows": [row]}
    (tmp_path / "worlds.json").write_text(json.dumps(worlds))
    titles = [library().world(seed).changes[0].row["title"] for seed in (0, FIRST_TRAINING_SEED)]
    assert titles == ["Sanders audit", "Jenkins audit"]


def test_a_surname_is_swapped_in_every_letter_case_but_not_inside_words():
    texts = ["holland-audit", "HOLLAND41", "Hollandaise", 7]
    assert renamed(texts, {"Holland": "Jenkins"}) == ["jenkins-audit", "JENKINS41", *texts[2:]]


def test_a_solution_goes_by_the_goal_and_the_page(library):
    template = library().templates["move"]
    goal = 'Move "Holland survey" to the top shelf, until 2031-02-01.'
    rows = [f"<tr| <td| Holland {n}> <td| <a[{i}]| Edit> > >" for n, i in ("aA", ("survey", "B"))]

    def action(html, url="http://a.test/", position="0 / 1"):
        return solve(template, {"task": goal, "html": html, "url": url, "position": position})

    assert action(f"<table| {' '.join(rows)} >") == Click("B")
    assert action(f"<table| {rows[0]} >", position="0 / 3") == ScrollPage("down")
    form = "< <input[C]| Due:> <a[D]| Edit> >"
    assert action(form, "http://a.test/book/2") == TypeString("C", "2031-02-01")
    assert not isinstance(action(form), Click | TypeString | Finish)


def test_a_solution_from_near_does_not_take_its_icon_for_the_routes_link(library):
    steps = [{"click": "cog"}, {"click": "Remove"}]
    template = library(route=[{"click": "#*"}, {"click": "Shelves"}], steps=steps).templates["move"]
    observation = {
        "task": 'Move "Holland survey" to the top shelf, until 2031-02-01.',
        "html": "< <a[A]| <i| icon=cog;> > <a[B]| Shelves> <a[C]| Remove> >",
        "history": "click('A') #HTML Segment: <a[A]| >",
    }
    assert solve(template, observation) == Click("C")


@pytest.mark.parametrize("folder", sorted(BUNDLED.glob("*/templates")), ids=lambda p: p.parent.name)
def test_bundled_templates_keep_each_form_on_one_side(folder):
    templates = load_templates(folder).templates.values()
    assert len({(t.form, t.kind) for t in templates}) == len(templates)
    sides = {(form, t.split) for t in templates for form in t.form.split(" + ")}
    assert len(sides) == len({form for form, _ in sides})
    assert {split for _, split in sides} == {"train", "test"}
    assert all(without_bookkeeping(c.values) == c.values for t in templates for c in t.checks)
