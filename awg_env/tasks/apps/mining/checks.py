"""Learning a template's checks from the differences that its plays made.

Each column of each changed row could have come from a typed value, from the chosen row, or be the
same every time. Only an explanation that holds in every play is kept. A column with none, such as
a time or a token, is not checked. Nor is bookkeeping, which a correction would leave otherwise.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from awg_env.tasks.apps.database import Schema
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import Field, Job, Learnt, Lost, Play
from awg_env.tasks.apps.templates import Allow, Check
from awg_env.tasks.apps.worlds import as_key, date_in, expected_value
from awg_env.tasks.judge import Change
from awg_env.tasks.judge.changes import blank
from awg_env.tasks.judge.rows import equals

_MAX_CONSTANT_CHARS, _MAX_LISTED_ROWS = 60, 30
NEW = "new"
"""The name of the check on the row that a form adds."""


def holds_value(field: Field, play: Play, change: Change, column: str) -> bool:
    """Whether a column got the value that was put into a field."""
    text, stored = play.values.get(field.name), change.row[column]
    if text is None or change.after is None or column not in change.columns:
        return False
    if field.kind != "select":
        return equals(stored, expected_value(field.kind, text))
    if field.source:
        # A small number could be anything's key.
        related = words.alike(column, f"{field.label} {field.source}")
        related |= len(field.options) > 1 and column.endswith("er_id")
        return related and str(stored) == str(field.options.get(text))
    return equals(stored, text) and (not text.isdigit() or words.alike(column, field.label))


def without_bookkeeping(columns: Mapping[str, Any]) -> dict[str, Any]:
    """A value that was typed stays, and so does the `key` of a setting's `value`."""
    return {
        name: value
        for name, value in columns.items()
        if _is_placeholder(value) or "value" in columns or not words.is_bookkeeping(name)
    }


@dataclass(eq=False)
class _Slot:
    """The same change in every play, and what explains its columns."""

    changes: list[Change]
    given: dict[str, str]
    """Columns that hold a field's value, with the field's name."""
    known: dict[str, Any]
    """Every column that is explained, as a template writes it."""
    where: dict[str, Any]

    @property
    def verb(self) -> str:
        return self.changes[0].verb

    @property
    def table(self) -> str:
        return self.changes[0].table

    @property
    def is_log(self) -> bool:
        return words.is_log(self.table)

    @property
    def new(self) -> dict[str, Any]:
        """The explained columns that every play wrote."""
        written = set.intersection(*(change.columns for change in self.changes))
        new = {name: value for name, value in self.known.items() if name in written}
        # For "Move up", a position is the work itself.
        return without_bookkeeping(new) or new


