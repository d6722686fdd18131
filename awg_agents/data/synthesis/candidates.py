"""Every operation that the rules found, queued on disk for each action type."""

from __future__ import annotations

import random
import sqlite3

from awg_agents.data.example import Language, Location
from awg_agents.data.identity import digest
from awg_agents.data.pages.browsing import SITE_ENV
from awg_agents.data.pages.record import Page, read_pages
from awg_agents.data.synthesis import gates
from awg_agents.data.synthesis.rules import Operation, asking, operations_on
from awg_agents.support.terminal import progress
from awg_env.files import PathLike

# Sites take turns. Within a site, a page or a label that has had a turn waits for the others:
# else the "Next" link of every page, and the pages with most links, would fill the set.
_QUEUE = """
CREATE TABLE queue AS
SELECT name, key, record, ROW_NUMBER() OVER (PARTITION BY name ORDER BY turn, key) AS place FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY name, site ORDER BY repeats, key) AS turn FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY name, site, page ORDER BY key)
                + ROW_NUMBER() OVER (PARTITION BY name, site, subject ORDER BY key) AS repeats
        FROM found));
CREATE INDEX by_place ON queue (name, place);
DROP TABLE found;
"""


class Candidates:
    """`gate_pages` generated sign-in and human-check pages are added to those in the file."""

    def __init__(self, pages: PathLike, total: int, gate_pages: int, seed: int) -> None:
        self._seed = seed
        self._taken: dict[str, int] = {}
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute(
            "CREATE TABLE found (key TEXT PRIMARY KEY, name, site, page, subject, record)"
        )
        languages: set[Language] = set()
        latest: dict[str, Page] = {}
        with progress("Finding operations", total) as advance:
            for page in read_pages(pages):
                rng = random.Random(digest(seed, page.key))
                for operation in operations_on(page, latest.get(page.site), rng):
                    self._add(operation, page.key)
                if page.is_web_page and not page.location.setup:
                    latest[page.site] = page
                languages.add(page.language)
                advance()
        for number in range(gate_pages):
            rng = random.Random(digest(seed, number))
            language, kind = rng.choice(sorted(languages)), rng.choice(gates.KINDS)
            url = gates.address(language, kind, rng.randrange(10**9))
            location = Location(env_id=SITE_ENV, task_id=url)
            self._add(asking(gates.SITE, language, location, kind), url)
        self._db.executescript(_QUEUE)

    def _add(self, operation: Operation, page_key: str) -> None:
        name = operation.action.partition("(")[0]
        key = digest(self._seed, page_key, operation.action, operation.wording)
        page = operation.location.task_id
        subject = operation.label or operation.value or operation.wording
        row = (key, name, operation.site, page, subject, operation.model_dump_json())
        self._db.execute("INSERT OR IGNORE INTO found VALUES (?, ?, ?, ?, ?, ?)", row)

    def take(self, name: str, count: int) -> list[tuple[str, Operation]]:
        """The next operations of a type, with their keys. Fewer once the pages offer no more."""
        taken = self._taken.get(name, 0)
        rows = self._db.execute(
            "SELECT key, record FROM queue WHERE name = ? AND place > ? ORDER BY place LIMIT ?",
            (name, taken, count),
        ).fetchall()
        self._taken[name] = taken + len(rows)
        return [(key, Operation.model_validate_json(record)) for key, record in rows]

    def close(self) -> None:
        self._db.close()
