import sqlite3
from contextlib import closing

import pytest

from awg_env.tasks.judge import Facts, added, changed, compare, judge, read_table

ROWS = "INSERT INTO t VALUES ('a', 1, 'x'), ('a', 2, 'y'), ('b', 1, 'y')"


def difference(columns, statements, rows=ROWS):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(f"CREATE TABLE t ({columns}); {rows}")
        before = read_table(database, "t")
        database.executescript(statements)
        return tuple(compare("t", before, read_table(database, "t")))


@pytest.mark.parametrize("key", ["PRIMARY KEY", "UNIQUE"])
def test_a_key_may_be_several_columns(key):
    columns = f"name, version, text, {key} (name, version)"
    changes = difference(columns, "UPDATE t SET text = 'z' WHERE version = 2")
    assert [(c.key, c.verb, c.columns) for c in changes] == [(("a", 2), "changed", {"text"})]
    for version, success in ((2, True), (1, False)):
        condition = changed("t", {"name": "a", "version": version}, text="z")
        assert judge([condition], [], Facts(changes)).success == success


def test_rows_with_no_key_are_counted():
    again = "DELETE FROM t; " + ROWS.replace("VALUES", "VALUES ('b', 1, 'y'),")
    [change] = difference("name, version, text", again)
    assert (change.verb, change.row["name"]) == ("added", "b")


@pytest.mark.parametrize(("old", "new", "count"), [(1, 2, 0), ("'a'", "'b'", 2)])
def test_a_row_written_again_is_no_change_unless_its_key_means_something(old, new, count):
    rows = f"INSERT INTO t VALUES ({old}, 'x')"
    assert len(difference("k PRIMARY KEY, text", f"UPDATE t SET k = {new}", rows)) == count


def test_blobs_differ_even_where_they_are_not_text():
    rows = "INSERT INTO t VALUES (1, x'fe')"
    [change] = difference("k PRIMARY KEY, data", "UPDATE t SET data = x'ff'", rows)
    assert change.columns == {"data"}


@pytest.mark.parametrize(("text", "success"), [("c", True), ("a", False)])
def test_a_new_row_may_refer_to_a_column_of_another(text, success):
    insert = f"INSERT INTO t VALUES ('c', 1, ''), ('d', 1, '{text}')"
    changes = difference("name, version, text, UNIQUE (name, version)", insert)
    first = added("t", name="c")
    conditions = [first, added("t", name="d", text=first.column("name"))]
    assert judge(conditions, [], Facts(changes)).success == success
