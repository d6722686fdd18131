"""Answers, judged by what they claim.

Of the values in an answer, one is its claim. It is picked by the wording alone, never by what is
expected, so an answer is one guess at most. Any other value has to be explained: the goal gave it,
or it is working, or words of its own say what it is. Otherwise the answer is a list of guesses.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any

from awg_env.tasks.judge import mentions
from awg_env.tasks.judge.conditions import Condition, Facts
from awg_env.tasks.judge.mentions import Mention, cleaned, masked

MAX_ANSWER_CHARS = 4000

_BREAK = r"[\n;,。!?()、—和与但或]|\.(?!\w)|\b(?:and|or|but|while|whereas)\b"
_FILLER = set(
    """a also an and answer are as at be cost costs else even for here i if in is it its of on one
    or otherwise price s say that the then there think this to too was were well which
    是 的 了 为 也 还 有 和 与 或 者 及 以 答 案""".split()  # noqa: SIM905
)
_GUESS = (
    r"\b(?:maybe|perhaps|possibl[ey]|probably|either|alternativ\w+|might|could|may be|guess\w*|"
    r"options?|candidates?|otherwise|unsure|not sure|if not)\b|可能|也许|或许|猜|候选|不确定"
)
_OR = r"[\W_]*(?:or\b(?! (?:so|not|more|less|fewer)\b)|或(?!以|更)|还是)"
_DENIED_BEFORE = (
    r"(?:(?<!or )\bnot|n't|\bnever|\bneither|\bnor|\bexcept|\bexcluding|rather than|instead of)"
    r"(?: (?:be|by|costs?|due|equal|exactly|is|it|it's|on|the|think|ticket|to|weigh))*[ *#\"]*$"
    r"|(?:不是|并非|而非|不包括|不含|不等于|不为)[ *#\"“]*$"
)
_DENIED_AFTER = (
    r"[ *\"”]*(?:(?:is|was) (?:wrong|incorrect|excluded|left out)|(?:is|was|does)(?: not|n't)"
    r"(?: (?:it|the|right|correct|included|count\w*)\b|\W*$)|不对|是错|不算)"
)
_NA = (
    r"(?<![\w/])n ?/ ?a(?![\w/])|^\W*n\.?a\W*$|\bnot applicable|(?:无法|不能)完成|^\W*我?无法"
    r"|\bcan(?:not|'t| not) be (?:done|completed)|\b(?:task|this|it) is (?:impossible|not possible)"
    r"|^\W*(?:sorry, )?i(?: am|'m| was)? (?:can(?:not|'t)|could(?: not|n't)|unable to)"
    r"(?![\s\S]*\bbut\b)"
)
_RESULT = (
    r"\b(?:total\w*|sum|altogether|together|combined|in all|overall|so|therefore|thus|gives|makes|"
    r"comes? to|difference|apart|gap|more than|heavier|due|deadline|until)\b"
    r"|共|总|合计|差|所以|因此|截止|为止"
)


@dataclass
class _Statement:
    """A mention in its place in the answer."""

    mention: Mention
    before: str
    after: str
    """These two run to the next mention, or else to the end of the text."""
    line: str
    """Its line up to it, in which mentions are masked."""
    given: bool
    working: bool
    words: set[str] = field(default_factory=set)

    @property
    def clause(self) -> str:
        return f"{re.split(_BREAK, self.before)[-1]}\0{re.split(_BREAK, self.after)[0]}"

    @property
    def bracketed(self) -> bool:
        return self.line.count("(") > self.line.count(")")

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.clause))

    @property
    def weight(self) -> int:
        """How much it reads like the answer."""
        signs = (
            (-20, self.mention.fit < 0),
            (8, self.has(r"(?:answer|boxed|答案)[^\0]*\0")),
            (-8, self.bracketed),
            (-6, self.given),
            # It counts or names something else.
            (
                -4,
                not self.mention.fit
                and self.has(r"\0\** ?(?:(?!was|has)[a-z]{2,}s\b|[笔张件个条])")
                and isinstance(self.mention.value, Decimal),
            ),
            (
                -4,
                not self.mention.fit
                and self.has(r"(?:order|ticket|#|单|号) ?\0")
                and isinstance(self.mention.value, Decimal),
            ),
            (-3, self.working),
            (2, self.mention.fit > 0),
            (2, self.has(_RESULT)),
            (2, self.has(r"\*\*\0\*\*")),
            (1, self.has(r"=\W*\0")),
            (-1, self.has(r"\b(?:now|current\w*|today)\b|现在|目前|当前")),
        )
        return sum(weight for weight, holds in signs if holds)


def _statements(text: str, found: list[Mention], given: list[Mention]) -> list[_Statement]:
    """In their order, without those that the text denies."""
    found, rest = sorted(found, key=lambda each: each.start), masked(text, found)
    statements: list[_Statement] = []
    for mention in found:
        head, tail = rest[: mention.start], rest[mention.end :]
        before, after = head.rpartition("\0")[2], tail.partition("\0")[0]
        if re.search(_DENIED_BEFORE, before) or re.match(_DENIED_AFTER, after):
            continue
        line = head.rpartition("\n")[2]
        # An item of a list, a term of an equation, or the details after a value and a colon.
        working = re.match(r" ?(?:[-*•] |\|)|[^:]*\0[^:]*:", line) or re.match(r"[^\n=]*=", tail)
        is_given = any(mention.value == other.value for other in given)
        this = _Statement(mention, before, after, line, is_given, bool(working))
        # In "the weights are 1, 2 and 3" the words hold for all three.
        goes_on = statements and not re.search(r"[.。] ", before)
        this.words = _words(this.clause) or (statements[-1].words if goes_on else set())
        statements.append(this)
    return statements


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+|[一-鿿]", text)) - _FILLER


def _claim(statements: list[_Statement], goal: str) -> object:
    """The one value that an answer stands by, or None."""
    amounts = [s.mention.value for s in statements if s.mention.fit > 0 and not s.given]

    def rank(each: _Statement) -> tuple[int, ...]:
        others: list[Any] = [amount for amount in amounts if amount != each.mention.value]
        weight = each.weight + (len(others) > 1 and sum(others) == each.mention.value)
        # Working leads up to a result. A plain statement comes first, in the words of the question.
        if each.has(f"{_RESULT}|="):
            return weight, len(goal), each.mention.start
        return weight, len(each.words & _words(goal)), -each.mention.start

    if not statements:
        return None
    claim = max(statements, key=rank)
    value = claim.mention.value
    for one, following in pairwise(statements):
        pair = {one.mention.value, following.mention.value}
        if (
            len(pair) > 1
            and value in pair
            and re.match(_OR, one.after)
            and not (one.given and following.given)
        ):
            return None
    others = [each for each in statements if each.mention.value != value]
    # Repeating the question is no answer, even if the answer is one of its values.
    echoes = (
        claim.given
        and others
        and sum(s.mention.value == value for s in statements) < 2
        and not claim.mention.fit
    )
    return None if echoes or any(_is_guess(each, claim) for each in others) else value


def _is_guess(other: _Statement, claim: _Statement) -> bool:
    if other.given:
        return (
            not _words(other.clause)
            and not other.mention.fit
            and not other.bracketed
            and not other.working
        )
    if other.has(_GUESS):
        return True
    if other.bracketed > claim.bracketed or (other.working and other.weight < claim.weight):
        return False
    return other.words <= claim.words and other.mention.fit >= 0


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
        if len(given) <= MAX_ANSWER_CHARS and self._accepts(cleaned(given), cleaned(facts.goal)):
            return ""
        return f"The answer is {given[:80]!r}, not {self.text!r}."

    def _accepts(self, text: str, goal: str) -> bool:
        expected = self.expected
        if isinstance(expected, int | Decimal):
            text, goal = mentions.with_digits(text), mentions.with_digits(goal)
            found, given = (mentions.numbers(each, self.unit) for each in (text, goal))
        elif isinstance(expected, date):
            found, given = (mentions.dates(each, expected.year) for each in (text, goal))
            expected = expected.timetuple()[:3]
        else:
            return self._names_them(text, goal)
        return bool(_claim(_statements(text, found, given), goal) == expected)

    def _names_them(self, text: str, goal: str) -> bool:
        many = isinstance(self.expected, tuple)
        expected = {_name(each) for each in (self.expected if many else [self.expected])}
        known = expected.union(map(_name, self.among))
        found, given = (mentions.names(each, known, expected) for each in (text, goal))
        statements = _statements(text, found, given)
        rest = masked(text, found)
        # Where the other names are not known, any word that the question lacks may be one.
        if not (self.among or all(map(mentions.form_of, expected))) and _words(rest) - _words(goal):
            return False
        if any(re.match(_OR + r"\W*[^\W\0]", each.after) for each in statements if not each.given):
            return False
        if not many:
            return {_claim(statements, goal)} == expected
        # A number that stands alone is one more guess, unless it says how many there are.
        loose = _statements(rest.replace("\0", " "), mentions.numbers(rest), [])
        if all(map(str.isdecimal, expected)) and any(
            not (_words(s.clause) or s.bracketed or s.working or s.mention.value == len(expected))
            for s in loose
        ):
            return False
        named = {each.mention.value for each in statements}
        return expected <= named <= expected.union(each.value for each in given)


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
        if re.search(rf"n/a(?:{_OR}|\W*(?:{_GUESS}))|(?:\bor|或者?)\W*n/a", _last_words(facts)):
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
    return any(not re.search(_DENIED_BEFORE, text[: match.start()]) for match in found)


def _last_words(facts: Facts) -> str:
    return cleaned((facts.answer or "")[:MAX_ANSWER_CHARS])
