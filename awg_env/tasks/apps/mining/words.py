"""The ordinary English of user interfaces and schemas. Nothing here names an application."""

import re


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})\b", re.IGNORECASE)


CREATES = _any_of("add new create register write log post reply")
EDITS = _any_of("edit change modify rename update")
DELETES = _any_of("delete remove trash destroy discard")
CONFIRMS = _any_of("yes confirm ok")
SUBMITS = _any_of(
    "save submit create add update apply post send publish change rename register reply set log"
)
SWITCHES = _any_of(
    "(re)?open close (un)?lock (en|dis)able (de)?activate (un)?archive (un)?watch (un)?subscribe "
    "(un)?follow (un)?publish (un)?pin (un)?star (un)?hide (un)?assign (un)?hold mark make take "
    "approve reject suspend resume restore vote"
)
MENUS = _any_of(
    r"admin\w* settings? config\w* manage\w* dashboard menu actions? more options cog gear caret "
    "ellipsis dots"
)
OWN = _any_of("my account profile preferences")
AVOIDED = _any_of(
    "(log|sign).?(out|off|in) cancel preview back previous next reset revert clear help about "
    r"download export import print rss atom feed csv pdf ical search filters? sort\w* upload "
    r"attach\w* screenshot password two.factor skip by.e-?mail test.e-?mail ctrl "
    "^(close|times|x)$ ^no"
)
_TALLY = re.compile("cache|_stats?$|statistic|analytic|_fts")
_LOG = re.compile(
    "(?<!cata)(?<!b)log(?!in)|histor|activit|journal|audit|_version|revision|change|notif|index|search"
    "|transition"
)
_BOOKKEEPING = re.compile(
    "^(lock_|row_)?version$|revision|_count$|^(nb_|num_|numchild)|position|^(lft|rgh?t|tree_id)$"
    "|token|secret|salt|^(key|hash|[gu]uid|etag)$"
)
NAME_COLUMNS = (
    *("title", "name", "subject", "summary", "username", "login", "label", "lastname"),
    *("number", "code", "question", "email"),
)

_OBJECT = re.compile(r"(?:(?:add|create|new|write|post)\s+)+(?:(?:an?|new|the)\s+)*([a-z -]+)")


def acts(label: str) -> bool:
    """Whether a control's label sounds as if clicking it changes something."""
    return any(verbs.search(label) for verbs in (DELETES, CONFIRMS, SWITCHES))


def is_log(table: str) -> bool:
    """Whether a table sounds as if it only records what happens in others."""
    return bool(_LOG.search(table.lower()))


def is_tally(table: str) -> bool:
    """Whether a table sounds as if it holds only what can be worked out from others."""
    return bool(_TALLY.search(table.lower()))


def is_bookkeeping(column: str) -> bool:
    """Whether a column sounds as if it depends on how its row came about, as a count of saves."""
    return bool(_BOOKKEEPING.search(column.lower()))


def singular(noun: str) -> str:
    for plural, one in (("ies$", "y"), ("(ss|us|x|ch|sh)es$", r"\1"), ("(?<![sui])s$", "")):
        if re.search(plural, noun):
            return re.sub(plural, one, noun)
    return noun


def object_of(phrase: str) -> str:
    """The "task" of "Add a new task"."""
    if not (match := _OBJECT.match(phrase.lower())):
        return ""
    noun = re.split(r" (?:to|in|for|from|on|editing|details|form) ", f" {match[1]} ")[0].strip()
    return noun if noun != "new" and len(noun.split()) <= 3 else ""


def noun_for(table: str, phrases: list[str]) -> str:
    """What pages call a table's rows: their longest words that spell the end of its name."""
    spelt = singular(re.sub("[^a-z]", "", table.lower()))
    found = [""]
    for words in (re.findall("[a-z]+", phrase.lower()) for phrase in phrases):
        runs = (words[i : i + n] for i in range(len(words)) for n in (1, 2, 3))
        nouns = (singular(" ".join(run)) for run in runs)
        found += [noun for noun in nouns if len(noun) > 2 and spelt.endswith(noun.replace(" ", ""))]
    return max(found, key=len)


def identifier(text: str) -> str:
    return "_".join(re.findall("[a-z]+", text.lower())[:3])


def alike(one: str, other: str) -> bool:
    """Whether two names have a word in common, as `assigned_to_id` and "Assignee" do."""
    starts = [{word[:4] for word in re.findall("[a-z]{3,}", n.lower())} for n in (one, other)]
    return bool(starts[0] & starts[1])
