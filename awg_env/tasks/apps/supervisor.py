"""A script that runs one command, and ends all that it started once it or our parent has ended.

It is a process of its own, so that it can still clean up after `kill -9` of its parent.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 2


def supervise(command: list[str], parent: int, scratch: str, user: str | None) -> int:
    """Gives the command's status. `scratch` is removed if the parent is no longer there to."""
    if sys.platform == "linux":
        # A daemon that leaves its parent then becomes our child, and can still be found.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over = threading.Event()
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(each, lambda *_: over.set())
    child = subprocess.Popen(command, user=user)

    def watch() -> None:
        child.wait()
        over.set()

    threading.Thread(target=watch, daemon=True).start()
    while os.getppid() == parent and not over.wait(0.2):
        pass
    status = child.returncode
    _end_descendants()
    # libfaketime removes these only at a normal exit.
    for name in (f"faketime_shm_{child.pid}", f"sem.faketime_sem_{child.pid}"):
        Path("/dev/shm", name).unlink(missing_ok=True)
    if os.getppid() != parent:
        shutil.rmtree(scratch, ignore_errors=True)
    return 1 if status is None else status if status >= 0 else 128 - status


def _end_descendants() -> None:
    patience = time.monotonic() + _GRACE_SECONDS
    while processes := psutil.Process().children(recursive=True):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(
                    signal.SIGTERM if time.monotonic() < patience else signal.SIGKILL
                )
        psutil.wait_procs(processes, timeout=0.2)


if __name__ == "__main__":
    sys.exit(supervise(**json.loads(sys.argv[1])))
