"""One episode in an application: a clean copy, a login and a first page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from awg_env.browser import Session, SessionOptions
from awg_env.browser.session.login import LoginForm, LoginRefused, StorageState, log_in
from awg_env.errors import ConfigError, EnvFault
from awg_env.tasks.apps.instance import Dump, Instance
from awg_env.tasks.apps.manifest import Login
from awg_env.tasks.apps.process import NOW
from awg_env.tasks.apps.proxy import HEADER, proxy_url
from awg_env.tasks.apps.workspace import holds_clock
from awg_env.tasks.base import Ending, Feedback, Score, Task
from awg_env.tasks.judge import Change
from awg_env.tasks.judge.task import SavedSites, on_the_day


class AppTask(Task):
    """An episode with no goal, and so no score.

    Args:
        instance: The copy to play in, which no other episode uses meanwhile.
        world: The rows that it starts with, on top of those that `setup` made.
        path: The first page, if not the home page.
        now: The application's time at the start. A step takes one second of it.
    """

    def __init__(
        self, instance: Instance, world: Sequence[Change] = (), path: str = "", now: datetime = NOW
    ) -> None:
        self.instance, self._world, self._path, self._now = instance, world, path, now

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        if options.proxy or options.storage_state:
            raise ConfigError(
                "An application has a proxy of its own, and logs in as its manifest says. "
                "Leave proxy and storage_state unset."
            )
        instance, manifest = self.instance, self.instance.manifest
        # Such a login is saved with the state, and so must come before any one world.
        lasting = manifest.login and not instance.remembers
        await instance.reset(() if lasting else self._world, self._now)
        assert instance.route is not None
        if holds_clock(manifest):
            options = on_the_day(options, self._now)
        options = replace(
            options,
            proxy=proxy_url(),
            own_proxy=True,
            headers={**options.headers, HEADER: instance.route.key},
            sites=(manifest.origin,),
            allowed_origins=(manifest.origin,),
            timezone="UTC",
            skip_animations=True,
            renewable=True,
        )
        if manifest.login is None:
            return options
        # At another time the application may take the saved login to have run out.
        state = instance.login if self._now == NOW else None
        if state is None:
            state = await self._log_in(manifest.login, options)
            if lasting and self._now == NOW:
                await instance.save()
                instance.login = state
        if lasting:
            await instance.apply(self._world)
        instance.route.written = False
        return replace(options, storage_state=state)

    async def _log_in(self, login: Login, options: SessionOptions) -> StorageState:
        manifest, password = self.instance.manifest, login.password.get_secret_value()
        form = LoginForm(login.path)
        try:
            return await log_in(manifest.origin, form, login.username, password, options)
        except LoginRefused as refusal:
            advice = "Correct `login` in the manifest."
            raise ConfigError(f"{refusal} {advice} {self.instance.output}") from None
        except EnvFault as fault:
            raise EnvFault(f"{fault} {self.instance.output}") from None

    async def setup(self, session: Session) -> str:
        manifest = self.instance.manifest
        await session.tab.goto(manifest.origin + (self._path or manifest.home))
        await self.instance.mark()
        return ""

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        # Two changes at the same instant would have no order, and some applications refuse them.
        self._now += timedelta(seconds=1)
        self.instance.set_time(self._now)
        return Feedback()

    @property
    def server(self) -> object:
        """Only the same process will do: another may sign its cookies with another key."""
        return None if self.instance.remembers else self.instance.process

    async def save(self) -> SavedSites | None:
        if not (dump := await self.instance.dump()):
            return None
        # The rows that changes are counted from take about as much again.
        return SavedSites((dump, self._now), 2 * len(dump.database) + len(dump.archive))

    async def load(self, dump: Dump, now: datetime) -> None:
        await self.instance.load(dump)
        self._now = now
        self.instance.set_time(now)

    async def score(self, session: Session, ending: Ending) -> Score:
        return Score(None, detail="This episode has no goal.")
