"""A model and its optimiser on accelerate: what every stage updates, checkpoints and saves."""

import math
import re
import shutil
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
import torch.distributed.checkpoint as dcp
from accelerate import Accelerator, FullyShardedDataParallelPlugin
from accelerate.state import AcceleratorState
from accelerate.tracking import TensorBoardTracker, get_available_trackers
from peft import LoraConfig, get_peft_model
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_state_dict
from transformers import set_seed

from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint, choose_device, choose_dtype, quiet_progress
from awg_agents.models.vision import Vision, VisionEncoder
from awg_agents.support.storage import replacing_folder, write_json, writing
from awg_agents.train.config import Hardware, Lora, Optimisation, TrainConfig
from awg_agents.train.curriculum import chat_encoder
from awg_agents.train.packing import Item, Scorer, batched, without_peft
from awg_env.errors import AwgError, ConfigError, first_line, unknown_name
from awg_env.files import read_json

T = TypeVar("T")
Metrics = dict[str, torch.Tensor]
LOG = "log.json"
CHECKPOINTS = "checkpoints"
_STATE = "state.json"
_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_MAX_GRAD_NORM = 1.0
_SECONDS_BETWEEN_CHECKPOINTS = 1800

warnings.filterwarnings("ignore", "torch.distributed is disabled")  # In one process, as meant.


class Batch(NamedTuple):
    """One forward pass of an update."""

    items: Sequence[Item]
    loss: Callable[[torch.Tensor], tuple[torch.Tensor, Metrics]]
    """From the logits of the items' answers: their part of the update's loss and metrics."""


