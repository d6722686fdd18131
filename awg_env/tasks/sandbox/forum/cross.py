"""Tasks that carry values or files between the forum and the shop. Each site opens in a tab."""

import re
from decimal import Decimal
from random import Random

from awg_env.tasks.judge import Condition, InOrder, RowCondition, added, allowed, figure
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.forum import topics as forum
from awg_env.tasks.sandbox.forum.world import forum_in
from awg_env.tasks.sandbox.shop import checks, dashboard, managing, shopping, storefront
from awg_env.tasks.sandbox.shop.world import (
    CUSTOMER,
    MY_BASKET,
    ORDER_PIPELINE,
    WISH_LISTS,
    shop_in,
)
from awg_env.tasks.sandbox.template import Given, Goal, draw_until, test, train, uploaded
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control

BOUGHT = r"In the end I bought the ([\w ]+?) ?\."
_FILE_FIELD = control(type="file")


def order_to_cancel(s: Script, name: str) -> str:
    forum.search(s, f"cancel {name}")
    return s.read("order", r"order (\d+)")


def suggestions(s: Script, topic: str) -> list[str]:
    forum.search(s, topic)
    return s.collect("suggested", r"Try the ([\w ]+?) ?\.")


def attach(s: Script, file: str) -> None:
    s.click(control(re.compile("^Attachments")))
    s.upload(_FILE_FIELD, file)
    s.click("Submit")


@train.change(
    'Find what the asker in the forum topic "{topic}" bought, and put one in my basket.',
    'Whoever asked "{topic}" in the forum chose something in the end. Add one to my basket.',
    "找出论坛话题“{topic}”的提问者最后买了什么，并放一件到我的购物篮。",
    "在论坛里问“{topic}”的人最终选了一件商品，请把同款加一件到我的购物篮。",
    sites=("forum", "shop"),
)
def cross_follow_advice(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("advice"))
    assert topic.product is not None
    return Goal(checks.in_basket(topic.product), topic=topic)


@cross_follow_advice.solved_by
def _(s: Script, topic: str) -> None:
    forum.search(s, topic)
    bought = s.read("bought", BOUGHT)
    s.tab(2)
    storefront.add_one(s, bought)


