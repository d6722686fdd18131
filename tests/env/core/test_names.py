"""The names that users type for their own code and for tasks."""

import sys

import pytest

from awg_env import ConfigError
from awg_env.names import load_object, select_tasks

GROUPS = {"a": ["a"], "B": ["B"], "my task": ["my task"], "all": ["a", "B", "my task"]}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [("b, A", ("B", "a")), (["a", "ALL"], ("a", "B", "my task")), ("my task", ("my task",))],
)
def test_a_selection_keeps_its_order_and_repeats_nothing(selection, expected):
    assert select_tasks(selection, GROUPS, "task") == expected


@pytest.mark.parametrize(("selection", "message"), [("al", "mean 'all'"), (" ,", "nothing")])
def test_a_wrong_selection_is_refused(selection, message):
    with pytest.raises(ConfigError, match=message):
        select_tasks(selection, GROUPS, "task")


def test_an_object_is_loaded_from_a_module_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (file := tmp_path / "named_by_a_user.py").write_text("def agent(): return 7")
    assert load_object(f"{file}:agent")() == load_object("named_by_a_user:agent")() == 7
    for spec, message in {f"{file}:agnet": "mean 'agent'", "no_such:x": "No module"}.items():
        with pytest.raises(ConfigError, match=message):
            load_object(spec)
