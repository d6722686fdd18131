"""What a language model is to the rest of the package: messages in, completions out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from awg_env.chat import Reply, Tools
from awg_env.errors import AwgError, ConfigError, at_least

if TYPE_CHECKING:
    from awg_agents.models.grammar import ActionGrammar
    from awg_agents.prompt import Message, PromptRecord

DEFAULT_MODEL = "zai-org/chatglm3-6b"

Completion = Reply
"""What a model gives is what a policy may return."""


class ModelUnavailable(AwgError):
    """The server or the device failed. That says nothing about the model's skill."""


class ContextOverflow(AwgError):
    """The messages and the room asked for the reply exceed the model's context."""


@dataclass(frozen=True)
class Sampling:
    """How to draw completions. A temperature of 0 takes the likeliest token."""

    n: int = 1
    """How many replies to draw."""
    temperature: float = 0.0
    max_new_tokens: int = 256
    """The longest reply, reasoning included."""
    seed: int | None = None
    """Makes the draws repeatable, where a server honours it."""
    grammar: ActionGrammar | None = None
    """Allow only the replies that this grammar accepts. Local models only."""
    logprobs: bool = False
    """Give each token's log-probability, and ask a server for the token ids too."""
    tools: Tools = ()
    """Schemas as `awg_env.actions.tool_schemas` gives them. A call is part of the reply's text."""
    id_temperature: float | None = None
    """When sampling with a grammar, the temperature of an element id's first token."""

    def temperature_after(self, text: str) -> float:
        """That of the token which follows this start of a reply."""
        if self.temperature and self.grammar and self.grammar.awaits_id(text):
            return self.id_temperature or self.temperature
        return self.temperature

    def __post_init__(self) -> None:
        at_least(1, n=self.n, max_new_tokens=self.max_new_tokens)
        if not (math.isfinite(self.temperature) and self.temperature >= 0):
            raise ConfigError(f"temperature is {self.temperature}; it must be 0 or more.")


class LanguageModel(Protocol):
    """A local or served chat model. Concurrent calls are batched or limited by the back end."""

    @property
    def name(self) -> str:
        """`hf:MODEL` or `openai:MODEL`."""

    @property
    def context_tokens(self) -> int:
        """The most tokens that a prompt and its reply may hold together."""

    @property
    def trained_on(self) -> PromptRecord | None:
        """The prompt that the checkpoint was fine-tuned on, if it says."""

    async def complete(
        self, messages: Sequence[Message], sampling: Sampling | None = None
    ) -> list[Reply]:
        """Return `sampling.n` completions, or raise `ModelUnavailable` or `ContextOverflow`.

        For a vision model, a content may hold the part `{"type": "image", "image": PIL_IMAGE}`.
        """

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        """The prompt's length: exact for a local model, an estimate for a served one."""

    def describe(self) -> dict[str, Any]:
        """JSON for a run's record, without secrets."""

    async def aclose(self) -> None:
        """Release the connections or the worker thread."""
