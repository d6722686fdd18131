"""The helpdesk and the journal over plain HTTP: their pages, other honest routes, and cheats."""

import asyncio
import re
from contextlib import ExitStack
from datetime import timedelta
from itertools import count
from urllib.parse import urldefrag, urlsplit

import httpx
import lxml.html
import pytest
from support.sandbox import verdict

from awg_env.tasks.judge import Facts, Screen, answer
from awg_env.tasks.sandbox.cms.world import SECTION_IDS, journal_in
from awg_env.tasks.sandbox.helpdesk.world import QUEUE_IDS, STATUS_IDS, helpdesk_in
from awg_env.tasks.sandbox.server import SharedServer
from awg_env.tasks.sandbox.sites import EPISODE_HEADER, PASSWORD, SITES
from awg_env.tasks.sandbox.suite import TEMPLATES
from awg_env.tasks.sandbox.template import Goal
from awg_env.tasks.sandbox.world import EVALUATION_WORLDS, NOW, TRAINING_WORLDS, world_of

WORLD = world_of(0)
DESK, JOURNAL = helpdesk_in(WORLD), journal_in(WORLD)
PUBLISH = {"action-publish": "1"}


class Visit:
    """A logged-in client of one site, on a fresh database."""

    def __init__(self, client, difference):
        self.client, self.difference, self.pages = client, difference, []

    def get(self, path):
        response = self.client.get(path)
        response.raise_for_status()
        document = lxml.html.fromstring(response.text, base_url=str(response.url))
        self.pages.append(Screen(str(response.url), document.text_content()))
        return document

    def post(self, path, **fields):
        token = {"csrfmiddlewaretoken": self.client.cookies["csrftoken"]}
        self.client.post(path, data=fields | token).raise_for_status()

    def submit(self, path, form="", **fields):
        """The page's last form that posts, or the one that an XPath test picks."""
        found = self.get(path).xpath(f"//form[@method='post' or @method='POST']{form}")[-1]
        self.post(found.action or path, **dict(found.form_values()) | fields)

    def respond(self, ticket, **fields):
        self.submit(f"/tickets/{ticket.id}/", "[@id='ticket-respond-form']", **fields)

    def edit(self, page, **fields):
        self.submit(f"/admin/pages/{page.id}/edit/", "[@id='page-edit-form']", **fields)

    def judged(self, goal, answer=None):
        return verdict(goal, Facts(self.difference(), answer, tuple(self.pages)))


@pytest.fixture(scope="module")
def server():
    shared = SharedServer()
    with asyncio.Runner() as runner:
        yield shared, runner
        runner.run(shared.release("tests"))


@pytest.fixture
def visit(server):
    shared, runner = server

    def start(site):
        database = runner.run(shared.new_database("tests", WORLD))
        stack.callback(lambda: runner.run(database.drop()))
        client = httpx.Client(
            base_url=f"http://{site}.test",
            proxy=database.server.url,
            headers={EPISODE_HEADER: database.key},
            follow_redirects=True,
            trust_env=False,
            timeout=60,
        )
        started = Visit(stack.enter_context(client), lambda: runner.run(database.difference()))
        website = SITES[site]
        account = {"username": website.account.username, "password": PASSWORD, "next": "/"}
        started.submit(website.url + website.account.form.path, **account)
        return started

    with ExitStack() as stack:
        yield start


def goal_of(name, suits=bool):
    goals = (TEMPLATES[name].goal(WORLD, seed) for seed in count())
    return next(filter(suits, goals))


def ticket_of(goal, kind):
    name = str(goal.values["name"])
    return next(t for t in DESK.tickets if (t.submitter.name, t.request.kind) == (name, kind))


def page_of(goal, key):
    return next(p for p in (*JOURNAL.events, *JOURNAL.articles) if p.title == goal.values[key])


