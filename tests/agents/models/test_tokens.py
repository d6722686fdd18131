"""A step's token ids and log-probabilities are the ones that were sampled."""

import asyncio
from types import SimpleNamespace

import pytest
import torch
from support.chat_server import ReasoningServer
from support.tiny_models import SMOL, write_chatglm

from awg_agents.models import Sampling
from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.models.decoding import Decoder, Request, _Row
from awg_agents.models.grammar import ActionGrammar, TokenMasks
from awg_agents.models.local import LocalModel
from awg_agents.policies import PolicyOptions, load_policy
from awg_agents.policies.language import LanguagePolicy
from awg_agents.policies.loading import describe_policy
from awg_env.errors import ConfigError

PAGE = "< <input[C]| Name> <button[AB]| Go> >"
SEEN = {"task": "Press Go.", "html": PAGE}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_chatglm(tmp_path_factory.mktemp("chatglm"))


def one_by_one(encoder, grammar, written):
    """What the decoder would let through, which tries only the tokens that it draws."""
    row = _Row(Request([], Sampling(grammar=grammar)), None, [], written, slot=0)
    decoder = SimpleNamespace(_encoder=encoder)
    return [Decoder._allowed(decoder, row, token) for token in range(encoder.vocabulary_size)]


@pytest.mark.parametrize(
    "reply", ["# red\ntype_string('C', 'a\\'b', True)", f"#{'red ' * 100}\nclick('AB')"], ids=len
)
def test_masks_hold_the_tokens_that_the_grammar_allows_one_by_one(folder, reply):
    encoder, grammar = ChatEncoder(Checkpoint.find(folder).load_tokenizer()), ActionGrammar(PAGE)
    ids, masks = encoder.reply_ids(reply), TokenMasks(encoder)
    for end in range(len(ids))[-30:]:
        found = masks.after(grammar, ids[:end], encoder.vocabulary_size).tolist()
        assert found == one_by_one(encoder, grammar, ids[:end])


def test_masks_are_right_for_a_real_vocabulary():
    encoder, grammar = ChatEncoder(Checkpoint.find(SMOL).load_tokenizer()), ActionGrammar(PAGE)
    masks = TokenMasks(encoder)
    written = encoder.reply_ids("type_string('C', 'red")[:-1]
    found = masks.after(grammar, written, encoder.vocabulary_size).tolist()
    assert found == one_by_one(encoder, grammar, written)


@pytest.mark.parametrize("constrain", [False, True])
def test_a_trainer_can_compute_a_local_models_logprobs_again(folder, constrain):
    network = Checkpoint.find(folder).load_model(torch.float32).eval()
    model = LocalModel(network, Checkpoint.find(folder).load_tokenizer())
    settings = {"temperature": 0.7, "max_new_tokens": 12, "constrain": constrain}
    policy = LanguagePolicy(model, PolicyOptions(**settings, prompt="compact", logprobs=True))
    reply = asyncio.run(policy(SEEN))
    assert list(reply.prompt_ids) == model.encoder.prompt_ids(reply.messages)

    written = torch.tensor(reply.completion_ids)
    logits = network(torch.tensor([reply.prompt_ids + reply.completion_ids])).logits[0]
    logits = logits[-len(written) - 1 : -1] / 0.7
    if constrain:
        mask = model.decoder.masks.along(policy.grammar(SEEN), reply.completion_ids, 448)
        logits = logits.masked_fill(~mask, -torch.inf)
    expected = logits.log_softmax(-1)[range(len(written)), written]
    assert reply.logprobs == pytest.approx(expected.tolist(), abs=1e-4)

    plain = asyncio.run(LanguagePolicy(model, PolicyOptions(**settings, prompt="compact"))(SEEN))
    assert (plain.text, plain.prompt_ids, plain.logprobs) == (reply.text, (), ())


def test_the_id_temperature_holds_only_where_an_element_is_chosen():
    sampling = Sampling(temperature=0.5, grammar=ActionGrammar(SEEN["html"]), id_temperature=3)
    choosing = ["click('", "# Type.\ntype_string('"]
    others = ["", "click(", "scroll_page('", "# click('", "finish(\"click('"]
    assert [sampling.temperature_after(text) for text in choosing] == [3, 3]
    assert {sampling.temperature_after(text) for text in others} == {0.5}


@pytest.mark.parametrize("flavour", ["vllm", "sglang", "openai"])
def test_a_server_gives_what_its_api_has(flavour):
    with ReasoningServer(lambda messages: "click('AB')", flavour, thinks=0) as server:
        options = PolicyOptions(base_url=server.url, logprobs=True)
        reply = asyncio.run(load_policy("openai:reasoner", options)(SEEN))
    assert reply.logprobs == (-0.5, -0.5, -0.5)
    assert list(reply.messages) == server.requests[-1]["messages"]
    with_ids = flavour != "openai"
    assert (len(reply.completion_ids), bool(reply.prompt_ids)) == (3 * with_ids, with_ids)


def test_a_server_that_ignores_logprobs_is_refused():
    with ReasoningServer(lambda messages: "OK", "ollama", thinks=0) as server:
        policy = load_policy("openai:reasoner", PolicyOptions(base_url=server.url, logprobs=True))
        with pytest.raises(ConfigError, match="ignores --logprobs"):
            describe_policy(policy)


@pytest.mark.parametrize(("flavour", "kept"), [("vllm", "Hmm. Hmm."), ("openai", "")])
def test_reasoning_that_comes_apart_is_kept(flavour, kept):
    with ReasoningServer(lambda messages: "click('AB')", flavour, thinks=2) as server:
        reply = asyncio.run(load_policy("openai:reasoner", PolicyOptions(server.url))(SEEN))
    assert (reply.text, reply.reasoning) == ("click('AB')", kept)
