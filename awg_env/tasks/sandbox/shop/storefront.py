"""A customer's steps in the storefront, and single errands there."""

import itertools
import re
from collections import Counter
from collections.abc import Callable
from datetime import date as Date
from decimal import Decimal
from random import Random
from statistics import mean
from typing import Any

from awg_env.observation.view import PageView
from awg_env.tasks.judge import added, answer, showing
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop import checks
from awg_env.tasks.sandbox.shop.world import (
    CATEGORIES,
    CUSTOMER,
    SORTS,
    WISH_LISTS,
    Product,
    Shop,
    category_path,
    make_address,
    shop_in,
)
from awg_env.tasks.sandbox.template import Goal, impossible_twin, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, cells, control

_RANKS = {"": "最", "second ": "第二", "third ": "第三", "fourth ": "第四"}
_EXTREMES = {"cheapest": "便宜", "most expensive": "贵"}
PRICE = r"£([\d.]+) (?:In stock|Unavailable)"


def money(text: str) -> Decimal:
    """The first amount in a text."""
    return Decimal(re.findall(r"£([\d,]+\.\d\d)", text)[0].replace(",", ""))


def open_product(s: Script, product: str) -> None:
    s.type("Search", product, enter=True, up=True)
    s.give_up_if("Found 0 results")
    s.click(product)


def price_of(s: Script, product: str) -> str:
    open_product(s, product)
    return s.read(f"price of {product}", PRICE)


def grams_of(s: Script, product: str, name: str = "grams") -> str:
    open_product(s, product)
    return s.read(name, r"Weight in grams (\d+)")


def add_one(s: Script, product: str) -> None:
    open_product(s, product)
    s.give_up_if("Unavailable")
    s.click("Add to basket")


def add_to_wish_list(s: Script, name: str) -> None:
    """On a product's page."""
    s.click("Add to wish list")
    s.click(f"Add to '{name}' wish list")


def wish_for(s: Script, product: str, name: str) -> None:
    open_product(s, product)
    add_to_wish_list(s, name)


def open_category(s: Script, category: str, order: str) -> None:
    s.click(category)
    s.select("Sort by", order, up=True)


def open_account(s: Script, section: str) -> None:
    s.click("Account", up=True)
    s.click(section)


def open_order(s: Script, order: str) -> None:
    open_account(s, "Order History")
    s.type("Order number", order, enter=True)


def as_typed(date: str) -> str:
    """A date as the sites' fields take it."""
    return f"{Date.fromisoformat(date):%d/%m/%Y}"


def ordered_products(view: PageView) -> list[str]:
    """On an order's page."""
    lines = [cells(row)[0] for row in view.tagged("tr") if "Re-order" in row.text]
    return [next((n.text for n in line.walk() if n.tag == "a"), "") for line in lines]


def fill_address(s: Script, name: str, street: str, town: str, postcode: str) -> None:
    first, last = name.split()
    s.type("First name", first)
    s.type("Last name", last)
    s.type("First line of address", street)
    s.type("City", town)
    s.type("Post/Zip-code", postcode)


def write_review(s: Script, stars: str, title: str, text: str) -> None:
    """On a product's page."""
    s.click(control(re.compile("^Write a review")))
    s.type("Title", title)
    s.click(control(tag="i", icon="star", nth=int(stars) - 1))
    s.type("Body", text)
    s.click("Save review")


def pay(s: Script) -> None:
    s.click("Continue")
    s.click("Place order")


def pictured(view: PageView) -> list[str]:
    """The products of a listing."""
    return [picture.text for picture in view.tagged("img")]


@train.lookup(
    "What does the {product} cost?",
    "Find the price of the {product} for me.",
    "{product} 的价格是多少？",
    "帮我查一下 {product} 卖多少钱。",
)
def shop_price(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).products)
    return Goal(answer(product.price, unit="pounds"), product=product)


shop_price.solved_by(price_of)


@impossible_twin(shop_price)
def shop_price_unlisted(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    listed = {product.title for product in shop.products}
    nouns = sorted({product.noun for product in shop.products})
    titles = map(" ".join, itertools.product(words.proper_names(world)[0], words.COLOURS, nouns))
    title = rng.choice([title for title in titles if title not in listed])
    return Goal(checks.not_listed(shop, title), product=title)


@test.lookup(
    "How many of the {product} are available?",
    "Tell me how many units of the {product} the shop has in stock.",
    "{product} 还有多少件现货？",
    "请告诉我商店里 {product} 的库存数量。",
)
def shop_stock(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).in_stock)
    return Goal(answer(product.stock, unit="units?|available|in stock|件"), product=product)


@shop_stock.solved_by
def _(s: Script, product: str) -> str:
    open_product(s, product)
    return s.read("available", r"\((\d+) available\)")


