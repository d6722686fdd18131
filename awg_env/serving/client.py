"""A served suite as an environment of this process.

It speaks OpenEnv's messages over `websockets` itself. OpenEnv's own client takes seconds to import
in every worker, and after a broken connection goes on in a new session without saying so.
"""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pydantic import SecretStr
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from awg_env.actions import Action
from awg_env.actions.arguments import well_formed
from awg_env.actions.parsing import MAX_REPLY_CHARS
from awg_env.async_env import AsyncEnv
from awg_env.env import WebEnv
from awg_env.episode import StepResult
from awg_env.errors import ConfigError, EnvFault, first_line, unknown_name
from awg_env.files import parse_json, validate
from awg_env.names import select_tasks
from awg_env.observation.fields import Info, Observation
from awg_env.serving import wire
from awg_env.settings import Settings
from awg_env.snapshot import Snapshot
from awg_env.tasks.base import Split, Suite, Task, TaskRequest, require_trainable
from awg_env.urls import is_loopback, origin_of, without_credentials

_CONNECT_SECONDS = 30
_SILENCE_SECONDS = 60


class RemoteEnv(AsyncEnv):
    """An `AsyncEnv` whose episodes are played by `awg serve`. It connects at the first reset.

    Args:
        url: The address that the server printed.
        env_id: If given, the server must serve this.
        token: By default, the variable AWG_SERVER_TOKEN.
        task: Narrows the server's tasks.
        **arguments: `render_mode`. Any other must be what the server was started with.
    """

    def __init__(
        self,
        url: str,
        env_id: str | None = None,
        token: SecretStr | None = None,
        task: object = None,
        **arguments: Any,
    ) -> None:
        if isinstance(token, str):  # A run's arguments are stored, and sent to its workers.
            raise ConfigError(f"Give the server's token in the variable {wire.TOKEN_VARIABLE}.")
        self._url = _checked(url)
        self._direct = is_loopback(httpx.URL(self._url).host)
        secret = token.get_secret_value() if token else os.environ.get(wire.TOKEN_VARIABLE, "")
        if not (secret := secret.strip()).isascii() or not secret.isprintable():
            raise ConfigError("The server's token has only printable ASCII characters.")
        self._headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        self.description = self._describe()
        served = self.description.env_id
        if env_id and env_id.rpartition(":")[2] != served.rpartition(":")[2]:
            raise ConfigError(f"{self._url} serves {served}, not {env_id}.")
        self._has_chosen = task is not None
        given = {name: value for name, value in arguments.items() if value is not None}
        self._adopt(RemoteSuite(self.description, task), _served_settings(self.description, given))

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._socket: ClientConnection | None = None
        self._last: wire.Frame | None = None

    async def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """See `AsyncEnv.reset`. It waits while another session holds the task's sites."""
        data = dict(options or {})
        stored = data.get("snapshot")
        snapshot = None if stored is None else validate(Snapshot, stored, "The snapshot")
        # Drawn here, so that the draws are a local environment's even on a new connection.
        request = self._draws.request(seed, data, snapshot)
        if seed is None and data.get("task") is None and not (snapshot or self._has_chosen):
            require_trainable(self.suite, [request.task_id])  # As the server does.
        data |= {"seed": request.seed, "task": request.task_id, "restore": request.restore}
        if "replica" in data:
            data["replica"] = request.replica
        observation, *_, info = wire.unpack(await self._in_turn(self._begin(data)))
        return observation, info

    async def observe(self) -> tuple[Observation, Info]:
        """See `AsyncEnv.observe`."""
        observation, *_, info = wire.unpack(await self._in_turn(self._ask_for("observe")))
        return observation, info

    async def render(self) -> NDArray[np.uint8]:
        """See `AsyncEnv.render`."""
        frame = await self._in_turn(self._ask_for("render"))
        return wire.unpack_image(frame["metadata"]["render"])

    async def storage_state(self, path: str | Path | None = None) -> dict[str, Any]:
        """Always refused."""
        raise ConfigError("A server keeps its cookies to itself, since they hold its logins.")

    async def _check(self) -> str:
        await self._connect()
        return self.description.browser

    async def _snapshot(self) -> dict[str, Any]:
        return dict((await self._ask_for("snapshot"))["metadata"]["snapshot"])

    async def _begin(self, data: dict[str, Any]) -> wire.Frame:
        was_open = self._socket is not None
        try:
            await self._connect()
            frame: wire.Frame = await self._send("reset", **data)
        except EnvFault:
            self._last = None
            # A connection that closed while it was idle is no fault of this episode.
            if was_open and self._socket is None:
                return await self._begin(data)
            raise
        self._last = frame
        return frame

    async def _step(self, action: str | Action) -> StepResult:
        if self._last is None or self._last["done"]:
            raise ResetNeeded("No episode is under way. Call reset() to start one.")
        # A reply that is too long costs the step, as it does locally, and must fit in a message.
        reply = well_formed(str(action)[: MAX_REPLY_CHARS + 1])
        try:
            self._last = await self._send("step", action=reply, metadata={"null_reward": True})
        except EnvFault as fault:
            self._last = wire.fault_after(self._last, str(fault))
        return wire.unpack(self._last)

    async def _ask_for(self, request: str) -> wire.Frame:
        if self._last is None:
            raise ResetNeeded("No episode has started. Call reset() first.")
        frame: wire.Frame = await self._send("step", action="", metadata={"request": request})
        return frame

    async def _release(self) -> None:
        socket, self._socket, self._last = self._socket, None, None
        if socket:
            with suppress(ConnectionClosed):
                await socket.send('{"type": "close"}')
                await socket.recv()  # The server hangs up once the place is free.
            await socket.close()

    _close = _release

    async def _connect(self) -> None:
        if self._socket:
            return
        try:
            self._socket = await connect(
                f"ws{self._url.removeprefix('http')}/ws",
                additional_headers=self._headers,
                proxy=None if self._direct else True,
                compression=None,
                max_size=None,
                open_timeout=_CONNECT_SECONDS,
                ping_timeout=_SILENCE_SECONDS,
            )
        except InvalidStatus as error:
            raise self._refused(error.response.status_code) from None
        except (OSError, WebSocketException) as error:
            raise EnvFault(f"Cannot reach {self._url}: {first_line(error)}") from error
        try:
            if (await self._send("state"))["suite_digest"] != self.description.digest():
                raise ConfigError(
                    f"{self._url} was started again with other tasks or settings. Start it as it "
                    "was, or make the environment anew."
                )
        except Exception:
            await self._release()
            raise

    async def _send(self, kind: str, /, **data: Any) -> Any:
        try:
            text = json.dumps({"type": kind, "data": data} if data else {"type": kind})
        except (TypeError, ValueError, RecursionError) as error:
            raise ConfigError(f"Only plain JSON can go to a server: {error}.") from None
        if len(text) > wire.MAX_MESSAGE_BYTES:
            raise ConfigError(f"A server takes {wire.MAX_MESSAGE_BYTES:,} bytes at most at once.")
        if (socket := self._socket) is None:
            raise EnvFault(f"The connection to {self._url} was lost.")
        try:
            with suppress(ConnectionClosed):  # A full server has said why before it hung up.
                await socket.send(text)
            reply = json.loads(await socket.recv())
        except BaseException as error:
            # After Ctrl-C too, or the next call would be given this one's reply.
            self._socket = None
            socket.transport.abort()
            if isinstance(error, ConnectionClosed):
                raise EnvFault(f"The connection to {self._url} was lost.") from error
            raise
        if reply["type"] == "error":
            raise wire.unpack_error(reply["data"])
        return reply["data"]

    def _describe(self) -> wire.Description:
        try:
            response = httpx.get(
                f"{self._url}/suite",
                headers=self._headers,
                timeout=_CONNECT_SECONDS,
                trust_env=not self._direct,
                # Plain HTTP has no use for the certificates, which are slow to load.
                verify=self._url.startswith("https"),
            )
        except httpx.HTTPError as error:
            raise ConfigError(
                f"Cannot reach {self._url}: {first_line(error)}. Is `awg serve` running there?"
            ) from None
        if not response.is_success:
            raise self._refused(response.status_code)
        where = f"{self._url}/suite"
        return validate(wire.Description, parse_json(response.text, where), where)

    def _refused(self, status: int) -> Exception:
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            return ConfigError(
                f"{self._url} needs its token. Set {wire.TOKEN_VARIABLE} to the server's."
            )
        kind = EnvFault if status >= httpx.codes.INTERNAL_SERVER_ERROR else ConfigError
        return kind(f"{self._url} answered {status}. Give the address that `awg serve` printed.")


