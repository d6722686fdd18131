"""Verdicts on facts that are written out by hand."""

from datetime import date
from decimal import Decimal

import pytest

from awg_env.tasks.judge import (
    Change,
    Facts,
    Screen,
    added,
    allowed,
    answer,
    changed,
    impossible,
    judge,
    prose,
    removed,
    saw,
    showing,
)

NAMES = ("Teal Lamp", "Teal Lamp Shade", "Salt and Pepper")


@pytest.mark.parametrize(
    ("condition", "right", "wrong"),
    [
        (
            answer(Decimal("1400.80")),
            ["1400.80", "£1,400.80", "1400.8 GBP", "It costs £1400.80.", "１４００.８０英镑"],
            ["1400", "140080", "-1400.80", "1400.80 or 12", "11400.80", "1,400.801", "", None],
        ),
        (
            answer(3),
            ["3", "3 orders", "3.0", "共3笔", "three"],
            ["13", "3, 4", "1-3", "3.5", "three or four"],
        ),
        (
            answer(date(2025, 6, 2)),
            ["2025-06-02", "2 June 2025", "June 2nd, 2025", "02/06/2025", "2025年6月2日"],
            ["06/02/2025", "2025-06-02 or 2025-06-03", "June 2025"],
        ),
        (
            answer("ada_b"),
            ["ada_b", ' "ADA_B". '],
            ["ada_bc", "ada_b or eve", "ada", "ada_b " * 999],
        ),
        (
            answer(["Teal Lamp", "Salt and Pepper"]),
            [
                "salt and pepper and the Teal Lamp",
                "Teal Lamp、Salt and Pepper",
                "- Teal Lamp\n- Salt and Pepper",
            ],
            ["Teal Lamp", "Teal Lamp, Salt and Pepper, Jug", "Teal Lamp Shade, Salt and Pepper"],
        ),
        (
            answer("Teal Lamp", among=NAMES),
            ["You bought the Teal Lamp.", "是Teal Lamp。"],
            [", ".join(NAMES), "Teal Lamp Shade", "Steal Lamps"],
        ),
        (
            answer(["100200", "100300"]),
            ["#100300 and #100200", "100200,100300"],
            ["100200", "100200 100300 7"],
        ),
    ],
)
def test_answers_are_typed_and_a_list_of_guesses_fails(condition, right, wrong):
    accepted = [
        text for text in right + wrong if judge([condition], [], Facts(answer=text)).success
    ]
    assert accepted == right


def order(id, status, **more):
    before = {"id": id, "status": "Pending", "note": None, "seen": 0}
    return Change("order", id, before, before | {"status": status} | more)


def line(id, product, quantity=1, basket=1):
    return Change("line", id, None, {"product": product, "quantity": quantity, "basket": basket})


CONDITIONS = [changed("order", 1, status="Shipped"), added("line", product=7, quantity=2)]
DONE = (order(1, "Shipped"), line(1, 7, 2))


@pytest.mark.parametrize(
    ("changes", "progress", "detail"),
    [
        (DONE, 1, ""),
        ((order(1, "Shipped", seen=5, note=""), DONE[1]), 1, ""),
        ((), 0, "No row of order with id 1 was changed."),
        (DONE[:1], 0.5, "No row of line with product 7, quantity 2 was added."),
        ((DONE[0], line(1, 7, 3)), 0.5, "In the added row of line, quantity is 3, not 2."),
        (
            (order(1, "Cancelled"), DONE[1]),
            0.5,
            "In the changed row of order, status is Cancelled, not Shipped.",
        ),
        ((*DONE, order(2, "Shipped")), 0, "Stray change: order 2 was changed in status."),
        ((order(1, "Shipped", note="x"), DONE[1]), 0, "Stray change: order 1 was changed in note."),
        ((DONE[0], line(1, 8, 2), line(2, 7, 2)), 0, "Stray change: line 1 was added."),
        ((*DONE, line(2, 7, 2)), 0, "Stray change: line 2 was added."),
        (
            (*DONE, Change("order", 3, DONE[0].before, None)),
            0,
            "Stray change: order 3 was removed.",
        ),
    ],
)
def test_progress_is_the_share_that_holds_and_a_stray_change_voids_it(changes, progress, detail):
    verdict = judge(CONDITIONS, [allowed("order", "seen")], Facts(changes))
    assert (verdict.progress, verdict.detail, verdict.success) == (progress, detail, progress == 1)


def test_one_row_meets_one_condition():
    twice = [added("line", product=7), added("line", product=7)]
    assert judge(twice, [], Facts((line(1, 7),))).progress == 0.5
    assert judge(twice, [], Facts((line(1, 7), line(2, 7)))).success


def test_a_new_row_can_refer_to_another():
    basket = added("basket", name=prose("For a & b"))
    new = Change("basket", 9, None, {"name": "<p>for A &amp;  b</p>"})
    conditions = [basket, added("line", basket=basket)]
    assert judge(conditions, [], Facts((new, line(1, 7, basket=9)))).success
    assert judge(conditions, [], Facts((new, line(1, 7, basket=1)))).progress == 0.5


def test_a_removal_is_of_that_row_alone():
    gone = [Change("order", id, order(id, "").before, None) for id in (1, 2)]
    assert judge([removed("order", 1)], [], Facts(gone[:1])).success
    assert not judge([removed("order", 1)], [], Facts(gone[1:])).success


def test_na_needs_evidence_and_an_untouched_site_and_never_passes_a_possible_task():
    conditions = [impossible(saw("shop.test/lamp/", "Unavailable"))]
    seen = (Screen("http://shop.test/lamp/", "£3 Unavailable"), Screen("http://shop.test/", ""))
    assert judge(conditions, [], Facts((), "n/a.", seen)).success
    for facts in (
        Facts((), "N/A", (Screen("http://shop.test/jug/?shop.test/lamp/", "Unavailable"),)),
        Facts((), None, seen),
        Facts(DONE, "N/A", seen),
    ):
        assert judge(conditions, [], facts).progress == 0
    assert judge(CONDITIONS, [], Facts(DONE, "N/A")).progress == 0


def test_navigation_is_judged_by_the_last_page():
    conditions = [showing("shop.test/list/", "//li", ["a", "b"])]
    pages = (Screen("http://shop.test/list/?sort=up&sort=down", ""),)
    assert judge(conditions, [], Facts(pages=pages, document="<li>A<li> b")).success
    assert not judge(conditions, [], Facts(pages=pages, document="<li>b<li>a")).success
    assert pages[0].query == {"sort": "down"}
