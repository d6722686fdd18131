"""Templates from jobs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from random import Random
from typing import Any
from urllib.parse import quote

from awg_env.tasks.apps.database import Schema
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.checks import Learner
from awg_env.tasks.apps.mining.findings import PASSWORD, TICKS, UNNAMED, Job, Learnt, Lost, Subject
from awg_env.tasks.apps.mining.goals import name_and_goals
from awg_env.tasks.apps.solution import Step
from awg_env.tasks.apps.templates import Allow, Check, RowChoice, Template
from awg_env.tasks.apps.worlds import make_value


def draft(job: Job, common: Learnt, schema: Mapping[str, Schema]) -> Template:
    """The template that a job's plays bear out. Raises `Lost` if there is none."""
    rows = {s.role: _rows_of(s, s is job.subject, schema) for s in job.place.subjects}
    (start, near), (values, filling) = _near(job, schema), _filling(job)
    route, steps = job.place.steps[:start], [*job.place.steps[start:], *filling, job.submit]
    parts: dict[str, Any] = {"values": values, "near": near, "route": route, "steps": steps}
    if job.answer and job.subject:
        (column, table, named_by), is_on_subject = job.answer, True
        parts["answer"] = f"{{{job.subject.role}.{column}}}"
        if table:
            rows["answer"] = RowChoice(table=table, where={schema[table].key[0]: parts["answer"]})
            parts["answer"] = f"{{answer.{named_by}}}"
    else:
        learner = Learner(job, common, schema)
        parts |= {"checks": learner.checks(), "allow": learner.allowances()}
        is_on_subject = learner.is_on_subject
        # "Delete link" may only change a row.
        if job.kind == "delete" and not any(check.removed for check in parts["checks"]):
            job = job.model_copy(update={"kind": "click"})
    name, goals = name_and_goals(job, is_on_subject)
    return Template(name=name, kind=job.kind, form=job.form, goals=goals, rows=rows, **parts)


def _filling(job: Job) -> tuple[dict[str, Any], list[Step]]:
    """The values to draw, and the steps that fill in the form."""
    values: dict[str, Any] = {}
    steps = []
    for field in job.fields:
        text = f"{{{field.name}}}"
        played = [play.values.get(field.name, "") for play in job.plays]
        if field.use == "free":
            texts = {"password": PASSWORD, "select": played[0]}
            text = texts.get(field.kind) or make_value(field.kind, Random(0), "Example")
        elif field.kind == "select":
            options = {text: field.options[text] for text in played if text in field.options}
            is_stored = field.use == "given" and any(k != v for k, v in options.items())
            values[field.name] = options if is_stored else list(options)
        elif field.kind not in TICKS:
            values[field.name] = field.kind
        steps.append(field.step(text))
    return values, steps


def _rows_of(subject: Subject, varies: bool, schema: Mapping[str, Schema]) -> RowChoice:
    columns = schema[subject.table].key
    keys = [key if len(columns) > 1 else [key] for key in subject.keys[: None if varies else 1]]
    where = {name: list(dict.fromkeys(key[n] for key in keys)) for n, name in enumerate(columns)}
    lone = {name: values[0] for name, values in where.items() if len(values) == 1}
    return RowChoice(table=subject.table, where=where | lone)


def _near(job: Job, schema: Mapping[str, Schema]) -> tuple[int, str]:
    """The last page whose address follows from the rows, but none that only asks "Sure?"."""
    steps, subject = job.place.steps, job.subject
    last = next((n for n, step in enumerate(steps) if words.acts(step.label)), len(steps))
    for start, path in reversed(job.place.stops[1:]):
        if start > last and not job.fields:
            continue
        if not subject or start <= subject.chosen_at:
            return start, path
        if pattern := _address_pattern(job, subject.role, schema[subject.table].key, start):
            return start, pattern
    return 0, ""


def _address_pattern(job: Job, role: str, key: Sequence[str], start: int) -> str:
    plays = [play for play in job.plays if start in play.paths]
    addresses = [re.split(r"(^/[a-z]+(?=\d+$)|[/?&=])", play.paths[start]) for play in plays]
    if len({len(address) for address in addresses}) != 1:
        return ""
    rows = [play.rows[role] for play in plays]
    # Of columns that happen to agree, the table's key wins, and then the first.
    names = sorted(rows[0], key=lambda name: name not in key)
    columns = {tuple(quote(str(row[name])) for row in rows): name for name in reversed(names)}
    pattern = ""
    for parts in zip(*addresses, strict=True):
        if len(set(parts)) > 1 and parts not in columns:
            return ""
        pattern += f"{{{role}.{columns[parts]}}}" if len(set(parts)) > 1 else parts[0]
    return pattern


