"""Anthropic's and OpenAI's computer tools, through their official SDKs.

Both APIs check that a conversation goes on from their last answer, call by call. So a model's copy
for an episode keeps that answer, and adds only the prompt's last message to it.
"""

from __future__ import annotations

import asyncio
import copy
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from awg_agents.models.base import ModelUnavailable, Sampling
from awg_agents.models.served import TRIAL, check_extra_body, wait_for
from awg_agents.prompt import Message
from awg_env.actions.dialects.calls import join_calls
from awg_env.chat import Reply, Tools, content_of, images_in, parts_of
from awg_env.chat.client import Endpoint, as_png, estimate_tokens
from awg_env.errors import ConfigError, require

_CONTEXT = 200_000
_SEE_LAST = "The result of the last call says what came of this one."
_RESERVED = ("system", "instructions", "input", "previous_response_id", "store", "conversation")


@dataclass(frozen=True)
class _Answer:
    """A reply, and what the API needs in order to go on from it."""

    reply: Reply
    past: Any = None
    calls: list[dict[str, Any]] = field(default_factory=list)


class _Refused(ModelUnavailable):
    """The key, the model's name or a field is wrong."""


class HostedModel(Endpoint, ABC):
    """A `LanguageModel` whose tool is its maker's. `load_model` describes the arguments."""

    kind: ClassVar[str]
    _system_field: ClassVar[str]
    _limit_field: ClassVar[str]
    trained_on = None

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        context_tokens: int | None = None,
        acknowledge_safety_checks: bool = False,
        **options: Any,
    ) -> None:
        self.name, prefix = f"{self.kind}:{model}", self.kind.upper()
        if not model:
            raise ConfigError(f"Name the model: {self.kind}:MODEL.")
        base_url = (base_url or os.environ.get(f"{prefix}_BASE_URL", "")).strip()
        super().__init__(model, base_url, key_variable=f"{prefix}_API_KEY", **options)
        if not (base_url or self._key):
            raise ConfigError(f"{self.name} needs {prefix}_API_KEY. Set it.")
        check_extra_body(self.extra_body, _RESERVED)
        self.context_tokens = context_tokens or _CONTEXT
        self._acknowledges = acknowledge_safety_checks
        self._answers: dict[int, _Answer] | None = None
        """In an episode's copy, the last answer, by the number of replies up to it."""

    def for_episode(self) -> HostedModel:
        """The same connections, with a conversation of its own."""
        own = copy.copy(self)
        own._answers = {}
        return own

    async def complete(
        self, messages: Sequence[Message], sampling: Sampling | None = None
    ) -> list[Reply]:
        sampling = sampling or Sampling()
        system = "".join(m["content"] for m in messages if m["role"] == "system")
        chat = [message for message in messages if message["role"] != "system"]
        turns = sum(message["role"] == "assistant" for message in chat)
        parts = parts_of(chat[-1])
        if not (last := (self._answers or {}).get(turns)) and turns:
            # Turns that the API did not give itself can only be told to it.
            texts = (part["text"] for m in chat for part in parts_of(m) if "text" in part)
            parts = content_of("\n".join(texts), *images_in(chat)[-1:])
        asked = (self._request(system, parts, last, sampling) for _ in range(sampling.n))
        answers = await asyncio.gather(*asked)
        if answers[0].calls and self._answers is not None:
            self._answers = {turns + 1: answers[0]}
        return [answer.reply for answer in answers]

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        return estimate_tokens(messages)

    def describe(self) -> dict[str, Any]:
        described = {"model": self.name, "context_tokens": self.context_tokens}
        return described | {"acknowledge_safety_checks": self._acknowledges}

    def try_out(self, sampling: Sampling, image: bool = False) -> dict[str, Any]:
        """As `ServedModel.try_out`. These models take no temperature, unless one is asked for."""
        if sampling.logprobs:
            raise ConfigError(f"{self.name} gives no --logprobs. Leave it out.")
        try:
            wait_for(self.complete(TRIAL, replace(sampling, max_new_tokens=16)), self)
        except _Refused as error:
            raise ConfigError(f"{error}\nCheck the key, the model and its --dialect.") from None
        except ModelUnavailable:
            pass
        return {"temperature": sampling.temperature or None}

    async def _request(
        self, system: str, parts: list[Any], last: _Answer | None, sampling: Sampling
    ) -> _Answer:
        client, slots = self._connection()
        warmth = {"temperature": sampling.temperature} if sampling.temperature else {}
        request: dict[str, Any] = {"model": self.model, "tools": list(sampling.tools)}
        request |= {self._system_field: system} if system else {}
        request |= {
            self._limit_field: sampling.max_new_tokens,
            "extra_body": warmth | self.extra_body,
        }
        try:
            async with slots:
                answer = await self._ask(client, request, parts, last)
        except self._sdk.APIError as error:
            refused = getattr(error, "status_code", None) in (400, 401, 403, 404, 422)
            raise (_Refused if refused else ModelUnavailable)(self._explain(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ModelUnavailable(f"{self.address} did not answer as {self.kind}'s API.") from None
        if answer.reply.cut_off:  # Half a sentence would read as the task's answer.
            return _Answer(replace(answer.reply, text="", reasoned=True))
        return answer

    @abstractmethod
    async def _ask(
        self, client: Any, request: Any, parts: list[Any], last: _Answer | None
    ) -> _Answer:
        """Send `parts` as the result of the `last` answer's calls, or else as a first message."""


class AnthropicModel(HostedModel):
    """The Messages API keeps nothing, so each request holds the conversation, unchanged."""

    kind, _system_field, _limit_field = "anthropic", "system", "max_tokens"
    _maker, _home = "Anthropic", "https://api.anthropic.com"

    @property
    def _sdk(self) -> Any:
        return require("anthropic", "anthropic")

    async def _ask(
        self, client: Any, request: Any, parts: list[Any], last: _Answer | None
    ) -> _Answer:
        content: list[Any] = [_image_block(p["image"]) if "image" in p else p for p in parts]
        if last:
            content = [
                {"type": "tool_result", "tool_use_id": call["id"]}
                | ({"toolset_name": call["toolset_name"]} if call.get("toolset_name") else {})
                | {"content": content if call is last.calls[-1] else _SEE_LAST}
                for call in last.calls
            ]
        sent = [*(last.past if last else ()), {"role": "user", "content": content}]
        fields = request | {"messages": sent, "cache_control": {"type": "ephemeral"}}
        if (date := request["tools"][0]["type"].removeprefix("computer_")).isdecimal():
            beta = f"computer-use-{date[:4]}-{date[4:6]}-{date[6:]}"
            message = await client.beta.messages.create(**fields, betas=[beta])
        else:
            message = await client.messages.create(**fields)
        if message.stop_reason not in ("end_turn", "tool_use", "stop_sequence", "max_tokens"):
            raise ModelUnavailable(f"{self.name} broke off its reply ({message.stop_reason}).")
        blocks, usage = [block.to_dict() for block in message.content], message.usage.to_dict()
        calls = [block for block in blocks if block["type"] == "tool_use"]
        words = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        reply = Reply(
            join_calls(words, [(call["name"], call["input"]) for call in calls]),
            sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens")),
            usage["output_tokens"],
            cut_off=message.stop_reason == "max_tokens",
            reasoning="\n".join(block["thinking"] for block in blocks if "thinking" in block),
        )
        return _Answer(reply, [*sent, {"role": "assistant", "content": blocks}], calls)


class OpenAIModel(HostedModel):
    """The Responses API keeps the conversation, so each request names the response before it."""

    kind, _system_field, _limit_field = "openai", "instructions", "max_output_tokens"

    async def _ask(
        self, client: Any, request: Any, parts: list[Any], last: _Answer | None
    ) -> _Answer:
        content = [{"type": "input_text", "text": p["text"]} for p in parts if "text" in p]
        urls = [f"data:image/png;base64,{as_png(p['image'])}" for p in parts if "image" in p]
        outputs = [_output(call, urls[-1]) for call in last.calls] if last else []
        if not last:
            content += [{"type": "input_image", "image_url": url, "detail": "high"} for url in urls]
        response = await client.responses.create(
            **request,
            **({"previous_response_id": last.past} if last else {}),
            input=[*outputs, *[{"role": "user", "content": content}] * bool(content)],
        )
        reason = response.incomplete_details and response.incomplete_details.reason
        if response.status != "completed" and reason != "max_output_tokens":
            raise ModelUnavailable(
                f"{self.name} broke off its reply ({reason or response.status})."
            )
        items = [item.to_dict() for item in response.output]
        calls = [item for item in items if item["type"] in ("computer_call", "function_call")]
        checks = [check for call in calls for check in call.get("pending_safety_checks") or ()]
        if checks and not self._acknowledges:
            raise ModelUnavailable(
                f"{self.name} asks that a person approve its next action, so it was not taken: "
                f"{json.dumps(checks[0])[:400]} On a site where no harm can be done, give "
                "--acknowledge-safety-checks."
            )
        reply = Reply(
            join_calls(response.output_text, [_as_call(call) for call in calls]),
            response.usage.input_tokens,
            response.usage.output_tokens,
            cut_off=reason is not None,
            reasoning="\n".join(part["text"] for item in items for part in item.get("summary", ())),
            extras={"acknowledged_safety_checks": checks} if checks else {},
        )
        return _Answer(reply, response.id, calls)


def _image_block(image: Any) -> dict[str, Any]:
    source = {"type": "base64", "media_type": "image/png", "data": as_png(image)}
    return {"type": "image", "source": source}


def _as_call(item: dict[str, Any]) -> tuple[str, Any]:
    if item["type"] == "function_call":
        return item["name"], item["arguments"]
    return "computer", {"actions": item.get("actions") or [item["action"]]}


def _output(call: dict[str, Any], screenshot: str) -> dict[str, Any]:
    answering = {"type": f"{call['type']}_output", "call_id": call["call_id"]}
    if call["type"] == "function_call":
        return answering | {"output": "Take a screenshot to see what came of it."}
    if checks := call.get("pending_safety_checks"):
        answering["acknowledged_safety_checks"] = checks
    return answering | {"output": {"type": "computer_screenshot", "image_url": screenshot}}
