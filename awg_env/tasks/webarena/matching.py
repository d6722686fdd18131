"""WebArena's comparisons of text and URLs.

The oddities are the official harness's. They stay, so that scores compare with published ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import parse_qs, urlparse

from awg_env.tasks.webarena.spec import OR


def clean(text: str) -> str:
    """Trim, drop one pair of outer quotes and lowercase. A second pass can change the result."""
    text = text.strip()
    if text and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    return text.lower()


def answer_equals(answer: str, reference: str) -> bool:
    return clean(clean(answer)) == clean(reference)


def answer_includes(answer: str, references: Sequence[str]) -> bool:
    """Whether every reference is in the answer. A lone character must be a whole token."""
    text = clean(clean(answer))
    wanted = [clean(reference) for reference in references]
    if len(wanted) == 1 and len(wanted[0]) == 1:
        return wanted[0] in tokens(text)
    return all(item in text for item in wanted)


def tokens(text: str) -> list[str]:
    """NLTK's `word_tokenize`, with a sentence splitter that needs no downloaded data."""
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    words = NLTKWordTokenizer()
    sentences = PunktSentenceTokenizer().tokenize(text)
    return [token for sentence in sentences for token in words.tokenize(sentence)]


def content_equals(content: str, reference: str) -> bool:
    return clean(content) == clean(reference)


def content_includes(content: str, references: Sequence[str]) -> bool:
    """Whether, for every reference, one of its alternatives is in the content."""
    text = clean(content)
    return all(any(clean(option) in text for option in item.split(OR)) for item in references)


def url_matches(url: str, reference: str) -> bool:
    """Whether the URL holds a reference's host and path, and a value for each pooled query key."""
    place, query = _split(url)
    places = []
    pooled: dict[str, set[str]] = defaultdict(set)
    for option in reference.split(OR):
        option_place, option_query = _split(option)
        places.append(option_place)
        for key, values in option_query.items():
            pooled[key].update(values)
    return any(wanted in place for wanted in places) and all(
        values.intersection(query.get(key, ())) for key, values in pooled.items()
    )


def _split(url: str) -> tuple[str, dict[str, list[str]]]:
    parts = urlparse(url.rstrip("/"))
    return parts.netloc + parts.path, parse_qs(parts.query)
