"""Doing a job a few times, on other rows and with other values, and filling the worlds."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from random import Random
from typing import Any

from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.checks import Learner, counted, holds_value
from awg_env.tasks.apps.mining.findings import PASSWORD, Field, Findings, Job, Place, Play
from awg_env.tasks.apps.mining.forms import choices_in
from awg_env.tasks.apps.mining.names import Names
from awg_env.tasks.apps.mining.player import Lost, Player
from awg_env.tasks.apps.process import NOW
from awg_env.tasks.apps.solution import facts_in
from awg_env.tasks.apps.templates import Common, columns_of
from awg_env.tasks.apps.worlds import StoredRow, as_key, date_in, make_value, surnames
from awg_env.tasks.judge import Change

NOTHING_KEPT = "it refused what was filled in, or keeps it outside the database"
_HEAD_START = 3000
"""Seconds before an episode's time at which the first row is made, and so on for each step."""
_MAIN_TEXTS = ("title", "name", "sentence")
_CHOICES = ("select", "checkbox", "radio")


class Trials:
    """Each `try_…` adds a job to the findings, or raises `Lost`."""

    names: Names

    def __init__(self, player: Player, found: Findings) -> None:
        self.player, self.found = player, found
        self.at: str | None = None
        """The place that the browser shows, if nothing has been done there."""
        self.surnames: list[str] = []
        self._rng = Random()
        self._used: set[str] = set()
        self._world_is_new = True

    async def start(self) -> None:
        """Pick surnames that the application's own data does not hold."""
        await self.player.reset(())
        tables = await self.player.instance.tables()
        text = " ".join(str(row).lower() for t in tables.values() for row in t.rows.values())
        taken = set(re.findall("[a-z]+", text))
        self.surnames = [name for name in surnames() if name.lower() not in taken]
        await self.reset("")

    async def reset(self, path: str) -> None:
        self.at = None
        earlier = max(_HEAD_START - self.found.steps, 60)
        await self.player.reset(self.found.world.changes, path, earlier=earlier)
        if self._world_is_new:
            instance, ours = self.player.instance, frozenset(map(str.lower, self.surnames))
            tables, schema = await instance.tables(), await instance.schema()
            self.names, self._world_is_new = Names(tables, schema, self.found.made, ours), False

    async def go_to(self, place: Place, row: int = 0) -> Play:
        """Reach a place in a clean world, for one of its last subject's rows."""
        start, path = place.stop_before(place.subjects[-1].chosen_at) if row else place.stops[-1]
        is_there = self.player.can_go_on and self.at == place.key and not row
        if not self.player.can_go_on:
            await self.reset(path)
        elif not is_there:
            self.at = None
            await self.player.jump(path)
        play = self.blank_play(place, row)
        play.paths = {number: path for number, path in place.stops if number <= start}
        for number, step in enumerate(() if is_there else place.steps[start:], start + 1):
            await self.player.take(step.filled(columns_of(play.rows)))
            play.paths[number] = self.player.path
        self.at = None if row else place.key
        return play

    def blank_play(self, place: Place, row: int = 0) -> Play:
        keys = {s.role: s.keys[row if s is place.subjects[-1] else 0] for s in place.subjects}
        rows = {
            s.role: self.names.tables[s.table].rows.get(as_key(keys[s.role]), {})
            for s in place.subjects
        }
        if not all(rows.values()):
            raise Lost("its row is gone")
        return Play(keys=keys, rows=rows, paths=dict(place.stops))

    def ignore(self, changes: Sequence[Change]) -> None:
        """What merely looking at a page has changed can never count against an episode."""
        ignored = self.found.common.ignore
        for change in counted(changes, self.found.common):
            known = ignored.get(change.table, [])
            is_edit = change.verb == "changed" and known != "all"
            ignored[change.table] = sorted({*known, *change.columns}) if is_edit else "all"

    # One play

    async def _play(self, job: Job, row: int, fields: Sequence[Field], surname: str = "") -> Play:
        assert job.submit is not None
        play = await self.go_to(job.place, row)
        self.at = None
        try:
            for field in fields:
                text = self._value_for(field, job, surname)
                play.values[field.name] = text
                await self.player.take(field.step(text))
            await self.player.take(job.submit.filled(columns_of(play.rows)))
            play.changes = list(await self.player.changes())
        finally:
            self.player.spoil()
        self._ignore_stamps(play.changes)
        return play

    def _value_for(self, field: Field, job: Job, surname: str) -> str:
        if field.kind == "password":
            return PASSWORD
        if field.kind not in _CHOICES:
            text = make_value(field.kind, self._rng, surname or self._rng.choice(self.surnames))
            taken = text in self._used or text in self.names.rows
            if taken and (self.names.is_made_up(text) or self._rng.random() < 0.8):
                return self._value_for(field, job, "")
            self._used.add(text)
            return text
        if (element := field.step("").find(self.player.view)) is None:
            raise Lost(f"the form has no {field.label!r}")
        if field.kind != "select":
            if ("checked" in element.attrs) != field.filled:
                raise Lost(f"{field.label!r} is set the other way")
            return ""
        offered = [text for text in choices_in(element) if text in field.options]
        if not offered:
            raise Lost(f"{field.label!r} has nothing to choose")
        played = {play.values.get(field.name) for play in job.plays}
        text = self._rng.choice([text for text in offered if text not in played] or offered)
        # A problem may give any of the options that are kept, for any row.
        field.options = {k: v for k, v in field.options.items() if k in element.options}
        return text

    def _ignore_stamps(self, changes: Sequence[Change]) -> None:
        """A column that went from one time to the present one only says when its row was saved."""
        self.found.common.ignore.update(
            {c.table: "all" for c in changes if words.is_tally(c.table)}
        )
        for change in changes:
            if change.before and change.after:
                stamps = {
                    name: new
                    for name, new in change.after.items()
                    if date_in(change.before[name])
                    and abs((date_in(new) or NOW.date().min) - NOW.date()) <= timedelta(1)
                }
                self.ignore(
                    [Change(change.table, change.key, change.before, stamps or change.before)]
                )

    async def _play_again(self, job: Job, fields: Sequence[Field], surname: str = "") -> Play:
        """On the second row if it can be done there. If not, the job keeps only its first."""
        if job.subject and job.subject.keys[1:]:
            try:
                play = await self._play(job, 1, fields, surname)
                if counted(play.changes, self.found.common):
                    return play
            except Lost:
                pass
            job.subject.keys = job.subject.keys[:1]
        return await self._play(job, 0, fields, surname)

    def _learn(self, job: Job) -> Learner:
        learner = Learner(job, self.found.common, self.names.schema)
        self._require_named(job, job.plays[0], learner.main.changes[0])
        if job.subject and job.subject.keys[1:] and not learner.is_tied:
            raise Lost("a wrong row would pass")
        return learner

    def _require_named(self, job: Job, play: Play, change: Change) -> None:
        """Work on one of several like rows is no task unless the goal can say on which."""
        named = {(subject.table, as_key(subject.keys[0])) for subject in job.place.subjects}
        if change.verb == "added":
            new = {(each.table, each.key) for each in play.changes if each.verb == "added"}
            links = {(self.names.target_of(change.table, k), str(v)) for k, v in change.row.items()}
            given = {field.source for field in job.fields}
            made = (row for row in self.names.nouns if row not in new and row[0] not in given)
            is_unnamed = not named and any((table, str(key)) in links for table, key in made)
        else:
            in_address = str(change.key) in re.findall(r"\d+", job.place.stops[-1][1])
            is_made = (change.table, change.key) in self.names.nouns
            is_unnamed = (change.table, change.key) not in named and (
                is_made or (in_address and not named)
            )
        if is_unnamed:
            raise Lost("its goal could not say which row is meant")

    def _parents(self, job: Job, change: Change) -> list[str]:
        """The chosen row's table, if a new row refers to it."""
        links = {self.names.target_of(change.table, name) for name, v in change.row.items() if v}
        return [subject.table for subject in job.place.subjects[-1:] if subject.table in links]

    def _claim(self, *effect: object) -> None:
        """Many pages lead to the same work."""
        if (text := json.dumps(effect, default=str)) in self.found.effects:
            raise Lost("another form does the same")
        self.found.effects.add(text)

    # Kinds of job

    async def try_lookup(self, job: Job) -> None:
        """The page showed the first row's value. It must show the database's for another."""
        assert job.subject and job.answer and job.submit
        answers = {str(key): self._answer(job, key) for key in job.subject.keys}
        job.subject.keys = keys = [key for key in job.subject.keys if answers[str(key)]]
        others = [n for n, key in enumerate(keys) if answers[str(key)] != answers[str(keys[0])]]
        if not others:
            raise Lost("every row has the same answer")
        play = await self.go_to(job.place, others[0])
        read = job.submit.filled(columns_of(play.rows))
        if facts_in(self.player.view, read.beside).get(read.label) != answers[str(keys[others[0]])]:
            raise Lost("the page and the database disagree")
        self._claim("lookup", job.subject.table, job.subject.noun, job.answer[0])
        job.plays = [self.blank_play(job.place), play]
        self.found.jobs.append(job)

    def _answer(self, job: Job, key: Any) -> str:
        assert job.subject and job.answer
        (column, table, named_by), tables = job.answer, self.names.tables
        value = tables[job.subject.table].rows.get(as_key(key), {}).get(column)
        value = tables[table].rows.get(value, {}).get(named_by) if table else value
        return "" if value is None else str(value)

    async def try_click(self, job: Job, changes: Sequence[Change]) -> None:
        """The click has just been made, on the first row."""
        self.player.spoil()
        self._ignore_stamps(changes)
        job.plays = [self.blank_play(job.place).model_copy(update={"changes": list(changes)})]
        labels = [step.label for step in job.place.steps[-2:]] + [job.submit_label]
        if not re.fullmatch("[A-Za-z][^*{]+", job.submit_label):
            raise Lost("no label says what the click does")
        job.kind = "delete" if any(map(words.DELETES.search, labels)) else "click"
        if job.kind == "delete" and not job.subject:
            raise Lost("its goal could not say which row is meant")
        checks = self._learn(job).checks()
        noun = job.subject.noun if job.subject else job.place.key
        self._claim(job.kind, noun, [(check.verb, check.table, check.values) for check in checks])
        job.plays.append(await self._play_again(job, []))
        self._learn(job)
        self.found.jobs.append(job)

    async def try_form(self, job: Job) -> None:
        self._rng.seed(job.form)
        offered, surname = job.fields, self._rng.choice(self.surnames)
        is_blank = not next((f.filled for f in offered if f.kind in _MAIN_TEXTS), False)
        is_blank |= bool(words.CREATES.match(job.heading) and words.CREATES.match(_opener(job)))
        probe = await self._probe(job, is_blank, surname)
        holders = self._holders(job, probe)
        for field in job.fields:
            field.use = "given" if field.name in holders else "free"
            field.column = holders[field.name][1] if field.name in holders else ""
        if main := next(iter(holders.values()), None):
            self._require_named(job, probe, main[0])
        if main and main[0].verb == "added" and is_blank:
            kinds = [v for k, v in main[0].row.items() if re.search("type|kind|class", k)]
            self._claim("create", main[0].table, *kinds[:1], *self._parents(job, main[0]))
            if await self._create(job, probe, main[0], surname):
                return
        elif main:
            columns = sorted(column for _, column in holders.values())
            self._claim(
                "edit", main[0].table, job.subject.noun if job.subject else main[0].key, columns
            )
        await self._edit(job, probe, offered)

    async def _probe(self, job: Job, is_blank: bool, surname: str) -> Play:
        """The first way of filling a form that the application accepts."""
        tried: list[list[Field]] = []
        for names in self._ways_to_fill(job, is_blank, offered := job.fields):
            job.fields = [field for field in offered if field.name in names]
            if job.fields in tried:
                continue
            tried.append(job.fields)
            try:
                play = await self._play(job, 0, job.fields, surname)
            except Lost as lost:
                if not job.fields or "action failed" not in str(lost):
                    raise
                continue
            holders = self._holders(job, play)
            query = self.player.path.partition("?")[2]
            is_search = query not in job.place.stops[-1][1] and self.names.is_made_up(query)
            if is_search and all(words.is_log(change.table) for change, _ in holders.values()):
                self.ignore(play.changes)
                raise Lost(NOTHING_KEPT)
            if counted(play.changes, self.found.common) or not names:
                return play
            is_refused = job.submit and job.submit.find(self.player.view)
            if not is_refused or self._holders(job, play, Common()):
                raise Lost(NOTHING_KEPT)
        raise Lost(NOTHING_KEPT)

    def _ways_to_fill(self, job: Job, is_blank: bool, fields: list[Field]) -> Iterator[set[str]]:
        """With a few fields of different kinds, then with the fewest, then with all."""
        texts = [f for f in fields if f.kind not in (*_CHOICES, "password")]
        texts = [f for f in texts if not f.filled] or texts if is_blank else texts
        # A choice of another parent would undo the choice of a row.
        moves = {name for s in job.place.subjects for name in (s.noun, s.table)}
        selects = [f for f in fields if f.kind == "select" and f.options]
        selects = [f for f in selects if f.label.lower() not in moves and f.source not in moves]
        empty = [f for f in (*texts, *selects) if not f.filled]
        needed = [f for f in empty if f.required]
        needed += [f for f in fields if f.kind == "password" and is_blank and texts]
        first = texts[:1] or selects[:1]
        sentence = [f for f in texts if f.kind == "sentence"][:1]
        other = [f for f in texts[1:] if f.kind not in _MAIN_TEXTS]
        extras = [*sentence, *self._rng.sample(other, min(len(other), 1))]
        if not is_blank and extras:
            first, extras = self._rng.sample([*first, *extras], 1), []
        extras += self._rng.sample(selects, min(len(selects), 1))
        ways = [needed + first + extras, needed + (texts[:1] or selects[:1])]
        ways += [needed + empty] * (is_blank and 0 < len(empty) <= 8)
        ways += [[f for f in (*needed, *texts[:2]) if f.kind != "password"]] * any(
            field.kind == "password" and not field.required for field in needed
        )
        for way in ways:
            yield {field.name for field in way}

    def _holders(
        self, job: Job, play: Play, common: Common | None = None
    ) -> dict[str, tuple[Change, str]]:
        """For each field whose value is in the database, the likeliest row and column."""
        changes = counted(play.changes, common or self.found.common)
        changes.sort(key=lambda c: (words.is_log(c.table), c.verb != "changed"))
        found: dict[str, tuple[Change, str]] = {}
        for field in sorted(job.fields, key=lambda field: field.kind not in _MAIN_TEXTS):
            for change in changes if field.kind not in ("checkbox", "radio", "password") else ():
                for column in change.row:
                    if holds_value(field, play, change, column):
                        found.setdefault(field.name, (change, column))
        return found

    async def _create(self, job: Job, probe: Play, main: Change, surname: str) -> bool:
        """Three look-alikes stay in the worlds. False if the form only writes one row anew."""
        tried, job.kind = job.fields, "create"
        job.fields = [field for field in tried if field.use == "given" or _is_needed(field)]
        # A text that no column holds may be in a file, which the worlds would lack.
        if any(field.kind == "sentence" and field not in job.fields for field in tried):
            probe = await self._play(job, 0, job.fields, surname)
        job.plays = [probe]
        labels = [job.heading, _opener(job), job.submit_label]
        nouns = [*map(words.object_of, labels), words.noun_for(main.table, labels)]
        job.noun = next(filter(None, nouns), words.singular(main.table.split("_")[-1]))
        before = list(self.found.rows), list(self.found.made)
        self._keep(job, probe)
        try:
            second = await self._play(job, 0, job.fields, surname)
            if not self._keep(job, second):
                raise Lost("it adds a row only once")
        except Lost:
            self.found.rows, self.found.made = before
            self._world_is_new = True
            return False
        job.plays.append(second)
        job.plays.append(await self._play_again(job, job.fields))
        self._keep(job, job.plays[-1])
        try:
            self._learn(job)
        except Lost:
            for field in (field for field in job.fields if field.kind == "select"):
                field.use = "free"
            job.fields = [f for f in job.fields if f.use == "given" or _is_needed(f)]
            self._learn(job)
        self.found.jobs.append(job)
        return True

    def _keep(self, job: Job, play: Play) -> bool:
        """Put what a play added into the worlds. False if it added nothing."""
        main = next((change for change, _ in self._holders(job, play).values()), None)
        if main is None or main.verb != "added":
            return False
        rows = {(row.table, as_key(row.key)): row for row in self.found.rows}
        for change in counted(play.changes, self.found.common):
            old, new = rows.pop((change.table, change.key), None), StoredRow.of(change)
            if re.search("[\0\ufffd]", "".join(map(str, change.row.values()))):
                return True  # A world holds no binary data.
            if change.after or not (old and old.added):
                rows[change.table, change.key] = old.updated(new) if old else new
        self.found.rows = list(rows.values())
        self.found.made.append((main.table, main.key, job.noun))
        self._world_is_new = True
        return True

    async def _edit(self, job: Job, probe: Play, offered: Sequence[Field]) -> None:
        """One choice whose value no column spells out may be added, and is known by its effect."""
        job.kind, tried = "edit", job.fields
        kept = [field for field in tried if field.use == "given" or _is_needed(field)]
        ticks = [f for f in offered if f.kind == "checkbox" or (f.kind == "radio" and not f.filled)]
        choices = [field for field in tried if field.kind == "select" and field not in kept]
        choices = choices or self._rng.sample(ticks, min(len(ticks), len(kept) < 2))
        plain = [probe] if kept == tried else []
        if choices:
            fixed = choices[0]
            fixed.use = "fixed"
            fixed.options = {
                text: text for text in fixed.options if text == probe.values[fixed.name]
            }
            job.fields = [field for field in offered if field in (*kept, fixed)]
            try:
                job.plays = [probe if job.fields == tried else await self._play(job, 0, job.fields)]
                job.plays.append(await self._play_again(job, job.fields))
                plain = plain or [await self._play(job, 0, kept)]
                job.contrast = plain[0]
                self._learn(job)
                self.found.jobs.append(job)
                return
            except Lost:
                job.contrast = None
        if not any(field.use == "given" for field in kept):
            raise Lost("the database does not show what was filled in")
        job.fields = kept
        job.plays = plain or [await self._play(job, 0, kept)]
        job.plays.append(await self._play_again(job, kept))
        self._learn(job)
        self.found.jobs.append(job)


def _opener(job: Job) -> str:
    return job.place.steps[-1].label if job.place.steps else ""


def _is_needed(field: Field) -> bool:
    return field.kind == "password" or (field.required and not field.filled)
