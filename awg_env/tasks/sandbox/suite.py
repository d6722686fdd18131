"""The sandbox's suite, and one episode of it, which has a database of its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from random import Random
from types import MappingProxyType
from typing import Any

from awg_env.actions import Action
from awg_env.browser import Session, SessionOptions
from awg_env.browser.session.options import load_storage_state
from awg_env.errors import ConfigError, EnvFault, unknown_name
from awg_env.names import select_tasks
from awg_env.tasks.base import Split, Suite, Task, TaskRequest
from awg_env.tasks.judge import Change
from awg_env.tasks.judge.task import JudgedTask, SavedSites, agent_rules, on_the_day
from awg_env.tasks.sandbox.server import Database, shared_server
from awg_env.tasks.sandbox.sites import EPISODE_HEADER, HOMES, SITES, rules_of
from awg_env.tasks.sandbox.template import NA_HINTS, PARAMETER, Goal, Template, language_of
from awg_env.tasks.sandbox.world import NOW, World, world_of
from awg_env.tasks.script import script_policy
from awg_env.tasks.sites import open_tabs, with_logins

# A seed picks a template by its place in these modules.
_MODULES = (
    *("shop.dashboard", "shop.managing", "shop.shopping", "shop.storefront"),
    *("forum.cross", "forum.topics", "cms.changes", "cms.pages"),
    *("helpdesk.changes", "helpdesk.cross", "helpdesk.tickets"),
)
TEMPLATES = {
    value.name: value
    for module in _MODULES
    for value in vars(import_module(f"{__package__}.{module}")).values()
    if isinstance(value, Template)
}
_REWARDS = ("success", "progress")
_LANGUAGES = ("en", "zh", "all")


class SandboxV1Suite(Suite):
    """`AutoWeb-Sandbox-v1`.

    Args:
        task: A template's name, `"train"`, `"test"`, `"all"`, or a list of those.
        forced_stops: Whether unparsable actions, and repeats that change nothing, end an episode.
        reward: `"success"` gives 1 or 0 at the end. `"progress"` gives each step's change in
            `info["progress"]`.
        language: The goals' language: `"en"`, `"zh"`, or `"all"` for the seed to choose.
    """

    version = 3
    """Rises with any change to a seed's task or verdict, so that such runs are ranked apart."""
    repeatable = True
    max_steps = 60
    # These pages always settle, so a long limit is free, and keeps replay exact on busy cores.
    default_settings = MappingProxyType(
        {"settle_timeout": 120, "step_timeout": 480, "memory": True, "action_set": "full"}
    )

    def __init__(
        self,
        task: str | Sequence[str] = "all",
        forced_stops: bool = True,
        reward: str = "success",
        language: str = "all",
    ) -> None:
        groups = {name: [name] for name in TEMPLATES} | {
            group: [t.name for t in TEMPLATES.values() if group in (t.split, "all")]
            for group in ("train", "test", "all")
        }
        self.task_ids = select_tasks(task, groups, "sandbox task")
        if not isinstance(forced_stops, bool):
            raise ConfigError(f"forced_stops must be True or False, not {forced_stops!r}.")
        if reward not in _REWARDS:
            raise unknown_name("reward", reward, _REWARDS)
        if language not in _LANGUAGES:
            raise unknown_name("language", language, _LANGUAGES)
        self.forced_stops, self.reward, self.language = forced_stops, reward, language

    def definition(self, task_id: str, seed: int) -> dict[str, Any]:
        """A template's task for a seed, as JSON. Its `intent` is the goal in words."""
        template, world = _template(task_id), world_of(seed)
        goal = template.goal(world, seed)
        wordings = [w for w in template.wordings if self.language in (language_of(w), "all")]
        wording = Random(f"wording {template.name} {seed}").choice(wordings)
        return {
            "task_id": template.name,
            "sites": list(template.sites),
            "intent_template": PARAMETER.sub(r"{{\1}}", wording),
            "instantiation_dict": {name: str(value) for name, value in goal.values.items()},
            "intent": template.word(wording, goal.values),
            "language": language_of(wording),
            "world": world.number,
            "conditions": list(map(repr, goal.conditions)),
        }

    def task(self, request: TaskRequest) -> Task:
        world = world_of(request.seed)
        goal = _template(request.task_id).goal(world, request.seed)
        return SandboxTask(self, self.definition(request.task_id, request.seed), goal, world)

    def solution(self, task_id: str, seed: int) -> Callable[[Mapping[str, Any]], Action]:
        return solver_for(task_id, seed)

    def agent_rules(self) -> str:
        return agent_rules(self.forced_stops)

    def split_of(self, task_id: str) -> Split:
        return _template(task_id).split

    def groups(self, task_id: str) -> tuple[str, ...]:
        template = _template(task_id)
        return (*template.sites, template.kind, template.split)

    def describe(self) -> dict[str, Any]:
        names = ("version", "forced_stops", "reward", "language")
        return {"benchmark": "sandbox"} | {name: getattr(self, name) for name in names}

    async def close(self) -> None:
        await shared_server().release(self)


