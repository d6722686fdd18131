"""Tasks that are won by finding the right things to click, and two games."""

import re
from functools import cache
from itertools import pairwise
from statistics import fmean

from awg_agents.policies.solvers.miniwob.moves import (
    SAME_COLOURS,
    asked,
    click,
    fill,
    first,
    hue,
    icon,
    id_of,
    inputs,
    is_on,
    press,
    quoted,
    solves,
    times_clicked,
    type_into,
)
from awg_env.actions import Action, Hover, TypeString
from awg_env.observation.view import PageView
from awg_env.page import Node

_FIGURES = {"circle": "circle", "rect": "rectangle", "polygon": "triangle"}
_LARGE_PIXELS = 16
_EMPTY = "."
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
_CARELESS = 0.55
"""How often the opponent moves at random instead of winning or blocking."""

# What is named and in view


@solves("click-test", "focus-text")
def only_control(view: PageView) -> Action:
    return click(first(view.controls))


@solves("click-button")
def quoted_button(view: PageView) -> Action:
    return press(view, first(quoted(view)), "button")


@solves("click-link")
def quoted_link(view: PageView) -> Action:
    return press(view, first(quoted(view)))


@solves("click-test-2")
def named_button(view: PageView) -> Action:
    return press(view, *asked(view, r"button (\w+)"))


@solves("click-button-sequence")
def button_sequence(view: PageView) -> Action:
    earlier, later = asked(view, r"button (\w+), then click button (\w+)")
    button = first(view.named(earlier))
    return press(view, later) if times_clicked(view, button) else click(button)


@solves("click-dialog", "click-dialog-2")
def dialog_button(view: PageView) -> Action:
    """Knows that a dialog's "x" is its Close button."""
    label = first(quoted(view))
    return press(view, "Close" if label == "x" else label, "button")


@solves("click-tab")
def tab(view: PageView) -> Action:
    return press(view, *asked(view, r"(Tab #\d+)"))


@solves("focus-text-2")
def nth_field(view: PageView) -> Action:
    (place,) = asked(view, r"(\d+)")
    return click(first(inputs(view)[int(place) - 1 :]))


@solves("click-widget")
def widget(view: PageView) -> Action:
    wanted = first(quoted(view))
    return click(first(node for node in view.controls if _widget_kind(node) == wanted))


def _widget_kind(node: Node) -> str:
    return node.attrs.get("type", "text") if node.tag == "input" else node.tag


# What is out of sight at first: in a panel, a menu, a tree or a later page


@solves("click-collapsible")
def expand_and_submit(view: PageView) -> Action:
    section = first(_panels(view))
    return press(view, "Submit") if "expanded" in section.attrs else click(section)


@solves("click-collapsible-2", "click-tab-2", "click-tab-2-hard")
def link_in_panels(view: PageView) -> Action:
    """Open tabs or sections in turn, from the last round to the first, until the link shows."""
    panels = _panels(view)
    if links := [node for node in view.named(first(quoted(view))) if node not in panels]:
        return click(links[0])
    opened = next((n for n, panel in enumerate(panels) if "expanded" in panel.attrs), -1)
    return click(first(panels[opened + 1 :] or panels))


@solves("click-menu")
def menu(view: PageView) -> Action:
    path = asked(view, r"Select (.*)")[0].split(">")
    item = first(node for name in reversed(path) for node in view.named(name))
    return click(item) if item.text == path[-1] else Hover(id_of(item))


@solves("click-pie")
def pie_menu(view: PageView) -> Action:
    """Knows that "+" opens the menu."""
    return press(view, "+" if view.named("+") else first(quoted(view)))


@solves("navigate-tree")
def file_tree(view: PageView) -> Action:
    """Open folders from the top until the name shows. A folder is a name after a toggle."""
    if found := view.named(first(quoted(view))):
        return click(found[0])
    folders = (pair for pair in pairwise(view.controls) if icon(pair[0]) and not pair[0].text)
    return click(
        first(
            pair[1] for pair in folders if sum(times_clicked(view, node) for node in pair) % 2 == 0
        )
    )


@solves("search-engine")
def search_result(view: PageView) -> Action:
    if typing := fill(view, [(first(inputs(view)), first(quoted(view)))]):
        return typing
    links = [node for node in view.controls if node.tag == "a"]
    results = [link for link in links if link.text[:1].isalpha()]
    if not results or _typed_since_search(view):
        return press(view, "Search", "button")
    page, place = divmod(int(*asked(view, r"(\d+)\w\w search result")) - 1, len(results))
    number = first(view.named(str(page + 1)))
    return click(results[place] if is_on(number) else number)


def _typed_since_search(view: PageView) -> bool:
    for done in reversed(view.past):
        if isinstance(done.action, TypeString) or done.element.text == "Search":
            return isinstance(done.action, TypeString)
    return False


