"""JSON files too large to load whole."""

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import ijson

from awg_env.errors import ConfigError
from awg_env.files import open_text

MAX_NESTING = 64
# The parser reads a string again for each chunk that it spans, and a stored page is one string.
_CHUNK_CHARS = 2**20
_DEPTH_CHANGE = {"start_array": 1, "start_map": 1, "end_array": -1, "end_map": -1}


def iter_records(path: Path) -> Generator[Any, None, None]:
    """Stream the items of a JSON array, or the objects of a JSON Lines file."""
    count = 0
    try:
        with open_text(path) as text:
            if not text.read(_CHUNK_CHARS).strip():
                return
            text.seek(0)
            events = ijson.basic_parse(
                _Utf8Reader(text), buf_size=_CHUNK_CHARS, multiple_values=True, use_float=True
            )
            for record in _build_records(events):
                count += 1
                yield record
    except (ijson.JSONError, UnicodeError) as error:
        message = (
            raw.decode(errors="replace") if isinstance(raw := error.args[0], bytes) else str(error)
        )
        reason = message.partition("\n")[0].rstrip(".")
        raise ConfigError(
            f"{path} is not valid JSON after record {count} ({reason}). "
            "A download may be cut short, or be a Git LFS pointer: fetch it again."
        ) from error


def _build_records(events: Iterable[tuple[str, Any]]) -> Iterator[Any]:
    """Not `ijson.items`, whose memory grows with the square of the nesting."""
    depth, builder = 0, ijson.ObjectBuilder()
    for event, value in events:
        if depth == 0 and event in ("start_array", "end_array"):
            continue
        builder.event(event, value)
        depth += _DEPTH_CHANGE.get(event, 0)
        if depth > MAX_NESTING:
            raise ijson.JSONError(f"nested over {MAX_NESTING} levels deep")
        if depth == 0:
            yield builder.value
            builder = ijson.ObjectBuilder()


class _Utf8Reader:
    """The parser reads bytes, and knows only one encoding."""

    def __init__(self, text: TextIO) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()
