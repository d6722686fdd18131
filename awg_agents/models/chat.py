"""Messages to token ids. Sampling and training both use this, so they see the same tokens."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from jinja2 import TemplateError

from awg_agents.prompt import Message
from awg_env.actions import TypeString, tool_schemas
from awg_env.actions.definitions import tool_call
from awg_env.actions.parsing import read_action
from awg_env.chat import TEMPLATE_ARGUMENTS, Reply, Tools, images_in, parts_of, with_texts
from awg_env.chat.replies import AssistantMessage, with_reasoning_apart
from awg_env.errors import ConfigError

# For base models. The prompt ends without a space, which would merge into the answer's first token.
_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}"
    "{% if message['role'] == 'assistant' %}{{ 'Answer: ' + message['content'] + eos_token }}"
    "{% else %}{{ message['content'] + '\\n\\n' }}{% endif %}"
    "{% endfor %}{% if add_generation_prompt %}Answer:{% endif %}"
)
_ASKED: list[Message] = [{"role": "user", "content": "?"}]
_FILLER = "\ue000"
_SURROGATE = re.compile("[\ud800-\udfff]")


class ChatEncoder:
    """Applies a tokenizer's chat template, keeping control tokens in the messages as plain text."""

    def __init__(self, tokenizer: Any, stop_ids: int | Iterable[int] | None = None) -> None:
        if not tokenizer.chat_template:
            tokenizer.chat_template = _PLAIN_TEMPLATE
        self.tokenizer = tokenizer
        self.vocabulary_size = len(tokenizer)
        stops = [stop_ids] if isinstance(stop_ids, int) else list(stop_ids or ())
        stops = [token for token in (tokenizer.eos_token_id, *stops) if token is not None]
        if not stops:
            raise ConfigError(f"{tokenizer.name_or_path} defines no token that ends a reply.")
        self._end = stops[0]
        self._control_ids = {
            token.content: index
            for index, token in tokenizer.added_tokens_decoder.items()
            if token.special
        }
        self.control_ids = frozenset(self._control_ids.values())
        longest_first = sorted(self._control_ids, key=len, reverse=True)
        self._control = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        # A fast tokenizer's options are shared state, set on every call.
        self._lock = threading.Lock()
        self._takes_system = self._accepts_system_role()
        opening, closing = self._reply_frame()
        self.opening_ids = self._encode(opening) if opening.strip() else []
        """The marks that stand before an answer: the end of a thought, or the name of a channel."""
        self._opening = "" if self.opening_ids else opening
        self._closing_id = self._control_ids.get(closing)
        self.stop_ids = frozenset({*stops, self._closing_id or self._end})

    def check_tools(self) -> None:
        """Raise unless the chat template shows the tools, and a call in its form can be read."""
        tools, action = tool_schemas(), TypeString("B", "red shoes", True)
        calls = [tool_call(action) | {"id": "call12345"}]
        chat = [*_ASKED, {"role": "assistant", "content": "", "tool_calls": calls}]
        prompt = written = ""
        with suppress(TemplateError):
            prompt = self._render(_ASKED, reply_follows=True, tools=tools)
            whole = self._render(chat, reply_follows=False, tools=tools)
            written = whole[shared_length(prompt, whole) :]
        reply = self.read(self._encode(prompt), self._encode(written), False, tools)
        if action.name not in prompt:
            problem = "ignores tools"
        elif action.name in written and read_action(reply.text) != action:
            problem = "writes calls in an unknown form, and has no response_template for them"
        else:
            return
        name = self.tokenizer.name_or_path
        raise ConfigError(f"The chat template of {name} {problem}. Leave out --tools.")

    def prompt_ids(self, messages: Sequence[Message], tools: Tools = ()) -> list[int]:
        """The conversation, up to where the model starts to write."""
        if images_in(messages):
            raise ConfigError(
                f"{self.tokenizer.name_or_path} was not loaded to read images. "
                "Name a vision model, or add --no-send-screenshots."
            )
        messages = self._adapted(messages)
        text = self._render(messages, reply_follows=True, tools=tools)
        masked = [with_texts(message, partial(self._control.sub, _blank)) for message in messages]
        if masked == messages:
            return self._encode(text)
        # Masking keeps every offset, and leaves only the template's own control tokens.
        ids: list[int] = []
        start = 0
        for match in self._control.finditer(self._render(masked, reply_follows=True, tools=tools)):
            ids += self._encode(text[start : match.start()], as_text=True)
            ids.append(self._control_ids[match[0]])
            start = match.end()
        return ids + self._encode(text[start:], as_text=True)

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        return len(self.prompt_ids(messages, tools))

    def marked(self, ids: Sequence[int], images: Sequence[Any]) -> list[int]:
        """A prompt's ids, with those that stand for an image telling which. See `vision`."""
        return list(ids)

    def unmarked(self, ids: Sequence[int]) -> list[int]:
        return list(ids)

    def reply_ids(self, reply: str) -> list[int]:
        """What the model must write after `prompt_ids` to give this reply, its stop included."""
        # Encoded behind a newline, since some tokenizers put a space before a text's first word.
        behind_control = self._opening.startswith("\n")
        lead = "" if behind_control else "\n"
        skipped = self._encode(lead)
        ids = self._encode(lead + self._opening + reply, as_text=True)
        if ids[: len(skipped)] == skipped:
            ids = ids[len(skipped) :]
        else:
            ids = self._encode(self._opening + reply, as_text=True)
        return [*self.opening_ids, *ids, self._closing_id or self._end]

    def read(self, prompt: list[int], written: list[int], cut_off: bool, tools: Tools) -> Reply:
        """What the model wrote after `prompt`. Its control tokens say what is reasoning."""
        ids = list(takewhile(lambda token: token not in self.stop_ids, written))
        reply = Reply(self.decode(ids, with_control=True).strip(), cut_off=cut_off)
        reply = with_reasoning_apart(reply, _opens_thought(self.decode(prompt[-8:], True)))
        if tools and not cut_off and getattr(self.tokenizer, "response_template", None):
            # A call that the template refuses or misses is left to the environment's parser.
            with self._lock, suppress(ValueError):
                parsed = self.tokenizer.parse_response(written, prefix=prompt, tools=list(tools))
                if (message := AssistantMessage.model_validate(parsed)).tool_calls:
                    return replace(reply, text=message.text)
        return reply

    def decode(self, ids: Sequence[int], with_control: bool = False) -> str:
        with self._lock:
            text: str = self.tokenizer.decode(
                list(ids), skip_special_tokens=not with_control, clean_up_tokenization_spaces=False
            )
        return text

    def _encode(self, text: str, *, as_text: bool = False) -> list[int]:
        with self._lock:
            ids: list[int] = self.tokenizer.encode(
                _SURROGATE.sub("\ufffd", text),
                add_special_tokens=False,
                split_special_tokens=as_text,
                verbose=False,
            )
        return ids

    def _render(self, messages: Sequence[Any], *, reply_follows: bool, tools: Tools = ()) -> str:
        text: str = self.tokenizer.apply_chat_template(
            list(messages),
            tools=list(tools) or None,
            tokenize=False,
            add_generation_prompt=reply_follows,
            **TEMPLATE_ARGUMENTS,
        )
        return text

    def _accepts_system_role(self) -> bool:
        probe = [{"role": "system", "content": _FILLER}, {"role": "user", "content": "?"}]
        try:
            return _FILLER in self._render(probe, reply_follows=True)
        except TemplateError:
            return False

    def _adapted(self, messages: Sequence[Message]) -> list[Message]:
        if self._takes_system or len(messages) < 2 or messages[0]["role"] != "system":
            return list(messages)
        lead, content = f"{messages[0]['content']}\n\n", messages[1]["content"]
        listed = [{"type": "text", "text": lead}, *parts_of(messages[1])]
        joined = lead + content if isinstance(content, str) else listed
        return [{"role": messages[1]["role"], "content": joined}, *messages[2:]]

    def _reply_frame(self) -> tuple[str, str]:
        """What the template puts between the prompt and a reply, and the token that follows it."""
        prompt = self._render(_ASKED, reply_follows=True)
        answered = [*_ASKED, {"role": "assistant", "content": _FILLER}]
        whole = self._render(answered, reply_follows=False)
        before, _, after = whole.partition(_FILLER)
        closing = self._control.match(after.lstrip())
        opening = before.removeprefix(prompt) if before.startswith(prompt) else ""
        if _opens_thought(prompt) and "</think>" not in opening:
            opening = "\n</think>\n\n"  # Such a template leaves the thought out of a finished turn.
        return opening, (closing[0] if closing else "")


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """How many tokens two sequences have in common at their start."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _opens_thought(prompt: str) -> bool:
    return prompt.rstrip().endswith("<think>")


def _blank(match: re.Match[str]) -> str:
    return _FILLER * len(match[0])
