"""Doing a job a few times, on other rows and with other values, and filling the worlds."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.checks import Learner, holds_value
from awg_env.tasks.apps.mining.findings import PASSWORD, TICKS, UNNAMED, Field, Job, Lost, Play
from awg_env.tasks.apps.mining.forms import choices_in, ways_to_fill
from awg_env.tasks.apps.mining.player import Scout
from awg_env.tasks.apps.solution import facts_in
from awg_env.tasks.apps.templates import columns_of
from awg_env.tasks.apps.worlds import StoredRow, make_value
from awg_env.tasks.judge import Change

NOTHING_KEPT = "it refused what was filled in, or keeps it outside the database"


class Trials:
    """Each `try_…` adds a job to the findings, or raises `Lost`."""

    def __init__(self, scout: Scout) -> None:
        self._scout, self._found = scout, scout.found
        self._rng = Random()
        self._used: set[str] = set()

    async def try_lookup(self, job: Job) -> None:
        """The page showed the first row's value. It must show the database's for another."""
        assert job.subject and job.answer
        scout, subject, (column, table, named_by) = self._scout, job.subject, job.answer

        def answer(key: Any) -> str:
            value = scout.names.row(subject.table, key).get(column)
            value = scout.names.row(table, value).get(named_by) if table else value
            return "" if value is None else str(value)

        subject.keys = keys = list(filter(answer, subject.keys))
        other = next((n for n, key in enumerate(keys) if answer(key) != answer(keys[0])), None)
        if other is None:
            raise Lost("every row has the same answer")
        play = await scout.go_to(job.place, other)
        read = job.submit.filled(columns_of(play.rows))
        if facts_in(scout.view, read.beside).get(read.label) != answer(play.key):
            raise Lost("the page and the database disagree")
        self._claim("lookup", subject.table, subject.noun, column)
        job.plays = [scout.new_play(job.place), play]
        self._found.jobs.append(job)

    async def try_click(self, job: Job) -> None:
        """The click has just been made on the first row, and is the job's one play."""
        self._scout.spoil()
        self._scout.ignore_stamps(job.plays[0].changes)
        if not re.fullmatch("[A-Za-z][^*{]+", job.submit.label):
            raise Lost("no label says what the click does")
        if any(words.DELETES.search(step.label) for step in (*job.place.steps[-2:], job.submit)):
            job.kind = "delete"
        if job.kind == "delete" and not job.subject:
            raise Lost(UNNAMED)
        effect = [(check.verb, check.table, check.values) for check in self._learn(job).checks()]
        self._claim(job.kind, job.subject.noun if job.subject else job.place.key, effect)
        await self._finish(job)

    async def try_form(self, job: Job) -> None:
        self._rng.seed(job.form)
        offered, surname = job.fields, self._rng.choice(self._scout.surnames)
        is_blank = not next((field.filled for field in offered if field.is_main_text), False)
        is_blank |= bool(words.CREATES.match(job.heading) and words.CREATES.match(job.place.opener))
        probe = await self._probe(job, is_blank, surname)
        holders = self._holders(job, probe)
        for field in job.fields:
            field.use = "given" if field.name in holders else "free"
            field.column = holders[field.name][1] if field.name in holders else ""
        if main := self._main(job, probe):
            self._require_named(job, probe, main)
        if main and main.verb == "added" and is_blank:
            kinds = [v for name, v in main.row.items() if re.search("type|kind|class", name)]
            linked = {table for table, _ in self._scout.names.links_of(main)}
            parent = [s.table for s in job.place.subjects[-1:] if s.table in linked]
            self._claim("create", main.table, *kinds[:1], *parent)
            if await self._create(job, probe, main.table, surname):
                return
        elif main:
            columns = sorted(column for _, column in holders.values())
            self._claim("edit", main.table, job.subject.noun if job.subject else main.key, columns)
        await self._edit(job, probe, offered)

    async def _probe(self, job: Job, is_blank: bool, surname: str) -> Play:
        """The first way of filling a form that the application accepts."""
        scout = self._scout
        for fields in ways_to_fill(job, is_blank, self._rng):
            job.fields = fields
            try:
                play = await self._play(job, surname)
            except Lost as lost:
                if not job.fields or "action failed" not in str(lost):
                    raise
                continue
            query = scout.path.partition("?")[2]
            is_search = query not in job.place.path and scout.names.is_made_up(query)
            tables = (change.table for change, _ in self._holders(job, play).values())
            if is_search and all(map(words.is_log, tables)):
                scout.ignore(play.changes)
                break
            if self._found.common.counted(play.changes) or not job.fields:
                return play
            is_refused = job.submit.find(scout.view)
            if not is_refused or any(_holding(job, play, play.changes)):
                break
        raise Lost(NOTHING_KEPT)

    async def _create(self, job: Job, probe: Play, table: str, surname: str) -> bool:
        """Three look-alikes stay in the worlds. False if the form only writes one row anew."""
        tried, job.kind = job.fields, "create"
        job.fields = [field for field in tried if field.is_needed]
        # A text that no column holds may be in a file, which the worlds would lack.
        if any(field.kind == "sentence" and not field.is_needed for field in tried):
            probe = await self._play(job, surname)
        labels = [job.heading, job.place.opener, job.submit.label]
        nouns = [*map(words.object_of, labels), words.noun_for(table, labels)]
        job.noun = next(filter(None, nouns), words.singular(table.split("_")[-1]))
        before = self._found.rows, self._found.made
        job.plays = [probe]
        self._keep(job, probe)
        try:
            job.plays.append(await self._play(job, surname))
            if not self._keep(job, job.plays[-1]):
                raise Lost("it adds a row only once")
        except Lost:
            self._found.rows, self._found.made = before
            return False
        job.plays.append(await self._play_again(job))
        self._keep(job, job.plays[-1])
        try:
            self._learn(job)
        except Lost:
            for field in (field for field in job.fields if field.kind == "select"):
                field.use = "free"
            job.fields = [field for field in job.fields if field.is_needed]
            self._learn(job)
        self._found.jobs.append(job)
        return True

    async def _edit(self, job: Job, probe: Play, offered: Sequence[Field]) -> None:
        """One choice whose value no column spells out may be added, and is known by its effect."""
        job.kind, tried = "edit", job.fields
        kept = [field for field in tried if field.is_needed]
        ticks = [f for f in offered if f.kind == "checkbox" or (f.kind == "radio" and not f.filled)]
        choices = [field for field in tried if field.kind == "select" and field not in kept]
        choices = choices or self._rng.sample(ticks, min(len(ticks), len(kept) < 2))
        plain = probe if kept == tried else None
        for fixed in choices[:1]:
            fixed.use = "fixed"
            fixed.options = {t: t for t in fixed.options if t == probe.values[fixed.name]}
            job.fields = [field for field in offered if field in (*kept, fixed)]
            with suppress(Lost):
                job.plays = [probe if job.fields == tried else await self._play(job)]
                job.plays.append(await self._play_again(job))
                job.contrast = plain = plain or await self._play(job, fields=kept)
                self._learn(job)
                self._found.jobs.append(job)
                return
        if not any(field.use == "given" for field in kept):
            raise Lost("the database does not show what was filled in")
        job.fields, job.contrast = kept, None
        job.plays = [plain or await self._play(job)]
        await self._finish(job)

    async def _finish(self, job: Job) -> None:
        job.plays.append(await self._play_again(job))
        self._learn(job)
        self._found.jobs.append(job)

    # One play

    async def _play(
        self, job: Job, surname: str = "", row: int = 0, fields: Sequence[Field] | None = None
    ) -> Play:
        scout = self._scout
        play = await scout.go_to(job.place, row)
        try:
            for field in job.fields if fields is None else fields:
                play.values[field.name] = self._value_for(field, job, surname)
                await scout.take(field.step(play.values[field.name]), play)
            await scout.take(job.submit, play)
            play.changes = list(await scout.changes())
        finally:
            scout.spoil()
        scout.ignore_stamps(play.changes)
        return play

    async def _play_again(self, job: Job) -> Play:
        """On the second row if it can be done there. If not, the job keeps only its first."""
        if job.subject and job.subject.keys[1:]:
            with suppress(Lost):
                play = await self._play(job, row=1)
                if self._found.common.counted(play.changes):
                    return play
            del job.subject.keys[1:]
        return await self._play(job)

    def _value_for(self, field: Field, job: Job, surname: str) -> str:
        scout, rng = self._scout, self._rng
        if field.kind == "password":
            return PASSWORD
        if field.kind not in ("select", *TICKS):
            text = make_value(field.kind, rng, surname or rng.choice(scout.surnames))
            taken = text in self._used or text in scout.names.rows
            if taken and (scout.names.is_made_up(text) or rng.random() < 0.8):
                return self._value_for(field, job, "")
            self._used.add(text)
            return text
        if (element := field.step().find(scout.view)) is None:
            raise Lost(f"the form has no {field.label!r}")
        if field.kind in TICKS:
            if ("checked" in element.attrs) != field.filled:
                raise Lost(f"{field.label!r} is set the other way")
            return ""
        if not (offered := [text for text in choices_in(element) if text in field.options]):
            raise Lost(f"{field.label!r} has nothing to choose")
        # A problem may give any of the options that are kept, for any row.
        field.options = {k: v for k, v in field.options.items() if k in element.options}
        played = {play.values.get(field.name) for play in job.plays}
        return rng.choice([text for text in offered if text not in played] or offered)

    # What a play shows

    def _holders(self, job: Job, play: Play) -> dict[str, tuple[Change, str]]:
        """For each field whose value is in the database, the likeliest row and column."""
        found: dict[str, tuple[Change, str]] = {}
        for field, change, column in _holding(job, play, self._found.common.counted(play.changes)):
            found.setdefault(field.name, (change, column))
        return found

    def _main(self, job: Job, play: Play) -> Change | None:
        return next((change for change, _ in self._holders(job, play).values()), None)

    def _keep(self, job: Job, play: Play) -> bool:
        """Put what a play added into the worlds. False if it added nothing."""
        found, main = self._found, self._main(job, play)
        if main is None or main.verb != "added":
            return False
        rows = {(row.table, row.key): row for row in found.rows}
        for change in found.common.counted(play.changes):
            old, new = rows.pop((change.table, change.key), None), StoredRow.of(change)
            if re.search("[\0\ufffd]", "".join(map(str, change.row.values()))):
                return True  # A world holds no binary data.
            if change.after or not (old and old.added):
                rows[change.table, change.key] = old.updated(new) if old else new
        found.rows, found.made = [*rows.values()], [*found.made, (main.table, main.key, job.noun)]
        return True

    def _learn(self, job: Job) -> Learner:
        learner = Learner(job, self._found.common, self._scout.names.schema)
        self._require_named(job, job.plays[0], learner.main.changes[0])
        if job.subject and job.subject.keys[1:] and not learner.is_tied:
            raise Lost("a wrong row would pass")
        return learner

    def _require_named(self, job: Job, play: Play, change: Change) -> None:
        """Work on one of several like rows is no task unless the goal can say on which."""
        names, row = self._scout.names, (change.table, change.key)
        named = {(subject.table, subject.keys[0]) for subject in job.place.subjects}
        if change.verb == "added":
            new = {(each.table, each.key) for each in play.changes if each.verb == "added"}
            given = {field.source for field in job.fields}
            made = {(t, str(k)) for t, k in names.nouns if (t, k) not in new and t not in given}
            if not named and made & names.links_of(change):
                raise Lost(UNNAMED)
        elif row not in named:
            in_address = str(change.key) in re.findall(r"\d+", job.place.path)
            if row in names.nouns or (in_address and not named):
                raise Lost(UNNAMED)

    def _claim(self, *effect: object) -> None:
        """Many pages lead to the same work."""
        if (text := json.dumps(effect, default=str)) in self._found.effects:
            raise Lost("another form does the same")
        self._found.effects.add(text)


def _holding(job: Job, play: Play, changes: list[Change]) -> Iterator[tuple[Field, Change, str]]:
    """Each field with each row and column that got its value, the likeliest first."""
    changes = sorted(changes, key=lambda c: (words.is_log(c.table), c.verb != "changed"))
    fields = (field for field in job.fields if field.kind not in (*TICKS, "password"))
    for field in sorted(fields, key=lambda field: not field.is_main_text):
        cells = ((change, column) for change in changes for column in change.row)
        yield from ((field, *cell) for cell in cells if holds_value(field, play, *cell))
