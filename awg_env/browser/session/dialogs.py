"""The browser's own dialogs: alert, confirm, prompt, and the warning on leaving a page."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Dialog, Error

from awg_env.browser.runtime import detach
from awg_env.errors import ActionError


class Dialogs:
    """Accepts each dialog at once or, while `held` is set, leaves it open for the agent.

    An open dialog stops its page, and with it every call to that page. Such work is left waiting,
    and goes on when the dialog has been answered.
    """

    def __init__(self, context: BrowserContext, note: Callable[[str], None]) -> None:
        self.held = False
        self._note = note
        self._open: list[Dialog] = []
        self._opened = asyncio.Event()
        self._waiting: list[asyncio.Task[Any]] = []
        context.on("dialog", self._opening)

    @property
    def current(self) -> Dialog | None:
        return self._open[0] if self._open else None

    async def until_one_opens(self, work: Coroutine[Any, Any, None]) -> None:
        """Do the work, or as much of it as comes before a dialog."""
        if not self.held:
            return await work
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
        if waiting := self._waiting:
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
