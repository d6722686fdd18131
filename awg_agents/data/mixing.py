"""Merge sets by weight, and count what a set holds. The examples wait on disk, not in memory."""

import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from awg_agents.data.example import Example, read_examples
from awg_agents.data.identity import digest, fingerprint
from awg_agents.data.output import Report
from awg_agents.support.storage import scratch_database, write_outputs
from awg_agents.support.terminal import progress
from awg_env.errors import ConfigError, at_least
from awg_env.files import PathLike

FACETS = ("stage", "language", "origin", "action", "site")
T = TypeVar("T")
# The order is by a second hash, or the files that were cut hardest would crowd the start.
_DRAW = """
SELECT line FROM pool JOIN (
    SELECT id, ROW_NUMBER() OVER (PARTITION BY source ORDER BY trace, step) AS place FROM pool
) USING (id) WHERE place <= quota(source) ORDER BY shuffle(trace), step
"""


def mix(
    sources: Sequence[PathLike] | Mapping[PathLike, float],
    out: PathLike,
    *,
    size: int | None = None,
    seed: int = 0,
) -> Report:
    """Write the sources' examples to `out`, shuffled, but with each trace's steps in order.

    Args:
        sources: Files of examples, or a mapping from each file to its share of the output.
        out: The file to write. Only an earlier, unedited mix is replaced.
        size: Examples to write. By default as many as the shares allow, with none repeated.
        seed: Decides every random choice.
    """
    paths = [Path(source) for source in sources]
    weights = [float(weight) for weight in sources.values()] if isinstance(sources, Mapping) else []
    at_least(1, size=1 if size is None else size)
    if Path(out).resolve() in {path.resolve() for path in paths}:
        raise ConfigError(f"{out} is also an input. Choose another output.")
    for path, weight in zip(paths, weights, strict=False):
        if not 0 < weight < math.inf:
            raise ConfigError(f"The weight of {path} must be above 0, not {weight:g}.")

    def place(example: Example) -> tuple[str, int]:
        return digest(seed, example.trace or fingerprint(example)), example.step

    with pooled(paths, ("trace", "step"), place) as (db, duplicates):
        counts = dict(db.execute("SELECT source, COUNT(*) FROM pool GROUP BY source"))
        quotas = _quotas(paths, [counts.get(n, 0) for n in range(len(paths))], weights, size)
        db.create_function("quota", 1, quotas.__getitem__)
        db.create_function("shuffle", 1, partial(digest, seed))
        (written,) = write_outputs({Path(out): (line for (line,) in db.execute(_DRAW))}).values()
    skipped = {"duplicate": duplicates, "beyond its share": sum(counts.values()) - written}
    return Report(Path(out), written, +Counter(skipped))


@contextmanager
def pooled(
    paths: Sequence[Path], columns: Sequence[str], values: Callable[[Example], Sequence[object]]
) -> Iterator[tuple[sqlite3.Connection, int]]:
    """The files' distinct examples in a table `pool`, and the number of duplicates."""
    with scratch_database() as db:
        db.execute(f"CREATE TABLE pool (id TEXT PRIMARY KEY, source, line, {', '.join(columns)})")
        insert, duplicates = f"INSERT OR IGNORE INTO pool VALUES (?, ?, ?{', ?' * len(columns)})", 0
        with progress("Reading") as advance:
            for source, path in enumerate(paths):
                for example in read_examples(path):
                    row = fingerprint(example), source, example.model_dump_json(), *values(example)
                    duplicates += 1 - db.execute(insert, row).rowcount
                    advance()
        yield db, duplicates


def _quotas(
    paths: list[Path], available: list[int], weights: list[float], size: int | None
) -> list[int]:
    if not sum(available):
        raise ConfigError(f"There are no examples in {', '.join(map(str, paths)) or 'no file'}.")
    shares = weights or [float(count) for count in available]
    limits = [
        int(count * sum(shares) / share + 1e-9) if share else sum(available)
        for count, share in zip(available, shares, strict=True)
    ]
    most = min(limits)
    if not most or (size or 0) > most:
        scarce = limits.index(most)
        raise ConfigError(
            f"{paths[scarce]} has {available[scarce]:,} distinct examples, enough for a set of "
            f"{most:,} at these weights. Lower the size or that file's weight."
        )
    return list(apportion(size or most, dict(enumerate(shares))).values())


def composition(*paths: PathLike) -> dict[str, Counter[str]]:
    """Count the examples in `paths` by stage, language, origin, action and site."""
    counts: dict[str, Counter[str]] = {facet: Counter() for facet in FACETS}
    for example in read_examples(*paths):
        counts["stage"][example.stage] += 1
        counts["language"][example.language] += 1
        counts["origin"][f"{example.origin} ({example.author})"] += 1
        counts["site"][example.site] += 1
        counts["action"].update(action.name for action in example.actions)
    return counts


def apportion(total: int, weights: Mapping[T, float]) -> dict[T, int]:
    """Whole numbers in proportion to the weights, adding up to `total`."""
    whole = sum(weights.values())
    exact = {key: total * weight / whole for key, weight in weights.items()}
    shares = {key: int(value) for key, value in exact.items()}
    by_remainder = sorted(exact, key=lambda key: shares[key] - exact[key])
    for key in by_remainder[: total - sum(shares.values())]:
        shares[key] += 1
    return shares
