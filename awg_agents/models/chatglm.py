"""ChatGLM3 checkpoints as transformers' own `GlmForCausalLM`, with no remote code.

The two architectures compute the same function. Only the names differ, and the original fuses the
query, key and value projections into one matrix.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import EntryNotFoundError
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
from transformers.modeling_utils import load_state_dict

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
_FUSED = "self_attention.query_key_value"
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


def load_original(folder: Path, dtype: Any) -> GlmForCausalLM:
    """Load an original checkpoint, checking every name and shape: transformers would only warn."""
    config = native_config(read_json(folder / "config.json"))
    files = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))
    weights = {name: tensor for file in files for name, tensor in _native_tensors(file, config)}
    with torch.device("meta"):
        wanted = GlmForCausalLM(config).state_dict()
    for name, tensor in weights.items():
        if name not in wanted or wanted[name].shape != tensor.shape:
            raise ConfigError(f"{folder}: {name} {tuple(tensor.shape)} does not fit config.json.")
    if missing := wanted.keys() - weights.keys():
        raise ConfigError(
            f"{folder} lacks {len(missing)} tensors, such as {min(missing)}. Download it again."
        )
    model = GlmForCausalLM.from_pretrained(None, config=config, state_dict=weights, dtype=dtype)
    stops = stop_ids(folder / TOKENIZER_FILE) if (folder / TOKENIZER_FILE).is_file() else [2]
    model.generation_config = GenerationConfig(eos_token_id=stops, pad_token_id=0)
    return model


def convert(source: Path, out: Path) -> None:
    """Save an original checkpoint in the native layout. `out` appears whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ConfigError(f"{out} already exists. Name a new or empty folder.")
    model = load_original(source, native_config(read_json(source / "config.json")).dtype)
    shutil.rmtree(draft_of(out := out.resolve()), ignore_errors=True)
    with replacing_folder(out) as draft:
        model.save_pretrained(draft, max_shard_size="2GB")
        if (source / TOKENIZER_FILE).is_file():
            load_tokenizer(source).save_pretrained(draft)
        if (source / "MODEL_LICENSE").is_file():
            shutil.copy(source / "MODEL_LICENSE", draft)


def _native_tensors(file: Path, config: GlmConfig) -> Iterator[tuple[str, torch.Tensor]]:
    try:
        shard = load_state_dict(file, weights_only=True)
    except Exception as error:
        raise ConfigError(f"{file} holds no readable weights. Download it again.") from error
    queries = config.num_attention_heads * (config.head_dim or 0)
    keys = (config.num_key_value_heads or 0) * (config.head_dim or 0)
    for name, tensor in shard.items():
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        if _FUSED in name:
            parts = zip("qkv", tensor.tensor_split([queries, queries + keys]), strict=True)
            for part, rows in parts:
                yield name.replace(_FUSED, f"self_attn.{part}_proj"), rows.clone()
        elif not name.endswith("rotary_pos_emb.inv_freq"):
            yield name, tensor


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
