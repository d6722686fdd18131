"""A leaderboard as Markdown, CSV or one HTML page, in which others' text stays text."""

import base64
import csv
import hashlib
import io
import re
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape
from markupsafe import Markup

from awg_agents.report.standings import Board, Leaderboard, Section
from awg_agents.report.statistics import Paired, Rate
from awg_agents.support.storage import brief

_COLUMNS = (
    *("version", "kind", "suite", "protocol", "rank", "run", "policy", "task", "group"),
    *("rate", "low", "high", "n", "successes", "unscored", "against", "p_value", "source"),
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# An underscore inside a word is plain text already.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def to_markdown(leaderboard: Leaderboard) -> str:
    """The leaderboard's tables, in Markdown."""
    return template("leaderboard.md").render(leaderboard=leaderboard)


def to_html(leaderboard: Leaderboard) -> str:
    """The leaderboard as one page that loads nothing."""
    return template("leaderboard.html").render(leaderboard=leaderboard, **assets("leaderboard"))


def to_csv(leaderboard: Leaderboard) -> str:
    """One long table. A row without a task or a group is a run's total."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for section in leaderboard.sections:
        for row in _section_rows(section):
            cells = {"version": 1, "suite": section.suite, **row}
            writer.writerow({column: _cell(value) for column, value in cells.items()})
    return text.getvalue()


def _section_rows(section: Section) -> Iterator[dict[str, Any]]:
    for board in section.boards:
        yield from ({"protocol": board.protocol_id, **row} for row in _board_rows(board))
    if published := section.published:
        for model, scores in published.percentages.items():
            for column, score in zip(published.columns, scores, strict=True):
                row = {"policy": model, "task": column, "rate": score / 100}
                yield {"kind": "published", **row, "source": published.source}


def _board_rows(board: Board) -> Iterator[dict[str, Any]]:
    for entry in board.entries:
        kind = "scripted" if entry.scripted else "measured"
        run = {"kind": kind, "run": entry.name, "policy": entry.policy}
        yield {**run, "rank": board.rank(entry), **_rate(entry.total)}
        yield from ({**run, "group": name, **_rate(r)} for name, r in entry.per_group.items())
        yield from ({**run, "task": name, **_rate(r)} for name, r in entry.per_task.items())
    if pair := board.comparison:
        runs = {"kind": "difference", "run": pair.first.name, "against": pair.second.name}
        runs["source"] = pair.caveat.strip()
        yield {**runs, **_difference(pair.total)}
        yield from ({**runs, "task": name, **_difference(p)} for name, p in pair.per_task.items())


def _rate(rate: Rate) -> dict[str, Any]:
    low, high = rate.interval
    counts = {"n": rate.trials, "successes": rate.successes, "unscored": rate.unscored}
    return {"rate": rate.value, "low": low, "high": high, **counts}


def _difference(paired: Paired) -> dict[str, Any]:
    low, high = paired.interval
    counts = {"n": paired.pairs, "unscored": paired.left_out, "p_value": paired.p_value}
    return {"rate": paired.difference, "low": low, "high": high, **counts}


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet would run this as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def printable(text: object) -> str:
    """One line that can be encoded, and cannot steer a terminal."""
    return _UNPRINTABLE.sub(" ", str(text))


def _markdown_text(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _finalize(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def template(name: str) -> Template:
    """Every value is escaped for the template's own language, HTML or Markdown."""
    environment = Environment(
        loader=PackageLoader(__package__, "pages"),
        autoescape=select_autoescape(["html"]),
        finalize=_markdown_text if name.endswith(".md") else _finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        brief=brief,
        figure=lambda value: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}",
        percent=lambda rate: f"{100 * rate:.1f}",
        points=lambda gap: f"{100 * gap:+.1f}",
        p_value=lambda p: "below 0.001" if p < 0.001 else f"{p:.3f}",
    )
    return environment.get_template(name)


def assets(page: str, *, script: bool = False) -> dict[str, Any]:
    """A page's style and script, and a policy under which nothing else can load or run."""
    folder = resources.files(__package__) / "pages"
    style = "".join((folder / name).read_text("utf-8") for name in ("base.css", f"{page}.css"))
    code = (folder / f"{page}.js").read_text("utf-8") if script else ""
    policy = "default-src 'none'; base-uri 'none'; img-src data:; style-src 'unsafe-inline'"
    if code:
        digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
        policy += f"; script-src 'sha256-{digest}'"
    return {"style": Markup(style), "script": Markup(code), "content_policy": policy}
