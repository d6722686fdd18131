"""The journal's articles, events, bookings and documents, as plain values."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from random import Random

from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop.world import Address, Person, Product, make_address, shop_in
from awg_env.tasks.sandbox.world import NOW, World

EDITOR = Person(200, "Wren", "Calloway", Address("7 Inkwell Road", "Hazelwick", "ZZ3 2FG"))
"""The agent's account."""

HOME_ID = 2
SECTIONS = (*(f"{department} guides" for department in words.DEPARTMENTS), "Events", "Archive")
SECTION_IDS = {title: number for number, title in enumerate(SECTIONS, start=HOME_ID + 1)}
SESSIONS = ("Morning", "Afternoon", "Evening")

# None of these is a customer's name, so that a name means one person on every site.
FIRST_NAMES = ("Anouk", "Bertil", "Cosima", "Delphine", "Emeric", "Fenna", "Isidor", "Maelle")
LAST_NAMES = ("Quarrender", "Rushmere", "Stannard", "Thistlewood", "Underhay", "Varley", "Yarrow")

ACTIVITIES = (
    "Bookbinding", "Bread baking", "Calligraphy", "Candle making", "Knife care", "Lino printing",
    "Map reading", "Pottery", "Puncture repair", "Seed saving", "Weaving", "Whittling",
)  # fmt: skip
_AUDIENCES = (
    "beginners", "families", "teenagers", "students", "couples", "early risers", "night owls",
    "old hands", "small groups", "teachers",
)  # fmt: skip
_HEADLINES = (
    "Caring for your {}", "Choosing the right {}", "Five uses for one {}", "Mending an old {}",
)  # fmt: skip

_ARTICLES = 132
_EVENTS = 96
_REDIRECTS = 48


@dataclass(frozen=True)
class Author:
    id: int
    name: str
    email: str


@dataclass(frozen=True)
class Article:
    id: int
    title: str
    section: str
    author: Author
    day: date
    product: Product
    quoted_price: Decimal
    """What the product cost when the article was written, which is never today's price."""
    body: str
    live: bool
    editor: Person


@dataclass(frozen=True)
class Version:
    """An event's page, as one editor published it."""

    editor: Person
    saved: datetime
    fee: Decimal
    places: int


@dataclass(frozen=True)
class Event:
    id: int
    title: str
    town: str
    day: date
    versions: tuple[Version, ...]
    locked_by: Person | None

    @property
    def fee(self) -> Decimal:
        return self.versions[-1].fee

    @property
    def places(self) -> int:
        return self.versions[-1].places


@dataclass(frozen=True)
class Booking:
    person: Person
    made: datetime
    session: str
    guests: int


@dataclass(frozen=True)
class OpenDay:
    """A page with a form, and what people sent through it."""

    id: int
    town: str
    bookings: tuple[Booking, ...]

    @property
    def title(self) -> str:
        return f"{self.town} open day"


@dataclass(frozen=True)
class PriceList:
    id: int
    brand: str
    issued: date
    prices: tuple[tuple[Product, Decimal], ...]

    @property
    def title(self) -> str:
        return f"{self.brand} price list {self.issued}"

    @property
    def text(self) -> str:
        lines = (f"{product.title}: {price} GBP\n" for product, price in self.prices)
        return f"Recommended prices from {self.brand}, issued {self.issued}\n\n{''.join(lines)}"


@dataclass(frozen=True)
class Journal:
    colleagues: tuple[Person, ...]
    authors: tuple[Author, ...]
    articles: tuple[Article, ...]
    events: tuple[Event, ...]
    open_days: tuple[OpenDay, ...]
    price_lists: tuple[PriceList, ...]
    redirects: tuple[tuple[str, Article], ...]
    """Old paths, and the articles that they lead to."""

    @property
    def published(self) -> list[Article]:
        return [article for article in self.articles if article.live]

    @property
    def unlocked(self) -> list[Event]:
        return [event for event in self.events if not event.locked_by]

    def price_lists_of(self, brand: str) -> list[PriceList]:
        """The older one, then the newer."""
        lists = (each for each in self.price_lists if each.brand == brand)
        return sorted(lists, key=lambda each: each.issued)


