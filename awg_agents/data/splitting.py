"""Split a set into training data and two held-out parts, so that nothing held out is trained on.

`ood` holds whole sites. `ind` holds whole groups of the other sites: every trace of one task, or
every recognition and single-operation example of one page. The held-out parts export as a
benchmark in AutoWebBench's layout and format.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from urllib.parse import urldefrag

from awg_agents.data.example import Example, read_examples, require_action_stages
from awg_agents.data.identity import digest, situation
from awg_agents.data.mixing import pooled
from awg_agents.data.output import Report
from awg_agents.support.storage import write_outputs
from awg_env.actions import action_help
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike

PARTS = ("train", "ind", "ood")
_HOLD_OUT_FAMILIES = """
UPDATE pool SET part = 'ind' WHERE family IN (
    SELECT family FROM (
        SELECT family, ROW_NUMBER() OVER (kind ORDER BY family) AS n, COUNT(*) OVER kind AS total
        FROM (SELECT DISTINCT site, complex, family FROM pool WHERE part = 'train')
        WINDOW kind AS (PARTITION BY site, complex)
    ) WHERE n <= held_out(total))
"""
# Mirrors and shared pages can put one task on one page under two sites or groups.
_DROP_LEAKS = """
DELETE FROM pool WHERE part = ? AND situation IN (SELECT situation FROM pool WHERE part = 'train')
"""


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

    def facts(example: Example) -> tuple[object, ...]:
        site, is_complex = site_key(example.site), example.stage == "complex"
        family = digest(seed, site, _group(example))
        return "train", site, example.language, is_complex, family, situation(example)

    columns = ("part", "site", "language", "complex", "family", "situation")
    with pooled([Path(source)], columns, facts) as (db, duplicates):
        for site in _held_out_sites(db, ood_sites, ood, seed):
            db.execute("UPDATE pool SET part = 'ood' WHERE site = ?", (site,))
        if not db.execute("SELECT 1 FROM pool WHERE part = 'train'").fetchone():
            raise ConfigError(f"No example of {source} is left to train on. Hold out fewer sites.")
        db.create_function("held_out", 1, lambda total: _held_out(total, ind))
        db.execute(_HOLD_OUT_FAMILIES)
        skipped = {"train": Counter(duplicate=duplicates)}
        for part in PARTS[1:]:
            leaks = db.execute(_DROP_LEAKS, (part,)).rowcount
            skipped[part] = Counter({"also in the training part": leaks})
        query = "SELECT line FROM pool WHERE part = ? ORDER BY rowid"
        lines = {paths[part]: (row[0] for row in db.execute(query, (part,))) for part in PARTS}
        written = write_outputs(lines)
    return {part: Report(path, written[path], +skipped[part]) for part, path in paths.items()}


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


def _held_out_sites(
    db: sqlite3.Connection, named: Collection[str], share: float, seed: int
) -> list[str]:
    """Those that are named, or else at least one of each language, but never a language's last."""
    # A site's commonest language comes last.
    counted = "SELECT site, language FROM pool GROUP BY site, language ORDER BY COUNT(*)"
    languages = dict(db.execute(counted))
    if unknown := [name for name in named if site_key(name) not in languages]:
        raise unknown_name("site", unknown[0], languages)
    drawn = []
    for language in set(languages.values()):
        sites = sorted(
            (s for s in languages if languages[s] == language), key=partial(digest, seed)
        )
        drawn += sites[: _held_out(len(sites), share)]
    return list(map(site_key, named)) or drawn


def _held_out(total: int, share: float) -> int:
    return min(total - 1, max(1, round(total * share))) if share else 0


def export_benchmark(
    split: PathLike, out: PathLike, *, stages: Collection[str] = ("complex",)
) -> list[Report]:
    """Write `out/{en,zh}/{ind,ood}/test.json` from the held-out parts of a split.

    Args:
        split: The folder that a split wrote.
        out: The benchmark's folder. Only an earlier, unedited export is replaced.
        stages: `complex`, `operation` or both.
    """
    require_action_stages(stages)
    files = {}
    for language, part in product(("en", "zh"), ("ind", "ood")):
        target = Path(out, language, part, "test.json")
        examples = _chosen(Path(split, f"{part}.jsonl"), language, stages)
        if first := next(examples, None):
            files[target] = _array(chain([first], examples))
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


def _array(examples: Iterator[Example]) -> Iterator[str]:
    yield "["
    for number, example in enumerate(examples):
        yield ("," if number else " ") + json.dumps(_step(example), ensure_ascii=False)
    yield "]"


def _step(example: Example) -> dict[str, object]:
    """`observation` is stored too, since parsing `source` fails on a task with headings."""
    if example.screenshots:
        raise ConfigError("An offline benchmark holds no screenshots. Split examples of text.")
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
