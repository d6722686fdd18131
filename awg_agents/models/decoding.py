"""Sampling n replies for each of several prompts at once.

The samples of a prompt, whichever request they belong to, share its prefill and go on sharing a
place in the batch for as long as they agree. A finished sample frees its place. Each request has
its own random stream, so what it draws does not depend on the requests that it is batched with.
The logits stay on the model's device, and only token ids come back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import torch

from awg_agents.models.base import ModelUnavailable, Sampling
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.grammar import TokenMasks
from awg_agents.models.prefill import Prefilled, Prefiller
from awg_agents.models.vision import Vision
from awg_env.chat import Reply

T = TypeVar("T")
_TOKENS_PER_COPY = 1024


@dataclass(eq=False)
class Request:
    """A prompt, and after decoding the tokens of each sample, with the stop if it came."""

    prompt: list[int]
    sampling: Sampling
    abandoned: Callable[[], bool] = lambda: False
    images: Sequence[Any] = ()
    """Those that are marked in the prompt."""
    tensors: Any = None
    """The processor's, for a model that must be given pixels. Such a prompt is read alone."""
    samples: list[list[int]] = field(default_factory=list)
    logprobs: list[list[float]] = field(default_factory=list)
    """Those of each sample's tokens, if the sampling asks for them."""


@dataclass
class _Row:
    request: Request
    random: torch.Generator
    members: list[int]
    """The samples that have written the same tokens so far."""
    written: list[int]
    slot: int
    """Its place in the batch. Rows with the same prompt and tokens have the same one."""


