"""The parts of an environment's configuration that a run records."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from awg_agents.rollout import EnvSpec
from awg_agents.rollout.envs import wrapper_name

_ALWAYS_RECORDED = {
    *("max_steps", "max_html_chars", "action_set", "ocr", "ocr_languages"),
    *("settle_timeout", "allowed_origins", "viewport", "locale"),
}
_SETUP = {"screenshot", "draw_ids"}
_NO_BEARING_ON_SCORES = {"step_timeout", "render_mode", "headed"}


def describe_env(
    spec: EnvSpec, suite: Mapping[str, Any] | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The environment's share of a run's `protocol`, and the run's `setup`.

    Values are the resolved ones, so that leaving an argument out equals giving its default.

    Args:
        spec: The environment.
        suite: Its suite's `describe()`, if a check has made that more exact.
    """
    env = spec.make()
    described = dict(env.suite.describe() if suite is None else suite)
    setup = env.settings.model_dump(include=_SETUP)
    # Everyone hosts the sites somewhere else, which must not keep their scores apart.
    if "deployments" in described:
        setup["deployments"] = described.pop("deployments")
    # Any other setting is recorded only when in use, so that adding one changes no protocol.
    in_use = {*env.settings.model_dump(exclude_defaults=True), *env.suite.default_settings}
    names = _ALWAYS_RECORDED | (in_use - _SETUP - _NO_BEARING_ON_SCORES)
    settings = env.settings.model_dump(include=names)
    if "settle_timeout" in in_use:  # A short step_timeout cuts it down.
        settings["settle_timeout"] = env.settings.longest_wait
    if env.settings.files:  # Their folders are this machine's own.
        settings["files"] = sorted(path.name for path in env.settings.files)
    protocol = {"env_id": spec.env_id, "settings": settings, "suite": described}
    if spec.wrappers:
        return protocol | {"wrappers": list(map(wrapper_name, spec.wrappers))}, setup
    return protocol, setup


def recorded_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a stored protocol's settings that may be given to an environment again.

    A run's folder may come from a stranger, so it sets only what a run can record.
    """
    from awg_env.settings import Settings

    fields = Settings.model_fields
    safe = {name for name in fields if not fields[name].exclude} - _NO_BEARING_ON_SCORES
    return {name: value for name, value in settings.items() if name in safe}
