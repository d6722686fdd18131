"""Split a set into training data and two held-out parts, so that nothing held out is trained on.

`ood` holds whole sites. `ind` holds whole groups of the other sites: every trace of one task, or
every recognition and single-operation example of one page. The held-out parts export as a
benchmark in AutoWebBench's layout and format.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, product
from pathlib import Path
from urllib.parse import urldefrag

from awg_agents.data.example import Example, read_examples, require_action_stages
from awg_agents.data.identity import digest, fingerprint, situation
from awg_agents.data.output import Report
from awg_agents.support.storage import scratch_database, write_outputs
from awg_agents.support.terminal import progress
from awg_env.actions import action_help
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike

PARTS = ("train", "ind", "ood")


def split(
    source: PathLike,
    out: PathLike,
    *,
    ind: float = 0.05,
    ood: float = 0.1,
    ood_sites: Collection[str] = (),
    seed: int = 0,
) -> dict[str, Report]:
    """Write `train.jsonl`, `ind.jsonl` and `ood.jsonl` to the folder `out`.

    Args:
        source: A file of examples.
        out: The folder. Only the parts of an earlier split, unedited, are replaced.
        ind: The share of each site's tasks and pages to hold out.
        ood: The share of each language's sites to hold out whole.
        ood_sites: Hold out these sites, and draw none.
        seed: Decides every random choice.
    """
    for name, share in (("ind", ind), ("ood", ood)):
        if not 0 <= share < 1:
            raise ConfigError(f"The {name} share must be at least 0 and below 1, not {share:g}.")
    paths = {part: Path(out, f"{part}.jsonl") for part in PARTS}
    if Path(source).resolve() in {path.resolve() for path in paths.values()}:
        raise ConfigError(f"Splitting into {out} would overwrite {source}. Choose another folder.")
    with scratch_database() as db:
        duplicates = _load(db, Path(source), seed)
        for site in _named_sites(db, ood_sites) or _drawn_sites(db, ood, seed):
            db.execute("UPDATE pool SET part = 'ood' WHERE site = ?", (site,))
        if not db.execute("SELECT 1 FROM pool WHERE part = 'train'").fetchone():
            raise ConfigError(f"No example of {source} is left to train on. Hold out fewer sites.")
        _hold_out_groups(db, ind)
        skipped = {
            part: Counter({"also in the training part": _drop_leaks(db, part)}) for part in PARTS
        }
        skipped["train"]["duplicate"] = duplicates
        written = write_outputs({path: _lines(db, part) for part, path in paths.items()})
    return {part: Report(path, written[path], +skipped[part]) for part, path in paths.items()}


def _lines(db: sqlite3.Connection, part: str) -> Iterator[str]:
    for (line,) in db.execute("SELECT line FROM pool WHERE part = ? ORDER BY rowid", (part,)):
        yield line


def site_key(site: str) -> str:
    """One spelling for the names of a site."""
    return site.strip().casefold().removeprefix("www.")


def _group(example: Example) -> str:
    observation, location = example.observation, example.location
    if example.stage == "complex":
        return " ".join(observation["task"].casefold().split())
    if location.task_id and "://" not in location.task_id:
        return f"{location.task_id} {location.seed}"
    return urldefrag(observation["url"]).url or observation["html"]


def _load(db: sqlite3.Connection, source: Path, seed: int) -> int:
    db.executescript("""
        CREATE TABLE pool (fingerprint TEXT PRIMARY KEY, site TEXT, language TEXT, complex INT,
                           family TEXT, situation TEXT, part TEXT, line TEXT);
        CREATE INDEX by_situation ON pool (situation, part);
    """)
    duplicates = 0
    with progress(f"Reading {source.name}") as advance:
        for example in read_examples(source):
            site = site_key(example.site)
            row = (
                *(fingerprint(example), site, example.language, example.stage == "complex"),
                *(digest(seed, site, _group(example)), situation(example)),
                example.model_dump_json(),
            )
            insert = "INSERT OR IGNORE INTO pool VALUES (?, ?, ?, ?, ?, ?, 'train', ?)"
            duplicates += 1 - db.execute(insert, row).rowcount
            advance()
    return duplicates


def _named_sites(db: sqlite3.Connection, names: Collection[str]) -> list[str]:
    known = [site for (site,) in db.execute("SELECT DISTINCT site FROM pool")]
    for name in names:
        if site_key(name) not in known:
            raise unknown_name("site", name, known)
    return [site_key(name) for name in names]


def _drawn_sites(db: sqlite3.Connection, share: float, seed: int) -> list[str]:
    """At least one site of each language, but never a language's last."""
    by_language: dict[str, list[str]] = {}
    counts = "SELECT site, language, COUNT(*) AS n FROM pool GROUP BY site, language"
    for site, language, _ in db.execute(
        f"SELECT site, language, MAX(n) FROM ({counts}) GROUP BY site"
    ):
        by_language.setdefault(language, []).append(site)
    drawn = []
    for sites in by_language.values():
        sites.sort(key=lambda site: digest(seed, site))
        drawn += sites[: _held_out(len(sites), share)]
    return drawn


