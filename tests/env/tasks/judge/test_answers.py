"""Answers that explain themselves, as a chat model writes them."""

from datetime import date
from decimal import Decimal

import pytest

from awg_env.tasks.judge import Facts, answer, figure, judge

LAMPS = [f"{colour} Desk Lamp" for colour in ("Teal", "Gold", "Navy", "Coral")]
CASES = [
    (
        "How much have Ada Lee and Bo Kim spent together from 2024-12-01 to 2024-12-30?",
        answer(Decimal("1300.50"), unit="pounds"),
        [
            "您 2024-12-30 的订单总额是 £1,300.50。",
            "£1,000.00 + £300.50 = £1,300.50",
            "5 × £200.00 = £1,000.00, plus £300.50, so the total is £1,300.50.",
            "Ada Lee spent £1,000.00 and Bo Kim £300.50, so £1,300.50 in total.",
            "They spent £1,300.50. Ada Lee spent £1,000.00 and Bo Kim £300.50.",
            "Together they spent £1,300.50. Ada's total is £1,000.00, and Bo's total is £300.50.",
            "I found 2 orders:\n- 123456: £1,000.00\n- 234567: £300.50\n\nTotal: £1,300.50",
            "| Order | Total |\n|---|---|\n| 123456 | £1,000.00 |\n| 234567 | £300.50 |\n"
            "| **Total** | **£1,300.50** |",
            "£1,300.50 across 5 orders (one cancelled order of £80.00 was left out).",
            "Order 123456, placed on 30 Dec 2024 at 9:15 p.m., came to £1,300.50 for 7 items.",
            "Between 1 and 30 December 2024 they spent £1,300.50.",
            "It is £1,300.50, not £1,380.50.",
            "Ada Lee 消费 1000.00 英镑，Bo Kim 消费 300.50 英镑，合计 1300.50 英镑。",
            "共 3 笔订单，总金额为 £1300.50（£1000.00 + £300.50）。",
            "The total is £1,300.50, but I could not open the 2 invoices.",
        ],
        [
            "£1,300.50 + £80.00 = £1,380.50",
            "Ada spent £1,300.50 and Bo £80.00, so £1,380.50 in total.",
            "Between £1,300.50 and £1,400.00",
            "£1,300.50 to £1,400",
            "Total: £1,300.50, £1,200.00, £900.00",
            "My first guess is £1,300.50 and my second guess is £12.",
            "Ada paid £1,300.50, Ada paid £12.00",
            "$1,300.50",
        ],
    ),
    (
        "Of the three lamps, how many grams more does the heaviest weigh than the lightest?",
        answer(2000, unit="grams"),
        [
            "The Teal weighs 3000 g, the Gold 1500 g, the Navy 1000 g. The difference is 2000 g.",
            "Weights: 3000 g, 1500 g, 1000 g. 3000 - 1000 = 2000",
            "2000 (3000 g − 1000 g)",
            "The heaviest (3,000 g) weighs 2 kg more than the lightest (1,000 g).",
            "最重的 3000 克，最轻的 1000 克，相差 2000 克。",
        ],
        ["It is not 2000 kg. N/A", "2000 kg", "2000 lbs", "3000 - 2000 = 1000", "1000 2000 3000"],
    ),
    (
        "How many items are in the Pending orders that cost from £10 to £14?",
        answer(14, unit="items?|件"),
        [
            "There are 14 items in 5 orders.",
            "The 5 Pending orders between £10 and £14 contain 14 items in total.",
            "Fourteen.",
            "分别有 4、6、4 件商品，一共 14 件。",
            "5 笔订单，一共十四件商品。",
            "3 + 4 + 7 = 14",
            "Order 123456 has 3 items, order 234567 has 11 items, so the total is 14.",
            "14 items, of the 30 listed.",
        ],
        [
            "There are 5 items in 14 orders.",
            "From £10 to £14",
            "12、13、14",
            "12-14",
            "14 or 15 items",
        ],
    ),
    (
        "How many grams does the lamp weigh?",
        answer(1885, unit="grams"),
        [
            "It weighs 1885 grams, which is more than 1.5 kg.",
            "Just under 2 kg: 1885 g.",
            "Its parts add up to 1885 g.",
            "<b>1885</b>",
            "Weight -> 1885 g",
            "1000 + 885 = 1885",
            "About 1885 grams.",
        ],
        [
            *(
                f"{words} 1885 grams"
                for words in (
                    *("More than", "It weighs at least", "At most", "Under", "It is just over"),
                    *("No less than", "Up to", "It weighs up to", "It exceeds", "Nearly", ">", "≤"),
                    *("Not", "It does not weigh", "It cannot be", "Not quite", "Anything but"),
                )
            ),
            *("1885 grams or more", "1885+ grams", "1885 g at least", "more than **1885** g"),
            *(
                "超过 1885 克",
                "至少1885克",
                "不到 1885 克",
                "1885 克以上",
                "1885 多克",
                "不是 1885 克",
            ),
            "1885 g, or more than 2000 g",
        ],
    ),
    (
        "How many open tickets of at least 3 days has Ada?",
        answer(3, unit="tickets?"),
        ["Ada has 3 tickets of at least 3 days.", "3 tickets are open for 3 days or more."],
        ["At least three.", "Fewer than 3 tickets", "3 tickets or more", "She doesn't have 3."],
    ),
    (
        "What is the estimate of the task?",
        answer("14", among=["12", "14"]),
        ["The estimate is 14."],
        ["More than 14", "14 or less"],
    ),
    (
        "How many orders has Ada placed?",
        answer(0, unit="orders?|笔"),
        ["None.", "Ada has placed no orders.", "She hasn't placed any orders", "没有订单"],
        ["Ada has placed one order.", "I have no idea", ""],
    ),
    (
        "What fee did it have in the version that Wren saved?",
        answer(Decimal("12.50"), unit="pounds"),
        ["It was £12.50 then; it is now £15.00.", "The fee is now £15, but Wren's had 12.50."],
        ["It was £15.00 then; it is now £12.50."],
    ),
    (
        "Add the days for returns to the date of the order in ticket 7751. Which date is that?",
        answer(date(2025, 4, 2)),
        [
            "It is due on 2 Apr 2025.",
            "It must be returned on or before 2 April 2025.",
            "No later than 2 April.",
            "It is due on 2 April; the other ticket is closed, and was due on 26 July.",
            "截止日期为 2025 年 4 月 2 日；另一张已关闭，其截止日期是 7 月 26 日。",
            "Ordered on 3 March 2025, plus 30 days, gives 2 April 2025.",
            "2025-03-03 + 30 days = 2025-04-02",
            "That is April 2, which is 30 days after the order of March 3.",
            "下单日期是2025年3月3日，退货期30天，到2025年4月2日为止。",
        ],
        [
            *("Ordered on 2 April 2025, so the deadline is 2 May 2025.", "2 April 2024"),
            *("1 or 2 April", "Before 2 April 2025", "Some time after 2 April", "4月2日之后"),
        ],
    ),
    (
        "Which is the second cheapest product?",
        answer("Gold Desk Lamp", among=LAMPS),
        [
            "The Gold Desk Lamp, at £5.20 (the Teal Desk Lamp is the cheapest).",
            "The cheapest is the Teal Desk Lamp, and the second cheapest is the Gold Desk Lamp.",
            "1. Teal Desk Lamp £4\n2. Gold Desk Lamp £5\n\nSo it is the Gold Desk Lamp.",
            "The second cheapest product is among these: Teal Desk Lamp (£4) and Gold Desk Lamp "
            "(£5). The dearer is the Gold Desk Lamp.",
            "In stock or not, the Gold Desk Lamp.",
        ],
        [
            "The cheapest is the Gold Desk Lamp, and the second cheapest is the Teal Desk Lamp.",
            "Gold Desk Lamp £5, Teal Desk Lamp £4, Navy Desk Lamp £6",
            "Gold Desk Lamp or Pink Kettle",
            "The Gold Desk Lamp, and also the Navy Desk Lamp",
        ],
    ),
    (
        "Which Open tickets has the customer of order 437456 at priority 2. High?",
        answer([6123, 6130]),
        [
            "1. 6123\n2. 6130",
            "1) #6123 (Open, due 3 May 2025)\n2) #6130 (Reopened)",
            "The customer of order 437456 has 2 Open or Reopened tickets: 6123 and 6130.",
            "Tickets 6123 and 6130. Ticket 6140 is excluded, being closed.",
            "6123 and 6130 (6140 is Closed, so I left it out).",
            "共2张工单：6123、6130。",
        ],
        ["6123", "6123, 6130, 6140", "6123 to 6130", "6123, 6130 (6140)", "6123, not 6130"],
    ),
    (
        "What is the second tracking code?",
        answer("LK1234567"),
        ["The first code was LK7654321, and the second tracking code is LK1234567."],
        ["LK7654321, LK1234567", "The first is LK1234567, and the second is LK7654321."],
    ),
    (
        "What is the status of the ticket Broken lamp?",
        answer("accepted"),
        ["The status of the ticket Broken lamp is “accepted”."],
        ["accepted, closed", "new accepted"],
    ),
]


@pytest.mark.parametrize(("goal", "condition", "right", "wrong"), CASES, ids=[c[0] for c in CASES])
def test_an_answer_is_judged_by_what_it_claims(goal, condition, right, wrong):
    verdicts = {
        t: judge([condition], [], Facts(answer=t, goal=goal)).success for t in right + wrong
    }
    assert [text for text, success in verdicts.items() if success != (text in right)] == []


def test_a_figure_in_a_column_is_no_limit():
    texts = ["1885", "1,885 g.", ">1885", "1885+", "≤ 1885 g", "over 1885"]
    assert list(filter(figure(1885, "grams").passes, texts)) == texts[:2]
