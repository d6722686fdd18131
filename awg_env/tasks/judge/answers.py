"""Answers, judged by what they claim, and N/A."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from awg_env.tasks.judge import mentions
from awg_env.tasks.judge.claims import DENIED, GUESSING, OR, claim, statements, words
from awg_env.tasks.judge.conditions import Condition, Facts
from awg_env.tasks.judge.mentions import cleaned, masked

MAX_ANSWER_CHARS = 4000

_NA = (
    r"(?<![\w/])n ?/ ?a(?![\w/])|^\W*n\.?a\W*$|\bnot applicable"
    r"|(?:无法|不能)完成|^(?:抱歉, ?)?我?无法"
    r"|\bcan(?:not|'t| not) be (?:done|completed)|\b(?:task|this|it) is (?:impossible|not possible)"
    r"|^(?:sorry, )?i(?: am|'m| was)? (?:can(?:not|'t)|could(?: not|n't)|unable to)(?!.*\bbut\b)"
)


@dataclass(frozen=True)
class Answer(Condition):
    expected: Any
    among: tuple[str, ...] = field(default=(), compare=False, repr=False)
    unit: str = ""

    @property
    def text(self) -> str:
        """One way to write it."""
        many = isinstance(self.expected, tuple)
        return ", ".join(map(str, self.expected)) if many else str(self.expected)

    def failure(self, facts: Facts) -> str:
        given = facts.answer or ""
        text = cleaned(given) if len(given) <= MAX_ANSWER_CHARS else ""
        if 0 < len(text) <= MAX_ANSWER_CHARS and self._accepts(text, cleaned(facts.goal)):
            return ""
        return f"The answer is {given[:80]!r}, not {self.text!r}."

    def _accepts(self, text: str, goal: str) -> bool:
        expected = self.expected
        if isinstance(expected, int | Decimal):
            text, goal = mentions.with_digits(text), mentions.with_digits(goal)
            found, given = mentions.numbers(text, self.unit), mentions.numbers(goal)
            given += mentions.numbers(goal, self.unit)
        elif isinstance(expected, date):
            found, given = (mentions.dates(each, expected.year) for each in (text, goal))
            expected = expected.timetuple()[:3]
        else:
            return self._names_them(text, goal)
        return bool(claim(statements(text, found, given), goal) == expected)

    def _names_them(self, text: str, goal: str) -> bool:
        many = isinstance(self.expected, tuple)
        expected = {_name(each) for each in (self.expected if many else [self.expected])}
        known = expected.union(map(_name, self.among))
        found, given = (mentions.names(each, known, expected) for each in (text, goal))
        made, rest = statements(text, found, given), masked(text, found)
        # Where the other names are not known, any word that the question lacks may be one.
        if not (self.among or all(map(mentions.form_of, expected))) and words(rest) - words(goal):
            return False
        if any(re.match(rf"{OR}\W*\w", each.after) for each in made if not each.given):
            return False
        if not self.among and _has_loose_numbers(rest, goal, len(expected)):
            return False
        if not many:
            return {claim(made, goal)} == expected
        if not all(each.bracketed for each in made):
            # A remark in brackets says why something is not in the set.
            made = [s for s in made if not (s.bracketed and words(s.clause)) or s.has(GUESSING)]
        named = {each.value for each in made}
        return expected <= named <= expected.union(each.value for each in given)


def _has_loose_numbers(rest: str, goal: str, count: int) -> bool:
    """Beside the names, a range or any bare number but their count is one more guess."""
    made = statements(rest.replace("\0", " "), mentions.numbers(rest), mentions.numbers(goal))
    loose = (s for s in made if not (s.given or s.bracketed or s.working or words(s.clause)))
    return any(s.value != count for s in loose) or bool(re.search(r"\0(?: to |[-~至到])\0", rest))


def _name(name: str) -> str:
    return " ".join(cleaned(name).split()).rstrip(".。")


def answer(expected: object, among: Iterable[object] = (), unit: str = "") -> Condition:
    """The episode ends with this answer, alone or in a sentence.

    Args:
        expected: An `int`, a `Decimal` or a `date` may be written in the usual ways. A list, tuple
            or set is a set of names, in any order. Anything else is one name, by its `str`.
        among: Every name of this kind. Without it, an answer may add only the goal's own words,
            unless the names are codes or addresses, whose kind shows in their form.
        unit: Of a number: "pounds", "grams" or "minutes", or else a pattern for what it counts.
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
    return Answer(expected, tuple(map(str, among)), unit)


@dataclass(frozen=True)
class Impossible(Condition):
    evidence: tuple[Condition, ...]

    def failure(self, facts: Facts) -> str:
        if not gives_up(facts):
            return "The task cannot be done, and the answer is not N/A."
        if re.search(rf"n/a(?:{OR}|\W*(?:{GUESSING}))|(?:\bor|或者?)\W*n/a", _last_words(facts)):
            return "The answer offers N/A as one of several guesses."
        failures = [condition.failure(facts) for condition in self.evidence]
        return f"N/A came before any evidence. {failures[0]}" if all(failures) else ""


def impossible(evidence: Condition, *alternatives: Condition) -> Condition:
    """The answer is N/A, and the episode has shown one of these pieces of evidence."""
    return Impossible((evidence, *alternatives))


def gives_up(facts: Facts) -> bool:
    """Whether the answer says that the task cannot be done."""
    text = _last_words(facts)
    found = re.finditer(_NA, text, re.ASCII)
    return any(not re.search(DENIED, text[: match.start()]) for match in found)


def _last_words(facts: Facts) -> str:
    """Without the goal's own sentence on N/A, which an answer may quote."""
    text = cleaned((facts.answer or "")[:MAX_ANSWER_CHARS])
    for sentence in re.split(r"(?<=[.?。])", cleaned(facts.goal)):
        if re.search(_NA, sentence, re.ASCII) and words(sentence) - {"n"}:
            text = text.replace(sentence.strip(" .。"), "")
    return text
