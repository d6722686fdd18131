"""Today's models: their real chat templates, from trl, and their architectures at a tiny size."""

import asyncio
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model
from support.tiny_models import write_chatglm
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from awg_agents.models import Sampling
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.models.decoding import Request
from awg_agents.models.grammar import ActionGrammar
from awg_agents.models.local import LocalModel
from awg_env.actions import Click, parse_action, tool_schemas
from awg_env.errors import ConfigError

TEMPLATES = Path(find_spec("trl").origin).parent / "chat_templates"
ASKED = [{"role": "user", "content": "Go."}]
SMALL = {"vocab_size": 448, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
SMALL |= {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.3}
IDS = torch.tensor([[5, 6, 7, 8]])


def tokenizer_of(family):
    """Bytes, and the control tokens that the family's template holds."""
    template = (TEMPLATES / f"{family}.jinja").read_text()
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({byte: n for n, byte in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    control = re.findall(r'<[|｜][\w▁"]+[|｜]?>|<\w+\|>|\[[A-Z_]{4,}\]', template)
    backend.add_special_tokens(sorted(set(control)))
    backend.add_tokens(["<think>", "</think>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<s>", eos_token="</s>", chat_template=template
    )


@pytest.mark.parametrize(
    ("family", "before"),
    [
        ("qwen3", "<think>\n\n</think>\n\n"),
        ("qwen3_thinking_2507", "<think>\n\n</think>\n\n"),
        ("deepseek_r1_distill", "<think>\n\n</think>\n\n"),
        ("glm5_3", "<think></think>"),
        ("gptoss", "assistant<|channel|>final<|message|>"),
    ],
)
def test_a_target_stands_where_the_model_answers(family, before):
    encoder = ChatEncoder(tokenizer_of(family))
    prompt, target = encoder.prompt_ids(ASKED), encoder.reply_ids("click('B')")
    assert encoder.decode(prompt + target[:-1], with_control=True).endswith(f"{before}click('B')")
    reply = encoder.read(prompt, target, cut_off=False, tools=())
    assert (reply.text, reply.reasoned) == ("click('B')", False)


def test_constrained_decoding_goes_on_from_where_a_target_answers():
    config = transformers.AutoConfig.for_model("qwen3", **SMALL)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    model = LocalModel(network, tokenizer_of("qwen3_thinking_2507"))
    sampling = Sampling(max_new_tokens=2, grammar=ActionGrammar("<button[B]| Go>"))
    (reply,) = asyncio.run(model.complete(ASKED, sampling))
    assert model.encoder.decode(reply.prompt_ids).endswith("<think>\n\n</think>\n\n")
    assert sampling.grammar.accepts(reply.text)


@pytest.mark.parametrize(
    ("family", "opening", "answer"),
    [
        ("qwen3_thinking_2507", "", "</think>\n\nSo click('B')<|im_end|>"),
        (
            "gptoss",
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>So click('B')<|return|>",
        ),
        (
            "gptoss",
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant to=functions.click<|channel|>commentary<|message|>"
            '{"id":"B"}',
        ),
    ],
)
def test_a_call_in_a_local_models_reasoning_is_never_run(family, opening, answer):
    encoder, thought = ChatEncoder(tokenizer_of(family)), "Maybe\nclick('A')\nNo."

    def read(text, cut_off):
        return encoder.read(encoder.prompt_ids(ASKED), encoder.tokenizer.encode(text), cut_off, ())

    whole, cut = read(opening + thought + answer, False), read(opening + thought, True)
    assert (parse_action(whole.text), whole.reasoning) == (Click("B"), thought)
    assert (cut.text, cut.reasoned) == ("", True)


@pytest.mark.parametrize(
    "family",
    [
        "qwen3",
        "qwen3_coder",
        "qwen3_5_think",
        "glm4moe",
        "glm5_3",
        "gptoss",
        "llama3_1",
        "mistral_large_4",
        "deepseekv4_1_flash",
        "olmo3_instruct",
        "lfm2_2_5",
    ],
)
def test_the_tool_calls_of_a_family_can_be_read(family):
    ChatEncoder(tokenizer_of(family)).check_tools()


def test_other_tool_calls_need_the_tokenizers_own_parsing():
    from trl.chat_template_utils import add_response_schema

    with pytest.raises(ConfigError, match="unknown form"):
        ChatEncoder(tokenizer_of("gemma4")).check_tools()
    encoder = ChatEncoder(add_response_schema(tokenizer_of("gemma4")))
    encoder.check_tools()
    written = encoder.tokenizer.encode('<|tool_call>call:click{element_id:<|"|>B<|"|>}<tool_call|>')
    reply = encoder.read(encoder.prompt_ids(ASKED), written, False, tool_schemas())
    assert parse_action(reply.text) == Click("B")


def test_longrope_gives_each_row_the_tokens_that_it_gets_alone():
    torch.manual_seed(0)
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [9.0] * 8}
    lengths = {"max_position_embeddings": 64, "original_max_position_embeddings": 12}
    ends = {"pad_token_id": 0, "eos_token_id": 2}
    config = transformers.Phi3Config(**SMALL, **lengths, **ends, rope_parameters=rope)
    network = transformers.Phi3ForCausalLM(config).eval()
    decoder = LocalModel(network, tokenizer_of("phi3")).decoder
    sampling = Sampling(2, 1.0, 5, seed=0, logprobs=True)
    requests = [Request(list(range(10, 10 + n)), sampling) for n in (4, 20, 10, 12, 6, 13)]
    decoder.decode(requests)
    for request in requests:
        for ids, logprobs in zip(request.samples, request.logprobs, strict=True):
            for n, token in enumerate(ids):
                logits = network(torch.tensor([request.prompt + ids[:n]])).logits[0, -1]
                assert logprobs[n] == pytest.approx(logits.log_softmax(0)[token].item(), abs=1e-3)


def adapt(base, folder, vision=False, **settings):
    model = Checkpoint.find(base).load_model(torch.float32, vision=vision)
    config = LoraConfig(target_modules="all-linear", init_lora_weights=False, **settings)
    adapted = get_peft_model(model, config)
    adapted.peft_config["default"].base_model_name_or_path = str(base)
    adapted.save_pretrained(folder)
    return adapted.eval()


@pytest.mark.parametrize("trained_with_vision", [False, True])
def test_an_adapter_of_qwen3_5_applies_with_and_without_vision(tmp_path, trained_with_vision):
    torch.manual_seed(0)
    text = SMALL | {"head_dim": 32, "layer_types": ["linear_attention", "full_attention"]}
    text |= {f"linear_{name}_head_dim": 8 for name in ("key", "value")}
    text |= {f"linear_num_{name}_heads": 2 for name in ("key", "value")}
    text["rope_parameters"] = {"rope_type": "default", "mrope_section": [2, 1, 1]}
    tower = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
    config = transformers.Qwen3_5Config(
        text_config=text, vision_config=tower | {"out_hidden_size": 32}
    )
    transformers.Qwen3_5ForConditionalGeneration(config).save_pretrained(tmp_path / "base")
    adapted = adapt(tmp_path / "base", tmp_path / "adapter", trained_with_vision)
    expected = adapted(IDS).logits
    with adapted.disable_adapter():
        assert not torch.allclose(adapted(IDS).logits, expected, atol=1e-2)
    for vision in (False, True):
        model = (
            Checkpoint.find(tmp_path / "adapter").load_model(torch.float32, vision=vision).eval()
        )
        assert torch.allclose(model(IDS).logits, expected, atol=1e-3)
        sampling = Sampling(max_new_tokens=2, logprobs=True)
        short, long = Request(IDS[0].tolist(), sampling), Request([9] * 7, sampling)
        LocalModel(model, tokenizer_of("qwen3_5_think")).decoder.decode([short, long])
        ids = torch.tensor([short.prompt + short.samples[0][:1]])
        alone = adapted(ids).logits[0, -2:].log_softmax(-1)[[0, 1], short.samples[0]]
        assert short.logprobs[0] == pytest.approx(alone.tolist(), abs=1e-3)


def test_a_small_adapter_survives_half_precision(tmp_path):
    base = write_chatglm(tmp_path / "base")
    adapt(base, tmp_path / "adapter", lora_alpha=0.001)
    model = Checkpoint.find(tmp_path / "adapter").load_model(torch.bfloat16)
    layer = model.model.layers[0].self_attn.v_proj
    exact = Checkpoint.find(tmp_path / "adapter").load_model(torch.float32, trainable_adapter=True)
    change = exact.get_base_model().model.layers[0].self_attn.v_proj.get_delta_weight("default")
    assert torch.allclose(layer.get_delta_weight("default"), change, atol=1e-9)
    assert (layer.weight.float() + change).bfloat16().eq(layer.weight).float().mean() > 0.8
    request = Request([5, 6], Sampling(max_new_tokens=2))
    LocalModel(model, Checkpoint.find(base).load_tokenizer()).decoder.decode([request])
    assert request.samples[0]


def test_an_adapter_whose_layers_the_model_lacks_is_refused(tmp_path):
    adapt(write_chatglm(tmp_path / "base"), tmp_path / "adapter")
    file = tmp_path / "adapter" / "adapter_config.json"
    file.write_text(file.read_text().replace("v_proj", "q_proj"))
    with pytest.raises(ConfigError, match="unexpected adapter keys"):
        Checkpoint.find(tmp_path / "adapter").load_model(torch.float32)
