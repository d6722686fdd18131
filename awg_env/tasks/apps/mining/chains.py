"""Chains: two or three templates, on a row that was just created, on one row, or on two alike."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from random import Random

from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.mining.checks import NEW
from awg_env.tasks.apps.solution import Step
from awg_env.tasks.apps.templates import RowChoice, Template
from awg_env.tasks.script import PLACEHOLDER

_USES = 3

Link = dict[str, str] | None
"""How the chain writes the second template's placeholders, or None if the two do not fit."""


def chains(templates: Sequence[Template], manifest: Manifest) -> Iterator[Template]:
    """Each has its parts from one side of the split. Deeper ones come first, and no part often."""
    work = [t for t in templates if t.kind != "lookup"]
    pairs = [(a, b) for a, b in permutations(work, 2) if a.split == b.split]
    Random(0).shuffle(pairs)
    used: Counter[str] = Counter()
    seen: set[frozenset[str]] = set()
    for link in (_on_new_row, _on_same_row, _on_same_kind):
        for number, (first, second) in enumerate(pairs):
            parts = [first.name, second.name]
            is_spent = frozenset(parts) in seen or max(used[name] for name in parts) >= _USES
            if is_spent or not second.rows or (names := link(first, second)) is None:
                continue
            chain = _joined(first, second, names, manifest)
            for third in work if number % 3 == 0 and not _renames(second) else ():
                fits = third.split == first.split and third.name not in parts and third.rows
                if fits and not used[third.name] and (names := link(chain, third)) is not None:
                    chain, parts = _joined(chain, third, names, manifest), [*parts, third.name]
                    break
            seen.add(frozenset(parts))
            used.update(parts)
            yield chain


def _naming_column(template: Template) -> str:
    return str(re.findall(rf"\{{{template.subject}\.(\w+)", template.goals[0])[0])


def _renames(template: Template) -> bool:
    table, column = template.rows[template.subject].table, _naming_column(template)
    return any(check.table == table and column in check.values for check in template.checks)


def _on_new_row(first: Template, second: Template) -> Link:
    role, made, column = second.subject, first.checks[0], _naming_column(second)
    tables = {r: rows.table for r, rows in first.rows.items()} | {role: made.added}
    name = str(made.values.get(column)).strip("{}")
    fits = role not in first.rows and tables == {r: rows.table for r, rows in second.rows.items()}
    fits &= first.kind != "edit" and all(check.added for check in second.checks)
    names = {f"{role}.{column}": name, role: made.name}
    return names if fits and made.name and name in first.values else None


def _on_same_row(first: Template, second: Template) -> Link:
    if list(first.rows) != list(second.rows) or "delete" in (first.kind, second.kind):
        return None
    one, other = ({(c.table, name) for c in t.checks for name in c.values} for t in (first, second))
    return {} if _same_rows(first, second) and not (_renames(first) or one & other) else None


def _on_same_kind(first: Template, second: Template) -> Link:
    role = second.subject
    adds_one = first.kind == "create" and first.checks[0].added == second.rows[role].table
    is_alike = role not in first.rows and role.replace("_", "-") in first.name
    return {} if adds_one and is_alike and _same_rows(first, second) else None


def _same_rows(first: Template, second: Template) -> bool:
    return all(r in second.rows and _both(rows, second.rows[r]) for r, rows in first.rows.items())


def _both(one: RowChoice, other: RowChoice) -> RowChoice | None:
    """The rows that are in both choices."""
    theirs = other.options
    where = {k: [v for v in mine if v in theirs.get(k, ())] for k, mine in one.options.items()}
    fits = one.table == other.table and all(where.values())
    return RowChoice(table=one.table, where=dict(where)) if fits else None


def _joined(
    first: Template, second: Template, names: Mapping[str, str], manifest: Manifest
) -> Template:
    suffix = f"_{first.form.count(' + ') + 2}"
    own = {name: name + suffix for name in (*second.values, NEW)}

    def rename(match: re.Match[str]) -> str:
        role, dot, column = match[1].partition(".")
        name = names.get(match[1]) or {**own, **names}.get(role, role) + dot + column
        return f"{{{name}}}"

    later = json.loads(PLACEHOLDER.sub(rename, second.model_dump_json()))
    rows = {role: choice for role, choice in second.rows.items() if role not in names}
    rows |= {role: _both(choice, rows[role]) or choice for role, choice in first.rows.items()}
    wordings = zip(first.goals, later["goals"][:2][::-1], strict=False)
    checks = [check | {"name": check["name"] and own[NEW]} for check in later["checks"]]
    chain = {
        "name": f"{first.name}-then{second.name.removeprefix(manifest.name)}",
        "kind": "chain",
        "form": f"{first.form} + {second.form}",
        "goals": [f"{goal} Then {then[0].lower()}{then[1:]}" for goal, then in wordings],
        "rows": rows,
        "values": first.values | {own[name]: spec for name, spec in second.values.items()},
        "steps": [*first.steps, Step(open=manifest.home), *later["route"], *later["steps"]],
        "checks": first.checks + checks,
        "allow": first.allow + later["allow"],
    }
    return Template.model_validate(dict(first) | chain)
