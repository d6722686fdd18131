"""The conditions and steps on the helpdesk's tickets, and questions about them."""

import re
from collections.abc import Callable, Hashable, Iterable
from datetime import timedelta
from random import Random
from typing import Any

from awg_env.tasks.judge import Condition, answer, impossible, saw
from awg_env.tasks.judge.rows import Allowed, RowCondition, added, allowed, changed, where
from awg_env.tasks.sandbox.cms.pages import DAY
from awg_env.tasks.sandbox.helpdesk.world import PRIORITIES, QUEUES, STATUS_IDS, Ticket, helpdesk_in
from awg_env.tasks.sandbox.shop.world import Person
from awg_env.tasks.sandbox.template import Goal, impossible_twin, test, train
from awg_env.tasks.sandbox.world import NOW, World
from awg_env.tasks.script import Script, control

TICKETS = "helpdesk_ticket"
FOLLOWUPS = "helpdesk_followup"
_ORDINALS = {"first": "第一个", "second": "第二个", "third": "第三个"}
_ACCEPTED = "Accepted resolution and closed ticket"
PRODUCT = r"[A-Z]\w+ [A-Z]\w+(?: [A-Z]\w+)+"
_UNRESOLVED = ("Open", "Reopened")


def place_of(ticket: Ticket) -> str:
    return f"helpdesk.test/tickets/{ticket.id}/.*"


def priority_id(priority: str) -> int:
    return PRIORITIES.index(priority) + 1


def updated(ticket: Ticket, **values: Any) -> Condition:
    return changed(TICKETS, ticket.id, **values)


def commented(ticket: Ticket, comment: object, **values: Any) -> RowCondition:
    """One new follow-up, which logs no time unless the values say so."""
    usual = {"ticket_id": ticket.id, "comment": comment, "time_spent": None}
    return added(FOLLOWUPS, **usual | values)


def moved_to(ticket: Ticket, status: str) -> tuple[Any, ...]:
    # The helpdesk copies the comment that comes with a status into the resolution.
    rules = [allowed(TICKETS, "resolution", id=ticket.id)]
    if status == "Closed":
        # "Accept and Close" writes this, and leaves the ticket as it was.
        rules.append(allowed(FOLLOWUPS, ticket_id=ticket.id, comment=_ACCEPTED, time_spent=None))
    return updated(ticket, status=STATUS_IDS[status]), *rules


def opened(**values: Any) -> tuple[Condition, Allowed]:
    """One new ticket, with the follow-up in which the helpdesk repeats its description."""
    ticket = added(TICKETS, status=STATUS_IDS["Open"], on_hold=False, **values)
    first = where("Ticket Opened", lambda title: str(title).startswith("Ticket Opened"))
    return ticket, allowed(FOLLOWUPS, ticket_id=ticket, title=first)


def search(s: Script, words: str) -> None:
    """A ticket's number leads straight to it."""
    s.type("Search", words, enter=True, up=True)


def open_ticket(s: Script, words: str, title: str) -> None:
    search(s, words)
    s.click(control(re.compile(rf"^\d+\. {title}"), "a"))


def filter_tickets(
    s: Script,
    statuses: Iterable[str] = _UNRESOLVED,
    *,
    priority: str = "",
    owner: str = "",
    queues: Iterable[str] = (),
    dates: tuple[str, str] | None = None,
) -> None:
    """`dates` is the label of a date field and its value."""
    s.click("All Tickets")
    s.click("Filters")
    for status in sorted(set(statuses).symmetric_difference(_UNRESOLVED)):
        s.click(control(status, type="checkbox"))
    boxes = {"Priority": [priority], "Owner": [username(owner)], "Queue": list(queues)}
    for section, labels in boxes.items():
        if any(labels):
            s.click(control(section, "button"))
            for label in labels:
                s.click(control(label, type="checkbox"))
    if dates:
        s.click("Dates")
        s.type(*dates)
    s.click("Apply Filters")


def username(name: str) -> str:
    return name.lower().replace(" ", "_")


def listed(s: Script) -> list[str]:
    return s.collect("tickets", r"(\d{4})\. [A-Z]", until="Showing")


def respond(s: Script, comment: object = "", status: str = "") -> None:
    """On a ticket's page."""
    s.click("Respond", up=not comment)
    if comment:
        s.type("Comment / Resolution", comment)
    if status:
        s.click(control(status, type="radio"))
    s.click("Save")


def open_article(s: Script, category: str, title: str) -> None:
    """In the knowledge base."""
    s.click("Knowledge Base", up=True)
    s.click(control(tag="a", after=category))
    s.click(title)


def units_delivered(s: Script, note: str, product: str) -> int:
    open_ticket(s, note, "Delivery note")
    s.click(f"{note}.txt")
    pallets = s.collect("pallet and units", rf"(\d+): (\d+) x {product}")
    return sum(int(pallet.split()[1]) for pallet in pallets)


