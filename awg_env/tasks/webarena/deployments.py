"""The official sites, and where they run: the `sites` argument and the environment variables."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from awg_env.browser.session.login import Control, LoginForm
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import read_json, read_yaml
from awg_env.tasks.sites import Account, Website, base_url
from awg_env.tasks.webarena.restore import HookSetting, ResetHook, load_hook

SitesSetting = Mapping[str, object] | Sequence[Mapping[str, object]] | str | os.PathLike[str]

_RESET_KEY = "full_reset"
_Given = dict[str, tuple[object, str]]
"""For each name, its value and where that came from."""


_SHOP_FORM = LoginForm(
    path="/customer/account/login/",
    username=Control("exact_label", "Email"),
    password=Control("exact_label", "Password"),
    submit=Control("button", "Sign In"),
    check_path="/wishlist/",
)
_ADMIN_FORM = LoginForm(
    path="",
    username=Control("placeholder", "user name"),
    password=Control("placeholder", "password"),
    submit=Control("button", "Sign in"),
    # The official harness asks for /dashboard, which is a 404 page with the same menu.
    check_path="/admin/dashboard/",
    check_text="Dashboard",
)
_FORUM_FORM = LoginForm(
    path="/login",
    username=Control("label", "Username"),
    password=Control("label", "Password"),
    submit=Control("button", "Log in"),
    check_path="/user/{username}/account",
    check_text="Delete",
)
_GITLAB_FORM = LoginForm(
    path="/users/sign_in",
    username=Control("test_id", "username-field"),
    password=Control("test_id", "password-field"),
    submit=Control("test_id", "sign-in-button"),
    check_path="/-/profile",
)
_ACCOUNTS = {
    "shopping": Account(_SHOP_FORM, "emma.lopez@gmail.com", "Password.123"),
    "shopping_admin": Account(_ADMIN_FORM, "admin", "admin1234"),
    "reddit": Account(_FORUM_FORM, "MarvelsGrantMan136", "test1234"),
    "gitlab": Account(_GITLAB_FORM, "byteblaze", "hello1234"),
}
"""The benchmark's published demo accounts."""
OFFICIAL = {
    "shopping": "http://HOST:7770",
    "shopping_admin": "http://HOST:7780/admin",
    "reddit": "http://HOST:9999",
    "gitlab": "http://HOST:8023",
    "map": "http://HOST:3000",
    "wikipedia": "http://HOST:8888/wikipedia_en_all_maxi_2022-05/A/User:The_other_Kiwix_guy/Landing",
    "homepage": "http://HOST:4399",
}
"""Each site's usual address."""
READ_ONLY = frozenset(OFFICIAL.keys() - _ACCOUNTS.keys())


def site_at(name: str, url: str) -> Website:
    """The site of this name, with its account if it has one."""
    if not (demo := _ACCOUNTS.get(name)):
        return Website(name, url)
    variable = f"WA_{name.upper()}"
    advice = (
        f"Check that {variable} is the {name} site, as in {OFFICIAL[name]}. "
        f"If the demo account was changed, set {variable}_USERNAME and {variable}_PASSWORD."
    )
    account = replace(demo, **credentials(name, username=demo.username, password=demo.password))
    return Website(name, url, account, advice)


def credentials(name: str, **defaults: str) -> dict[str, Any]:
    """`WA_<NAME>_USERNAME` and `WA_<NAME>_PASSWORD`, or else the defaults."""
    return {k: os.environ.get(f"WA_{name}_{k}".upper()) or v for k, v in defaults.items()}


@dataclass(frozen=True)
class Deployment:
    """One copy of the sites, by lower-case name, and how to restore it."""

    sites: Mapping[str, Website]
    hook: ResetHook | None = field(repr=False)
    clean: set[str] = field(default_factory=set)
    """The sites that this environment has restored, and asked no task to change since."""
    worked_on: set[str] = field(default_factory=set)
    """With no hook, the tasks whose changes this environment may have left on the sites."""

    def missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name not in self.sites]

    async def restore(self, names: Iterable[str]) -> None:
        """Run the reset hook for those of the named sites that tasks can change."""
        urls = {name.upper(): self.sites[name].url for name in names if name not in READ_ONLY}
        if not urls:
            return
        if self.hook is None:
            raise ConfigError(
                f"Cannot restore {', '.join(urls)}: there is no reset hook. Give a command or a "
                "reset service's URL as reset_hook= (--reset-hook), or set WA_FULL_RESET."
            )
        await self.hook.restore(urls)
        self.clean.update(name.lower() for name in urls)


