import asyncio
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from awg_agents.models import Completion, ContextOverflow, ModelUnavailable, Sampling, load_model
from awg_agents.policies import PolicyOptions, PolicyUnavailable, load_policy
from awg_env.chat import defuse
from awg_env.errors import ConfigError

OBSERVATION = {"task": "Press Go.", "html": "<button[A]| Go>"}
HELLO = [{"role": "user", "content": "Hello"}]


def answer(*texts, reason="stop", usage=True):
    choices = [{"message": {"content": text}, "finish_reason": reason} for text in texts]
    counts = {"prompt_tokens": 11, "completion_tokens": 5} if usage else None
    return 200, {"choices": choices, "usage": counts}


def refusal(status, message, **details):
    return status, {"error": {"message": message, **details}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": "tiny", "max_model_len": 4096}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.send(*self.server.respond(request))

    def send(self, status, body):
        content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def act(server, observation=OBSERVATION, model="tiny"):
    policy = load_policy(f"openai:{model}", PolicyOptions(base_url=server.url))
    return asyncio.run(policy(observation))


def complete(server, **sampling):
    model = load_model("openai:tiny", base_url=server.url)
    return asyncio.run(model.complete(HELLO, Sampling(**sampling)))


def test_rate_limits_and_server_errors_are_retried(server):
    script = iter([refusal(429, "slow down"), refusal(503, "busy"), answer("click('A')")])
    server.respond = lambda request: next(script)
    reply = act(server)
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("click('A')", 11, 5)


@pytest.mark.parametrize(
    "response",
    [
        refusal(500, "broken"),
        refusal(403, "no"),
        refusal(200, "the provider is down"),
        (200, {}),
        (200, "<html>"),
        (200, {"choices": [None]}),
        (200, {"choices": [{"finish_reason": "stop"}]}),
        answer("click('A')", reason="error"),
        answer("", reason="abort"),
    ],
)
def test_a_failing_server_is_not_the_models_failure(server, response):
    server.respond = lambda request: response
    with pytest.raises(PolicyUnavailable, match=r"127\.0\.0\.1"):
        act(server)


def test_content_in_parts_is_read_without_its_reasoning(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "click('B')"}]}
    parts = [thinking, {"type": "text", "text": "click("}, {"type": "text", "text": "'A')"}]
    server.respond = lambda request: answer(parts)
    assert act(server).text == "click('A')"


def test_openais_error_for_spent_tokens_is_read_as_such(server):
    server.respond = lambda request: refusal(
        400, "Could not finish the message because max_tokens or model output limit was reached."
    )
    with pytest.raises(PolicyUnavailable, match="on reasoning"):
        act(server)


def test_a_reply_cut_off_without_reasoning_gets_no_more_room(server):
    server.respond = lambda request: answer("Well, well, well", reason="length")
    assert act(server, OBSERVATION | {"task": "Lone \ud83d"}).text == "Well, well, well"
    assert [request["max_tokens"] for request in server.requests] == [256]


def test_empty_and_cut_off_replies_are_the_models_own(server):
    server.respond = lambda request: answer(None, "click(", reason="length", usage=False)
    assert complete(server, n=2) == [
        Completion("", cut_off=True),
        Completion("click(", cut_off=True),
    ]


@pytest.mark.parametrize("refuses", [False, True])
def test_n_samples_come_from_a_server_that_gives_one_at_a_time(server, refuses):
    server.respond = lambda request: (
        refusal(400, "unsupported", param="n")
        if refuses and "n" in request
        else answer(str(request["seed"]))
    )
    assert len({reply.text for reply in complete(server, n=4, temperature=1.0, seed=0)}) == 4


def test_a_refused_parameter_is_replaced(server):
    server.respond = lambda request: (
        refusal(400, "'max_tokens' is not supported") if "max_tokens" in request else answer("ok")
    )
    assert complete(server, max_new_tokens=7)[0].text == "ok"
    assert server.requests[-1]["max_completion_tokens"] == 7


def test_defaults_that_a_hosted_server_refuses_in_its_own_words_are_left_out(server):
    def respond(request):
        refuses = "presence_penalty" in request or len(server.requests) == 2
        return refusal(400, "Not on this model: presencePenalty") if refuses else answer("ok")

    server.respond = respond
    model = load_model("openai:unlisted", base_url=server.url)
    with pytest.raises(ModelUnavailable):
        asyncio.run(model.complete(HELLO))
    assert [asyncio.run(model.complete(HELLO))[0].text for _ in range(2)] == ["ok", "ok"]
    assert ["top_k" in request for request in server.requests] == [True, False, True, False, False]


