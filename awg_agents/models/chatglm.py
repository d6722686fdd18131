"""ChatGLM3 checkpoints as transformers' own `GlmForCausalLM`, with no remote code.

The two architectures compute the same function. Only the names differ, and the original fuses the
query, key and value projections into one matrix.
"""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import EntryNotFoundError
from safetensors.torch import load_file, save_file
from sentencepiece import SentencePieceProcessor
from tokenizers import AddedToken, Tokenizer, decoders, normalizers
from tokenizers.models import BPE
from transformers import (
    GenerationConfig,
    GlmConfig,
    GlmForCausalLM,
    PreTrainedTokenizerBase,
    PreTrainedTokenizerFast,
)

from awg_agents.support.storage import draft_of, replacing_folder
from awg_env.errors import ConfigError
from awg_env.files import read_json

# Each setting that the mapping relies on: the value it needs, and the original code's default.
_REQUIRED = {
    "rmsnorm": (True, True),
    "post_layer_norm": (True, True),
    "multi_query_attention": (True, False),
    "add_bias_linear": (False, False),
    "apply_residual_connection_post_layernorm": (False, False),
    "quantization_bit": (False, 0),
    "pre_seq_len": (False, None),
}
_RENAMED = {
    "transformer.embedding.word_embeddings.": "model.embed_tokens.",
    "transformer.encoder.final_layernorm.": "model.norm.",
    "transformer.encoder.layers.": "model.layers.",
    "transformer.output_layer.": "lm_head.",
    ".self_attention.dense.": ".self_attn.o_proj.",
    ".mlp.dense_h_to_4h.": ".mlp.gate_up_proj.",
    ".mlp.dense_4h_to_h.": ".mlp.down_proj.",
}
_FUSED = re.compile(r"self_attention\.query_key_value")
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
TOKENIZER_FILE = "tokenizer.model"

