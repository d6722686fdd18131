"""One task in WebArena's file format, validated."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from awg_env.errors import unknown_name
from awg_env.tasks.base import Split

AND = " |AND| "
OR = " |OR| "
LAST = "last"
LAST_URL = "__last_url__"
NOT_ACHIEVABLE = "N/A"
RESERVED_NAMES = ("shopping", "shopping_admin", "reddit", "gitlab", "map", "wikipedia", "homepage")
"""The format's own placeholders, which count wherever they stand in a task."""

_PLACEHOLDER = re.compile(r"__([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)__")
_TYPO_LIKENESS = 0.75
_SITE_NAME = re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*")
_STATE_FILE = re.compile(r"(?:.*[/\\])?([a-z0-9_.]+)_state\.json", re.IGNORECASE)
_MAX_CALL_CHARS = 2000
# Each helper's parameters as a task file writes them. The misspelling is the task file's.
_HELPERS = {
    "reddit_get_post_url": ["'url'"],
    "shopping_get_latest_order_url": [],
    "shopping_get_sku_latest_review_author": ["'sku'"],
    "shopping_get_sku_latest_review_rating": ["'sku'"],
    "gitlab_get_project_memeber_role": ["__page__", "'account'"],
}


def parse_call(text: str) -> list[str] | None:
    """A `func:` string's helper and text arguments, or None for another string. Nothing is run."""
    if not text.startswith("func:"):
        return None
    try:
        call = ast.parse(text.removeprefix("func:").strip()[:_MAX_CALL_CHARS], mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        call = None
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        raise ValueError("is not a call such as func:shopping_get_latest_order_url()")
    if (name := call.func.id) not in _HELPERS:
        raise unknown_name("helper", name, _HELPERS)
    texts = [a.value for a in call.args if isinstance(a, ast.Constant) and isinstance(a.value, str)]
    given = iter(map(repr, texts))
    expected = [each if each == "__page__" else next(given, None) for each in _HELPERS[name]]
    if call.keywords or list(map(ast.unparse, call.args)) != expected:
        raise ValueError(f"write it as func:{name}({', '.join(_HELPERS[name])})")
    return [name, *texts]


def _number_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _site_name(name: str) -> str:
    name = name.strip().lower()
    if not _SITE_NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a site name such as 'shopping_admin'")
    return name


def _require_urls(urls: Iterable[str]) -> None:
    for url in urls:
        if not (_PLACEHOLDER.match(url) or url.lower().startswith(("http://", "https://"))):
            raise ValueError(f"{url!r} must start with a placeholder such as __GITLAB__, or http")


class _WithNotes(BaseModel):
    """An object in which authors keep notes of their own. Those are ignored, but no typo is."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_key(cls, data: Any) -> Any:
        if isinstance(data, dict):
            unset = [name for name in cls.model_fields if data.get(name) in (None, "")]
            for key in (key for key in data if key not in cls.model_fields):
                if near := difflib.get_close_matches(str(key).lower(), unset, 1, _TYPO_LIKENESS):
                    raise ValueError(f"unknown key {key!r}, did you mean {near[0]!r}?")
        return data


Texts = Annotated[list[str], Field(min_length=1)]


class References(BaseModel):
    """What an answer, or a part of a page, is compared with."""

    # A mistyped key would otherwise be a check that silently never runs.
    model_config = ConfigDict(frozen=True, extra="forbid")

    exact_match: str | None = None
    must_include: Texts | None = None
    fuzzy_match: Texts | Literal["N/A"] | None = None

    @field_validator("fuzzy_match", mode="before")
    @classmethod
    def _list_or_na(cls, value: object) -> object:
        is_list = isinstance(value, list) and value and all(isinstance(v, str) for v in value)
        if not (is_list or value in (None, NOT_ACHIEVABLE)):
            raise ValueError('must be a list of one or more strings, or "N/A"')
        return value

    @property
    def is_empty(self) -> bool:
        return self.exact_match is None and not self.must_include and not self.fuzzy_match


class Target(BaseModel):
    """One `program_html` check: a page, a part of it, and what that part must hold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    url: str
    locator: str
    prep_actions: list[str] = []
    required_contents: References

    @field_validator("url")
    @classmethod
    def _openable(cls, url: str) -> str:
        if url != LAST and not parse_call(url):
            _require_urls([url])
        return url

    @field_validator("locator")
    @classmethod
    def _runnable(cls, locator: str) -> str:
        # A script's errors count as empty text, so a bare CSS selector would fail every agent.
        if locator.strip() and not parse_call(locator) and "document." not in locator:
            raise ValueError("must be empty, a func: call or a JavaScript expression on `document`")
        return locator

    @field_validator("required_contents")
    @classmethod
    def _can_fail(cls, references: References) -> References:
        if references.is_empty or references.fuzzy_match == NOT_ACHIEVABLE:
            raise ValueError("needs exact_match, must_include or a fuzzy_match list")
        return references


class Checks(_WithNotes):
    """A task's `eval` object."""

    eval_types: list[Literal["string_match", "url_match", "program_html"]] = Field(min_length=1)
    reference_answers: References = References()
    reference_url: str = ""
    program_html: list[Target] = []
    string_note: str = ""
    url_note: Literal["GOLD in PRED"] = "GOLD in PRED"

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "")}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if "string_match" in self.eval_types and self.reference_answers.is_empty:
            raise ValueError("string_match needs reference_answers")
        if "program_html" in self.eval_types and not self.program_html:
            raise ValueError("program_html needs at least one target")
        if "url_match" in self.eval_types and not all(self.reference_url.split(OR)):
            raise ValueError("url_match needs reference_url")
        return self

    @property
    def reads_last_page(self) -> bool:
        """Whether the agent decides, by where it ends, which page is checked."""
        return any(
            LAST_URL in first.url or (first.url == LAST and "func:shopping_" not in first.locator)
            for first in self.program_html[:1]
        )


