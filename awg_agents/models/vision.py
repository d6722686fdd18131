"""Images in a prompt: the tokens that stand for them, and what the model's encoder makes of them.

A processor writes one placeholder token for every image alike. Here each image's placeholders are
*marked*: replaced by a negative number that is a hash of its pixels. Prompts then share a prefix
only as far as they show the same, so whatever reads common text once does so for images too.
"""

from __future__ import annotations

import hashlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import safetensors.torch
import torch
from PIL import Image

from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import fingerprint
from awg_agents.prompt import Message
from awg_agents.support.storage import writing
from awg_env.chat import Tools, images_in, parts_of, with_image, with_texts
from awg_env.errors import ConfigError
from awg_env.files import write_atomic

MEMORY_BYTES = 2**30
Images = Callable[[], Iterable[Image.Image]]
"""Gives a prompt's images. It is called only if one of them has not been encoded yet."""
_Features = dict[str, torch.Tensor]
"""What an image adds to the first layers' inputs, by the layer's number, and perhaps its grid."""
_GRID = "image_grid_thw"
_TOKEN_TYPES = {"token_type_ids", "mm_token_type_ids"}


def mark_of(image: Image.Image) -> int:
    digest = hashlib.sha256(f"{image.mode} {image.size}".encode() + image.tobytes()).digest()
    return ~int.from_bytes(digest[:7])


def takes_encoded_images(model: Any) -> bool:
    """Nearly all do. Llama 3.2 Vision attends to its images apart from the text."""
    return "mm_encoder_outputs" in inspect.signature(model.forward).parameters


class VisionEncoder(ChatEncoder):
    """The model's processor decides how an image is cut up, and how many tokens stand for it."""

    def __init__(
        self, processor: Any, config: Any, stop_ids: int | Iterable[int] | None = None
    ) -> None:
        processor.tokenizer.chat_template = (
            processor.chat_template or processor.tokenizer.chat_template
        )
        super().__init__(processor.tokenizer, stop_ids)
        self.processor, self.placeholder = processor, getattr(config, "image_token_id", -1)
        self._image_tokens: dict[tuple[tuple[int, int], ...], int] = {}
        self._placeholders = cache(self._count_placeholders)

    def prompt_ids(self, messages: Sequence[Message], tools: Tools = ()) -> list[int]:
        if not images_in(messages):
            return super().prompt_ids(messages, tools)
        return list(self.process([messages], tools)["input_ids"][0].tolist())

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        """Fitting a prompt counts it many times, so an image is processed once for each size."""
        if not (sizes := tuple(image.size for image in images_in(messages))):
            return super().count_tokens(messages, tools)
        count = len(self._encode(self._text(messages, tools)))
        if sizes not in self._image_tokens:
            self._image_tokens[sizes] = len(self.prompt_ids(messages, tools)) - count
        return count + self._image_tokens[sizes]

    def marked(self, ids: Sequence[int], images: Sequence[Image.Image]) -> list[int]:
        marks = [
            mark for each in images for mark in [mark_of(each)] * self._placeholders(each.size)
        ]
        if (given := ids.count(self.placeholder)) != len(marks):
            raise ConfigError(
                f"A prompt has {given} tokens for its {len(images)} images, and the processor of "
                f"{self.tokenizer.name_or_path} gives them {len(marks)}. If a server sampled it, "
                "start that with the checkpoint's own image settings."
            )
        remaining = iter(marks)
        return [next(remaining) if token == self.placeholder else token for token in ids]

    def unmarked(self, ids: Sequence[int]) -> list[int]:
        return [self.placeholder if token < 0 else token for token in ids]

    def tensors(self, images: Sequence[Image.Image]) -> Any:
        """The model's inputs for a batch of chats, each with one of these images of one size."""
        return self.process([with_image([{"role": "user", "content": "?"}], i) for i in images])

    def _count_placeholders(self, size: tuple[int, int]) -> int:
        return int((self.tensors([Image.new("RGB", size)])["input_ids"] == self.placeholder).sum())

    def process(self, chats: Sequence[Sequence[Message]], tools: Tools = ()) -> Any:
        """The processor's tensors for chats of one length."""
        texts, images = [self._text(chat, tools) for chat in chats], list(map(images_in, chats))
        with self._lock:
            return self.processor(
                text=texts, images=images, add_special_tokens=False, return_tensors="pt"
            )

    def _text(self, messages: Sequence[Message], tools: Tools) -> str:
        """A processor tokenizes the whole chat at once, so control tokens in it are broken up."""

        def defused(text: str) -> str:
            return self._control.sub(lambda token: f"{token[0][0]}\u200b{token[0][1:]}", text)

        chat = [with_texts(message, defused) for message in self._adapted(messages)]
        return self._render(chat, reply_follows=True, tools=tools)

    def _render(self, messages: Sequence[Any], *, reply_follows: bool, tools: Tools = ()) -> str:
        # Many of these templates skip a content that is a plain string.
        listed = [{**message, "content": parts_of(message)} for message in messages]
        return super()._render(listed, reply_follows=reply_follows, tools=tools)


