"""Every application's templates, sites and harmless changes, gathered from the folders."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from awg_env.tasks.judge import Facts, Verdict, allowed, judge
from awg_env.tasks.sandbox.addresses import FILES
from awg_env.tasks.sandbox.apps import APPS
from awg_env.tasks.sandbox.template import Goal, Template


def modules_in(package: str) -> Iterator[ModuleType]:
    """A package's modules, at any depth and in a fixed order."""
    for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        yield import_module(found.name)


TEMPLATES = {
    value.name: value
    for app in APPS.values()
    for module in modules_in(f"{app.package}.templates")
    for value in vars(module).values()
    if isinstance(value, Template)
}
ENTRANCES = {entrance.name: entrance for app in APPS.values() for entrance in app.entrances}
HARMLESS = (
    # The search index and the stored files follow from the rows that refer to them.
    allowed("project_searchdocument"),
    allowed(FILES),
    # A session may log in again.
    allowed("auth_user", "last_login"),
    *(allowance for app in APPS.values() for allowance in app.harmless),
)


def verdict(goal: Goal, facts: Facts) -> Verdict:
    return judge(goal.conditions, (*goal.allowed, *HARMLESS), facts)