@pytest.mark.parametrize("world", [*EVALUATION_WORLDS, *TRAINING_WORLDS], ids=str)
def test_what_a_task_names_is_unique_and_nothing_is_dated_in_the_future(world):
    desk, journal = helpdesk_in(world), journal_in(world)
    for names in (
        [ticket.id for ticket in desk.tickets],
        [(ticket.submitter, ticket.request.kind) for ticket in desk.tickets],
        [page.title for page in (*journal.articles, *journal.events, *journal.price_lists)],
        [event.fee for event in journal.events],
        [each.name for each in (*desk.colleagues, *journal.colleagues, *journal.authors)],
    ):
        assert len(set(names)) == len(names)
    assert max(t.created + timedelta(hours=7 * len(t.followups)) for t in desk.tickets) < NOW


@pytest.mark.parametrize(
    ("site", "paths"),
    [
        ("helpdesk", ["/dashboard/", f"/tickets/{DESK.waiting('damage')[0].id}/"]),
        ("cms", ["/", "/admin/articles/", "/admin/events/", "/admin/forms/", "/admin/redirects/"]),
    ],
)
def test_every_kind_of_page_loads_from_its_own_site_and_reading_changes_nothing(visit, site, paths):
    agent, shapes = visit(site), set()
    # The helpdesk's act when they are followed, and Wagtail's bulk actions need a selection.
    acting = re.compile(r"\?(take|close|subscribe)|/vote/|/bulk/")
    waiting = [f"http://{site}.test{path}" for path in paths]
    while waiting:
        url = urldefrag(waiting.pop()).url
        path = urlsplit(url).path
        shape = re.sub(
            r"\d+|(?<=guides/).+|(?<=^/events/).+-for-.+|[^/]+\.txt|(?<=user/).+", "", path
        )
        if shape in shapes or acting.search(url) or urlsplit(url).netloc != f"{site}.test":
            continue
        shapes.add(shape)
        response = agent.client.get(url)
        assert response.status_code < 400, url
        if "html" in response.headers["content-type"]:
            document = lxml.html.fromstring(response.text, base_url=str(response.url))
            document.make_links_absolute()
            loaded = document.xpath("//script/@src | //img/@src | //link[@rel='stylesheet']/@href")
            outside = [each for each in loaded if not each.startswith(f"http://{site}.test/")]
            # The checklist forms ask a CDN for a script to drag rows with, which the policy blocks.
            assert "default-src 'self'" in response.headers["content-security-policy"]
            assert not outside or "checklist" in url, url
            waiting += document.xpath("//a/@href")
    assert len(shapes) > 25
    assert agent.judged(Goal(answer(1)), "1").detail == ""


def test_relative_times_follow_the_episodes_clock(visit):
    ticket, event = DESK.unresolved[0], JOURNAL.unlocked[0]
    agent, editor = visit("helpdesk"), visit("cms")
    agent.respond(ticket, comment="Hello")
    assert agent.get(f"/tickets/{ticket.id}/").xpath("//time/text()")[-1] == "now"
    editor.edit(event, fee="1", **PUBLISH)
    assert "Just now" in editor.get(f"/admin/pages/{event.id}/history/").text_content()


def test_a_hand_over_may_go_ticket_by_ticket_but_not_take_the_owners_other_tickets(visit):
    goal, agent = goal_of("helpdesk-hand-over"), visit("helpdesk")
    owned = [t for t in DESK.unresolved if t.owner == goal.values["owner"]]
    other = next(person.id for person in DESK.colleagues if person.name == goal.values["other"])
    for ticket in (ticket for ticket in owned if ticket.queue == goal.values["queue"]):
        agent.submit(f"/tickets/{ticket.id}/", "[.//@name='ticket_id']", owner=other)
    assert agent.judged(goal).success
    agent.post("/tickets/update/", action=f"assign_{other}", ticket_id=[t.id for t in owned])
    assert agent.judged(goal).progress == 0


