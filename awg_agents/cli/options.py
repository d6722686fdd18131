"""Flags that several commands share. Importing this must not import the browser or a model.

A field of the library's settings is a flag if its annotation names one, as in
`Annotated[str | None, "--ray ADDRESS"]`. Its docstring is the help.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from functools import cache, wraps
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import docstring_parser
import typer

from awg_agents.policies import PolicyOptions
from awg_agents.rollout import EnvSpec
from awg_env.errors import ConfigError
from awg_env.files import parse_json
from awg_env.names import split_names
from awg_env.settings import Settings

_WORDS = {"true": True, "false": False, "null": None, "none": None}
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class EnvFlags:
    """Arguments for any environment. One that is left out keeps the suite's default."""

    settings: dict[str, Any] = field(default_factory=dict)
    """What the flags of `Settings` were given."""
    served_at: Annotated[str | None, "--served-at URL"] = None
    """Play on the `awg serve` at this address."""
    env_args: Annotated[list[str] | None, "--env-arg NAME=VALUE"] = None
    """Any argument of the environment or its suite, such as settle_timeout=10, viewport=1920x1080
    or forced_stops=false. The value is JSON or plain text. Repeatable."""
    wrappers: Annotated[list[str] | None, "--wrapper MODULE:NAME"] = None
    """A Gymnasium wrapper to play through. Repeatable."""
    app: Annotated[list[str] | None, "--app APP"] = None
    """For the suite `app`: a manifest's path, or a bundled application's name. Repeatable."""
    templates: Annotated[list[str] | None, "--templates DIR"] = None
    """A folder of task templates, for each --app. Default: those that come with it."""
    start: Annotated[str | None, "--start home|near"] = None
    """Open an application's home page (the default), or the page on which the work is done."""

    def spec(self, env_id: str, **more: Any) -> EnvSpec:
        """The environment with these flags, and with `more` that a command has flags for."""
        folders = [str(Path(folder).expanduser().absolute()) for folder in listed(self.templates)]
        of_apps = {"app": _one_or_all(listed(self.app)), "templates": _one_or_all(folders)}
        own = {"served_at": self.served_at, "start": self.start}
        flags: dict[str, Any] = {**self.settings, **own, **of_apps, **more}
        given = {name: value for name, value in flags.items() if value is not None}
        for text in self.env_args or ():
            name, value = _assignment(text, "--env-arg", "settle_timeout=10")
            if (name := name.lower()) == "suite":
                raise ConfigError("--env-arg cannot change the suite. Name it in the command.")
            if name in given:
                raise ConfigError(f"{name} is given twice. Keep one of its flags.")
            given[name] = value
        if self.settings.get("draw_ids"):
            given.setdefault("screenshot", True)
        return EnvSpec(env_id, given, tuple(self.wrappers or ()))


@cache
def _flags_of(group: type) -> dict[str, inspect.Parameter]:
    """The fields that name a flag, as typer takes them. A command's own class is in that form."""
    fields, flags = inspect.signature(group, eval_str=True).parameters, {}
    helps = {
        doc.arg_name: doc.description for doc in docstring_parser.parse_from_object(group).params
    }
    for name, parameter in fields.items():
        marks = getattr(parameter.annotation, "__metadata__", ())
        if not (mark := next((mark for mark in marks if isinstance(mark, str)), None)):
            continue
        flag, _, metavar = mark.partition(" ")
        kind = _typed_as(parameter.annotation.__origin__, metavar)
        if get_origin(kind) is Literal:
            kind, metavar = str, "|".join(get_args(kind))
        words = " ".join((helps.get(name) or "").split())
        option = typer.Option(flag, help=words, metavar=metavar or None)
        default = None if group is Settings else parameter.default
        flags[name] = parameter.replace(annotation=Annotated[kind | None, option], default=default)
    return flags or dict(fields)


def _typed_as(kind: Any, metavar: str) -> Any:
    """The type in which a field is typed into a shell. JSON and NAME=VALUE are read afterwards."""
    if metavar in ("JSON", "NAME=VALUE"):
        return str if metavar == "JSON" else list[str]
    return get_args(kind)[0] if NoneType in get_args(kind) else kind


