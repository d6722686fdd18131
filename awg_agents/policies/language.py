"""A language model as a policy: the `hf:`, `openai:` and `anthropic:` kinds."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PIL import Image

from awg_agents.models import ContextOverflow, LanguageModel, ModelUnavailable, Sampling, load_model
from awg_agents.policies.base import FROM_ENV, BasePolicy, PolicyOptions, PolicyUnavailable, Reply
from awg_agents.policies.loading import without_secrets
from awg_agents.prompt import Message, PromptRecord
from awg_agents.prompt.template import compiled
from awg_env.actions import tool_schemas
from awg_env.actions.definitions import actions_in
from awg_env.actions.dialects import get_dialect
from awg_env.actions.dialects.calls import Size
from awg_env.actions.parsing import read_action
from awg_env.actions.reasoning import has_reasoning
from awg_env.chat import without_pixels
from awg_env.errors import ActionError, ConfigError
from awg_env.observation.history import history_lines

if TYPE_CHECKING:
    from awg_agents.models.grammar import ActionGrammar

__all__ = ["LanguagePolicy"]

REPLY_TOKENS = 256
DIALECT_TOKENS = 1024
REASONING_TOKENS = 8192
_SHRINK = 0.7
_TRIAL_SCREEN, _LARGEST_SCREEN = (1280, 720), (8192, 8192)
_PICTURE = "The picture shows the screen as it is now."
_PICTURE_WITH_IDS = f"{_PICTURE} Each element that has an id is framed there, and labelled with it."
# These do not shape the replies, or a run records them elsewhere.
_UNRECORDED = {"base_url", "device", "concurrency", "send_screenshots", "arguments", "suite"}
_UNRECORDED |= {*FROM_ENV, "acknowledge_safety_checks"}


@dataclass
class _Seen:
    """What the calls have shown so far. The copies for all episodes share one."""

    long_reasoning: bool = False


@dataclass(frozen=True)
class LanguagePolicy(BasePolicy):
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
    _screens: dict[int, Image.Image] | None = field(
        default=None, repr=False, compare=False, kw_only=True
    )
    """An episode's latest screenshots, by the length of the history. Only its own copy has any."""

    def __post_init__(self) -> None:
        options = self.options.self_contained()
        asked, send = options.prompt, options.send_screenshots
        named = asked if isinstance(asked, PromptRecord) and asked.is_stored else None
        by_pixels = options.action_set == "pixels"
        able = getattr(self.model, "reads_images", True) and (by_pixels or not self.trained_on)
        vars(self).update(
            options=options,
            remote=self.model.name.startswith(("openai:", "anthropic:")),
            sees_screenshots=able if send is None else send,
            fine_tuned_with=named or self.trained_on or self.model.trained_on,
        )
        self._check_options()

    def _check_options(self) -> None:
        options, by_pixels = self.options, self.options.action_set == "pixels"
        actions_in(options.action_set)
        if by_pixels and not (self.sees_screenshots and getattr(self.model, "reads_images", True)):
            raise ConfigError(
                f"The pixels actions aim at a screenshot, which {self.model.name} would not see. "
                "Name a vision model, without --no-send-screenshots."
            )
        if (spoken := self.prompt.dialect) != options.dialect:
            advice = f"Give --dialect {spoken}." if spoken else "Leave out --dialect."
            raise ConfigError(
                f"{self.model.name} was trained with {spoken or 'no dialect'}. {advice}"
            )
        api = spoken and get_dialect(spoken).api
        if api and self._is_untuned and not (self._is_hosted or self.prompt.template):
            raise ConfigError(
                f"Only {api}'s API defines the tool of the dialect {spoken}. Name {api}:MODEL, a "
                "checkpoint that was trained on it, or a --prompt that describes it."
            )
        if spoken and self._constrained:
            raise ConfigError("--constrain knows no dialect's format. Give --no-constrain.")
        if spoken and options.tools and (api or not self._tools()):
            raise ConfigError(f"The dialect {spoken} has no use for --tools. Leave it out.")
        if ((trained := self.prompt.action_set) == "pixels") != by_pixels:
            raise ConfigError(
                f"{self.model.name} has the prompt of the {trained} actions, and the environment "
                f"offers the {options.action_set} ones. Give --action-set {trained}."
            )
        if self._constrained and self.remote:
            why = "--constrain needs" if options.constrain else "It was trained constrained, on"
            raise ConfigError(
                f"A server runs {self.model.name}. {why} a local model: write hf:MODEL, or "
                "--no-constrain."
            )
        if self.id_temperature is not None and not (self.id_temperature > 0 and self._constrained):
            raise ConfigError("id_temperature must be above 0, and needs constrain.")
        if (limit := self._sampling([], 1).max_new_tokens) >= self.model.context_tokens:
            raise ConfigError(
                f"max_new_tokens is {limit}, which leaves no room for the "
                f"prompt in a context of {self.model.context_tokens}. Lower it."
            )
        if options.tools and (self._constrained or self.prompt.form == "compact"):
            raise ConfigError(
                "--tools goes with the full prompt or a template, and without --constrain."
            )
        if options.tools and (encoder := getattr(self.model, "encoder", None)):
            encoder.check_tools()

    @property
    def prompt(self) -> PromptRecord:
        """The prompt settings in force."""
        return self._prompt(self._token_limit())

    async def __call__(self, observation: Mapping[str, Any]) -> Reply:
        return await self._decide(partial(self.sample, observation))

    async def reply_to(self, text: str) -> Reply:
        """Send a finished prompt as it is, such as an offline benchmark's own."""
        chat = [{"role": "user", "content": text}]
        return await self._decide(lambda: self._complete(chat, self._sampling(chat, 1)))

    async def sample(
        self, observation: Mapping[str, Any], n: int = 1, screenshots: Sequence[Image.Image] = ()
    ) -> list[Reply]:
        """`n` replies to one observation, which share one reading of the prompt.

        `screenshots` are those of a stored observation, oldest first.
        """
        screenshots = screenshots or self._recent(observation)
        screen = screenshots[-1].size if screenshots else None
        notes, tools = self._rules, self._tools(screen)
        if screenshots and self._is_untuned and not self.prompt.screenshots:
            picture = _PICTURE_WITH_IDS if self.options.draw_ids else _PICTURE
            notes = f"{picture}\n\n{notes}".strip()

        def count(chat: Sequence[Message]) -> int:
            return self.model.count_tokens(chat, tools) if tools else self.model.count_tokens(chat)

        record = self._prompt(self._token_limit(self._seen.long_reasoning))
        limit, refusal, grammar = record.max_tokens, None, self.grammar(observation, screen)
        build = partial(record.build, rules=notes, tools=bool(tools), screenshots=screenshots)
        while True:
            try:
                messages = build(observation, count, limit)
            except ConfigError:
                if refusal is None:
                    raise
                raise PolicyUnavailable(f"Even the shortest prompt failed. {refusal}") from None
            try:
                sampling = replace(self._sampling(messages, n, grammar), tools=tools)
                return await self._complete(messages, sampling)
            except ContextOverflow as error:
                # A served model's tokens are only estimated, and its context may be unknown.
                limit, refusal = int(count(messages) * _SHRINK), error

    def grammar(
        self, observation: Mapping[str, Any], screen: Size | None = None
    ) -> ActionGrammar | None:
        """What the replies to this observation are held to. None without `constrain`."""
        if not self._constrained:
            return None
        from awg_agents.models.grammar import ActionGrammar

        history = observation.get("history", "")
        return ActionGrammar(observation["html"], self.options.action_set, history, screen)

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> LanguagePolicy:
        """The same model, with random draws and a memory of screens for this episode alone."""
        model = getattr(self.model, "for_episode", lambda: self.model)()
        own_seed = _hash(self.seed, task_id, seed, attempt)
        return replace(self, model=model, seed=own_seed, _screens={})

    def describe(self) -> dict[str, Any]:
        prompt = self.prompt.model_dump(exclude={"action_set", "reworded"})
        return {**self.model.describe(), "prompt": prompt}

    def applied_options(self) -> dict[str, Any]:
        """The options that shape the replies. A server is asked once, to see which it takes."""
        options = self.options
        applied = {name: value for name, value in vars(options).items() if name not in _UNRECORDED}
        if try_out := getattr(self.model, "try_out", None):
            taken = try_out(self._sampling([], 1), bool(options.send_screenshots))
            applied["temperature"] = taken.get("temperature")
        if isinstance(options.prompt, PromptRecord):
            applied["prompt"] = "checkpoint" if options.prompt.is_stored else "template"
        return applied | {
            "max_new_tokens": self._token_limit(),
            "max_new_tokens_when_reasoning": self._token_limit(reasoning=True),
            "constrain": self._constrained,
            "action_set": options.action_set,
            "rules": self._rules,
            "extra_body": without_secrets(options.extra_body or None),
            "id_temperature": self.id_temperature,
        }

    async def aclose(self) -> None:
        await self.model.aclose()

    @property
    def _constrained(self) -> bool:
        asked, trained = self.options.constrain, self.fine_tuned_with
        return bool(trained and trained.constrain) if asked is None else asked

    @property
    def _is_untuned(self) -> bool:
        """A fine-tuned model gets the prompt that it was trained on, with no more instructions."""
        return not (self.fine_tuned_with or self.prompt.form == "compact")

    @property
    def _rules(self) -> str:
        template = self.prompt.template
        shown = self._is_untuned and (template is None or compiled(template).uses("notes"))
        return self.options.rules or "" if shown else ""

    @property
    def _is_hosted(self) -> bool:
        """Its maker's API defines its tool, and lets it reason."""
        return hasattr(self.model, "for_episode")

    def _tools(self, screen: Size | None = None) -> list[dict[str, Any]]:
        if not (self.options.tools or self._is_hosted):
            return []
        if self.options.dialect:
            return get_dialect(self.options.dialect).tools(screen or _TRIAL_SCREEN)
        return tool_schemas(self.options.action_set)

    def _recent(self, observation: Mapping[str, Any]) -> list[Image.Image]:
        if not self.sees_screenshots or (pixels := observation.get("screenshot")) is None:
            return []
        screens = {} if self._screens is None else self._screens
        now = len(history_lines(observation.get("history", "")))
        earlier = [(length, image) for length, image in screens.items() if length < now]
        screens.clear()
        screens.update(
            [*earlier, (now, Image.fromarray(pixels))][-(self.prompt.screenshots or 1) :]
        )
        return list(screens.values())

    def _token_limit(self, reasoning: bool = False) -> int:
        room = min(DIALECT_TOKENS, self.model.context_tokens // 4) if self.options.dialect else 0
        if reasoning or self._is_hosted:
            room = min(REASONING_TOKENS, self.model.context_tokens // 2)
        return self.options.max_new_tokens or max(REPLY_TOKENS, room)

    def _prompt(self, reply_tokens: int) -> PromptRecord:
        record, asked = self.fine_tuned_with, self.options.prompt or "full"
        asked = asked if isinstance(asked, PromptRecord) else PromptRecord.named(asked)
        if record is None or (
            self.options.prompt and (asked.form, asked.template) != (record.form, record.template)
        ):
            record = asked.telling_of(self.options)
        room = self.model.context_tokens - reply_tokens
        as_trained = None if self.options.context_tokens else record.max_tokens
        return record.model_copy(update={"max_tokens": min(room, as_trained or room)})

    async def _decide(self, draw: Callable[[], Awaitable[list[Reply]]]) -> Reply:
        """One reply. If reasoning uses up the default limit, the model gets the longer one."""
        tokens, most = self._token_limit(self._seen.long_reasoning), self._token_limit(True)
        (reply,) = await draw()
        if tokens < most and self._spent_on_reasoning(reply):
            self._seen.long_reasoning = True
            (reply,) = await draw()
        if self._spent_on_reasoning(reply):
            less = ", or ask for less reasoning with --extra-body" if self.remote else ""
            raise PolicyUnavailable(
                f"{self.model.name} used up its {reply.completion_tokens or most} tokens on "
                f"reasoning, and wrote no action. Raise --max-new-tokens above {most}{less}."
            )
        if self.options.logprobs:
            return reply
        return replace(reply, prompt_ids=(), completion_ids=(), logprobs=())

    def _spent_on_reasoning(self, reply: Reply) -> bool:
        """An empty reply alone is no sign of it: a model that has degenerated loses the step."""
        reasoned = reply.reasoned or has_reasoning(reply.text)
        return reply.cut_off and reasoned and not self._holds_an_action(reply.text)

    def _holds_an_action(self, text: str) -> bool:
        if not self.options.dialect:
            return read_action(text, self.options.action_set) is not None
        with suppress(ActionError):
            return bool(get_dialect(self.options.dialect).parse(text, _LARGEST_SCREEN))
        return False

    def _sampling(
        self, messages: Sequence[Message], n: int, grammar: ActionGrammar | None = None
    ) -> Sampling:
        return Sampling(
            n,
            self.options.temperature,
            self._token_limit(self._seen.long_reasoning),
            _hash(self.seed, [*map(without_pixels, messages)]),
            grammar,
            self.options.logprobs,
            self._tools(),
            self.id_temperature,
        )

    async def _complete(self, messages: list[Message], sampling: Sampling) -> list[Reply]:
        kept, offered = tuple(map(without_pixels, messages)), tuple(map(dict, sampling.tools))
        try:
            replies = await self.model.complete(messages, sampling)
        except ModelUnavailable as error:
            raise PolicyUnavailable(str(error)) from error
        return [replace(reply, messages=kept, tools=offered) for reply in replies]


def language_policy(spec: str, options: PolicyOptions) -> LanguagePolicy:
    """The policy named `hf:MODEL`, `openai:MODEL` or `anthropic:MODEL`."""
    options = options.self_contained()  # A faulty template is found before the model loads.
    model = load_model(
        spec,
        base_url=options.base_url,
        device=options.device,
        concurrency=options.concurrency,
        context_tokens=options.context_tokens,
        extra_body=options.extra_body,
        images=bool(options.send_screenshots) or options.action_set == "pixels",
        dialect=options.dialect,
        acknowledge_safety_checks=options.acknowledge_safety_checks,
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
