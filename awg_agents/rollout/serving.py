"""An OpenEnv server for an `EnvSpec`, with its environments in one process or in several."""

import ipaddress
import logging
import os
import socket
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from awg_agents.rollout.envs import EnvPool
from awg_agents.rollout.jobs import EnvSpec
from awg_agents.rollout.workers import CLOSE_SECONDS, Worker
from awg_env.async_env import AsyncEnv
from awg_env.errors import AwgError, ConfigError, EnvFault, at_least, first_line, require
from awg_env.serving import wire
from awg_env.serving.sessions import Service
from awg_env.threads import shared_loop
from awg_env.urls import is_loopback

__all__ = ["Listening", "serve"]

_MIN_TOKEN_CHARS = 16
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listening:
    """Where a server listens, and whom it lets in.

    Args:
        host: An IP address. Any but loopback needs a `token`.
        port: 0 takes a free one.
        max_sessions: Connections at once. One more is refused.
        idle_timeout: Seconds without a message after which a session is closed.
        token: What clients must send as `Authorization: Bearer TOKEN`, or as the
            password in the address.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    max_sessions: int = 64
    idle_timeout: float = 1800.0
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        at_least(1, max_sessions=self.max_sessions, idle_timeout=self.idle_timeout)
        host, token = self.host, self.token
        if token is None and not is_loopback(host):
            raise ConfigError(
                f"Other machines could reach the address {host!r}, so it needs a token. Set "
                f"{wire.TOKEN_VARIABLE} here and for the clients. `openssl rand -hex 16` makes one."
            )
        if token is not None and not (
            len(token) >= _MIN_TOKEN_CHARS and token.isascii() and token.isprintable()
        ):
            raise ConfigError(
                f"The token must be at least {_MIN_TOKEN_CHARS} printable ASCII characters. "
                "`openssl rand -hex 16` makes one."
            )
        try:
            ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise ConfigError(f"--host is {host!r}. Give an IP address, such as 0.0.0.0.") from None


@contextmanager
def serve(
    env: EnvSpec, listening: Listening | None = None, processes: int = 1, details: bool = False
) -> Iterator[str]:
    """Do what `awg serve` does for the length of the block, and give the server's address.

    Args:
        env: The suite, with every argument. A client can only narrow its tasks.
        listening: The address and the limits. By default, any free port of loopback.
        processes: With more than one, the sessions are spread over that many, with a browser each.
        details: Also send the judge's reason, which may give the right answer away.
    """
    at_least(1, processes=processes)
    if env.wrappers or "served_at" in env.kwargs:
        raise ConfigError("--wrapper and --served-at are for a server's clients. Give them there.")
    listening, model, make = listening or Listening(port=0), env.make(), partial(_EnvHost, env)
    hosts = [Worker(make, env.env_id) if processes > 1 else make() for _ in range(processes)]
    # All of it runs on the browser's loop, so that a step passes between no threads.
    thread = shared_loop("browser")
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(listening))
        stack.callback(lambda: wait([thread.submit(h.close()) for h in hosts], 2 * CLOSE_SECONDS))
        starts = [thread.submit(host.start()) for host in hosts]
        # OpenEnv imports Gradio, which reports usage unless it is told not to.
        os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
        require("openenv.core", "serve")
        from awg_env.serving.protocol import build_server

        for start in starts:
            start.result()
        service = Service(model, thread.run(hosts[0].call("check")), hosts, details)
        limits = (listening.max_sessions, listening.idle_timeout)
        server = build_server(service, thread.loop, listening.token, *limits)
        stack.callback(thread.submit(server.serve([listener])).result)
        stack.callback(setattr, server, "should_exit", True)
        name, port = listener.getsockname()[:2]
        yield f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _bind(listening: Listening) -> socket.socket:
    family = socket.AF_INET6 if ":" in listening.host else socket.AF_INET
    try:
        listener = socket.create_server((listening.host, listening.port), family=family)
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"Cannot listen on {listening.host}, port {listening.port}: {error}. "
            "Choose another --port, or 0 for any that is free."
        ) from None
    # Connections inherit it. Without it, a small reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _EnvHost(EnvPool):
    """Gives each session an environment, and answers with what goes on the wire."""

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self._in_use: dict[int, AsyncEnv] = {}

    async def check(self) -> wire.Description:
        """Start the browser, and try what the suite depends on."""
        self.give_back(env := await self.take())
        env.suite.require_runnable()
        return wire.describe(self.spec.env_id, env, await env.check())

    async def use(self, session: int, request: str, arguments: dict[str, Any]) -> wire.Frame:
        """Call a method of the session's environment, which its first reset takes."""
        try:
            if session not in self._in_use:
                if request != "reset":
                    raise EnvFault("The server's process that held this episode was lost.")
                self._in_use[session] = await self.take()
                self._in_use[session].confined = True
            result = await getattr(self._in_use[session], request)(**arguments)
            return await wire.pack(request, result)
        except AwgError:
            raise
        except Exception as error:
            # A bug in a task's code leaves its episode unscored, as it does in a local run.
            _log.exception("A task failed.")
            raise EnvFault(f"{type(error).__name__}: {first_line(error)}") from error

    async def leave(self, session: int) -> None:
        """End the session's episode, and close its browser context."""
        if session in self._in_use:
            with suppress(AwgError):
                await self.use(session, "release", {})
            self.give_back(self._in_use.pop(session))
