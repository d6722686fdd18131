"""Models that play in their own formats: behind a chat server, and through their makers' SDKs."""

import asyncio
import base64
import io
import json

import numpy as np
import pytest
from PIL import Image
from support import computer_apis as apis
from support.chat_server import ReasoningServer
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.policies import PolicyOptions, PolicyUnavailable, env_defaults, load_policy
from awg_agents.policies.loading import describe_policy
from awg_agents.prompt import PromptRecord
from awg_env.actions import ClickAt
from awg_env.actions.dialects import get_dialect
from awg_env.chat import parts_of
from awg_env.errors import ConfigError

FORM = """<style>body { margin: 0 } input { width: 100px; height: 30px }</style>
<form onsubmit="window.sent = a.value; return false"><input id=a></form>"""
CHECK = {"id": "sc_1", "code": "malicious_instructions", "message": "The page gives orders."}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for maker in ("ANTHROPIC", "OPENAI"):
        monkeypatch.setenv(f"{maker}_API_KEY", apis.KEY)


def seen(steps, shade=0):
    history = "\n".join(f"click_at({n}, 5)" for n in range(steps))
    screenshot = np.full((64, 96, 3), shade, np.uint8)
    return {"task": "Go.", "html": "", "history": history, "screenshot": screenshot}


def policy_on(server, dialect, **options):
    kind = get_dialect(dialect).api or "openai"
    options = PolicyOptions(base_url=server.url, dialect=dialect, **options)
    return load_policy(f"{kind}:reasoner", options)


def ask(policy, *observations):
    async def in_turn():
        try:
            return [await policy(observation) for observation in observations]
        finally:
            await policy.aclose()

    return asyncio.run(in_turn())


def member(name, dated=False, **given):
    if dated:
        return {"type": "tool_use", "name": "computer", "input": {"action": name, **given}}
    return {"type": "tool_use", "toolset_name": "computer", "name": name, "input": given}


def computer_call(*actions, **fields):
    return {"type": "computer_call", "actions": actions, **fields}


def said(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "role": "assistant", "content": content}


def scripted_api(dialect):
    """Opens a tab that is not there, then fills in the form in one batch, then answers."""
    if dialect == "openai":
        click = {"type": "click", "button": "left", "x": 20, "y": 10}
        tab = {"type": "function_call", "name": "switch_tab", "arguments": '{"tab_index": 7}'}
        fill = computer_call(click, {"type": "type", "text": "北京\n"})
        return apis.OpenAIApi([[tab], [fill], [said("Sent")]])
    dated = dialect != "anthropic"
    tab = {"type": "tool_use", "name": "switch_tab", "input": {"tab_index": 7}}
    fill = [member("left_click", dated, coordinate=[20, 10]), member("type", dated, text="北京\n")]
    return apis.AnthropicApi([[tab], fill, [{"type": "text", "text": "Sent"}]])


