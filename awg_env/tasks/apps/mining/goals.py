"""Wording a job's goal from its pages' own headings, labels and buttons."""

import re
from collections.abc import Awaitable, Callable, Sequence

from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import PASSWORD, TICKS, Field, Job, Subject
from awg_env.tasks.script import PLACEHOLDER

Ask = Callable[[str], Awaitable[str]]
"""Gives a language model's reply to a prompt."""

_WORDS = re.compile("[A-Z][^*{]{2,}")
_TEXT_COLUMNS = ("description", "comment", "notes", "summary", "message")
_REWORD = """Reword this instruction as a colleague would give it. Keep its meaning, and keep \
everything in double quotes exactly as it is, with the quotes. Reply with the instruction alone.

{goal}"""


def name_and_goals(job: Job, is_on_subject: bool) -> tuple[str, list[str]]:
    """`is_on_subject` says that the work changes the chosen row itself."""
    rows = [_row(job, subject) for subject in reversed(job.place.subjects)]
    row, noun = " in ".join(rows), job.subject.noun if job.subject else ""
    fields = [field for field in job.fields if field.use != "free"]
    if job.answer:
        label = job.submit.label
        asked = f'"{label}"' if len(label.split()) <= 4 else job.answer[0].replace("_", " ")
        name, goals = f"{noun} {asked}", _lookup(asked, row)
    elif job.kind == "create":
        job = job.model_copy(update={"noun": f"child {noun}"}) if job.noun == noun else job
        name, goals = f"add {job.noun}", _create(job, fields, row)
    elif job.kind == "edit":
        name = f"edit {noun or _trail(job)[-1:]} {_word(fields[0])}"
        goals = _edit(fields, row, "" if is_on_subject and _is_main_form(job) else _where(job))
    elif job.kind == "delete" and is_on_subject:
        name, goals = f"delete {noun}", [f"Delete {row}.", f"Remove {row}."]
        goals.append(f"We no longer need {row}. Please delete it.")
    else:
        label = _command(job)
        name = label if noun in label.lower() else f"{label} {noun}"
        goals = _click(label, row, "" if is_on_subject else _where(job, but=label))
    if free := [_word(field) for field in job.fields if field.use == "free"]:
        hint = f', such as with "{PASSWORD}"' * any(f.kind == "password" for f in job.fields)
        goals = [f"{goal} Fill in {_joined(free)} as you like{hint}." for goal in goals]
    return "-".join(re.findall("[a-z]+", name.lower())[:6]), [_capital(goal) for goal in goals]


def _row(job: Job, subject: Subject) -> str:
    """A noun such as "value" says too little without the name of its list."""
    labels = [step.label for step in job.place.steps[: subject.chosen_at]]
    is_vague = labels and not words.alike(subject.noun, " ".join([subject.table, *labels]))
    place = f' (under "{labels[-1]}")' if is_vague and _WORDS.fullmatch(labels[-1]) else ""
    return f'the {subject.noun} "{subject.placeholder}"{place}'


def _lookup(asked: str, row: str) -> list[str]:
    return [
        f"What is the {asked} of {row}?",
        f"Look up {row}, and tell me its {asked}.",
        f"For {row}, what is given as {asked}?",
    ]


def _create(job: Job, fields: Sequence[Field], row: str) -> list[str]:
    article, place = "an" if job.noun[0] in "aeio" else "a", _where(job)
    place = f" ({place})" if place and not _is_main_form(job) else ""
    values = _joined([f'{_word(field)} "{{{field.name}}}"' for field in fields])
    listed = "; ".join(f'{_word(field)}: "{{{field.name}}}"' for field in fields)
    opening = f"In {row}, add" if row else "Add"
    return [
        f"Create a new {job.noun}{f' for {row}' if row else ''}{place} with {values}.",
        f"{opening} {article} {job.noun}{place}. {_capital(_sets(fields))}.",
        f"I need a new {job.noun}{f' in {row}' if row else ''}{place}. {_capital(listed)}.",
    ]


