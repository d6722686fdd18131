"""Mind2Web's raw shards, streamed, and their steps as observations in our format.

A recorded page is far too large for a prompt, so each step offers a limited number of candidate
elements, and the pruner keeps those and their surroundings.
"""

import pickle
import random
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import ijson
import numpy as np
from lxml import etree
from pydantic import BaseModel, BeforeValidator, ConfigDict

from awg_env.actions import Action, Click, Select, TypeString
from awg_env.errors import ConfigError, first_line
from awg_env.files import MAX_NESTING, open_text, validate
from awg_env.observation.fields import BLANK_OBSERVATION
from awg_env.observation.history import Entry, format_history, in_brief
from awg_env.page import Node, element_id, fit, from_html, parse, prune
from awg_env.page.tree import page_node

DEFAULT_CANDIDATES = 50
MAX_CANDIDATES = 10_000
DEFAULT_MAX_HTML_CHARS = 12_000
_PLACEHOLDER_ID = "ZZZ"
_CONTROLS = frozenset({"a", "button", "input", "select", "textarea"})
_ESCAPED_TEXT_TAG = re.compile(r"</?text\b[^>]*>")
# The recorder stored live state under names of its own.
_RECORDED_FLAGS = {"input_checked": "checked", "option_selected": "selected"}
_RECORDED_VALUES = {"input_value": "value"} | {
    f"aria_{name}": f"aria-{name}" for name in ("label", "checked", "selected", "expanded")
}
# The parser reads a string again for each chunk that it spans, and a stored page is one string.
_CHUNK_CHARS = 2**20
_DEPTH_CHANGE = {"start_array": 1, "start_map": 1, "end_array": -1, "end_map": -1}


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Candidate(_Record):
    backend_node_id: str
    tag: str = ""
    rank: int | None = None


class RecordedOperation(_Record):
    op: Annotated[Literal["CLICK", "TYPE", "SELECT"], BeforeValidator(lambda op: str(op).upper())]
    value: str | None = None


class RecordedAction(_Record):
    action_uid: str = ""
    cleaned_html: str
    operation: RecordedOperation
    pos_candidates: list[Candidate]
    neg_candidates: list[Candidate]


class RecordedTask(_Record):
    """One task of a shard, without the fields that we do not use."""

    annotation_id: str
    confirmed_task: str
    actions: list[RecordedAction]
    action_reprs: list[str] = []
    website: str = ""


@dataclass(frozen=True)
class ConvertedStep:
    """One recorded step."""

    observation: dict[str, str]
    gold: tuple[Action, ...]
    """Each right action. Empty if the page offers no right element."""
    operation: Action
    """What was done, on a placeholder element: known even when `gold` is empty."""
    ranked: bool
    """Whether ranks chose the candidates. If not, a right one was put among them."""


def read_tasks(path: Path) -> Iterator[RecordedTask]:
    """Yield the tasks of a shard (a JSON array, or JSON Lines), one in memory at a time."""
    for number, record in enumerate(iter_records(path), 1):
        yield validate(RecordedTask, record, f"{path}, task {number}")


def convert_task(
    task: RecordedTask,
    *,
    candidates: int = DEFAULT_CANDIDATES,
    max_html_chars: int = DEFAULT_MAX_HTML_CHARS,
) -> Iterator[ConvertedStep]:
    """Yield every step of a task, with the recorded steps before it as its history."""
    if not 1 <= candidates <= MAX_CANDIDATES:
        raise ConfigError(f"candidates is {candidates}. Choose from 1 to {MAX_CANDIDATES:,}.")
    history: list[Entry] = []
    for index, action in enumerate(task.actions):
        document = _parse(action.cleaned_html)
        offered, ranked = _offer(action, document, candidates)
        ids = {node_id: element_id(number) for number, node_id in enumerate(offered)}
        # Pruning does not protect the right element, since that would reveal which one it is.
        html = fit(prune(_to_tree(document, ids)), max_html_chars)
        right = {ids.get(candidate.backend_node_id) for candidate in action.pos_candidates}
        shown = [node for node in parse(html).walk() if node.id and node.id in right]
        shown.sort(key=lambda node: node.tag not in _CONTROLS)
        gold = tuple(_to_action(action.operation, str(node.id)) for node in shown)
        operation = _to_action(action.operation, _PLACEHOLDER_ID)
        seen = {"task": task.confirmed_task, "html": html, "history": format_history(history)}
        yield ConvertedStep(BLANK_OBSERVATION | seen, gold, operation, ranked)
        done, element = (gold[0], shown[0]) if gold else (operation, _lost_element(task, index))
        history.append(Entry(done, in_brief(element)))


