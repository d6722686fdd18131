"""Made-up values, and the worlds that are filled with them.

Every made-up text holds a surname. So one set of rows, entered through an application's own
forms, gives many worlds: each has other surnames, wherever the application has copied them to.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from awg_env.errors import require
from awg_env.files import read_json, validate
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.judge import Change, Row, prose, where

ValueKind = Literal[
    "title", "sentence", "name", "word", "email", "url", "phone", "number", "date", "later date"
]

_TOPICS = """audit rollout upgrade survey launch review migration handover renewal workshop briefing
    forecast contract delivery campaign training inventory proposal redesign inspection invoice
    refit tender pilot roadmap estimate""".split()  # noqa: SIM905
_SENTENCES = (
    "Ask {name} about the {topic} before {day}.",
    "The {topic} is waiting for a reply from {name}.",
    "{name} will take over the {topic} on {day}.",
    "Send the notes on the {topic} to {name} by {day}.",
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_TRAINING_WORLDS, _TEST_WORLDS = 4, 2
_WORD = re.compile("[A-Za-z]+")


@cache
def surnames() -> tuple[str, ...]:
    """Faker's, less those that are short or are ordinary words."""
    people = require("faker.providers.person.en_US", "mine").Provider
    words = set(require("faker.providers.lorem.en_US", "mine").Provider.word_list)
    names = (name for name in people.last_names if 6 <= len(name) <= 9)
    return tuple(sorted(n for n in names if not {n.lower(), n.lower().rstrip("s")} & words))


def make_value(kind: str, rng: Random, surname: str = "") -> str:
    """Addresses and numbers are those reserved for examples, so none reaches anybody."""
    name, topic = surname or rng.choice(surnames()), rng.choice(_TOPICS)
    # In these weeks no summer time moves a date's midnight into the day before.
    day = date(2032 if kind == "later date" else 2031, 1, 13) + timedelta(rng.randrange(60))
    return {
        "title": f"{name} {topic}",
        "sentence": rng.choice(_SENTENCES).format(name=name, topic=topic, day=rng.choice(_DAYS)),
        "name": name,
        "word": f"{name.lower()}{rng.randrange(10, 100)}",
        "email": f"{name.lower()}.{topic}@example.org",
        "url": f"https://example.org/{name.lower()}/{topic}",
        "phone": f"+1202555{rng.randrange(100, 200):04}",
        "number": str(rng.randrange(11, 24)),
    }.get(kind, day.isoformat())


def expected_value(kind: str, text: str) -> Any:
    """What the judge looks for in a column, after this was typed."""
    if kind.endswith("date"):
        return where(f"the date {text}", lambda stored: str(date_in(stored)) == text)
    return Decimal(text) if kind == "number" else prose(text) if kind == "sentence" else text


