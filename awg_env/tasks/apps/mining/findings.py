"""What the miner has found so far. All of it is saved, so that mining can resume."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel

from awg_env.tasks.apps.solution import Step
from awg_env.tasks.apps.templates import Common, Kind
from awg_env.tasks.apps.worlds import Key, StoredRow
from awg_env.tasks.judge import Change, Row

PASSWORD = "Quiet-harbour-4821"
TICKS = ("checkbox", "radio")
UNNAMED = "its goal could not say which row is meant"


class Lost(Exception):
    """Something that was tried came to nothing. The message is the reason that the report gives."""


class Subject(BaseModel):
    """Rows that a page lists side by side, and that a goal tells apart by one column."""

    role: str
    noun: str
    table: str
    column: str
    keys: list[Key]
    """The first is the one that is explored."""
    chosen_at: int = 0
    """The number of the step that picks one."""

    @property
    def placeholder(self) -> str:
        return f"{{{self.role}.{self.column}}}"


class Place(BaseModel):
    """A page, a menu or a dialog, and the way to it from the home page."""

    key: str = "home"
    steps: list[Step] = []
    subjects: list[Subject] = []
    """Problems differ in the last one's row. The others are always their first."""
    stops: list[tuple[int, str]] = []
    """After this many steps the browser had loaded this path."""
    heading: str = ""

    @property
    def path(self) -> str:
        return self.stops[-1][1]

    @property
    def opener(self) -> str:
        """The label of the last step."""
        return self.steps[-1].label if self.steps else ""


class Field(BaseModel):
    """A control of a form."""

    name: str
    label: str
    kind: str
    """A kind of made-up value, or select, checkbox, radio or password."""
    required: bool = False
    filled: bool = False
    """Whether it holds a value, or is ticked."""
    options: dict[str, Any] = {}
    """A select's texts, each with what the database would store for it."""
    source: str = ""
    """The table whose rows those are."""
    column: str = ""
    """Where its value went."""
    use: Literal["given", "fixed", "free"] = "given"
    """A `given` value is found in a column. A `fixed` one is the same in every problem, and is
    known by its effect. A `free` one must be filled in, and the goal leaves it to the agent."""

    @property
    def is_main_text(self) -> bool:
        return self.kind in ("title", "name", "sentence")

    @property
    def is_needed(self) -> bool:
        """Whether a solution has to fill it in."""
        return self.use == "given" or self.kind == "password" or (self.required and not self.filled)

    def step(self, text: str = "") -> Step:
        if self.kind in TICKS:
            return Step(click=self.label, kind=self.kind)
        operation = "select" if self.kind == "select" else "type"
        return Step.model_validate({operation: self.label, "text": text})


class Play(BaseModel):
    """One piece of work as it was done, and what it did to the database."""

    rows: Mapping[str, Row]
    key: Key = None
    """That of the last of the rows."""
    values: dict[str, str] = {}
    changes: list[Change] = []
    paths: dict[int, str] = {}
    """Where the browser was after so many steps."""


class Job(BaseModel):
    """Something that can be done at a place. Its plays are what a template is learnt from."""

    place: Place
    form: str
    """Tells it from every other job of the application."""
    submit: Step
    kind: Kind = "click"
    fields: list[Field] = []
    heading: str = ""
    noun: str = ""
    """What it creates."""
    answer: tuple[str, str, str] | None = None
    """A look-up's column, and the table and column that it refers to, if it does."""
    plays: list[Play] = []
    contrast: Play | None = None
    """A play that left the `fixed` field alone."""

    @property
    def subject(self) -> Subject | None:
        return self.place.subjects[-1] if self.place.subjects else None


class Lead(BaseModel):
    """A job to try, a step to take from a place, or else the place itself to look at again."""

    key: str
    place: Place
    rank: float
    job: Job | None = None
    step: Step | None = None
    href: str = ""
    subject: Subject | None = None


class Learnt(Common):
    """What will be written as `common.yaml`."""

    restart_for_worlds: bool = False

    def overlook(self, table: str, columns: set[str] | None = None) -> None:
        """From now on ignore these columns, or else the whole table."""
        if columns is None:
            self.ignore[table] = "all"
        elif columns and (known := self.ignore.get(table, [])) != "all":
            self.ignore[table] = sorted({*known, *columns})

    def counted(self, changes: Iterable[Change]) -> list[Change]:
        """The changes without what is ignored."""
        kept = []
        for change in (each for each in changes if self.ignore.get(each.table) != "all"):
            if change.before and change.after:
                same = {name: change.before.get(name) for name in self.ignore.get(change.table, ())}
                change = replace(change, after={**change.after, **same})
            kept += [change] if change.columns else []
        return kept


class Findings(BaseModel):
    app: str
    steps: int = 0
    leads: dict[str, Lead] = {}
    followed: set[str] = set()
    pages: list[Place] = []
    dead_ends: dict[str, float] = {}
    """For each family of addresses or forms, how far it has fallen in rank by bringing nothing."""
    rows: list[StoredRow] = []
    made: list[tuple[str, Key, str]] = []
    """The table, the key and the noun of each thing that was created for the worlds."""
    common: Learnt = Learnt()
    jobs: list[Job] = []
    effects: set[str] = set()
    dropped: dict[str, str] = {}
    verdicts: dict[str, str] = {}
    """By a template's digest: why it is not admitted, or nothing."""
    written: dict[str, str] = {}
