"""Reading, verifying and selecting, with no browser."""

import pytest

from awg_agents.rollout import EnvSpec, for_training
from awg_env import ConfigError
from awg_env.tasks.infinity import InfinitySuite, release


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_without_a_checkout_the_error_says_how_to_get_one(root, monkeypatch):
    for wrong in (None, root / "apps", root / "nowhere"):
        with pytest.raises(ConfigError, match=f"git clone .* checkout {release.COMMIT}"):
            InfinitySuite(wrong)
    monkeypatch.setenv("AWG_INFINITY_ROOT", str(root))
    assert len(InfinitySuite().task_ids) == 4


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("real-tasks/task_e1.py", "== 2", "== 1"),
        ("real-tasks.json", "one note", "two notes"),
        ("js/app.js", "Milk", "Eggs"),
    ],
)
def test_any_edit_needs_trust_and_is_ranked_apart(root, name, old, new):
    pinned = InfinitySuite(root)
    edit(root / "apps/notes" / name, old, new)
    with pytest.raises(ConfigError, match="pass trust=True"):
        InfinitySuite(root)
    other = InfinitySuite(root, trust=True)
    assert other.describe() != pinned.describe() and other.warnings() and not pinned.warnings()
    assert other.groups("notes/task_e2") == ("notes", "easy")


def test_line_endings_and_stray_files_are_no_edit(root):
    for path in filter(lambda path: path.is_file(), root.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    (root / "apps/notes/.DS_Store").write_bytes(b"\xff")
    assert InfinitySuite(root).checkout.pinned


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("real-tasks/task_e1.py", "../../elsewhere.py", "is outside"),
        ("real-tasks/task_e1.py", "real-tasks/gone.py", "gone.py"),
        ('"id": "task_e2"', '"id": "task_e1"', "'task_e1' twice"),
        ('"hard"', '"brutal"', "difficulty"),
    ],
)
def test_a_wrong_task_list_is_refused(root, old, new, message):
    edit(root / "apps/notes/real-tasks.json", old, new)
    with pytest.raises(ConfigError, match=message):
        InfinitySuite(root, trust=True)


def test_selection(root):
    def chosen(**arguments):
        return " ".join(InfinitySuite(root, **arguments).task_ids).replace("/task_", ":")

    assert chosen() == "notes:e1 notes:e2 notes:m1 notes:h1"
    assert chosen(task="all", difficulty="Hard") == "figma-slides:h1 notes:h1"
    assert chosen(task="train", difficulty="medium, hard") == "figma-slides:m1 figma-slides:h1"
    assert chosen(task=["Notes/task_e2", "notes"], difficulty=["easy"]) == "notes:e2 notes:e1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "note"}, "Did you mean 'notes'"),
        ({"task": "easy"}, "Pass difficulty='easy'"),
        ({"difficulty": "herd"}, "Did you mean 'hard'"),
        ({"task": "notes/task_e1", "difficulty": "hard"}, "No task is both"),
        ({"trust": "no"}, "True or False"),
    ],
)
def test_a_wrong_argument_is_refused(root, arguments, message):
    with pytest.raises(ConfigError, match=message):
        InfinitySuite(root, **arguments)


def test_training_gets_the_other_applications_tasks_that_need_action(root):
    arguments = {"root": root, "difficulty": "easy"}
    suite = for_training(EnvSpec("AutoWeb-Infinity-v0", arguments)).suite()
    assert suite.task_ids == ("figma-slides/task_e1",)
    with pytest.raises(ConfigError, match="is a test task"):
        for_training(EnvSpec("AutoWeb-Infinity-v0", arguments | {"task": "notes"}))