@cache
def journal_in(world: World) -> Journal:
    """The journal's part of a world."""
    rng = world.rng("journal")
    people, products = shop_in(world).people, shop_in(world).products
    names = rng.sample(list(itertools.product(FIRST_NAMES, LAST_NAMES)), 14)
    colleagues = tuple(
        Person(number, first, last, make_address(rng))
        for number, (first, last) in enumerate(names[:5], start=EDITOR.id + 1)
    )
    authors = tuple(
        Author(
            number, f"{first} {last}", f"{first[0]}{last}{rng.randint(10, 99)}@example.org".lower()
        )
        for number, (first, last) in enumerate(names[5:], start=1)
    )
    # Shuffled, so that a page's address in the editor says nothing about the page.
    count = _ARTICLES + _EVENTS + len(words.TOWNS)
    ids = iter(rng.sample(range(20, 20 + count), count))
    articles = tuple(_articles(rng, ids, colleagues, authors, products))
    moved = rng.sample([article for article in articles if article.live], _REDIRECTS)
    paths = (f"/blog/{number}" for number in rng.sample(range(100, 1000), _REDIRECTS))
    return Journal(
        colleagues,
        authors,
        articles,
        tuple(_events(rng, ids, colleagues)),
        tuple(OpenDay(next(ids), town, _bookings(rng, people)) for town in words.TOWNS),
        tuple(_price_lists(rng, products)),
        tuple(zip(paths, moved, strict=True)),
    )


def _near(rng: Random, price: Decimal) -> Decimal:
    return price + Decimal(rng.choice((-1, 1)) * rng.randint(20, 250)).scaleb(-2)


def _articles(
    rng: Random,
    ids: Iterator[int],
    colleagues: tuple[Person, ...],
    authors: tuple[Author, ...],
    products: tuple[Product, ...],
) -> Iterator[Article]:
    nouns = sorted({product.noun for product in products})
    subjects = rng.sample(list(itertools.product(_HEADLINES, nouns)), _ARTICLES)
    # No two share a day, so "the latest" always has one answer.
    ages = rng.sample(range(3, 480), _ARTICLES)
    for (headline, noun), age in zip(subjects, ages, strict=True):
        product = rng.choice([p for p in products if p.noun == noun and p.stock])
        yield Article(
            id=next(ids),
            title=headline.format(noun.lower()),
            section=f"{product.department} guides",
            author=rng.choice(authors),
            day=NOW.date() - timedelta(days=age),
            product=product,
            quoted_price=_near(rng, product.price),
            body=" ".join(rng.sample(words.REMARKS, 3)),
            live=rng.random() > 0.3,
            editor=rng.choice(colleagues),
        )


def _events(rng: Random, ids: Iterator[int], colleagues: tuple[Person, ...]) -> Iterator[Event]:
    subjects = rng.sample(list(itertools.product(ACTIVITIES, _AUDIENCES)), _EVENTS)
    waits = rng.sample(range(7, 200), _EVENTS)
    # No fee occurs twice, so "the cheapest" always has one answer.
    fees = iter(rng.sample(range(400, 6000, 5), 4 * _EVENTS))
    for (activity, audience), wait in zip(subjects, waits, strict=True):
        count = rng.randint(2, 4)
        history = zip(
            rng.sample(colleagues, count),
            sorted(rng.sample(range(48, 24 * 150), count), reverse=True),
            itertools.islice(fees, count),
            rng.sample(range(6, 90), count),
            strict=True,
        )
        versions = tuple(
            Version(editor, NOW - timedelta(hours=hours), Decimal(pennies).scaleb(-2), places)
            for editor, hours, pennies, places in history
        )
        yield Event(
            id=next(ids),
            title=f"{activity} for {audience}",
            town=rng.choice(words.TOWNS),
            day=NOW.date() + timedelta(days=wait),
            versions=versions,
            locked_by=versions[-1].editor if rng.random() < 0.2 else None,
        )


def _bookings(rng: Random, people: tuple[Person, ...]) -> tuple[Booking, ...]:
    count = rng.randint(22, 32)
    ages = sorted(rng.sample(range(24, 24 * 60), count), reverse=True)
    return tuple(
        Booking(person, NOW - timedelta(hours=hours), rng.choice(SESSIONS), rng.randint(1, 12))
        for person, hours in zip(rng.sample(people, count), ages, strict=True)
    )


def _price_lists(rng: Random, products: tuple[Product, ...]) -> Iterator[PriceList]:
    brands = sorted({product.brand for product in products})
    ids = iter(rng.sample(range(1, 2 * len(brands) + 1), 2 * len(brands)))
    for brand in brands:
        listed = rng.sample([product for product in products if product.brand == brand], 12)
        for age in rng.sample(range(5, 300), 2):
            prices = tuple((product, _near(rng, product.price)) for product in listed)
            yield PriceList(next(ids), brand, NOW.date() - timedelta(days=age), prices)
