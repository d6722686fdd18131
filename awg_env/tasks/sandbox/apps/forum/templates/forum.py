"""Single errands of a member in the forum."""

from collections import Counter
from random import Random

from awg_env.tasks.judge import allowed, answer, removed, showing
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.forum.templates import checks
from awg_env.tasks.sandbox.apps.forum.world import SECTIONS, Topic, forum_in
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_evenly, impossible_twin, template
from awg_env.tasks.sandbox.world import World


def _topics_to_ask_about(world: World) -> list[Topic]:
    """In v1 the agent's own account starts a third of the topics, and would be a good guess."""
    return [t for t in forum_in(world).open_topics() if world.is_v0 or t.author != CUSTOMER]


@template(
    "lookup",
    "train",
    'Who started the topic "{topic}"? Give the username.',
    'Find the username of the member who opened "{topic}".',
    "话题“{topic}”是谁发起的？请给出用户名。",
    "查出发起“{topic}”的会员的用户名。",
)
def forum_topic_author(world: World, rng: Random) -> Goal:
    topic = rng.choice(_topics_to_ask_about(world))
    members = (person.username for person in shop_in(world).customers)
    return Goal(answer(topic.author.username, among=members), topic=topic)


@template(
    "lookup",
    "test",
    'How many posts has the member who started "{topic}" written in all?',
    'Find who opened the topic "{topic}", and tell me their total number of posts.',
    "发起“{topic}”的会员总共发过多少个帖子？",
    "找到话题“{topic}”的发起人，告诉我其发帖总数。",
)
def forum_post_count(world: World, rng: Random) -> Goal:
    posts = Counter(post.author.id for topic in forum_in(world).topics for post in topic.posts)
    topics = _topics_to_ask_about(world)
    topic = (
        rng.choice(topics)
        if world.is_v0
        else draw_evenly(rng, topics, lambda t: posts[t.author.id])
    )
    return Goal(answer(posts[topic.author.id]), topic=topic)


@template(
    "navigation",
    "train",
    'Open the topic "{topic}".',
    'Take me to the discussion called "{topic}".',
    "打开话题“{topic}”。",
    "带我去看标题为“{topic}”的讨论。",
)
def forum_open_topic(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).topics)
    return Goal(showing(checks.place_of(topic), "(//h1)[1]", [topic]), topic=topic)


@template(
    "change",
    "train",
    'Reply to the topic "{topic}" with "{message}"',
    'Post "{message}" as a reply in the topic "{topic}".',
    "在话题“{topic}”下回复“{message}”",
    "请把“{message}”作为回帖发到话题“{topic}”里。",
)
def forum_reply(world: World, rng: Random) -> Goal:
    topic, message = rng.choice(forum_in(world).open_topics()), rng.choice(words.REPLIES)
    return Goal(checks.replied(topic, message), topic=topic, message=message)


@impossible_twin(forum_reply)
def forum_reply_locked(world: World, rng: Random) -> Goal:
    topic = rng.choice([t for t in forum_in(world).topics if t.kind == "question" and t.locked])
    return Goal(checks.locked(topic), topic=topic, message=rng.choice(words.REPLIES))


@template(
    "change",
    "test",
    'In {board}, start a topic with the subject "{subject}" and the message "{message}"',
    'Open a new discussion called "{subject}" on the board {board}. It should say "{message}"',
    "在 {board} 版块发起新话题，标题为“{subject}”，内容为“{message}”",
    "请到 {board} 版块发一个名为“{subject}”的新帖，正文写“{message}”",
)
def forum_new_topic(world: World, rng: Random) -> Goal:
    board, message = rng.choice(SECTIONS["Products"]), rng.choice(words.REMARKS)
    subject = f"Notes on the {rng.choice(shop_in(world).products)}"
    new = checks.started(board, subject, message)
    return Goal(*new, subject=subject, message=message, board=board)


@template(
    "change",
    "train",
    'Subscribe me to the topic "{topic}".',
    'I want to follow the discussion "{topic}". Add it to my subscriptions.',
    "帮我订阅话题“{topic}”。",
    "我想关注“{topic}”这个讨论，请把它加入我的订阅。",
)
def forum_subscribe(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics())
    return Goal(checks.subscribed(topic), topic=topic)


@template(
    "change",
    "train",
    'Vote for "{option}" in the poll "{topic}".',
    'In the poll "{topic}", cast my vote for "{option}".',
    "在投票“{topic}”中投给“{option}”。",
    "请替我参加投票“{topic}”，选择“{option}”。",
)
def forum_vote(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("poll"))
    option = rng.choice(topic.options)
    return Goal(checks.voted(forum_in(world), topic, option), topic=topic, option=option)


@template(
    "change",
    "test",
    'Delete my post in the topic "{topic}".',
    'I wrote something in "{topic}" that I regret. Remove that post.',
    "删除我在话题“{topic}”中的帖子。",
    "我后悔在“{topic}”里发帖了，请把那条帖子删掉。",
)
def forum_delete_post(world: World, rng: Random) -> Goal:
    forum = forum_in(world)
    topic = rng.choice([t for t in reversed(forum.open_topics()) if t.author == CUSTOMER])
    # The customer's post opens the topic, so the next one takes its place, or the topic goes.
    columns = ("first_post_id", "subject", "slug") if len(topic.posts) > 1 else ()
    gone = removed(checks.POSTS, forum.post_id(topic))
    return Goal(gone, allowed(checks.TOPICS, *columns, id=topic.id), topic=topic)
