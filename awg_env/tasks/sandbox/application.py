"""What an application's folder declares. docs/sandbox.md lists the files that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass

from awg_env.browser.session.login import LoginForm
from awg_env.tasks.judge import Allowed
from awg_env.tasks.sandbox.addresses import host_of
from awg_env.tasks.sitetask.sites import Account, Site

PASSWORD = "sandbox-demo"
"""The password of each of the agent's accounts."""


@dataclass(frozen=True)
class Entrance:
    """One site of an application, at `http://NAME.test`.

    Args:
        name: The site's name in templates.
        form: How to log in. Every reset fetches its `check_path`, so name a cheap page.
        username: The agent's account.
        root: The path that the form's paths and `home` continue.
        home: Where an episode starts.
    """

    name: str
    form: LoginForm
    username: str
    root: str = ""
    home: str = "/"

    @property
    def site(self) -> Site:
        url = f"http://{host_of(self.name)}{self.root}"
        return Site(self.name, url, Account(self.form, self.username, PASSWORD))


@dataclass(frozen=True)
class Application:
    """A piece of web software in the sandbox.

    Args:
        package: The folder, as `__name__`.
        entrances: Its sites.
        requires: The modules that it needs, each with its distribution's name.
        harmless: The changes that no task counts, such as view counters and logs.
        background: Parts of the paths to which its pages post by themselves, on a timer. Such
            requests do not move the episode's clock.
    """

    package: str
    entrances: tuple[Entrance, ...]
    requires: Mapping[str, str]
    harmless: tuple[Allowed, ...] = ()
    background: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]
