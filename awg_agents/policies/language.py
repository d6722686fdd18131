"""A language model as a policy: the `hf:` and `openai:` kinds."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PIL import Image

from awg_agents.models import (
    Completion,
    ContextOverflow,
    LanguageModel,
    ModelUnavailable,
    Sampling,
    load_model,
)
from awg_agents.policies.base import PolicyOptions, PolicyUnavailable, Reply
from awg_agents.prompt import Message, PromptRecord
from awg_agents.prompt.template import compiled
from awg_env.actions import tool_schemas
from awg_env.actions.definitions import actions_in
from awg_env.actions.parsing import read_action
from awg_env.actions.reasoning import has_reasoning
from awg_env.chat import with_image
from awg_env.errors import ConfigError

if TYPE_CHECKING:
    from awg_agents.models.grammar import ActionGrammar

__all__ = ["LanguagePolicy"]

REPLY_TOKENS = 256
REASONING_TOKENS = 8192
_SHRINK = 0.7
_PICTURE = "The picture shows the screen as it is now."
_PICTURE_WITH_IDS = f"{_PICTURE} Each element that has an id is framed there, and labelled with it."

_Drawn = tuple[list[Message], list[Completion]]
"""A prompt as it was sent, but without the pixels, and the replies to it."""


@dataclass
class _Seen:
    """What the calls have shown so far. The copies for all episodes share one."""

    long_reasoning: bool = False


@dataclass(frozen=True)
class LanguagePolicy:
    """Prompts a model with each observation, in the form that the model was trained on.

    Args:
        model: From `load_model`.
        options: How to prompt and to sample.
        seed: Varies the random draws of every episode.
        trained_on: The prompt of a served checkpoint, whose own record is out of reach.
        id_temperature: When sampling with `constrain`, the temperature at which an element is
            chosen. A high one explores other elements, and leaves typed text intact.
    """

    model: LanguageModel
    options: PolicyOptions = field(default_factory=PolicyOptions)
    seed: int = 0
    trained_on: PromptRecord | None = None
    id_temperature: float | None = field(default=None, kw_only=True)
    _seen: _Seen = field(default_factory=_Seen, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", self.options.self_contained())
        actions_in(self.options.action_set)
        if self.id_temperature is not None and not (
            self.id_temperature > 0 and self.options.constrain
        ):
            raise ConfigError("id_temperature must be above 0, and needs constrain.")
        limit = self._sampling([], 1, self._token_limit()).max_new_tokens
        if limit >= self.model.context_tokens:
            raise ConfigError(
                f"max_new_tokens is {limit}, which leaves no room for the "
                f"prompt in a context of {self.model.context_tokens}. Lower it."
            )
        if self.options.tools:
            self._check_tools()

    def _check_tools(self) -> None:
        if self.options.constrain or self.prompt.form == "compact":
            raise ConfigError(
                "--tools goes with the full prompt or a template, and without --constrain."
            )
        if (encoder := getattr(self.model, "encoder", None)) and not encoder.takes_tools:
            raise ConfigError(
                f"The chat template of {self.model.name} ignores tools. Leave out --tools."
            )

    @property
    def sees_screenshots(self) -> bool:
        """Whether an observation's screenshot is sent. Training's own sampling sends none."""
        send = self.options.send_screenshots
        able = getattr(self.model, "reads_images", True)
        return able and self.trained_on is None if send is None else send

    @property
    def remote(self) -> bool:
        """Whether a server runs the model, so that silence is no fault of the model's."""
        return self.model.name.startswith("openai:")

    @property
    def prompt(self) -> PromptRecord:
        """The prompt settings in force."""
        return self._prompt(self._token_limit())

    async def __call__(self, observation: Mapping[str, Any]) -> Reply:
        return await self._decide(partial(self._sample, observation, 1))

    async def sample(self, observation: Mapping[str, Any], n: int = 1) -> list[Completion]:
        """`n` replies to one observation, which share one reading of the prompt."""
        tokens = self._token_limit(self._seen.long_reasoning)
        return (await self._sample(observation, n, tokens))[1]

    def grammar(self, observation: Mapping[str, Any]) -> ActionGrammar | None:
        """What the replies to this observation are held to. None without `constrain`."""
        if not self.options.constrain:
            return None
        from awg_agents.models.grammar import ActionGrammar

        history = observation.get("history", "")
        return ActionGrammar(observation["html"], self.options.action_set, history)

    async def _sample(self, observation: Mapping[str, Any], n: int, tokens: int) -> _Drawn:
        settings, grammar = self._prompt(tokens), self.grammar(observation)
        image, notes = None, self._rules
        if self.sees_screenshots and (pixels := observation.get("screenshot")) is not None:
            image = Image.fromarray(pixels)
            if self._is_untuned:
                picture = _PICTURE_WITH_IDS if self.options.draw_ids else _PICTURE
                notes = f"{picture}\n\n{notes}".strip()

        def count(messages: Sequence[Message]) -> int:
            sent = with_image(messages, image) if image else messages
            tools = self._tools
            return self.model.count_tokens(sent, tools) if tools else self.model.count_tokens(sent)

        limit, refusal = settings.max_tokens, None
        while True:
            try:
                messages = settings.build(
                    observation, count, limit, rules=notes, tools=self.options.tools
                )
            except ConfigError:
                if refusal is None:
                    raise
                raise PolicyUnavailable(f"Even the shortest prompt failed. {refusal}") from None
            try:
                sampling = self._sampling(messages, n, tokens)
                sampling = replace(sampling, grammar=grammar, id_temperature=self.id_temperature)
                if image is None:
                    return await self._complete(messages, sampling)
                _, completions = await self._complete(with_image(messages, image), sampling)
                return with_image(messages, None), completions
            except ContextOverflow as error:
                # A served model's tokens are only estimated, and its context may be unknown.
                limit, refusal = int(count(messages) * _SHRINK), error

    async def reply_to(self, text: str) -> Reply:
        """Send a finished prompt as it is, such as an offline benchmark's own."""
        messages = [{"role": "user", "content": text}]
        return await self._decide(
            lambda tokens: self._complete(messages, self._sampling(messages, 1, tokens))
        )

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> LanguagePolicy:
        """The same model, with random draws that depend on the episode alone."""
        return replace(self, seed=_hash(self.seed, task_id, seed, attempt))

    def describe(self) -> dict[str, Any]:
        return {**self.model.describe(), "prompt": self.prompt.model_dump(exclude={"action_set"})}

    def applied_options(self) -> dict[str, Any]:
        """The options that shape the replies. A server is asked once, to see which it takes."""
        options = self.options
        applied: dict[str, Any] = {"temperature": options.temperature}
        if self.remote:
            from awg_agents.models.served import ServedModel

            if isinstance(self.model, ServedModel):
                sampling = self._sampling([], 1, self._token_limit())
                taken = self.model.try_out(sampling, bool(options.send_screenshots))
                applied = {"temperature": taken.get("temperature")}
        return applied | {
            "max_new_tokens": self._token_limit(),
            "max_new_tokens_when_reasoning": self._token_limit(reasoning=True),
            "prompt": "template" if isinstance(options.prompt, PromptRecord) else options.prompt,
            "constrain": options.constrain,
            "action_set": options.action_set,
            "context_tokens": options.context_tokens,
            "rules": self._rules,
            "extra_body": dict(options.extra_body) if options.extra_body else None,
            **{name: True for name in ("logprobs", "tools") if getattr(options, name)},
            **({"id_temperature": self.id_temperature} if self.id_temperature else {}),
        }

    async def aclose(self) -> None:
        await self.model.aclose()

    @property
    def _is_untuned(self) -> bool:
        """A fine-tuned model gets the prompt that it was trained on, with no more instructions."""
        return not (self.trained_on or self.model.trained_on or self.prompt.form == "compact")

    @property
    def _rules(self) -> str:
        template = self.prompt.template
        shown = self._is_untuned and (template is None or compiled(template).uses("notes"))
        return self.options.rules or "" if shown else ""

    @property
    def _tools(self) -> list[dict[str, Any]]:
        return tool_schemas(self.options.action_set) if self.options.tools else []

    def _token_limit(self, reasoning: bool = False) -> int:
        if self.options.max_new_tokens is not None:
            return self.options.max_new_tokens
        room = min(REASONING_TOKENS, self.model.context_tokens // 2)
        return max(REPLY_TOKENS, room) if reasoning else REPLY_TOKENS

    def _prompt(self, reply_tokens: int) -> PromptRecord:
        record = self.trained_on or self.model.trained_on
        asked = self.options.prompt or "full"
        asked = asked if isinstance(asked, PromptRecord) else PromptRecord.named(asked)
        if record is None or (
            self.options.prompt and (asked.form, asked.template) != (record.form, record.template)
        ):
            told = ("memory", "scope") if asked.form == "full" else ()
            record = asked.model_copy(update={name: getattr(self.options, name) for name in told})
        room = self.model.context_tokens - reply_tokens
        as_trained = None if self.options.context_tokens else record.max_tokens
        return record.model_copy(update={"max_tokens": min(room, as_trained or room)})

    async def _decide(self, draw: Callable[[int], Awaitable[_Drawn]]) -> Reply:
        """One reply. If reasoning uses up the default limit, the model gets the longer one."""
        tokens, most = self._token_limit(self._seen.long_reasoning), self._token_limit(True)
        messages, (completion,) = await draw(tokens)
        if tokens < most and self._spent_on_reasoning(completion):
            self._seen.long_reasoning = True
            messages, (completion,) = await draw(most)
        if self._spent_on_reasoning(completion):
            less = ", or ask for less reasoning with --extra-body" if self.remote else ""
            raise PolicyUnavailable(
                f"{self.model.name} used up its {completion.completion_tokens or most} tokens on "
                f"reasoning, and wrote no action. Raise --max-new-tokens above {most}{less}."
            )
        exact = ("prompt_ids", "completion_ids", "logprobs") if self.options.logprobs else ()
        return Reply(
            completion.text,
            completion.prompt_tokens,
            completion.completion_tokens,
            messages=tuple(messages),
            tools=tuple(self._tools),
            reasoning=completion.reasoning,
            **{name: getattr(completion, name) for name in exact},
        )

    def _spent_on_reasoning(self, completion: Completion) -> bool:
        text = completion.text
        reasoned = completion.reasoned or not text or has_reasoning(text)
        return completion.cut_off and reasoned and not read_action(text, self.options.action_set)

    def _sampling(self, messages: Sequence[Message], n: int, tokens: int) -> Sampling:
        options, seed = self.options, _hash(self.seed, messages)
        return Sampling(
            n, options.temperature, tokens, seed, logprobs=options.logprobs, tools=self._tools
        )

    async def _complete(self, messages: list[Message], sampling: Sampling) -> _Drawn:
        try:
            return messages, await self.model.complete(messages, sampling)
        except ModelUnavailable as error:
            raise PolicyUnavailable(str(error)) from error


def hf_policy(model: str, options: PolicyOptions) -> LanguagePolicy:
    """A hub id or a folder; ChatGLM3-6B if `model` is empty."""
    return _policy(f"hf:{model}", options)


def openai_policy(model: str, options: PolicyOptions) -> LanguagePolicy:
    """A model that an OpenAI-compatible server runs."""
    if options.constrain:
        raise ConfigError("--constrain needs a local model: write hf:MODEL, or leave it out.")
    return _policy(f"openai:{model}", options)


def _policy(spec: str, options: PolicyOptions) -> LanguagePolicy:
    options = options.self_contained()  # A faulty template is found before the model loads.
    model = load_model(
        spec,
        base_url=options.base_url,
        device=options.device,
        concurrency=options.concurrency,
        context_tokens=options.context_tokens,
        extra_body=options.extra_body,
        images=bool(options.send_screenshots),
    )
    policy = LanguagePolicy(model, options)
    if policy.prompt.form == "full" and policy.prompt.action_set != options.action_set:
        logging.getLogger(__name__).warning(
            "%s was trained with the %s actions in its prompt, and keeps that prompt. "
            "The environment offers the %s ones: see --action-set.",
            *(spec, policy.prompt.action_set, options.action_set),
        )
    return policy


def _hash(*values: object) -> int:
    return zlib.crc32(ascii(values).encode())
