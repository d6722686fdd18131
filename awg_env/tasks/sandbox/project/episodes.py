"""One in-memory copy of the pristine database per episode, chosen by a request header.

The applications read nothing but the request, the database and the episode's clock. So a request
that an episode in the same state has made before is answered from memory.
"""

import hashlib
import io
import itertools
import math
import re
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from cachetools import LRUCache, cached
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import DEFAULT_DB_ALIAS, connections

from awg_env.tasks.judge import Change, compare, read_table
from awg_env.tasks.sandbox.project import clock
from awg_env.tasks.sandbox.project.pristine import Pristine, pristine_of
from awg_env.tasks.sandbox.sites import EPISODE_HEADER
from awg_env.tasks.sandbox.world import NOW, World

# Time passes only with writes. Not every episode has to log in, and Wagtail posts on timers.
_TIMELESS = ("/login/", "/editing-sessions/", "/dismissibles/")
_CHANGES_NO_ROW = re.compile(r"\W*(SELECT|BEGIN|SAVEPOINT|RELEASE|ROLLBACK)\b", re.IGNORECASE)
EPISODE_KEY = f"HTTP_{EPISODE_HEADER.upper().replace('-', '_')}"
_MAX_BYTES = 64 * 2**20
_OVERHEAD_BYTES = 4096
_MAX_SAVED = 4096
_PARTS = ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING")

Write = tuple[str, Any, bool]
"""A statement, its parameters, and whether those are for many rows."""
Moment = tuple[tuple[list[Write], ...], object, datetime]


@dataclass(frozen=True)
class Response:
    status: str
    headers: list[tuple[str, str]]
    body: bytes
    writes: list[Write]
    request_bytes: int
    state: object = field(default_factory=object)
    """Stands for the database after these writes."""

    @property
    def size(self) -> float:
        # Too large to keep, since a server's error may not come again.
        if self.status.startswith("5"):
            return math.inf
        return len(self.body) + self.request_bytes + _OVERHEAD_BYTES


def fingerprint(environ: dict[str, Any]) -> bytes:
    """Stands for all of a request, but for its episode and a form's random boundary."""
    body = environ["wsgi.input"].read()
    environ["wsgi.input"] = io.BytesIO(body)
    kind, _, boundary = environ.get("CONTENT_TYPE", "").partition("; boundary=")
    headers = sorted(name for name in environ if name.startswith("HTTP_") and name != EPISODE_KEY)
    head = [(name, environ.get(name)) for name in (*_PARTS, *headers)]
    parts = body.split(boundary.encode("latin-1")) if boundary else [body]
    return hashlib.sha256(repr((head, kind, parts)).encode()).digest()


@cached(
    LRUCache(_MAX_BYTES, getsizeof=lambda response: response.size),
    key=lambda situation, render: situation,
    # Tries that ask at the same moment wait for the first.
    condition=threading.Condition(),
)
def remembered(situation: Hashable, render: Callable[[], Response]) -> Response:
    return render()


