"""A model behind an OpenAI-compatible server: vLLM, SGLang, llama.cpp, Ollama or a hosted one."""

from __future__ import annotations

import asyncio
import json
import math
import os
import zlib
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from awg_agents.models.base import ContextOverflow, ModelUnavailable, Sampling
from awg_agents.prompt import RECORD_FILE, Message, PromptRecord
from awg_agents.support.concurrency import run
from awg_env.actions.reasoning import closes_a_thought, has_reasoning
from awg_env.chat import TEMPLATE_ARGUMENTS, Reply, Tools, with_image
from awg_env.chat.client import PLAIN_SAMPLING, ChatClient, Endpoint, estimate_tokens
from awg_env.chat.replies import ChatError, PromptTooLong, Rejected, with_reasoning_apart
from awg_env.errors import ConfigError

T = TypeVar("T")

DEFAULT_CONTEXT = 32_768
TRIAL: list[Message] = [{"role": "user", "content": "Reply with the word OK."}]
_TRIAL_TOKENS = 16
_LONG_TRIAL = {"max_tokens": 1024}
_SET_ELSEWHERE = {
    "max_tokens": "Use --max-new-tokens.",
    "max_completion_tokens": "Use --max-new-tokens.",
    "max_output_tokens": "Use --max-new-tokens.",
    "temperature": "Use --temperature.",
    "seed": "Each episode has its own.",
    "n": "A policy takes one reply.",
    "tools": "Use --tools.",
}


