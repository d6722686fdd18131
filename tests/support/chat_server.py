"""A stand-in for a reasoning model on an OpenAI-compatible server.

| Flavour | Behaviour | Source |
|---|---|---|
| openai | Refuses `max_tokens`, and any temperature but 1 | Its errors, as quoted in issue 4131 of OpenHands and issue 1406 of Mai-with-u/MaiBot |
| openai | Reasoning is hidden and counts against the limit, so `content` can be empty | `max_completion_tokens` and `reasoning_tokens` in the `openai` package's types |
| vllm | Reasoning comes in `reasoning`, and `content` is null until it ends. A call comes in `tool_calls`, with the `finish_reason` of that name | `chat_completion_full_generator` in vllm/entrypoints/openai/chat_completion/serving.py, at 006c49d |
| vllm | A prompt past `max_model_len` is refused, and a limit that does not fit is lowered | `_token_len_check` and `get_max_tokens` in 0.36 |
| vllm, sglang | A card has its `root`. An adapter's has a `parent`, and no `max_model_len` | `show_available_models` in 0.36, `_lora_model_card` in 1.0.1 |
| sglang | `return_token_ids` adds `prompt_token_ids` and `response_token_ids` to each choice | `ChatCompletionResponseChoice` in 1.0.1 |
| vllm | A `plain` server refuses tools and images | Its error messages |
| openai, vllm | `logprobs` gives an entry for each written token | `ChoiceLogprobs` in the `openai` package's types |
| vllm | `return_token_ids` adds `prompt_token_ids`, and `token_ids` to each choice | The same `chat_completion_full_generator` |
| llama.cpp | Drops the tools without an error, if the chat template has no place for them | Build 9222, run with SmolLM2-135M-Instruct |
| ollama | Cuts a long prompt to half its context without an error. `/api/ps` states the context | Its log line "truncating input prompt" |
"""  # noqa: E501

import json

from support.web import Reply, Servers

_OPENAI_FIELDS = {"model", "messages", "max_completion_tokens", "temperature", "seed", "n"}
_OPENAI_FIELDS |= {"reasoning_effort", "top_p", "tools", "tool_choice", "logprobs"}


class ReasoningServer(Servers):
    """Reasons for `thinks` tokens, then writes `answer(messages)`. `requests` has the bodies.

    To call a tool, `answer` gives a text, the tool's name and its arguments.
    """

    model = "reasoner"

    def __init__(
        self, answer, flavour="openai", *, thinks=1000, context=32_768, plain=False, adapter=None
    ):
        super().__init__()
        self.answer, self.flavour, self.thinks, self.context = answer, flavour, thinks, context
        self.requests, self.plain = [], plain
        entry = {"id": self.model, "object": "model"}
        entry |= {"max_model_len": context} if flavour in ("vllm", "sglang") else {}
        cards = [entry]
        if adapter:
            cards = [
                entry | {"id": "base"},
                {"id": self.model, "root": str(adapter), "parent": "base"},
            ]
        routes = {"/v1/models": _json({"data": cards}), "/v1/chat/completions": self._complete}
        if flavour == "ollama":
            running = {"name": f"{self.model}:latest", "context_length": context}
            routes["/api/ps"] = _json({"models": [running]})
        self.url = f"{self.start(routes)}/v1"

    def _complete(self, request):
        body = json.loads(request.body)
        self.requests.append(body)
        prompt = sum(4 + len(str(message["content"])) // 4 for message in body["messages"])
        if "tools" in body and self.flavour != "llama.cpp":
            prompt += len(json.dumps(body["tools"])) // 4
        limit = body.get("max_completion_tokens") or body.get("max_tokens")
        if refusal := self._refusal(body, prompt, limit):
            return refusal
        if prompt > self.context:
            prompt = self.context // 2 + 2
        room = self.context - prompt
        limit = min(limit or room, room) if self.flavour == "vllm" else limit or room
        thought = min(self.thinks, limit)
        whole = self.answer(body["messages"]) if thought < limit else ""
        whole, *call = whole if isinstance(whole, tuple) else (whole,)
        text = whole[: 4 * (limit - thought)]
        message = {"role": "assistant", "content": text}
        usage = {"prompt_tokens": prompt, "completion_tokens": thought + (len(text) + 3) // 4}
        if self.flavour == "openai":
            usage["completion_tokens_details"] = {"reasoning_tokens": thought}
        else:
            message["reasoning"] = "Hmm. " * thought
        if self.flavour == "vllm":
            message["content"] = text or None
        reason = "stop" if thought < limit and text == whole else "length"
        if call and body.get("tools"):
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            message["tool_calls"] = [{"id": "call-1", "type": "function", "function": function}]
            reason = "tool_calls"
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        fingerprint = "fp_ollama" if self.flavour == "ollama" else None
        response = {"choices": choices, "usage": usage, "system_fingerprint": fingerprint}
        tokens = [text[start : start + 4] for start in range(0, len(text), 4)]
        if body.get("logprobs") and self.flavour != "ollama":
            entries = [{"token": token, "logprob": -0.5, "top_logprobs": []} for token in tokens]
            choices[0]["logprobs"] = {"content": entries}
        if body.get("return_token_ids") and self.flavour == "vllm":
            response["prompt_token_ids"] = list(range(prompt))
            choices[0]["token_ids"] = [sum(token.encode()) for token in tokens]
        if body.get("return_token_ids") and self.flavour == "sglang":
            choices[0]["prompt_token_ids"] = list(range(prompt))
            choices[0]["response_token_ids"] = [sum(token.encode()) for token in tokens]
        return _json(response)

    def _refusal(self, body, prompt, limit):
        if body["model"] != self.model:
            return _error(f"The model `{body['model']}` does not exist.", status=404)
        if self.flavour == "vllm" and prompt > self.context:
            return _error("This model's maximum context length is exceeded.", param="input_tokens")
        if self.flavour not in ("ollama", "vllm") and prompt + (limit or 0) > self.context:
            return _error(f"This model's maximum context length is {self.context} tokens.")
        if self.plain and "tools" in body:
            return _error(
                '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to '
                "be set"
            )
        if self.plain and isinstance(body["messages"][-1]["content"], list):
            return _error(f"{self.model} is not a multimodal model")
        if self.flavour != "openai":
            return None
        if "max_tokens" in body:
            return _error(
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
                param="max_tokens",
                code="unsupported_parameter",
            )
        if body.get("temperature", 1) != 1:
            return _error(
                f"Unsupported value: 'temperature' does not support {body['temperature']} with "
                "this model. Only the default (1) value is supported.",
                param="temperature",
                code="unsupported_value",
            )
        if unknown := sorted(body.keys() - _OPENAI_FIELDS):
            return _error(
                f"Unknown parameter: '{unknown[0]}'.", param=unknown[0], code="unknown_parameter"
            )
        return None


def _json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


def _error(message, status=400, param=None, code=None):
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    return _json({"error": error}, status)
