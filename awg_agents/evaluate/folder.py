"""A run's folder: written so that it survives `kill -9`, and read as it grows."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from awg_agents.evaluate.record import RunRecord
from awg_agents.support.storage import AppendLog, claim, drafts, json_line, write_json, writing
from awg_agents.trajectory import Episode, Step
from awg_env.errors import AwgError, ConfigError
from awg_env.files import PathLike, read_json, validate, write_atomic
from awg_env.migrate import VERSIONS, upgrade

RECORD = "run.json"
EPISODES = "episodes.jsonl"
ACTIONS = "actions.jsonl"
SUMMARY = "summary.json"
PREDICTIONS = "predictions.jsonl"

MAX_OUTAGES_IN_A_ROW = 20
OUTAGES = ("fault", "policy_unavailable")
_MAX_NAME_CHARS = 255


class _Actions(BaseModel):
    """A line of `actions.jsonl`: an episode cut down to what a replay needs."""

    version: int = VERSIONS["actions"]
    task_id: str
    seed: int
    attempt: int
    success: bool | None
    reward: float
    stop_reason: str
    actions: list[str | None]
    """None stands for a reply that held no valid call, and so only cost a step."""
    masked: list[int]
    """The steps that typed a password, counted from 0."""

    @staticmethod
    def of(episode: Episode) -> "_Actions":
        fields: dict[str, Any] = vars(episode) | {"version": VERSIONS["actions"]}
        masked = [number for number, step in enumerate(episode.steps) if step.masked]
        return _Actions(**fields, actions=[step.action for step in episode.steps], masked=masked)

    def episode(self, env_id: str) -> Episode:
        calls = enumerate(self.actions)
        steps = tuple(Step({}, call or "", call, masked=n in self.masked) for n, call in calls)
        outcome = self.model_dump(exclude={"version", "actions", "masked"})
        return Episode(env_id=env_id, steps=steps, **outcome)


class Run:
    """A run, finished or not.

    Args:
        folder: What `evaluate`, `awg eval --out` or `awg export` wrote.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self._log = AppendLog(self.folder / EPISODES)
        if not (file := self.folder / RECORD).is_file():
            raise ConfigError(
                f"{self.folder} is not a run: it has no {RECORD}. "
                "Give the folder that `awg eval --out` wrote."
            )
        self.record = RunRecord.read(read_json(file), file)

    def summary(self) -> dict[str, Any] | None:
        """The contents of `summary.json`, or None while the run is unfinished."""
        if not (file := self.folder / SUMMARY).exists():
            return None
        if not isinstance(summary := upgrade("summary", read_json(file), file), dict):
            raise ConfigError(f"{file} is not a summary.")
        return summary

    def records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each object in `episodes.jsonl`, after the file and line that it came from."""
        return iter(self._log)

    def episodes(self, *, screenshots: bool = False) -> Iterator[Episode]:
        """The episodes in the order in which they finished, read one at a time.

        Those of an exported run have their actions and outcomes, but no observations.

        Args:
            screenshots: Also load the screenshots that the run kept.
        """
        if not self._log.file.exists():
            for where, record in AppendLog(self.folder / ACTIONS):
                line = validate(_Actions, upgrade("actions", record, where), where)
                yield line.episode(self.record.protocol.get("env_id", ""))
        for where, record in self._log:
            episode = Episode.from_record(record, where)
            yield self._with_screenshots(episode) if screenshots else episode

    def export(self, destination: PathLike) -> None:
        """Copy the finished run without its observations: small enough to commit, and to replay.

        Args:
            destination: The folder to write. An earlier export there is replaced.
        """
        out, summary = Path(destination), self.summary()
        if summary is None:
            raise ConfigError(f"{self.folder} is unfinished. Run its command again to finish it.")
        if (out / EPISODES).exists() and out.resolve() != self.folder.resolve():
            raise ConfigError(f"{out} holds another run. Export to a folder of its own.")
        if taken := [name for name in (RECORD, SUMMARY, ACTIONS) if (out / name).exists()]:
            try:
                Run(out)
            except ConfigError:
                raise ConfigError(
                    f"{out / taken[0]} exists. Export to a folder of its own."
                ) from None
        lines = {each.key: json_line(_Actions.of(each).model_dump()) for each in self.episodes()}
        # The record appears first, so that what a kill leaves is known for an export.
        files = {
            out / SUMMARY: [json.dumps(summary, indent=2)],
            out / ACTIONS: [lines[key] for key in sorted(lines)],
            out / RECORD: [json.dumps(self.record.model_dump(), indent=2)],
        }
        with drafts(files):
            if out.resolve() != self.folder.resolve():
                (out / SUMMARY).unlink(missing_ok=True)

    def _with_screenshots(self, episode: Episode) -> Episode:
        files = self._screenshot_files(episode)
        *before, final = (file.read_bytes() if file.exists() else None for file in files)
        pairs = zip(episode.steps, before, strict=True)
        steps = tuple(replace(step, screenshot=screenshot) for step, screenshot in pairs)
        return replace(episode, steps=steps, final_screenshot=final)

    def _screenshot_files(self, episode: Episode) -> list[Path]:
        name = "-".join(quote(str(part), safe="", errors="surrogatepass") for part in episode.key)
        if len(name) > _MAX_NAME_CHARS:
            name = f"{name[:100]}-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
        folder = self.folder / "screenshots" / name
        return [folder / f"{number}.png" for number in range(len(episode.steps) + 1)]


class RunWriter(Run):
    """A run whose folder this process holds. `open_run` gives it."""

    _outages = 0

    def append(self, episode: Episode, *, last: bool = False, **more: object) -> None:
        """Store an episode, with `more` beside its fields. A kill can then no longer lose it.

        After too many outages in a row this stops the run, unless it was the `last`.
        """
        if self._outages < MAX_OUTAGES_IN_A_ROW:
            self._store(episode, more)
            self._outages = self._outages + 1 if episode.stop_reason in OUTAGES else 0
        if self._outages == MAX_OUTAGES_IN_A_ROW and not last:
            raise AwgError(
                f"Stopped, since {self._outages} episodes in a row could not be played: "
                f"{episode.detail}\nOnce that is mended, resume the run in {self.folder} "
                "with --retry-unscored."
            )

    def _store(self, episode: Episode, more: dict[str, object]) -> None:
        screenshots = [*(step.screenshot for step in episode.steps), episode.final_screenshot]
        for file, screenshot in zip(self._screenshot_files(episode), screenshots, strict=True):
            if screenshot is not None:
                with writing(file):
                    write_atomic(file, screenshot)
        (self.folder / SUMMARY).unlink(missing_ok=True)
        self._log.append(episode.to_record() | more)

    def finish(self, summary: Mapping[str, Any]) -> None:
        """Write the summary, whose presence says that the run is complete."""
        write_json(self.folder / SUMMARY, summary)


@contextmanager
def open_run(out: PathLike, record: RunRecord, retry_unscored: bool = False) -> Iterator[RunWriter]:
    """Start a run in a folder, or continue the one there if its configuration is the same.

    With `retry_unscored`, the stored episodes that have no score are removed.
    """
    folder = Path(out)
    file, log = folder / RECORD, AppendLog(folder / EPISODES)

    def started() -> bool:
        for name in () if log.file.exists() else (ACTIONS, SUMMARY, PREDICTIONS):
            if (folder / name).exists():
                raise ConfigError(
                    f"{folder} holds {name} without the {EPISODES} of a run, so it cannot be "
                    "continued. Use another folder."
                )
        return any(log)

    def compared(stored: object) -> dict[str, Any]:
        return RunRecord.read(stored, file).model_dump(exclude={"execution", "provenance"})

    with claim(file, record.model_dump(), started, compared):
        log.prepare()
        if retry_unscored:
            (folder / SUMMARY).unlink(missing_ok=True)
            log.rewrite(stored for _, stored in log if stored.get("success") is not None)
        yield RunWriter(folder)


def natural_order(name: PathLike) -> str:
    """A key by which round-2 comes before round-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), Path(name).as_posix())
