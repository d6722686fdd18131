from collections import Counter
from itertools import count

import pytest
from support.tiny_models import write_chatglm
from support.toy_training import PAGE, config, example

from awg_agents.models.chat import ChatEncoder
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.models.grammar import ActionGrammar
from awg_agents.train.config import Rft
from awg_agents.train.curriculum import ExampleEncoder, Pool, arrange
from awg_agents.train.dagger import keep_corrections
from awg_agents.train.dpo import wrong_replies
from awg_agents.train.packing import token_cost
from awg_agents.train.rft import hardest_first, keep_successes, shortest_first
from awg_agents.train.rounds import plan_round
from awg_agents.trajectory import Episode, Step
from awg_env.actions import Click
from awg_env.errors import ConfigError
from awg_env.page import element_id


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(write_chatglm(tmp_path_factory.mktemp("model")))


def encoder_for(model, **prompt):
    return ExampleEncoder(config(model, "unused", prompt=prompt), model)


@pytest.mark.parametrize("form", ["compact", "full"])
def test_no_action_is_clipped_and_nothing_is_dropped_uncounted(model, form):
    limit = {"compact": 400, "full": 1700}[form]
    encoder = encoder_for(model, form=form, max_tokens=limit)
    page = " ".join(f"<button[{element_id(n)}]| green {n}>" for n in range(300))
    long = {"task": "Press.", "html": page, "history": "click('KN') #HTML Segment: <a[KN]| x>"}
    answer = f"type_string('A', '{'red ' * 100}', False)"
    item = encoder.encode(example(0, observation=long, answer=answer))
    assert len(item.prompt) <= limit
    chat = ChatEncoder(Checkpoint.find(model).load_tokenizer())
    assert chat.decode(item.answers[0]).strip() == answer
    assert not encoder.encode(example(0, observation=long, answer="click('KN')"))
    assert not encoder.encode(example(0, answer="click('Z')"))
    assert not encoder.encode(example(0, observation={"task": "x" * 3000, "html": PAGE}))
    assert encoder.dropped == {
        "element pruned away": 1,
        "element not on the page": 1,
        "task and answer too long": 1,
    }


def test_a_budget_is_split_by_tokens_and_a_later_phase_gets_fresh_episodes(model):
    def task(name, length):
        observations = ({"task": f"{n} {'x' * length}", "html": PAGE} for n in range(200))
        return [example(0, n, task_id=name, observation=o) for n, o in enumerate(observations)]

    pool = Pool(task("short", 0) + task("long", 150), encoder_for(model), seed=0)
    spent, prompts = Counter(), []
    for _ in range(2):
        for name, items in pool.spend(4000, {"toy/short": 3, "toy/long": 1}, 4):
            spent[name] += token_cost(items)
            prompts.append(tuple(items[0].prompt))
    assert spent.total() == pytest.approx(8000, rel=0.06)
    assert spent["toy/short"] / spent["toy/long"] == pytest.approx(3, rel=0.2)
    assert len(set(prompts)) == len(prompts)


def test_a_budget_ends_when_no_example_can_be_taught(model):
    pool = Pool([example(0, answer="click('Z')")], encoder_for(model), seed=0)
    assert [items for _, items in pool.spend(1000, None, 4)] == [[]]


