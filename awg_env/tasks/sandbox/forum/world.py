"""The forum's boards, topics and posts, as plain values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from random import Random
from typing import Literal

from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop.world import (
    CUSTOMER,
    MANAGER,
    Order,
    Person,
    Product,
    Voucher,
    make_moments,
    shop_in,
)
from awg_env.tasks.sandbox.world import NOW, World

SECTIONS = {
    "Community": ("Announcements", "Order help", "Polls"),
    "Products": tuple(f"{department} talk" for department in words.DEPARTMENTS),
}
BOARDS = tuple(board for boards in SECTIONS.values() for board in boards)
BOARD_IDS = {board: number for number, board in enumerate(BOARDS, start=len(SECTIONS) + 1)}

Kind = Literal["question", "advice", "cancellation", "sale", "poll"]


@dataclass(frozen=True)
class Post:
    author: Person
    text: str
    written: datetime = NOW


@dataclass(frozen=True)
class Topic:
    kind: Kind
    board: str
    subject: str
    posts: tuple[Post, ...]
    locked: bool = False
    product: Product | None = None
    """What a question is about, or what the asker of advice bought in the end."""
    order: Order | None = None
    voucher: Voucher | None = None
    options: tuple[str, ...] = ()
    votes: tuple[tuple[Person, int], ...] = ()
    """Who voted, and for which of the options."""
    suggested: tuple[Product, ...] = ()
    """What the asker of advice was told to try."""
    id: int = 0

    def __str__(self) -> str:
        return self.subject

    @property
    def author(self) -> Person:
        return self.posts[0].author

    def option_with(self, extreme: str) -> str:
        """The poll's option with the "most" or the "fewest" votes, or "" if several tie."""
        counts = [sum(vote == n for _, vote in self.votes) for n in range(len(self.options))]
        count = max(counts) if extreme == "most" else min(counts)
        return self.options[counts.index(count)] if counts.count(count) == 1 else ""


@dataclass(frozen=True)
class Forum:
    topics: tuple[Topic, ...]
    """Oldest first."""

    def open_topics(self, kind: Kind = "question") -> list[Topic]:
        return [topic for topic in self.topics if topic.kind == kind and not topic.locked]

    def post_id(self, topic: Topic, position: int = 0) -> int:
        """Posts are numbered topic by topic."""
        return sum(len(earlier.posts) for earlier in self.topics[: topic.id - 1]) + position + 1

    def option_id(self, topic: Topic, option: str) -> int:
        before = sum(len(earlier.options) for earlier in self.topics[: topic.id - 1])
        return before + topic.options.index(option) + 1


@cache
def forum_in(world: World) -> Forum:
    """The forum's part of a world."""
    shop, rng = shop_in(world), Random()
    rng.setstate(shop.rng_state)
    topics = [
        *_questions(rng, shop.people, shop.products),
        *_advice(rng, shop.people, shop.products),
        *_polls(rng, shop.people, shop.products),
        *_sales(shop.vouchers),
    ]
    rng.shuffle(topics)
    started = [moment - timedelta(days=3) for moment in make_moments(rng, len(topics))]
    dated = [*zip(started, topics, strict=True), *_cancellations(shop.orders)]
    dated.sort(key=lambda pair: pair[0])
    return Forum(
        tuple(
            replace(topic, id=number, posts=tuple(_spread(rng, topic.posts, start)))
            for number, (start, topic) in enumerate(dated, start=1)
        )
    )


def _spread(rng: Random, posts: tuple[Post, ...], moment: datetime) -> Iterator[Post]:
    for post in posts:
        yield replace(post, written=moment)
        moment += timedelta(minutes=rng.randint(5, 180))


def _chatter(rng: Random, people: tuple[Person, ...], count: int) -> list[Post]:
    return [
        Post(rng.choice(people), f"{rng.choice(words.REPLIES)} {rng.choice(words.REMARKS)}")
        for _ in range(count)
    ]


def _questions(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> Iterator[Topic]:
    for number, product in enumerate(rng.sample(products, 150)):
        author = CUSTOMER if number % 3 == 0 else rng.choice(people)
        opening = Post(author, f"{rng.choice(words.REMARKS)} What do other owners think?")
        # Some topics run past the forum's fifteen posts a page.
        replies = rng.randint(15, 21) if number % 15 == 1 else rng.randint(0, 6)
        yield Topic(
            "question",
            f"{product.department} talk",
            rng.choice(words.QUESTIONS).format(product.title),
            (opening, *_chatter(rng, people, replies)),
            locked=number % 8 == 3,
            product=product,
        )


def _advice(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> Iterator[Topic]:
    for noun in sorted({product.noun for product in products}):
        on_sale = [product for product in products if product.noun == noun and product.stock]
        suggested = rng.sample(on_sale, 3)
        asker, *advisers = rng.sample(people, 4)
        bought = rng.choice(suggested)
        posts = (
            Post(asker, "There are too many in the shop, and I cannot choose."),
            *(
                Post(adviser, f"Try the {product.title}. {rng.choice(words.REMARKS)}")
                for adviser, product in zip(advisers, suggested, strict=True)
            ),
            Post(asker, f"Thank you all. In the end I bought the {bought.title}."),
        )
        subject = f"Which {noun.lower()} should I buy for {rng.choice(words.PURPOSES)}?"
        yield Topic(
            "advice",
            f"{bought.department} talk",
            subject,
            posts,
            product=bought,
            suggested=tuple(suggested),
        )


def _polls(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> Iterator[Topic]:
    polls: dict[str, tuple[str, ...]] = dict(words.POLLS)
    for product in rng.sample(products, 36):
        subject = f"Next colour for the {product.brand} {product.noun}"
        polls[subject] = tuple(rng.sample(words.COLOURS, 4))
    for subject, options in polls.items():
        posts = (Post(MANAGER, "Tell us what you think."), *_chatter(rng, people, 2))
        votes = tuple((voter, rng.randrange(len(options))) for voter in rng.sample(people, 25))
        yield Topic("poll", "Polls", subject, posts, options=options, votes=votes)


def _sales(vouchers: tuple[Voucher, ...]) -> Iterator[Topic]:
    for voucher in vouchers:
        text = f"Enter the code {voucher.code} in your basket for {voucher.percent}% off."
        subject = f"The {voucher.sale} sale is on"
        posts = (Post(MANAGER, text),)
        yield Topic("sale", "Announcements", subject, posts, locked=True, voucher=voucher)


def _cancellations(orders: tuple[Order, ...]) -> Iterator[tuple[datetime, Topic]]:
    statuses = ("Pending", "Processing")
    pending = {order.customer: order for order in orders if order.status in statuses}
    pending.pop(CUSTOMER, None)
    for customer, order in pending.items():
        post = Post(customer, f"I placed order {order.number} by mistake. Please cancel it.")
        subject = f"Cancellation request from {customer.name}"
        topic = Topic("cancellation", "Order help", subject, (post,), order=order)
        yield order.placed + timedelta(minutes=30), topic