def solver_for(task_id: str, seed: int) -> Callable[[Mapping[str, Any]], Action]:
    """A template's solution, as the policy for one episode. It knows neither seed nor world."""
    template = _template(task_id)
    return script_policy(template.solution, template.values_in)


def _template(name: object) -> Template:
    if template := TEMPLATES.get(str(name).strip().lower()):
        return template
    raise unknown_name("sandbox task", name, TEMPLATES)


class SandboxTask(JudgedTask):
    def __init__(
        self, suite: SandboxV1Suite, definition: Mapping[str, Any], goal: Goal, world: World
    ) -> None:
        rules, dense = rules_of(goal), suite.reward == "progress"
        super().__init__(goal.conditions, rules, dense=dense, forced_stops=suite.forced_stops)
        self.database: Database | None = None
        self._suite, self._files, self._world = suite, goal.files, world
        self._sites = [SITES[name] for name in definition["sites"]]
        self._words = f"{definition['intent']} {NA_HINTS[definition['language']]}"

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        if options.proxy:
            raise ConfigError(
                "The sandbox is its own proxy and uses no network. Leave proxy unset."
            )
        self.database = await shared_server().new_database(self._suite, self._world)
        self.server = self.database.server
        own = replace(
            options,
            proxy=self.database.server.url,
            own_proxy=True,
            headers={**options.headers, EPISODE_HEADER: self.database.key},
            sites=tuple(site.url for site in SITES.values()),
            allowed_origins=options.allowed_origins or tuple(f"http://{n}.test" for n in SITES),
        )
        own = await with_logins(own, self._sites)
        if not options.storage_state and (state := load_storage_state(own.storage_state)):
            # Only cookies fit a kept context, and a login leaves nothing else but cached icons.
            own = replace(own, storage_state={"cookies": state["cookies"]})
        return on_the_day(replace(own, renewable=True), NOW)

    async def setup(self, session: Session) -> str:
        self._give_files(session)
        await open_tabs(session, [site.url + HOMES.get(site.name, "/") for site in self._sites])
        return self._words

    def _give_files(self, session: Session) -> None:
        for name, text in self._files:
            session.files.give(name, text.encode())

    async def save_sites(self) -> SavedSites:
        assert self.database is not None
        return SavedSites(await self.database.save())

    async def load_sites(self, session: Session, saved: Any) -> bool:
        assert self.database is not None
        self._give_files(session)
        return await self.database.load(saved)

    async def changes(self) -> tuple[Change, ...]:
        # Without its server the agent saw only error pages, and that is no failure of its own.
        if self.database is None or not self.database.server.running:
            raise EnvFault("The sandbox's server stopped during the episode.")
        return await self.database.difference()

    async def teardown(self) -> None:
        database, self.database = self.database, None
        if database is not None:
            await database.drop()
