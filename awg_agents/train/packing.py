"""Scoring answers with no padding, and with each common prefix computed once.

A micro-batch becomes a prefix tree, laid out as one row. The linear layers see each distinct token
once; attention runs sequence by sequence, from a sequence's own tokens to its path through the
tree. So the steps of an episode share their page, and DPO's answers share their prompt.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Self, TypeVar

import torch
from torch.nn.functional import cross_entropy, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from transformers import AttentionInterface

from awg_agents.models.chat import shared_length
from awg_agents.models.checkpoint import rope_boundary
from awg_agents.models.vision import Images, Vision

T = TypeVar("T")
ATTENTION = "awg_prefix_tree"
_Pair = tuple[list[int], int]
"""The tokens that the model reads, and at how many of the last ones it is scored."""


@dataclass(frozen=True)
class Item:
    """A prompt and its right answer, followed in DPO by the wrong ones."""

    prompt: Sequence[int]
    answers: Sequence[Sequence[int]]
    reference: Sequence[float] = ()
    """Each answer's log-probability under the model that DPO starts from."""
    images: Images = list
    """Gives those that are marked in the prompt."""


@dataclass(frozen=True)
class Scores:
    """An entry for each answer of each item, in order."""

    log_probs: torch.Tensor
    """Summed over the answer's tokens."""
    exact: torch.Tensor
    """Whether greedy decoding would write the answer."""

    @classmethod
    def of(cls, logits: torch.Tensor, items: Sequence[Item]) -> Self:
        answers = [answer for item in items for answer in item.answers]
        lengths = [len(answer) for answer in answers]
        targets = torch.tensor([t for answer in answers for t in answer], device=logits.device)
        losses = cross_entropy(logits.float(), targets, reduction="none").split(lengths)
        hits = (logits.argmax(-1) == targets).split(lengths)
        return cls(-torch.stack([x.sum() for x in losses]), torch.stack([x.all() for x in hits]))


@dataclass(frozen=True)
class _Layout:
    paths: torch.Tensor
    """The row's index of every token of every sequence, one sequence after another."""
    lengths: list[int]
    own: list[int]
    """How many tokens at each sequence's end it does not share with an earlier one."""


def batched(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[first : first + size] for first in range(0, len(values), size)]


def token_cost(items: Sequence[Item], size: int | None = None) -> int:
    """How many tokens the model reads for these items, in one micro-batch or those of `size`."""
    return sum(
        len(_tree(_pairs(batch))[0]) for batch in (batched(items, size) if size else [items])
    )


def without_peft(model: Any) -> Any:
    """The model inside peft's wrapper. The adapter's layers are part of it."""
    return model.get_base_model() if hasattr(model, "get_base_model") else model


