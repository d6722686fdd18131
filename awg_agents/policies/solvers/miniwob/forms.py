"""Tasks that want fields filled in or things chosen, and a form sent."""

import math
import re
from collections.abc import Sequence
from datetime import date, time
from itertools import accumulate, takewhile

from awg_agents.policies.solvers.miniwob.moves import (
    asked,
    click,
    fill,
    first,
    hue,
    icon,
    id_of,
    inputs,
    is_on,
    look_further,
    press,
    quoted,
    solves,
    type_into,
)
from awg_env.actions import Action, ScrollPage, Select
from awg_env.observation.history import Entry
from awg_env.observation.view import PageView
from awg_env.page import Node

# The vocabulary that a reader brings to `click-checkboxes-soft`: a line for each of its meanings.
_MEANINGS = """
    actual authentic genuine real true
    adore cherish enjoy favor like love
    afraid alarmed fearful frightened panicked scared terrified
    aged ancient antique archaic elderly old
    amusing comical funny hilarious humorous laughable witty
    angry annoyed enraged furious irate irritated mad
    answer rejoinder reply response retort
    appetizing delectable delicious savory tasty yummy
    assassinate execute kill murder slay
    automobile car motorcar vehicle
    begin commence initiate launch start
    big enormous giant gigantic huge large massive vast
    bizarre curious odd peculiar strange unusual weird
    blaze fire flame inferno
    bold brave courageous daring fearless valiant
    bunny hare rabbit
    calm mild peaceful placid quiet serene tranquil
    camouflage conceal cover disguise hide
    carve chop cut sever slice
    cease conclude end finish halt quit stop
    cheerful delighted glad gleeful happy joyful merry
    chubby fat fleshy obese plump stout
    corrupt depraved evil immoral sinful vile wicked
    crimson red ruby scarlet vermilion vermillion
    despise detest dislike hate loathe scorn
    dull dumb foolish silly stupid unwise
    dwelling home house residence
    erroneous false faulty incorrect mistaken wrong
    gloomy miserable mournful sad sorrowful tragic unhappy
    hog pig pork swine
    keep maintain preserve retain save sustain
    little mini miniature petite slight small tiny
    television telly tv
"""
_LINE_OF = {word: line for line in _MEANINGS.splitlines() for word in line.split()}
# Not from `calendar`, whose names follow the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_HEADING = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]* (\d{{4}})\b")
_DATE = r"(\d\d/\d\d/\d{4})"
_OFFER = re.compile(r"(\d+)h (\d+)m (?:Scrolled past: )?Book flight for \$(\d+)")

# Fields


@solves("enter-password", "enter-text", "enter-text-dynamic")
def quoted_text(view: PageView) -> Action:
    text = first(quoted(view))
    return fill(view, [(field, text) for field in inputs(view)]) or press(view, "Submit")


@solves("login-user", "login-user-popup")
def log_in(view: PageView) -> Action:
    """Knows to decline a pop-up that offers to leave the page."""
    if view.named("Cancel"):
        return press(view, "Cancel")
    return fill(view, zip(inputs(view), quoted(view), strict=False)) or _send(view)


@solves("multi-layouts", "multi-orderings")
def movie_search(view: PageView) -> Action:
    """Knows that a year may be labelled as a date."""
    values = asked(view, r"for (.*) movies directed by (.*) from year (\d+)")
    fields = (
        first(field for field in inputs(view) if re.search(label, _label_of(view, field)))
        for label in ("Genre", "Director", "Year|Date")
    )
    return fill(view, zip(fields, values, strict=True)) or _send(view)


@solves("use-autocomplete")
def autocomplete(view: PageView) -> Action:
    start, end = asked(view, r'starts with "([^"]*)"(?: and ends with "([^"]*)")?')
    field = first(inputs(view))
    value = field.attrs.get("value", "")

    def fits(text: str) -> bool:
        return text.startswith(start) and text.endswith(end)

    if value == start and (offered := _suggestions(view)):
        fitting = [node for node in offered if fits(node.text)]
        return click(fitting[0]) if fitting else look_further(view)
    return press(view, "Submit") if fits(value) else type_into(field, start)


