"""A saved MaskablePPO model as a policy: the `sb3:` kind."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from awg_agents.policies.base import BasePolicy, PolicyOptions
from awg_env.actions import Action
from awg_env.errors import ConfigError, require
from awg_env.files import sha256_of
from awg_env.wrappers.encoding import Encoder, require_ids

__all__ = ["SB3Policy"]


class SB3Policy(BasePolicy):
    """Plays the likeliest possible action of a model trained on `DiscreteActions`.

    Args:
        model: A `MaskablePPO`.
        details: More to say of the model in a run's record.
    """

    sees_screenshots = False

    def __init__(self, model: Any, details: Mapping[str, Any] | None = None) -> None:
        self._model = model
        self._details = dict(details or {})
        self._encoder = _encoder_for(model.observation_space)
        # A model keeps its current distribution on itself, so calls must not overlap.
        self._lock = threading.Lock()

    def __call__(self, observation: Mapping[str, Any]) -> Action:
        page = self._encoder.encode(observation)
        with self._lock:
            index, _ = self._model.predict(page.arrays, action_masks=page.mask, deterministic=True)
        return page.actions[int(index)]

    def describe(self) -> dict[str, Any]:
        return {"training_steps": self._model.num_timesteps, **self._details}


def _encoder_for(space: Any) -> Encoder:
    if pairs := getattr(space, "spaces", {}).get("pairs"):
        encoder = Encoder(*pairs.shape[:2])
        if encoder.observation_space == space:
            return encoder
    raise ConfigError(
        "The model was not trained on this version of awg_env.wrappers.DiscreteActions: "
        f"its observations are {str(space)[:200]}. Train it again with that wrapper."
    )


def sb3_policy(spec: str, options: PolicyOptions) -> SB3Policy:
    """Load what `MaskablePPO.save` wrote. Such a file can run code, so it must be trusted."""
    require_ids(options.action_set)
    path = Path(argument := spec.partition(":")[2]).expanduser()
    file = next((f for f in (path, Path(f"{path}.zip")) if f.is_file()), None)
    if file is None:
        raise ConfigError(
            f"There is no model file at {argument!r}. "
            "Write sb3:PATH, with the path that you gave to MaskablePPO.save."
        )
    algorithm = require("sb3_contrib", "sb3").MaskablePPO
    try:
        model = algorithm.load(file, device=options.device or "cpu")
    except Exception as error:
        raise ConfigError(f"{file} is not a saved MaskablePPO model: {error}") from error
    return SB3Policy(model, {"sha256": sha256_of(file)})
