"""From a policy's name on the command line to the policy."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial, reduce, update_wrapper
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from awg_agents.policies.base import Policy, PolicyOptions
from awg_env.actions.arguments import well_formed
from awg_env.errors import AwgError, ConfigError, unknown_name
from awg_env.urls import without_credentials

ENTRY_POINT_GROUP = "awg_gym.policies"
_NOT_THE_USERS = (str(Path(__file__).parents[1]), "<frozen")

# Named, not imported: most of them need an extra.
_FACTORIES = {
    "random": "awg_agents.policies.random:random_policy",
    "solver": "awg_agents.policies.solvers:solver_policy",
    "hf": "awg_agents.policies.language:hf_policy",
    "openai": "awg_agents.policies.language:openai_policy",
    "sb3": "awg_agents.policies.sb3:sb3_policy",
}
# These describe the environment or are applied by the rollout, so they suit every policy.
_FOR_ANY = ("action_set", "rules", "memory", "scope", "draw_ids", "send_screenshots")
_OF_MODELS = tuple(field.name for field in fields(PolicyOptions) if field.name != "arguments")
# `load_model` refuses those that suit only the other kind of language model.
_HONOURED = {"hf": _OF_MODELS, "openai": _OF_MODELS, "sb3": ("device",)}


def load_policy(spec: str, options: PolicyOptions | None = None) -> Policy:
    """Build the policy that `spec` names.

    `spec` is `random`, `solver`, `hf:MODEL`, `openai:MODEL`, `sb3:PATH`, `package.module:name`,
    `path/to/file.py:name`, or the name of an entry point in the group `awg_gym.policies`.
    """
    return resolve_policy(spec, options or PolicyOptions())


def resolve_policy(
    policy: Policy | str, options: PolicyOptions, used: Iterable[str] = ()
) -> Policy:
    """A policy from its name, or as it is. An option that it would ignore is an error.

    `used` names the options that the caller applies itself.
    """
    name = policy_name(policy)
    kind, held = name.partition(":")[0], getattr(policy, "options", None)
    held = held.self_contained() if isinstance(held, PolicyOptions) else held
    honoured = {*_FOR_ANY, "arguments", *used, *_HONOURED.get(kind, ())}
    takes_arguments = isinstance(policy, str) and kind not in _FACTORIES
    if (
        not takes_arguments
        and options.arguments
        and options.arguments != getattr(held, "arguments", None)
    ):
        raise ConfigError(
            f"--policy-arg is for a class or a function of your own, given by name, not for {name}."
        )
    for field in fields(options):
        in_force = (field.default, getattr(held, field.name, field.default))
        if field.name not in honoured and getattr(options, field.name) not in in_force:
            raise ConfigError(
                f"The policy {name} has no use for {field.name} "
                f"(--{field.name.replace('_', '-')}). Leave it out, or name a language model: "
                "hf:MODEL or openai:MODEL."
            )
    return _build(name, options) if isinstance(policy, str) else policy


def _build(spec: str, options: PolicyOptions) -> Policy:
    kind, _, argument = spec.partition(":")
    if kind in _FACTORIES:
        factory = pkgutil.resolve_name(_FACTORIES[kind])
        policy: Policy = factory(argument, options)
        return policy
    if ":" in spec:
        return _load(spec, lambda: find_named(spec), options.arguments or {})
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if spec in installed.names:
        return _load(spec, installed[spec].load, options.arguments or {})
    forms = ["random", "solver", "hf:MODEL", "openai:MODEL", "sb3:PATH", "package.module:name"]
    raise unknown_name("policy", spec, [*forms, *sorted(installed.names)])


def describe_policy(policy: Policy, options: PolicyOptions | None = None) -> dict[str, Any]:
    """What the policy says of itself, for the run record. It may ask its server to find out.

    `options` are those that it was loaded with, after `PolicyOptions.in_env`.
    """
    applied = dict(getattr(policy, "applied_options", dict)())
    if options and options.arguments:
        applied["arguments"] = without_secrets(options.arguments)
    if options and options.send_screenshots is not None:
        sees = getattr(policy, "sees_screenshots", not is_built_in(policy_name(policy)))
        applied["send_screenshots"] = bool(options.send_screenshots and sees)
    return {
        "scripted": bool(getattr(policy, "scripted", False)),
        "options": applied,
        "details": describe() if callable(describe := getattr(policy, "describe", None)) else {},
    }


def policy_name(policy: Policy | str) -> str:
    """The policy's spec, or else where it is defined."""
    if isinstance(policy, str):
        return policy.strip()
    named: Any = policy if hasattr(policy, "__qualname__") else type(policy)
    return f"{named.__module__}:{named.__qualname__}"