def option(group: type, name: str) -> Any:
    """One of a group's flags, for a command that takes no others of it."""
    return _flags_of(group)[name].annotation.__metadata__[0]


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses of flags, which typer cannot: each field becomes a flag."""
    own = dict(inspect.signature(command, eval_str=True).parameters)
    groups = {
        name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)
    }
    for group in groups.values():
        own |= (_flags_of(Settings) if group is EnvFlags else {}) | _flags_of(group)

    @wraps(command)
    def flattened(**values: Any) -> None:
        built = {name: _built(group, values) for name, group in groups.items()}
        command(**values, **built)

    flags = [flag.replace(kind=flag.KEYWORD_ONLY) for flag in own.values()]
    flattened.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    flattened.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return flattened


def _built(group: type, values: dict[str, Any]) -> Any:
    """The group, from its flags' values, which are taken out of `values`."""
    given = {name: values.pop(name) for name in _flags_of(group)}
    if group is EnvFlags:
        given["settings"] = {name: values.pop(name) for name in _flags_of(Settings)}
    if group is PolicyOptions:
        given["extra_body"] = _json_object(given["extra_body"])
        given["arguments"] = _policy_arguments(given["arguments"] or [])
    return group(**given)


def _json_object(text: str | None) -> dict[str, Any] | None:
    if text is not None and not isinstance(value := parse_json(text, "--extra-body"), dict):
        raise ConfigError("""--extra-body must be a JSON object, such as '{"top_p": 0.9}'.""")
    return None if text is None else dict(value)


def _policy_arguments(texts: list[str]) -> dict[str, Any] | None:
    given: dict[str, Any] = {}
    for name, value in (_assignment(text, "--policy-arg", "depth=3") for text in texts):
        if name in given:
            raise ConfigError(f"--policy-arg {name} is given twice. Keep one.")
        given[name] = value
    return given or None


def _assignment(text: str, flag: str, example: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.replace("-", "_")
    if not (equals and name.isidentifier()):
        # The text is not shown, as it may hold a password.
        raise ConfigError(f"Write each {flag} as NAME=VALUE, such as {example}.")
    if value.lower() in _WORDS:
        return name, _WORDS[value.lower()]
    is_json = value.startswith(("{", "[", '"')) or _NUMBER.fullmatch(value)
    return name, parse_json(value, f"{flag} {name}") if is_json else value


def listed(values: list[str] | None) -> list[str]:
    """The items of a flag that may be repeated, or hold several between commas."""
    items = (item.strip() for value in values or () for item in value.split(","))
    return list(dict.fromkeys(filter(None, items)))


def task_selection(tasks: list[str] | None) -> str | list[str] | None:
    """`--tasks` as a suite's `task` argument."""
    if tasks is None:
        return None
    if not (names := split_names(tasks)):
        raise typer.BadParameter("it names no task", param_hint="--tasks")
    return _one_or_all(names)


def _one_or_all(values: list[str]) -> str | list[str] | None:
    return values[0] if len(values) == 1 else values or None


def judge_setting(judge: str | None, base_url: str | None) -> str | dict[str, str] | None:
    """`--judge` and `--judge-base-url` as WebArena's `judge` argument."""
    if not base_url:
        return judge
    if not (judge and judge.startswith("openai:")):
        raise typer.BadParameter("it needs --judge openai:MODEL", param_hint="--judge-base-url")
    return {"model": judge.removeprefix("openai:"), "base_url": base_url}


PolicyName = Annotated[
    str,
    typer.Option(
        "--policy",
        help="random, solver, hf:MODEL, openai:MODEL, anthropic:MODEL, sb3:PATH, "
        "package.module:name, file.py:name or an entry point's name.",
    ),
]
_OUT = "The run's folder; one with an unfinished run resumes it. Default: under runs/."
Out = Annotated[Path | None, typer.Option("--out", help=_OUT)]
_RETRY = "On resuming, play again what could not be scored."
RetryUnscored = Annotated[bool, typer.Option("--retry-unscored", help=_RETRY)]
