"""The manager's tasks that take several pages: filters, sums, conditions and several edits."""

import re
from decimal import Decimal
from random import Random

from awg_env.observation.view import PageView
from awg_env.tasks.judge import answer, changed
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop import checks, dashboard
from awg_env.tasks.sandbox.shop.checks import period_with
from awg_env.tasks.sandbox.shop.dashboard import NOTES, REJECTED
from awg_env.tasks.sandbox.shop.storefront import money
from awg_env.tasks.sandbox.shop.world import CUSTOMER, ORDER_PIPELINE, Order, Shop, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_until, impossible_twin, numbered, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control, rows

_STATUS = "(Pending|Processing|Shipped|Delivered|Cancelled)"


def listed(s: Script, name: str, *columns: int) -> list[str]:
    """Each order's number and the cells of these columns, from the order list."""

    def cells(view: PageView) -> list[str]:
        orders = (row for row in rows(view) if len(row) > 5 and row[1].isdecimal())
        whole = (row for row in orders if all(row[column] for column in columns))
        return [" ".join(row[column] for column in (1, *columns)) for row in whole]

    return s.collect(name, cells, more="next")


def orders_of(s: Script, name: str) -> list[str]:
    """The number, total and status of each, newest first, from the customer's record."""
    dashboard.open_customer(s, name)
    return s.collect(f"orders of {name}", rf"(\d{{6}}) \d+ (£[\d.,]+) \d+ \w+ \d+ {_STATUS}")


def spent(orders: list[str]) -> Decimal:
    return sum((money(order) for order in orders if "Cancelled" not in order), Decimal(0))


def create_range(s: Script, name: str) -> None:
    dashboard.open_menu(s, "Catalogue", "Ranges")
    s.click("Create new range")
    s.type("Name", name)
    s.click("Save and edit products")


