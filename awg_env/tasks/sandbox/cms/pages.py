"""The conditions and steps on the journal's pages, and questions about them."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from awg_env.observation.view import PageView
from awg_env.tasks.judge import Condition, Row, answer
from awg_env.tasks.judge.rows import Allowed, Test, added, allowed, changed, where
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.cms.world import SESSIONS, Article, Event, journal_in
from awg_env.tasks.sandbox.shop.world import shop_in
from awg_env.tasks.sandbox.template import Goal, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control, rows

PAGES = "wagtailcore_page"
_REVISIONS = (
    "latest_revision_id", "latest_revision_created_at", "live_revision_id", "last_published_at",
)  # fmt: skip
Parts = tuple[Condition | Allowed, ...]
DAY = r"\d+ [A-Z][a-z]{2} \d{4}"
_EVENT = re.compile(rf"(.+)\|\w+\|({DAY})\|(\d+)\|([\d.]+)\|.*")
_ARTICLE = re.compile(rf"(.+)\|([\w ]+)\|[\w ]+\|({DAY})\|.*")


def published(page: Article | Event, **values: Any) -> tuple[Any, ...]:
    """A live page's fields have these values. Its table changes only when it is published."""
    table = "cms_eventpage" if isinstance(page, Event) else "cms_articlepage"
    fields = (changed(table, {"page_ptr_id": page.id}, **{k: v}) for k, v in values.items())
    # A draft that is left on top shows in `has_unpublished_changes`, which is not among these.
    return (*fields, allowed(PAGES, *_REVISIONS, id=page.id))


def directly_in(section: str) -> Test:
    """The `url_path` of a section's child."""
    parents = ["", "larkfield-journal", section.lower()]
    return where(f"a path in {section}", lambda path: path.split("/")[:-2] == parents)


def leads_to(article: Article) -> Test:
    """A redirect's row names the page, or else gives the page's address."""
    path = "/".join(name.lower().replace(" ", "-") for name in (article.section, article.title))

    def passes(row: Row) -> object:
        if row["redirect_page_id"]:
            return row["redirect_page_id"] == article.id
        return re.fullmatch(rf"http://cms\.test(:80)?/{path}/?([?#].*)?", row["redirect_link"])

    return where(f"the target {article.title}", passes)


def new_event(title: str, **values: Any) -> Parts:
    """A published event in the Events section. An alias would follow its original, so is none."""
    published = {"live": True, "has_unpublished_changes": False, "alias_of_id": None}
    page = added(PAGES, title=title, url_path=directly_in("Events"), **published)
    return page, added("cms_eventpage", page_ptr_id=page, **values)


def day_of(text: str) -> date:
    return datetime.strptime(text, "%d %b %Y").date()


def _table(pattern: re.Pattern[str]) -> Callable[[PageView], list[str]]:
    """The rows of a list of pages that show in full, with a bar between the pattern's groups."""

    def read(view: PageView) -> list[str]:
        texts = ("|".join(row[1:]) for row in rows(view))
        matches = (pattern.fullmatch(re.sub(r" More options for '[^|]*", "", t)) for t in texts)
        return ["|".join(match.groups()) for match in matches if match]

    return read


def field_value(s: Script, label: str) -> str:
    return s.read_field(label.lower(), control(label, typable=True))


def find_page(s: Script, listing: str, title: str) -> None:
    s.click(control(listing, "a"))
    s.type("Search term", title, enter=True)


def edit_page(s: Script, listing: str, title: str) -> None:
    find_page(s, listing, title)
    s.click(control(title, "a"))


def publish(s: Script, button: str = "Publish") -> None:
    s.click(control(tag="button", collapsed="", nth=-1))
    s.click(button)


def choose_page(s: Script, title: str) -> None:
    s.click(control(re.compile("^Choose a page")))
    s.type("Search term", title, enter=True)
    s.click(control(title, "a"))


def _close_filters(s: Script) -> None:
    s.click(control(tag="button", expanded="", after="Search term"))


def articles_by(s: Script, author: str, *, live: bool) -> list[list[str]]:
    """The title, section and date of each."""
    s.click("Articles")
    s.click("Show filters")
    s.click(control("Author", "button"))
    s.select("Author", author)
    s.click("Back")
    s.click(control("Live", "button"))
    s.click(control("Yes" if live else "No", type="radio"))
    _close_filters(s)
    return [article.split("|") for article in s.collect("articles", _table(_ARTICLE))]


def review_version(s: Script, event: str, editor: str) -> None:
    edit_page(s, "Events", event)
    s.click("History")
    s.click(control("Actions", row=editor))
    s.click("Review this version")


def price_lists(s: Script, brand: str) -> list[str]:
    """The names of a brand's files, oldest first."""
    s.click("Documents")
    s.type("Search term", brand, enter=True)
    return sorted(s.collect("price lists", r"\S+-price-list\S+\.txt"))


