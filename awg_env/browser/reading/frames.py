"""Our scripts in a frame: what runs in the page's own world, and calls to our isolated one."""

import asyncio
import json
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession, Error

from awg_env.errors import ActionError, EnvFault

WORLD_NAME = "awg"

Point = tuple[float, float]
Box = tuple[float, float, float, float]
View = dict[str, Any]
"""Where a frame lies in its parent: see `viewOfFrame` in layers.js."""

_ISOLATED = (
    *("dom", "layers", "operable", "describe", "states", "text", "scroll", "standins", "outside"),
    *("reveal", "sheets", "tables", "walk", "ids", "snapshot", "act", "selects", "typing"),
    *("settle", "native", "api"),
)
_GONE = ("context", "navigated", "No frame", "Promise was collected", "Could not find")


@cache
def _bundle(folder: str, names: tuple[str, ...]) -> str:
    root = files("awg_env.browser") / "js" / folder
    return "\n".join((root / f"{name}.js").read_text(encoding="utf-8") for name in names)


def page_script(names: tuple[str, ...], extra: str) -> str:
    """What runs in the page's own world before each document, with a task's script last.

    The files share one scope, and leak no name into the page.
    """
    script = _bundle("page", ("channel", "listeners", *names))
    return f'(() => {{"use strict";\n{script}\n{extra}}})();'


class DocumentGone(Exception):
    """The frame navigated or was removed during a call."""


@dataclass(frozen=True)
class Placement:
    """How a frame's coordinates map to the screen's."""

    x: float = 0
    y: float = 0
    scale: float = 1

    def inside(self, view: View) -> "Placement":
        return Placement(*self.point(view["x"], view["y"]), self.scale * view["scale"])

    def point(self, x: float, y: float) -> Point:
        return self.x + x * self.scale, self.y + y * self.scale

    def box(self, x: float, y: float, width: float, height: float) -> Box:
        return *self.point(x, y), width * self.scale, height * self.scale


