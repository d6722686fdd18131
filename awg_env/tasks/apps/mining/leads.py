"""Which of a page's controls are worth a click, and which of its values a question."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from awg_env.observation.view import Element
from awg_env.page.tree import HEADINGS
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import Job, Lead, Subject
from awg_env.tasks.apps.mining.names import MAX_NAME_CHARS
from awg_env.tasks.apps.mining.pages import Page, holds_text, is_plain
from awg_env.tasks.apps.solution import Step, facts_in, label_of, path_of
from awg_env.tasks.apps.worlds import date_in

_LOOKUPS_AT_A_PLACE = 3
_NO_PAGE = re.compile(r"\.(?!html?\b|php\b|aspx?\b|jsp\b)[a-z]{2,4}(\?|$)|[?&]format=|\bhelp\b")


def clicks_on(page: Page) -> Iterator[Lead]:
    """Call `forms_on` first, which notes the controls that belong to forms."""
    elements = page.view.enabled
    picked = bool(page.place.steps) and page.place.steps[-1].kind == "checkbox"
    for number, element in enumerate(elements):
        label, href = label_of(element), page.href(element)
        stale = element.id in page.old and not (picked and words.DELETES.search(label))
        is_control = element.kind == "radio" or element.attrs.get("role") == "backdrop"
        if href is None or stale or is_control or holds_text(element):
            continue
        step, subject = page.subjects.get(element.id) or (page.step_for(element), None)
        if step is None or (not subject and element.kind == "checkbox"):
            continue
        label = "" if "{" in step.label else label
        if page.old and step in page.place.steps[-1:] and not words.acts(label):
            continue
        if words.AVOIDED.search(label) or _NO_PAGE.search(href) or _is_trimming(page, element):
            continue
        key = _key(page, element, step, subject, elements[number - 1])
        rank = _rank(page, element, label, href, subject)
        yield Lead(key=key, place=page.place, step=step, rank=rank, href=href, subject=subject)


def _key(page: Page, element: Element, step: Step, subject: Subject | None, before: Element) -> str:
    """The same for controls that do the same, on whatever page they are."""
    label = "" if "{" in step.label or step.kind == "checkbox" else step.label
    if href := page.href(element):
        shape = page.names.shape(href)
        # In a tree, such as one of forums, the second level offers what the first does not.
        is_deeper = subject and shape == page.names.shape(path_of(page.view.url))
        return f"{shape} {'below' if is_deeper else label.lower() * words.acts(label)}".strip()
    if subject:
        return f"{subject.table} {subject.noun} > {label} {step.kind}"
    if page.old:
        return f"{page.place.key} > {label}"
    if words.acts(label) or words.CREATES.search(label) or words.EDITS.search(label):
        return " > ".join([*page.context(element), label])
    is_data = before.id in page.subjects or page.names.is_made_up(label_of(before))
    return f"{'' if is_data else re.sub('[0-9]+', '*', label_of(before))} > {label}"


def _is_trimming(page: Page, element: Element) -> bool:
    """A column's head sorts, and the small controls inside a form only help to fill it."""
    tags = {group.tag for group in page.around(element.node)}
    is_head = "th" in tags or (element.node.tag in HEADINGS and "collapsed" not in element.attrs)
    return element.id in page.in_forms or (is_head and element.id not in page.subjects)


def _rank(page: Page, element: Element, label: str, href: str, subject: Subject | None) -> float:
    """Low ranks go first. Things are created before they are edited, and deleted last."""
    rank = page.rank
    if subject:
        rank += 0 if (subject.table, subject.keys[0]) in page.names.nouns else 1.5
        # A lone row gives no template, and would stand in the goals of all that lies behind it.
        rank += 0 if subject.keys[1:] else 4
    if words.acts(label):
        is_asked = words.acts(page.place.opener)
        confirms = (is_asked and not href) or (words.CONFIRMS.match(label) and not subject)
        return -5 if confirms else rank + 1.5
    if words.CREATES.match(label) or re.search(r"\b(new|add|create)\b", href):
        return rank - 1
    if words.EDITS.search(label) or words.MENUS.search(label):
        return rank + 0.5
    if href:
        in_text = page.parent[id(element.node)].tag == "p" or "~" in page.names.shape(href)
        return rank + (1 if subject else 5 if in_text else 2)
    # What has no address and no verb is worth a click only if it may open a menu.
    if "collapsed" in element.attrs or (element.kind == "checkbox" and subject):
        return rank + 2
    if element.kind == "item" or page.old or page.in_forms:
        return rank + 6
    return rank + (1.5 if subject or not page.place.steps else 4)


def lookups_on(page: Page) -> Iterator[Lead]:
    """The columns of a row whose values this place shows under a label. A few are enough."""
    for number, job in enumerate(_questions(page)):
        rank = page.rank + 1 + (number >= _LOOKUPS_AT_A_PLACE) * 3
        yield Lead(key=job.form, place=page.place, rank=rank, job=job)


def _questions(page: Page) -> Iterator[Job]:
    lists = {subject.table: subject for _, subject in page.subjects.values()}
    new_labels = {label_of(e) for e in page.view.elements if e.id not in page.old}
    places = [(page.place, "")] if page.place.subjects else []
    for subject in lists.values():
        subjects = [*page.place.subjects, subject]
        places.append((page.place.model_copy(update={"subjects": subjects}), subject.role))
    for place, listed in places:
        subject = place.subjects[-1]
        row = page.names.row(subject.table, subject.keys[0])
        name = str(row.get(subject.column))
        for label, text in facts_in(page.view, name if listed else "").items():
            if page.old and label not in new_labels:
                continue
            answer = text != name and _column_with(page, text, label, subject.table, row)
            is_clear = is_plain(label) and label.lower() != subject.column
            if answer and is_clear and not page.names.named_by(label):
                read = Step(read=label, beside=subject.placeholder if listed else "")
                form = f"{subject.noun} | {answer[0]} | {label}"
                yield Job(place=place, form=form, kind="lookup", submit=read, answer=answer)


def _column_with(
    page: Page, text: str, label: str, table: str, row: Mapping[str, Any]
) -> tuple[str, str, str] | None:
    for column, value in sorted(row.items(), key=lambda pair: not words.alike(pair[0], label)):
        if column in page.names.schema[table].key or len(text) > MAX_NAME_CHARS:
            continue
        target = page.names.target_of(table, column)
        for (other, named_by), keys in page.names.rows.get(text, {}).items():
            if other == target and value in keys:
                return column, other, named_by
        sure = words.alike(column, label) or page.names.is_made_up(text)
        is_time = date_in(text) and ":" in text
        if str(value) == text and sure and not (target or is_time):
            return column, "", ""
    return None
