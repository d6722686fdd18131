"""Today's model families, each as a tiny random model of its real architecture."""

from functools import partial

import pytest
import torch
import transformers
from safetensors.torch import load_file
from support.toy_families import FAMILIES, ITEMS, TEXT, scores_of, train_each_family
from support.toy_training import RL, config, stats

from awg_agents.models.checkpoint import Checkpoint
from awg_agents.train import train_rl
from awg_agents.train.packing import Item, Scorer
from awg_agents.train.processes import run_on


@pytest.fixture(scope="module")
def families(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    tokenizer = Checkpoint.find(root / "base").load_tokenizer()
    for kind, settings in FAMILIES.items():
        sees = "vision_config" in settings
        auto = (
            transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        )
        torch.manual_seed(0)
        model = auto.from_config(transformers.AutoConfig.for_model(kind, **settings))
        model.save_pretrained(folder / kind)
        tokenizer.save_pretrained(folder / kind)
    return folder


@pytest.fixture(scope="module")
def trained(families):
    two = config("unused", "unused", hardware={"processes": 2}).hardware
    run_on(two, partial(train_each_family, families))
    return families


@torch.no_grad()
def likelihood(folder, vision):
    model = Checkpoint.find(folder).load_model(torch.float32, vision=vision).eval()
    return scores_of(model, ITEMS).log_probs.sum().item()


@pytest.mark.parametrize("name", ["full", "lora"])
@pytest.mark.parametrize("kind", FAMILIES)
def test_a_family_learns_in_two_processes_and_loads_with_or_without_vision(trained, kind, name):
    model = trained / f"{kind}-{name}/model"
    after = likelihood(model, False)
    assert after > likelihood(trained / kind, False) + 3
    if "vision_config" in FAMILIES[kind]:
        assert likelihood(model, True) == pytest.approx(after, abs=1e-3)
        if name == "lora":
            layers = load_file(model / "adapter_model.safetensors")
            assert all("language_model" in layer for layer in layers)


def test_rl_plays_with_an_adapter_on_a_mixture_of_experts(families, tmp_path):
    rl = RL | {"groups": 1, "tokens": 700, "constrain": True}
    model = train_rl(config(families / "qwen3_moe", tmp_path, lora={"rank": 4}, rl=rl))
    assert all(each["scored"] == each["episodes"] for each in stats(model)["rounds"])


def test_a_long_sequence_leaves_the_positions_of_a_short_one_alone():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [8.0] * 8}
    lengths = {"max_position_embeddings": 64, "original_max_position_embeddings": 8}
    settings = transformers.AutoConfig.for_model("phi3", **TEXT, **lengths, rope_parameters=rope)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(settings).eval()
    items = [Item(list(range(5, 5 + length)), [[20, 21, 2]]) for length in (7, 6, 20, 3)]
    alone = [model(torch.tensor([[*item.prompt, 20, 21]])).logits[0, -3:] for item in items]
    torch.testing.assert_close(Scorer(model).logits(model, items), torch.cat(alone))
