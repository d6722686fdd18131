"""The helpdesk's agents, tickets and knowledge base, as plain values."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from random import Random
from typing import Literal

from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.cms.world import Article, Event, Journal, journal_in
from awg_env.tasks.sandbox.shop.world import (
    Address,
    Order,
    Person,
    Product,
    Shop,
    make_address,
    shop_in,
)
from awg_env.tasks.sandbox.world import NOW, World

AGENT = Person(300, "Sasha", "Wrenfield", Address("5 Hawker Hill", "Elverstoke", "ZZ4 9HJ"))
"""The agent's account."""

QUEUES = ("Orders", "Deliveries", "Returns", "Products", "Suppliers", "Website")
QUEUE_IDS = {title: number for number, title in enumerate(QUEUES, start=1)}
STATUS_IDS = {"Open": 1, "Reopened": 2, "Resolved": 3, "Closed": 4}
PRIORITIES = ("1. Critical", "2. High", "3. Normal", "4. Low", "5. Very Low")
CHECKLIST = (
    "Photos received", "Label sent", "Parcel collected", "Item inspected", "Supplier told",
    "Refund approved",
)  # fmt: skip
"""The tasks of every ticket in the Returns queue."""

# None of these is a customer's name, so that a name means one person on every site.
_FIRST_NAMES = ("Aurel", "Briony", "Caspian", "Dagny", "Evander", "Liesl", "Teodor", "Zinnia")
_LAST_NAMES = ("Ashdown", "Blythe", "Corrigan", "Drummond", "Ellery", "Fairlie", "Gorringe")
_NOTES = (
    "Read through the history.",
    "Rang, but nobody answered.",
    "Asked the warehouse.",
    "Checked our records.",
    "Discussed at the morning meeting.",
    "Chased this again.",
)


Kind = Literal["cancel", "parcel", "damage", "question", "delivery", "event", "link"]

_EACH = 60


@dataclass(frozen=True)
class FollowUp:
    comment: str
    author: Person | None = None
    """None stands for the ticket's owner, until it has one."""
    public: bool = True
    minutes: int = 0


@dataclass(frozen=True)
class Enquiry:
    """What someone writes about another site. Nobody sends two requests of one kind."""

    kind: Kind
    queue: str
    title: str
    submitter: Person
    text: str
    followups: tuple[FollowUp, ...] = ()
    order: Order | None = None
    product: Product | None = None
    event: Event | None = None
    article: Article | None = None
    quantity: int = 0
    """How many items broke, or how many places an event really has."""
    reference: str = ""
    """A broken link's path, or a delivery note's number."""
    delivered: tuple[tuple[Product, int], ...] = ()
    """The lines of the attached delivery note. A product may be on several pallets."""

    def units_of(self, product: Product) -> int:
        return sum(units for delivered, units in self.delivered if delivered == product)

    @property
    def attachment(self) -> str:
        return "".join(
            f"Pallet {number}: {units} x {product.title}\n"
            for number, (product, units) in enumerate(self.delivered, start=1)
        )


@dataclass(frozen=True)
class Ticket:
    id: int
    request: Enquiry
    created: datetime
    status: str
    priority: str
    owner: Person | None
    due: date
    followups: tuple[FollowUp, ...]
    depends_on: tuple["Ticket", ...] = ()

    @property
    def queue(self) -> str:
        return self.request.queue

    @property
    def submitter(self) -> Person:
        return self.request.submitter

    @property
    def unresolved(self) -> bool:
        return self.status in ("Open", "Reopened")

    @property
    def blocked(self) -> bool:
        return any(other.unresolved for other in self.depends_on)

    @property
    def minutes(self) -> int:
        return sum(followup.minutes for followup in self.followups)


@dataclass(frozen=True)
class Desk:
    colleagues: tuple[Person, ...]
    tickets: tuple[Ticket, ...]
    """Oldest first."""
    specialists: tuple[tuple[str, Person], ...]
    """Who answers questions about each brand, according to the knowledge base."""
    return_days: tuple[tuple[str, int], ...]
    """How long each category's goods may be returned, according to the knowledge base."""

    @property
    def unresolved(self) -> list[Ticket]:
        return [ticket for ticket in self.tickets if ticket.unresolved]

    def waiting(self, *kinds: Kind) -> list[Ticket]:
        """The unresolved tickets of some kinds."""
        return [ticket for ticket in self.unresolved if ticket.request.kind in kinds]


