"""An editor's work on the journal, and what is carried between it and another site."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from awg_env.tasks.judge import InOrder, added, allowed, changed, impossible, removed, saw, saw_row
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.cms import pages as cms
from awg_env.tasks.sandbox.cms.world import ACTIVITIES, FIRST_NAMES, Article, journal_in
from awg_env.tasks.sandbox.forum import topics as forum
from awg_env.tasks.sandbox.forum.world import forum_in
from awg_env.tasks.sandbox.shop import dashboard, storefront
from awg_env.tasks.sandbox.shop.checks import in_basket
from awg_env.tasks.sandbox.template import Given, Goal, impossible_twin, test, train, uploaded
from awg_env.tasks.sandbox.world import NOW, World
from awg_env.tasks.script import Script, control, rows

_OCCASIONS = ("after work", "at dawn", "by the river", "in the barn", "over lunch", "revisited")


@train.change(
    'Put off the event "{event}" by {days} days, raise its fee by £{rise}, and publish that.',
    'The event "{event}" will be {days} days later than announced, and cost £{rise} more. Update '
    "its live page.",
    "把活动“{event}”推迟 {days} 天，费用上调 £{rise}，然后发布。",
    "活动“{event}”将比原定晚 {days} 天举行，费用增加 £{rise}。请更新其线上页面。",
)
def cms_postpone_event(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    days, rise = rng.randint(2, 28), rng.randint(1, 9)
    fields = cms.published(event, day=event.day + timedelta(days=days), fee=event.fee + rise)
    return Goal(*fields, event=event.title, days=days, rise=rise)


@cms_postpone_event.solved_by
def _(s: Script, event: str, days: str, rise: str) -> None:
    cms.edit_page(s, "Events", event)
    s.give_up_if("Page locked")
    day, fee = date.fromisoformat(cms.field_value(s, "Date")), Decimal(cms.field_value(s, "Fee"))
    s.type("Fee", fee + int(rise))
    s.type("Date", day + timedelta(days=int(days)))
    cms.publish(s)


@impossible_twin(cms_postpone_event)
def cms_postpone_event_locked(world: World, rng: Random) -> Goal:
    event = rng.choice([event for event in journal_in(world).events if event.locked_by])
    locked = impossible(
        saw(f"cms.test/admin/pages/{event.id}/edit/", "was locked by"),
        saw_row("cms.test/admin/.*", event.title, "icon=lock"),
    )
    days, rise = rng.randint(2, 28), rng.randint(1, 9)
    return Goal(locked, event=event.title, days=days, rise=rise)


@train.change(
    'Publish a new event "{title}" under Events: in {town} on {day}, with {places} places and a '
    "fee of £{fee}.",
    'We are holding "{title}" in {town} on {day}. It has {places} places at £{fee}. Add it to the '
    "journal's Events section, live.",
    "在 Events 栏目下发布新活动“{title}”：地点 {town}，日期 {day}，名额 {places} 个，费用 £{fee}。",
    "我们将于 {day} 在 {town} 举办“{title}”，共 {places} 个名额，每人 £{fee}。"
    "请把它添加到期刊的 Events 栏目并上线。",
)
def cms_new_event(world: World, rng: Random) -> Goal:
    title = f"{rng.choice(ACTIVITIES)} {rng.choice(_OCCASIONS)}"
    fields = {
        "town": rng.choice(words.TOWNS),
        "day": NOW.date() + timedelta(days=rng.randint(7, 200)),
        "places": rng.randint(6, 90),
        "fee": Decimal(rng.randrange(400, 6000, 25)).scaleb(-2),
    }
    return Goal(*cms.new_event(title, **fields), title=title, **fields)


@cms_new_event.solved_by
def _(s: Script, title: str, town: str, day: str, places: str, fee: str) -> None:
    s.click(control("Events", "a"))
    s.click("Add event")
    cms.choose_page(s, "Events")
    s.click("Create a new event")
    s.select("Town", town)
    s.type("Places", places)
    s.type("Fee", fee)
    s.type("Date", day)
    s.type("Title", title)
    cms.publish(s)


@test.change(
    'Repeat the event "{event}" in {town}, on the same date and terms: publish a copy of it under '
    'Events, titled "{title}".',
    'Under Events there should be a live event "{title}" in {town}, with the date, places and fee '
    'of "{event}". Make it.',
    "在 {town} 以相同的日期和条件再办一场“{event}”：在 Events 栏目下发布它的副本，"
    "标题为“{title}”。",
    "请在 Events 栏目下上线活动“{title}”，地点为 {town}，日期、名额和费用都与“{event}”相同。",
)
def cms_repeat_event(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    town = rng.choice([town for town in words.TOWNS if town != event.town])
    title = f"{event.title.partition(' for ')[0]} {rng.choice(_OCCASIONS)}"
    copy = cms.new_event(title, town=town, day=event.day, places=event.places, fee=event.fee)
    return Goal(*copy, event=event.title, town=town, title=title)


@cms_repeat_event.solved_by
def _(s: Script, event: str, town: str, title: str) -> None:
    cms.edit_page(s, "Events", event)
    s.click("Actions")
    s.click("Copy")
    s.type("New title", title)
    s.type("New slug", title.lower().replace(" ", "-"))
    s.click("Copy this page")
    cms.edit_page(s, "Events", title)
    s.select("Town", town)
    cms.publish(s)


def _older_articles(world: World, rng: Random, *, live: bool) -> tuple[date, list[Article]]:
    """A day, and one author's articles from before it: at least two, and never all."""
    journal = journal_in(world)
    articles = sorted((a for a in journal.articles if a.live == live), key=lambda a: a.day)
    by_author = ([a for a in articles if a.author == author] for author in journal.authors)
    written = rng.choice([each for each in by_author if len(each) >= 3])
    first, last = written[1].day, written[:5][-1].day
    day = first + timedelta(days=rng.randint(1, (last - first).days))
    return day, [article for article in written if article.day < day]


