"""Serving pages at fixed addresses, so that `url` is the same on every machine.

The browser uses a loopback server as its proxy, so its handler decides all that a page can reach.
"""

import mimetypes
import os
import threading
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """A suite's routes. For the browser's requests, `path` is a whole URL."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_file(self, name: str, content: bytes) -> None:
        """Answer with a file that never changes, so that the browser asks only once."""
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        self.send(HTTPStatus.OK, content, f"{kind}; charset=utf-8", "max-age=31536000, immutable")

    def send_not_found(self) -> None:
        self.send(HTTPStatus.NOT_FOUND, b"Not found")

    def send(
        self, status: HTTPStatus, body: bytes, kind: str = "text/plain", caching: str = "no-store"
    ) -> None:
        """Answer with this body. `kind` is the whole Content-Type."""
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", caching)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    """Serves on a free port of loopback, at `url`, from now until `close`."""

    request_queue_size = 256

    def __init__(self, handler: Callable[..., Handler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A closing context drops its connections, which is not worth a traceback."""


def server_url(handler: Callable[..., Handler]) -> str:
    """The address of this process's server for these routes. It starts when first asked for."""
    return _shared_server(handler, os.getpid()).url


@cache
def _shared_server(handler: Callable[..., Handler], process: int) -> Server:
    return Server(handler)