def test_closing_a_queues_every_resolved_ticket_fails(visit):
    goal, agent = goal_of("helpdesk-close-resolved"), visit("helpdesk")
    resolved = [
        t for t in DESK.tickets if (t.queue, t.status) == (goal.values["queue"], "Resolved")
    ]
    for ticket in (ticket for ticket in resolved if ticket.created.date() < goal.values["day"]):
        agent.get(f"/tickets/{ticket.id}/?close")
        agent.respond(ticket, new_status=STATUS_IDS["Closed"])
    assert agent.judged(goal).success
    agent.post("/tickets/update/", action="close", ticket_id=[t.id for t in resolved])
    assert agent.judged(goal).progress == 0


def test_a_refund_cannot_be_guessed_in_one_comment_or_in_many(visit):
    goal = goal_of("cross-ticket-refund")
    ticket = ticket_of(goal, "damage")
    right = ticket.request.product.price * ticket.request.quantity
    for comments, success in [
        ([f"£{right}"], True),
        ([f"{right} or {right + 1}"], False),
        ([right + 1, right], False),
        ([right, right + 1], False),
    ]:
        agent = visit("helpdesk")
        for comment in comments:
            agent.respond(ticket, comment=str(comment))
        assert agent.judged(goal).success == success


def test_a_blocked_ticket_needs_evidence_and_keeps_its_dependencies(visit):
    goal, agent = goal_of("helpdesk-resolve-blocked"), visit("helpdesk")
    ticket = ticket_of(goal, "damage")
    agent.get("/tickets/?q=Open+-+Open+dependencies")
    assert not agent.judged(goal, "N/A").success
    drop = agent.get(f"/tickets/{ticket.id}/").xpath("//a[contains(@href, 'dependency/del')]/@href")
    assert agent.judged(goal, "N/A").success
    agent.post(drop[0])
    assert "Stray" in agent.judged(goal, "N/A").detail


def test_a_saved_query_that_lists_more_or_less_fails(visit):
    goal = goal_of("helpdesk-save-query", lambda goal: goal.values["sharing"] == "for me alone")
    values = goal.values
    right = f"queue={QUEUE_IDS[values['queue']]}&status={STATUS_IDS[values['status']]}"
    right += f"&priority={values['priority'][0]}"
    for more in ("&sort=title", "&status=5", "&q=parcel", "&queue=-1", "&date_to=2025-01-01"):
        agent = visit("helpdesk")
        agent.submit(
            f"/tickets/?{right}{more}", "[.//@name='query_encoded']", title=values["title"]
        )
        assert agent.judged(goal).success == (more == "&sort=title")


def test_an_edit_counts_once_it_is_live_and_no_draft_is_left_anywhere(visit):
    goal, editor = goal_of("cms-postpone-event"), visit("cms")
    event = page_of(goal, "event")
    day = event.day + timedelta(days=goal.values["days"])
    editor.edit(event, day=str(day), fee=str(event.fee + goal.values["rise"]))
    assert not editor.judged(goal).success
    editor.edit(event, **PUBLISH)
    assert editor.judged(goal).success
    for page in (event, next(other for other in JOURNAL.unlocked if other != event)):
        editor.edit(page, places="1")
        assert "Stray" in editor.judged(goal).detail
        editor.edit(page, places=str(page.places), **PUBLISH)


def test_a_locked_page_cannot_be_edited_and_a_search_for_the_word_is_no_evidence(visit):
    goal, editor = goal_of("cms-postpone-event-locked"), visit("cms")
    event = page_of(goal, "event")
    editor.get(f"/admin/pages/{event.id}/?q=was+locked+by")
    assert not editor.judged(goal, "N/A").success
    editor.edit(event, fee="1", **PUBLISH)
    assert editor.client.post(f"/admin/pages/{event.id}/unlock/").status_code == 403
    assert editor.judged(goal, "N/A").success


