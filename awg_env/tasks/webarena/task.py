"""One episode: its restore, logins, first pages and forced stops, and whose work is scored."""

import asyncio
import weakref
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from awg_env.actions import TypeString
from awg_env.browser import Session, SessionOptions
from awg_env.errors import EnvFault
from awg_env.tasks.base import Attempt, Ending, Feedback, Score, Task
from awg_env.tasks.sites import Website, logged_in, open_tabs, require_up, site_of, with_states
from awg_env.tasks.webarena import cookies
from awg_env.tasks.webarena.deployments import READ_ONLY, Deployment
from awg_env.tasks.webarena.judge import Judge
from awg_env.tasks.webarena.scoring import Scorer, post_url, url_matches
from awg_env.tasks.webarena.spec import TaskSpec

_REPEATS = 3
# The official wording, since it is compared with the reference like any other answer.
_STOPS = {
    "unparsable_actions": f"Failed to parse actions for {_REPEATS} times",
    "repeated_action": f"Same action for {_REPEATS} times",
    "repeated_typing": f"Same typing action for {_REPEATS} times",
}
STOPS_IN_WORDS = (
    f"You are stopped at once, and can give no answer, if you take the same action {_REPEATS} "
    f"times in a row (scrolling included), type into the same element {_REPEATS} times, or write "
    f"no valid action {_REPEATS} times in a row."
)
_NA_HINT = 'If the task cannot be done, finish with the answer "N/A".'
_RESTORE = 'Restore the sites, or give a task that changes nothing "task_type": "navigate".'
_TAKE_TURNS = "Play WebArena in a rollout or on `awg serve`, where episodes take turns."

_under_way: "weakref.WeakSet[WebArenaTask]" = weakref.WeakSet()
"""This process's episodes. A vector's environments do not wait for each other."""


@dataclass(frozen=True)
class Rules:
    """The parts of the protocol that differ between published runs."""

    logins: Literal["official", "all"]
    na_hint: bool
    site_hint: bool
    forced_stops: bool
    score_wait: Annotated[float, Field(ge=0, le=60)]

    def login_sites(self, spec: TaskSpec, sites: Mapping[str, Website]) -> list[Website]:
        """The sites that a task starts logged in to."""
        more = [name for name in spec.sites if self.logins == "all" and sites[name].account]
        return [sites[name] for name in dict.fromkeys([*more, *spec.logins])]


def forced_stop(attempts: Sequence[Attempt]) -> str | None:
    """The stop reason that the latest attempt triggers under the official protocol, if any."""
    actions = [attempt.action for attempt in attempts]
    if len(actions) < _REPEATS:
        return None
    if isinstance(last := actions[-1], TypeString):
        typed_into = [action.element_id for action in actions if isinstance(action, TypeString)]
        return "repeated_typing" if typed_into.count(last.element_id) >= _REPEATS else None
    if all(action == last for action in actions[-_REPEATS:]):
        return "unparsable_actions" if last is None else "repeated_action"
    return None


def final_answer(ending: Ending) -> str:
    """The agent's answer, or the official stand-in for an episode that was cut short."""
    stops = _STOPS | {"max_steps": f"Reach max steps {ending.steps}"}
    if ending.stop_reason in stops:
        return f"Early stop: {stops[ending.stop_reason]}"
    return ending.answer or ""