# What takes the other jobs or templates to see


def require_clear(job: Job, template: Template, jobs: Sequence[Job]) -> None:
    """A goal must name the row that it is about, and there must be another to mistake for it."""
    if job.subject and not job.subject.keys[1:]:
        raise Lost("it works on only one row")
    if job.subject:
        return
    if job.kind == "create":
        is_unnamed = bool(re.search(r"/\d+\b", job.place.path))
    else:
        listed = {other.subject.table for other in jobs if other.subject}
        is_unnamed = template.checks[0].table in listed
    if job.kind == "delete" or (is_unnamed and not words.OWN.search(template.goals[0])):
        raise Lost(UNNAMED)


def excusing_work(templates: Sequence[Template]) -> list[Template]:
    """Those that let any row be added to or removed from a table where that is real work."""
    work = {(c.verb, c.table) for each in templates for c in each.checks if not c.changed}
    return [
        each
        for each in templates
        if any(not rule.where and (rule.verb, rule.table) in work for rule in each.allow)
    ]


def with_corrections(template: Template, singles: Sequence[Template]) -> Template:
    """A slip may be put right in a second save, so what the row's edit form does is allowed."""
    work = {check.added: check for each in singles for check in each.checks if check.added}
    template, allow = template.model_copy(deep=True), list(template.allow)
    for edit in (each for each in singles if each.kind == "edit" and each.edits_subject):
        table = edit.rows[edit.subject].table
        made = [check for check in template.checks if check.name and check.added == table]
        on_row = (a for a in edit.allow if a.changed == table and _is_tied(a, edit.subject))
        for check, column in product(made, [column for a in on_row for column in a.columns]):
            if "{" not in str(check.values.get(column)):
                check.values.pop(column, None)
        is_part = edit.form in template.form.split(" + ")
        for role in [check.name for check in made] + [edit.subject] * is_part:
            # The template's own plays have shown best what it writes for that row.
            own = [a.added for a in template.allow if not a.where or _is_tied(a, role)]
            logged = _logged(edit, role, work)
            allow += [rule for rule in logged if rule.added not in own and rule not in allow]
    return template.model_copy(update={"allow": allow})


def _is_tied(rule: Allow, role: str) -> bool:
    return any(str(value).startswith(f"{{{role}.") for value in rule.where.values())


def _logged(edit: Template, role: str, work: Mapping[str, Check]) -> Iterator[Allow]:
    """The rows that an edit adds by the way, for the row of another name."""
    own, logs = f"{{{edit.subject}.", [c for c in edit.checks if words.is_log(c.added)]
    for rule, columns in [(a, a.where) for a in edit.allow] + [(c, c.values) for c in logs]:
        tied = {name: str(value) for name, value in columns.items() if own in str(value)}
        ties: dict[str, Any] = {k: v.replace(own, f"{{{role}.") for k, v in tied.items()}
        if rule.added and rule.added not in work and (ties or not columns):
            yield Allow(added=rule.added, where=ties)
        elif rule.added and ties:
            rules = _but_comments(ties, work[rule.added])
            yield from rules if isinstance(rule, Allow) else rules[:1]


def without_comments(template: Template, job: Job, singles: Sequence[Template]) -> Template:
    """A log may also keep comments. Unless the plays wrote one, its allowance leaves those out."""
    work = {c.added: c for each in singles for c in each.checks if words.is_log(c.added)}
    allow = []
    for rule in template.allow:
        if not (rule.where and (comment := work.get(rule.added))):
            allow.append(rule)
            continue
        rules = _but_comments(rule.where, comment)
        empty = {name for name, value in rules[0].where.items() if value == ""}
        rows = (c.row for play in job.plays for c in play.changes if c.table == rule.added)
        alike = (row for row in rows if rules[-1].unless.items() <= row.items())
        allow += [rule] if not empty or any(row[n] for row in alike for n in empty) else rules
    return template.model_copy(update={"allow": allow})


def _but_comments(where: dict[str, Any], comment: Check) -> list[Allow]:
    """The rows of a log that are no work: an empty comment, and whatever is no comment."""
    columns = {name: value for name, value in comment.values.items() if name not in where}
    fixed = {name: value for name, value in columns.items() if "{" not in str(value)}
    empty = Allow(added=comment.added, where=where | dict.fromkeys(columns, "") | fixed)
    return [empty] + [Allow(added=comment.added, where=where, unless=fixed)] * bool(fixed)
