"""Reading a tab, frame by frame, into one tree."""

import colorsys
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from awg_env.browser.reading.frames import Box, DocumentGone, Frame, Placement, Point, View
from awg_env.page.tree import MAX_DEPTH, Node, page_node

MAX_FRAMES = 30

Json = dict[str, Any]
Ids = defaultdict[str, dict[str, str]]
"""For each frame of an episode, the id that each control's signature had last: see ids.js."""

_COLOURS = {
    (0, 255, 0): "lime",
    (0, 128, 0): "green",
    (128, 0, 0): "maroon",
    (0, 0, 128): "navy",
    (128, 128, 0): "olive",
    (0, 128, 128): "teal",
    (128, 0, 128): "purple",
    (255, 192, 203): "pink",
    (165, 42, 42): "brown",
    (255, 215, 0): "gold",
    (192, 192, 192): "silver",
}
# Each name holds up to its angle on the colour wheel.
_HUES = (
    *((15, "red"), (45, "orange"), (70, "yellow"), (165, "green"), (195, "cyan")),
    *((260, "blue"), (285, "purple"), (320, "magenta"), (345, "pink"), (361, "red")),
)


@dataclass(frozen=True)
class Target:
    """An element that has an id."""

    node: Node
    role: str
    box: Box
    frame: Frame
    point: Point | None
    """Where a click lands, if that is known and cannot change before the next action."""


@dataclass
class Capture:
    """All that one look at a tab has found."""

    pane_frame: Frame
    """The frame that holds the pane which `position` describes."""
    title: str
    url: str
    report: Any
    ids: Ids
    next_number: int = 0
    tree: Node = field(default_factory=Node)
    targets: dict[str, Target] = field(default_factory=dict)
    pictures: list[tuple[Node, Box]] = field(default_factory=list)
    position: tuple[float, float] = (0, 1)
    pane_weight: float = -1
    pane_area: float = 0
    flags: set[str] = field(default_factory=set)
    """Any of "cut", "login" and "captcha"."""
    pdfs: dict[str, Frame] = field(default_factory=dict)
    """The address of each PDF in view, and its frame."""
    sheets: dict[str, list[Any]] = field(default_factory=dict)
    """What sheets.js found in the style sheets that it had to read."""
    native: list[tuple[Frame, Placement, Json]] = field(default_factory=list)
    """What each frame says of the controls that we draw: see native.js."""
    frames: int = 0


async def read_tab(frame: Frame, request: Json, ids: Ids) -> Capture:
    """Read a tab's own frame, and those inside it. `request` is for `observe` in api.js."""
    request = request | {"depth": 0}
    data = await _observe(frame, request, None, ids)
    capture = Capture(frame, data["title"], data["url"], data.get("report"), ids)
    capture.tree = await _read_frame(capture, frame, data, Placement(), request)
    return capture


async def _observe(frame: Frame, request: Json, view: View | None, ids: Ids) -> Any:
    if not frame.was_read:  # A new document knows no ids yet.
        request, frame.was_read = request | {"signatures": ids[frame.frame_id]}, True
    if not frame.is_searched:
        await frame.open_closed_roots()
    data = await frame.call("observe", request | {"mayDefer": True}, view=view)
    if needs := data.get("needs"):
        if needs.get("roots"):
            await frame.open_closed_roots()
        for address in needs["sheets"]:
            await frame.hand_over_sheet(address)
        data = await frame.call("observe", request, view=view)
    ids[frame.frame_id] |= data["signatures"]
    return data


async def _read_frame(
    capture: Capture, frame: Frame, data: Json, place: Placement, request: Json
) -> Node:
    capture.next_number = data["nextNumber"]
    capture.flags.update(flag for flag in ("cut", "login", "captcha") if data[flag])
    capture.pdfs |= dict.fromkeys(data["pdfs"], frame)
    capture.native.append((frame, place, data["native"]))
    capture.sheets.update(data["sheets"])
    if (pane := data["pane"])["weight"] > capture.pane_weight:
        capture.pane_frame, capture.pane_weight = frame, pane["weight"]
        capture.position, capture.pane_area = tuple(pane["position"]), pane["area"]
    inner_frames: list[tuple[Node, Json, int]] = []

    def build(raw: Any, level: int) -> Node | str:
        if isinstance(raw, str):
            return raw
        tag, name, attrs, children = raw
        inner, picture = attrs.pop("frame", None), attrs.pop("picture", None)
        if "color" in attrs:
            attrs["color"] = colour_name(attrs["color"])
        node = page_node(tag, name, attrs, [build(child, level + 1) for child in children])
        if name:
            role, *box = data["elements"][name]
            point = place.point(**data["points"][name]) if name in data["points"] else None
            capture.targets[name] = Target(node, role, place.box(*box), frame, point)
        if inner is not None:
            inner_frames.append((node, data["frames"][inner], level + 1))
        if picture is not None:
            capture.pictures.append((node, place.box(*data["pictures"][picture])))
        return node

    tree = page_node("div", None, {}, [build(raw, request["depth"]) for raw in data["tree"]])
    for node, inner, level in inner_frames:
        capture.frames += 1
        if capture.frames > MAX_FRAMES or level > MAX_DEPTH:
            capture.flags.add("cut")
        else:
            own = request | {"nextNumber": capture.next_number, "depth": level}
            node.children += await _read_child(capture, frame, inner, place, own)
    # Frames out of view need no settling.
    in_view = {inner["key"] for inner in data["frames"]}
    frame.children = {key: child for key, child in frame.children.items() if key in in_view}
    return tree


async def _read_child(
    capture: Capture, parent: Frame, inner: Json, outer: Placement, request: Json
) -> list[Node | str]:
    view = inner["view"]
    if pointer := request["pointer"]:
        request["pointer"] = {axis: (pointer[axis] - view[axis]) / view["scale"] for axis in "xy"}
    # The first try fails if the frame has navigated, and both fail if it has been removed.
    for _ in range(2):
        try:
            frame = await parent.child(inner["key"])
            data = await _observe(frame, request, view, capture.ids)
        except DocumentGone:
            parent.children.pop(inner["key"], None)
        else:
            return (await _read_frame(capture, frame, data, outer.inside(view), request)).children
    return []


@lru_cache(maxsize=1024)
def colour_name(css: str) -> str:
    """Name a computed `rgb(...)` colour, such as "red" or "light-blue". Others stay as they are."""
    if not (match := re.match(r"rgba?\((\d+), (\d+), (\d+)", css)):
        return css
    red, green, blue = map(int, match.groups())
    if name := _COLOURS.get((red, green, blue)):
        return name
    hue, lightness, _ = colorsys.rgb_to_hls(red / 255, green / 255, blue / 255)
    if max(red, green, blue) - min(red, green, blue) < 12:
        if not 0.1 < lightness < 0.95:
            return "black" if lightness < 0.5 else "white"
        name = "grey"
    else:
        name = next(name for limit, name in _HUES if hue * 360 < limit)
    return f"light-{name}" if lightness > 0.72 else f"dark-{name}" if lightness < 0.28 else name
