"""The shop's people, products, orders and reviews, as plain values."""

import itertools
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache, cached_property
from random import Random
from typing import Any

from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.world import NOW, World

ORDER_PIPELINE = {
    "Pending": ("Processing", "Cancelled"),
    "Processing": ("Shipped", "Cancelled"),
    "Shipped": ("Delivered",),
    "Delivered": (),
    "Cancelled": (),
}

SORTS = {
    "price high to low": "price-desc",
    "price low to high": "price-asc",
    "customer rating": "rating",
    "title Z to A": "title-desc",
    "title A to Z": "title-asc",
    "newest": "newest",
}
"""The orders of a listing, with their names in its address."""
CATEGORIES = tuple(category for names in words.DEPARTMENTS.values() for category in names)
ORDER_NUMBERS = range(200_000, 1_000_000)

_PEOPLE = 120
_PRODUCTS_PER_CATEGORY = 30
_ORDERS = 480
_REVIEWS = 360

MY_BASKET = _ORDERS + 1
"""The id of the customer's basket. Oscar numbers a new order after its basket."""


@dataclass(frozen=True)
class Address:
    street: str
    town: str
    postcode: str


@dataclass(frozen=True)
class Person:
    id: int
    first_name: str
    last_name: str
    address: Address

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}"

    @property
    def username(self) -> str:
        return f"{self.first_name}_{self.last_name}".lower()

    @property
    def email(self) -> str:
        return f"{self.first_name}.{self.last_name}@example.com".lower()


CUSTOMER = Person(1, "Robin", "Ashgrove", Address("12 Anvil Row", "Gullhaven", "ZZ1 4AB"))
"""The agent's account in the shop and the forum."""
MANAGER = Person(2, "Morgan", "Tallowby", Address("3 Fuller Yard", "Dunlinby", "ZZ2 7DE"))
"""The agent's account in the dashboard."""
WISH_LISTS = {"Birthday": "bday01", "New flat": "flat02", "Holiday": "trip03"}
"""The customer's lists, with the keys in their URLs."""


@dataclass(frozen=True)
class Product:
    id: int
    brand: str
    colour: str
    noun: str
    department: str
    category: str
    price: Decimal
    stock: int
    material: str
    grams: int
    supplier: str
    sku: str

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return f"{self.brand} {self.colour} {self.noun}"

    @property
    def path(self) -> str:
        return f"/catalogue/{self.title.lower().replace(' ', '-')}_{self.id}/"


@dataclass(frozen=True)
class Line:
    product: Product
    quantity: int

    @property
    def total(self) -> Decimal:
        return self.product.price * self.quantity


@dataclass(frozen=True)
class Order:
    id: int
    number: str
    customer: Person
    placed: datetime
    status: str
    lines: tuple[Line, ...]

    def __str__(self) -> str:
        return self.number

    @property
    def items(self) -> int:
        return sum(line.quantity for line in self.lines)

    @property
    def total(self) -> Decimal:
        return sum((line.total for line in self.lines), Decimal(0))


@dataclass(frozen=True)
class Review:
    id: int
    product: Product
    author: Person
    written: datetime
    score: int
    title: str
    body: str
    approved: bool


@dataclass(frozen=True)
class Voucher:
    sale: str
    code: str
    percent: int


@dataclass(frozen=True)
class Wish:
    id: int
    list_name: str
    product: Product


@dataclass(frozen=True)
class Shop:
    people: tuple[Person, ...]
    """The customers other than the agent."""
    products: tuple[Product, ...]
    orders: tuple[Order, ...]
    """Oldest first."""
    reviews: tuple[Review, ...]
    vouchers: tuple[Voucher, ...]
    wishes: tuple[Wish, ...]
    rng_state: tuple[Any, ...] = field(repr=False)
    """Where the random numbers left off. The forum goes on from there."""

    @property
    def customers(self) -> tuple[Person, ...]:
        return (CUSTOMER, *self.people)

    @cached_property
    def buyers(self) -> list[Person]:
        """The people with an order that was not cancelled."""
        ids = {order.customer.id for order in self.orders if order.status != "Cancelled"}
        return [person for person in self.people if person.id in ids]

    @property
    def in_stock(self) -> list[Product]:
        return [product for product in self.products if product.stock]

    @property
    def unwished(self) -> list[Product]:
        wished = {wish.product.id for wish in self.wishes}
        return [product for product in self.products if product.id not in wished]

    def under(self, category: str) -> list[Product]:
        return [product for product in self.products if product.category == category]

    def wished(self, list_name: str) -> list[Wish]:
        return [wish for wish in self.wishes if wish.list_name == list_name]

    def orders_of(self, customer: Person) -> list[Order]:
        return [order for order in self.orders if order.customer == customer]


@cache
def shop_in(world: World) -> Shop:
    """The shop's part of a world."""
    rng = Random(world.number)
    brands, last_names = words.proper_names(world)
    people = _people(rng, last_names)
    products = _products(rng, brands)
    orders = _orders(rng, people, products)
    reviews = _reviews(rng, people, products)
    vouchers = _vouchers(rng)
    wishes = _wishes(rng, products)
    return Shop(people, products, orders, reviews, vouchers, wishes, rng.getstate())


