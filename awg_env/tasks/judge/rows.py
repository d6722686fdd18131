"""Conditions on the database's rows, and the changes that are allowed besides.

A column's expected value is a plain value, a test such as `where`, or an `added` condition,
which stands for the key of the row that it matched. Its `column(name)` stands for another.
"""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from awg_env.tasks.judge.changes import Change, Row, blank
from awg_env.tasks.judge.conditions import Condition, Facts, plain
from awg_env.tasks.judge.mentions import cleaned, masked, numbers


@dataclass(frozen=True, repr=False)
class Test:
    """An expected value that is a rule. Two tests with the same description are the same test."""

    description: str
    passes: Callable[[Any], object] = field(compare=False)

    def __repr__(self) -> str:
        return self.description


def where(description: str, passes: Callable[[Any], object]) -> Test:
    """Any value that a function accepts. The description should name what the function expects."""
    return Test(description, passes)


def prose(text: object) -> Test:
    """These words, in whatever markup an editor wraps them."""

    def passes(value: object) -> bool:
        return _bare(html.unescape(re.sub(r"<[^>]*>", " ", str(value)))) == _bare(text)

    return Test(f"the words {str(text)!r}", passes)


def figure(number: int | Decimal, unit: str = "") -> Test:
    """A text that is this number, with at most its unit and some punctuation."""

    def passes(value: object) -> bool:
        text = cleaned(str(value))
        found = numbers(text, unit)
        says_more = re.search(r"[\w<>≤≥≠+]", masked(text, found))
        return [each.value for each in found] == [number] and not says_more

    return Test(str(number), passes)


def equals(value: Any, expected: Any) -> bool:
    """Whether a column's value is the expected one, however the database stores that type."""
    if isinstance(expected, Test):
        return bool(expected.passes(value))
    if blank(value) or blank(expected):
        return blank(value, expected)
    try:
        if isinstance(expected, Decimal):
            return Decimal(str(value)) == expected
        if isinstance(expected, date):
            moment = datetime.fromisoformat(str(value)).replace(tzinfo=None)
            if isinstance(expected, datetime):
                return moment == expected.replace(tzinfo=None)
            return moment.date() == expected
    except (InvalidOperation, ValueError):
        return False
    if isinstance(expected, str):
        return _bare(value) == _bare(expected)
    return bool(value == expected)


def _bare(text: object) -> str:
    """Whether a quoted sentence's full stop belongs to it is anyone's guess."""
    return re.sub(r"(?<=\w)[.。]$", "", plain(text))


@dataclass(frozen=True)
class RowCondition(Condition):
    verb: str
    table: str
    which: Mapping[str, Any]
    """Columns that pick the row out, as it was."""
    values: Mapping[str, Any]
    """Columns as they must be now."""
    tests: tuple[Test, ...] = ()
    """Of the whole row."""

    def column(self, name: str) -> "Reference":
        """Stands for a column of the row that this matched."""
        return Reference(self, name)

    def concerns(self, change: Change, facts: Facts) -> bool:
        """Whether a change is an attempt at this one, right or wrong."""
        same_kind = (change.verb, change.table) == (self.verb, self.table)
        return same_kind and not any(mismatches(change.before or {}, self.which, facts))

    def faults(self, change: Change, facts: Facts) -> list[str]:
        failed = (f"it lacks {test}" for test in self.tests if not test.passes(change.row))
        return [*mismatches(change.row, self.values, facts), *failed]

    def matches(self, facts: Facts) -> list[Change]:
        attempts = (change for change in facts.changes if self.concerns(change, facts))
        return [change for change in attempts if not self.faults(change, facts)]

    def failure(self, facts: Facts) -> str:
        attempts = [self.faults(c, facts) for c in facts.changes if self.concerns(c, facts)]
        if not attempts:
            columns = _listed(self.which or self.values)
            return f"No row of {self.table} with {columns} was {self.verb}."
        faults = min(attempts, key=len)
        return f"In the {self.verb} row of {self.table}, {faults[0]}." if faults else ""


@dataclass(frozen=True)
class Reference:
    row: RowCondition
    column: str | None = None
    """None is the row's key."""

    def values(self, facts: Facts) -> list[Any]:
        found = self.row.matches(facts)
        return [each.key if self.column is None else each.row[self.column] for each in found]


def added(table: str, /, *tests: Test, **values: Any) -> RowCondition:
    """One new row has these values and passes these tests. Its other columns may hold anything."""
    return RowCondition("added", table, {}, values, tests)


def changed(table: str, which: int | Mapping[str, Any], /, **values: Any) -> RowCondition:
    """The row with these columns, or this `id`, now has these values, and no other new ones."""
    return RowCondition("changed", table, _columns(which), values)


def removed(table: str, which: int | Mapping[str, Any]) -> RowCondition:
    """The row with these columns, or this `id`, is gone."""
    return RowCondition("removed", table, _columns(which), {})


@dataclass(frozen=True)
class Allowed:
    table: str
    columns: tuple[str, ...]
    which: Mapping[str, Any]
    verb: str = ""
    """Only changes of this kind, if it is given."""
    unless: Mapping[str, Any] = field(default_factory=dict)
    """No row that has all of these columns."""

    def excuses(self, change: Change, facts: Facts) -> set[str]:
        """The columns of a change that do not count."""
        verb = "changed" if self.columns else self.verb or change.verb
        if (change.table, change.verb) != (self.table, verb):
            return set()
        if self.unless and not any(mismatches(change.row, self.unless, facts)):
            return set()
        rows = filter(None, (change.before, change.after))
        if any(any(mismatches(row, self.which, facts)) for row in rows):
            return set()
        return set(self.columns or change.row)


def allowed(table: str, /, *columns: str, **which: Any) -> Allowed:
    """Changes that are neither required nor counted against the episode.

    Args:
        table: The table.
        columns: The columns that may change. With none, rows may also be added and removed.
        which: Values that a row must have, before and after, for this to apply.
    """
    return Allowed(table, columns, which)


def mismatches(row: Row, expected: Mapping[str, Any], facts: Facts) -> Iterator[str]:
    for name, value in expected.items():
        if isinstance(value, RowCondition | Reference):
            other = value if isinstance(value, Reference) else Reference(value)
            # Some schemas keep a number that refers to a row as text.
            if str(row[name]) not in map(str, other.values(facts)):
                yield f"{name} is not that of the required {other.row.table}"
        elif not equals(row[name], value):
            yield f"{name} is {str(row[name])[:80]}, not {value}"


def _columns(which: int | Mapping[str, Any]) -> Mapping[str, Any]:
    return {"id": which} if isinstance(which, int) else which


def _listed(values: Mapping[str, Any]) -> str:
    own = ((k, v) for k, v in values.items() if not isinstance(v, RowCondition | Reference))
    return ", ".join(f"{name} {value}" for name, value in own) or "the required relations"