def _panels(view: PageView) -> list[Node]:
    return [node for node in view.controls if node.attrs.get("role") == "tab"]


# Colours and drawn figures


@solves("click-color")
def coloured_box(view: PageView) -> Action:
    (colour,) = asked(view, r"the (\w+) colored")
    return click(first(node for node in view.controls if hue(node) == colour))


@solves("click-shape")
def click_shape(view: PageView) -> Action:
    return click(first(_matching(view, *asked(view, r"Click on an? (.*)"))))


@solves("count-shape")
def count_shapes(view: PageView) -> Action:
    count = len(_matching(view, *asked(view, r"How many (.*)s are there")))
    return press(view, str(count), "button")


@solves("identify-shape")
def identify_shape(view: PageView) -> Action:
    kind = _kind(first(_figures(view)))
    return press(view, "Number" if kind == "digit" else kind.title(), "button")


@solves("grid-coordinate")
def grid_point(view: PageView) -> Action:
    """Knows that the origin is the middle point, and that y grows upwards."""
    x, y = map(int, asked(view, r"\((-?\d+),(-?\d+)\)"))
    points = {_pair(node, "at", ","): node for node in view.controls if node.tag == "circle"}
    columns, rows = (sorted(set(axis)) for axis in zip(*points, strict=True))
    return click(points[columns[len(columns) // 2 + x], rows[len(rows) // 2 - y]])


def _figures(view: PageView) -> list[Node]:
    return [node for node in view.nodes if node.tag in (*_FIGURES, "text")]


def _kind(figure: Node) -> str:
    return _FIGURES.get(figure.tag) or ("digit" if figure.text.isdigit() else "letter")


def _matching(view: PageView, description: str) -> list[Node]:
    """The figures that every word fits, as in "small red letter"."""
    words = {SAME_COLOURS.get(word, word) for word in description.split()}
    return [figure for figure in _figures(view) if words <= _words_for(figure)]


def _words_for(figure: Node) -> set[str]:
    _, height = _pair(figure, "size", "x")
    size = "large" if height >= _LARGE_PIXELS else "small"
    return {"item", size, hue(figure), _kind(figure), figure.text or "shape"}


def _pair(node: Node, attribute: str, separator: str) -> tuple[int, int]:
    one, other = node.attrs[attribute].split(separator)
    return int(one), int(other)


# Games


@solves("guess-number")
def guess_number(view: PageView) -> Action:
    """Halve the range. Only the last hint shows, but each guess tells what the one before drew."""
    low, high = map(int, asked(view, r"(\d+)-(\d+)"))
    typed = [done.action for done in view.past if isinstance(done.action, TypeString)]
    guesses = [int(t.content) for t in typed if t.press_enter and t.content.isdecimal()]
    hints = [(guess, after > guess) for guess, after in pairwise(guesses) if after != guess]
    if shown := re.search(r"(higher|lower) than (-?\d+)", view.root.text):
        hints.append((int(shown[2]), shown[1] == "higher"))
    for guess, higher in hints:
        low, high = (max(low, guess + 1), high) if higher else (low, min(high, guess - 1))
    return type_into(first(inputs(view)), str((low + high) // 2), enter=True)


@solves("tic-tac-toe")
def tic_tac_toe(view: PageView) -> Action:
    """Take the square most likely to win. Knows the rules, and how careless the opponent is.

    A draw is a failure, and an opponent who happens to play well cannot be beaten.
    """
    board = "".join(icon(square) or _EMPTY for square in view.controls)
    # Rounded, so that of equally good squares the first is always taken.
    ranked = sorted(_free(board), key=lambda square: -round(_chance(board, square), 9))
    return click(view.controls[first(ranked)])


@cache
def _chance(board: str, square: int) -> float:
    """The chance that X wins by playing this square, and its best from then on."""
    board = _marked(board, square, "x")
    if _has_won(board, "x"):
        return 1.0
    if not (free := _free(board)):
        return 0.0
    after = {reply: _best_chance(_marked(board, reply, "o")) for reply in free}
    careful = _winning(board, "o") or _winning(board, "x") or free
    return _CARELESS * fmean(after.values()) + (1 - _CARELESS) * fmean(after[s] for s in careful)


def _best_chance(board: str) -> float:
    if _has_won(board, "o"):
        return 0.0
    return max((_chance(board, square) for square in _free(board)), default=0.0)


def _free(board: str) -> list[int]:
    return [square for square, mark in enumerate(board) if mark == _EMPTY]


def _marked(board: str, square: int, mark: str) -> str:
    return board[:square] + mark + board[square + 1 :]


def _has_won(board: str, mark: str) -> bool:
    return any(board[a] == board[b] == board[c] == mark for a, b, c in _LINES)


def _winning(board: str, mark: str) -> list[int]:
    return [square for square in _free(board) if _has_won(_marked(board, square, mark), mark)]
