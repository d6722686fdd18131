"""The worlds, the templates and the suites, without a browser."""

import hashlib
import json
from collections import Counter

import pytest
from support.sandbox import verdict

from awg_env.errors import ConfigError
from awg_env.seeds import FIRST_TRAINING_SEED
from awg_env.tasks.judge import Facts
from awg_env.tasks.sandbox import SandboxV1Suite
from awg_env.tasks.sandbox.forum.world import forum_in
from awg_env.tasks.sandbox.shop.world import shop_in
from awg_env.tasks.sandbox.suite import TEMPLATES
from awg_env.tasks.sandbox.template import PARAMETER, language_of
from awg_env.tasks.sandbox.world import EVALUATION_WORLDS, NOW, TRAINING_WORLDS, world_of

TRAINING_SEEDS = range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + len(TRAINING_WORLDS))


@pytest.mark.parametrize("world", [*EVALUATION_WORLDS, *TRAINING_WORLDS], ids=str)
def test_a_world_is_big_and_what_a_task_names_in_it_is_unique(world):
    shop, topics = shop_in(world), forum_in(world).topics
    assert min(map(len, (shop.products, shop.orders, shop.reviews, topics))) > 200
    assert max(post.written for topic in topics for post in topic.posts) < NOW
    assert all(person.email.endswith("@example.com") for person in shop.people)
    for names in (
        [product.title for product in shop.products],
        [product.price for product in shop.products],
        [person.name for person in shop.people],
        [order.number for order in shop.orders],
        [topic.subject for topic in topics],
        [(review.author, review.product) for review in shop.reviews],
    ):
        assert len(set(names)) == len(names)


def test_evaluation_and_training_share_no_world_product_or_person():
    def names(seeds):
        shops = [shop_in(world_of(seed)) for seed in seeds]
        return {str(each) for shop in shops for each in (*shop.products, *shop.people)}

    assert not names([0, 1, 2, 3, FIRST_TRAINING_SEED - 1]) & names(TRAINING_SEEDS)


def test_the_tasks_change_only_with_the_version():
    suite = SandboxV1Suite()
    tasks = [suite.definition(n, seed) for n in suite.task_ids for seed in (0, FIRST_TRAINING_SEED)]
    digest = hashlib.sha256(json.dumps(tasks).encode()).hexdigest()
    assert (suite.version, digest[:12]) == (3, "ea556bbcef3e")
    assert len(TEMPLATES) >= 100
    assert sum(len(template.sites) > 1 for template in TEMPLATES.values()) >= 20


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_has_many_goals_in_both_languages(name):
    template, suite = TEMPLATES[name], SandboxV1Suite()
    languages = Counter(map(language_of, template.wordings))
    assert min(languages["en"], languages["zh"]) >= 2
    goals = set()
    for seed in range(300):
        goals.add(suite.definition(name, seed)["intent"])
        if len(goals) == 100:
            break
    assert len(goals) == 100
    for seed in (*range(len(EVALUATION_WORLDS)), *TRAINING_SEEDS, 2**63):
        goal = template.goal(world_of(seed), seed)
        assert verdict(goal, Facts()).progress == 0
        assert json.dumps(suite.definition(name, seed)) == json.dumps(suite.definition(name, seed))
        for wording in template.wordings:
            assert set(PARAMETER.findall(wording)) == set(goal.values)
            words = template.word(wording, goal.values)
            assert template.values_in(words) == {k: str(v) for k, v in goal.values.items()}


def test_train_and_test_share_no_template_and_no_wording():
    suite = SandboxV1Suite
    train, test = ([TEMPLATES[n] for n in suite(split).task_ids] for split in ("train", "test"))
    assert 0.32 < len(test) / (len(train) + len(test)) < 0.37
    assert not {w for t in train for w in t.wordings} & {w for t in test for w in t.wordings}
    for templates in (train, test):
        assert {t.kind for t in templates} == {"lookup", "navigation", "change", "impossible"}
        assert {t.sites for t in templates} > {("shop",), ("admin",), ("forum",)}


def test_wording_never_gives_an_impossible_task_away():
    possible = {t.wordings for t in TEMPLATES.values() if t.kind != "impossible"}
    assert all(t.wordings in possible for t in TEMPLATES.values() if t.kind == "impossible")


@pytest.mark.parametrize(
    "names",
    [
        ("admin-order-email", "admin-order-email-unknown"),
        ("admin-order-status", "admin-order-status-final"),
    ],
)
def test_the_size_of_an_order_number_gives_nothing_away(names):
    suite = SandboxV1Suite()
    drawn = [[suite.definition(name, seed) for seed in range(200)] for name in names]
    possible, impossible = ([t["instantiation_dict"]["order"] for t in tasks] for tasks in drawn)
    larger = sum(a > b for a in impossible for b in possible) / 200**2
    assert 0.4 < larger < 0.6


def test_language_chooses_the_wordings():
    for language in ("en", "zh"):
        suite = SandboxV1Suite(language=language)
        assert {language_of(suite.definition("shop-buy", n)["intent"]) for n in range(9)} == {
            language
        }


@pytest.mark.parametrize(
    "task", [["shop-buy", "forum-vote"], "shop-buy,forum-vote", " Shop-Buy , FORUM-VOTE,shop-buy,"]
)
def test_names_read_as_people_type_them(task):
    assert SandboxV1Suite(task).task_ids == ("shop-buy", "forum-vote")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "shop-prize"}, "Did you mean 'shop-price'"),
        ({"task": "tests"}, "Did you mean 'test'"),
        ({"task": 7}, "Unknown sandbox task '7'"),
        ({"task": []}, "selects nothing"),
        ({"forced_stops": "no"}, "True or False"),
        ({"reward": "progres"}, "Did you mean 'progress'"),
        ({"language": "fr"}, "Unknown language 'fr'"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(ConfigError, match=message):
        SandboxV1Suite(**arguments)
