"""Which of the values that an answer mentions it stands by.

The claim is picked by the wording alone, never by what is expected, so an answer is one guess at
most. Any other value has to be explained: the goal gave it, or it is working, or words of its own
say what it is. Otherwise the answer is a list of guesses, and claims nothing.
"""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from awg_env.tasks.judge.mentions import Mention, masked

GUESSING = (
    r"\b(?:maybe|perhaps|possibl[ey]|probably|either|alternativ\w+|might|(?:could|may)(?: \w+)? be"
    r"|guess\w*|options?|candidates?|otherwise|unsure|not sure|if not)\b"
    r"|可能|也许|或许|猜|候选|不确定"
)
OR = r"[\W_]*(?:(?<![a-z])or\b(?! (?:so|not|more|less|fewer)\b(?! than))|或(?!以|更)|还是)"
DENIED = (
    r"(?:(?<!or )\b(?:can)?not|n't|\bnever|\bneither|\bnor|\bexcept|\bexcluding|\bunlike"
    r"|(?:rather|other) than|instead of|anything but|far from|nowhere near|≠|!=)"
    r"(?: (?:about|amount|be|by|comes?|costs?|due|equal|even|exactly|has|have|is|it|it's|on|placed"
    r"|quite|really|the|think|ticket|to|total|weigh))*[ *#\"]*$"
    r"|(?:不是|并非|而非|不包括|不含|不等于|不为)[ *#\"“]*$"
)
"""How a text ends that denies what follows it."""

# How a text ends, and how the next begins, that make a limit of the value between them.
_NUMBER_LIMITS = (
    r"(?:\b(?:(?:more|less|fewer|greater|higher|lower|larger|smaller|heavier|lighter) than"
    r"|at (?:least|most)|over|under|above|below|beyond|exceed\w*|excess of|upwards of|short of"
    r"|nearly|almost|(?:^|(?:is|are|was|has|costs|weighs) |: )up to|(?:minimum|maximum) of)"
    r"|(?<![-=\w])[<>]=?|[≤≥]"
    r"|超过|超出|[大小多少高低]于|至少|至多|最少|最多|不到|不足|不止|将近)[ *]*$",
    r"[ *]*(?:(?:\w+ )?(?:,? ?or (?:more|less|fewer|higher|lower|greater|above|below|over|under)"
    r"|and (?:up|above|over)|at (?:least|most))\b(?![ \w]*\0)|\+(?![ (\n]*\0)"
    r"|[个件笔张条位]?[及或]?以[上下内]|[个件笔张条位]?或更[多少]|[多余](?![于少]))",
)
_DATE_LIMITS = (
    r"(?:(?<!on or )\b(?:before|prior to)|\bafter|(?<!no )(?<!not )\blater than|\bearlier than"
    r"|(?<!不)晚于|早于)[ *]*$",
    r"[ *]*(?:or (?:later|after)|[之以]后)",
)
_RETRACTED = (
    r"[ *\"”)个件笔张条]*(?:(?:is|was) (?:wrong|incorrect|excluded|left out)|不对|是错|不算"
    r"|(?:is|was|does)(?: not|n't)(?: (?:it|the|right|correct|included|count\w*)\b|\W*$))"
)
_CONCLUSION = (
    r"\b(?:altogether|together|combined|in all|overall|so|therefore|thus|gives|makes|comes? to)\b"
    r"|一共|总共|合计|总计|所以|因此"
)
_RESULT = (
    rf"{_CONCLUSION}|共|总|差|截止|为止"
    r"|\b(?:total\w*|sum|difference|apart|gap|more than|heavier|due|deadline|until)\b"
)
_EQUALS = r"(?:=|\b(?:total|answer) is|[共计]为?)\W*\0"
# A number that counts or names something else, as in "5 orders" and "ticket 6123".
_LABELLED = r"\0\** ?(?:(?!was|has)[a-z]{2,}s\b|[笔张件个条]\w)|(?:order|ticket|#|单|号) ?\0"
_SIDE_REMARK = r"\b(?:now|current\w*|today)\b|现在|目前|当前|\b(?:after|before|since)\b.*\0"
_BREAK = r"[\n;,。!?()、—和与但或]|\.(?!\w)|\b(?:and|or|but|while|whereas)\b"
_FILLER = set(
    """a also an and answer are as at be cost costs else even for here i if in is it its of on one
    or otherwise price s say that the then there think this to too was were well which
    是 的 了 为 也 还 有 和 与 或 者 及 以 答 案 其 该 这 那""".split()  # noqa: SIM905
)


