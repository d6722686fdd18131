"""Single errands of the shop's manager in the staff dashboard."""

import math
from collections import Counter
from datetime import date
from random import Random

from awg_env.tasks.judge import Screen, answer, changed, impossible, prose, saw, showing
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.shop.templates import checks
from awg_env.tasks.sandbox.apps.shop.world import (
    CUSTOMER,
    ORDER_NUMBERS,
    ORDER_PIPELINE,
    Order,
    shop_in,
)
from awg_env.tasks.sandbox.template import Goal, draw_evenly, draw_until, impossible_twin, template
from awg_env.tasks.sandbox.world import World

NOTES = (
    "Customer asked for gift wrapping.",
    "Leave the parcel with a neighbour.",
    "Invoice to be sent by post.",
    "Phone ahead of the delivery.",
)
REJECTED = 2


@template(
    "lookup",
    "train",
    "What is the email address of whoever placed order {order}?",
    "I have to write to the customer of order {order}. Find their email address.",
    "下订单 {order} 的顾客的电子邮箱是什么？",
    "我要联系订单 {order} 的顾客，请查出对方的邮箱地址。",
)
def admin_order_email(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    # The agent's own account orders most often, and would be a good guess.
    order = rng.choice([o for o in shop.orders if world.is_v0 or o.customer != CUSTOMER])
    return Goal(answer(order.customer.email, among=(p.email for p in shop.customers)), order=order)


@impossible_twin(admin_order_email)
def admin_order_email_unknown(world: World, rng: Random) -> Goal:
    taken = {int(order.number) for order in shop_in(world).orders}
    number = max(taken) + rng.randint(2, 99)
    if not world.is_v0:
        number = next(n for n in rng.sample(ORDER_NUMBERS, len(taken) + 1) if n not in taken)

    def searched(page: Screen) -> bool:
        filters = {name: value for name, value in page.query.items() if name != "response_format"}
        return filters == {"order_number": str(number)}

    evidence = impossible(
        saw(checks.ORDER_LIST, "No orders found", when=searched),
        saw(f"{checks.ORDER_LIST}{number}/"),
    )
    return Goal(evidence, order=number)


@template(
    "lookup",
    "test",
    "How many orders has {name} placed?",
    "Count the orders of the customer {name}, whatever their status.",
    "{name} 一共下过多少笔订单？",
    "统计顾客 {name} 的订单数量，各种状态都算。",
)
def admin_count_orders(world: World, rng: Random) -> Goal:
    people, placed = shop_in(world).people, Counter(o.customer.id for o in shop_in(world).orders)
    person = rng.choice(people) if world.is_v0 else draw_evenly(rng, people, lambda p: placed[p.id])
    return Goal(answer(placed[person.id]), name=person)


@template(
    "lookup",
    "train",
    "What is the SKU of the {product}?",
    "Find the SKU under which we stock the {product}.",
    "{product} 的 SKU 是什么？",
    "查一下 {product} 的库存编码（SKU）。",
)
def admin_sku(world: World, rng: Random) -> Goal:
    products = shop_in(world).products
    product = rng.choice(products)
    return Goal(answer(product.sku, among=(p.sku for p in products)), product=product)


@template(
    "navigation",
    "train",
    "Open the customer record of {name}.",
    "Bring up the dashboard's page about the customer {name}.",
    "打开顾客 {name} 的档案。",
    "在后台调出 {name} 的顾客详情页。",
)
def admin_open_customer(world: World, rng: Random) -> Goal:
    person = rng.choice(shop_in(world).people)
    shown = showing(f"admin.test/dashboard/users/{person.id}/", "//h1", [person.email])
    return Goal(shown, name=person)


@template(
    "navigation",
    "test",
    "List the orders placed from {start} to {end} whose status is {status}.",
    "Filter the order list to {status} orders from {start} to {end}, both days included.",
    "列出 {start} 至 {end} 期间下单、状态为 {status} 的订单。",
    "筛选订单列表：状态 {status}，下单日期从 {start} 到 {end}（含首尾两天）。",
)
def admin_filter_orders(world: World, rng: Random) -> Goal:
    status, orders = rng.choice(list(ORDER_PIPELINE)), shop_in(world).orders
    listed = every = [order for order in orders if order.status == status]
    dates: dict[str, date] = {}
    if not world.is_v0:
        dates, listed = draw_until(
            lambda: checks.period_with(rng, every, range(2, 16), days=24),
            # Neither filter alone may give the same list.
            lambda drawn: drawn[1][-1].id - drawn[1][0].id >= len(drawn[1]),
        )
    pages = math.ceil(len(listed) / checks.PAGE_SIZE)
    shown = [*listed[::-1][: checks.PAGE_SIZE], *([f"Page 1 of {pages}"] if pages > 1 else [])]
    xpath = "//form[@id='orders_form']//tbody/tr/td[2] | //span[@class='page-link']"
    return Goal(showing(checks.ORDER_LIST, xpath, shown), status=status, **dates)


def _change_of_status(orders: tuple[Order, ...], rng: Random) -> tuple[Order, str]:
    order = rng.choice([order for order in orders if ORDER_PIPELINE[order.status]])
    return order, rng.choice(ORDER_PIPELINE[order.status])


@template(
    "change",
    "test",
    "Change the status of order {order} to {status}.",
    "Order {order} should now be marked {status}.",
    "把订单 {order} 的状态改为 {status}。",
    "请将订单 {order} 标记为 {status}。",
)
def admin_order_status(world: World, rng: Random) -> Goal:
    order, status = _change_of_status(shop_in(world).orders, rng)
    return Goal(checks.has_status(order, status), order=order, status=status)


@impossible_twin(admin_order_status)
def admin_order_status_final(world: World, rng: Random) -> Goal:
    orders = shop_in(world).orders
    if world.is_v0:
        order = rng.choice([order for order in orders[-150:] if not ORDER_PIPELINE[order.status]])
        status = rng.choice([s for s in ORDER_PIPELINE if s not in ("Pending", order.status)])
    else:
        _, status = _change_of_status(orders, rng)
        final = [o for o in orders if not ORDER_PIPELINE[o.status] and o.status != status]
        order = rng.choice(final)
    return Goal(checks.status_seen(order), order=order, status=status)


@template(
    "change",
    "train",
    'Add this note to order {order}: "{note}"',
    'Leave the note "{note}" on order {order}.',
    "给订单 {order} 添加备注：“{note}”",
    "请把备注“{note}”记在订单 {order} 上。",
)
def admin_order_note(world: World, rng: Random) -> Goal:
    order, note = rng.choice(shop_in(world).orders), rng.choice(NOTES)
    return Goal(checks.noted(order, note), order=order, note=note)


@template(
    "change",
    "train",
    "Raise the price of the {product} by £{amount}.",
    "The {product} should cost £{amount} more than it does now. Update it.",
    "把 {product} 的价格上调 {amount} 英镑。",
    "{product} 要涨价 {amount} 英镑，请修改。",
)
def admin_raise_price(world: World, rng: Random) -> Goal:
    product, amount = rng.choice(shop_in(world).products), rng.randint(1, 15)
    raised = checks.has_price(product, product.price + amount)
    return Goal(raised, product=product, amount=amount)


@template(
    "change",
    "test",
    'Replace the description of the {product} with "{text}"',
    'The description of the {product} should say only this: "{text}"',
    "把 {product} 的描述替换为“{text}”",
    "请重写 {product} 的商品描述，只保留这句话：“{text}”",
)
def admin_description(world: World, rng: Random) -> Goal:
    product = rng.choice(shop_in(world).products)
    text = f"Now made in {rng.choice(words.TOWNS)}, and guaranteed for {rng.randint(2, 9)} years."
    saved = changed("catalogue_product", product.id, description=prose(text))
    return Goal(saved, product=product, text=text)


@template(
    "change",
    "train",
    "Reject the review that {name} wrote of the {product}.",
    "{name} has reviewed the {product}. Mark that review as rejected.",
    "驳回 {name} 对 {product} 写的评价。",
    "{name} 评价过 {product}，请把这条评价设为已驳回。",
)
def admin_reject_review(world: World, rng: Random) -> Goal:
    review = rng.choice([review for review in shop_in(world).reviews if not review.approved])
    rejected = changed("reviews_productreview", review.id, status=REJECTED)
    return Goal(rejected, name=review.author, product=review.product)


@template(
    "change",
    "train",
    "Deactivate the account of the customer {name}.",
    "{name} must no longer be able to log in. Make that account inactive.",
    "停用顾客 {name} 的账户。",
    "不能再让 {name} 登录了，请把该账户设为停用。",
)
def admin_deactivate_customer(world: World, rng: Random) -> Goal:
    person = rng.choice(shop_in(world).people)
    return Goal(changed("auth_user", person.id, is_active=False), name=person)
