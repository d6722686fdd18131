"""What each training process runs."""

from __future__ import annotations

import math
import os
import pkgutil
import shutil
import sys
import threading
import time
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft.helpers import disable_input_dtype_casting
from pydantic import BaseModel
from torch.utils.tensorboard import SummaryWriter
from transformers import PrinterCallback, set_seed
from transformers.integrations import TensorBoardCallback
from trl import SFTConfig

from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint, choose_device, quiet_progress
from awg_agents.prompt import PromptRecord
from awg_agents.support.storage import draft_of, replacing_folder, write_json
from awg_agents.train.config import Dpo, Hardware, Lora, Optimisation, Rl, TrainConfig
from awg_agents.train.engine.loading import compute_dtype, load_trainable, native_source
from awg_agents.train.engine.reporting import ProgressBar
from awg_agents.train.engine.trainer import AnswerTrainer, last_checkpoint
from awg_env.errors import AwgError

LOG = "log.json"
ROWS = "rows"
JOB_VARIABLE = "AWG_TRAINING_JOB"
_LOG_POINTS = 50


class Job(BaseModel):
    """All that a process needs in order to train."""

    start: str
    seed: int
    prompt: PromptRecord
    hardware: Hardware
    lora: Lora | None = None
    settings: Optimisation
    dpo: tuple[float, float] | None = None
    """Beta and the weight of the SFT loss."""
    rl: Rl | None = None
    report_to: list[str]
    folder: Path
    out: Path

    @classmethod
    def of(cls, config: TrainConfig, settings: Optimisation, start: str, **places: Path) -> Job:
        return cls(
            start=native_source(config, start),
            seed=config.seed,
            prompt=config.prompt,
            hardware=config.hardware,
            lora=config.lora,
            settings=settings,
            dpo=(settings.beta, settings.sft_weight) if isinstance(settings, Dpo) else None,
            rl=settings if isinstance(settings, Rl) else None,
            report_to=config.report_to,
            **places,
        )

    @property
    def name(self) -> str:
        return self.folder.name if self.dpo else f"{self.folder.parent.name} {self.folder.name}"

    @property
    def scratch(self) -> Path:
        return self.folder / "checkpoints"


def train(job: Job, rows: Dataset | None) -> None:
    """Train, from the last checkpoint if there is one, and save the model. RL has no `rows`."""
    started = time.monotonic()
    arguments = _arguments(job, len(rows or ()))
    set_seed(job.seed)
    model = load_trainable(job.start, job.lora, job.hardware)
    # The encoder gives a base model its chat template, which is then saved with it.
    tokenizer = ChatEncoder(Checkpoint.find(job.start).load_tokenizer()).tokenizer
    if rows is None:
        online = pkgutil.resolve_name("awg_agents.train.rl:GrpoTrainer")
        trainer: AnswerTrainer = online(model, job, args=arguments, processing_class=tokenizer)
    else:
        trainer = AnswerTrainer(
            model, job.dpo, args=arguments, train_dataset=rows, processing_class=tokenizer
        )
    trainer.remove_callback(PrinterCallback)
    bar = ProgressBar(job.name)
    if trainer.is_world_process_zero():
        if rows is not None:
            trainer.add_callback(bar)
        if "tensorboard" in job.report_to:
            trainer.add_callback(TensorBoardCallback(SummaryWriter(job.folder / "tensorboard")))
    # Under autocast, peft would copy each layer's input to float32 only for it to be cast back.
    mixed = job.lora and (arguments.bf16 or arguments.fp16)
    casting = disable_input_dtype_casting(model) if mixed else nullcontext()
    with closing(bar), quiet_progress(), casting:
        resumed = last_checkpoint(job.scratch)
        trainer.train(resume_from_checkpoint=resumed and str(resumed))
        model.config.use_cache = True
        trainer.save_model(str(draft_of(job.out)))
    trainer.accelerator.wait_for_everyone()
    if not trainer.is_world_process_zero():
        return
    with replacing_folder(job.out) as draft:
        log = [entry for entry in trainer.state.log_history if "train_runtime" not in entry]
        loss = next((entry["loss"] for entry in reversed(log) if "loss" in entry), 0.0)
        if not math.isfinite(loss):
            shutil.rmtree(job.scratch)
            raise AwgError("The loss is not finite. Lower learning_rate, or use precision: fp32.")
        summary = {"updates": trainer.state.global_step, "final_loss": loss}
        seconds = round(time.monotonic() - started, 1)
        write_json(job.folder / LOG, {**summary, "seconds": seconds, "log": log})
        (draft / "training_args.bin").unlink(missing_ok=True)  # A pickle.
        job.prompt.save(draft)


def _arguments(job: Job, rows: int) -> SFTConfig:
    settings, hardware, dtype = job.settings, job.hardware, compute_dtype(job.hardware)
    on_cpu = choose_device(hardware.device).type == "cpu"
    updates = rows / settings.batch_size
    # RL is measured in tokens, so its schedule has a step for each.
    length = job.rl.tokens if job.rl else updates
    micro_batches = settings.batch_size // (settings.micro_batch_size * hardware.processes)
    return SFTConfig(
        output_dir=str(job.scratch),
        seed=job.seed,
        learning_rate=settings.learning_rate,
        lr_scheduler_type=settings.schedule.replace("constant", "constant_with_warmup"),
        # Rounded down, since the first update of a warm-up has a rate of 0.
        warmup_steps=int(settings.warmup * length),
        max_steps=job.rl.tokens if job.rl else -1,
        ignore_data_skip=bool(job.rl),
        weight_decay=settings.weight_decay,
        adam_beta2=settings.adam_beta2,
        per_device_train_batch_size=settings.micro_batch_size,
        gradient_accumulation_steps=1 if job.rl else micro_batches,
        # The rows are tokenized, repeated and ordered already.
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        max_length=None,
        use_cpu=on_cpu,
        bf16=dtype == torch.bfloat16,
        fp16=dtype == torch.float16,
        dataloader_pin_memory=False,
        ddp_find_unused_parameters=False,
        save_strategy="no" if job.rl else "steps",
        save_steps=hardware.save_steps,
        save_total_limit=2,
        logging_steps=min(10, max(1, int(updates) // _LOG_POINTS)),
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to=[name for name in job.report_to if name not in ("tensorboard", "none")],
        **_memory_arguments(hardware),
    )


def _memory_arguments(hardware: Hardware) -> dict[str, Any]:
    checkpointing = {"activation_checkpointing": hardware.activation_checkpointing}
    if not hardware.fsdp:
        return checkpointing
    return {
        "fsdp": True,
        "fsdp_config": {"version": 2, **checkpointing},
        "activation_checkpointing": False,  # FSDP does its own.
        # Otherwise each process keeps the whole model's gradients until an update's last batch.
        "accelerator_config": {"gradient_accumulation_kwargs": {"sync_each_batch": True}},
    }


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    job = Job.model_validate_json(os.environ.pop(JOB_VARIABLE))
    train(job, None if job.rl else Dataset.load_from_disk(job.scratch / ROWS))
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    _main()
