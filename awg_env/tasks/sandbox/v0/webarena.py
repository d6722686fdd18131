"""v0's tasks as checks in WebArena's format, for `definition()`.

Episodes are not judged by these: they read a few pages, and miss any change elsewhere.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from awg_env.tasks.judge import Answer
from awg_env.tasks.sandbox.apps.forum.world import BOARD_IDS, Topic, forum_in
from awg_env.tasks.sandbox.apps.shop.world import (
    CUSTOMER,
    SORTS,
    WISH_LISTS,
    Line,
    Order,
    Person,
    Product,
    category_path,
    shop_in,
)
from awg_env.tasks.sandbox.template import Goal, Template
from awg_env.tasks.sandbox.world import V0_WORLD

Checks = dict[str, Any]

_MY_POSTS = f"__FORUM__/member/profile/{CUSTOMER.id}/posts/"
_NEWEST = ".member-posts .post:first-child"


def webarena_checks(template: Template, goal: Goal) -> Checks:
    """The `eval` object of a task."""
    if template.name in _CHECKS:
        return _CHECKS[template.name](**goal.values)
    (condition,) = goal.conditions
    expected = condition.expected if isinstance(condition, Answer) else "N/A"
    many = isinstance(expected, tuple)
    references = {"must_include": list(expected)} if many else {"exact_match": str(expected)}
    return {"eval_types": ["string_match"], "reference_answers": references}


@dataclass(frozen=True)
class _Shows:
    """The elements that a selector finds must have exactly these values, in this order."""

    selector: str
    values: Iterable[object]
    read: str = "e.textContent"
    """The value of the element `e`, as JavaScript."""

    def target(self, url: str) -> dict[str, Any]:
        locator = (
            f"[...document.querySelectorAll({json.dumps(self.selector)})]"
            rf".map(e => `(${{String({self.read}).replace(/\s+/g, ' ').trim()}})`).join('')"
        )
        expected = "".join(f"({value})" for value in self.values)
        return {"url": url, "locator": locator, "required_contents": {"exact_match": expected}}


def _page(url: str, first: _Shows, *others: _Shows) -> Checks:
    targets = [first.target(url), *(other.target("last") for other in others)]
    return {"eval_types": ["program_html"], "program_html": targets}


def _arrived_at(url: str) -> Checks:
    path = re.sub(r"^__[A-Z]+__|\?.*", "", url.replace("__ADMIN__", "/dashboard"))
    exact = {
        "url": "last",
        "locator": "document.location.pathname",
        "required_contents": {"exact_match": path},
    }
    return {
        "eval_types": ["url_match", "program_html"],
        "reference_url": url,
        "program_html": [exact],
    }


def _basket(product: Product | None, quantity: int = 1, *also: _Shows) -> Checks:
    return _page(
        "__SHOP__/basket/",
        _Shows("#basket_formset h3", [product]),
        _Shows("#basket_formset [name$=quantity]", [quantity], "e.value"),
        *also,
    )


def _reordered(order: Order) -> Checks:
    def quantity(line: Line) -> _Shows:
        row = f'#basket_formset .row:has(h3 a[href$="_{line.product.id}/"])'
        return _Shows(f"{row} [name$=quantity]", [line.quantity], "e.value")

    count = _Shows("[name=form-TOTAL_FORMS]", [len(order.lines)], "e.value")
    return _page("__SHOP__/basket/", count, *map(quantity, order.lines))


def _reviewed(product: Product, title: str, text: str, stars: int) -> Checks:
    mine = f'article.review:has(a[href$="/reviews/{len(shop_in(V0_WORLD).reviews) + 1}/"])'
    rating = f"star-rating {('One', 'Two', 'Three', 'Four', 'Five')[stars - 1]}"
    return _page(
        f"__SHOP__{product.path}reviews/",
        _Shows(f"{mine} h3, {mine} header + p", [title, text]),
        _Shows(f"{mine} h3", [rating], "e.className"),
    )


def _address(name: object, street: str, town: str, postcode: str) -> str:
    return f"{name} {street} {town} {postcode} United Kingdom"


_HOME = _address(CUSTOMER, **vars(CUSTOMER.address))


def _bought(product: Product) -> Checks:
    number = int(shop_in(V0_WORLD).orders[-1].number) + 1
    line = "tr:has(form[id^=line_form])"
    listed = _page("__SHOP__/accounts/orders/", _Shows(".page tr:nth-child(2) td > a", [number]))
    listed["program_html"] += _page(
        f"__SHOP__/accounts/orders/{number}/",
        _Shows(f"{line} p > a, {line} td:nth-child(2)", [product, 1]),
        _Shows(".page table:last-of-type td:first-child", [_HOME]),
    )["program_html"]
    return listed


def _status(order: Order | None, status: str) -> Checks:
    cell = ".page-content > table:nth-of-type(2) td:nth-child(4)"
    return _page(f"__ADMIN__/orders/{order}/", _Shows(cell, [status]))


def _product_form(product: Product, price: Decimal, *also: _Shows) -> Checks:
    fields = "#id_title, #id_stockrecords-0-num_in_stock, #id_stockrecords-0-price"
    shown = _Shows(fields, [product, product.stock, price], "e.value")
    return _page(f"__ADMIN__/catalogue/products/{product.id}/", shown, *also)


def _rejected(name: Person, product: Product) -> Checks:
    ids = [r.id for r in shop_in(V0_WORLD).reviews if (r.author, r.product) == (name, product)]
    return _page("__ADMIN__/reviews/?status=2", _Shows("[name=selected_review]", ids, "e.value"))


def _topic_path(board: str, subject: str, number: int) -> str:
    slugs = [re.sub(r"[^\w ]", "", text).lower().replace(" ", "-") for text in (board, subject)]
    return f"/forum/{slugs[0]}-{BOARD_IDS[board]}/topic/{slugs[1]}-{number}/"


def _path(topic: Topic) -> str:
    return _topic_path(topic.board, topic.subject, topic.id)


def _my_topics() -> list[Topic]:
    return [topic for topic in reversed(forum_in(V0_WORLD).topics) if topic.author == CUSTOMER]


def _posted(path: str, message: object) -> Checks:
    return _page(
        _MY_POSTS,
        _Shows(f"{_NEWEST} .subject a", [path], "e.pathname"),
        _Shows(f"{_NEWEST} .post-content", [message]),
        _Shows(f"{_NEWEST} .posts-count", [f"Posts: {len(_my_topics()) + 1}"]),
    )


def _voted(topic: Topic, option: str) -> Checks:
    votes = [*(choice for _, choice in topic.votes), topic.options.index(option)]
    # The page gives percentages, which are turned back into counts.
    count = f"Math.round(e.ariaValueNow * {len(votes)} / 100)"
    bars = _Shows(".progress-bar", [votes.count(n) for n in range(len(topic.options))], count)
    return _page(f"__FORUM__{_path(topic)}?view_results=true", bars)


def _voucher_used(product: Product, sale: str) -> Checks:
    number = [voucher.sale for voucher in shop_in(V0_WORLD).vouchers].index(sale) + 1
    removal = f"__SHOP__/basket/vouchers/{number}/remove/"
    applied = _Shows('#basket_totals form[action$="/remove/"]', [removal], "e.action")
    return _basket(product, 1, applied)


def _cancelled(name: Person) -> Checks:
    (topic,) = (t for t in forum_in(V0_WORLD).open_topics("cancellation") if t.author == name)
    return _status(topic.order, "Cancelled")


_CHECKS: dict[str, Callable[..., Checks]] = {
    "shop-open-product": lambda product: _arrived_at(f"__SHOP__{product.path}"),
    "shop-sort-category": lambda category, order: _arrived_at(
        f"__SHOP__{category_path(category)}?sort_by={SORTS[order]}"
    ),
    "shop-add-to-basket": _basket,
    "shop-reorder": _reordered,
    "shop-wish-list": lambda product, name: _page(
        f"__SHOP__/accounts/wishlists/{WISH_LISTS[name]}/",
        _Shows(".page td:nth-child(2) > a", [product]),
    ),
    "shop-review": _reviewed,
    "shop-add-address": lambda **new: _page(
        "__SHOP__/accounts/addresses/", _Shows("address", [_HOME, _address(**new)])
    ),
    "shop-buy": _bought,
    "admin-open-customer": lambda name: _arrived_at(f"__ADMIN__/users/{name.id}/"),
    "admin-filter-orders": lambda status: _arrived_at(f"__ADMIN__/orders/?status={status}"),
    "admin-order-status": _status,
    "admin-order-note": lambda order, note: _page(
        f"__ADMIN__/orders/{order}/", _Shows("#notes tr:has(form) td:nth-child(4)", [note])
    ),
    "admin-raise-price": lambda product, amount: _product_form(product, product.price + amount),
    "admin-description": lambda product, text: _product_form(
        product,
        product.price,
        _Shows("#id_description", [text], "e.defaultValue.replace(/<[^>]*>/g, '')"),
    ),
    "admin-reject-review": _rejected,
    "admin-deactivate-customer": lambda name: _page(
        "__ADMIN__/users/?sort=active",
        _Shows("#user_list_form tbody tr:first-child td:nth-child(3)", [name]),
        _Shows("#user_list_form tbody tr:nth-child(-n+2) td:nth-child(4)", [False, True]),
    ),
    "forum-open-topic": lambda topic: _arrived_at(f"__FORUM__{_path(topic)}"),
    "forum-reply": lambda topic, message: _posted(_path(topic), message),
    "forum-new-topic": lambda subject, message, board: _posted(
        _topic_path(board, subject, len(forum_in(V0_WORLD).topics) + 1), message
    ),
    "forum-subscribe": lambda topic: _page(
        "__FORUM__/member/subscriptions/", _Shows(".topic-name-link", [topic])
    ),
    "forum-vote": _voted,
    "forum-delete-post": lambda topic: _page(
        _MY_POSTS, _Shows(".member-posts .subject", [t for t in _my_topics() if t != topic])
    ),
    "cross-follow-advice": lambda topic: _basket(topic.product),
    "cross-use-voucher": _voucher_used,
    "cross-cancel-order": _cancelled,
    "cross-post-price": lambda topic, product: _posted(_path(topic), product.price),
}
