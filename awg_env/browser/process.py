"""The Chromium that a process's environments share: started on demand, replaced when it dies."""

import asyncio
import atexit
import os
import re
import shutil
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from playwright.async_api import Browser, CDPSession, Error, Playwright, async_playwright

from awg_env.browser.runtime import detach, run
from awg_env.browser.session.gate import Gate
from awg_env.errors import ConfigError, EnvFault, MissingDependencyError, first_line

_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome-stable", "google-chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_LAUNCH_SECONDS = 60
_CLOSE_SECONDS = 5

# Every frame of a tab stays in one process, where one DevTools session reaches them all.
_FLAGS = (
    "--disable-site-isolation-trials",
    "--disable-features=IsolateOrigins,IsolateSandboxedIframes,OriginKeyedProcessesByDefault",
    "--disable-features=RenderDocument,SpareRendererForSitePerProcess,Translate",
    "--disable-smooth-scrolling",
    # For equal pixels: animated images stay at their first frame, other animations can be held
    # still by a script, and tiles are drawn whole.
    "--blink-settings=imageAnimationPolicy=2",
    "--disable-threaded-animation",
    "--disable-partial-raster",
)
_V8_FLAGS = (
    # Pages live too briefly to repay optimising any but their hottest code.
    "--no-maglev --invocation-count-for-turbofan=30000 "
    # Left to itself, V8 lets a busy tab gather well over 100 MB of garbage.
    "--initial-old-space-size=8 --max-semi-space-size=4"
)
# Without a GPU, Chromium's own software compositor is far cheaper than an emulated one.
_HEADLESS_FLAGS: tuple[str, ...] = ("--disable-gpu-compositing", f"--js-flags={_V8_FLAGS}")
if sys.platform == "linux":
    # Two processes fewer to pass each frame and request through.
    _HEADLESS_FLAGS += ("--in-process-gpu", "--enable-features=NetworkServiceInProcess2")

_playwrights_flags: list[str] = []


def find_browser(playwrights: str, headed: bool) -> str:
    """The one that AWG_BROWSER names, else Playwright's own, else one on the system.

    `playwrights` is where Playwright keeps its full Chromium, if that is installed.
    """
    if name := os.environ.get("AWG_BROWSER", "").strip():
        if path := shutil.which(str(Path(name).expanduser())):
            return path
        raise ConfigError(
            f"AWG_BROWSER is {name!r}, which is not a program. "
            "Set it to the path of a Chromium, or unset it."
        )
    # The headless shell needs a third of the memory.
    if headed:
        candidates = [playwrights, *_FULL_BROWSERS]
    else:
        candidates = [*_shells_beside(playwrights), playwrights, *_HEADLESS_SHELLS, *_FULL_BROWSERS]
    if path := next(filter(None, map(shutil.which, candidates)), None):
        return path
    package = "chromium" if headed else "chromium-headless-shell"
    raise MissingDependencyError(
        "No Chromium was found. Run `python -m playwright install chromium`, "
        f"or `apt-get install {package}`, or set AWG_BROWSER to the path of one."
    )


def _shells_beside(full: str) -> Iterator[str]:
    """Playwright does not say where its headless shell is: in a folder beside Chromium's."""
    for home in Path(full).parents:
        if re.fullmatch(r"chromium-\d+", home.name):
            beside = home.with_name(home.name.replace("chromium", "chromium_headless_shell"))
            names = ("chrome-headless-shell", "headless_shell")
            yield from (str(path) for path in beside.glob("*/*") if path.stem in names)


