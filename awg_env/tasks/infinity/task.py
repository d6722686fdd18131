"""One episode: an application with empty storage, judged by the last state that it sent."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import resources
from typing import Any

from awg_env.browser import Session, SessionOptions
from awg_env.errors import ConfigError, EnvFault
from awg_env.tasks.base import Ending, Feedback, Score, Task
from awg_env.tasks.infinity.checking import judge
from awg_env.tasks.infinity.checkout import CheckedTask
from awg_env.tasks.infinity.server import KEY_HEADER, Store, proxy_url

_SCRIPT = resources.files(__package__).joinpath("page.js").read_text(encoding="utf-8")
# A toast lasts 3 to 5 seconds, and some applications redraw the page when it ends, which wipes what
# was typed. At this pace a toast is seen once, and has gone before the next form is filled in.
_CLOCK_STEP = 2.5


class InfinityTask(Task):
    """The browser learns only the application, so all of its tasks and seeds start alike."""

    def __init__(self, spec: CheckedTask) -> None:
        self.spec = spec
        self.first_state = b""
        self._store: Store | None = None

    @property
    def state(self) -> bytes:
        """The latest state that the page has sent."""
        if self._store is None or self._store.state is None:
            raise EnvFault(f"{self.spec.app.name} did not start: it sent no state to /api/state.")
        return self._store.state

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        if options.proxy or options.allowed_origins:
            raise ConfigError(
                "WebArena-Infinity is its own proxy and uses no network. "
                "Leave proxy and allowed_origins unset."
            )
        self._store = Store(self.spec.app)
        return replace(
            options,
            proxy=proxy_url(),
            own_proxy=True,
            headers={**options.headers, KEY_HEADER: self._store.key},
            allowed_origins=(self.spec.app.origin,),
            timezone="UTC",
            virtual_clock=True,
            clock_step=_CLOCK_STEP,
            skip_animations=True,
            page_script=_SCRIPT,
            flag_walls=False,
            renewable=True,
        )

    async def setup(self, session: Session) -> str:
        await session.tab.goto(f"{self.spec.app.origin}/")
        return self.spec.instruction

    async def observed(self, session: Session, observation: Mapping[str, Any]) -> Feedback:
        self.first_state = self.first_state or self.state
        return Feedback()

    async def score(self, session: Session, ending: Ending) -> Score:
        return await judge(self.spec, self.first_state, self.state)

    async def teardown(self) -> None:
        if self._store:
            self._store.close()
