"""Checks over every task of the official file."""

import json
import re
from collections import Counter

import pytest

from awg_env import browser
from awg_env.tasks.webarena import catalog, scoring
from awg_env.tasks.webarena.deployments import OFFICIAL
from awg_env.tasks.webarena.scoring import url_matches
from awg_env.tasks.webarena.spec import OR, parse_call

URLS = {name: url.replace("HOST", "localhost") for name, url in OFFICIAL.items()}


@pytest.fixture(scope="module")
def tasks():
    return [task.resolve(URLS) for task in catalog.load_classic().tasks.values()]


@pytest.fixture(scope="module")
def targets(tasks):
    return [target for task in tasks for target in task.eval.program_html]


def with_check(tasks, kind):
    return [task for task in tasks if kind in task.eval.eval_types]


def matches(task, url):
    return url_matches(url, task.eval.reference_url)


def in_a_tab(work):
    async def run():
        session = await browser.Session.open(browser.SessionOptions())
        try:
            return await work(session.tab)
        finally:
            await session.close()

    return browser.run(run())


def test_all_812_load_and_resolve(tasks, targets):
    assert [task.task_id for task in tasks] == [str(number) for number in range(812)]
    assert not [task.task_id for task in tasks if re.search("__[A-Z_]+__", task.model_dump_json())]
    assert all(url.startswith("http://localhost:") for task in tasks for url in task.start_urls)
    assert Counter(len(task.start_urls) for task in tasks) == {1: 807, 2: 4, 3: 1}
    assert Counter(len(task.logins) for task in tasks) == {0: 128, 1: 666, 2: 18}
    assert sum(task.needs_judge for task in tasks) == 118
    assert len(targets) == 651


def test_every_judge_free_answer_check_passes_its_reference_and_fails_a_wrong_one(tasks):
    checked = 0
    for task in with_check(tasks, "string_match"):
        references = task.eval.reference_answers
        parts = references.must_include or [references.exact_match]
        if parts == [None]:
            continue
        checked += 1
        assert not scoring.check_answer(task, " ; ".join(parts).upper()).failure, task.task_id
        assert scoring.check_answer(task, "zzz").failure, task.task_id
        longest = max(parts, key=len)
        without_one = " ; ".join(part for part in parts if part.lower() != longest.lower())
        assert scoring.check_answer(task, without_one).failure, task.task_id
    assert checked == 45 + 176


def test_a_bare_na_earns_exactly_the_36_impossible_tasks(tasks):
    answered = with_check(tasks, "string_match")
    passed = [task for task in answered if scoring.check_answer(task, "N/A") == scoring.Findings()]
    assert len(passed) == 36
    assert all(scoring.check_answer(task, "No.").questions[0].impossible for task in passed)


def test_every_url_check_passes_its_reference_and_fails_a_wrong_one(tasks):
    checked = with_check(tasks, "url_match")
    assert len(checked) == 205
    for task in checked:
        for url in task.eval.reference_url.split(OR):
            assert matches(task, url), task.task_id
            assert not matches(task, url.replace("localhost", "other")), task.task_id
            if re.search(r"\?.*=[^&]", url):
                assert not matches(task, url.partition("?")[0]), task.task_id


def test_every_locator_and_prep_action_compiles_and_has_valid_selectors(targets):
    locators = [t.locator for t in targets if t.locator and not parse_call(t.locator)]
    actions = [action for target in targets for action in target.prep_actions]
    assert (len(locators), len(actions)) == (524, 10)
    # On a blank page a sound expression may meet null, which is a TypeError. Bad JavaScript and
    # a bad selector both raise an error named SyntaxError.
    find_broken = """(sources) => sources.filter((source) => {
      try { (0, eval)(source)(); } catch (error) { return error.name !== "TypeError"; }
    })"""
    planted = ["() => document.querySelector('a').", "() => document.querySelector('a >>> [')"]
    sources = [f"() => {expression}" for expression in locators + actions]
    assert in_a_tab(lambda tab: tab.evaluate(find_broken, sources + planted)) == planted


def test_every_func_string_dispatches(targets, sites):
    calls = [call for t in targets for text in (t.url, t.locator) if (call := parse_call(text))]
    skus = {call[1] for call in calls if "sku" in call[0]}
    sites["shopping"].reviews = {sku: [("Old", 20), ("Emma", 80)] for sku in skus}
    rows = "".join(
        f"<tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@{call[1]}"
        "<td class=col-max-role><span>Guest"
        for call in calls
        if call[0].startswith("gitlab")
    )

    async def run_all(tab):
        await tab.goto(f"{sites['map'].url}/f/nyc/7/title")
        await tab.evaluate(f"() => {{ document.body.innerHTML = {json.dumps('<table>' + rows)} }}")
        scorer = scoring.Scorer(tab, {"shopping": sites["shopping"].url}, browser.SessionOptions())
        return [await scorer.call_helper(*call) for call in calls]

    assert Counter(in_a_tab(run_all)) == {
        f"{sites['map'].url}/f/nyc/7/": 65,
        f"{sites['shopping'].url}/sales/order/view/order_id/189/": 10,
        "Emma": 5,
        "80": 5,
        "Guest": 12,
    }
