"""Which of a page's elements and headings a written task can name."""

from __future__ import annotations

import re
from collections import Counter

from awg_env.observation.view import Element, PageView, undecorated
from awg_env.page.tree import HEADINGS

MAX_LABEL_CHARS = 79  # Under the length at which the observation cuts a tab's title.
_CONVENTIONS = {
    "next": ("next", "next page", "下一页"),
    "previous": ("previous", "prev", "previous page", "上一页"),
    "home": ("home", "首页", "起始页"),
    "index": ("index", "索引"),
    "contents": ("contents", "table of contents", "目录"),
    "submit": ("submit", "提交"),
    "search": ("search", "搜索"),
    "login": ("login", "log in", "sign in", "登录"),
    "close": ("close", "关闭"),
    "cancel": ("cancel", "取消"),
}
_WORD = re.compile(r"[^\W\d_]{2}|[\u3400-\u9fff]")


def convention(element: Element) -> str | None:
    """What an element's label means on any site, such as `next` or `submit`."""
    if element.kind not in ("link", "button", "item"):
        return None
    words = element.label.casefold()
    return next((name for name, labels in _CONVENTIONS.items() if words in labels), None)


def quotable(text: str) -> bool:
    """Whether a task can quote the text: it is whole, short and has no quotation mark."""
    return 0 < len(text) < MAX_LABEL_CHARS and not re.search(r'["“”…]|\.\.', text)


def nameable(elements: list[Element]) -> list[Element]:
    """Those whose label is made of words and tells them from every other element in view."""
    uses = Counter(_spelling(element) for element in elements)
    return [
        element
        for element in elements
        if element.kind not in ("range", "picker")
        and quotable(element.label)
        and _WORD.search(element.label)
        and uses[_spelling(element)] == 1
    ]


def _spelling(element: Element) -> tuple[bool, str]:
    # A field named "Search" beside a button named "Search" is not ambiguous: only one takes text.
    filled = element.kind in ("field", "search", "dropdown")
    return filled, re.sub(r"[\W_]+", "", element.label.casefold())


def headings(view: PageView, tags: tuple[str, ...] = HEADINGS) -> list[str]:
    texts = (undecorated(node.text) for node in view.tagged(*tags))
    return list(dict.fromkeys(filter(None, texts)))


def gate(view: PageView) -> str | None:
    """`captcha` or `login`, if the observation flags the page as one that needs a person."""
    return next((kind for kind in ("captcha", "login") if kind in view.notices), None)
