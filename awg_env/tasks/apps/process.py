"""An application's processes: their ports, their clock, their output and their end."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import psutil

from awg_env.errors import AwgError
from awg_env.files import write_atomic

NOW = datetime(2025, 6, 2, 9, tzinfo=UTC)
"""When every episode starts, by the application's clock."""
IDLE_SECONDS = 10
"""A server that has opened no port, and has used no processor for this long, never will."""
START_SECONDS = 180

# Below the ports that the system hands out by itself, which it might give away meanwhile.
_PORTS = range(20_000, 32_000)
_LINES_SHOWN = 20
_LIBRARY_FOLDERS = ("/usr/lib", "/usr/lib64", "/usr/local/lib", f"{sys.prefix}/lib")

# libfaketime up to 0.9.10 refuses the system call behind Python's own `sleep`.
_PYTHON_SLEEP = (
    "import select, time\ntime.sleep = lambda s: select.select((), (), (), s) and None\n"
)


class CommandError(AwgError):
    """A command failed. The message ends with its last output."""


class Port:
    """A free TCP port. While this object holds its UDP twin, no other of ours will pick it."""

    def __init__(self) -> None:
        while True:
            self.number = secrets.choice(_PORTS)
            self._twin = socket.socket(type=socket.SOCK_DGRAM)
            with socket.socket() as trial, suppress(OSError):
                self._twin.bind(("127.0.0.1", self.number))
                trial.bind(("127.0.0.1", self.number))
                return
            self._twin.close()

    def is_open(self) -> bool:
        with socket.socket() as probe:
            probe.settimeout(1)
            return probe.connect_ex(("127.0.0.1", self.number)) == 0

    def release(self) -> None:
        self._twin.close()


@cache
def find_libfaketime() -> Path | None:
    patterns = ("faketime/libfaketimeMT.so.1", "*/faketime/libfaketimeMT.so.1")
    found = (path for f in _LIBRARY_FOLDERS for p in patterns for path in Path(f).glob(p))
    return next(found, None)


class Clock:
    """A time of day that stands still between calls of `set`, for processes under libfaketime."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "time"
        write_atomic(folder / "sitecustomize.py", _PYTHON_SLEEP)
        self.variables = {
            "LD_PRELOAD": str(find_libfaketime()),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            # Timeouts must still run out, and files must still look new.
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
            # Otherwise a thread's timed wait returns at once, and the thread spins.
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")])),
        }

    def set(self, moment: datetime) -> None:
        write_atomic(self._file, f"{moment:%Y-%m-%d %H:%M:%S}\n")
        self._file.chmod(0o644)  # PostgreSQL may run as another user.


class Process:
    """A command that cannot outlive us, nor can anything that it starts.

    Args:
        what: How errors name it.
        command: The program and its arguments.
        variables: Added to its environment.
        folder: Where it runs.
        scratch: A folder to remove if we are killed.
        user: Who runs it, if not we.
    """

    def __init__(
        self,
        what: str,
        command: Sequence[str],
        variables: Mapping[str, str],
        folder: Path,
        scratch: Path,
        user: str | None = None,
    ) -> None:
        self._what = what
        # Through `env`, since the supervisor itself must have the real time.
        preload = [f"LD_PRELOAD={variables['LD_PRELOAD']}"] if "LD_PRELOAD" in variables else []
        job = {"command": ["env", *preload, *command], "parent": os.getpid()}
        job |= {"scratch": str(scratch), "user": user}
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("supervisor.py"), json.dumps(job)],
            cwd=folder,
            env=os.environ | {name: v for name, v in variables.items() if name != "LD_PRELOAD"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            # Ctrl-C is for the parent, which may still have episodes to finish.
            start_new_session=True,
        )
        self._output: deque[str] = deque(maxlen=_LINES_SHOWN)
        self._reading = threading.Thread(target=self._read, name="awg-output", daemon=True)
        self._reading.start()

    def _read(self) -> None:
        assert self._supervisor.stdout is not None
        with self._supervisor.stdout as stream:
            while line := stream.readline(500):
                self._output.append(line.rstrip())

    @property
    def running(self) -> bool:
        return self._supervisor.poll() is None

    @property
    def output(self) -> str:
        """Its last lines, to end an error with."""
        if not self.running:
            self._reading.join(1)
        lines = "".join(f"\n  {line}" for line in self._output.copy())
        return f"Its last output:{lines}" if lines else "It printed nothing."

    def family(self) -> list[psutil.Process]:
        """The command's processes."""
        with suppress(psutil.Error):
            return psutil.Process(self._supervisor.pid).children(recursive=True)
        return []

    def listening(self) -> set[tuple[str, int]]:
        """The addresses on which it takes connections."""
        found: set[tuple[str, int]] = set()
        for process in self.family():
            with suppress(psutil.Error):
                sockets = process.net_connections("tcp")
                addresses = (s.laddr for s in sockets if s.status == psutil.CONN_LISTEN)
                found |= {(address.ip, address.port) for address in addresses if address}
        return found

    def finish(self) -> None:
        """Wait for a command that is meant to end."""
        if status := self._supervisor.wait():
            raise CommandError(f"{self._what} failed with status {status}. {self.output}")

    def wait_for(self, port: Port) -> None:
        """Wait for a server to listen. One that is still working has longer than an idle one."""
        began = worked = time.monotonic()
        used = 0.0
        while not port.is_open():
            if (status := self._supervisor.poll()) is not None:
                hint = "" if status else " It must stay in the foreground."
                raise CommandError(
                    f"{self._what} ended with status {status} before it opened its port.{hint} "
                    + self.output
                )
            now = time.monotonic()
            if now - worked > 1 and abs((total := self._processor_seconds()) - used) > 0.1:
                worked, used = now, total
            if now - worked > IDLE_SECONDS or now - began > START_SECONDS:
                others = ", ".join(f"{host}:{number}" for host, number in sorted(self.listening()))
                instead = f", but {others}" if others else ""
                raise CommandError(
                    f"{self._what} did not open its port in {now - began:.0f} s{instead}. "
                    f"It must listen on 127.0.0.1:$PORT. {self.output}"
                )
            time.sleep(0.02 if now - began < 2 else 0.2)

    def _processor_seconds(self) -> float:
        total = 0.0
        for process in self.family():
            with suppress(psutil.Error):
                total += sum(process.cpu_times())
        return total

    def stop(self) -> None:
        self._supervisor.terminate()
        # A supervisor that was killed has left its command running.
        if self._supervisor.wait() < 0:
            with suppress(ProcessLookupError):
                os.killpg(self._supervisor.pid, signal.SIGKILL)
