"""Writes the manual's tables of arguments from their declarations: `python scripts/docs_tables.py`.

The tables are kept in the pages, so that they can be read without building the site. Each stands
under a comment that names a module and its classes:

    <!-- arguments: awg_agents.train.config TrainConfig lora=Lora -->

`lora=` goes before that class's names. With `flags:` in place of `arguments:`, the table has only
the fields that are flags of a command.
"""

import importlib
import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import docstring_parser

DOCS = Path(__file__).parents[1] / "docs"
_TABLE = re.compile(r"^(<!-- (arguments|flags): (\S+) (.+) -->\n)(?:\n?(?:\|.*\n)+)?", re.MULTILINE)


def with_tables(page: str) -> str:
    """The page's text, with each table as the code has it now."""
    return _TABLE.sub(lambda found: f"{found[1]}\n{_table(*found.groups()[1:])}", page)


def _table(kind: str, module: str, classes: str) -> str:
    rows = [[kind[:-1].title(), "Default", "Meaning"], ["---"] * 3]
    for entry in classes.split():
        prefix, _, name = entry.rpartition("=")
        for field, meaning in _fields(getattr(importlib.import_module(module), name)):
            marks = getattr(field.annotation, "__metadata__", ())
            names = [mark.split()[0] for mark in marks if isinstance(mark, str)]
            if kind == "arguments":
                names.insert(0, f"{prefix}.{field.name}".lstrip("."))
            if names:
                meaning = f"{meaning} {_choices(field, meaning)}".strip()
                rows.append([_listed(names), _shown(field.default), meaning])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _fields(cls: type) -> Iterator[tuple[inspect.Parameter, str]]:
    """The arguments that the class itself declares, each with its own docstring or its base's."""
    fields = inspect.signature(cls, eval_str=True).parameters
    docs = {
        doc.arg_name: " ".join((doc.description or "").split())
        for base in reversed(cls.__mro__)
        if base.__module__.startswith("awg_")
        for doc in docstring_parser.parse_from_object(base).params
    }
    for name in [name for name in inspect.get_annotations(cls) if name in fields] or fields:
        if name != "version":
            yield fields[name], docs.get(name, "")


def _choices(field: inspect.Parameter, meaning: str) -> str:
    """The values of a `Literal`, unless the docstring names them all."""
    kinds = (field.annotation, *get_args(field.annotation))
    values = next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ())
    if all(re.search(rf'`"?{value}"?`', meaning) for value in values):
        return ""
    return f"It is {_listed(values[:-1])} or `{values[-1]}`."


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _shown(default: Any) -> str:
    """A default that is not a plain value is left to the docstring."""
    if isinstance(default, list) and len(default) == 1:
        return _shown(default[0])
    if isinstance(default, str):
        return default and f'`"{default}"`'
    if isinstance(default, bool):
        return f"`{default}`"
    return f"{default:,}" if isinstance(default, int | float) else ""


if __name__ == "__main__":
    for file in DOCS.glob("*.md"):
        file.write_text(with_tables(file.read_text(encoding="utf-8")), encoding="utf-8")