class ServedModel:
    """A `LanguageModel` that a server runs. `load_model` describes the arguments."""

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        concurrency: int = 16,
        context_tokens: int | None = None,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        if not model:
            raise ConfigError("Name the served model: openai:MODEL.")
        base_url = (base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()
        if not base_url and not os.environ.get("OPENAI_API_KEY", "").strip():
            raise ConfigError(
                f"openai:{model} needs --base-url for your own server, such as "
                "http://localhost:8000/v1, or OPENAI_API_KEY for OpenAI's."
            )
        check_extra_body(extra_body or {})
        self.name = f"openai:{model}"
        self._client = ChatClient(model, base_url, extra_body=extra_body, concurrency=concurrency)
        self._wanted_context = context_tokens
        wait_for(self._client.look_up(), self._client)
        self._check_context()
        # Some chat templates open a block of reasoning, which the reply then only closes.
        self._opens_thought = False
        records = (Path(folder, RECORD_FILE) for folder in (self._client.source, model))
        self.trained_on = next(map(PromptRecord.read, filter(os.path.isfile, records)), None)

    @property
    def context_tokens(self) -> int:
        known = filter(None, (self._wanted_context, self._client.context_tokens))
        return min(known, default=DEFAULT_CONTEXT)

    async def complete(
        self, messages: Sequence[Message], sampling: Sampling | None = None
    ) -> list[Reply]:
        sampling = sampling or Sampling()
        if sampling.grammar:
            raise ConfigError("Constrained decoding needs a local model: use hf:MODEL.")
        results = await self._request(messages, sampling)
        # Several servers ignore or refuse n.
        rest = await asyncio.gather(
            *(
                self._request(messages, replace(sampling, n=1, seed=_vary(sampling.seed, index)))
                for index in range(len(results), sampling.n)
            )
        )
        return [*results, *(single[0] for single in rest)][: sampling.n]

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        offered = [{"content": json.dumps(tools)}] if tools else []
        return estimate_tokens([*messages, *offered])

    def describe(self) -> dict[str, Any]:
        return {"model": self.name, "context_tokens": self.context_tokens}

    def try_out(self, sampling: Sampling, image: bool = False) -> dict[str, Any]:
        """Send one short request, and give the fields of it that the server took.

        A wrong name, key or extra field raises. A server that is only failing does not, since it
        may be back by the first episode.
        """
        fields = self._fields(replace(sampling, max_new_tokens=_TRIAL_TOKENS))
        messages = with_image(TRIAL, Image.new("RGB", (64, 64), "white")) if image else TRIAL
        try:
            choice = wait_for(self._client.complete(messages, fields, quick=True), self._client)[0]
            if sampling.logprobs and choice.text and not choice.logprobs:
                raise ConfigError(f"The server of {self.name} ignores --logprobs. Leave it out.")
            if sampling.tools or image:
                self._refuse_if_dropped(choice.prompt_tokens, fields, "image" if image else "tools")
            if choice.cut_off and not (choice.reasoned or has_reasoning(choice.text)):
                # Only the end of a longer reply shows whether this was the start of a thought.
                longer = self._client.complete(TRIAL, fields | _LONG_TRIAL, quick=True)
                self._without_thought(wait_for(longer, self._client)[0])
        except Rejected as error:
            hints = {
                "Check --extra-body.": self._client.extra_body,
                "It may not give --logprobs.": sampling.logprobs,
                "It may not take --tools.": sampling.tools,
                "If the model reads no images, add --no-send-screenshots.": image,
            }
            raise ConfigError("\n".join([str(error), *filter(hints.get, hints)])) from None
        except ChatError:
            pass
        self._check_context()
        return self._client.applied(fields)

    async def aclose(self) -> None:
        await self._client.aclose()

    def _refuse_if_dropped(self, tokens: int | None, fields: dict[str, Any], what: str) -> None:
        """A trial with tools or an image must be longer than one with a few more words instead."""
        longer = [{"role": "user", "content": f"{TRIAL[0]['content']} Nothing else."}]
        asked = self._client.complete(longer, fields | {"tools": None}, quick=True)
        if tokens and tokens < (wait_for(asked, self._client)[0].prompt_tokens or 0):
            flag = "leave out --tools" if what == "tools" else "add --no-send-screenshots"
            raise ConfigError(
                f"By its token counts, the server does not show {self.name} the {what}. "
                f"Give it a chat template that does, or {flag}."
            )

    def _check_context(self) -> None:
        wanted, stated = self._wanted_context, self._client.context_tokens
        if wanted and stated and wanted > stated:
            raise ConfigError(
                f"--context-tokens is {wanted}, but the server runs {self.name} with {stated}. "
                "Lower it, or start the server with a longer context."
            )

    async def _request(self, messages: Sequence[Message], sampling: Sampling) -> list[Reply]:
        try:
            replies = await self._client.complete(messages, self._fields(sampling))
        except PromptTooLong as error:
            raise ContextOverflow(str(error)) from None
        except ChatError as error:
            raise ModelUnavailable(str(error)) from None
        # vLLM lowers a limit that does not fit, and answers all the same.
        room = (self._client.context_tokens or math.inf) - (replies[0].prompt_tokens or 0)
        if room < sampling.max_new_tokens and any(reply.cut_off for reply in replies):
            raise ContextOverflow(f"The prompt left {self.name} only {room} tokens for its reply.")
        return [self._without_thought(reply) for reply in replies]

    def _without_thought(self, reply: Reply) -> Reply:
        """The reply with its reasoning apart, where the server has left that in the text."""
        self._opens_thought |= closes_a_thought(reply.text)
        return with_reasoning_apart(reply, self._opens_thought)

    def _fields(self, sampling: Sampling) -> dict[str, Any]:
        """These ask for what a local model does, so that sampling there equals training here."""
        asks_to_think = "reasoning_effort" in self._client.extra_body
        return {
            **PLAIN_SAMPLING,
            "chat_template_kwargs": None if asks_to_think else TEMPLATE_ARGUMENTS,
            "max_tokens": sampling.max_new_tokens,
            "temperature": sampling.temperature,
            "seed": None if sampling.seed is None else sampling.seed % 2**31,
            "n": sampling.n if sampling.n > 1 else None,
            "tools": list(sampling.tools) or None,
            "logprobs": sampling.logprobs or None,
            "return_token_ids": sampling.logprobs or None,
        }


def check_extra_body(extra_body: Mapping[str, Any], reserved: Sequence[str] = ()) -> None:
    """Refuse the fields that a flag sets, and those that are `reserved`."""
    for name in extra_body:
        if name in _SET_ELSEWHERE or name in reserved:
            advice = _SET_ELSEWHERE.get(name, "Remove it.")
            raise ConfigError(f"--extra-body may not set {name!r}. {advice}")


def wait_for(request: Awaitable[T], server: Endpoint) -> T:
    """The result of one request, for a caller that has no event loop."""

    async def once() -> T:
        try:
            return await request
        finally:
            await server.aclose()

    return run(once())


def _vary(seed: int | None, index: int) -> int | None:
    return None if seed is None else zlib.crc32(f"{seed}/{index}".encode())
