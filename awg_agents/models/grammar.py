"""The replies that are valid on one page, and the tokens that lead to one.

Constrained decoding draws from the model's distribution over these tokens alone. So the
log-probability of a drawn token, and any loss on it, is a softmax over the same tokens.
"""

from __future__ import annotations

import string
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, fields
from functools import cache, lru_cache
from typing import Any, Literal, get_args, get_origin

import regex
import torch

from awg_agents.models.chat import ChatEncoder
from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET, actions_in
from awg_env.observation.history import MAX_MEMORY_CHARS, has_memory
from awg_env.page import parse

_COMMENT_CHARS = 400
_TEXT = r"""(?:'(?:[^'\\\n]|\\[^\n])*+'|"(?:[^"\\\n]|\\[^\n])*+")"""
_NUMBER = r"-?[0-9]{1,4}(?:\.[0-9]{1,2})?"
# Tried in this order to end a reply that ran out of tokens.
_CLOSERS = f")',(_F{string.ascii_letters}{string.digits} \n"
_BEFORE_IDS = tuple(
    f"{kind.name}('"
    for kind in actions_in(WIDEST_SET)
    if [field.name for field in fields(kind)[:1]] == ["element_id"]
)
# Only these can end a comment or a string.
_MARKS = frozenset("'\"\\\n")
_CACHED_MASKS = 1024

_Pieces = list[tuple[str, int]]
"""The text and the id of tokens, sorted, so that those with a common start are neighbours."""


class ActionGrammar:
    """An optional comment line, then one call whose ids are on the page.

    Given the `screen`'s width and height, the points of the pixel actions lie on it.
    """

    def __init__(
        self,
        html: str,
        action_set: str = "paper",
        history: str = "",
        screen: tuple[int, int] | None = None,
    ) -> None:
        # An agent with memory may need a longer comment, to carry along what it has collected.
        longest = len("# ") + MAX_MEMORY_CHARS if has_memory(history) else _COMMENT_CHARS
        opening = rf"\s{{0,2}}(?:#[^\n]{{0,{longest}}}\n)?"
        ids = [node.id for node in parse(html).walk() if node.id]
        named = {"element_id": _one_of(ids)}
        if screen and action_set == "pixels":
            x, y = map(_below, screen)
            named |= {"x": x, "y": y, "to_x": x, "to_y": y}
        usable = (kind for kind in actions_in(action_set) if ids or not _takes_id(kind))
        calls = [_call(kind, named) for kind in usable]
        self._pattern = regex.compile(f"{opening}(?:{'|'.join(calls)})", cache_pattern=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActionGrammar) and self._pattern.pattern == other._pattern.pattern

    def __hash__(self) -> int:
        return hash(self._pattern.pattern)

    def accepts(self, reply: str) -> bool:
        """Whether this is a whole valid reply."""
        return self._pattern.fullmatch(reply) is not None

    def can_start(self, text: str) -> bool:
        """Whether some valid reply starts with this text."""
        return self._pattern.fullmatch(text, partial=True) is not None

    def close(self, text: str) -> str:
        """A valid reply that starts with `text`, and ends as soon as it can."""
        while not self.accepts(text):
            if self.in_free_text(text):
                endings = (text + ending for ending in ("\n", "'", '"', "\\"))
                grown = [longer for longer in endings if self.can_start(longer)]
                text = min(grown, key=self.in_free_text)
            else:
                text = next(filter(self.can_start, (text + closer for closer in _CLOSERS)))
        return text

    def awaits_id(self, text: str) -> bool:
        """Whether an element's id comes next."""
        return text.endswith(_BEFORE_IDS) and not self.in_free_text(text)

    def in_free_text(self, text: str) -> bool:
        """Whether the text ends inside a comment or a string, where any character may follow."""
        return self.can_start(text + "\0")


def _takes_id(kind: type[Action]) -> bool:
    return any(field.name == "element_id" for field in fields(kind))


def _call(kind: type[Action], named: Mapping[str, str]) -> str:
    arguments = ""
    for index, field in reversed(list(enumerate(fields(kind)))):
        arguments = (", " if index else "") + named.get(field.name, _argument(field)) + arguments
        if field.default is None:
            arguments = f"(?:{arguments})?"
    return rf"{kind.name}\({arguments}\)"


