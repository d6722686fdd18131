"""The `awg` command."""

import errno
import importlib
import os
import sys
from pathlib import Path
from typing import NoReturn

import typer

from awg_agents.policies.loading import search_folder
from awg_agents.support.terminal import say
from awg_env.errors import AwgError

__all__ = ["main"]

_COMMAND_MODULES = (
    *("run", "eval", "serve", "replay", "view", "leaderboard"),
    *("data", "record", "train", "convert", "webarena", "doctor"),
)
_FILE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)


def build_app() -> typer.Typer:
    """The command and all its subcommands."""
    app = typer.Typer(
        help="Run, evaluate and train web agents.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    # So that a suite, a policy or a judge in the working directory loads for every command.
    app.callback()(lambda: search_folder(Path.cwd()))
    for name in _COMMAND_MODULES:
        importlib.import_module(f"{__name__}.{name}").register(app)
    return app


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
