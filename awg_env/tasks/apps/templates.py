"""Task templates as YAML files, and drawing a problem from a template, a world and a seed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import quote

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, read_yaml, validate
from awg_env.tasks.apps.database import Tables
from awg_env.tasks.apps.manifest import Manifest
from awg_env.tasks.apps.solution import Step, Text, fill
from awg_env.tasks.apps.worlds import ValueKind, World, Worlds, expected_value, make_value
from awg_env.tasks.base import Split
from awg_env.tasks.judge import Allowed, Condition, Row, RowCondition, allowed, answer
from awg_env.tasks.judge.changes import blank
from awg_env.tasks.judge.rows import equals
from awg_env.tasks.script import PLACEHOLDER

Kind = Literal["create", "edit", "delete", "click", "lookup", "chain"]
Scalar = bool | int | float | Text | None

COMMON_FILE, WORLDS_FILE = "common.yaml", "worlds.json"
_MAX_DRAWS = 200
_UNIQUE = ("title", "name", "word", "email", "url", "sentence")
_VERBS = ("added", "changed", "removed")


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RowChoice(_Model):
    """Any row of a table that has these columns. A list means one of its values."""

    table: str
    where: dict[str, Scalar | list[Scalar]] = {}

    @property
    def options(self) -> dict[str, list[Any]]:
        return {name: v if isinstance(v, list) else [v] for name, v in self.where.items()}


class _Rule(_Model):
    added: str = ""
    changed: str = ""
    removed: str = ""
    where: dict[str, Scalar] = {}

    @model_validator(mode="after")
    def _has_one_verb(self) -> Self:
        if sum(bool(getattr(self, verb)) for verb in _VERBS) != 1:
            raise ValueError("give the table under one of added, changed and removed")
        return self

    @property
    def verb(self) -> str:
        return next(verb for verb in _VERBS if getattr(self, verb))

    @property
    def table(self) -> str:
        return self.added or self.changed or self.removed


class Check(_Rule):
    """A change that the task requires. An added row may get a `name`, for later checks."""

    values: dict[str, Scalar] = {}
    name: str = ""

    @model_validator(mode="after")
    def _says_enough(self) -> Self:
        for key, needed in (("where", not self.added), ("values", not self.removed)):
            if bool(getattr(self, key)) != needed:
                raise ValueError(f"`{self.verb}` {'needs' if needed else 'takes no'} `{key}`")
        return self


class Allow(_Rule):
    """A side effect that is neither required nor counted against the episode."""

    columns: list[str] = []
    unless: dict[str, Scalar] = {}
    """A row that has all of these columns does count."""


@dataclass(frozen=True)
class Problem:
    """One drawn task."""

    intent: str
    near: str
    """The path of the page on which the work is done."""
    conditions: tuple[Condition, ...]
    allowances: tuple[Allowed, ...]
    rows: Mapping[str, Row]
    values: Mapping[str, str]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _value(spec: object) -> object:
    if isinstance(spec, list | dict) and not spec:
        raise ValueError("give at least one choice")
    if not isinstance(spec, list | dict) and spec not in get_args(ValueKind):
        raise unknown_name("kind of value", spec, get_args(ValueKind))
    choices = spec if isinstance(spec, list | dict) else ()
    if any(isinstance(choice, bool) for choice in choices):
        raise ValueError("YAML reads Yes, No, On and Off as true or false. Put them in quotes")
    return spec


class Template(_Model):
    """One file. `{value}` and `{row.column}` stand for what is drawn."""

    name: str
    kind: Kind = "edit"
    form: str = ""
    split: Split = "train"
    goals: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
    rows: dict[str, RowChoice] = {}
    values: dict[
        str, Annotated[ValueKind | list[Text] | dict[Text, Scalar], BeforeValidator(_value)]
    ] = {}
    """A kind of made-up value, a list of choices, or choices with what is stored for each."""
    near: str = ""
    route: list[Step] = []
    """The solution's way from the home page to `near`."""
    steps: list[Step] = []
    checks: list[Check] = []
    allow: list[Allow] = []
    answer: Text = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.checks or self.answer):
            raise ValueError("doing nothing would pass. Add `checks` or an `answer`")
        known = {*self.rows, *self.values, *(check.name for check in self.checks if check.name)}
        for name in _names_in(self.model_dump(exclude={"name", "form"})):
            if name.partition(".")[0] not in known:
                raise unknown_name("row or value", name.partition(".")[0], sorted(known))
            if ("." in name) == (name.partition(".")[0] in self.values):
                raise ValueError(f"write a value as {{name}}, a row's as {{row.column}}: {name}")
        needed = _names_in([step.model_dump() for step in (*self.route, *self.steps)])
        for goal in self.goals:
            if missing := sorted((needed | set(self.values)) - _names_in(goal)):
                raise ValueError(f"the goal {goal!r} does not give {{{missing[0]}}}. Add it")
        return self

    @property
    def subject(self) -> str:
        """The name of the last of its rows."""
        return next(reversed(self.rows), "")

    @property
    def edits_subject(self) -> bool:
        table = self.rows[self.subject].table if self.rows else None
        return any(check.changed == table for check in self.checks)

    def text(self) -> str:
        """Its file."""
        fields = self.model_dump(exclude_defaults=True, exclude={"name"})
        return as_yaml({"kind": self.kind, "split": self.split} | fields)

    def draw(self, tables: Tables, world: World, seed: int) -> Problem:
        """A problem in this world, whose database is `tables`, that is not solved already."""
        self._require_columns(tables)
        rng = Random(f"{self.name} {seed}")
        for _ in range(_MAX_DRAWS):
            if (rows := self._draw_rows(tables, world, rng)) is None:
                continue
            values = {
                name: make_value(spec, rng)
                if isinstance(spec, str)
                else world.rename(rng.choice(list(spec)))
                for name, spec in self.values.items()
            }
            problem = self.problem(tables, world, rows, values, rng.choice(self.goals))
            if self._is_open(problem, tables):
                return problem
        raise ConfigError(
            f"Template {self.name}: no rows fit it in the world {world.name}, or its checks "
            "hold from the start. Correct its `rows`, or add such rows."
        )

    def problem(
        self,
        tables: Tables,
        world: World,
        rows: Mapping[str, Row],
        values: Mapping[str, str],
        goal: str,
    ) -> Problem:
        """The problem with just these rows and values."""
        shown = columns_of(rows) | dict(values)
        stored = shown | {
            name: self._stored(name, values[name], world) for name in self.values.keys() & values
        }
        made: dict[str, RowCondition] = {}

        def resolve(columns: Mapping[str, Any]) -> dict[str, Any]:
            return {name: _resolve(v, world, stored, made) for name, v in columns.items()}

        conditions: list[Condition] = []
        for check in self.checks:
            row = RowCondition(check.verb, check.table, resolve(check.where), resolve(check.values))
            conditions.append(made.setdefault(check.name, row) if check.name else row)
        if self.answer:
            conditions.append(self._answer(tables, _resolve(self.answer, world, shown, {})))
        effects = (
            Allowed(a.table, tuple(a.columns), resolve(a.where), a.verb, resolve(a.unless))
            for a in self.allow
        )
        near = fill(world.rename(self.near), {k: quote(str(v), "/") for k, v in shown.items()})
        return Problem(fill(goal, shown), near, tuple(conditions), tuple(effects), rows, values)

    def _stored(self, name: str, text: str, world: World) -> Any:
        spec = self.values[name]
        if isinstance(spec, dict):
            return {world.rename(k): world.rename(v) for k, v in spec.items()}.get(text, text)
        return expected_value(spec, text) if isinstance(spec, str) else text

    def _answer(self, tables: Tables, expected: Any) -> Condition:
        """The column's other values are the wrong answers that a reply may not offer too."""
        role, _, column = self.answer.strip("{}").partition(".")
        others = tables[self.rows[role].table].rows.values() if role in self.rows else ()
        among = {str(row[column]) for row in others if not blank(row.get(column))}
        return answer(_as_answer(expected), sorted(among))

    def _draw_rows(self, tables: Tables, world: World, rng: Random) -> dict[str, Row] | None:
        rows: dict[str, Row] = {}
        for role, choice in self.rows.items():
            known = columns_of(rows)
            wanted = {
                column: [_resolve(each, world, known, {}) for each in options]
                for column, options in choice.options.items()
            }
            fitting = [
                (key, row)
                for key, row in tables[choice.table].rows.items()
                if all(any(equals(row[c], v) for v in options) for c, options in wanted.items())
            ]
            if not fitting:
                return None
            fitting.sort(key=lambda pair: repr(pair[0]))
            rows[role] = rng.choice(world.share(choice.table, fitting))
        return rows

    def _is_open(self, problem: Problem, tables: Tables) -> bool:
        """Whether every value is there to be given, and is new where it goes."""
        needed = _names_in([self.goals, self.answer]) - set(self.values)
        if any(blank(columns_of(problem.rows).get(name)) for name in needed):
            return False
        texts = {v.casefold() for k, v in problem.values.items() if self.values[k] in _UNIQUE}
        for check, condition in zip(self.checks, problem.conditions, strict=False):
            assert isinstance(condition, RowCondition)
            for row in tables[check.table].rows.values():
                if texts and any(str(row[name]).casefold() in texts for name in check.values):
                    return False
                if check.changed and all(equals(row[c], v) for c, v in condition.which.items()):
                    held = {c for c, v in condition.values.items() if equals(row[c], v)}
                    if held == set(check.values) or any(_names_in(check.values[c]) for c in held):
                        return False
        return True

    def _require_columns(self, tables: Tables) -> None:
        used = [(c.table, [*c.where, *c.values]) for c in self.checks]
        used += [(a.table, [*a.where, *a.columns, *a.unless]) for a in self.allow]
        used += [(choice.table, list(choice.where)) for choice in self.rows.values()]
        owners = {c.name: c.table for c in self.checks} | {k: v.table for k, v in self.rows.items()}
        for name in _names_in(self.model_dump(exclude={"name", "form"})) - set(self.values):
            role, _, column = name.partition(".")
            used.append((owners[role], [column]))
        for table, columns in used:
            if table not in tables:
                raise unknown_name(f"table in the template {self.name}:", table, tables)
            row = next(iter(tables[table].rows.values()), None)
            for column in columns:
                if row and column not in row:
                    raise unknown_name(f"column of {table} in {self.name}:", column, row)


