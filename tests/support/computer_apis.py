"""Stand-ins for the two APIs that define a computer tool. Each refuses what the real one does.

| API | Demand | Source |
|---|---|---|
| Anthropic | Tools and blocks have the fields of their types | The `anthropic` package's `*Param` types |
| Anthropic | A dated tool needs its beta header | `AnthropicBetaParam` |
| Anthropic | Each call has a result at the start of the next message, with its `toolset_name` | `toolset_result_block` in `lib/tools/_toolsets` |
| Anthropic | A block of thinking holds only after the very conversation that it followed | `BetaThinkingDroppedInputTransformation` |
| OpenAI | Tools and items have the fields of their types | The `openai` package's `*Param` types |
| OpenAI | Each call of the previous response has an output of its kind and `call_id` | `ResponseComputerToolCall.call_id` |
| OpenAI | Pending safety checks must be acknowledged | `ComputerCallOutput.acknowledged_safety_checks` |
"""  # noqa: E501

import hashlib
import json

from anthropic import types as claude
from anthropic.types import beta
from openai.types import responses as gpt
from openai.types.responses.response_input_param import ComputerCallOutput, FunctionCallOutput
from pydantic import TypeAdapter
from support.web import Reply, Servers

KEY = "sk-not-a-real-key"
_TYPES = {
    "computer_toolset_20260801": claude.ComputerToolset20260801Param,
    "computer_20251124": beta.BetaToolComputerUse20251124Param,
    "computer_20250124": beta.BetaToolComputerUse20250124Param,
    "custom": claude.ToolParam,
    "text": claude.TextBlockParam,
    "image": claude.ImageBlockParam,
    "tool_result": claude.ToolResultBlockParam,
    "computer": gpt.ComputerToolParam,
    "function": gpt.FunctionToolParam,
    "input_text": gpt.ResponseInputTextParam,
    "input_image": gpt.ResponseInputImageParam,
    "computer_call_output": ComputerCallOutput,
    "function_call_output": FunctionCallOutput,
}
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}


def _check(value):
    kind = _TYPES[value.get("type", "custom")]
    TypeAdapter(kind).validate_python(value)
    assert value.keys() <= kind.__annotations__.keys(), f"Extra inputs in {value.keys()}"
    assert value.get("text") != "", "text content blocks must be non-empty"
    for inner in value["content"] if isinstance(value.get("content"), list) else ():
        _check(inner)


class _Api(Servers):
    """Gives the answers of `script` in turn, in each conversation. `requests` has the bodies.

    An answer is a list of blocks or items, or a `Reply`. `refusals` has what it complained of.
    """

    def __init__(self, script):
        super().__init__()
        self.script, self.requests, self.refusals, self.responses = script, [], [], {}
        self.url = self.start({self.path: self._serve}) + self.prefix

    def _serve(self, request):
        key = request.headers.get("Authorization") or request.headers.get("X-Api-Key", "")
        if not key.endswith(KEY):
            return failure(401, f"Incorrect API key provided: {key}")
        self.requests.append(body := json.loads(request.body))
        try:
            for tool in body["tools"]:
                _check(tool)
            answer = self._answer(body, request.headers)
        except (AssertionError, ValueError, LookupError) as error:
            self.refusals.append(repr(error))
            return failure(400, repr(error))
        return answer if isinstance(answer, Reply) else _json(answer)


class AnthropicApi(_Api):
    path, prefix = "/v1/messages", ""

    def _answer(self, body, headers):
        messages, calls = body["messages"], []
        if wanted := _BETAS.get(body["tools"][0]["type"]):
            assert wanted in headers.get("anthropic-beta", ""), "Unknown tool type"
        for number, message in enumerate(messages):
            assert message["role"] == ("user", "assistant")[number % 2] and message["content"]
            blocks = message["content"]
            if number % 2:
                assert blocks[0]["signature"] == _signature(body, number), "prefix mismatch"
                calls = [block for block in blocks if block["type"] == "tool_use"]
                continue
            results = [(b.get("tool_use_id"), b.get("toolset_name")) for b in blocks[: len(calls)]]
            assert results == [(call["id"], call.get("toolset_name")) for call in calls]
            assert sum(block["type"] == "tool_result" for block in blocks) == len(calls)
            for block in blocks:
                _check(block)
        if isinstance(answer := self.script[len(messages) // 2], Reply):
            return answer
        signature = _signature(body, len(messages))
        content = [{"type": "thinking", "thinking": "Hm.", "signature": signature}]
        for block in answer:
            own = {"id": f"toolu_{len(self.requests)}_{len(content)}"} if "name" in block else {}
            content.append(block | own)
        return anthropic_message(content, "tool_use" if "name" in content[-1] else "end_turn")


class OpenAIApi(_Api):
    path, prefix = "/v1/responses", "/v1"

    def _answer(self, body, headers):
        previous = body.get("previous_response_id")
        turn, calls = self.responses[previous] if previous else (0, [])
        outputs = {item["call_id"]: item for item in body["input"] if "call_id" in item}
        assert outputs.keys() == {call["call_id"] for call in calls}, "No tool output found"
        for call in calls:
            output = outputs[call["call_id"]]
            assert output["type"] == f"{call['type']}_output"
            acknowledged = output.get("acknowledged_safety_checks", [])
            assert acknowledged == call.get("pending_safety_checks", []), "Unacknowledged checks"
        for item in body["input"]:
            for part in item["content"] if "role" in item else [item]:
                _check(part)
        if isinstance(answer := self.script[turn], Reply):
            return answer
        name, items = f"resp_{len(self.requests)}", []
        for number, item in enumerate(answer):
            own = {"call_id": f"call_{name}_{number}"} if item["type"].endswith("call") else {}
            items.append(item | own | {"id": f"item_{name}_{number}", "status": "completed"})
        self.responses[name] = turn + 1, [item for item in items if "call_id" in item]
        return openai_response(items, id=name)


def anthropic_message(content, stop_reason):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    return _json(message | {"content": content, "stop_reason": stop_reason})


def openai_response(output, **fields):
    usage = {"input_tokens": 100, "output_tokens": 7}
    response = {"id": "resp", "object": "response", "status": "completed", "usage": usage}
    return _json(response | {"output": output} | fields)


def failure(status, message):
    reply = _json({"type": "error", "error": {"type": "api_error", "message": message}}, status)
    reply.headers["x-should-retry"] = "false"
    return reply


def _signature(body, end):
    before = [body.get("system"), body["tools"], body["messages"][:end]]
    return hashlib.sha256(json.dumps(before, sort_keys=True).encode()).hexdigest()


def _json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})