def _held_out(total: int, share: float) -> int:
    return min(total - 1, max(1, round(total * share))) if share else 0


def _hold_out_groups(db: sqlite3.Connection, share: float) -> None:
    db.create_function("held_out", 1, lambda total: _held_out(total, share))
    db.execute("""
        UPDATE pool SET part = 'ind' WHERE family IN (
            SELECT family FROM (
                SELECT family, ROW_NUMBER() OVER (kind ORDER BY family) AS n,
                       COUNT(*) OVER kind AS total
                FROM (SELECT DISTINCT site, complex, family FROM pool WHERE part = 'train')
                WINDOW kind AS (PARTITION BY site, complex)
            ) WHERE n <= held_out(total)
        )
    """)


def _drop_leaks(db: sqlite3.Connection, part: str) -> int:
    """Mirrors and shared pages can put one task on one page under two sites or groups."""
    if part == "train":
        return 0
    return db.execute(
        """DELETE FROM pool WHERE part = ? AND EXISTS (
               SELECT 1 FROM pool AS seen
               WHERE seen.situation = pool.situation AND seen.part = 'train')""",
        (part,),
    ).rowcount


def export_benchmark(
    split: PathLike,
    out: PathLike,
    *,
    stages: Collection[str] = ("complex",),
) -> list[Report]:
    """Write `out/{en,zh}/{ind,ood}/test.json` from the held-out parts of a split.

    Args:
        split: The folder that the function `split` wrote.
        out: The benchmark's folder. Only an earlier, unedited export is replaced.
        stages: `complex`, `operation` or both.
    """
    require_action_stages(stages)
    files = {}
    for language, part in product(("en", "zh"), ("ind", "ood")):
        target = Path(out, language, part, "test.json")
        examples = _chosen(Path(split, f"{part}.jsonl"), language, stages)
        if first := next(examples, None):
            files[target] = _array(chain([first], examples), f"Exporting {language}/{part}")
        elif target.exists():
            raise ConfigError(
                f"{target} is left from another split, and would be scored with this one. "
                "Delete it, or choose another folder."
            )
    if not files:
        raise ConfigError(
            f"The held-out parts in {split} have no {' or '.join(stages)} example. "
            "Hold out more, or export another stage."
        )
    # Two of each file's lines are the array's brackets.
    return [Report(file, lines - 2, {}) for file, lines in write_outputs(files).items()]


def _chosen(file: Path, language: str, stages: Collection[str]) -> Iterator[Example]:
    return (e for e in read_examples(file) if e.language == language and e.stage in stages)


def _array(examples: Iterator[Example], description: str) -> Iterator[str]:
    yield "["
    with progress(description) as advance:
        for number, example in enumerate(examples):
            yield ("," if number else " ") + json.dumps(_step(example), ensure_ascii=False)
            advance()
    yield "]"


def _step(example: Example) -> dict[str, object]:
    """`observation` is stored too, since parsing `source` fails on a task with headings."""
    seen = example.observation
    sections = (
        seen["html"],
        f"Operate the page above with these functions.\n{action_help('paper')}",
        f"#Previous commands: {seen['history']}",
        f"#Window tabs: {seen['tabs']}",
        f"#Current viewport (pages): {seen['position']}",
        f"#Task: {seen['task']}",
        "You should answer with the one call that comes next.",
    )
    return {
        "source": "\n\n".join(sections),
        "target": str(example.action),
        "observation": seen,
        "site": example.site,
    }
