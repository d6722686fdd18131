"""From examples to tokens: which ones may be trained on, how they are spelt, and their order.

The unit is a chunk: a few consecutive steps of one episode. They share the task and most of the
page, so a batch that holds them together reads that prefix once.
"""

import functools
import heapq
import importlib.util
import inspect
import io
import random
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from awg_agents.data import Example, Location, read_examples
from awg_agents.data.identity import digest
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.models.local import context_length
from awg_agents.models.vision import VisionEncoder
from awg_agents.prompt import PromptRecord
from awg_agents.prompt.building import shows_element
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec
from awg_agents.train.config import TrainConfig
from awg_agents.train.packing import Item, batched, token_cost
from awg_env.chat import images_in
from awg_env.errors import AwgError, ConfigError
from awg_env.observation.history import has_memory
from awg_env.registration import suite_class, suite_name

T = TypeVar("T")
LEAST_WEIGHT = 0.1
"""Added to each task's weight, so that one with nothing to teach for now is not forgotten."""
_LOOKAHEAD = 32
_suite = functools.cache(lambda env_id: EnvSpec(env_id).suite())


def training_examples(files: Iterable[Path]) -> Iterator[Example]:
    """The files' examples. One from a test task or an evaluation's seed is refused."""
    for file in files:
        for number, example in enumerate(read_examples(file), 1):
            if reason := _why_held_out(example.location):
                raise ConfigError(
                    f"{file}, example {number}: {reason}. Make the data on training tasks, with "
                    f"seeds from {FIRST_TRAINING_SEED:,}: a score means nothing once the model has "
                    "learned from its episodes."
                )
            yield example


def _why_held_out(location: Location) -> str | None:
    # No seed decides a real site's pages, and nothing is scored on them.
    if not location.env_id or suite_name(location.env_id) == "site":
        return None
    if (location.split or _split_of(location.env_id, location.task_id)) == "test":
        return f"{location.task_id!r} is a test task of {location.env_id}"
    if location.seed < FIRST_TRAINING_SEED:
        return f"seed {location.seed} of {location.env_id} belongs to evaluation"
    return None


@functools.cache
def _split_of(env_id: str, task_id: str) -> str | None:
    """None if the suite is not installed here, or needs arguments, which examples do not record."""
    module, _, name = env_id.rpartition(":")
    with suppress(AwgError, ImportError, OSError, ValueError):
        spec = importlib.util.find_spec(module) if module else None
        # A data file must not run any module that it likes, so only a suite's own is imported.
        registers = spec and spec.origin and b"register_suite" in Path(spec.origin).read_bytes()
        env_id = env_id if registers else name
        # A suite that needs a download, as Infinity does, answers without being made.
        split_of: Any = inspect.getattr_static(suite_class(env_id), "split_of")
        ask = split_of if isinstance(split_of, staticmethod) else _suite(env_id).split_of
        return ask(task_id)
    return None


def chat_encoder(
    config: TrainConfig, checkpoint: Checkpoint, stop_ids: Iterable[int] | None = None
) -> ChatEncoder:
    """A prompt of text needs no processor, even for a vision model."""
    if not config.prompt.screenshots:
        return ChatEncoder(checkpoint.load_tokenizer(), stop_ids)
    processor = checkpoint.load_processor(config.processor)
    return VisionEncoder(processor, checkpoint.load_config(), stop_ids)


class ExampleEncoder:
    """Never clips an answer. What cannot be taught whole is left out, and counted in `dropped`."""

    def __init__(self, config: TrainConfig, source: str) -> None:
        checkpoint = Checkpoint.find(source)
        self._chat = chat_encoder(config, checkpoint)
        self._context = context_length(checkpoint.load_config())
        self._prompt, self._intents = config.prompt, config.intents
        self.dropped: Counter[str] = Counter()

    def answer(self, example: Example) -> str:
        if not example.screenshots:
            return example.completion(intent=self._intents)
        screen, thought = _opened(example.images[-1]).size, example.intent * self._intents
        return self._prompt.completion(example.actions, screen, thought)

    def encode(self, example: Example, wrong: Sequence[str] = ()) -> Item | None:
        if not self._intents and has_memory(example.observation["history"]):
            raise ConfigError(
                "The data was played with memory, so its steps rely on their comments, which "
                "`intents: false` would leave untaught. Set intents: true, or play without memory."
            )
        if bool(pngs := example.images) != bool(self._prompt.screenshots):
            raise ConfigError(
                f"An example of {task_of(example)} has {'a' if pngs else 'no'} screenshot, and "
                f"the prompt is for the {self._prompt.action_set} actions. Train on examples of "
                "one kind, and for screenshots write `prompt: {action_set: pixels}`."
            )
        if len(pngs) < min(example.step + 1, self._prompt.screenshots):
            raise ConfigError(
                f"An example of {task_of(example)} lacks the earlier screenshots that the model "
                f"will be shown. Make the data with --dialect {self._prompt.dialect}."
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
                screenshots=list(map(_opened, pngs)),
            )
        except ConfigError:
            self.dropped["task and answer too long"] += 1
            return None
        target = getattr(example.action, "element_id", None)
        if target and not shows_element(messages, target):
            on_page = f"[{target}]|" in example.observation["html"]
            self.dropped["element pruned away" if on_page else "element not on the page"] += 1
            return None
        shown = pngs[len(pngs) - len(images_in(messages)) :]
        return self.item(self._chat.prompt_ids(messages), answers, shown)

    def item(
        self, prompt: Sequence[int], answers: Sequence[Sequence[int]], pngs: Sequence[bytes]
    ) -> Item:
        """From a prompt's tokens and its screenshots, which stay compressed until needed."""
        images = functools.partial(_as_shown, self._prompt, pngs)
        marked = array("q" if pngs else "i", self._chat.marked(prompt, images()))
        return Item(marked, answers, images=images)


