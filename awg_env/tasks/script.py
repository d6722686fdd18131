"""Solutions are written as straight scripts, yet each action follows from one observation.

A script is run from its start at every step. An action that the history already shows is skipped,
and a value that the history's comments hold is returned from there. The first action that is still
to do ends the run. So a solution can carry nothing from page to page that a model could not.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Protocol

from awg_env.actions import (
    Action,
    AnswerDialog,
    Click,
    Finish,
    Go,
    ScrollPage,
    Select,
    SwitchTab,
    TypeString,
    Upload,
)
from awg_env.observation.history import Entry
from awg_env.observation.view import PageView
from awg_env.page import Node

Words = str | re.Pattern[str]
Reader = str | Callable[[PageView], Iterable[object]]
"""What to read from a screen: a regular expression's matches in its text, or a function's."""
Solution = Callable[..., Any]

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*(?:\.\w+)?)\}")
"""In a goal's wording, as `{product}` or `{ticket.summary}`."""

_CHARS_IN_HISTORY = 79
_UNTYPABLE = ("submit", "button", "checkbox", "radio")
_BETWEEN_NOTES, _BETWEEN_ITEMS, _NO_MORE = "; ", ", ", "that is all"
_UP, _DOWN = ScrollPage("up"), ScrollPage("down")


class Locator(Protocol):
    """Describes the control that a step operates."""

    def fits(self, node: Node) -> bool:
        """Whether an element is it, by what a history line keeps of that element."""

    def find(self, view: PageView) -> Node | None:
        """The control on this screen."""


class control:
    """A control on the screen.

    Args:
        words: All that it says, less a label's colon or star, or a pattern to search that for.
        tag: Its tag.
        typable: Whether it must take text.
        after: A piece of text that comes before it.
        row: Words that are in its table row.
        within: A function that gives the parts of the screen to look in.
        nth: Which of the matches, from 0.
        attrs: Its attributes. A flag is "", and None means that it is absent.
    """

    def __init__(
        self,
        words: Words | None = None,
        tag: str | None = None,
        *,
        typable: bool = False,
        after: Words | None = None,
        row: str | None = None,
        within: Callable[[PageView], Iterable[Node]] | None = None,
        nth: int = 0,
        **attrs: str | None,
    ) -> None:
        self.words, self.tag, self.attrs, self.typable = words, tag, attrs, typable
        self.after, self.row, self.within, self.nth = after, row, within, nth

    def fits(self, node: Node) -> bool:
        is_field = node.tag in ("input", "textarea") and node.attrs.get("type") not in _UNTYPABLE
        return (
            (self.words is None or _says(node.own_text, self.words))
            and self.tag in (None, node.tag)
            and all(node.attrs.get(name) == value for name, value in self.attrs.items())
            and (not self.typable or is_field or "editable" in node.attrs)
        )

    def find(self, view: PageView) -> Node | None:
        nodes = view.nodes
        if self.row is not None:
            rows = (row for row in view.tagged("tr") if self.row in row.text)
            nodes = [node for row in rows for node in row.walk()]
        if self.within is not None:
            nodes = [node for part in self.within(view) for node in part.walk()]
        if self.after is not None:
            nodes = _following(view.root, self.after, nodes)
        found = [node for node in nodes if node.id and self.fits(node)]
        return found[self.nth] if -len(found) <= self.nth < len(found) else None


def rows(view: PageView) -> list[list[str]]:
    """The texts of the cells of each table row on the screen."""
    return [[cell.text for cell in cells(row)] for row in view.tagged("tr")]


def cells(row: Node) -> list[Node]:
    return [cell for cell in row.children if isinstance(cell, Node)]


def _says(text: str, words: Words) -> bool:
    if isinstance(words, str):
        return text[:_CHARS_IN_HISTORY].rstrip(":* ") == words[:_CHARS_IN_HISTORY].rstrip(":* ")
    return bool(words.search(text))


def _following(root: Node, words: Words, candidates: list[Node]) -> list[Node]:
    """Those that start after the first piece of text with these words."""
    chosen = {id(node) for node in candidates}
    following: list[Node] = []
    pending: list[Node | str] = [root]
    seen = False
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            seen = seen or _says(part, words)
            continue
        following += [part] if seen and id(part) in chosen else []
        pending += reversed(part.children)
    return following


@dataclass(frozen=True)
class Commented(Action):
    """An action under a comment, which `memory=True` keeps in the history."""

    comment: str
    action: Action

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.action.name

    def __str__(self) -> str:
        return f"# {self.comment}\n{self.action}"