def category_path(category: str) -> str:
    # Oscar numbers departments and categories together, in the order of the tree.
    tree = [
        path.lower()
        for department, names in words.DEPARTMENTS.items()
        for path in (department, *(f"{department}/{name}" for name in names))
    ]
    (path,) = (path for path in tree if path.endswith(f"/{category.lower()}"))
    return f"/catalogue/category/{path}_{tree.index(path) + 1}/"


def make_address(rng: Random) -> Address:
    inward = f"{rng.randint(1, 9)}{''.join(rng.choices('ABDEFGHJ', k=2))}"
    street = f"{rng.randint(20, 199)} {rng.choice(words.STREETS)}"
    # No real postcode area is called ZZ.
    return Address(street, rng.choice(words.TOWNS), f"ZZ{rng.randint(1, 9)} {inward}")


def make_moments(rng: Random, count: int) -> list[datetime]:
    """Distinct minutes of the past year, oldest first."""
    minutes = rng.sample(range(60, 365 * 24 * 60), count)
    return sorted(NOW - timedelta(minutes=minute) for minute in minutes)


def _people(rng: Random, last_names: tuple[str, ...]) -> tuple[Person, ...]:
    names = rng.sample(list(itertools.product(words.FIRST_NAMES, last_names)), _PEOPLE)
    return tuple(
        Person(number, first, last, make_address(rng))
        for number, (first, last) in enumerate(names, start=MANAGER.id + 1)
    )


def _products(rng: Random, brands: tuple[str, ...]) -> tuple[Product, ...]:
    kinds = [
        (*parts, department, category)
        for department, categories in words.DEPARTMENTS.items()
        for category, nouns in categories.items()
        for parts in rng.sample(
            list(itertools.product(brands, words.COLOURS, nouns)), _PRODUCTS_PER_CATEGORY
        )
    ]
    rng.shuffle(kinds)
    # Prices are distinct, so "the cheapest" always has one answer.
    pennies = rng.sample(range(300, 18_000), len(kinds))
    codes = rng.sample(range(10_000, 100_000), len(kinds))
    return tuple(
        Product(
            id=index + 1,
            brand=brand,
            colour=colour,
            noun=noun,
            department=department,
            category=category,
            price=Decimal(pennies[index]).scaleb(-2),
            stock=0 if rng.random() < 0.08 else rng.randint(8, 240),
            material=rng.choice(words.MATERIALS),
            grams=rng.randrange(80, 4000, 5),
            supplier=rng.choice(words.SUPPLIERS),
            sku=f"{brand[:3].upper()}-{codes[index]}",
        )
        for index, (brand, colour, noun, department, category) in enumerate(kinds)
    )


def _orders(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> tuple[Order, ...]:
    # Numbers in a row, as Oscar gives them, would tell an order's age and so its status.
    numbers = rng.sample(ORDER_NUMBERS, _ORDERS)
    orders = []
    for id, placed in enumerate(make_moments(rng, _ORDERS), start=1):
        recent = NOW - placed < timedelta(days=90)
        statuses = ("Pending", "Processing", "Shipped") if recent else ("Delivered",) * 6
        status = rng.choice((*statuses, "Cancelled"))
        customer = CUSTOMER if id % 9 == 0 else rng.choice(people)
        bought = rng.sample(products, rng.randint(1, 3))
        lines = tuple(Line(product, rng.randint(1, 4)) for product in bought)
        orders.append(Order(id, str(numbers[id - 1]), customer, placed, status, lines))
    return tuple(orders)


def _reviews(
    rng: Random, people: tuple[Person, ...], products: tuple[Product, ...]
) -> tuple[Review, ...]:
    # Half of the products have reviews, and nobody reviews a product twice.
    reviewed = products[::2]
    pairs = rng.sample(range(len(reviewed) * len(people)), _REVIEWS)
    reviews = []
    for index, written in enumerate(make_moments(rng, _REVIEWS)):
        product, author = divmod(pairs[index], len(people))
        score = rng.choice((1, 2, 3, 3, 4, 4, 5, 5))
        reviews.append(
            Review(
                id=index + 1,
                product=reviewed[product],
                author=people[author],
                written=written,
                score=score,
                title=rng.choice(words.VERDICTS[score - 1]),
                body=" ".join(rng.sample(words.REMARKS, 2)),
                approved=rng.random() > 0.15,
            )
        )
    return tuple(reviews)


def _vouchers(rng: Random) -> tuple[Voucher, ...]:
    return tuple(
        Voucher(sale, "".join(rng.choices("ACDEFHJKMNPRTWXY3479", k=8)), 5 * number)
        for number, sale in enumerate(words.SALES, start=1)
    )


def _wishes(rng: Random, products: tuple[Product, ...]) -> tuple[Wish, ...]:
    names = [name for name in WISH_LISTS for _ in range(rng.randint(5, 7))]
    wished = zip(names, rng.sample(products, len(names)), strict=True)
    return tuple(Wish(id, name, product) for id, (name, product) in enumerate(wished, start=1))
