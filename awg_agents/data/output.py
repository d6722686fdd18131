"""A data file that is built unit by unit, and survives being interrupted.

Finished units go into a log beside the output, `NAME.state`, and the output is written from it at
the end. So a killed run loses only the units in flight, and the order of the lines does not depend
on which unit finished first.
"""

import json
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from awg_agents.support.storage import AppendLog, drafts, locked, require_ours, require_same
from awg_env.errors import ConfigError, EnvFault
from awg_env.files import PathLike
from awg_env.migrate import VERSIONS, records_of_old_state, upgrade

log = logging.getLogger(__name__)

_KEPT = "%s also keeps what earlier commands added to it."
_LEFT_OUT = "%s leaves out earlier work: repeating the earlier command brings it back."


class Skipped(Exception):
    """A unit gives nothing usable. The message is the reason to count it under."""


@dataclass(frozen=True)
class Report:
    """What a step wrote, and how many things it left out for each reason.

    Attributes:
        path: The file.
        written: How many records it holds.
        skipped: A count for each reason.
    """

    path: Path
    written: int
    skipped: Mapping[str, int]


class Unit(NamedTuple):
    """A unit of work, whose lines wait in the log."""

    offset: int
    skipped: str
    final: bool
    note: str


class Output:
    """Use as a context manager: leaving it writes the file, whether or not the work is complete.

    Args:
        path: The file to write.
        settings: The options that decide what a unit holds. Resuming with others is refused.
        accumulate: Keep the units of earlier commands in the file. Otherwise it holds those that
            this command asked for, and the others wait in the state until one asks again.
    """

    def __init__(
        self, path: PathLike, settings: Mapping[str, Any], accumulate: bool = False
    ) -> None:
        self.report = Report(Path(path), 0, {})
        """The result, once the context is left."""
        self._path, self._log = Path(path), AppendLog(Path(f"{path}.state"))
        self._settings = json.loads(json.dumps(settings, default=str))
        self._accumulate = accumulate
        self._units: dict[str, Unit] = {}
        self._wanted: dict[str, None] = {}
        self._digests: set[str] = set()

    def __enter__(self) -> Self:
        state = self._log.file
        with ExitStack() as stack:
            stack.enter_context(locked(self._path, state.with_name(f".{state.name}.busy")))
            if old := records_of_old_state(state):
                # Checked first, so that the release that began it can still finish it.
                require_same(self._path, (first := next(old))["settings"], self._settings)
                self._log.rewrite(chain([first], old))
            stored = self._read()
            if self._finished():
                require_same(self._path, stored, self._settings)
            require_ours(self._path, self._digests)
            self._note()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._lock:
            if error_type is None or self._finished():
                self._write(everything=self._accumulate or error_type is not None)
            if not error_type and self._finished() - self._wanted.keys():
                log.warning(_KEPT if self._accumulate else _LEFT_OUT, self._path)

    def want(self, key: str) -> Unit | None:
        """Give a unit the next place in the file. Returns it if it is finished, else None."""
        self._wanted[key] = None
        return unit if (unit := self._units.get(key)) and unit.final else None

    def save(self, key: str, records: Iterable[BaseModel], note: str = "") -> None:
        """Finish a unit. `note` comes back from `want` when the run is resumed."""
        self._put(key, [record.model_dump_json() for record in records], "", True, note)

    def skip(self, key: str, reason: str) -> None:
        """Finish a unit with nothing in it, and count it under `reason`."""
        self._put(key, [], reason, True, "")

    def fail(self, key: str, reason: str, detail: str) -> None:
        """Report and count a unit that may work another time. The next run tries it again."""
        log.warning("%s: %s", reason.capitalize(), detail)
        self._put(key, [], reason, False, "")

    @contextmanager
    def attempt(self, key: str, name: str = "") -> Iterator[None]:
        """Around the making of a unit: `Skipped` skips it, and a browser's fault fails it."""
        try:
            yield
        except Skipped as reason:
            self.skip(key, str(reason))
        except EnvFault as fault:
            self.fail(key, "failed page", f"{name or key}: {fault}")

    async def make(
        self, key: str, work: Callable[[], Awaitable[Iterable[BaseModel]]], name: str = ""
    ) -> bool:
        """Attempt a unit, unless it is finished. Says whether it is in the file."""
        if not self.want(key):
            with self.attempt(key, name):
                self.save(key, await work())
        return not self._units[key].skipped

    def _finished(self) -> set[str]:
        return {key for key, unit in self._units.items() if unit.final}

    def _put(self, key: str, lines: list[str], skipped: str, final: bool, note: str) -> None:
        offset = self._log.file.stat().st_size
        self._log.append({"key": key, "unit": [skipped, final, note], "lines": lines})
        self._units[key] = Unit(offset, skipped, final, note)

    def _read(self) -> dict[str, Any]:
        """Index the log's units, and give the settings that it was last used with."""
        settings, offset = {}, 0
        with suppress(FileNotFoundError), self._log.file.open("rb") as file:
            try:
                for line in file:
                    if line.endswith(b"\n") or not line.startswith(b"{"):  # Else a kill tore it.
                        record = json.loads(line)
                        if "key" in record:
                            self._units[record["key"]] = Unit(offset, *record["unit"])
                        else:
                            settings = upgrade("state", record, file.name)["settings"]
                            self._digests.update(record["written"])
                    offset += len(line)
            except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, RecursionError):
                raise ConfigError(
                    f"{file.name} is damaged, or not ours. Write elsewhere."
                ) from None
        return settings

    def _note(self, *written: str) -> None:
        self._log.prepare()
        header = {"version": VERSIONS["state"], "settings": self._settings, "written": written}
        self._log.append(header)

    def _write(self, *, everything: bool) -> None:
        # Units of earlier commands have no place, and so come first.
        earlier = [key for key in self._units if everything and key not in self._wanted]
        units = [self._units[key] for key in (*earlier, *self._wanted) if key in self._units]

        def lines() -> Iterator[str]:
            with self._log.file.open("rb") as file:
                for unit in units:
                    file.seek(unit.offset)
                    yield from json.loads(file.readline())["lines"]

        with drafts({self._path: lines()}) as written:
            count, digest = written[self._path]
            # Noted before the file moves into place, or a kill in between would look like an edit.
            self._note(digest)
        skipped = Counter(sorted(unit.skipped for unit in units if unit.skipped))
        self.report = Report(self._path, count, dict(skipped))
