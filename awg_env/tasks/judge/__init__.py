"""Judging an episode: a pure function of its database's difference, its answer and its pages."""

from awg_env.tasks.judge.answers import Answer, answer, impossible
from awg_env.tasks.judge.changes import Change, Row, Table, compare, read_table
from awg_env.tasks.judge.conditions import (
    Condition,
    Facts,
    Screen,
    holds,
    saw,
    saw_row,
    showing,
)
from awg_env.tasks.judge.rows import (
    Allowed,
    RowCondition,
    added,
    allowed,
    changed,
    figure,
    prose,
    removed,
    where,
)
from awg_env.tasks.judge.verdict import InOrder, Rule, Verdict, judge

__all__ = [
    "Allowed",
    "Answer",
    "Change",
    "Condition",
    "Facts",
    "InOrder",
    "Row",
    "RowCondition",
    "Rule",
    "Screen",
    "Table",
    "Verdict",
    "added",
    "allowed",
    "answer",
    "changed",
    "compare",
    "figure",
    "holds",
    "impossible",
    "judge",
    "prose",
    "read_table",
    "removed",
    "saw",
    "saw_row",
    "showing",
    "where",
]
