"""The verdict: every condition holds, and nothing else has changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from awg_env.tasks.judge.answers import Impossible, gives_up
from awg_env.tasks.judge.changes import Change
from awg_env.tasks.judge.conditions import Condition, Facts
from awg_env.tasks.judge.rows import Allowed, RowCondition


@dataclass(frozen=True)
class Verdict:
    progress: float
    """The share of the conditions that hold. A stray change, or N/A without cause, makes it 0."""
    detail: str = ""
    """The first thing that is wrong."""

    @property
    def success(self) -> bool:
        return self.progress == 1


def judge(conditions: Sequence[Condition], allowances: Sequence[Allowed], facts: Facts) -> Verdict:
    """Judge the facts as they stand, at any point of an episode."""
    claims = _claims([c for c in conditions if isinstance(c, RowCondition)], facts)
    for change in facts.changes:
        left = change.columns.difference(*(each.excuses(change, facts) for each in allowances))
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
    return Verdict(failures.count("") / len(failures), next(filter(None, failures), ""))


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
