"""Tasks in an inbox, or in a feed of posts.

The solvers carry a little English: the usual words for replying, forwarding, deleting and starring,
and the grammar that tells a sender from a recipient. They know no names.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from awg_agents.policies.solvers.miniwob.moves import (
    Stuck,
    asked,
    click,
    fill,
    first,
    icon,
    inputs,
    is_on,
    look_further,
    press,
    solves,
)
from awg_env.actions import Action, Click, ScrollPage, TypeString
from awg_env.observation.view import PageView
from awg_env.page import Node

_QUOTE = re.compile(r'"([^"]+)"')
_CAPITALISED = re.compile(r"\b(?!Email\b|Primary\b)[A-Z][a-z][\w-]*")
_DELETE = re.compile(r"\b(delet|remov|trash|discard|throw|rid of|bin\b|out of|don't want)")
_STAR = re.compile(r"\b(import|star\b|flag\b|mark)")


@dataclass(frozen=True)
class _Request:
    verb: Literal["reply", "forward", "delete", "star"]
    about: str
    """Words that name the sender, and nobody else."""
    text: str = ""
    """The reply, or the recipient."""

    def is_from(self, sender: str) -> bool:
        return bool(sender and re.search(rf"(?<!-){re.escape(sender)}s?(?![\w-])", self.about))


@solves(
    "email-inbox", "email-inbox-forward-nl", "email-inbox-forward-nl-turk", "email-inbox-nl-turk"
)
def inbox(view: PageView) -> Action:
    request = _understand(view.task)
    if _icons(view.controls, "send"):
        return _compose(view, request)
    if view.named("Reply"):
        return _act_on_open_email(view, request)
    for row in view.controls:
        if not request.is_from(_first_words(row)):
            continue
        if request.verb in ("reply", "forward"):
            return click(row)
        # In search results, and at the edge of the list, a row has no buttons.
        return click(first([*_icons(list(row.walk()), request.verb), row]))
    return _back(view) if inputs(view) else look_further(view)


def _act_on_open_email(view: PageView, request: _Request) -> Action:
    lines = [child for node in view.nodes for child in node.children if isinstance(child, str)]
    if not request.is_from(lines[lines.index("to me") - 1]):
        return _back(view)
    return click(first(_icons(view.controls, request.verb)))


def _compose(view: PageView, request: _Request) -> Action:
    """A reply has one field, its text. A forward has two: the recipient, and the text as it was."""
    field, *others = inputs(view)
    if request.verb != ("forward" if others else "reply") or _spoiled(view, others):
        return _back(view)
    return fill(view, [(field, request.text)]) or click(first(_icons(view.controls, "send")))


def _spoiled(view: PageView, fields: list[Node]) -> bool:
    since = takewhile(lambda done: done.element.text != "Forward", reversed(view.past))
    typed = {done.element.id for done in since if isinstance(done.action, TypeString)}
    return any(field.id in typed for field in fields)


def _back(view: PageView) -> Action:
    return click(first(_icons(view.controls, "left-arrow")))


def _icons(nodes: list[Node], name: str) -> list[Node]:
    """The controls with this icon, leaving out rows, which only hold one."""
    found = (node for node in nodes if node.id and icon(node).startswith(name))
    return [node for node in found if node.text.lower() in ("", name)]


def _first_words(node: Node) -> str:
    for child in node.children:
        if words := child if isinstance(child, str) else _first_words(child):
            return words
    return ""


def _understand(task: str) -> _Request:
    if quote := _QUOTE.search(task):
        return _Request("reply", _QUOTE.sub("", task), quote[1])
    names = [name for name in _CAPITALISED.finditer(task) if not _starts_sentence(name)]
    if len(names) < 2:
        plain = (task.replace(names[0][0], "") if names else task).lower()
        if _DELETE.search(plain):
            return _Request("delete", task)
        if _STAR.search(plain):
            return _Request("star", task)
        names += list(_CAPITALISED.finditer(task))[:1]
    if len(names) < 2:
        raise Stuck
    *_, recipient, sender = sorted(names, key=_sounds_like_sender)
    return _Request("forward", sender[0], recipient[0])


def _starts_sentence(name: re.Match[str]) -> bool:
    return name.string[: name.start()].rstrip()[-1:] in ("", ".", "?", "!")


def _sounds_like_sender(name: re.Match[str]) -> int:
    before, after = name.string[: name.start()].split(), name.string[name.end() :]
    if re.match(r"'s (in|mail)box", after):
        return -2
    preposition = {"from": 2, "by": 2, "to": -2}.get(before[-1] if before else "", 0)
    return preposition + bool(re.match(r"'s| sent| wrote", after))


# Feeds, in which each post has its author above a row of buttons


@solves("social-media")
def one_post(view: PageView) -> Action:
    """Knows that what has no icon of its own is in the menu behind "more"."""
    user, label = asked(view, r'user (@\S+), click on the "(.*)" button')
    authors = _authors(view)
    # With its author out of view, a menu is one that was scrolled after on purpose.
    entries = [node for node in view.controls if node.tag == "li"]
    if entries and authors[entries[0].id] in (user, None):
        wanted = [entry for entry in entries if entry.text.startswith(label)]
        if wanted or label.lower() not in map(icon, view.controls):
            return click(wanted[0]) if wanted else ScrollPage("down")
    elif entries:
        # Another post's menu covers the posts below it.
        user, label = authors[entries[0].id] or user, "more"
    buttons = {icon(node): node for node in view.controls[::-1] if authors[node.id] == user}
    button = buttons.get(label.lower()) or buttons.get("more")
    return click(button) if button else look_further(view)


@solves("social-media-all", "social-media-some")
def many_posts(view: PageView) -> Action:
    """Set each screen's buttons right, from the top down to Submit."""
    label, amount, user = asked(view, r'"(\w+)" button on (\w+) posts? by (@\S+) and')
    authors = _authors(view)
    buttons = [node for node in view.controls if icon(node)]
    wanted = [node for node in buttons if (authors[node.id], icon(node)) == (user, label.lower())]
    for button in buttons:
        if authors[button.id] is None:
            if _toggled_on_this_screen(view, button):
                return click(button)
        elif is_on(button) and button not in wanted:
            return click(button)
    lacking = len(wanted) if amount == "all" else int(amount) - _count_on(view, label.lower())
    if lacking < 0:
        return click(first(button for button in wanted[::-1] if is_on(button)))
    if lacking and (unset := [button for button in wanted if not is_on(button)]):
        return click(unset[0])
    if lacking and amount != "all":
        return look_further(view)
    return press(view, "Submit") if view.named("Submit") else ScrollPage("down")


def _authors(view: PageView) -> dict[str | None, str | None]:
    """Whose post each control is in: the last handle written before it, if one is in view."""
    authors: dict[str | None, str | None] = {}
    author = None
    controls = (node for node in view.controls if "scroll" not in node.attrs)
    in_controls = {id(inner) for node in controls for inner in node.walk()}
    for node in view.nodes:
        if node.id:
            authors[node.id] = author
        elif id(node) not in in_controls:
            own = " ".join(child for child in node.children if isinstance(child, str))
            author = handle[0] if (handle := re.search(r"@\S+", own)) else author
    return authors


def _toggled_on_this_screen(view: PageView, button: Node) -> bool:
    recent = takewhile(lambda done: not isinstance(done.action, ScrollPage), view.past[::-1])
    return sum(done.action == click(button) for done in recent) % 2 == 1


def _count_on(view: PageView, name: str) -> int:
    clicked = (done for done in view.past if isinstance(done.action, Click))
    presses = Counter(done.element.id for done in clicked if icon(done.element) == name)
    return sum(count % 2 for count in presses.values())
