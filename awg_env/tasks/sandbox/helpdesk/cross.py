"""Tickets that are dealt with on other sites. Each site opens in a tab."""

from datetime import timedelta
from decimal import Decimal
from random import Random

from awg_env.tasks.judge import InOrder, added, answer, changed, figure
from awg_env.tasks.sandbox.cms import pages as cms
from awg_env.tasks.sandbox.cms.pages import DAY, day_of
from awg_env.tasks.sandbox.cms.world import journal_in
from awg_env.tasks.sandbox.forum import cross as errands
from awg_env.tasks.sandbox.forum.world import forum_in
from awg_env.tasks.sandbox.helpdesk import tickets as helpdesk
from awg_env.tasks.sandbox.helpdesk.changes import CLOSING_WORDS
from awg_env.tasks.sandbox.helpdesk.tickets import PRODUCT
from awg_env.tasks.sandbox.helpdesk.world import PRIORITIES, QUEUE_IDS, Ticket, helpdesk_in
from awg_env.tasks.sandbox.shop import dashboard, storefront
from awg_env.tasks.sandbox.shop.checks import has_status, status_seen
from awg_env.tasks.sandbox.shop.world import Order, shop_in
from awg_env.tasks.sandbox.template import Goal, impossible_twin, test, train, uploaded
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control, rows


def _cancellation(world: World, rng: Random, *, shipped: bool) -> tuple[Ticket, Order]:
    asked = ((ticket, ticket.request.order) for ticket in helpdesk_in(world).waiting("cancel"))
    return rng.choice([(t, o) for t, o in asked if o and (o.status == "Shipped") == shipped])


@train.change(
    "{name} asked the helpdesk to cancel an order. Cancel it in the dashboard, and only then mark "
    'the ticket as Resolved, with the comment "{text}"',
    "Read the whole of {name}'s ticket about a cancellation, and cancel the order that is meant. "
    'Once that has worked, resolve the ticket with "{text}"',
    "{name} 请客服取消一笔订单。请在后台取消该订单，成功之后再把工单标记为 Resolved，"
    "并评论“{text}”。",
    "通读 {name} 关于取消订单的工单，取消其所指的订单。取消成功后，"
    "以“{text}”作为处理结果将工单设为 Resolved。",
    sites=("helpdesk", "admin"),
)
def cross_ticket_cancel(world: World, rng: Random) -> Goal:
    (ticket, order), text = _cancellation(world, rng, shipped=False), rng.choice(CLOSING_WORDS)
    cancelled, told = has_status(order, "Cancelled"), helpdesk.commented(ticket, text)
    resolved, *rest = helpdesk.moved_to(ticket, "Resolved")
    in_order = InOrder([cancelled], [resolved, told])
    return Goal(cancelled, resolved, told, *rest, in_order, name=ticket.submitter, text=text)


@cross_ticket_cancel.solved_by
def _(s: Script, name: str, text: str) -> None:
    helpdesk.open_ticket(s, name, "Please cancel")
    order = s.collect("orders named", r"order (\d{6})")[-1]
    s.tab(2)
    dashboard.open_order(s, order)
    s.give_up_if(lambda view: any("Shipped" in row for row in rows(view)))
    dashboard.set_status(s, "Cancelled")
    s.tab(1)
    helpdesk.respond(s, text, "Resolved")


@impossible_twin(cross_ticket_cancel)
def cross_ticket_cancel_shipped(world: World, rng: Random) -> Goal:
    (ticket, order), text = _cancellation(world, rng, shipped=True), rng.choice(CLOSING_WORDS)
    return Goal(status_seen(order), name=ticket.submitter, text=text)


def _read_damage(s: Script) -> tuple[str, int, str]:
    """The order, the number that broke and the product, on a ticket's page."""
    report = s.read("order and broken items", rf"In order (\d+), (\d+) of the ({PRODUCT})")
    order, broken, product = report.split(maxsplit=2)
    return order, int(broken), product


@test.change(
    "{name} has told the helpdesk that goods arrived broken. Work out from the order what they "
    "paid for the broken items, and reply publicly on the ticket with that amount alone.",
    "We refund what was paid for each item that broke. Answer {name}'s ticket about damage with a "
    "public comment that holds nothing but the sum due.",
    "{name} 向客服反映货品到手时已损坏。请根据订单算出损坏的那几件一共付了多少钱，"
    "并在工单上公开回复，内容只写这个金额。",
    "损坏的商品按实付价逐件退款。请在 {name} 的损坏工单上发一条公开评论，只写应退的总金额。",
    sites=("helpdesk", "admin"),
)
def cross_ticket_refund(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).waiting("damage"))
    assert ticket.request.product is not None
    refund = ticket.request.product.price * ticket.request.quantity
    told = helpdesk.commented(ticket, figure(refund, "pounds"), public=True)
    return Goal(told, name=ticket.submitter)


