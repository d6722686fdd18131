"""Sessions as OpenEnv environments, and the web application that serves them."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from typing import Any, NoReturn

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openenv.core.env_server import interfaces, mcp_types, types
from openenv.core.env_server.http_server import HTTPEnvServer
from pydantic import Field

from awg_env.actions import action_help
from awg_env.browser.runtime import detach
from awg_env.errors import AwgError, unknown_name
from awg_env.registration import suite_name
from awg_env.serving import wire
from awg_env.serving.access import next_message
from awg_env.serving.sessions import ClientSession, Service

_SPLITS = ("train", "test", "all")


class WebObservation(types.Observation):
    """The task and the page. Actions name an element by its id, which is in capital letters."""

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
        return await _observation(self._session.reset(seed, options, next_message.get()))

    async def step_async(self, action: Any, **unused: Any) -> WebObservation:
        if request := action.metadata.get("request"):
            return await _observation(self._session.answer(request))
        return await _observation(self._session.step(action.action))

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


def build_app(service: Service, max_sessions: int) -> FastAPI:
    """OpenEnv's routes, and /suite. Call it on the loop that will run the application."""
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
        partial(WebEnvironment, service, asyncio.get_running_loop()),
        _action_type(description.settings["action_set"]),
        WebObservation,
        max_concurrent_envs=max_sessions,
        env_name=_name(description.env_id),
    )
    server.register_routes(app)
    return app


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