class Learner:
    """Raises `Lost` if the plays show no way to check the work."""

    def __init__(self, job: Job, common: Learnt, schema: Mapping[str, Schema]) -> None:
        self._job, self._plays, self._schema, self._common = job, job.plays, schema, common
        self._changes = [common.counted(play.changes) for play in job.plays]
        self._given = [field for field in job.fields if field.use == "given"]
        self._slots = [slot for change in self._changes[0] if (slot := self._align(change))]
        self._required: dict[_Slot, dict[str, Any]] = {}
        self._require_values()
        self._require_fixed_field()
        self._require_subject()
        if not self._required:
            raise Lost("it changes nothing that could be checked")
        self.main = next(iter(self._required))
        """The row that the work is about."""

    @property
    def is_on_subject(self) -> bool:
        """Whether the chosen row itself is changed or removed."""
        return any(map(self._is_subject, self._required))

    @property
    def is_tied(self) -> bool:
        """Whether the checks depend on the chosen row."""
        return any(map(self._is_tied, self._required))

    def checks(self) -> list[Check]:
        checks = []
        for slot, values in self._required.items():
            if slot.verb == "added":
                links = {} if slot is self.main else self._links(list(enumerate(slot.changes)))
                values = {k: v for k, v in slot.known.items() if not blank(v)} | values | links
            name = NEW if slot is self.main and slot.verb == "added" else ""
            fields = {slot.verb: slot.table, "where": slot.where, "values": values, "name": name}
            checks.append(Check.model_validate(fields))
        return checks

    # Explaining columns

    def _explanations(self, play: Play, change: Change, column: str, old: bool) -> list[Any]:
        """Every way in which a template could write this value, the best first."""
        table, value = change.table, (change.before or {})[column] if old else change.row[column]
        given = () if old else (f for f in self._given if holds_value(f, play, change, column))
        found: list[Any] = [f"{{{field.name}}}" for field in given]
        serial = change.verb == "added" and self._schema[table].key == (column,)
        if serial and isinstance(value, int):
            return []
        doubtful = []
        for subject in reversed(self._job.place.subjects):
            row = play.rows[subject.role]
            for name in dict.fromkeys([*self._schema[subject.table].key, subject.column]):
                if not _same(row[name], value):
                    continue
                links = [c for c in change.row if self._links_to(table, c, subject.table)]
                if not isinstance(row[name], int) or column in links:
                    found.append(f"{{{subject.role}.{name}}}")
                elif (not links or table == subject.table) and self._refers(table, column):
                    doubtful.append(f"{{{subject.role}.{name}}}")
        text = str(value)
        if len(text) <= _MAX_CONSTANT_CHARS and not (date_in(value) or re.search(r"[{}\[]", text)):
            found.append(value)
        return found + doubtful

    def _links_to(self, table: str, column: str, target: str) -> bool:
        schema = self._schema[table]
        if (table, (column,)) == (target, schema.key) or schema.references.get(column) == target:
            return True
        stem = column.lower().removesuffix("_id")
        is_named = stem != "id" and words.singular(target).endswith(stem)
        return is_named and column not in schema.references

    def _refers(self, table: str, column: str) -> bool:
        schema = self._schema[table]
        by_name = column.lower().endswith(("id", "pk")) or column in self._schema
        return by_name or column in schema.references or column in schema.key

    def _common_to(self, pairs: Sequence[tuple[Play, Change]], old: bool) -> dict[str, Any]:
        known = {}
        for column in pairs[0][1].row:
            first, *others = (self._explanations(*pair, column, old) for pair in pairs)
            if fitting := [way for way in first if all(way in other for other in others)]:
                known[column] = fitting[0]
        return known

    def _where(self, pairs: Sequence[tuple[Play, Change]]) -> dict[str, Any]:
        """Columns that pick out an old row: its key, or else its link to the chosen row."""
        known, key = self._common_to(pairs, old=True), self._schema[pairs[0][1].table].key
        if key and all(name in known for name in key):
            return {name: known[name] for name in key}
        return known if any(map(self._names_subject, known.values())) else {}

    def _partner(self, change: Change, play: Play, changes: list[Change]) -> Change | None:
        """The change of another play that is most like one of the first play's."""

        def likeness(other: Change) -> int:
            pairs = [(self._plays[0], change), (play, other)]
            if change.verb != "added" and not self._where(pairs):
                return -1
            known = self._common_to(pairs, old=False).values()
            return sum(3 if _is_placeholder(value) else 1 for value in known)

        same_kind = (c for c in changes if (c.verb, c.table) == (change.verb, change.table))
        scored = [(likeness(other), other) for other in same_kind]
        score, best = max(scored, key=lambda pair: pair[0], default=(-1, None))
        return best if score >= 0 else None

    def _align(self, change: Change) -> _Slot | None:
        pairs = [(self._plays[0], change)]
        for play, changes in zip(self._plays[1:], self._changes[1:], strict=True):
            if (partner := self._partner(change, play, changes)) is None:
                return None
            pairs.append((play, partner))
        where = {} if change.verb == "added" else self._where(pairs)
        if change.verb != "added" and not where:
            return None
        known = self._common_to(pairs, old=False)
        known = without_bookkeeping(known) if change.verb == "added" else known
        names = {f"{{{field.name}}}": field.name for field in self._given}
        given = {column: names[way] for column, way in known.items() if way in names}
        return _Slot([change for _, change in pairs], given, known, where)

    def _names_subject(self, value: object) -> bool:
        subject = self._job.subject
        return bool(subject and str(value).startswith(f"{{{subject.role}."))

    def _is_subject(self, slot: _Slot) -> bool:
        subject, first = self._job.subject, slot.changes[0]
        chosen = subject and (subject.table, self._plays[0].key)
        return first.verb != "added" and (first.table, as_key(first.key)) == chosen

    def _is_tied(self, slot: _Slot) -> bool:
        columns = slot.known if slot.verb == "added" else slot.where
        return any(map(self._names_subject, columns.values()))

    # What is required

    def _require_values(self) -> None:
        """As few rows as hold every given value. Copies in logs are only allowed."""
        left = {field.name for field in self._given}

        def merit(slot: _Slot) -> tuple[int, ...]:
            held, is_edit = len(left & set(slot.given.values())), slot.verb == "changed"
            return self._is_subject(slot), not slot.is_log, held, is_edit, len(slot.known)

        while left:
            holders = [slot for slot in self._slots if left & set(slot.given.values())]
            if not holders:
                raise Lost(f"no column holds what was put into {min(left)!r}")
            slot = max(holders, key=merit)
            self._required[slot] = {column: slot.known[column] for column in slot.given}
            left -= set(slot.given.values())

    def _require_fixed_field(self) -> None:
        """Its effect is what every play did, and the play that left it alone did not."""
        if (contrast := self._job.contrast) is None:
            return
        changes = self._common.counted(contrast.changes)
        slots = (slot for slot in self._slots if slot in self._required or not slot.is_log)
        for slot in sorted(slots, key=lambda s: (s not in self._required, not self._is_subject(s))):
            other = self._partner(slot.changes[0], contrast, changes)
            anyway = {column: other.row[column] for column in other.columns} if other else {}
            fixed = {k: v for k, v in slot.new.items() if not _is_placeholder(v)}
            if effect := {k: v for k, v in fixed.items() if (k, v) not in anyway.items()}:
                values = {} if slot.verb == "removed" else effect
                self._required[slot] = self._required.get(slot, {}) | values
                return
        raise Lost("the database does not show the effect of a choice")

    def _require_subject(self) -> None:
        """A row that ties the work to the chosen row. For a click, all that it changes."""
        slots = [slot for slot in self._slots if slot.verb != "changed" or slot.new]
        own = [slot for slot in slots if self._is_subject(slot)]
        if self._required:
            wanted = [slot for slot in own if slot.verb == "removed"]
            if not (wanted or any(map(self._is_tied, self._required))):
                wanted = [s for s in slots if s.verb == "added" and self._is_tied(s)]
                wanted = sorted(wanted, key=lambda slot: slot.is_log)[:1]
        else:
            tied = [slot for slot in slots if self._is_tied(slot) or not self._job.subject]
            wanted = own or [slot for slot in tied if not slot.is_log][:2]
        for slot in wanted:
            self._required.setdefault(slot, slot.new if slot.verb == "changed" else {})

    # What is allowed besides

    def allowances(self) -> list[Allow]:
        """The other changes of the plays, each described as narrowly as they show."""
        rules: list[dict[str, Any]] = []
        for slot, values in self._required.items():
            others = sorted(set().union(*(each.columns for each in slot.changes)) - set(values))
            if slot.verb == "changed" and others:
                rules.append({"changed": slot.table, "where": slot.where, "columns": others})
        required = {id(change) for slot in self._required for change in slot.changes}
        groups: dict[tuple[str, str], list[tuple[int, Change]]] = defaultdict(list)
        for number, changes in enumerate(self._changes):
            for change in changes:
                if id(change) not in required:
                    groups[change.verb, change.table].append((number, change))
        for (verb, table), members in groups.items():
            touched = set().union(*(change.columns for _, change in members))
            columns = sorted(touched) if verb == "changed" else []
            for where in self._narrowed(members, touched):
                rules.append({verb: table, "where": where, "columns": columns})
        return [Allow.model_validate(rule) for rule in rules]

    def _narrowed(
        self, members: list[tuple[int, Change]], touched: set[str]
    ) -> Iterator[dict[str, Any]]:
        first = members[0][1]
        pairs = [(self._plays[number], change) for number, change in members]
        known = self._common_to(pairs, old=first.verb != "added")
        stable = {k: v for k, v in known.items() if first.verb != "changed" or k not in touched}
        ties = self._links(members) or {k: v for k, v in stable.items() if _is_placeholder(v)}
        # In a table of settings, each row is a thing of its own that a stray step could change.
        rivals = any(
            (slot.verb, slot.table) == (first.verb, first.table)
            and (first.verb != "changed" or touched & set(values))
            for slot, values in self._required.items()
        )
        left = {id(change) for _, change in members}
        slots = [slot for slot in self._slots if id(slot.changes[0]) in left]
        listed = len(members) == len(slots) * len(self._plays) and len(slots) <= _MAX_LISTED_ROWS
        if listed and (rivals or not (ties or slots[0].is_log or first.verb == "changed")):
            yield from (slot.where or slot.known for slot in slots)
        else:
            yield stable | ties if rivals else ties

    def _links(self, members: list[tuple[int, Change]]) -> dict[str, str]:
        """The columns that refer to the row that the form adds."""
        main, first = self.main, members[0][1]
        key, schema = self._schema[main.table].key, self._schema[first.table]
        if not (main.verb == first.verb == "added" and len(key) == 1):
            return {}
        return {
            column: f"{{{NEW}.{key[0]}}}"
            for column in first.row
            if self._refers(first.table, column)
            and ((column,) != schema.key or column in schema.references)
            and all(_same(change.row[column], main.changes[n].key) for n, change in members)
        }


def _same(one: object, other: object) -> bool:
    return not blank(one) and str(one) == str(other)


def _is_placeholder(value: object) -> bool:
    return isinstance(value, str) and value.startswith("{")