class _Decided(Exception):
    def __init__(self, action: Action) -> None:
        self.action = action


class Script:
    """What a solution acts and reads through.

    A target is a control's exact words, or a `control(...)`. It is looked for down the page and
    then up, or the other way with `up=True`. Branch only on what `read` and `collect`
    return: `view` is the present screen, whichever line of the script is running.
    """

    def __init__(self, view: PageView, history: Sequence[Entry]) -> None:
        self.view = view
        # A comment was written before its action, and holds even if that action failed.
        self._events: list[str | Entry] = []
        for entry in history:
            self._events += filter(None, entry.memory.split(_BETWEEN_NOTES))
            # A scroll that failed shows where the page ends.
            counts = not entry.error or isinstance(entry.action, ScrollPage)
            if counts and entry.action and not isinstance(entry.action, AnswerDialog):
                self._events.append(entry)
        self._notes: list[str] = []

    def run(self, solution: Solution, values: dict[str, str]) -> Action:
        """The next action. A solution returns its answer, and a list is a set of names."""
        if "dialog" in self.view.notices:
            return AnswerDialog(True)
        try:
            answer = solution(self, **values)
        except _Decided as decided:
            return decided.action
        if isinstance(answer, list):
            answer = ", ".join(map(str, answer))
        return Finish(None if answer is None else str(answer))

    # Acting

    def click(self, target: Locator | str, up: bool = False) -> None:
        self.operate(target, Click, up)

    def type(
        self, target: Locator | str, text: object, enter: bool = False, up: bool = False
    ) -> None:
        field = control(target, typable=True) if isinstance(target, str) else target
        self.operate(field, lambda id: TypeString(id, str(text), enter), up)

    def select(self, target: Locator | str, option: str, up: bool = False) -> None:
        field = control(target, "select") if isinstance(target, str) else target
        self.operate(field, lambda id: Select(id, option), up)

    def upload(self, target: Locator | str, file: str, up: bool = False) -> None:
        self.operate(target, lambda id: Upload(id, file), up)

    def tab(self, number: int) -> None:
        self.do(SwitchTab(number))

    def back(self) -> None:
        self.do(Go("backward"))

    def do(self, action: Action) -> None:
        """Any action that names no element."""
        if not self._skip(lambda entry: entry.action == action):
            self._decide(action)

    def operate(
        self, target: Locator | str, make: Callable[[str], Action], up: bool = False
    ) -> None:
        """Any action on an element. `make` is given the element's id."""
        wanted = control(target) if isinstance(target, str) else target

        def is_it(entry: Entry) -> bool:
            return entry.action == make(entry.element.id or "") and wanted.fits(entry.element)

        if not self._skip(is_it):
            node = wanted.find(self.view)
            self._decide(make(node.id) if node and node.id else self._search(up) or self._lost())

    def give_up_if(self, sign: str | Callable[[PageView], object]) -> None:
        """Answer N/A if the screen at this line of the script has these words or passes a test."""
        if any(not isinstance(entry.action, ScrollPage) for entry in self._entries()):
            return
        if sign in self.view.root.text if isinstance(sign, str) else sign(self.view):
            raise _Decided(Finish("N/A"))

    # Reading

    def read(self, name: str, reader: Reader, up: bool = False, default: str | None = None) -> str:
        """The first value on the page, noted under a name, or else `default` at the page's end."""
        if (value := self._recall(name)) is not None:
            return value
        if found := _found(reader, self.view):
            return self._note(name, found[0])
        scroll = self._search(up, turn=default is None)
        if scroll is None and default is not None:
            return self._note(name, default)
        return self._decide(scroll or self._lost())

    def read_field(self, name: str, field: Locator) -> str:
        """What a field holds, noted under a name."""

        def value(view: PageView) -> list[str]:
            return [node.attrs.get("value", "")] if (node := field.find(view)) else []

        return self.read(name, value)

    def collect(
        self, name: str, reader: Reader, more: Locator | str = "", until: str = ""
    ) -> list[str]:
        """The distinct values from here down to the page's end, noted screen by screen.

        Args:
            name: What the notes call them.
            reader: Equal values count once, so let each hold what tells it from the others.
            more: The link to a list's next page, which is followed wherever it shows.
            until: A regular expression for text at which to stop, such as that below the list.
        """
        items: list[str] = []
        while _NO_MORE not in items and (noted := self._recall(name)) is not None:
            items += noted.split(_BETWEEN_ITEMS)
        if _NO_MORE in items:
            return items[:-1]
        found = (each.replace(_BETWEEN_ITEMS, " ") for each in _found(reader, self.view))
        new = [each for each in dict.fromkeys(found) if each not in items]
        link = (control(more) if isinstance(more, str) else more).find(self.view) if more else None
        onward: Action | None = Click(link.id) if link and link.id else None
        if until and re.search(until, self.view.root.text):
            onward = None
        elif onward is None:
            onward = self._search(up=False, turn=False)
        if written := new if onward else [*new, _NO_MORE]:
            self._note(name, _BETWEEN_ITEMS.join(written))
        return self._decide(onward) if onward else items + new

    # The history

    def _entries(self) -> list[Entry]:
        """The actions that the script has not accounted for."""
        return [event for event in self._events if isinstance(event, Entry)]

    def _skip(self, is_it: Callable[[Entry], bool]) -> bool:
        for position, event in enumerate(self._events):
            if isinstance(event, Entry) and is_it(event):
                del self._events[: position + 1]
                return True
        return False

    def _recall(self, name: str) -> str | None:
        for position, event in enumerate(self._events):
            if isinstance(event, str) and event.startswith(f"{name}: "):
                del self._events[: position + 1]
                return event.removeprefix(f"{name}: ")
        return None

    def _note(self, name: str, value: str) -> str:
        value = value.replace(_BETWEEN_NOTES, " ")
        self._notes.append(f"{name}: {value}")
        self._events.clear()
        return value

    def _decide(self, action: Action) -> NoReturn:
        comment = _BETWEEN_NOTES.join(self._notes)
        raise _Decided(Commented(comment, action) if comment else action)

    def _search(self, up: bool, turn: bool = True) -> Action | None:
        """The next scroll toward one end of the page and then, with `turn`, toward the other."""
        legs = ([_UP, _DOWN] if up else [_DOWN, _UP, _DOWN])[: None if turn else 1]
        scrolls: list[Entry] = []
        for entry in self._entries():
            scrolls = [*scrolls, entry] if isinstance(entry.action, ScrollPage) else []
        for entry in scrolls:
            if entry.action in legs:
                del legs[: legs.index(entry.action)]
        stuck = scrolls[-1].action if scrolls and scrolls[-1].had_no_effect else None
        for number, leg in enumerate(legs, start=1):
            # The position is rounded, so the last leg goes on until the page refuses.
            at_bottom = self.view.at_bottom and not (turn and number == len(legs))
            if leg != stuck and not (self.view.at_top if leg == _UP else at_bottom):
                return leg
        return None

    def _lost(self) -> Action:
        """Go back from where a click that is not the script's has led, or else stop."""
        moves = [entry.action for entry in self._entries() if not entry.unchanged]
        astray = sum(isinstance(move, Click) for move in moves) > moves.count(Go("backward"))
        return Go("backward") if astray else Finish()