def is_built_in(name: str) -> bool:
    """Whether the policy of that `policy_name` is part of this package."""
    return name.partition(":")[0] in _FACTORIES or name.startswith("awg_agents.")


def search_folder(folder: Path) -> None:
    """Let modules be imported from `folder`. A console script, unlike `python -m`, adds none."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _load(spec: str, find: Callable[[], Any], arguments: Mapping[str, Any]) -> Policy:
    try:
        policy: Policy = with_arguments(find(), arguments, spec)
    except AwgError:
        raise
    except Exception as error:
        raise ConfigError(f"Could not load policy {spec!r}: {explain(error)}") from error
    if not callable(policy):
        raise ConfigError(
            f"Policy {spec!r} is a {type(policy).__name__}, which cannot be called. "
            "Name a function from an observation to an action, or a class with __call__."
        )
    return policy


def find_named(spec: str) -> Any:
    """What `package.module:name` or `path/to/file.py:name` names."""
    module_name, colon, name = spec.rpartition(":")
    if not colon:
        raise ConfigError(f"Write {spec!r} as package.module:name or file.py:name.")
    folder, file = Path.cwd(), None
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        if not file.is_file():
            raise ConfigError(f"The file {module_name} does not exist.")
        folder, module_name = file.parent, file.stem
    search_folder(folder)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise ConfigError(
            f"No module named {module_name!r} is installed or lies in {folder}. "
            "For a model, write hf:MODEL, openai:MODEL or sb3:PATH."
        ) from None
    if file and Path(module.__file__ or "").resolve() != file:
        raise ConfigError(f"Python already has a module {module_name!r}. Rename {file.name}.")
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        callables = [key for key, value in vars(module).items() if callable(value)]
        raise unknown_name(f"name in {module.__file__ or module_name}", name, callables) from None


def explain(error: BaseException) -> str:
    """One line on an error in a user's code: its type, its message and where it was raised."""
    text = well_formed(f"{type(error).__name__}: {error}".removesuffix(": ")[:2000])
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_NOT_THE_USERS)
    ]
    return f"{text} ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else text


_SECRET = re.compile(
    r"secret|passw|passphrase|credential|cookie|authorization|apikey"
    r"|(?<![a-z])(?:key|token|auth|pwd)(?![a-z])"
)
_URL = re.compile(r"\w+://\S+")


def with_arguments(found: Callable[..., Any], arguments: Mapping[str, Any], name: str) -> Any:
    """A class is instantiated with the arguments. Anything else gets them with each observation."""
    if not arguments:
        return found() if isinstance(found, type) else found
    signature = inspect.signature(found)
    parameters = list(signature.parameters.values())[0 if isinstance(found, type) else 1 :]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        names = [parameter.name for parameter in parameters]
        if not names:
            raise ConfigError(f"The policy {name} takes no arguments. Leave out --policy-arg.")
        if unknown := [given for given in arguments if given not in names]:
            raise unknown_name(f"argument of {name}", unknown[0], names)
    if isinstance(found, type):
        return found(**arguments)
    if hasattr(found, "for_episode"):
        raise ConfigError(f"{name} is built already, so it takes no --policy-arg. Name its class.")
    signature.bind(None, **arguments)
    return update_wrapper(partial(found, **arguments), found)


def without_secrets(value: Any) -> Any:
    """Arguments for a record. A name like `api_key` hides its value, and a URL loses its query."""
    if isinstance(value, Mapping):
        return {k: "***" if _names_secret(str(k)) else without_secrets(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(item) for item in value]
    if isinstance(value, str):
        return _URL.sub(lambda url: without_credentials(url[0]).partition("?")[0], value)
    return value


def _names_secret(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return bool(_SECRET.search(words))
