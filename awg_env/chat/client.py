"""The client of OpenAI-compatible chat servers, for the judge and for served policies."""

from __future__ import annotations

import asyncio
import base64
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import openai

from awg_env.chat import Reply, defuse, parts_of
from awg_env.chat.replies import ChatError, PromptTooLong, Rejected, read_choices
from awg_env.errors import ConfigError, unknown_name

# How OpenAI, llama.cpp and vLLM say in an error's code, type or param that the prompt is too long.
_OVERFLOW = {"context_length_exceeded", "exceed_context_size_error", "input_tokens", "input_text"}
# No status or field tells these from other errors: the same at SGLang and at hosted servers, a
# limit that reasoning used up at OpenAI, and what llama.cpp's model or flags cannot do.
_OVERFLOW_IN_WORDS = re.compile(
    r"context.{0,12}(length|size|window)|maximum.{0,20}length"
    r"|too (long|many tokens)|request (entity )?too large",
    re.IGNORECASE,
)
_SPENT_ON_REASONING = "model output limit was reached"
_UNABLE = re.compile("image input is not supported|requires --jinja")
_IMAGE_TOKENS = 1500
PLAIN_SAMPLING = {"top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
"""Fields that vLLM and SGLang otherwise take from the model's generation_config.json."""
PLAIN_SAMPLING |= {"presence_penalty": 0.0, "frequency_penalty": 0.0}
_DEFAULTS = (*PLAIN_SAMPLING, "chat_template_kwargs")
# The fields that a request can do without, in the order in which they are given up.
_OPTIONAL = (*_DEFAULTS, "return_token_ids", "max_tokens", "temperature", "seed")
_RESERVED = ("model", "messages", "stream")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_LOOKUP_SECONDS = 20.0
_OLLAMA_DEFAULT_CONTEXT = 4096


class Endpoint:
    """A model's server, its key, and the connections of its maker's SDK.

    Args:
        model: The model's name on the server.
        base_url: The server's address, usually ending in /v1. None means OpenAI's.
        key_variable: The environment variable that holds the API key.
        extra_body: Fields for every request, which are never left out or changed.
        timeout: Seconds to wait for one answer.
        retries: Further tries after 408, 429, 5xx or a lost connection. They honour Retry-After.
        concurrency: The most requests in flight.
    """

    _maker, _home = "OpenAI", "https://api.openai.com/v1"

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
        self.address = _public_address(base_url) if base_url else self._maker
        """The server, for messages: without a password or a query."""
        url = urlsplit(base_url or "")
        self._key, self._key_variable = key, key_variable
        self._secrets = [text for text in (key, url.password) if text]
        self._use_proxy = not _LOOPBACK.fullmatch(url.hostname or "")
        self._settings: dict[str, Any] = {
            "api_key": key or "none",
            "base_url": base_url or self._home,
            "timeout": timeout,
            "max_retries": retries,
        }
        self._concurrency = concurrency
        self._connections: dict[Any, tuple[openai.AsyncOpenAI, asyncio.Semaphore]] = {}

    @property
    def _sdk(self) -> Any:
        return openai

    async def aclose(self) -> None:
        """Close the connections that were opened on the running loop."""
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection[0].close()

    def _connection(self) -> tuple[openai.AsyncOpenAI, asyncio.Semaphore]:
        """A client's sockets belong to one event loop, so each loop has its own."""
        loop = asyncio.get_running_loop()
        if loop not in self._connections:
            for closed in [other for other in list(self._connections) if other.is_closed()]:
                self._connections.pop(closed, None)
            http = self._sdk.DefaultAsyncHttpxClient(trust_env=self._use_proxy)
            client = self._sdk.AsyncClient(**self._settings, http_client=http)
            self._connections[loop] = client, asyncio.Semaphore(self._concurrency)
        return self._connections[loop]

    def _explain(self, error: Exception) -> str:
        text = str(error)
        if isinstance(error, self._sdk.APIStatusError):
            text = f"{error.status_code}: {_said(error)}"
        # Servers echo a wrong key, and this message goes into the run's episodes.
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return f"{self.address} failed on {self.model}: {' '.join(text.split())[:400]}"


class ChatClient(Endpoint):
    """Asks one model, and remembers which fields its server refuses."""

    def __init__(self, model: str, base_url: str | None = None, **options: Any) -> None:
        super().__init__(model, base_url, **options)
        self.context_tokens: int | None = None
        """The context length, once the server has revealed it."""
        self.source = model
        """The folder or hub id from which the server loaded the model, if it says."""
        self._refused: set[str] = set()
        self._listed: list[str] = []

    async def look_up(self) -> None:
        """Read the server's list of models, if it has one. A wrong address or key raises."""
        try:
            listing = await self._get("/models")
            entries = {entry["id"]: entry for entry in listing["data"]}
            self._listed = sorted(entries)
            card = entries[self.model]
            self.source = str(card.get("root") or self.model)
            # An adapter has the context of its parent.
            stated = card.get("max_model_len") or entries[card["parent"]]["max_model_len"]
            self.context_tokens = int(stated)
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
    ) -> list[Reply]:
        """The server's choices, which may be fewer than `n`. Raises `ChatError`.

        `fields` go into the request, and a refused one is left out from then on. With `quick`, a
        server that is busy or slow is not waited for.
        """
        sent = [_for_server(message) for message in messages]
        client, slots = self._connection()
        refused: set[str] = set()
        async with slots:
            while True:
                body = {**self.applied(fields, refused), "model": self.model, "messages": sent}
                try:
                    response = await client.post(
                        "/chat/completions", body=body, cast_to=object, options=self._options(quick)
                    )
                    choices = read_choices(response)
                    self._refused |= refused
                    break
                except openai.APIStatusError as error:
                    if _SPENT_ON_REASONING in _said(error):
                        return [Reply("", cut_off=True, reasoned=True)]
                    if not (blamed := self._blamed(error, body)):
                        raise self._failure(error) from None
                    refused.update(blamed)
                except (openai.APIError, ChatError, ValueError) as error:
                    raise ChatError(self._explain(error)) from None
        if isinstance(response, dict) and response.get("system_fingerprint") == "fp_ollama":
            await self._refuse_cut_prompt(sent, choices[0].prompt_tokens or 0)
        return choices

    def applied(self, fields: Mapping[str, Any], refused: Iterable[str] = ()) -> dict[str, Any]:
        """What a request with `fields` holds, given all that the server has refused so far."""
        refused = self._refused.union(refused)
        given = {name: value for name, value in fields.items() if value is not None}
        if "max_tokens" in given and "max_tokens" in refused:
            given["max_completion_tokens"] = given["max_tokens"]
        return {name: given[name] for name in given if name not in refused} | self.extra_body

    def _options(self, quick: bool) -> Any:
        haste = {"max_retries": 1, "timeout": _LOOKUP_SECONDS} if quick else {}
        return {**haste, "headers": {} if self._key else {"Authorization": openai.Omit()}}

    async def _get(self, path: str) -> Any:
        client, _ = self._connection()
        return await client.get(path, cast_to=object, options=self._options(quick=True))

    async def _refuse_cut_prompt(self, messages: Sequence[Mapping[str, Any]], read: int) -> None:
        """Ollama cuts a long prompt to its context, or to half of it, and answers all the same."""
        if self.context_tokens is None:
            with suppress(openai.APIError, LookupError, TypeError, ValueError):
                running = await self._get(self.address.rstrip("/").removesuffix("/v1") + "/api/ps")
                names = self.model.lower(), f"{self.model.lower()}:latest"
                entries = [entry for entry in running["models"] if entry["name"].lower() in names]
                self.context_tokens = int(entries[0]["context_length"])
        context = self.context_tokens or _OLLAMA_DEFAULT_CONTEXT
        halved = 0 <= read - context // 2 <= 4 and estimate_tokens(messages) > context * 0.9
        if halved or context - 1 <= read <= context:
            raise PromptTooLong(
                f"Ollama cut the prompt to {read} tokens, since its context is {context}. "
                "Start it with a larger OLLAMA_CONTEXT_LENGTH."
            )

    def _blamed(self, error: openai.APIStatusError, body: Mapping[str, Any]) -> list[str]:
        """The fields to leave out of another try. They stay out only if that one succeeds."""
        if error.status_code not in (400, 422, 500) or _is_overflow(error):
            return []
        ours = [name for name in (*_OPTIONAL, "n") if name in body and name not in self.extra_body]
        words = [error.param] if error.param else re.findall(r"\w+", _said(error))
        if error.status_code != 500 and (named := [name for name in ours if name in words]):
            return named[:1]
        # Servers refuse these in many words. One that states its context takes the defaults.
        suspects = () if error.status_code == 500 or self.context_tokens else _DEFAULTS
        return [name for name in ours if name in (*suspects, "n")]

    def _failure(self, error: openai.APIStatusError) -> ChatError:
        status, text = error.status_code, self._explain(error)
        if _is_overflow(error):
            return PromptTooLong(text)
        if status == 404 and self._listed and self.model not in self._listed:
            return Rejected(f"{text} {unknown_name('model', self.model, self._listed)}")
        if status == 404:
            return Rejected(f"{text} A base URL usually ends in /v1.")
        rejected = status in (400, 401, 403, 422) or _UNABLE.search(_said(error))
        return Rejected(text) if rejected else ChatError(text)


def estimate_tokens(messages: Sequence[Mapping[str, Any]]) -> int:
    """A chat's length at 2.5 bytes a token, which suits markup and overestimates prose."""
    parts = (part for message in messages for part in parts_of(message))
    return 8 * len(messages) + sum(
        len(part["text"].encode(errors="replace")) * 2 // 5 if "text" in part else _IMAGE_TOKENS
        for part in parts
    )


def _for_server(message: Mapping[str, Any]) -> dict[str, Any]:
    sent: dict[str, Any] = defuse(message)
    if isinstance(sent.get("content"), list):
        sent["content"] = [_linked(p["image"]) if "image" in p else p for p in sent["content"]]
    return sent


def _linked(image: Any) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{as_png(image)}"}}


def as_png(image: Any) -> str:
    """A PIL image in base64."""
    image.save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _is_overflow(error: openai.APIStatusError) -> bool:
    if error.status_code == 413 or _OVERFLOW & set(map(str, (error.code, error.type, error.param))):
        return True
    return error.status_code in (400, 422, 429) and bool(_OVERFLOW_IN_WORDS.search(_said(error)))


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
