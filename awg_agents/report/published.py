"""Figures from the literature. They were measured with other harnesses, so none is ever ranked."""

from dataclasses import dataclass

SOURCE = "Lai et al. 2024, AutoWebGLM, arXiv:2404.03648"


@dataclass(frozen=True)
class Published:
    suite: str
    columns: tuple[str, ...]
    percentages: dict[str, tuple[float, ...]]
    """Each model's score in each column."""
    source: str = SOURCE
    caveat: str = ""


PUBLISHED = (
    Published("miniwob", ("56 tasks",), {"AutoWebGLM 6B": (89.3,), "GPT-4": (32.1,)}),
    Published("webarena", ("812 tasks",), {"AutoWebGLM 6B": (18.2,), "GPT-4": (14.4,)}),
    Published(
        "infinity",
        ("1,260 tasks",),
        {"Gemini-3-Flash, Browser Use": (69.3,), "Qwen-3.5-Plus": (49.1,), "Kimi-K2.5": (45.9,)},
        "the WebArena-Infinity release, bench/blog/content.md at commit 1ca7781",
        "By upstream's harness these appear to be the best of three tries at each task, where ours "
        "is one try. Qwen and Kimi played from 1920 × 1080 screenshots; our window is 1440 × 900.",
    ),
    Published(
        "autowebbench",
        ("en/ind", "en/ood", "zh/ind", "zh/ood"),
        {"AutoWebGLM 6B": (64.8, 58.6, 65.4, 61.8), "GPT-4": (38.6, 39.7, 36.7, 36.3)},
    ),
    Published(
        "mind2web",
        ("task", "website", "domain"),
        {"AutoWebGLM 6B": (66.4, 56.4, 55.8), "GPT-4": (36.2, 30.1, 26.4)},
    ),
)
