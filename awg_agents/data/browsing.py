"""Opens any `Location` in the environment that an agent would meet it in."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from awg_agents.data.example import Location, smallest_action_set
from awg_agents.data.sites import Robots, origins_of
from awg_agents.data.synthesis.phrases import GATE_HOST, gate_page
from awg_agents.prompt import PromptRecord
from awg_env import make_async
from awg_env.actions import ACTION_SETS, Action
from awg_env.async_env import AsyncEnv
from awg_env.browser import ScriptError, Session, SessionOptions
from awg_env.browser.runtime import run_async
from awg_env.errors import ConfigError, EnvFault
from awg_env.files import parse_json, validate
from awg_env.observation.fields import Observation
from awg_env.registration import find_suite
from awg_env.tasks import Ending, Score, Suite, Task, TaskRequest
from awg_env.tasks.loopback import Handler, Server

SITE_ENV = find_suite("site")
_MAY_LOAD_A_PAGE = ("click", "type_string", "select", "go", "jump_to")
_MAX_STEPS = 10_000


class _AnyPage(Suite, Task):
    """`AutoWeb-Site-v0` with another address for each episode, and access to its session."""

    task_ids = ()
    max_steps = _MAX_STEPS

    def __init__(self) -> None:
        self.url = ""
        self.options: dict[str, Any] = {}
        self.before_loading: Callable[[Session], Awaitable[None]] | None = None
        self.session: Session

    def task(self, request: TaskRequest) -> Task:
        self.url = request.task_id
        return self

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        return replace(options, **self.options)

    async def setup(self, session: Session) -> str:
        self.session = session
        if self.before_loading:
            await self.before_loading(session)
        await session.tab.goto(self.url)
        return ""

    async def score(self, session: Session, ending: Ending) -> Score:
        return Score(None)


class Visit:
    """An episode under way. Browser and site faults raise `EnvFault`."""

    observation: dict[str, str]
    elements: dict[str, dict[str, Any]]

    def __init__(self, env: AsyncEnv, start: Location, pause: Callable[[], Awaitable[None]]):
        self._env = env
        self._pause = pause
        self.location = start.model_copy(update={"setup": ""})
        """The start, and every action since: replaying it gives the present state."""
        self.over = False

    async def start(self) -> None:
        await self._pause()
        options = {"task": self.location.task_id}
        self._see(*await self._env.reset(seed=self.location.seed, options=options))

    async def step(self, action: Action | str) -> None:
        if self.over:
            raise EnvFault("The episode ended early.")
        if str(action).startswith(_MAY_LOAD_A_PAGE):
            await self._pause()
        observation, _, terminated, truncated, info = await self._env.step(action)
        if info.get("stop_reason") == "fault":
            raise EnvFault(info["detail"])
        self._see(observation, info)
        self.over = terminated or truncated
        setup = f"{self.location.setup}\n{action}".lstrip("\n")
        self.location = self.location.model_copy(update={"setup": setup})

    async def look_again(self) -> None:
        self._see(*await self._env.observe())

    def _see(self, observation: Observation, info: dict[str, Any]) -> None:
        self.observation = {k: v for k, v in observation.items() if isinstance(v, str)}
        self.elements = info["elements"]

    async def evaluate(self, script: str) -> Any:
        """Run a script in a site's page."""
        assert isinstance(self._env.suite, _AnyPage)
        session, seconds = self._env.suite.session, self._env.settings.step_timeout
        try:
            return await run_async(session.bounded(session.tab.evaluate(script), seconds))
        except ScriptError as error:
            raise EnvFault(f"The page could not be read: {error}") from error


