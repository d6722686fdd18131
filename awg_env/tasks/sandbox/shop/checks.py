"""The conditions that several templates put on the shop."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from awg_env.tasks.judge import added, allowed, answer, changed, holds, impossible, saw, where
from awg_env.tasks.judge.conditions import Condition, Facts
from awg_env.tasks.judge.rows import Allowed, RowCondition
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop.world import (
    CUSTOMER,
    MY_BASKET,
    WISH_LISTS,
    Address,
    Order,
    Product,
    Shop,
)
from awg_env.tasks.sandbox.world import NOW

Parts = list[Condition | Allowed]
_Test = Callable[[list[Order]], object]
LISTING = r"shop\.test/(search/|catalogue/(category/.*)?)?"
ORDER_LIST = "admin.test/dashboard/orders/"
PAGE_SIZE = 20


def in_basket(product: Product, quantity: int = 1) -> Condition:
    return added("basket_line", product_id=product.id, quantity=quantity, basket_id=MY_BASKET)


def wish_list_id(name: str) -> int:
    return list(WISH_LISTS).index(name) + 1


def on_wish_list(product: Product, wish_list: str | RowCondition) -> Condition:
    which = wish_list_id(wish_list) if isinstance(wish_list, str) else wish_list
    return added("wishlists_line", wishlist_id=which, product_id=product.id, quantity=1)


def address_columns(name: str, address: Address) -> dict[str, object]:
    first, last = name.split()
    postcode = address.postcode.replace(" ", "")
    return {
        "first_name": first,
        "last_name": last,
        "line1": address.street,
        "line4": address.town,
        "postcode": where(address.postcode, lambda given: given.replace(" ", "") == postcode),
    }


def bought(
    *products: Product, name: str = CUSTOMER.name, address: Address = CUSTOMER.address
) -> Parts:
    """One new order holds one of each product, and nothing else."""
    columns = address_columns(name, address)
    shipping = added("order_shippingaddress", **columns)
    order = added("order_order", user_id=CUSTOMER.id, shipping_address_id=shipping)
    parts: Parts = [order, shipping, allowed("address_useraddress", user_id=CUSTOMER.id, **columns)]
    for product in products:
        parts += [
            # The line stays when the basket becomes an order.
            added("basket_line", product_id=product.id, quantity=1),
            added("order_line", order_id=order, product_id=product.id, quantity=1),
            allowed("partner_stockrecord", "num_allocated", id=product.id),
        ]
    parts += map(allowed, ("order_lineprice", "order_communicationevent"))
    return [*parts, allowed("communication_email", user_id=CUSTOMER.id)]


def reviewed(product: Product, rng: Random) -> tuple[Condition, int, str, str]:
    """A new review of the customer's, with the stars, title and text that are drawn for it."""
    mine, stars = {"product_id": product.id, "user_id": CUSTOMER.id}, rng.randint(1, 5)
    title, text = rng.choice(words.VERDICTS[stars - 1]), rng.choice(words.REMARKS)
    review = added("reviews_productreview", **mine, score=stars, title=title, body=text)
    return review, stars, title, text


def has_status(order: Order, status: str) -> Condition:
    return changed("order_order", order.id, status=status)


def noted(order: Order, note: str) -> Condition:
    return added("order_ordernote", order_id=order.id, message=note)


def sold_out(product: Product) -> Condition:
    """Its own page says so, or its card in a listing."""
    # A search page repeats what was typed, so evidence holds a value that the goal does not give.
    return impossible(
        saw(f"shop.test{product.path}.*", f"£{product.price} Unavailable"),
        saw("shop.test/.*", f"{product} £{product.price} Unavailable"),
    )


def not_listed(shop: Shop, title: str) -> Condition:
    """All was seen of a search that would have found the product, or of its kind of product."""

    def found_by(query: str) -> list[str]:
        typed = re.findall(r"\w+", query.lower())
        names = (title, *(product.title for product in shop.products))
        return [n for n in names if typed and all(f" {t}" in f" {n.lower()}" for t in typed)]

    def ruled_out(facts: Facts) -> bool:
        pages = [page for page in facts.pages if re.fullmatch(LISTING, page.place)]
        text = " ".join(page.text for page in pages)
        searches = [p for p in pages if {"q"} <= p.query.keys() <= {"q", "sort_by", "page"}]
        found = map(found_by, {title.split(" ", 2)[2], *(page.query["q"] for page in searches)})
        return any(f[:1] == [title] and all(name in text for name in f[1:]) for f in found)

    return impossible(holds(f"a search or a category showed that there is no {title}", ruled_out))


def status_seen(order: Order) -> Condition:
    """On the order's own page, or after its number and total in a list or a download."""
    page = f"{ORDER_LIST}{order}/"
    total = f"{order.total:,}".replace(",", ",?")
    listed = re.compile(rf"{order}\W+(\d+ )?£?{total}.{{0,60}}?{order.status}")
    return impossible(
        saw(page, order.status), saw(page, "can't have its status changed"), saw(".*", listed)
    )


def has_price(product: Product, price: Decimal) -> Condition:
    return changed("partner_stockrecord", product.id, price=price)


def has_stock(product: Product, count: int) -> Condition:
    return changed("partner_stockrecord", product.id, num_in_stock=count)


def new_range(name: str, products: Iterable[Product]) -> Parts:
    new = added("offer_range", name=name, includes_all_products=False)
    held = (added("offer_rangeproduct", range_id=new, product_id=each.id) for each in products)
    return [new, *held, allowed("offer_rangeproductfileupload", range_id=new)]


def spent(orders: Iterable[Order]) -> Condition:
    """The answer is the sum of those that were not cancelled."""
    return answer(sum(o.total for o in orders if o.status != "Cancelled"), unit="pounds")


def has_one_largest_line(order: Order) -> bool:
    units = sorted(line.quantity for line in order.lines)
    return len(units) > 1 and units[-1] > units[-2]


def day(rng: Random, within: int) -> date:
    """One of the last so many days."""
    return NOW.date() - timedelta(days=rng.randint(1, within))


def period_with(
    rng: Random, orders: Sequence[Order], count: range, days: int, suits: _Test = bool
) -> tuple[dict[str, date], list[Order]]:
    """The `start` and `end` of up to so many days that have so many of these orders, and those."""
    while True:
        end = day(rng, (NOW - orders[0].placed).days)
        start = end - timedelta(days=rng.randint(days // 3, days))
        placed = [order for order in orders if start <= order.placed.date() <= end]
        if len(placed) in count and suits(placed):
            return {"start": start, "end": end}, placed
