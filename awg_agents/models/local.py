"""A Hugging Face causal model in this process, with concurrent calls batched."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import torch

from awg_agents.models.base import ContextOverflow, ModelUnavailable, Sampling
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import (
    Checkpoint,
    choose_device,
    choose_dtype,
    disable_cudnn_attention,
    fingerprint,
)
from awg_agents.models.decoding import Decoder, Request
from awg_agents.models.vision import Vision, VisionEncoder, takes_encoded_images
from awg_agents.prompt import Message, PromptRecord
from awg_env.chat import Reply, Tools, images_in
from awg_env.errors import ConfigError

_UNSTATED_CONTEXT = 4096
_Waiting = tuple[Request, "Future[list[Reply]]"]


class LocalModel:
    """One worker thread runs the model. Whatever arrives while it is busy is its next batch.

    A vision model is given its processor in place of the tokenizer, or else a `Vision`.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        *,
        name: str = "hf",
        batch_size: int = 16,
        context_tokens: int | None = None,
        trained_on: PromptRecord | None = None,
    ) -> None:
        disable_cudnn_attention()
        self.name = name
        self.trained_on = trained_on
        self.context_tokens = context_length(model.config, context_tokens)
        stops = model.generation_config.eos_token_id
        self.encoder: ChatEncoder
        vision: Vision | None
        if isinstance(tokenizer, Vision):
            vision, self.encoder = tokenizer, tokenizer.encoder
        elif hasattr(tokenizer, "image_processor"):
            self.encoder = VisionEncoder(tokenizer, model.config, stops)
            vision = Vision(model, self.encoder) if takes_encoded_images(model) else None
        else:
            vision, self.encoder = None, ChatEncoder(tokenizer, stops)
        self.reads_images = isinstance(self.encoder, VisionEncoder)
        self.decoder = Decoder(model, self.encoder, vision)
        self._model = model
        self._batch_size = batch_size
        self._waiting: deque[_Waiting] = deque()
        self._closed = threading.Event()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="awg-model")

    @classmethod
    def load(
        cls,
        source: str,
        *,
        device: str | None = None,
        dtype: torch.dtype | None = None,
        batch_size: int = 16,
        context_tokens: int | None = None,
        images: bool = False,
        processor: Mapping[str, Any] | None = None,
    ) -> LocalModel:
        """Load a hub id or a folder, by default on the best device in the dtype that suits it."""
        target = choose_device(device)
        checkpoint = Checkpoint.find(source)
        if images and not checkpoint.reads_images:
            raise ConfigError(
                f"{source} reads no images. Name a vision model, or keep the screenshots for the "
                "viewer alone with --no-send-screenshots."
            )
        trained_on = checkpoint.trained_on()
        vision = (
            images or not checkpoint.has_text_model or bool(trained_on and trained_on.screenshots)
        )
        tokenizer = checkpoint.load_processor(processor) if vision else checkpoint.load_tokenizer()
        return cls(
            checkpoint.load_model(dtype or choose_dtype(target), vision=vision).to(target).eval(),
            tokenizer,
            name=f"hf:{source}",
            batch_size=batch_size,
            context_tokens=context_tokens,
            trained_on=trained_on,
        )

    async def complete(
        self, messages: Sequence[Message], sampling: Sampling | None = None
    ) -> list[Reply]:
        sampling = sampling or Sampling()
        images, tensors = images_in(messages), None
        prompt = self.encoder.prompt_ids(messages, sampling.tools)
        if self.decoder.prefiller.vision:
            prompt = self.encoder.marked(prompt, images)
        elif images and isinstance(self.encoder, VisionEncoder):
            tensors = self.encoder.process([messages], sampling.tools)
        if sampling.grammar:
            prompt += self.encoder.opening_ids  # The grammar knows only the answer itself.
        if len(prompt) + sampling.max_new_tokens > self.context_tokens:
            raise ContextOverflow(
                f"{len(prompt)} prompt tokens and {sampling.max_new_tokens} for the reply exceed "
                f"the {self.context_tokens} of {self.name}."
            )
        if self._closed.is_set():
            raise ModelUnavailable(f"{self.name} is closed.")
        result: Future[list[Reply]] = Future()
        request = Request(
            prompt, sampling, lambda: result.cancelled() or self._closed.is_set(), images, tensors
        )
        self._waiting.append((request, result))
        # Callers that are ready in this turn of the loop join the same batch.
        try:
            await asyncio.sleep(0)
        except asyncio.CancelledError:
            result.cancel()
            raise
        self._worker.submit(self._serve)
        return await asyncio.wrap_future(result)

    def count_tokens(self, messages: Sequence[Message], tools: Tools = ()) -> int:
        return self.encoder.count_tokens(messages, tools)

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "revision": getattr(self._model.config, "_commit_hash", None),
            "weights": fingerprint(self._model.parameters()),
            "dtype": str(self._model.dtype).removeprefix("torch."),
            "context_tokens": self.context_tokens,
        }

    async def aclose(self) -> None:
        self._closed.set()
        await asyncio.to_thread(self._worker.shutdown)
        self.decoder.prefiller.forget()

    def _serve(self) -> None:
        batch: list[_Waiting] = []
        while self._waiting and len(batch) < self._batch_size:
            request, result = self._waiting.popleft()
            if not result.cancelled():
                batch.append((request, result))
        if batch:
            self._run(batch)

    def _run(self, batch: list[_Waiting]) -> None:
        failure: Exception | None = None
        try:
            self.decoder.decode([request for request, _ in batch])
        except Exception as error:
            # Only the text is kept: the traceback would hold on to the batch's memory.
            failure = ModelUnavailable(f"{self.name} failed: {type(error).__name__}: {error}")
        if self._closed.is_set():
            failure = ModelUnavailable(f"{self.name} is closed.")
        elif failure and len(batch) > 1:
            # Out of memory, most likely. Halving also keeps one bad request from failing the rest.
            self.decoder.prefiller.forget()
            self._run(batch[: len(batch) // 2])
            self._run(batch[len(batch) // 2 :])
            return
        for request, result in batch:
            with suppress(InvalidStateError):  # The caller gave up.
                if failure:
                    result.set_exception(failure)
                else:
                    result.set_result(self.decoder.completions(request))


def context_length(config: Any, wanted: int | None = None) -> int:
    """The context that the model states, or a shorter one that the user asked for."""
    stated: int | None = getattr(config.get_text_config(), "max_position_embeddings", None)
    if wanted and stated and wanted > stated:
        raise ConfigError(f"A context of {wanted} tokens exceeds the model's {stated}. Lower it.")
    return wanted or stated or _UNSTATED_CONTEXT