class Browsers:
    """Environments that stay open between visits, and the servers of saved sites.

    `delay` is the pause between two pages of a live site. With None, a person is browsing, and
    neither pauses nor robots.txt apply. An environment that lacks one of the actions in `needed`
    gets a wider set. `settings` are those of `gym.make`.
    """

    def __init__(
        self, delay: float | None, needed: Collection[type[Action]] = (), **settings: Any
    ) -> None:
        self.robots = Robots(delay or 0)
        self._needed = needed
        self._is_robot = delay is not None
        self._settings = {"on_user_input": lambda message: "Done.", **settings}
        self._envs: list[AsyncEnv] = []
        self._idle: defaultdict[str, list[AsyncEnv]] = defaultdict(list)
        self._servers: dict[tuple[str, str], Server] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(env.close() for env in self._envs), return_exceptions=True)
        for server in self._servers.values():
            server.close()

    @asynccontextmanager
    async def visit(
        self,
        location: Location,
        *,
        roam: bool = False,
        before_loading: Callable[[Session], Awaitable[None]] | None = None,
    ) -> AsyncIterator[Visit]:
        """Open the location and run its set-up. Only with `roam` may a live site be left."""
        idle = self._idle[location.env_id + location.settings]
        env = idle.pop() if idle else self._new_env(location)
        is_live = False
        if isinstance(env.suite, _AnyPage):
            proxy = self._proxy_for(location)
            is_live = proxy is None
            origins = None if roam and is_live else origins_of(location.task_id)
            # What `before_loading` attaches to a session would outlive the visit.
            renewable = before_loading is None
            env.suite.options = {"proxy": proxy, "allowed_origins": origins, "renewable": renewable}
            env.suite.before_loading = before_loading

        async def pause() -> None:
            if is_live and self._is_robot:
                await self.robots.wait_turn(location.task_id)

        try:
            visit = Visit(env, location, pause)
            await visit.start()
            for action in filter(None, location.setup.split("\n")):
                await visit.step(action)
            yield visit
        finally:
            idle.append(env)

    def _new_env(self, location: Location) -> AsyncEnv:
        # A file of examples may come from a stranger, so it chooses no module, proxy or file.
        stored = {"env": parse_json(location.settings or "{}", "An example's settings")}
        settings = validate(PromptRecord, stored, "An example's settings").env | self._settings
        make = partial(make_async, location.env_id.rpartition(":")[2])
        if location.env_id == SITE_ENV:
            make = partial(AsyncEnv, _AnyPage())
        env = make(**settings)
        if not set(self._needed).issubset(ACTION_SETS[env.settings.action_set]):
            env = make(**settings | {"action_set": smallest_action_set(self._needed)})
        self._envs.append(env)
        return env

    def _proxy_for(self, location: Location) -> str | None:
        host = urlsplit(location.task_id).hostname or ""
        if not location.folder and host != GATE_HOST:
            return None
        if location.folder and not Path(location.folder).is_dir():
            raise ConfigError(
                f"The saved pages of {host} were in {location.folder}, which is gone."
            )
        if (key := (location.folder, host)) not in self._servers:
            self._servers[key] = Server(partial(_SavedPages, folder=key[0], host=host))
        return self._servers[key].url


class _SavedPages(Handler, SimpleHTTPRequestHandler):
    """The browser's proxy for one made-up host: a folder, or else the generated pages.

    So no port number ends up in the data, and what a page links to elsewhere is never contacted.
    """

    def __init__(self, *args: Any, folder: str, host: str) -> None:
        self._folder, self._host = folder, host
        super().__init__(*args, directory=folder)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.hostname != self._host:
            self.send_error(HTTPStatus.FORBIDDEN, "Not a saved page")
        elif self._folder:
            self.path = url._replace(scheme="", netloc="").geturl()
            super().do_GET()
        else:
            self.send(HTTPStatus.OK, gate_page(url.path).encode(), "text/html; charset=utf-8")

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def guess_type(self, path: Any) -> str:
        """A saved page has lost the header that named its encoding, and may have no `<meta>`."""
        if (kind := super().guess_type(path)) == "text/html":
            with suppress(OSError, UnicodeDecodeError):
                Path(path).read_bytes().decode()
                return "text/html; charset=utf-8"
        return kind
