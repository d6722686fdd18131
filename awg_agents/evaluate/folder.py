"""A run's folder: written so that it survives `kill -9`, and read as it grows."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from awg_agents.evaluate import compact
from awg_agents.evaluate.record import RunRecord
from awg_agents.support.storage import AppendLog, claim, write_json, writing
from awg_agents.trajectory import Episode
from awg_env.errors import ConfigError
from awg_env.files import PathLike, read_json, validate, write_atomic

RECORD = "run.json"
EPISODES = "episodes.jsonl"
ACTIONS = "actions.jsonl"
SUMMARY = "summary.json"
_MAX_NAME_CHARS = 255


class Run:
    """A run, finished or not.

    Args:
        folder: What `evaluate`, `awg eval --out` or `awg export` wrote.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        file = self.folder / RECORD
        if not file.is_file():
            raise ConfigError(
                f"{self.folder} is not a run: it has no {RECORD}. "
                "Give the folder that `awg eval --out` wrote."
            )
        self.record = validate(RunRecord, read_json(file), str(file))

    def summary(self) -> dict[str, Any] | None:
        """The contents of `summary.json`, or None while the run is unfinished."""
        file = self.folder / SUMMARY
        if not file.exists():
            return None
        summary = read_json(file)
        if not isinstance(summary, dict) or summary.get("version") != 1:
            raise ConfigError(f"{file} is not a summary in version 1 of the format.")
        return summary

    def records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each object in `episodes.jsonl`, after the file and line that it came from."""
        return iter(AppendLog(self.folder / EPISODES))

    def episodes(self, *, screenshots: bool = False) -> Iterator[Episode]:
        """The episodes in the order in which they finished, read one at a time.

        Those of an exported run have their actions and outcomes, but no observations.

        Args:
            screenshots: Also load the screenshots that the run kept.
        """
        if not (self.folder / EPISODES).exists():
            env_id = self.record.protocol.get("env_id", "")
            for where, record in AppendLog(self.folder / ACTIONS):
                yield compact.expand(record, env_id, where)
        for where, record in self.records():
            episode = Episode.from_record(record, where)
            yield self._with_screenshots(episode) if screenshots else episode

    def export(self, destination: PathLike) -> None:
        """Copy the finished run without its observations: small enough to commit, and to replay.

        Args:
            destination: The folder to write. An earlier export there is replaced.
        """
        destination = Path(destination)
        if self.summary() is None:
            raise ConfigError(f"{self.folder} is unfinished. Run its command again to finish it.")
        taken = [
            name for name in (RECORD, SUMMARY, ACTIONS, EPISODES) if (destination / name).exists()
        ]
        if taken and destination.resolve() != self.folder.resolve():
            if EPISODES in taken:
                raise ConfigError(
                    f"{destination} holds another run. Export to a folder of its own."
                )
            if not (ACTIONS in taken and RECORD in taken):
                raise ConfigError(
                    f"{destination / taken[0]} exists. Export to a folder of its own."
                )
        lines = {episode.key: compact.shrink(episode) for episode in self.episodes()}
        AppendLog(destination / ACTIONS).rewrite(lines[key] for key in sorted(lines))
        write_json(destination / RECORD, self.record.model_dump())
        write_json(destination / SUMMARY, read_json(self.folder / SUMMARY))

    def _with_screenshots(self, episode: Episode) -> Episode:
        files = (_screenshot_file(self.folder, episode, n) for n in range(len(episode.steps) + 1))
        *before, final = (file.read_bytes() if file.exists() else None for file in files)
        pairs = zip(episode.steps, before, strict=True)
        steps = tuple(replace(step, screenshot=screenshot) for step, screenshot in pairs)
        return replace(episode, steps=steps, final_screenshot=final)


class RunWriter:
    """Starts a run in a folder, or continues the one there if its configuration is the same."""

    def __init__(self, folder: PathLike, record: RunRecord) -> None:
        self.folder = Path(folder)
        self._record = record
        self._log = AppendLog(self.folder / EPISODES)

    def __enter__(self) -> Self:
        file = self.folder / RECORD

        def compared(stored: Any) -> dict[str, Any]:
            earlier = [validate(RunRecord, read_json(file), file)] if file.exists() else []
            return validate(RunRecord, stored, file).compared(self._record, *earlier)

        with ExitStack() as stack:
            stack.enter_context(claim(file, self._record.model_dump(), self._started, compared))
            self._log.prepare()
            self._release = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._release.close()

    def records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """What the folder already holds: see `Run.records`."""
        return iter(self._log)

    def append(self, record: Mapping[str, Any]) -> None:
        """Store one result. Once this returns, the death of the process cannot lose it."""
        (self.folder / SUMMARY).unlink(missing_ok=True)
        self._log.append(record)

    def append_episode(self, episode: Episode) -> None:
        """Store an episode, with its screenshots if it has any."""
        screenshots = [*(step.screenshot for step in episode.steps), episode.final_screenshot]
        for index, screenshot in enumerate(screenshots):
            if screenshot is not None:
                file = _screenshot_file(self.folder, episode, index)
                with writing(file):
                    write_atomic(file, screenshot)
        self.append(episode.to_record())

    def drop(self, unwanted: Callable[[dict[str, Any]], bool]) -> None:
        """Remove stored results, so that they can be made again."""
        (self.folder / SUMMARY).unlink(missing_ok=True)
        self._log.rewrite(record for _, record in self._log if not unwanted(record))

    def finish(self, summary: Mapping[str, Any]) -> None:
        """Write the summary, whose presence says that the run is complete."""
        write_json(self.folder / SUMMARY, summary)

    def _started(self) -> bool:
        for name in () if self._log.file.exists() else (ACTIONS, SUMMARY, "predictions.jsonl"):
            if (self.folder / name).exists():
                raise ConfigError(
                    f"{self.folder} holds {name} without the {EPISODES} of a run, so it cannot be "
                    "continued. Use another folder."
                )
        return any(self._log)


def _screenshot_file(folder: Path, episode: Episode, index: int) -> Path:
    name = "-".join(quote(str(part), safe="", errors="surrogatepass") for part in episode.key)
    if len(name) > _MAX_NAME_CHARS:
        name = f"{name[:100]}-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
    return folder / "screenshots" / name / f"{index}.png"
