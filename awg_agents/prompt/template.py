"""A user's own prompt, as a Jinja template. Its body is the user message."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from jinja2 import StrictUndefined, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from awg_env.errors import ConfigError, unknown_name
from awg_env.files import PathLike, read_text

MAX_TEMPLATE_BYTES = 2**16
VARIABLES = (
    *("task", "html", "url", "tabs", "position", "history", "error", "warning"),
    *("compact_html", "compact_history", "page_help", "actions", "notes", "question"),
)

# A template may come with a stranger's checkpoint. With no loader, it reaches no file either.
_JINJA = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
# Sampling must build the very prompt that training did.
del _JINJA.globals["lipsum"], _JINJA.filters["random"]


class Template:
    """A checked template. `{% set system %}...{% endset %}` in it gives the system message."""

    def __init__(self, text: str, where: object = "The prompt template") -> None:
        self._where = where
        if len(text.encode(errors="replace")) > MAX_TEMPLATE_BYTES:
            raise ConfigError(f"{where} is over {MAX_TEMPLATE_BYTES // 1024} KiB. Shorten it.")
        try:
            self._template = _JINJA.from_string(text)
            self._uses = meta.find_undeclared_variables(_JINJA.parse(text))
        except TemplateSyntaxError as error:
            raise ConfigError(f"{where}, line {error.lineno}: {error.message}") from None
        except (RecursionError, SyntaxError):
            raise ConfigError(f"{where} is nested too deeply.") from None
        if unknown := sorted(self._uses - set(VARIABLES)):
            raise ConfigError(f"{where}: {unknown_name('variable', unknown[0], VARIABLES)}")
        if "task" not in self._uses:
            raise ConfigError(f"{where} never shows the task. Put {{{{ task }}}} in it.")
        self.render(dict.fromkeys(VARIABLES, "text") | {"question": False})

    def uses(self, variable: str) -> bool:
        return variable in self._uses

    def render(self, values: Mapping[str, object]) -> tuple[str, str]:
        """The system and the user message."""
        try:
            module = self._template.make_module(dict(values))
        except Exception as error:
            raise ConfigError(f"{self._where} failed: {type(error).__name__}: {error}") from None
        return str(getattr(module, "system", "")).strip(), str(module).strip()


compiled = lru_cache(16)(Template)


def read_template(path: PathLike) -> str:
    """The text of a template file, checked."""
    text = read_text(path, MAX_TEMPLATE_BYTES).strip()
    Template(text, path)
    return text
