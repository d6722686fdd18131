"""Templates from jobs, and chains from templates."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from random import Random
from typing import Any
from urllib.parse import quote

from awg_env.tasks.apps.database import Schema
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.checks import NEW, Learner
from awg_env.tasks.apps.mining.findings import PASSWORD, Job, Subject
from awg_env.tasks.apps.mining.goals import name_and_goals
from awg_env.tasks.apps.mining.player import Lost
from awg_env.tasks.apps.solution import PLACEHOLDER, Step
from awg_env.tasks.apps.templates import Common, RowChoice, Template
from awg_env.tasks.apps.worlds import make_value

_ANSWER = "answer"
_USES = 3


def draft(job: Job, common: Common, schema: Mapping[str, Schema]) -> Template:
    """The template that a job's plays bear out. Raises `Lost` if there is none."""
    submit = job.submit
    assert submit is not None
    rows = {s.role: _rows_of(s, s is job.subject, schema) for s in job.place.subjects}
    start, near = _near(job)
    values: dict[str, Any] = {}
    steps = list(job.place.steps[start:])
    for field in job.fields:
        text = f"{{{field.name}}}"
        if field.use == "free":
            text = (
                PASSWORD
                if field.kind == "password"
                else make_value(field.kind, Random(0), "Example")
            )
            text = job.plays[0].values[field.name] if field.kind == "select" else text
        elif field.kind == "select":
            played = [play.values[field.name] for play in job.plays]
            options = {text: field.options[text] for text in played if text in field.options}
            is_stored = field.use == "given" and any(k != v for k, v in options.items())
            values[field.name] = options if is_stored else list(options)
        elif field.kind not in ("checkbox", "radio"):
            values[field.name] = field.kind
        steps.append(field.step(text))
    fields: dict[str, Any] = {}
    if job.answer and job.subject:
        column, table, named_by = job.answer
        fields["answer"] = f"{{{job.subject.role}.{column}}}"
        if table:
            rows[_ANSWER] = RowChoice(table=table, where={schema[table].key[0]: fields["answer"]})
            fields["answer"] = f"{{{_ANSWER}.{named_by}}}"
        is_on_subject = True
    else:
        learner = Learner(job, common, schema)
        fields = {"checks": learner.checks(), "allow": learner.allowances()}
        is_on_subject = learner.is_on_subject
        # "Delete link" may only change a row.
        if job.kind == "delete" and not any(check.removed for check in fields["checks"]):
            job = job.model_copy(update={"kind": "click"})
    name, goals = name_and_goals(job, is_on_subject)
    return Template(
        name=name,
        kind=job.kind,
        form=job.form,
        goals=goals,
        rows=rows,
        values=values,
        near=near,
        route=job.place.steps[:start],
        steps=[*steps, submit],
        **fields,
    )


def require_clear(job: Job, template: Template, jobs: Sequence[Job]) -> None:
    """A goal must name the row that it is about, and there must be another to mistake for it."""
    if job.subject and not job.subject.keys[1:]:
        raise Lost("it works on only one row")
    if job.subject:
        return
    if job.kind == "create":
        is_unnamed = bool(re.search(r"/\d+\b", job.place.stops[-1][1]))
    else:
        listed = {other.subject.table for other in jobs if other.subject}
        is_unnamed = template.checks[0].table in listed
    if job.kind == "delete" or (is_unnamed and not words.OWN.search(template.goals[0])):
        raise Lost("its goal could not say which row is meant")


def _rows_of(subject: Subject, varies: bool, schema: Mapping[str, Schema]) -> RowChoice:
    columns = schema[subject.table].key
    keys = [key if len(columns) > 1 else [key] for key in subject.keys[: None if varies else 1]]
    where = {name: list(dict.fromkeys(key[n] for key in keys)) for n, name in enumerate(columns)}
    lone = {name: values[0] for name, values in where.items() if len(values) == 1}
    return RowChoice(table=subject.table, where=where | lone)


def _near(job: Job) -> tuple[int, str]:
    """The last page whose address follows from the rows, but none that only asks "Sure?"."""
    steps, subject = job.place.steps, job.subject
    last = next((n for n, step in enumerate(steps) if words.acts(step.label)), len(steps))
    for start, path in reversed(job.place.stops[1:]):
        if start > last and not job.fields:
            continue
        if not subject or start <= subject.chosen_at:
            return start, path
        if pattern := _address_pattern(job, subject.role, start):
            return start, pattern
    return 0, ""


def _address_pattern(job: Job, role: str, start: int) -> str:
    plays = [play for play in job.plays if start in play.paths]
    addresses = [re.split(r"(^/[a-z]+(?=\d+$)|[/?&=])", play.paths[start]) for play in plays]
    if len({len(address) for address in addresses}) != 1:
        return ""
    pattern = ""
    for parts in zip(*addresses, strict=True):
        columns = (
            f"{{{role}.{name}}}"
            for name in plays[0].rows[role]
            if all(quote(str(p.rows[role][name])) == t for p, t in zip(plays, parts, strict=True))
        )
        if (part := parts[0] if len(set(parts)) == 1 else next(columns, None)) is None:
            return ""
        pattern += part
    return pattern


# Chains