def new_ticket(
    s: Script, queue: str, title: str, text: str, priority: str, email: str, owner: str = ""
) -> None:
    s.click("New Ticket")
    s.select("Queue", queue)
    s.type("Summary of the problem", title)
    s.type("Description of your issue", text)
    s.select("Priority", priority)
    s.type("Submitter E-Mail Address (Optional)", email)
    if owner:
        s.select("Case owner (Optional)", username(owner))
    s.click("Submit Ticket")


def owned_group(
    rng: Random, tickets: Iterable[Ticket], key: Callable[[Ticket], Hashable]
) -> tuple[Person, list[Ticket]]:
    """An owner, and all two to eight of their tickets that agree in a key, oldest first."""
    groups: dict[tuple[Person, Hashable], list[Ticket]] = {}
    for ticket in tickets:
        if ticket.owner:
            groups.setdefault((ticket.owner, key(ticket)), []).append(ticket)
    return rng.choice([(owner, each) for (owner, _), each in groups.items() if 2 <= len(each) <= 8])


@train.lookup(
    "How many of the tickets created on or after {day} in the {first} and {second} queues are "
    "still Open or Reopened?",
    "Count the Open and Reopened tickets of the queues {first} and {second} together, leaving out "
    "those created before {day}.",
    "{first} 和 {second} 两个队列中，"
    "{day} 当天或之后创建、状态仍为 Open 或 Reopened 的工单共有多少张？",
    "统计队列 {first} 与 {second} 里状态为 Open 或 Reopened 的工单总数，不计 {day} 之前创建的。",
)
def helpdesk_count_tickets(world: World, rng: Random) -> Goal:
    first, second = rng.sample(QUEUES, 2)
    day = NOW.date() - timedelta(days=rng.randint(20, 140))
    tickets = helpdesk_in(world).unresolved
    count = sum(t.queue in (first, second) and t.created.date() >= day for t in tickets)
    return Goal(answer(count, unit="tickets?|张"), first=first, second=second, day=day)


@helpdesk_count_tickets.solved_by
def _(s: Script, first: str, second: str, day: str) -> str:
    filter_tickets(s, queues=sorted((first, second)), dates=("Date (From)", day))
    return s.read("tickets", r"of (\d+) entr")


@train.lookup(
    "What is the number of the {age} Open or Reopened ticket of priority {priority} that {owner} "
    "owns?",
    "Among the tickets that are assigned to {owner}, have the priority {priority} and are Open or "
    "Reopened, find the {age}. Answer with its number.",
    "{owner} 负责的、优先级为 {priority} 且状态为 Open 或 Reopened 的工单中，"
    "{age}的一张编号是多少？",
    "在分配给 {owner} 的 Open 或 Reopened 工单里，找出优先级为 {priority} 的{age}的那张，"
    "回答其编号。",
    terms={"oldest": "创建最早", "newest": "创建最晚"},
)
def helpdesk_ticket_by_age(world: World, rng: Random) -> Goal:
    owner, tickets = owned_group(rng, helpdesk_in(world).unresolved, lambda t: t.priority)
    age = rng.choice(("oldest", "newest"))
    ticket = tickets[0 if age == "oldest" else -1]
    return Goal(answer(str(ticket.id)), owner=owner, priority=ticket.priority, age=age)


@helpdesk_ticket_by_age.solved_by
def _(s: Script, owner: str, priority: str, age: str) -> str:
    filter_tickets(s, priority=priority, owner=owner)
    return listed(s)[0 if age == "oldest" else -1]


@train.lookup(
    "List the numbers of all {status} tickets that {owner} owns in the {queue} queue.",
    "Which tickets of the {queue} queue are assigned to {owner} and have the status {status}? "
    "Give their numbers.",
    "列出 {queue} 队列中由 {owner} 负责、状态为 {status} 的全部工单编号。",
    "{owner} 在 {queue} 队列里有哪些状态为 {status} 的工单？请给出它们的编号。",
)
def helpdesk_list_tickets(world: World, rng: Random) -> Goal:
    owner, tickets = owned_group(rng, helpdesk_in(world).tickets, lambda t: (t.queue, t.status))
    numbers = answer([ticket.id for ticket in tickets])
    return Goal(numbers, owner=owner, queue=tickets[0].queue, status=tickets[0].status)


@helpdesk_list_tickets.solved_by
def _(s: Script, owner: str, queue: str, status: str) -> list[str]:
    filter_tickets(s, [status], owner=owner, queues=[queue])
    return listed(s)


