"""The manager's steps in the staff dashboard, and single errands there."""

import re
from collections import Counter
from decimal import Decimal
from random import Random

from awg_env.observation.view import PageView
from awg_env.page import Node
from awg_env.tasks.judge import Screen, answer, changed, impossible, prose, saw, showing
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.shop import checks
from awg_env.tasks.sandbox.shop.storefront import as_typed
from awg_env.tasks.sandbox.shop.world import CUSTOMER, ORDER_NUMBERS, ORDER_PIPELINE, Order, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_evenly, impossible_twin, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Locator, Script, cells, control, rows

NOTES = (
    "Customer asked for gift wrapping.",
    "Leave the parcel with a neighbour.",
    "Invoice to be sent by post.",
    "Phone ahead of the delivery.",
)
REJECTED = 2


def open_menu(s: Script, menu: str, entry: str) -> None:
    s.click(menu, up=True)
    s.click(control(entry, "a", expanded=None, collapsed=None))


def pick(s: Script, label: str, option: str, up: bool = False) -> None:
    """Set one of the dashboard's scripted selects."""
    s.click(control(after=label), up)
    s.click(control(option, "li"))


def open_order(s: Script, order: str) -> None:
    open_menu(s, "Fulfilment", "Orders")
    s.type(control(re.compile("Order number"), "input"), order, enter=True)
    s.give_up_if("No orders found")


def search_orders(s: Script, status: str = "", start: str = "", end: str = "") -> None:
    fill_order_search(s, status, start, end)
    s.click("Search")


def fill_order_search(s: Script, status: str, start: str, end: str) -> None:
    open_menu(s, "Fulfilment", "Orders")
    s.click("Advanced Search")
    if start:
        s.type("Date from", as_typed(start))
        s.type("Date to", as_typed(end))
    if status:
        pick(s, "Status", status)


def set_status(s: Script, status: str) -> None:
    """On an order's page."""
    s.give_up_if("can't have its status changed")
    pick(s, "New order status", status)
    s.click("Change status")


def add_note(s: Script, note: str) -> None:
    """On an order's page."""
    s.click("Notes", up=True)
    s.type("Message", note)
    s.click("Save note")


def find_customer(s: Script, name: str) -> None:
    open_menu(s, "Customers", "Customers")
    s.type("Name", name, enter=True)


def open_customer(s: Script, name: str) -> None:
    find_customer(s, name)
    s.click(control(tag="a", row=name))


def open_product(s: Script, product: str) -> None:
    open_menu(s, "Catalogue", "Products")
    s.type("Product title", product, enter=True)
    s.click(control(product, "a"))


def open_stock(s: Script, product: str) -> None:
    open_product(s, product)
    s.click("Stock and pricing")


def stock_field(column: str) -> Locator:
    """In the first stock record's cell under a heading."""

    def cell(view: PageView) -> list[Node]:
        table = [cells(row) for row in view.tagged("tr")]
        pairs = zip(*table[:2], strict=False) if len(table) > 1 else ()
        return [cell for heading, cell in pairs if heading.text == column]

    return control(within=cell)


def read_stock(s: Script, product: str, column: str, name: str) -> str:
    open_stock(s, product)
    return s.read_field(name, stock_field(column))


def save_stock(s: Script, column: str, value: object) -> None:
    s.type(stock_field(column), value)
    s.click("Save")


def raise_stock(s: Script, product: str, column: str, name: str, by: str | int) -> None:
    save_stock(s, column, Decimal(read_stock(s, product, column, name)) + int(by))


