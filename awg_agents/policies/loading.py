"""From a policy's name on the command line to the policy."""

from __future__ import annotations

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial, update_wrapper
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from awg_agents.models import trained_on
from awg_agents.policies.base import FROM_ENV, Policy, PolicyOptions, declared
from awg_agents.prompt import PromptRecord
from awg_env.actions.arguments import well_formed
from awg_env.errors import AwgError, ConfigError, unknown_name
from awg_env.names import load_object
from awg_env.urls import without_credentials

ENTRY_POINT_GROUP = "awg_gym.policies"
_NOT_THE_USERS = (str(Path(__file__).parents[1]), "<frozen")
_SECRET = re.compile(
    r"secret|passw|passphrase|credential|cookie|authorization|apikey"
    r"|(?<![a-z])(?:key|token|auth|pwd)(?![a-z])"
)
_URL = re.compile(r"\w+://\S+")
# These describe the environment or are applied by the rollout, so they suit every policy.
_FOR_ANY = (*FROM_ENV, "suite", "rules", "send_screenshots", "arguments")
_EVERY_OPTION = tuple(field.name for field in fields(PolicyOptions))
# Each built-in kind: how it is written, what builds it from that name and the options, and the
# further options that it honours. Most need an extra, so they are imported only when named.
_KINDS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "random": ("random", "random:random_policy", ()),
    "solver": ("solver", "solvers:solver_policy", ()),
    "hf": ("hf:MODEL", "language:language_policy", _EVERY_OPTION),
    "openai": ("openai:MODEL", "language:language_policy", _EVERY_OPTION),
    "anthropic": ("anthropic:MODEL", "language:language_policy", _EVERY_OPTION),
    "sb3": ("sb3:PATH", "sb3:sb3_policy", ("device",)),
}


def load_policy(spec: str, options: PolicyOptions | None = None) -> Policy:
    """Build the policy that `spec` names.

    `spec` is `random`, `solver`, `hf:MODEL`, `openai:MODEL`, `anthropic:MODEL`, `sb3:PATH`,
    `package.module:name`, `path/to/file.py:name`, or the name of an entry point in the group
    `awg_gym.policies`.
    """
    return resolve_policy(spec, options or PolicyOptions())


def resolve_policy(
    policy: Policy | str, options: PolicyOptions, used: Iterable[str] = ()
) -> Policy:
    """A policy from its name, or as it is. An option that it would ignore is an error.

    `used` names the options that the caller applies itself.
    """
    name = policy_name(policy)
    built_in = _KINDS.get(name.partition(":")[0])
    held = None if isinstance(policy, str) else declared(policy).options
    held = held.self_contained() if isinstance(held, PolicyOptions) else PolicyOptions()
    honoured = {*_FOR_ANY, *used, *(built_in[2] if built_in else ())}
    takes_arguments = isinstance(policy, str) and not built_in
    if options.arguments and not takes_arguments and options.arguments != held.arguments:
        raise ConfigError(
            f"--policy-arg is for a class or a function of your own, given by name, not for {name}."
        )
    for field in fields(options):
        value, in_force = getattr(options, field.name), (field.default, getattr(held, field.name))
        if field.name not in honoured and value is not False and value not in in_force:
            raise ConfigError(
                f"The policy {name} has no use for {field.name} "
                f"(--{field.name.replace('_', '-')}). Leave it out, or name a language model: "
                "hf:MODEL or openai:MODEL."
            )
    return _build(name, options) if isinstance(policy, str) else policy


def _build(spec: str, options: PolicyOptions) -> Policy:
    kind, _, argument = spec.partition(":")
    if kind in _KINDS:
        form, factory, _ = _KINDS[kind]
        if argument and ":" not in form:
            raise ConfigError(f"Write {form!r}, not {spec!r}. That policy takes no argument.")
        policy: Policy = load_object(f"awg_agents.policies.{factory}")(spec, options)
        return policy
    installed = entry_points(group=ENTRY_POINT_GROUP)
    forms = [*(form for form, _, _ in _KINDS.values()), "package.module:name"]
    if ":" not in spec and spec not in installed.names:
        raise unknown_name("policy", spec, [*forms, *sorted(installed.names)])
    try:
        found = load_object(spec) if ":" in spec else installed[spec].load()
        own: Policy = _with_arguments(found, options.arguments or {}, spec)
    except AwgError as error:
        if isinstance(error.__context__, ModuleNotFoundError) and type(error) is ConfigError:
            raise ConfigError(f"{error} A policy is one of: {', '.join(forms)}.") from None
        raise
    except Exception as error:
        raise ConfigError(f"Could not load policy {spec!r}: {explain(error)}") from error
    if not callable(own):
        raise ConfigError(
            f"Policy {spec!r} is a {type(own).__name__}, which cannot be called. "
            "Name a function from an observation to an action, or a class with __call__."
        )
    return own


def env_defaults(policy: Policy | str, options: PolicyOptions | None = None) -> dict[str, Any]:
    """The environment's arguments that a checkpoint was trained under. No weights are loaded."""
    options = (options or PolicyOptions()).self_contained()
    if isinstance(options.prompt, PromptRecord) and options.prompt.is_stored:
        record: PromptRecord | None = options.prompt
    elif isinstance(policy, str):
        record = trained_on(policy, options.base_url)
    else:
        record = declared(policy).fine_tuned_with
    return record.env_arguments() if record else {}


def describe_policy(policy: Policy, options: PolicyOptions | None = None) -> dict[str, Any]:
    """What the policy says of itself, for the run record. It may ask its server to find out.

    `options` are those that it was loaded with, after `PolicyOptions.in_env`.
    """
    policy = declared(policy)
    applied = dict(policy.applied_options())
    if options and options.arguments:
        applied["arguments"] = without_secrets(options.arguments)
    if options and options.send_screenshots is not None:
        applied["send_screenshots"] = bool(options.send_screenshots and policy.sees_screenshots)
    return {"scripted": bool(policy.scripted), "options": applied, "details": policy.describe()}


def policy_name(policy: Policy | str) -> str:
    """The policy's spec, or else where it is defined."""
    if isinstance(policy, str):
        return policy.strip()
    named: Any = policy if hasattr(policy, "__qualname__") else type(policy)
    return f"{named.__module__}:{named.__qualname__}"


def explain(error: BaseException) -> str:
    """One line on an error in a user's code: its type, its message and where it was raised."""
    text = well_formed(f"{type(error).__name__}: {error}".removesuffix(": ")[:2000])
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_NOT_THE_USERS)
    ]
    return f"{text} ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else text


def _with_arguments(found: Callable[..., Any], arguments: Mapping[str, Any], name: str) -> Any:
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
