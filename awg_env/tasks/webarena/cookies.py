"""A session cookie of its own for each PHP site of one host.

The shop and the forum both call theirs PHPSESSID, and a browser's cookies ignore ports, so each
would replace the other's. A proxy shows the browser a name for each port, and each site its own.
"""

import asyncio
import functools
import re
import select
import socket
from collections.abc import Callable, Iterable
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from awg_env.browser import SessionOptions
from awg_env.browser.session.login import StorageState
from awg_env.tasks.loopback import Handler, server_url
from awg_env.tasks.sites import Unreachable, Website, request

PHP_SITES = frozenset({"shopping", "shopping_admin", "reddit"})

_NAME = "PHPSESSID"
_TIMEOUT = 600.0
# These describe one connection or the body's packing, both of which end at the proxy.
_NOT_FORWARDED = re.compile(
    r"(proxy-)?connection|keep-alive|content-length|(accept|content|transfer)-encoding", re.I
)


def clash(sites: Iterable[Website]) -> bool:
    """Whether two PHP sites are on one host."""
    hosts = [urlsplit(site.url).hostname for site in sites if site.name in PHP_SITES]
    return len(set(hosts)) < len(hosts)


def kept_apart(options: SessionOptions) -> SessionOptions:
    """These options with the proxy, which goes on to the user's own if there is one."""
    return replace(options, proxy=server_url(_handler(options.proxy)))


def renamed(state: StorageState, url: str) -> StorageState:
    """A login that was made without the proxy, for a browser that has it."""
    names = {_NAME: _name_at(url)} if url.startswith("http:") else {}
    cookies = [{**c, "name": names.get(c["name"], c["name"])} for c in state.get("cookies", [])]
    return {**state, "cookies": cookies}


def _name_at(url: str) -> str:
    return f"{_NAME}-{urlsplit(url).port or 80}"


@functools.cache
def _handler(upstream: str | None) -> Callable[..., Handler]:
    return functools.partial(_Proxy, SessionOptions(proxy=upstream))


class _Proxy(Handler):
    def __init__(self, options: SessionOptions, *arguments: Any) -> None:
        self._options = options
        super().__init__(*arguments)

    def do_GET(self) -> None:
        own = _name_at(self.path)
        cookies = [cookie.strip() for cookie in self.headers.get("Cookie", "").split(";")]
        del self.headers["Cookie"]
        # A plain one, from the user's own storage_state, serves until the site has set another.
        session = [_NAME + c.removeprefix(own) for c in cookies if c.startswith(f"{own}=")]
        unwanted = _NAME if session else f"{_NAME}-"
        if kept := session + [c for c in cookies if c and not c.startswith(unwanted)]:
            self.headers["Cookie"] = "; ".join(kept)
        headers = {
            name: value.encode("latin-1")
            for name, value in self.headers.items()
            if not _NOT_FORWARDED.fullmatch(name)
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        sending = request(
            self.command, self.path, self._options, timeout=_TIMEOUT, headers=headers, content=body
        )
        try:
            response = asyncio.run(sending)
        except Unreachable:
            self.close_connection = True  # The browser gets no answer either.
            return
        self.send_response_only(response.status_code)
        for name, value in ([part.decode("latin-1") for part in h] for h in response.headers.raw):
            if name.lower() == "set-cookie" and value.startswith(f"{_NAME}="):
                value = own + value.removeprefix(_NAME)
            if not _NOT_FORWARDED.fullmatch(name):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.content)))
        self.end_headers()
        self.wfile.write(response.content)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def do_CONNECT(self) -> None:
        """HTTPS and WebSockets pass through untouched, but never around the user's own proxy."""
        self.close_connection, target = True, urlsplit(f"//{self.path}")
        if self._options.proxy:
            return
        with socket.create_connection((target.hostname, target.port or 443), _TIMEOUT) as far:
            self.send_response_only(HTTPStatus.OK)
            self.end_headers()
            other = {self.connection: far, far: self.connection}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[source].sendall(data)