def _opened(png: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(png)).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise AwgError(f"An example's screenshot cannot be read: {error}") from None


def _as_shown(prompt: PromptRecord, pngs: Sequence[bytes]) -> list[Image.Image]:
    return [prompt.shown(_opened(png)) for png in pngs]


def whole_tasks(examples: Iterable[Example]) -> list[Example]:
    """The steps of complex tasks, or all examples if there are none."""
    examples = list(examples)
    return [example for example in examples if example.stage == "complex"] or examples


def task_of(example: Example) -> str:
    """The group that a budget is shared among: a suite's task, or else the site."""
    task = example.location.task_id
    return f"{example.site}/{task}" if task and "://" not in task else example.site


def episodes_by_task(examples: Iterable[Example], seed: int) -> dict[str, list[list[Example]]]:
    """The steps gathered into their episodes, shuffled in a way that ignores the file's order."""
    episodes: dict[str, list[Example]] = {}
    for example in examples:
        key = example.trace or digest(example.model_dump_json())
        episodes.setdefault(key, []).append(example)
    tasks: dict[str, list[list[Example]]] = {}
    for key in sorted(episodes, key=lambda key: digest(seed, key)):
        steps = sorted(episodes[key], key=lambda example: example.step)
        tasks.setdefault(task_of(steps[0]), []).append(steps)
    return dict(sorted(tasks.items()))


class Pool:
    """Hands out each task's episodes in turn, so that a later phase gets those not yet seen."""

    def __init__(self, examples: Iterable[Example], encoder: ExampleEncoder, seed: int) -> None:
        self.tasks = episodes_by_task(examples, seed)
        self.encoder = encoder
        self._encoded: dict[tuple[str, int], list[Item]] = {}
        self._taken: Counter[str] = Counter()

    def upcoming(self, task: str, count: int) -> list[list[Item]]:
        """The task's next episodes, without taking them."""
        count = min(count, len(self.tasks[task]))
        return [self.episode(task, self._taken[task] + ahead) for ahead in range(count)]

    def everything(self) -> Iterator[tuple[str, list[Item]]]:
        for task, episodes in self.tasks.items():
            yield from ((task, self.episode(task, index)) for index in range(len(episodes)))

    def spend(
        self, tokens: int, weights: Mapping[str, float] | None, chunk_length: int
    ) -> Iterator[tuple[str, list[Item]]]:
        """Episodes worth `tokens`, split among the tasks by weight, or else as the data is."""
        queue = [(0.0, task) for task in self.tasks]
        empty_in_a_row: Counter[str] = Counter()
        while tokens > 0 and queue:
            progress, task = heapq.heappop(queue)
            items = self.episode(task, self._taken[task])
            self._taken[task] += 1
            cost = token_cost(items, chunk_length)
            tokens -= cost
            empty_in_a_row[task] = 0 if items else empty_in_a_row[task] + 1
            if empty_in_a_row[task] < len(self.tasks[task]):
                step = cost / weights[task] if weights else 1 / len(self.tasks[task])
                heapq.heappush(queue, (progress + step, task))
            yield task, items

    def episode(self, task: str, turn: int) -> list[Item]:
        """Past a task's last episode, its first comes again."""
        index = turn % len(self.tasks[task])
        if (task, index) not in self._encoded:
            encoded = map(self.encoder.encode, self.tasks[task][index])
            self._encoded[task, index] = [item for item in encoded if item]
        return self._encoded[task, index]


def arrange(episodes: Sequence[Sequence[T]], size: int, epochs: int, seed: int) -> list[T]:
    """Shuffle chunks into micro-batches of `size`, cutting one only when no other fits the gap."""
    generator = random.Random(seed)
    chunks = [chunk for episode in episodes for chunk in batched(episode, size)]
    ordered: list[T] = []
    for _ in range(epochs):
        waiting = deque(generator.sample(chunks, len(chunks)))
        while waiting:
            gap = size - len(ordered) % size
            near = range(min(len(waiting), _LOOKAHEAD))
            index = next((index for index in near if len(waiting[index]) <= gap), 0)
            chunk = waiting[index]
            del waiting[index]
            ordered += chunk[:gap]
            if chunk[gap:]:
                waiting.appendleft(chunk[gap:])
    return ordered
