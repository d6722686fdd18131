"""A PostgreSQL server of one environment's own."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from awg_env.errors import MissingDependencyError, require
from awg_env.tasks.apps.database import Database, Schema, Tables
from awg_env.tasks.apps.process import START_SECONDS, Port, Process
from awg_env.tasks.judge.changes import Table, quoted

# The data is a copy that is thrown away, and many servers share one machine.
_SETTINGS = (
    *("listen_addresses=127.0.0.1", "unix_socket_directories=", "timezone=UTC"),
    *("fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0"),
    *("max_wal_size=64MB", "shared_buffers=16MB", "autovacuum=off"),
)
_CLUSTER = (
    *("--username=app", "--auth=md5", "--encoding=UTF8", "--locale=C"),
    *("--no-sync", "--wal-segsize=1"),
)
_TABLES = """
    SELECT c.oid::regclass::text,
        ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
              AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
        ARRAY(SELECT attname::text FROM pg_attribute, unnest((
                  SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'u')
                  ORDER BY contype, oid LIMIT 1)) WITH ORDINALITY AS k(number, place)
              WHERE attrelid = c.oid AND attnum = number ORDER BY place),
        (SELECT json_object_agg(attname, confrelid::regclass::text)
         FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
         WHERE conrelid = c.oid AND contype = 'f')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind = 'r' AND nspname !~ '^(pg_|information_schema$)' ORDER BY 1"""
_COUNTERS = """
    SELECT s.oid::regclass::text, refobjid::regclass::text, attname
    FROM pg_class s JOIN pg_depend ON objid = s.oid AND deptype IN ('a', 'i')
    JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid WHERE relkind = 'S'"""
_PLAIN_TYPES = ("bool", "bytea", "int2", "int4", "int8", "float4", "float8")


def find_program(name: str) -> str:
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    versions = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), reverse=True)
    if program := shutil.which(name) or next(iter(versions), None):
        return str(Path(program).resolve())
    raise MissingDependencyError(
        f"The manifest asks for PostgreSQL, and {name} is not installed. Install the package "
        "postgresql with your system's package manager."
    )


class PostgreSQL(Database):
    """The application uses the database `app`, which is made again from `saved` at a reset.

    Args:
        folder: The server's files. An empty cluster is made if there is none.
        variables: For the server's process.
    """

    _MARK, _SAME, _VALUES = "%s", "IS NOT DISTINCT FROM", "OVERRIDING SYSTEM VALUE VALUES"

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        self._driver = require("psycopg", "postgresql")
        self.errors = self._driver.Error
        # The server refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        fresh, data, secret = not folder.exists(), folder / "data", folder / "password"
        if fresh:
            folder.mkdir()
            secret.write_text(secrets.token_hex())
        folder.chmod(0o700)
        if user:
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, user)
        if fresh:
            command = [find_program("initdb"), *_CLUSTER, f"--pwfile={secret}", str(data)]
            Process("initdb", command, {}, folder, folder.parent, user).finish()
        self._port = Port()
        self._server_url = f"postgresql://app:{secret.read_text()}@127.0.0.1:{self._port.number}"
        self.url = f"{self._server_url}/app"
        command = [find_program("postgres"), "-D", str(data), "-p", str(self._port.number)]
        command += [f"--{setting}" for setting in _SETTINGS]
        self.process = Process("PostgreSQL", command, variables, folder, folder.parent, user)
        try:
            self._wait_until_ready()
            self._copy("template1", "app") if fresh else self.save()
        except BaseException:
            self.close()
            raise

    @property
    def running(self) -> bool:
        return self.process.running

    def _wait_until_ready(self) -> None:
        """It listens a moment before it lets anyone in."""
        self.process.wait_for(self._port)
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                self._connect("postgres").close()
                return
            except self._driver.OperationalError:
                if not self.process.running or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _connect(self, database: str = "app") -> Any:
        address = f"{self._server_url}/{database}"
        limit = "-c statement_timeout=30s"
        return self._driver.connect(address, autocommit=True, options=limit, connect_timeout=30)

    def _copy(self, source: str, target: str) -> None:
        with self._connect("postgres") as server:
            # A database can be copied only while nobody has it open.
            closing = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
            server.execute(closing, [source])
            server.execute(f"DROP DATABASE IF EXISTS {target} WITH (FORCE)")
            server.execute(f"CREATE DATABASE {target} TEMPLATE {source}")

    def tables(self) -> Tables:
        tables = {}
        with self._connect() as connection:
            connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            catalog = connection.execute(_TABLES).fetchall()
            # Dates, arrays and the like stay text, as in SQLite, which the server reads back.
            text = connection.adapters.get_loader(0, self._driver.pq.Format.TEXT)
            for kind in connection.adapters.types:
                for oid in [kind.array_oid] + [kind.oid] * (kind.name not in _PLAIN_TYPES):
                    connection.adapters.register_loader(oid, text)
            for name, columns, key, _ in catalog:
                query = f"SELECT {', '.join(map(quoted, columns))} FROM ONLY {name}"
                tables[name] = Table.of(columns, key, connection.execute(query))
        return tables

    def schema(self) -> dict[str, Schema]:
        with self._connect() as connection:
            catalog = connection.execute(_TABLES)
            return {name: Schema(tuple(key), links or {}) for name, _, key, links in catalog}

    def save(self) -> None:
        self._copy("app", "saved")

    def restore(self) -> None:
        self._copy("saved", "app")

    def close(self) -> None:
        self.process.stop()
        self._port.release()

    @contextmanager
    def _unchecked(self) -> Iterator[Any]:
        with self._connect() as connection, connection.transaction():
            connection.execute("SET LOCAL session_replication_role = replica")
            yield connection
            # The world's rows brought their own ids, which the next new row must not repeat.
            for counter, table, column in connection.execute(_COUNTERS).fetchall():
                highest = f"max({self._name(column)})"
                connection.execute(
                    f"SELECT setval(%s, {highest}) FROM {table.replace('%', '%%')} "
                    f"HAVING {highest} > coalesce(pg_sequence_last_value(%s), 0)",
                    [counter, counter],
                )

    def _name(self, name: str) -> str:
        return quoted(name).replace("%", "%%")

    def _table(self, name: str) -> str:
        """The server has quoted it already, and `apply` has checked that it is one of its own."""
        return name.replace("%", "%%")
