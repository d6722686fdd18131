"""Tasks that upload a file that the episode was given, or one that it has to download first."""

from random import Random

from awg_env.tasks.judge import Condition, RowCondition, added
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.forum.templates import checks
from awg_env.tasks.sandbox.apps.forum.world import forum_in
from awg_env.tasks.sandbox.apps.shop.templates.checks import new_range, period_with
from awg_env.tasks.sandbox.apps.shop.world import ORDER_PIPELINE, shop_in
from awg_env.tasks.sandbox.template import Given, Goal, template, uploaded
from awg_env.tasks.sandbox.world import World


def _attached(post: RowCondition, pattern: str, expected: list[str]) -> tuple[Condition, Condition]:
    """The post has one attachment, in whose text a pattern finds just these."""
    attachment = added("forum_attachments_attachment", post_id=post)
    return attachment, uploaded(attachment, pattern, expected)


@template(
    "change",
    "train",
    'Create a range called "{name}" with the products whose SKUs are in the file {file}.',
    'The file {file} lists some SKUs. Upload it to a new range named "{name}".',
    "新建一个名为“{name}”的商品范围（range），加入文件 {file} 中各 SKU 对应的商品。",
    "文件 {file} 列出了一些 SKU，请把它上传到一个新的商品范围（range），命名为“{name}”。",
)
def admin_range_from_file(world: World, rng: Random) -> Goal:
    lists = {
        f"list-{n}.csv": rng.sample(shop_in(world).products, 3)
        for n in rng.sample(range(10, 99), 3)
    }
    files = (
        Given(file, "\n".join(p.sku for p in listed)) for file, listed in sorted(lists.items())
    )
    file, name = rng.choice(list(lists)), f"{rng.choice(words.TOWNS)} selection"
    return Goal(*new_range(name, lists[file]), *files, name=name, file=file)


@template(
    "change",
    "train",
    'Reply to the topic "{topic}" with "{message}", and attach the file {file}.',
    'Post the file {file} in the topic "{topic}", in a reply that says "{message}"',
    "在话题“{topic}”下回复“{message}”，并附上文件 {file}。",
    "请把文件 {file} 作为附件发到话题“{topic}”，回帖内容为“{message}”",
)
def forum_attach_file(world: World, rng: Random) -> Goal:
    topic, message = rng.choice(forum_in(world).open_topics()), rng.choice(words.REPLIES)
    texts = {
        f"{kind}.txt": f"Reference {rng.randrange(10**8)}" for kind in ("care", "receipt", "sizes")
    }
    file, post = rng.choice(list(texts)), checks.replied(topic, message)
    files = (Given(name, text) for name, text in texts.items())
    return Goal(
        post, *_attached(post, ".+", [texts[file]]), *files, topic=topic, message=message, file=file
    )


@template(
    "change",
    "test",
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
    dates, orders = period_with(rng, having, range(2, 10), days=25)
    subject, message = rng.choice(("Orders to check", "Order export")), "The list is attached."
    topic, post = checks.started("Order help", subject, message)
    attached = _attached(post, r"(?m)^\d{6}", [order.number for order in orders])
    return Goal(topic, post, *attached, status=status, subject=subject, message=message, **dates)
