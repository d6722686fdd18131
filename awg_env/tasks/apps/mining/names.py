"""What the texts and addresses of pages stand for in the database."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from awg_env.tasks.apps.database import Schema, Tables
from awg_env.tasks.apps.mining import words
from awg_env.tasks.judge import Change, Row

MAX_NAME_CHARS = 80

Column = tuple[str, str]


class Names:
    """The texts by which a page can name a row of the database."""

    def __init__(
        self,
        tables: Tables,
        schema: Mapping[str, Schema],
        made: Sequence[tuple[str, Any, str]],
        surnames: Sequence[str],
    ) -> None:
        self.tables, self.schema, self.made = tables, schema, made
        self._surnames = frozenset(map(str.lower, surnames))
        self.nouns = {(table, key): noun for table, key, noun in made}
        self.rows: dict[str, dict[Column, list[Any]]] = defaultdict(lambda: defaultdict(list))
        self._slugs: set[str] = set()
        for name, table in tables.items():
            for key, row in table.rows.items() if table.key else ():
                made_here = (name, key) in self.nouns
                for column, text in row.items():
                    if not (isinstance(text, str) and 1 < len(text) <= MAX_NAME_CHARS):
                        continue
                    if self.is_made_up(text):
                        if made_here:
                            self.rows[text][name, column].append(key)
                    elif column.lstrip("_").lower() in words.NAME_COLUMNS and not made_here:
                        self.rows[text][name, column].append(key)
                    elif column in ("slug", "identifier"):
                        self._slugs.add(text)
        self._made_up = sorted(filter(self.is_made_up, self.rows), key=len, reverse=True)

    def row(self, table: str, key: Any) -> Row:
        return self.tables[table].rows.get(key, {})

    def is_made_up(self, text: str) -> bool:
        return not self._surnames.isdisjoint(re.findall("[a-z]+", text.lower()))

    def named_by(self, text: str) -> str:
        """The name that a text is, or the made-up one that it holds."""
        if text in self.rows:
            return text
        made_up = self._made_up if self.is_made_up(text) else ()
        return next((n for n in made_up if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text)), "")

    def numbered_by(self, label: str, href: str) -> str:
        """The key in a link such as "7350. Broken link", which then counts as its row's name."""
        number, _, title = re.sub(r"^#?(\d+)\W+", r"\1 ", label).partition(" ")
        for (table, _), keys in list(self.rows.get(title, {}).items()):
            if number in re.findall(r"\d+", href) and int(number) in keys:
                self.rows[number][table, self.schema[table].key[0]] = [int(number)]
                return number
        return ""

    def shape(self, path: str) -> str:
        """An address with `*` for each part that is data."""

        def part(text: str, may_be_name: bool = True) -> str:
            once = any(len(keys) == 1 for keys in self.rows.get(text, {}).values())
            if re.fullmatch(r"[a-z]+\d+", text) and not (self.is_made_up(text) or once):
                return re.sub(r"\d+", "*", text)
            if self.is_made_up(text) or not re.fullmatch(r"[A-Za-z_.-]*", text):
                return "*"
            return "~" if may_be_name and (once or text in self._slugs) else text

        url = urlsplit(path)
        parts = [part(unquote(text), n > 1) for n, text in enumerate(url.path.split("/"))]
        query = [f"{name}={part(value, False)}" for name, value in parse_qsl(url.query)]
        return "/".join(parts) + ("?" + "&".join(query) if query else "")

    def target_of(self, table: str, column: str) -> str:
        """The table that a column refers to, as declared or else by the usual naming."""
        if declared := self.schema[table].references.get(column):
            return declared
        if column in self.tables and self.schema[column].key == ("id",):
            return column
        stem, own = column.removesuffix("_id"), words.singular(table)
        names = (stem, f"{own}_{stem}") if stem != column else ()
        return next((t for name in names for t in self.tables if words.singular(t) == name), "")

    def links_of(self, change: Change) -> set[tuple[str, str]]:
        """The table and the key, as text, of each row that a row refers to."""
        return {(self.target_of(change.table, k), str(v)) for k, v in change.row.items() if v}

    def source_of(self, options: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """The table whose rows a select offers, and each option's key in it."""
        found: dict[Column, dict[str, Any]] = defaultdict(dict)
        for option in options:
            for column, keys in self.rows.get(option, {}).items():
                if len(keys) == 1 and isinstance(keys[0], int):
                    found[column][option] = keys[0]
        best = max(found, key=lambda each: len(found[each]), default=None)
        return (best[0], found[best]) if best else ("", {})