class Frame:
    """Calls our scripts in one frame's isolated world, in one DevTools round trip."""

    def __init__(self, cdp: CDPSession, frame_id: str, parent: "tuple[Frame, int] | None") -> None:
        self._cdp = cdp
        self.frame_id = frame_id
        self.parent = parent
        """The enclosing frame, and this frame's key there."""
        self.children: dict[int, Frame] = {}
        self._context: int | None = None
        self._name = ""
        self.is_searched = False
        """Whether `open_closed_roots` has seen the whole of the present document."""
        self.was_read = False
        """Whether the present document has been observed."""

    async def call(self, method: str, *args: object, view: View | None = None) -> Any:
        """Call a method of api.js. Its refusals are the agent's mistakes."""
        arguments = json.dumps([method, view, args], separators=(",", ":"))
        answer = json.loads((await self._use_api(f"call(...{arguments})"))["value"])
        if "refusal" in answer:
            raise ActionError(answer["refusal"])
        return answer.get("value")

    async def call_in_place(self, method: str, *args: object) -> tuple[Any, Placement]:
        """Call a method that needs to know where the frame is now, and tell that place too."""
        if self.parent is None:
            return await self.call(method, *args), Placement()
        parent, key = self.parent
        view, outer = await parent.call_in_place("frameView", key)
        return await self.call(method, *args, view=view), outer.inside(view)

    async def settle(self, *args: object) -> Any:
        """Call `settle`. It mostly waits, so a new document is searched meanwhile."""
        searches = [] if self.is_searched or self._context is None else [self.open_closed_roots()]
        # A search fails if the document goes, and the next one is searched in its turn.
        calls = (self.call("settle", *args), *searches)
        result, *_ = await asyncio.gather(*calls, return_exceptions=True)
        if isinstance(result, BaseException):
            raise result
        return result

    async def child(self, key: int) -> "Frame":
        if key not in self.children:
            handle = await self._use_api(f"frameElement({key})")
            if "objectId" not in handle:
                raise DocumentGone
            reference = {"objectId": handle["objectId"]}
            node = (await self._send("DOM.describeNode", reference))["node"]
            await self._send("Runtime.releaseObject", reference)
            if "frameId" not in node:
                raise DocumentGone
            self.children[key] = Frame(self._cdp, node["frameId"], (self, key))
        return self.children[key]

    async def open_closed_roots(self) -> None:
        """Hand our scripts the closed shadow roots that markup made."""
        handle = await self._use_api("parsedDocument()")
        if "objectId" not in handle:
            return
        document, self.is_searched = {"objectId": handle["objectId"]}, True
        # The markup is far cheaper to fetch than the tree, and few pages have such a root.
        markup = await self._send("DOM.getOuterHTML", document | {"includeShadowDOM": True})
        if 'shadowrootmode="closed"' not in markup["outerHTML"]:
            return
        whole = document | {"depth": -1, "pierce": True}
        pending = [(await self._send("DOM.describeNode", whole))["node"]]
        while pending:
            node = pending.pop()
            pending += node.get("children", []) + node.get("shadowRoots", [])
            if node.get("shadowRootType") == "closed":
                await self._hand_over(node["backendNodeId"])

    async def _hand_over(self, root: int) -> None:
        place = {"backendNodeId": root, "executionContextId": self._context}
        handle = (await self._send("DOM.resolveNode", place))["object"]
        function = f"function () {{ {self._name}.addClosedRoot(this) }}"
        call = {"objectId": handle["objectId"], "functionDeclaration": function}
        await self._send("Runtime.callFunctionOn", call)

    async def hand_over_sheet(self, address: str) -> None:
        """A page may not read a style sheet from another origin, but the browser has its text."""
        text = ""
        with suppress(Error):  # It did not load.
            sheet = {"frameId": self.frame_id, "url": address}
            text = (await self._cdp.send("Page.getResourceContent", sheet))["content"]
        await self.call("learnSheet", address, text)

    def family(self) -> "list[Frame]":
        """This frame, and the frames inside it that are in view."""
        return [self, *(frame for child in self.children.values() for frame in child.family())]

    def forget_document(self) -> None:
        self._context = None
        self.is_searched = self.was_read = False
        self.children = {}

    async def _use_api(self, member: str) -> dict[str, Any]:
        if self._context is not None:
            return await self._evaluate(f"{self._name}.{member}", self._context)
        world = {"frameId": self.frame_id, "worldName": WORLD_NAME}
        self._context = (await self._send("Page.createIsolatedWorld", world))["executionContextId"]
        # A new process reuses context numbers, so a stale one must not find the API by accident.
        self._name = f"awg{uuid.uuid4().hex}"
        # The first script never varies, so a process compiles it once for all of its documents.
        api = f'(() => {{"use strict";\n{_bundle("isolated", _ISOLATED)}\nreturn api;}})()'
        scripts = (
            f"void (globalThis.awgApi ??= {api})",
            f"(globalThis.{self._name} = awgApi).{member}",
        )
        _, result = await asyncio.gather(*(self._evaluate(each, self._context) for each in scripts))
        return result

    async def _evaluate(self, expression: str, context: int | None) -> dict[str, Any]:
        reply = await self._send(
            "Runtime.evaluate",
            {"expression": expression, "contextId": context, "awaitPromise": True},
        )
        if failure := reply.get("exceptionDetails"):
            description = failure.get("exception", {}).get("description", failure["text"])
            if description.startswith("ReferenceError: awg"):
                self.forget_document()
                raise DocumentGone
            raise EnvFault(f"The page could not be read: {description[:500]}")
        result: dict[str, Any] = reply["result"]
        return result

    async def _send(self, method: str, parameters: dict[str, Any]) -> dict[str, Any]:
        try:
            return await self._cdp.send(method, parameters)
        except Error as error:
            if "has been closed" in error.message or not any(s in error.message for s in _GONE):
                raise
            self.forget_document()
            raise DocumentGone from error