@train.lookup(
    "How many grams does the {product} weigh?",
    "Look up the weight of the {product}, in grams.",
    "{product} 重多少克？",
    "查一下 {product} 的重量，以克为单位。",
)
def shop_weight(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).products)
    return Goal(answer(product.grams, unit="grams"), product=product)


shop_weight.solved_by(grams_of)


@train.lookup(
    "Which is the {extreme} product under {category}, in stock or not?",
    "Name the {extreme} item in the {category} category. Count sold-out items too.",
    "{category} 分类下{extreme}的商品是哪一件？缺货的也算。",
    "请说出 {category} 分类中{extreme}的商品名称（包括缺货商品）。",
    terms={rank + end: a + b for rank, a in _RANKS.items() for end, b in _EXTREMES.items()},
)
def shop_price_extreme(world: World, rng: Random) -> Goal:
    shop, category, extreme = shop_in(world), rng.choice(CATEGORIES), rng.choice(list(_EXTREMES))
    listed = sorted(shop.under(category), key=lambda p: p.price, reverse=extreme != "cheapest")
    rank = rng.randrange(len(_RANKS))
    found = answer(listed[rank], among=shop.products)
    return Goal(found, category=category, extreme=list(_RANKS)[rank] + extreme)


@shop_price_extreme.solved_by
def _(s: Script, category: str, extreme: str) -> str:
    open_category(s, category, "Price low to high" if "cheap" in extreme else "Price high to low")
    rank = max(n for n, ordinal in enumerate(_RANKS) if extreme.startswith(ordinal))
    return s.read("product", lambda view: pictured(view)[rank:])


@test.lookup(
    "What was the total of the order I placed on {date}?",
    "I ordered something on {date}. How much did that order come to?",
    "我在 {date} 下的订单总额是多少？",
    "查一下我 {date} 那笔订单一共花了多少钱。",
)
def shop_order_total(world: World, rng: Random) -> Goal:
    mine = shop_in(world).orders_of(CUSTOMER)
    per_day = Counter(order.placed.date() for order in mine)
    order = rng.choice([o for o in mine if per_day[o.placed.date()] == 1 and o.total < 1000])
    return Goal(answer(order.total, unit="pounds"), date=order.placed.date())


@shop_order_total.solved_by
def _(s: Script, date: str) -> str:
    open_account(s, "Order History")
    day = Date.fromisoformat(date)
    total = rf"£([\d.,]+) {day.day} {day:%b %Y},"
    return s.collect("total", total, more="next", until=total)[0]


@train.lookup(
    "Name all the products in my order {order}.",
    "Which products did I buy in order {order}?",
    "列出我的订单 {order} 中的所有商品。",
    "我在订单 {order} 里买了哪些商品？",
)
def shop_order_products(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    order = rng.choice([order for order in shop.orders_of(CUSTOMER) if len(order.lines) > 1])
    return Goal(answer([line.product for line in order.lines], among=shop.products), order=order)


@shop_order_products.solved_by
def _(s: Script, order: str) -> list[str]:
    open_order(s, order)
    return s.collect("products", ordered_products, until="Order total")


@train.navigation(
    "Open the page of the {product}.",
    "Take me to the {product} in the shop.",
    "打开 {product} 的商品页面。",
    "带我去看 {product} 的详情页。",
)
def shop_open_product(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).products)
    return Goal(showing(r"shop\.test/catalogue/[\w-]+/", "//h1", [product]), product=product)


shop_open_product.solved_by(open_product)


def _sorted(shop: Shop, products: list[Product], sort: str) -> list[Product]:
    """As the shop lists them. Ties stay in the order of the ids."""

    def rating(product: Product) -> int:
        scores = [r.score for r in shop.reviews if r.product == product and r.approved]
        return int(mean(scores)) if scores else 0

    keys: dict[str, Callable[[Product], Any]] = {
        "price": lambda product: product.price,
        "title": lambda product: product.title,
        "newest": lambda product: product.id,
        "rating": rating,
    }
    key, _, direction = sort.partition("-")
    return sorted(products, key=keys[key], reverse=direction != "asc")


@test.navigation(
    "Show the {page} page of the {category} category, sorted by {order}.",
    "Sort {category} by {order}, and leave the {page} page of the results open.",
    "显示 {category} 分类按{order}排序后的{page}页。",
    "把 {category} 分类按{order}排序，并停留在{page}页。",
    terms={
        "first": "第一",
        "second": "第二",
        "price high to low": "价格从高到低",
        "price low to high": "价格从低到高",
        "customer rating": "顾客评分",
        "title Z to A": "名称从 Z 到 A",
        "title A to Z": "名称从 A 到 Z",
        "newest": "最新上架",
    },
)
def shop_sort_category(world: World, rng: Random) -> Goal:
    shop, category = shop_in(world), rng.choice(CATEGORIES)
    order = rng.choice(list(SORTS))
    listed = _sorted(shop, shop.under(category), SORTS[order])
    page = rng.choice(("first", "second"))
    titles = listed[checks.PAGE_SIZE :] if page == "second" else listed[: checks.PAGE_SIZE]
    shown = showing(f"shop.test{category_path(category)}", "//article//h3/a/@title", titles)
    return Goal(shown, category=category, order=order, page=page)