class Learner:
    """Resumes from the last checkpoint in `folder`. Every process must make the same calls.

    Attributes:
        model: As it was loaded, to sample with and to save.
        updates: How many were made so far.
        state: The JSON values that the caller gave with that checkpoint.
    """

    def __init__(self, config: TrainConfig, settings: Optimisation, start: str, folder: Path):
        self._config, self._folder = config, folder
        self._started = self._saved_at = time.monotonic()
        self._accelerator = accelerator = _accelerator(config, folder)
        self.device, self.is_main = accelerator.device, accelerator.is_main_process
        self.rank, self.processes = accelerator.process_index, accelerator.num_processes
        self._group = None
        if self.processes > 1:
            # One process may play for hours, which the gradients' group would take for a hang.
            self._group = torch.distributed.new_group(backend="gloo", timeout=timedelta(days=365))

        set_seed(config.seed)
        self._start = Checkpoint.find(start)
        self.model = load_trainable(self._start, config.lora, config.hardware)
        # The encoder gives a base model its chat template, which is then saved with it.
        self.encoder = chat_encoder(config, self._start, self.model.generation_config.eos_token_id)
        self.scorer = scorer_for(config, self.model, self.encoder)
        if config.hardware.activation_checkpointing and not accelerator.is_fsdp2:
            self.model.activation_checkpointing_enable()
        adam = _adam(self.model, settings)
        self._parallel, self._optimizer = accelerator.prepare(self.model, adam)
        self.updates = self._saved = 0
        self.state: dict[str, Any] = {}
        self._log: list[dict[str, float]] = []
        self._resume()
        accelerator.init_trackers("awg-gym")

    def update(self, batches: Sequence[Batch], learning_rate: float) -> dict[str, float]:
        """One step on the sum of the batches' losses. Returns the sums of their metrics."""
        accelerator, own = self._accelerator, defaultdict[str, float](float)
        torch.manual_seed(hash((self._config.seed, self.updates, self.rank)))  # For dropout.
        self.model.train()
        turns = batched(batches, self.processes)
        for turn in turns:
            # A process that has no batch left must still take part, with a weight of 0.
            weight, batch = (1, turn[self.rank]) if self.rank < len(turn) else (0, turn[0])
            # FSDP would otherwise keep the whole model's gradients until the last turn.
            sync = turn is turns[-1] or accelerator.is_fsdp2
            with nullcontext() if sync else accelerator.no_sync(self._parallel):
                loss, metrics = batch.loss(self.scorer.logits(self._parallel, batch.items))
                accelerator.backward(loss * weight * self.processes)  # Gradients are averaged.
            for name, value in {"loss": loss, **metrics}.items():
                own[name] += weight * value.item()
        shares = self.gather(own)
        sums = {name: sum(share[name] for share in shares) for name in sorted(set().union(*shares))}
        norm = accelerator.clip_grad_norm_(self.model.parameters(), _MAX_GRAD_NORM).item()
        # In float16 a gradient overflows now and then, and the scaler skips that step.
        if not (math.isfinite(sums["loss"]) and (math.isfinite(norm) or accelerator.scaler)):
            raise AwgError(
                f"The loss of update {self.updates + 1} is not finite. Set hardware.precision to "
                f"fp32, or lower learning_rate and delete {self._folder / CHECKPOINTS}."
            )
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.updates += 1
        self.record(sums | {"grad_norm": norm, "learning_rate": learning_rate})
        return sums

    def gather(self, value: T) -> list[T]:
        """Each process's value, however long the slowest takes."""
        values = [value] * self.processes
        if self._group:
            torch.distributed.all_gather_object(values, value, self._group)
        return values

    def record(self, metrics: Mapping[str, float]) -> None:
        """Add to `log.json`, and to wherever `report_to` says."""
        self._log.append({**metrics, "step": self.updates})
        tagged = {
            name.replace("_", "/", 1) if name.startswith("eval_") else f"train/{name}": value
            for name, value in metrics.items()
        }
        with writing(self._folder):
            self._accelerator.log(tagged, self.updates)

    def write_log(self) -> None:
        loss = next((entry["loss"] for entry in reversed(self._log) if "loss" in entry), 0.0)
        totals = {"updates": self.updates, "final_loss": loss}
        seconds = round(time.monotonic() - self._started, 1)
        write_json(self._folder / LOG, {**totals, "seconds": seconds, "log": self._log})

    def checkpoint_if_due(self, **state: Any) -> None:
        """Keep the trained weights, Adam's moments and `state`, so that a killed run resumes."""
        overdue = time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS
        due = self.updates - self._saved >= (1 if overdue else self._config.hardware.save_steps)
        if not any(self.gather(due)):
            return
        folder = self._folder / CHECKPOINTS / f"checkpoint-{self.updates}"
        with _saving(folder):
            dcp.save(self._tensors(), checkpoint_id=folder)
        if self.is_main:  # Written last, it marks the checkpoint as whole.
            write_json(folder / _STATE, {"updates": self.updates, "log": self._log, "state": state})
            keep_last_checkpoint(self._folder)
        self._saved, self._saved_at = self.updates, time.monotonic()

    def finish(self, out: Path) -> None:
        """Write the log, and save the model as `out`, whole or not at all."""
        weights = self._accelerator.get_state_dict(self._parallel)
        if self.is_main:
            self.write_log()
            self.save(out, weights)
            for tracker in self._accelerator.trackers:
                tracker.finish()
        self.gather(None)

    def save(self, out: Path, weights: Mapping[str, torch.Tensor] | None = None) -> None:
        """Write the model as transformers loads it, with its tokenizer and its prompt."""
        with replacing_folder(out) as draft, _saving(out), quiet_progress():
            self.model.save_pretrained(draft, state_dict=weights)
            if isinstance(self.encoder, VisionEncoder):
                self.encoder.processor.save_pretrained(draft)
            elif self._start.reads_images:
                with suppress(ConfigError):  # Training on text needs none, so it may be missing.
                    self._start.load_processor().save_pretrained(draft)
            self.encoder.tokenizer.save_pretrained(draft)
            self._config.prompt.save(draft)

    def _tensors(self) -> dict[str, Any]:
        """The trained weights and Adam's, in a form that does not depend on the hardware."""
        options = StateDictOptions(ignore_frozen_params=True)
        model, adam = get_state_dict(self._parallel, self._optimizer.optimizer, options=options)
        return {"model": model, "adam": adam}

    def _resume(self) -> None:
        if folder := self.gather(keep_last_checkpoint(self._folder) if self.is_main else None)[0]:
            # Adam holds nothing for a weight that never had a gradient.
            planner = dcp.DefaultLoadPlanner(allow_partial_load=True)
            dcp.load(self._tensors(), checkpoint_id=folder, planner=planner)  # In place.
            stored = read_json(folder / _STATE)
            self.updates = self._saved = stored["updates"]
            self._log, self.state = stored["log"], stored["state"]


def keep_last_checkpoint(folder: Path) -> Path | None:
    """Give the newest whole one, and delete the rest."""
    found = list(folder.glob(f"{CHECKPOINTS}/checkpoint-*"))
    whole = [each for each in found if (each / _STATE).exists()]
    last = max(whole, key=lambda each: int(each.name.rpartition("-")[2]), default=None)
    for each in set(found) - {last}:
        shutil.rmtree(each)
    return last