def _found(reader: Reader, view: PageView) -> list[str]:
    """A match with several groups gives them with spaces between."""
    found = re.findall(reader, view.root.text) if isinstance(reader, str) else reader(view)
    values = (" ".join(each) if isinstance(each, tuple) else str(each) for each in found)
    return [" ".join(value.split()) for value in values if value.strip()]


def values_in(goal: str, wordings: Iterable[str]) -> dict[str, str]:
    """What fills the placeholders, in the wording that fits a goal and leaves least to them."""
    readings = []
    for wording in wordings:
        # The split alternates between plain words and names.
        parts = PLACEHOLDER.split(wording)
        if match := re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), goal, re.DOTALL):
            readings.append(dict(zip(parts[1::2], match.groups(), strict=True)))
    if not readings:
        raise ValueError(f"This goal is not one of the template's: {goal}")
    return min(readings, key=lambda values: sum(map(len, values.values())))


def script_policy(
    solution: Solution, values: Callable[[str], dict[str, str]]
) -> Callable[[Mapping[str, Any]], Action]:
    """The policy for one episode. `values` reads the solution's arguments from the goal's words."""
    # Without `memory=True` the history drops the comments, so the policy keeps them too.
    comments: dict[int, str] = {}

    def solve(observation: Mapping[str, Any]) -> Action:
        view = PageView(observation)
        history = [
            replace(entry, memory=entry.memory or comments.get(step, ""))
            for step, entry in enumerate(view.history)
        ]
        action = Script(view, history).run(solution, values(view.task))
        comments[len(history)] = action.comment if isinstance(action, Commented) else ""
        return action

    return solve