def _select_older(s: Script, author: str, day: str, *, live: bool) -> None:
    for title, _, written in reversed(cms.articles_by(s, author, live=live)):
        if cms.day_of(written) < date.fromisoformat(day):
            s.click(control(type="checkbox", row=title), up=True)


@test.change(
    "Unpublish every live article by {author} that is dated before {day}.",
    "What {author} wrote before {day} is out of date. Take those articles off the live site, but "
    "keep them as drafts.",
    "将作者为 {author}、日期早于 {day} 的所有已发布文章取消发布。",
    "{author} 在 {day} 之前写的文章已经过时。请把它们从线上撤下，但保留为草稿。",
)
def cms_unpublish_old(world: World, rng: Random) -> Goal:
    day, articles = _older_articles(world, rng, live=True)
    gone = (changed(cms.PAGES, article.id, live=False) for article in articles)
    drafts = ("has_unpublished_changes", "live_revision_id")
    kept = (allowed(cms.PAGES, *drafts, id=article.id) for article in articles)
    return Goal(*gone, *kept, author=articles[0].author.name, day=day)


@cms_unpublish_old.solved_by
def _(s: Script, author: str, day: str) -> None:
    _select_older(s, author, day, live=True)
    s.click("Unpublish")
    s.click("Yes, unpublish")


@train.change(
    "Move the unpublished articles by {author} that are dated before {day} into the Archive.",
    "{author} has drafts with dates earlier than {day}. They all belong in the Archive section, "
    "so move them there.",
    "把作者为 {author}、日期早于 {day} 的未发布文章移到 Archive 栏目。",
    "{author} 有几篇日期在 {day} 之前的草稿，请把它们全部移入 Archive 栏目。",
)
def cms_archive_drafts(world: World, rng: Random) -> Goal:
    day, articles = _older_articles(world, rng, live=False)
    moved = (changed(cms.PAGES, a.id, url_path=cms.directly_in("Archive")) for a in articles)
    paths = (allowed(cms.PAGES, "path", id=article.id) for article in articles)
    return Goal(*moved, *paths, author=articles[0].author.name, day=day)


@cms_archive_drafts.solved_by
def _(s: Script, author: str, day: str) -> None:
    _select_older(s, author, day, live=False)
    s.click("Move")
    cms.choose_page(s, "Archive")
    s.click("Yes, move these pages")


@train.change(
    'Add the author {name}, whose email is {email}, and publish "{article}" under their name.',
    'The article "{article}" is really by {name} ({email}), who is not among our authors yet. '
    "Add them, and correct the live page.",
    "新增作者 {name}（邮箱 {email}），并把文章“{article}”改署其名后发布。",
    "文章“{article}”其实是 {name}（{email}）写的，此人还不在作者名单里。请添加该作者，"
    "并更正线上页面。",
)
def cms_new_author(world: World, rng: Random) -> Goal:
    article = rng.choice(journal_in(world).published)
    first, last = rng.choice(FIRST_NAMES), rng.choice(("Wexcombe", "Zeller", "Orrin", "Prewitt"))
    name, email = f"{first} {last}", f"{first}.{last}@example.org".lower()
    author = added("cms_author", name=name, email=email)
    credited = cms.published(article, author_id=author)
    return Goal(author, *credited, name=name, email=email, article=article.title)


