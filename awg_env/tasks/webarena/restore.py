"""Reset hooks: ways to bring a deployment's sites back to their first state."""

import asyncio
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from awg_env.browser.runtime import call_back
from awg_env.errors import ConfigError, EnvFault, require_signature
from awg_env.tasks.sites import Unreachable, base_url, request

HookSetting = str | Sequence[str] | Callable[[dict[str, str]], object]

SERVICE_TIMEOUT = 600.0
# Longer, since a script may recreate GitLab's container and then wait for it to boot.
HOOK_TIMEOUT = 1800.0
_POLL_SECONDS = 2.0
_READY = "Ready for duty!"
_ALREADY_RUNNING = 418


@dataclass(frozen=True)
class ResetHook:
    """A way to restore a deployment. A run records its `kind`, and no more."""

    kind: str
    restore: Callable[[dict[str, str]], Awaitable[None]]
    """Takes URLs by upper-case name, and returns once those sites are pristine and up."""
    url: str = ""
    """That of a reset service."""


async def service_status(url: str) -> str:
    response = await request("GET", f"{url}/status")
    if not response.is_success:
        raise EnvFault(f"{url}/status answered {response.status_code}: {response.text[:200]}")
    return response.text


async def _ask_service(url: str, sites: dict[str, str]) -> None:
    """BrowserGym's reset service restores every site at once."""
    status = (await request("GET", f"{url}/reset")).status_code
    if status not in (200, _ALREADY_RUNNING):
        raise EnvFault(f"The reset service answered {status} at {url}/reset.")
    deadline = time.monotonic() + SERVICE_TIMEOUT
    while time.monotonic() < deadline:
        with suppress(Unreachable):  # Restarting the containers can drop connections.
            if _READY in await service_status(url):
                return
        await asyncio.sleep(_POLL_SECONDS)
    raise EnvFault(f"The reset service at {url} was not ready after {SERVICE_TIMEOUT:g} s.")


async def _run_command(arguments: list[str], sites: dict[str, str]) -> None:
    """Run it without a shell. Its environment says which sites to restore."""
    variables = {f"WA_{name}": url for name, url in sites.items()}
    # A file, not a pipe: a server that the command leaves running would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            process = await asyncio.create_subprocess_exec(
                *arguments,
                env={**os.environ, **variables, "AWG_RESET_SITES": " ".join(sites)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            raise EnvFault(f"Cannot run {arguments[0]}: {error.strerror}") from error
        try:
            status = await asyncio.wait_for(process.wait(), HOOK_TIMEOUT)
        except TimeoutError:
            raise EnvFault(f"The reset command ran for over {HOOK_TIMEOUT:g} s.") from None
        finally:
            if process.returncode is None:
                _kill_tree(process.pid)
                await process.wait()
        if status != 0:
            output.seek(max(0, output.seek(0, os.SEEK_END) - 500))
            tail = output.read().decode(errors="replace").strip()
            raise EnvFault(f"The reset command exited with status {status}: {tail}")


async def _call_function(function: Callable[..., object], sites: dict[str, str]) -> None:
    try:
        await asyncio.wait_for(call_back(function, sites), HOOK_TIMEOUT)
    except Exception as error:
        raise EnvFault(f"The reset hook raised {error!r}") from error


def load_hook(hook: object, what: str) -> ResetHook:
    """The hook that a URL, a command line, a list of arguments or a function stands for."""
    if callable(hook):
        require_signature(hook, what, "sites")
        return ResetHook("function", partial(_call_function, hook))
    if isinstance(hook, str) and hook.strip().lower().startswith(("http://", "https://")):
        url = base_url(hook, what)
        return ResetHook("service", partial(_ask_service, url), url)
    if isinstance(hook, os.PathLike):
        hook = [Path(hook).absolute()]
    try:
        arguments = shlex.split(hook) if isinstance(hook, str) else hook
    except ValueError as error:
        raise ConfigError(f"{what} is not a valid command line: {error}.") from None
    if not isinstance(arguments, list | tuple) or not arguments:
        raise ConfigError(f"{what} must be a reset service's URL, a command or a function.")
    program, *rest = map(str, arguments)
    if {"&&", "||", "|", ";", ">"}.intersection(rest):
        raise ConfigError(f"{what} runs without a shell. Put it in a script, or use sh -c '...'.")
    path = shutil.which(Path(program).expanduser() if program.startswith("~/") else program)
    if path is None:
        raise ConfigError(
            f"{what} names {program!r}, which is not an executable program. "
            "A reset service's URL must start with http:// or https://."
        )
    return ResetHook("command", partial(_run_command, [str(Path(path).absolute()), *rest]))


def _kill_tree(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