class Scorer:
    """Uses the prefix tree if a probe shows that it leaves the model's logits alone, else pads."""

    def __init__(self, model: Any, vision: Vision | None = None) -> None:
        self._base = base = without_peft(model)
        self.vision = vision
        # The tree's attention is not for an image encoder.
        self._attend_with = (base.get_decoder() if vision else base).set_attn_implementation
        self._usual_attention = base.config.get_text_config()._attn_implementation
        self._keeps_logits = "logits_to_keep" in inspect.signature(base.forward).parameters
        self.packs = (
            self._keeps_logits and (not vision or vision.causal) and self._switch_attention()
        )

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Give the model its usual attention for a while, so that it can sample."""
        if self.packs:
            self._attend_with(self._usual_attention)
        yield
        if self.packs:
            self._attend_with(ATTENTION)

    def logits(self, model: Any, items: Sequence[Item]) -> torch.Tensor:
        """A row for each token of each answer. `model` may be in accelerate's wrapper by now."""
        if self.vision:
            self.vision.load((item.prompt, item.images) for item in items)
        read = partial(self._packed if self.packs else self._padded, model)
        pairs, boundary = _pairs(items), rope_boundary(self._base.config)
        if not boundary:
            return read(pairs)
        # LongRoPE encodes a whole batch by its longest sequence, so each side is read by itself.
        # A filler ends both, since FSDP needs the same number of passes in every process.
        rows: dict[int, torch.Tensor] = {}
        for long in (False, True):
            side = {n: pair for n, pair in enumerate(pairs) if (len(pair[0]) > boundary) == long}
            side[-1 - long] = ([0], 1)
            logits = read(list(side.values())).split([count for _, count in side.values()])
            rows |= zip(side, logits, strict=True)
        return torch.cat([rows[n] for n in (*range(len(pairs)), -1, -2)])[:-2]

    def _packed(self, model: Any, pairs: Sequence[_Pair]) -> torch.Tensor:
        tensor = partial(torch.tensor, device=self._base.device)
        tokens, positions, paths = _tree(pairs)
        growing: list[list[int]] = []
        own: list[int] = []
        for path in paths:
            if (added := path[-1] + 1 - sum(own)) > 0:
                growing.append(path)
                own.append(added)
        scored = [at for path, (_, count) in zip(paths, pairs, strict=True) for at in path[-count:]]
        inputs = {"input_ids": tensor([tokens]), "position_ids": tensor([positions])}
        if self.vision:
            placed = torch.cat([self.vision.positions(sequence) for sequence, _ in pairs])
            # Where each token of the row stands, among all the sequences laid end to end.
            places = {at: place for place, at in enumerate(chain(*paths))}
            inputs = self.vision.arguments(inputs["input_ids"], placed[None, list(places.values())])
        logits: torch.Tensor = model(
            **inputs,
            logits_to_keep=tensor(scored),
            tree_layout=_Layout(tensor(list(chain(*growing))), list(map(len, growing)), own),
            use_cache=False,
        ).logits[0]
        return logits

    def _padded(self, model: Any, pairs: Sequence[_Pair]) -> torch.Tensor:
        """Padding on the right needs no mask: a causal model never looks ahead."""
        rows = [torch.tensor(sequence, device=self._base.device) for sequence, _ in pairs]
        ids = pad_sequence(rows, batch_first=True)
        scored = torch.zeros_like(ids, dtype=torch.bool)
        for row, (sequence, count) in enumerate(pairs):
            scored[row, len(sequence) - count : len(sequence)] = True
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "use_cache": False}
        if self.vision:
            positions = [self.vision.positions(sequence) for sequence, _ in pairs]
            inputs |= self.vision.arguments(ids, pad_sequence(positions, batch_first=True))
        if self._keeps_logits:
            return model(**inputs, logits_to_keep=scored).logits
        return model(**inputs).logits[scored]

    @torch.no_grad()
    def _switch_attention(self) -> bool:
        """Try the tree on two short sequences, and keep it if the logits stay as they were."""
        model, config = self._base.eval(), self._base.config.get_text_config()
        windowed = set(getattr(config, "layer_types", None) or ()) - {"full_attention"}
        if windowed or getattr(config, "sliding_window", None) or not model.is_backend_compatible():
            return False
        AttentionInterface.register(ATTENTION, _tree_attention)
        tokens = [config.vocab_size * part // 16 for part in range(1, 15)]
        probe = [(tokens[:9], 5), (tokens[:4] + tokens[9:], 5)]
        tolerance = 1e-3 if model.dtype == torch.float32 else 5e-2
        expected = self._padded(model, probe).float()
        with suppress(NotImplementedError, RuntimeError, TypeError, ValueError):
            self._attend_with(ATTENTION)
            errors = (self._packed(model, probe) - expected).norm(dim=-1) / expected.norm(dim=-1)
            # In half precision, rounding alone can change all the logits of one token.
            if all(branch.median() <= tolerance for branch in errors.split(5)):
                return True
        self._attend_with(self._usual_attention)
        return False


def _pairs(items: Sequence[Item]) -> list[_Pair]:
    return [([*item.prompt, *each[:-1]], len(each)) for item in items for each in item.answers]


def _tree(pairs: Sequence[_Pair]) -> tuple[list[int], list[int], list[list[int]]]:
    """The row's tokens, their positions, and each sequence's path, in the order given."""
    tokens: list[int] = []
    positions: list[int] = []
    paths: list[list[int]] = []
    for sequence, _ in pairs:
        known = zip(pairs, paths, strict=False)
        shared = (path[: shared_length(other, sequence)] for (other, _), path in known)
        prefix = max(shared, key=len, default=[])
        paths.append([*prefix, *range(len(tokens), len(tokens) + len(sequence) - len(prefix))])
        tokens += sequence[len(prefix) :]
        positions += range(len(prefix), len(sequence))
    return tokens, positions, paths


def _tree_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    tree_layout: _Layout,
    dropout: float = 0.0,
    scaling: float | None = None,
    **extras: Any,
) -> tuple[torch.Tensor, None]:
    if any(extras.get(name) is not None for name in ("softcap", "s_aux", "position_bias")):
        raise NotImplementedError
    groups, given = query.shape[1] // key.shape[1], value.dtype
    if query.is_cpu:  # There, attention takes twice as long in bfloat16.
        query, key, value = query.float(), key.float(), value.float()
    keys, values = (
        states.index_select(2, tree_layout.paths)
        .repeat_interleave(groups, dim=1)
        .split(tree_layout.lengths, dim=2)
        for states in (key, value)
    )
    outputs = []
    for q, k, v in zip(query.split(tree_layout.own, dim=2), keys, values, strict=True):
        shared = k.shape[2] - q.shape[2]
        shape = (q.shape[2], k.shape[2])
        mask = torch.ones(shape, dtype=torch.bool, device=q.device).tril(shared) if shared else None
        with torch.autocast("cpu", enabled=False):
            outputs.append(
                scaled_dot_product_attention(q, k, v, mask, dropout, not shared, scale=scaling)
            )
    return torch.cat(outputs, dim=2).transpose(1, 2).to(given), None