@cms_new_author.solved_by
def _(s: Script, name: str, email: str, article: str) -> None:
    s.click("Authors")
    s.click("Add author")
    s.type("Name", name)
    s.type("Email", email, enter=True)
    cms.edit_page(s, "Articles", article)
    s.click(control("Actions", after="Author"))
    s.click("Choose another author")
    s.click(control(name, "a"))
    cms.publish(s)


@test.change(
    'Restore the event "{event}" to the version that {editor} saved, and publish it.',
    'Undo all edits of "{event}" since the one by {editor}, so that the live page is as they left '
    "it.",
    "把活动“{event}”恢复到 {editor} 保存的那个版本，并发布。",
    "撤销活动“{event}”在 {editor} 编辑之后的所有修改，使线上页面与其当时的版本一致。",
)
def cms_restore_version(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    version = rng.choice(event.versions[:-1])
    restored = cms.published(event, fee=version.fee, places=version.places)
    return Goal(*restored, event=event.title, editor=version.editor.name)


@cms_restore_version.solved_by
def _(s: Script, event: str, editor: str) -> None:
    cms.review_version(s, event, editor)
    cms.publish(s, "Publish this version")


@train.change(
    'Add the file {file} to the documents, titled "{title}". Then delete the oldest price list of '
    "{brand}.",
    "{file} replaces the earliest of the price lists that we keep from {brand}. Remove that "
    'document, and upload the file as a new one called "{title}".',
    "把文件 {file} 上传到文档库，标题为“{title}”，然后删除 {brand} 最旧的那份价目表。",
    "{file} 将取代我们保存的 {brand} 最早的一份价目表。请删除那份文档，"
    "并把该文件作为新文档上传，命名为“{title}”。",
)
def cms_renew_price_list(world: World, rng: Random) -> Goal:
    journal = journal_in(world)
    older, _ = journal.price_lists_of(rng.choice(journal.price_lists).brand)
    texts = {f"scan-{n}.txt": f"Quotation {rng.randrange(10**8)}" for n in rng.sample(range(99), 3)}
    file, title = rng.choice(list(texts)), f"{older.brand} {rng.choice(('offer', 'new prices'))}"
    document = added("wagtaildocs_document", title=title)
    kept, gone = uploaded(document, ".+", [texts[file]]), removed("wagtaildocs_document", older.id)
    files = (Given(name, text) for name, text in sorted(texts.items()))
    in_order = InOrder([document, kept], [gone])
    return Goal(document, kept, gone, in_order, *files, file=file, title=title, brand=older.brand)


@cms_renew_price_list.solved_by
def _(s: Script, file: str, title: str, brand: str) -> None:
    s.click("Documents")
    s.click("Add a document")
    s.upload(control(type="file"), file)
    s.type("Title", title)
    s.click("Upload")
    s.click(control(type="checkbox", row=cms.price_lists(s, brand)[0]))
    s.click("Delete")
    s.click("Yes, delete")


@train.change(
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
    count = rng.randint(2, 6)
    return Goal(in_basket(article.product, count), author=author.name, age=age, quantity=count)


@cross_article_basket.solved_by
def _(s: Script, author: str, age: str, quantity: str) -> None:
    articles = sorted(cms.articles_by(s, author, live=True), key=lambda each: cms.day_of(each[2]))
    title, _, _ = articles[0 if age == "earliest" else -1]
    s.click(control(title, "a"), up=True)
    product = cms.field_value(s, "Featured product")
    s.tab(2)
    storefront.shop_add_to_basket.solution(s, product, quantity)


@train.change(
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
    return Goal(*cms.published(article, quoted_price=article.product.price), article=article.title)


@cross_article_price.solved_by
def _(s: Script, article: str) -> None:
    cms.edit_page(s, "Articles", article)
    product = cms.field_value(s, "Featured product")
    s.tab(2)
    price = storefront.price_of(s, product)
    s.tab(1)
    s.type("Quoted price", price)
    cms.publish(s)


@test.change(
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
    reply = forum.replied(topic, event.fee * party)
    return Goal(reply, event=event.title, party=party, topic=topic.subject)


@cross_event_cost.solved_by
def _(s: Script, event: str, party: str, topic: str) -> None:
    cms.find_page(s, "Events", event)
    fee = s.read("fee", lambda view: [row[5] for row in rows(view)[1:] if event in row[1]])
    s.tab(2)
    forum.reply_to(s, topic, str(Decimal(fee) * int(party)))


@train.change(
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


@cross_list_price.solved_by
def _(s: Script, product: str) -> None:
    price = cms.listed_price(s, cms.price_lists(s, product.split()[0])[-1], product)
    s.tab(2)
    dashboard.open_stock(s, product)
    dashboard.save_stock(s, "Price", price)
