"""Tasks that carry something between the journal and another site. Each site opens in a tab."""

from random import Random

from awg_env.tasks.judge import changed
from awg_env.tasks.sandbox.apps.cms.templates.checks import published
from awg_env.tasks.sandbox.apps.cms.world import journal_in
from awg_env.tasks.sandbox.apps.forum.templates.checks import replied
from awg_env.tasks.sandbox.apps.forum.world import forum_in
from awg_env.tasks.sandbox.apps.shop.templates.checks import in_basket
from awg_env.tasks.sandbox.template import Goal, template
from awg_env.tasks.sandbox.world import World


@template(
    "change",
    "train",
    "Put in my basket {quantity} of the product that is featured in the published article by "
    "{author} with the {age} date.",
    "Of the live articles by {author}, take the one with the {age} date. I want {quantity} of its "
    "featured product in my basket.",
    "在 {author} 已发布的文章中找出日期{age}的一篇，把它推荐的商品放 {quantity} 件到我的购物篮。",
    "我想买 {quantity} 件某篇文章推荐的商品：那是 {author} 的线上文章里日期{age}的一篇。"
    "请加入购物篮。",
    sites=("cms", "shop"),
    terms={"earliest": "最早", "latest": "最晚"},
)
def cross_article_basket(world: World, rng: Random) -> Goal:
    articles = journal_in(world).published
    author, age = rng.choice(articles).author, rng.choice(("earliest", "latest"))
    written = (article for article in articles if article.author == author)
    article = (min if age == "earliest" else max)(written, key=lambda article: article.day)
    quantity = rng.randint(2, 6)
    return Goal(
        in_basket(article.product, quantity), author=author.name, age=age, quantity=quantity
    )


@template(
    "change",
    "train",
    'The price quoted in the article "{article}" is out of date. Publish the article with what its '
    "featured product costs in the shop today.",
    'Make the quoted price on the live page "{article}" agree with the shop\'s price of the '
    "product that it features.",
    "文章“{article}”里引用的价格已经过时。请改成其推荐商品如今在商店的售价，并发布。",
    "请让线上页面“{article}”引用的价格，与它所推荐商品在商店的现价一致。",
    sites=("cms", "shop"),
)
def cross_article_price(world: World, rng: Random) -> Goal:
    article = rng.choice(journal_in(world).published)
    return Goal(*published(article, quoted_price=article.product.price), article=article.title)


@template(
    "change",
    "test",
    'Work out from the journal what {party} people would pay together for the event "{event}", and '
    'reply to the forum topic "{topic}" with that amount alone.',
    'Answer "{topic}" in the forum with nothing but {party} times the fee that the journal lists '
    'for "{event}".',
    "根据期刊算出 {party} 个人参加活动“{event}”一共要付多少钱，"
    "并在论坛话题“{topic}”下只回复这个金额。",
    "请在论坛话题“{topic}”里回帖，内容只写期刊中“{event}”的费用乘以 {party} 的结果。",
    sites=("cms", "forum"),
)
def cross_event_cost(world: World, rng: Random) -> Goal:
    event, party = rng.choice(journal_in(world).events), rng.randint(2, 6)
    topic = rng.choice(forum_in(world).open_topics())
    reply = replied(topic, event.fee * party)
    return Goal(reply, event=event.title, party=party, topic=topic.subject)


@template(
    "change",
    "train",
    "Set the price of the {product} in the dashboard to what the newest price list of its brand "
    "recommends. The lists are among the journal's documents.",
    "The journal's documents have price lists for each brand. Sell the {product} at the price in "
    "the most recent one.",
    "在后台把 {product} 的价格改为其品牌最新价目表中的建议价。价目表在期刊的文档库里。",
    "期刊的文档里有各品牌的价目表。请按最新一份中的价格来销售 {product}。",
    sites=("cms", "admin"),
)
def cross_list_price(world: World, rng: Random) -> Goal:
    journal = journal_in(world)
    _, newer = journal.price_lists_of(rng.choice(journal.price_lists).brand)
    product, price = rng.choice(newer.prices)
    priced = changed("partner_stockrecord", {"product_id": product.id}, price=price)
    return Goal(priced, product=product.title)
