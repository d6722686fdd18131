"""When two examples are the same, and the same example under other element ids."""

import hashlib
import random
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from awg_agents.data.example import Example
from awg_env.actions import Action
from awg_env.actions.definitions import WIDEST_SET, actions_in
from awg_env.observation.history import Entry, format_entry, format_history, parse_history
from awg_env.page import element_id, parse, render

_TARGETING = "|".join(
    kind.name for kind in actions_in(WIDEST_SET) if "element_id" in kind.__dataclass_fields__
)
# Page text matches neither form: the renderer escapes the first, and starts no line.
_ID = re.compile(rf"(?m)(\[(?=[A-Z]{{1,3}}\][| ])|^(?:{_TARGETING})\(')([A-Z]{{1,3}})(?=[\]'])")
_ID_IN_PROSE = re.compile(r"(['\[]|\b[Ee]lement |\bid )([A-Z]{1,3})\b")
_ONE_OR_TWO_LETTERS = 26 + 26**2


def digest(*parts: object) -> str:
    """A hash that is the same in every process, for keys and seeded orders."""
    text = "\x1f".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def ids_in(text: str) -> list[str]:
    """The distinct ids in simplified HTML or a history, in order."""
    return list(dict.fromkeys(match[2] for match in _ID.finditer(text)))


def rename(text: str, names: Mapping[str, str], pattern: re.Pattern[str] = _ID) -> str:
    return pattern.sub(lambda match: match[1] + names.get(match[2], match[2]), text)


def retarget(action: Action, names: Mapping[str, str]) -> Action:
    """The action, aimed at its element's new id."""
    targeting: Any = action
    target = getattr(action, "element_id", "")
    return replace(targeting, element_id=names[target]) if target in names else action


def numbered(text: str) -> str:
    """The text with its ids replaced by their order of appearance."""
    return rename(text, {name: str(number) for number, name in enumerate(ids_in(text))})


def _without_error(entry: Entry) -> str:
    """An error's wording names ids, so only the fact of it counts."""
    if not entry.error:
        return format_entry(entry)
    return format_entry(replace(entry, error="", notes=())) + " #Error"


def _setting(example: Example) -> str:
    seen = example.observation
    task = " ".join(seen["task"].casefold().split())
    history = "\n".join(map(_without_error, parse_history(seen["history"]))) or seen["history"]
    setting = "\n".join((task, seen["html"], history, seen["position"], seen["tabs"]))
    return setting + example.screenshots.rpartition("\n")[2]


def situation(example: Example) -> str:
    """Equal for examples that pose one problem, whatever their ids, addresses and answers."""
    return digest(numbered(_setting(example)))


def state_of(observation: Mapping[str, str]) -> str:
    """Equal for observations of one page, whatever its ids and the steps that led to it."""
    shown = (observation.get(name, "") for name in ("task", "url", "html", "position", "tabs"))
    return digest(numbered("\n".join(shown)))


def fingerprint(example: Example) -> str:
    """Equal for duplicates: the same situation and the same answer."""
    answer = "\n".join(map(str, example.actions)) or example.answer
    return digest(numbered(f"{_setting(example)}\n{answer}"))


def random_names(ids: list[str], rng: random.Random) -> dict[str, str]:
    """New ids in no order. Half the time they are as short as they can be, like a live page's."""
    pool = max(len(ids), rng.choice((26, _ONE_OR_TWO_LETTERS)))
    return dict(zip(ids, map(element_id, rng.sample(range(pool), len(ids))), strict=True))


def vary_ids(example: Example, seed: int = 0) -> Example:
    """The example with its elements renamed at random, so that an id can only be known by reading.

    A recognition example comes back unchanged: its ids stand in prose.
    """
    action = example.action
    if action is None:
        return example
    seen = example.observation
    rng = random.Random(digest(seed, fingerprint(example)))
    names = random_names(ids_in(f"{seen['html']}\n{seen['history']}"), rng)

    def in_prose(text: str) -> str:
        return rename(text, names, _ID_IN_PROSE)

    history = [
        replace(
            entry,
            action=entry.action and retarget(entry.action, names),
            element=parse(rename(render(entry.element), names)),
            memory=in_prose(entry.memory),
            error=in_prose(entry.error),
        )
        for entry in parse_history(seen["history"])
    ]
    observation = seen | {
        "html": rename(seen["html"], names),
        "history": format_history(history),
        "error": in_prose(seen["error"]),
    }
    changes = {"answer": str(retarget(action, names)), "intent": in_prose(example.intent)}
    return example.model_copy(update={"observation": observation, **changes})
