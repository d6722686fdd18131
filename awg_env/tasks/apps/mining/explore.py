"""Exploring an application: the most promising control first, one of each shape."""

from collections.abc import Callable

from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import Job, Lead, Lost, Place
from awg_env.tasks.apps.mining.forms import forms_on
from awg_env.tasks.apps.mining.leads import clicks_on, lookups_on
from awg_env.tasks.apps.mining.pages import Page
from awg_env.tasks.apps.mining.player import Scout
from awg_env.tasks.apps.mining.trials import NOTHING_KEPT, Trials
from awg_env.tasks.apps.solution import Step, path_of
from awg_env.tasks.apps.templates import columns_of

_MAX_DEPTH, _MAX_RANK, _OTHER_LISTS = 9, 8, 4


class Explorer:
    def __init__(self, scout: Scout) -> None:
        self._scout, self._found, self._trials = scout, scout.found, Trials(scout)

    async def explore(self, max_steps: int, after_each: Callable[[str], None]) -> None:
        """Follow leads until none is worth it, or the steps are spent."""
        found, scout = self._found, self._scout
        await scout.start()
        if not found.pages:
            found.followed.add(scout.names.shape(scout.path))
            home = Place(stops=[(0, scout.instance.manifest.home)])
            await self._look_at(home)
            found.pages.append(home)
        while found.steps < max_steps and (lead := self._best_lead()):
            steps_before = scout.steps
            try:
                if lead.job:
                    await self._try(lead.job.model_copy(deep=True), _family(lead))
                elif lead.step:
                    await self._click(lead, lead.step)
                else:
                    await self._look_at(lead.place)
            except Lost as lost:
                scout.at = None
                if lead.job or lead.step:
                    found.dropped[lead.key] = str(lost)
            found.leads.pop(lead.key, None)
            found.followed.add(lead.key)
            found.steps += scout.steps - steps_before
            after_each(lead.key)

    def _best_lead(self) -> Lead | None:
        """A control that is on the screen saves loading a page."""
        shown = self._links_shown()

        def rank(lead: Lead) -> float:
            is_here = lead.href in shown or lead.place.key == self._scout.at
            return lead.rank + self._found.dead_ends.get(_family(lead), 0) - 0.75 * is_here

        lead = min(self._found.leads.values(), key=rank, default=None)
        return lead if lead and rank(lead) <= _MAX_RANK else None

    def _links_shown(self) -> dict[str, str]:
        links = (e for e in self._scout.view.enabled if "href" in e.attrs)
        return {path_of(e.attrs["href"]): e.id for e in links} if self._scout.can_go_on else {}

    async def _look_at(self, place: Place) -> None:
        self._scout.at = None
        await self._scout.go_to(place)
        self._scout.ignore(await self._scout.changes())
        self._survey(place, set())

    async def _try(self, job: Job, family: str) -> None:
        made = len(self._found.made)
        try:
            await (self._trials.try_lookup if job.answer else self._trials.try_form)(job)
        except Lost as lost:
            # A form that every page has is tried on few of them.
            if str(lost) == NOTHING_KEPT:
                self._found.dead_ends[family] = self._found.dead_ends.get(family, 0) + 12
            raise
        finally:
            if len(self._found.made) > made:
                self._look_again(job)

    async def _click(self, lead: Lead, step: Step) -> None:
        scout, place = self._scout, lead.place.model_copy(deep=True)
        place.subjects += [lead.subject] if lead.subject else []
        play = scout.new_play(place)
        element = step.filled(columns_of(play.rows)).find(scout.view)
        if not (lead.href and element and self._links_shown().get(lead.href) == element.id):
            await scout.go_to(lead.place)
        before, old = scout.path, {element.id for element in scout.view.enabled}
        await scout.take(step, play)
        play.changes = self._found.common.counted(await scout.changes())
        moved = scout.path != before or scout.path == lead.href
        if play.changes and (words.acts(step.label) or not (lead.href and moved)):
            job = Job(place=place, form=lead.key, submit=step, heading=place.heading, plays=[play])
            await self._trials.try_click(job)
            return
        scout.ignore(play.changes)
        if len(scout.view.tab_titles) > 1 or not scout.view.url.startswith("http"):
            scout.spoil()
            raise Lost("it opens another window")
        if "error" in scout.view.notices:
            raise Lost("it leads to an error")
        scout.at = place.key = lead.key
        place.steps.append(step)
        if moved:
            place.stops.append((len(place.steps), scout.path))
            self._found.pages.append(place)
        is_fruitful, ends = self._survey(place, set() if moved else old), self._found.dead_ends
        if family := _family(lead):
            ends[family] = 0 if is_fruitful else ends.get(family, 0) + 0.5

    def _survey(self, place: Place, old: set[str]) -> bool:
        """Note a place's leads. True if any new one promises work."""
        found, page = self._found, Page(self._scout.view, place, self._scout.names, old)
        new = [element.id for element in page.view.elements if element.id not in old]
        place.heading = next(iter(page.headings[new[-1]]), "") if new else ""
        leads = [*forms_on(page), *clicks_on(page)] if len(place.steps) < _MAX_DEPTH else []
        is_fruitful = False
        leads += lookups_on(page)
        for lead in (lead for lead in leads if lead.key not in found.followed):
            known = found.leads.get(lead.key)
            is_fruitful |= not known and lead.rank < page.rank + 2
            if not known or lead.rank < known.rank or known.place.key == place.key:
                found.leads[lead.key] = lead
            if (rows := lead.subject) and rows.keys[1:]:
                # The list of some new rows is found, so the search for it is over.
                again = f"{rows.table} {page.names.nouns.get((rows.table, rows.keys[0]))} again"
                found.leads = {k: v for k, v in found.leads.items() if not k.startswith(again)}
        return is_fruitful

    def _look_again(self, job: Job) -> None:
        """New rows show on the way to their form, or on a page that speaks of their kind."""
        table, _, noun = self._found.made[-1]
        on_the_way, word = {path for _, path in job.place.stops}, noun.split()[-1][:6]
        pages = [page for page in self._found.pages if not words.CREATES.match(page.opener)]
        route = [page for page in reversed(pages) if page.path in on_the_way]
        others = [p for p in pages if p not in route and word in f"{p.key} {p.opener}".lower()]
        for number, page in enumerate(route[:2] + others[:_OTHER_LISTS] + route[2:]):
            key = f"{table} {noun} again {page.key}"
            self._found.leads[key] = Lead(key=key, place=page, rank=number / 100 - 5)


def _family(lead: Lead) -> str:
    """Addresses that differ only in their query, or forms that differ only in their page."""
    if lead.job:
        return lead.key.partition(" | ")[2] if lead.job.fields else ""
    return lead.key.partition("?")[0] if "?" in lead.href else ""
