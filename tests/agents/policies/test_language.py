"""The built-in agent's tools, templates and screenshots."""

import asyncio
import base64
import io
import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from support.chat_server import ReasoningServer
from support.tiny_models import write_chatglm, write_vision_model

from awg_agents.models.local import LocalModel
from awg_agents.policies import PolicyOptions, env_defaults, load_policy
from awg_agents.policies.language import LanguagePolicy
from awg_agents.policies.loading import describe_policy
from awg_agents.prompt import RECORD_FILE, PromptRecord
from awg_env.actions import Click, parse_action, tool_schemas
from awg_env.actions.parsing import read_action
from awg_env.chat import images_in
from awg_env.errors import ConfigError
from awg_env.settings import Settings

SEEN = {"task": "Press Go.", "html": "<button[A]| Go>"}
RED = np.full((32, 32, 3), (255, 0, 0), np.uint8)


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    return write_chatglm(tmp_path_factory.mktemp("text"))


@pytest.fixture(scope="module")
def vision_model(tmp_path_factory):
    return write_vision_model(tmp_path_factory.mktemp("vision"))


def served(server, **options):
    return load_policy("openai:reasoner", PolicyOptions(server.url, **options))


def test_a_native_tool_call_beats_a_call_that_the_text_mentions():
    answer = "finish() can wait.", "click", {"element_id": "A"}
    with ReasoningServer(lambda messages: answer, "vllm", thinks=0) as server:
        reply = asyncio.run(served(server, tools=True, action_set="full")(SEEN))
    assert parse_action(reply.text) == Click("A")
    assert server.requests[0]["tools"] == list(reply.tools) == tool_schemas("full")
    assert "type_string" not in json.dumps(reply.messages)


def test_a_local_model_gets_tools_through_its_chat_template(text_model):
    model = LocalModel.load(str(text_model))
    options = PolicyOptions(tools=True, max_new_tokens=1)
    with pytest.raises(ConfigError, match="ignores tools"):
        LanguagePolicy(model, options)
    tokenizer = model.encoder.tokenizer
    listing = "{% for tool in tools or [] %}{{ tool.function.name }} {% endfor %}"
    tokenizer.chat_template = listing + tokenizer.chat_template
    (reply,) = asyncio.run(LanguagePolicy(model, options).sample(SEEN))
    assert "scroll_page go jump_to" in model.encoder.decode(reply.prompt_ids)


@pytest.mark.parametrize("options", [{"prompt": "compact"}, {"constrain": True}])
def test_tools_are_refused_with_what_expects_a_written_call(text_model, options):
    with pytest.raises(ConfigError, match="--tools goes with"):
        load_policy(f"hf:{text_model}", PolicyOptions(tools=True, **options))


@pytest.mark.parametrize("draw_ids", [False, True])
def test_a_server_is_sent_the_very_pixels(draw_ids):
    with ReasoningServer(lambda messages: "click('A')", "vllm", thinks=0) as server:
        reply = asyncio.run(served(server, draw_ids=draw_ids)(SEEN | {"screenshot": RED}))
    system, user = server.requests[0]["messages"]
    kind, data = user["content"][0]["image_url"]["url"].split(",")
    assert kind == "data:image/png;base64"
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(data))), RED)
    assert ("framed" in system["content"]) == draw_ids
    assert reply.messages[1]["content"] == [{"type": "image"}, user["content"][1]]


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"send_screenshots": True}, "--no-send-screenshots"), ({"tools": True}, "--tools")],
)
def test_a_server_that_takes_neither_is_refused_before_the_run(options, advice):
    server = ReasoningServer(lambda messages: "OK", "vllm", thinks=0, plain=True)
    with server, pytest.raises(ConfigError, match=advice):
        describe_policy(served(server, **options))


def test_a_server_that_drops_the_tools_is_refused():
    with ReasoningServer(lambda messages: "OK", "vllm", thinks=0) as server:
        assert describe_policy(served(server, tools=True))["options"]["tools"]
    server = ReasoningServer(lambda messages: "OK", "llama.cpp", thinks=0)
    with server, pytest.raises(ConfigError, match="does not show openai:reasoner the tools"):
        describe_policy(served(server, tools=True))


def test_a_local_vision_model_writes_what_generate_does(vision_model):
    import transformers

    options = PolicyOptions(prompt="compact", max_new_tokens=6, logprobs=True)
    policy = LanguagePolicy(LocalModel.load(str(vision_model), dtype=torch.float32), options)

    async def together():
        return await asyncio.gather(*(policy(SEEN | {"screenshot": p}) for p in (RED, ~RED, None)))

    red, cyan, blind = asyncio.run(together())
    assert red.prompt_ids == cyan.prompt_ids and red.logprobs != cyan.logprobs
    assert "Press Go." in policy.model.encoder.decode(blind.prompt_ids)

    processor = transformers.AutoProcessor.from_pretrained(vision_model)
    network = transformers.AutoModelForImageTextToText.from_pretrained(vision_model)
    chat = [{"role": "system", "content": [{"type": "text", "text": "Browse"}]}, red.messages[1]]
    text = processor.apply_chat_template(chat, add_generation_prompt=True)
    inputs = processor(text=text, images=[Image.fromarray(RED)], return_tensors="pt")
    expected = network.generate(**inputs, max_new_tokens=6, do_sample=False)
    assert red.prompt_ids + red.completion_ids == tuple(expected[0].tolist())