@cross_ticket_refund.solved_by
def _(s: Script, name: str) -> None:
    helpdesk.open_ticket(s, name, "Damaged")
    order, broken, product = _read_damage(s)
    s.tab(2)
    dashboard.open_order(s, order)
    line = s.read("number and total", rf"(\d+) {product} [^£]*£[\d.,]+ £([\d.,]+)")
    number, total = line.replace(",", "").split()
    s.tab(1)
    helpdesk.respond(s, Decimal(total) / int(number) * broken)


@train.change(
    "{name} asked the helpdesk what a product weighs. Find that out in the shop, reply publicly "
    "with the number of grams alone, and set the ticket to {status}.",
    "Answer {name}'s question before buying with a public comment of just the weight in grams that "
    "the shop lists. The ticket should end up {status}.",
    "{name} 向客服询问某件商品的重量。请到商店查明，公开回复时只写克数，并把工单设为 {status}。",
    "用一条公开评论回答 {name} 购买前的提问，内容只写商店标明的重量（克），工单最终应为 {status}。",
    sites=("helpdesk", "shop"),
)
def cross_ticket_weight(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).waiting("question"))
    status = rng.choice(("Resolved", "Closed"))
    assert ticket.request.product is not None
    told = helpdesk.commented(ticket, figure(ticket.request.product.grams, "grams"), public=True)
    moved, *rest = helpdesk.moved_to(ticket, status)
    in_order = InOrder([told], [moved])
    return Goal(told, moved, *rest, in_order, name=ticket.submitter, status=status)


@cross_ticket_weight.solved_by
def _(s: Script, name: str, status: str) -> None:
    helpdesk.open_ticket(s, name, "Question")
    product = s.read("product", f"does the ({PRODUCT}) weigh")
    s.tab(2)
    grams = storefront.grams_of(s, product)
    s.tab(1)
    helpdesk.respond(s, grams, status)


@test.change(
    "Delivery note {note} is attached to a ticket. Add all the units of the {product} that it "
    "lists to that product's number in stock.",
    "The {product} has come in with delivery note {note}, which the helpdesk has as a file. Raise "
    "its stock in the dashboard by the total that was delivered.",
    "送货单 {note} 附在一张工单里。请把单上 {product} 的全部件数加到该商品的库存数量上。",
    "{product} 已随送货单 {note} 到货，送货单文件在客服系统中。请在后台按到货总数增加它的库存。",
    sites=("helpdesk", "admin"),
)
def cross_ticket_restock(world: World, rng: Random) -> Goal:
    request = rng.choice(helpdesk_in(world).waiting("delivery")).request
    product, _ = rng.choice(request.delivered)
    stock = product.stock + request.units_of(product)
    restocked = changed("partner_stockrecord", {"product_id": product.id}, num_in_stock=stock)
    return Goal(restocked, note=request.reference, product=product.title)


@cross_ticket_restock.solved_by
def _(s: Script, note: str, product: str) -> None:
    units = helpdesk.units_delivered(s, note, product)
    s.tab(2)
    dashboard.raise_stock(s, product, "Num in stock", "in stock", by=units)


@train.change(
    "{name} told the helpdesk that an event's page is wrong. Publish the page with the number of "
    "places that they gave last, and set the ticket to {status} with no comment.",
    "Correct the live event page that {name}'s ticket complains of, going by their final count. "
    "Then mark the ticket {status}, without writing anything.",
    "{name} 告诉客服某个活动页面有误。请按其最后给出的名额数更正并发布该页面，"
    "再把工单设为 {status}，不要留言。",
    "按 {name} 最终清点的数字，更正其工单所指的线上活动页面。然后将工单标记为 {status}，"
    "不写任何评论。",
    sites=("helpdesk", "cms"),
)
def cross_ticket_event(world: World, rng: Random) -> Goal:
    reports = ((ticket, ticket.request.event) for ticket in helpdesk_in(world).waiting("event"))
    ticket, event = rng.choice([(t, e) for t, e in reports if e and not e.locked_by])
    status = rng.choice(("Resolved", "Closed"))
    corrected, revised = cms.published(event, places=ticket.request.quantity)
    moved, *rest = helpdesk.moved_to(ticket, status)
    in_order = InOrder([corrected], [moved])
    return Goal(corrected, revised, moved, *rest, in_order, name=ticket.submitter, status=status)