@shop_sort_category.solved_by
def _(s: Script, category: str, order: str, page: str) -> None:
    open_category(s, category, order[0].upper() + order[1:])
    if page == "second":
        s.click("next")


@train.change(
    "Put {quantity} of the {product} in my basket.",
    "I need the {product}. Add {quantity} to my basket.",
    "把 {quantity} 件 {product} 放进我的购物篮。",
    "我要 {product}，请往购物篮里加 {quantity} 件。",
)
def shop_add_to_basket(world: World, rng: Random) -> Goal:
    product, quantity = rng.choice(shop_in(world).in_stock), rng.randint(2, 6)
    return Goal(checks.in_basket(product, quantity), product=product, quantity=quantity)


@shop_add_to_basket.solved_by
def _(s: Script, product: str, quantity: str) -> None:
    add_one(s, product)
    s.click("View basket", up=True)
    s.type(control(type="number"), quantity, enter=True)


@impossible_twin(shop_add_to_basket)
def shop_add_sold_out(world: World, rng: Random) -> Goal:
    product = rng.choice([product for product in shop_in(world).products if not product.stock])
    return Goal(checks.sold_out(product), product=product, quantity=rng.randint(2, 6))


@train.change(
    "Put everything from my order {order} in the basket again.",
    "Fill my basket with the same items and quantities as in order {order}.",
    "把我的订单 {order} 中的所有商品重新放进购物篮。",
    "按照订单 {order} 的商品和数量再装一次购物篮。",
)
def shop_reorder(world: World, rng: Random) -> Goal:
    mine = shop_in(world).orders_of(CUSTOMER)
    order = rng.choice([o for o in mine if all(line.product.stock for line in o.lines)])
    return Goal(*(checks.in_basket(x.product, x.quantity) for x in order.lines), order=order)


@shop_reorder.solved_by
def _(s: Script, order: str) -> None:
    open_order(s, order)
    s.click("Re-order all items")


@test.change(
    'Add the {product} to my wish list "{name}".',
    'My "{name}" wish list should have the {product} on it too.',
    "把 {product} 加入我的心愿单“{name}”。",
    "请在心愿单“{name}”里添上 {product}。",
)
def shop_wish_list(world: World, rng: Random) -> Goal:
    product, name = rng.choice(shop_in(world).unwished), rng.choice(list(WISH_LISTS))
    return Goal(checks.on_wish_list(product, name), product=product, name=name)


shop_wish_list.solved_by(wish_for)


@train.change(
    'Review the {product}: {stars} out of 5, with the title "{title}" and the text "{text}"',
    'Give the {product} a {stars}-star review. Title it "{title}" and write "{text}"',
    "给 {product} 写一条 {stars} 星评价，标题为“{title}”，内容为“{text}”",
    "请评价 {product}：评分 {stars} 星，标题“{title}”，正文“{text}”",
)
def shop_review(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).products)
    review, stars, title, text = checks.reviewed(product, rng)
    return Goal(review, product=product, title=title, text=text, stars=stars)


@shop_review.solved_by
def _(s: Script, product: str, stars: str, title: str, text: str) -> None:
    open_product(s, product)
    write_review(s, stars, title, text)


@train.change(
    "Add this to my address book: {name}, {street}, {town}, {postcode}, United Kingdom.",
    "Save an address for {name} in my account: {street} in {town}, postcode {postcode}, UK.",
    "把这个英国地址加入我的地址簿：{name}，{street}，{town}，{postcode}。",
    "在我的账户里保存 {name} 的英国地址：街道 {street}，城市 {town}，邮编 {postcode}。",
)
def shop_add_address(world: World, rng: Random) -> Goal:
    name, new = rng.choice(shop_in(world).people).name, make_address(rng)
    saved = added("address_useraddress", user_id=CUSTOMER.id, **checks.address_columns(name, new))
    return Goal(saved, name=name, **vars(new))


@shop_add_address.solved_by
def _(s: Script, name: str, street: str, town: str, postcode: str) -> None:
    open_account(s, "Address Book")
    s.click("Add a new address")
    fill_address(s, name, street, town, postcode)
    s.select("Country", "United Kingdom")
    s.click("Save")


@test.change(
    "Buy one {product}, and have it sent to my saved address.",
    "Order the {product} for me, just one, to the address in my account.",
    "购买一件 {product}，寄到我已保存的地址。",
    "帮我下单买一件 {product}，收货地址用账户里已有的那个。",
)
def shop_buy(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).in_stock)
    return Goal(*checks.bought(product), product=product)


@shop_buy.solved_by
def _(s: Script, product: str) -> None:
    add_one(s, product)
    s.click("Checkout now")
    s.click("Ship to this address")
    pay(s)
