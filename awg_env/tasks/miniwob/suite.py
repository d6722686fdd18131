"""Playing and scoring a MiniWoB++ page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from awg_env.browser import ScriptError, Session, SessionOptions
from awg_env.browser.input import devices
from awg_env.errors import ConfigError, EnvFault, unknown_name
from awg_env.tasks.base import Ending, Score, Split, Suite, Task, TaskRequest
from awg_env.tasks.miniwob.catalogue import PAPER_TASKS, all_tasks
from awg_env.tasks.miniwob.server import BLANK_PAGE, ORIGIN, proxy_url

_REWARDS = ("binary", "raw")
_DATA_MODES = ("train", "test")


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
        names = task if isinstance(task, list | tuple) else str(task).split(",")
        self.task_ids = tuple(dict.fromkeys(found for name in names for found in _expand(name)))
        if not self.task_ids:
            raise ConfigError("task is empty. Give a name, a list of names, 'paper' or 'all'.")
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


def _expand(name: object) -> Sequence[str]:
    word = str(name).strip().lower()
    if word in all_tasks():
        return (word,)
    if word not in ("paper", "all"):
        raise unknown_name("MiniWoB task", name, ("paper", "all", *all_tasks()))
    return PAPER_TASKS if word == "paper" else all_tasks()


@cache
def _script() -> str:
    return (files(__package__) / "episode.js").read_text(encoding="utf-8")


@dataclass
class _MiniWoBTask(Task):
    name: str
    seed: int
    raw_reward: bool
    data_mode: str
    reuses_session = True

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        return replace(
            options,
            proxy=proxy_url(),
            timezone="UTC",
            allowed_origins=(ORIGIN,),
            virtual_clock=True,
            offline=True,
            page_script=_script(),
            ignored="#query",  # It is the observation's `task`.
            flag_walls=False,
            single_page=True,
            still=True,
        )

    async def setup(self, session: Session) -> str:
        tab = session.tab
        if not tab.documents:
            await tab.goto(BLANK_PAGE)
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
