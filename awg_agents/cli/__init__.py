"""The `awg` command."""

import errno
import importlib
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from awg_agents.support.terminal import say
from awg_env.errors import AwgError
from awg_env.names import search_folder

__all__ = ["main"]

_COMMANDS = (
    *("run", "eval", "serve", "mcp", "replay", "export", "view", "leaderboard"),
    *("mine", "data", "record", "train", "convert", "webarena", "doctor"),
)
_MODULES = dict.fromkeys(("replay", "export", "view", "leaderboard"), "runs")
_MODULES |= {"record": "data", "mcp": "serve"}
"""The module of each command that has none of its own name."""
_FILE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


class _Commands(TyperGroup):
    """Imports a command's module only when it is asked for, since some load the browser."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a mistyped name all are loaded, so that the nearest is offered.
        for name in {cmd_name} & {*_COMMANDS} or _COMMANDS:
            if name not in self.commands:
                app = typer.Typer(rich_markup_mode=None, callback=lambda: None)
                importlib.import_module(f"{__name__}.{_MODULES.get(name, name)}").register(app)
                self.commands.update(typer.main.get_group(app).commands)
        return self.commands.get(cmd_name)


def build_app() -> typer.Typer:
    """The command and all its subcommands."""
    return typer.Typer(
        cls=_Commands,
        # So that a suite, a policy or a judge in the working directory loads for every command.
        callback=lambda: search_folder(Path.cwd()),
        help="Run, evaluate and train web agents.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def main() -> None:
    """An error that the user can fix is one message and exit status 2, with no traceback."""
    try:
        try:
            build_app()(prog_name="awg")
        finally:
            sys.stdout.flush()  # At exit, a failure to write it could no longer be reported.
    except AwgError as error:
        _fail(str(error))
    except OSError as error:
        if error.errno not in (*_FILE_ERRORS, errno.EPIPE):
            raise
        # Python would otherwise try once more to write what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # The reader, such as `head`, has seen enough.
            sys.exit(1)
        place = f": {error.filename}" if error.filename else ""
        _fail(f"{error.strerror}{place}. Mend that, and repeat the command.")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}", style="red", stderr=True)
    sys.exit(2)
