"""Reading a call's arguments, more leniently than Python would, into the fields of an action."""

import json
import re
import sys
from bisect import bisect_left
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from awg_env.actions.definitions import Action
from awg_env.errors import ActionError

_CLOSING_QUOTES = {"'": "'", '"': '"', "‘": "’‘", "’": "’", "“": "”“", "”": "”"}
_KEYWORD = re.compile(r"([A-Za-z_]\w*)\s*=\s*")
_BARE = re.compile(r"[^,，()（）\[\]\n]+")
_SPACE = re.compile(r"\s*")
# A quote closes its string only where an argument could end, so 'it's' reads whole.
_ARGUMENT_END = r"""\s*(?:[)）\]]|[,，]\s*(?:['"‘“)）\[]|\w+\s*=|[\w.+-]+\s*[,，)）\]]))"""
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)", re.DOTALL)
_SIMPLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_MAX_PIXELS = 100_000
_ALIASES = {"id": "element_id", "element": "element_id"}
_SYNONYMS = {"back": "backward", "backwards": "backward", "forwards": "forward"}

NATIVE_CALL = (
    r"""(?:(?:to=|<\|tool_call_begin\|>)functions\.|<function=|invoke name="|\[TOOL_CALLS\]"""
    r"|<tool_call>\s{0,9}(?=\w{1,40}\s{0,9}(?:<arg_key>|</tool_call>|\Z)))"
    r"(?P<tool>\w{1,40}?)(?=commentary|json|[^\w(]|\Z)"
)
"""Up to the tool's name, as gpt-oss, Kimi, Qwen, Llama, DeepSeek, Mistral and GLM write a call."""
_PARAMETER = re.compile(
    r"""["> \n]*(?:<parameter=(\w+)>\n?|<arg_key>(\w+)</arg_key>\s*<arg_value>"""
    r"""|<[^<>]{0,12}parameter name="(\w+)"[^<>]{0,40}>)"""
)
_END_OF_VALUE = re.compile(
    r"\n?(?:</parameter>|(?=<parameter=|</function>))|</arg_value>|</[^<>]{1,12}parameter>"
)
_END_OF_CALL = re.compile(r"""["> \n]*(?=</|\Z)""")
_BEFORE_JSON = re.compile(r"[^{]{0,80}(?=\{)")


@dataclass(frozen=True)
class Value:
    """One argument. A list is its items, joined by commas."""

    text: str
    quoted: bool

    @staticmethod
    def from_json(value: object) -> "Value":
        """The argument that a value in a JSON tool call stands for."""
        items = value if isinstance(value, list) else [value]
        texts = (item if isinstance(item, str) else json.dumps(item) for item in items)
        return Value(well_formed(", ".join(texts)), quoted=isinstance(value, str | list))


@dataclass(frozen=True)
class Arguments:
    """A call's arguments, not yet checked against any action."""

    positional: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    quoted: bool


class ArgumentReader:
    """Reads any number of argument lists from one text, in time linear in its length.

    A reply may open thousands of calls that all run to its end and fail there. So the closing
    quotes are found once, a place that led to a failure is not read again, and strings are copied
    only when their call is complete.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._closers: dict[str, list[int]] = {}
        self._dead_ends: dict[tuple[int, str], str] = {}
        self._trail: list[tuple[int, str]] = []

    def read(self, start: int) -> tuple[Arguments, int]:
        """Read from just after an opening parenthesis; also return where the call ends."""
        text, found = self._text, []
        self._trail = []
        position = _skip_space(text, start)
        try:
            while not text.startswith((")", "）"), position):
                keyword = _KEYWORD.match(text, position)
                value, position = self._value(keyword.end() if keyword else position)
                found.append((keyword, value))
                position = self._separator(position, ")）")
        except ActionError as error:
            self._dead_ends |= dict.fromkeys(self._trail, str(error))
            raise
        arguments = Arguments()
        for keyword, value in found:
            if keyword:
                arguments.keywords[keyword[1].lower()] = self._copy(value)
            else:
                arguments.positional.append(self._copy(value))
        return arguments, position + 1

    def _separator(self, position: int, closers: str) -> int:
        if problem := self._dead_ends.get((position, closers)):
            raise ActionError(problem)
        self._trail.append((position, closers))
        position = _skip_space(self._text, position)
        if self._text.startswith((",", "，"), position):
            return _skip_space(self._text, position + 1)
        if not self._text.startswith(tuple(closers), position):
            raise ActionError("The call is not closed, or a comma is missing.")
        return position

    def _value(self, position: int) -> tuple[_Span | list[_Span], int]:
        if not self._text.startswith("[", position):
            return self._scalar(position)
        items = []
        position = _skip_space(self._text, position + 1)
        while not self._text.startswith("]", position):
            item, position = self._scalar(position)
            items.append(item)
            position = self._separator(position, "]")
        return items, position + 1

    def _scalar(self, start: int) -> tuple[_Span, int]:
        quote = self._text[start : start + 1]
        if quote not in _CLOSING_QUOTES:
            if not (bare := _BARE.match(self._text, start)):
                raise ActionError("An argument is missing, or is not a plain value.")
            return _Span(start, bare.end(), quoted=False), bare.end()
        width = 3 if self._text.startswith(quote * 3, start) else 1
        closers = self._closing_quotes(f"[{_CLOSING_QUOTES[quote]}]{{{width}}}")
        index = bisect_left(closers, start + width)
        if index == len(closers):
            raise ActionError("A string or the call is not closed.")
        return _Span(start + width, closers[index], quoted=True), closers[index] + width

    def _closing_quotes(self, quotes: str) -> list[int]:
        if quotes not in self._closers:
            matches = re.finditer(rf"\\.|({quotes})(?={_ARGUMENT_END})", self._text, re.DOTALL)
            self._closers[quotes] = [match.start() for match in matches if match[1]]
        return self._closers[quotes]

    def _copy(self, value: _Span | list[_Span]) -> Value:
        if isinstance(value, list):
            return Value(", ".join(self._copy(item).text for item in value), quoted=True)
        text = self._text[value.start : value.end]
        text = _ESCAPE.sub(_unescape, text) if value.quoted else text.strip()
        return Value(well_formed(text), value.quoted)


def well_formed(text: str) -> str:
    """Join surrogate pairs, as JSON writes an emoji. A lone one could not be stored or typed."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _skip_space(text: str, position: int) -> int:
    return match.end() if (match := _SPACE.match(text, position)) else position


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) > 1 and int(code[1:], 16) <= sys.maxunicode:
        return chr(int(code[1:], 16))
    return _SIMPLE_ESCAPES.get(code, match[0])


