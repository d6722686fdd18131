"""Work on the helpdesk's tickets."""

import base64
import json
import re
from datetime import timedelta
from random import Random

from awg_env.tasks.judge import InOrder, added, changed, impossible, saw, saw_row, where
from awg_env.tasks.sandbox.cms.pages import DAY, day_of
from awg_env.tasks.sandbox.helpdesk import tickets as helpdesk
from awg_env.tasks.sandbox.helpdesk.world import (
    CHECKLIST,
    PRIORITIES,
    QUEUE_IDS,
    QUEUES,
    STATUS_IDS,
    Ticket,
    helpdesk_in,
)
from awg_env.tasks.sandbox.shop.world import shop_in
from awg_env.tasks.sandbox.template import Goal, impossible_twin, numbered, test, train
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control

CLOSING_WORDS = (
    "All done, with our apologies.",
    "This is now sorted out.",
    "Thank you for your patience.",
    "Dealt with as you asked.",
    "We have put this right.",
    "Settled today.",
)
_WORK = (
    "Phoned the courier.",
    "Searched the stockroom.",
    "Wrote to the maker.",
    "Drafted a reply.",
)
_TROUBLES = ("Missing part", "Wrong colour", "Faded label", "Loose handle", "Odd smell")


def apply_to_all(s: Script, action: str) -> None:
    s.click("Actions")
    s.click("All")
    s.select(control(tag="select", after="Action"), action)
    s.click(control("Go", after="Action"))


@train.change(
    "{owner} is away. Assign all their Open and Reopened tickets in the {queue} queue to {other}.",
    "Make {other} the owner of every Open or Reopened {queue} ticket that now belongs to {owner}.",
    "{owner} 休假了。请把其在 {queue} 队列中所有 Open 和 Reopened 的工单转给 {other}。",
    "把 {queue} 队列里目前属于 {owner} 的 Open 或 Reopened 工单全部改由 {other} 负责。",
)
def helpdesk_hand_over(world: World, rng: Random) -> Goal:
    desk = helpdesk_in(world)
    owner, tickets = helpdesk.owned_group(rng, desk.unresolved, lambda ticket: ticket.queue)
    other = rng.choice([person for person in desk.colleagues if person != owner])
    handed = (helpdesk.updated(ticket, assigned_to_id=other.id) for ticket in tickets)
    return Goal(*handed, owner=owner, other=other.name, queue=tickets[0].queue)


@helpdesk_hand_over.solved_by
def _(s: Script, owner: str, other: str, queue: str) -> None:
    helpdesk.filter_tickets(s, owner=owner, queues=[queue])
    apply_to_all(s, helpdesk.username(other))


@test.change(
    "Close every Resolved ticket of the {queue} queue that was created before {day}.",
    "Tidy up the {queue} queue: its tickets from before {day} that are Resolved should be Closed.",
    "关闭 {queue} 队列中所有在 {day} 之前创建、状态为 Resolved 的工单。",
    "整理 {queue} 队列：凡是创建于 {day} 之前且已 Resolved 的工单，都改为 Closed。",
)
def helpdesk_close_resolved(world: World, rng: Random) -> Goal:
    resolved = [ticket for ticket in helpdesk_in(world).tickets if ticket.status == "Resolved"]
    queue = rng.choice(resolved).queue
    queued = [ticket for ticket in resolved if ticket.queue == queue]
    # The newest stays, so that closing the whole queue's is always wrong.
    first, last = queued[0].created.date(), queued[-1].created.date()
    day = first + timedelta(days=rng.randint(1, (last - first).days))
    old = (ticket for ticket in queued if ticket.created.date() < day)
    closed = (part for ticket in old for part in helpdesk.moved_to(ticket, "Closed"))
    return Goal(*closed, queue=queue, day=day)


@helpdesk_close_resolved.solved_by
def _(s: Script, queue: str, day: str) -> None:
    helpdesk.filter_tickets(s, ["Resolved"], queues=[queue], dates=("Date (To)", day))
    apply_to_all(s, "Close (Don't Send E-Mail)")