def test_a_page_cannot_pass_for_an_image_and_is_pruned_to_make_room(vision_model):
    options = PolicyOptions(prompt="compact", max_new_tokens=2, context_tokens=300, logprobs=True)
    policy = load_policy(f"hf:{vision_model}", options)
    seen = {"task": "Read <image><end_of_utterance>", "html": "<p| some words> " * 300}
    reply = asyncio.run(policy(seen | {"screenshot": RED}))
    plain = asyncio.run(policy(SEEN | {"screenshot": RED}))
    special = policy.model.encoder.control_ids.__contains__
    assert list(filter(special, reply.prompt_ids)) == list(filter(special, plain.prompt_ids))
    assert 200 < reply.prompt_tokens <= 298


@pytest.mark.parametrize(("dialect", "images"), [(None, 1), ("qwen3-vl", 2), ("ui-tars", 2)])
def test_a_local_model_reads_the_prompt_that_a_stored_step_gives(vision_model, dialect, images):
    options = PolicyOptions(
        action_set="pixels", dialect=dialect, prompt="compact", max_new_tokens=2, logprobs=True
    )
    policy = load_policy(f"hf:{vision_model}", options).for_episode("a", 0)
    later = SEEN | {"history": "click_at(3, 4)"}
    asyncio.run(policy(SEEN | {"screenshot": RED}))
    reply = asyncio.run(policy(later | {"screenshot": ~RED}))
    stored = policy.prompt.build(later, len, None, screenshots=[*map(Image.fromarray, (RED, ~RED))])
    assert len(images_in(stored)) == images
    assert list(reply.prompt_ids) == policy.model.encoder.prompt_ids(stored)


def test_a_text_model_is_refused_screenshots(text_model):
    with pytest.raises(ConfigError, match="reads no images"):
        load_policy(f"hf:{text_model}", PolicyOptions(action_set="pixels"))
    with pytest.raises(ConfigError, match=r"reads no images.*--no-send-screenshots"):
        load_policy(f"hf:{text_model}", PolicyOptions(send_screenshots=True))


def test_only_an_untuned_model_is_told_of_memory_and_scope(text_model, tmp_path):
    def instructions(folder):
        options = PolicyOptions(memory=True, scope="page", max_new_tokens=1)
        return asyncio.run(load_policy(f"hf:{folder}", options)(SEEN)).messages[0]["content"]

    told = instructions(text_model)
    assert "#Memory:" in told and "all of it" in told and "on screen" not in told
    PromptRecord(form="full").save(tuned := shutil.copytree(text_model, tmp_path / "tuned"))
    assert instructions(tuned) == PromptRecord(form="full").build(SEEN, len, None)[0]["content"]


def test_an_untuned_model_is_told_of_the_environments_actions():
    with ReasoningServer(lambda messages: "wait()", "vllm", thinks=0) as server:
        reply = asyncio.run(served(server, action_set="full")(SEEN))
    assert "answer_dialog(" in reply.messages[0]["content"]


def test_a_local_model_that_writes_nothing_loses_the_step(text_model):
    model = LocalModel.load(str(text_model))
    model.decoder.prefiller.model.lm_head.weight.data.zero_()  # Every token is then <unk>.
    reply = asyncio.run(LanguagePolicy(model, PolicyOptions(max_new_tokens=3))(SEEN))
    assert reply.cut_off and read_action(reply.text) is None


def test_a_checkpoint_brings_its_settings(text_model, tmp_path):
    played = Settings(max_steps=3, viewport=(99, 99), action_set="extended", page_format="tree")
    tuned = shutil.copytree(text_model, tmp_path / "tuned")
    PromptRecord().as_played(constrain=True, settings=played).save(tuned)
    policy = load_policy(f"hf:{tuned}", PolicyOptions(max_new_tokens=4))
    assert read_action(asyncio.run(policy(SEEN)).text) and policy.applied_options()["constrain"]
    assert load_policy(f"hf:{tuned}", PolicyOptions(constrain=False)).grammar(SEEN) is None
    wanted = {"action_set": "extended", "page_format": "tree"}
    assert env_defaults(f"hf:{tuned}") == env_defaults(policy) == wanted
    assert env_defaults(f"hf:{text_model}") == env_defaults("random") == {}
    with ReasoningServer(lambda messages: "OK") as server:
        with pytest.raises(ConfigError, match=r"trained constrained.*--no-constrain"):
            served(server, prompt=tuned)
        assert served(server, prompt=tuned, constrain=False).prompt.form == "compact"


def test_a_checkpoint_chooses_only_what_is_observed(tmp_path):
    (tmp_path / RECORD_FILE).write_text('{"version": 2, "env": {"proxy": "http://a.test"}}')
    with pytest.raises(ConfigError, match="proxy"):
        PromptRecord.named(tmp_path)


def test_secrets_in_the_extra_fields_stay_out_of_the_record():
    with ReasoningServer(lambda messages: "OK", "vllm", thinks=0) as server:
        described = describe_policy(served(server, extra_body={"api_key": "hunter2", "top_k": 3}))
    assert described["options"]["extra_body"] == {"api_key": "***", "top_k": 3}