@solves("use-spinner")
def spinner(view: PageView) -> Action:
    """Knows that the arrows point north and south. The field takes no typing."""
    wanted = int(*asked(view, r"(-?\d+)"))
    value = int(first(inputs(view)).attrs.get("value", "0"))
    if value == wanted:
        return press(view, "Submit")
    arrow = "-n" if value < wanted else "-s"
    return click(first(node for node in view.controls if icon(node).endswith(arrow)))


def _suggestions(view: PageView) -> list[Node]:
    """The entries of an open autocomplete list."""
    entries = (node for node in view.nodes if node.tag == "li")
    listed = [inner for entry in entries for inner in entry.walk() if inner.id]
    return listed or [node for node in view.controls if node.tag == "div" and node.text]


def _label_of(view: PageView, field: Node) -> str:
    return first(outer.text for outer in view.around(field) if outer.text)


def _send(view: PageView) -> Action:
    """A form's last control sends it, whatever it is called."""
    return click(first(reversed(view.controls)))


# Choices


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer")
def named_boxes(view: PageView) -> Action:
    boxes = _inputs(view, "checkbox")
    names = _listed(view, r"Select (.*) and click")
    return _tick(view, boxes, [box for name in names for box in boxes if box.text == name])


@solves("click-checkboxes-soft")
def similar_boxes(view: PageView) -> Action:
    """Knows the words of `_MEANINGS`."""
    boxes = _inputs(view, "checkbox")
    words = _listed(view, r"similar to (.*) and click")
    wanted = [box for word in words for box in boxes if are_similar(word, box.text)]
    return _tick(view, boxes, wanted)


@solves("click-option")
def radio_button(view: PageView) -> Action:
    (name,) = asked(view, r"Select (.*) and click")
    option = first(node for node in _inputs(view, "radio") if node.text == name)
    return press(view, "Submit", "button") if is_on(option) else click(option)


@solves("click-shades")
def shades(view: PageView) -> Action:
    (colour,) = asked(view, r"shades of (\w+)")
    swatches = [node for node in view.controls if "color" in node.attrs]
    return _tick(view, swatches, [swatch for swatch in swatches if hue(swatch) == colour])


@solves("choose-list")
def drop_down(view: PageView) -> Action:
    (name,) = asked(view, r"Select (.*) from the list")
    menu = first(node for node in view.controls if node.tag == "select")
    if menu.attrs.get("value") == name:
        return press(view, "Submit", "button")
    return Select(id_of(menu), name)


@solves("click-scroll-list")
def scroll_list(view: PageView) -> Action:
    (names,) = asked(view, r"Select (.*) from the scroll list")
    menu = first(node for node in view.controls if node.tag == "select")
    options = [node for node in menu.walk() if node.tag == "option"]
    # A name may itself hold a comma.
    wanted = [option for option in options if f", {option.text}, " in f", {names}, "]
    wanted.sort(key=lambda option: names.index(option.text))
    if any(is_on(option) and option not in wanted for option in options):
        # One name adds to the selection. A list, which a comma makes it, replaces it.
        return Select(id_of(menu), names if len(wanted) > 1 else f"{names},")
    missing = (Select(id_of(menu), option.text) for option in wanted if not is_on(option))
    return next(missing, None) or press(view, "Submit", "button")


def _listed(view: PageView, pattern: str) -> list[str]:
    return asked(view, pattern)[0].split(", ")


def _inputs(view: PageView, kind: str) -> list[Node]:
    return [node for node in view.controls if node.attrs.get("type") == kind]


def _tick(view: PageView, boxes: Sequence[Node], wanted: Sequence[Node]) -> Action:
    """Clear what is wrongly on, then turn on what is wanted in its order, then submit."""
    wrong = [box for box in boxes if is_on(box) and box not in wanted]
    wrong += (box for box in wanted if not is_on(box))
    return click(wrong[0]) if wrong else press(view, "Submit", "button")


def are_similar(one: str, other: str) -> bool:
    return _meaning(one) == _meaning(other)


