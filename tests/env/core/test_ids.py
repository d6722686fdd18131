"""A control that is drawn again keeps its id, and an id never comes to name another control."""

from support.pages import tour

APP = """<div id=app></div><script>let people = ['Ann', 'Bo', 'Cy'], draws = 0;
    const draw = () => app.innerHTML = `<nav><button>Refresh</button></nav><p>Drawn ${++draws} times</p>` + LIST;
    onclick = ({target}) => {
      const place = [...app.querySelectorAll('.x')].indexOf(target);
      if (place >= 0) did(people.splice(place, 1));
      draw() };
    draw()</script>"""
DELETE = "<button class=x>Delete</button>"
ROWS = {
    "table": f"<table><tbody>@<tr><td>${{name}}<td><button>Edit</button>{DELETE}@</table>",
    "cards": f"@<div><h4>${{name}}</h4><div>{DELETE}</div></div>@",
    "links": f"@<div><a href=#>${{name}}</a>{DELETE}</div>@",
    "fields": f"<ul>@<li><input value=${{name}}>{DELETE}@</ul>",
    "flat": f"@${{name}} {DELETE}<br>@",
}


def app(rows):
    before, row, after = rows.split("@")
    return APP.replace("LIST", f"`{before}` + people.map((name) => `{row}`).join('') + `{after}`")


def ids(page, text):
    return [name for name, element in page.info["elements"].items() if element["text"] == text]


def test_a_page_that_draws_itself_anew_spends_no_ids(visit):
    for name, page in tour(visit, {name: app(rows) for name, rows in ROWS.items()}):
        before = list(page.info["elements"])
        page.click("Refresh")
        assert "Drawn 2" in page.html, name
        # Twins with nothing around them depend on all that the page says.
        kept = 1 if name == "flat" else len(before)
        assert list(page.info["elements"])[:kept] == before[:kept], name


def test_the_id_of_a_deleted_row_does_not_pass_to_the_next(visit):
    for name, page in tour(visit, {name: app(rows) for name, rows in ROWS.items()}):
        ann, bo, cy = ids(page, "Delete")
        page.do(f"click('{ann}')")
        assert f"no element {ann}" in page.step(f"click('{ann}')") and page.effect == "Ann", name
        left = ids(page, "Delete")
        assert left == [bo, cy] or (name == "flat" and not {*left} & {bo, cy}), name


def test_a_button_about_something_else_is_another_control(visit):
    views = {
        "heading": "<h2>Order ${n}</h2><p>Paid</p><button>Next</button>",
        "dialog": "<div role=dialog><p>Delete order ${n}?</p><button>Next</button></div>",
        "data": "<div data-order=${n}><button>Next</button></div>",
        "only row": "<ul><li>Order ${n} <button>Next</button></ul>",
    }
    script = (
        "<div id=app></div><script>n = 0; (onclick = () => (n++, app.innerHTML = `{}`))()</script>"
    )
    for name, page in tour(visit, {name: script.format(view) for name, view in views.items()}):
        first = page.node("Next").id
        page.click("Next")
        assert page.node("Next").id != first, name


def test_ids_last_from_page_to_page_and_end_with_the_episode(visit):
    menu = "<a href=/>Home</a><a href=/two>Two</a><button>Delete</button>"
    page = visit(menu, {"/two": menu})
    page.click("Two")
    assert list(page.info["elements"]) == ["A", "B", "D"]
    page.click("Home")
    assert list(page.info["elements"]) == ["A", "B", "C"]
    page.click("Two")
    assert list(page.env.reset(seed=0)[1]["elements"]) == ["A", "B", "C"]


def test_two_frames_of_one_page_share_no_id(visit):
    page = visit("<iframe src=/f></iframe><iframe src=/f></iframe>", {"/f": "<a href=/f>Again</a>"})
    page.do("click('B')")
    assert list(page.info["elements"]) == ["A", "B"]
