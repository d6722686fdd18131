import asyncio
import json

import pytest
from support.chat_server import ReasoningServer
from support.web import Reply
from support.webarena_sites import ChatServer

from awg_env.errors import ConfigError
from awg_env.tasks.webarena import health, judge
from awg_env.tasks.webarena.judge import (
    AnswerTooLong,
    JudgeError,
    Question,
    load_judge,
    read_verdict,
)

QUESTION = Question("How far?", "914 km", 'about "914" kilometres\nreference: x')


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(judge, "_RETRIES", 2)


def check_judge(loaded):
    asyncio.run(health.require_ready([], loaded, health.Needs((), (), False), None))


def ask(setting, question=QUESTION):
    return asyncio.run(load_judge(setting).accepts(question))


@pytest.mark.parametrize(
    ("reply", "impossible", "verdict"),
    [
        ("Correct.", False, True),
        ("INCORRECT", False, False),
        ("Partially correct", False, False),
        ("<think>Incorrect? No.</think> correct", False, True),
        ("The same.", True, True),
        ("Not the same: different.", True, False),
    ],
)
def test_verdicts(reply, impossible, verdict):
    assert read_verdict(reply, impossible=impossible) is verdict


@pytest.mark.parametrize("reply", ["", "Yes", "same", "<think>It may be correct"])
def test_any_other_reply_is_no_verdict(reply):
    with pytest.raises(JudgeError, match="no verdict"):
        read_verdict(reply, impossible=False)


def test_the_request_to_an_endpoint(monkeypatch):
    with ChatServer("correct") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
        monkeypatch.setenv("OPENAI_API_KEY", "key-1")
        assert ask("openai:org/model:v2")
        assert ask({"model": "m", "api_key_env": "UNSET", "parameters": {"temperature": None}})
    first, second = server.requests
    body = json.loads(first.body)
    assert (first.path, first.headers["Authorization"]) == ("/v1/chat/completions", "Bearer key-1")
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("org/model:v2", 0, 768)
    assert json.dumps(QUESTION.answer) in body["messages"][1]["content"]
    assert "Authorization" not in second.headers
    assert "temperature" not in json.loads(second.body)


def test_a_busy_endpoint_is_tried_again():
    with ChatServer(Reply(status=429), Reply(status=503), "incorrect") as server:
        assert ask({"model": "m", "base_url": server.url}) is False


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply("Wrong key: key-1", 401), r"401: Wrong key: \*\*\*", 1),
        (Reply(status=500), "500", 3),
        (Reply("<html>"), "chat completion", 1),
        (None, "no verdict", 1),
    ],
)
def test_a_failing_endpoint(monkeypatch, reply, message, requests):
    monkeypatch.setenv("OPENAI_API_KEY", "key-1")
    with ChatServer(reply) as server, pytest.raises(JudgeError, match=message):
        ask({"model": "m", "base_url": server.url})
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("flavour", "parameters"),
    [("openai", {"max_completion_tokens": 768}), ("vllm", {"temperature": 0, "max_tokens": 768})],
)
def test_a_reasoning_model_judges_and_its_record_has_what_was_applied(flavour, parameters):
    with ReasoningServer(lambda messages: "correct", flavour) as server:
        loaded = load_judge({"model": server.model, "base_url": server.url})
        check_judge(loaded)
        assert asyncio.run(loaded.accepts(QUESTION))
    assert loaded.describe() == {
        "model": server.model,
        "parameters": parameters,
        "prompt_version": 1,
    }


def test_parameters_that_the_user_gave_are_never_changed():
    with ReasoningServer(lambda messages: "correct") as server:
        setting = {"model": server.model, "base_url": server.url}
        with pytest.raises(JudgeError, match="used up its tokens on reasoning"):
            ask(setting | {"parameters": {"max_completion_tokens": 100}})
        with pytest.raises(ConfigError, match=r"(?s)judge: .*'temperature' does not support"):
            check_judge(load_judge(setting | {"parameters": {"temperature": 0.2}}))


@pytest.mark.parametrize("flavour", ["openai", "vllm", "ollama"])
def test_an_overflow_is_blamed_on_the_answer_only_if_the_rest_fits(flavour):
    with ReasoningServer(lambda messages: "correct", flavour, context=4096) as server:
        setting = {"model": server.model, "base_url": server.url}
        with pytest.raises(AnswerTooLong, match="50,000 characters"):
            ask(setting, Question("How far?", "914 km", "long " * 10_000))
        with pytest.raises(JudgeError) as raised:
            ask(setting, Question("How far?", "long " * 10_000, "914 km"))
        assert not isinstance(raised.value, AnswerTooLong)


def test_a_function_may_be_plain_or_async():
    async def sees_the_reason(intent, reference, answer):
        return reference == "N/A: no such user"

    assert ask(lambda intent, reference, answer: reference[:3] in answer)
    assert ask(sees_the_reason, Question("Follow Ann", "no such user", "", impossible=True))
    assert not ask(sees_the_reason)


@pytest.mark.parametrize("function", [lambda *_: "incorrect", lambda *_: 0.5, lambda *_: 1 / 0])
def test_a_function_that_gives_no_verdict(function):
    with pytest.raises(JudgeError):
        ask(function)