@cross_ticket_event.solved_by
def _(s: Script, name: str, status: str) -> None:
    helpdesk.open_ticket(s, name, "Wrong details")
    event = s.read("event", r"wrong about ([\w ]+):")
    places = s.collect("places", r"has (\d+) places")[-1]
    s.tab(2)
    cms.edit_page(s, "Events", event)
    s.type("Places", places)
    cms.publish(s)
    s.tab(1)
    helpdesk.respond(s, status=status)


@test.change(
    "{name} reported a broken link to the helpdesk. In the journal, add a {duration} redirect from "
    "that address to the page that it used to open.",
    "Mend the bookmark in {name}'s ticket with a {duration} redirect to the right page of the "
    "journal. Leave the ticket as it is.",
    "{name} 向客服报告了一个失效链接。请在期刊中添加一条{duration}重定向，"
    "从该地址指向它原先打开的页面。",
    "用一条{duration}重定向修复 {name} 工单里的书签，使它指向期刊中正确的页面。工单本身不要改动。",
    sites=("helpdesk", "cms"),
    terms={"permanent": "永久", "temporary": "临时"},
)
def cross_ticket_redirect(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).waiting("link"))
    duration = rng.choice(("permanent", "temporary"))
    assert ticket.request.article is not None
    columns = {"old_path": ticket.request.reference, "is_permanent": duration == "permanent"}
    redirect = added("wagtailredirects_redirect", cms.leads_to(ticket.request.article), **columns)
    return Goal(redirect, name=ticket.submitter, duration=duration)


@cross_ticket_redirect.solved_by
def _(s: Script, name: str, duration: str) -> None:
    helpdesk.open_ticket(s, name, "Broken link")
    path, article = s.read("path", r"bookmark (\S+)"), s.read("article", r"the article ([\w ]+)\.")
    s.tab(2)
    s.click("Settings")
    s.click("Redirects")
    s.click("Add redirect")
    s.type("Redirect from", path)
    if duration == "temporary":
        s.click("Permanent")
    cms.choose_page(s, article)
    s.click("Create")


@train.lookup(
    "Ticket {ticket} is about a damaged product. The knowledge base gives a return period for its "
    "category. What date is that many days after the day of the order?",
    "Add the days that the knowledge base allows for returns in the category of the item in ticket "
    "{ticket} to the date on which it was ordered. Which date is that?",
    "工单 {ticket} 涉及一件损坏的商品。知识库规定了该商品类别的退货期，"
    "从下单当天起算（下单日期加上天数）。退货期到哪一天为止？",
    "把知识库中工单 {ticket} 所涉商品类别的退货天数，加到它的下单日期上，得到的是哪一天？",
    sites=("helpdesk", "admin", "shop"),
)
def cross_return_deadline(world: World, rng: Random) -> Goal:
    desk = helpdesk_in(world)
    ticket = rng.choice([ticket for ticket in desk.tickets if ticket.request.kind == "damage"])
    order, product = ticket.request.order, ticket.request.product
    assert order is not None and product is not None
    days = dict(desk.return_days)[product.category]
    return Goal(answer(order.placed.date() + timedelta(days=days)), ticket=ticket.id)


@cross_return_deadline.solved_by
def _(s: Script, ticket: str) -> object:
    helpdesk.search(s, ticket)
    order, _, product = _read_damage(s)
    s.tab(2)
    dashboard.open_order(s, order)
    placed = day_of(s.read("ordered", DAY))
    s.tab(3)
    storefront.open_product(s, product)
    category = s.read("category", rf"(\w+) {product}")
    s.tab(1)
    helpdesk.open_article(s, "Customer policies", "Return periods")
    return placed + timedelta(days=int(s.read("days", rf"{category}: (\d+) days")))