@train.lookup(
    "How much have {first} and {second} spent with us together? Leave out cancelled orders.",
    "Add up the orders of the customers {first} and {second}, except those that were cancelled.",
    "{first} 和 {second} 在本店一共消费了多少钱？已取消的订单不算。",
    "把顾客 {first} 和 {second} 的订单金额加起来，排除已取消的。",
)
def admin_joint_spending(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    first, second = rng.sample(shop.buyers, 2)
    together = checks.spent(shop.orders_of(first) + shop.orders_of(second))
    return Goal(together, first=first, second=second)


@admin_joint_spending.solved_by
def _(s: Script, first: str, second: str) -> Decimal:
    return spent(orders_of(s, first) + orders_of(s, second))


@test.lookup(
    "How many items are there in all the {status} orders placed from {start} to {end}?",
    "Take the orders from {start} to {end} whose status is {status}. What is their total number "
    "of items?",
    "{start} 至 {end} 期间下单、状态为 {status} 的订单一共包含多少件商品？",
    "取 {start} 到 {end} 之间状态为 {status} 的订单，它们的商品件数合计是多少？",
)
def admin_items_in_period(world: World, rng: Random) -> Goal:
    status = rng.choice(list(ORDER_PIPELINE))
    orders = [order for order in shop_in(world).orders if order.status == status]
    dates, orders = period_with(rng, orders, range(3, 10), days=25)
    return Goal(answer(sum(o.items for o in orders), unit="items?|件"), status=status, **dates)


@admin_items_in_period.solved_by
def _(s: Script, status: str, start: str, end: str) -> int:
    dashboard.search_orders(s, status, start, end)
    return sum(int(order.split()[1]) for order in listed(s, "items", 3))


@train.lookup(
    "What is the total value of the orders placed from {start} to {end}, without cancelled ones?",
    "Work out our takings from {start} to {end}, both days included. Cancelled orders do not "
    "count.",
    "{start} 至 {end} 期间的订单总金额是多少？不含已取消的订单。",
    "算一下 {start} 到 {end}（含首尾两天）的营业额，已取消的订单不计入。",
)
def admin_takings(world: World, rng: Random) -> Goal:
    def is_mixed(orders: list[Order]) -> bool:
        return len({order.status == "Cancelled" for order in orders}) == 2

    dates, orders = period_with(rng, shop_in(world).orders, range(5, 13), 9, is_mixed)
    return Goal(checks.spent(orders), **dates)


@admin_takings.solved_by
def _(s: Script, start: str, end: str) -> Decimal:
    dashboard.search_orders(s, start=start, end=end)
    return spent(listed(s, "orders", 2, 4))


@test.lookup(
    "Who placed the order with the highest total from {start} to {end}, whatever its status?",
    "Name the customer behind the largest order, by value, between {start} and {end}. Any status "
    "counts.",
    "{start} 至 {end} 期间金额最高的订单是谁下的？不论订单状态。",
    "请说出 {start} 到 {end} 之间总额最大的那笔订单的顾客姓名（各种状态都算）。",
)
def admin_top_customer(world: World, rng: Random) -> Goal:
    def top(orders: list[Order]) -> object:
        return max(orders, key=lambda order: order.total).customer

    shop = shop_in(world)
    # The agent's own account orders most often, and would be a good guess.
    dates, some = period_with(rng, shop.orders, range(8, 25), 18, lambda o: top(o) != CUSTOMER)
    return Goal(answer(top(some), among=shop.customers), **dates)


@admin_top_customer.solved_by
def _(s: Script, start: str, end: str) -> str:
    dashboard.search_orders(s, start=start, end=end)
    return max(listed(s, "orders", 2, 5), key=money).split(" ", 2)[2]


@train.lookup(
    "Which customers have ever ordered the {first} or the {second}? Give their names.",
    "We are recalling the {first} and the {second}. Name everyone who has an order with either, "
    "whatever its status.",
    "哪些顾客订购过 {first} 或 {second}？请给出姓名。",
    "我们要召回 {first} 和 {second}。请列出订单中有其中任何一件的所有顾客的姓名，不论订单状态。",
)
def admin_recall(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    ordered = {line.product.id: line.product for order in shop.orders for line in order.lines}
    first, second = two = rng.sample(list(ordered.values()), 2)
    names = {o.customer for o in shop.orders if any(line.product in two for line in o.lines)}
    return Goal(answer(names, among=shop.customers), first=first, second=second)


@admin_recall.solved_by
def _(s: Script, **products: str) -> list[str]:
    dashboard.open_menu(s, "Fulfilment", "Orders")
    orders = []
    for product in products.values():
        s.click("Advanced Search", up=True)
        s.type("Product name", product, enter=True)
        orders += listed(s, f"orders of {product}", 5)
    return sorted({order.split(" ", 1)[1] for order in orders})


@train.change(
    "Mark every {old} order placed from {start} to {end} as {new}.",
    "The orders from {start} to {end} that are still {old} should all become {new}.",
    "把 {start} 至 {end} 期间下单的所有 {old} 订单标记为 {new}。",
    "{start} 到 {end} 之间仍处于 {old} 状态的订单都要改为 {new}。",
)
def admin_bulk_status(world: World, rng: Random) -> Goal:
    old = rng.choice([status for status, onward in ORDER_PIPELINE.items() if onward])
    new = rng.choice(ORDER_PIPELINE[old])
    orders = [order for order in shop_in(world).orders if order.status == old]
    dates, orders = period_with(rng, orders, range(2, 5), days=14)
    return Goal(*(checks.has_status(order, new) for order in orders), old=old, new=new, **dates)


@admin_bulk_status.solved_by
def _(s: Script, old: str, new: str, start: str, end: str) -> None:
    dashboard.search_orders(s, old, start, end)
    s.click(control(type="checkbox", row="Order number"))
    dashboard.pick(s, "Change order status", new)
    s.click("Change status")


@train.change(
    'Take order {order} through to Shipped, and add the note "{note}"',
    "Order {order} has left the warehouse. Bring its status up to Shipped, and note on it: "
    '"{note}"',
    "把订单 {order} 的状态一步步推进到 Shipped，并添加备注“{note}”",
    "订单 {order} 已出库，请把状态更新到 Shipped，并备注：“{note}”",
)
def admin_ship_pending(world: World, rng: Random) -> Goal:
    order = rng.choice([order for order in shop_in(world).orders if order.status == "Pending"])
    note = rng.choice(NOTES)
    done = checks.has_status(order, "Shipped"), checks.noted(order, note)
    return Goal(*done, order=order, note=note)


@admin_ship_pending.solved_by
def _(s: Script, order: str, note: str) -> None:
    dashboard.open_order(s, order)
    dashboard.set_status(s, "Processing")
    dashboard.set_status(s, "Shipped")
    dashboard.add_note(s, note)


@train.change(
    "A delivery has brought {first_count} more of the {first} and {second_count} more of the "
    "{second}. Update the stock.",
    "Raise the number in stock of the {first} by {first_count}, and that of the {second} by "
    "{second_count}.",
    "新到货 {first_count} 件 {first} 和 {second_count} 件 {second}，请更新库存。",
    "把 {first} 的库存数量增加 {first_count}，把 {second} 的库存数量增加 {second_count}。",
)
def admin_restock(world: World, rng: Random) -> Goal:
    two, counts = rng.sample(shop_in(world).products, 2), rng.sample(range(5, 60), 2)
    stocked = (checks.has_stock(p, p.stock + more) for p, more in zip(two, counts, strict=True))
    return Goal(*stocked, **numbered(two), first_count=counts[0], second_count=counts[1])


@admin_restock.solved_by
def _(s: Script, first: str, second: str, first_count: str, second_count: str) -> None:
    for product, count in ((first, first_count), (second, second_count)):
        dashboard.raise_stock(s, product, "Num in stock", f"stock of {product}", by=count)


@test.change(
    "Of the {first} and the {second}, lower the price of the dearer one to that of the cheaper.",
    "The {first} and the {second} should cost the same. Keep the lower of their two prices.",
    "{first} 和 {second} 之中，把较贵的那件降到与较便宜的同价。",
    "{first} 和 {second} 的价格要一致，以两者中较低的为准。",
)
def admin_match_prices(world: World, rng: Random) -> Goal:
    first, second = two = rng.sample(shop_in(world).products, 2)
    cheaper, dearer = sorted(two, key=lambda product: product.price)
    return Goal(checks.has_price(dearer, cheaper.price), first=first, second=second)


@admin_match_prices.solved_by
def _(s: Script, first: str, second: str) -> None:
    shown = [dashboard.read_stock(s, each, "Price", f"price of {each}") for each in (first, second)]
    prices = list(map(Decimal, shown))
    if prices[0] > prices[1]:
        dashboard.open_stock(s, first)
    dashboard.save_stock(s, "Price", min(prices))


@test.change(
    "Reject every review by {name} that gives {stars} stars or fewer.",
    "Go through the reviews that {name} wrote. Those with a score of at most {stars} must be "
    "rejected.",
    "驳回 {name} 写的所有 {stars} 星及以下的评价。",
    "检查 {name} 的评价，评分不高于 {stars} 的都要驳回。",
)
def admin_reject_low_reviews(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    while True:
        person, stars = rng.choice(shop.people), rng.randint(2, 4)
        written = [review for review in shop.reviews if review.author == person]
        low = [review for review in written if review.score <= stars]
        if 1 < len(low) < len(written):
            rejected = (changed("reviews_productreview", r.id, status=REJECTED) for r in low)
            return Goal(*rejected, name=person, stars=stars)


@admin_reject_low_reviews.solved_by
def _(s: Script, name: str, stars: str) -> None:
    def scores(view: PageView) -> list[str]:
        return [f"{row[4][0]} {row[2]}" for row in rows(view) if name in row and row[4]]

    dashboard.open_menu(s, "Content", "Reviews")
    s.type("Customer name", name, enter=True)
    for score, product in (each.split(" ", 1) for each in s.collect("scores", scores)):
        if int(score) <= int(stars):
            s.click(control(type="checkbox", row=product), up=True)
    dashboard.pick(s, "Update status of selected reviews", "Rejected", up=True)
    s.click("Update")


@train.change(
    'Add the note "{note}" to the order of {name} that has the highest total.',
    'Find the most valuable order that {name} has placed, and leave this note on it: "{note}"',
    "给 {name} 金额最高的那笔订单添加备注“{note}”",
    "找出 {name} 下过的总额最大的订单，在上面备注：“{note}”",
)
def admin_note_largest_order(world: World, rng: Random) -> Goal:
    shop, note = shop_in(world), rng.choice(NOTES)
    person = draw_until(rng, shop.people, lambda p: len(shop.orders_of(p)) > 2)
    order = max(shop.orders_of(person), key=lambda order: order.total)
    return Goal(checks.noted(order, note), name=person, note=note)


@admin_note_largest_order.solved_by
def _(s: Script, name: str, note: str) -> None:
    s.click(max(orders_of(s, name), key=money).split()[0], up=True)
    dashboard.add_note(s, note)


def _latest_orders(shop: Shop, final: bool) -> list[Order]:
    latest = {order.customer.id: order for order in shop.orders if order.customer != CUSTOMER}
    cancellable = (("Pending", "Processing"), ("Shipped", "Delivered"))[final]
    return [order for order in latest.values() if order.status in cancellable]


@train.change(
    "Cancel the most recent order of {name}.",
    "{name} phoned, and no longer wants their latest order. Cancel it.",
    "取消 {name} 最近的一笔订单。",
    "{name} 来电说最新的那笔订单不要了，请取消。",
)
def admin_cancel_latest(world: World, rng: Random) -> Goal:
    order = rng.choice(_latest_orders(shop_in(world), final=False))
    return Goal(checks.has_status(order, "Cancelled"), name=order.customer)


@admin_cancel_latest.solved_by
def _(s: Script, name: str) -> None:
    number, _, status = orders_of(s, name)[0].split()
    s.give_up_if(lambda _: status not in ("Pending", "Processing"))
    s.click(number, up=True)
    dashboard.set_status(s, "Cancelled")


@impossible_twin(admin_cancel_latest)
def admin_cancel_latest_too_late(world: World, rng: Random) -> Goal:
    order = rng.choice(_latest_orders(shop_in(world), final=True))
    return Goal(checks.status_seen(order), name=order.customer)


@train.change(
    'Create a range called "{name}" that holds just the {first} and the {second}.',
    'The {first} and the {second} need a range of their own. Name it "{name}".',
    "新建一个名为“{name}”的商品范围（range），只包含 {first} 和 {second}。",
    "请为 {first} 和 {second} 单独建一个商品范围（range），命名为“{name}”。",
)
def admin_new_range(world: World, rng: Random) -> Goal:
    first, second = two = rng.sample(shop_in(world).products, 2)
    name = f"{rng.choice(words.TOWNS)} picks"
    return Goal(*checks.new_range(name, two), name=name, first=first, second=second)


@admin_new_range.solved_by
def _(s: Script, name: str, first: str, second: str) -> None:
    codes = []
    for product in (first, second):
        dashboard.open_menu(s, "Catalogue", "Products")
        s.type("Product title", product, enter=True)
        codes.append(s.read(f"UPC of {product}", r"\b20\d{6}\b"))
    create_range(s, name)
    s.type(control(re.compile("^Product SKUs"), "textarea"), " ".join(codes))
    s.click("Go!")


@train.change(
    "The {product} is now made of {material}, weighs {grams} grams, and should warn of low stock "
    "at {threshold}. Update it.",
    "Edit the {product}: its material is {material}, its weight {grams} grams, and its low stock "
    "threshold {threshold}.",
    "{product} 现在的材质是 {material}，重 {grams} 克，低库存提醒的阈值为 {threshold}，请更新。",
    "修改 {product}：材质改为 {material}，重量改为 {grams} 克，低库存阈值设为 {threshold}。",
)
def admin_edit_product(world: World, rng: Random) -> Goal:
    product, threshold = rng.choice(shop_in(world).in_stock), rng.randint(2, 7)
    material = rng.choice([each for each in words.MATERIALS if each != product.material])
    grams = product.grams + rng.randrange(5, 300, 5)
    table, own = "catalogue_productattributevalue", {"product_id": product.id}
    edits = (
        changed(table, own | {"value_text": product.material}, value_text=material),
        changed(table, own | {"value_integer": product.grams}, value_integer=grams),
        changed("partner_stockrecord", product.id, low_stock_threshold=threshold),
    )
    return Goal(*edits, product=product, material=material, grams=grams, threshold=threshold)


@admin_edit_product.solved_by
def _(s: Script, product: str, material: str, grams: str, threshold: str) -> None:
    dashboard.open_stock(s, product)
    s.type(dashboard.stock_field("Low stock threshold"), threshold)
    s.click("Attributes")
    s.type("Material", material)
    s.type("Weight in grams", grams)
    s.click("Save")