async def launch(driver: Playwright, executable: str, headed: bool = False) -> Browser:
    """Start Chromium with our flags."""
    start = partial(
        driver.chromium.launch,
        executable_path=executable,
        headless=not headed,
        timeout=_LAUNCH_SECONDS * 1000,
        handle_sigint=False,  # Ctrl-C is Python's to handle. The browser goes when its pipe closes.
    )
    # Of two lists of features Chromium reads only the last, so ours must repeat Playwright's.
    # Those change with its version, and only a browser that it has started can tell them.
    if not _playwrights_flags:
        async with await start(args=["--enable-automation"]) as plain:
            cdp = await plain.new_browser_cdp_session()
            _playwrights_flags[:] = (await cdp.send("Browser.getBrowserCommandLine"))["arguments"]
    flags = [*_FLAGS, *(() if headed else _HEADLESS_FLAGS)]
    for switch in ("--disable-features=", "--enable-features=", "--blink-settings="):
        lists = (f.removeprefix(switch) for f in _playwrights_flags + flags if f.startswith(switch))
        flags.append(switch + ",".join(lists))
    return await start(args=flags)


class Host:
    """One running browser, with its own Playwright driver."""

    def __init__(
        self, driver: Playwright, browser: Browser, cdp: CDPSession, pid: int, executable: str
    ) -> None:
        self._driver, self._cdp, self._pid = driver, cdp, pid
        self.browser, self.executable = browser, executable
        self.gate = Gate(cdp)
        self._closing: asyncio.Task[None] | None = None

    @property
    def alive(self) -> bool:
        return self._closing is None and self.browser.is_connected()

    async def close_if_unresponsive(self) -> None:
        """A frozen browser or a dead driver sends no event, so it has to be asked."""
        question = detach(self._cdp.send("Browser.getVersion"))
        await asyncio.wait([question], timeout=_CLOSE_SECONDS)
        if not question.done() or question.exception():
            await self.close()

    async def close(self) -> None:
        self._closing = self._closing or detach(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        done, _ = await asyncio.wait([detach(self.browser.close())], timeout=_CLOSE_SECONDS)
        if not done or self.browser.is_connected():
            with suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        await asyncio.wait([detach(self._driver.stop())], timeout=_CLOSE_SECONDS)


async def _start_host(headed: bool) -> Host:
    driver = await async_playwright().start()
    try:
        executable = find_browser(driver.chromium.executable_path, headed)
        browser = await launch(driver, executable, headed)
        cdp = await browser.new_browser_cdp_session()
        processes = (await cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
        pid = next(process["id"] for process in processes if process["type"] == "browser")
    except BaseException as error:
        await asyncio.wait([detach(driver.stop())], timeout=_CLOSE_SECONDS)
        if not isinstance(error, Error):
            raise
        advice = "A headed browser needs a display." if headed else "Run `awg doctor`."
        raise EnvFault(f"Chromium did not start: {first_line(error)} {advice}") from error
    return Host(driver, browser, cdp, pid, executable)


class Lease:
    """Keeps this process's browsers running. They stop when the last lease is released."""

    def __init__(self) -> None:
        _pools[os.getpid()].leases.add(self)

    async def host(self, headed: bool) -> Host:
        pool = _pools[os.getpid()]
        async with pool.lock:
            if headed in pool.hosts and not pool.hosts[headed].alive:
                await pool.hosts.pop(headed).close()
            if headed not in pool.hosts:
                pool.hosts[headed] = await _start_host(headed)
            return pool.hosts[headed]

    async def release(self) -> None:
        pool = _pools[os.getpid()]
        pool.leases.discard(self)
        if not pool.leases:
            await pool.close()


class _Pool:
    def __init__(self) -> None:
        self.hosts: dict[bool, Host] = {}
        """By whether it is headed."""
        self.leases: set[Lease] = set()
        self.lock = asyncio.Lock()

    async def close(self) -> None:
        async with self.lock:
            while self.hosts:
                await self.hosts.popitem()[1].close()


_pools: defaultdict[int, _Pool] = defaultdict(_Pool)
"""By process, so that a forked child leaves its parent's browser alone."""


async def describe_browser() -> tuple[str, str]:
    """Start the browser that environments would use, and return its path and version."""
    lease = Lease()
    try:
        host = await lease.host(headed=False)
        return host.executable, host.browser.version
    finally:
        await lease.release()


@atexit.register
def _close_at_exit() -> None:
    if (pool := _pools[os.getpid()]).hosts:
        run(pool.close())
