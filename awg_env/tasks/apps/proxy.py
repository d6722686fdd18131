"""The browser's way to an episode's own copy, under a host name that is the same for all.

A header names the episode. Any other request is refused, so no page can leave, and nothing that
an old page still sends can reach the next episode.
"""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import urlsplit

from awg_env.tasks.loopback import Handler, server_url

HEADER = "X-Awg-Episode"

_REST_SECONDS = 2
_REPLY_SECONDS = 600
_HOP_BY_HOP = {"connection", "proxy-connection", "keep-alive", "transfer-encoding", "upgrade"}
# Under a held clock, another episode's page may have the same date and so the same tag.
_CONDITIONS = ("if-none-match", "if-modified-since")
_ASSETS = (".css", ".js", ".mjs", ".woff", ".woff2", ".ttf", ".png", ".gif", ".svg", ".ico")

_routes: dict[str, "Route"] = {}


def proxy_url() -> str:
    return server_url(_Forwarder)


class Route:
    """One episode's way to its application's port."""

    def __init__(self, origin: str, port: int) -> None:
        self.origin, self.port = origin, port
        self.key = secrets.token_hex(16)
        self.broken = False
        """Whether the application has refused a connection."""
        self.written = False
        """Whether the episode has sent anything that is meant to change the application."""
        self._serving = 0
        self._idle = threading.Condition()
        _routes[self.key] = self

    @property
    def open(self) -> bool:
        return self.key in _routes

    def close(self) -> bool:
        """Take no more requests. False if one of them is still being served."""
        with self._idle:
            _routes.pop(self.key, None)
            return self._idle.wait_for(lambda: not self._serving, _REST_SECONDS)

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._idle:
            if not self.open:
                raise ConnectionAbortedError
            self._serving += 1
        try:
            yield
        finally:
            with self._idle:
                self._serving -= 1
                self._idle.notify_all()


class _Forwarder(Handler):
    def _forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = _routes.get(self.headers.get(HEADER, ""))
        if route is None or not self.path.startswith(f"{route.origin}/"):
            self.send(HTTPStatus.FORBIDDEN, b"Only the episode's own application can be reached.")
            return
        route.written |= self.command not in ("GET", "HEAD")
        with closing(HTTPConnection("127.0.0.1", route.port, _REPLY_SECONDS)) as application:
            try:
                self._exchange(route, application, body)
            except ConnectionRefusedError:
                route.broken = True
                self.send(HTTPStatus.BAD_GATEWAY, b"The application has stopped.")
            except (OSError, HTTPException):
                # Small servers hang up on a request that they cannot handle, and go on.
                self.send(HTTPStatus.INTERNAL_SERVER_ERROR, b"The application did not answer.")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _forward

    def _exchange(self, route: Route, application: HTTPConnection, body: bytes) -> None:
        target = self.path.removeprefix(route.origin)
        application.putrequest(self.command, target, skip_host=True, skip_accept_encoding=True)
        for name, value in self.headers.items():
            if name.lower() not in (*_HOP_BY_HOP, *_CONDITIONS, HEADER.lower()):
                application.putheader(name, value)
        application.putheader("Connection", "close")
        with route.serving():
            application.endheaders(body)
            with application.sock.dup() as connection:
                response = application.getresponse()
                if response.headers.get_content_type() != "text/event-stream":
                    self._answer(route, response, response.read())
                    _wait_for_hang_up(connection)
                    return
        self._answer(route, response, None)
        while route.open and (events := response.read1()):
            self.wfile.write(events)

    def _answer(self, route: Route, response: HTTPResponse, body: bytes | None) -> None:
        """With no body, the rest of the connection is one."""
        headers = response.headers
        for name in (*_HOP_BY_HOP, "Content-Length"):
            del headers[name]
        if self._is_the_same_for_all(route, response):
            # The held clock would make it look stale.
            for name in ("Cache-Control", "Date", "Expires"):
                del headers[name]
            headers["Cache-Control"] = "max-age=86400"
        else:
            # The browser's cache outlives an episode.
            headers["Vary"] = HEADER
        if body is None:
            headers["Connection"] = "close"
        else:
            headers["Content-Length"] = str(len(body))
        self.send_response_only(response.status, response.reason)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def _is_the_same_for_all(self, route: Route, response: HTTPResponse) -> bool:
        """A script, style sheet, font or icon, as it was before the agent could change it."""
        caching = response.headers.get("Cache-Control", "").lower()
        return (
            not route.written
            and response.status == HTTPStatus.OK
            and urlsplit(self.path).path.endswith(_ASSETS)
            and response.headers.get_content_type() != "text/html"
            and "Set-Cookie" not in response.headers
            and not any(word in caching for word in ("no-", "private", "must-", "max-age=0"))
        )


def _wait_for_hang_up(connection: socket.socket) -> None:
    """An application may go on writing, as PHP does its session, after its answer is out."""
    connection.settimeout(_REST_SECONDS / 2)
    with suppress(OSError):
        connection.recv(1)
