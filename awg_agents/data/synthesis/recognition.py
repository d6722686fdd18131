"""Web recognition: questions and answers on what a page and its elements are for."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from awg_agents.data.crawl import Screenful, count_pages, read_pages
from awg_agents.data.example import Example
from awg_agents.data.identity import digest, ids_in, random_names, rename
from awg_agents.data.output import Output, Report, Skipped
from awg_agents.data.synthesis.phrases import Phrases
from awg_agents.data.synthesis.rules import (
    convention,
    gate,
    headings,
    nameable,
    quotable,
)
from awg_agents.data.synthesis.writer import Malformed, Writer, check_language, reply_lines, shorten
from awg_agents.models import LanguageModel
from awg_agents.support.concurrency import for_each, run
from awg_agents.support.terminal import progress
from awg_env.errors import at_least
from awg_env.files import PathLike
from awg_env.observation.fields import NO_HISTORY
from awg_env.observation.view import Element, PageView

Pair = tuple[str, str]

_PROMPT = """\
You write study questions that teach an assistant to understand web pages. {page_format}

Tab: {title}
Page: {page}

Write {count} questions, each with its answer, in {language}. The first asks what the page is \
for. {on_elements}Answer in one or two sentences, from what the page shows and nothing else.
Put each question on a line that starts with "Q:", and its answer on the next, after "A:"."""
_ON_ELEMENTS = "The others each ask what one of these elements is for, and name it by its ID: {}. "
_TURN = re.compile(r"(?:\d+[.)]\s*)?(Q|A|Question|Answer|问题?|答案?)\s*\d*\s*[:：]\s*(\S.*)", re.I)


def write_recognition(
    pages: PathLike,
    out: PathLike,
    *,
    model: LanguageModel | None = None,
    per_page: int = 3,
    seed: int = 0,
    concurrency: int = 16,
) -> Report:
    """Write up to `per_page` questions on each page: by the model, or else by template.

    Args:
        pages: A file of pages, as `awg data pages` writes it.
        out: The file of examples. Calling again resumes it.
        model: The language model that writes the text.
        per_page: Questions on each screenful.
        seed: Decides every random choice.
        concurrency: Pages in flight.
    """
    at_least(1, per_page=per_page, concurrency=concurrency)
    total = count_pages(pages)
    author = model.name if model else "template"
    settings = {"step": "recognition", "writer": author, "per_page": per_page, "seed": seed}

    writer = Writer(model, seed) if model else None

    async def write(page: Screenful) -> None:
        await output.make(page.key, lambda: _examples(page, writer, per_page, seed))
        advance()

    with Output(out, settings) as output, progress("Pages", total) as advance:
        run(for_each(read_pages(pages), write, concurrency))
    return output.report


async def _examples(page: Screenful, writer: Writer | None, count: int, seed: int) -> list[Example]:
    rng = random.Random(digest(seed, page.key))
    seen = page.observation
    if not page.is_web_page:
        seen = seen | {"html": rename(seen["html"], random_names(ids_in(seen["html"]), rng))}
        page = page.model_copy(update={"observation": seen})
    elements = _varied(nameable(PageView(seen).enabled), rng)
    if writer:
        pairs = await _ask(writer, page, elements[: count - 1])
    else:
        pairs = list(_by_template(page, elements, rng))[:count]
    if not pairs:
        raise Skipped("nothing to ask about")
    return [
        Example(
            stage="recognition",
            site=page.site,
            language=page.language,
            origin="model" if writer else "rule",
            author=writer.name if writer else "template",
            observation=seen | {"task": question, "history": NO_HISTORY},
            answer=answer,
            location=page.location,
        )
        for question, answer in pairs
    ]


def _varied(elements: list[Element], rng: random.Random) -> list[Element]:
    """Shuffled, with one of each kind first: a page has far more links than anything else."""
    shuffled = rng.sample(elements, len(elements))
    firsts = list({element.kind: element for element in shuffled}.values())
    return firsts + [element for element in shuffled if element not in firsts]


async def _ask(writer: Writer, page: Screenful, elements: list[Element]) -> list[Pair]:
    ids = tuple(element.id for element in elements)

    def read(reply: str) -> list[Pair]:
        turns = [match.groups() for match in map(_TURN.fullmatch, reply_lines(reply)) if match]
        pairs = {
            question: answer
            for (asks, question), (answers, answer) in pairwise(turns)
            if asks[0] in "Qq问" and answers[0] in "Aa答"
        }
        if not pairs:
            raise Malformed('it needs lines that start with "Q:" and "A:" in turn.')
        text = " ".join(f"{question} {answer}" for question, answer in pairs.items())
        check_language(text, page.language)
        named = re.findall(r"(?:\b[Ee]lement|元素) ?\[?([A-Z]{1,3})(?![A-Za-z])", text)
        if invented := set(named) - {"ID", *ids_in(page.observation["html"])}:
            raise Malformed(f"the page has no element {min(invented)}.")
        return list(pairs.items())[: len(ids) + 1]

    shown, count = partial(shorten, page.observation["html"], keep=ids), len(ids) + 1
    on_elements = _ON_ELEMENTS.format(", ".join(ids)) if ids else ""
    said = {"title": page.title, "count": count, "on_elements": on_elements}
    return await writer.ask(_PROMPT, shown, read, 120 * count, page.language, **said)


def _by_template(page: Screenful, elements: list[Element], rng: random.Random) -> Iterator[Pair]:
    phrases = Phrases(page.language, rng)
    if summary := _summary(page, elements, phrases):
        yield phrases.say("question.page"), summary
    fields = [e for e in PageView(page.observation).enabled if e.takes_text]
    if 2 <= len(fields) <= 5 and all(field in elements for field in fields):
        listed = phrases.listing(phrases.say("answer.field", **_facts(f, phrases)) for f in fields)
        yield phrases.say("question.fields"), phrases.say("answer.fields", fields=listed)
    uses = Counter(_facts(element, phrases)["use"] for element in elements)
    for element in elements:
        facts = _facts(element, phrases)
        if rng.random() < 0.5 and uses[facts["use"]] == 1:
            yield phrases.say("question.find", **facts), phrases.say("answer.find", **facts)
            continue
        placed = element.section and quotable(element.section) and not convention(element)
        sentences = [phrases.say("answer.placed" if placed else "answer.element", **facts)]
        if element.options:
            options = phrases.quoted(element.options[:4])
            sentences.append(phrases.say("answer.options", options=options))
        if element.kind in ("checkbox", "radio"):
            sentences.append(
                phrases.say("answer.on" if "checked" in element.attrs else "answer.off")
            )
        yield phrases.say("question.element", **facts), phrases.paragraph(sentences)


def _facts(element: Element, phrases: Phrases) -> dict[str, str]:
    return {
        "id": element.id,
        "label": element.label,
        "section": element.section,
        "kind": phrases.kind(element.kind),
        "use": phrases.say(f"use.{convention(element) or element.kind}", label=element.label),
    }


def _summary(page: Screenful, elements: list[Element], phrases: Phrases) -> str:
    """Empty when the page gives a template too little to go on."""
    view, sentences = PageView(page.observation), []
    title = page.title
    if page.is_web_page and title != "Default" and quotable(title):
        sentences.append(phrases.say("answer.title", title=title))
    topics = [text for text in headings(view) if quotable(text) and text not in title]
    if topics:
        sentences.append(phrases.say("answer.headings", headings=phrases.quoted(topics[:3])))
    if page.is_web_page and (kind := gate(view)):
        sentences.append(phrases.say(f"answer.{kind}"))
    in_order = [element for element in view.enabled if element in elements]
    controls = [e for e in in_order if e.kind not in ("link", "item", "button") or convention(e)]
    if not sentences and (len(controls) < 2 or len(controls) > 5):
        return ""
    if uses := list(dict.fromkeys(_facts(element, phrases)["use"] for element in controls)):
        sentences.append(phrases.say("answer.uses", uses=phrases.listing(uses[:5])))
    if links := [e.label for e in elements if e.kind == "link" and not convention(e)]:
        sentences.append(phrases.say("answer.links", links=phrases.quoted(links[:2])))
    # A lone heading or title says nothing of what the page is for.
    return phrases.paragraph(sentences) if uses or len(sentences) > 1 else ""