@train.change(
    "Put one {product} in my basket, and apply the code that the forum announced for the "
    "{sale} sale.",
    "The forum has a code for the {sale} sale. Use it on a basket with one {product}.",
    "把一件 {product} 放进购物篮，并使用论坛公布的 {sale} 促销优惠码。",
    "论坛里有 {sale} 促销的优惠码。请往购物篮加一件 {product}，再用上这个优惠码。",
    sites=("forum", "shop"),
)
def cross_use_voucher(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    product, voucher = rng.choice(shop.in_stock), rng.choice(shop.vouchers)
    number = shop.vouchers.index(voucher) + 1
    applied = added("basket_basket_vouchers", basket_id=MY_BASKET, voucher_id=number)
    return Goal(checks.in_basket(product), applied, product=product, sale=voucher.sale)


@cross_use_voucher.solved_by
def _(s: Script, product: str, sale: str) -> None:
    forum.search(s, f"{sale} sale")
    code = s.read("code", r"the code (\w+)")
    s.tab(2)
    storefront.add_one(s, product)
    s.click("View basket", up=True)
    s.click("I have a voucher code...")
    s.type("Code", code, enter=True)


@test.change(
    "{name} asked in the forum to cancel an order. Cancel it in the dashboard.",
    "Find the cancellation request from {name} in the forum, and cancel the order that it names.",
    "{name} 在论坛里要求取消一笔订单，请在后台取消它。",
    "在论坛找到 {name} 的取消申请，并取消其中提到的订单。",
    sites=("forum", "admin"),
)
def cross_cancel_order(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("cancellation"))
    assert topic.order is not None
    return Goal(checks.has_status(topic.order, "Cancelled"), name=topic.author)


@cross_cancel_order.solved_by
def _(s: Script, name: str) -> None:
    order = order_to_cancel(s, name)
    s.tab(2)
    dashboard.open_order(s, order)
    dashboard.set_status(s, "Cancelled")


@test.change(
    'Look up the price of the {product}, and reply to the forum topic "{topic}" with the amount '
    "alone.",
    'Answer "{topic}" in the forum with nothing but what the {product} costs in the shop.',
    "查出 {product} 的价格，并在论坛话题“{topic}”下只回复这个金额。",
    "请在论坛话题“{topic}”里回帖，内容只写 {product} 在商店的售价。",
    sites=("shop", "forum"),
)
def cross_post_price(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics())
    assert topic.product is not None
    return Goal(forum.replied(topic, topic.product.price), topic=topic, product=topic.product)


@cross_post_price.solved_by
def _(s: Script, product: str, topic: str) -> None:
    price = storefront.price_of(s, product)
    s.tab(2)
    forum.reply_to(s, topic, price)


@train.change(
    'Of the products suggested in the forum topic "{topic}", put one of the {extreme} in my '
    "basket.",
    'The replies to "{topic}" recommend three products. Add the {extreme} of them to my basket, '
    "just one.",
    "论坛话题“{topic}”里推荐的商品中，把{extreme}的放一件到我的购物篮。",
    "“{topic}”的回帖推荐了三件商品，请把其中{extreme}的那件加入购物篮，只要一件。",
    sites=("forum", "shop"),
    terms={"cheapest": "最便宜", "dearest": "最贵"},
)
def cross_compare_advice(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("advice"))
    extreme, choose = rng.choice((("cheapest", min), ("dearest", max)))
    product = choose(topic.suggested, key=lambda product: product.price)
    return Goal(checks.in_basket(product), topic=topic, extreme=extreme)


@cross_compare_advice.solved_by
def _(s: Script, topic: str, extreme: str) -> None:
    suggested = suggestions(s, topic)
    s.tab(2)
    prices = shopping.prices_of(s, *suggested)
    chosen = (min if extreme == "cheapest" else max)(prices, key=prices.__getitem__)
    shopping.go_to(s, chosen, here=suggested[-1])
    s.click("Add to basket")


@test.change(
    'Add to my wish list "{name}" the products that were suggested in "{topic}" but that the '
    "asker did not buy.",
    'The asker in the forum topic "{topic}" passed over two suggestions. Put both on my "{name}" '
    "wish list.",
    "把“{topic}”里被推荐、但提问者没有买的商品加入我的心愿单“{name}”。",
    "论坛话题“{topic}”的提问者有两件推荐商品没选，请把这两件都放进心愿单“{name}”。",
    sites=("forum", "shop"),
)
def cross_wish_the_rest(world: World, rng: Random) -> Goal:
    wished, name = {w.product for w in shop_in(world).wishes}, rng.choice(list(WISH_LISTS))
    topics = forum_in(world).open_topics("advice")
    topic = rng.choice([topic for topic in topics if wished.isdisjoint(topic.suggested)])
    rest = [product for product in topic.suggested if product != topic.product]
    return Goal(*(checks.on_wish_list(p, name) for p in rest), topic=topic, name=name)


@cross_wish_the_rest.solved_by
def _(s: Script, topic: str, name: str) -> None:
    suggested = suggestions(s, topic)
    bought = s.read("bought", BOUGHT)
    s.tab(2)
    for product in (each for each in suggested if each != bought):
        storefront.wish_for(s, product, name)


@test.change(
    "{name} asked in the forum to cancel an order. Cancel it, then reply to the request with the "
    "order's total alone.",
    "Deal with the cancellation request from {name}: cancel the order, and answer in the forum "
    "with nothing but its total.",
    "{name} 在论坛要求取消一笔订单。请取消它，然后在该申请下只回复订单总额。",
    "处理 {name} 的取消申请：先取消订单，再到论坛回帖，内容只写订单的总金额。",
    sites=("forum", "admin"),
)
def cross_cancel_and_reply(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("cancellation"))
    assert topic.order is not None
    cancelled = checks.has_status(topic.order, "Cancelled")
    told = forum.replied(topic, topic.order.total)
    return Goal(cancelled, told, InOrder([cancelled], [told]), name=topic.author)


@cross_cancel_and_reply.solved_by
def _(s: Script, name: str) -> None:
    order = order_to_cancel(s, name)
    s.tab(2)
    dashboard.open_order(s, order)
    total = s.read("total", r"£([\d.,]+)")
    dashboard.set_status(s, "Cancelled")
    s.tab(1)
    s.click(f"Cancellation request from {name}")
    forum.reply(s, total)


@train.lookup(
    'How much has the member who started the forum topic "{topic}" spent in the shop, without '
    "cancelled orders?",
    'Find who opened "{topic}" in the forum, and add up that customer\'s orders, except cancelled '
    "ones.",
    "发起论坛话题“{topic}”的会员在商店一共消费了多少钱？已取消的订单不算。",
    "查出论坛里“{topic}”的发起人，把这位顾客的订单金额加起来，排除已取消的。",
    sites=("forum", "admin"),
)
def cross_asker_spending(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    topic = draw_until(rng, forum_in(world).open_topics(), lambda t: t.author in shop.buyers)
    return Goal(checks.spent(shop.orders_of(topic.author)), topic=topic)


@cross_asker_spending.solved_by
def _(s: Script, topic: str) -> Decimal:
    forum.open_topic(s, topic)
    name = s.read("asker", r"By: (\w+)").replace("_", " ").title()
    s.tab(2)
    return managing.spent(managing.orders_of(s, name))


@train.change(
    'Take £{amount} off the price of the product that the asker in the forum topic "{topic}" '
    "bought.",
    'Whoever asked "{topic}" in the forum chose a product in the end. Make it £{amount} cheaper '
    "in the dashboard.",
    "把论坛话题“{topic}”的提问者所买商品的价格下调 {amount} 英镑。",
    "在论坛里问“{topic}”的人最终选了一件商品，请在后台给它降价 {amount} 英镑。",
    sites=("forum", "admin"),
)
def cross_discount_choice(world: World, rng: Random) -> Goal:
    topics = forum_in(world).open_topics("advice")
    topic = rng.choice([topic for topic in topics if topic.product and topic.product.price > 15])
    assert topic.product is not None
    amount = rng.randint(1, 9)
    lowered = checks.has_price(topic.product, topic.product.price - amount)
    return Goal(lowered, topic=topic, amount=amount)


@cross_discount_choice.solved_by
def _(s: Script, topic: str, amount: str) -> None:
    forum.search(s, topic)
    bought = s.read("bought", BOUGHT)
    s.tab(2)
    dashboard.raise_stock(s, bought, "Price", "old price", by=-int(amount))


@train.change(
    'See which option leads the forum poll "{topic}", and create a partner named after it, '
    'followed by "{suffix}".',
    'Add a partner in the dashboard. Its name is the winning option of the poll "{topic}", a '
    'space, and "{suffix}".',
    "看看论坛投票“{topic}”里哪个选项领先，新建一个合作商（partner），"
    "名称为该选项加空格再加“{suffix}”。",
    "在后台添加一个合作商（partner），"
    "名称由投票“{topic}”得票最多的选项、一个空格和“{suffix}”组成。",
    sites=("forum", "admin"),
)
def cross_name_by_poll(world: World, rng: Random) -> Goal:
    topic, option = forum.poll_with(forum_in(world), rng, "most")
    suffix = rng.choice(("Works", "Supplies", "Trading", "Workshop"))
    partner = added("partner_partner", name=f"{option} {suffix}")
    address = allowed("partner_partneraddress", partner_id=partner)
    return Goal(partner, address, topic=topic, suffix=suffix)


@cross_name_by_poll.solved_by
def _(s: Script, topic: str, suffix: str) -> None:
    option = forum.option_with(s, topic, "most")
    s.tab(2)
    dashboard.open_menu(s, "Fulfilment", "Partners")
    s.click("Create new partner")
    s.type("Name", f"{option} {suffix}", enter=True)


@train.change(
    "Buy one {product} with the code that the forum announced for the {sale} sale, to my saved "
    "address.",
    "Get the {sale} sale's code from the forum, and use it to order one {product} to the address "
    "in my account.",
    "用论坛公布的 {sale} 促销优惠码购买一件 {product}，寄到我已保存的地址。",
    "到论坛找 {sale} 促销的优惠码，用它下单买一件 {product}，收货地址用账户里已有的那个。",
    sites=("forum", "shop"),
)
def cross_buy_with_voucher(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    product, voucher = rng.choice(shop.in_stock), rng.choice(shop.vouchers)
    # The seed gives each voucher and its offer the same id.
    number = shop.vouchers.index(voucher) + 1
    totals = ("num_orders", "total_discount")
    used = (
        added("voucher_voucherapplication", voucher_id=number, user_id=CUSTOMER.id),
        allowed("basket_basket_vouchers", voucher_id=number),
        allowed("order_orderdiscount", voucher_id=number),
        allowed("order_orderlinediscount"),
        allowed("voucher_voucher", *totals, id=number),
        allowed("offer_conditionaloffer", "num_applications", *totals, id=number),
    )
    return Goal(*checks.bought(product), *used, product=product, sale=voucher.sale)


@cross_buy_with_voucher.solved_by
def _(s: Script, product: str, sale: str) -> None:
    cross_use_voucher.solution(s, product, sale)
    s.click("Proceed to checkout")
    s.click("Ship to this address")
    storefront.pay(s)


@train.change(
    'In Order help, start a topic called "{subject}" whose message is just the number of the '
    "dearest order that I placed from {start} to {end}.",
    "Find my order with the highest total between {start} and {end}. Post its number, and nothing "
    'else, in a new topic "{subject}" on the Order help board.',
    "在 Order help 版块发起话题“{subject}”，内容只写我从 {start} 到 {end} "
    "金额最高的那笔订单的编号。",
    "找出我在 {start} 至 {end} 总额最大的订单，到 Order help 版块新建话题“{subject}”，"
    "正文只写订单编号。",
    sites=("shop", "forum"),
)
def cross_ask_about_order(world: World, rng: Random) -> Goal:
    mine = shop_in(world).orders_of(CUSTOMER)
    dates, orders = checks.period_with(rng, mine, range(4, 9), days=60)
    order = max(orders, key=lambda order: order.total)
    subject = rng.choice(("Invoice needed", "Question about a delivery", "Receipt missing"))
    asked = forum.started("Order help", subject, figure(int(order.number)))
    return Goal(*asked, subject=subject, **dates)


@cross_ask_about_order.solved_by
def _(s: Script, subject: str, start: str, end: str) -> None:
    order = shopping.dearest_order(s, start, end)
    s.tab(2)
    forum.start_topic(s, "Order help", subject, order)
    s.click("Submit")


def _attached(post: RowCondition, pattern: str, expected: list[str]) -> tuple[Condition, Condition]:
    """The post has one attachment, in whose text a pattern finds just these."""
    attachment = added("forum_attachments_attachment", post_id=post)
    return attachment, uploaded(attachment, pattern, expected)


@train.change(
    'Create a range called "{name}" with the products whose SKUs are in the file {file}.',
    'The file {file} lists some SKUs. Upload it to a new range named "{name}".',
    "新建一个名为“{name}”的商品范围（range），加入文件 {file} 中各 SKU 对应的商品。",
    "文件 {file} 列出了一些 SKU，请把它上传到一个新的商品范围（range），命名为“{name}”。",
)
def admin_range_from_file(world: World, rng: Random) -> Goal:
    products = shop_in(world).products
    lists = {f"list-{n}.csv": rng.sample(products, 3) for n in rng.sample(range(10, 99), 3)}
    files = (Given(file, "\n".join(p.sku for p in lists[file])) for file in sorted(lists))
    file, name = rng.choice(list(lists)), f"{rng.choice(words.TOWNS)} selection"
    return Goal(*checks.new_range(name, lists[file]), *files, name=name, file=file)


@admin_range_from_file.solved_by
def _(s: Script, name: str, file: str) -> None:
    managing.create_range(s, name)
    s.upload(_FILE_FIELD, file)
    s.click("Go!")


@train.change(
    'Reply to the topic "{topic}" with "{message}", and attach the file {file}.',
    'Post the file {file} in the topic "{topic}", in a reply that says "{message}"',
    "在话题“{topic}”下回复“{message}”，并附上文件 {file}。",
    "请把文件 {file} 作为附件发到话题“{topic}”，回帖内容为“{message}”",
)
def forum_attach_file(world: World, rng: Random) -> Goal:
    topic, message = rng.choice(forum_in(world).open_topics()), rng.choice(words.REPLIES)
    names = ("care.txt", "receipt.txt", "sizes.txt")
    files = [Given(name, f"Reference {rng.randrange(10**8)}") for name in names]
    file, post = rng.choice(files), forum.replied(topic, message)
    attached = _attached(post, ".+", [file.text])
    return Goal(post, *attached, *files, topic=topic, message=message, file=file.name)


@forum_attach_file.solved_by
def _(s: Script, topic: str, message: str, file: str) -> None:
    forum.open_topic(s, topic)
    s.click("Post reply")
    forum.write(s, message)
    attach(s, file)


@test.change(
    "Download the {status} orders placed from {start} to {end} as CSV. Attach that file to a new "
    'topic "{subject}" in Order help, with the message "{message}"',
    'In Order help, start the topic "{subject}" with the message "{message}". Attach the '
    "dashboard's CSV of the orders from {start} to {end} whose status is {status}.",
    "把 {start} 至 {end} 期间状态为 {status} 的订单下载为 CSV，作为附件发到 Order help "
    "版块的新话题“{subject}”，正文为“{message}”",
    "在 Order help 版块发起话题“{subject}”，正文为“{message}”，并附上从后台导出的 CSV：{start} 到 "
    "{end} 之间状态为 {status} 的订单。",
    sites=("admin", "forum"),
)
def cross_share_orders(world: World, rng: Random) -> Goal:
    status = rng.choice(list(ORDER_PIPELINE))
    having = [order for order in shop_in(world).orders if order.status == status]
    dates, orders = checks.period_with(rng, having, range(2, 10), days=25)
    subject, message = rng.choice(("Orders to check", "Order export")), "The list is attached."
    topic, post = forum.started("Order help", subject, message)
    attached = _attached(post, r"(?m)^\d{6}", [order.number for order in orders])
    return Goal(topic, post, *attached, status=status, subject=subject, message=message, **dates)


@cross_share_orders.solved_by
def _(s: Script, subject: str, message: str, **filters: str) -> None:
    dashboard.fill_order_search(s, **filters)
    s.click("CSV")
    s.click("Search")
    s.tab(2)
    forum.start_topic(s, "Order help", subject, message)
    attach(s, "orders.csv")
