"""The facts of an episode, what a condition on them is, and those on the pages that it showed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import lxml.html

from awg_env.tasks.judge.changes import Change


@dataclass(frozen=True)
class Screen:
    """What one observation showed: an address, and the text in the viewport."""

    url: str
    text: str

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


def saw(place: str, *words: str, when: Callable[[Screen], object] = bool) -> Condition:
    """Some observation showed all these words, on a page of this place.

    Args:
        place: A regular expression for the whole host and path, as `shop.test/search/`.
        words: Texts that were in the viewport together.
        when: A further test of the page, such as one of its query.
    """

    def shows(page: Screen) -> bool:
        there = re.fullmatch(place, page.place) and when(page)
        return bool(there) and all(plain(each) in plain(page.text) for each in words)

    description = f"{place} was seen" + "".join(f", with {each!r}" for each in words)
    return Holds(description, lambda facts: any(map(shows, facts.pages)))


@dataclass(frozen=True)
class Showing(Condition):
    place: str
    xpath: str
    values: tuple[str, ...]

    def is_at(self, page: Screen) -> bool:
        return bool(re.fullmatch(self.place, page.place))

    def failure(self, facts: Facts) -> str:
        if not (facts.document and self.is_at(facts.pages[-1])):
            return f"The episode is not on {self.place}."
        found: Any = lxml.html.document_fromstring(facts.document).xpath(self.xpath)
        shown = [plain(each if isinstance(each, str) else each.xpath("string()")) for each in found]
        if shown == list(map(plain, self.values)):
            return ""
        return f"The page shows {_listed(shown)} instead of {_listed(self.values)}."


def showing(place: str, xpath: str, values: Iterable[object]) -> Condition:
    """The last page is at this place, and an XPath finds exactly these texts in it, in order."""
    return Showing(place, xpath, tuple(map(str, values)))


def plain(text: object) -> str:
    """Without differences of case and spacing."""
    return " ".join(str(text).split()).casefold()


def _listed(values: Iterable[str]) -> str:
    texts = list(values)
    return f"{len(texts)} items ({', '.join(texts)[:80]})"
