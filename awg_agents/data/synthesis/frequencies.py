"""How large each action type's group of single operations is."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path

from awg_agents.data.example import read_examples
from awg_agents.data.mixing import apportion
from awg_env.actions import ACTION_SETS
from awg_env.errors import ConfigError, unknown_name

ACTION_NAMES = tuple(kind.name for kind in ACTION_SETS["paper"])

# The steps of the 1,009 traces in Mind2Web's training split, and a finish for each trace.
_MIND2WEB = {"click": 6513, "type_string": 936, "select": 326, "finish": 1009}
# Mind2Web did not record the other six. This share for each is our choice, not a measurement.
_UNRECORDED_SHARE = 0.03
_RECORDED_SHARE = 1 - _UNRECORDED_SHARE * (len(ACTION_NAMES) - len(_MIND2WEB))

DEFAULT_FREQUENCIES: Mapping[str, float] = {
    name: _RECORDED_SHARE * _MIND2WEB[name] / sum(_MIND2WEB.values())
    if name in _MIND2WEB
    else _UNRECORDED_SHARE
    for name in ACTION_NAMES
}


def read_frequencies(text: str) -> dict[str, float]:
    """From `click=5,select=1`, or by counting the steps of the traces in a file of examples."""
    counts: dict[str, float] = {}
    if "=" not in text or Path(text).is_file():
        for example in read_examples(text):
            if example.trace and (action := example.action) and action.name in ACTION_NAMES:
                counts[action.name] = counts.get(action.name, 0) + 1
        if not counts:
            raise ConfigError(
                f"{text} holds no traces to count. Name recordings or demonstrations."
            )
        return counts
    for item in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", text))):
        name, _, weight = item.partition("=")
        if name.lower() in counts:
            raise ConfigError(f"The frequency of {name} is given twice. Keep one.")
        try:
            counts[name.lower()] = float(weight.removesuffix("%"))
        except ValueError:
            raise ConfigError(f"Cannot read {item!r}. Write it like click=5,select=1.") from None
    return counts


def group_sizes(count: int, frequencies: Mapping[str, float]) -> dict[str, int]:
    """Shares of `count`. No type with a frequency goes empty while there is enough to go round."""
    for name, weight in frequencies.items():
        if name not in ACTION_NAMES:
            raise unknown_name("action", name, ACTION_NAMES)
        if not 0 <= weight < math.inf:
            raise ConfigError(f"The frequency of {name} must be 0 or more, not {weight}.")
    used = {name: frequencies[name] for name in ACTION_NAMES if frequencies.get(name)}
    if not used:
        raise ConfigError("Give at least one action a frequency above 0.")
    sizes = apportion(count, used)
    for name in used if count >= len(used) else ():
        if not sizes[name]:
            sizes[max(sizes, key=sizes.__getitem__)] -= 1
            sizes[name] = 1
    return sizes
