"""The few parts of a page that bear on the task, for a model too small to read it all.

The paper has a trained ranker choose the elements. This one goes by the words that a part shares
with the task, so it needs no model, and it misses what the task calls by another name.
"""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate, groupby

from awg_agents.prompt.compact import BREAK, SEPARATORS, has_id, joined, pieces_of
from awg_env.page import Node, parse

_FILLERS = {"a", "an", "and", "for", "i", "in", "it", "of", "on", "the", "to", "with"}
_SYNONYMS = ({"add", "create", "new"}, {"delete", "remove"}, {"change", "edit", "set"})
_IMPLIED = {"save", "submit"}
_NOISE = {"collapsed", "colspan", "expanded", "focused", "href", "icon", "name", "rowspan"}
# These are needed, and seldom share a word with the task.
_BONUS = {"<notice": 9.0, "<editable": 2.0, "<textarea": 2.0, "<submit": 1.0}
_FORWARD, _BACKWARD, _NEARBY, _NAMED = 0.7, 0.4, 0.5, 0.6
_OPTIONS, _TEXT_CHARS, _CONTROLS_PER_TEXT = 4, 100, 3
# State does not count, so that the steps of a form keep one page and share its prefix.
_UNRANKED = re.compile(r"^<(?:[^<;]*;|[^ >]*)|>[A-Z]*$")


def focused_page(html: str, task: str, controls: int, used: Collection[str | None] = ()) -> str:
    """The compact page with this many of its controls, and a third as many texts, in its order.

    A control that the task names has a second bracket, as in `<button Go>>B`, until it is `used`.
    """
    asked, whole, scores = _scored(html, task)
    pieces, ranked = list(whole), sorted(scores, key=lambda n: -scores[n])
    kept = [n for n in ranked if has_id(pieces[n])][:controls]
    kept += [n for n in ranked if not has_id(pieces[n])][: controls // _CONTROLS_PER_TEXT]
    for n in filter(lambda n: has_id(pieces[n]), kept):
        start, _, name = pieces[n].rpartition(">")
        labels = _UNRANKED.sub("", pieces[n]).split(" | ")
        if name not in used and any(_share(_words(label), asked) > _NAMED for label in labels):
            pieces[n] = f"{start}>>{name}"
    return joined(piece for n, piece in enumerate(pieces) if n in kept or n not in scores)


@lru_cache(32)  # Fitting a prompt writes it several times.
def _scored(html: str, task: str) -> tuple[set[str], list[str], dict[int, float]]:
    asked = _words(task)
    asked = asked.union(_IMPLIED, *(alike for alike in _SYNONYMS if alike & asked))
    pieces = list(pieces_of(_plain(parse(html), asked)))
    return asked, pieces, _scores(pieces, asked)


def _words(text: str) -> set[str]:
    """Beyond the Latin letters, each character is a word."""
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    return {word.removesuffix("s") for word in words if word not in _FILLERS}


def _plain(node: Node, asked: set[str]) -> Node:
    """Without decoration, long texts, and most options of a long list."""
    children = [c[:_TEXT_CHARS] if isinstance(c, str) else _plain(c, asked) for c in node.children]
    options = [child for child in children if isinstance(child, Node) and child.tag == "option"]
    if len(options) > _OPTIONS:
        named = nlargest(2, options, key=lambda option: _share(_words(option.text), asked))
        children = [c for c in children if isinstance(c, str) or c.tag != "option" or c in named]
    attrs = {key: value[:_TEXT_CHARS] for key, value in node.attrs.items() if key not in _NOISE}
    if node.id and not node.text:
        names = (inner.attrs.get(key) for inner in node.walk() for key in ("icon", "name"))
        children += [name for name in names if name][:1]
    return Node(node.tag if node.id or node.text or attrs else "span", node.id, attrs, children)


def _share(words: set[str], asked: set[str]) -> float:
    return len(words & asked) / max(len(words), 1)


def _scores(pieces: list[str], asked: set[str]) -> dict[int, float]:
    """By place in `pieces`. A match also lifts its line and its neighbours, such as its Delete."""
    words = {n: _words(_UNRANKED.sub("", p)) for n, p in enumerate(pieces) if p not in SEPARATORS}
    uses = Counter(word for each in words.values() for word in each)
    # A sum of floats depends on their order, and that of a set differs between processes.
    own = {
        n: _share(each, asked) * sum(1 / uses[word] for word in sorted(each & asked))
        for n, each in words.items()
    }
    before = _carried(own, _FORWARD)
    after = _carried(dict(reversed(own.items())), _BACKWARD)
    line_of = list(accumulate(piece == BREAK for piece in pieces))
    best = {line: max(own[n] for n in on) for line, on in groupby(own, line_of.__getitem__)}
    return {
        n: own[n]
        + best[line_of[n]]
        + _NEARBY * max(before[n], after[n])
        + _BONUS.get(re.split("[ ;>]", pieces[n])[0], 0)
        for n in own
    }


def _carried(scores: dict[int, float], decay: float) -> dict[int, float]:
    """For each piece, the best score of those before it, faded by the distance."""
    faded = accumulate(scores.values(), lambda best, score: max(best, score) * decay, initial=0.0)
    return dict(zip(scores, faded, strict=False))
