"""Sessions as OpenEnv environments, the web application that serves them, and its guard."""

import asyncio
import base64
import hmac
import secrets
from collections.abc import Awaitable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openenv.core.containers.runtime import LocalDockerProvider
from openenv.core.env_server import interfaces, mcp_types, types
from openenv.core.env_server.http_server import HTTPEnvServer
from pydantic import Field
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from awg_env.actions import action_help
from awg_env.browser.runtime import detach
from awg_env.errors import AwgError, EnvFault, unknown_name
from awg_env.registration import suite_name
from awg_env.serving import wire
from awg_env.serving.sessions import ClientSession, Service
from awg_env.urls import is_loopback

_SPLITS = ("train", "test", "all")
_next_message: ContextVar[Receive] = ContextVar("next_message")
"""Reads from the client that is being answered. OpenEnv itself reads nothing during a reset."""


class WebObservation(types.Observation):
    """The task and the page. An action takes an id in capital letters, or a screenshot's point."""

    task: str = ""
    html: str = ""
    position: str = ""
    history: str = ""
    tabs: str = ""
    url: str = ""
    error: str = ""
    screenshot: str | None = Field(
        None, description="A PNG file in base64.", exclude_if=lambda value: value is None
    )
    # Trainers show a model the whole observation. So `info`, which may tell a task's progress,
    # is sent only beside it.
    metadata: dict[str, Any] = Field(default_factory=dict, exclude=True)


def _action_type(action_set: str) -> type[types.Action]:
    """Trainers show a model this schema, and take plain text for its one required field."""

    class WebAction(types.Action):
        action: str = Field(description=f"One of these calls:\n{action_help(action_set)}")

    return WebAction


