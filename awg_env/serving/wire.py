"""What crosses between a server and its clients. Every value is plain JSON."""

import asyncio
import base64
import hashlib
import io
import json
from collections.abc import Mapping
from typing import Any, Literal, TypedDict, cast

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel

from awg_env.actions.arguments import well_formed
from awg_env.async_env import AsyncEnv
from awg_env.episode import StepResult
from awg_env.errors import AwgError, ConfigError, EnvFault
from awg_env.observation.fields import Observation, StepInfo
from awg_env.tasks.base import Split

TOKEN_VARIABLE = "AWG_SERVER_TOKEN"
MAX_MESSAGE_BYTES = 8 * 2**20
"""The most that a client may send at once."""

_ERRORS = {kind.__name__: kind for kind in (ConfigError, EnvFault, ResetNeeded)}
_PLAIN_INFO = {"task_id", "seed", "elements", "downloads"}


class Frame(TypedDict):
    """The outcome of a reset or a step, in the four parts that OpenEnv has."""

    observation: dict[str, str]
    reward: float | None
    done: bool
    metadata: dict[str, Any]


class TaskFacts(BaseModel):
    split: Split | None
    groups: tuple[str, ...]
    locks: tuple[str, ...]
    changes: bool


class Description(BaseModel):
    """All that a client needs to plan a run and to record it, without the suite's code."""

    version: Literal[2] = 2
    env_id: str
    browser: str
    settings: dict[str, Any]
    suite_defaults: list[str]
    files: list[str]
    suite: dict[str, Any]
    tasks: dict[str, TaskFacts]
    drawable: list[str]
    training_tasks: list[str]
    replicas: int
    can_restore: bool
    auto_restore: bool
    repeatable: bool
    agent_rules: str
    warnings: list[str]

    def digest(self) -> str:
        """Changes if the server is started again with anything that bears on its episodes."""
        return hashlib.sha256(self.model_dump_json(exclude={"browser"}).encode()).hexdigest()[:16]


def describe(env_id: str, env: AsyncEnv, browser: str) -> Description:
    """Settings that may hold a secret are left out, as they are from a run's record."""
    suite = env.suite
    settings = env.settings.model_dump(mode="json", exclude={"render_mode"})
    return Description(
        env_id=env_id,
        browser=browser,
        settings=settings,
        suite_defaults=[name for name in suite.default_settings if name in settings],
        files=[path.name for path in env.settings.files],
        suite=_as_json(suite.describe()),
        tasks={
            name: TaskFacts(
                split=suite.split_of(name),
                groups=suite.groups(name),
                locks=suite.locks(name),
                changes=suite.changes(name),
            )
            for name in suite.task_ids
        },
        drawable=list(suite.drawable()),
        training_tasks=list(suite.training_tasks()),
        replicas=suite.replicas,
        can_restore=suite.can_restore,
        auto_restore=suite.auto_restore,
        repeatable=suite.repeatable,
        agent_rules=suite.agent_rules(),
        warnings=suite.warnings(),
    )


async def pack(request: str, result: Any) -> Frame:
    """What a method of `AsyncEnv` gave. An episode that nothing could judge has no reward."""
    # Encoding a picture takes too long for the loop that all sessions share.
    if request == "render":
        result = await asyncio.to_thread(pack_image, result)
    if request not in ("reset", "observe", "step"):
        return Frame(observation={}, reward=None, done=False, metadata={request: result})
    shown, info = dict(result[0]), result[-1]
    if "screenshot" in shown:
        shown["screenshot"] = await asyncio.to_thread(pack_image, shown["screenshot"])
    # Only a task's own additions can be anything but JSON.
    added = {name: value for name, value in info.items() if name not in _PLAIN_INFO}
    metadata = {**dict(info), **(_as_json(added) if added else {}), "timings": info["timings"]}
    frame = Frame(observation=shown, reward=None, done=False, metadata=metadata)
    if request == "step":
        reward, terminated, truncated = result[1:4]
        frame["done"], metadata["truncated"] = terminated or truncated, truncated
        if info.get("scored", True):
            frame["reward"] = float(reward)
        elif reward:
            metadata["unscored_reward"] = float(reward)
    return frame


def fault_after(last: Frame, detail: str) -> Frame:
    """The unscored end of an episode whose environment is lost."""
    ending = {"success": None, "scored": False, "answer": None, "stop_reason": "fault"}
    metadata = {**last["metadata"], **ending, "detail": detail, "truncated": True, "timings": {}}
    return Frame(observation=last["observation"], reward=None, done=True, metadata=metadata)


def unpack(frame: Frame) -> StepResult:
    """The inverse of `pack`."""
    observation: dict[str, Any] = dict(frame["observation"])
    if "screenshot" in observation:
        observation["screenshot"] = unpack_image(observation["screenshot"])
    items = dict(frame["metadata"])
    truncated, unscored = items.pop("truncated", False), items.pop("unscored_reward", 0.0)
    timings = items.pop("timings")
    reward = unscored if frame["reward"] is None else frame["reward"]
    terminated = frame["done"] and not truncated
    return cast(Observation, observation), reward, terminated, truncated, StepInfo(items, timings)


def pack_image(pixels: NDArray[np.uint8]) -> str:
    """A PNG file in base64."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


def unpack_image(text: str) -> NDArray[np.uint8]:
    return np.array(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]))


def pack_error(error: Exception) -> AwgError:
    """OpenEnv sends only an error's text, so its kind goes in front."""
    kind = next((name for name, kind in _ERRORS.items() if isinstance(error, kind)), "AwgError")
    return AwgError(well_formed(f"{kind}: {error}"))


def unpack_error(data: Mapping[str, Any]) -> Exception:
    """The error that one of OpenEnv's error messages stands for."""
    if data.get("code") == "CAPACITY_REACHED":
        return ConfigError(
            f"The server is full: all its {data['max_sessions']} sessions are in use. Open fewer "
            "environments at once (--num-envs), or start it with a higher --max-sessions."
        )
    kind, _, text = str(data.get("message")).partition(": ")
    if kind in _ERRORS:
        return _ERRORS[kind](text)
    return AwgError(f"The server refused: {data.get('message')}")


def _as_json(value: object) -> Any:
    def plain(other: Any) -> Any:
        return other.tolist() if hasattr(other, "tolist") else str(other)

    return json.loads(well_formed(json.dumps(value, default=plain, ensure_ascii=False)))
