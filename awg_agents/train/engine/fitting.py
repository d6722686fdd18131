"""One run of the optimiser over a list of items, here or in a process for each device.

Everything else in a stage (choosing data, sampling, playing) runs in the calling process, so no
worker ever idles at a barrier while another samples.
"""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, Features, List, Value
from datasets.utils import disable_progress_bars
from transformers.integrations import INTEGRATION_TO_CALLBACK, get_available_reporting_integrations
from transformers.trainer import OPTIMIZER_NAME_BIN

from awg_agents.models.checkpoint import choose_device
from awg_agents.support.storage import replacing_folder
from awg_agents.train.config import Optimisation, TrainConfig
from awg_agents.train.engine import worker
from awg_agents.train.engine.encoding import Item
from awg_agents.train.engine.loading import native_source, release_memory
from awg_agents.train.engine.packing import training_cost
from awg_agents.train.engine.reporting import say
from awg_agents.train.engine.trainer import last_checkpoint, remove_torn_checkpoints
from awg_env.errors import AwgError, ConfigError, unknown_name
from awg_env.files import read_json

_COLUMNS = {
    "prompt": List(Value("int32")),
    "answers": List(List(Value("int32"))),
    "reference": List(Value("float32")),
}


def fit(
    config: TrainConfig,
    settings: Optimisation,
    start: str,
    items: Sequence[Item],
    *,
    folder: Path,
    out: Path,
) -> dict[str, Any]:
    """Train `start` on the items in their order, and save it as `out`, whole or not at all.

    Logs and checkpoints go to `folder`, and a second call resumes from them. Returns statistics.
    With no items, the model passes on unchanged.
    """
    if not items:
        _copy_model(config, start, out)
        return {}
    columns = {name: [getattr(item, name) for item in items] for name in _COLUMNS}
    rows = Dataset.from_dict(columns, Features(_COLUMNS))
    log = run_job(worker.Job.of(config, settings, start, folder=folder, out=out), rows)
    return {
        "examples": len(items),
        "tokens": training_cost(items, settings.micro_batch_size),
        **{key: log[key] for key in ("updates", "final_loss", "seconds")},
    }


def run_job(job: worker.Job, rows: Dataset | None = None) -> Any:
    """Train unless the job's model exists already, and return its log."""
    if not job.out.exists():
        _check_reporting(job.report_to)
        job.scratch.mkdir(parents=True, exist_ok=True)
        remove_torn_checkpoints(job.scratch)
        device = choose_device(job.hardware.device)
        _check_sharding(job, device)
        release_memory()
        # Left in this process, the trainer would spread over all GPUs with DataParallel.
        if job.hardware.processes > 1 or (device.type == "cuda" and torch.cuda.device_count() > 1):
            _launch(job, rows, device)
        else:
            worker.train(job, rows)
        release_memory()
    shutil.rmtree(job.scratch, ignore_errors=True)
    return read_json(job.folder / worker.LOG)


def _check_reporting(names: list[str]) -> None:
    for name in set(names) - {"none", *get_available_reporting_integrations()}:
        if name not in INTEGRATION_TO_CALLBACK:
            raise unknown_name("value of report_to", name, [*INTEGRATION_TO_CALLBACK, "none"])
        raise ConfigError(f"report_to names {name}, which is not installed. Install it.")


def _copy_model(config: TrainConfig, start: str, out: Path) -> None:
    source = native_source(config, start)
    if out.exists():
        return
    if not Path(source).is_dir():
        raise ConfigError(f"{start} gave this stage nothing to learn from. Run sft before it.")
    say(f"There is nothing to learn from, so {out} is {start} unchanged")
    with replacing_folder(out) as draft:
        shutil.copytree(source, draft, dirs_exist_ok=True)
        config.prompt.save(draft)


def _check_sharding(job: worker.Job, device: torch.device) -> None:
    # accelerate ignores FSDP on a CPU, and its checkpoints are then the plain ones.
    sharded = job.hardware.fsdp and device.type != "cpu"
    if job.hardware.fsdp and not sharded:
        say("hardware.fsdp has no effect on a CPU: each process holds the whole model")
    checkpoint = last_checkpoint(job.scratch)
    if checkpoint and (checkpoint / OPTIMIZER_NAME_BIN).exists() != sharded:
        raise ConfigError(
            f"{checkpoint} was saved {'without' if sharded else 'with'} FSDP, and resumes only so. "
            f"Restore the hardware settings, or delete {job.scratch} to train this part anew."
        )


def _launch(job: worker.Job, rows: Dataset | None, device: torch.device) -> None:
    count = job.hardware.processes
    if device.type != "cpu" and count > torch.accelerator.device_count():
        raise ConfigError(
            f"hardware.processes is {count}, and this machine has "
            f"{torch.accelerator.device_count()} {device.type} devices. Lower it."
        )
    if rows is not None:
        disable_progress_bars()
        rows.save_to_disk(job.scratch / worker.ROWS)
    # Not in a file, since the arguments of an environment may hold secrets.
    variables = os.environ | {worker.JOB_VARIABLE: job.model_dump_json()}
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={count}"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    command += ["-m", worker.__name__]
    # The workers watch this pipe, and leave when it closes: even after `kill -9`, none lives on.
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=variables) as launcher:
        try:
            status = launcher.wait()
        finally:
            launcher.terminate()
    if status:
        raise AwgError("A training process failed: see above. The same command resumes the stage.")
