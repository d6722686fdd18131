import gymnasium as gym
import pytest

from awg_agents.policies import load_policy
from awg_agents.policies.solvers.miniwob import solver_for
from awg_agents.policies.solvers.miniwob.forms import are_similar
from awg_agents.rollout import FIRST_TRAINING_SEED
from awg_env.actions import ACTION_SETS, Click, Finish, Hover, ScrollPage, Select, TypeString
from awg_env.errors import ConfigError
from awg_env.page import parse
from awg_env.tasks.miniwob import PAPER_TASKS


@pytest.fixture(scope="module")
def env():
    with gym.make("AutoWeb-MiniWoB-v0") as env:
        yield env


def play(env, task, seed, slips=()):
    """Play to the end. `slips` gives, by step, a function from the page's controls to a mistake."""
    observation, _ = env.reset(seed=FIRST_TRAINING_SEED + seed, options={"task": task})
    slips, step, over = dict(slips), 0, False
    while not over:
        if slip := slips.pop(step, None):
            action = slip([node for node in parse(observation["html"]).walk() if node.id])
        else:
            # A new policy for each step: nothing but the observation can carry the episode.
            action = load_policy("solver")(observation)
        assert isinstance(action, ACTION_SETS["paper"])
        observation, reward, terminated, truncated, _ = env.step(str(action))
        step, over = step + 1, terminated or truncated
    assert not slips, "the episode ended before its mistake"
    return reward, observation["history"]


@pytest.mark.parametrize("task", PAPER_TASKS)
def test_solves(env, task):
    for seed in (0, 1):
        reward, history = play(env, task, seed)
        assert reward == 1, history


def clicking(place):
    return lambda controls: Click(controls[place].id)


def typing(text, tag="input", place=0):
    return lambda controls: TypeString([n for n in controls if n.tag == tag][place].id, text)


def scrolling(direction):
    return lambda controls: ScrollPage(direction)


@pytest.mark.parametrize(
    ("task", "slips"),
    [
        ("click-checkboxes", {0: clicking(1), 3: clicking(0)}),
        ("click-option", {1: clicking(0)}),
        ("click-shades", {1: clicking(0)}),
        ("choose-list", {1: lambda controls: Select(controls[0].id, "Mindy")}),
        ("click-scroll-list", {1: lambda controls: Select(controls[0].id, "Loree")}),
        ("enter-text", {0: lambda controls: Click("ZZ"), 2: typing("other")}),
        ("login-user", {2: typing("abc", place=1)}),  # As long as the right password.
        ("use-autocomplete", {1: typing("Ca")}),
        ("use-spinner", {1: clicking(1)}),
        ("choose-date-medium", {2: clicking(-1)}),
        ("click-menu", {1: lambda controls: Hover(controls[0].id)}),
        ("click-collapsible", {1: clicking(0)}),
        ("search-engine", {0: clicking(1), 3: typing("other")}),
        ("email-inbox", {0: clicking(1)}),
        ("email-inbox-forward-nl", {0: clicking(0), 4: typing("spoiled", "textarea")}),
        ("social-media", {0: clicking(4)}),
        ("social-media-all", {0: clicking(2), 3: clicking(4)}),
        ("social-media-some", {3: scrolling("up")}),
        ("book-flight", {2: typing("Boston"), 13: scrolling("up")}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_recovers_from_mistakes(env, task, slips):
    reward, history = play(env, task, 0, slips)
    assert reward == 1, history


def observed(task, html):
    return {"task": task, "html": html, "history": "None", "position": "0 / 1.0", "url": ""}


INBOX = """< <div[A]| <div| Ann> <span[B]| icon=delete;> <span[C]| icon=star;> >
  <div[D]| <div| Anne> <span[E]| icon=delete;> <span[F]| icon=star;> > >"""


@pytest.mark.parametrize(
    ("task", "element"),
    [
        ("Pass on what Anne wrote to Ann.", "D"),
        ("Anne would like to see the note from Ann.", "A"),
        ("Show Ann whatever is in Anne's letter.", "D"),
        ('Write "Ann is away" back to Anne.', "D"),
        ("Discard whatever came from Ann.", "B"),
        ("Anne's letter deserves a star.", "F"),
    ],
)
def test_reads_requests_that_the_task_never_makes(task, element):
    assert solver_for("email-inbox-nl-turk")(observed(task, INBOX)) == Click(element)


def test_the_thesaurus_reads_plurals():
    assert are_similar("bunnies", "rabbit") and are_similar("TVs", "television")
    assert not are_similar("happy", "unhappy")


def test_gives_up_when_the_page_offers_nothing():
    screen = observed('Click on the "Yes" button.', "<button[A]| No>")
    assert solver_for("click-button")(screen) == Finish()


def test_says_what_it_cannot_play():
    policy = load_policy("solver")
    assert policy.scripted
    with pytest.raises(ConfigError, match="drag-box has no solver"):
        policy.for_episode("drag-box", 0)
    with pytest.raises(ConfigError, match="must be told the task"):
        policy(observed("Buy a lamp.", "< >") | {"url": "https://shop.test/"})
    with pytest.raises(ConfigError, match="no argument"):
        load_policy("solver:fast")