def native_arguments(text: str, position: int) -> tuple[dict[str, str] | None, int]:
    """The marked arguments that follow a `NATIVE_CALL`, and their end. With None, JSON is next."""
    arguments = {}
    while (name := _PARAMETER.match(text, position)) and (
        end := _END_OF_VALUE.search(text, name.end())
    ):
        key = name[1] or name[2] or name[3]
        arguments[key], position = text[name.end() : end.start()], end.end()
    if _END_OF_CALL.match(text, position):
        return arguments, position
    if not (name or arguments) and (gap := _BEFORE_JSON.match(text, position)):
        return None, gap.end()
    raise ActionError("The tool call is not closed.")


def parameter_names(kind: type[Action]) -> list[str]:
    """Every name by which an argument of the action may be given."""
    names = [field.name for field in fields(kind)]
    return names + [alias for alias, name in _ALIASES.items() if name in names]


def bind(kind: type[Action], arguments: Arguments) -> Action:
    """The action with these arguments, or an `ActionError` that says which one is wrong."""
    parameters = {field.name: field for field in fields(kind)}
    if len(arguments.positional) > len(parameters):
        raise ActionError(f"Too many arguments for {kind.name}.")
    given = dict(zip(parameters, arguments.positional, strict=False))
    for name, value in arguments.keywords.items():
        name = _ALIASES.get(name, name)
        if name not in parameters or name in given:
            raise ActionError(f"Unexpected argument {name[:40]!r}.")
        given[name] = value
    for name, parameter in parameters.items():
        if name not in given and parameter.default is MISSING:
            raise ActionError(f"The argument {name} is missing.")
    return kind(**{name: _convert(parameters[name], value) for name, value in given.items()})


def _convert(field: Field[Any], value: Value) -> object:
    word = value.text.strip().lower()
    if field.name == "element_id":
        if not re.fullmatch(r"[a-z]{1,3}", word := word.strip("[]")):
            raise ActionError(f"{value.text[:40]!r} is not an id: copy the letters in [brackets].")
        return word.upper()
    if get_origin(field.type) is Literal:
        if (word := _SYNONYMS.get(word, word)) not in get_args(field.type):
            raise ActionError(f"{value.text[:40]!r} is not a valid {field.name}.")
        return word
    if field.type is bool:
        if word not in ("true", "false", "1", "0"):
            raise ActionError(f"{field.name} must be True or False.")
        return word in ("true", "1")
    if field.type in (int, float):
        if not re.fullmatch(r"[-+]?\d{1,6}(\.\d{0,20})?", word) or abs(float(word)) > _MAX_PIXELS:
            raise ActionError(f"{field.name} must be a number, at most {_MAX_PIXELS:,}.")
        if float(word).is_integer():
            return int(float(word))
        if field.type is int:
            raise ActionError(f"{field.name} must be a whole number.")
        return float(word)
    if not value.quoted and field.default is None and word in ("none", "null"):
        return None
    if not value.quoted and not re.fullmatch(r"[-+]?[\d.]+", word):
        raise ActionError(f"Put quotes around {field.name}.")
    return value.text