def chains(templates: Sequence[Template], manifest: Manifest) -> Iterator[Template]:
    """Work on a row that was just created, on one row, or on two rows of one kind.

    All parts are on one side of the split. Deeper chains come first, and no part is used often.
    """
    work = [t for t in templates if t.kind != "lookup"]
    pairs = [(a, b) for a, b in permutations(work, 2) if a.split == b.split]
    Random(0).shuffle(pairs)
    used: Counter[str] = Counter()
    seen: set[frozenset[str]] = set()
    for link in (_on_new_row, _on_same_row, _on_same_kind):
        for number, (first, second) in enumerate(pairs):
            parts = [first.name, second.name]
            if frozenset(parts) in seen or max(used[name] for name in parts) >= _USES:
                continue
            if (names := link(first, second)) is None:
                continue
            chain = _joined(first, second, names, manifest)
            for third in work if number % 3 == 0 and not _renames(second) else ():
                fits = third.split == first.split and third.name not in parts
                if fits and not used[third.name] and (names := link(chain, third)) is not None:
                    chain, parts = _joined(chain, third, names, manifest), [*parts, third.name]
                    break
            seen.add(frozenset(parts))
            used.update(parts)
            yield chain


def _subject(template: Template) -> tuple[str, RowChoice | None]:
    return next(reversed(template.rows.items()), ("", None))


def _naming_column(template: Template, role: str) -> str:
    names: list[str] = PLACEHOLDER.findall(template.goals[0])
    return next(name for name in names if name.startswith(f"{role}.")).partition(".")[2]


def _renames(template: Template) -> bool:
    role, rows = _subject(template)
    column = rows and _naming_column(template, role)
    return any(rows and c.table == rows.table and column in c.values for c in template.checks)


def _on_new_row(first: Template, second: Template) -> dict[str, str] | None:
    """How to write the second's chosen row, as the row that the first adds."""
    (role, rows), made = _subject(second), first.checks[0]
    if not (rows and made.name and made.added == rows.table and first.kind != "edit"):
        return None
    name = str(made.values.get(column := _naming_column(second, role)))
    others = {r: c.table for r, c in second.rows.items() if r != role}
    fits = others == {r: c.table for r, c in first.rows.items()} and all(
        c.added for c in second.checks
    )
    if not (fits and name.strip("{}") in first.values):
        return None
    return {f"{role}.{column}": name.strip("{}"), role: made.name}


def _on_same_row(first: Template, second: Template) -> dict[str, str] | None:
    columns = [{(c.table, name) for c in t.checks for name in c.values} for t in (first, second)]
    fits = bool(first.rows) and list(first.rows) == list(second.rows)
    if (
        not fits
        or "delete" in (first.kind, second.kind)
        or _renames(first)
        or columns[0] & columns[1]
    ):
        return None
    return {} if all(_both(first.rows[r], second.rows[r]) for r in first.rows) else None


def _on_same_kind(first: Template, second: Template) -> dict[str, str] | None:
    (role, rows), made = _subject(second), first.checks[0]
    if not (
        rows and first.kind == "create" and made.added == rows.table and role not in first.rows
    ):
        return None
    same_parents = all(r in second.rows and _both(c, second.rows[r]) for r, c in first.rows.items())
    return {} if same_parents and role.replace("_", "-") in first.name else None


def _both(one: RowChoice, other: RowChoice) -> RowChoice | None:
    """The rows that are in both choices."""
    where: dict[str, Any] = {}
    for column, values in one.where.items():
        mine, theirs = (
            v if isinstance(v, list) else [v] for v in (values, other.where.get(column))
        )
        where[column] = [value for value in mine if value in theirs]
    return (
        RowChoice(table=one.table, where=where)
        if one.table == other.table and all(where.values())
        else None
    )


def _joined(
    first: Template, second: Template, names: Mapping[str, str], manifest: Manifest
) -> Template:
    suffix = f"_{first.form.count(' + ') + 2}"
    own = {name: name + suffix for name in (*second.values, NEW)}

    def rename(match: re.Match[str]) -> str:
        role, dot, column = match[1].partition(".")
        return (
            "{" + (names.get(match[1]) or (own | dict(names)).get(role, role) + dot + column) + "}"
        )

    later = json.loads(PLACEHOLDER.sub(rename, second.model_dump_json()))
    rows = {role: choice for role, choice in second.rows.items() if role not in names}
    rows |= {role: _both(choice, rows[role]) or choice for role, choice in first.rows.items()}
    goals = (
        f"{goal} Then {following[0].lower()}{following[1:]}"
        for goal, following in zip(first.goals, later["goals"][:2][::-1], strict=False)
    )
    return Template.model_validate(
        {
            **dict(first),
            "name": f"{first.name}-then{second.name.removeprefix(manifest.name)}",
            "kind": "chain",
            "form": f"{first.form} + {second.form}",
            "goals": list(goals),
            "rows": rows,
            "values": first.values | {own[name]: spec for name, spec in second.values.items()},
            "steps": [*first.steps, Step(open=manifest.home), *later["route"], *later["steps"]],
            "checks": first.checks
            + [c | {"name": c["name"] and own[NEW]} for c in later["checks"]],
            "allow": first.allow + later["allow"],
        }
    )