def load_deployments(
    sites: SitesSetting | None,
    reset_hook: HookSetting | None = None,
    own_sites: Collection[str] = (),
) -> list[Deployment]:
    """At least one deployment, perhaps with no site. `own_sites` are a task file's further names.

    A single deployment takes the sites that it does not mention from the environment.
    """
    names = list(dict.fromkeys([*OFFICIAL, *own_sites]))
    where = "sites"
    given: object = {} if sites is None else sites
    if isinstance(given, str | os.PathLike):
        where, given = str(given), _read(given)
    entries = list(given) if isinstance(given, list | tuple) else [given]
    if not entries:
        raise ConfigError(f"{where} is an empty list. Give one mapping for each deployment.")

    deployments = []
    for number, entry in enumerate(entries, 1):
        if len(entries) == 1:
            settings = _from_environment(names) | _from_mapping(entry, names, where)
        else:
            settings = _from_mapping(entry, names, f"{where}, deployment {number}")
        deployments.append(_build(settings, reset_hook))
    _require_interchangeable(deployments, where)
    return deployments


def how_to_configure(names: Sequence[str]) -> str:
    """The fix for sites that have no URL."""
    usual = {name: OFFICIAL.get(name, "http://HOST:PORT") for name in names}
    exports = "".join(f"  export WA_{name.upper()}={url}\n" for name, url in usual.items())
    return (
        "WebArena's sites are Docker images that you host yourself (docs/webarena.md has the "
        f"commands). Once they are up, set:\n{exports}"
        f"or pass sites={{{names[0].upper()!r}: URL}}. `awg doctor webarena` checks them.\n"
        "With no Docker, AutoWeb-Sandbox-v1 has the same kind of tasks on sites that it starts "
        "by itself (the 'sandbox' extra)."
    )


def _read(path: str | os.PathLike[str]) -> object:
    if "://" in str(path):
        raise ConfigError("sites must say which site a URL is, as in {'MAP': url}.")
    file = Path(path).expanduser()
    # JSON indented with tabs is not YAML.
    return read_json(file) if file.suffix.lower() == ".json" else read_yaml(file)


def _from_environment(names: Sequence[str]) -> _Given:
    found: _Given = {}
    for name in [*names, _RESET_KEY]:
        # Bare names such as MAP and GITLAB also serve other programs, so only a URL counts.
        bare = name in OFFICIAL and "://" in os.environ.get(name.upper(), "")
        for variable in [name.upper()] * bare + [f"WA_{name.upper()}"]:
            # BrowserGym demands every variable, and its users write "todo" for a missing site.
            if (value := os.environ.get(variable, "").strip()).lower() not in ("", "todo"):
                found[name] = value, variable
    return found


def _from_mapping(entry: object, names: Sequence[str], where: str) -> _Given:
    if not isinstance(entry, Mapping):
        raise ConfigError(
            f"{where} must map site names to URLs, as in {{'MAP': 'http://localhost:3000'}}, "
            "or be a list of such mappings."
        )
    settings: _Given = {}
    valid = [*names, _RESET_KEY]
    for key, value in entry.items():
        name = str(key).strip().strip("_").lower()
        name = name if name in valid else name.removeprefix("wa_")
        if name not in valid:
            raise ConfigError(f"{where}: {unknown_name('site', key, valid)}")
        if name in settings:
            raise ConfigError(f"{where} gives {name.upper()} twice.")
        settings[name] = value, f"{where}: {name.upper()}"
    return settings


def _build(settings: _Given, reset_hook: HookSetting | None) -> Deployment:
    present = {name: given for name, given in settings.items() if given[0] not in (None, "")}
    hook = present.pop(_RESET_KEY, None)
    if reset_hook is not None:
        hook = reset_hook, "reset_hook"
    sites = {name: site_at(name, base_url(*given)) for name, given in present.items()}
    return Deployment(sites, load_hook(*hook) if hook else None)


def _require_interchangeable(deployments: Sequence[Deployment], where: str) -> None:
    """Any task may go to any deployment, and must not disturb the others."""
    names = {name for deployment in deployments for name in deployment.sites}
    owners: dict[str, int] = {}
    for number, deployment in enumerate(deployments, 1):
        if missing := deployment.missing(sorted(names)):
            raise ConfigError(
                f"{where}, deployment {number} lacks {', '.join(missing).upper()}. "
                "Every deployment must have the same sites."
            )
        urls = [site.url for name, site in deployment.sites.items() if name not in READ_ONLY]
        if deployment.hook and deployment.hook.url:
            urls.append(deployment.hook.url)
        for url in urls:
            if owners.setdefault(url, number) != number:
                raise ConfigError(
                    f"{where}: deployments {owners[url]} and {number} share {url}. Each needs its "
                    "own sites and FULL_RESET service; only MAP and WIKIPEDIA can be shared."
                )
