import shutil
import sqlite3
from contextlib import closing

import pytest

from awg_env import ConfigError
from awg_env.tasks.apps import AppSuite
from awg_env.tasks.apps.database import SQLite
from awg_env.tasks.apps.manifest import BUNDLED, bundled_names, load_manifest
from awg_env.tasks.apps.mining.drafts import excusing_work
from awg_env.tasks.apps.state import Mirror, cache_folder
from awg_env.tasks.apps.templates import Template, load_templates
from awg_env.tasks.judge import Change


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"restarts": False}, "unknown key 'restarts', did you mean 'restart'"),
        ({"login": {"path": "/", "user": "ann", "password": "x"}}, "did you mean 'username'"),
        ({"name": "my app"}, "letters, digits and hyphens"),
        ({"database": "../notes.db"}, r"inside \$STATE"),
        ({"database": "mysql://host/notes"}, "or 'postgresql'"),
        ({"start": None}, "'start' is missing"),
    ],
)
def test_a_wrong_key_is_named(notes, changes, message):
    with pytest.raises(ConfigError, match=message):
        AppSuite(notes(**changes))


def test_a_mistyped_name_offers_the_nearest():
    with pytest.raises(ConfigError, match="Did you mean 'trac'"):
        AppSuite("track")


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_manifest_is_short(name):
    assert load_manifest(name).name == name
    assert len((BUNDLED / name / "app.yaml").read_text().splitlines()) <= 25


def test_editing_a_script_that_setup_names_sets_up_again(notes):
    manifest = load_manifest(notes())
    before = cache_folder(manifest, "setup")
    (manifest.folder / "README").write_text("Not named.")
    assert cache_folder(manifest, "setup") == before
    (manifest.folder / "notes_app.py").write_text("")
    assert cache_folder(manifest, "setup") != before


def test_a_mirror_undoes_every_kind_of_change(tmp_path):
    live = tmp_path / "live"
    for name in ("edited", "removed", "folder/inner/file", "becomes-folder", "ignored"):
        (live / name).parent.mkdir(parents=True, exist_ok=True)
        (live / name).write_text(name)
    (live / "link").symlink_to("edited")

    def contents():
        return {path: path.is_file() and path.read_text() for path in live.rglob("*")}

    mirror, before = Mirror(live, tmp_path / "saved", ["ignored"]), contents()
    (live / "edited").write_text("changed")
    (live / "ignored").write_text("kept")
    (live / "removed").unlink()
    (live / "becomes-folder").unlink()
    (live / "becomes-folder/new").mkdir(parents=True)
    shutil.rmtree(live / "folder")
    (outside := tmp_path / "outside").mkdir()
    (outside / "inner").write_text("Not ours.")
    (live / "folder").symlink_to(outside)
    mirror.restore()
    assert contents() == before | {live / "ignored": "kept"}
    assert (outside / "inner").read_text() == "Not ours."
    assert mirror.changed() == []


def edits(before, after):
    return [
        Change(name, key, before[name].rows.get(key), table.rows.get(key))
        for name, table in after.items()
        for key in {**before[name].rows, **table.rows}
        if before[name].rows.get(key) != table.rows.get(key)
    ]


def test_edits_repeat_work_under_an_open_connection(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as application:
        application.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE "odd ""name" (id INTEGER PRIMARY KEY, title UNIQUE, data);
            CREATE TABLE pair (a, b, note, PRIMARY KEY (a, b));
            CREATE TABLE log (line);
            CREATE TRIGGER logs AFTER INSERT ON pair BEGIN INSERT INTO log VALUES (new.a); END;
            INSERT INTO "odd ""name" VALUES (1, 'one', NULL), (2, 'two', NULL);
            INSERT INTO pair VALUES ('x', 1, ''), ('y', 1, '');""")
        with closing(SQLite(tmp_path / "a.db")) as database:
            before = database.tables()
            application.executescript("""
                DELETE FROM "odd ""name" WHERE id = 1;
                INSERT INTO "odd ""name" VALUES (3, 'one', x'00ff');
                UPDATE pair SET note = 'seen' WHERE a = 'x';
                DELETE FROM log WHERE line = 'y';
                INSERT INTO pair VALUES ('z', 2, '');""")
            after = database.tables()
            database.restore()
            assert application.execute("SELECT count(*) FROM pair").fetchone() == (2,)
            assert database.tables() == before != after
            database.apply(edits(before, after))
            assert database.tables() == after


def test_a_side_effect_on_a_whole_table_may_not_be_anothers_work():
    def template(name, **rules):
        return Template(name=name, goals=name, **rules)

    comment = template("comment", checks=[{"removed": "comment", "where": {"id": 1}}])
    checks = [{"removed": "project", "where": {"id": 1}}]
    loose = template("loose", checks=checks, allow=[{"removed": "comment"}])
    tied = template("tied", checks=checks, allow=[{"removed": "comment", "where": {"project": 1}}])
    logged = template("logged", checks=checks, allow=[{"added": "log"}])
    assert excusing_work([comment, loose, tied, logged]) == [loose]


@pytest.mark.parametrize("name", bundled_names())
def test_no_bundled_template_excuses_anothers_work(name):
    templates = load_templates(BUNDLED / name / "templates").templates
    assert excusing_work(list(templates.values())) == []
