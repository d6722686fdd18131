"""Today's model families in a tiny size, and what each training process does with them."""

import time
from datetime import timedelta
from functools import partial

import torch
from support.toy_training import config

from awg_agents.train.config import Optimisation
from awg_agents.train.fitting import sft_loss
from awg_agents.train.learner import Batch, Learner
from awg_agents.train.packing import Item, Scorer, Scores

ITEMS = [Item([5, 6, 7, 8], [[20, 21, 2]]), Item([5, 6, 9], [[22, 2]])]
LAYERS = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
TEXT = LAYERS | {"vocab_size": 448, "num_hidden_layers": 2, "num_key_value_heads": 1}
TEXT |= {"head_dim": 16, "pad_token_id": 0, "eos_token_id": 2, "initializer_range": 0.2}
TOWER = LAYERS | {"num_hidden_layers": 1}
MIXED = ["sliding_attention", "full_attention"]
LINEAR = {"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2}
LINEAR |= {"linear_num_value_heads": 2, "layer_types": ["linear_attention", "full_attention"]}
GEMMA4 = {"num_hidden_layers": 4, "layer_types": 2 * MIXED, "num_kv_shared_layers": 2}
GEMMA4 |= {"vocab_size_per_layer_input": 448, "hidden_size_per_layer_input": 8}
FAMILIES = {
    "gemma3": {
        "text_config": TEXT | {"layer_types": MIXED},
        "vision_config": TOWER | {"image_size": 16, "patch_size": 4},
        "mm_tokens_per_image": 4,
    },
    "gemma4": {
        "text_config": TEXT | GEMMA4,
        "vision_config": TOWER | {"num_key_value_heads": 2, "position_embedding_size": 16},
    },
    "qwen3_5": {
        "text_config": TEXT | LINEAR,
        "vision_config": {"depth": 1, "hidden_size": 32, "num_heads": 2, "out_hidden_size": 32},
    },
    "qwen3_moe": TEXT | {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16},
}


def teach(part, logits):
    return sft_loss(Scores.of(logits, part), part, ITEMS)


def scores_of(model, items):
    return Scores.of(Scorer(model).logits(model, items), items)


def train_each_family(families):
    """In both processes. The second backward pass is where DDP misses an unused weight."""
    for kind in FAMILIES:
        for name, lora in {"full": False, "lora": {"rank": 4}}.items():
            out = families / f"{kind}-{name}"
            settings = config(families / kind, out, lora=lora, report_to="none")
            learner = Learner(settings, Optimisation(), settings.model, out)
            for _ in range(4):
                learner.update([Batch([item], partial(teach, [item])) for item in ITEMS], 1e-2)
            learner.finish(out / "model")

    # One process is busy for longer than the gradients' group would wait.
    torch.distributed.distributed_c10d._set_pg_timeout(timedelta(seconds=0.5))
    time.sleep(2 * learner.is_main)
    assert learner.gather(learner.rank) == [0, 1]
