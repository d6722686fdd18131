"""`awg doctor`: what is installed, what is missing, and how to fix it."""

import platform
import sys
from collections.abc import Callable
from functools import partial
from importlib import metadata

import typer
from packaging.requirements import Requirement

from awg_agents.cli.webarena import check_webarena
from awg_agents.support.terminal import say
from awg_env import AwgError, MissingDependencyError
from awg_env.errors import how_to_install

_DISTRIBUTION = "awg-gym"


def _browser() -> str:
    from awg_env.browser import run
    from awg_env.browser.process import describe_browser

    executable, version = run(describe_browser())
    return f"Chromium {version} ({executable})"


def _fonts() -> str:
    from awg_env.browser import run
    from awg_env.browser.native.painter import scripts_without_a_font

    if missing := run(scripts_without_a_font()):
        raise MissingDependencyError(
            f"Screenshots show boxes for {', '.join(missing)}. Run `apt-get install "
            "fonts-wqy-microhei fonts-noto-color-emoji`, or install other fonts that have them."
        )
    return "Chinese, Japanese, Korean and emoji are drawn"


def _miniwob() -> str:
    import gymnasium as gym

    from awg_env.tasks.miniwob import all_tasks

    with gym.make("AutoWeb-MiniWoB-v0", task="click-test") as env:
        env.reset(seed=0)
        if not env.step("click('A')")[4].get("success"):
            raise AwgError("A click did not register. Set AWG_BROWSER to a current Chromium.")
    return f"{len(all_tasks())} tasks; a trial episode succeeded"


def _extra(name: str) -> str:
    requirements = map(Requirement, metadata.requires(_DISTRIBUTION) or ())
    wanted = [r for r in requirements if r.marker and r.marker.evaluate({"extra": name})]
    fix = f"To get it, {how_to_install(name)}"
    found = []
    for requirement in wanted:
        try:
            version = metadata.version(requirement.name)
        except metadata.PackageNotFoundError:
            raise MissingDependencyError(f"No {requirement.name}. {fix}") from None
        if not requirement.specifier.contains(version, prereleases=True):
            needed = f"{requirement.name}{requirement.specifier}"
            raise MissingDependencyError(f"Found version {version}, not {needed}. {fix}")
        found.append(f"{requirement.name} {version}")
    if name == "ocr":
        from awg_env.page.ocr import DEFAULT_LANGUAGES, check_installed

        check_installed(DEFAULT_LANGUAGES)
    return ", ".join(found)


def _report(name: str, check: Callable[[], str], failure: str = "FAILED") -> bool:
    try:
        say(f"ok       {name}: {check()}")
    except AwgError as error:
        say(f"{failure:8} {name}: {error}", style="yellow")
        return False
    return True


def doctor(
    context: typer.Context,
    browser_only: bool = typer.Option(False, "--browser-only", help="Only the browser and fonts."),
) -> None:
    """Check the installation. Exits with 1 if environments cannot run; extras are optional."""
    if context.invoked_subcommand:
        return
    version = metadata.version(_DISTRIBUTION)
    say(f"awg-gym {version}, Python {platform.python_version()} ({sys.executable})")
    if works := _report("browser", _browser):
        _report("fonts", _fonts, failure="missing")
        works = browser_only or _report("MiniWoB++", _miniwob)
    for name in (
        () if browser_only else metadata.metadata(_DISTRIBUTION).get_all("Provides-Extra", ())
    ):
        if name != "dev":
            _report(f"extra {name}", partial(_extra, name), failure="missing")
    raise typer.Exit(0 if works else 1)


def check_application(
    app: str = typer.Option(..., help="A manifest's path, or a bundled application's name."),
) -> None:
    """Start an application, log in, and show that a reset leaves nothing behind."""
    from awg_env.browser import run
    from awg_env.tasks.apps.doctor import check_app
    from awg_env.tasks.apps.manifest import load_manifest

    run(check_app(load_manifest(app), lambda name, finding: say(f"ok       {name}: {finding}")))


def register(app: typer.Typer) -> None:
    group = typer.Typer(rich_markup_mode=None)
    group.callback(invoke_without_command=True)(doctor)
    group.command("app")(check_application)
    group.command("webarena")(check_webarena)
    app.add_typer(group, name="doctor")