@test.lookup(
    "How many minutes in all have been spent on the Open and Reopened tickets that {owner} owns "
    "in the {queue} queue?",
    "Add up the time spent on every Open or Reopened {queue} ticket that is assigned to {owner}. "
    "Answer in minutes.",
    "{queue} 队列中由 {owner} 负责的 Open 和 Reopened 工单，一共花了多少分钟？",
    "把 {owner} 名下、{queue} 队列里所有 Open 或 Reopened 工单的耗时加起来，以分钟作答。",
)
def helpdesk_total_minutes(world: World, rng: Random) -> Goal:
    owner, tickets = owned_group(rng, helpdesk_in(world).unresolved, lambda t: t.queue)
    minutes = sum(ticket.minutes for ticket in tickets)
    return Goal(answer(minutes, unit="minutes"), owner=owner, queue=tickets[0].queue)


@helpdesk_total_minutes.solved_by
def _(s: Script, owner: str, queue: str) -> int:
    filter_tickets(s, owner=owner, queues=[queue])
    total = 0
    for ticket in listed(s):
        search(s, ticket)
        hours, minutes = s.read(f"hours and minutes of {ticket}", r"spent (\d+)h:(\d+)m").split()
        total += 60 * int(hours) + int(minutes)
    return total


def _parcel(world: World, rng: Random, *, tracked: bool) -> tuple[Ticket, str, list[str]]:
    """A ticket, an ordinal, and the ticket's tracking codes from that one on."""
    position = rng.randrange(len(_ORDINALS))
    tickets = (t for t in helpdesk_in(world).tickets if t.request.kind == "parcel")
    codes = ((t, re.findall(r"LK\d+", " ".join(f.comment for f in t.followups))) for t in tickets)
    later = [(ticket, each[position:]) for ticket, each in codes if ticket.status != "Closed"]
    ticket, rest = rng.choice([(t, rest) for t, rest in later if bool(rest) == tracked])
    return ticket, list(_ORDINALS)[position], rest


@train.lookup(
    "{name} asked the helpdesk where a parcel is. What is the {nth} tracking code that we gave?",
    "Find the ticket in which {name} asks about a parcel. Counting from the oldest, what is the "
    "{nth} tracking code in it?",
    "{name} 曾向客服询问包裹的下落。我们给出的{nth}物流单号是什么？",
    "找到 {name} 询问包裹的工单。从最早的算起，其中的{nth}物流单号是什么？",
    terms=_ORDINALS,
)
def helpdesk_tracking_code(world: World, rng: Random) -> Goal:
    ticket, nth, codes = _parcel(world, rng, tracked=True)
    return Goal(answer(codes[0]), name=ticket.submitter, nth=nth)


@helpdesk_tracking_code.solved_by
def _(s: Script, name: str, nth: str) -> str:
    open_ticket(s, name, "Where is my parcel")
    codes = zip(("first", "second", "third"), s.collect("codes", r"LK\d+"), strict=False)
    return dict(codes).get(nth, "N/A")


@impossible_twin(helpdesk_tracking_code)
def helpdesk_tracking_code_none(world: World, rng: Random) -> Goal:
    ticket, nth, _ = _parcel(world, rng, tracked=False)
    read_to_the_end = saw(place_of(ticket), ticket.followups[-1].comment)
    return Goal(impossible(read_to_the_end), name=ticket.submitter, nth=nth)


@test.lookup(
    "According to the file attached to the ticket for delivery note {note}, how many units of the "
    "{product} were delivered in all?",
    "Open the attachment of the helpdesk's ticket about delivery note {note}. What is the total "
    "number of the {product} in it?",
    "根据送货单 {note} 的工单所附的文件，{product} 一共送来了多少件？",
    "打开送货单 {note} 对应工单的附件，其中 {product} 的总件数是多少？",
)
def helpdesk_delivered_units(world: World, rng: Random) -> Goal:
    request = rng.choice(helpdesk_in(world).waiting("delivery")).request
    product, _ = rng.choice(request.delivered)
    units = answer(request.units_of(product), unit="units?|件")
    return Goal(units, note=request.reference, product=product)


helpdesk_delivered_units.solved_by(units_delivered)


@train.lookup(
    "Ticket {ticket} depends on other tickets, of which one is neither resolved nor closed. On "
    "what date is that one due?",
    "What is the due date of the unresolved ticket that holds up ticket {ticket}?",
    "工单 {ticket} 依赖于其他几张工单，其中一张既未解决也未关闭。那张工单的截止日期是哪天？",
    "阻碍工单 {ticket} 的那张未解决工单，截止日期是哪一天？",
)
def helpdesk_blocker_due(world: World, rng: Random) -> Goal:
    ticket = rng.choice([ticket for ticket in helpdesk_in(world).tickets if ticket.blocked])
    (blocker,) = (other for other in ticket.depends_on if other.unresolved)
    return Goal(answer(blocker.due), ticket=ticket.id)


@helpdesk_blocker_due.solved_by
def _(s: Script, ticket: str) -> str:
    search(s, ticket)
    # The helpdesk lists unresolved dependencies first.
    s.click(control(re.compile(r"^#\d+ "), "a"))
    return s.read("due", f"Due Date ({DAY})")