@test.lookup(
    "Which Open or Reopened tickets has the customer who placed order {order} submitted to the "
    "helpdesk? Give their numbers.",
    "Find out who placed order {order}, and list the numbers of all that person's tickets that "
    "are still Open or Reopened.",
    "下了订单 {order} 的那位顾客，在客服系统里有哪些状态为 Open 或 Reopened 的工单？请给出编号。",
    "查出订单 {order} 是谁下的，并列出此人所有仍为 Open 或 Reopened 的工单编号。",
    sites=("admin", "helpdesk"),
)
def cross_customer_tickets(world: World, rng: Random) -> Goal:
    tickets = helpdesk_in(world).unresolved
    submitters = {ticket.submitter for ticket in tickets}
    order = rng.choice([order for order in shop_in(world).orders if order.customer in submitters])
    numbers = [ticket.id for ticket in tickets if ticket.submitter == order.customer]
    return Goal(answer(numbers), order=order.number)


@cross_customer_tickets.solved_by
def _(s: Script, order: str) -> list[str]:
    email = dashboard.admin_order_email.solution(s, order)
    s.tab(2)
    helpdesk.search(s, email)
    return s.collect("tickets", r"(\d{4})\. [^@]*? (?:Open|Reopened) ", until="Showing")


@train.change(
    '{name} asked in the forum to cancel an order. Open a ticket titled "Forum request" in the '
    "Orders queue, at priority {priority}. Its description is the order's number alone, and its "
    "submitter the email address that the dashboard has for them.",
    "Pass {name}'s cancellation request from the forum on to the helpdesk: queue Orders, summary "
    '"Forum request", priority {priority}, just the order number as the description, and the '
    "customer's email address as the submitter.",
    "{name} 在论坛要求取消订单。"
    "请在 Orders 队列新建标题为“Forum request”、优先级为 {priority} 的工单："
    "描述只写订单号，提交人填后台记录的该顾客邮箱。",
    "把 {name} 在论坛的取消申请转给客服：队列 Orders，摘要“Forum request”，优先级 {priority}，"
    "描述只写订单号，提交人为该顾客的邮箱地址。",
    sites=("forum", "admin", "helpdesk"),
)
def cross_forum_ticket(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("cancellation"))
    priority = rng.choice(PRIORITIES)
    assert topic.order is not None
    ticket = helpdesk.opened(
        queue_id=QUEUE_IDS["Orders"],
        title="Forum request",
        description=figure(int(topic.order.number)),
        submitter_email=topic.author.email,
        priority=helpdesk.priority_id(priority),
    )
    return Goal(*ticket, name=topic.author.name, priority=priority)


@cross_forum_ticket.solved_by
def _(s: Script, name: str, priority: str) -> None:
    order = errands.order_to_cancel(s, name)
    s.tab(2)
    email = dashboard.admin_order_email.solution(s, order)
    s.tab(3)
    helpdesk.new_ticket(s, "Orders", "Forum request", order, priority, email)


@train.change(
    "{name} has asked a question about a product. Download the newest price list of its brand from "
    'the journal\'s documents, and attach it to a comment "{text}" on their ticket.',
    'Answer {name}\'s question before buying with the comment "{text}" and, attached to it, the '
    "file of the latest price list that the journal has for that product's brand.",
    "{name} 提了一个关于商品的问题。请从期刊的文档库下载该品牌最新的价目表，"
    "作为附件随评论“{text}”发到其工单上。",
    "用评论“{text}”回复 {name} 购买前的提问，并在这条评论里附上期刊中该商品品牌最新的价目表文件。",
    sites=("helpdesk", "cms"),
)
def cross_ticket_price_list(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).waiting("question"))
    assert ticket.request.product is not None
    _, newer = journal_in(world).price_lists_of(ticket.request.product.brand)
    text = rng.choice(("This may help meanwhile.", "Here is the maker's list.", "See the file."))
    comment = helpdesk.commented(ticket, text)
    attachment = added("helpdesk_followupattachment", followup_id=comment)
    sent = uploaded(attachment, "Recommended prices.*", newer.text.splitlines()[:1])
    return Goal(comment, attachment, sent, name=ticket.submitter, text=text)


@cross_ticket_price_list.solved_by
def _(s: Script, name: str, text: str) -> None:
    helpdesk.open_ticket(s, name, "Question")
    brand = s.read("brand", r"does the (\w+)")
    s.tab(2)
    file = cms.price_lists(s, brand)[-1]
    s.click(file)
    s.tab(1)
    s.click("Respond")
    s.type("Comment / Resolution", text)
    s.click("Attach File(s)")
    s.upload(control(type="file"), file)
    s.click("Save")
