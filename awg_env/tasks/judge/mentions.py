"""The numbers, dates and names that a text in English or Chinese mentions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

# What each way to write a unit is worth. Zero stands for one that is never converted.
UNITS: dict[str, dict[str, int | Decimal]] = {
    "pounds": {
        "£|gbp|pounds?|英?镑": 1,
        "p|pence|便士": Decimal("0.01"),
        r"[$€¥%]|usd|eur|dollars?|euros?|[美欧]元|元?人民币": 0,
    },
    "grams": {
        "g|grams?|grammes?|克": 1,
        "kgs?|kilos?|kilogram(?:me)?s?|千克|公斤": 1000,
        "mg|milligrams?|lbs?|oz|ounces?|tonnes?|毫克|[磅斤吨]": 0,
    },
    "minutes": {
        "m|mins?|minutes?|分钟?": 1,
        "h|hrs?|hours?|个?小时": 60,
        "secs?|seconds?|days?|weeks?|[秒天周]": 0,
    },
}

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?\b\.?"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?(?:the )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})"
_DATES = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月 ?{_DAY} ?[日号]?",
    rf"{_DAY}[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
    rf"{_DAY}[ -]?(?:of )?{_MONTH}(?:,?[ -]{_YEAR})?",
    rf"{_MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
)
_NUMBER = (
    r"(?P<sign>(?<![\w)])-)?(?P<before>[£$€¥] ?|gbp ?)?"
    r"(?<![\d.])(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
)
_NO_QUANTITY = r"\d+:\d\d(?::\d\d)?|\b(?!gbp|x\d)[a-z_]+[-/]?\d\w*|\d+(?:st|nd|rd|th)\b|第 ?\d+"
_HOURS = r"(\d+) ?(?:h|hrs?|hours?|个?小时)[ :,零]*(?:and )?(\d+) ?(?:minutes?|mins?|m|分钟?)"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_DIGITS = "零一二三四五六七八九"


@dataclass(frozen=True)
class Mention:
    value: object
    start: int
    end: int
    fit: int = 0
    """1 if it has the unit that was asked for, and -1 if it has another."""


def cleaned(text: str) -> str:
    """In lower case and one width, with single spaces, and bullets in place of a list's numbers."""
    text = unicodedata.normalize("NFKC", text.replace("，", ", ")).casefold().replace("’", "'")
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"[\\`\0]", "", text))
    numbers: list[re.Match[str]] = []
    for match in re.finditer(r"(?<![a-z\d.£#])\(?(\d\d?)(?:\.(?!\d)|[)、]) ?", text):
        adjoins = numbers and numbers[-1].end() == match.start()
        if int(match[1]) == len(numbers) + 1 and not adjoins:
            numbers.append(match)
    for match in reversed(numbers) if len(numbers) > 1 else ():
        text = f"{text[: match.start()]}\n- {text[match.end() :]}"
    return text.strip()


def with_digits(text: str) -> str:
    """Numbers below 100 as digits. "One" and "no" are numbers only where there is no other."""

    def english(match: re.Match[str]) -> str:
        words = re.findall("[a-z]+", match[0])
        return str(sum(_SMALL.index(w) if w in _SMALL else 20 + 10 * _TENS.index(w) for w in words))

    def chinese(match: re.Match[str]) -> str:
        tens, ten, ones = match[0].replace("两", "二").rpartition("十")
        return str((10 * _DIGITS.index(tens or "一") if ten else 0) + _DIGITS.index(ones or "零"))

    words = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)}"
    text = re.sub(rf"\b(?!one\b)(?:{words})\b", english, text)
    counted = r"(?=[个件笔张条位名人篇款次]|\W*$)"
    below_100 = rf"[{_DIGITS[2:]}]?十[{_DIGITS[1:]}]?|[零两{_DIGITS[2:]}]"
    text = re.sub(rf"(?<![第百千十])(?:{below_100}){counted}", chinese, text)
    if not re.search(r"\d", masked(text, dates(text))):
        text = re.sub(rf"\bone\b|一{counted}", "1", text)
        text = re.sub(r"\bnone\b|(?:\bno|(?:\bnot|n't) (?:\w+ )?any)(?= \w+s\b)|没有", " 0", text)
    return text


def masked(text: str, mentions: Iterable[Mention]) -> str:
    """With NUL in place of these, so that all else stays where it was."""
    characters = list(text)
    for mention in mentions:
        characters[mention.start : mention.end] = "\0" * (mention.end - mention.start)
    return "".join(characters)


def dates(text: str, year: int = 0) -> list[Mention]:
    """As (year, month, day). The day comes first in 02/06/2025, unless it cannot."""
    found: list[Mention] = []
    for layout in _DATES:
        for match in re.finditer(rf"(?<![a-z\d.£]){_WEEKDAY}{layout}(?!\d)", masked(text, found)):
            named = match["month"]
            month = int(named) if named.isdecimal() else _MONTHS.index(named) + 1
            day = int(match["day"])
            if month > len(_MONTHS):
                month, day = day, month
            found.append(Mention((int(match["year"] or year), month, day), *match.span()))
    return found


def numbers(text: str, unit: str = "") -> list[Mention]:
    """Those that are no part of a date, a time or a code, converted to a key of `UNITS`.

    Any other `unit` is a pattern for the things that are counted. With none, any unit will do.
    """
    text = re.sub(_NO_QUANTITY, _blank, masked(text, dates(text)), flags=re.ASCII)
    found = [Mention(60 * int(m[1]) + int(m[2]), *m.span(), 1) for m in re.finditer(_HOURS, text)]
    found = found if unit == "minutes" else []
    others = {each: 0 for name in UNITS if name != unit for each in UNITS[name]}
    worth = (UNITS.get(unit, {unit: 1}) | others) if unit else dict.fromkeys(others, 1)
    after = rf"(?: ?(?P<after>{'|'.join(worth)})(?![a-z]))?"
    for match in re.finditer(_NUMBER + after, masked(text, found)):
        value = Decimal((match["sign"] or "") + match["digits"].replace(",", ""))
        written = (match["before"] or match["after"] or "").strip()
        factor = next((n for each, n in worth.items() if re.fullmatch(each, written)), 1)
        priced = unit == "pounds" and re.search(r"\.\d\d$", match["digits"])
        fit = -1 if not factor else bool(unit and (written or priced))
        found.append(Mention(value * factor if factor else match[0], *match.span(), fit))
    return found


def names(text: str, known: Iterable[str], like: Iterable[str] = ()) -> list[Mention]:
    """The known names, and whatever has the form of a code or an address among `like`."""
    found: list[Mention] = []
    # The longest first, since one name may be part of another.
    for name in sorted((name for name in known if name in text), key=len, reverse=True):
        plural = "s?" if " " in name else ""
        found += (Mention(name, *m.span()) for m in _whole(re.escape(name) + plural, text, found))
    text = masked(text, dates(text))
    for form in sorted(set(filter(None, map(form_of, like)))):
        found += [Mention(match[0], *match.span()) for match in _whole(form, text, found)]
    return found


def _whole(pattern: str, text: str, taken: list[Mention]) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![a-z\d_£]){pattern}(?![a-z\d_@]|\.\d)", masked(text, taken))


def form_of(name: str) -> str:
    if "@" in name:
        return r"[a-z\d._+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+"
    if not re.fullmatch(r"[a-z-]*\d[a-z\d-]*", name):
        return ""
    return re.sub(r"\d", r"\\d", re.sub("[a-z]", "[a-z]", name))


def _blank(match: re.Match[str]) -> str:
    return "\0" * len(match[0])