def _edit(fields: Sequence[Field], row: str, place: str) -> list[str]:
    sets, changes = _sets(fields), _sets(fields, "change")
    if not row:
        please = f"Please {sets}. You find that {place}."
        return [f"{place}, {sets}.", f"{changes} {place}.", please]
    if place:
        way = place.replace("under", "open", 1)
        return [f"For {row}, {way}, {sets}, then save.", f"In {row}, {way} and {sets}."]
    return [f"Edit {row}: {sets}.", f"For {row}, {changes}.", f"In {row}, {sets}."]


def _click(label: str, row: str, place: str) -> list[str]:
    if not row:
        return [f'{place}, choose "{label}".'.lstrip(", "), f'Use "{label}" {place}'.strip() + "."]
    place = f" ({place})" if place else ""
    return [f'Use "{label}" on {row}{place}.', f'For {row}{place}, choose "{label}".']


def _sets(fields: Sequence[Field], verb: str = "set") -> str:
    ticks = [field for field in fields if field.kind in TICKS]
    values = [f'{_word(field)} to "{{{field.name}}}"' for field in fields if field not in ticks]
    phrases = [f"{verb} {_joined(values)}"] if values else []
    for field in ticks:
        action = "choose" if field.kind == "radio" else "turn off" if field.filled else "turn on"
        phrases.append(f'{action} "{field.label}"')
    return ", and ".join(phrases)


def _word(field: Field) -> str:
    """A label that is a whole sentence is a hint, and no name."""
    label = re.sub(r"^Add |\s*\(.*?\)", "", field.label.partition(":")[0]).strip()
    is_hint = not 0 < len(label.split()) <= 4 or re.search("text area|editor", label.lower())
    if field.kind == "sentence" and is_hint:
        return f"the {field.column if field.column in _TEXT_COLUMNS else 'text'}"
    return f'"{label}"' if len(label.split()) > 7 else label


def _trail(job: Job) -> list[str]:
    """The labels of the way from the chosen row on. An icon's name has no capital."""
    steps = job.place.steps[job.subject.chosen_at + 1 if job.subject else 0 :]
    return [step.label for step in steps if _WORDS.fullmatch(step.label)]


def _where(job: Job, but: str = "") -> str:
    labels = [label for label in _trail(job) if label != but][-3:]
    if job.kind == "create" and labels[1:] and words.object_of(labels[-1]):
        labels[-1:] = [] if words.CREATES.match(job.heading or "New") else [job.heading]
    if not labels and job.heading not in ("", but) and (job.fields or not job.subject):
        labels = [job.heading]
    start = "on the home page " if len(job.place.steps) == 1 and not job.subject else ""
    return f"{start}under " + " > ".join(f'"{label}"' for label in labels) if labels else ""


def _is_main_form(job: Job) -> bool:
    """Whether what is created or edited says well enough where that is done."""
    if job.kind == "create":
        tables = {change.table for change in job.plays[0].changes}
        said = " ".join([*_trail(job), job.heading, job.submit.label])
        is_plain = words.alike(job.noun, said) and not words.OWN.search(" ".join(_trail(job)))
        return is_plain and any(words.noun_for(table, [job.noun]) for table in tables)
    return not _trail(job) or bool(words.EDITS.match(_trail(job)[-1]))


def _command(job: Job) -> str:
    """The label that says what a click does, and not the "Yes" that follows it."""
    labels = [job.submit.label, *reversed(_trail(job))]
    return next((label for label in labels if not words.CONFIRMS.match(label)), labels[0])


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


async def reworded(goal: str, ask: Ask) -> str | None:
    """A model's wording, unless a value or a quoted label did not survive it."""
    reply = " ".join((await ask(_REWORD.format(goal=goal))).split())
    values = re.compile(f'"[^"]*"|{PLACEHOLDER.pattern}')
    old, new = (sorted(match[0] for match in values.finditer(text)) for text in (goal, reply))
    return reply if old == new and reply != goal and len(reply) < 2 * len(goal) + 80 else None