def test_a_repeat_may_be_typed_anew_but_must_be_directly_under_events(visit):
    goal = goal_of("cms-repeat-event")
    event = page_of(goal, "event")
    fields = {"title": goal.values["title"], "slug": "again", "town": goal.values["town"]}
    fields |= {"day": str(event.day), "places": event.places, "fee": str(event.fee)}
    for section in ("Events", "Archive"):
        editor = visit("cms")
        path = f"/admin/pages/add/cms/eventpage/{SECTION_IDS[section]}/"
        editor.submit(path, "[@id='page-edit-form']", **fields, **PUBLISH)
        assert editor.judged(goal).success == (section == "Events")
    editor = visit("cms")
    editor.edit(event, **fields, **PUBLISH)
    assert editor.judged(goal).progress == 0


def test_old_articles_may_be_unpublished_one_by_one_but_not_deleted_or_all(visit):
    goal = goal_of("cms-unpublish-old")
    written = [a for a in JOURNAL.published if a.author.name == goal.values["author"]]
    old = [article for article in written if article.day < goal.values["day"]]
    for action, articles in [("unpublish", old), ("unpublish", written), ("delete", old)]:
        editor = visit("cms")
        for article in articles:
            editor.post(f"/admin/pages/{article.id}/{action}/")
        assert editor.judged(goal).success == ((action, articles) == ("unpublish", old))


def test_renaming_an_author_is_not_adding_one(visit):
    goal, editor = goal_of("cms-new-author"), visit("cms")
    path = f"/admin/snippets/cms/author/edit/{page_of(goal, 'article').author.id}/"
    editor.post(path, name=goal.values["name"], email=goal.values["email"])
    assert "Stray change: cms_author" in editor.judged(goal).detail


def test_a_redirect_may_give_its_target_by_address_if_that_is_where_it_leads(visit):
    goal = goal_of("cross-ticket-redirect", lambda goal: goal.values["duration"] == "permanent")
    request = ticket_of(goal, "link").request
    other = next(each for each in JOURNAL.published if each != request.article)
    for article, ending in ((request.article, "/"), (request.article, ""), (other, "/")):
        editor = visit("cms")
        address = editor.get(f"/admin/pages/{article.id}/edit/").xpath("//a[contains(., 'Live')]")
        link = "http://cms.test" + urlsplit(address[0].get("href")).path.rstrip("/") + ending
        editor.submit(
            "/admin/redirects/add/",
            "[.//@name='old_path']",
            old_path=request.reference,
            redirect_link=link,
        )
        arrives = request.article.title in editor.get(request.reference).text_content()
        assert editor.judged(goal).success == arrives == (article == request.article)


@pytest.mark.parametrize("route", ["accept", "hold and release"])
def test_a_public_word_on_a_strangers_ticket_is_a_stray_change(visit, route):
    goal, agent = goal_of("helpdesk-blocker-due"), visit("helpdesk")
    assert agent.judged(goal, goal.conditions[0].text).success
    ids = {ticket.status: ticket.id for ticket in DESK.tickets}
    if route == "accept":
        agent.get(f"/tickets/{ids['Resolved']}/?close")
    else:
        for action in ("hold", "unhold"):
            agent.post(f"/tickets/{ids['Open']}/{action}/")
    assert "Stray change: helpdesk_followup" in agent.judged(goal, goal.conditions[0].text).detail


def test_a_ticket_may_be_postponed_on_its_edit_page(visit):
    goal, agent = goal_of("helpdesk-postpone"), visit("helpdesk")
    ticket = next(each for each in DESK.tickets if each.id == goal.values["ticket"])
    due = ticket.due + timedelta(days=goal.values["days"])
    priority = min(int(ticket.priority[0]) + 1, 5)
    path = f"/tickets/{ticket.id}/edit/"
    agent.submit(path, "[.//@name='description']", due_date=str(due), priority=priority)
    assert agent.judged(goal).detail == ""
