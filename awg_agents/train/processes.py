"""Running a function that trains: here, or in a process for each device of this machine."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path

import torch

from awg_agents.models.checkpoint import choose_device
from awg_agents.train.config import Hardware
from awg_env.errors import AwgError, ConfigError


def run_on(hardware: Hardware, train: Callable[[], None]) -> None:
    """Call `train` in each process, and raise what stops the first one that fails.

    No process is left when this returns or raises.
    """
    device, count = choose_device(hardware.device), hardware.processes
    if device.type != "cpu" and count > torch.accelerator.device_count():
        raise ConfigError(
            f"hardware.processes is {count}, and this machine has "
            f"{torch.accelerator.device_count()} {device.type} devices. Lower it."
        )
    release_memory()
    if count == 1:
        train()
        release_memory()
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(count) as pool,
        ExitStack() as stack,
    ):
        # The function goes through a pipe, since an environment's arguments may hold secrets.
        job = pickle.dumps((device, Path(folder, "rendezvous").as_uri(), train))
        workers = [stack.enter_context(_start(rank, count)) for rank in range(count)]
        # In the end all are stopped before any is killed, so that none reports a lost peer.
        for order, worker in product((signal.SIGKILL, signal.SIGSTOP), workers):
            stack.callback(worker.send_signal, order)
        for outcome in as_completed([pool.submit(_attend, worker, job) for worker in workers]):
            outcome.result()


def release_memory() -> None:
    """Give back what a dropped model held, before the next one or another process needs it."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()


def _start(rank: int, count: int) -> subprocess.Popen[bytes]:
    defaults = {"OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // count))}
    defaults |= {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    place = dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank))
    place |= dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(count))
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**defaults, **os.environ, **place, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for this process to handle.
    )


def _attend(worker: subprocess.Popen[bytes], job: bytes) -> None:
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        worker.stdin.write(job)
        worker.stdin.flush()
    if message := worker.stdout.read():
        raise AwgError(message.decode())
    if worker.wait():
        raise AwgError("A training process failed: see above. The same command resumes the stage.")


def _exit_with_parent() -> None:
    """The pipe closes when the parent ends, so that no worker outlives even its `kill -9`."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _work() -> None:
    report = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="replace")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    device, rendezvous, train = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    backend = torch.distributed.get_default_backend_for_device(device)
    rank, count = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    torch.distributed.init_process_group(backend, rendezvous, world_size=count, rank=rank)
    try:
        train()
    except AwgError as error:
        with report:
            report.write(str(error))
        _exit_with_parent()  # If it left now, the others would fail too, each with a traceback.
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    _work()
