"""Messages to a language model, and its reply. Only `client` imports the `openai` package.

A message's content is a text, or a list of text parts and `{"type": "image", "image": ...}`.
"""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

from pydantic import BaseModel

from awg_env.actions.arguments import well_formed
from awg_env.files import validate

Tools: TypeAlias = Sequence[Mapping[str, Any]]
TEMPLATE_ARGUMENTS = {"enable_thinking": False}
"""What every chat template is given, here and on a server."""

# The first character of each token that frames a turn, in the chat formats of open models.
_FRAMING = r"""
    <(?= /?[|｜] | (?:turn|channel|tool\w*|image|audio|video)\|>
       | /?(?:s|[se]op|[be]os|unk|pad|mask|image|SYS|unused\d+|[a-zA-Z]+[_:][\w:]+)> )
  | \[(?= /?(?:[A-Z]+_[A-Z_]+|INST|ARGS|[gs]?MASK|IMG|AUDIO|PREFIX|MIDDLE|SUFFIX|[BE]OS)\] | e~\[ )
  | \](?= ~!?b[][] )
"""
# With these a model marks its own reasoning and calls, and instructions may ask it to.
_MARKUP = r"""
    <(?= /?(?:(?:seed:)?think|tool_call|arg_key|arg_value|function_calls)>
       | /?(?:function|parameter)[=>] )
  | \[(?= /?THINK\] ) | ◁(?= /?think▷ )
"""
_ANY_CONTROL = re.compile(f"{_FRAMING}|{_MARKUP}", re.VERBOSE)
_FRAMING_ONLY = re.compile(f"(?!{_MARKUP})(?:{_FRAMING})", re.VERBOSE)


@dataclass(frozen=True, kw_only=True, repr=False)
class Trace:
    """How a reply came about, as far as its policy says. `Reply` and `Step` have these fields."""

    messages: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    """The chat that the model was sent. A part `{"type": "image"}` is the step's screenshot."""
    tools: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    """The schemas of the tools that it was offered."""
    reasoning: str = field(default="", repr=False)
    """Reasoning that came apart from the reply."""
    prompt_ids: tuple[int, ...] = field(default=(), repr=False)
    """The tokens that the model read."""
    completion_ids: tuple[int, ...] = field(default=(), repr=False)
    """The tokens that it wrote, with the one that ended the reply."""
    logprobs: tuple[float, ...] = field(default=(), repr=False)
    """The log-probability of each token that it wrote, after any temperature and grammar."""
    extras: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """Whatever else the policy wants kept, as JSON values."""

    def trace(self) -> dict[str, Any]:
        """These fields by name, to build a `Reply` or a `Step` with."""
        return {traced.name: getattr(self, traced.name) for traced in fields(Trace)}


@dataclass(frozen=True)
class Reply(Trace):
    """What a model or a policy wrote, what that cost, and how it came about.

    The fields of `Trace` are further keyword arguments, which the episode's `Step` keeps. They are
    copied as JSON values, and arrays and tensors become lists.

    Args:
        text: The reply. A lone surrogate, which no file could hold, becomes U+FFFD.
        prompt_tokens: Any kind of number, which is rounded, or None if it is unknown.
        completion_tokens: The same, for the reply.
        cut_off: The reply reached its limit of tokens before the model ended it.
        reasoned: The model reasoned in a way that `text` does not show.
    """

    text: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut_off: bool = False
    reasoned: bool = False

    def __post_init__(self) -> None:
        given = {k: _as_json(k, v) for k, v in self.trace().items() if v is not None}
        checked = validate(_Checked, {"trace": given}, "A Reply").trace.trace()
        checked["text"] = well_formed(self.text) if isinstance(self.text, str) else self.text
        checked |= {k: _count(k, getattr(self, k)) for k in ("prompt_tokens", "completion_tokens")}
        vars(self).update(checked)
        if self.completion_ids and len(self.logprobs) not in (0, len(self.completion_ids)):
            raise ValueError(
                f"A Reply has {len(self.logprobs)} logprobs for {len(self.completion_ids)} "
                "completion_ids. Give one for each."
            )


class _Checked(BaseModel):
    trace: Trace


def _as_json(name: str, value: Any) -> Any:
    def plain(value: Any) -> Any:
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"it holds a {type(value).__name__}")

    try:
        text = json.dumps(value, default=plain, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"A Reply's {name} must be JSON values: {error}.") from None
    return json.loads(well_formed(text))


def _count(name: str, value: Any) -> int | None:
    try:
        return None if value is None or math.isnan(float(value)) else round(float(value))
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"A Reply's {name} must be a number, not {repr(value)[:80]}.") from None


def parts_of(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The content as a list of parts, whichever way it was given."""
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def images_in(messages: Sequence[Mapping[str, Any]]) -> list[Any]:
    """The PIL images of a chat, in order."""
    return [part["image"] for message in messages for part in parts_of(message) if "image" in part]


def content_of(*pieces: Any) -> list[dict[str, Any]]:
    """Texts and PIL images as the parts of a message. An empty text is left out."""
    kinds = ("text" if isinstance(piece, str) else "image" for piece in pieces)
    return [{"type": kind, kind: piece} for kind, piece in zip(kinds, pieces, strict=True) if piece]


def with_image(messages: Sequence[Mapping[str, Any]], image: Any) -> list[dict[str, Any]]:
    """The chat with an image before its last text."""
    *earlier, last = map(dict, messages)
    return [*earlier, {**last, "content": [*content_of(image), *parts_of(last)]}]


def without_pixels(message: Mapping[str, Any]) -> dict[str, Any]:
    """The message as it is stored, with `{"type": "image"}` in each image's place."""
    parts = [{"type": "image"} if "image" in part else part for part in parts_of(message)]
    return {**message, "content": parts} if images_in([message]) else dict(message)


def with_texts(message: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """The message with each of its texts changed."""
    if isinstance(content := message.get("content") or "", str):
        return {**message, "content": change(content)}
    parts = [part | {"text": change(part["text"])} if "text" in part else part for part in content]
    return {**message, "content": parts}


def defuse(value: Any, control: re.Pattern[str] = _ANY_CONTROL) -> Any:
    """A text, a message or a chat, with a zero-width space inside each control token.

    A server or a trainer tokenizes a whole chat at once, so page text could otherwise end a turn.
    The content of a system or an assistant message keeps marks such as `<think>`.
    """
    if isinstance(value, str):
        return control.sub("\\g<0>\u200b", well_formed(value))
    if isinstance(value, Mapping):
        own = {"content": _FRAMING_ONLY} if value.get("role") in ("system", "assistant") else {}
        return {key: defuse(item, own.get(key, control)) for key, item in value.items()}
    return [defuse(item, control) for item in value] if isinstance(value, list | tuple) else value
