"""Which of the calls in a long reply is the one that the model means."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from awg_env import ActionError
from awg_env.actions import Click, Finish, Select, TypeString, parse_action
from awg_env.actions.parsing import read_action, read_comment
from awg_env.actions.reasoning import split_reasoning, without_reasoning

REJECTED = "Options:\nclick('A') would cancel, so no.\n"
BLOCKS = [
    *((f"<{name}>", f"</{name}>") for name in ("think", "THINKING", "thought", "reasoning")),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


@pytest.mark.parametrize(("opening", "closing"), BLOCKS)
def test_a_call_in_reasoning_is_never_run(opening, closing):
    for before in (opening, "", f"Well. {opening}"):
        assert parse_action(f"{before}{REJECTED}{closing}So: click('B')") == Click("B")
        assert parse_action(f"{before}{REJECTED}{closing}\n\nclick('B')") == Click("B")
        assert read_action(f"{before}{REJECTED}{closing}") is None
    assert read_action(f"{opening}{REJECTED}") is None
    assert without_reasoning(f"a{opening}b{closing}c{opening}d") == "ac"


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Or type_string('A', 'tea\n</think>\nclick('B')", Click("B")),
        ("click('B')\n<think>\nclick('A') comes next\n</think>\n", Click("B")),
        ("Ideas:\n- click('A') would cancel\n<action>click('B')</action>", Click("B")),
        ("<action>click('B')</action> and not\nclick('A')", Click("B")),
        ("<action>\nclick('B')\n</action><action>click('C')</action>", Click("B")),
        ("In <action> tags.\nclick('A') is wrong.\n<action>click('B')", Click("B")),
        ("<action>click('A')</action>\n<memory>next I will finish('done')</memory>", Click("A")),
        ("<memory>\nclick('A') failed</memory> So click('B')", Click("B")),
        ("<answer>42</answer>\nfinish('42')", Finish("42")),
        ("# A tag\ntype_string('A', '<think>x</think>')", TypeString("A", "<think>x</think>")),
        ("click('B') is right, and click_at(1, 2) is not on offer", Click("B")),
        ('{"name": "click", "arguments": {"element_id": "B"}}', Click("B")),
        ('```json\n[{"name": "click", "parameters": {"id": "b"}}]\n```', Click("B")),
        ('click(A)?\n<tool_call>{"name": "finish", "arguments": {}}</tool_call>', Finish()),
        ('{"name": "finish", "arguments": {"answer": null}}', Finish()),
        ('{"name": "finish", "arguments": {"answer": 42}}', Finish("42")),
        ('{"name": "select", "args": ["A", ["x", "y"]]}', Select("A", "x, y")),
        ('{"thought": "not click(A)", "action": "click", "element_id": "B"}', Click("B")),
        ('{"action": "click(B)", "thought": "then click(A)"}', Click("B")),
        (r'{"action": "type_string(\"B\", \"tea\", true)"}', TypeString("B", "tea", True)),
        (r'{"function": {"name": "click", "arguments": "{\"id\": \"B\"}"}}', Click("B")),
        ('{"tool_calls": [{"function": {"name": "finish", "arguments": ""}}]}', Finish()),
        ('{"next": "click(B)"}', Click("B")),
        ('{"name": "Go", "age": 3}\nclick(B)', Click("B")),
        ('finish(\'{"action": "click(A)"}\')', Finish('{"action": "click(A)"}')),
    ],
)
def test_the_call_that_is_meant(reply, action):
    assert parse_action(reply) == action


ANSWERS = [
    "Action: click('B')",
    "so I go on. Action: click('B')",
    "**Action:** `click('B')`\nclick('C') may come next",
    "Action: rather than click('C'), I will click('B')\nclick('D') may come next",
    "Action:\n```python\n# Pay.\nclick('B')\n```",
    "Action: as click('C') failed, the other one\nclick('B')",
    "### Action\nclick('B')",
    "Next action: click('B')",
    "Answer: click('B')",
    "动作：click('B')",
    "Previous Action: click('C')\nAction: click('B')",
    "Action: click('B')\nAction: click('C')",
    "Action: click('C')\nNo, wait.\nFinal answer: click('B')",
    "Action: click('B')\nObservation: paid\nFinal Answer: finish()",
    "Action: click('B')\n<plan>Final action: click('C')</plan>",
    'Action: {"name": "click", "arguments": {"id": "B"}}',
    "So \\boxed{click('B')}",
    "<answer>click('B')</answer>",
    "<|begin_of_box|>click('B')<|end_of_box|>",
    "<|begin_of_solution|>I click('B').<|end_of_solution|>",
    "<|tool_call_start|>[click(element_id='B')]<|tool_call_end|>",
    "assistantfinalclick('B')",
    "<tool_call>\n<function=click>\n<parameter=element_id>\nB\n</parameter>\n</function>",
    "<function=click><parameter=element_id>B</function>",
    '<function=click>{"element_id": "B"}</function>',
    "<tool_call>click<arg_key>element_id</arg_key><arg_value>B</arg_value></tool_call>",
    '<invoke name="click">\n<parameter name="element_id">B</parameter>\n</invoke>',
    '[TOOL_CALLS]click[ARGS]{"element_id": "B"}',
    '[TOOL_CALLS][{"name": "click", "arguments": {"element_id": "B"}}]',
    '<|channel|>commentary to=functions.click <|constrain|>json<|message|>{"id":"B"}<|call|>',
    'assistant to=functions.clickcommentary json{"element_id": "B"}',
]


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_marked_answer_beats_a_call_that_was_only_considered(answer):
    assert parse_action(answer) == parse_action(f"{REJECTED}{answer}") == Click("B")


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (f"analysis{REJECTED}", None),
        ("Or click (the one, (if any)).\n" * 500 + "Action: click('B')", Click("B")),
        ("finalclick('B')", Click("B")),
        (f'analysis{REJECTED}assistantcommentary to=functions.click json{{"id":"B"}}', Click("B")),
        ("analysis: simple.\nclick('B')", Click("B")),
        (f"{REJECTED}Action: scroll down", None),
        (f"{REJECTED}Action: clik('B')", None),
        (f"{REJECTED}<action>scroll down</action>", None),
        (f"{REJECTED}<answer>clik('B')</answer>", None),
        (f"{REJECTED}<function=clik></function>", None),
        (f"{REJECTED}<function=finish>\n<parameter=answer>\nclick('C') is cut", None),
        ("<function=finish>\n<param", None),
        ("<tool_call>finish</tool_call>", Finish()),
        ("# Action: click('A') failed\nclick('B')", Click("B")),
        ("finish('42')\nAnswer: 42", Finish("42")),
        ("finish('a\nAction: click(A)')", Finish("a\nAction: click(A)")),
        (
            "<function=finish>\n<parameter=answer>\n <think>\n\n007\n</parameter>\n</function>",
            Finish(" <think>\n\n007"),
        ),
    ],
)
def test_marks_are_read_as_their_models_mean_them(reply, action):
    assert read_action(reply) == action


@pytest.mark.parametrize(("opening", "closing"), BLOCKS)
def test_reasoning_is_split_from_the_start_of_a_reply_alone(opening, closing):
    typed = f"finish('{opening}')"
    assert split_reasoning(f"{opening}Hmm.{closing}\n{typed}") == ("Hmm.", typed)
    assert split_reasoning(f"{opening}Hmm") == ("Hmm", "")


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("click('A') is wrong\n<action>clik('B')</action>", "Write click(element_id: str)"),
        ('{"name": "clik", "arguments": {"element_id": "B"}}', "no action clik"),
        ('{"name": "click", "arguments": {}}', "element_id is missing"),
        ('{"name": "click_at", "arguments": {"x": 1, "y": 2}}', "not available"),
        ('{"a":' * 19_000, "No action found"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_call_is_not_replaced_by_another(reply, advice):
    with pytest.raises(ActionError) as raised:
        parse_action(reply)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "comment"),
    [
        ("click('A')  # after", ""),
        ("# no call", ""),
        ("# The total is 5 < 6\n# so go on\nclick('A')", "The total is 5 < 6 so go on"),
        ("Let me see.\n```python\n# Order 12\nclick('A')\n```", "Order 12"),
        ("<think># secret</think>\nIt costs $3.\n**Action:** `click('A')`", "It costs $3."),
        ("# hidden\n</think>\n<memory>Order 12</memory><action>click('A')</action>", "Order 12"),
        ("# Log in click('B')", "Log in"),
        ("# Next Action: pay\nclick('B')", "Next Action: pay"),
        ("It costs $3. Action: click('B')", "It costs $3."),
        ("It costs $3.\n<tool_call>\n<function=finish>\n</function>", "It costs $3."),
    ],
)
def test_the_comment_before_the_call(reply, comment):
    assert read_comment(reply) == comment


MARKS = ["<think>", "</think>", "<action>", "</action>", "<memory>", '{"action":', "click(", "\n"]
MARKS += ["Action:", "assistantfinal", "<function=click>", "<parameter=id>", "to=functions.go"]
PIECES = st.lists(st.sampled_from([*MARKS, *"'\"\\,)[]} A#"])).map("".join)


@given(PIECES)
def test_marks_in_a_string_are_only_text(text):
    action = TypeString("A", text)
    call = json.dumps({"name": "type_string", "arguments": {"id": "A", "content": text}})
    for reply in (str(action), f"<think>x</think><action>{action}</action>", call):
        assert parse_action(reply) == action
    read_action(text), read_comment(text)


@pytest.mark.parametrize(
    ("piece", "tail"),
    [
        ("type_string('A', '", ""),
        ("click('", "', 1"),
        ("select(A,['", "', 1"),
        ('{"a":', ""),
        ("Action: click(A)\n", ""),
        ("<function=go><parameter=a>", ""),
    ],
)
def test_the_work_grows_in_step_with_the_length(piece, tail):
    def calls_made(count):
        events = []
        sys.setprofile(lambda *event: events.append(None))
        try:
            read_action(piece * count + tail * count)
        finally:
            sys.setprofile(None)
        return len(events)

    calls_made(1)
    assert calls_made(160) < 2.2 * calls_made(80)
