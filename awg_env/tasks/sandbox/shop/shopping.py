"""A customer's tasks that take several pages: adding up, comparing, and several changes."""

import re
from decimal import Decimal
from random import Random

from awg_env.observation.view import PageView
from awg_env.tasks.judge import Facts, added, allowed, answer, holds
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop import checks, storefront
from awg_env.tasks.sandbox.shop.storefront import money
from awg_env.tasks.sandbox.shop.world import CATEGORIES, CUSTOMER, WISH_LISTS, make_address, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_until, numbered, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control, rows

_ORDER_ROW = r"(\d{6}) \d+ (£[\d.,]+)"


def filter_orders(s: Script, start: str, end: str) -> None:
    storefront.open_account(s, "Order History")
    if start:
        s.type("From", storefront.as_typed(start))
    s.type("To", storefront.as_typed(end), enter=True)


def order_totals(s: Script, start: str, end: str) -> dict[str, Decimal]:
    filter_orders(s, start, end)
    return {row.split()[0]: money(row) for row in s.collect("orders", _ORDER_ROW, more="next")}


def dearest_order(s: Script, start: str, end: str) -> str:
    totals = order_totals(s, start, end)
    return max(totals, key=totals.__getitem__)


def prices_of(s: Script, *products: str) -> dict[str, Decimal]:
    return {product: Decimal(storefront.price_of(s, product)) for product in products}


def go_to(s: Script, product: str, here: str) -> None:
    if product != here:
        storefront.open_product(s, product)


@train.lookup(
    "How much do the orders that I placed from {start} to {end} come to? Count cancelled ones too.",
    "Add up the totals of all my orders between {start} and {end}, both days included.",
    "我从 {start} 到 {end} 下的订单一共多少钱？已取消的也算。",
    "把我在 {start} 至 {end}（含首尾两天）的全部订单金额加起来。",
)
def shop_spent_in_period(world: World, rng: Random) -> Goal:
    mine = shop_in(world).orders_of(CUSTOMER)
    dates, orders = checks.period_with(rng, mine, range(3, 9), days=50)
    return Goal(answer(sum(order.total for order in orders), unit="pounds"), **dates)


@shop_spent_in_period.solved_by
def _(s: Script, start: str, end: str) -> Decimal | int:
    return sum(order_totals(s, start, end).values())


