"""An editor's work on the journal."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from awg_env.tasks.judge import (
    added,
    allowed,
    changed,
    impossible,
    removed,
    saw,
)
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.cms.templates.checks import (
    PAGES,
    directly_in,
    new_event,
    published,
)
from awg_env.tasks.sandbox.apps.cms.world import (
    ACTIVITIES,
    FIRST_NAMES,
    Article,
    journal_in,
)
from awg_env.tasks.sandbox.template import Given, Goal, impossible_twin, template, uploaded
from awg_env.tasks.sandbox.world import NOW, World

_OCCASIONS = ("after work", "at dawn", "by the river", "in the barn", "over lunch", "revisited")


@template(
    "change",
    "train",
    'Put off the event "{event}" by {days} days, raise its fee by £{rise}, and publish that.',
    'The event "{event}" will be {days} days later than announced, and cost £{rise} more. Update '
    "its live page.",
    "把活动“{event}”推迟 {days} 天，费用上调 £{rise}，然后发布。",
    "活动“{event}”将比原定晚 {days} 天举行，费用增加 £{rise}。请更新其线上页面。",
)
def cms_postpone_event(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    days, rise = rng.randint(2, 28), rng.randint(1, 9)
    fields = published(event, day=event.day + timedelta(days=days), fee=event.fee + rise)
    return Goal(*fields, event=event.title, days=days, rise=rise)


@impossible_twin(cms_postpone_event)
def cms_postpone_event_locked(world: World, rng: Random) -> Goal:
    event = rng.choice([event for event in journal_in(world).events if event.locked_by])
    locked = saw(f"cms.test/admin/pages/{event.id}/edit/", "was locked by")
    days, rise = rng.randint(2, 28), rng.randint(1, 9)
    return Goal(impossible(locked), event=event.title, days=days, rise=rise)


@template(
    "change",
    "train",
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
    return Goal(*new_event(title, **fields), title=title, **fields)


@template(
    "change",
    "test",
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
    copy = new_event(title, town=town, day=event.day, places=event.places, fee=event.fee)
    return Goal(*copy, event=event.title, town=town, title=title)


def _older_articles(world: World, rng: Random, *, live: bool) -> tuple[date, list[Article]]:
    """A day, and one author's articles from before it: at least two, and never all."""
    journal = journal_in(world)
    articles = sorted((a for a in journal.articles if a.live == live), key=lambda a: a.day)
    by_author = ([a for a in articles if a.author == author] for author in journal.authors)
    written = rng.choice([each for each in by_author if len(each) >= 3])
    first, last = written[1].day, written[:5][-1].day
    day = first + timedelta(days=rng.randint(1, (last - first).days))
    return day, [article for article in written if article.day < day]


@template(
    "change",
    "test",
    "Unpublish every live article by {author} that is dated before {day}.",
    "What {author} wrote before {day} is out of date. Take those articles off the live site, but "
    "keep them as drafts.",
    "将作者为 {author}、日期早于 {day} 的所有已发布文章取消发布。",
    "{author} 在 {day} 之前写的文章已经过时。请把它们从线上撤下，但保留为草稿。",
)
def cms_unpublish_old(world: World, rng: Random) -> Goal:
    day, articles = _older_articles(world, rng, live=True)
    return Goal(
        *(changed(PAGES, article.id, live=False) for article in articles),
        *(allowed(PAGES, "has_unpublished_changes", "live_revision_id", id=a.id) for a in articles),
        author=articles[0].author.name,
        day=day,
    )


@template(
    "change",
    "train",
    "Move the unpublished articles by {author} that are dated before {day} into the Archive.",
    "{author} has drafts with dates earlier than {day}. They all belong in the Archive section, "
    "so move them there.",
    "把作者为 {author}、日期早于 {day} 的未发布文章移到 Archive 栏目。",
    "{author} 有几篇日期在 {day} 之前的草稿，请把它们全部移入 Archive 栏目。",
)
def cms_archive_drafts(world: World, rng: Random) -> Goal:
    day, articles = _older_articles(world, rng, live=False)
    return Goal(
        *(changed(PAGES, article.id, url_path=directly_in("Archive")) for article in articles),
        *(allowed(PAGES, "path", id=article.id) for article in articles),
        author=articles[0].author.name,
        day=day,
    )


@template(
    "change",
    "train",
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
    credited = published(article, author_id=author)
    return Goal(author, *credited, name=name, email=email, article=article.title)


@template(
    "change",
    "test",
    'Restore the event "{event}" to the version that {editor} saved, and publish it.',
    'Undo all edits of "{event}" since the one by {editor}, so that the live page is as they left '
    "it.",
    "把活动“{event}”恢复到 {editor} 保存的那个版本，并发布。",
    "撤销活动“{event}”在 {editor} 编辑之后的所有修改，使线上页面与其当时的版本一致。",
)
def cms_restore_version(world: World, rng: Random) -> Goal:
    event = rng.choice(journal_in(world).unlocked)
    version = rng.choice(event.versions[:-1])
    restored = published(event, fee=version.fee, places=version.places)
    return Goal(*restored, event=event.title, editor=version.editor.name)


@template(
    "change",
    "train",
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
    return Goal(
        document,
        uploaded(document, ".+", [texts[file]]),
        removed("wagtaildocs_document", older.id),
        *(Given(name, text) for name, text in sorted(texts.items())),
        file=file,
        title=title,
        brand=older.brand,
    )
