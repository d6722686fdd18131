"""Serving, playing and scoring the pages of the `miniwob` package."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distribution, version
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from awg_env.browser import ScriptError, Session, SessionOptions
from awg_env.browser.input import devices
from awg_env.errors import EnvFault, unknown_name
from awg_env.names import select_tasks
from awg_env.tasks.base import Ending, Score, Split, Suite, Task, TaskRequest
from awg_env.tasks.loopback import Handler, server_url

PAPER_TASKS = tuple(
    """
    book-flight choose-date choose-date-easy choose-date-medium choose-list click-button
    click-button-sequence click-checkboxes click-checkboxes-large click-checkboxes-soft
    click-checkboxes-transfer click-collapsible click-collapsible-2 click-color click-dialog
    click-dialog-2 click-link click-menu click-option click-pie click-scroll-list click-shades
    click-shape click-tab click-tab-2 click-tab-2-hard click-test click-test-2 click-widget
    count-shape email-inbox email-inbox-forward-nl email-inbox-forward-nl-turk
    email-inbox-nl-turk enter-date enter-password enter-text enter-text-dynamic enter-time
    focus-text focus-text-2 grid-coordinate guess-number identify-shape login-user
    login-user-popup multi-layouts multi-orderings navigate-tree search-engine social-media
    social-media-all social-media-some tic-tac-toe use-autocomplete use-spinner
    """.split()  # noqa: SIM905
)
"""The 56 tasks that AutoWebGLM reports."""

# Farama ships these pages but registers no task for them: they test reaction time.
_UNREGISTERED = frozenset(
    {"button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"}
)

_ORIGIN = "http://miniwob.test"
_BLANK_PAGE = f"{_ORIGIN}/"
_SCRIPT = (files(__package__) / "episode.js").read_text(encoding="utf-8")
_REWARDS = ("binary", "raw")
_DATA_MODES = ("train", "test")


@cache
def _html_root() -> Path:
    """Found without importing `miniwob`, which would load Selenium."""
    return Path(str(distribution("miniwob").locate_file("miniwob/html"))).resolve()


@cache
def all_tasks() -> tuple[str, ...]:
    names = (page.stem for page in (_html_root() / "miniwob").glob("*.html"))
    return tuple(sorted(set(names) - _UNREGISTERED))


class _Pages(Handler):
    def do_GET(self) -> None:
        file = (_html_root() / unquote(urlsplit(self.path).path).strip("/\0")).resolve()
        is_ours = self.path.startswith(_BLANK_PAGE) and file.is_relative_to(_html_root())
        if self.path == _BLANK_PAGE:
            self.send_file("index.html", b"<!DOCTYPE html>")
        elif is_ours and file.is_file():
            self.send_file(file.name, file.read_bytes())
        else:
            self.send_not_found()


class MiniWoBSuite(Suite):
    """`AutoWeb-MiniWoB-v0`.

    Args:
        task: A task's name, `"paper"` for AutoWebGLM's 56, `"all"`, or a list of those.
        reward: `"binary"` gives 1 for a success. `"raw"` gives the page's own reward.
        data_mode: `"test"` gives the held-out variants, in the few tasks that have them.
    """

    # The pages are 160 by 210, but their pop-ups and long lists reach beyond that.
    viewport = (332, 400)
    repeatable = True

    def __init__(
        self, task: str | Sequence[str] = "paper", reward: str = "binary", data_mode: str = "train"
    ) -> None:
        if data_mode not in _DATA_MODES:
            raise unknown_name("data_mode", data_mode, _DATA_MODES)
        if reward not in _REWARDS:
            raise unknown_name("reward", reward, _REWARDS)
        groups = {"paper": PAPER_TASKS, "all": all_tasks()} | {one: (one,) for one in all_tasks()}
        self.task_ids = select_tasks(task, groups, "MiniWoB task")
        self._reward, self._data_mode = reward, data_mode

    def task(self, request: TaskRequest) -> Task:
        if request.task_id not in all_tasks():
            raise unknown_name("MiniWoB task", request.task_id, all_tasks())
        return _MiniWoBTask(request.task_id, request.seed, self._reward == "raw", self._data_mode)

    def split_of(self, task_id: str) -> Split | None:
        return "test" if self._data_mode == "test" else None

    def describe(self) -> dict[str, Any]:
        held_out = {"data_mode": "test"} if self._data_mode == "test" else {}
        return {"miniwob": version("miniwob"), "reward": self._reward, **held_out}


@dataclass
class _MiniWoBTask(Task):
    name: str
    seed: int
    raw_reward: bool
    data_mode: str

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        return replace(
            options,
            proxy=server_url(_Pages),
            timezone="UTC",
            allowed_origins=(_ORIGIN,),
            virtual_clock=True,
            offline=True,
            page_script=_SCRIPT,
            ignored="#query",  # It is the observation's `task`.
            flag_walls=False,
            renewable=True,
            single_page=True,
            still=True,
        )

    async def setup(self, session: Session) -> str:
        tab = session.tab
        if not tab.documents:
            await tab.goto(_BLANK_PAGE)
        width, height = session.options.viewport
        # The pointer starts every episode in the same place, off the task.
        await tab.devices.send(devices.move((width - 1, height - 1)))
        episode = {"task": self.name, "seed": self.seed, "dataMode": self.data_mode}
        try:
            return str(await tab.invoke("awgStartEpisode", episode))
        except ScriptError as error:
            raise EnvFault(f"The page of {self.name} did not start: {error}") from error

    def ended(self, session: Session) -> bool:
        return session.report is not None

    async def score(self, session: Session, ending: Ending) -> Score:
        raw = float(session.report or 0)
        return Score(raw >= 1, raw if self.raw_reward else None)