class Common(_Model):
    """What holds for all the templates of a folder."""

    model_config = ConfigDict(frozen=False)

    repeatable: bool = False
    restart_for_worlds: bool = True
    """False if the application's memory was never seen to show one world's rows in another."""
    manifest: str = ""
    """The fingerprint of the one manifest for which that holds. With none, it holds for any."""
    ignore: dict[str, list[str] | Literal["all"]] = {}
    """For each table, the columns whose changes never count."""

    @property
    def allowances(self) -> tuple[Allowed, ...]:
        tables = self.ignore.items()
        return tuple(allowed(t, *(() if c == "all" else c)) for t, c in tables if c)


@dataclass(frozen=True)
class Library:
    """A folder of templates, with the worlds in which they are played."""

    templates: Mapping[str, Template]
    worlds: Worlds
    common: Common

    def world(self, seed: int) -> World:
        return self.worlds.for_seed(seed)

    def draw(self, name: str, seed: int, tables: Tables) -> Problem:
        """`tables` is the database as `world(seed)` leaves it."""
        problem = self.templates[name].draw(tables, self.world(seed), seed)
        return replace(problem, allowances=problem.allowances + self.common.allowances)

    def restarts_for_worlds(self, manifest: Manifest) -> bool:
        """A world is written behind the application's back, where a cache may miss it."""
        is_tested = self.common.manifest in ("", manifest.fingerprint)
        return bool(self.worlds.rows) and (self.common.restart_for_worlds or not is_tested)


