"""Merge sets by weight, and count what a set holds. The examples wait on disk, not in memory."""

import math
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from awg_agents.data.example import read_examples
from awg_agents.data.identity import digest, fingerprint
from awg_agents.data.output import Report
from awg_agents.support.storage import scratch_database, write_outputs
from awg_agents.support.terminal import progress
from awg_env.errors import ConfigError, at_least
from awg_env.files import PathLike

FACETS = ("stage", "language", "origin", "action", "site")
T = TypeVar("T")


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
    _check(paths, weights, Path(out), size)
    skipped: Counter[str] = Counter()
    with scratch_database() as db:
        db.execute(
            "CREATE TABLE pool (fingerprint TEXT PRIMARY KEY, source INT, rank TEXT, line TEXT)"
        )
        available = [_load(db, n, path, seed, skipped) for n, path in enumerate(paths)]
        quotas = _quotas(paths, available, weights, size)
        skipped["beyond its share"] = sum(available) - sum(quotas)
        written = write_outputs({Path(out): _draw(db, quotas, seed)})
    return Report(Path(out), written[Path(out)], +skipped)


def _check(paths: list[Path], weights: list[float], out: Path, size: int | None) -> None:
    if not paths:
        raise ConfigError("Name at least one file to mix.")
    if out.resolve() in {path.resolve() for path in paths}:
        raise ConfigError(f"{out} is also an input. Choose another output.")
    at_least(1, size=1 if size is None else size)
    for path, weight in zip(paths, weights, strict=False):
        if not 0 < weight < math.inf:
            raise ConfigError(f"The weight of {path} must be above 0, not {weight:g}.")


def _load(db: sqlite3.Connection, source: int, path: Path, seed: int, skipped: Counter[str]) -> int:
    kept = 0
    with progress(f"Reading {path.name}") as advance:
        for example in read_examples(path):
            identity = fingerprint(example)
            rank = f"{digest(seed, example.trace or identity)}{example.step:06}"
            row = (identity, source, rank, example.model_dump_json())
            added = db.execute("INSERT OR IGNORE INTO pool VALUES (?, ?, ?, ?)", row).rowcount
            kept += added
            skipped["duplicate"] += 1 - added
            advance()
    return kept


def _quotas(
    paths: list[Path], available: list[int], weights: list[float], size: int | None
) -> list[int]:
    if not sum(available):
        raise ConfigError(f"There are no examples in {', '.join(map(str, paths))}.")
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


def _draw(db: sqlite3.Connection, quotas: list[int], seed: int) -> Iterator[str]:
    db.execute("CREATE TABLE drawn (rank TEXT, id INT)")
    for source, quota in enumerate(quotas):
        db.execute(
            "INSERT INTO drawn SELECT rank, rowid FROM pool WHERE source = ? ORDER BY rank LIMIT ?",
            (source, quota),
        )
    # A second hash, or the files that were cut hardest would crowd the start of the output.
    db.create_function("shuffle", 1, lambda rank: digest(seed, rank[:-6]) + rank[-6:])
    query = "SELECT line FROM drawn JOIN pool ON pool.rowid = id ORDER BY shuffle(drawn.rank)"
    for (line,) in db.execute(query):
        yield line


def composition(*paths: PathLike) -> dict[str, Counter[str]]:
    """Count the examples in `paths` by stage, language, origin, action and site."""
    counts: dict[str, Counter[str]] = {facet: Counter() for facet in FACETS}
    for example in read_examples(*paths):
        counts["stage"][example.stage] += 1
        counts["language"][example.language] += 1
        counts["origin"][f"{example.origin} ({example.author})"] += 1
        counts["site"][example.site] += 1
        if action := example.action:
            counts["action"][action.name] += 1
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
