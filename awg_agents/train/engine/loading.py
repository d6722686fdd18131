"""Loading a stage's starting model, to train it or to score answers with it."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from awg_agents.data.identity import digest
from awg_agents.models import chatglm
from awg_agents.models.checkpoint import Checkpoint, choose_device, choose_dtype
from awg_agents.support.terminal import progress
from awg_agents.train.config import Hardware, Lora, TrainConfig
from awg_agents.train.engine.encoding import Item
from awg_agents.train.engine.packing import Scorer
from awg_env.errors import ConfigError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def compute_dtype(hardware: Hardware) -> torch.dtype:
    """The dtype of the matrix products. Weights that are trained stay in float32."""
    device = choose_device(hardware.device)
    if hardware.precision == "fp16" and device.type != "cuda":
        raise ConfigError("hardware.precision: fp16 needs a CUDA device. Write auto.")
    if hardware.precision != "auto":
        return _DTYPES[hardware.precision]
    return torch.float32 if device.type == "mps" else choose_dtype(device)


def native_source(config: TrainConfig, source: str) -> str:
    """A name that plain transformers can load from anywhere, since an adapter records its base."""
    checkpoint = Checkpoint.find(source)
    if not checkpoint.is_original_chatglm:
        folder = Path(checkpoint.source)
        return str(folder.resolve()) if folder.is_dir() else source
    converted = config.out.resolve() / "base" / digest(source)[:8]
    if not converted.exists():
        chatglm.convert(checkpoint.folder(), converted)
    return str(converted)


def load_trainable(source: str, lora: Lora | None, hardware: Hardware) -> Any:
    checkpoint = Checkpoint.find(source)
    if lora is None:
        return checkpoint.load_model(torch.float32).requires_grad_(True)
    # FSDP wants all parameters in one dtype, and casts them itself.
    frozen = torch.float32 if hardware.fsdp else compute_dtype(hardware)
    model = checkpoint.load_model(frozen, trainable_adapter=True)
    if not checkpoint.base:
        settings = LoraConfig(
            task_type="CAUSAL_LM",
            target_modules="all-linear",
            r=lora.rank,
            lora_alpha=lora.alpha or 2 * lora.rank,
            lora_dropout=lora.dropout,
        )
        model = get_peft_model(model, settings)
    return model


def load_frozen(source: str, hardware: Hardware, device: torch.device) -> Any:
    """A model to score with. An adapter stays apart, as in training: merging would round it."""
    model = Checkpoint.find(source).load_model(compute_dtype(hardware), trainable_adapter=True)
    return model.to(device).eval()


@torch.no_grad()
def score(
    config: TrainConfig, source: str, groups: Sequence[Sequence[Item]], size: int, description: str
) -> list[list[tuple[float, bool]]]:
    """For each answer in each group: its log-probability, and whether it is the greedy reply."""
    device, dtype = choose_device(config.hardware.device), compute_dtype(config.hardware)
    model = load_frozen(source, config.hardware, device)
    scorer = Scorer(model)
    results: list[list[tuple[float, bool]]] = []
    with (
        progress(description, len(groups)) as advance,
        torch.autocast(device.type, dtype, enabled=dtype != torch.float32),
    ):
        for group in groups:
            results.append([])
            for first in range(0, len(group), size):
                scores = scorer(model, group[first : first + size], device)
                results[-1] += zip(scores.log_probs.tolist(), scores.exact.tolist(), strict=True)
            advance()
    del model
    release_memory()
    return results


def release_memory() -> None:
    """Give back what a dropped model held, before the next one or another process needs it."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
