"""The settings that a checkpoint was trained with, saved beside its weights."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from awg_agents.prompt.building import Message, PromptForm, Scope, build_prompt, check_focus
from awg_agents.prompt.template import compiled, read_template
from awg_agents.prompt.turns import resized
from awg_env.actions.definitions import Action, actions_in
from awg_env.actions.dialects import get_dialect
from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, read_json, validate, write_atomic
from awg_env.migrate import upgrade

if TYPE_CHECKING:
    from awg_env.settings import Settings

RECORD_FILE = "awg-prompt.json"
_TOLD = ("action_set", "dialect", "memory", "scope")
_OBSERVING = (*_TOLD, "page_format", "show_links", "max_html_chars", "ocr", "ocr_languages")
_DRAWING = (*_OBSERVING, "viewport")


class PromptRecord(BaseModel):
    """With these, sampling builds the very tokens that training did."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[2] = 2
    """Covers the wording too: a checkpoint depends on every token of its prompt."""
    form: PromptForm = "compact"
    show_url: bool = True
    focus: int | None = Field(default=None, ge=3)
    """The compact form shows only this many controls: those that bear most on the task."""
    max_tokens: int | None = Field(default=None, ge=32)
    """The longest prompt. None means whatever the model's context leaves beside the reply."""
    action_set: str = "paper"
    """The actions that the full form lists. With `pixels`, every form shows the screen."""
    dialect: str | None = None
    """A model's own computer-use format. It implies `pixels`, and by default the full form."""
    memory: bool = False
    """The full form says that comments are kept."""
    scope: Scope = "viewport"
    """How much of the page the full form says is shown."""
    template: str | None = None
    """The text of a Jinja template. It counts as a full form, since it can list the actions."""
    reworded: dict[str, str] = {}
    """The help of each action that read otherwise in training than it does today."""
    constrain: bool = False
    """It was trained among valid actions alone, so nothing taught it to avoid other replies."""
    env: dict[str, Any] = {}
    """The environment's arguments that shaped its observations, where they were not the default."""

    @model_validator(mode="before")
    @classmethod
    def _from_stored(cls, data: Any) -> Any:
        if isinstance(data, dict) and "version" in data:
            data = upgrade("prompt", data, "The prompt record")
        if isinstance(data, dict) and data.get("dialect"):
            data = {"action_set": "pixels", "form": "full"} | data
            if data["action_set"] != "pixels":
                raise ValueError("a dialect has the pixels actions, so leave out action_set")
        if not (isinstance(data, dict) and isinstance(data.get("template"), str)):
            return data
        if data.get("form", "full") != "full":
            raise ValueError("a template takes the place of the form, so leave out form")
        compiled(data["template"])
        return data | {"form": "full"}

    @model_validator(mode="after")
    def _focus_has_a_page(self) -> PromptRecord:
        check_focus(self.focus, self.form, bool(self.screenshots))
        return self

    @classmethod
    def named(cls, prompt: PathLike) -> PromptRecord:
        """The settings for `full`, `compact`, a template's file or a checkpoint's folder."""
        if prompt in get_args(PromptForm):
            return validate(cls, {"form": prompt}, "prompt")
        file = Path(prompt).expanduser()
        if (file / RECORD_FILE).is_file() or file.name == RECORD_FILE:
            return cls.read(file / RECORD_FILE if file.is_dir() else file)
        if not file.is_file():
            raise ConfigError(
                f"The prompt {str(prompt)!r} is not full, compact or a file, nor a checkpoint's "
                f"folder with its {RECORD_FILE}."
            )
        return cls(template=read_template(file))

    @field_validator("action_set")
    @classmethod
    def _known_set(cls, name: str) -> str:
        actions_in(name := name.strip().lower())
        return name

    @field_validator("dialect")
    @classmethod
    def _known_dialect(cls, name: str | None) -> str | None:
        if name is not None:
            get_dialect(name := name.strip().lower())
        return name

    @field_validator("env")
    @classmethod
    def _only_what_is_observed(cls, env: dict[str, Any]) -> dict[str, Any]:
        """A stranger's checkpoint must not choose a proxy, or files to upload."""
        if others := sorted(env.keys() - set(_DRAWING)):
            raise unknown_name("setting of a checkpoint", others[0], _DRAWING)
        return env

    @property
    def is_stored(self) -> bool:
        """Whether it came with a checkpoint, and so gives every setting and not just a wording."""
        return "version" in self.model_fields_set

    @property
    def screenshots(self) -> int:
        """How many of the latest screenshots its prompt needs at most. 0 for a prompt of text."""
        if self.dialect:
            return get_dialect(self.dialect).screenshots
        return int(self.action_set == "pixels")

    def shown(self, screenshot: Image) -> Image:
        """A screenshot as the prompt holds it."""
        return resized(screenshot, get_dialect(self.dialect)) if self.dialect else screenshot

    def completion(
        self, actions: Sequence[Action], screen: tuple[int, int], thought: str = ""
    ) -> str:
        """The reply that a model should write for these actions, on a screen of that size."""
        if self.dialect:
            return get_dialect(self.dialect).write(actions, screen, thought)
        comment = [f"# {' '.join(thought.split())}"] if thought.strip() else []
        return "\n".join([*comment, *map(str, actions)])

    def build(
        self,
        observation: Mapping[str, Any],
        count: Callable[[Sequence[Message]], int],
        max_tokens: int | None,
        *,
        question: bool = False,
        rules: str = "",
        tools: bool = False,
        screenshots: Sequence[Image] = (),
    ) -> list[Message]:
        """The prompt under these settings. The arguments are those of `build_prompt`."""
        own = self.model_dump(include={"form", "show_url", "focus", "template", "reworded", *_TOLD})
        asked: dict[str, Any] = {"question": question, "rules": rules, "tools": tools}
        asked |= {"screenshots": screenshots, "max_tokens": max_tokens, "count": count}
        return build_prompt(observation, **own, **asked)

    def telling_of(self, settings: Any) -> PromptRecord:
        """These settings, with a prompt that describes that environment or those options."""
        if self.form == "compact" and settings.action_set != "pixels":
            return self
        told = {name: getattr(settings, name) for name in _TOLD}
        if told["dialect"] and "form" not in self.model_fields_set:
            told["form"] = "full"
        return self.model_copy(update=told)

    def as_played(self, constrain: bool, settings: Settings | None = None) -> PromptRecord:
        """These settings, for a checkpoint that was trained in such an environment."""
        env = self.env
        if settings is not None:
            kept = _DRAWING if settings.action_set == "pixels" else _OBSERVING
            env = settings.model_dump(mode="json", include=set(kept), exclude_defaults=True)
        return self.model_copy(update={"constrain": constrain, "env": env})

    def env_arguments(self) -> dict[str, Any]:
        """The environment's arguments under which it sees what it saw in training."""
        return self.model_dump(include=set(_TOLD), exclude_defaults=True) | self.env

    @classmethod
    def read(cls, file: Path) -> PromptRecord:
        return validate(cls, upgrade("prompt", read_json(file), file), file)

    def save(self, folder: Path) -> None:
        write_atomic(folder / RECORD_FILE, self.model_dump_json(indent=2) + "\n")
