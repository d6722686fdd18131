"""A server's suite and settings, as a client knows them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from awg_env.errors import ConfigError, unknown_name
from awg_env.files import validate
from awg_env.names import select_tasks
from awg_env.serving import wire
from awg_env.settings import Settings
from awg_env.tasks.base import Split, Suite, Task, TaskRequest


class RemoteSuite(Suite):
    """Answers what planning and recording a run ask. Only the server can make a task.

    Args:
        description: What the server says of itself.
        task: Narrows the server's tasks: ids, splits, groups such as a site, or "all".
    """

    def __init__(self, description: wire.Description, task: object = None) -> None:
        self._about = description
        groups: dict[str, list[str]] = {}
        for task_id, facts in description.tasks.items():
            for name in filter(None, ("all", facts.split, *facts.groups)):
                groups.setdefault(name, []).append(task_id)
        groups |= {task_id: [task_id] for task_id in description.tasks}
        self.task_ids = select_tasks("all" if task is None else task, groups, "task of this server")
        self.max_steps = description.settings["max_steps"]
        self.viewport = tuple(description.settings["viewport"])
        self.default_settings = {
            name: description.settings[name] for name in description.suite_defaults
        }
        self.replicas, self.can_restore = description.replicas, description.can_restore
        self.repeatable, self.auto_restore = description.repeatable, description.auto_restore
        drawable = set(description.drawable)
        self._drawable = [name for name in self.task_ids if name in drawable] or self.task_ids

    def task(self, request: TaskRequest) -> Task:
        raise ConfigError("The tasks of a served suite run on its server. Call reset().")

    def split_of(self, task_id: str) -> Split | None:
        return self._facts(task_id).split

    def groups(self, task_id: str) -> tuple[str, ...]:
        return self._facts(task_id).groups

    def locks(self, task_id: str) -> tuple[str, ...]:
        return self._facts(task_id).locks

    def changes(self, task_id: str) -> bool:
        return self._facts(task_id).changes

    def training_tasks(self) -> Sequence[str]:
        return [name for name in self._about.training_tasks if name in self.task_ids]

    def drawable(self) -> Sequence[str]:
        return self._drawable

    def agent_rules(self) -> str:
        return self._about.agent_rules

    def warnings(self) -> list[str]:
        return list(self._about.warnings)

    def describe(self) -> dict[str, Any]:
        return dict(self._about.suite)

    def _facts(self, task_id: str) -> wire.TaskFacts:
        if task_id not in self._about.tasks:
            raise unknown_name("task of this server", task_id, self._about.tasks)
        return self._about.tasks[task_id]


def remote_settings(description: wire.Description, arguments: Mapping[str, Any]) -> Settings:
    """The server's settings. A client may repeat them, and has only `render_mode` to choose."""
    served = validate(Settings, description.settings, "The server's settings")
    for name, value in arguments.items():
        if name in description.settings:
            asked = validate(Settings, description.settings | {name: value}, "Arguments")
            same, there = asked == served, f"The server has {name}={description.settings[name]!r}. "
        elif name == "render_mode":
            if value not in ("rgb_array", "ansi"):
                raise unknown_name("render_mode of a served suite", value, ("rgb_array", "ansi"))
            continue
        else:
            same, there = name in description.suite and description.suite[name] == value, ""
        if not same:
            raise ConfigError(
                f"A client cannot set {name}. {there}Leave it out, or give it to `awg serve`."
            )
    files = tuple(map(Path, description.files))  # Only their names are known here.
    return served.model_copy(update={"files": files, "render_mode": arguments.get("render_mode")})
