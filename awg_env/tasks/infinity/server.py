"""Serving the applications, and keeping the state that each episode's page sends."""

import secrets
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from awg_env.tasks.infinity.checkout import Application
from awg_env.tasks.loopback import Handler, server_url

KEY_HEADER = "X-Awg-Episode"

_STATE_PATH = "/api/state"
_open: dict[str, "Store"] = {}


@dataclass
class Store:
    """One episode's copy of an application's state, as JSON. It is served until `close`."""

    app: Application
    state: bytes | None = None
    key: str = field(default_factory=secrets.token_hex)

    def __post_init__(self) -> None:
        _open[self.key] = self

    @property
    def checker_url(self) -> str:
        """What a checker takes for the application's address."""
        return f"{proxy_url()}/{self.key}"

    def close(self) -> None:
        _open.pop(self.key, None)


class _Handler(Handler):
    def do_GET(self) -> None:
        # Only a checker asks for a bare path. The browser cannot read the state.
        checked = _open.get(self.path.removeprefix("/").removesuffix(_STATE_PATH))
        store, path = self._addressed()
        name = path.removeprefix("/") or "index.html"
        if checked and checked.state is not None:
            self.send(HTTPStatus.OK, checked.state, "application/json; charset=utf-8")
        elif store and path == "/api/events":
            # Upstream announces resets here. This status tells an EventSource not to try again.
            self.send(HTTPStatus.NO_CONTENT, b"", "text/event-stream")
        elif store and name in store.app.pages:
            self.send_file(name, store.app.pages[name])
        else:
            self.send_not_found()

    def do_PUT(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        store, path = self._addressed()
        if store and path == _STATE_PATH and len(body) == length:
            store.state = body
            self.send(HTTPStatus.OK, b'{"status":"ok"}', "application/json; charset=utf-8")
        else:
            self.send_not_found()

    def _addressed(self) -> tuple[Store | None, str]:
        """The episode, if the request is for its own application, and the request's path."""
        store = _open.get(self.headers.get(KEY_HEADER, ""))
        own = store and self.path.startswith(f"{store.app.origin}/")
        return store if own else None, unquote(urlsplit(self.path).path)


def proxy_url() -> str:
    return server_url(_Handler)
