"""Questions about the helpdesk's tickets."""

import re
from collections.abc import Callable, Hashable, Iterable
from datetime import timedelta
from random import Random

from awg_env.tasks.judge import answer, impossible, saw
from awg_env.tasks.sandbox.apps.helpdesk.templates.checks import place_of
from awg_env.tasks.sandbox.apps.helpdesk.world import QUEUES, Ticket, helpdesk_in
from awg_env.tasks.sandbox.apps.shop.world import Person
from awg_env.tasks.sandbox.template import Goal, impossible_twin, template
from awg_env.tasks.sandbox.world import NOW, World

_ORDINALS = {"first": "第一个", "second": "第二个", "third": "第三个"}


def owned_group(
    rng: Random, tickets: Iterable[Ticket], key: Callable[[Ticket], Hashable]
) -> tuple[Person, list[Ticket]]:
    """An owner, and all two to eight of their tickets that agree in a key, oldest first."""
    groups: dict[tuple[Person, Hashable], list[Ticket]] = {}
    for ticket in tickets:
        if ticket.owner:
            groups.setdefault((ticket.owner, key(ticket)), []).append(ticket)
    return rng.choice([(owner, each) for (owner, _), each in groups.items() if 2 <= len(each) <= 8])


@template(
    "lookup",
    "train",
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
    return Goal(answer(count), first=first, second=second, day=day)


@template(
    "lookup",
    "train",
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
    return Goal(answer(ticket.id), owner=owner.name, priority=ticket.priority, age=age)


@template(
    "lookup",
    "train",
    "List the numbers of all {status} tickets that {owner} owns in the {queue} queue.",
    "Which tickets of the {queue} queue are assigned to {owner} and have the status {status}? "
    "Give their numbers.",
    "列出 {queue} 队列中由 {owner} 负责、状态为 {status} 的全部工单编号。",
    "{owner} 在 {queue} 队列里有哪些状态为 {status} 的工单？请给出它们的编号。",
)
def helpdesk_list_tickets(world: World, rng: Random) -> Goal:
    owner, tickets = owned_group(rng, helpdesk_in(world).tickets, lambda t: (t.queue, t.status))
    numbers = answer([ticket.id for ticket in tickets])
    return Goal(numbers, owner=owner.name, queue=tickets[0].queue, status=tickets[0].status)


@template(
    "lookup",
    "test",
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
    return Goal(answer(minutes), owner=owner.name, queue=tickets[0].queue)


def _parcel(world: World, rng: Random, *, tracked: bool) -> tuple[Ticket, str, list[str]]:
    """A ticket, an ordinal, and the ticket's tracking codes from that one on."""
    position = rng.randrange(len(_ORDINALS))
    tickets = (t for t in helpdesk_in(world).tickets if t.request.kind == "parcel")
    codes = ((t, re.findall(r"LK\d+", " ".join(f.comment for f in t.followups))) for t in tickets)
    later = [(ticket, each[position:]) for ticket, each in codes if ticket.status != "Closed"]
    ticket, rest = rng.choice([(t, rest) for t, rest in later if bool(rest) == tracked])
    return ticket, list(_ORDINALS)[position], rest


@template(
    "lookup",
    "train",
    "{name} asked the helpdesk where a parcel is. What is the {nth} tracking code that we gave?",
    "Find the ticket in which {name} asks about a parcel. Counting from the oldest, what is the "
    "{nth} tracking code in it?",
    "{name} 曾向客服询问包裹的下落。我们给出的{nth}物流单号是什么？",
    "找到 {name} 询问包裹的工单。从最早的算起，其中的{nth}物流单号是什么？",
    terms=_ORDINALS,
)
def helpdesk_tracking_code(world: World, rng: Random) -> Goal:
    ticket, nth, codes = _parcel(world, rng, tracked=True)
    return Goal(answer(codes[0]), name=ticket.submitter.name, nth=nth)


@impossible_twin(helpdesk_tracking_code)
def helpdesk_tracking_code_none(world: World, rng: Random) -> Goal:
    ticket, nth, _ = _parcel(world, rng, tracked=False)
    read_to_the_end = saw(place_of(ticket), ticket.followups[-1].comment)
    return Goal(impossible(read_to_the_end), name=ticket.submitter.name, nth=nth)


@template(
    "lookup",
    "test",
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
    return Goal(answer(request.units_of(product)), note=request.reference, product=product.title)


@template(
    "lookup",
    "train",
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
