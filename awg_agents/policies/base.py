"""What a policy is: any callable, plain or async, from an observation to an action."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from awg_agents.prompt import PromptRecord
from awg_env.actions import Action
from awg_env.chat import Reply
from awg_env.errors import AwgError, ConfigError, at_least
from awg_env.observation.fields import Observation
from awg_env.settings import Settings

__all__ = ["BasePolicy", "Policy", "PolicyOptions", "PolicyUnavailable", "Reply", "declared"]

Decision: TypeAlias = str | Action | Reply
Policy: TypeAlias = Callable[[Observation], Decision | Awaitable[Decision]]


class PolicyUnavailable(AwgError):
    """The policy's infrastructure failed, so the episode is unscored instead of lost."""


class BasePolicy(ABC):
    """All that a policy can do besides deciding, each with its default.

    Subclassing is optional: any callable may have some of these attributes.
    """

    scripted: bool = False
    """It has task-specific rules, so reports never show its score as a model's."""
    remote: bool = False
    """A server answers, so a time-out leaves the episode unscored."""
    sees_screenshots: bool = True
    """It looks at the pixels, where an observation has them."""
    options: PolicyOptions | None = None
    """Those that it was built with, which a rollout may then be given too."""
    fine_tuned_with: PromptRecord | None = None
    """Its checkpoint's settings, which an evaluation takes as the environment's defaults."""
    reply_to: Callable[..., Any] | None = None
    """Answers a finished prompt, such as an offline benchmark's own."""

    @abstractmethod
    def __call__(self, observation: Observation) -> Decision | Awaitable[Decision]:
        """The next action."""

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> Policy | Awaitable[Policy]:
        """The policy for one try at a task and seed, with its own state or random seed."""
        return self

    def describe(self) -> dict[str, Any]:
        """For the run's record: JSON, with no secrets, and the same on every load."""
        return {}

    def applied_options(self) -> dict[str, Any]:
        """The options in force, for the run's record too."""
        return {}

    async def aclose(self) -> None:  # noqa: B027
        """Release what it holds. Called when the rollout that loaded it by name ends."""


def declared(policy: Policy) -> BasePolicy:
    """Any policy with all of `BasePolicy`'s attributes: its own, or else the defaults."""
    return policy if isinstance(policy, _Adapter) else _Adapter(policy)


class _Adapter(BasePolicy):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def __call__(self, observation: Observation) -> Decision | Awaitable[Decision]:
        return self._policy(observation)

    def for_episode(self, task_id: str, seed: int, attempt: int = 0) -> Any:
        if (fork := getattr(self._policy, "for_episode", None)) is None:
            return self._policy
        more = {"attempt": attempt} if "attempt" in inspect.signature(fork).parameters else {}
        return fork(task_id, seed, **more)

    def __getattribute__(self, name: str) -> Any:
        default = super().__getattribute__(name)
        own = None if name[0] == "_" or name == "for_episode" else getattr(self._policy, name, None)
        return default if own is None or (callable(default) and not callable(own)) else own


@dataclass(frozen=True)
class PolicyOptions:
    """Settings for a policy given by name. One that the policy cannot honour is an error."""

    base_url: Annotated[str | None, "--base-url URL"] = None
    """The server of an openai: or anthropic: policy."""
    temperature: Annotated[float, "--temperature"] = 0.0
    """0 takes the likeliest token."""
    max_new_tokens: Annotated[int | None, "--max-new-tokens"] = None
    """The longest reply, reasoning included. Default: 256 (1024 in a dialect), or 8192 once
    reasoning needs it."""
    prompt: Annotated[str | Path | PromptRecord | None, "--prompt full|compact|PATH"] = None
    """PATH is a Jinja template or a checkpoint. Default: as the model was trained, else full."""
    constrain: Annotated[bool | None, "--constrain/--no-constrain"] = None
    """Let an hf: model write only valid actions. Default: as it was trained."""
    action_set: str = "paper"
    """The actions that the prompt offers. A rollout sets it from its environment."""
    device: Annotated[str | None, "--device"] = None
    """cuda, mps or cpu. Default: the best found."""
    concurrency: Annotated[int, "--concurrency"] = 16
    """Requests in flight to a server, or the largest batch of a local model."""
    context_tokens: Annotated[int | None, "--context-tokens"] = None
    """The model's context length, where it cannot be found out."""
    extra_body: Annotated[Mapping[str, Any] | None, "--extra-body JSON"] = None
    """More fields for each request to a server, such as {"reasoning_effort": "low"}."""
    rules: Annotated[str | None, "--rules"] = None
    """Ends the full prompt of a model that was not fine-tuned. Default: the forced stops."""
    logprobs: Annotated[bool, "--logprobs"] = False
    """Keep each step's token ids and log-probabilities."""
    tools: Annotated[bool, "--tools"] = False
    """Offer the actions as native tools, in place of listing them in the prompt."""
    send_screenshots: Annotated[bool | None, "--send-screenshots/--no-send-screenshots"] = None
    """Show the policy what --screenshots takes (the default), or only keep it in the run."""
    arguments: Annotated[Mapping[str, Any] | None, "--policy-arg NAME=VALUE"] = field(
        default=None, repr=False
    )
    """A keyword argument for your own class or function: JSON or plain text. Repeatable."""
    acknowledge_safety_checks: Annotated[bool, "--acknowledge-safety-checks"] = False
    """Go on where OpenAI's computer tool asks for a person's approval. Only for harmless sites."""
    dialect: str | None = None
    memory: bool = False
    scope: Literal["viewport", "page"] = "viewport"
    draw_ids: bool = False
    """These four are the environment's settings, for the prompt. A rollout sets them."""
    suite: Callable[[], Any] | None = field(default=None, repr=False, compare=False)
    """Builds the suite that is played, for its solutions. A rollout sets it."""

    def __post_init__(self) -> None:
        if self.dialect and self.action_set == "paper":
            vars(self)["action_set"] = "pixels"
        at_least(0, temperature=self.temperature)
        counts = ("max_new_tokens", "concurrency", "context_tokens")
        at_least(1, **{name: n for name in counts if (n := getattr(self, name)) is not None})

    def in_env(self, settings: Settings, suite: Callable[[], Any] | None = None) -> PolicyOptions:
        """These options for playing in an environment, on this machine or another."""
        if self.send_screenshots and not settings.screenshot:
            raise ConfigError("There are no screenshots to send. Add --screenshots.")
        send = self.send_screenshots
        return replace(
            self,
            **{name: getattr(settings, name) for name in FROM_ENV},
            send_screenshots=True if send is None and settings.screenshot else send,
            suite=suite or self.suite,
        ).self_contained()

    def self_contained(self) -> PolicyOptions:
        """With a template read now, so that no worker needs its file or meets a later edit."""
        if self.prompt in (None, "full", "compact") or isinstance(self.prompt, PromptRecord):
            return self
        return replace(self, prompt=PromptRecord.named(str(self.prompt)))


FROM_ENV = tuple(each.name for each in fields(PolicyOptions) if each.name in Settings.model_fields)
"""An option that is named like one of the environment's settings takes its value."""
