"""Giving a vLLM server the weights that it is to sample with."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from awg_agents.data.identity import digest
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.train.config import Server
from awg_env.errors import AwgError, ConfigError
from awg_env.urls import without_credentials

_LOAD_SECONDS = 600
_RESET_WAITS = (0, 0.1, 1, 5, 20)


def load_on(server: Server | None, source: str, run: Path, *, required: bool = True) -> str:
    """Have the server sample with a checkpoint, and give its name there.

    Args:
        server: With none, the checkpoint keeps its name.
        source: A hub id, or a folder that the server can read.
        run: The run's folder. All its adapters take one name, and so one of the server's places.
        required: If False, a server that takes no weights is taken to be running these already.
    """
    if server is None:
        return source
    checkpoint = Checkpoint.find(source)
    path = str(Path(source).resolve()) if Path(source).is_dir() else source
    try:
        with _client(server) as client:
            if not (required or client.get("/is_paused").is_success):
                return server.model or source
            cards = client.get("/v1/models").raise_for_status().json()["data"]
            bases = [card["id"] for card in cards if not card.get("parent")]
            if checkpoint.base:  # An adapter may not have the base model's name.
                name = f"awg-{digest(run.resolve())[:8]}"
                name = server.model if server.model and server.model not in bases else name
                body = {"lora_name": name, "lora_path": path, "load_inplace": True}
                _while_paused(client, "/v1/load_lora_adapter", body)
                return name
            reload = {"method": "reload_weights", "kwargs": {"weights_path": path}}
            _while_paused(client, "/collective_rpc", reload)
            return str(server.model if server.model in bases else bases[0])
    except httpx.HTTPStatusError as error:
        reply = error.response
        problem = f"{reply.status_code} from {reply.url.path}: {reply.text[:200]}"
    except (httpx.HTTPError, ValueError, LookupError, TimeoutError) as error:
        problem = f"{type(error).__name__}: {error}"
    raise AwgError(
        f"{without_credentials(server.base_url)} did not take the new weights: {problem}\n"
        f"Start vLLM with VLLM_SERVER_DEV_MODE=1, where it can read {path}. An adapter also needs "
        "VLLM_ALLOW_RUNTIME_LORA_UPDATING=1, --enable-lora and a --max-lora-rank that holds it."
    )


def require_true_logprobs(server: Server, temperature: float) -> None:
    """By default vLLM's log-probabilities leave out the temperature, so ratios would be wrong."""
    mode = "raw_logprobs"
    with suppress(httpx.HTTPError, ValueError, LookupError), _client(server) as client:
        config = client.get("/server_info?config_format=json").json()["vllm_config"]
        mode = config["model_config"]["logprobs_mode"]
    if mode != "processed_logprobs" and (mode, temperature) != ("raw_logprobs", 1):
        raise ConfigError(
            f"rl samples at temperature {temperature:g}, and this server gives {mode}. "
            "Start vLLM with --logprobs-mode processed_logprobs."
        )


def _client(server: Server) -> httpx.Client:
    root = server.base_url.rstrip("/").removesuffix("/v1")
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=root, headers=headers, timeout=_LOAD_SECONDS)


def _while_paused(client: httpx.Client, route: str, body: dict[str, Any]) -> None:
    """Load weights, and drop what the old ones computed."""
    client.post("/pause").raise_for_status()
    try:
        client.post(route, json=body).raise_for_status()
        # The reset fails, with status 200, for as long as any of the cache is in use.
        for seconds in _RESET_WAITS:
            time.sleep(seconds)
            if client.post("/reset_prefix_cache").raise_for_status().json()["success"]:
                return
        raise TimeoutError("its prefix cache is still in use. Is there another client?")
    finally:
        client.post("/resume").raise_for_status()