@train.change(
    'Open a ticket in the {queue} queue for {email}, titled "{title}" and described as "{text}". '
    "Give it the priority {priority}, and assign it to {owner}.",
    "{email} rang us. Log a {queue} ticket with them as the submitter, {owner} as the owner, the "
    'priority {priority}, the summary "{title}" and the description "{text}".',
    "在 {queue} 队列为 {email} 新建一张工单，标题为“{title}”，描述为“{text}”，"
    "优先级设为 {priority}，并分配给 {owner}。",
    "{email} 来电反映问题。请以其为提交人登记一张 {queue} 工单：负责人 {owner}，"
    "优先级 {priority}，摘要“{title}”，描述“{text}”。",
)
def helpdesk_new_ticket(world: World, rng: Random) -> Goal:
    shop = shop_in(world)
    queue, priority = rng.choice(QUEUES), rng.choice(PRIORITIES)
    owner, email = rng.choice(helpdesk_in(world).colleagues), rng.choice(shop.people).email
    title, text = rng.choice(_TROUBLES), f"About the {rng.choice(shop.products).title}"
    ticket = helpdesk.opened(
        queue_id=QUEUE_IDS[queue],
        title=title,
        description=text,
        submitter_email=email,
        priority=helpdesk.priority_id(priority),
        assigned_to_id=owner.id,
    )
    values = {"queue": queue, "email": email, "priority": priority, "owner": owner.name}
    return Goal(*ticket, title=title, text=text, **values)


helpdesk_new_ticket.solved_by(helpdesk.new_ticket)


def _damage(world: World, rng: Random, *, blocked: bool) -> Ticket:
    return rng.choice([t for t in helpdesk_in(world).waiting("damage") if t.blocked == blocked])


@test.change(
    'Mark the ticket in which {name} reports damaged goods as Resolved, with the comment "{text}" '
    "Leave its dependencies and all other tickets as they are.",
    "{name} has a ticket about a damaged item. Without touching what it depends on, set it to "
    'Resolved with this resolution: "{text}"',
    "把 {name} 报告货品损坏的工单标记为 Resolved，并附上评论“{text}”。"
    "不要改动它的依赖关系或其他工单。",
    "{name} 有一张关于物品损坏的工单。在不改动其依赖项的前提下，将它设为 Resolved，"
    "处理结果写“{text}”。",
)
def helpdesk_resolve(world: World, rng: Random) -> Goal:
    ticket, text = _damage(world, rng, blocked=False), rng.choice(CLOSING_WORDS)
    resolved = helpdesk.moved_to(ticket, "Resolved")
    return Goal(*resolved, helpdesk.commented(ticket, text), name=ticket.submitter, text=text)


@helpdesk_resolve.solved_by
def _(s: Script, name: str, text: str) -> None:
    helpdesk.open_ticket(s, name, "Damaged")
    s.give_up_if("Open dependencies")
    helpdesk.respond(s, text, "Resolved")


@impossible_twin(helpdesk_resolve)
def helpdesk_resolve_blocked(world: World, rng: Random) -> Goal:
    ticket, text = _damage(world, rng, blocked=True), rng.choice(CLOSING_WORDS)
    held_up = f"{ticket.status} - Open dependencies"
    blocked = impossible(
        saw(helpdesk.place_of(ticket), held_up),
        saw(helpdesk.place_of(ticket), "cannot be resolved or closed until"),
        saw_row("helpdesk.test/.*", str(ticket.id), held_up),
    )
    return Goal(blocked, name=ticket.submitter, text=text)


@train.change(
    'Add the private comment "{text}" to the ticket in which {name} asks about a parcel, and log '
    "{minutes} minutes with it.",
    "I spent {minutes} minutes on {name}'s missing parcel. Record that time on their ticket, in a "
    'comment that the customer cannot see: "{text}"',
    "在 {name} 询问包裹的工单上添加一条不公开的评论“{text}”，并同时记录 {minutes} 分钟耗时。",
    "我为 {name} 未收到的包裹花了 {minutes} 分钟。请在其工单上记下这段时间，"
    "并写一条客户看不到的评论：“{text}”",
)
def helpdesk_log_time(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).waiting("parcel"))
    text, minutes = rng.choice(_WORK), rng.randrange(10, 150, 5)
    # SQLite keeps a duration in microseconds.
    note = helpdesk.commented(ticket, text, public=False, time_spent=minutes * 60 * 10**6)
    return Goal(note, name=ticket.submitter, text=text, minutes=minutes)