class RemoteWebEnv(WebEnv):
    """What `awg_env.connect` gives. It takes the arguments of `RemoteEnv`."""

    metadata = {**WebEnv.metadata, "render_modes": ["rgb_array", "ansi"]}  # noqa: RUF012

    def __init__(self, url: str, **arguments: Any) -> None:
        super().__init__(RemoteEnv(url, **arguments))


class RemoteSuite(Suite):
    """Answers what planning and recording a run ask. Only the server can make a task.

    Args:
        description: What the server says of itself.
        task: Narrows the server's tasks: ids, splits, groups such as a site, or "all".
    """

    def __init__(self, description: wire.Description, task: object = None) -> None:
        self._about = description
        groups: dict[str, list[str]] = {}
        for task_id, facts in description.tasks.items():
            for name in filter(None, ("all", facts.split, *facts.groups)):
                groups.setdefault(name, []).append(task_id)
        groups |= {task_id: [task_id] for task_id in description.tasks}
        self.task_ids = select_tasks("all" if task is None else task, groups, "task of this server")
        self.max_steps = description.settings["max_steps"]
        self.viewport = tuple(description.settings["viewport"])
        self.default_settings = {
            name: description.settings[name] for name in description.suite_defaults
        }
        self.replicas, self.can_restore = description.replicas, description.can_restore
        self.repeatable, self.auto_restore = description.repeatable, description.auto_restore
        drawable = set(description.drawable)
        self._drawable = [name for name in self.task_ids if name in drawable] or self.task_ids

    def task(self, request: TaskRequest) -> Task:
        raise ConfigError("The tasks of a served suite run on its server. Call reset().")

    def split_of(self, task_id: str) -> Split | None:
        return self._facts(task_id).split

    def groups(self, task_id: str) -> tuple[str, ...]:
        return self._facts(task_id).groups

    def locks(self, task_id: str) -> tuple[str, ...]:
        return self._facts(task_id).locks

    def changes(self, task_id: str) -> bool:
        return self._facts(task_id).changes

    def training_tasks(self) -> Sequence[str]:
        return [name for name in self._about.training_tasks if name in self.task_ids]

    def drawable(self) -> Sequence[str]:
        return self._drawable

    def agent_rules(self) -> str:
        return self._about.agent_rules

    def warnings(self) -> list[str]:
        return list(self._about.warnings)

    def describe(self) -> dict[str, Any]:
        return dict(self._about.suite)

    def _facts(self, task_id: str) -> wire.TaskFacts:
        if task_id not in self._about.tasks:
            raise unknown_name("task of this server", task_id, self._about.tasks)
        return self._about.tasks[task_id]


