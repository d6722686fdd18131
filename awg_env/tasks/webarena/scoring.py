"""A task's checks, with the five helper functions that they may call.

The oddities are the official harness's. They stay, so that scores compare with published ones.
"""

import asyncio
import html
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, quote, urljoin, urlparse

from awg_env.browser import ScriptError, SessionOptions, Tab
from awg_env.errors import EnvFault
from awg_env.tasks.base import Score
from awg_env.tasks.sites import loaded, request, require_up, site_of
from awg_env.tasks.webarena.deployments import credentials
from awg_env.tasks.webarena.judge import AnswerTooLong, Judge, JudgeError, Question
from awg_env.tasks.webarena.spec import (
    LAST,
    LAST_URL,
    NOT_ACHIEVABLE,
    OR,
    Target,
    TaskSpec,
    parse_call,
)

_LOAD_SECONDS = 30.0
_NEWEST_ORDER = {
    "searchCriteria[sortOrders][0][field]": "created_at",
    "searchCriteria[sortOrders][0][direction]": "DESC",
    "searchCriteria[pageSize]": "1",
}
_MEMBER_ROLE = """document.querySelectorAll("td.col-max-role span")[
  [...document.querySelectorAll("td[data-label='Account'] span.gl-avatar-labeled-sublabel")]
    .findIndex((name) => name.outerText === {})].outerText"""
"""A locator, as a task file would write it, for a row of GitLab's table of members."""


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


@dataclass
class Findings:
    """The first check that failed, if any, and the comparisons that only a judge can make."""

    failure: str = ""
    questions: list[Question] = field(default_factory=list)


def check_answer(spec: TaskSpec, answer: str) -> Findings:
    references = spec.eval.reference_answers
    exact, included = references.exact_match, references.must_include
    if exact is not None and not answer_equals(answer, exact):
        return Findings("string_match: exact_match failed")
    if included and not answer_includes(answer, included):
        return Findings("string_match: must_include failed")
    cleaned = clean(answer)
    if references.fuzzy_match != NOT_ACHIEVABLE:
        items = references.fuzzy_match or []
        return Findings(questions=[Question(spec.intent, item, cleaned) for item in items])
    if answer_equals(answer, NOT_ACHIEVABLE):
        return Findings()
    question = Question(spec.intent, spec.eval.string_note, cleaned, impossible=True)
    return Findings(questions=[question])


