"""One episode: its restore, logins, first pages and forced stops, and whose work is scored."""

import weakref
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from awg_env.actions import TypeString
from awg_env.browser import Session, SessionOptions
from awg_env.errors import EnvFault
from awg_env.tasks.base import Attempt, Ending, Feedback, Score, Task
from awg_env.tasks.sites import Website, logged_in, open_tabs, require_up, with_states
from awg_env.tasks.webarena import cookies
from awg_env.tasks.webarena.deployments import READ_ONLY, Deployment
from awg_env.tasks.webarena.judge import Judge
from awg_env.tasks.webarena.scoring import Scorer
from awg_env.tasks.webarena.spec import LAST, LAST_URL, TaskSpec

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

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        options = await super().prepare(options)
        if self.spec.task_id in self.deployment.worked_on:
            self._doubt = "an earlier try has worked on it, and there is no reset hook."
        elif self.changes_site:
            before = await self._score_with_no_action(options)
            if before.success:
                self._doubt = "they passed before the first action too. Restore the sites."
            elif before.success is None:
                self._doubt = f"they could not be tried before the first action. {before.detail}"
        return options

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        if self.changes_site and session.has_posted:
            if not self.deployment.hook:
                self.deployment.worked_on.add(self.spec.task_id)
            for other in self._neighbours():
                if isinstance(other, ClassicTask) and other.spec == self.spec:
                    other._doubt = f"another environment has worked on it too. {_TAKE_TURNS}"
        return Feedback()

    async def judged(self, session: Session, answer: str) -> Score:
        spec, doubt = self.spec.resolve(self.urls), self._doubt
        # A post that the agent leads the check to cannot be looked for beforehand.
        led_there = any(LAST_URL in target.url for target in spec.eval.program_html)
        if self.changes_site and led_there and not session.has_posted:
            doubt = doubt or "the episode sent the site nothing. Restore the sites."
        score = await self._scorer(session).score(spec, spec.eval.eval_types, answer)
        if score.success and doubt:
            return Score(None, detail=f"The task's checks pass, but {doubt}")
        return score

    async def _score_with_no_action(self, options: SessionOptions) -> Score:
        """What the pages hold now, read in a context that the agent never sees."""
        spec, session = self.spec.resolve(self.urls), await Session.open(options)
        urls = [target.url for target in spec.eval.program_html]

        async def check() -> Score:
            if urls[0] != LAST and not any(LAST_URL in url for url in urls):
                return await self._scorer(session).score(spec, ["program_html"])
            await open_tabs(session, spec.start_urls[:1])
            return await self._scorer(session).score(spec, spec.eval.eval_types)

        try:
            return await session.bounded(check(), self.score_timeout)
        except EnvFault as fault:
            return Score(None, detail=str(fault))
        finally:
            await session.close()

    def _scorer(self, session: Session) -> Scorer:
        return Scorer(session.tab, self.urls, self._options, self.judge, self.rules.score_wait)
