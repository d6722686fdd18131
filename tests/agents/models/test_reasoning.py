import asyncio

import pytest
from support.chat_server import ReasoningServer

from awg_agents.policies import PolicyOptions, PolicyUnavailable, env_defaults, load_policy
from awg_agents.policies.loading import describe_policy
from awg_agents.prompt import PromptRecord
from awg_env.errors import ConfigError

OBSERVATION = {"task": "Press Go.", "html": "<button[A]| Go>"}
FLAVOURS = ["openai", "vllm", "ollama"]


def press(messages):
    return "click('A')"


def policy_on(server, model="reasoner", **options):
    return load_policy(f"openai:{model}", PolicyOptions(base_url=server.url, **options))


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_a_reasoning_model_works_with_the_defaults(flavour):
    with ReasoningServer(press, flavour) as server:
        policy = policy_on(server)
        assert asyncio.run(policy(OBSERVATION)).text == "click('A')"
        server.requests.clear()
        assert asyncio.run(policy.for_episode("next", 0)(OBSERVATION)).text == "click('A')"
        assert len(server.requests) == 1


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize(("thinks", "limit"), [(1000, 500), (1000, 1001), (9000, None)])
def test_reasoning_that_uses_up_the_limit_is_not_the_models_failure(flavour, thinks, limit):
    with ReasoningServer(press, flavour, thinks=thinks) as server:
        policy = policy_on(server, max_new_tokens=limit)
        with pytest.raises(PolicyUnavailable, match=f"--max-new-tokens above {limit or 8192}"):
            asyncio.run(policy(OBSERVATION))


@pytest.mark.parametrize(("flavour", "temperature"), [("openai", None), ("vllm", 0.5)])
def test_the_record_holds_what_the_server_took_and_no_address(flavour, temperature):
    with ReasoningServer(press, flavour) as server:
        policy = policy_on(server, temperature=0.5, extra_body={"reasoning_effort": "low"})
        before = describe_policy(policy)
        asyncio.run(policy(OBSERVATION))
        assert server.requests[-1]["reasoning_effort"] == "low"
        assert describe_policy(policy) == before
    assert before["options"]["temperature"] == temperature
    assert before["options"]["extra_body"] == {"reasoning_effort": "low"}
    assert "127.0.0.1" not in str(before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "reasner"}, "Did you mean 'reasoner'"),
        ({"extra_body": {"top_k": 3}}, "'top_k'.*\nCheck --extra-body"),
        ({"extra_body": {"max_tokens": 3}}, "Use --max-new-tokens"),
        ({"extra_body": {"stream": True}}, "may not set 'stream'"),
        ({"device": "cpu"}, "--device"),
    ],
)
def test_what_cannot_be_honoured_raises_before_any_episode(options, message):
    with ReasoningServer(press) as server, pytest.raises(ConfigError, match=message):
        describe_policy(policy_on(server, **options))


def test_a_prompt_that_ollama_would_cut_is_shortened_here():
    page = " ".join(f"<p| Paragraph number {n}>" for n in range(2000))
    with ReasoningServer(press, "ollama", thinks=0, context=4096) as server:
        policy = policy_on(server)
        reply = asyncio.run(policy(OBSERVATION | {"html": page}))
        sent = sum(4 + len(message["content"]) // 4 for message in server.requests[-1]["messages"])
        assert reply.prompt_tokens == sent < 4096
        assert describe_policy(policy_on(server))["details"]["context_tokens"] == 4096
        with pytest.raises(ConfigError, match="with 4096"):
            describe_policy(policy_on(server, context_tokens=8000))


def test_a_server_is_asked_to_sample_as_a_local_model_does():
    plain = {"top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1, "presence_penalty": 0}
    plain["chat_template_kwargs"] = {"enable_thinking": False}
    mine = {"top_k": 20, "chat_template_kwargs": {"enable_thinking": True}}
    with ReasoningServer(press, "vllm", thinks=0) as server:
        for extra in (None, mine, {"reasoning_effort": "high"}):
            asyncio.run(policy_on(server, extra_body=extra)(OBSERVATION))
    default, changed, thinking = server.requests
    assert plain.items() <= default.items() and (plain | mine).items() <= changed.items()
    assert "chat_template_kwargs" not in thinking


@pytest.mark.parametrize("flavour", ["vllm", "sglang"])
def test_an_adapter_under_another_name_brings_its_prompt_and_its_context(flavour, tmp_path):
    record = PromptRecord(form="full", show_url=False, memory=True)
    record.save(tmp_path)
    seen = OBSERVATION | {"url": "http://a.test/"}
    with ReasoningServer(press, flavour, thinks=0, context=4000, adapter=tmp_path) as server:
        policy = policy_on(server, rules="Be quick.")
        assert list(asyncio.run(policy(seen)).messages) == record.build(seen, len, None)
        assert policy.model.context_tokens == 4000
        assert env_defaults("openai:reasoner", policy.options) == {"memory": True}
    with ReasoningServer(press, flavour, thinks=0) as server:
        named = policy_on(server, rules="Be quick.", prompt=tmp_path)
        assert list(asyncio.run(named(seen)).messages) == record.build(seen, len, None)


def test_a_prompt_that_leaves_no_room_for_the_reply_is_shortened(monkeypatch):
    monkeypatch.setattr(
        "awg_agents.models.served.estimate_tokens", lambda chat: len(str(chat)) // 8
    )
    long = f"# {'Well. ' * 150}\nclick('A')"
    seen = OBSERVATION | {"html": "<p| Some words.> " * 200}
    with ReasoningServer(lambda messages: long, "vllm", thinks=0) as server:
        needed = asyncio.run(policy_on(server)(seen)).prompt_tokens
    with ReasoningServer(lambda messages: long, "vllm", thinks=0, context=needed + 9) as server:
        assert asyncio.run(policy_on(server)(seen)).text == long


def test_a_thought_that_the_servers_template_opened_is_never_run():
    thought = "Maybe this:\nclick('B')\n" + "No. " * 400
    with ReasoningServer(lambda _: f"{thought}</think>\n\nclick('A')", "vllm", thinks=0) as server:
        describe_policy(policy := policy_on(server))
        reply = asyncio.run(policy(OBSERVATION))
    assert (reply.text, reply.reasoning) == ("click('A')", thought.strip())
