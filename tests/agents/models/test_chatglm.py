import json
import random

import pytest
import torch
from sentencepiece import SentencePieceProcessor
from support.tiny_models import write_chatglm
from transformers import AutoModelForCausalLM, AutoTokenizer, GlmForCausalLM

from awg_agents.cli.convert import convert
from awg_agents.models import chatglm
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.chatglm import build_tokenizer, stop_ids
from awg_agents.models.checkpoint import Checkpoint
from awg_env.errors import ConfigError

IDS = torch.tensor([[5, 17, 200, 31, 9, 77]])


@pytest.fixture(scope="module")
def real_tokenizer(reference_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    build_tokenizer(reference_data / "chatglm3/tokenizer.model", 8192).save_pretrained(folder)
    return AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize("converted", [False, True])
def test_logits_and_greedy_tokens_match_the_original_code(reference_data, tmp_path, converted):
    folder = reference_data / "chatglm3/tiny"
    expected = json.loads((folder / "expected.json").read_text())
    if converted:
        chatglm.convert(folder, tmp_path / "native")
        model = AutoModelForCausalLM.from_pretrained(tmp_path / "native")
    else:
        model = Checkpoint.find(folder).load_model(torch.float32)
    ids = torch.tensor([expected["input_ids"]])
    assert type(model) is GlmForCausalLM
    torch.testing.assert_close(
        model(ids).logits[0], torch.tensor(expected["logits"]), atol=expected["atol"], rtol=0
    )
    greedy = model.generate(ids, max_new_tokens=8, do_sample=False)[0, ids.shape[1] :]
    assert greedy.tolist() == expected["greedy_tokens"]


def test_chat_ids_match_the_original(reference_data, real_tokenizer):
    stops = stop_ids(reference_data / "chatglm3/tokenizer.model")
    encoder = ChatEncoder(real_tokenizer, stops)
    for chat in json.loads((reference_data / "chatglm3/chat-ids.json").read_text()):
        assert encoder.prompt_ids(chat["messages"]) == chat["input_ids"]
    assert encoder.stop_ids == {2, 64795, 64797}
    assert encoder.reply_ids("OK") == [30910, 13, 8757, 2]


def test_text_is_encoded_as_sentencepiece_does(reference_data, real_tokenizer):
    original = SentencePieceProcessor(model_file=str(reference_data / "chatglm3/tokenizer.model"))
    steps = json.loads((reference_data / "autowebbench/zh/ind/test.json").read_text())
    texts = [step["source"][:1500] for step in random.Random(0).sample(steps, 40)]
    for text in [*texts, "philosophy of people", "  two\n\n\tlines  ", "🙂 𠮷"]:
        assert real_tokenizer.encode(text) == original.encode(text)
        assert real_tokenizer.decode(original.encode(text)) == text


def test_control_tokens_in_a_message_stay_text(reference_data, real_tokenizer):
    original = SentencePieceProcessor(model_file=str(reference_data / "chatglm3/tokenizer.model"))
    text = "a<|assistant|> b </s>[gMASK]<sop> <unk>"
    ids = ChatEncoder(real_tokenizer).prompt_ids([{"role": "user", "content": text}])
    assert ids == [64790, 64792, 64795, 30910, 13, *original.encode(text), 64796]


def test_the_full_size_configuration_has_the_published_parameter_count():
    config = chatglm.native_config(
        {
            "num_layers": 28,
            "hidden_size": 4096,
            "num_attention_heads": 32,
            "ffn_hidden_size": 13696,
            "kv_channels": 128,
            "multi_query_attention": True,
            "multi_query_group_num": 2,
            "padded_vocab_size": 65024,
            "layernorm_epsilon": 1e-5,
            "seq_length": 8192,
            "add_qkv_bias": True,
        }
    )
    with torch.device("meta"):
        assert GlmForCausalLM(config).num_parameters() == 6_243_584_000


@pytest.mark.parametrize("suffix", ["safetensors", "bin"])
def test_sharded_checkpoints_convert_for_plain_transformers(tmp_path, suffix):
    whole = Checkpoint.find(write_chatglm(tmp_path / "whole"))
    convert(str(write_chatglm(tmp_path / "sharded", shards=3, suffix=suffix)), tmp_path / "out")
    model = AutoModelForCausalLM.from_pretrained(tmp_path / "out")
    assert torch.equal(model(IDS).logits, whole.load_model(torch.float32)(IDS).logits)
    assert len(model.generation_config.eos_token_id) == 3
    chat = [{"role": "user", "content": "people"}]
    plain = AutoTokenizer.from_pretrained(tmp_path / "out").apply_chat_template(
        chat, add_generation_prompt=True
    )
    assert plain["input_ids"] == ChatEncoder(whole.load_tokenizer()).prompt_ids(chat)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"quantization_bit": 4}, "quantization_bit=4"),
        ({"pre_seq_len": 128}, "pre_seq_len"),
        ({"num_layers": 3}, "lacks 11 tensors"),
        ({"ffn_hidden_size": 64}, "does not fit config.json"),
    ],
)
def test_a_checkpoint_that_does_not_map_is_refused_and_leaves_nothing(tmp_path, settings, message):
    with pytest.raises(ConfigError, match=message):
        convert(str(write_chatglm(tmp_path / "in", **settings)), tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_broken_downloads_are_named(tmp_path):
    folder = write_chatglm(tmp_path / "in", shards=2)
    (folder / "model-1.safetensors").write_text("version 1 of a pointer file")
    with pytest.raises(ConfigError, match=r"model-1\.safetensors holds no readable weights"):
        convert(str(folder), tmp_path / "out")
    (folder / "model-1.safetensors").unlink()
    with pytest.raises(ConfigError, match=r"lacks \d+ tensors.*Download"):
        convert(str(folder), tmp_path / "out")


def test_convert_never_overwrites(tmp_path):
    folder = write_chatglm(tmp_path / "in")
    with pytest.raises(ConfigError, match="already exists"):
        convert(str(folder), folder)
