"""Language models behind one interface: local Hugging Face checkpoints and served ones."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from awg_agents.models.base import (
    DEFAULT_MODEL,
    Completion,
    ContextOverflow,
    LanguageModel,
    ModelUnavailable,
    Sampling,
)
from awg_agents.prompt import PromptRecord
from awg_env.actions.dialects import get_dialect
from awg_env.errors import AwgError, ConfigError, at_least, require

__all__ = [
    "Completion",
    "ContextOverflow",
    "LanguageModel",
    "ModelUnavailable",
    "Sampling",
    "load_model",
]


def load_model(
    spec: str,
    *,
    base_url: str | None = None,
    device: str | None = None,
    concurrency: int = 16,
    context_tokens: int | None = None,
    extra_body: Mapping[str, Any] | None = None,
    images: bool = False,
    dialect: str | None = None,
    acknowledge_safety_checks: bool = False,
) -> LanguageModel:
    """Load `hf:MODEL` (a hub id or a folder; ChatGLM3-6B if left out) or `openai:MODEL`.

    With their maker's dialect, `openai:MODEL` and `anthropic:MODEL` use its computer tool.

    Args:
        spec: The model's kind and name.
        base_url: A served model's address. Default: OPENAI_BASE_URL, else OpenAI's.
        device: Where a local model runs. Default: the best one found.
        concurrency: The largest batch of a local model, or the requests in flight to a server.
        context_tokens: A shorter context than the model's, or that of a server which states none.
        extra_body: More fields for each request to a server.
        images: The model will be sent images, so a local one that reads none is refused.
        dialect: The environment's.
        acknowledge_safety_checks: Go on where OpenAI's computer tool asks for a person's approval.
    """
    at_least(
        1, concurrency=concurrency, context_tokens=1 if context_tokens is None else context_tokens
    )
    kind, _, model = (part.strip() for part in spec.partition(":"))
    kind, api = kind.lower(), dialect and get_dialect(dialect).api
    if acknowledge_safety_checks and api != "openai":
        raise ConfigError("Only --dialect openai has safety checks to acknowledge. Leave it out.")
    if kind == "hf":
        if base_url or extra_body:
            flag = "--base-url" if base_url else "--extra-body"
            raise ConfigError(f"hf: runs a model here, and {flag} is for openai:{model}.")
        require_training_extra()
        from awg_agents.models.local import LocalModel

        return LocalModel.load(
            model or DEFAULT_MODEL,
            device=device,
            batch_size=concurrency,
            images=images,
            context_tokens=context_tokens,
        )
    if kind not in ("openai", "anthropic"):
        raise ConfigError(f"{spec!r} names no model. Write hf:MODEL or openai:MODEL.")
    if device:
        raise ConfigError(f"A server runs {spec}, so --device does nothing. Leave it out.")
    served: dict[str, Any] = {"base_url": base_url, "concurrency": concurrency}
    served |= {"context_tokens": context_tokens, "extra_body": extra_body}
    if kind == api:
        from awg_agents.models.hosted import AnthropicModel, OpenAIModel

        hosted = OpenAIModel if api == "openai" else AnthropicModel
        return hosted(model, acknowledge_safety_checks=acknowledge_safety_checks, **served)
    if kind == "anthropic":
        raise ConfigError(f"{spec} plays with its computer tool. Add --dialect anthropic.")
    from awg_agents.models.served import ServedModel

    return ServedModel(model, **served)


def trained_on(spec: str, base_url: str | None = None) -> PromptRecord | None:
    """What `load_model(spec).trained_on` would be. If that would fail, it is left to say why."""
    kind, _, model = (part.strip() for part in spec.partition(":"))
    with suppress(AwgError):
        if kind == "openai":
            return load_model(spec, base_url=base_url).trained_on
        if kind == "hf" and model:
            require_training_extra()
            from awg_agents.models.checkpoint import Checkpoint

            return Checkpoint.find(model).trained_on()
    return None


def require_training_extra() -> None:
    """Fail with the install command unless local models can run."""
    for module in ("torch", "transformers"):
        require(module, "train")