def test_arranging_keeps_every_step_and_rarely_parts_an_episode():
    episodes = [[(n, step) for step in range(1 + n % 3)] for n in range(200)]
    ordered = arrange(episodes, size=4, epochs=1, seed=0)
    assert sorted(ordered) == [step for episode in episodes for step in episode] != ordered
    places = {(episode, index // 4) for index, (episode, _) in enumerate(ordered)}
    assert len(places) < 1.1 * len(episodes)
    assert len(arrange(episodes, size=4, epochs=3, seed=0)) == 3 * len(ordered)


def test_pairs_compare_actions_and_hold_each_mistake_once():
    counts = Counter()
    replies = ['# Go\nclick("a")', "click('B')", "click(element_id='B')", "hover('A')", "?", ""]
    assert wrong_replies(Click("A"), replies, counts) == ["click('B')", "hover('A')", "?"]
    assert wrong_replies(Click("A"), ["click('A')", "click(A)"], counts) == []
    assert wrong_replies(Click("A"), ["click('B')", "click('C')"], counts) == []
    assert (counts["always_right"], counts["always_wrong"], counts["steps_kept"]) == (1, 1, 1)
    assert (counts["pairs"], counts["duplicate_errors"]) == (3, 2)


SEEDS = count()


def episode(task_id, goal, success, *actions, seed=None):
    steps, history = [], []
    for action, remark in actions:
        observation = {"task": goal, "html": PAGE, "history": "\n".join(history) or "None"}
        steps.append(Step(observation, action, action, error="no" * ("#Error" in remark)))
        history.append(f"{action} {remark}")
    seed = next(SEEDS) if seed is None else seed
    return Episode("AutoWeb-MiniWoB-v0", task_id, seed, tuple(steps), success)


def test_rejection_keeps_only_the_useful_steps_of_successes():
    win, idle = ("click('A')", ""), ("hover('B')", "#No change")
    episodes = [
        episode("hard", "lost", False, win),
        episode("hard", "unjudged", None, win),
        episode("hard", "messy", True, ("click('Z')", "#Error: no"), idle, idle, win),
        episode("hard", "clean", True, win),
        episode("hard", "clean", True, win),
        episode("easy", "slow", True, ("hover('C')", ""), win),
        *(episode("easy", f"quick {n}", True, win) for n in range(3)),
    ]
    kept, counts = keep_successes(shortest_first(episodes), {"easy": 3, "hard": 3}, "test")
    assert [(step.observation["task"], step.step) for step in kept] == [
        *[("quick 0", 0), ("quick 1", 0), ("quick 2", 0)],
        *[("clean", 0), ("messy", 1), ("messy", 3)],
    ]
    assert counts == {
        "successes": 7,
        "failures": 1,
        "unscored": 1,
        "errored_steps": 1,
        "futile_steps": 1,
        "duplicate_steps": 1,
        "steps_over_the_cap": 2,
        "steps_kept": 6,
    }


def test_a_cap_goes_to_the_shortest_success_of_the_hardest_problem():
    win, detour = ("click('A')", ""), ("hover('C')", "")
    easy = [episode("t", "easy", True, win, seed=1)] * 3
    hard = [
        episode("t", "hard", False, detour, seed=2),
        episode("t", "hard", True, detour, ("hover('D')", ""), win, seed=2),
        episode("t", "hard", True, detour, win, seed=2),
    ]
    kept, _ = keep_successes(hardest_first(easy + hard), {"t": 3}, "test")
    assert [(step.observation["task"], step.answer) for step in kept] == [
        ("hard", "hover('C')"),
        ("hard", "click('A')"),
        ("easy", "click('A')"),
    ]


def test_tries_go_to_failing_tasks_and_no_round_repeats_a_seed():
    settings, weights = Rft(tries=12, repeats=3, share="failing"), {"solved": 0.1, "failing": 1.5}
    first, second = (plan_round(settings, n, weights).jobs(list(weights)) for n in (1, 2))
    assert Counter(job.task_id for job in first) == {"solved": 3, "failing": 21}
    assert set(Counter(job.key[:2] for job in first).values()) == {3}
    assert len({job.key for job in first}) == 24
    assert max(job.seed for job in first) < min(job.seed for job in second)


def test_dagger_trains_where_the_expert_disagrees():
    right, wrong = ("click('A')", ""), ("click('B')", "")
    played = [episode("weak", f"goal {n}", False, right, wrong, wrong) for n in range(4)]
    labelled = [(each, ['click("A")', "# Undo\nclick('C')", None]) for each in played]
    labelled.append((episode("strong", "goal", True, right), ["click('A')"]))
    kept, counts = keep_corrections(labelled, {"weak": 3, "strong": 3}, 0.5, "solver", "solver")
    assert [(step.observation["task"], step.step, step.completion()) for step in kept] == [
        ("goal 0", 1, "# Undo\nclick('C')"),
        ("goal 1", 1, "# Undo\nclick('C')"),
        ("goal 0", 0, "click('A')"),
    ]
    assert counts == {"agreements": 5, "disagreements": 4, "unlabelled_steps": 4, "steps_kept": 3}


def test_comments_that_later_steps_rely_on_are_taught_and_can_be_decoded(model, tmp_path):
    history = "scroll_page('down') #Memory: The red one."
    case = example(0, intent="x" * 900, observation={"task": "t", "html": PAGE, "history": history})
    assert ActionGrammar(PAGE, history=history).accepts(case.completion())
    assert not ActionGrammar(PAGE).accepts(case.completion())
    with pytest.raises(ConfigError, match="intents: true"):
        ExampleEncoder(config(model, tmp_path, intents=False), str(model)).encode(case)