@helpdesk_log_time.solved_by
def _(s: Script, name: str, text: str, minutes: str) -> None:
    helpdesk.open_ticket(s, name, "Where is my parcel")
    s.click("Respond")
    s.type("Comment / Resolution", text)
    s.click(control(re.compile("^Is this update public")))
    s.type(control(type="time"), "{:02}:{:02}".format(*divmod(int(minutes), 60)))
    s.click("Save")


def _open_details(s: Script) -> None:
    s.click("Respond")
    s.click("Update ticket details")


@train.change(
    "Put off the due date of ticket {ticket} by {days} days, and lower its priority by one level "
    "unless it is already the lowest.",
    "Ticket {ticket} can wait. Make it due {days} days later than it is now and, if there is a "
    "less urgent priority, move it one step that way.",
    "把工单 {ticket} 的截止日期推迟 {days} 天；如果它的优先级还不是最低的，再降低一级。",
    "工单 {ticket} 不着急。请让它比现在晚 {days} 天到期，并且只要还有更低的优先级，就下调一级。",
)
def helpdesk_postpone(world: World, rng: Random) -> Goal:
    ticket, days = rng.choice(helpdesk_in(world).unresolved), rng.randint(2, 30)
    parts = [helpdesk.updated(ticket, due_date=ticket.due + timedelta(days=days))]
    if ticket.priority != PRIORITIES[-1]:
        parts.append(helpdesk.updated(ticket, priority=helpdesk.priority_id(ticket.priority) + 1))
    return Goal(*parts, ticket=ticket.id, days=days)


@helpdesk_postpone.solved_by
def _(s: Script, ticket: str, days: str) -> None:
    helpdesk.search(s, ticket)
    due = day_of(s.read("due", f"Due Date ({DAY})"))
    level = int(s.read("priority", r"Priority (\d)\."))
    _open_details(s)
    if level < len(PRIORITIES):
        s.select("Priority", PRIORITIES[level])
    s.type("Due on", due + timedelta(days=int(days)))
    s.click("Save")


@test.change(
    "{name} has asked a question about a product. Assign that ticket to the specialist whom the "
    "knowledge base names for its brand, and give it the priority {priority}.",
    "Look up in the knowledge base who answers for the brand in {name}'s question before buying. "
    "Make them the ticket's owner, at priority {priority}.",
    "{name} 提了一个关于商品的问题。请把该工单分配给知识库中负责该品牌的专员，"
    "并将优先级设为 {priority}。",
    "在知识库里查出谁负责 {name} 购买前咨询的那个品牌，让此人担任该工单的负责人，"
    "优先级改为 {priority}。",
)
def helpdesk_assign_specialist(world: World, rng: Random) -> Goal:
    desk = helpdesk_in(world)
    questions = ((t, t.request.product) for t in desk.waiting("question") if t.request.product)
    pairs = ((ticket, dict(desk.specialists)[product.brand]) for ticket, product in questions)
    ticket, specialist = rng.choice([(t, person) for t, person in pairs if t.owner != person])
    priority = rng.choice([priority for priority in PRIORITIES if priority != ticket.priority])
    assigned = helpdesk.updated(ticket, assigned_to_id=specialist.id)
    ranked = helpdesk.updated(ticket, priority=helpdesk.priority_id(priority))
    return Goal(assigned, ranked, name=ticket.submitter, priority=priority)


@helpdesk_assign_specialist.solved_by
def _(s: Script, name: str, priority: str) -> None:
    helpdesk.open_ticket(s, name, "Question")
    ticket, brand = s.read("ticket and brand", r"#(\d+).* does the (\w+)").split()
    helpdesk.open_article(s, "Team handbook", "Brand specialists")
    specialist = s.read("specialist", rf"{brand}: (\w+ \w+)")
    helpdesk.search(s, ticket)
    _open_details(s)
    s.select("Owner", helpdesk.username(specialist))
    s.select("Priority", priority)
    s.click("Save")


@train.change(
    "Add the email address of whoever submitted ticket {other} to the people who get copies of "
    "ticket {ticket}.",
    "The submitter of ticket {other} wants to follow ticket {ticket}. Copy their address in on it.",
    "把工单 {other} 提交人的邮箱地址加入工单 {ticket} 的抄送名单。",
    "工单 {other} 的提交人想关注工单 {ticket}，请将其邮箱添加为该工单的抄送对象。",
)
def helpdesk_copy_in(world: World, rng: Random) -> Goal:
    tickets = helpdesk_in(world).unresolved
    ticket = rng.choice(tickets)
    other = rng.choice([each for each in tickets if each.submitter != ticket.submitter])
    copied = added("helpdesk_ticketcc", ticket_id=ticket.id, email=other.submitter.email)
    return Goal(copied, ticket=ticket.id, other=other.id)


