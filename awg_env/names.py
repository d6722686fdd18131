"""What the names that users type stand for: an object of their code, or a selection of tasks."""

import importlib
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from awg_env.errors import ConfigError, unknown_name


def search_folder(folder: Path) -> None:
    """Let modules be imported from `folder`. A console script, unlike `python -m`, adds none."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def load_object(spec: str) -> Any:
    """What `package.module:name` or `path/to/file.py:name` names. With no name, the module."""
    module_name, _, name = spec.rpartition(":")
    if not module_name:
        raise ConfigError(f"Write {spec!r} as package.module:name or file.py:name.")
    folder, file = Path.cwd(), None
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        if not file.is_file():
            raise ConfigError(f"The file {module_name} does not exist.")
        folder, module_name = file.parent, file.stem
    if file or module_name.partition(".")[0] not in sys.modules:
        search_folder(folder)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise ConfigError(
            f"No module named {module_name!r} is installed or lies in {folder}."
        ) from None
    if file and Path(module.__file__ or "").resolve() != file:
        raise ConfigError(f"Python already has a module {module_name!r}. Rename {file.name}.")
    try:
        return reduce(getattr, filter(None, name.split(".")), module)
    except AttributeError:
        callables = [key for key, value in vars(module).items() if callable(value)]
        raise unknown_name(f"name in {module.__file__ or module_name}", name, callables) from None


def split_names(value: object) -> list[str]:
    """The names in a text or a list of texts, which commas or spaces separate. Each comes once."""
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return list(dict.fromkeys(" ".join(map(str, items)).replace(",", " ").split()))


def select_tasks(
    selection: object,
    groups: Mapping[str, Iterable[str]],
    kind: str,
    match: Callable[[str], Iterable[str] | None] = lambda word: None,
) -> tuple[str, ...]:
    """The ids that a suite's `task` argument selects, each once and in the order given.

    Args:
        selection: One name or several, in any letter case.
        groups: The ids that each name stands for. A task's own id is among the names.
        kind: What an error calls a name, such as "MiniWoB task".
        match: The ids for a word in lower case that is no name, such as a range. Else None.
    """
    lowered = {name.lower(): ids for name, ids in groups.items()}
    chosen: list[str] = []
    for item in selection if isinstance(selection, list | tuple) else [selection]:
        # An id of a user's own may hold a space.
        for name in [item] if isinstance(item, str) and item in groups else split_names(item):
            ids = groups.get(name, lowered.get(name.lower()))
            if ids is None and (ids := match(name.lower())) is None:
                raise unknown_name(kind, name, groups)
            chosen += ids
    if not chosen:
        raise ConfigError(f"task={selection!r} selects nothing. Name a {kind}, or 'all'.")
    return tuple(dict.fromkeys(chosen))