def _argument(field: Field[Any]) -> str:
    if get_origin(field.type) is Literal:
        return _one_of(list(get_args(field.type)))
    patterns: dict[Any, str] = {bool: "(?:True|False)", int: "[1-9][0-9]?", float: _NUMBER}
    return patterns.get(field.type, _TEXT)


def _below(limit: int) -> str:
    """The whole numbers from 0 up to the limit: by their tens, and the last few singly."""
    tens, rest = divmod(limit, 10)
    options = [f"{ten or ''}[0-9]" for ten in range(tens)]
    return f"(?:{'|'.join([*options, *map(str, range(limit - rest, limit))])})"


def _one_of(values: list[str]) -> str:
    return f"(?:{'|'.join(regex.escape(repr(value)) for value in values)})"


@dataclass(frozen=True)
class _Vocabulary:
    every: _Pieces
    marked: _Pieces
    plain_lengths: torch.Tensor
    """By id, the characters of a token without marks, else -1."""


class TokenMasks:
    """Finds the allowed tokens without trying each one. Keep one for as long as its tokenizer.

    Args:
        encoder: The model's, such as `LocalModel.encoder`.
    """

    def __init__(self, encoder: ChatEncoder) -> None:
        self._encoder = encoder
        self._vocabulary = cache(self._read_vocabulary)
        self._mask = lru_cache(_CACHED_MASKS)(self._find)

    def along(self, grammar: ActionGrammar, reply: Sequence[int], width: int) -> torch.Tensor:
        """A row of `width` booleans for each token of `reply`: what could have stood there.

        `logits.masked_fill(~mask, -inf).log_softmax(-1)` is then the distribution that was sampled.
        """
        mask = torch.stack([self.after(grammar, reply[:end], width) for end in range(len(reply))])
        mask[range(len(reply)), list(reply)] = True
        return mask

    def after(self, grammar: ActionGrammar, written: Sequence[int], width: int) -> torch.Tensor:
        """Which of `width` tokens may follow `written`."""
        mask = self._mask(grammar, self._encoder.decode(written), not written)
        return torch.cat([mask[:width], mask.new_zeros(max(0, width - len(mask)))])

    def _find(self, grammar: ActionGrammar, text: str, first: bool) -> torch.Tensor:
        vocabulary = self._vocabulary(first)
        lengths = vocabulary.plain_lengths
        mask, pieces = torch.zeros(len(lengths), dtype=torch.bool), vocabulary.every
        if grammar.in_free_text(text):
            # Whether a token without marks fits depends on its length alone.
            sizes = range(1, int(lengths.max()) + 1)
            room = bisect_right(sizes, False, key=lambda n: not grammar.can_start(text + "\0" * n))
            mask, pieces = (lengths >= 0) & (lengths <= room), vocabulary.marked
        allowed = _starts(pieces, lambda start: grammar.can_start(text + start), 0, len(pieces), 0)
        mask[list(allowed)] = True
        mask[[stop for stop in self._encoder.stop_ids if stop < len(mask)]] = grammar.accepts(text)
        return mask

    def _read_vocabulary(self, first: bool) -> _Vocabulary:
        encoder = self._encoder
        # Some tokenizers drop the space before a text's first word.
        lead = [] if first else encoder.reply_ids("a")[:-1]
        skipped = len(encoder.decode(lead))
        tokens = set(range(encoder.vocabulary_size)) - encoder.control_ids - encoder.stop_ids
        every = sorted((encoder.decode([*lead, token])[skipped:], token) for token in tokens)
        lengths = [-1] * encoder.vocabulary_size
        for piece, token in every:
            if _MARKS.isdisjoint(piece):
                lengths[token] = len(piece)
        marked = [(piece, token) for piece, token in every if lengths[token] < 0]
        return _Vocabulary(every, marked, torch.tensor(lengths))


def _starts(
    pieces: _Pieces, allowed: Callable[[str], bool], low: int, high: int, depth: int
) -> Iterator[int]:
    """The allowed tokens among `pieces[low:high]`, whose first `depth` characters are allowed."""
    while low < high:
        piece, token = pieces[low]
        if len(piece) == depth:
            yield token
            low += 1
            continue
        start = piece[: depth + 1]
        end = bisect_right(pieces, start, low, high, key=lambda entry: entry[0][: depth + 1])
        if allowed(start):
            yield from _starts(pieces, allowed, low, end, depth + 1)
        low = end
