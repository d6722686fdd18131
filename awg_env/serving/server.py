"""Starting and stopping an OpenEnv server."""

import asyncio
import ipaddress
import os
import socket
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from awg_env.async_env import AsyncEnv
from awg_env.browser import run
from awg_env.browser.runtime import detach
from awg_env.errors import ConfigError, at_least, require
from awg_env.serving.sessions import Hosting, Service
from awg_env.serving.wire import MAX_MESSAGE_BYTES, TOKEN_VARIABLE
from awg_env.urls import is_loopback

_MIN_TOKEN_CHARS = 16
_STOP_SECONDS = 2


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
                f"{TOKEN_VARIABLE} here and for the clients. `openssl rand -hex 16` makes one."
            )
        if token is not None and not (
            len(token) >= _MIN_TOKEN_CHARS and token.isascii() and token.isprintable()
        ):
            raise ConfigError(
                f"{TOKEN_VARIABLE} must be at least {_MIN_TOKEN_CHARS} printable ASCII characters. "
                "`openssl rand -hex 16` makes one."
            )
        try:
            ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        except ValueError:
            raise ConfigError(f"--host is {host!r}. Give an IP address, such as 0.0.0.0.") from None


@contextmanager
def serving(
    env: AsyncEnv, hosts: Sequence[Hosting], listening: Listening, details: bool
) -> Iterator[str]:
    """Serve for the length of the block, and give the address. The hosts are closed after it.

    Args:
        env: An environment like those of the hosts.
        hosts: Each session plays in the one that has the fewest.
        listening: The address and the limits.
        details: Whether clients are sent the judge's reason.
    """
    try:
        with _bind(listening) as listener:
            stop = run(_start(env, hosts, listening, listener, details))
            try:
                host, port = listener.getsockname()[:2]
                yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            finally:
                run(stop())
    finally:
        run(_close(hosts))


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


async def _start(
    env: AsyncEnv,
    hosts: Sequence[Hosting],
    listening: Listening,
    listener: socket.socket,
    details: bool,
) -> Callable[[], Coroutine[None, None, None]]:
    """Gives the function that stops the server."""
    # OpenEnv imports Gradio, which reports usage unless it is told not to.
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
    loading = asyncio.to_thread(require, "openenv.core", "serve")
    description, _ = await asyncio.gather(hosts[0].call("check"), loading)
    await asyncio.gather(*(host.call("ping") for host in hosts))

    import uvicorn

    from awg_env.serving.protocol import Guard, build_app

    app = build_app(Service(env, description, hosts, details), listening.max_sessions)
    config = uvicorn.Config(
        Guard(app, listening.token, listening.idle_timeout),
        lifespan="off",
        log_level="warning",
        proxy_headers=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        # Compressing a page would take longer than sending it.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    server = uvicorn.Server(config)
    # It runs on the browser's loop, so that a step passes between no threads.
    running = detach(server.serve([listener]))

    async def stop() -> None:
        server.should_exit = True
        await running

    return stop


async def _close(hosts: Sequence[Hosting]) -> None:
    with suppress(TimeoutError):
        closing = asyncio.gather(*(host.call("close") for host in hosts), return_exceptions=True)
        await asyncio.wait_for(closing, 10 * _STOP_SECONDS)
