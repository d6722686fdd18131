"""Finding a page's forms, what kind of value each field takes, and which fields to fill."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from awg_env.observation.view import Element
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import TICKS, Field, Job, Lead
from awg_env.tasks.apps.mining.pages import Page, holds_text, is_plain
from awg_env.tasks.apps.solution import Step, label_of

_NO_CHOICE = re.compile(r"^\W*(none|unset|no |all\b|please|select|choose|default|$)|^[-(<]", re.I)
_KINDS = {
    "password": "password",
    "email": r"e-?mail(?! (subject|title|footer|header))",
    "url": r"\burl\b|web ?site|home ?page|^link$",
    "phone": r"\btel\b|phone",
    "date": r"\bdate\b|\bdue\b|deadline",
    "number": r"number|hours|estimate|amount|price|quantity|limit|score|\brate\b|spent|\bcount\b",
    "word": r"login|user ?name|identifier|slug|\bcode\b|\bkey\b",
    "name": r"(first|last|given|family) ?name|surname",
}


def forms_on(page: Page) -> Iterator[Lead]:
    """A form is a button that sends, with the fields between it and the one before."""
    run: list[Element] = []
    for element in page.view.enabled:
        label = label_of(element)
        sends = element.kind == "button" and element.id not in page.subjects
        refused = words.AVOIDED.search(label) or words.DELETES.search(label)
        if refused or not (sends and words.SUBMITS.search(label)):
            run.append(element)
            continue
        inside = _form_around(page, element, run)
        if inside and (step := page.step_for(element)):
            page.in_forms |= {e.id for e in (*inside, element) if not page.href(e)}
            if fields := _fields(page, inside):
                yield _form_lead(page, fields, step.model_copy(update={"nth": 0}), inside[0])
        elif not run:
            page.in_forms.add(element.id)
        run = [] if inside else run


def _form_around(page: Page, button: Element, run: list[Element]) -> list[Element]:
    """The elements from the first field on, in the smallest part of the page that has any."""
    is_command = words.object_of(label_of(button))
    tests: list[Callable[[Element], bool]] = [holds_text, partial(_is_choice, page)]
    for is_field in tests[:1] if is_command else tests:
        for group in list(page.around(button.node))[:-1] or [page.view.root]:
            ids = {node.id for node in group.walk()}
            inside = [e for e in run if e.id in ids and e.id not in page.old]
            if any(is_field(e) and e.kind != "search" for e in inside):
                first = run.index(next((e for e in inside if _kind_of(e)), inside[0]))
                # The button may share a line with the last field alone.
                while first and _kind_of(run[first - 1]) and run[first - 1].id not in page.old:
                    first -= 1
                return run[first:]
    return []


def _is_choice(page: Page, element: Element) -> bool:
    """A box that is a setting, and not one that picks a table's rows."""
    picks = element.id in page.subjects or page.parent[id(element.node)].tag == "th"
    return element.kind in TICKS and not picks


def _fields(page: Page, elements: list[Element]) -> list[Field]:
    labels = Counter(label_of(element) for element in elements if _kind_of(element))
    fields: list[Field] = []
    for element in elements:
        label, kind = label_of(element), _kind_of(element)
        value = element.attrs.get("value", "")
        usable = is_plain(label, 120) or (not label and kind == "sentence")
        if not (kind and usable and labels[label] == 1) or page.names.is_made_up(label):
            continue
        if kind in TICKS and not _is_choice(page, element):
            continue
        if kind == "date" and any(field.kind == "date" for field in fields):
            kind = "later date"
        options = choices_in(element)
        source, keys = page.names.source_of(element.options)
        name = words.identifier(label.partition(":")[0]) or "text"
        taken = {*(field.name for field in fields), *(s.role for s in page.place.subjects)}
        while name in taken:
            name = f"new_{name}"
        chosen = "checked" in element.attrs if kind in TICKS else value
        fields.append(
            Field(
                name=name,
                label=label,
                kind=kind,
                required="required" in element.attrs or "*" in element.node.own_text,
                filled=bool(chosen) and not (kind == "select" and _NO_CHOICE.search(value)),
                options={option: keys.get(option, option) for option in options[:12]},
                source=source,
            )
        )
    return fields


