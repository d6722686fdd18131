import math

import pytest
import torch
import transformers
from datasets import Dataset
from support.tiny_models import SMOL, write_chatglm
from support.toy_families import scores_of
from trl import DPOConfig, DPOTrainer

from awg_agents.models.checkpoint import Checkpoint
from awg_agents.train.dpo import dpo_loss
from awg_agents.train.fitting import sft_loss
from awg_agents.train.packing import Item, Scorer, Scores, token_cost

ITEMS = [
    Item([5, 6, 7, 8], [[20, 21, 2], [20, 22, 23, 2], [2]]),
    Item([5, 6, 9], [[20, 21, 2]]),
    Item([30], [[31, 2]]),
    Item([5, 6, 7, 8], [[20, 21, 2]]),
]
SMALL = {"vocab_size": 64, "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.3}
GROUPED = SMALL | {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 32}


@pytest.mark.parametrize(
    ("kind", "settings", "packs"),
    [
        ("llama", GROUPED, True),
        ("glm", GROUPED | {"pad_token_id": 0, "eos_token_id": 2}, True),
        ("gpt2", SMALL | {"num_attention_heads": 2}, True),
        ("mistral", GROUPED | {"sliding_window": 6}, False),
        ("bloom", SMALL | {"num_attention_heads": 2}, False),
        ("lfm2", GROUPED | {"layer_types": ["conv", "full_attention"]}, False),
    ],
)
def test_scores_and_gradients_equal_those_of_each_sequence_alone(kind, settings, packs):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **settings)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    alone = []
    for item in ITEMS:
        for answer in item.answers:
            ids = torch.tensor([item.prompt + answer])
            labels = torch.tensor([[-100] * len(item.prompt) + answer])
            alone.append(-model(ids, labels=labels).loss * len(answer))
    expected = torch.autograd.grad(sum(alone), list(model.parameters()))

    scorer, projected = Scorer(model), []
    model.lm_head.register_forward_hook(lambda _, inputs, logits: projected.append(logits))
    scores = Scores.of(scorer.logits(model, ITEMS), ITEMS)
    assert scorer.packs == packs
    torch.testing.assert_close(scores.log_probs, torch.stack(alone))
    gradients = torch.autograd.grad(scores.log_probs.sum(), list(model.parameters()))
    torch.testing.assert_close(gradients, expected, atol=1e-3, rtol=1e-3)
    assert projected[0].numel() == 16 * 64  # A row of logits for each answer token, and no more.


def test_rounding_in_half_precision_does_not_cost_a_real_model_the_tree():
    assert Scorer(Checkpoint.find(SMOL).load_model(torch.bfloat16)).packs


def test_common_prefixes_are_paid_for_once():
    assert token_cost(ITEMS) == len([5, 6, 7, 8, 20, 21, 22, 23, 9, 20, 21, 30, 31])


def test_the_dpo_loss_matches_a_hand_computation():
    items = [
        Item([1], [[1, 1], [1], [1, 1, 1]], reference=[-2.0, -3.0, -1.0]),
        Item([1], [[1, 1, 1, 1], [1]], reference=[-4.0, -4.0]),
    ]
    scores = Scores(torch.tensor([-1.0, -5.0, -1.0, -6.0, -3.0]), exact=None)
    loss, metrics = dpo_loss(scores, items, items, beta=0.15, sft_weight=0.8)
    margins = [0.15 * (1 - -2), 0.15 * (1 - 0), 0.15 * (-2 - 1)]
    preference = sum(math.log(1 + math.exp(-margin)) for margin in margins) / 3
    imitation = (1 + 1 + 6) / (2 + 2 + 4)
    assert loss.item() == pytest.approx(preference + 0.8 * imitation)
    assert metrics["pairs_won"].item() == pytest.approx(2 / 3)


def test_the_sft_loss_is_a_mean_over_the_whole_updates_tokens():
    scores = Scores(torch.tensor([-3.0]), torch.tensor([True]))
    update = [Item([1], [[1, 1]]), Item([1], [[1] * 4])]
    loss, metrics = sft_loss(scores, update[:1], update)
    assert (loss.item(), metrics["exact_answers"].item()) == (0.5, 0.5)


def test_the_dpo_loss_equals_trls(tmp_path):
    checkpoint = Checkpoint.find(write_chatglm(tmp_path / "model"))
    model, reference = (checkpoint.load_model(torch.float32) for _ in range(2))
    torch.manual_seed(0)
    torch.nn.init.normal_(reference.lm_head.weight, std=0.1)
    pair = {"prompt": "Press the", "chosen": " red button."}
    rows = Dataset.from_list([pair | {"rejected": " green"}, pair | {"rejected": " people blue"}])
    settings = DPOConfig(
        tmp_path,
        use_cpu=True,
        bf16=False,
        activation_checkpointing=False,
        beta=0.15,
        loss_type=["sigmoid", "sft"],
        loss_weights=[1.0, 0.8],
    )
    trainer = DPOTrainer(
        model, reference, settings, train_dataset=rows, processing_class=checkpoint.load_tokenizer()
    )
    tokens = list(trainer.train_dataset)
    expected = trainer.compute_loss(trainer.model, trainer.data_collator(tokens))

    answers = [tokens[0]["chosen_ids"], *(row["rejected_ids"] for row in tokens)]
    item = Item(tokens[0]["prompt_ids"], answers)
    item = Item(item.prompt, answers, scores_of(reference, [item]).log_probs.tolist())
    loss, _ = dpo_loss(scores_of(model, [item]), [item], [item], 0.15, 0.8)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)
