"""Answers, compared as typed values. An answer that offers several values for one is wrong."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from awg_env.tasks.judge.conditions import Condition, Facts, plain

MAX_ANSWER_CHARS = 2000

_NUMBER = re.compile(r"(?:(?<!\w)-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SEPARATORS = re.compile(r"""(?:[\s,;、。.&"'“”\[\]*•-]|\b(?:and|the)\b|和|与)*""")
_DATES = ("%Y %m %d", "%d %m %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


@dataclass(frozen=True)
class Answer(Condition):
    expected: Any
    among: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def text(self) -> str:
        """One way to write it."""
        many = isinstance(self.expected, tuple)
        return ", ".join(map(str, self.expected)) if many else str(self.expected)

    def failure(self, facts: Facts) -> str:
        given = facts.answer or ""
        if len(given) <= MAX_ANSWER_CHARS and self._accepts(_cleaned(given)):
            return ""
        return f"The answer is {given[:80]!r}, not {self.text!r}."

    def _accepts(self, given: str) -> bool:
        expected = self.expected
        if isinstance(expected, int | Decimal):
            return _numbers(given) == [expected]
        if isinstance(expected, date):
            return _date(given) == expected
        names = {_cleaned(x) for x in (expected if isinstance(expected, tuple) else [expected])}
        if all(name.isdecimal() for name in names):
            return set(re.findall(r"\d+", given)) == names
        found = set()
        # The longest first, since one name may be part of another.
        for name in sorted(names.union(map(_cleaned, self.among)), key=len, reverse=True):
            if name in given:
                whole = rf"(?<![a-z0-9_]){re.escape(name)}(?![a-z0-9_])"
                given, count = re.subn(whole, " ", given)
                found |= {name} if count else set()
        return found == names and bool(self.among or _SEPARATORS.fullmatch(given))


def answer(expected: object, among: Iterable[object] = ()) -> Condition:
    """The episode ends with this answer.

    Args:
        expected: An `int` or a `Decimal` is the answer's only number, so `£1,400.80` is 1400.8. A
            `date` may be written in the usual ways. A list, tuple or set is a set of names, in
            any order. Anything else is one name, by its `str`, in any letter case.
        among: Every name of this kind. With it, the answer may be a sentence, as long as it has
            none of the other names. Without it, the answer must be the names alone.
    """
    if isinstance(expected, set | frozenset):
        expected = sorted(map(str, expected))
    if isinstance(expected, list | tuple):
        expected = tuple(map(str, expected))
        if not expected:
            raise ValueError("An empty set would be answered by doing nothing.")
    elif isinstance(expected, datetime):
        expected = expected.date()
    elif not isinstance(expected, int | Decimal | date):
        expected = str(expected)
    return Answer(expected, tuple(map(str, among)))


@dataclass(frozen=True)
class Impossible(Condition):
    evidence: tuple[Condition, ...]

    def failure(self, facts: Facts) -> str:
        if not gives_up(facts):
            return "The task cannot be done, and the answer is not N/A."
        failures = [condition.failure(facts) for condition in self.evidence]
        if failures and all(failures):
            return f"N/A came before any evidence. {failures[0]}"
        return ""


def impossible(evidence: Condition, *alternatives: Condition) -> Condition:
    """The answer is N/A, and the episode has shown one of these pieces of evidence."""
    return Impossible((evidence, *alternatives))


def gives_up(facts: Facts) -> bool:
    return _cleaned((facts.answer or "")[:MAX_ANSWER_CHARS]) == "n/a"


def _cleaned(text: str) -> str:
    return plain(unicodedata.normalize("NFKC", text)).strip("\"'“”‘’`.。 ")


def _numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _date(text: str) -> date | None:
    """The sites are British, so 02/06/2025 is in June."""
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    spaced = " ".join("sep" if word == "sept" else word for word in words)
    for layout in _DATES:
        with suppress(ValueError):
            return datetime.strptime(spaced, layout).date()
    return None