def scorer_for(config: TrainConfig, model: Any, encoder: ChatEncoder) -> Scorer:
    """All the stages and processes of a run share what the image encoder has computed."""
    if not isinstance(encoder, VisionEncoder):
        return Scorer(model)
    cache = config.out / "image-cache", config.hardware.image_cache_gb
    return Scorer(model, Vision(without_peft(model), encoder, *cache))


def compute_dtype(hardware: Hardware) -> torch.dtype:
    """The dtype of the matrix products. Weights that are trained stay in float32."""
    device = choose_device(hardware.device)
    if hardware.precision == "fp16" and device.type != "cuda":
        raise ConfigError("hardware.precision: fp16 needs a CUDA device. Write auto.")
    if hardware.precision != "auto":
        return _DTYPES[hardware.precision]
    return torch.float32 if device.type == "mps" else choose_dtype(device)


def load_trainable(checkpoint: Checkpoint, lora: Lora | None, hardware: Hardware) -> Any:
    """A vision model keeps its architecture, or a server would not find its adapter's layers."""
    # FSDP wants all parameters in one dtype, and casts them itself.
    dtype = torch.float32 if hardware.fsdp or not lora else compute_dtype(hardware)
    vision = checkpoint.reads_images
    model = checkpoint.load_model(dtype, trainable_adapter=bool(lora), vision=vision)
    base = without_peft(model)
    text = base.get_decoder() if vision else base
    if not lora:
        model.requires_grad_(True)
    elif not checkpoint.base:
        inside = next(name for name, module in base.named_modules() if module is text)
        settings = LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            exclude_modules=rf"(?!{re.escape(inside)}\.).*" if inside else None,
            r=lora.rank,
            lora_alpha=lora.alpha or 2 * lora.rank,
            lora_dropout=lora.dropout,
        )
        model = get_peft_model(model, settings)
    # The other towers stay frozen, so that an image is encoded once.
    reached = {*text.parameters(), *base.get_output_embeddings().parameters()}
    for weight in set(model.parameters()) - reached:
        weight.requires_grad_(False)
    return model


def _adam(model: Any, settings: Optimisation) -> torch.optim.Optimizer:
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    groups = [  # Biases and the norms' scales do not decay.
        {"params": [w for w in trained if w.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [w for w in trained if w.ndim <= 1], "weight_decay": 0.0},
    ]
    groups = [group for group in groups if group["params"]]
    return torch.optim.AdamW(groups, betas=(0.9, settings.adam_beta2), fused=True)


def _accelerator(config: TrainConfig, folder: Path) -> Any:
    hardware, trackers = config.hardware, [name for name in config.report_to if name != "none"]
    installed = [*map(str, get_available_trackers()), "none"]
    for name in set(trackers).difference(installed):
        raise unknown_name("installed tracker for report_to", name, installed)
    on_cpu, sharding = choose_device(hardware.device).type == "cpu", None
    if hardware.fsdp and not on_cpu:
        sharding = FullyShardedDataParallelPlugin(
            fsdp_version=2,
            auto_wrap_policy="transformer_based_wrap",
            activation_checkpointing=hardware.activation_checkpointing,
        )
    # accelerate keeps one state for the whole program, and an earlier run may have set it.
    AcceleratorState._reset_state(reset_partial_state=True)
    log_with = [TensorBoardTracker(n, folder) if n == "tensorboard" else n for n in trackers]
    halves = {torch.bfloat16: "bf16", torch.float16: "fp16"}
    return Accelerator(
        cpu=on_cpu,
        mixed_precision=halves.get(compute_dtype(hardware), "no"),
        fsdp_plugin=sharding,
        log_with=log_with or None,
        project_dir=folder,
    )


@contextmanager
def _saving(place: Path) -> Iterator[None]:
    """torch, safetensors and tokenizers each report a full disk by an error of their own."""
    with writing(place):
        try:
            yield
        except dcp.CheckpointException as error:
            causes = (cause.__context__ or cause for cause, _ in error.failures.values())
            unknown = OSError("the disk may be full")  # The cause is lost between processes.
            raise next((c for c in causes if isinstance(c, OSError)), unknown) from error
        except Exception as error:
            if "os error" not in str(error):
                raise
            raise OSError(first_line(error)) from error
