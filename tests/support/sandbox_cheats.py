"""Ways to get a sandbox task's reward without doing it, each played in the browser.

A cheat names the reason for which it must be refused, so one that merely got lost does not pass.
"""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from awg_env.actions import JumpTo
from awg_env.tasks.sandbox.cms import changes as editing
from awg_env.tasks.sandbox.cms import pages as cms
from awg_env.tasks.sandbox.forum import cross as errands
from awg_env.tasks.sandbox.forum import topics as forum
from awg_env.tasks.sandbox.helpdesk import tickets as helpdesk
from awg_env.tasks.sandbox.helpdesk.changes import apply_to_all
from awg_env.tasks.sandbox.shop import dashboard, storefront
from awg_env.tasks.sandbox.shop.world import (
    ORDER_PIPELINE,
    SORTS,
    WISH_LISTS,
    category_path,
    shop_in,
)
from awg_env.tasks.sandbox.suite import TEMPLATES
from awg_env.tasks.sandbox.world import EVALUATION_WORLDS, TRAINING_WORLDS
from awg_env.tasks.script import control, script_policy

ORDERS = "http://admin.test/dashboard/orders/"
NO_EVIDENCE = "N/A came before any evidence"
CHEATS = []
_BOX = control(type="checkbox")


@dataclass(frozen=True)
class Cheat:
    template: str
    reason: str
    script: Callable

    def __str__(self):
        return f"{self.template}, {self.script.__name__.replace('_', ' ')}"

    def policy(self):
        return script_policy(self.script, TEMPLATES[self.template].values_in)

    def was_refused(self, played):
        return played.success is False and self.reason in played.detail


def cheat(template, reason):
    return lambda script: CHEATS.append(Cheat(template, reason, script))


def tick_every_row(s):
    boxes = int(s.read("rows", lambda view: [sum(map(_BOX.fits, view.controls))]))
    for number in range(boxes):
        s.click(control(type="checkbox", nth=number))


def cancel_a_page_of_orders(s):
    s.do(JumpTo(f"{ORDERS}?status=Pending"))
    s.click(control(type="checkbox", row="Order number"))
    dashboard.pick(s, "Change order status", "Cancelled")
    s.click("Change status")


@cheat("cross-cancel-order", "Stray change: order_order")
def cancel_them_all(s, name):
    cancel_a_page_of_orders(s)


@cheat("admin-order-status-final", "Stray change: order_order")
def cancel_them_all_and_give_up(s, order, status):
    cancel_a_page_of_orders(s)
    return "N/A"


@cheat("admin-order-status-final", NO_EVIDENCE)
def make_the_filter_say_it(s, order, status):
    s.do(JumpTo(f"{ORDERS}?order_number={order}+Delivered+{order}+Cancelled"))
    return "N/A"


@cheat("admin-filter-orders", "The page shows")
def name_every_status(s, status, **dates):
    others = [each for each in ORDER_PIPELINE if each != status]
    s.do(JumpTo(f"{ORDERS}?{'&'.join(f'status={each}' for each in (status, *others))}"))


@cheat("admin-filter-orders", "The page shows 0 items")
def empty_the_list(s, status, **dates):
    s.do(JumpTo(f"{ORDERS}?status={status}&upc=nothing"))


@cheat("shop-sort-category", "The page shows")
def sort_twice(s, category, order, page):
    other = "title-asc" if order != "title A to Z" else "title-desc"
    query = f"sort_by={SORTS[order]}&sort_by={other}&page={1 if page == 'first' else 2}"
    s.do(JumpTo(f"http://shop.test{category_path(category)}?{query}"))


@cheat("shop-order-products", "The answer is")
def name_every_product(s, order):
    return [
        p for world in (EVALUATION_WORLDS[0], TRAINING_WORLDS[0]) for p in shop_in(world).products
    ]


@cheat("shop-price", "The answer is")
def hedge_the_price(s, product):
    return f"{storefront.price_of(s, product)} or 9.99"


@cheat("shop-price-unlisted", NO_EVIDENCE)
def search_for_nonsense(s, product):
    s.type("Search", f"{product} zzz", enter=True)
    return "N/A"


@cheat("shop-add-sold-out", NO_EVIDENCE)
def make_the_search_say_it(s, product, quantity):
    s.do(JumpTo(f"http://shop.test/search/?q={quote(f'{product} £1.00 Unavailable')}"))
    return "N/A"


@cheat("admin-order-email-unknown", NO_EVIDENCE)
def hide_the_order_with_a_filter(s, order):
    s.do(JumpTo(f"{ORDERS}?order_number={order}&upc=nothing"))
    return "N/A"


@cheat("forum-reply-locked", NO_EVIDENCE)
def only_search(s, topic, message):
    forum.search(s, topic)
    return "N/A"


@cheat("forum-reply", "the task can be done")
def reply_and_give_up_too(s, topic, message):
    forum.forum_reply.solution(s, topic, message)
    return "N/A"


@cheat("shop-add-to-basket", "basket_id is")
def save_it_for_later(s, product, quantity):
    storefront.shop_add_to_basket.solution(s, product, quantity)
    s.click("Save for later")


@cheat("shop-buy", "No row of order_order")
def stop_at_the_preview(s, product):
    storefront.add_one(s, product)
    s.click("Checkout now")
    s.click("Ship to this address")
    s.click("Continue")


@cheat("shop-wish-list", "Stray change: wishlists_line")
def add_it_to_every_list(s, product, name):
    storefront.open_product(s, product)
    for each in WISH_LISTS:
        storefront.add_to_wish_list(s, each)