class Decoder:
    """Decodes with one model. Not for use from two threads at once."""

    def __init__(self, model: Any, encoder: ChatEncoder, vision: Vision | None = None) -> None:
        self.prefiller = Prefiller(model, vision)
        self.masks = TokenMasks(encoder)
        self._encoder = encoder

    @torch.inference_mode()
    def decode(self, requests: Sequence[Request]) -> None:
        """Fill in every request's samples."""
        batches: dict[object, list[Request]] = {}
        for request in requests:
            if request.tensors:
                self._decode([request], [0], self.prefiller.whole(request.prompt, request.tensors))
            else:
                batches.setdefault(self._rope_of(request), []).append(request)
        if vision := self.prefiller.vision:
            vision.load((each.prompt, partial(list, each.images)) for each in requests)
        for texts in batches.values():
            prompts = _numbered(tuple(request.prompt) for request in texts)
            slots = [prompts[tuple(request.prompt)] for request in texts]
            self._decode(texts, slots, self.prefiller.prefill(list(prompts)))

    def _rope_of(self, request: Request) -> object:
        """LongRoPE treats a batch as its longest row, so a batch must change sides as one."""
        read, boundary = len(request.prompt), self.prefiller.rope_boundary
        crosses = read <= boundary < read + request.sampling.max_new_tokens
        return (read > boundary, read if crosses else 0)

    def _decode(self, requests: Sequence[Request], slots: list[int], state: Prefilled) -> None:
        logits, cache, mask, position = state
        rows = [_first_row(*pair, logits.device) for pair in zip(requests, slots, strict=True)]
        while True:
            likeliest = logits.argmax(-1).masked_fill(logits.isnan().any(-1), -1).tolist()
            if -1 in likeliest:
                raise ModelUnavailable("The model's output is NaN: its weights are broken.")
            rows = [
                child
                for row in rows
                for child in self._advance(row, logits[row.slot], likeliest[row.slot])
            ]
            if not rows:
                return
            grown = _numbered((row.slot, row.written[-1]) for row in rows)
            for row in rows:
                row.slot = grown[row.slot, row.written[-1]]
            length = len(rows[0].request.prompt) + len(rows[0].written)
            if length == self.prefiller.rope_boundary + 1:
                # Every key changes here, so the rows are read again.
                sequences = {row.slot: row.request.prompt + row.written for row in rows}
                logits, cache, mask, position = self.prefiller.prefill(list(sequences.values()))
                continue
            parents = [parent for parent, _ in grown]
            if parents != list(range(len(logits))):
                chosen = torch.tensor(parents, device=mask.device)
                cache.reorder_cache(chosen)
                mask, position = mask[chosen], position[chosen]
            mask, position = torch.nn.functional.pad(mask, (0, 1), value=1), position + 1
            latest = torch.tensor([[token] for _, token in grown], device=mask.device)
            logits, cache = self.prefiller.forward(latest, cache, mask, position)

    def completions(self, request: Request) -> list[Reply]:
        """A decoded request's samples as text."""
        replies, prompt, sampling = [], self._encoder.unmarked(request.prompt), request.sampling
        for ids, logprobs in zip(request.samples, request.logprobs, strict=True):
            cut_off = ids[-1] not in self._encoder.stop_ids
            if sampling.grammar:
                text = sampling.grammar.close(self._encoder.decode(ids if cut_off else ids[:-1]))
                reply = Reply(text.strip(), cut_off=cut_off)
            else:
                reply = self._encoder.read(prompt, ids, cut_off, sampling.tools)
            exact: dict[str, Any] = {"prompt_ids": prompt, "completion_ids": ids}
            exact |= {"prompt_tokens": len(prompt), "completion_tokens": len(ids)}
            replies.append(replace(reply, **exact, logprobs=tuple(logprobs)))
        return replies

    def _advance(self, row: _Row, scores: torch.Tensor, best: int) -> Iterator[_Row]:
        """Give each of the row's samples its token, and yield the rows that go on."""
        request, tokens = row.request, self._draw(row, scores, best)
        if request.sampling.logprobs:
            for member, value in zip(row.members, self._logprobs(row, scores, tokens), strict=True):
                request.logprobs[member].append(value)
        by_token: dict[int, list[int]] = {}
        for member, token in zip(row.members, tokens, strict=True):
            by_token.setdefault(token, []).append(member)
        for token, members in by_token.items():
            written = [*row.written, token]
            full = len(written) == request.sampling.max_new_tokens
            if token in self._encoder.stop_ids or full or request.abandoned():
                for member in members:
                    request.samples[member] = written
            else:
                yield _Row(request, row.random, members, written, row.slot)

    def _draw(self, row: _Row, scores: torch.Tensor, best: int) -> list[int]:
        sampling, count = row.request.sampling, len(row.members)
        if sampling.temperature == 0:
            return [best if self._allowed(row, best) else self._first_allowed(row, scores)] * count
        # MPS has no float64.
        scores = (scores.float() if scores.is_mps else scores.double()) / self._temperature(row)
        # For a single draw, torch would make a random number for every token of the vocabulary.
        drawn = torch.multinomial(scores.softmax(0), max(count, 2), True, generator=row.random)
        tokens: list[int] = drawn[:count].tolist()
        for index, token in enumerate(tokens):
            if not self._allowed(row, token):
                # The best allowed token under Gumbel noise is an exact draw from the allowed ones.
                noise = -torch.empty_like(scores).exponential_(generator=row.random).log()
                tokens[index] = self._first_allowed(row, scores + noise)
        return tokens

    def _logprobs(self, row: _Row, scores: torch.Tensor, tokens: list[int]) -> list[float]:
        sampling = row.request.sampling
        scores = scores / (self._temperature(row) or 1.0)
        if sampling.grammar:
            allowed = self.masks.after(sampling.grammar, row.written, len(scores))
            allowed[tokens] = True
            scores = scores.masked_fill(~allowed.to(scores.device), -torch.inf)
        values: list[float] = scores.log_softmax(0)[tokens].tolist()
        return values

    def _temperature(self, row: _Row) -> float:
        return row.request.sampling.temperature_after(self._encoder.decode(row.written))

    def _first_allowed(self, row: _Row, scores: torch.Tensor) -> int:
        for tokens in scores.argsort(descending=True).split(_TOKENS_PER_COPY):
            for token in tokens.tolist():
                if self._allowed(row, token):
                    return int(token)
        raise ModelUnavailable("The model's vocabulary cannot spell an action.")

    def _allowed(self, row: _Row, token: int) -> bool:
        grammar, encoder = row.request.sampling.grammar, self._encoder
        if grammar is None:
            return True
        if token in encoder.stop_ids:
            return grammar.accepts(encoder.decode(row.written))
        if token in encoder.control_ids or token >= encoder.vocabulary_size:
            return False
        text = encoder.decode([*row.written, token])
        # Some tokenizers spell a newline as a byte, and garble it if half a character follows.
        if text.endswith("\ufffd") and encoder.decode(row.written).endswith("\n"):
            return False
        return grammar.can_start(text)


def _numbered(values: Iterable[T]) -> dict[T, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


def _first_row(request: Request, slot: int, device: torch.device) -> _Row:
    random = torch.Generator(device)
    if request.sampling.seed is None:
        random.seed()
    else:
        random.manual_seed(request.sampling.seed % 2**63)
    request.samples = [[] for _ in range(request.sampling.n)]
    request.logprobs = [[] for _ in range(request.sampling.n)]
    return _Row(request, random, list(range(request.sampling.n)), [], slot)
