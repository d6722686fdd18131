"""Tasks that carry one value between the forum and the shop. Each site opens in a tab."""

from random import Random

from awg_env.tasks.judge import added
from awg_env.tasks.sandbox.apps.forum.templates import checks
from awg_env.tasks.sandbox.apps.forum.world import forum_in
from awg_env.tasks.sandbox.apps.shop.templates.checks import has_status, in_basket
from awg_env.tasks.sandbox.apps.shop.world import MY_BASKET, shop_in
from awg_env.tasks.sandbox.template import Goal, template
from awg_env.tasks.sandbox.world import World


@template(
    "change",
    "train",
    'Find what the asker in the forum topic "{topic}" bought, and put one in my basket.',
    'Whoever asked "{topic}" in the forum chose something in the end. Add one to my basket.',
    "找出论坛话题“{topic}”的提问者最后买了什么，并放一件到我的购物篮。",
    "在论坛里问“{topic}”的人最终选了一件商品，请把同款加一件到我的购物篮。",
    sites=("forum", "shop"),
)
def cross_follow_advice(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("advice"))
    assert topic.product is not None
    return Goal(in_basket(topic.product), topic=topic)


@template(
    "change",
    "train",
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
    return Goal(in_basket(product), applied, product=product, sale=voucher.sale)


@template(
    "change",
    "test",
    "{name} asked in the forum to cancel an order. Cancel it in the dashboard.",
    "Find the cancellation request from {name} in the forum, and cancel the order that it names.",
    "{name} 在论坛里要求取消一笔订单，请在后台取消它。",
    "在论坛找到 {name} 的取消申请，并取消其中提到的订单。",
    sites=("forum", "admin"),
)
def cross_cancel_order(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("cancellation"))
    assert topic.order is not None
    return Goal(has_status(topic.order, "Cancelled"), name=topic.author)


@template(
    "change",
    "test",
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
    return Goal(checks.replied(topic, topic.product.price), topic=topic, product=topic.product)
