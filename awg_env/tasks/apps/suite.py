"""`AutoWeb-App-v0`: templates played in applications, and judged by their databases."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import MappingProxyType
from typing import Any

from awg_env.actions import Action
from awg_env.browser import Session, SessionOptions
from awg_env.errors import ConfigError, unknown_name
from awg_env.names import select_tasks
from awg_env.observation.fields import Observation
from awg_env.tasks.apps.database import Tables
from awg_env.tasks.apps.instance import Instance
from awg_env.tasks.apps.manifest import BUNDLED, Manifest, bundled_names, load_manifest
from awg_env.tasks.apps.solution import solve
from awg_env.tasks.apps.task import AppTask
from awg_env.tasks.apps.templates import Problem, load_templates
from awg_env.tasks.apps.workspace import holds_clock, read_world
from awg_env.tasks.apps.worlds import surnames
from awg_env.tasks.base import Feedback, Split, Suite, Task, TaskRequest
from awg_env.tasks.judge import Change
from awg_env.tasks.judge.task import JudgedTask, SavedSites, agent_rules
from awg_env.threads import in_thread

Paths = str | Path | Sequence[str | Path]

_CHOICES = {"start": ("home", "near"), "reward": ("success", "progress")}


class AppSuite(Suite):
    """Any web application, with a state of its own in each episode.

    Args:
        app: A manifest's path, a bundled application's name, or a list of these.
        templates: A folder of templates, or one for each application. By default, the folder
            `templates` beside the manifest.
        task: A template's name, `"train"`, `"test"`, `"all"`, an application's name, or a list.
        start: `"home"` opens the home page, and `"near"` the page on which the work is done.
        reward: `"success"` gives 1 or 0 at the end. `"progress"` gives each step's change in
            `info["progress"]`.
        forced_stops: Whether repeats that change nothing, or invalid actions, end an episode.
    """

    max_steps = 50
    # A first page may compile templates, and a page that was read too soon would not replay.
    default_settings = MappingProxyType(
        {"action_set": "full", "memory": True, "settle_timeout": 30, "step_timeout": 120}
    )

    def __init__(
        self,
        app: Paths,
        templates: Paths | None = None,
        task: str | Sequence[str] = "all",
        start: str = "home",
        reward: str = "success",
        forced_stops: bool = True,
    ) -> None:
        for name, value in (("start", start), ("reward", reward)):
            if value not in _CHOICES[name]:
                raise unknown_name(name, value, _CHOICES[name])
        if not isinstance(forced_stops, bool):
            raise ConfigError(f"forced_stops must be True or False, not {forced_stops!r}.")
        self._start, self._reward, self._forced_stops = start, reward, forced_stops
        manifests = [load_manifest(each) for each in _listed(app)]
        if not manifests:
            raise unknown_name("application", app, bundled_names())
        folders = _listed(templates) if templates else [m.folder / "templates" for m in manifests]
        if len(folders) != len(manifests):
            raise ConfigError(
                f"There are {len(manifests)} applications and {len(folders)} folders of "
                "templates. Give one folder for each application, in the same order."
            )
        self._apps = [_Application(*pair) for pair in zip(manifests, folders, strict=True)]
        self._owners: dict[str, _Application] = {}
        for application in self._apps:
            for name in application.library.templates:
                if self._owners.setdefault(name, application) is not application:
                    raise ConfigError(f"Two applications have a template {name}. Rename one.")
        groups = {
            "all": list(self._owners),
            **{s: [n for n in self._owners if self.split_of(n) == s] for s in ("train", "test")},
            **{each.manifest.name: list(each.library.templates) for each in self._apps},
            **{name: [name] for name in self._owners},
        }
        self.task_ids = select_tasks(task, groups, "template")
        self.repeatable = all(
            each.library.common.repeatable and holds_clock(each.manifest) for each in self._apps
        )

    def definition(self, task_id: str, seed: int) -> dict[str, Any]:
        """A template's task for a seed, as JSON. Its `intent` is the goal in words."""
        application = self._owner(task_id)
        problem, manifest = application.draw(task_id, seed), application.manifest
        path = problem.near if self._start == "near" else ""
        return {
            "task_id": task_id,
            "app": manifest.name,
            "world": application.library.world(seed).name,
            "start_url": manifest.origin + (path or manifest.home),
            "intent": problem.intent,
            "conditions": list(map(repr, problem.conditions)),
        }

    def task(self, request: TaskRequest) -> Task:
        return _TemplateTask(
            self._owner(request.task_id),
            request,
            near=self._start == "near",
            dense=self._reward == "progress",
            forced_stops=self._forced_stops,
        )

    def solution(self, task_id: str, seed: int) -> Callable[[Observation], str | Action] | None:
        library = self._owner(task_id).library
        template = library.templates[task_id]
        template = template.model_copy(update={"near": library.world(seed).rename(template.near)})
        return partial(solve, template) if template.steps or template.route else None

    def split_of(self, task_id: str) -> Split:
        return self._owner(task_id).library.templates[task_id].split

    def groups(self, task_id: str) -> tuple[str, ...]:
        application = self._owner(task_id)
        template = application.library.templates[task_id]
        return (application.manifest.name, template.kind, template.split)

    def agent_rules(self) -> str:
        return agent_rules(self._forced_stops)

    def warnings(self) -> list[str]:
        if all(holds_clock(m) or m.clock == "real" for m in (a.manifest for a in self._apps)):
            return []
        return ["libfaketime is not installed, so episodes will not replay. Install faketime."]

    async def check_services(self, options: SessionOptions) -> None:
        for application in dict.fromkeys(map(self._owner, self.task_ids)):
            instance = application.take()
            try:
                await AppTask(instance).prepare(options)
            finally:
                application.give_back(instance)

    def describe(self) -> dict[str, Any]:
        # A stored run may choose the bundled applications to replay in, but no other code.
        bundled = all(each.folder.is_relative_to(BUNDLED) for each in self._apps)
        return {
            "benchmark": "app",
            "app" if bundled else "own_apps": [each.manifest.name for each in self._apps],
            "digests": [each.digest() for each in self._apps],
            "start": self._start,
            "reward": self._reward,
            "forced_stops": self._forced_stops,
        }

    async def close(self) -> None:
        await asyncio.gather(*(application.close() for application in self._apps))

    def _owner(self, task_id: str) -> "_Application":
        if task_id not in self._owners:
            raise unknown_name("template", task_id, self._owners)
        return self._owners[task_id]


