"""`AutoWeb-WebArena-v0`: the tasks, the deployments that they run on, and the protocol."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

from awg_env.browser import SessionOptions
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import validate
from awg_env.tasks.base import Split, Suite, Task, TaskRequest
from awg_env.tasks.webarena import health
from awg_env.tasks.webarena.catalog import Selection, load_classic, load_verified
from awg_env.tasks.webarena.deployments import (
    READ_ONLY,
    SitesSetting,
    how_to_configure,
    load_deployments,
)
from awg_env.tasks.webarena.judge import JudgeFunction, load_judge
from awg_env.tasks.webarena.restore import HookSetting
from awg_env.tasks.webarena.task import STOPS_IN_WORDS, ClassicTask, Rules
from awg_env.tasks.webarena.verified import VerifiedTask

__all__ = ["WebArenaSuite"]


class WebArenaSuite(Suite):
    """WebArena's tasks on sites that the user hosts. See also docs/webarena.md.

    Args:
        task: Ids, ranges, sites, splits, "runnable", "hard" or "all".
        sites: URLs by site name, a list of such deployments, or a file of either.
            By default, the `WA_*` variables.
        task_file: Tasks in WebArena's format, in place of the official ones.
        judge: Decides `fuzzy_match` checks: "openai:MODEL", an endpoint's settings or a function.
        scoring: The original checks, or WebArena-Verified's tasks and evaluator.
        reset_hook: Restores the sites: a reset service's URL, a command or a function.
        logins: Log in as the official harness does, or to all of a task's sites.
        na_hint: Add to the goal that an impossible task is answered with N/A.
        site_hint: Add the sites' URLs to the goal of a task that spans several.
        forced_stops: End an episode that repeats itself.
        score_wait: Seconds that a check waits after it opens a page.
        har_dir: Where WebArena-Verified's traces are kept.
    """

    # These sites can take many seconds over a page. A quick page is not held up by this.
    default_settings = MappingProxyType({"settle_timeout": 15, "step_timeout": 90})

    def __init__(
        self,
        task: Selection = "all",
        *,
        sites: SitesSetting | None = None,
        task_file: str | os.PathLike[str] | None = None,
        judge: str | Mapping[str, Any] | JudgeFunction | None = None,
        scoring: Literal["classic", "verified"] = "classic",
        reset_hook: HookSetting | None = None,
        logins: Literal["official", "all"] = "official",
        na_hint: bool = False,
        site_hint: bool = True,
        forced_stops: bool = True,
        score_wait: float = 3.0,
        har_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        if scoring == "verified":
            _refuse(scoring, task_file=task_file, judge=judge, na_hint=na_hint)
            self.catalog = load_verified()
            logins = "all"  # Its tasks name no logins of their own.
        elif scoring == "classic":
            _refuse(scoring, har_dir=har_dir)
            self.catalog = load_classic(task_file)
        else:
            raise unknown_name("scoring", scoring, ["classic", "verified"])
        self.scoring = scoring
        self.judge = load_judge(judge)
        self.deployments = load_deployments(sites, reset_hook, self.catalog.site_names)
        self.replicas = len(self.deployments)
        self.can_restore = self.auto_restore = all(each.hook for each in self.deployments)
        rules = Rules(logins, na_hint, site_hint, forced_stops, score_wait)
        self.rules = validate(Rules, asdict(rules), "AutoWeb-WebArena-v0")
        self._har_dir = _writable(har_dir) if har_dir else None

        self.task_ids = self.catalog.select(task, lambda task_id: not self.missing(task_id))
        if not self.task_ids:
            raise ConfigError(f"No task can run. {how_to_configure(self.catalog.site_names)}")

    def task(self, request: TaskRequest) -> Task:
        spec = self.catalog.get(request.task_id)
        if missing := self.missing(spec.task_id):
            raise ConfigError(
                f"WebArena task {spec.task_id} needs {', '.join(missing).upper()}, "
                "for which no URL is set. " + how_to_configure(missing)
            )
        deployment = self.deployments[request.replica]
        common = (deployment, self.rules, request.restore, self.changes(spec.task_id))
        if self.scoring == "classic":
            return ClassicTask(spec, *common, self.judge)
        return VerifiedTask(spec, *common, self._har_dir)

    def split_of(self, task_id: str) -> Split | None:
        return self.catalog.get(task_id).split

    def missing(self, task_id: str) -> list[str]:
        """The sites that the task needs and that have no URL."""
        return self.deployments[0].missing(self.catalog.get(task_id).needed_sites)

    def drawable(self) -> Sequence[str]:
        # If no task can run, draw from them all, so that `reset` says which site is missing.
        return [task_id for task_id in self.task_ids if not self.missing(task_id)] or self.task_ids

    def locks(self, task_id: str) -> tuple[str, ...]:
        # A task that only reads takes the lock too: earlier tasks can change its answer.
        return tuple(
            name for name in self.catalog.get(task_id).needed_sites if name not in READ_ONLY
        )

    def changes(self, task_id: str) -> bool:
        return self.catalog.get(task_id).asks_for_a_change and bool(self.locks(task_id))

    def groups(self, task_id: str) -> tuple[str, ...]:
        return tuple(self.catalog.get(task_id).sites)

    def require_runnable(self) -> None:
        """Raise unless every selected task has its sites, so that no run silently skips some."""
        blocked = [task_id for task_id in self.task_ids if self.missing(task_id)]
        if not blocked:
            return
        missing = sorted({name for task_id in blocked for name in self.missing(task_id)})
        others = len(self.task_ids) - len(blocked)
        raise ConfigError(
            f"No URL is set for {', '.join(missing).upper()}, needed by {len(blocked)} of the "
            f"{len(self.task_ids)} selected tasks. "
            + ("`--tasks runnable` selects the tasks whose sites are set. " if others else "")
            + how_to_configure(missing)
        )

    async def check_services(self, options: SessionOptions) -> None:
        self.require_runnable()
        specs = [self.catalog.get(task_id) for task_id in self.task_ids]
        sites = self.deployments[0].sites
        needs = health.Needs(
            sites=sorted({name for spec in specs for name in spec.needed_sites}),
            logins={site.name for spec in specs for site in self.rules.login_sites(spec, sites)},
            shop_api=any(spec.uses_shop_api for spec in specs),
        )
        await health.require_ready(self.deployments, self.judge, needs, options)

    def agent_rules(self) -> str:
        return STOPS_IN_WORDS if self.rules.forced_stops else ""

    def warnings(self) -> list[str]:
        judged = sum(self.catalog.get(task_id).needs_judge for task_id in self.task_ids)
        if not judged or self.judge:
            return []
        return [
            f"No judge is set, so up to {judged} of the {len(self.task_ids)} selected tasks will "
            "stay unscored. Pass --judge openai:MODEL."
        ]

    def describe(self) -> dict[str, Any]:
        verified = self.scoring == "verified"
        return {
            "scoring": self.scoring,
            "evaluator": metadata.version("webarena-verified") if verified else None,
            "task_file": {
                "name": self.catalog.name,
                "sha256": self.catalog.sha256,
                "tasks": len(self.catalog.tasks),
                "official": self.catalog.official,
            },
            "judge": self.judge.describe() if self.judge else None,
            **asdict(self.rules),
            "deployments": [
                {
                    "sites": {name: site.url for name, site in deployment.sites.items()},
                    "reset_hook": deployment.hook.kind if deployment.hook else None,
                }
                for deployment in self.deployments
            ],
        }


def _refuse(scoring: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value:
            raise ConfigError(f"{name} has no use with scoring={scoring!r}. Leave one of them out.")


def _writable(folder: str | os.PathLike[str]) -> Path:
    path = Path(folder).expanduser().absolute()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"Cannot make the folder har_dir={path}: {error.strerror}.") from error
    return path
