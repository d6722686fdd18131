"""Turns what a person does in a session into actions, each taken after the page was observed.

Clicks and scrolling are held back by `js/recorder.js` and then performed by the environment, so
they replay as they were recorded. Typing, choosing from a list and the browser's own buttons cannot
be held back: they become steps after the fact, without being done again.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any, Protocol

from playwright.async_api import Error

from awg_env import actions
from awg_env.browser.input import devices
from awg_env.browser.reading.frames import WORLD_NAME
from awg_env.browser.session.session import Session
from awg_env.browser.session.tab import Tab
from awg_env.errors import ActionError, EnvFault
from awg_env.urls import origin_of, without_credentials

Report = dict[str, Any]

_SCRIPT = files("awg_env.browser") / "js" / "recorder.js"
_BINDING = "awgReport"
_FROM_THE_ADDRESS_BAR = ("typed", "address_bar", "auto_bookmark", "generated", "keyword")
_LOOK_AROUND_SECONDS = 0.2
_CALL_SECONDS = 5


class Stage(Protocol):
    """The episode that is being recorded."""

    secret_request: str
    """What to ask of the user in place of a password that was typed."""

    @property
    def elements(self) -> Mapping[str, Mapping[str, Any]]:
        """Those of the latest observation, as in `info`."""

    async def step(self, action: actions.Action) -> None:
        """Record an action after the kept observation, and perform it."""

    async def look(self) -> None:
        """Observe again, which updates `elements`."""

    def keep(self) -> None:
        """Take the latest observation as the one before the next step."""

    def miss(self, message: str) -> None:
        """Tell the person of input that no action can express."""


@dataclass(frozen=True)
class _Field:
    """The field that the person is in. `text` is None until they type, and for a secret."""

    id: str
    edited: bool = False
    text: str | None = None


class Recorder:
    """Call `attach` before the first page loads, then `run`. All on the core's loop."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._reports: asyncio.Queue[tuple[Tab, int, Report]] = asyncio.Queue()
        self._frames: dict[Tab, dict[int, int]] = {}
        """For each tab's frames, the number of the last held input that was dealt with."""
        self._histories: dict[Tab, Report] = {}
        self._field: _Field | None = None
        self._stage: Stage
        self._stopping = False

    async def attach(self) -> None:
        """Listen in every tab that is not yet listened to."""
        for tab in [tab for tab in self._session.tabs if tab not in self._frames]:
            self._frames[tab] = {}
            tab.cdp.on("Runtime.bindingCalled", partial(self._receive, tab))
            tab.cdp.on("Runtime.executionContextCreated", partial(self._note_frame, tab))
            script = {"source": _SCRIPT.read_text("utf-8"), "worldName": WORLD_NAME}
            with suppress(Error):  # The tab has closed.
                # A scrollbar cannot be held back, and an agent's pages are laid out without one.
                await tab.cdp.send("Emulation.setScrollbarsHidden", {"hidden": True})
                await tab.cdp.send("Runtime.enable")
                binding = {"name": _BINDING, "executionContextName": WORLD_NAME}
                await tab.cdp.send("Runtime.addBinding", binding)
                script_now = script | {"runImmediately": True}
                await tab.cdp.send("Page.addScriptToEvaluateOnNewDocument", script_now)

    def stop(self) -> None:
        """Make `run` return, once it has recorded all that the person did."""
        self._stopping = True

    async def run(self, stage: Stage) -> None:
        self._stage = stage
        await self._note_histories()
        while not (self._stopping and self._reports.empty()):
            try:
                tab, frame, report = await asyncio.wait_for(
                    self._reports.get(), _LOOK_AROUND_SECONDS
                )
            except TimeoutError:
                await self._follow_navigation()
                await self._resume()
                continue
            if "number" in report:
                self._frames[tab][frame] = report["number"]
            await self._follow_navigation()
            if tab in self._session.tabs:
                await self._handle(tab, frame, report)
            await self._resume()
        await self._follow_navigation()
        await self._leave_field()

    # From the page

    def _note_frame(self, tab: Tab, event: Report) -> None:
        if event["context"]["name"] == WORLD_NAME:
            self._frames[tab][event["context"]["id"]] = 0

    def _receive(self, tab: Tab, event: Report) -> None:
        if event["name"] != _BINDING:
            return
        report = json.loads(event["payload"])
        if report["type"] == "present" and self._session.tabs and tab is self._session.tab:
            return
        if report["type"] != "edit":
            self._reports.put_nowait((tab, event["executionContextId"], report))
        elif report["ids"]:
            # Not queued: the keys that were held back are typed ahead of what follows them.
            left, self._field = self._field, _Field(report["ids"][0], True, report["text"])
            if left and left.edited and left.id != self._field.id:
                self._reports.put_nowait((tab, 0, {"type": "moved", "field": left}))

    async def _handle(self, tab: Tab, frame: int, report: Report) -> None:
        if tab not in self._histories:
            return  # A blank tab, which no action has opened yet.
        await self._switch_to(tab)
        match report["type"]:
            case "press":
                await self._press(tab, frame, report)
            case "key":
                await self._key(tab, report["key"])
            case "moved":
                await self._record_field(report["field"])
            case "choice":
                await self._leave_field()
                if name := self._shown(report["ids"]):
                    await self._witness(actions.Select(name, " ".join(report["option"].split())))
            case "scroll":
                await self._leave_field()
                if name := self._shown(report["over"]):
                    await self._perform(actions.Hover(name))  # An agent scrolls the pane it is on.
                await self._perform(actions.ScrollPage(report["direction"]))

    async def _switch_to(self, tab: Tab) -> None:
        if tab is not self._session.tab and self._session.tab not in self._histories:
            await self._session.tab.page.close()  # Left blank, it would shift the tabs' numbers.
            self._session.events.notes.clear()
        if tab is not self._session.tab:
            await self._leave_field()
            await self._perform(actions.SwitchTab(self._session.tabs.index(tab) + 1))

    def _shown(self, ids: list[str]) -> str | None:
        return next((name for name in ids if name in self._stage.elements), None)

    async def _press(self, tab: Tab, frame: int, report: Report) -> None:
        await self._leave_field()
        known = set(self._stage.elements)
        await self._stage.look()
        name = self._shown(await self._call(tab, frame, f"pressed({report['number']})") or [])
        opener = next((other for other in report["over"] if other in known), None)
        if name and name not in known and opener:
            await self._witness(actions.Hover(opener))
        self._stage.keep()
        if url := report.get("url"):
            await self._perform(actions.JumpTo(url, True))
        elif name is None:
            self._stage.miss("That click is not recorded: an agent sees nothing to operate there.")
        elif report.get("field") or report.get("list"):
            # Typing and choosing include the click, so this one is a step only if neither follows.
            x, y, width, height = self._stage.elements[name]["box"]
            await self._admit(press=True)
            await tab.devices.send(devices.click((x + width / 2, y + height / 2)))
            await self._admit()
            self._field = _Field(name) if report["field"] else None
        else:
            option = report.get("option")
            await self._admit(press=True)
            await self._perform(actions.Select(name, option) if option else actions.Click(name))

    async def _key(self, tab: Tab, key: str) -> None:
        if key == "Enter" and self._field:
            field, self._field = self._field, None
            return await self._record_field(field, partial(self._send_key, tab, key, True))
        if key in ("Tab", "Shift+Tab"):
            await self._leave_field()
        return await self._send_key(tab, key)

    async def _send_key(self, tab: Tab, key: str, submits: bool = False) -> None:
        await self._admit(key=key, clicks=submits)
        with suppress(ActionError):  # A key such as Caps Lock, which types nothing.
            await (
                tab.devices.send(devices.keystrokes(key))
                if len(key) == 1
                else tab.devices.press(key)
            )
        await self._admit()

    async def _leave_field(self) -> None:
        field, self._field = self._field, None
        if field:
            await self._record_field(field)

    async def _record_field(
        self, field: _Field, enter: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        action: actions.Action = actions.Click(field.id)
        if field.text is not None:
            action = actions.TypeString(field.id, field.text, enter is not None)
        elif field.edited:
            action = actions.UserInput(self._stage.secret_request)
        await self._witness(action, enter)

    # From the browser's own buttons

    async def _follow_navigation(self) -> None:
        """Record what was done with the address bar and the history buttons since the last step."""
        if not (self._session.tabs and self._session.usable):
            raise EnvFault("The browser was closed.")
        await self.attach()
        for tab in list(self._session.tabs):
            now, before = await self._history_of(tab), self._histories.get(tab)
            if now and (moves := _moves(before, now)):
                self._field = None  # Its page is gone, and what was typed there had no effect.
                if before:
                    await self._switch_to(tab)
                for move in moves:
                    await self._witness(move)

    async def _history_of(self, tab: Tab) -> Report | None:
        with suppress(Error):  # The tab is closing, or between two documents.
            history: Report = await tab.cdp.send("Page.getNavigationHistory")
            return history
        return None

    async def _note_histories(self) -> None:
        for tab in list(self._session.tabs):
            history = await self._history_of(tab)
            if history and origin_of(history["entries"][history["currentIndex"]]["url"]):
                self._histories[tab] = history

    # To the episode and the page

    async def _perform(self, action: actions.Action) -> None:
        await self._tell_frames(lambda _: "pause()")
        await self._stage.step(action)
        await self.attach()
        await self._admit()
        await self._note_histories()

    async def _witness(
        self, action: actions.Action, remainder: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        """Record an action that has already happened, all but its `remainder`."""
        self._session.witnessed = remainder or partial(asyncio.sleep, 0)
        try:
            await self._perform(action)
        finally:
            self._session.witnessed = None

    async def _admit(self, **input: object) -> None:
        await self._tell_frames(lambda _: f"admit({json.dumps(input)})")

    async def _resume(self) -> None:
        if self._reports.empty():
            await self._tell_frames(lambda handled: f"resume({handled})")

    async def _tell_frames(self, call: Callable[[int], str]) -> None:
        calls = [
            self._call(tab, frame, call(handled))
            for tab in self._session.tabs
            for frame, handled in self._frames.get(tab, {}).items()
        ]
        await asyncio.gather(*calls)

    async def _call(self, tab: Tab, frame: int, call: str) -> Any:
        request = {"expression": f"globalThis.awgRecorder?.{call}", "returnByValue": True}
        try:
            asking = tab.cdp.send("Runtime.evaluate", request | {"contextId": frame})
            reply = await asyncio.wait_for(asyncio.shield(asking), _CALL_SECONDS)
        except Error:
            self._frames[tab].pop(frame, None)
            return None
        except TimeoutError:
            return None
        return reply["result"].get("value")


def _moves(before: Report | None, now: Report) -> list[actions.Action]:
    """The actions that lead from one state of a tab's history to another, if a person made them."""
    entry = now["entries"][now["currentIndex"]]
    earlier = [old["id"] for old in before["entries"]] if before else []
    if before and entry["id"] in earlier:
        distance = earlier.index(entry["id"]) - before["currentIndex"]
        return [actions.Go("forward" if distance > 0 else "backward")] * abs(distance)
    typed = entry["transitionType"] in _FROM_THE_ADDRESS_BAR
    if typed and origin_of(entry["url"]):
        return [actions.JumpTo(without_credentials(entry["url"]), before is None)]
    return []
