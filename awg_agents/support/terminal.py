"""Lines, tables and progress bars on the terminal."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

_LOG_SECONDS = 30.0
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    """A console that takes no text for markup, since pages and models write some of it."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, *, style: str | None = None, stderr: bool = False) -> None:
    """Print a line. Control characters in it cannot reach the terminal."""
    console(stderr=stderr).print(_CONTROL.sub("\ufffd", text), style=style)


def warn(text: str) -> None:
    say(text, style="yellow", stderr=True)


def print_table(
    headings: Sequence[str], *sections: Iterable[Sequence[str]], texts: int = 1
) -> None:
    """Sections of rows, whose first `texts` columns are text and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, overflow="fold", justify="left" if number < texts else "right")
    for rows in sections:
        for row in rows:
            table.add_row(*(_CONTROL.sub("\ufffd", cell) for cell in row))
        table.add_section()
    console().print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Gives a function of (done, total, note). Without a terminal it prints a line now and then."""
    screen = console(stderr=True)
    bar = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TimeRemainingColumn(),
        rich.progress.TextColumn("{task.fields[note]}", markup=False),
        console=screen,
        refresh_per_second=4,
        redirect_stdout=False,
        disable=not screen.is_terminal,
    )
    row = bar.add_task(title, total=None, note="")
    logged_at = time.monotonic()

    def update(done: int, total: int | None, note: str = "") -> None:
        nonlocal logged_at
        bar.update(row, completed=done, total=total, note=note)
        if bar.disable and (done == total or time.monotonic() - logged_at > _LOG_SECONDS):
            logged_at = time.monotonic()
            say(f"{title} {done}/{total or '?'} {note}".rstrip(), stderr=True)

    with bar:
        yield update


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar for work that is only counted. Gives a function that adds to the count."""
    done = 0

    def advance(steps: int = 1) -> None:
        nonlocal done
        done += steps
        update(done, total)

    with progress_bar(title) as update:
        yield advance
