"""Environment ids. Registering imports nothing: a suite is loaded when it is first made."""

import inspect
import re
from typing import TYPE_CHECKING, Any, cast

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from awg_env.errors import require, unknown_name
from awg_env.names import load_object

if TYPE_CHECKING:
    from awg_env.async_env import AsyncEnv
    from awg_env.tasks import Suite

_ENTRY_POINT = "awg_env.env:WebEnv"
_SERVED_ENTRY_POINT = "awg_env.serving.client:RemoteWebEnv"
_BUILT_IN_ID = re.compile(r"(?:awg_env[\w.]*:)?AutoWeb-(\w+)-v(\d+)")


def register_suite(env_id: str, suite: "str | type[Suite]", **defaults: Any) -> None:
    """Give a `Suite` class, or its "module:Name", an id for `gym.make` and `make_async`.

    Args:
        env_id: Such as "Sums-v0".
        suite: The class. Named as text, it is imported only when an environment is first made.
        **defaults: Arguments of the environment or the suite, which the caller's own replace.
    """
    gym.register(
        env_id,
        entry_point=_ENTRY_POINT,
        # Gymnasium's passive checker crashes at the next step if the first reset has raised.
        disable_env_checker=True,
        vector_entry_point="awg_env.env:WebVectorEnv",
        kwargs={"suite": suite, **defaults},
    )


def make_async(env_id: str, **arguments: Any) -> "AsyncEnv":
    """Like `gym.make`, with `reset` and `step` to be awaited. "module:Id" imports the module.

    With `served_at=URL`, the episodes are played by `awg serve` there, and nothing is imported.
    """
    if (url := arguments.pop("served_at", None)) is not None:
        require("websockets", "client")
        from awg_env.serving.client import RemoteEnv

        return RemoteEnv(url, env_id, **arguments)
    from awg_env.async_env import build_env

    arguments = _registered(env_id) | arguments
    return build_env(arguments.pop("suite"), arguments)


def connect(url: str, *, token: str | None = None, **arguments: Any) -> gym.Env[Any, Any]:
    """The suite that `awg serve` serves at `url`, as a Gymnasium environment.

    Args:
        url: Such as "http://127.0.0.1:8000".
        token: The server's, if it has one. By default, the variable AWG_SERVER_TOKEN.
        **arguments: `task` narrows the server's tasks, and `render_mode` is as in `gym.make`.
            Any other must be what the server was started with.
    """
    require("websockets", "client")
    from pydantic import SecretStr

    # Gymnasium keeps the arguments in `env.spec`, and prints them in some of its errors.
    secret = None if token is None else SecretStr(token)
    spec = EnvSpec("AutoWeb-Served-v0", _SERVED_ENTRY_POINT, disable_env_checker=True)
    return gym.make(spec, url=url, token=secret, **arguments)


def suite_name(env_id: str) -> str:
    """A built-in id's short name, such as `miniwob` or `sandbox-v1`. Any other id is its own."""
    match = _BUILT_IN_ID.fullmatch(env_id)
    return f"{match[1].lower()}-v{match[2]}".removesuffix("-v0") if match else env_id


def suite_ids() -> dict[str, str]:
    """The id of every registered suite, by short name."""
    ours = (key for key, spec in gym.registry.items() if spec.entry_point == _ENTRY_POINT)
    return {suite_name(env_id): env_id for env_id in ours}


def find_suite(name: str) -> str:
    """The id for what a user typed: a short name, an id, or "package.module:Id".

    A short name with no version, and no first version, stands for the latest.
    """
    ids = suite_ids()
    ids = {re.sub(r"-v\d+$", "", short): ids[short] for short in ids if short != ids[short]} | ids
    if ":" in name or name in ids.values():
        return name
    if name.lower() not in ids:
        raise unknown_name("suite", name, [*ids, "package.module:Id"])
    return ids[name.lower()]


def suite_class(env_id: str) -> "type[Suite]":
    """The class that an id stands for."""
    suite = _registered(env_id)["suite"]
    return cast("type[Suite]", load_object(suite) if isinstance(suite, str) else suite)


def suite_parameters(env_id: str) -> list[str]:
    """The names of the arguments that a suite's constructor takes."""
    return list(inspect.signature(suite_class(env_id)).parameters)


def _registered(env_id: str) -> dict[str, Any]:
    module, _, name = env_id.rpartition(":")
    if module:
        load_object(f"{module}:")
    if name not in (ids := suite_ids().values()):
        raise unknown_name("environment", name, ids)
    return gym.registry[name].kwargs