def _listed(paths: Paths) -> list[str | Path]:
    """A flag gives several as one text, with commas."""
    if isinstance(paths, list | tuple):
        return [path for item in paths for path in _listed(item)]
    if isinstance(paths, Path):
        return [paths]
    if "," in (text := str(paths)) and Path(text).exists():
        return [text]
    return [name.strip() for name in text.split(",") if name.strip()]


class _Application:
    """A manifest, its templates, and its running copies that no episode is using."""

    def __init__(self, manifest: Manifest, folder: str | Path) -> None:
        self.manifest, self.folder = manifest, Path(folder).expanduser().absolute()
        self.library = load_templates(self.folder)
        self._worlds: dict[str, Tables] = {}
        self._idle: list[Instance] = []

    def draw(self, name: str, seed: int) -> Problem:
        """Blocks, since the first draw in a world builds it."""
        world = self.library.world(seed)
        if world.name not in self._worlds:
            self._worlds[world.name] = read_world(self.manifest, world.changes)
        return self.library.draw(name, seed, self._worlds[world.name])

    def digest(self) -> str:
        """Stands for all that decides which task a seed gives, and how it is judged."""
        library, commands = self.library, self.manifest.model_dump_json(exclude={"login"})
        parts = (*library.templates.values(), library.worlds, library.common)
        text = commands + "".join(part.model_dump_json() for part in parts) + str(surnames())
        return sha256(text.encode()).hexdigest()[:16]

    def take(self) -> Instance:
        self._idle = [instance for instance in self._idle if instance.owner == os.getpid()]
        instance = self._idle.pop() if self._idle else Instance(self.manifest)
        instance.restart_for_worlds = self.library.restarts_for_worlds(self.manifest)
        return instance

    def give_back(self, instance: Instance) -> None:
        self._idle.append(instance)

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(instance.close() for instance in idle))


class _TemplateTask(JudgedTask):
    def __init__(
        self, application: _Application, request: TaskRequest, near: bool, **judging: bool
    ) -> None:
        super().__init__((), (), **judging)
        self._application, self._request, self._near = application, request, near
        self._episode: AppTask | None = None

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        application, name, seed = self._application, self._request.task_id, self._request.seed
        problem = await in_thread(application.draw, name, seed)
        self.conditions, self.rules = problem.conditions, problem.allowances
        self._goal, path = problem.intent, problem.near if self._near else ""
        self._episode = AppTask(application.take(), application.library.world(seed).changes, path)
        options = await self._episode.prepare(options)
        self.server = self._episode.server
        return options

    async def setup(self, session: Session) -> str:
        assert self._episode is not None
        await self._episode.setup(session)
        return self._goal

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        assert self._episode is not None
        await self._episode.observed(session, observation)
        return await super().observed(session, observation)

    async def save_sites(self) -> SavedSites | None:
        assert self._episode is not None
        return await self._episode.save()

    async def load_sites(self, session: Session, saved: Any) -> bool:
        assert self._episode is not None
        await self._episode.load(*saved)
        return True

    async def changes(self) -> tuple[Change, ...]:
        assert self._episode is not None
        return await self._episode.instance.changes()

    async def teardown(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            self._application.give_back(episode.instance)
