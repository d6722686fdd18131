"""The few lines that say how to install, set up and start an application."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, SecretStr

from awg_env.errors import ConfigError, unknown_name
from awg_env.files import read_yaml, validate

BUNDLED = Path(__file__).with_name("bundled")
FILE_NAME = "app.yaml"
POSTGRESQL = "postgresql"


def _host_label(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name.lower()):
        raise ValueError("it becomes a host name, so use only letters, digits and hyphens")
    return name.lower()


def _inside_state(database: str) -> str:
    if database.lower() in (POSTGRESQL, "postgres"):
        return POSTGRESQL
    path = PurePosixPath(re.sub(r"^\$(STATE|\{STATE\})/", "", database))
    if path.is_absolute() or ".." in path.parts or ":" in database or not path.name:
        raise ValueError(f"give an SQLite file's path inside $STATE, or {POSTGRESQL!r}")
    return str(path)


def _url_path(path: str) -> str:
    if "://" in path:
        raise ValueError("give a path such as /login, with no host")
    return "/" + path.lstrip("/")


UrlPath = Annotated[str, AfterValidator(_url_path)]
_STRICT = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Login(BaseModel):
    """A page with a password field, and the account to type into it."""

    model_config = _STRICT

    path: UrlPath
    username: str
    password: SecretStr


class Manifest(BaseModel):
    """An application. Its commands are code, to be trusted as a Makefile is."""

    model_config = _STRICT

    name: Annotated[str, AfterValidator(_host_label)]
    """The browser sees `http://NAME.test/`, which commands get as `$URL`."""
    install: str = ""
    """Runs once, and fills `$APP`."""
    setup: str = Field(min_length=1)
    """Runs once, and fills the empty folder `$STATE` with all that the application writes."""
    start: str = Field(min_length=1)
    """Runs for each environment, on a copy of `$STATE`, and serves `$PORT` in the foreground."""
    database: Annotated[str, AfterValidator(_inside_state)]
    """An SQLite file inside `$STATE`. Or `postgresql`, and commands get a `$DATABASE_URL`."""
    restart: bool = True
    """Whether a reset restarts the process. It need not if the process keeps nothing in memory."""
    login: Login | None = None
    home: UrlPath = "/"
    """Where an episode starts."""
    clock: Literal["held", "real"] = "held"
    """`real` is for an application that cannot run under libfaketime."""

    _folder: Path = PrivateAttr()

    @property
    def folder(self) -> Path:
        """Where the manifest lies, and its commands run."""
        return self._folder

    @property
    def fingerprint(self) -> str:
        """Differs for a manifest that may run the application otherwise."""
        if self._folder.is_relative_to(BUNDLED):
            return self.name
        digest = hashlib.sha256(self.model_dump_json(exclude={"login"}).encode())
        return f"{self.name}-{digest.hexdigest()[:12]}"

    @property
    def origin(self) -> str:
        return f"http://{self.name}.test"

    @property
    def url(self) -> str:
        return f"{self.origin}/"


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{FILE_NAME}"))


def load_manifest(app: str | Path) -> Manifest:
    """The manifest of a bundled application by its name, or the one in a file or a folder."""
    name, path = str(app).strip().lower(), Path(str(app).strip()).expanduser()
    if isinstance(app, str) and name in bundled_names():
        path = BUNDLED / name
    elif not path.exists() and not path.suffix and len(path.parts) <= 1:
        raise unknown_name("application", app, [*bundled_names(), "a manifest's path"])
    path = path / FILE_NAME if path.is_dir() else path
    fields = read_yaml(path)
    if not isinstance(fields, dict):
        raise ConfigError(f"{path} is not a manifest. It needs name, setup, start and database.")
    # A key that was left empty means its default.
    manifest = validate(Manifest, {k: v for k, v in fields.items() if v is not None}, path)
    manifest._folder = path.absolute().parent
    return manifest