@dataclass(frozen=True)
class Scorer:
    """Runs checks in one tab, which they navigate. `urls` has each site's address by name."""

    tab: Tab
    urls: Mapping[str, str]
    options: SessionOptions
    judge: Judge | None = None
    wait: float = 0.0

    async def score(self, spec: TaskSpec, kinds: list[Any], answer: str = "") -> Score:
        """All checks of these kinds must pass. The judge goes last, as any failure settles it."""
        questions: list[tuple[Question, str]] = []
        for kind in kinds:
            if kind == "string_match":
                # In a thread, because the first use of the tokeniser imports NLTK.
                findings = await asyncio.to_thread(check_answer, spec, answer)
            elif kind == "url_match":
                matches = url_matches(self.tab.url, spec.eval.reference_url)
                findings = Findings("" if matches else "url_match failed")
            else:
                findings = await self._check_pages(spec)
            if findings.failure:
                return Score(False, detail=findings.failure)
            questions += [(question, kind) for question in findings.questions]
        for number, (question, kind) in enumerate(questions, 1):
            if self.judge is None:
                return Score(None, detail="This task needs a judge: pass judge= (--judge).")
            try:
                if not await self.judge.accepts(question):
                    return Score(False, detail=f"fuzzy_match: the judge rejected item {number}")
            except JudgeError as error:
                if kind == "string_match" and isinstance(error, AnswerTooLong):
                    return Score(False, detail=f"fuzzy_match: {error}")
                return Score(None, detail=f"The judge failed: {error}")
        return Score(True)

    async def call_helper(self, name: str, *texts: str) -> str:
        """The value of a `func:` string."""
        text = "".join(texts).replace(LAST_URL, self.tab.url)
        if name == "reddit_get_post_url":
            return post_url(text)
        if name == "gitlab_get_project_memeber_role":
            return await self._evaluate(_MEMBER_ROLE.format(json.dumps(f"@{text}"))) or ""
        shop = Shop(self.urls["shopping"], self.options)
        if name == "shopping_get_latest_order_url":
            return await shop.latest_order_url()
        return await shop.latest_review(text, rating=name.endswith("_rating"))

    async def _check_pages(self, spec: TaskSpec) -> Findings:
        questions = []
        for number, target in enumerate(spec.eval.program_html, 1):
            where = f"program_html target {number}"
            if target.url != LAST and not await self._open(target.url):
                return Findings(f"{where}: the episode ended outside the sites")
            content, wanted = html.unescape(await self._locate(target)), target.required_contents
            # As upstream, only the first kind of reference that is present counts.
            if wanted.exact_match is not None:
                if not content_equals(content, wanted.exact_match):
                    return Findings(f"{where}: exact_match failed on {content[:80]!r}")
            elif wanted.must_include:
                if not content_includes(content, wanted.must_include):
                    return Findings(f"{where}: must_include failed on {content[:80]!r}")
            else:
                questions += [Question(spec.intent, i, content) for i in wanted.fuzzy_match or []]
        return Findings(questions=questions)

    async def _open(self, reference: str) -> bool:
        """Open a target's page. False if it was the agent's own last URL that would not open."""
        call = parse_call(reference)
        url = await self.call_helper(*call) if call else reference
        try:
            await self.tab.goto(url)
            # As the official harness does. These sites can take far longer than a step waits.
            await loaded(self.tab, _LOAD_SECONDS)
        except EnvFault:
            if LAST_URL in reference and not site_of(url, self.urls.values()):
                return False
            raise
        # An address that the task file spells out is the task's site as much as a placeholder is.
        named = [] if call else [urljoin(url, "/")]
        await require_up(self.tab, [*self.urls.values(), *named], self.options)
        # Wait the whole official time, since late content can make a check pass or fail.
        await asyncio.sleep(self.wait)
        return True

    async def _locate(self, target: Target) -> str:
        if not target.locator.strip():
            return await self.tab.content()
        if call := parse_call(target.locator):
            return await self.call_helper(*call)
        for action in target.prep_actions:
            if await self._evaluate(action) is None:
                break
        return await self._evaluate(target.locator) or ""

    async def _evaluate(self, expression: str) -> str | None:
        """The value as Python prints it (null is "None"), or None after an error."""
        try:
            return str(await self.tab.evaluate(f"() => {expression}"))
        except ScriptError:
            return None


def post_url(url: str) -> str:
    """A forum URL cut down to its post, or any other URL as it is."""
    parts = urlparse(url)
    match parts.path.split("/"):
        case [_, "f", forum, post, *_]:
            return f"{parts.scheme}://{parts.netloc}/f/{forum}/{post}/"
    return url


@dataclass(frozen=True)
class Shop:
    """The storefront's REST API. Its failures are the site's, so they raise `EnvFault`."""

    url: str
    options: SessionOptions

    async def latest_order_url(self) -> str:
        match await self._get("/rest/V1/orders", _NEWEST_ORDER):
            case {"items": [{"increment_id": number}, *_]} if str(number).isdecimal():
                return f"{self.url}/sales/order/view/order_id/{int(number)}/"
        raise EnvFault(f"{self.url} sent an unexpected list of orders.")

    async def latest_review(self, sku: str, rating: bool) -> str:
        """The author or the rating of a product's last review, or nothing if it has none."""
        match await self._get(f"/rest/V1/products/{quote(sku, safe='')}/reviews", {}):
            case []:
                return ""
            case [*_, {"nickname": author}] if not rating:
                return str(author)
            case [*_, {"ratings": [{"percent": percent}, *_]}] if rating:
                return str(percent)
        raise EnvFault(f"{self.url} sent an unexpected list of reviews.")

    async def _get(self, path: str, params: Mapping[str, str]) -> Any:
        account = credentials("shopping_api", username="admin", password="admin1234")
        token = await self._call("POST", "/rest/default/V1/integration/admin/token", json=account)
        bearer = {"Authorization": f"Bearer {token}"}
        return await self._call("GET", path, headers=bearer, params=params)

    async def _call(self, method: str, path: str, **arguments: Any) -> Any:
        response = await request(method, self.url + path, self.options, **arguments)
        if response.status_code == 401:
            raise EnvFault(
                f"{self.url}{path} refused the shop's administrator. If that account was changed, "
                "set WA_SHOPPING_API_USERNAME and WA_SHOPPING_API_PASSWORD."
            )
        if not response.is_success:
            raise EnvFault(f"{self.url}{path} answered {response.status_code}.")
        try:
            return response.json()
        except ValueError:
            raise EnvFault(f"{self.url}{path} sent no JSON.") from None