@dataclass
class Statement:
    """A mention in its place in the answer. In its texts, NUL stands for a mention."""

    mention: Mention
    before: str
    after: str
    """These two run to the next mention, or else to the end of the answer."""
    bracketed: bool
    working: bool
    """An item of a list, a term of an equation, or a detail after a value and a colon."""
    given: bool = False
    """Whether the goal has the same value."""
    topic: set[str] = field(default_factory=set)
    """The words that say what it is."""

    @property
    def value(self) -> Any:
        return self.mention.value

    @property
    def clause(self) -> str:
        return f"{re.split(_BREAK, self.before)[-1]}\0{re.split(_BREAK, self.after)[0]}"

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.clause))

    @property
    def weight(self) -> int:
        """How much it reads like the answer."""
        fit = self.mention.fit
        signs = (
            (-20, fit < 0),
            (8, self.has(r"(?:answer|boxed|答案).*\0")),
            (-8, self.bracketed),
            (-8, self.given),
            (-4, not fit and isinstance(self.value, Decimal) and self.has(_LABELLED)),
            (-3, self.working),
            (2, fit > 0),
            (2, self.has(_RESULT)),
            (2, self.has(r"\*\*\0\*\*")),
            (1, self.has(r"=\W*\0")),
            (-1, self.has(_SIDE_REMARK)),
            (-1, bool(re.search(r"\b(?:an)?other\b|另", self.before))),
        )
        return sum(weight for weight, holds in signs if holds)


def words(text: str) -> set[str]:
    """Those that say something."""
    return set(re.findall(r"[a-z]+|[一-鿿]", text)) - _FILLER


def statements(text: str, found: list[Mention], given: list[Mention]) -> list[Statement]:
    """In their order, without the values that the text denies."""
    rest, denied = masked(text, found), set()
    made: list[Statement] = []
    for mention in sorted(found, key=lambda each: each.start):
        head, tail = rest[: mention.start], rest[mention.end :]
        if _is_limit(mention, head, tail):
            mention = replace(mention, value=f"a limit of {mention.value}", fit=-1)
        line = head.rpartition("\n")[2]
        this = Statement(
            mention,
            before=head.rpartition("\0")[2],
            after=tail.partition("\0")[0],
            bracketed=line.count("(") > line.count(")"),
            working=bool(re.match(r" ?[-*•] |\||[^:\0]*\0[^:]*:", line) or re.match(".*=", tail)),
        )
        if re.search(DENIED, this.before) or re.match(_RETRACTED, this.after):
            denied.add(mention.value)
        # The result may happen to be a number that the goal uses for something else.
        alike = (other for other in given if mention.fit <= other.fit)
        this.given = any(mention.value == other.value for other in alike) and not this.has(_EQUALS)
        # In "the weights are 1, 2 and 3" the words hold for all three.
        goes_on = made and not re.search(r"[.。] ", this.before)
        this.topic = words(this.clause) or (made[-1].topic if goes_on else set())
        made.append(this)
    return [each for each in made if each.value not in denied]


def _is_limit(mention: Mention, head: str, tail: str) -> bool:
    """Whether the text only says on which side of this number or date the value lies."""
    if isinstance(mention.value, str) and not re.fullmatch(r"[\d.]+", mention.value):
        return False
    before, after = _DATE_LIMITS if isinstance(mention.value, tuple) else _NUMBER_LIMITS
    return bool(re.search(before, head[-40:]) or re.match(after, tail))


def claim(made: list[Statement], goal: str) -> object:
    """The one value that an answer stands by, or None."""
    amounts = [each.value for each in made if each.mention.fit > 0 and not each.given]
    asked, first = words(goal), {each.value: each for each in reversed(made)}

    def rank(each: Statement) -> tuple[int, ...]:
        parts = [amount for amount in amounts if amount != each.value]
        adds_up = len(parts) > 1 and sum(parts) == each.value
        restated = each is not first[each.value] and not first[each.value].bracketed
        weight = each.weight + adds_up + (restated and bool(re.search(r"[.。\n]", each.before)))
        # Working leads up to a result. A plain statement comes first, in the question's words.
        if each.has(f"{_CONCLUSION}|="):
            return weight, len(asked), each.mention.start
        return weight, len(each.topic & asked), -each.mention.start

    best = max(made, key=rank, default=None)
    if best is None or re.search(r"(?:\bor|或者?)[ *]*$", best.before):
        return None
    for one, following in pairwise(made):
        hedged = re.match(OR, one.after) or re.fullmatch(rf" ?\w+{OR}\W*", one.after)
        if hedged and one.value == best.value != following.value and not one.given:
            return None
    others = [each for each in made if each.value != best.value]
    # Repeating the question is no answer, even if the answer is one of its values.
    if others and best.given and not best.mention.fit and len(made) == len(others) + 1:
        return None
    bare = not any(words(each.before + each.after) for each in made)
    return None if any(_is_guess(each, best, bare) for each in others) else best.value


def _is_guess(other: Statement, best: Statement, bare: bool) -> bool:
    if other.has(GUESSING) and not other.given:
        return True
    working = other.working or other.has(r"=\W*\0")
    if other.bracketed > best.bracketed or (working and other.weight < best.weight):
        return False
    if other.given or other.mention.fit < 0:
        return bare and not other.mention.fit
    set_apart = words(other.before) - words(best.before) - best.topic
    return other.topic in (set(), best.topic) and not set_apart