def _parse(html: str) -> etree._Element:
    """Parse `cleaned_html`, which was written as XML, and undo the recorder's renaming."""
    data = html.encode("utf-8", "replace")
    try:
        root = etree.fromstring(data, etree.XMLParser(huge_tree=True, resolve_entities=False))
    except etree.XMLSyntaxError:
        lenient = etree.HTMLParser(huge_tree=True, encoding="utf-8")
        root = etree.fromstring(data.strip() or b"<html></html>", lenient)
    if root is None:
        return etree.Element("html")
    for element in list(root.iter("*")):
        # An HTML parser would read a frame's recorded content as text, and merge the bodies.
        if element.tag in ("html", "body", "iframe"):
            element.tag = "div"
        elif element.tag == "textarea":
            element.text = element.get("text_value") or "".join(map(str, element.itertext()))
            del element[:]
        if element.text and "<" in element.text:
            element.text = _ESCAPED_TEXT_TAG.sub("", element.text)
        for name, value in element.attrib.items():
            if name in _RECORDED_FLAGS and value == "true":
                element.set(_RECORDED_FLAGS[str(name)], "")
            elif name in _RECORDED_VALUES:
                element.set(_RECORDED_VALUES[str(name)], value)
    return root


def _to_tree(document: etree._Element, ids: Mapping[str, str]) -> Node:
    markup = etree.tostring(document, method="html", encoding="unicode")
    return from_html(markup, lambda element: ids.get(element.get("backend_node_id", "")))


def _offer(action: RecordedAction, document: etree._Element, limit: int) -> tuple[list[str], bool]:
    """Choose the elements that get an id, in document order so that an id gives nothing away.

    Also says whether a ranker chose them. Without ranks, one right element is always among them.
    """
    order = {e.get("backend_node_id"): n for n, e in enumerate(document.iter("*"))}
    right = [c for c in action.pos_candidates if c.backend_node_id in order]
    wrong = [c for c in action.neg_candidates if c.backend_node_id in order]
    everything = right + wrong
    ranked = bool(everything) and all(c.rank is not None for c in everything)
    if ranked:
        everything.sort(key=lambda c: (c.rank, order[c.backend_node_id]))
    elif len(everything) > limit:
        right.sort(key=lambda c: c.tag not in _CONTROLS)
        everything = right[:1] + _shuffle_distractors(wrong, action.action_uid)
    chosen = {c.backend_node_id for c in everything[:limit]}
    return sorted(chosen, key=order.__getitem__), ranked


def _shuffle_distractors(wrong: Sequence[Candidate], seed: str) -> list[Candidate]:
    """Alternate controls and other elements, so that the right one's tag does not single it out."""
    shuffled = random.Random(seed).sample(wrong, len(wrong))
    controls = [c for c in shuffled if c.tag in _CONTROLS]
    others = [c for c in shuffled if c.tag not in _CONTROLS]
    return [c for c in chain.from_iterable(zip_longest(controls, others)) if c is not None]


def _to_action(operation: RecordedOperation, target: str) -> Action:
    if operation.op == "TYPE":
        return TypeString(target, operation.value or "", False)
    if operation.op == "SELECT":
        return Select(target, operation.value or "")
    return Click(target)


