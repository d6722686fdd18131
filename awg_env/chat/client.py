"""The client of OpenAI-compatible chat servers, for the judge and for served policies."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai

from awg_env.chat import for_server, parts_of
from awg_env.chat.replies import ChatError, Choice, PromptTooLong, Rejected, read_choices
from awg_env.errors import ConfigError, unknown_name

_OVERFLOW = re.compile(
    r"context.{0,12}(length|size|window)|maximum.{0,20}length"
    r"|too (long|many tokens)|request (entity )?too large",
    re.IGNORECASE,
)
# OpenAI can answer 400 when reasoning has used up the token limit.
_SPENT_ON_REASONING = "model output limit was reached"
# llama.cpp answers with status 500 when the model or its flags cannot serve such a request.
_UNABLE = re.compile("image input is not supported|requires --jinja")
_IMAGE_TOKENS = 1500
# How servers word the refusal of each field that a request can do without.
_REFUSALS = {
    "max_tokens": re.compile("max_completion_tokens.{0,3} instead|max_tokens.{0,20}not supported"),
    "temperature": re.compile("['\"`]temperature['\"`]"),
    "seed": re.compile("['\"`]seed['\"`]"),
    "return_token_ids": re.compile("return_token_ids"),
    "n": re.compile("['\"`]n['\"`]|one completion|n_cmpl"),
}
_RESERVED = ("model", "messages", "stream")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_LOOKUP_SECONDS = 20.0
_OLLAMA_DEFAULT_CONTEXT = 4096


@dataclass
class _Connection:
    client: openai.AsyncOpenAI
    slots: asyncio.Semaphore


class ChatClient:
    """Asks one model, and remembers which fields its server refuses.

    Args:
        model: The model's name on the server.
        base_url: The server's address, usually ending in /v1. None means OpenAI's.
        key_variable: The environment variable that holds the API key.
        extra_body: Fields for every request, which are never left out or changed.
        timeout: Seconds to wait for one answer.
        retries: Further tries after 408, 429, 5xx or a lost connection. They honour Retry-After.
        concurrency: The most requests in flight.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        key_variable: str = "OPENAI_API_KEY",
        extra_body: Mapping[str, Any] | None = None,
        timeout: float = 240.0,
        retries: int = 5,
        concurrency: int = 16,
    ) -> None:
        self.extra_body = dict(extra_body or {})
        if reserved := [name for name in _RESERVED if name in self.extra_body]:
            raise ConfigError(f"The extra request fields may not set {reserved[0]!r}. Remove it.")
        key = os.environ.get(key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ConfigError(f"{key_variable} holds characters that no API key has. Set it again.")
        self.model = model
        self.address = _public_address(base_url) if base_url else "OpenAI"
        """The server, for messages: without a password or a query."""
        self.context_tokens: int | None = None
        """The context length, once the server has revealed it."""
        url = urlsplit(base_url or "")
        self._key, self._key_variable = key, key_variable
        self._secrets = [text for text in (key, url.password) if text]
        self._use_proxy = not _LOOPBACK.fullmatch(url.hostname or "")
        self._settings: dict[str, Any] = {
            "api_key": key or "none",
            "base_url": base_url or "https://api.openai.com/v1",
            "timeout": timeout,
            "max_retries": retries,
        }
        self._concurrency = concurrency
        self._connections: dict[asyncio.AbstractEventLoop, _Connection] = {}
        self._refused: set[str] = set()
        self._listed: list[str] = []

    async def look_up(self) -> None:
        """Read the server's list of models, if it has one. A wrong address or key raises."""
        try:
            listing = await self._get("/models")
            entries = {entry["id"]: entry for entry in listing["data"]}
            self._listed = sorted(entries)
            self.context_tokens = int(entries[self.model]["max_model_len"])
        except openai.APITimeoutError:
            pass
        except openai.APIConnectionError:
            raise ConfigError(
                f"Nothing answers at {self.address}. Start the server, or correct --base-url."
            ) from None
        except openai.AuthenticationError:
            raise ConfigError(
                f"{self.address} refused the key. Set {self._key_variable}."
            ) from None
        except (openai.APIError, LookupError, TypeError, ValueError):
            pass

    async def complete(
        self, messages: Sequence[Mapping[str, Any]], fields: Mapping[str, Any], quick: bool = False
    ) -> list[Choice]:
        """The server's choices, which may be fewer than `n`. Raises `ChatError`.

        `fields` go into the request, and a refused one is left out from then on. With `quick`, a
        server that is busy or slow is not waited for.
        """
        sent = [for_server(message) for message in messages]
        connection = self._connection()
        async with connection.slots:
            while True:
                body = {**self.applied(fields), "model": self.model, "messages": sent}
                try:
                    response = await connection.client.post(
                        "/chat/completions", body=body, cast_to=object, options=self._options(quick)
                    )
                    choices = read_choices(response)
                    break
                except openai.APIStatusError as error:
                    if _SPENT_ON_REASONING in _said(error):
                        return [Choice("", cut_off=True, reasoned=True)]
                    if not (name := self._refused_field(error, body)):
                        raise self._failure(error) from None
                    self._refused.add(name)
                except (openai.APIError, ChatError, ValueError) as error:
                    raise ChatError(self._explain(error)) from None
        if isinstance(response, dict) and response.get("system_fingerprint") == "fp_ollama":
            await self._refuse_cut_prompt(sent, choices[0].prompt_tokens or 0)
        return choices

    def applied(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """What a request with `fields` holds, given all that the server has refused so far."""
        given = {name: value for name, value in fields.items() if value is not None}
        if "max_tokens" in given and "max_tokens" in self._refused:
            given["max_completion_tokens"] = given["max_tokens"]
        return {name: given[name] for name in given if name not in self._refused} | self.extra_body

    async def aclose(self) -> None:
        """Close the connections that were opened on the running loop."""
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection.client.close()

    def _connection(self) -> _Connection:
        """A client's sockets belong to one event loop, so each loop has its own."""
        loop = asyncio.get_running_loop()
        if loop not in self._connections:
            self._connections = {k: v for k, v in self._connections.items() if not k.is_closed()}
            http = openai.DefaultAsyncHttpxClient(trust_env=self._use_proxy)
            self._connections[loop] = _Connection(
                openai.AsyncOpenAI(**self._settings, http_client=http),
                asyncio.Semaphore(self._concurrency),
            )
        return self._connections[loop]

    def _options(self, quick: bool) -> Any:
        haste = {"max_retries": 1, "timeout": _LOOKUP_SECONDS} if quick else {}
        return {**haste, "headers": {} if self._key else {"Authorization": openai.Omit()}}

    async def _get(self, path: str) -> Any:
        return await self._connection().client.get(
            path, cast_to=object, options=self._options(quick=True)
        )

    async def _refuse_cut_prompt(self, messages: Sequence[Mapping[str, Any]], read: int) -> None:
        """Ollama cuts a long prompt to its context, or to half of it, and answers all the same."""
        if self.context_tokens is None:
            with suppress(openai.APIError, LookupError, TypeError, ValueError):
                running = await self._get(self.address.rstrip("/").removesuffix("/v1") + "/api/ps")
                for entry in running["models"]:
                    if entry["name"].lower() in (
                        self.model.lower(),
                        f"{self.model.lower()}:latest",
                    ):
                        self.context_tokens = int(entry["context_length"])
        context = self.context_tokens or _OLLAMA_DEFAULT_CONTEXT
        halved = 0 <= read - context // 2 <= 4 and estimate_tokens(messages) > context * 0.9
        if halved or context - 1 <= read <= context:
            raise PromptTooLong(
                f"Ollama cut the prompt to {read} tokens, since its context is {context}. "
                "Start it with a larger OLLAMA_CONTEXT_LENGTH."
            )

    def _refused_field(self, error: openai.APIStatusError, body: Mapping[str, Any]) -> str | None:
        for name, wording in _REFUSALS.items():
            # Some versions of llama.cpp refuse n with status 500.
            refusal = error.status_code in (400, 422) or (error.status_code, name) == (500, "n")
            # An error on max_tokens may be about its value, which another name would not mend.
            named = wording.search(_said(error)) or error.param == name != "max_tokens"
            if refusal and named and name in body and name not in self.extra_body:
                return name
        return None

    def _failure(self, error: openai.APIStatusError) -> ChatError:
        status, text = error.status_code, self._explain(error)
        if status == 413 or (status in (400, 422, 429) and _OVERFLOW.search(_said(error))):
            return PromptTooLong(text)
        if status == 404 and self._listed and self.model not in self._listed:
            return Rejected(f"{text} {unknown_name('model', self.model, self._listed)}")
        if status == 404:
            return Rejected(f"{text} A base URL usually ends in /v1.")
        rejected = status in (400, 401, 403, 422) or _UNABLE.search(_said(error))
        return Rejected(text) if rejected else ChatError(text)

    def _explain(self, error: Exception) -> str:
        text = str(error)
        if isinstance(error, openai.APIStatusError):
            text = f"{error.status_code}: {_said(error)}"
        # Servers echo a wrong key, and this message goes into the run's episodes.
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return f"{self.address} failed on {self.model}: {' '.join(text.split())[:400]}"


def estimate_tokens(messages: Sequence[Mapping[str, Any]]) -> int:
    """A chat's length at 2.5 bytes a token, which suits markup and overestimates prose."""
    parts = (part for message in messages for part in parts_of(message))
    return 8 * len(messages) + sum(
        len(part["text"].encode(errors="replace")) * 2 // 5 if "text" in part else _IMAGE_TOKENS
        for part in parts
    )


def _said(error: openai.APIStatusError) -> str:
    """The server's own words, which the `openai` package keeps only if they are JSON."""
    message = error.body.get("message") if isinstance(error.body, dict) else None
    return message if isinstance(message, str) else error.response.text


def _public_address(base_url: str) -> str:
    """The address without a password or a query, which may hold a key."""
    try:
        parts = urlsplit(base_url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ConfigError("The base URL must look like http://localhost:8000/v1.")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
