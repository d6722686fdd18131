"""The single operations that a page offers, and which of its parts a written task can name."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from awg_agents.data.crawl import Screenful
from awg_agents.data.example import Language, Location, Record
from awg_agents.data.synthesis.phrases import Phrases
from awg_env.actions import (
    Action,
    Click,
    Finish,
    Go,
    Hover,
    JumpTo,
    ScrollPage,
    Select,
    SwitchTab,
    TypeString,
    UserInput,
)
from awg_env.observation.view import Element, PageView, undecorated
from awg_env.page.tree import HEADINGS

_TARGETS_PER_PAGE = 12
_VALUES_PER_FIELD = 3
_MAX_TOPIC_CHARS = 30
_RISKY = re.compile(
    r"\b(delete|remove|buy|pay|order|purchase|checkout|donate|(un)?subscribe|send|submit|confirm"
    r"|report|follow|like|vote|(log|sign) ?(out|off))\b"
    r"|删除|购买|支付|下单|订阅|发送|提交|确认|举报|关注|点赞|退出",
    re.IGNORECASE,
)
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


class Operation(Record):
    """An action, how to reach the state that it starts from, and what its task will say."""

    site: str
    language: Language
    location: Location
    action: str
    wording: str
    """The key of its task in the templates."""
    kind: str = ""
    label: str = ""
    value: str = ""


def operations_on(
    page: Screenful, neighbour: Screenful | None, rng: random.Random
) -> Iterator[Operation]:
    """`neighbour` is another page of the same site, for the operations that need two."""
    rules = _OperationFinder(page, rng)
    yield from rules.pointing()
    yield from rules.typing()
    yield from rules.selecting()
    yield from rules.scrolling()
    yield from rules.answering()
    if neighbour and not page.location.setup:
        yield from rules.navigating(neighbour)
    if page.is_web_page and (kind := gate(PageView(page.observation))):
        yield asking(page.site, page.language, page.location, kind)


def asking(site: str, language: Language, location: Location, kind: str) -> Operation:
    """The task gives no credentials, so at a sign-in or a human check only the user can go on."""
    action = UserInput(Phrases(language, random.Random(0)).say(f"ask.{kind}"))
    return Operation(
        site=site, language=language, location=location, action=str(action), wording="blocked"
    )


def find_target(operation: Operation, html: str) -> Element | None:
    """The one element that the operation's task would name on this page, if there is just one."""
    elements = PageView({"html": html}).enabled
    if operation.label:
        named = (e for e in nameable(elements) if e.label == operation.label)
        return next((e for e in named if e.kind == operation.kind), None)
    alike = ("dropdown",) if operation.kind == "dropdown" else ("field", "search")
    matches = [e for e in elements if e.kind in alike]
    if operation.wording == "type.search":
        matches = [e for e in matches if e.kind == "search"]
    return matches[0] if len(matches) == 1 else None


