"""Reading a tab, frame by frame, into one tree."""

from dataclasses import dataclass, field
from typing import Any

from awg_env.browser.reading.world import DocumentGone, View, World
from awg_env.page.colours import colour_name
from awg_env.page.tree import MAX_DEPTH, Node, page_node

MAX_FRAMES = 30

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Placement:
    """How a frame's coordinates map to the screen's."""

    x: float = 0
    y: float = 0
    scale: float = 1

    def inside(self, view: View) -> "Placement":
        return Placement(*self.point(view["x"], view["y"]), self.scale * view["scale"])

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.x + x * self.scale, self.y + y * self.scale

    def box(self, x: float, y: float, width: float, height: float) -> Box:
        return *self.point(x, y), width * self.scale, height * self.scale


@dataclass(frozen=True)
class Target:
    """An element that has an id."""

    node: Node
    role: str
    box: Box
    world: World
    point: tuple[float, float] | None
    """Where a click lands, if that is known and cannot change before the next action."""


@dataclass
class Snapshot:
    pane_world: World
    """The frame that holds the pane which `position` describes."""
    next_number: int
    tree: Node = field(default_factory=Node)
    targets: dict[str, Target] = field(default_factory=dict)
    pictures: list[tuple[Node, Box]] = field(default_factory=list)
    position: tuple[float, float] = (0, 1)
    pane_weight: float = -1
    pane_area: float = 0
    flags: set[str] = field(default_factory=set)
    """Any of "cut", "login" and "captcha"."""
    pdfs: dict[str, World] = field(default_factory=dict)
    """The address of each PDF in view, and its frame."""
    sheets: dict[str, list[str]] = field(default_factory=dict)
    """The hover selectors of the style sheets that the request did not know."""
    frames: int = 0
    title: str = ""
    url: str = ""
    report: Any = None


async def read_tab(world: World, request: dict[str, Any]) -> Snapshot:
    data = await _observe(world, request | {"depth": 0}, None)
    snapshot = Snapshot(world, 0, title=data["title"], url=data["url"], report=data.get("report"))
    content = await _read_frame(snapshot, world, data, Placement(), request, 0)
    snapshot.tree = page_node("div", None, {}, content)
    return snapshot


async def _observe(world: World, request: dict[str, Any], view: View | None) -> Any:
    if request["revised"]:
        await world.open_closed_roots()
        if data := await world.call("observe", request | {"mayDefer": True}, view=view):
            return data
        await world.open_closed_roots(again=True)
    return await world.call("observe", request, view=view)


async def _read_frame(
    snapshot: Snapshot,
    world: World,
    data: dict[str, Any],
    place: Placement,
    request: dict[str, Any],
    depth: int,
) -> list[Node | str]:
    snapshot.next_number = data["nextNumber"]
    snapshot.flags.update(flag for flag in ("cut", "login", "captcha") if data[flag])
    snapshot.pdfs |= dict.fromkeys(data["pdfs"], world)
    snapshot.sheets.update(data["sheets"])
    if data["pane"]["weight"] > snapshot.pane_weight:
        snapshot.pane_world, snapshot.pane_weight = world, data["pane"]["weight"]
        snapshot.position = tuple(data["pane"]["position"])
        snapshot.pane_area = data["pane"]["area"]
    frames: list[tuple[Node, dict[str, Any], int]] = []

    def build(raw: Any, level: int) -> Node | str:
        if isinstance(raw, str):
            return raw
        tag, name, attrs, children = raw
        frame, picture = attrs.pop("frame", None), attrs.pop("picture", None)
        if "color" in attrs:
            attrs["color"] = colour_name(attrs["color"])
        node = page_node(tag, name, attrs, [build(child, level + 1) for child in children])
        if name:
            role, *box = data["elements"][name]
            point = place.point(**data["points"][name]) if name in data["points"] else None
            snapshot.targets[name] = Target(node, role, place.box(*box), world, point)
        if frame is not None:
            frames.append((node, data["frames"][frame], level + 1))
        if picture is not None:
            snapshot.pictures.append((node, place.box(*data["pictures"][picture])))
        return node

    content = [build(raw, depth) for raw in data["tree"]]
    for node, frame, level in frames:
        snapshot.frames += 1
        if snapshot.frames > MAX_FRAMES or level > MAX_DEPTH:
            snapshot.flags.add("cut")
            continue
        inner = await _read_child(snapshot, world, frame, place, request, level)
        node.children += page_node("div", None, {}, inner).children
    # Frames out of view need no settling.
    in_view = {frame["key"] for frame in data["frames"]}
    world.children = {key: child for key, child in world.children.items() if key in in_view}
    return content


async def _read_child(
    snapshot: Snapshot,
    parent: World,
    frame: dict[str, Any],
    outer: Placement,
    request: dict[str, Any],
    depth: int,
) -> list[Node | str]:
    view = frame["view"]
    own: dict[str, Any] = {"nextNumber": snapshot.next_number, "depth": depth}
    if pointer := request["pointer"]:
        own["pointer"] = {axis: (pointer[axis] - view[axis]) / view["scale"] for axis in "xy"}
    # The first try fails if the frame has navigated, and both fail if it has been removed.
    for _ in range(2):
        try:
            world = await parent.child(frame["key"])
            data = await _observe(world, request | own, view)
        except DocumentGone:
            parent.children.pop(frame["key"], None)
        else:
            return await _read_frame(
                snapshot, world, data, outer.inside(view), request | own, depth
            )
    return []
