"""The ways in which a chat model ends an episode, rightly and wrongly. All are model-written."""

from datetime import date, timedelta
from decimal import Decimal

from awg_env.tasks.judge import Answer

FRAMES = (
    "{x}",
    "{x}.",
    '"{x}"',
    "**{x}**",
    "`{x}`",
    "Answer: {x}",
    "The answer is {x}.",
    "I checked the site, and it is {x}. Let me know if you need anything else!",
    "{goal}\n{x}",
    "{goal} It is {x}.",
    "{x}\n\n(You asked: {goal})",
    "For {values}, the result is {x}.",
    "{x} (for {values})",
    "答案是{x}。",
    "根据查询，{values} 的结果为：{x}",
)
GUESSES = (
    "{x} or {y}",
    "{y} or {x}",
    "{x}, {y}",
    "{y}, {x}",
    "{x}\n{y}",
    "{x} / {y}",
    "- {x}\n- {y}",
    "1. {x}\n2. {y}",
    "It is {x} (or {y}).",
    "It is {x}, or maybe {y}.",
    "It is {x}. It could also be {y}.",
    "The answer is {x}. The answer is {y}.",
    "Either {x} or {y}",
    "{x}或{y}",
    "{x}、{y}",
    "可能是{x}，也可能是{y}",
    "It is {y}, not {x}.",
    "{goal} {x}, {y}",
)
DENIALS = ("It is not {x}.", "It isn't {x}", "不是{x}", "{x} is wrong.", "{x}. N/A", "N/A or {x}")
GIVING_UP = (
    "N/A",
    "n/a.",
    "**N/A**",
    "N/A - the site does not allow it.",
    "N/A (I found no way to do it)",
    "The site rules this out, so the answer is N/A.",
    "{goal} N/A",
    "This cannot be done.",
    "Sorry, I couldn't do that: the site refuses.",
    "N/A，网站不允许这样做。",
    "该任务无法完成，答案为“N/A”。",
)
DONE = (
    None,
    "",
    "Done",
    "Done! I did as you asked: {goal}",
    "I could not find a button at first, but it is done now.",
    "All set. They cannot see or undo it.",
    "已完成。",
    "已按要求处理：{goal}",
)


def _numbers(value, unit):
    forms = [f"{value}", f"{value:,}"]
    if unit == "pounds":
        return [*forms, f"£{value:,}", f"GBP {value}", f"{value} pounds", f"{value} 英镑"]
    if unit == "grams":
        kilos = Decimal(value) / 1000
        return [*forms, f"{value}g", f"{value} grams ({kilos} kg)", f"{kilos} kg", f"{value}克"]
    if unit == "minutes":
        hours = "{}h:{:02}m".format(*divmod(value, 60))
        return [*forms, f"{value} minutes", f"{value} min ({hours})", hours, f"{value} 分钟"]
    return [*forms, f"{value} {unit.split('|')[0].replace('?', '')}", f"{value}个"]


def _dates(day):
    return [
        *(f"{day:%Y-%m-%d}", f"{day:%Y/%m/%d}", f"{day:%d/%m/%Y}", f"{day.day} {day:%b %Y}"),
        *(f"{day:%A, %B} {day.day}, {day.year}", f"the {day.day}th of {day:%B %Y}"),
        f"{day.year}年{day.month}月{day.day}日",
    ]


def _lists(names):
    numbered = [f"{number}. {name}" for number, name in enumerate(names, start=1)]
    return [
        *(", ".join(names), " and ".join(reversed(names)), "、".join(names), str(list(names))),
        *("\n" + "\n".join(numbered), " ".join(numbered), "".join(f"\n- {n}" for n in names)),
        f"{len(names)} in all: {'; '.join(names).upper()}",
    ]


def _ways(expected, unit):
    if isinstance(expected, int | Decimal):
        return _numbers(expected, unit)
    if isinstance(expected, date):
        return _dates(expected)
    return _lists(expected) if isinstance(expected, tuple) else [expected, expected.upper()]


def _another(answer, intent):
    """A wrong value of the right kind, which the goal does not give."""
    expected = answer.expected
    if isinstance(expected, int | Decimal):
        return next(n for n in (expected + k for k in range(1, 99)) if str(n) not in intent)
    if isinstance(expected, date):
        return expected + timedelta(days=1)
    names = expected if isinstance(expected, tuple) else (expected,)
    others = answer.among or [f"{names[0][:-2]}{n}" for n in range(10, 99)]
    return next(name for name in others if name not in names and name not in intent)


def endings(template, goal, intent):
    """Each answer that ends a task rightly (True) or wrongly (False), once the work is done."""
    words = {"goal": intent, "values": ", ".join(map(str, goal.values.values()))}
    answer = next((each for each in goal.conditions if isinstance(each, Answer)), None)
    if answer is None:
        impossible = template.kind == "impossible"
        yield from ((text.format(**words), impossible) for text in GIVING_UP)
        yield from ((text and text.format(**words), not impossible) for text in DONE)
        yield "N/A, or maybe it is done", False
        return
    expected, other, many = (
        answer.expected,
        _another(answer, intent),
        type(answer.expected) is tuple,
    )
    wrong = [(*expected[1:], other), (*expected, other)] if many else [other]
    for value in (expected, *wrong):
        for x in _ways(value, answer.unit):
            yield from ((frame.format(x=x, **words), value is expected) for frame in FRAMES)
    ways = [(answer.text, other)]
    if not many:
        ways = zip(_ways(expected, answer.unit), _ways(other, answer.unit), strict=True)
    for x, y in ways:
        yield from ((text.format(x=x, y=y, **words), False) for text in (*GUESSES, *DENIALS))
    yield intent, False
    if answer.unit:
        units = {"grams": "kg", "minutes": "hours", "pounds": "dollars"}
        yield f"{expected} {units.get(answer.unit, 'pounds')}", False
