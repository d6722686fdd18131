"""Looking at a session and acting in it, as a person at the screen would."""

import time
from collections import defaultdict
from contextlib import suppress

from playwright.async_api import Error

from awg_env import actions
from awg_env.browser.input import devices
from awg_env.browser.input.fields import Keyboard, Typist, choose_by_key, unless_navigated
from awg_env.browser.native.layer import Layer
from awg_env.browser.reading.capture import Capture, Ids, Target, read_tab
from awg_env.browser.reading.frames import DocumentGone, Frame, Point
from awg_env.browser.session.session import Session
from awg_env.browser.session.tab import MAX_TABS, LoadError, Tab
from awg_env.errors import ActionError, EnvFault
from awg_env.settings import Settings
from awg_env.urls import origin_of, without_credentials

_READ_TRIES = 8
_USE_UPLOAD = "That opens a file chooser. Write upload(element_id, file_name)."
_NO_UPLOADS = "That opens a file chooser, which cannot be used here."
_SCROLLS = (actions.ScrollPage, actions.ScrollAt)


class Controller:
    """Lives for one episode, so that an id never names two controls within it."""

    def __init__(self, session: Session, settings: Settings) -> None:
        self.typed_secret = False
        """Whether the latest action typed into a password field, or was meant to."""
        self._session = session
        self._typing_seconds = settings.step_timeout / 3
        self._by_pixels = settings.action_set == "pixels"
        self._uploads_by_id = settings.action_set == "full"
        self.native = Layer(session, chooses_files=self._by_pixels)
        self._request = {
            "ignored": session.options.ignored,
            "points": session.options.still or self._by_pixels,
            "pictures": settings.ocr,
            "extended": settings.action_set != "paper",
            "full": settings.action_set in ("full", "pixels"),
            "wholePage": settings.scope == "page",
            "links": settings.show_links,
            "sheets": session.sheets,
            "screenshot": settings.screenshot,
            "drawn": settings.screenshot or settings.action_set != "paper",
            "popups": True,
        }
        self._sticky: list[str] = []
        """Modifier keys that were pressed alone, and stay down for the next action."""
        self._capture: Capture | None = None
        self.ids: Ids = defaultdict(dict)
        self.next_number = 0
        self._last: actions.Action | None = None
        self._rests_on_purpose = False
        self._unchecked: Typist | None = None

    async def observe(self) -> Capture:
        for _ in range(_READ_TRIES):
            tab = self._session.tab
            try:
                self._capture = capture = await self._read(tab)
                await self.native.follow(capture)
            except (DocumentGone, Error) as error:
                gone = isinstance(error, DocumentGone)
                if not gone and not await tab.has_closed(error):
                    raise
                await self._session.settle()
            else:
                self.next_number = capture.next_number
                tab.title, self._session.report = capture.title, capture.report
                self._session.sheets.update(capture.sheets)
                for other in self._session.tabs.copy():
                    if other is not tab:
                        await other.refresh_title()
                return capture
        raise EnvFault("The page keeps reloading, and never stays long enough to be read.")

    async def _read(self, tab: Tab) -> Capture:
        pointer = dict(zip("xy", tab.devices.pointer, strict=True))
        request = self._request | {
            "nextNumber": self.next_number,
            "popupIsOpen": self.native.popup is not None,
            "onlyScrolled": isinstance(self._last, _SCROLLS),
            "pointer": pointer if self._rests_on_purpose else None,
        }
        return await read_tab(tab.frame, request, self.ids)

    async def perform(self, action: actions.Action) -> None:
        """Act, and wait for the effects. An `ActionError` is the agent's mistake."""
        dialogs = self._session.dialogs
        # An open dialog stops the page, so the last look must tell.
        target = self._seen().targets.get(getattr(action, "element_id", ""))
        is_password = bool(target and target.node.attrs.get("type") == "password")
        self.typed_secret = is_password and isinstance(action, actions.TypeString)
        if dialogs.current and isinstance(action, actions.Finish | actions.UserInput):
            return
        if dialogs.current and not isinstance(action, actions.AnswerDialog):
            if not (answer := self.native.answer(action)):
                return
            action = answer
        self._session.begin_action(resume=isinstance(action, actions.Wait))
        if isinstance(action, actions.AnswerDialog):
            await dialogs.answer(action.accept, action.text)
        if not dialogs.current:
            await dialogs.until_one_opens(self._perform(action))

    async def _perform(self, action: actions.Action) -> None:
        session, tab = self._session, self._session.tab
        tab.chooser = tab.chooser if self._by_pixels else None
        self._request["popups"] = not session.witnessed  # A person uses the browser's own.
        if not isinstance(action, _SCROLLS):
            self._rests_on_purpose = isinstance(action, actions.Hover | actions.HoverAt)
        held, self._sticky, self._unchecked = self._sticky, [], None
        try:
            if session.witnessed:
                await session.witnessed()
            elif left := await self.native.take(action):
                async with tab.devices.holding(held):
                    await self._dispatch(tab, left)
        except DocumentGone:
            raise ActionError("The page changed before the action could be done.") from None
        except LoadError as error:
            session.events.problem = session.events.problem or str(error)
        except Error as error:
            if not await tab.has_closed(error):
                raise
        finally:
            self._last = action
        await session.settle()
        if self._unchecked:
            await self._read_back(self._unchecked)
        if tab.chooser and not (self._by_pixels and "backendNodeId" in tab.chooser):
            tab.chooser = None
            raise ActionError(_USE_UPLOAD if self._uploads_by_id else _NO_UPLOADS)
        if session.events.problem:
            raise ActionError(session.events.problem)

    async def _dispatch(self, tab: Tab, action: actions.Action) -> None:
        if self._request["wholePage"] and (name := getattr(action, "element_id", "")):
            await self._target(name).frame.call_in_place("reveal", name)
        match action:
            case actions.Go() | actions.JumpTo() if self._session.options.single_page:
                raise ActionError("This task has only this page.")
            case actions.Click(name):
                await self._send(tab, devices.click(await self._approach(tab, name)))
            case actions.DoubleClick(name):
                await self._send(tab, devices.click(await self._approach(tab, name), counts=(1, 2)))
            case actions.RightClick(name):
                await self._send(tab, devices.click(await self._approach(tab, name), "right"))
            case actions.Upload():
                await self._upload(tab, action)
            case actions.ChooseFile(file_name):
                if not tab.chooser:
                    raise ActionError("No file chooser is open. Click what asks for a file first.")
                await self._session.files.answer_chooser(tab, file_name)
            case actions.Wait():
                await self._session.settler.wait()
                self._session.begin_action(resume=True)
            case actions.CloseTab():
                if len(self._session.tabs) == 1:
                    raise ActionError("This is the only tab, so it stays open.")
                await self._session.close_tab(tab)
            case actions.Hover(name):
                await self._send(tab, devices.move(await self._approach(tab, name, False)))
            case actions.TypeString():
                await self._type(tab, action)
            case actions.Select():
                await self._select(tab, action)
            case actions.ScrollPage(direction):
                await self._scroll(tab, self._seen().pane_frame, None, direction)
            case actions.ScrollElement(name, direction):
                await self._scroll(tab, self._target(name).frame, name, direction)
            case actions.Go(direction):
                if not await tab.traverse(1 if direction == "forward" else -1):
                    raise ActionError(f"There is no page to go {direction} to.")
            case actions.JumpTo():
                await self._jump(tab, action)
            case actions.SwitchTab(index):
                tabs = self._session.tabs
                if not 1 <= index <= len(tabs):
                    raise ActionError(f"There is no tab {index}. Tabs run from 1 to {len(tabs)}.")
                self._session.activate(tabs[index - 1])
            case actions.PressKey(key):
                await self._press(tab, key)
            case actions.Drag(name, dx, dy):
                x, y = await self._locate(name, "locate", True)
                await tab.devices.drag((x, y), (x + dx, y + dy), self._session.settle)
                await self._send(tab, [])
            case actions.TypeText(content):
                await self._write(tab, content.replace("\r\n", "\n"))
            case _:
                await self._point(tab, action)

    async def _point(self, tab: Tab, action: actions.Action) -> None:
        match action:
            case actions.ClickAt(x, y):
                count = 3 if self._last == actions.DoubleClickAt(x, y) else 1
                await self._send(tab, devices.click(self._on_screen(x, y), counts=[count]))
            case actions.DoubleClickAt(x, y):
                await self._send(tab, devices.click(self._on_screen(x, y), counts=(1, 2)))
            case actions.RightClickAt(x, y):
                await self._send(tab, devices.click(self._on_screen(x, y), "right"))
            case actions.HoverAt(x, y):
                await self._send(tab, devices.move(self._on_screen(x, y)))
            case actions.DragTo(x, y, to_x, to_y):
                start, end = self._on_screen(x, y), self._on_screen(to_x, to_y)
                await tab.devices.drag(start, end, self._session.settle)
                await self._send(tab, [])
            case actions.ScrollAt(x, y, dx, dy):
                point = self._on_screen(x, y)
                await tab.devices.send(devices.move(point) + devices.wheel(point, dx, dy))
                await unless_navigated(tab.frame, "wheelTurned")
                await self._send(tab, [])

    def _on_screen(self, x: float, y: float) -> Point:
        width, height = self._session.options.viewport
        if not (0 <= x < width and 0 <= y < height):
            raise ActionError(f"That point is off the screen, which is {width}x{height}.")
        return x, y

    async def _press(self, tab: Tab, key: str) -> None:
        names = devices.combination(key)
        if self._by_pixels and names[-1] in devices.MODIFIERS:
            self._sticky = names
            self._session.events.note(f"{'+'.join(names)} stays down for the next action.")
            return
        await self._session.offer_clipboard()
        if len(key.strip().lower().removeprefix("shift+")) == 1:
            asked = [await each.call("takesSecret", None) for each in tab.frame.family()]
            self.typed_secret = any(asked)
        await tab.devices.press(key)
        await self._send(tab, [])

    async def _write(self, tab: Tab, text: str) -> None:
        deadline = time.monotonic() + self._typing_seconds
        keyboard = Keyboard(tab.devices, self._session.settle, tab.frame, deadline)
        try:
            await keyboard.write(text)
        finally:
            self.typed_secret = keyboard.masked
        await self._send(tab, [])

    async def _send(self, tab: Tab, events: list[devices.Event]) -> None:
        if self._session.options.still:
            # The browser would refresh what is hovered at its next frame, before or after we look.
            moves = [event for event in events if event[1].get("type") == "mouseMoved"]
            events = events + (moves[-1:] or devices.move(tab.devices.pointer))
        await tab.devices.send(events)

    def _seen(self) -> Capture:
        if self._capture is None:
            raise RuntimeError("Observe before acting.")
        return self._capture

    def _target(self, name: str) -> Target:
        if not (target := self._seen().targets.get(name)):
            raise ActionError(f"There is no element {name} in view. Use an id from the page.")
        return target

    async def _locate(self, name: str, method: str, argument: object) -> Point:
        point, place = await self._target(name).frame.call_in_place(method, name, argument)
        if "note" in point:
            self._session.events.note(point.pop("note"))
        return place.point(**point)

    async def _approach(self, tab: Tab, name: str, to_operate: bool = True) -> Point:
        """On a real site the pointer's move can shift the target, by closing a menu above it."""
        if point := self._target(name).point:
            return point
        point = await self._locate(name, "locate", to_operate)
        if not self._session.options.still:
            await tab.devices.send(devices.move(point))
            # What appears over the target on hover, such as a tile's overlay, is meant to be hit.
            with suppress(ActionError):
                point = await self._locate(name, "locate", to_operate)
        return point

    async def _type(self, tab: Tab, action: actions.TypeString) -> None:
        name, text = action.element_id, action.content.replace("\r\n", "\n")
        frame = self._target(name).frame
        deadline = time.monotonic() + self._typing_seconds
        typist = Typist(tab.devices, self._session.settle, frame, name, text, deadline)
        try:
            if not await typist.enter(action.press_enter):
                return  # The text has led to another page, which must not get the Enter.
        except ActionError:
            typist.masked |= bool(await unless_navigated(frame, "takesSecret", name))
            raise
        finally:
            self.typed_secret |= typist.masked
        if action.press_enter:
            await self._read_back(typist)  # Enter may send the text and empty the field.
        else:
            self._unchecked = typist
        await self._send(tab, devices.press("Enter") if action.press_enter else [])

    async def _read_back(self, typist: Typist) -> None:
        """Typing may have led to another page, or closed the tab. Then there is nothing to say."""
        with suppress(DocumentGone, ActionError, Error):
            if note := await typist.mismatch():
                self._session.events.note(note)

    async def _upload(self, tab: Tab, action: actions.Upload) -> None:
        name, file = action.element_id, self._session.files.find(action.file_name)
        await self._send(tab, devices.click(await self._approach(tab, name)))
        await self._session.settle()
        if not tab.chooser or "backendNodeId" not in tab.chooser:
            raise ActionError(f"Element {name} was clicked, but asked for no file.")
        await self._session.files.answer_chooser(tab, file.name)

    async def _select(self, tab: Tab, action: actions.Select) -> None:
        name, frame = action.element_id, self._target(action.element_id).frame
        plan, _ = await frame.call_in_place("beginSelecting", name, action.option)
        for index in plan.get("toggle", ()):
            point = await self._locate(name, "locateOption", index)
            await self._send(tab, devices.click(point, toggling=True))
        if plan.get("note"):
            self._session.events.note(plan["note"])
        if "key" in plan:
            await choose_by_key(tab.devices, frame, plan["key"])
            await self._send(tab, [])

    async def _scroll(self, tab: Tab, frame: Frame, name: str | None, direction: str) -> None:
        plan, place = await frame.call_in_place("planScroll", name, direction)
        if plan["point"]:
            turn = devices.wheel(place.point(**plan["point"]), *plan["delta"])
            await tab.devices.send(turn)
            # One at a time, since the browser merges turns that arrive together.
            more = plan.get("handled") and await unless_navigated(frame, "turnsLeft")
            for _ in range(more or 0):
                await tab.devices.send(turn)
        await unless_navigated(frame, "finishScroll", bool(plan["point"]))
        await self._send(tab, [])

    async def _jump(self, tab: Tab, action: actions.JumpTo) -> None:
        url = action.url.strip()
        if origin_of(url) is None:
            raise ActionError("jump_to takes a whole address that starts with http:// or https://.")
        if not self._session.guard.admits(url):
            raise ActionError(f"{without_credentials(url)[:200]} is outside the allowed sites.")
        if action.new_tab:
            if len(self._session.tabs) >= MAX_TABS:
                raise ActionError(f"No more than {MAX_TABS} tabs can be open.")
            tab = await self._session.new_tab()
        await tab.navigate(url)
