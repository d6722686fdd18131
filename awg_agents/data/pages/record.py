"""The record of one screenful of a visited page, from which examples are written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from awg_agents.data.example import (
    Language,
    Location,
    Name,
    Record,
    TextObservation,
    read_records,
)
from awg_agents.data.identity import digest, numbered
from awg_env.errors import ConfigError
from awg_env.files import PathLike


class Page(Record):
    version: Literal[1] = 1
    site: Name
    language: Language
    depth: int = 0
    """Links followed from the site's first page."""
    observation: TextObservation
    off_limits: str = ""
    """Ids, between spaces, of what leaves the site, breaks robots.txt, downloads or posts."""
    location: Location

    @property
    def key(self) -> str:
        """Equal for pages of one site that look the same."""
        return digest(self.site, numbered(self.observation["html"]), self.observation["tabs"])

    @property
    def is_web_page(self) -> bool:
        """False for the start of a suite's episode, whose title and address mean nothing."""
        return "://" in self.location.task_id


def read_pages(path: PathLike) -> Iterator[Page]:
    return read_records(Page, path)


def count_pages(path: PathLike) -> int:
    """Also checks every line, so that a bad one stops a step before its work and not during it."""
    if count := sum(1 for _ in read_pages(path)):
        return count
    raise ConfigError(f"{path} holds no pages. Collect some with `awg data pages`.")
