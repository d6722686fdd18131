"""A stand-in for a vLLM server that is given new weights."""

import asyncio
import io
import json
from base64 import b64decode
from pathlib import Path

import torch
from PIL import Image
from support.web import Reply

from awg_agents.models import Sampling
from awg_agents.models.local import LocalModel

BASE = "org/base"


def as_json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


def with_pixels(part):
    if "image_url" not in part:
        return part
    png = b64decode(part["image_url"]["url"].removeprefix("data:image/png;base64,"))
    return {"type": "image", "image": Image.open(io.BytesIO(png)).convert("RGB")}


class Vllm:
    """The routes of vLLM 0.36 that take weights from a folder, in front of a real model.

    They follow `OpenAIServingModels`, `PEFTHelper`, and the routes in `entrypoints/rl/online` and
    `entrypoints/serve/dev`. Every other reset of the cache fails, as one may while it is in use.
    """

    def __init__(self, folder, token_ids=True, max_lora_rank=16, logprobs_mode="raw_logprobs"):
        self.token_ids, self.max_lora_rank = token_ids, max_lora_rank
        self.models, self.asked, self.resets, self.paused = {}, [], 0, False
        self.load(BASE, str(folder))
        self.stale = False
        self.routes = {
            "/server_info": as_json(
                {"vllm_config": {"model_config": {"logprobs_mode": logprobs_mode}}}
            ),
            "/v1/models": self.cards,
            "/v1/chat/completions": self.complete,
            "/v1/load_lora_adapter": self.load_adapter,
            "/collective_rpc": self.call,
            "/reset_prefix_cache": self.reset,
            "/pause": lambda _: self.pause(True),
            "/resume": lambda _: self.pause(False),
            "/is_paused": lambda _: as_json({"is_paused": self.paused}),
        }

    def cards(self, request):
        cards = [
            {"id": name, "root": path, "parent": BASE} for name, (path, _) in self.models.items()
        ]
        cards[0] |= {"parent": None, "max_model_len": 2048}
        return as_json({"data": cards})

    def pause(self, paused):
        self.paused = paused
        return as_json({})

    def load_adapter(self, request):
        body = json.loads(request.body)
        name, folder = body["lora_name"], body["lora_path"]
        if name == BASE or (name in self.models and not body.get("load_inplace")):
            return Reply("The name is taken.", 400)
        if json.loads(Path(folder, "adapter_config.json").read_text())["r"] > self.max_lora_rank:
            return Reply("The rank is too high.", 500)
        return self.load(name, folder)

    def call(self, request):
        body = json.loads(request.body)
        if body["method"] != "reload_weights" or not self.paused:
            return Reply("Pause first.", 500)
        return self.load(BASE, body["kwargs"]["weights_path"])

    def load(self, name, folder):
        self.models[name], self.stale = (folder, LocalModel.load(folder, dtype=torch.float32)), True
        return Reply("")

    def reset(self, request):
        self.resets += 1
        self.stale = bool(self.resets % 2)
        return as_json({"success": not self.stale})

    def complete(self, request):
        body = json.loads(request.body, object_hook=with_pixels)
        if body["model"] not in self.models:
            return Reply("No such model.", 404)
        if self.paused or self.stale:
            return Reply("Paused, or with the old weights' cache.", 403)
        folder, model = self.models[body["model"]]
        self.asked.append(body | {"folder": folder})
        sampling = Sampling(1, body["temperature"], body["max_tokens"], body["seed"], logprobs=True)
        [drawn] = asyncio.run(model.complete(body["messages"], sampling))
        choice = {"message": {"content": drawn.text}}
        choice["logprobs"] = {"content": [{"logprob": value} for value in drawn.logprobs]}
        reply = {"choices": [choice]}
        if self.token_ids and body.get("return_token_ids"):
            reply["prompt_token_ids"], choice["token_ids"] = drawn.prompt_ids, drawn.completion_ids
        return as_json(reply)