# Their ids follow the last piece. The original spells two of them `sop` and `eop`, which as added
# tokens would split "philosophy" and "people".
_CONTROL = (
    *("[MASK]", "[gMASK]", "[sMASK]", "<sop>", "<eop>"),
    *("<|system|>", "<|user|>", "<|assistant|>", "<|observation|>"),
)
# The original encodes the newline and the content apart, and so starts each with a space.
_CHAT_TEMPLATE = (
    "[gMASK]<sop>{% for message in messages %}"
    "{{ '<|' + message['role'] + '|>\\n' }}"
    "{% if message['content'] %}{{ ' ' + message['content'] }}{% endif %}"
    "{% endfor %}{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


def is_original(config: Mapping[str, Any]) -> bool:
    """Whether this `config.json` belongs to a checkpoint in ChatGLM's own layout."""
    return config.get("model_type") == "chatglm"


def native_config(original: Mapping[str, Any]) -> GlmConfig:
    """Translate the configuration, refusing variants that the native class cannot express."""
    for key, (needed, default) in _REQUIRED.items():
        if bool(original.get(key, default)) != needed:
            raise ConfigError(
                f"This ChatGLM checkpoint has {key}={original.get(key, default)!r}, which the "
                "native GLM cannot express. Use an unquantised ChatGLM3 without prefix tuning."
            )
    try:
        return GlmConfig(
            architectures=["GlmForCausalLM"],
            num_hidden_layers=original["num_layers"],
            hidden_size=original["hidden_size"],
            num_attention_heads=original["num_attention_heads"],
            intermediate_size=original["ffn_hidden_size"],
            head_dim=original["kv_channels"],
            num_key_value_heads=original["multi_query_group_num"],
            vocab_size=original["padded_vocab_size"],
            rms_norm_eps=original["layernorm_epsilon"],
            max_position_embeddings=original["seq_length"],
            attention_bias=original.get("add_qkv_bias", False),
            rope_parameters={
                "rope_type": "default",
                "rope_theta": 10000.0 * original.get("rope_ratio", 1),
                "partial_rotary_factor": 0.5,
            },
            pad_token_id=0,
            eos_token_id=2,
            tie_word_embeddings=False,
            dtype=original.get("torch_dtype", "float16"),
        )
    except KeyError as error:
        raise ConfigError(f"The ChatGLM checkpoint's config.json lacks {error}.") from None


def fetch(source: str) -> Path:
    """The checkpoint's folder. From the hub, take one set of weights and none of the code."""
    if Path(source).expanduser().is_dir():
        return Path(source).expanduser()
    try:
        hf_hub_download(source, "model.safetensors.index.json")
        weights = "model*.safetensors*"
    except EntryNotFoundError:
        weights = "pytorch_model*.bin*"
    patterns = ["config.json", TOKENIZER_FILE, "MODEL_LICENSE", "model.safetensors", weights]
    return Path(snapshot_download(source, allow_patterns=patterns))


def load_tokenizer(folder: Path) -> PreTrainedTokenizerBase:
    """The tokenizer and chat format of an original checkpoint."""
    context = read_json(folder / "config.json")["seq_length"]
    return build_tokenizer(folder / TOKENIZER_FILE, context)


def load_original(folder: Path, dtype: torch.dtype) -> GlmForCausalLM:
    """Load an original checkpoint, converting it in memory."""
    config = native_config(read_json(folder / "config.json"))
    weights = {
        name: tensor
        for shard in _native_shards(_shard_files(folder), config)
        for name, tensor in shard.items()
    }
    model = GlmForCausalLM.from_pretrained(None, config=config, state_dict=weights, dtype=dtype)
    model.generation_config = _generation_config(folder)
    return model


def convert(
    source: Path, out: Path, on_shard: Callable[[int, int], object] = lambda done, total: None
) -> None:
    """Save an original checkpoint in the native layout, holding one shard in memory at a time.

    `out` appears whole or not at all.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out} already exists. Name a new or empty folder.")
    config = native_config(read_json(source / "config.json"))
    files = _shard_files(source)
    out = out.resolve()
    shutil.rmtree(draft_of(out), ignore_errors=True)
    with replacing_folder(out) as partial:
        if (source / TOKENIZER_FILE).is_file():
            load_tokenizer(source).save_pretrained(partial)
        if (source / "MODEL_LICENSE").is_file():
            shutil.copyfile(source / "MODEL_LICENSE", partial / "MODEL_LICENSE")
        config.save_pretrained(partial)
        _generation_config(source).save_pretrained(partial)
        located: dict[str, str] = {}
        size = 0
        for shard in _native_shards(files, config):
            number = len(set(located.values())) + 1
            name = f"model-{number:05d}-of-{len(files):05d}.safetensors"
            save_file(shard, partial / name, metadata={"format": "pt"})
            located |= dict.fromkeys(shard, name)
            size += sum(tensor.nbytes for tensor in shard.values())
            on_shard(number, len(files))
            del shard
        index = {"metadata": {"total_size": size}, "weight_map": located}
        (partial / "model.safetensors.index.json").write_text(json.dumps(index, indent=2))


def _generation_config(folder: Path) -> GenerationConfig:
    stops = stop_ids(folder / TOKENIZER_FILE) if (folder / TOKENIZER_FILE).is_file() else [2]
    return GenerationConfig(eos_token_id=stops, pad_token_id=0)


def _shard_files(folder: Path) -> list[Path]:
    missing: list[str] = []
    for name in _WEIGHT_FILES:
        index = folder / f"{name}.index.json"
        names = sorted(set(read_json(index)["weight_map"].values())) if index.is_file() else [name]
        absent = [shard for shard in names if not (folder / shard).is_file()]
        if not absent:
            return [folder / shard for shard in names]
        if index.is_file():
            missing += absent
    wanted = missing[0] if missing else " or ".join(_WEIGHT_FILES)
    raise ConfigError(f"{folder} lacks {wanted}. Download the checkpoint again.")


def _read_shard(file: Path) -> dict[str, torch.Tensor]:
    try:
        if file.suffix == ".safetensors":
            return load_file(file)
        tensors: dict[str, torch.Tensor] = torch.load(file, "cpu", weights_only=True, mmap=True)
    except Exception as error:
        raise ConfigError(
            f"{file} holds no readable weights ({type(error).__name__}). It may be cut short or "
            "a Git LFS pointer. Download it again."
        ) from error
    return tensors


def _native_shards(files: list[Path], config: GlmConfig) -> Iterator[dict[str, torch.Tensor]]:
    """Convert shard by shard, checking every name and shape: transformers would only warn."""
    with torch.device("meta"):
        wanted = {name: value.shape for name, value in GlmForCausalLM(config).state_dict().items()}

    def checked(file: Path) -> dict[str, torch.Tensor]:
        shard = dict(_native_tensors(_read_shard(file), config))
        for name, tensor in shard.items():
            if wanted.pop(name, None) != tensor.shape:
                raise ConfigError(
                    f"{file}: {name} of shape {tuple(tensor.shape)} does not fit config.json."
                )
        return shard

    yield from map(checked, files)
    if wanted:
        raise ConfigError(f"{files[0].parent} lacks {len(wanted)} tensors, such as {min(wanted)}.")


def _native_tensors(
    shard: dict[str, torch.Tensor], config: GlmConfig
) -> Iterator[tuple[str, torch.Tensor]]:
    for name, tensor in shard.items():
        if name.endswith("rotary_pos_emb.inv_freq"):
            continue
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        if not _FUSED.search(name):
            yield name, tensor.contiguous()
            continue
        queries = config.num_attention_heads * (config.head_dim or 0)
        keys = (config.num_key_value_heads or 0) * (config.head_dim or 0)
        for part, rows in zip("qkv", tensor.tensor_split([queries, queries + keys]), strict=True):
            yield _FUSED.sub(f"self_attn.{part}_proj", name), rows.clone()


def build_tokenizer(file: Path, context_tokens: int) -> PreTrainedTokenizerBase:
    """A tokenizer that gives the original's ids, for text and for chats."""
    pieces = _read_pieces(file)
    vocabulary = {pieces.id_to_piece(index): index for index in range(len(pieces))}
    # SentencePiece merges whichever adjacent pair makes the piece with the best score.
    merges = [
        (piece[:cut], piece[cut:])
        for piece in sorted(vocabulary, key=lambda piece: -pieces.get_score(vocabulary[piece]))
        for cut in range(1, len(piece))
        if piece[:cut] in vocabulary and piece[cut:] in vocabulary
    ]
    backend = Tokenizer(
        BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    )
    backend.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    backend.decoder = decoders.Sequence(
        [
            decoders.Replace("▁", " "),
            decoders.ByteFallback(),
            decoders.Fuse(),
            decoders.Strip(" ", 1),
        ]
    )
    backend.add_special_tokens(
        [AddedToken(text, special=True, normalized=False) for text in ("<unk>", "</s>", *_CONTROL)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        unk_token="<unk>",
        pad_token="<unk>",
        eos_token="</s>",
        extra_special_tokens=list(_CONTROL),
        chat_template=_CHAT_TEMPLATE,
        model_max_length=context_tokens,
        padding_side="left",
        clean_up_tokenization_spaces=False,
    )


def stop_ids(file: Path) -> list[int]:
    """A reply ends with the end of the text, or where another role would speak."""
    pieces = _read_pieces(file)
    roles = [len(pieces) + _CONTROL.index(role) for role in ("<|user|>", "<|observation|>")]
    return [pieces.eos_id(), *roles]


def _read_pieces(file: Path) -> SentencePieceProcessor:
    try:
        return SentencePieceProcessor(model_file=str(file))
    except (OSError, RuntimeError):
        raise ConfigError(
            f"{file} is missing or no SentencePiece model. Copy it from the original checkpoint."
        ) from None
