"""The work that every system does, and how it is timed. Peers import this from their own Python."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple, Protocol

FIRST_SEED = 1_000_000

Move = tuple[str, str | None]
"""An element's selector, and the text to type into it, or None for a click."""

EPISODES: dict[str, list[Move]] = {
    "click-checkboxes": [("#ch0", None), ("#ch1", None), ("#ch0", None), ("#subbtn", None)],
    "click-option": [("#ch0", None), ("#ch1", None), ("#subbtn", None)],
    "click-tab-2": [("li:nth-child(2) a", None), ("li:nth-child(3) a", None)],
    "click-collapsible": [("h3", None), ("h3", None)],
    "email-inbox": [(".email-sender", None), ("#close-email", None)],
    "enter-text": [("#tt", "Agustina"), ("#subbtn", None)],
    "grid-coordinate": [("circle", None)],
    "login-user": [("#username", "cheree"), ("#password", "dVq"), ("#subbtn", None)],
    "search-engine": [("#search-text", "Karrie"), ("#search", None)],
    "use-spinner": [(".ui-spinner-up", None), (".ui-spinner-up", None), ("#subbtn", None)],
}


class Application(NamedTuple):
    env_id: str
    arguments: dict[str, Any]
    clicks: tuple[str, ...]
    """Selectors. Except in Infinity, each click loads a page."""


MINED, SANDBOX, INFINITY = "AutoWeb-App-v0", "AutoWeb-Sandbox-v1", "AutoWeb-Infinity-v0"
APPLICATIONS = {
    "trac": Application(
        MINED,
        {"app": "trac"},
        ("#mainnav a[href='/report']", "a[href='/report/1']", "td.summary a"),
    ),
    "kanboard": Application(
        MINED,
        {"app": "kanboard"},
        (".table-list-title a[href*=BoardView]", "a.view-listing", ".table-list-title a"),
    ),
    "shop": Application(
        SANDBOX,
        {"task": "shop-price"},
        ("article img", ".breadcrumb li:nth-last-child(2) a", "a[href='/accounts/']"),
    ),
    "dashboard": Application(
        SANDBOX,
        {"task": "admin-sku"},
        ("a.btn[href='/dashboard/orders/']", "td a[href^='/dashboard/orders/']", ".breadcrumb a"),
    ),
    "forum": Application(
        SANDBOX,
        {"task": "forum-reply"},
        ("a.forum-name-link", "a.topic-name-link", ".breadcrumb a"),
    ),
    "helpdesk": Application(
        SANDBOX,
        {"task": "helpdesk-postpone"},
        ("a.nav-link[href='/tickets/']", "td a[href^='/tickets/']", "a.nav-link[href='/kb/']"),
    ),
    "cms": Application(
        SANDBOX,
        {"task": "cms-new-author"},
        (".w-summary a[href^='/admin/pages/']", "td.children a", "td.title a[href$='/edit/']"),
    ),
    "gmail": Application(
        INFINITY,
        {"task": "gmail/task_e1"},
        ("[data-route=sent]", "[data-route=inbox]", ".email-sender"),
    ),
    "gitlab": Application(
        INFINITY,
        {"task": "gitlab-plan-and-track/task_e1"},
        (".nav-item[data-route=epics]", ".nav-item[data-route=issues]", ".issue-link"),
    ),
    "xero": Application(
        INFINITY,
        {"task": "xero-invoicing/task_e1"},
        (".nav-item[data-route=quotes]", ".nav-item[data-route=invoices]", "td a.link"),
    ),
}
ENTRANCES = "AWG_SPEED_ENTRANCES"


def entrance(name: str) -> dict[str, Any]:
    """An application's `url`, its `viewport`, and the `context` arguments that reach it."""
    return dict(json.loads(os.environ[ENTRANCES])[name])


class Player(Protocol):
    """One system on one application, or on one task of MiniWoB++."""

    def reset(self, seed: int) -> None: ...

    def action(self, move: Move) -> Any:
        """The system's own action for a move. Finding it is not timed."""

    def step(self, action: Any) -> None:
        """Act and observe. Raises if the system reports that the action failed."""

    def close(self) -> None: ...


walks: list[float] = []
"""A player that can tell adds the milliseconds of each walk of a page."""


def _timed(function: Callable[[Any], None], argument: object) -> float:
    began = time.perf_counter()
    function(argument)
    return (time.perf_counter() - began) * 1000


def _play(player: Player, target: str, episodes: int, warm_up: bool) -> dict[str, float]:
    """Mean milliseconds. The first reset starts a browser or a tab, and is not counted."""
    in_miniwob = target in EPISODES
    moves = EPISODES.get(target) or [(each, None) for each in APPLICATIONS[target].clicks]
    player.reset(FIRST_SEED)
    for move in moves if warm_up and not in_miniwob else ():
        player.step(player.action(move))
    walks.clear()
    resets, steps = [], []
    for number in range(episodes):
        resets.append(_timed(player.reset, FIRST_SEED + number * in_miniwob))
        steps += [_timed(player.step, player.action(move)) for move in moves]
    return {
        "reset": statistics.mean(resets),
        "step": statistics.mean(steps),
        "episode": (sum(resets) + sum(steps)) / episodes,
        "walk": sum(walks) / (len(resets) + len(steps)),
    }


def main(make: Callable[[str], Player], keeps_caches: bool = True) -> None:
    """Answer each line of the input, a target and a number of episodes, with a line of JSON.

    An application is played once untimed, as by an earlier try of a group. A system that keeps no
    cache needs that only the first time, for the server's sake.
    """
    answers, sys.stdout = sys.stdout, sys.stderr
    played = set()
    for target, episodes in map(str.split, sys.stdin):
        with closing(make(target)) as player:
            figures = _play(player, target, int(episodes), keeps_caches or target not in played)
        played.add(target)
        print(json.dumps(figures), file=answers, flush=True)