@dataclass(eq=False)
class WebArenaTask(Task):
    """All but the checks, which differ between the two scorings."""

    spec: TaskSpec
    deployment: Deployment
    rules: Rules
    restore: bool | None
    """None restores the task's sites if there is a hook and they are not known to be clean."""
    changes_site: bool

    _wiped = False
    """Another environment has restored a site under this episode."""
    _began_clean = False

    @property
    def urls(self) -> dict[str, str]:
        return {name: site.url for name, site in self.deployment.sites.items()}

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        deployment, changeable = self.deployment, set(self.spec.needed_sites) - READ_ONLY
        restore = self.restore
        if restore is None and deployment.hook:
            restore = self.changes_site or not changeable <= deployment.clean
        if restore and changeable:
            for other in self._neighbours():
                other._wiped = True
            await deployment.restore(self.spec.needed_sites)
        self._began_clean = changeable <= deployment.clean
        if self.changes_site:
            deployment.clean.difference_update(changeable)
        _under_way.add(self)

        self._options = options = replace(options, sites=tuple(self.urls.values()))
        sites = self.rules.login_sites(self.spec, deployment.sites)
        states = [await logged_in(site, options) for site in sites]
        if changeable & cookies.PHP_SITES and cookies.clash(deployment.sites.values()):
            states = list(map(cookies.renamed, states, (site.url for site in sites)))
            options = cookies.kept_apart(options)
        return with_states(options, states)

    async def setup(self, session: Session) -> str:
        task = self.spec.resolve(self.urls)
        await open_tabs(session, task.start_urls)
        goal = task.intent
        # The official prompts name a page of links instead. An agent cannot guess these URLs.
        if self.rules.site_hint and len(task.sites) > 1:
            goal += f" (Sites: {', '.join(f'{name} at {self.urls[name]}' for name in task.sites)} )"
        return f"{goal} {_NA_HINT}" if self.rules.na_hint else goal

    def forced_stop(self, attempts: Sequence[Attempt]) -> str | None:
        return forced_stop(attempts) if self.rules.forced_stops else None

    async def score(self, session: Session, ending: Ending) -> Score:
        if self._wiped:
            raise EnvFault(f"Another environment restored the sites meanwhile. {_TAKE_TURNS}")
        await require_up(session.tab, self.urls.values(), self._options)
        return await self.judged(session, final_answer(ending))

    @abstractmethod
    async def judged(self, session: Session, answer: str) -> Score:
        """The verdict of the checks."""

    async def teardown(self) -> None:
        _under_way.discard(self)

    def _neighbours(self) -> list["WebArenaTask"]:
        """The other episodes that use a site of this deployment which can change."""
        ours = {url for name, url in self.urls.items() if name not in READ_ONLY}
        others = (other for other in _under_way if other is not self)
        return [o for o in others if any(o.urls[name] in ours for name in o.spec.needed_sites)]


@dataclass(eq=False)
class ClassicTask(WebArenaTask):
    """Scored by the task's own checks. They read the sites, whoever did the work there."""

    judge: Judge | None

    _doubt = ""
    """Why a pass could not be credited to this episode."""
    _visited: set[str] = field(default_factory=set, init=False)

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        self._options_in_use = options = await super().prepare(options)
        if self.spec.task_id in self.deployment.worked_on:
            self._doubt = "an earlier try has worked on it, and there is no reset hook."
        elif self.changes_site:
            start = self.spec.resolve(self.urls).start_urls[0]
            self._visited.add(post_url(start))
            self._doubt = await self._earlier_work(start, "before the first action")
        return options

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        if self.changes_site and session.has_posted:
            if not self.deployment.hook:
                self.deployment.worked_on.add(self.spec.task_id)
            for other in self._neighbours():
                if isinstance(other, ClassicTask) and other.spec == self.spec:
                    other._doubt = f"another environment has worked on it too. {_TAKE_TURNS}"
        if self.changes_site and not (self._began_clean or self._doubt):
            await self._arrive(session)
        return Feedback()

    async def judged(self, session: Session, answer: str) -> Score:
        spec = self.spec.resolve(self.urls)
        score = await self._scorer(session).score(spec, spec.eval.eval_types, answer)
        if score.success and self._doubt:
            return Score(None, detail=f"The task's checks pass, but {self._doubt}")
        return score

    async def _arrive(self, session: Session) -> None:
        """Checks that read the agent's last page are tried on each page that it finds."""
        checks, url = self.spec.resolve(self.urls).eval, session.tab.url.partition("#")[0]
        place, earlier = post_url(url), set(self._visited)
        self._visited.add(place)
        if place in earlier or not checks.reads_last_page or not site_of(url, self.urls.values()):
            return
        # A form leads to the item that it has made, unless it edits that item from a page below.
        is_own = url in session.posted_to and not any(e.startswith(f"{url}/") for e in earlier)
        may_pass = "url_match" not in checks.eval_types or url_matches(url, checks.reference_url)
        if may_pass and not is_own:
            self._doubt = await self._earlier_work(url, f"when it first opened {url}")

    async def _earlier_work(self, url: str, when: str) -> str:
        """A doubt, unless the checks fail from here, in a context that the agent never sees."""
        spec, session = self.spec.resolve(self.urls), await Session.open(self._options_in_use)

        async def check() -> Score:
            if not spec.eval.reads_last_page:
                return await self._scorer(session).score(spec, ["program_html"])
            await open_tabs(session, [url])
            await asyncio.sleep(self.rules.score_wait)
            return await self._scorer(session).score(spec, spec.eval.eval_types)

        try:
            score = await session.bounded(check(), self.score_timeout)
        except EnvFault as fault:
            score = Score(None, detail=str(fault))
        finally:
            await session.close()
        if score.success is None:
            return f"they could not be tried {when}. {score.detail}"
        return f"they passed {when} too. {_RESTORE}" if score.success else ""

    def _scorer(self, session: Session) -> Scorer:
        return Scorer(session.tab, self.urls, self._options, self.judge, self.rules.score_wait)