def _served_settings(description: wire.Description, arguments: Mapping[str, Any]) -> Settings:
    """The server's settings. A client may repeat them, and has only `render_mode` to choose."""
    served = validate(Settings, description.settings, "The server's settings")
    for name, value in arguments.items():
        if name in description.settings:
            asked = validate(Settings, description.settings | {name: value}, "Arguments")
            same, there = asked == served, f"The server has {name}={description.settings[name]!r}. "
        elif name == "render_mode":
            if value not in ("rgb_array", "ansi"):
                raise unknown_name("render_mode of a served suite", value, ("rgb_array", "ansi"))
            continue
        else:
            same, there = name in description.suite and description.suite[name] == value, ""
        if not same:
            raise ConfigError(
                f"A client cannot set {name}. {there}Leave it out, or give it to `awg serve`."
            )
    files = tuple(map(Path, description.files))  # Only their names are known here.
    return served.model_copy(update={"files": files, "render_mode": arguments.get("render_mode")})


def _checked(url: object) -> str:
    text = str(url).strip().rstrip("/")
    if (shown := without_credentials(text)) != text:
        raise ConfigError(f"Give the address as {shown}, and the token in {wire.TOKEN_VARIABLE}.")
    if origin_of(text) is None:
        raise ConfigError(f"The server's address is {text!r}. Write it as http://HOST:PORT.")
    scheme, separator, rest = text.partition("://")
    return scheme.lower() + separator + rest