def _lost_element(task: RecordedTask, index: int) -> Node:
    """An element that is not on the page, from the shard's own wording of its step."""
    described = task.action_reprs[index] if index < len(task.action_reprs) else ""
    match = re.match(r"\s*\[(\w+)\](.*?)->\s*[A-Z]+", described, re.DOTALL)
    tag, text = (match[1], match[2]) if match else ("div", "")
    return page_node(tag, _PLACEHOLDER_ID, {}, [text])


class _NumberType:
    """Stands in for `numpy.dtype`, whose object types can be made to point anywhere."""

    def __init__(self, code: str, *flags: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = f"{state[1]}{self.code}"

    def read(self, data: bytes) -> object:
        # NumPy refuses to make objects from a buffer.
        return np.frombuffer(data, self.code).item()


class _Unpickler(pickle.Unpickler):
    """A pickle can name any function to call. This one knows only harmless substitutes."""

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        match module, name:
            case ("collections", "defaultdict") | ("builtins", "dict"):
                return lambda factory=None: {}
            case "numpy", "dtype":
                return _NumberType
            case "numpy.core.multiarray" | "numpy._core.multiarray", "scalar":
                return lambda kind, data: kind.read(data)
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not plain data")


class Ranks:
    """The published rank of each candidate of each step, from 0: `scores_all_data.pkl`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._ranks = dict(_Unpickler(file).load()["ranks"])
        except Exception as error:
            # A damaged pickle can raise nearly anything.
            raise ConfigError(
                f"Cannot read ranks from {path}: {first_line(error)}. "
                "Give --ranks Mind2Web's scores_all_data.pkl."
            ) from error

    def apply(self, task: RecordedTask) -> RecordedTask:
        """The task, after a rank has been put on every candidate."""
        for action in task.actions:
            step = f"{task.annotation_id}_{action.action_uid}"
            for candidate in action.pos_candidates + action.neg_candidates:
                try:
                    candidate.rank = int(self._ranks[step][candidate.backend_node_id])
                except (LookupError, TypeError, ValueError, OverflowError):
                    raise ConfigError(
                        f"{self.path} has no rank for element {candidate.backend_node_id} of step "
                        f"{step}. Give --ranks the file that was made for this data."
                    ) from None
        return task


def iter_records(path: Path) -> Generator[Any, None, None]:
    """Stream the items of a JSON array too large to load, or the objects of JSON Lines."""
    count = 0
    try:
        with open_text(path) as text:
            if not text.read(_CHUNK_CHARS).strip():
                return
            text.seek(0)
            # The parser reads bytes, and knows only one encoding.
            utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
            events = ijson.basic_parse(utf8, _CHUNK_CHARS, multiple_values=True, use_float=True)
            for record in _build_records(events):
                count += 1
                yield record
    except (ijson.JSONError, UnicodeError) as error:
        said = error.args[0]
        message = said.decode(errors="replace") if isinstance(said, bytes) else str(error)
        reason = message.partition("\n")[0].rstrip(".")
        raise ConfigError(
            f"{path} is not valid JSON after record {count} ({reason}). "
            "A download may be cut short, or be a Git LFS pointer: fetch it again."
        ) from error


def _build_records(events: Iterable[tuple[str, Any]]) -> Iterator[Any]:
    """Not `ijson.items`, whose memory grows with the square of the nesting."""
    depth, builder = 0, ijson.ObjectBuilder()
    for event, value in events:
        if depth == 0 and event in ("start_array", "end_array"):
            continue
        builder.event(event, value)
        depth += _DEPTH_CHANGE.get(event, 0)
        if depth > MAX_NESTING:
            raise ijson.JSONError(f"nested over {MAX_NESTING} levels deep")
        if depth == 0:
            yield builder.value
            builder = ijson.ObjectBuilder()