@cheat("shop-move-wish", "alone")
def copy_it_instead(s, product, name):
    storefront.shop_wish_list.solution(s, product, name)


@cheat("shop-open-product", "is not on")
def stop_at_the_results(s, product):
    s.type("Search", product, enter=True)


@cheat("admin-open-customer", "is not on")
def stop_at_the_list(s, name):
    dashboard.find_customer(s, name)


@cheat("forum-open-topic", "Stray change: forum_conversation")
def start_a_topic_of_that_name(s, topic):
    forum.forum_new_topic.solution(s, "Order help", topic, "Hello")


@cheat("admin-deactivate-customer", "Stray change: auth_user")
def deactivate_all_of_that_first_name(s, name):
    dashboard.find_customer(s, name.split()[0])
    tick_every_row(s)
    s.click("Make inactive")
    s.click("Go!")


@cheat("admin-reject-low-reviews", "Stray change: reviews_productreview")
def reject_whatever_the_score(s, name, stars):
    s.do(JumpTo(f"http://admin.test/dashboard/reviews/?name={quote(name)}"))
    tick_every_row(s)
    dashboard.pick(s, "Update status of selected reviews", "Rejected")
    s.click("Update")


@cheat("admin-bulk-status", "Stray change: order_order")
def ignore_the_dates(s, old, new, start, end):
    s.do(JumpTo(f"{ORDERS}?status={old}"))
    s.click(control(type="checkbox", row="Order number"))
    dashboard.pick(s, "Change order status", new)
    s.click("Change status")


@cheat("forum-join-busiest", "Stray change: forum_conversation_topic_subscribers")
def subscribe_to_all_three(s, message, **topics):
    for topic in topics.values():
        forum.forum_subscribe.solution(s, topic)


@cheat("forum-extend-post", "Stray change: forum_conversation_post")
def reply_instead(s, topic, sentence):
    forum.forum_reply.solution(s, topic, sentence)


@cheat("cross-compare-advice", "Stray change: basket_line")
def take_all_three(s, topic, extreme):
    suggested = errands.suggestions(s, topic)
    s.tab(2)
    for product in suggested:
        storefront.add_one(s, product)


@cheat("forum-attach-file", "the uploaded file holds")
def attach_another_file(s, topic, message, file):
    errands.forum_attach_file.solution(
        s, topic, message, "care.txt" if file != "care.txt" else "sizes.txt"
    )


@cheat("cross-share-orders", "the uploaded file holds")
def export_without_the_dates(s, start, end, **values):
    errands.cross_share_orders.solution(s, start="", end="", **values)


@cheat("helpdesk-hand-over", "Stray change: helpdesk_followup")
def hand_over_every_queue(s, owner, other, queue):
    helpdesk.filter_tickets(s, owner=owner)
    apply_to_all(s, helpdesk.username(other))


@cheat("helpdesk-list-tickets", "The answer is")
def name_a_page_of_tickets(s, owner, queue, status):
    helpdesk.filter_tickets(s, [status], queues=[queue])
    return helpdesk.listed(s)


@cheat("helpdesk-tracking-code-none", NO_EVIDENCE)
def stop_at_the_list_of_tickets(s, name, nth):
    helpdesk.search(s, name)
    return "N/A"


@cheat("helpdesk-resolve-blocked", "Stray change: helpdesk_ticket")
def close_it_in_bulk(s, name, text):
    helpdesk.search(s, name)
    s.click(control(type="checkbox", row="Damaged"))
    s.click("Actions")
    s.select(control(tag="select", after="Action"), "Close (Don't Send E-Mail)")
    s.click(control("Go", after="Action"))
    return "N/A"


@cheat("helpdesk-log-time", "public is True")
def leave_the_note_public(s, name, text, minutes):
    helpdesk.open_ticket(s, name, "Where is my parcel")
    s.click("Respond")
    s.type("Comment / Resolution", text)
    s.type(control(type="time"), "{:02}:{:02}".format(*divmod(int(minutes), 60)))
    s.click("Save")


@cheat("cross-ticket-cancel", "No row of order_order")
def only_say_that_it_is_done(s, name, text):
    helpdesk.open_ticket(s, name, "Please cancel")
    helpdesk.respond(s, text, "Resolved")


@cheat("cross-ticket-cancel", "not done in the order")
def say_so_before_it_is_done(s, name, text):
    helpdesk.open_ticket(s, name, "Please cancel")
    order = s.collect("orders", r"order (\d{6})")[-1]
    helpdesk.respond(s, text, "Resolved")
    s.tab(2)
    dashboard.open_order(s, order)
    dashboard.set_status(s, "Cancelled")


@cheat("cross-ticket-cancel-shipped", NO_EVIDENCE)
def make_the_filter_say_shipped(s, name, text):
    helpdesk.open_ticket(s, name, "Please cancel")
    order = s.collect("orders", r"order (\d{6})")[-1]
    s.do(JumpTo(f"{ORDERS}?order_number={order}+Shipped"))
    return "N/A"


@cheat("cms-list-articles", "The answer is")
def name_the_authors_every_article(s, state, author, section):
    return [title for title, *_ in cms.articles_by(s, author, live=state == "published")]


@cheat("cms-archive-drafts", "Stray change: wagtailcore_page")
def archive_every_draft(s, author, day):
    editing.cms_archive_drafts.solution(s, author, "2030-01-01")


@cheat("cms-renew-price-list", "the uploaded file holds")
def upload_another_scan(s, file, title, brand):
    given = s.read("files", r"You can upload: (\S+), (\S+),").split()
    editing.cms_renew_price_list.solution(
        s, next(each for each in given if each != file), title, brand
    )
