"""Reading a call's arguments, more leniently than Python would, into the fields of an action."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, Field, fields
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


class _Bare(str):
    """An argument that was written without quotes."""


class BrokenCall(ActionError):
    """A call that cannot be read, with the `position` up to which it was tried."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


def read_arguments(text: str, position: int) -> tuple[list[Any], dict[str, Any], int]:
    """The positional and named arguments after an opening parenthesis, and where the call ends."""
    positional, named = [], {}
    position = _skip_space(text, position)
    while not text.startswith((")", "）"), position):
        if keyword := _KEYWORD.match(text, position):
            named[keyword[1]], position = _value(text, keyword.end())
        else:
            value, position = _value(text, position)
            positional.append(value)
        position = _separator(text, position, ")）")
    return positional, named, position + 1


def _separator(text: str, position: int, closers: str) -> int:
    position = _skip_space(text, position)
    if text.startswith((",", "，"), position):
        return _skip_space(text, position + 1)
    if not text.startswith(tuple(closers), position):
        raise BrokenCall("The call is not closed, or a comma is missing.", position)
    return position


def _value(text: str, position: int) -> tuple[str | list[str], int]:
    if not text.startswith("[", position):
        return _scalar(text, position)
    items, position = [], _skip_space(text, position + 1)
    while not text.startswith("]", position):
        item, position = _scalar(text, position)
        items.append(item)
        position = _separator(text, position, "]")
    return items, position + 1


def _scalar(text: str, start: int) -> tuple[str, int]:
    if (quote := text[start : start + 1]) not in _CLOSING_QUOTES:
        if not (bare := _BARE.match(text, start)):
            raise BrokenCall("An argument is missing, or is not a plain value.", start)
        return _Bare(bare[0].strip()), bare.end()
    width = 3 if text.startswith(quote * 3, start) else 1
    closing = rf"[{_CLOSING_QUOTES[quote]}]{{{width}}}(?={_ARGUMENT_END})"
    content = re.compile(rf"((?:\\.|(?!{closing})[^\\])*+){closing}", re.DOTALL)
    if not (string := content.match(text, start + width)):
        raise BrokenCall("A string or the call is not closed.", len(text))
    return _ESCAPE.sub(_unescape, string[1]), string.end()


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


def bind(kind: type[Action], positional: Sequence[Any], named: Mapping[str, Any]) -> Action:
    """The action with these arguments, or an `ActionError` that says which one is wrong."""
    parameters = {field.name: field for field in fields(kind)}
    if len(positional) > len(parameters):
        raise ActionError(f"Too many arguments for {kind.name}.")
    given = dict(zip(parameters, positional, strict=False))
    for name, value in named.items():
        name = _ALIASES.get(name.lower(), name.lower())
        if name not in parameters or name in given:
            raise ActionError(f"Unexpected argument {name[:40]!r}.")
        given[name] = value
    for name, parameter in parameters.items():
        if name not in given and parameter.default is MISSING:
            raise ActionError(f"The argument {name} is missing.")
    return kind(**{name: _convert(parameters[name], value) for name, value in given.items()})


def _convert(field: Field[Any], value: Any) -> object:
    """`value` is as JSON or `read_arguments` gives it. A list is its items, joined by commas."""
    items = value if isinstance(value, list) else [value]
    text = well_formed(", ".join(v if isinstance(v, str) else json.dumps(v) for v in items))
    word, quoted = text.strip().lower(), type(value) in (str, list)
    if field.name == "element_id":
        if not re.fullmatch(r"[a-z]{1,3}", word := word.strip("[]")):
            raise ActionError(f"{text[:40]!r} is not an id: copy the letters in [brackets].")
        return word.upper()
    if get_origin(field.type) is Literal:
        if (word := _SYNONYMS.get(word, word)) not in get_args(field.type):
            raise ActionError(f"{text[:40]!r} is not a valid {field.name}.")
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
    if not quoted and field.default is None and word in ("none", "null"):
        return None
    if not quoted and not re.fullmatch(r"[-+]?[\d.]+", word):
        raise ActionError(f"Put quotes around {field.name}.")
    return text