@test.lookup(
    "Which products were in the dearest order that I placed from {start} to {end}?",
    "Of my orders between {start} and {end}, find the one with the highest total and name its "
    "products.",
    "我从 {start} 到 {end} 下的订单里，金额最高的那笔包含哪些商品？",
    "在我 {start} 至 {end} 的订单中找出总额最大的一笔，列出其中的商品。",
)
def shop_dearest_order(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    dates, orders = checks.period_with(rng, shop.orders_of(CUSTOMER), range(4, 11), days=70)
    dearest = max(orders, key=lambda order: order.total)
    return Goal(answer([line.product for line in dearest.lines], among=shop.products), **dates)


@shop_dearest_order.solved_by
def _(s: Script, start: str, end: str) -> list[str]:
    s.click(dearest_order(s, start, end), up=True)
    return s.collect("products", storefront.ordered_products, until="Order total")


@train.lookup(
    "Of the {first}, the {second} and the {third}, how many grams more does the heaviest weigh "
    "than the lightest?",
    "Compare the weights of the {first}, the {second} and the {third}. What is the largest "
    "difference, in grams?",
    "{first}、{second} 和 {third} 之中，最重的比最轻的重多少克？",
    "比较 {first}、{second} 和 {third} 的重量，最大相差多少克？",
)
def shop_weight_spread(world: World, rng: Random) -> Goal:
    three = rng.sample(shop_in(world).products, 3)
    grams = [product.grams for product in three]
    return Goal(answer(max(grams) - min(grams), unit="grams"), **numbered(three))


@shop_weight_spread.solved_by
def _(s: Script, **products: str) -> int:
    grams = [int(storefront.grams_of(s, each, f"grams of {each}")) for each in products.values()]
    return max(grams) - min(grams)


@train.lookup(
    "What would {count} of the {first}, one {second} and one {third} cost together? Leave my "
    "basket empty.",
    "Without changing my basket, price this list: the {first} times {count}, the {second}, the "
    "{third}.",
    "{count} 件 {first}、一件 {second} 和一件 {third} 一共要多少钱？不要改动我的购物篮。",
    "请在不改动购物篮的前提下算出总价：{first} 共 {count} 件，{second} 一件，{third} 一件。",
)
def shop_price_a_list(world: World, rng: Random) -> Goal:
    (first, second, third), count = rng.sample(shop_in(world).products, 3), rng.randint(2, 6)
    total = count * first.price + second.price + third.price
    return Goal(answer(total, unit="pounds"), count=count, first=first, second=second, third=third)


@shop_price_a_list.solved_by
def _(s: Script, count: str, first: str, second: str, third: str) -> Decimal:
    prices = prices_of(s, first, second, third)
    return int(count) * prices[first] + prices[second] + prices[third]


@test.lookup(
    "How many products under {category} cost from £{low} to £{high}, in stock or not?",
    "Count the items in {category} priced at least £{low} and at most £{high}. Sold-out ones "
    "count.",
    "{category} 分类下有多少件商品的价格在 {low} 到 {high} 英镑之间？缺货的也算。",
    "统计 {category} 分类中售价不低于 {low} 英镑且不高于 {high} 英镑的商品数量（包括缺货商品）。",
)
def shop_count_in_price_range(world: World, rng: Random) -> Goal:
    category, low = rng.choice(CATEGORIES), rng.randrange(10, 70, 5)
    high = low + rng.randrange(25, 115, 5)
    count = sum(low <= product.price <= high for product in shop_in(world).under(category))
    found = answer(count, unit="products?|items?|[件款]")
    return Goal(found, category=category, low=low, high=high)


@shop_count_in_price_range.solved_by
def _(s: Script, category: str, low: str, high: str) -> int:
    s.click(category)
    prices = s.collect("prices", r"(?<!total: )£([\d.]+)", more="next")
    return sum(int(low) <= Decimal(price) <= int(high) for price in prices)


@train.change(
    "Put {first_count} of the {first} and {second_count} of the {second} in my basket.",
    "My basket should hold two things: the {first} times {first_count}, and the {second} times "
    "{second_count}.",
    "把 {first_count} 件 {first} 和 {second_count} 件 {second} 放进我的购物篮。",
    "我的购物篮里要有两种商品：{first} 共 {first_count} 件，{second} 共 {second_count} 件。",
)
def shop_fill_basket(world: World, rng: Random) -> Goal:
    two, counts = rng.sample(shop_in(world).in_stock, 2), rng.sample(range(2, 8), 2)
    lines = map(checks.in_basket, two, counts)
    return Goal(*lines, **numbered(two), first_count=counts[0], second_count=counts[1])


@shop_fill_basket.solved_by
def _(s: Script, first: str, second: str, first_count: str, second_count: str) -> None:
    storefront.add_one(s, first)
    storefront.add_one(s, second)
    s.click("View basket", up=True)
    s.type(control(type="number", after=first), first_count)
    s.type(control(type="number", after=second), second_count, enter=True)


@train.change(
    'Find the {extreme} {kind} in the shop, in stock or not, and add it to my wish list "{name}".',
    'My "{name}" wish list needs a {kind}. Add the {extreme} one, even if it is sold out.',
    "找出商店里{extreme}的 {kind}（缺货的也算），加入我的心愿单“{name}”。",
    "我的心愿单“{name}”里缺一件 {kind}，请加入{extreme}的那款，缺货也没关系。",
    terms={"cheapest": "最便宜", "dearest": "最贵"},
)
def shop_wish_by_price(world: World, rng: Random) -> Goal:
    shop, name = shop_in(world), rng.choice(list(WISH_LISTS))
    extreme, choose = rng.choice((("cheapest", min), ("dearest", max)))
    kinds = {p.noun: [q for q in shop.products if q.noun == p.noun] for p in shop.products[:150]}
    chosen = (choose(products, key=lambda p: p.price) for products in kinds.values())
    unwished = {product.id for product in shop.unwished}
    product = rng.choice([product for product in chosen if product.id in unwished])
    return Goal(checks.on_wish_list(product, name), extreme=extreme, kind=product.noun, name=name)


@shop_wish_by_price.solved_by
def _(s: Script, extreme: str, kind: str, name: str) -> None:
    s.type("Search", kind, enter=True)
    s.select("Sort by", "Price low to high" if extreme == "cheapest" else "Price high to low")
    s.click(control(re.compile(f"{kind}$"), "a"))
    storefront.add_to_wish_list(s, name)


@train.change(
    "Buy one {product} as a present, and have it sent to {name}, {street}, {town}, {postcode}.",
    "Order one {product} for {name}, who lives at {street} in {town}, postcode {postcode}.",
    "买一件 {product} 当礼物，寄给 {name}，地址是 {street}，{town}，{postcode}。",
    "请为 {name} 订购一件 {product}，收货地址：街道 {street}，城市 {town}，邮编 {postcode}。",
)
def shop_buy_present(world: World, rng: Random) -> Goal:
    shop, address = shop_in(world), make_address(rng)
    product, name = rng.choice(shop.in_stock), rng.choice(shop.people).name
    order = checks.bought(product, name=name, address=address)
    return Goal(*order, product=product, name=name, **vars(address))


@shop_buy_present.solved_by
def _(s: Script, product: str, **address: str) -> None:
    storefront.add_one(s, product)
    s.click("Checkout now")
    storefront.fill_address(s, **address)
    s.click("Continue")
    storefront.pay(s)


@test.change(
    "Of the {first}, the {second} and the {third}, put one of the cheapest in my basket and the "
    'dearest on my wish list "{name}".',
    "Compare the prices of the {first}, the {second} and the {third}. The highest goes on my "
    '"{name}" wish list, and one of the lowest in my basket.',
    "在 {first}、{second} 和 {third} 之中，把最便宜的放一件进购物篮，把最贵的加入心愿单“{name}”。",
    "比较 {first}、{second} 和 {third} 的价格：最高的加入心愿单“{name}”，最低的放一件到购物篮。",
)
def shop_sort_out_three(world: World, rng: Random) -> Goal:
    three = rng.sample([p for p in shop_in(world).unwished if p.stock], 3)
    cheapest, _, dearest = sorted(three, key=lambda product: product.price)
    name = rng.choice(list(WISH_LISTS))
    done = checks.in_basket(cheapest), checks.on_wish_list(dearest, name)
    return Goal(*done, **numbered(three), name=name)


@shop_sort_out_three.solved_by
def _(s: Script, first: str, second: str, third: str, name: str) -> None:
    prices = prices_of(s, first, second, third)
    cheapest, _, dearest = sorted(prices, key=prices.__getitem__)
    go_to(s, dearest, here=third)
    storefront.add_to_wish_list(s, name)
    storefront.add_one(s, cheapest)


@train.change(
    'Create a wish list called "{name}" that holds the {first} and the {second}.',
    'I want the {first} and the {second} on a new wish list. Name it "{name}".',
    "新建一个名为“{name}”的心愿单，里面放 {first} 和 {second}。",
    "请把 {first} 和 {second} 放到一个新的心愿单里，并命名为“{name}”。",
)
def shop_new_wish_list(world: World, rng: Random) -> Goal:
    two, name = rng.sample(shop_in(world).unwished, 2), f"For {rng.choice(words.PURPOSES)}"
    new = added("wishlists_wishlist", owner_id=CUSTOMER.id, name=name, visibility="Private")
    return Goal(new, *(checks.on_wish_list(p, new) for p in two), name=name, **numbered(two))


@shop_new_wish_list.solved_by
def _(s: Script, name: str, first: str, second: str) -> None:
    storefront.open_account(s, "Wish Lists")
    s.click("Create a new wish list")
    s.type("Name", name, enter=True)
    storefront.wish_for(s, first, name)
    storefront.wish_for(s, second, name)


@test.change(
    'The {product} is on one of my wish lists. Move it to "{name}".',
    'Take the {product} off whichever wish list has it, and put it on "{name}" instead.',
    "{product} 在我的某个心愿单里，请把它移到“{name}”。",
    "把 {product} 从它现在所在的心愿单拿掉，改放到“{name}”。",
)
def shop_move_wish(world: World, rng: Random) -> Goal:
    wish = rng.choice(shop_in(world).wishes)
    product, name = wish.product, rng.choice([n for n in WISH_LISTS if n != wish.list_name])

    # The line may be moved, or removed and added again.
    def moved(facts: Facts) -> bool:
        lines = [change for change in facts.changes if change.table == "wishlists_line"]
        now = [(c.after["wishlist_id"], c.after["quantity"]) for c in lines if c.after]
        return wish.id in (c.key for c in lines) and now == [(checks.wish_list_id(name), 1)]

    alone = holds(f"the {product} is on {name} alone", moved)
    return Goal(alone, allowed("wishlists_line", product_id=product.id), product=product, name=name)


@shop_move_wish.solved_by
def _(s: Script, product: str, name: str) -> None:
    storefront.open_account(s, "Wish Lists")
    lists = s.collect("lists", lambda view: [row[0] for row in rows(view) if row[1].isdecimal()])
    one, other = (each for each in lists if each != name)
    s.click(one)
    if s.read(f"on {one}", lambda view: ["yes" for _ in view.named(product)], default="no") == "no":
        s.back()
        s.click(other)
    s.click(control(tag="button", row=product))
    s.click(f"Move to '{name}' wish list")


def _quantities(view: PageView) -> list[str]:
    lines = (row for row in rows(view) if "Re-order" in row and row[1].isdecimal())
    return [f"{row[1]} {row[0].removesuffix('Write a review')}" for row in lines]


@train.change(
    "Review the product that I bought most units of in order {order}: {stars} stars, the title "
    '"{title}" and the text "{text}"',
    "One product in my order {order} has the highest quantity. Give it {stars} stars, titled "
    '"{title}", and write "{text}"',
    "评价我在订单 {order} 中买得件数最多的商品：{stars} 星，标题“{title}”，内容“{text}”",
    "我的订单 {order} 里有一件商品数量最多，请给它 {stars} 星评价，标题为“{title}”，正文为“{text}”",
)
def shop_review_from_order(world: World, rng: Random) -> Goal:
    orders = shop_in(world).orders_of(CUSTOMER)
    order = draw_until(rng, orders, checks.has_one_largest_line)
    largest = max(order.lines, key=lambda line: line.quantity)
    review, stars, title, text = checks.reviewed(largest.product, rng)
    return Goal(review, order=order, stars=stars, title=title, text=text)


@shop_review_from_order.solved_by
def _(s: Script, order: str, stars: str, title: str, text: str) -> None:
    storefront.open_order(s, order)
    _, product = max(s.collect("lines", _quantities, until="Order total")).split(" ", 1)
    s.click(product, up=True)
    storefront.write_review(s, stars, title, text)


@train.change(
    "Put everything from the last order that I placed on or before {date} in my basket again.",
    "Find my most recent order as of {date}, and refill my basket with the same items and "
    "quantities.",
    "把我在 {date} 当天或之前下的最后一笔订单里的商品全部重新放进购物篮。",
    "找到截至 {date} 我最近的一笔订单，按同样的商品和数量再装一次购物篮。",
)
def shop_reorder_as_of(world: World, rng: Random) -> Goal:
    mine = shop_in(world).orders_of(CUSTOMER)
    while True:
        date = checks.day(rng, 300)
        order = max((o for o in mine if o.placed.date() <= date), key=lambda order: order.placed)
        if all(line.product.stock for line in order.lines):
            return Goal(*(checks.in_basket(x.product, x.quantity) for x in order.lines), date=date)


@shop_reorder_as_of.solved_by
def _(s: Script, date: str) -> None:
    filter_orders(s, "", date)
    s.click(control(re.compile(r"^\d{6}$"), "a"))
    s.click("Re-order all items")