def date_in(stored: object) -> date | None:
    """The day of an ISO text, or of a count of seconds, milliseconds or microseconds."""
    text = str(stored)
    try:
        if re.fullmatch(r"[12]\d{9}(\d{3}){0,2}(\.\d+)?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC).date()
        return date.fromisoformat(text[:10]) if re.match(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def renamed(value: Any, names: Mapping[str, str]) -> Any:
    """JSON data with other surnames, each in the letter case that the old one had."""

    def swap(match: re.Match[str]) -> str:
        if not (new := names.get((old := match[0]).capitalize())):
            return old
        return new.lower() if old.islower() else new.upper() if old.isupper() else new

    if isinstance(value, str):
        return _WORD.sub(swap, value) if names else value
    if isinstance(value, Mapping):
        return {key: renamed(each, names) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(renamed(each, names) for each in value)
    return value


def as_key(stored: Any) -> Any:
    """JSON has no tuples."""
    return tuple(stored) if isinstance(stored, list) else stored


Key = Annotated[Any, AfterValidator(as_key)]


class StoredRow(BaseModel):
    """A row that the worlds add or remove, or some columns of one that they change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    table: str
    key: Key
    added: dict[str, Any] | None = None
    changed: dict[str, Any] | None = None
    removed: dict[str, Any] | None = None
    """Its columns, if its table has no key."""

    @classmethod
    def of(cls, change: Change) -> "StoredRow":
        columns = {name: change.row[name] for name in change.row if name in change.columns}
        is_keyless = isinstance(change.key, tuple) and change.key[0] == repr(change.before)
        columns = {} if change.after is None and not is_keyless else columns
        return cls(table=change.table, key=change.key, **{change.verb: columns})

    def updated(self, later: "StoredRow") -> "StoredRow":
        if later.changed is None:
            return later
        verb = "changed" if self.added is None else "added"
        return self.model_copy(update={verb: getattr(self, verb) | later.changed})

    def change(self, names: Mapping[str, str]) -> Change:
        key = renamed(self.key, names)
        if self.added is not None:
            return Change(self.table, key, None, renamed(self.added, names))
        return Change(self.table, key, self.removed or {}, renamed(self.changed, names))


@dataclass(frozen=True)
class World:
    """The rows that an episode starts with, on top of those that `setup` made."""

    name: str = "plain"
    stored: Sequence[StoredRow] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    half: int | None = None
    """Which half of the rows that all worlds have in common its problems are about."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return tuple(row.change(self.names) for row in self.stored)

    def rename(self, value: Any) -> Any:
        """What a template writes in the surnames of the stored rows, in this world's."""
        return renamed(value, self.names)

    def as_stored(self, value: Any) -> Any:
        """The reverse of `rename`."""
        return renamed(value, {new: old for old, new in self.names.items()})

    def share(self, table: str, rows: Sequence[tuple[Any, Row]]) -> list[Row]:
        """The rows to draw from, so that evaluation does not repeat training's goals."""
        own = {c.key for c in self.changes if c.table == table and c.before is None}
        common = [row for key, row in rows if key not in own]
        if self.half is not None and len(common) > 3:
            common = common[self.half :: 2]
        return [row for key, row in rows if key in own] + common


class Worlds(BaseModel):
    """`worlds.json`: the rows, and for each world the surnames that it puts in their place."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    train: list[dict[str, str]] = []
    test: list[dict[str, str]] = []
    rows: list[StoredRow] = []

    @classmethod
    def read(cls, path: Path) -> "Worlds":
        return validate(cls, read_json(path) if path.exists() else {}, path)

    @classmethod
    def of(cls, rows: list[StoredRow], surnames: Sequence[str]) -> "Worlds":
        """Each swaps surnames for others of the same length, which keeps stored lengths true."""
        used = set(re.findall("[a-z]+", cls(rows=rows).text().lower()))
        by_length = defaultdict(list)
        for name in Random(0).sample(surnames, len(surnames)):
            by_length[len(name)].append(name)
        renamings = [
            {
                name: names[(number + shift) % len(names)]
                for names in by_length.values()
                for number, name in enumerate(names)
                if name.lower() in used
            }
            for shift in range(1, _TRAINING_WORLDS + _TEST_WORLDS + 1)
        ]
        return cls(train=renamings[:_TRAINING_WORLDS], test=renamings[_TRAINING_WORLDS:], rows=rows)

    @cached_property
    def surnames(self) -> set[str]:
        """Those of the stored rows, and of every world."""
        return {name for names in self.train + self.test for pair in names.items() for name in pair}

    def text(self) -> str:
        """With one world or row on each line."""
        lists = (
            f'"{name}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]"
            for name, items in self.model_dump(mode="json", exclude_defaults=True).items()
        )
        return "{" + ",\n".join(lists) + "}\n"

    @cached_property
    def _worlds(self) -> dict[str, list[World]]:
        sides = {"train": self.train, "test": self.test}
        return {
            split: [
                World(f"{split}-{number}", self.rows, names, half)
                for number, names in enumerate(renamings or [{}], start=1)
            ]
            for half, (split, renamings) in enumerate(sides.items())
        }

    def for_seed(self, seed: int) -> World:
        worlds = self._worlds["train" if seed >= FIRST_TRAINING_SEED else "test"]
        return worlds[seed % len(worlds)]