def listed_price(s: Script, file: str, product: str) -> Decimal:
    s.click(file)
    return Decimal(s.read(f"price in {file}", rf"{product}: ([\d.]+)"))


def _events_of_a_town(world: World, rng: Random) -> list[Event]:
    """At least four, soonest first."""
    events = sorted(journal_in(world).events, key=lambda event: event.day)
    by_town = ([event for event in events if event.town == town] for town in words.TOWNS)
    return rng.choice([held for held in by_town if len(held) >= 4])


def _events_in(s: Script, town: str) -> list[list[str]]:
    """The title, date, places and fee of each."""
    s.click(control("Events", "a"))
    s.click("Show filters")
    s.click(control("Town", "button"))
    s.click(control(town, type="radio"))
    _close_filters(s)
    return [event.split("|") for event in s.collect("events", _table(_EVENT))]


@train.lookup(
    "How many places do the events in {town} offer in all, counting only those on or after {day}?",
    "Add up the places of every event that the journal lists in {town} from {day} onwards.",
    "在 {town} 举办、日期为 {day} 或之后的活动，一共提供多少个名额？",
    "把期刊中 {town} 自 {day} 起（含当天）所有活动的名额加起来，是多少？",
)
def cms_total_places(world: World, rng: Random) -> Goal:
    events = _events_of_a_town(world, rng)
    day = events[0].day + timedelta(days=rng.randint(1, (events[-2].day - events[0].day).days))
    places = sum(event.places for event in events if event.day >= day)
    return Goal(answer(places, unit="places?|个?名额"), town=events[0].town, day=day)


@cms_total_places.solved_by
def _(s: Script, town: str, day: str) -> int:
    first = date.fromisoformat(day)
    return sum(int(places) for _, held, places, _ in _events_in(s, town) if day_of(held) >= first)


@test.lookup(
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


@cms_event_by_fee.solved_by
def _(s: Script, town: str, places: str, rank: str) -> str:
    large = (event for event in _events_in(s, town) if int(event[2]) >= int(places))
    return (min if rank == "cheapest" else max)(large, key=lambda event: Decimal(event[3]))[0]


@train.lookup(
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
    listed = answer(titles, [each.title for each in articles])
    state = "published" if one.live else "unpublished"
    return Goal(listed, state=state, author=one.author.name, section=one.section)


@cms_list_articles.solved_by
def _(s: Script, state: str, author: str, section: str) -> list[str]:
    articles = articles_by(s, author, live=state == "published")
    return [title for title, parent, _ in articles if parent == section]


@train.lookup(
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
    guests = answer(sum(n for n in parties if n >= least), unit="guests?|people|[位名人]")
    return Goal(guests, town=open_day.town, session=session, least=least)


@cms_booked_guests.solved_by
def _(s: Script, town: str, session: str, least: str) -> int:
    s.click("Forms")
    s.click(f"{town} open day")
    bookings = s.collect("bookings", rf"(\w+ \w+) {session} (\d+)", more="Next")
    parties = (int(booking.split()[-1]) for booking in bookings)
    return sum(party for party in parties if party >= int(least))


@test.lookup(
    'What fee did the event "{event}" have in the version that {editor} saved?',
    'The fee of "{event}" has changed since {editor} edited that page. What was it then?',
    "在 {editor} 保存的那个版本中，活动“{event}”的费用是多少？",
    "自 {editor} 编辑之后，活动“{event}”的费用已有变动。当时的费用是多少？",
)
def cms_earlier_fee(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    version = rng.choice(event.versions[:-1])
    return Goal(answer(version.fee, unit="pounds"), event=event.title, editor=version.editor.name)


@cms_earlier_fee.solved_by
def _(s: Script, event: str, editor: str) -> str:
    review_version(s, event, editor)
    return field_value(s, "Fee")


@train.lookup(
    "The old address {path} redirects to an article. Which product does that article feature?",
    "Name the featured product of the article that visitors to {path} are sent on to.",
    "旧地址 {path} 会重定向到一篇文章。那篇文章推荐的是哪件商品？",
    "访问 {path} 的读者会被转到一篇文章，请说出该文推荐商品的名称。",
)
def cms_redirected_product(world: World, rng: Random) -> Goal:
    path, article = rng.choice(journal_in(world).redirects)
    return Goal(answer(article.product, among=shop_in(world).products), path=path)


@cms_redirected_product.solved_by
def _(s: Script, path: str) -> str:
    s.click("Settings")
    s.click("Redirects")
    s.type("Search term", path, enter=True)
    s.click(control(tag="a", row=path, nth=1))
    return field_value(s, "Featured product")


@train.lookup(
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
    return Goal(answer(abs(dict(newer.prices)[product] - price), unit="pounds"), product=product)


@cms_price_gap.solved_by
def _(s: Script, product: str) -> Decimal:
    older, newer = (listed_price(s, file, product) for file in price_lists(s, product.split()[0]))
    return abs(newer - older)
