"""The arithmetic of multi-turn GRPO, against values worked out by hand."""

import random
from collections import Counter
from math import log

import pytest
import torch

from awg_agents.train.config import Rl
from awg_agents.train.rl import advantages, choose_tasks, policy_loss, token_log_probs
from awg_agents.train.sampler import tokens_played
from awg_agents.trajectory import Episode, Step


def episode(reward, *pages):
    last = len(pages) - 1
    steps = [
        Step({"task": "t", "html": page, "history": str(n)}, "", None, reward=reward * (n == last))
        for n, page in enumerate(pages)
    ]
    return Episode("env", "task", 0, tuple(steps), bool(reward), reward)


def test_a_step_is_compared_with_its_group_and_with_the_steps_from_its_state():
    home, menu, renamed, other = "<a[A]| Home>", "<a[B]| Menu>", "<a[C]| Menu>", "<a[B]| Other>"
    group = [episode(1.0, home, menu), episode(0.0, home, other, renamed)]
    # The rewards are 0.5 ± 0.5. The returns from home are 0.9 and 0, and from the menu 1 and 0.
    found = sorted(advantages(group, 0.9, 2.0), key=lambda sample: sample.advantage)
    assert [s.step.observation["html"] for s in found] == [renamed, home, other, home, menu]
    assert [s.advantage * 0.5 for s in found] == pytest.approx(
        [-0.5 - 2 * 0.5, -0.5 - 2 * 0.45, -0.5, 0.5 + 2 * 0.45, 0.5 + 2 * 0.5]
    )
    assert sorted(s.advantage for s in advantages(group, 0.9, 0.0)) == [-1, -1, -1, 1, 1]


def test_equal_rewards_give_nothing_to_train_on():
    assert advantages([episode(1.0, "a"), episode(1.0, "a", "b")], 0.9, 1.0) == []
    assert advantages([episode(1.0, "a")], 0.9, 1.0) == advantages([], 0.9, 1.0) == []


def paying(*rewards):
    steps = [Step({"html": str(n)}, "", None, reward=reward) for n, reward in enumerate(rewards)]
    return Episode("env", "task", 0, tuple(steps), False, sum(rewards))


def test_rewards_that_differ_by_rounding_are_equal():
    undone = paying(1, 1 / 3 - 1, 0 - 1 / 3)
    assert undone.reward != 0
    assert advantages([undone, paying(0.0)], 0.95, 1.0) == []


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_trifle_counts_for_less_than_success(unit):
    quick, slow = paying(0.999 * unit), paying(-0.001 * unit, 0.999 * unit)
    found = sorted(sample.advantage for sample in advantages([quick, slow], 0.95, 1.0))
    assert -0.11 < found[0] < 0 < found[-1] < 0.11
    won = max(sample.advantage for sample in advantages([quick, paying(0.0)], 0.95, 1.0))
    assert won == pytest.approx(2)


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("constant", [0, 0.5, 1, 1, 1]),
        ("linear", [0, 0.5, 1, 2 / 3, 1 / 3]),
        ("cosine", [0, 0.5, 1, 0.75, 0.25]),
    ],
)
def test_the_learning_rate_rises_and_then_follows_its_schedule(schedule, rates):
    rl = Rl(learning_rate=1, warmup=0.4, schedule=schedule)
    assert [rl.rate_at(position, 5) for position in range(5)] == pytest.approx(rates)


def test_a_forbidden_token_takes_no_probability_and_gets_no_gradient():
    logits = torch.tensor([[log(1), log(9), log(100)]], requires_grad=True)
    token, allowed = torch.tensor([0]), torch.tensor([[True, True, False]])
    assert token_log_probs(logits, token, 2.0, None).item() == pytest.approx(log(1 / 14))
    constrained = token_log_probs(logits, token, 2.0, allowed)
    assert constrained.item() == pytest.approx(log(1 / 4))
    constrained.backward()
    assert logits.grad[0].tolist() == pytest.approx([0.75 / 2, -0.75 / 2, 0])


@pytest.mark.parametrize(
    ("clip", "loss", "gradient", "clipped"),
    [
        (None, -(3 + 1 - 1.5 - 0.5), [-3, -1, 1.5, 0.5], 0),
        (0.2, -(2.4 + 1 - 1.5 - 0.8), [0, -1, 1.5, 0], 2),
    ],
)
def test_clipping_stops_only_the_tokens_that_moved_too_far_their_own_way(
    clip, loss, gradient, clipped
):
    new = torch.tensor([0.3, 0.1, 0.3, 0.1]).log().requires_grad_()
    sampled, advantage = torch.full([4], log(0.2)), torch.tensor([2.0, 2.0, -1.0, -1.0])
    found, metrics = policy_loss(new, sampled, advantage, clip)
    found.backward()
    assert (found.item(), metrics["clipped"]) == (pytest.approx(loss), clipped)
    assert new.grad.tolist() == pytest.approx(gradient)


def test_the_kl_term_pulls_towards_the_reference():
    new = torch.tensor([log(0.5)], requires_grad=True)
    reference = torch.tensor([log(0.25)])
    loss, metrics = policy_loss(new, new.detach(), torch.zeros(1), kl=0.1, reference=reference)
    loss.backward()
    assert metrics["kl"].item() == pytest.approx(0.5 - log(0.5) - 1)
    assert (loss.item(), new.grad.item()) == pytest.approx((0.01931472, 0.1 * (1 - 0.5)))


def test_tries_go_to_the_tasks_that_are_sometimes_solved():
    shown = {
        "always": (0, 1),
        "never": (0, 0),
        "on some tries": (1, 0.5),
        "on some seeds": (0, 0.5),
        "unless exploring": (1, 1),
        "only by exploring": (1, 0),
    }
    entry = {f"mixed/{task}": mixed for task, (mixed, _) in shown.items()}
    entry |= {f"success/{task}": success for task, (_, success) in shown.items()}
    tasks = [*shown, "untried"]
    drawn = Counter(choose_tasks(tasks, [entry] * 20, 7700, random.Random(0)))
    expected = [100, 100, 2100, 1100, 100, 2100, 2100]
    assert [drawn[task] for task in tasks] == pytest.approx(expected, rel=0.2)


def test_the_tries_of_a_group_climb_from_the_models_own_temperature():
    rl = Rl(group_size=4, temperature=0.5, constrain=True, id_temperature=5)
    assert [rl.id_temperature_of(attempt) for attempt in range(4)] == [0.5, 2, 3.5, 5]
    assert Rl().id_temperature_of(3) is None
    assert (Rl().loss, rl.loss) == ("ppo", "topr")


def test_a_common_prefix_is_counted_once():
    def step(prompt, completion):
        return Step({}, "", None, prompt_ids=prompt, completion_ids=completion)

    steps = (step((1, 2, 3), (4, 5)), step((1, 2, 3), (4, 6)), step((1, 7), (4,)))
    bare = Step({}, "", None, prompt_tokens=10, completion_tokens=2)
    assert tokens_played([Episode("env", "task", 0, (*steps, *steps, bare), True)]) == 8 + 12


def test_topr_imitates_good_tokens_in_full_and_tapers_the_bad_ones():
    new = torch.tensor([0.01, 0.01, 0.8]).log().requires_grad_()
    sampled, advantage = torch.tensor([0.2, 0.2, 0.4]).log(), torch.tensor([2.0, -2.0, -1.0])
    policy_loss(new, sampled, advantage, clip=0.2, tapered=True)[0].backward()
    assert new.grad.tolist() == pytest.approx([-2, 2 * 0.01 / 0.2, 1])