def _meaning(word: str) -> str:
    word = word.lower()
    singulars = (word, word.removesuffix("s"), word.removesuffix("ies") + "y")
    return next((_LINE_OF[form] for form in singulars if form in _LINE_OF), word)


# Dates, which are written month first


@solves("enter-date")
def enter_date(view: PageView) -> Action:
    (written,) = asked(view, _DATE)
    return _enter(view, written, _read_date(written).isoformat())


@solves("enter-time")
def enter_time(view: PageView) -> Action:
    written, hour, minute, half = asked(view, r"((\d+):(\d\d)\s([AP]M))")
    clock = time(int(hour) % 12 + (12 if half == "PM" else 0), int(minute))
    return _enter(view, written, clock.isoformat("minutes"))


@solves("choose-date", "choose-date-easy", "choose-date-medium")
def choose_date(view: PageView) -> Action:
    return _pick_date(view) or press(view, "Submit")


def _pick_date(view: PageView) -> Action | None:
    """The next click towards the task's date in a pop-up calendar. None once the field has it."""
    (written,) = asked(view, _DATE)
    fields = [field for field in inputs(view) if "readonly" in field.attrs]
    if any(view.holds(field, written) for field in fields):
        return None
    if not (heading := _HEADING.search(view.root.text)):
        return click(first(fields))
    day = _read_date(written)
    shown, wanted = (int(heading[2]), _MONTHS.index(heading[1]) + 1), (day.year, day.month)
    if shown == wanted:
        return press(view, str(day.day))
    return press(view, "Prev" if wanted < shown else "Next")


def _read_date(written: str) -> date:
    month, day, year = map(int, written.split("/"))
    return date(year, month, day)


def _enter(view: PageView, written: str, as_shown: str) -> Action:
    field = first(inputs(view))
    return press(view, "Submit") if view.holds(field, as_shown) else type_into(field, written)


# Flights: two autocompletes and a calendar, then a list to compare


@solves("book-flight")
def book_flight(view: PageView) -> Action:
    """Knows that the list writes an airport's code in brackets."""
    if not inputs(view):
        return _compare(view)
    places = asked(view, r"from: (.*) to: (.*) on \d")
    for label, place in zip(("From:", "To:"), places, strict=True):
        # A field may lie under the other's suggestions, or under the calendar.
        for field in (field for field in inputs(view) if field.text == label):
            if action := _choose_airport(view, field, place):
                return action
    return _pick_date(view) or press(view, "Search")


def _choose_airport(view: PageView, field: Node, place: str) -> Action | None:
    query = f"({place})" if re.fullmatch("[A-Z]{3}", place) else place
    value = field.attrs.get("value", "")
    if query in value and value != query:
        return None
    offered = [node for node in _suggestions(view) if query in node.text]
    return click(offered[0]) if offered else type_into(field, query)


def _compare(view: PageView) -> Action:
    """Read to the end of the list, then go back for the best flight."""
    scrolls = _since_search(view)
    if not view.at_bottom and not _has_turned_back(view, scrolls):
        return ScrollPage("down")
    minutes: dict[int, int] = {}
    read = " ".join([*(note for done in scrolls for note in done.notes), view.root.text])
    for hours, rest, price in _OFFER.findall(read):
        minutes.setdefault(int(price), 60 * int(hours) + int(rest))
    best = first(sorted(minutes, key=minutes.__getitem__ if "shortest" in view.task else int))
    buttons = view.named(f"Book flight for ${best}")
    return click(buttons[0]) if buttons else look_further(view)


def _since_search(view: PageView) -> list[Entry]:
    recent = takewhile(lambda done: done.element.text != "Search", reversed(view.past))
    return [done for done in recent if isinstance(done.action, ScrollPage)][::-1]


def _has_turned_back(view: PageView, scrolls: list[Entry]) -> bool:
    moves = [1 if done.action == ScrollPage("down") else -1 for done in scrolls]
    return moves[-1:] == [-1] and max(accumulate(moves)) >= math.ceil(view.height - 1)
