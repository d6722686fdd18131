"""Addresses, checked and made fit for messages and records."""

import ipaddress
import re
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str | None:
    """`scheme://host:port` of an http or https address, else None."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            return None
        host = parts.hostname.encode("idna").decode()
        return f"{parts.scheme}://{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"
    except ValueError:
        return None


def without_credentials(url: str) -> str:
    """An address without its user name and password, even one with an unescaped @, / or #."""
    scheme, separator, rest = url.partition("://") if "://" in url else ("", "", url)
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    if "@" in authority:
        rest = rest[authority.rindex("@") + 1 :]
    elif separator and re.match(r"[^\[:]*:\d*\D", authority):  # No port follows the colon.
        rest = rest.rpartition("@")[2]
    return scheme + separator + rest


def is_loopback(host: str) -> bool:
    """Whether a host is this machine for certain. No name is looked up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