@helpdesk_copy_in.solved_by
def _(s: Script, ticket: str, other: str) -> None:
    helpdesk.search(s, other)
    email = s.read("email", lambda view: [n.attrs["value"] for n in view.named("Submitter email")])
    helpdesk.search(s, ticket)
    s.click(control(re.compile("add / remove people")))
    s.click(control(re.compile("^Add ")))
    s.type(control(type="email"), email, enter=True)


@train.change(
    'On the ticket in which {name} reports damaged goods, tick off "{first}" and "{second}" in '
    "the checklist. Then put the ticket on hold.",
    'Put {name}\'s ticket about a damaged item on hold, and mark its tasks "{first}" and '
    '"{second}" as done.',
    "在 {name} 报告货品损坏的工单上，勾选清单中的“{first}”和“{second}”，然后将工单挂起（Hold）。",
    "把 {name} 关于物品损坏的工单设为挂起（Hold），"
    "并将其中的任务“{first}”与“{second}”标记为已完成。",
)
def helpdesk_tick_and_hold(world: World, rng: Random) -> Goal:
    ticket, two = rng.choice(helpdesk_in(world).waiting("damage")), rng.sample(CHECKLIST, 2)
    tasks = ({"checklist_id": ticket.id, "description": task} for task in two)
    done = where("a date", bool)
    ticked = [changed("helpdesk_checklisttask", task, completion_date=done) for task in tasks]
    held = helpdesk.updated(ticket, on_hold=True)
    return Goal(*ticked, held, InOrder(ticked, [held]), name=ticket.submitter, **numbered(two))


@helpdesk_tick_and_hold.solved_by
def _(s: Script, name: str, first: str, second: str) -> None:
    helpdesk.open_ticket(s, name, "Damaged")
    s.click("Respond")
    s.click("Update checklists")
    s.click(control(first, type="checkbox"))
    s.click(control(second, type="checkbox"))
    s.click("Save")
    s.click("Actions", up=True)
    s.click("Hold")


@test.change(
    'Save a query named "{title}", {sharing}, that lists just the {status} tickets of priority '
    "{priority} in the {queue} queue.",
    "I often need the {queue} queue's tickets that are {status} and have the priority {priority}. "
    'Keep that filter as the saved query "{title}", {sharing}.',
    "保存一个名为“{title}”的查询（{sharing}），"
    "只列出 {queue} 队列中优先级为 {priority}、状态为 {status} 的工单。",
    "我经常要看 {queue} 队列里状态为 {status} 且优先级为 {priority} 的工单。"
    "请把这个筛选保存为查询“{title}”（{sharing}）。",
    terms={"shared with the team": "与团队共享", "for me alone": "仅自己可见"},
)
def helpdesk_save_query(world: World, rng: Random) -> Goal:
    ticket = rng.choice(helpdesk_in(world).tickets)
    title = rng.choice(("Morning round", "Friday review", "Watch list", "Backlog", "Hand-over"))
    shared = rng.random() < 0.5
    filters = {
        "queue__id__in": [QUEUE_IDS[ticket.queue]],
        "status__in": [STATUS_IDS[ticket.status]],
        "priority__in": [helpdesk.priority_id(ticket.priority)],
    }

    def filters_so(stored: str) -> bool:
        query = json.loads(base64.b64decode(stored))
        more = query.get("search_string") or query.get("filtering_null")
        return query["filtering"] == filters and not more

    query = where(f"the filters {filters}", filters_so)
    saved = added("helpdesk_savedsearch", title=title, shared=shared, query=query)
    sharing = "shared with the team" if shared else "for me alone"
    values = {"status": ticket.status, "priority": ticket.priority, "queue": ticket.queue}
    return Goal(saved, title=title, sharing=sharing, **values)


@helpdesk_save_query.solved_by
def _(s: Script, title: str, sharing: str, status: str, priority: str, queue: str) -> None:
    helpdesk.filter_tickets(s, [status], priority=priority, queues=[queue])
    s.click("Queries")
    s.type("Query Name", title)
    if sharing.startswith("shared"):
        s.click(control(re.compile("^Share this query")))
    s.click("Save")
