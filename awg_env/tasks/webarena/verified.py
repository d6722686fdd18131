"""WebArena-Verified: a structured answer and a recorded HAR, scored by that package."""

import asyncio
import functools
import itertools
import logging
import shutil
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from awg_env.browser import Session, SessionOptions
from awg_env.errors import require
from awg_env.tasks.base import Score
from awg_env.tasks.webarena.deployments import OFFICIAL
from awg_env.tasks.webarena.task import WebArenaTask

# The same for every task: the kind of task is part of what the agent must get right.
ANSWER_FORMAT = (
    'Finish with a JSON answer, as in finish(\'{"task_type": "RETRIEVE", "status": "SUCCESS", '
    '"retrieved_data": ["value"]}\'). task_type is RETRIEVE to find data, MUTATE to change '
    "something or NAVIGATE to show a page. status is SUCCESS or, if the task cannot be done, "
    "NOT_FOUND_ERROR, ACTION_NOT_ALLOWED_ERROR, PERMISSION_DENIED_ERROR, DATA_VALIDATION_ERROR or "
    "UNKNOWN_ERROR. retrieved_data is a list for RETRIEVE, else null."
)

# The names that the package's own commands look for.
_HAR = "network.har"
_ANSWER = "agent_response.json"

# Its parsers keep state between calls, and episodes are scored in threads.
_evaluating = threading.Lock()


@dataclass(eq=False)
class VerifiedTask(WebArenaTask):
    """Hands the episode's own traffic and its answer to the package's evaluator."""

    har_dir: Path | None

    def __post_init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="awg-har-", ignore_cleanup_errors=True)

    async def prepare(self, options: SessionOptions) -> SessionOptions:
        return replace(await super().prepare(options), har_path=Path(self._scratch.name, _HAR))

    async def setup(self, session: Session) -> str:
        return f"{await super().setup(session)} {ANSWER_FORMAT}"

    async def judged(self, session: Session, answer: str) -> Score:
        await session.close()  # The HAR is written when the context closes.
        return await asyncio.to_thread(self._score, answer)

    async def teardown(self) -> None:
        await super().teardown()
        self._scratch.cleanup()

    def _score(self, answer: str) -> Score:
        har = Path(self._scratch.name, _HAR)
        if self.har_dir and har.exists():
            folder = _new_folder(self.har_dir, self.spec.task_id)
            shutil.copy(har, folder)
            (folder / _ANSWER).write_text(answer, encoding="utf-8", errors="replace")
        return evaluate(int(self.spec.task_id), answer, har, self.urls)


def evaluate(task_id: int, answer: str, har: Path, urls: Mapping[str, str]) -> Score:
    """The package's verdict. Its errors leave the episode unscored, unless the agent failed too."""
    with _evaluating:
        result = _evaluator(tuple(urls.items())).evaluate_task(
            task_id=task_id, agent_response=answer, network_trace=har
        )
    if result.status == "success":
        return Score(True)
    for part in result.evaluators_results:
        # The answer's evaluator raises on a malformed answer, which is the agent's mistake.
        malformed = part.status == "error" and part.evaluator_name == "AgentResponseEvaluator"
        if malformed or part.status == "failure":
            return Score(False, detail=f"{part.evaluator_name} failed")
    errors = [result.error_msg, *(part.error_msg for part in result.evaluators_results)]
    return Score(None, detail=f"WebArena-Verified failed: {next(filter(None, errors), '')[:300]}")


@functools.lru_cache(maxsize=16)
def _evaluator(urls: tuple[tuple[str, str], ...]) -> Any:
    api = require("webarena_verified.api", "webarena")
    types = require("webarena_verified.types.config", "webarena")
    # With no handler, every malformed answer would print a traceback. The cause is in the score.
    logging.getLogger("WebArena-Verified").addHandler(logging.NullHandler())
    environments = {name: {"urls": [url]} for name, url in urls if name in OFFICIAL}
    return api.WebArenaVerified(config=types.WebArenaVerifiedConfig(environments=environments))


def _new_folder(parent: Path, task_id: str) -> Path:
    """`44`, then `44.2` and so on, so that a second try overwrites nothing."""
    for attempt in itertools.count(1):
        folder = parent / (task_id if attempt == 1 else f"{task_id}.{attempt}")
        try:
            folder.mkdir(parents=True, mode=0o700)  # A HAR holds session cookies.
        except FileExistsError:
            continue
        break
    return folder