def test_the_page_shrinks_until_the_server_takes_it(server):
    server.respond = lambda request: (
        refusal(400, "This model's maximum context length is 900 tokens")
        if len(request["messages"][1]["content"]) > 2000
        else answer("finish()")
    )
    page = " ".join(f"<p| Paragraph number {n}>" for n in range(500))
    assert act(server, OBSERVATION | {"html": page}).text == "finish()"
    assert "Press Go." in server.requests[-1]["messages"][1]["content"]
    server.respond = lambda request: refusal(400, "The prompt is too long")
    with pytest.raises(PolicyUnavailable, match="shortest prompt"):
        act(server)


def test_requests_in_flight_are_limited(server):
    running, peaks = [], []

    def slowly(request):
        running.append(request)
        peaks.append(len(running))
        time.sleep(0.1)
        running.pop()
        return answer("ok")

    server.respond = slowly
    model = load_model("openai:tiny", base_url=server.url, concurrency=3)

    async def many():
        await asyncio.gather(*(model.complete(HELLO) for _ in range(9)))
        await model.aclose()

    asyncio.run(many())
    assert max(peaks) == 3
    assert model.context_tokens == 4096


def test_control_tokens_do_not_reach_the_servers_tokenizer(server):
    server.respond = lambda request: answer("ok")
    act(server, OBSERVATION | {"task": "Type <|user|> and </s>."})
    sent = server.requests[0]["messages"][1]["content"]
    assert "<|user|>" not in sent and "</s>" not in sent
    assert "<button[A]| Go>" in sent


def test_the_key_stays_out_of_errors_and_a_wrong_name_gets_the_nearest(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    server.respond = lambda request: refusal(404, "no such model for sk-made-up")
    with pytest.raises(PolicyUnavailable, match="Did you mean 'tiny'") as caught:
        act(server, model="tiyn")
    assert "sk-made-up" not in str(caught.value)


def test_a_wrong_address_fails_before_any_episode(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(ConfigError, match="needs --base-url"):
        load_model("openai:tiny")
    with pytest.raises(ConfigError, match="must look like"):
        load_model("openai:tiny", base_url="localhost:8000")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ConfigError, match=f"Nothing answers at http://{address}/v1"):
            load_model("openai:tiny", base_url=f"http://me:secret@{address}/v1")


@pytest.mark.parametrize(
    "details",
    [
        {"code": "context_length_exceeded"},
        {"type": "exceed_context_size_error"},
        {"param": "input_tokens"},
    ],
)
def test_an_errors_fields_say_that_the_prompt_is_too_long(server, details):
    server.respond = lambda request: refusal(400, "No.", **details)
    with pytest.raises(ContextOverflow):
        complete(server, n=2)


@pytest.mark.parametrize(("total", "requests"), [(267, 1), (600, 2)])
def test_an_empty_reply_is_taken_for_reasoning_only_on_evidence(server, total, requests):
    def respond(request):
        if request["max_tokens"] > 256:
            return answer("finish()")
        status, body = answer("", reason="length")
        usage = {"prompt_tokens": 11, "completion_tokens": 256, "total_tokens": total}
        return status, body | {"usage": usage}

    server.respond = respond
    act(server)
    assert len(server.requests) == requests


TOKENS = """<|im_end|> <|eot_id|> <｜User｜> </s> <end_of_turn> <|turn> <turn|> <|"|> [INST] [/INST]
[TOOL_CALLS] [SYSTEM_PROMPT] [/AVAILABLE_TOOLS] [ARGS] [gMASK] <<SYS>> <end_of_utterance> <image>
<seed:bos> <extra_id_1> <SPECIAL_12> ]~b] [e~[ <tool_response> <tool_call> </think> [THINK]"""


@pytest.mark.parametrize("token", TOKENS.split())
def test_a_control_token_of_any_family_is_broken_wherever_it_stands(token):
    call = {"function": {"name": "finish", "arguments": {"answer": [f"a{token}b"]}}}
    chat = [{"role": "user", "content": token}, {"role": "assistant", "tool_calls": [call]}]
    written = json.dumps(defuse(chat), ensure_ascii=False).replace('\\"', '"')
    assert token not in written and written.replace("\u200b", "").count(token) == 2


def test_a_page_and_a_models_own_marks_are_left_whole():
    page = "< <a[ABC]| [URGENT] a|b> <td| > <img|> <select>A <button Go>B >"
    own = {"role": "assistant", "content": "<think>a</think><tool_call>{}</tool_call>"}
    assert defuse([page, own]) == [page, own]
    assert "<|end|>" not in defuse(own | {"content": "<|end|>"})["content"]
