"""The facts of an episode, what a condition on them is, and those on the pages that it showed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import lxml.html

from awg_env.page import parse, render
from awg_env.tasks.judge.changes import Change


@dataclass(frozen=True)
class Screen:
    """What one observation showed: an address, and the viewport as text and as HTML."""

    url: str
    text: str
    html: str = ""

    @property
    def place(self) -> str:
        """The host and the path, as in `shop.test/basket/`."""
        parts = urlsplit(self.url)
        return parts.netloc + parts.path

    @property
    def query(self) -> dict[str, str]:
        """Of a name that is given twice the last value counts, as it does for the sites."""
        pairs = dict(parse_qsl(urlsplit(self.url).query, keep_blank_values=True))
        return {name: value for name, value in pairs.items() if value}


@dataclass(frozen=True)
class Facts:
    changes: tuple[Change, ...] = ()
    answer: str | None = None
    pages: tuple[Screen, ...] = ()
    """One for each observation so far."""
    document: str = ""
    """The whole HTML of the last page, if a condition reads it."""
    goal: str = ""
    """In the words that the agent was given."""
    earlier: tuple[tuple[Change, ...], ...] = ()
    """Each difference that the database had before `changes`, oldest first."""


class Condition(ABC):
    """One thing that a task requires. Its `repr` says all that it checks."""

    @abstractmethod
    def failure(self, facts: Facts) -> str:
        """Why it does not hold, or "" if it does."""


@dataclass(frozen=True)
class Holds(Condition):
    description: str
    test: Callable[[Facts], object] = field(compare=False, repr=False)

    def failure(self, facts: Facts) -> str:
        return "" if self.test(facts) else f"It is not so that {self.description}."


def holds(description: str, test: Callable[[Facts], object]) -> Condition:
    """Any function of the facts. The rows that it looks at also need `allowed`.

    The description completes "It is not so that", and should name the values that are expected.
    """
    return Holds(description, test)


def saw(
    place: str, *words: str | re.Pattern[str], when: Callable[[Screen], object] = bool
) -> Condition:
    """Some observation showed all these words, on a page of this place.

    Args:
        place: A regular expression for the whole host and path, as `shop.test/search/`.
        words: Texts, or patterns, that were in the viewport together.
        when: A further test of the page, such as one of its query.
    """

    def shows(page: Screen) -> bool:
        there = re.fullmatch(place, page.place) and when(page)
        return bool(there) and all(_has(page.text, each) for each in words)

    description = f"{place} was seen" + "".join(f", with {each!r}" for each in words)
    return Holds(description, lambda facts: any(map(shows, facts.pages)))


@dataclass(frozen=True)
class Showing(Condition):
    place: str
    xpath: str
    values: tuple[str, ...]
    ordered: bool

    def is_at(self, page: Screen) -> bool:
        return bool(re.fullmatch(self.place, page.place))

    def failure(self, facts: Facts) -> str:
        if not (facts.document and self.is_at(facts.pages[-1])):
            return f"The episode is not on {self.place}."
        found: Any = lxml.html.document_fromstring(facts.document).xpath(self.xpath)
        shown = [plain(each if isinstance(each, str) else each.xpath("string()")) for each in found]
        arranged = list if self.ordered else sorted
        if arranged(shown) == arranged(map(plain, self.values)):
            return ""
        return f"The page shows {_listed(shown)} instead of {_listed(self.values)}."


def showing(place: str, xpath: str, values: Iterable[object], ordered: bool = True) -> Condition:
    """The last page is at this place, and an XPath finds exactly these texts in it."""
    return Showing(place, xpath, tuple(map(str, values)), ordered)


def saw_row(place: str, *parts: str) -> Condition:
    """One row of a table had this text, and the other parts in its HTML, where icons show."""

    def has_row(page: Screen) -> bool:
        if not (re.fullmatch(place, page.place) and parts[0] in page.text):
            return False
        rows = (render(node) for node in parse(page.html).walk() if node.tag == "tr")
        return any(all(part in row for part in parts) for row in rows)

    return holds(
        f"a row with {' and '.join(parts)} was seen", lambda facts: any(map(has_row, facts.pages))
    )


def _has(text: str, words: str | re.Pattern[str]) -> bool:
    return plain(words) in plain(text) if isinstance(words, str) else bool(words.search(text))


def plain(text: object) -> str:
    """Without differences of case and spacing."""
    return " ".join(str(text).split()).casefold()


def _listed(values: Iterable[str]) -> str:
    texts = list(values)
    return f"{len(texts)} items ({', '.join(texts)[:80]})"
