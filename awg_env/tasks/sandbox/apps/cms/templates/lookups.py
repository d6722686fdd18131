"""Questions about the journal."""

from datetime import timedelta
from random import Random

from awg_env.tasks.judge import answer
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.cms.world import SESSIONS, Event, journal_in
from awg_env.tasks.sandbox.apps.shop.world import shop_in
from awg_env.tasks.sandbox.template import Goal, template
from awg_env.tasks.sandbox.world import World


def _events_of_a_town(world: World, rng: Random) -> list[Event]:
    """At least four, soonest first."""
    events = sorted(journal_in(world).events, key=lambda event: event.day)
    by_town = ([event for event in events if event.town == town] for town in words.TOWNS)
    return rng.choice([held for held in by_town if len(held) >= 4])


@template(
    "lookup",
    "train",
    "How many places do the events in {town} offer in all, counting only those on or after {day}?",
    "Add up the places of every event that the journal lists in {town} from {day} onwards.",
    "在 {town} 举办、日期为 {day} 或之后的活动，一共提供多少个名额？",
    "把期刊中 {town} 自 {day} 起（含当天）所有活动的名额加起来，是多少？",
)
def cms_total_places(world: World, rng: Random) -> Goal:
    events = _events_of_a_town(world, rng)
    day = events[0].day + timedelta(days=rng.randint(1, (events[-2].day - events[0].day).days))
    places = sum(event.places for event in events if event.day >= day)
    return Goal(answer(places), town=events[0].town, day=day)


@template(
    "lookup",
    "test",
    "What is the title of the {rank} event in {town} that has at least {places} places?",
    "We are a party of {places}. Of the events in {town} with enough places, which is the {rank}?",
    "在 {town} 举办且名额不少于 {places} 个的活动中，{rank}的一个叫什么？",
    "我们一共 {places} 人。{town} 名额足够的活动里，{rank}的是哪一个？请给出标题。",
    terms={"cheapest": "费用最低", "dearest": "费用最高"},
)
def cms_event_by_fee(world: World, rng: Random) -> Goal:
    events = _events_of_a_town(world, rng)
    sizes = sorted(event.places for event in events)
    places = rng.randint(sizes[1], sizes[-2])
    rank = rng.choice(("cheapest", "dearest"))
    large = (event for event in events if event.places >= places)
    best = (min if rank == "cheapest" else max)(large, key=lambda event: event.fee)
    titles = [event.title for event in journal_in(world).events]
    return Goal(answer(best.title, titles), town=best.town, places=places, rank=rank)


@template(
    "lookup",
    "train",
    "List the titles of all {state} articles by {author} in {section}.",
    "Which articles in the section {section} have {author} as their author and are {state}?",
    "列出 {section} 栏目中作者为 {author} 的所有{state}文章的标题。",
    "{author} 在 {section} 栏目下有哪些{state}的文章？请给出标题。",
    terms={"published": "已发布", "unpublished": "未发布"},
)
def cms_list_articles(world: World, rng: Random) -> Goal:
    articles = journal_in(world).articles
    one = rng.choice(articles)
    like = (one.author, one.section, one.live)
    titles = [each.title for each in articles if (each.author, each.section, each.live) == like]
    return Goal(
        answer(titles, [each.title for each in articles]),
        state="published" if one.live else "unpublished",
        author=one.author.name,
        section=one.section,
    )


@template(
    "lookup",
    "train",
    "Through the form of the {town} open day, how many guests in all were booked for the {session} "
    "session, in bookings of {least} or more guests?",
    "Take the {session} bookings for the {town} open day that are for at least {least} guests. "
    "What is their total number of guests?",
    "在 {town} open day 的报名表中，{session} 场次里人数不少于 {least} 的报名一共有多少位来宾？",
    "查看 {town} open day 表单里 {session} 场次的报名，只算至少 {least} 位来宾的，来宾总数是多少？",
)
def cms_booked_guests(world: World, rng: Random) -> Goal:
    open_day = rng.choice(journal_in(world).open_days)
    session = rng.choice([s for s in SESSIONS if any(b.session == s for b in open_day.bookings)])
    parties = [booking.guests for booking in open_day.bookings if booking.session == session]
    least = rng.randint(1, min(8, max(parties)))
    guests = sum(party for party in parties if party >= least)
    return Goal(answer(guests), town=open_day.town, session=session, least=least)


@template(
    "lookup",
    "test",
    'What fee did the event "{event}" have in the version that {editor} saved?',
    'The fee of "{event}" has changed since {editor} edited that page. What was it then?',
    "在 {editor} 保存的那个版本中，活动“{event}”的费用是多少？",
    "自 {editor} 编辑之后，活动“{event}”的费用已有变动。当时的费用是多少？",
)
def cms_earlier_fee(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    version = rng.choice(event.versions[:-1])
    return Goal(answer(version.fee), event=event.title, editor=version.editor.name)


@template(
    "lookup",
    "train",
    "The old address {path} redirects to an article. Which product does that article feature?",
    "Name the featured product of the article that visitors to {path} are sent on to.",
    "旧地址 {path} 会重定向到一篇文章。那篇文章推荐的是哪件商品？",
    "访问 {path} 的读者会被转到一篇文章，请说出该文推荐商品的名称。",
)
def cms_redirected_product(world: World, rng: Random) -> Goal:
    path, article = rng.choice(journal_in(world).redirects)
    titles = [product.title for product in shop_in(world).products]
    return Goal(answer(article.product.title, titles), path=path)


@template(
    "lookup",
    "train",
    "The documents hold two price lists of the maker of the {product}. How far apart are its "
    "prices in them? Give the amount without a sign.",
    "Compare the {product} in its brand's older and newer price list, among the journal's "
    "documents. What is the higher price minus the lower?",
    "文档库里有 {product} 所属品牌的两份价目表。"
    "该商品在两份表中的价格相差多少？请给出不带正负号的金额。",
    "在期刊的文档中对比 {product} 的品牌新旧两份价目表，较高的价格减去较低的价格是多少？",
)
def cms_price_gap(world: World, rng: Random) -> Goal:
    journal = journal_in(world)
    older, newer = journal.price_lists_of(rng.choice(journal.price_lists).brand)
    product, price = rng.choice(older.prices)
    return Goal(answer(abs(dict(newer.prices)[product] - price)), product=product.title)