class TaskSpec(_WithNotes):
    """A task: its goal, sites, first pages, logins and checks."""

    task_id: Annotated[str, BeforeValidator(_number_as_text), Field(min_length=1)]
    intent: str = Field(min_length=1)
    sites: list[Annotated[str, AfterValidator(_site_name)]] = Field(min_length=1)
    start_url: str
    storage_state: str | None = None
    geolocation: None = None
    task_type: Any = None
    """With "navigate", it says that its checks of pages ask for no change."""
    split: Annotated[Split, BeforeValidator(lambda word: str(word).strip().lower())] | None = None
    eval: Checks

    @field_validator("start_url")
    @classmethod
    def _openable(cls, start_url: str) -> str:
        _require_urls(start_url.split(AND))
        return start_url

    @field_validator("storage_state")
    @classmethod
    def _names_logins(cls, path: str | None) -> str | None:
        if path and not _STATE_FILE.fullmatch(path):
            raise ValueError("must be null, or name the logins as in 'gitlab.reddit_state.json'")
        return path

    @property
    def start_urls(self) -> list[str]:
        return self.start_url.split(AND)

    @property
    def logins(self) -> list[str]:
        """The sites that the task is logged in to. The file that it names is never read."""
        match = _STATE_FILE.fullmatch(self.storage_state or "")
        return match[1].lower().split(".") if match else []

    @property
    def needs_judge(self) -> bool:
        answers = [self.eval.reference_answers] if "string_match" in self.eval.eval_types else []
        pages = [target.required_contents for target in self.eval.program_html]
        return any(references.fuzzy_match for references in answers + pages)

    @property
    def uses_shop_api(self) -> bool:
        texts = (text for target in self.eval.program_html for text in (target.url, target.locator))
        return any(call and call[0].startswith("shopping_") for call in map(parse_call, texts))

    @property
    def asks_for_a_change(self) -> bool:
        """Whether it is judged by what pages hold, and by no answer."""
        kinds, navigates = self.eval.eval_types, str(self.task_type).lower() == "navigate"
        return "program_html" in kinds and "string_match" not in kinds and not navigates

    @cached_property
    def needed_sites(self) -> tuple[str, ...]:
        """Every site whose URL must be known: those listed, logged in to or referred to."""
        targets = [target.url for target in self.eval.program_html]
        urls = [*self.start_urls, *self.eval.reference_url.split(OR), *targets]
        opened = [match[1].lower() for url in urls if (match := _PLACEHOLDER.match(url))]
        # Elsewhere than at a URL's start, an unknown `__NAME__` is just text, such as `__FILE__`.
        mentioned = map(str.lower, _PLACEHOLDER.findall(self.model_dump_json()))
        reserved = [name for name in mentioned if name in RESERVED_NAMES]
        called = ["shopping"] if self.uses_shop_api else []
        return tuple(dict.fromkeys([*self.sites, *self.logins, *opened, *called, *reserved]))

    def resolve(self, urls: Mapping[str, str]) -> Self:
        """This task with each `__NAME__` replaced by `urls["name"]`."""
        return self.model_validate(_substitute(self.model_dump(exclude_unset=True), urls))


class VerifiedSpec(TaskSpec):
    """A task of WebArena-Verified. Its checks stay with that package's evaluator."""

    eval: Checks = Checks.model_construct(eval_types=[])
    task_type: str

    @property
    def asks_for_a_change(self) -> bool:
        return self.task_type.lower() == "mutate"


def _substitute(value: Any, urls: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: urls.get(match[1].lower(), match[0]), value)
    if isinstance(value, list):
        return [_substitute(item, urls) for item in value]
    if isinstance(value, dict):
        return {key: _substitute(item, urls) for key, item in value.items()}
    return value
