"""Sampling and training with images, against what transformers computes from the pixels."""

import asyncio
from functools import partial

import pytest
import torch
from support.toy_vision import KINDS, screen, without_videos, write_seeing_model

from awg_agents.models import Sampling, vision
from awg_agents.models.grammar import ActionGrammar
from awg_agents.models.local import LocalModel
from awg_agents.train.packing import Item, Scorer, token_cost
from awg_env.chat import images_in
from awg_env.errors import ConfigError

LEFT, RIGHT, WIDE = screen(0), screen(1), screen(1, (128, 64))


def chat(*contents):
    parts = [
        {"type": "text", "text": each}
        if isinstance(each, str)
        else {"type": "image", "image": each}
        for each in contents
    ]
    return [{"role": "user", "content": parts}]


CHATS = [
    chat("Go", LEFT),
    chat("Go", RIGHT),
    chat("Go", LEFT, "and then", WIDE, "now"),
    chat("Go", LEFT, "and then", LEFT, RIGHT),
    chat("Go", LEFT, "on"),
    chat("Go blind"),
]


@pytest.fixture(scope="module", params=KINDS)
def folder(request, tmp_path_factory):
    with without_videos():
        yield write_seeing_model(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture
def model(folder):
    return LocalModel.load(str(folder), dtype=torch.float32, images=True)


@torch.no_grad()
def expected_logits(folder, messages, reply):
    """By a model of its own, with nothing reused."""
    fresh = LocalModel.load(str(folder), dtype=torch.float32, images=True)
    processor, images = fresh.encoder.processor, images_in(messages)
    text = processor.apply_chat_template(messages, add_generation_prompt=True)
    inputs = processor(text=[text], images=[images] if images else None, return_tensors="pt")
    assert tuple(inputs["input_ids"][0].tolist()) == reply.prompt_ids
    written = torch.tensor([reply.completion_ids[:-1]], dtype=torch.long)
    for name in inputs.keys() & {"input_ids", "token_type_ids", "mm_token_type_ids"}:
        inputs[name] = torch.cat([inputs[name], written * (name == "input_ids")], 1)
    del inputs["attention_mask"]
    return fresh.decoder.prefiller.model(**inputs).logits[0, -len(reply.completion_ids) :]


def test_a_batch_is_sampled_and_scored_as_each_prompt_is_alone_and_encodes_an_image_once(
    folder, model, monkeypatch
):
    network, batches = model.decoder.prefiller.model, []
    encode = vision.Vision._encode
    monkeypatch.setattr(
        vision.Vision, "_encode", lambda own, images: batches.append(images) or encode(own, images)
    )
    # Valid actions hold no placeholder, which transformers would take for one more image.
    sampling = Sampling(1, 1.0, 5, 0, ActionGrammar("", "pixels"), logprobs=True)

    async def together():
        return await asyncio.gather(*(model.complete(each, sampling) for each in CHATS))

    replies = [reply for [reply] in asyncio.run(together())]
    items = [
        Item(model.encoder.marked(r.prompt_ids, images_in(c)), [r.completion_ids])
        for c, r in zip(CHATS, replies, strict=True)
    ]
    scorer = Scorer(network, model.decoder.prefiller.vision)
    assert scorer.packs == (network.config.model_type not in ("qwen3_5", "gemma3"))
    scored = scorer.logits(network, items).split([len(item.answers[0]) for item in items])
    for messages, reply, logits in zip(CHATS, replies, scored, strict=True):
        expected, ids = expected_logits(folder, messages, reply), reply.completion_ids
        torch.testing.assert_close(logits, expected, atol=2e-3, rtol=0)
        allowed = model.decoder.masks.along(sampling.grammar, ids, expected.shape[1])
        chances = expected.masked_fill(~allowed, -torch.inf).log_softmax(-1)[range(len(ids)), ids]
        assert reply.logprobs == pytest.approx(chances.tolist(), abs=2e-3)
        assert model.count_tokens(messages) == reply.prompt_tokens
    assert (scored[0][0] - scored[1][0]).abs().max() > 0.02
    assert batches == [[LEFT, RIGHT], [WIDE]]
    assert token_cost(items[:2]) > token_cost(items[:1]) + len(items[1].answers[0]) + 4


@pytest.mark.parametrize("folder", ["qwen3_vl"], indirect=True)
def test_features_outlast_memory_in_a_folder_with_room(model, tmp_path, monkeypatch):
    monkeypatch.setattr(vision, "MEMORY_BYTES", 0)
    network, encoder, opened = model.decoder.prefiller.model, model.encoder, []

    def read(reader, image):
        ids = encoder.marked(encoder.prompt_ids(chat(image)), [image])
        # The answer holds a placeholder too, as a sampled one may.
        item = Item(ids, [[encoder.placeholder, 2]], images=lambda: opened.append(image) or [image])
        scorer.vision = reader
        return scorer.logits(network, [item])

    make = partial(vision.Vision, network, encoder, tmp_path)
    scorer = Scorer(network, full := make(0))
    first, *_ = [read(full, image) for image in (LEFT, LEFT, RIGHT, LEFT)]
    assert opened == [LEFT, RIGHT, LEFT] and not list(tmp_path.iterdir())
    assert torch.equal(read(make(1), LEFT), first) and torch.equal(read(make(1), LEFT), first)
    assert len(opened) == 4
    next(network.model.visual.parameters()).data += 1
    assert not torch.equal(read(make(1), LEFT), first)
    with pytest.raises(ConfigError, match=r"has 16 tokens for its 1 images.* gives them 8"):
        encoder.marked(encoder.prompt_ids(chat(LEFT)), [WIDE])


def test_a_model_that_must_be_given_pixels_plays_but_is_not_trained(tmp_path):
    folder = write_seeing_model(tmp_path, "mllama")
    model = LocalModel.load(str(folder), dtype=torch.float32, images=True)
    sampling, firsts = Sampling(max_new_tokens=4, logprobs=True), []
    for messages in (chat(LEFT, "Go"), chat(RIGHT, "Go")):
        [reply] = asyncio.run(model.complete(messages, sampling))
        network, inputs = model.decoder.prefiller.model, model.encoder.process([messages])
        expected = network.generate(**inputs, max_new_tokens=4, do_sample=False)
        assert reply.prompt_ids + reply.completion_ids == tuple(expected[0].tolist())
        firsts.append(reply.logprobs[0])
    assert firsts[0] != firsts[1]
    with pytest.raises(ConfigError, match="cannot be trained on screenshots"):
        vision.Vision(network, model.encoder)


def test_constrained_points_lie_on_the_screen():
    grammar = ActionGrammar("<a[A]| Go>", "pixels", "", (165, 210))
    assert [x for x in range(-9, 300) if grammar.accepts(f"click_at({x}, 0)")] == list(range(165))
    assert [y for y in range(300) if grammar.accepts(f"drag_to(0, 0, 0, {y})")] == list(range(210))
    assert grammar.accepts("scroll_at(5, 5, 0, -300)") and grammar.accepts("type_text('北')")
    assert not grammar.can_start("click('") and not grammar.can_start("click_at(05")
    assert grammar.close("drag_to(16") == "drag_to(16, 0, 0, 0)"