class Vision:
    """Turns marked tokens into a model's arguments. Its frozen encoder sees each image once.

    Args:
        model: Without peft's or accelerate's wrapper.
        encoder: The model's.
        folder: Keeps the encoder's outputs for other processes and later stages.
        gigabytes: Nothing more is written to a folder that holds so much.

    Attributes:
        causal: No token sees a later one. In some models, those of one image see each other.
    """

    def __init__(
        self, model: Any, encoder: VisionEncoder, folder: Path | None = None, gigabytes: float = 0
    ) -> None:
        if not takes_encoded_images(model):
            raise ConfigError(
                f"In transformers, {model.config.model_type} takes no images that are encoded "
                "already, so it cannot be trained on screenshots here. Name another model."
            )
        self.encoder, self._model, self._folder = encoder, model, folder
        self._token_types = _TOKEN_TYPES & set(encoder.tensors([Image.new("RGB", (64, 64))]))
        self._rope_index = getattr(model.base_model, "get_rope_index", None)
        self.causal = bool(self._rope_index) or not self._token_types
        self._known: dict[int, _Features] = {}
        if folder:
            writers = (
                torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1
            )
            used = sum(file.stat().st_size for file in folder.glob("*.features"))
            self._room = (gigabytes * 1e9 - used) / writers
            text = {*model.get_decoder().parameters(), *model.get_output_embeddings().parameters()}
            frozen = (weight for weight in model.parameters() if weight not in text)
            settings = f"{model.dtype} {encoder.processor.image_processor.to_json_string()}"
            self._name = fingerprint(frozen, settings)

    def load(self, prompts: Iterable[tuple[Sequence[int], Images]]) -> None:
        """Get ready for these prompts, by encoding together the images that are new."""
        wanted: dict[int, _Features] = {}
        new: defaultdict[tuple[int, int], dict[int, Image.Image]] = defaultdict(dict)
        for ids, images in prompts:
            marks = [token for token in dict.fromkeys(ids) if token < 0 and token not in wanted]
            wanted |= {mark: self._known.pop(mark, {}) or self._stored(mark) for mark in marks}
            if missing := {mark for mark in marks if not wanted[mark]}:
                for image in images():
                    if (mark := mark_of(image)) in missing:
                        new[image.size][mark] = image
        for batch in new.values():
            for mark, features in zip(batch, self._encode(list(batch.values())), strict=True):
                wanted[mark] = features
                self._store(mark, features)
        size = sum(map(_bytes, chain(self._known.values(), wanted.values())))
        while size > MEMORY_BYTES and self._known:
            size -= _bytes(self._known.pop(next(iter(self._known))))
        self._known |= wanted

    def positions(self, ids: Sequence[int]) -> torch.Tensor:
        """A row for each token. Qwen's have three columns, with a grid for each image."""
        if not self._rope_index:
            return torch.arange(len(ids))[:, None]
        row, grids = torch.tensor([ids]), [features[_GRID] for features in self._shown_in(ids)]
        positions: torch.Tensor = self._rope_index(
            input_ids=row.masked_fill(row < 0, self.encoder.placeholder),
            mm_token_type_ids=(row < 0).int(),
            image_grid_thw=torch.cat(grids) if grids else None,
        )[0]
        return positions[:, 0].T

    def arguments(self, ids: torch.Tensor, positions: torch.Tensor) -> dict[str, Any]:
        """The model's, for rows of marked tokens that hold whole images, and their `positions`."""
        placeholder, marked = self.encoder.placeholder, ids < 0
        # A model may write the placeholder itself, and would then look for one more image.
        plain = ids.masked_fill(ids == placeholder, min(self.encoder.stop_ids))
        arguments: dict[str, Any] = {
            "input_ids": plain.masked_fill(marked, placeholder),
            "position_ids": positions.permute(2, 0, 1).squeeze(0).to(ids.device),
        }
        if not (shown := list(self._shown_in(ids[marked].tolist()))):
            return arguments
        count = len(shown[0].keys() - {_GRID})
        layers = (torch.cat([each[str(n)] for each in shown], -2) for n in range(count))
        first, *deeper = (f.to(ids.device) if f.ndim == 3 else [f.to(ids.device)] for f in layers)
        # Not a ModelOutput, which DDP would take apart on its way to a GPU.
        output = SimpleNamespace(pooler_output=first, deepstack_features=deeper, to_tuple=tuple)
        types = dict.fromkeys(self._token_types, marked.long())
        return arguments | types | {"mm_encoder_outputs": {"image": output}}

    def _shown_in(self, ids: Sequence[int]) -> Iterator[_Features]:
        marks = (token for token in ids if token < 0)
        for mark in marks:
            yield (features := self._known[mark])
            list(islice(marks, features["0"].shape[-2] - 1))

    @torch.no_grad()
    def _encode(self, images: Sequence[Image.Image]) -> list[_Features]:
        model, encode = self._model, self._model.base_model.get_image_features
        inputs = self.encoder.tensors(images).to(device=model.device, dtype=model.dtype)
        taken = inputs.keys() & inspect.signature(encode).parameters
        training = model.training
        model.eval()
        output = encode(**{name: inputs[name] for name in taken}, return_dict=True)
        model.train(training)
        batched = {_GRID: inputs[_GRID]} if self._rope_index else {}
        layers = [output.pooler_output, *(output.get("deepstack_features") or ())]
        for number, layer in enumerate(layers):
            rows = torch.cat([part.reshape(-1, part.shape[-1]) for part in layer])
            # Models want back what they gave: a list of matrices, or one tensor of three axes.
            batched[str(number)] = rows[None] if torch.is_tensor(layer) else rows
        parts = (each.chunk(len(images), -2) for each in batched.values())
        return [
            {name: part.to("cpu", copy=True) for name, part in zip(batched, own, strict=True)}
            for own in zip(*parts, strict=True)
        ]

    def _file(self, mark: int) -> Path | None:
        return self._folder and self._folder / f"{self._name}{mark:x}.features"

    def _stored(self, mark: int) -> _Features:
        file = self._file(mark)
        return safetensors.torch.load(file.read_bytes()) if file and file.exists() else {}

    def _store(self, mark: int, features: _Features) -> None:
        if (file := self._file(mark)) and self._room >= _bytes(features):
            self._room -= _bytes(features)
            with writing(file):
                write_atomic(file, safetensors.torch.save(features))


def _bytes(features: _Features) -> int:
    return sum(each.nbytes for each in features.values())