@cache
def helpdesk_in(world: World) -> Desk:
    """The helpdesk's part of a world."""
    rng, shop = world.rng("helpdesk"), shop_in(world)
    names = zip(rng.sample(_FIRST_NAMES, 7), rng.sample(_LAST_NAMES, 7), strict=True)
    colleagues = tuple(
        Person(number, first, last, make_address(rng))
        for number, (first, last) in enumerate(names, start=AGENT.id + 1)
    )
    requests = _requests(rng, shop, journal_in(world))
    dated = sorted(((_some_time(rng, r), r) for r in requests), key=lambda pair: pair[0])
    # Numbers have gaps and start anywhere, so that none can be guessed from another world's.
    gaps = (rng.randint(1, 4) for _ in dated)
    numbers = itertools.accumulate(gaps, initial=rng.randint(6000, 8000))
    tickets = [
        _ticket(rng, number, request, created, colleagues)
        for number, (created, request) in zip(numbers, dated, strict=False)
    ]
    brands = sorted({product.brand for product in shop.products})
    categories = itertools.chain.from_iterable(words.DEPARTMENTS.values())
    return Desk(
        colleagues,
        tuple(_with_dependencies(rng, tickets)),
        tuple((brand, rng.choice(colleagues)) for brand in brands),
        tuple((category, rng.randint(14, 90)) for category in categories),
    )


def _some_time(rng: Random, request: Enquiry) -> datetime:
    latest = NOW - timedelta(days=2)
    earliest = NOW - timedelta(days=150)
    if request.order:
        earliest = max(earliest, request.order.placed)
    return earliest + timedelta(seconds=rng.randrange(int((latest - earliest).total_seconds())))


def _ticket(
    rng: Random, number: int, request: Enquiry, created: datetime, colleagues: tuple[Person, ...]
) -> Ticket:
    status = rng.choices(list(STATUS_IDS), weights=(50, 12, 20, 18))[0]
    owner = rng.choice((*colleagues, None))
    followups = list(request.followups)
    for note in rng.sample(_NOTES, rng.randint(1, 2)):
        work = FollowUp(note, rng.choice(colleagues), public=False, minutes=rng.randint(3, 55))
        followups.insert(rng.randint(0, len(followups)), work)
    return Ticket(
        id=number,
        request=request,
        created=created,
        status=status,
        priority=rng.choice(PRIORITIES),
        owner=owner,
        due=NOW.date() + timedelta(days=rng.randint(1, 90)),
        followups=tuple(
            replace(followup, author=followup.author or owner or colleagues[0])
            for followup in followups
        ),
    )


def _with_dependencies(rng: Random, tickets: list[Ticket]) -> Iterator[Ticket]:
    """A parcel or a return may wait for suppliers' tickets, of which at most one is unresolved."""
    suppliers = [ticket for ticket in tickets if ticket.queue == "Suppliers"]
    waiting = [ticket for ticket in suppliers if ticket.unresolved]
    settled = [ticket for ticket in suppliers if not ticket.unresolved]
    for ticket in tickets:
        if ticket.request.kind in ("parcel", "damage") and ticket.unresolved:
            others = rng.sample(settled, min(len(settled), rng.randint(1, 2)))
            blockers = rng.sample(waiting, rng.randint(0, 1))
            yield replace(ticket, depends_on=(*others, *blockers))
        else:
            yield ticket


def _requests(rng: Random, shop: Shop, journal: Journal) -> list[Enquiry]:
    """Requests of every kind, in no order."""
    people, products, orders = shop.people, shop.products, shop.orders
    earlier = [o for o in orders if o.customer in people and NOW - o.placed > timedelta(days=3)]
    return [
        *_cancellations(rng, earlier),
        *_parcels(rng, earlier),
        *_damages(rng, earlier),
        *_questions(rng, people, products),
        *_deliveries(rng, people, products),
        *_events(rng, people, journal),
        *_links(rng, people, journal),
    ]


