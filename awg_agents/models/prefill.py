"""Reading a batch of prompts into one key-value cache, doing as little of it as possible.

An agent's prompts repeat: the instructions always, and the task and most of the page from one step
to the next. Each prompt starts from the longest prefix that a recent one shares with it. A long
rest is read alone, with no padding. Short ones go together, since every pass loads all the weights.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

from awg_agents.models.chat import shared_length
from awg_agents.models.checkpoint import rope_boundary
from awg_agents.models.vision import Vision

CACHE_BYTES = 2**30
CACHE_PROMPTS = 128
_SHORT_TOKENS = 96
_MAX_PADDING = 64
"""On a CPU, one more pass takes about as long as this many more tokens."""
States = tuple[torch.Tensor, torch.Tensor]
"""Keys and values, each of rows by heads by tokens by features."""

_SPARE_TOKENS = 32


class Prefilled(NamedTuple):
    """A row per prompt, aligned on the right."""

    logits: torch.Tensor
    cache: Any
    mask: torch.Tensor
    position: torch.Tensor
    """That of the last token, as `Prefiller.forward` takes it."""


@dataclass(eq=False)
class _Prefix:
    ids: Sequence[int]
    layers: list[States]
    logits: torch.Tensor

    @cached_property
    def nbytes(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.layers)


@dataclass(eq=False)
class _Unread:
    ids: Sequence[int]
    shared: int
    layers: list[States]
    """Those of the first `shared` tokens."""

    @property
    def rest(self) -> Sequence[int]:
        return self.ids[self.shared :]


class Prefiller:
    """Runs a model over prompts, and over one more token for each row of a cache."""

    def __init__(self, model: Any, vision: Vision | None = None) -> None:
        self.model, self.vision = model, vision
        self.tokens_read = 0
        self.rope_boundary = rope_boundary(model.config) or math.inf
        self._known: list[_Prefix] = []
        self._parameters = set(inspect.signature(model.forward).parameters)
        with torch.inference_mode():
            _, cache = self._read([_Unread([1, 1], 0, [])], None, None)
        # Sliding windows and recurrent states forget the past, so they cannot be cut or joined.
        self._plain = type(cache) is DynamicCache and all(
            type(layer) is DynamicLayer and layer.get_seq_length() == 2 for layer in cache.layers
        )
        self._plain &= vision.causal if vision else True

    def forward(
        self,
        ids: torch.Tensor,
        cache: Any,
        mask: torch.Tensor | None,
        positions: torch.Tensor,
        **pixels: Any,
    ) -> tuple[torch.Tensor, Any]:
        """The logits after the last of `ids`, and the grown cache.

        `mask` covers both. `positions` are those of `ids`: rows by tokens by axes.
        """
        # Given a count, the model slices, and torch then copies the output layer for every row.
        optional = {"logits_to_keep": ids.new_tensor([-1]), "position_ids": positions[..., 0]}
        inputs = {name: value for name, value in optional.items() if name in self._parameters}
        inputs |= self.vision.arguments(ids, positions) if self.vision else {"input_ids": ids}
        output = self.model(
            **pixels | inputs | {"attention_mask": mask}, cache=cache, use_cache=True
        )
        return output.logits[:, -1].float(), output.cache

    def prefill(self, prompts: Sequence[Sequence[int]]) -> Prefilled:
        mask = self._tensor(_on_the_right([[1] * len(ids) for ids in prompts]))
        position = torch.stack([self._positions(ids)[-1:] for ids in prompts])
        if not self._plain:
            self.tokens_read += mask.numel()
            whole = [_Unread(ids, 0, []) for ids in prompts]
            return Prefilled(*self._read(whole, None, mask), mask, position)
        rows = self._read_all(prompts)
        logits = torch.cat([row.logits for row in rows])
        return Prefilled(logits, joined([row.layers for row in rows]), mask, position)

    def whole(self, prompt: Sequence[int], tensors: Any) -> Prefilled:
        """One prompt with its processor's tensors, of which nothing is reused or remembered."""
        ids, positions = self._tensor([prompt]), self._positions(prompt)[None]
        mask, pixels = torch.ones_like(ids), tensors.to(device=ids.device, dtype=self.model.dtype)
        return Prefilled(
            *self.forward(ids, None, mask, positions, **pixels), mask, positions[:, -1:]
        )

    def forget(self) -> None:
        """Drop the remembered prompts, to free memory or because the weights changed."""
        self._known.clear()

    def _read_all(self, prompts: Sequence[Sequence[int]]) -> list[_Prefix]:
        read, short = {}, []
        for ids in prompts:
            if same := next((known for known in self._known if known.ids == ids), None):
                read[tuple(ids)] = same
                continue
            unread = self._start_of(ids)
            # Padding lies inside a row, so the model must take each token's position from us.
            may_pad = unread.shared and "position_ids" in self._parameters
            if may_pad and len(unread.rest) <= _SHORT_TOKENS:
                short.append(unread)
            else:
                read[tuple(ids)] = self._read_alone(unread)
        for batch in _by_length(short):
            read |= {tuple(known.ids): known for known in self._read_together(batch)}
        return [read[tuple(ids)] for ids in prompts]

    def _start_of(self, ids: Sequence[int]) -> _Unread:
        long = len(ids) > self.rope_boundary
        alike = (known for known in self._known if (len(known.ids) > self.rope_boundary) == long)
        nearest = max(alike, key=lambda known: shared_length(known.ids, ids), default=None)
        # Only a whole prompt's logits are kept, so the last token is always run.
        shared = shared_length(nearest.ids, ids[:-1]) if nearest else 0
        layers = nearest.layers if nearest and shared else []
        return _Unread(ids, shared, [(k[:, :, :shared], v[:, :, :shared]) for k, v in layers])

    def _read_alone(self, unread: _Unread) -> _Prefix:
        start = DynamicCache(unread.layers) if unread.shared else None
        logits, cache = self._read([unread], start, None)
        return self._remember(unread, [(each.keys, each.values) for each in cache.layers], logits)

    def _read_together(self, batch: list[_Unread]) -> Iterator[_Prefix]:
        starts = _on_the_right([[1] * unread.shared for unread in batch])
        rests = _on_the_right([[1] * len(unread.rest) for unread in batch])
        mask = torch.cat([self._tensor(starts), self._tensor(rests)], dim=1)
        logits, cache = self._read(batch, joined([unread.layers for unread in batch]), mask)
        for row, unread in enumerate(batch):
            real = mask[row].nonzero()[:, 0]
            layers = [
                (
                    each.keys[row, None].index_select(2, real),
                    each.values[row, None].index_select(2, real),
                )
                for each in cache.layers
            ]
            yield self._remember(unread, layers, logits[row, None])

    def _read(
        self, batch: list[_Unread], cache: Any, mask: torch.Tensor | None
    ) -> tuple[torch.Tensor, Any]:
        ids = self._tensor(_on_the_right([unread.rest for unread in batch]))
        positions = [self._positions(unread.ids)[unread.shared :] for unread in batch]
        return self.forward(ids, cache, mask, pad_sequence(positions, True, padding_side="left"))

    def _positions(self, ids: Sequence[int]) -> torch.Tensor:
        positions = self.vision.positions(ids) if self.vision else torch.arange(len(ids))[:, None]
        return positions.to(self.model.device)

    def _remember(self, unread: _Unread, layers: list[States], logits: torch.Tensor) -> _Prefix:
        self.tokens_read += len(unread.rest)
        read = _Prefix(unread.ids, layers, logits)
        self._known = [*self._known[-CACHE_PROMPTS:], read]
        size = sum(known.nbytes for known in self._known)
        while size > CACHE_BYTES and len(self._known) > 1:
            size -= self._known.pop(0).nbytes
        return read

    def _tensor(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.tensor(rows, device=self.model.device)


def _on_the_right(rows: Sequence[Sequence[int]]) -> list[list[int]]:
    width = max(map(len, rows))
    return [[0] * (width - len(row)) + list(row) for row in rows]


def _by_length(waiting: list[_Unread]) -> list[list[_Unread]]:
    """Batches, each of which ends where padding it further would cost more than another pass."""
    batches: list[list[_Unread]] = []
    for unread in sorted(waiting, key=lambda unread: len(unread.rest)):
        last = batches[-1] if batches else []
        if last and sum(len(unread.rest) - len(other.rest) for other in last) <= _MAX_PADDING:
            last.append(unread)
        else:
            batches.append([unread])
    return batches


def joined(rows: Sequence[Sequence[States]]) -> DynamicCache:
    """One cache of several prompts' layers, aligned on the right."""
    cache = DynamicCache()
    cache.layers = [_PreallocatedLayer(layer) for layer in zip(*rows, strict=True)]
    return cache


class _PreallocatedLayer(DynamicLayer):
    """transformers' own copies itself for every token, which on a CPU outlasts the model."""

    def __init__(self, rows: Sequence[States]) -> None:
        super().__init__()
        self.lazy_initialization(*rows[0])
        self._length = max(keys.shape[2] for keys, _ in rows)
        self._buffers = [self._stacked(parts) for parts in zip(*rows, strict=True)]
        self._expose()

    def _stacked(self, parts: Sequence[torch.Tensor]) -> torch.Tensor:
        _, heads, _, features = parts[0].shape
        buffer = parts[0].new_zeros(len(parts), heads, self._length + _SPARE_TOKENS, features)
        for row, part in enumerate(parts):
            buffer[row, :, self._length - part.shape[2] : self._length] = part[0]
        return buffer

    def _expose(self) -> None:
        self.keys, self.values = (buffer[:, :, : self._length] for buffer in self._buffers)

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> States:
        start, self._length = self._length, self._length + keys.shape[2]
        if (missing := self._length - self._buffers[0].shape[2]) > 0:
            room = (0, 0, 0, missing + _SPARE_TOKENS)
            self._buffers = [torch.nn.functional.pad(buffer, room) for buffer in self._buffers]
        for buffer, states in zip(self._buffers, (keys, values), strict=True):
            buffer[:, :, start : self._length] = states
        self._expose()
        return self.keys, self.values

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self._buffers = [buffer.index_select(0, rows) for buffer in self._buffers]
        self._expose()
