"""Tiny random vision models, and a task that only the screenshot explains: click the red half.

Importing this registers `Toy-Halves-v0`.
"""

import base64
import io
import itertools
from dataclasses import replace
from unittest.mock import patch

import gymnasium
import torch
import transformers
from PIL import Image
from support.toy_families import LINEAR, MIXED, TEXT, TOWER
from tokenizers import ByteLevelBPETokenizer

import awg_env
from awg_agents.data import Example
from awg_env.tasks import Score, Suite, Task

ENV_ID = "support.toy_vision:Toy-Halves-v0"
GOAL, SIZE = "Click the red half.", (128, 128)
ANSWERS = ["click_at(30, 60)", "click_at(90, 60)"]
QWEN_IMAGE = "<|vision_start|><|image_pad|><|vision_end|>"
SPECIAL = ["<pad>", "<turn>", "<end>", "<image>", "<fake_token_around_image>", "<global-img>"]
SPECIAL += ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<boi>", "<eoi>"]
TEMPLATE = (
    "{% for message in messages %}<turn>{{ message.role }}\n{% for part in message.content %}"
    "{{ part.text if part.type == 'text' else 'IMAGE' }}{% endfor %}<end>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)
KINDS = ["idefics3", "qwen3_vl", "qwen3_5", "qwen2_5_vl", "gemma3"]


def without_videos():
    """Qwen's processors load their part for videos too, which needs torchvision."""
    attributes = transformers.ProcessorMixin.get_attributes.__func__
    kept = classmethod(lambda cls: [name for name in attributes(cls) if "video" not in name])
    return patch.object(transformers.ProcessorMixin, "get_attributes", kept)


def write_seeing_model(folder, kind):
    """The real architecture and processor. SmolVLM's is idefics3, and UI-TARS's qwen2_5_vl."""
    pieces = ByteLevelBPETokenizer()
    lines = 9 * [GOAL, "user", "assistant", "system", "Browse", *ANSWERS]
    pieces.train_from_iterator(lines, 448, special_tokens=SPECIAL, show_progress=False)
    named = {"image_token": "<image>", "boi_token": "<boi>", "eoi_token": "<eoi>"}
    tokenizer = transformers.TokenizersBackend(
        tokenizer_object=pieces._tokenizer,
        eos_token="<end>",
        pad_token="<pad>",
        bos_token="<turn>" if kind == "mllama" else None,
        **(named if kind in ("gemma3", "mllama") else {}),
    )
    text, tower = TEXT, TOWER | {"image_size": 16, "patch_size": 4, "initializer_range": 0.2}
    if kind == "idefics3":
        settings = {"image_token_id": 3, "scale_factor": 2, "pad_token_id": 0}
        sizes = {"size": {"longest_edge": 32}, "max_image_size": {"longest_edge": 16}}
        images = transformers.Idefics3ImageProcessorPil(**sizes)
        processor = transformers.Idefics3Processor(images, tokenizer, image_seq_len=4)
        image = "<image>"
    elif kind == "mllama":
        text, settings = text | {"cross_attention_layers": [1]}, {"image_token_index": 3}
        tower = {"hidden_size": 32, "intermediate_size": 32, "attention_heads": 2, "patch_size": 4}
        tower |= {"num_hidden_layers": 1, "num_global_layers": 1, "vision_output_dim": 64}
        tower |= {"intermediate_layers_indices": [0], "image_size": 16, "initializer_range": 0.2}
        tower |= {"max_num_tiles": 1, "supported_aspect_ratios": [[1, 1]]}
        size, image = {"height": 16, "width": 16}, "<image>"
        images = transformers.MllamaImageProcessorPil(size=size, max_image_tiles=1)
        processor = transformers.MllamaProcessor(images, tokenizer)
    elif kind == "gemma3":
        text, settings = (
            text | {"layer_types": MIXED},
            {"image_token_id": 3, "mm_tokens_per_image": 4},
        )
        images = transformers.Gemma3ImageProcessorPil(size={"height": 16, "width": 16})
        processor = transformers.Gemma3Processor(images, tokenizer, image_seq_length=4)
        image = "<boi>"
    else:
        rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
        text = text | {"rope_parameters": rope | {"partial_rotary_factor": 1.0}}
        text |= LINEAR if kind == "qwen3_5" else {}
        tower = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
        tower |= {"out_hidden_size": 32, "patch_size": 16, "initializer_range": 0.2}
        tower |= {"deepstack_visual_indexes": [0]} if kind == "qwen3_vl" else {}
        settings = {"image_token_id": 7, "vision_start_token_id": 6, "vision_end_token_id": 8}
        size = {"shortest_edge": 32**2, "longest_edge": 128**2}
        images = transformers.Qwen2VLImageProcessorPil(size=size, patch_size=16)
        older = kind == "qwen2_5_vl"
        maker = transformers.Qwen2_5_VLProcessor if older else transformers.Qwen3VLProcessor
        processor, image = maker(images, tokenizer), QWEN_IMAGE
    processor.chat_template = TEMPLATE.replace("IMAGE", image)
    config = transformers.AutoConfig.for_model(
        kind, text_config=dict(text), vision_config=tower, **settings
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    if kind == "gemma3":  # It starts with a projection of zeros.
        torch.nn.init.normal_(model.model.multi_modal_projector.mm_input_projection_weight)
    for name, weight in model.named_parameters():
        if name.endswith("attn_gate"):  # Llama's start closed.
            torch.nn.init.ones_(weight)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def screen(side, size=SIZE):
    image, (width, height) = Image.new("RGB", size, "blue"), size
    image.paste("red", (side * width // 2, 0, (side + 1) * width // 2, height))
    return image


def example(side, number=0, **changes):
    screen(side).save(png := io.BytesIO(), "PNG")
    fields = {"stage": "complex", "site": "toy", "language": "en", "origin": "rule"}
    fields |= {"author": "test", "observation": {"task": GOAL, "html": ""}, "trace": str(number)}
    fields |= {"answer": ANSWERS[side], "screenshots": base64.b64encode(png.getvalue()).decode()}
    return Example(**fields | changes)


class Halves(Task):
    def __init__(self, seed):
        self.side = seed % 2

    async def prepare(self, options):
        return replace(options, renewable=True, allowed_origins=(), single_page=True)

    async def setup(self, session):
        half = f"position: fixed; top: 0; left: {64 * self.side}px; width: 64px; height: 128px"
        red = f"<div style='{half}; background: red' onclick='hit = true'></div>"
        page = f"<script>hit = false</script><body style='background: blue'>{red}"
        await session.tab.goto(f"data:text/html,{page}")
        return GOAL

    async def score(self, session, ending):
        return Score(await session.tab.evaluate("() => hit"))


class HalvesSuite(Suite):
    task_ids = ("halves",)
    max_steps = 1
    viewport = SIZE

    def task(self, request):
        return Halves(request.seed)


class Lottery(gymnasium.RewardWrapper):
    """Pays more at each step, so that even a model that never acts has something to learn."""

    paid = itertools.count()

    def reward(self, reward):
        return next(self.paid) ** 2


awg_env.register_suite("Toy-Halves-v0", "support.toy_vision:HalvesSuite")
