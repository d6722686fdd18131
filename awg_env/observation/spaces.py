"""Gymnasium spaces for text of any script and length."""

import multiprocessing
from collections.abc import Sequence
from ctypes import c_char
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import utils

from awg_env import actions
from awg_env.observation.fields import TEXT_KEYS
from awg_env.page import element_id
from awg_env.settings import Settings

_SAMPLE_ALPHABET = "abcdefgh ABC012<>éß你好مرحبا🙂"
_SHARED_BYTES = 2**20
_LENGTH_BYTES = 4


class UnicodeText(Space[str]):
    """Any string. Gymnasium's own `Text` has a finite alphabet, which no web page keeps to."""

    def __init__(self, shared_bytes: int = _SHARED_BYTES) -> None:
        super().__init__(dtype=str)
        self.shared_bytes = shared_bytes
        """The room for one value when `AsyncVectorEnv` passes it through shared memory."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(self.np_random.choice(list(_SAMPLE_ALPHABET), self.np_random.integers(20)))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class ActionText(UnicodeText):
    """Any reply, or a typed action. Samples are calls on the first few ids, or on points."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._screen = settings.viewport if settings.action_set == "pixels" else None

    def contains(self, x: Any) -> bool:
        return isinstance(x, str | actions.Action)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        choices: list[actions.Action]
        if self._screen:
            point = self.np_random.integers(self._screen).tolist()
            choices = [actions.ClickAt(*point)] * 2 + [actions.HoverAt(*point)]
            choices += [actions.TypeText(super().sample()), actions.ScrollPage("down")]
        else:
            name = element_id(int(self.np_random.integers(8)))
            choices = [actions.Click(name)] * 2 + [actions.Hover(name)]
            choices += [actions.TypeString(name, super().sample()), actions.ScrollPage("down")]
        return str(choices[self.np_random.integers(len(choices))])


def observation_space(settings: Settings) -> spaces.Dict:
    parts: dict[str, Space[Any]] = {key: UnicodeText() for key in TEXT_KEYS}
    parts["html"] = UnicodeText(max(_SHARED_BYTES, 4 * settings.max_html_chars + _LENGTH_BYTES))
    if settings.screenshot:
        width, height = settings.viewport
        parts["screenshot"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
    return spaces.Dict(parts)


class _SharedTexts(Sequence[str]):
    """A live view of shared memory.

    `AsyncVectorEnv` reads its buffer once, when it is built, and deep-copies the result after each
    step. Strings decoded at that first read would stay empty for ever.
    """

    def __init__(self, memory: Any, count: int) -> None:
        self._slots = np.frombuffer(memory, np.uint8).reshape(count, -1)

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        slot = self._slots[index]
        length = int.from_bytes(slot[:_LENGTH_BYTES].tobytes())
        return slot[_LENGTH_BYTES:][:length].tobytes().decode(errors="surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@utils.create_shared_memory.register(UnicodeText)
def _create(space: UnicodeText, n: int = 1, ctx: Any = None) -> Any:
    return (ctx or multiprocessing).RawArray(c_char, n * space.shared_bytes)


@utils.read_from_shared_memory.register(UnicodeText)
def _read(space: UnicodeText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(shared_memory, n)


@utils.write_to_shared_memory.register(UnicodeText)
def _write(space: UnicodeText, index: int, value: str, shared_memory: Any) -> None:
    data = value.encode(errors="surrogatepass")
    if len(data) + _LENGTH_BYTES > space.shared_bytes:
        raise ValueError(
            f"A text of {len(data):,} bytes does not fit in shared memory. "
            "Pass vector_kwargs={'shared_memory': False}."
        )
    start = index * space.shared_bytes
    shared_memory[start : start + _LENGTH_BYTES + len(data)] = (
        len(data).to_bytes(_LENGTH_BYTES) + data
    )
