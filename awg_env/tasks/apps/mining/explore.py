"""Exploring an application: the most promising control first, one of each shape."""

from collections.abc import Callable

from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.checks import counted
from awg_env.tasks.apps.mining.findings import Job, Lead, Place
from awg_env.tasks.apps.mining.forms import forms_on
from awg_env.tasks.apps.mining.leads import clicks_on, lookups_on
from awg_env.tasks.apps.mining.pages import Page
from awg_env.tasks.apps.mining.player import Lost
from awg_env.tasks.apps.mining.trials import NOTHING_KEPT, Trials
from awg_env.tasks.apps.solution import Step, path_of
from awg_env.tasks.apps.templates import columns_of

_MAX_DEPTH, _MAX_RANK = 9, 8
_LOOKUPS_AT_A_PLACE, _OTHER_LISTS = 3, 4


class Explorer:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._player, self._found = trials, trials.player, trials.found

    async def explore(self, max_steps: int, after_each: Callable[[str], None]) -> None:
        """Follow leads until none is worth it, or the steps are spent."""
        found = self._found
        if not found.pages:
            home = Place(stops=[(0, self._player.instance.manifest.home)])
            await self._player.jump(home.stops[0][1])
            self._trials.ignore(await self._player.changes())
            found.followed.add(self._trials.names.shape(self._player.path))
            found.pages.append(home)
            self._survey(home, set())
        while found.steps < max_steps and (lead := self._best_lead()):
            counted_before = self._player.steps
            try:
                await self._follow(lead)
            except Lost as lost:
                self._trials.at = None
                if lead.form or lead.step.open is None:
                    found.dropped[lead.key] = str(lost)
            found.leads.pop(lead.key, None)
            found.followed.add(lead.key)
            found.steps += self._player.steps - counted_before
            after_each(lead.key)

    def _best_lead(self) -> Lead | None:
        """A control that is on the screen saves loading a page."""
        shown = self._links_shown()

        def rank(lead: Lead) -> float:
            is_here = lead.href in shown or lead.place.key == self._trials.at
            return lead.rank + self._found.dead_ends.get(_family(lead), 0) - 0.75 * is_here

        lead = min(self._found.leads.values(), key=rank, default=None)
        return lead if lead and rank(lead) <= _MAX_RANK else None

    def _links_shown(self) -> dict[str, str]:
        links = (e for e in self._player.view.enabled if "href" in e.attrs)
        return {path_of(e.attrs["href"]): e.id for e in links} if self._player.can_go_on else {}

    async def _follow(self, lead: Lead) -> None:
        if lead.form:
            await self._try(lead, lead.form.model_copy(deep=True))
        elif lead.step.open is not None:
            self._trials.at = None
            await self._trials.go_to(lead.place)
            self._trials.ignore(await self._player.changes())
            self._survey(lead.place, set())
        else:
            await self._click(lead)

    async def _try(self, lead: Lead, job: Job) -> None:
        if job.kind == "lookup":
            await self._trials.try_lookup(job)
            return
        made, family = len(self._found.made), _family(lead)
        try:
            await self._trials.try_form(job)
        except Lost as lost:
            # A form that every page has is tried on few of them.
            if str(lost) == NOTHING_KEPT:
                self._found.dead_ends[family] = self._found.dead_ends.get(family, 0) + 12
            raise
        finally:
            if len(self._found.made) > made:
                self._look_again(job)

    async def _click(self, lead: Lead) -> None:
        trials, player = self._trials, self._player
        place = lead.place.model_copy(deep=True)
        place.subjects += [lead.subject] if lead.subject else []
        step = lead.step.filled(columns_of(trials.blank_play(place).rows))
        element = step.find(player.view)
        if not (lead.href and element and self._links_shown().get(lead.href) == element.id):
            await trials.go_to(lead.place)
        before, old = player.path, {element.id for element in player.view.enabled}
        trials.at = None
        await player.take(step)
        changes = counted(await player.changes(), self._found.common)
        moved = player.path != before or player.path == lead.href
        if changes and (words.acts(lead.step.label) or not (lead.href and moved)):
            job = Job(place=place, form=lead.key, submit=lead.step)
            job.heading = next(iter(place.headings), "")
            await trials.try_click(job, changes)
            return
        trials.ignore(changes)
        if len(player.view.tab_titles) > 1 or not player.view.url.startswith("http"):
            player.spoil()
            raise Lost("it opens another window")
        if "error" in player.view.notices:
            raise Lost("it leads to an error")
        place.key, place.steps = lead.key, [*place.steps, lead.step]
        if moved:
            place.stops.append((len(place.steps), player.path))
            self._found.pages.append(place)
        trials.at = place.key
        is_fruitful = self._survey(place, set() if moved else old)
        ends = self._found.dead_ends
        if family := _family(lead):
            ends[family] = 0 if is_fruitful else ends.get(family, 0) + 0.5

    def _survey(self, place: Place, old: set[str]) -> bool:
        """Note a place's leads. True if any new one promises work."""
        found, view = self._found, self._player.view
        page = Page(view, place, self._trials.names, old)
        new = [element.id for element in view.elements if element.id not in old]
        place.headings = page.headings[new[-1]] if new else []
        leads = [*forms_on(page), *clicks_on(page)] if len(place.steps) < _MAX_DEPTH else []
        for number, job in enumerate(lookups_on(page)):
            assert job.submit is not None
            rank = len(place.steps) * 0.4 + 1 + (number >= _LOOKUPS_AT_A_PLACE) * 3
            leads.append(Lead(key=job.form, place=place, step=job.submit, rank=rank, form=job))
        is_fruitful = False
        for lead in (lead for lead in leads if lead.key not in found.followed):
            known = found.leads.get(lead.key)
            is_fruitful |= not known and lead.rank < len(place.steps) * 0.4 + 2
            if not known or lead.rank < known.rank or known.place.key == place.key:
                found.leads[lead.key] = lead
            if lead.subject and len(lead.subject.keys) > 1:
                self._found_list(lead.subject.table, lead.subject.keys[0])
        return is_fruitful

    def _look_again(self, job: Job) -> None:
        """New rows show on the way to their form, or on a page that speaks of their kind."""
        table, _, noun = self._found.made[-1]
        on_the_way = {path for _, path in job.place.stops}
        pages = [p for p in self._found.pages if not words.CREATES.match(_label(p))]
        route = [page for page in reversed(pages) if page.stops[-1][1] in on_the_way]
        word = noun.split()[-1][:6]
        others = [p for p in pages if p not in route and word in f"{p.key} {_label(p)}".lower()]
        for number, page in enumerate(route[:2] + others[:_OTHER_LISTS] + route[2:]):
            name = f"{table} {noun} again {page.key}"
            step = Step(open=page.stops[-1][1])
            self._found.leads[name] = Lead(key=name, place=page, step=step, rank=number / 100 - 5)

    def _found_list(self, table: str, key: object) -> None:
        if noun := self._trials.names.nouns.get((table, key)):
            for name in [
                name for name in self._found.leads if name.startswith(f"{table} {noun} again")
            ]:
                del self._found.leads[name]


def _label(place: Place) -> str:
    return place.steps[-1].label if place.steps else ""


def _family(lead: Lead) -> str:
    """Addresses that differ only in their query, or forms that differ only in their page."""
    if lead.form:
        return lead.key.partition(" | ")[2] if lead.form.fields else ""
    return lead.key.partition("?")[0] if "?" in lead.href else ""
