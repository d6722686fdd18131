"""Longer tasks between the forum and the shop, with several values to carry or changes to make."""

from random import Random

from awg_env.tasks.judge import added, allowed, answer
from awg_env.tasks.sandbox.apps.forum.templates import checks
from awg_env.tasks.sandbox.apps.forum.world import forum_in
from awg_env.tasks.sandbox.apps.shop.templates import checks as shop_checks
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER, WISH_LISTS, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_until, template
from awg_env.tasks.sandbox.world import World


@template(
    "change",
    "train",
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
    return Goal(shop_checks.in_basket(product), topic=topic, extreme=extreme)


@template(
    "change",
    "test",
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
    return Goal(*(shop_checks.on_wish_list(p, name) for p in rest), topic=topic, name=name)


@template(
    "change",
    "test",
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
    done = (
        shop_checks.has_status(topic.order, "Cancelled"),
        checks.replied(topic, topic.order.total),
    )
    return Goal(*done, name=topic.author)


@template(
    "lookup",
    "train",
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
    topic = draw_until(
        lambda: rng.choice(forum_in(world).open_topics()), lambda t: t.author in shop.buyers
    )
    spent = sum(o.total for o in shop.orders_of(topic.author) if o.status != "Cancelled")
    return Goal(answer(spent), topic=topic)


@template(
    "change",
    "train",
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
    lowered = shop_checks.has_price(topic.product, topic.product.price - amount)
    return Goal(lowered, topic=topic, amount=amount)


@template(
    "change",
    "train",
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
    polls = forum_in(world).open_topics("poll")
    topic = draw_until(lambda: rng.choice(polls), lambda topic: topic.option_with("most"))
    suffix = rng.choice(("Works", "Supplies", "Trading", "Workshop"))
    partner = added("partner_partner", name=f"{topic.option_with('most')} {suffix}")
    return Goal(
        partner, allowed("partner_partneraddress", partner_id=partner), topic=topic, suffix=suffix
    )


@template(
    "change",
    "train",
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
    return Goal(
        *shop_checks.bought(product),
        added("voucher_voucherapplication", voucher_id=number, user_id=CUSTOMER.id),
        allowed("basket_basket_vouchers", voucher_id=number),
        allowed("order_orderdiscount", voucher_id=number),
        allowed("order_orderlinediscount"),
        allowed("voucher_voucher", "num_orders", "total_discount", id=number),
        allowed(
            "offer_conditionaloffer", "num_orders", "num_applications", "total_discount", id=number
        ),
        product=product,
        sale=voucher.sale,
    )


@template(
    "change",
    "train",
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
    dates, orders = shop_checks.period_with(rng, mine, range(4, 9), days=60)
    order = max(orders, key=lambda order: order.total)
    subject = rng.choice(("Invoice needed", "Question about a delivery", "Receipt missing"))
    return Goal(*checks.started("Order help", subject, order.number), subject=subject, **dates)
