"""The formats in which computer-use models act, each read into the `pixels` actions."""

from awg_env.actions.dialects.anthropic import Anthropic
from awg_env.actions.dialects.base import Batch, Dialect, pointer_after
from awg_env.actions.dialects.openai import OpenAI
from awg_env.actions.dialects.qwen import Qwen
from awg_env.actions.dialects.ui_tars import UiTars
from awg_env.errors import unknown_name

__all__ = ["DIALECTS", "Batch", "Dialect", "get_dialect", "pointer_after"]

DIALECTS: dict[str, Dialect] = {
    "qwen3-vl": Qwen(screenshots=5),
    "qwen3.5": Qwen(screenshots=10, as_xml=True),
    "ui-tars": UiTars(screenshots=5),
    "ui-tars-1.0": UiTars(screenshots=5, in_thousandths=True),
    "anthropic": Anthropic(screenshots=20),
    "anthropic-20251124": Anthropic(screenshots=20, dated="2025-11-24"),
    "anthropic-20250124": Anthropic(screenshots=20, dated="2025-01-24"),
    "openai": OpenAI(screenshots=20),
}


def get_dialect(name: str) -> Dialect:
    """The dialect of this name, which is a key of `DIALECTS`."""
    if name not in DIALECTS:
        raise unknown_name("dialect", name, DIALECTS)
    return DIALECTS[name]
