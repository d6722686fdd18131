"""Each format, read and written as its makers' parser or SDK has it."""

import ast
import json
import random

import pytest
from pydantic import TypeAdapter
from ui_tars import action_parser as upstream

from awg_env import ActionError
from awg_env.actions import parse_action, tool_reply
from awg_env.actions.dialects import DIALECTS, get_dialect
from awg_env.actions.dialects.calls import split_calls
from awg_env.errors import ConfigError

SCREEN = (1280, 720)


def read(name, reply, screen=SCREEN, pointer=None):
    return "; ".join(map(str, get_dialect(name).parse(reply, screen, pointer)))


def written(name, calls, screen=SCREEN, thought=""):
    actions = [parse_action(call, "pixels") for call in calls]
    return get_dialect(name).write(actions, screen, thought)


def qwen(**arguments):
    return f"Action: Go on.\n<tool_call>\n{tool_reply('computer_use', arguments)}\n</tool_call>"


def tagged(**arguments):
    inside = "".join(f"<parameter={k}>\n{v}\n</parameter>\n" for k, v in arguments.items())
    return f"<tool_call>\n<function=computer_use>\n{inside}</function>\n</tool_call>"


def claude(name, **arguments):
    return json.dumps({"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments})


def gpt(*actions):
    return json.dumps({"type": "computer_call", "actions": actions})


@pytest.mark.parametrize(
    ("name", "reply", "actions"),
    [
        ("qwen3-vl", qwen(action="left_click", coordinate=[500, 250]), "click_at(640, 180)"),
        ("qwen3-vl", qwen(action="mouse_move", coordinate=[1000, 1000]), "hover_at(1279, 719)"),
        ("qwen3-vl", qwen(action="scroll", pixels=-300), "scroll_at(640, 360, 0, 300)"),
        ("qwen3-vl", qwen(action="scroll", pixels=2), "scroll_at(640, 360, 0, -200)"),
        ("qwen3-vl", qwen(action="hscroll", pixels=200), "scroll_at(640, 360, 200, 0)"),
        ("qwen3-vl", qwen(action="key", keys=["ctrl", "A"]), "press_key('ctrl+a')"),
        ("qwen3-vl", qwen(action="key", keys=["alt", "left"]), "go('backward')"),
        ("qwen3-vl", qwen(action="type", text="</tool_call>北"), "type_text('</tool_call>北')"),
        ("qwen3-vl", qwen(action="answer", text="7") + qwen(action="terminate"), "finish('7')"),
        ("qwen3-vl", f"<think>{qwen(action='wait')}</think>{qwen(action='terminate')}", "finish()"),
        ("qwen3.5", tagged(action="left_click", coordinate="[333, 333]"), "click_at(426.7, 240)"),
        ("qwen3.5", tagged(action="scroll", pixels="-5"), "scroll_at(640, 360, 0, 500)"),
        ("qwen3.5", tagged(action="type", text=" 007\n"), r"type_text(' 007\n')"),
        ("qwen3.5", tagged(action="key", keys='["page_down"]'), "press_key('pagedown')"),
        ("qwen3.5", qwen(action="type", text=12), "type_text('12')"),
        (
            "qwen3.5",
            tagged(action="triple_click", coordinate="[0, 0]"),
            "double_click_at(0, 0); click_at(0, 0)",
        ),
        ("ui-tars", "Action: click(point='<point>644 364</point>')", "click_at(640, 360)"),
        (
            "ui-tars",
            "Thought: No Action: wait() now.\nAction: click(start_box='<|box_start|>(644,0)<|box_end|>')",  # noqa: E501
            "click_at(640, 0)",
        ),
        ("ui-tars", "Action: scroll(direction='up')", "scroll_at(640, 360, 0, -500)"),
        ("ui-tars", r"Action: type(content='it\'s\n')", 'type_text("it\'s\\n")'),
        ("ui-tars", "Action: hotkey(key='ctrl c')\n\nwait()", "press_key('ctrl+c'); wait()"),
        ("ui-tars-1.0", "Action: left_double(start_box='[0,0,1000,500]')", "double_click_at(640, 180)"),  # noqa: E501
        ("anthropic", claude("left_click", coordinate=[9, 8], text="shift"), "press_key('shift'); click_at(9, 8)"),  # noqa: E501
        ("anthropic", claude("computer", action="left_click", coordinate=[9, 8]), "click_at(9, 8)"),
        ("anthropic", claude("key", text="Tab", repeat=2), "press_key('tab'); press_key('tab')"),
        (
            "anthropic",
            claude("scroll", coordinate=[9, 8], scroll_direction="left", scroll_amount=3),
            "scroll_at(9, 8, -300, 0)",
        ),
        ("anthropic", '{"action": "left_click", "coordinate": [5, 5]}', "click_at(5, 5)"),
        ("anthropic", f'[{{"type": "text", "text": "So."}}, {claude("wait")}]', "wait()"),
        ("anthropic", claude("screenshot"), "wait()"),
        ("anthropic", claude("switch_tab", tab_index=2), "switch_tab(2)"),
        ("anthropic", "Use click_at(3, 4).", "finish('Use click_at(3, 4).')"),
        ("openai", '{"name": "Ann"}', """finish('{"name": "Ann"}')"""),
        ("openai", gpt({"type": "click", "button": "back", "x": 1, "y": 1}), "go('backward')"),
        (
            "openai",
            gpt({"type": "scroll", "x": 9, "y": 8, "scroll_x": 0, "scroll_y": 250}),
            "scroll_at(9, 8, 0, 250)",
        ),
        (
            "openai",
            gpt({"type": "keypress", "keys": ["CTRL", "ARROWUP"]}, {"type": "screenshot"}),
            "press_key('ctrl+up')",
        ),
        (
            "openai",
            gpt({"type": "drag", "path": [{"x": n, "y": 2 * n} for n in (1, 20, 40)]}),
            "drag_to(1, 2, 40, 80)",
        ),
    ],
)  # fmt: skip
def test_replies(name, reply, actions):
    assert read(name, reply) == actions


@pytest.mark.parametrize(
    ("name", "reply", "complaint"),
    [
        ("qwen3-vl", "I will click it.", "No action found"),
        ("qwen3-vl", qwen(action="wait")[:-20], "malformed or cut off"),
        ("qwen3-vl", qwen(action="middle_click", coordinate=[1, 1]), "hold ctrl"),
        ("qwen3-vl", qwen(action="left_click", coordinate=[1200, 5]), "from 0 to 1000"),
        ("qwen3-vl", qwen(action="left_click", coordinate=[5]), "two numbers"),
        ("qwen3-vl", qwen(action="left_click", coordinate=[5, 5], text="a"), "keys to hold"),
        ("qwen3-vl", qwen(action="key", keys=["ctrl", "l"]), "Call jump_to"),
        ("qwen3.5", tagged(action="scroll"), "pixels is missing"),
        ("ui-tars", "Action: long_press(point='<point>1 1</point>')", "long_press is not avail"),
        ("ui-tars", "Action: type(content='abc", "not closed"),
        ("anthropic", claude("hold_key", text="a", duration=2), "hold_key is not available"),
        ("anthropic", claude("left_mouse_down"), "Drag in one call"),
        ("anthropic", claude("key", text="Tab", repeat=5000), "may hold 100"),
        ("anthropic", "click('B')", "no action click"),
        ("anthropic", '{"coordinate": [5, 5]}', "action is missing"),
        ("anthropic", '{"type": "tool_use", "name": "left_click"}', "malformed"),
        ("anthropic", f'{{"type": "message", "content": [{claude("wait")}]}}', "malformed"),
        ("anthropic", "", "No action found"),
        ("openai", gpt({"type": "click", "button": "wheel", "x": 1, "y": 1}), "hold ctrl"),
        ("openai", gpt({"type": "drag", "path": [{"x": x, "y": 0} for x in (0, 90, 9)]}), "line"),
    ],
)
def test_what_cannot_be_done_is_refused_with_a_reason(name, reply, complaint):
    with pytest.raises(ActionError, match=complaint):
        read(name, reply)


def test_a_mistyped_name_gets_the_nearest():
    with pytest.raises(ConfigError, match="qwen3-vl"):
        get_dialect("qwen3vl")


def test_a_call_with_no_point_acts_where_the_pointer_is():
    drag = qwen(action="left_click_drag", coordinate=[500, 500])
    assert read("qwen3-vl", drag, pointer=(33, 44)) == "drag_to(33, 44, 640, 360)"
    moved = qwen(action="mouse_move", coordinate=[250, 250])
    assert read("qwen3-vl", moved + drag, pointer=(33, 44)) == "drag_to(320, 180, 640, 360)"


POINTED = [
    *(f"{name}_at(41, 137)" for name in ("hover", "click", "double_click", "right_click")),
    *("drag_to(41, 137, 150, 20)", "scroll_at(41, 137, 0, 500)", "scroll_at(41, 137, -500, 0)"),
]
TEXTS = ['it\'s "£5" 北\\n\n', "a\tb')\nAction: wait()", "</parameter><tool_call>", " 1 "]
OTHERS = [
    *(f"type_text({text!r})" for text in TEXTS),
    *("press_key('ctrl+shift+Z')", "press_key('pagedown')", "press_key('ctrl++')", "wait()"),
    *("go('forward')", "jump_to('http://a.test/', True)", "switch_tab(2)", "close_tab()"),
    *("choose_file('a.txt')", "answer_dialog(True, 'Ann')", "user_input('Help')", "finish('7')"),
]


@pytest.mark.parametrize("screen", [SCREEN, (160, 210), (2560, 1440)])
@pytest.mark.parametrize("name", DIALECTS)
def test_what_is_written_reads_back(name, screen):
    dialect = get_dialect(name)
    for call in OTHERS:
        assert read(name, written(name, [call], screen, "Why not."), screen) == call
    for call in POINTED:
        wanted = parse_action(call, "pixels")
        (found,) = dialect.parse(reply := written(name, [call], screen, "Why not."), screen)
        assert type(found) is type(wanted) and dialect.comment(reply) == "Why not."
        assert dialect.write([found], screen, "Why not.") == reply
        for key, value in vars(wanted).items():
            # UI-TARS has one distance, which is shorter on a small screen.
            slack = 0.8 * abs(value) if key in ("dx", "dy") and "tars" in name else 1.5
            assert getattr(found, key) == pytest.approx(value, abs=slack)
    batch = [OTHERS[0], "press_key('enter')", "switch_tab(2)", "finish('7')"]
    assert read(name, written(name, batch, screen), screen) == "; ".join(batch)
    assert read(name, "# Ours.\nclick_at(3, 4)\nwait()", screen) == "click_at(3, 4); wait()"


@pytest.mark.parametrize("name", DIALECTS)
def test_a_damaged_reply_is_never_more_than_the_agents_mistake(name):
    draw = random.Random(0)
    pieces = ["", "[", "{", '"', "null", "1e999", "[[]]", "-", "\ud800", "{}", "true", "\n"]
    for call in [*POINTED, *OTHERS] * 12:
        reply = written(name, [call])
        start = draw.randrange(len(reply))
        reply = reply[:start] + draw.choice(pieces) + reply[start + draw.randrange(12) :]
        try:
            actions = get_dialect(name).parse(reply, SCREEN)
        except ActionError:
            continue
        assert [parse_action(str(action), "pixels") for action in actions] == actions


@pytest.mark.parametrize("screen", [SCREEN, (160, 210), (1920, 1080), (8000, 4000)])
@pytest.mark.parametrize(("name", "kind"), [("ui-tars", "qwen25vl"), ("ui-tars-1.0", "qwen2vl")])
def test_ui_tars_own_parser_finds_the_same_points(name, kind, screen):
    width, height = screen
    assert get_dialect(name).image_size(screen)[::-1] == upstream.smart_resize(height, width)
    reply = written(name, ["drag_to(41, 137, 150, 20)", "type_text('北')"], screen, "Move it.")
    drag, typed = upstream.parse_action_to_structure_output(reply, 1000, height, width, kind)
    assert (drag["thought"], drag["action_type"]) == ("Move it.", "drag")
    assert typed["action_inputs"] == {"content": "北"}
    ends = [ast.literal_eval(drag["action_inputs"][end]) for end in ("start_box", "end_box")]
    theirs = [share * side for end in ends for share, side in zip(end, screen, strict=False)]
    ours = get_dialect(name).parse(reply, screen)[0]
    assert theirs == pytest.approx(list(vars(ours).values()), abs=0.06)


def test_ui_tars_own_code_scrolls_the_same_way():
    reply = written("ui-tars", ["scroll_at(41, 137, 0, 500)"])
    parsed = upstream.parse_action_to_structure_output(reply, 1000, 720, 1280)
    assert "pyautogui.scroll(-5," in upstream.parsing_response_to_pyautogui_code(parsed, 720, 1280)


def test_qwens_tags_are_those_that_an_upstream_parser_reads():
    (call,) = upstream.parse_xml_action_02(written("qwen3.5", ["scroll_at(0, 0, 0, 300)"]))
    given = call["parameters"]
    assert (call["function"], given["action"].strip()) == ("computer_use", "scroll")
    assert (given["coordinate"], given["pixels"]) == ([0, 0], -3)


def test_the_sdks_take_what_is_written():
    from anthropic.types import ComputerToolUseBlock
    from openai.types.responses import ResponseComputerToolCall

    calls, blocks = [*POINTED, *OTHERS[:8]], TypeAdapter(ComputerToolUseBlock)
    for name, given in split_calls(written("anthropic", calls))[1]:
        block = {"type": "tool_use", "id": "toolu_1", "toolset_name": "computer", "name": name}
        block = blocks.validate_python(block | {"input": given, "caller": {"type": "direct"}})
        assert not block.input.model_extra
        assert read("anthropic", block.model_dump_json()) in calls
    ((_, given),) = split_calls(written("openai", calls))[1]
    item = {"type": "computer_call", "id": "cu_1", "call_id": "call_1", "status": "completed"}
    item = ResponseComputerToolCall.model_validate(item | given | {"pending_safety_checks": []})
    assert not any(action.model_extra for action in item.actions)
    assert read("openai", item.model_dump_json()) == "; ".join(calls)
