"""What the browser tells the agent besides the page: notes on events, and its own dialogs."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Error

from awg_env.browser.runtime import detach
from awg_env.errors import ActionError

_MAX_NOTES = 5
_MAX_NOTE_CHARS = 500


class Events:
    def __init__(self) -> None:
        self.notes: list[str] = []
        """What has happened since they were last taken: dialogs, downloads, tabs."""
        self.problem = ""
        """Why the current action did not lead where it was going."""

    def note(self, text: str) -> None:
        if len(self.notes) < _MAX_NOTES and text not in self.notes:
            self.notes.append(text[:_MAX_NOTE_CHARS])

    def take_notes(self) -> tuple[str, ...]:
        notes, self.notes = self.notes, []
        return tuple(notes)


class Dialogs:
    """Accepts each dialog at once or, while `held` is set, leaves it open for the agent.

    An open dialog stops its page, and with it every call to that page. Such work is left waiting,
    and goes on when the dialog has been answered.
    """

    def __init__(self, context: BrowserContext, events: Events) -> None:
        self.held = False
        self._note = events.note
        self._open: list[Dialog] = []
        self._opened = asyncio.Event()
        self._waiting: list[asyncio.Task[Any]] = []
        context.on("dialog", self._opening)

    @property
    def current(self) -> Dialog | None:
        return self._open[0] if self._open else None

    @property
    def message(self) -> str:
        """What the current dialog says."""
        leaves = self._open[0].type == "beforeunload"
        return "Leave this page? Changes may not be saved." if leaves else self._open[0].message

    async def until_one_opens(self, work: Coroutine[Any, Any, None]) -> None:
        """Do as much of the work as comes before a dialog. While one is open, that is none."""
        if not self.held:
            return await work
        if self._open:
            return work.close()
        task, opening = detach(work), detach(self._opened.wait())
        await asyncio.wait([task, opening], return_when=asyncio.FIRST_COMPLETED)
        opening.cancel()
        return task.result() if task.done() else self._waiting.append(task)

    async def answer(self, accept: bool, text: str | None = None) -> None:
        """Answer the oldest dialog, and let the work that it stopped go on."""
        if not (dialog := self.current):
            raise ActionError("No dialog is open.")
        if text and accept and dialog.type != "prompt":
            raise ActionError("This dialog takes no text. Write answer_dialog(True).")
        del self._open[0]
        if not self._open:
            self._opened.clear()
        with suppress(Error):  # Its page has gone.
            reply = dialog.default_value if text is None else text
            await (dialog.accept(reply) if accept else dialog.dismiss())
        if not self._open and (waiting := self._waiting):
            self._waiting = []
            await self.until_one_opens(_finish(waiting))

    async def release(self) -> None:
        """Decline the dialogs that are open, and hold no more."""
        self.held = False
        while self._open[1:]:
            detach(self._open.pop().dismiss())
        if self._open:
            await self.answer(accept=False)

    def _opening(self, dialog: Dialog) -> None:
        if self.held:
            self._open.append(dialog)
            self._opened.set()
            return
        if dialog.type == "beforeunload":
            self._note("The page warned that changes may not be saved, and was left.")
        else:
            self._note(f'A dialog ({dialog.type}) said "{dialog.message}" and was accepted.')
        detach(dialog.accept(dialog.default_value))


async def _finish(tasks: list[asyncio.Task[Any]]) -> None:
    """Their own step is over, so their errors are dropped. A lasting one will show again."""
    await asyncio.wait(tasks)