class WorkingCopy:
    """An episode's database and clock."""

    def __init__(self, pristine: Pristine) -> None:
        self.database = pristine.copy()
        self.database.execute_wrappers.append(self._note_writes)
        self.now = NOW
        self.lock = threading.Lock()
        self.open = True
        self._pristine = pristine
        self._tables = pristine.table_names()
        self._written: set[str] = set()
        self._changes: dict[str, list[Change]] = {}
        self._state: object = pristine
        """Copies that share it have had the same writes."""
        self._writes: tuple[list[Write], ...] = ()
        """Those of each request so far."""
        self._committed: list[tuple[int, Write]] = []
        self._numbers = itertools.count()

    def save(self) -> Moment:
        with self.lock:
            return self._writes, self._state, self.now

    def load(self, moment: Moment) -> None:
        """Bring a copy that is still pristine to where another one was."""
        with self.lock:
            self._writes, self._state, self.now = moment
            for writes in self._writes:
                self._repeat(writes)

    def _note_writes(
        self, execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any
    ) -> Any:
        if _CHANGES_NO_ROW.match(sql):
            return execute(sql, values, many, context)
        self._written |= self._tables.intersection(re.findall(r"\w+", sql))
        values = list(values) if many else values
        result = execute(sql, values, many, context)
        # Numbered, since an application's own hook on the commit may write before this one runs.
        write = (next(self._numbers), (sql, values, many))
        self.database.on_commit(lambda: self._committed.append(write))
        return result

    def respond(self, application: WSGIHandler, environ: dict[str, Any]) -> Response:
        timeless = any(part in environ["PATH_INFO"] for part in _TIMELESS)
        if environ["REQUEST_METHOD"] == "POST" and not timeless:
            self.now += timedelta(minutes=1)
        self._committed = []
        situation = (self._state, self.now, fingerprint(environ))
        response: Response = remembered(situation, partial(self._render, application, environ))
        if response.writes:
            if not self._committed:  # It came from memory.
                self._repeat(response.writes)
            self._state, self._writes = response.state, (*self._writes, response.writes)
        return response

    def _render(self, application: WSGIHandler, environ: dict[str, Any]) -> Response:
        clock.moment.set(self.now)
        connections[DEFAULT_DB_ALIAS] = self.database
        head: list[Any] = []
        try:
            with closing(application(environ, lambda *parts: head.extend(parts))) as chunks:
                body = b"".join(chunks)
        finally:
            del connections[DEFAULT_DB_ALIAS]
        writes = [write for _, write in sorted(self._committed)]
        return Response(head[0], head[1], body, writes, int(environ.get("CONTENT_LENGTH") or 0))

    def _repeat(self, writes: list[Write]) -> None:
        # In one transaction, since foreign keys are checked at its end.
        with self.database.cursor() as cursor:
            cursor.execute("BEGIN")
            for sql, values, many in writes:
                (cursor.executemany if many else cursor.execute)(sql, values).fetchall()
        self.database.commit()

    def difference(self) -> list[Change]:
        """Only the tables that were written since the last call are compared again."""
        with self.lock:
            while self.open and self._written:
                table = self._written.pop()
                rows = read_table(self.database.connection, table)
                self._changes[table] = list(compare(table, self._pristine.table(table), rows))
            return [change for table in sorted(self._changes) for change in self._changes[table]]

    def close(self) -> None:
        with self.lock:
            self.open = False
            # Django itself never closes an in-memory database.
            self.database.connection.close()


class Dispatcher:
    """The WSGI application, which hands each request to its episode."""

    def __init__(self) -> None:
        self._episodes: dict[str, WorkingCopy] = {}
        self._django = WSGIHandler()
        self._saved: LRUCache[str, Moment] = LRUCache(_MAX_SAVED)
        self._saving = threading.Lock()

    def open(self, key: str, world: int) -> None:
        self._episodes[key] = WorkingCopy(pristine_of(World(world)))

    def difference(self, key: str) -> list[Change]:
        episode = self._episodes.get(key)
        return episode.difference() if episode else []

    def save(self, key: str, name: str) -> None:
        if episode := self._episodes.get(key):
            moment = episode.save()
            with self._saving:
                self._saved[name] = moment

    def load(self, key: str, name: str) -> bool:
        with self._saving:
            moment, episode = self._saved.get(name), self._episodes.get(key)
        if moment and episode:
            episode.load(moment)
        return bool(moment and episode)

    def close(self, key: str) -> None:
        if episode := self._episodes.pop(key, None):
            episode.close()

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if environ.get("HTTP_HOST") not in settings.ALLOWED_HOSTS:
            return _refuse(start_response, "The sandbox has no such site.")
        if episode := self._episodes.get(environ.get(EPISODE_KEY, "")):
            with episode.lock:
                if episode.open:
                    response = episode.respond(self._django, environ)
                    start_response(response.status, list(response.headers))
                    return [response.body]
        return _refuse(start_response, "This request belongs to no running episode.")


def _refuse(start_response: Any, reason: str) -> list[bytes]:
    start_response("403 Forbidden", [("Content-Type", "text/plain")])
    return [reason.encode()]