class WebEnvironment(interfaces.Environment):
    """OpenEnv makes one for each connection, and one for each plain HTTP request."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, service: Service, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__()
        self._service, self._loop = service, loop
        self._session = ClientSession(service)
        self._episode_id: str | None = None

    async def reset_async(
        self, seed: Any = None, episode_id: Any = None, **options: Any
    ) -> WebObservation:
        self._episode_id = None if episode_id is None else str(episode_id)
        return await _observation(self._session.reset(seed, options, _next_message.get()))

    async def step_async(self, action: Any, **unused: Any) -> WebObservation:
        if request := action.metadata.get("request"):
            return await _observation(self._session.answer(request))
        seen = await _observation(self._session.step(action.action))
        # Trainers read a missing reward as 0, which would blame the agent.
        if seen.reward is None and not action.metadata.get("null_reward"):
            raise wire.pack_error(EnvFault(f"The episode is unscored. {seen.metadata['detail']}"))
        return seen

    def reset(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError("OpenEnv's server calls reset_async.")

    def step(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError("OpenEnv's server calls step_async.")

    @property
    def state(self) -> types.State:
        info = self._session.last["metadata"] if self._session.last else {}
        return types.State(
            episode_id=self._episode_id,
            step_count=self._session.steps,
            task=info.get("task_id"),
            seed=info.get("seed"),
            suite_digest=self._service.digest,
        )

    def close(self) -> None:
        # This is called on the loop as well as off it, so it must not wait.
        self._loop.call_soon_threadsafe(lambda: detach(self._session.close()))

    def get_metadata(self) -> types.EnvironmentMetadata:
        env_id = self._service.description.env_id
        about = f"The web tasks of {env_id}, in Chromium. {self._service.description.agent_rules}"
        return types.EnvironmentMetadata(name=_name(env_id), description=about.strip())

    def list_splits(self) -> list[str]:
        return [split for split in _SPLITS if self.list_tasks(split)]

    def list_tasks(self, split: str) -> list[dict[str, str]]:
        """Each is a set of arguments for `reset`. One that only seeds divide is in every split."""
        if split not in _SPLITS:
            raise unknown_name("split", split, _SPLITS)
        tasks = self._service.description.tasks.items()
        return [{"task": name} for name, task in tasks if split in ("all", task.split or split)]

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def get_task(self, split: str, index: int) -> dict[str, str]:
        return self.list_tasks(split)[index]

    def get_task_range(
        self, split: str, start: int | None = None, stop: int | None = None
    ) -> list[dict[str, str]]:
        return self.list_tasks(split)[start:stop]


def build_server(
    service: Service,
    loop: asyncio.AbstractEventLoop,
    token: str | None,
    max_sessions: int,
    idle_seconds: float,
) -> uvicorn.Server:
    """OpenEnv's routes and /suite, behind a `Guard`, to be run on `loop`."""
    description = service.description
    # OpenEnv's own `create_app` would let variables switch on its web interface or turn off
    # resets. FastAPI's documentation pages load scripts from a CDN.
    app = FastAPI(title=description.env_id, version="1.0.0", docs_url=None, redoc_url=None)

    @app.get("/suite")
    async def suite() -> wire.Description:
        return description

    # It comes before OpenEnv's route, which opens sessions that no connection would ever close.
    @app.post("/mcp", include_in_schema=False)
    async def no_tools() -> Any:
        code, text = mcp_types.JsonRpcErrorCode.METHOD_NOT_FOUND, "For MCP, run `awg mcp`."
        return mcp_types.JsonRpcResponse.error_response(code, text).model_dump()

    @app.exception_handler(AwgError)
    async def refused(request: Request, error: AwgError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    server = HTTPEnvServer(
        partial(WebEnvironment, service, loop),
        _action_type(description.settings["action_set"]),
        WebObservation,
        max_concurrent_envs=max_sessions,
        env_name=_name(description.env_id),
    )
    server.register_routes(app)
    config = uvicorn.Config(
        Guard(app, token, idle_seconds),
        lifespan="off",
        log_level="warning",
        proxy_headers=False,
        ws_max_size=wire.MAX_MESSAGE_BYTES,
        # Compressing a page would take longer than sending it.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


class Guard:
    """ASGI middleware that turns strangers away, and hangs up on a client that has gone quiet.

    Args:
        app: The application behind it.
        token: If set, every request but that for /health must bear it.
        idle_seconds: How long a session may go without a message.
    """

    def __init__(self, app: ASGIApp, token: str | None, idle_seconds: float) -> None:
        self._app, self._token, self._idle_seconds = app, token, idle_seconds
        self._one_at_a_time = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope):
            status, detail = refusal
            return await JSONResponse({"detail": detail}, status)(scope, receive, send)
        _next_message.set(receive)
        if scope["path"] == "/reset":
            # It opens an environment for one request, which OpenEnv does not count as a session.
            async with self._one_at_a_time:
                return await self._app(scope, receive, send)

        async def receive_in_time() -> Message:
            try:
                async with asyncio.timeout(self._idle_seconds):
                    return await receive()
            except TimeoutError:
                return {"type": f"{scope['type']}.disconnect", "code": 1001}

        return await self._app(scope, receive_in_time, send)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        if self._token is None:
            # Any page can make a browser call a loopback address, even under its own host name.
            host = headers.get("host", "")
            name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            own_page = headers.get("origin", f"http://{host}") == f"http://{host}"
            if not (is_loopback(name) and own_page):
                return 403, "Without a token, only programs on this machine may use the server."
        elif scope["path"] != "/health":
            scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
            if scheme == b"Basic":  # A client that takes only an address has it in there.
                with suppress(ValueError):
                    given = base64.b64decode(given).partition(b":")[2]
            if not hmac.compare_digest(given, self._token.encode()):
                return 401, "The token is missing or wrong."
        if "transfer-encoding" in headers:
            return 411, "Give a Content-Length."
        if int(headers.get("content-length", 0)) > wire.MAX_MESSAGE_BYTES:
            return 413, f"A request may have {wire.MAX_MESSAGE_BYTES:,} bytes at most."
        return None


class DockerProvider(LocalDockerProvider):
    """For OpenEnv's `from_docker_image`, whose client can be given nothing but an address."""

    def start_container(
        self, image: str, port: int | None = None, env_vars: Any = None, **options: Any
    ) -> str:
        """Start the image with a new token, and give an address that holds it."""
        variables = {**(env_vars or {}), wire.TOKEN_VARIABLE: (token := secrets.token_hex(16))}
        url: str = super().start_container(image, port, variables, **options)
        return url.replace("://", f"://awg:{token}@", 1)


async def _observation(work: Awaitable[wire.Frame]) -> WebObservation:
    try:
        frame = await work
    except Exception as error:
        raise wire.pack_error(error) from error
    return WebObservation(
        **frame["observation"],
        reward=frame["reward"],
        done=frame["done"],
        metadata=frame["metadata"],
    )


def _name(env_id: str) -> str:
    return suite_name(env_id).rpartition(":")[2].replace("/", "-")
