"""Reading files as people save them, and writing them so that a crash loses nothing."""

import difflib
import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO, TypeVar

import filelock
import platformdirs
import pydantic
import yaml

from awg_env.errors import ConfigError, first_line

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_CHARS = 64 * 2**20
MAX_YAML_BYTES = 2**20
"""Also once its aliases are written out."""
MAX_NESTING = 64

PathLike = str | os.PathLike[str]
T = TypeVar("T")

_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open UTF-8 or UTF-16 text, with or without a BOM and with any line ending."""
    try:
        raw = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    with io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4])) as stream:
        try:
            yield stream
        except UnicodeDecodeError as error:
            # The error counts from the start of the last block that was read.
            end = raw.tell() - len(error.object) + error.start
            raw.seek(0)
            line = raw.read(end).count(b"\n") + 1
            raise ConfigError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error


def read_text(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> str:
    with open_text(path) as stream:
        size = os.fstat(stream.fileno()).st_size
        if size > max_bytes:
            raise ConfigError(f"{path} has {size:,} bytes; the limit is {max_bytes:,}. Split it.")
        return stream.read()


def iter_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Stream the numbered lines, stripped, without the blank ones."""
    with open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARS), ""), 1):
            if len(line) == MAX_LINE_CHARS:
                raise ConfigError(
                    f"{path}, line {number}: over {MAX_LINE_CHARS:,} characters. "
                    "Put one record on each line."
                )
            # Joining files with `cat` leaves a BOM in the middle.
            if text := line.lstrip("\ufeff").strip():
                yield number, text


def check_nesting(value: object, where: object) -> None:
    """Refuse lists and mappings that are too deep for code that recurses, or hold themselves."""
    level: list[Any] = [value]
    for _ in range(MAX_NESTING + 1):
        containers = {id(item): item for item in level if isinstance(item, dict | list | tuple)}
        if not containers:
            return
        parts = (item.values() if isinstance(item, dict) else item for item in containers.values())
        level = [inner for part in parts for inner in part]
    raise ConfigError(f"{where}: {_TOO_DEEP}.")


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The same value twice is let through, since other projects' files are read here too."""
    mapping = dict(pairs)
    for key, value in pairs if len(mapping) < len(pairs) else ():
        if value is not mapping[key] and value != mapping[key]:
            raise ValueError(f"the key {key!r} is given twice. Keep one")
    return mapping


class _YamlLoader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would keep the last, and what passes a limit."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        self._depth += 1
        if self._depth > MAX_NESTING + 1:
            raise ValueError(_TOO_DEEP)
        node: yaml.Node = super().compose_node(parent, index)
        self._depth -= 1
        if node.end_mark is None:
            raise ValueError("an alias stands for something that holds it")
        if node not in self._sizes:
            self._sizes[node] = self._size_of(node)
            if self._sizes[node] > MAX_YAML_BYTES:
                raise ValueError(f"its aliases stand for over {MAX_YAML_BYTES:,} characters")
        return node

    def _size_of(self, node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1
        if isinstance(node, yaml.SequenceNode):
            return 1 + sum(self._sizes[item] for item in node.value)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return 1 + sum(self._sizes[key] + self._sizes[value] for key, value in node.value)


def parse_json(text: str, path: object, line: int = 0) -> Any:
    """Errors name `path`, and `line` if the text is one line of it."""
    where = f"{path}, line {line}" if line else path
    try:
        value = json.loads(text, object_pairs_hook=_without_conflicts)
    except json.JSONDecodeError as error:
        raise ConfigError(
            f"{path}, line {line or error.lineno}: not valid JSON "
            f"({error.msg}, column {error.colno}). Correct that line."
        ) from error
    except RecursionError:
        raise ConfigError(f"{where}: {_TOO_DEEP}.") from None
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None
    if text.count("[") + text.count("{") > MAX_NESTING:
        check_nesting(value, where)
    return value


def read_json(path: PathLike) -> Any:
    return parse_json(read_text(path), path)


def iter_jsonl(path: PathLike) -> Iterator[tuple[int, Any]]:
    for number, line in iter_lines(path):
        yield number, parse_json(line, path, number)


def read_yaml(path: PathLike) -> Any:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def parse_yaml(text: str, path: object) -> Any:
    """Errors name `path`."""
    try:
        value = yaml.load(text, _YamlLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(
            f"{path}, line {line}: not valid YAML ({error.problem}). Correct that line."
        ) from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ConfigError(f"{path}: cannot be read as YAML ({error}).") from None
    check_nesting(value, path)
    return value


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def require_not_folder(path: Path) -> None:
    if path.is_dir():
        raise ConfigError(f"{path} is a folder. Name a file.")


@contextmanager
def replacing(path: PathLike, private: bool = False) -> Iterator[Path]:
    """Gives a file to write, which then replaces `path` in one move: no reader sees half of it."""
    target = Path(path)
    require_not_folder(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    # The names are fixed, so that the next writer clears away what a killed one has left.
    partial, lock = (target.with_name(f".{target.name}.{end}") for end in ("partial", "lock"))
    with filelock.FileLock(lock):
        try:
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600 if private else 0o666)
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
            with suppress(OSError):  # Windows keeps a file that is open.
                lock.unlink()


def write_atomic(path: PathLike, content: str | bytes, private: bool = False) -> None:
    with replacing(path, private) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def cache_dir() -> Path:
    return Path(os.environ.get("AWG_CACHE") or platformdirs.user_cache_dir("awg-gym"))


def download(url: str, sha256: str, name: str) -> Path:
    """Fetch a file once into the cache, and check its hash on every use."""
    import pooch  # Slow to import, and seldom needed.

    target = cache_dir() / name
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent))
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"Cannot download {url} with the SHA-256 {sha256[:8]}: {first_line(error)}\n"
            f"Fetch the file yourself and save it as {target}."
        ) from error


def validate(model: type[T], data: object, where: object) -> T:
    """Build a pydantic model or a dataclass, naming each wrong field in one error."""
    try:
        if issubclass(model, pydantic.BaseModel):
            return model.model_validate(data)
        return pydantic.TypeAdapter(model).validate_python(data)
    except pydantic.ValidationError as error:
        problems = "; ".join(_describe(model, problem) for problem in error.errors()[:5])
        raise ConfigError(f"{where}: {problems}") from None


def _describe(model: type, problem: Any) -> str:
    field = ".".join(map(str, problem["loc"]))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        keys = _keys_at(model, problem["loc"][:-1])
        nearest = difflib.get_close_matches(str(problem["loc"][-1]).lower(), keys, 1, 0)
        return f"unknown key {field!r}" + (f", did you mean {nearest[0]!r}?" if nearest else "")
    if problem["type"] == "missing":
        return f"{field!r} is missing"
    message = problem["msg"].removeprefix("Value error, ")
    # Containers are left out: they are long, and may hold credentials.
    if isinstance(problem["input"], str | int | float | None):
        message += f" (got {repr(problem['input'])[:80]})"
    return f"{field}: {message}" if field else str(message)


def _keys_at(model: Any, location: tuple[Any, ...]) -> list[str]:
    """The field names of the nested model that an error's location points into."""
    fields = getattr(model, "__pydantic_fields__", None)
    if fields is None:
        inner = getattr(model, "__args__", ())
        return [key for member in inner for key in _keys_at(member, location)]
    names = [part for part in location if part in fields]
    if not names:
        return list(fields)
    return _keys_at(fields[names[0]].annotation, location[location.index(names[0]) + 1 :])
