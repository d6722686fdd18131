"""The arguments that every environment takes, each declared once.

The flags, the records of runs and snapshots derive from these fields. A field whose annotation
names a flag has that flag, with its docstring as the help.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    model_validator,
)

from awg_env.actions import Action, parse_action
from awg_env.actions.dialects import get_dialect, pointer_after
from awg_env.observation.history import parse_history
from awg_env.page.ocr import DEFAULT_LANGUAGES
from awg_env.page.pruning import MIN_HTML_CHARS

Pixels = Annotated[int, Field(ge=50, le=8192)]
ActionSet = Literal["paper", "extended", "full", "pixels"]


def _width_and_height(value: object) -> object:
    if isinstance(value, dict):
        return value.get("width"), value.get("height")
    return value.lower().split("x") if isinstance(value, str) else value


def _one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str | Path) else value


class Settings(BaseModel):
    """`model_dump()` leaves out callbacks and whatever may hold a secret."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    max_steps: Annotated[int, "--max-steps"] = Field(ge=1)
    """Actions allowed in an episode."""
    max_html_chars: Annotated[int, "--max-html-chars"] = Field(default=12_000, ge=MIN_HTML_CHARS)
    """The budget for the page."""
    action_set: Annotated[ActionSet, "--action-set"] = "paper"
    """The actions that the agent has. `pixels` turns screenshots on."""
    dialect: Annotated[str | None, "--dialect NAME"] = None
    """The model's own computer-use format, in which replies are read: qwen3-vl, qwen3.5, ui-tars
    (1.5), ui-tars-1.0, anthropic, anthropic-20251124, anthropic-20250124 or openai. It implies
    the `pixels` actions."""
    files: Annotated[tuple[FilePath, ...], BeforeValidator(_one_or_many)] = Field((), exclude=True)
    """What `upload` and `choose_file` may choose."""
    page_format: Annotated[Literal["html", "tree"], "--page-format"] = "html"
    """How the page is written."""
    scope: Annotated[Literal["viewport", "page"], "--scope"] = "viewport"
    """Show what is in view, or all that scrolling would show."""
    show_links: Annotated[bool, "--show-links"] = False
    """Show the address of each link."""
    memory: Annotated[bool, "--memory"] = False
    """Keep the comment before each action."""
    ocr: Annotated[bool, "--ocr"] = False
    """Read the text in images."""
    ocr_languages: str = DEFAULT_LANGUAGES
    """Tesseract's names for the languages to read."""
    screenshot: Annotated[bool, "--screenshots"] = False
    """Show the policy a screenshot at each step, and keep it in the run."""
    draw_ids: Annotated[bool, "--draw-ids"] = False
    """Screenshots, with the ids drawn on."""
    step_timeout: Annotated[float, "--step-timeout"] = Field(default=30, gt=0)
    """Seconds that a page may take."""
    settle_timeout: float = Field(default=3, gt=0)
    """The longest wait, in seconds, for what an action has set going."""
    allowed_origins: Annotated[tuple[str, ...] | None, BeforeValidator(_one_or_many)] = None
    """Where documents may come from, besides the task's own site."""
    on_user_input: Callable[[str], Any] | None = Field(default=None, exclude=True)
    """Answers the action `user_input`."""
    render_mode: Literal["rgb_array", "ansi", "human"] | None = None
    """What Gymnasium's `render` gives."""
    headed: Annotated[bool, "--headed"] = False
    """Show the browser."""
    viewport: Annotated[tuple[Pixels, Pixels], BeforeValidator(_width_and_height)]
    """The width and height of the screen."""
    locale: str = Field(default="en-US", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")
    """The browser's language."""
    ignore_https_errors: bool = False
    """Accept invalid certificates."""
    proxy: SecretStr | None = Field(default=None, exclude=True)
    """A proxy's URL."""
    headers: dict[str, str] | None = Field(default=None, exclude=True, repr=False)
    """Sent with each request to the task's own sites."""
    storage_state: dict[str, Any] | Path | None = Field(default=None, exclude=True, repr=False)
    """The cookies and local storage to start with."""

    @model_validator(mode="before")
    @classmethod
    def _pixels_need_a_screenshot(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(name := given.get("dialect"), str):
            get_dialect(name := name.strip().lower())
            given = {"action_set": "pixels"} | given | {"dialect": name}
            if given["action_set"] != "pixels":
                raise ValueError("a dialect has the pixels actions, so leave out action_set.")
        by_pixels = isinstance(given, dict) and given.get("action_set") == "pixels"
        return given | {"screenshot": True} if by_pixels else given

    @model_validator(mode="after")
    def _files_can_be_uploaded(self) -> Self:
        if self.files and self.action_set not in ("full", "pixels"):
            raise ValueError("files are for uploads. Also pass action_set='full' or 'pixels'.")
        names = [path.name for path in self.files]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(
                f"two files are called {twice!r}, and upload goes by name. Rename one."
            )
        return self

    @property
    def longest_wait(self) -> float:
        """Settling starts again for each new page, and must end well inside a step."""
        return min(self.settle_timeout, self.step_timeout / 4)

    def read_reply(self, reply: str, history: str = "") -> list[Action]:
        """The actions that a step plays, or an `ActionError`. Only a dialect has batches.

        Args:
            reply: The agent's.
            history: The observation's, which tells where the pointer rests.
        """
        if self.dialect is None:
            return [parse_action(reply, self.action_set)]
        pointer = pointer_after(entry.action for entry in parse_history(history) if not entry.error)
        return get_dialect(self.dialect).parse(reply, self.viewport, pointer)

    def recorded(self) -> dict[str, Any]:
        """The settings that bear on scores, as JSON without secrets."""
        fields = self.model_dump(mode="json", exclude={"render_mode", "headed"})
        return fields | {"settle_timeout": self.longest_wait}
