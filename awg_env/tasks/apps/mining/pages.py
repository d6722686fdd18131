"""Reading one observation: which rows it lists, and how a step can name each control."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from awg_env.observation.view import Element, PageView, undecorated
from awg_env.page import Node
from awg_env.page.tree import HEADINGS
from awg_env.tasks.apps.mining import words
from awg_env.tasks.apps.mining.findings import Place, Subject
from awg_env.tasks.apps.mining.names import Column, Names
from awg_env.tasks.apps.solution import Step, label_of, path_of

_MAX_CARD_CHARS, _CARD_LEVELS, _MAX_ROWS = 400, 4, 4
_PLURAL = re.compile(r"(?!View)(\w+ )?[A-Za-z]+s")


class Page:
    """A place as it shows now. `old` has the ids of what was there before a menu or dialog."""

    def __init__(self, view: PageView, place: Place, names: Names, old: set[str]) -> None:
        self.view, self.place, self.names, self.old = view, place, names, old
        self.parent = {id(c): n for n in view.nodes for c in n.children if isinstance(c, Node)}
        self.in_forms: set[str] = set()
        self.rank = len(place.steps) * 0.4
        """What its distance from the home page adds to the rank of a lead."""

    def around(self, node: Node) -> Iterator[Node]:
        while outer := self.parent.get(id(node)):
            yield (node := outer)

    @cached_property
    def headings(self) -> dict[str, list[str]]:
        """For each element, the headings before it that hold no data, nearest first."""
        seen: list[str] = []
        found = {}
        for node in self.view.nodes:
            if node.tag in (*HEADINGS, "legend"):
                name = self.names.named_by(node.text) if self.names.is_made_up(node.text) else ""
                text = re.sub(r"\(\d+\)|#\d+", "", node.text.replace(name, ""))
                text = undecorated(text.strip(' "“”>-'))
                if is_plain(text) and not self.names.is_made_up(text):
                    seen = [text, *seen[:3]]
            if node.id:
                found[node.id] = seen
        return found

    def href(self, element: Element) -> str | None:
        """The path that it leads to. It is empty if there is none, and None if it leads away."""
        url, here = urlsplit(element.attrs.get("href", "")), urlsplit(self.view.url)
        is_anchor = url[:4] == here[:4] and "#" in element.attrs["href"]
        if url.scheme in ("", "javascript") or is_anchor:
            return ""
        return path_of(url.geturl()) if url.netloc == here.netloc else None

    def _names_at(self, element: Element) -> tuple[str, list[str]]:
        """Its label as a pattern, in which `{}` is a name, and the names of its row."""
        label = label_of(element)
        names, href = self.names, self.href(element) or ""
        if name := names.named_by(label) or names.numbered_by(label, href):
            return re.sub(r"^.+(?={})|(?<={}).+$", "*", label.replace(name, "{}", 1)), [name]
        near: list[str] = []
        for group in islice(self.around(element.node), _CARD_LEVELS):
            if len(group.text) > _MAX_CARD_CHARS or group.tag == "table":
                break
            texts = (c for node in group.walk() if node.tag != "option" for c in node.children)
            near += [names.named_by(text) for text in texts if isinstance(text, str)]
            if group.tag == "tr":
                break
        return re.sub(r"\d+", "*", label), list(filter(None, dict.fromkeys(near)))

    @cached_property
    def subjects(self) -> dict[str, tuple[Step, Subject]]:
        """For each element that is one row's among several, the step that picks a row's."""
        alike: dict[tuple[str, ...], list[tuple[Element, list[str]]]] = defaultdict(list)
        for element in self.view.enabled:
            href, (pattern, names) = self.href(element), self._names_at(element)
            if names and href is not None and not holds_text(element):
                shape = self.names.shape(href).replace("~", "*")
                alike[pattern, element.kind, shape].append((element, names))
        found: dict[str, tuple[Step, Subject]] = {}
        for (pattern, kind, _), members in alike.items():
            if subject := self._subject_of(members, pattern):
                name = subject.placeholder
                beside = "" if "{}" in pattern else name
                step = Step(click=pattern.replace("{}", name), kind=kind, beside=beside)
                found |= {element.id: (step, subject) for element, _ in members}
        return found

    def _subject_of(self, members: list[tuple[Element, list[str]]], label: str) -> Subject | None:
        """The column that best tells some like elements apart, and their rows."""
        rows: dict[Column, dict[str, Any]] = defaultdict(dict)
        linked: Counter[Column] = Counter()
        for element, names in members:
            href = unquote(self.href(element) or "")
            tokens = {*re.split("[/?&=-]", href), *re.findall(r"^/[a-z]+(\d+)$", href)}
            # Of each column, the name that stands nearest counts.
            nearest = {c: name for name in reversed(names) for c in self.names.rows[name]}
            for column, name in nearest.items():
                keys = self._under_subjects(column[0], self.names.rows[name][column])
                if len(keys) == 1:
                    rows[column][name] = keys[0]
                    linked[column] += str(keys[0]) in tokens or name in tokens
        if not rows:
            return None

        def merit(column: Column) -> tuple[int, ...]:
            noun = words.noun_for(column[0], self._phrases(members[0][0]))
            return linked[column], len(rows[column]), column[1] in words.NAME_COLUMNS, len(noun)

        table, named_by = best = max(rows, key=merit)
        keys = list(rows[best].values())
        ours = [key for name, key in self.names.nouns if name == table and key in keys]
        in_table = any(group.tag == "tr" for group in self.around(members[0][0].node))
        if len(keys) < 2 and not (in_table or ("{}" in label and (ours or linked[best]))):
            return None
        # A link with a number that is not the row's key is about some other row.
        if not linked[best] and re.search(r"[/=]\d+\b", self.href(members[0][0]) or ""):
            return None
        # It was chosen on the way here.
        if any(table == s.table and keys == s.keys[:1] for s in self.place.subjects):
            return None
        phrases = self._phrases(members[0][0])
        noun = self.names.nouns[table, ours[0]] if ours else words.noun_for(table, phrases)
        noun = noun or self._noun_by_plural(table, phrases)
        role = words.identifier(noun) or "row"
        while role in (subject.role for subject in self.place.subjects):
            role = f"other_{role}"
        keys = ours if len(ours) > 1 else ours + [key for key in keys if key not in ours]
        keys, at = keys[:_MAX_ROWS], len(self.place.steps)
        return Subject(role=role, noun=noun, table=table, column=named_by, keys=keys, chosen_at=at)

    def _noun_by_plural(self, table: str, phrases: list[str]) -> str:
        """A table with a key of several columns may hold several kinds of thing."""
        is_mixed = len(self.names.schema[table].key) > 1
        plurals = filter(_PLURAL.fullmatch, phrases[:2])
        fitting = (phrase for phrase in plurals if is_mixed or words.alike(table, phrase))
        return words.singular(next(fitting, table.split("_")[-1]).lower())

    def _under_subjects(self, table: str, keys: list[Any]) -> list[Any]:
        """Of several rows with one name, those that belong to the rows on the way here."""
        rows = self.names.tables[table].rows
        for subject in self.place.subjects if keys[1:] else ():
            links = [c for c in rows[keys[0]] if self.names.target_of(table, c) == subject.table]
            keys = [k for k in keys if any(rows[k][c] == subject.keys[0] for c in links)] or keys
        return keys

    def _phrases(self, element: Element) -> list[str]:
        labels = [step.label for step in reversed(self.place.steps) if is_plain(step.label)]
        return labels[:1] + self.headings[element.id] + labels[1:]

    def context(self, element: Element) -> list[str]:
        nouns = [subject.noun for subject in self.place.subjects[-1:]]
        return [*nouns, *filter(words.acts, [self.place.opener]), *self.headings[element.id][:1]]

    def step_for(self, element: Element) -> Step | None:
        """None unless its label says which element it is."""
        label = label_of(element)
        is_row = label in self.names.rows and re.search(r"[/=]\d+\b", self.href(element) or "")
        if not is_plain(label) or self.names.is_made_up(label) or is_row:
            return None
        step = Step(click=re.sub(r"\d+", "*", label), kind=element.kind)
        rivals = step.matches(self.view)
        hrefs = {self.href(rival) or "" for rival in rivals}
        if len(hrefs) > len(set(map(self.names.shape, hrefs))) or len(rivals) > 3:
            return None
        first, href = step.find(self.view), self.href(element)
        if first and (first.id == element.id or (href and href == self.href(first))):
            return step
        nth = next((n for n, rival in enumerate(rivals, start=1) if rival.id == element.id), 0)
        return step.model_copy(update={"nth": nth}) if nth else None


def holds_text(element: Element) -> bool:
    return element.kind in ("field", "search", "dropdown", "range", "picker")


def is_plain(label: str, limit: int = 50) -> bool:
    """Whether a text can stand in a step or a goal."""
    return 0 < len(label) <= limit and not re.search(r'[{}*"\\]', label)