@train.lookup(
    "What is the email address of whoever placed order {order}?",
    "I have to write to the customer of order {order}. Find their email address.",
    "下订单 {order} 的顾客的电子邮箱是什么？",
    "我要联系订单 {order} 的顾客，请查出对方的邮箱地址。",
)
def admin_order_email(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    # The agent's own account orders most often, and would be a good guess.
    order = rng.choice([o for o in shop.orders if o.customer != CUSTOMER])
    return Goal(answer(order.customer.email, among=(p.email for p in shop.customers)), order=order)


@admin_order_email.solved_by
def _(s: Script, order: str) -> str:
    open_order(s, order)
    return s.read("email", r"\S+@\S+")


@impossible_twin(admin_order_email)
def admin_order_email_unknown(world: World, rng: Random) -> Goal:
    taken = {int(order.number) for order in shop_in(world).orders}
    rng.randint(2, 99)  # Keeps each seed's goal as it was released.
    number = next(n for n in rng.sample(ORDER_NUMBERS, len(taken) + 1) if n not in taken)

    def searched(page: Screen) -> bool:
        """A search finds every order whose number starts with what was typed."""
        filters = page.query.keys() - {"response_format", "sort", "dir"}
        return filters == {"order_number"} and str(number).startswith(page.query["order_number"])

    evidence = impossible(
        saw(checks.ORDER_LIST, "No orders found", when=searched),
        saw(f"{checks.ORDER_LIST}{number}/"),
    )
    return Goal(evidence, order=number)


@test.lookup(
    "How many orders has {name} placed?",
    "Count the orders of the customer {name}, whatever their status.",
    "{name} 一共下过多少笔订单？",
    "统计顾客 {name} 的订单数量，各种状态都算。",
)
def admin_count_orders(world: World, rng: Random) -> Goal:
    people, placed = shop_in(world).people, Counter(o.customer.id for o in shop_in(world).orders)
    person = draw_evenly(rng, people, lambda p: placed[p.id])
    return Goal(answer(placed[person.id], unit="orders?|笔"), name=person)


@admin_count_orders.solved_by
def _(s: Script, name: str) -> str:
    find_customer(s, name)
    return s.read(f"orders of {name}", lambda view: [r[6] for r in rows(view) if name in r])


@train.lookup(
    "What is the SKU of the {product}?",
    "Find the SKU under which we stock the {product}.",
    "{product} 的 SKU 是什么？",
    "查一下 {product} 的库存编码（SKU）。",
)
def admin_sku(world: World, rng: Random) -> Goal:
    products = shop_in(world).products
    product = rng.choice(products)
    return Goal(answer(product.sku, among=(p.sku for p in products)), product=product)


@admin_sku.solved_by
def _(s: Script, product: str) -> str:
    return read_stock(s, product, "SKU", "SKU")


@train.navigation(
    "Open the customer record of {name}.",
    "Bring up the dashboard's page about the customer {name}.",
    "打开顾客 {name} 的档案。",
    "在后台调出 {name} 的顾客详情页。",
)
def admin_open_customer(world: World, rng: Random) -> Goal:
    person = rng.choice(shop_in(world).people)
    shown = showing(f"admin.test/dashboard/users/{person.id}/", "//h1", [person.email])
    return Goal(shown, name=person)


admin_open_customer.solved_by(open_customer)


@test.navigation(
    "Make the order list show just the orders placed from {start} to {end} whose status is "
    "{status}, and leave it open.",
    "Filter the order list to {status} orders from {start} to {end}, both days included.",
    "让订单列表只显示 {start} 至 {end} 期间下单、状态为 {status} 的订单，并停留在该页。",
    "筛选订单列表：状态 {status}，下单日期从 {start} 到 {end}（含首尾两天）。",
)
def admin_filter_orders(world: World, rng: Random) -> Goal:
    status, orders = rng.choice(list(ORDER_PIPELINE)), shop_in(world).orders
    every = [order for order in orders if order.status == status]
    # Neither filter alone may give the same list.
    dates, listed = checks.period_with(
        rng, every, range(2, 16), days=24, suits=lambda some: some[-1].id - some[0].id >= len(some)
    )
    xpath = "//form[@id='orders_form']//tbody/tr/td[2] | //span[@class='page-link']"
    return Goal(showing(checks.ORDER_LIST, xpath, listed, ordered=False), status=status, **dates)


admin_filter_orders.solved_by(search_orders)


def _change_of_status(orders: tuple[Order, ...], rng: Random) -> tuple[Order, str]:
    order = rng.choice([order for order in orders if ORDER_PIPELINE[order.status]])
    return order, rng.choice(ORDER_PIPELINE[order.status])


@test.change(
    "Change the status of order {order} to {status}.",
    "Order {order} should now be marked {status}.",
    "把订单 {order} 的状态改为 {status}。",
    "请将订单 {order} 标记为 {status}。",
)
def admin_order_status(world: World, rng: Random) -> Goal:
    order, status = _change_of_status(shop_in(world).orders, rng)
    return Goal(checks.has_status(order, status), order=order, status=status)


@admin_order_status.solved_by
def _(s: Script, order: str, status: str) -> None:
    open_order(s, order)
    set_status(s, status)


@impossible_twin(admin_order_status)
def admin_order_status_final(world: World, rng: Random) -> Goal:
    orders = shop_in(world).orders
    _, status = _change_of_status(orders, rng)
    order = rng.choice([o for o in orders if not ORDER_PIPELINE[o.status] and o.status != status])
    return Goal(checks.status_seen(order), order=order, status=status)


@train.change(
    'Add this note to order {order}: "{note}"',
    'Leave the note "{note}" on order {order}.',
    "给订单 {order} 添加备注：“{note}”",
    "请把备注“{note}”记在订单 {order} 上。",
)
def admin_order_note(world: World, rng: Random) -> Goal:
    order, note = rng.choice(shop_in(world).orders), rng.choice(NOTES)
    return Goal(checks.noted(order, note), order=order, note=note)


@admin_order_note.solved_by
def _(s: Script, order: str, note: str) -> None:
    open_order(s, order)
    add_note(s, note)


@train.change(
    "Raise the price of the {product} by £{amount}.",
    "The {product} should cost £{amount} more than it does now. Update it.",
    "把 {product} 的价格上调 {amount} 英镑。",
    "{product} 要涨价 {amount} 英镑，请修改。",
)
def admin_raise_price(world: World, rng: Random) -> Goal:
    product, amount = rng.choice(shop_in(world).products), rng.randint(1, 15)
    raised = checks.has_price(product, product.price + amount)
    return Goal(raised, product=product, amount=amount)


@admin_raise_price.solved_by
def _(s: Script, product: str, amount: str) -> None:
    raise_stock(s, product, "Price", "old price", by=amount)


@test.change(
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


@admin_description.solved_by
def _(s: Script, product: str, text: str) -> None:
    open_product(s, product)
    s.type(control(editable=""), text)
    s.click("Save")


@train.change(
    "Reject the review that {name} wrote of the {product}.",
    "{name} has reviewed the {product}. Mark that review as rejected.",
    "驳回 {name} 对 {product} 写的评价。",
    "{name} 评价过 {product}，请把这条评价设为已驳回。",
)
def admin_reject_review(world: World, rng: Random) -> Goal:
    review = rng.choice([review for review in shop_in(world).reviews if not review.approved])
    rejected = changed("reviews_productreview", review.id, status=REJECTED)
    return Goal(rejected, name=review.author, product=review.product)


@admin_reject_review.solved_by
def _(s: Script, name: str, product: str) -> None:
    open_menu(s, "Content", "Reviews")
    s.type("Customer name", name, enter=True)
    s.click(control(tag="a", row=product))
    pick(s, "Status", "Rejected")
    s.click("Save")


@train.change(
    "Deactivate the account of the customer {name}.",
    "{name} must no longer be able to log in. Make that account inactive.",
    "停用顾客 {name} 的账户。",
    "不能再让 {name} 登录了，请把该账户设为停用。",
)
def admin_deactivate_customer(world: World, rng: Random) -> Goal:
    person = rng.choice(shop_in(world).people)
    return Goal(changed("auth_user", person.id, is_active=False), name=person)


@admin_deactivate_customer.solved_by
def _(s: Script, name: str) -> None:
    find_customer(s, name)
    s.click(control(type="checkbox", row=name))
    s.click("Make inactive")
    s.click("Go!")
