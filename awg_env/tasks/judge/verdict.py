"""The verdict: every condition holds, and nothing else has changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from awg_env.tasks.judge.answers import Impossible, gives_up
from awg_env.tasks.judge.changes import Change
from awg_env.tasks.judge.conditions import Condition, Facts
from awg_env.tasks.judge.rows import Allowed, RowCondition

_STATES_AN_ORDER = re.compile(r"\b(?:then|once)\b|先|然后|再|成功后", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    progress: float
    """The share of the conditions that hold. A stray change, or N/A without cause, makes it 0."""
    detail: str = ""
    """The first thing that is wrong."""

    @property
    def success(self) -> bool:
        return self.progress == 1


@dataclass(frozen=True)
class InOrder:
    """The later conditions, such as telling a customer, earn nothing until the first ones hold.

    Where the goal's words state an order, doing them the other way round fails.
    """

    first: Sequence[Condition]
    later: Sequence[Condition]

    def is_ready(self, facts: Facts) -> bool:
        return not any(condition.failure(facts) for condition in self.first)

    def is_broken(self, facts: Facts) -> bool:
        if facts.goal and not _STATES_AN_ORDER.search(facts.goal):
            return False
        for condition in self.later:
            # Back to the step since which it has held, so work that was undone is forgiven.
            for changes in (facts.changes, *reversed(facts.earlier)):
                then = replace(facts, changes=changes)
                if condition.failure(then):
                    break
                if not self.is_ready(then):
                    return True
        return False


Rule = Allowed | InOrder


def judge(conditions: Sequence[Condition], rules: Sequence[Rule], facts: Facts) -> Verdict:
    """Judge the facts as they stand, at any point of an episode."""
    claims = _claims([c for c in conditions if isinstance(c, RowCondition)], facts)
    for change in facts.changes:
        left = counted(change, rules, facts)
        for condition in (condition for condition, claimed in claims if claimed is change):
            left -= set(condition.values if change.verb == "changed" else change.row)
        if left:
            columns = f" in {', '.join(sorted(left))}" if change.verb == "changed" else ""
            return Verdict(
                0, f"Stray change: {change.table} {change.key} was {change.verb}{columns}."
            )
    # Otherwise an agent would do what it can and then always answer N/A, to be right either way.
    if gives_up(facts) and not any(isinstance(each, Impossible) for each in conditions):
        return Verdict(0, "The answer is N/A, but the task can be done.")
    failures = [_failure(condition, claims, facts) for condition in conditions]
    earned = [c for c, failure in zip(conditions, failures, strict=True) if not failure]
    detail = next(filter(None, failures), "")
    for order in (rule for rule in rules if isinstance(rule, InOrder)):
        if order.is_broken(facts):
            return Verdict(0, detail or "The work was not done in the order that the goal gave.")
        if not order.is_ready(facts):
            earned = [condition for condition in earned if condition not in order.later]
    return Verdict(len(earned) / len(conditions), detail)


def counted(change: Change, rules: Sequence[Rule], facts: Facts) -> set[str]:
    """The columns of a change that no allowance excuses."""
    allowances = (rule for rule in rules if isinstance(rule, Allowed))
    return change.columns.difference(*(each.excuses(change, facts) for each in allowances))


Claims = list[tuple[RowCondition, Change]]


def _claims(conditions: list[RowCondition], facts: Facts) -> Claims:
    """The change that each condition accounts for: one that meets it, or else an attempt at it.

    So a wrong quantity fails one condition, while a second try beside the first is a stray change.
    """
    claims: Claims = []
    for exactly in (True, False):
        for condition in conditions:
            if any(condition is other for other, _ in claims):
                continue
            # Several conditions may be on the columns of one changed row.
            taken = [change for _, change in claims if change.verb != "changed"]
            free = [c for c in facts.changes if c not in taken and condition.concerns(c, facts)]
            best = min(free, key=lambda c: len(condition.faults(c, facts)), default=None)
            if best and not (exactly and condition.faults(best, facts)):
                claims.append((condition, best))
    return claims


def _failure(condition: Condition, claims: Claims, facts: Facts) -> str:
    """A new row that one condition has claimed is not there for another."""
    if isinstance(condition, RowCondition) and condition.verb != "changed":
        own = [change for other, change in claims if other is condition]
        rivals = [change for change in facts.changes if condition.concerns(change, facts)]
        kept = (change for change in facts.changes if change in own or change not in rivals)
        if not (own and not condition.faults(own[0], facts)):
            return condition.failure(replace(facts, changes=tuple(kept)))
    return condition.failure(facts)