def scripted_server():
    """The same as Qwen3.5, on a server with no tool parser."""
    calls = [
        [("switch_tab", {"tab_index": 7})],
        [
            ("computer_use", {"action": "left_click", "coordinate": [16, 14]}),
            ("computer_use", {"action": "type", "text": "北京\n"}),
        ],
        [("computer_use", {"action": "answer", "text": "Sent"})],
    ]
    replies = [get_dialect("qwen3.5")._join("Go on.", each) for each in calls]
    return ReasoningServer(lambda chat: replies[(len(chat) - 1) // 2], "vllm", thinks=0)


@pytest.mark.parametrize("dialect", ["qwen3.5", "anthropic", "openai"])
def test_a_task_is_done_and_recorded(dialect, serve, tmp_path):
    api = get_dialect(dialect).api
    with scripted_api(dialect) if api else scripted_server() as server:
        words = ["run", "--url", serve({"/": FORM}), "--task", "Send 北京.", "--out", str(tmp_path)]
        words += ["--policy", f"{api or 'openai'}:reasoner", "--base-url", server.url]
        words += ["--dialect", dialect, "--success", "sent == '北京'"]
        result = CliRunner().invoke(build_app(), words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    run = Run(tmp_path)
    (episode,) = run.episodes()
    wrong, batch, _ = episode.steps
    assert episode.success and episode.answer == "Sent"
    assert [call.partition("(")[0] for call in batch.action.split("\n")] == [
        "click_at",
        "type_text",
    ]
    told = json.dumps(server.requests[-2])
    assert wrong.error and wrong.error in told and wrong.observation["url"] in told
    assert run.record.protocol["settings"]["dialect"] == dialect
    assert not any(apis.KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


@pytest.mark.parametrize("dialect", ["anthropic", "anthropic-20251124", "anthropic-20250124"])
def test_each_version_of_anthropics_tool_goes_on_from_its_own_calls(dialect):
    with scripted_api(dialect) as api:
        replies = ask(policy_on(api, dialect).for_episode("a", 0), *map(seen, range(3)))
    assert api.refusals == [] and [len(body["messages"]) for body in api.requests] == [1, 3, 5]
    assert get_dialect(dialect).parse(replies[1].text, (96, 64))[0] == ClickAt(20, 10)
    assert (replies[2].text, replies[2].prompt_tokens, replies[2].reasoning) == ("Sent", 100, "Hm.")


def test_a_long_conversation_starts_over_and_is_never_edited():
    with apis.AnthropicApi([[member("screenshot")]] * 20) as api:
        ask(policy_on(api, "anthropic").for_episode("a", 0), *map(seen, range(22)))
    assert api.refusals == []
    assert [len(body["messages"]) for body in api.requests[-3:]] == [39, 1, 3]
    assert "[19, 5]" in api.requests[-1]["messages"][0]["content"][0]["text"]


def test_a_safety_check_stops_the_episode_unless_the_user_accepts_them():
    script = [[computer_call({"type": "wait"}, pending_safety_checks=[CHECK])], [said("Done")]]
    with apis.OpenAIApi(script) as api:
        with pytest.raises(PolicyUnavailable, match=r"gives orders.*--acknowledge-safety-checks"):
            ask(policy_on(api, "openai").for_episode("a", 0), seen(0))
        policy = policy_on(api, "openai", acknowledge_safety_checks=True).for_episode("a", 0)
        first, last = ask(policy, seen(0), seen(1))
    assert first.extras == {"acknowledged_safety_checks": [CHECK]} and last.text == "Done"
    assert api.refusals == [] and "previous_response_id" in api.requests[-1]


CUT = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}


@pytest.mark.parametrize(
    ("dialect", "answer", "reason"),
    [
        ("anthropic", apis.failure(529, "Overloaded"), "Overloaded"),
        ("anthropic", apis.anthropic_message([], "refusal"), "refusal"),
        (
            "anthropic",
            apis.anthropic_message([{"type": "text", "text": "I"}], "max_tokens"),
            "Raise",
        ),
        ("anthropic", apis.Reply("<html>"), "did not answer as"),
        ("openai", apis.failure(500, f"No luck, {apis.KEY}"), r"No luck, \*\*\*"),
        ("openai", apis.openai_response([], status="failed"), "failed"),
        ("openai", apis.openai_response([said("I")], **CUT), "Raise --max-new-tokens"),
    ],
)
def test_a_failure_of_the_api_is_never_the_models(dialect, answer, reason):
    api = (apis.OpenAIApi if dialect == "openai" else apis.AnthropicApi)([answer])
    with api, pytest.raises(PolicyUnavailable, match=reason):
        ask(policy_on(api, dialect), seen(0))


@pytest.mark.parametrize("dialect", ["anthropic", "openai"])
def test_a_wrong_key_is_refused_before_the_run_and_not_shown(dialect, monkeypatch):
    monkeypatch.setenv(f"{dialect.upper()}_API_KEY", "sk-wrong")
    with scripted_api(dialect) as api, pytest.raises(ConfigError, match="401") as refusal:
        describe_policy(policy_on(api, dialect))
    assert "sk-wrong" not in str(refusal.value)


def shades(body):
    parts = (part for message in body["messages"] for part in parts_of(message))
    urls = (part["image_url"]["url"] for part in parts if "image_url" in part)
    files = (io.BytesIO(base64.b64decode(url.partition(",")[2])) for url in urls)
    return [Image.open(file).getpixel((0, 0))[0] for file in files]


def test_recent_screenshots_stay_within_their_episode():
    with ReasoningServer(lambda chat: "Action: wait()", "vllm", thinks=0) as server:
        policy = policy_on(server, "ui-tars")
        one, other = policy.for_episode("a", 0), policy.for_episode("a", 1)
        ask(one, *(seen(step, step) for step in range(7)))
        ask(other, seen(0, 100), seen(1, 101))
        ask(one, seen(0, 200), seen(1, 201), seen(1, 202))
        ask(policy, seen(0, 50), seen(1, 51))
    assert list(map(shades, server.requests[6:])) == [
        *([2, 3, 4, 5, 6], [100], [100, 101]),
        *([200], [200, 201], [200, 202], [50], [51]),
    ]


def test_a_servers_tool_parser_may_read_the_call():
    call = ("Action: Click.", "computer_use", {"action": "left_click", "coordinate": [500, 500]})
    with ReasoningServer(lambda chat: call, "vllm", thinks=0) as server:
        (reply,) = ask(policy_on(server, "qwen3-vl", tools=True), seen(0))
    (body,) = server.requests
    assert body["tools"][0]["function"]["name"] == "computer_use"
    assert "<tools>" not in body["messages"][0]["content"]
    assert get_dialect("qwen3-vl").parse(reply.text, (96, 64)) == [ClickAt(48, 32)]


@pytest.mark.parametrize(
    ("dialect", "options", "complaint"),
    [
        ("ui-tars", {"tools": True}, "no use for --tools"),
        ("ui-tars", {"send_screenshots": False}, "would not see"),
        ("ui-tars", {"constrain": True}, "--no-constrain"),
        ("qwen3-vl", {"acknowledge_safety_checks": True}, "Only --dialect openai"),
        ("anthropic", {"logprobs": True}, "no --logprobs"),
        ("openai", {"extra_body": {"store": False}}, "may not set 'store'"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_an_error(dialect, options, complaint):
    server = ReasoningServer(lambda chat: "OK", "vllm", thinks=0)
    with server, pytest.raises(ConfigError, match=complaint):
        describe_policy(policy_on(server, dialect, **options))


def test_an_apis_tool_is_refused_for_a_model_that_would_not_be_told_of_it():
    server = ReasoningServer(lambda chat: "OK", "vllm", thinks=0)
    with server, pytest.raises(ConfigError, match="Name anthropic:MODEL"):
        load_policy("openai:reasoner", PolicyOptions(base_url=server.url, dialect="anthropic"))


def test_a_whole_call_counts_though_the_reply_was_cut_off_after_it():
    with ReasoningServer(
        lambda chat: "Action: finished(content='7')" + " ." * 99, "vllm", thinks=5
    ) as server:
        (reply,) = ask(policy_on(server, "ui-tars", max_new_tokens=20), seen(0))
    assert reply.cut_off and reply.reasoned and len(server.requests) == 1


def test_a_checkpoint_gets_the_dialect_that_it_was_trained_on(tmp_path):
    PromptRecord(dialect="ui-tars").save(tmp_path)
    with ReasoningServer(lambda chat: "OK", "vllm", thinks=0, adapter=tmp_path) as server:
        arguments = env_defaults("openai:reasoner", PolicyOptions(base_url=server.url))
        assert arguments == {"action_set": "pixels", "dialect": "ui-tars"}
        with pytest.raises(ConfigError, match="Give --dialect ui-tars"):
            policy_on(server, "qwen3-vl")
