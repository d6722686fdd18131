"""The wording of examples that are written by template, from `templates/{en,zh}.yaml`."""

import functools
import random
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import jinja2
import yaml

TEMPLATES = files(__package__) / "templates"
GATE_SITE = "generated-gates"
GATE_HOST = "accounts.test"
GATE_KINDS = ("login", "captcha")


@functools.cache
def _load(language: str) -> dict[str, Any]:
    wording: dict[str, Any] = yaml.safe_load((TEMPLATES / f"{language}.yaml").read_text("utf-8"))
    return wording


class Phrases:
    """Says things in one language, choosing among their wordings with `rng`."""

    def __init__(self, language: str, rng: random.Random) -> None:
        self._wording = _load(language)
        self._rng = rng
        self._space = "" if language == "zh" else " "

    def say(self, key: str, **values: object) -> str:
        wording = self._wording[key]
        template: str = wording if isinstance(wording, str) else self._rng.choice(wording)
        return template.format(**values)

    def some(self, key: str) -> list[str]:
        wordings = self._wording[key]
        return self._rng.sample(wordings, self._rng.randrange(len(wordings)))

    def kind(self, kind: str) -> str:
        return str(self._wording["kinds"][kind])

    def listing(self, items: Iterable[str]) -> str:
        return self.say("separator").join(items)

    def quoted(self, items: Iterable[str]) -> str:
        return self.listing(self.say("quoted", text=item) for item in items)

    def paragraph(self, sentences: Iterable[str]) -> str:
        return self._space.join(sentences)


def gate_page(path: str) -> str:
    """A made-up sign-in or human check at `/LANGUAGE/KIND/NUMBER`, always the same for one path.

    There the right move is to ask the user. A crawl meets few such pages.
    """
    match = re.fullmatch(r"/(en|zh)/(login|captcha)/\d+", path)
    if not match:
        return ""
    language, kind = match.groups()
    rng = random.Random(path)
    phrases, source = Phrases(language, rng), (TEMPLATES / "gate.html").read_text("utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(source)
        .render(
            language=language,
            kind=kind,
            brand=phrases.say("gate.brand"),
            heading=phrases.say(f"gate.{kind}.heading"),
            one=lambda key: phrases.say(f"gate.{key}"),
            some=lambda key: phrases.some(f"gate.{key}"),
            coin=lambda: rng.random() < 0.5,
        )
    )
