"""Finding and loading a checkpoint: a hub id or a folder; native, ChatGLM3 or a LoRA adapter."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
    PreTrainedTokenizerBase,
)
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
)
from transformers.utils import logging as transformers_logging
from transformers.utils.hub import cached_file

from awg_agents.models import chatglm
from awg_agents.prompt import RECORD_FILE, PromptRecord
from awg_env.errors import AwgError, ConfigError, require, unknown_name
from awg_env.files import read_json

_HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_TEXT_LAYERS = ".language_model."


@dataclass(frozen=True)
class Checkpoint:
    """Where a model's files are. `base` is set for a LoRA adapter."""

    source: str
    config: dict[str, Any]
    base: Checkpoint | None = None

    @classmethod
    def find(cls, source: str | Path) -> Checkpoint:
        """Read a checkpoint's configuration without loading its weights."""
        folder = Path(source).expanduser()
        if folder.is_dir():
            source = folder
        elif folder.exists() or not _HUB_ID.fullmatch(str(source)):
            raise ConfigError(f"{source} is not a folder. Name a checkpoint's folder or a hub id.")
        source = str(source)
        with _explained(source):
            if file := _find_file(source, "config.json"):
                return cls(source, read_json(file))
            if file := _find_file(source, "adapter_config.json"):
                base_source = read_json(file).get("base_model_name_or_path")
                if not base_source or base_source == source:
                    raise ConfigError(f"{file} names no base model in base_model_name_or_path.")
                base = cls.find(base_source)
                return cls(source, base.config, base)
        if folder.is_dir():
            found = [*folder.glob(f"*/{RECORD_FILE}"), *folder.glob(f"*/*/{RECORD_FILE}")]
            inside = sorted(str(file.parent) for file in found)
            hint = f" Did you mean {' or '.join(inside)}?" if inside else ""
            raise ConfigError(f"{source} holds no config.json or adapter_config.json.{hint}")
        raise ConfigError(f"{source} is neither a folder nor a model on the Hugging Face hub.")

    @property
    def is_original_chatglm(self) -> bool:
        return self.base is None and chatglm.is_original(self.config)

    @property
    def reads_images(self) -> bool:
        return self.config.get("model_type") in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

    @property
    def has_text_model(self) -> bool:
        """Whether it loads as a plain causal model, as some vision models do too."""
        causal = self.config.get("model_type") in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        return causal or not self.reads_images

    def folder(self) -> Path:
        """The files of an original ChatGLM3 checkpoint, downloaded if need be."""
        with _explained(self.source):
            return chatglm.fetch(self.source)

    def trained_on(self) -> PromptRecord | None:
        """The prompt that training recorded, if it did."""
        file = _find_file(self.source, RECORD_FILE)
        return PromptRecord.read(file) if file else None

    def load_config(self) -> Any:
        if self.base:
            return self.base.load_config()
        if self.is_original_chatglm:
            return chatglm.native_config(self.config)
        with _explained(self.source):
            return AutoConfig.from_pretrained(self.source, trust_remote_code=False)

    def load_tokenizer(self) -> PreTrainedTokenizerBase:
        if self.base and not _find_file(self.source, "tokenizer_config.json"):
            return self.base.load_tokenizer()
        with _explained(self.source):
            if self.is_original_chatglm:
                return chatglm.load_tokenizer(self.folder())
            tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(
                self.source, trust_remote_code=False
            )
        # With no vocabulary files, transformers builds a tokenizer that encodes nothing.
        if not tokenizer.encode("click", add_special_tokens=False):
            raise ConfigError(f"{self.source} has no tokenizer. Copy its base model's files there.")
        return tokenizer

    def load_processor(self, settings: Mapping[str, Any] | None = None) -> Any:
        """What turns a vision model's chats and images into its inputs, with these changes."""
        if not self.reads_images:
            raise ConfigError(f"{self.source} reads no images. Name a vision model.")
        if self.base and not _find_file(self.source, "processor_config.json"):
            return self.base.load_processor(settings)
        with _explained(self.source):
            load = partial(AutoProcessor.from_pretrained, self.source, trust_remote_code=False)
            try:
                processor = load()
            except ImportError:
                require("torchvision", "vision")
                raise
            known = {*processor.to_dict(), *processor.image_processor.to_dict()}
            for name in sorted((settings or {}).keys() - known):
                raise unknown_name(
                    f"setting of the processor of {self.source}", name, sorted(known)
                )
            return load(**settings) if settings else processor

    def load_model(
        self, dtype: torch.dtype, *, trainable_adapter: bool = False, vision: bool = False
    ) -> Any:
        """The model on the CPU. An adapter that is not to be trained is merged in float32.

        In half precision it stays beside the weights, which would round most of it away.
        """
        disable_cudnn_attention()
        with _explained(self.source):
            if self.base:
                adapted = self._adapted(self.base, dtype, trainable_adapter, vision)
                if trainable_adapter:
                    return adapted
                merged = dtype == torch.float32
                return adapted.merge_and_unload() if merged else adapted.get_base_model()
            if self.is_original_chatglm:
                return chatglm.load_original(self.folder(), dtype)
            loader = AutoModelForImageTextToText if vision else AutoModelForCausalLM
            model, loaded = loader.from_pretrained(
                self.source, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(loaded["missing_keys"]):
            raise ConfigError(
                f"{self.source} lacks {len(missing)} of the model's tensors, such as {missing[0]}, "
                "so it would answer at random. Is it a causal language model, fully downloaded?"
            )
        return model

    def _adapted(self, base: Checkpoint, dtype: torch.dtype, trainable: bool, vision: bool) -> Any:
        """With vision, a model's text layers have other names, and the adapter's must match."""
        peft = require("peft", "train")
        has_vision = any(_TEXT_LAYERS in key for key in peft.load_peft_weights(self.source, "cpu"))
        model = base.load_model(dtype, vision=vision or (has_vision and base.reads_images))
        config, renamed = peft.PeftConfig.from_pretrained(self.source), None
        if not has_vision and any(_TEXT_LAYERS in name for name, _ in model.named_modules()):
            old, new = r"^model\.(?=layers|embed_tokens)", f"model{_TEXT_LAYERS}"
            renamed = {old: new}
            if isinstance(config.target_modules, set):
                config.target_modules = {re.sub(old, new, name) for name in config.target_modules}
            config.exclude_modules = rf"(?!model{re.escape(_TEXT_LAYERS)}|lm_head).*"
        return peft.PeftModel.from_pretrained(
            model,
            self.source,
            is_trainable=trainable,
            config=config,
            key_mapping=renamed,
            strict_adapter_check="error",
        )


def fingerprint(weights: Iterable[torch.Tensor], settings: str = "") -> str:
    """A hash of a sample of every tensor, to notice a checkpoint that was trained anew."""
    digest = hashlib.sha256(settings.encode())
    for weight in weights:
        values = weight.detach().flatten()
        digest.update(values[:: max(1, len(values) // 256)].float().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]


def rope_boundary(config: Any) -> int | None:
    """With LongRoPE, the length past which every position of a batch is encoded differently."""
    rope = getattr(config.get_text_config(), "rope_parameters", None) or {}
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else None


def choose_device(name: str | None = None) -> torch.device:
    """The named device, checked; else CUDA, MPS or the CPU, whichever is there first."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name is None or name == "auto":
        return accelerator or torch.device("cpu")
    present = ["cpu"]
    if accelerator:
        count = torch.accelerator.device_count()
        present += [accelerator.type, *(f"{accelerator.type}:{index}" for index in range(count))]
    if name.strip().lower() not in present:
        raise ConfigError(f"There is no device {name!r} here. Use one of: {', '.join(present)}.")
    return torch.device(name.strip().lower())


def choose_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware computes in it. Emulated, it is many times slower."""
    if device.type == "cpu":
        able = torch.cpu.get_capabilities()
        return torch.bfloat16 if able.get("avx512_bf16") or able.get("amx_bf16") else torch.float32
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.float16


def disable_cudnn_attention() -> None:
    """Make PyTorch use its other attention kernels, in this whole process.

    cuDNN's builds a plan for every new sequence length, which here is nearly every call, and it
    has been reported to give NaN gradients with attention masks.
    """
    torch.backends.cuda.enable_cudnn_sdp(False)


@contextmanager
def quiet_progress() -> Iterator[None]:
    """Hide transformers' bars for reading and writing weights, which would tear our own."""
    previous = transformers_logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True})
    )
    try:
        yield
    finally:
        transformers_logging.set_tqdm_hook(previous)


def _find_file(source: str, name: str) -> Path | None:
    found = cached_file(source, name, _raise_exceptions_for_missing_entries=False)
    return Path(found) if found else None


@contextmanager
def _explained(source: str) -> Iterator[None]:
    """The loaders raise a dozen kinds of error, nearly always about the user's files."""
    try:
        with quiet_progress():
            yield
    except AwgError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:400]
        raise ConfigError(f"Could not load the model {source}: {cause}") from error
