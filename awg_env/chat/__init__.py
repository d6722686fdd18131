"""Chats with a language model. Only `client` imports the `openai` package.

A message's content is a text, or a list of text parts and `{"type": "image", "image": ...}`.
"""

import base64
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PIL.Image import Image

# A server tokenizes the whole chat at once, so page text could otherwise end the user's turn.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|\uff5c][^\s<>]{1,40}[|\uff5c]>|/?s>|(start|end)_of_turn>|[se]op>|[be]os>|unk>)"
    r"|\[(?=/?INST\]|[gs]?MASK\])"
)


def parts_of(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The content as a list of parts, whichever way it was given."""
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def images_in(messages: Sequence[Mapping[str, Any]]) -> list[Image]:
    """The images of a chat, in order."""
    return [part["image"] for message in messages for part in parts_of(message) if "image" in part]


def with_image(messages: Sequence[Mapping[str, Any]], image: Image | None) -> list[dict[str, Any]]:
    """The chat with an image before its last text. None marks the place without the pixels."""
    part = {"type": "image"} if image is None else {"type": "image", "image": image}
    *earlier, last = map(dict, messages)
    return [*earlier, {**last, "content": [part, *parts_of(last)]}]


def with_texts(message: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """The message with each of its texts changed."""
    if isinstance(content := message.get("content") or "", str):
        return {**message, "content": change(content)}
    parts = [part | {"text": change(part["text"])} if "text" in part else part for part in content]
    return {**message, "content": parts}


def defuse(text: str) -> str:
    """The text with a zero-width space inside each common control token."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", text.encode(errors="replace").decode())


def for_server(message: Mapping[str, Any]) -> dict[str, Any]:
    """The message as OpenAI's API takes it, with its texts defused."""
    sent = with_texts(message, defuse)
    if isinstance(sent["content"], list):
        sent["content"] = [_linked(p["image"]) if "image" in p else p for p in sent["content"]]
    return sent


def _linked(image: Image) -> dict[str, Any]:
    file = io.BytesIO()
    image.save(file, "PNG")
    url = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
