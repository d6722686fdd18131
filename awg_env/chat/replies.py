"""Reading a chat completion, in the shapes that OpenAI-compatible servers give it."""

import json
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from awg_env.actions.reasoning import split_reasoning
from awg_env.chat import Reply
from awg_env.errors import AwgError

# With these the server gave up on the reply, whatever text came before.
_BROKEN_OFF = ("error", "abort", "content_filter", "insufficient_system_resource")
_THINKING = ("thinking", "reasoning")


class ChatError(AwgError):
    """The server gave no reply. That says nothing about the model's skill."""


class Rejected(ChatError):
    """The server will not take this request: the key, the model's name or a field is wrong."""


class PromptTooLong(ChatError):
    """The messages and the room asked for the reply exceed the server's context."""


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    thinking: Any = None


class _ToolCall(BaseModel):
    function: dict[str, Any]


class AssistantMessage(BaseModel):
    """A model's turn, with its reasoning and its tool calls apart from its text."""

    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: list[_ToolCall] | None = None

    @property
    def parts(self) -> list[_Part]:
        return self.content if isinstance(self.content, list) else []

    @property
    def text(self) -> str:
        written = "".join(part.text or "" for part in self.parts if part.type.endswith("text"))
        lines = [self.content if isinstance(self.content, str) else written or self.refusal or ""]
        calls = (json.dumps(call.function, ensure_ascii=False) for call in self.tool_calls or ())
        # In these tags, a call beats any that the text only mentions.
        lines += [f"<tool_call>{call}</tool_call>" for call in calls]
        return "\n".join(lines).strip()

    @property
    def thoughts(self) -> Any:
        parts = [part.thinking or part.text for part in self.parts if part.type in _THINKING]
        return self.reasoning or self.reasoning_content or parts


def _prose(value: Any) -> str:
    """Reasoning is a string, or at Mistral a list of parts that hold one."""
    if isinstance(value, list):
        return "".join(map(_prose, value))
    if isinstance(value, dict):
        return _prose(value.get("text"))
    return value if isinstance(value, str) else ""


class _Token(BaseModel):
    logprob: float


class _Choice(BaseModel):
    message: AssistantMessage | None = None
    finish_reason: str | None = None
    tokens: list[_Token] | None = Field(None, validation_alias=AliasPath("logprobs", "content"))
    # vLLM's name, and SGLang's, which also gives the prompt's ids with each choice.
    token_ids: tuple[int, ...] | None = Field(
        None, validation_alias=AliasChoices("token_ids", "response_token_ids")
    )
    prompt_token_ids: tuple[int, ...] | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: float | None = None
    completion_tokens: float | None = None
    total_tokens: float | None = None
    reasoning_tokens: float | None = Field(
        default=None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens")
    )

    @property
    def shows_reasoning(self) -> bool:
        """Some servers count hidden reasoning in the total alone."""
        shown = (self.prompt_tokens or 0) + (self.completion_tokens or 0)
        return bool(self.reasoning_tokens) or 0 < shown < (self.total_tokens or 0)


class _Response(BaseModel):
    choices: list[_Choice | None] | None = None
    usage: _Usage | None = None
    prompt_token_ids: tuple[int, ...] | None = None
    error: Any = None


def read_choices(body: object) -> list[Reply]:
    """The replies in a response's JSON. Raises `ChatError` if it has none, or one broke off."""
    try:
        response = _Response.model_validate(body)
    except ValidationError:
        response = _Response()
    if not response.choices:
        raise ChatError(f"It sent no chat completion. {response.error or 'Is it a chat API?'}")
    usage, count, replies = response.usage or _Usage(), len(response.choices), []
    for index, choice in enumerate(response.choices):
        if choice and (choice.error or choice.finish_reason in _BROKEN_OFF):
            reason = f"finish_reason {choice.finish_reason!r}"
            raise ChatError(f"It broke off the reply ({reason}). {choice.error or 'See its log.'}")
        if not (choice and choice.message):
            raise ChatError("It sent a chat completion that holds no message. See its log.")
        written = usage.completion_tokens  # That of all choices together.
        reply = Reply(
            choice.message.text,
            None if usage.prompt_tokens is None else int(usage.prompt_tokens),
            None if written is None else int(written + index) // count,
            cut_off=choice.finish_reason in ("length", "model_length"),
            reasoned=usage.shows_reasoning or bool(choice.message.thoughts),
            reasoning=_prose(choice.message.thoughts).strip(),
            prompt_ids=choice.prompt_token_ids or response.prompt_token_ids or (),
            completion_ids=choice.token_ids or (),
            logprobs=tuple(token.logprob for token in choice.tokens or ()),
        )
        replies.append(reply)
    return replies


def with_reasoning_apart(reply: Reply, opened: bool) -> Reply:
    """The reply with the reasoning at its start moved out of `text`.

    `opened` says that the prompt ends in `<think>`. A reply that ends without closing it is an
    answer all the same.
    """
    inside = opened and not reply.reasoned and (reply.cut_off or "</think>" in reply.text)
    reasoning, text = split_reasoning("<think>" * inside + reply.text)
    reasoned = reply.reasoned or bool(reasoning)
    return replace(reply, text=text, reasoning=reply.reasoning or reasoning, reasoned=reasoned)
