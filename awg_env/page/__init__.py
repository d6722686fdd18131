"""A page as a tree: built from a browser or stored HTML, then pruned and rendered purely."""

from awg_env.page.formats import parse
from awg_env.page.pruning import PruneLimits, fit, prune
from awg_env.page.stored import from_html
from awg_env.page.syntax import render
from awg_env.page.tree import PAGE_RULES, Node, element_id

__all__ = [
    "PAGE_RULES",
    "Node",
    "PruneLimits",
    "element_id",
    "fit",
    "from_html",
    "parse",
    "prune",
    "render",
]