def _one_each(rng: Random, orders: list[Order], *statuses: str) -> list[Order]:
    """The latest such order of some customers."""
    latest = list({order.customer: order for order in orders if order.status in statuses}.values())
    return rng.sample(latest, min(len(latest), _EACH))


def _cancellations(rng: Random, orders: list[Order]) -> Iterator[Enquiry]:
    for order in _one_each(rng, orders, "Pending", "Processing", "Shipped"):
        # Some name another order at first, and put that right further down the ticket.
        named = rng.choice(orders) if rng.random() < 0.4 else order
        correction = FollowUp(f"I mistyped the number. It is order {order.number}.", order.customer)
        yield Enquiry(
            "cancel",
            "Orders",
            "Please cancel an order",
            order.customer,
            f"I no longer need order {named.number}.",
            () if named == order else (correction,),
            order=order,
        )


def _parcels(rng: Random, orders: list[Order]) -> Iterator[Enquiry]:
    for order in _one_each(rng, orders, "Shipped", "Delivered"):
        codes = [f"LK{n}" for n in rng.sample(range(10**6, 10**7), rng.choice((0, 1, 2, 2, 3)))]
        replies = (
            *(f"It is on its way, with the tracking code {code}." for code in codes[:1]),
            *(f"We had to send it again, with the tracking code {code}." for code in codes[1:]),
        )
        yield Enquiry(
            "parcel",
            "Deliveries",
            "Where is my parcel?",
            order.customer,
            f"I am still waiting for order {order.number}.",
            tuple(map(FollowUp, replies)),
            order=order,
        )


def _damages(rng: Random, orders: list[Order]) -> Iterator[Enquiry]:
    for order in _one_each(rng, orders, "Delivered"):
        line = rng.choice(order.lines)
        broken = rng.randint(1, line.quantity)
        yield Enquiry(
            "damage",
            "Returns",
            "Damaged in the post",
            order.customer,
            f"In order {order.number}, {broken} of the {line.product.title} arrived broken.",
            order=order,
            product=line.product,
            quantity=broken,
        )


def _questions(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> Iterator[Enquiry]:
    for person, product in zip(rng.sample(people, _EACH), rng.sample(products, _EACH), strict=True):
        text = f"How much does the {product.title} weigh?"
        yield Enquiry(
            "question", "Products", "Question before buying", person, text, product=product
        )


def _deliveries(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> Iterator[Enquiry]:
    notes = rng.sample(range(10_000, 100_000), _EACH)
    for person, note in zip(rng.sample(people, _EACH), notes, strict=True):
        lines = [(product, rng.randint(5, 120)) for product in rng.sample(products, 4) * 2]
        yield Enquiry(
            "delivery",
            "Suppliers",
            f"Delivery note DN{note}",
            person,
            "I signed for this delivery. The driver's note is attached.",
            reference=f"DN{note}",
            delivered=tuple(rng.sample(lines, 7)),
        )


def _events(rng: Random, people: tuple[Person, ...], journal: Journal) -> Iterator[Enquiry]:
    events = rng.sample(journal.events, _EACH)
    for person, event in zip(rng.sample(people, _EACH), events, strict=True):
        first, second = rng.sample([n for n in range(6, 90) if n != event.places], 2)
        recounts = [FollowUp(f"I counted again, and the room has {second} places.", person)]
        recounted = rng.random() < 0.4
        yield Enquiry(
            "event",
            "Website",
            "Wrong details of an event",
            person,
            f"The journal is wrong about {event.title}: the room has {first} places.",
            tuple(recounts if recounted else ()),
            event=event,
            quantity=second if recounted else first,
        )


def _links(rng: Random, people: tuple[Person, ...], journal: Journal) -> Iterator[Enquiry]:
    articles = rng.sample(journal.published, _EACH)
    paths = (f"/news/{number}" for number in rng.sample(range(100, 1000), _EACH))
    for person, article, path in zip(rng.sample(people, _EACH), articles, paths, strict=True):
        text = f"My bookmark {path} finds nothing. It used to open the article {article.title}."
        yield Enquiry(
            "link", "Website", "Broken link", person, text, article=article, reference=path
        )
