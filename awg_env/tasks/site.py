"""`AutoWeb-Site-v0`: one goal, in words, on any site."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from awg_env.browser import ScriptError, Session, SessionOptions, Tab, run
from awg_env.browser.runtime import call_back
from awg_env.errors import ConfigError
from awg_env.tasks.base import Ending, Score, Suite, Task, TaskRequest
from awg_env.urls import origin_of, without_credentials


@dataclass(frozen=True)
class Outcome:
    """How an episode ended, as a `success` function receives it."""

    answer: str | None
    url: str
    html: str
    """The whole document, not the simplified view."""
    _tab: Tab
    downloads: Mapping[str, Path] = field(default_factory=dict)
    """The episode's downloads by name. The files last until the next reset."""

    def evaluate(self, script: str) -> Any:
        """The value of a JavaScript expression in the final page. For plain functions only."""
        return run(self._tab.evaluate(script))


class SiteSuite(Suite):
    """One goal on one site.

    Args:
        url: The first page.
        task: The goal, in words.
        success: A function of the `Outcome`, or a JavaScript expression. None leaves no score.
        sites: Further origins of the same site, such as its API. They get `headers` too.
    """

    task_ids = ("site",)

    def __init__(
        self,
        url: str,
        task: str = "",
        success: Callable[[Outcome], Any] | str | None = None,
        sites: Sequence[str] | str = (),
    ) -> None:
        urls = (url, sites) if isinstance(sites, str) else (url, *sites)
        for address in urls:
            if not isinstance(address, str) or origin_of(address) is None:
                raise ConfigError(
                    f"{without_credentials(str(address))!r} is no site. Give an address that "
                    "starts with http:// or https://. Serve files with `python -m http.server`."
                )
        if not isinstance(task, str):
            raise ConfigError(f"task is {task!r}. Give the goal in words.")
        if not (success is None or isinstance(success, str) or callable(success)):
            raise ConfigError(
                f"success is {success!r}. Give a function or a JavaScript expression."
            )
        self._urls, self._goal, self._success = tuple(map(str.strip, urls)), task, success

    def task(self, request: TaskRequest) -> Task:
        goal = self._goal if request.task_id in self.task_ids else request.task_id
        return _SiteTask(self._urls, goal, self._success)

    def describe(self) -> dict[str, Any]:
        return {"url": without_credentials(self._urls[0]), "task": self._goal}


@dataclass
class _SiteTask(Task):
    urls: tuple[str, ...]
    goal: str
    success: Callable[[Outcome], Any] | str | None
    score_timeout = 120

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        options = replace(options, sites=self.urls)
        if options.allowed_origins is None:
            return options
        return replace(options, allowed_origins=(*options.allowed_origins, *self.urls))

    async def setup(self, session: Session) -> str:
        await session.tab.goto(self.urls[0])
        return self.goal

    async def score(self, session: Session, ending: Ending) -> Score:
        if self.success is None:
            return Score(None, reward=0, detail="No success check was given.")
        tab = session.tab
        if isinstance(self.success, str):
            try:
                verdict = await tab.evaluate(self.success)
            except ScriptError as error:
                return Score(None, detail=f"The success check failed: {error}")
        else:
            outcome = Outcome(
                ending.answer, tab.url, await tab.content(), tab, session.files.downloads
            )
            try:
                verdict = await call_back(self.success, outcome)
            except Exception as error:
                return Score(None, detail=f"The success check raised {error!r}")
            if verdict is None:
                return Score(None, detail="The success check returned None.")
        return Score(bool(verdict))