def _form_lead(page: Page, fields: list[Field], submit: Step, first: Element) -> Lead:
    headings = page.headings[first.id]
    named = (h for h in headings[:2] if words.CREATES.match(h) or words.EDITS.match(h))
    heading = next(named, next(iter(headings), ""))
    names = ", ".join(field.name + "=" * field.filled for field in fields[:6])
    # A long form is known by its fields, wherever it shows.
    nouns = [subject.noun for subject in page.place.subjects[-1:]]
    context = page.context(first) if len(fields) < 4 else nouns
    form = f"{' > '.join(context)} | {names} | {submit.label}"
    job = Job(place=page.place, form=form, submit=submit, fields=fields, heading=heading)
    return Lead(key=form, place=page.place, rank=-10, job=job)


def ways_to_fill(job: Job, is_blank: bool, rng: Random) -> list[list[Field]]:
    """With a few fields of different kinds, then with the fewest, then with all."""
    texts = [f for f in job.fields if f.kind not in ("select", *TICKS, "password")]
    texts = [f for f in texts if not f.filled] or texts if is_blank else texts
    # A choice of another parent would undo the choice of a row.
    moves = {name for s in job.place.subjects for name in (s.noun, s.table)}
    selects = [f for f in job.fields if f.kind == "select" and f.options]
    selects = [f for f in selects if f.label.lower() not in moves and f.source not in moves]
    empty = [f for f in (*texts, *selects) if not f.filled]
    required = [f for f in empty if f.required]
    passwords = [f for f in job.fields if f.kind == "password" and is_blank and texts]
    first, others = texts[:1] or selects[:1], [f for f in texts[1:] if not f.is_main_text]
    extras = [f for f in texts if f.kind == "sentence"][:1] + _one_of(others, rng)
    few = first + extras if is_blank or not extras else _one_of(first + extras, rng)
    ways = [few + _one_of(selects, rng), first] + [empty] * (is_blank and 0 < len(empty) <= 8)
    ways = [required + passwords + way for way in ways]
    ways += [required + texts[:2]] * any(not field.required for field in passwords)
    ways = [[field for field in job.fields if field in way] for way in ways]
    return [way for number, way in enumerate(ways) if way not in ways[:number]]


def _one_of(fields: list[Field], rng: Random) -> list[Field]:
    return rng.sample(fields, min(len(fields), 1))


def choices_in(select: Element) -> list[str]:
    """The options that would be a change, and that a goal can name."""
    counts = Counter(select.options)
    once = (text for text in counts if counts[text] == 1 and text != select.attrs.get("value"))
    return [text for text in once if not _NO_CHOICE.search(text) and not re.search('[{}"]', text)]


def _kind_of(element: Element) -> str:
    """Empty for what the miner cannot fill."""
    kind, attrs = element.attrs.get("type", "text"), element.attrs
    if element.kind in ("dropdown", *TICKS):
        return "select" if element.kind == "dropdown" else element.kind
    if element.kind != "field" or not element.takes_text or attrs.get("role") == "combobox":
        return ""
    if element.node.tag == "textarea" or "editable" in attrs:
        return "email" if re.fullmatch("e-?mails?", label_of(element).lower()) else "sentence"
    if kind != "text":
        return {"tel": "phone"}.get(kind, kind if kind in _KINDS else "")
    sample = attrs.get("value") or attrs.get("placeholder", "")
    if re.fullmatch(r"-?\d+(\.\d+)?", sample):
        return "number"
    if re.match(r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b", sample):
        return "date"
    if re.search("filter|search", label := label_of(element).lower()):
        return ""
    return next((kind for kind, said in _KINDS.items() if re.search(said, label)), "title")