def load_templates(folder: PathLike) -> Library:
    """Every `NAME.yaml` of a folder. `common.yaml` and `worlds.json` are optional."""
    folder = Path(folder)
    templates = {}
    for path in sorted((*folder.glob("[!.]*.yaml"), *folder.glob("[!.]*.yml"))):
        if path.name != COMMON_FILE:
            if not isinstance(data := read_yaml(path), dict):
                raise ConfigError(f"{path} is no template. It needs keys such as `goals:`.")
            if path.stem in templates:
                raise ConfigError(f"{folder} has two templates called {path.stem}. Rename one.")
            templates[path.stem] = validate(Template, data | {"name": path.stem}, path)
    if not templates:
        raise ConfigError(f"{folder} has no templates. Make some: awg mine APP --out {folder}")
    path = folder / COMMON_FILE
    common = validate(Common, (read_yaml(path) or {}) if path.exists() else {}, path)
    return Library(templates, Worlds.read(folder / WORLDS_FILE), common)


def as_yaml(data: Mapping[str, Any]) -> str:
    """With a line for each wording, value and step."""
    text = ""
    for key, value in data.items():
        by_lines = key == "goals" or not isinstance(value, list | dict)
        by_lines |= key in ("values", "ignore") and all(isinstance(v, str) for v in value.values())
        flow, width = (False, 1000) if by_lines else (None, 96)
        text += yaml.safe_dump(
            {key: value}, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=width
        )
    return text


def _as_answer(stored: Any) -> Any:
    """A column's value as the type by which the judge reads an answer."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d(.00:00:00.*)?", str(stored)):
        return date.fromisoformat(str(stored)[:10])
    return Decimal(str(stored)) if isinstance(stored, float) else stored


def _resolve(
    value: Any, world: World, known: Mapping[str, Any], made: Mapping[str, RowCondition]
) -> Any:
    """A lone placeholder keeps its value's type."""
    if not isinstance(value, str):
        return value
    if not (alone := PLACEHOLDER.fullmatch(value)):
        return fill(world.rename(value), known)
    role, _, column = alone[1].partition(".")
    if role in made:
        return made[role].column(column)
    if alone[1] not in known:
        raise ConfigError(f"{value} is used before its row is chosen or added. Reorder them.")
    return known[alone[1]]


def columns_of(rows: Mapping[str, Row]) -> dict[str, Any]:
    """What each `{row.column}` stands for."""
    return {f"{role}.{name}": value for role, row in rows.items() for name, value in row.items()}


def _names_in(data: object) -> set[str]:
    return set(PLACEHOLDER.findall(str(data)))
