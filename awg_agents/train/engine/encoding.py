"""Examples to tokens, through the same prompt and chat format as sampling."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from awg_agents.data import Example
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.models.local import context_length
from awg_agents.prompt.building import shows_element
from awg_agents.train.config import TrainConfig
from awg_env.errors import ConfigError
from awg_env.observation.history import has_memory


@dataclass(frozen=True)
class Item:
    """A prompt and its right answer, followed in DPO by the wrong ones."""

    prompt: Sequence[int]
    answers: Sequence[Sequence[int]]
    reference: Sequence[float] = ()
    """Each answer's log-probability under the model that DPO starts from."""


class ExampleEncoder:
    """Never clips an answer. What cannot be taught whole is left out, and counted in `dropped`."""

    def __init__(self, config: TrainConfig, source: str) -> None:
        checkpoint = Checkpoint.find(source)
        self._chat = ChatEncoder(checkpoint.load_tokenizer())
        self._context = context_length(checkpoint.load_config())
        self._prompt, self._intents = config.prompt, config.intents
        self.dropped: Counter[str] = Counter()

    def answer(self, example: Example) -> str:
        return example.completion(intent=self._intents)

    def encode(self, example: Example, wrong: Sequence[str] = ()) -> Item | None:
        if not self._intents and has_memory(example.observation["history"]):
            raise ConfigError(
                "The data was played with memory, so its steps rely on their comments, which "
                "`intents: false` would leave untaught. Set intents: true, or play without memory."
            )
        # Four bytes a token, where a list would take nine times as many.
        answers = [array("i", self._chat.reply_ids(a)) for a in (self.answer(example), *wrong)]
        room = self._context - max(map(len, answers))
        try:
            messages = self._prompt.build(
                example.observation,
                self._chat.count_tokens,
                min(room, self._prompt.max_tokens or room),
                question=example.stage == "recognition",
            )
        except ConfigError:
            self.dropped["task and answer too long"] += 1
            return None
        target = getattr(example.action, "element_id", None)
        if target and not shows_element(messages, target):
            on_page = f"[{target}]|" in example.observation["html"]
            self.dropped["element pruned away" if on_page else "element not on the page"] += 1
            return None
        return Item(array("i", self._chat.prompt_ids(messages)), answers)