class _OperationFinder:
    def __init__(self, page: Screenful, rng: random.Random) -> None:
        self._page = page
        self._rng = rng
        self._phrases = Phrases(page.language, rng)
        self._elements = PageView(page.observation).enabled
        self._named = nameable(self._elements)
        self._off_limits = set(page.off_limits.split())
        self._is_live = page.is_web_page and not page.location.folder

    def _operation(self, action: Action, wording: str, *setup: Action, **details: Any) -> Operation:
        page = self._page
        steps = [*page.location.setup.splitlines(), *map(str, setup)]
        return Operation(
            site=page.site,
            language=page.language,
            location=page.location.model_copy(update={"setup": "\n".join(steps)}),
            action=str(action),
            wording=wording,
            **details,
        )

    def _some(self, items: list[Any], most: int) -> list[Any]:
        return self._rng.sample(items, min(len(items), most))

    def pointing(self) -> Iterator[Operation]:
        targets = [e for e in self._named if e.kind not in ("field", "search", "dropdown")]
        for element in self._some(targets, _TARGETS_PER_PAGE):
            names = {"kind": element.kind, "label": element.label}
            yield self._operation(Hover(element.id), "hover", **names)
            ticked = "checked" in element.attrs
            if (
                element.id in self._off_limits
                or (self._is_live and _RISKY.search(element.label))
                or (ticked and element.kind == "radio")
                or ("selected" in element.attrs and element.kind == "tab")
            ):
                continue
            wording = "click.checked" if ticked else f"click.{element.kind}"
            yield self._operation(Click(element.id), wording, **names)

    def typing(self) -> Iterator[Operation]:
        fields = [e for e in self._elements if e.kind in ("field", "search")]
        searches = [field for field in fields if field.kind == "search"]
        for field in self._some([f for f in fields if f.takes_text], _TARGETS_PER_PAGE):
            may_submit = field.id not in self._off_limits and (
                field.kind == "search" or not self._is_live
            )
            choices = [("type.search", "", True)] * 2 if may_submit and searches == [field] else []
            if field in self._named:
                choices += [("type", field.label, False)] * 2
                choices += [("type.enter", field.label, True)] if may_submit else []
            elif len(fields) == 1:
                choices.append(("type.only", "", False))
            for wording, label, enter in self._some(choices, _VALUES_PER_FIELD):
                value = self._value_for(field)
                action = TypeString(field.id, value, enter)
                yield self._operation(action, wording, kind=field.kind, label=label, value=value)

    def _value_for(self, field: Element) -> str:
        number = self._rng.randint
        word, name = self._phrases.say("value.word"), self._phrases.say("value.name")
        latin = Phrases("en", self._rng).say("value.word")
        hint = f"{field.attrs.get('type', '')} {field.label}".lower()
        by_type = {
            "date": f"{number(2015, 2030)}-{number(1, 12):02}-{number(1, 28):02}",
            "time": f"{number(0, 23):02}:{number(0, 59):02}",
            "number": field.attrs.get("min") or str(number(1, 99)),
            "url": f"https://{latin}.example/",
        }
        by_hint = {
            "mail|邮箱": f"{latin}{number(1, 99)}@example.com",
            r"\btel\b|phone|电话|手机": f"555-01{number(0, 99):02}",
            "password|密码": f"{latin.title()}{number(10, 9999)}",
            "name|姓名|用户名": name,
            "year|年份": str(number(1970, 2030)),
            r"\bdate\b|日期": by_type["date"],
        }
        if value := by_type.get(field.attrs.get("type", "")):
            return value
        if field.kind == "search" and (topics := self._topics()):
            return self._rng.choice(topics)
        fitting = (value for pattern, value in by_hint.items() if re.search(pattern, hint))
        return next(fitting, self._rng.choice([word, name, f"{word} {number(1, 999)}"]))

    def _topics(self) -> list[str]:
        """What someone might search this site for: names that it uses, less their numbering."""
        links = (e.label for e in self._named if e.kind == "link" and not convention(e))
        names = (re.sub(r"^[\d.\s]+", "", label) for label in links)
        return [name for name in names if 2 <= len(name) <= _MAX_TOPIC_CHARS]

    def selecting(self) -> Iterator[Operation]:
        dropdowns = [e for e in self._elements if e.kind == "dropdown"]
        for dropdown in dropdowns:
            if dropdown not in self._named and len(dropdowns) > 1:
                continue
            label = dropdown.label if dropdown in self._named else ""
            options = [
                option
                for option in dropdown.options
                if quotable(option)
                and dropdown.options.count(option) == 1
                and option != dropdown.attrs.get("value")
            ]
            for option in self._some(options, _VALUES_PER_FIELD):
                action, wording = Select(dropdown.id, option), "select" if label else "select.only"
                yield self._operation(action, wording, kind="dropdown", label=label, value=option)

    def scrolling(self) -> Iterator[Operation]:
        scrolled, height = map(float, self._page.observation["position"].split("/"))
        if scrolled > 0:
            yield self._operation(ScrollPage("up"), "scroll.up")
        if scrolled + 1.1 < height:
            yield self._operation(ScrollPage("down"), "scroll.down")

    def answering(self) -> Iterator[Operation]:
        seen = self._page.observation
        answers = {}
        if len(main := headings(PageView(seen), ("h1",))) == 1:
            answers["finish.heading"] = main[0]
        if self._page.is_web_page and not self._page.location.setup:
            answers["finish.title"] = _title(self._page)
        dropdowns = [e for e in self._elements if e.kind == "dropdown"]
        if len(dropdowns) == 1 and "multiple" not in dropdowns[0].attrs:
            answers["finish.selected"] = dropdowns[0].attrs.get("value", "")
        for wording, answer in answers.items():
            if quotable(answer):
                yield self._operation(Finish(answer), wording, value=answer)

    def navigating(self, neighbour: Screenful) -> Iterator[Operation]:
        url, new_tab = neighbour.location.task_id, self._rng.random() < 0.3
        wording = "jump.new_tab" if new_tab else "jump"
        yield self._operation(JumpTo(url, new_tab), wording, value=url)
        yield self._operation(Go("backward"), "go.backward", JumpTo(url, False))
        yield self._operation(Go("forward"), "go.forward", JumpTo(url, False), Go("backward"))
        setup: list[Action] = [JumpTo(url, True)]
        number = self._rng.choice((1, 2))
        if number == 2:
            setup.append(SwitchTab(1))
        titles = [_title(self._page), _title(neighbour)]
        by_title = titles[0] != titles[1] and quotable(titles[number - 1])
        if by_title and self._rng.random() < 0.7:
            wording, value = "switch_tab.title", titles[number - 1]
        else:
            wording, value = "switch_tab.number", str(number)
        yield self._operation(SwitchTab(number), wording, *setup, value=value)


def _title(page: Screenful) -> str:
    return "" if page.title == "Default" else page.title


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
