"""The conditions and steps on the forum's topics, and a member's tasks there."""

from collections import Counter
from decimal import Decimal
from random import Random

from awg_env.observation.view import PageView
from awg_env.page import Node
from awg_env.tasks.judge import Condition, answer, impossible, saw, saw_row, showing, where
from awg_env.tasks.judge.rows import RowCondition, added, allowed, changed, equals, figure, removed
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.forum.world import BOARD_IDS, SECTIONS, Forum, Topic, forum_in
from awg_env.tasks.sandbox.shop.world import CUSTOMER, shop_in
from awg_env.tasks.sandbox.template import (
    Goal,
    draw_evenly,
    draw_until,
    impossible_twin,
    numbered,
    test,
    train,
)
from awg_env.tasks.sandbox.world import World
from awg_env.tasks.script import Script, control

POSTS = "forum_conversation_post"
TOPICS = "forum_conversation_topic"


def place_of(topic: Topic) -> str:
    return rf"forum\.test/forum/[\w-]+/topic/[\w-]+-{topic.id}/"


def replied(topic: Topic, message: object) -> RowCondition:
    """An amount may have its unit, but no other words."""
    message = figure(message, "pounds") if isinstance(message, Decimal) else message
    return added(POSTS, topic_id=topic.id, poster_id=CUSTOMER.id, content=message)


def started(board: str, subject: str, message: object) -> tuple[RowCondition, RowCondition]:
    topic = added(TOPICS, forum_id=BOARD_IDS[board], poster_id=CUSTOMER.id, subject=subject)
    return topic, added(POSTS, topic_id=topic, content=message)


def subscribed(topic: Topic) -> Condition:
    return added(f"{TOPICS}_subscribers", topic_id=topic.id, user_id=CUSTOMER.id)


def voted(forum: Forum, topic: Topic, option: str) -> Condition:
    option_id = forum.option_id(topic, option)
    return added("forum_polls_topicpollvote", poll_option_id=option_id, voter_id=CUSTOMER.id)


def locked(topic: Topic) -> Condition:
    """Its own page has no button to reply with, the form refuses, and lists mark it."""
    in_a_list = saw_row("forum.test/.*", topic.subject, "This topic is locked")
    return impossible(saw(f"{place_of(topic)}(post/create/)?"), in_a_list)


def search(s: Script, words: str) -> None:
    s.type("Search", words, enter=True, up=True)


def open_topic(s: Script, topic: str) -> None:
    search(s, topic)
    s.click(topic)


def _editor(view: PageView) -> list[Node]:
    """The box after the toolbar."""
    return [node for node in view.controls if any(part.tag == "pre" for part in node.walk())]


def write(s: Script, message: str) -> None:
    s.type(control(within=_editor), message)


def reply(s: Script, message: str) -> None:
    """On a topic's page."""
    s.give_up_if(lambda view: view.at_top and not view.named("Post reply"))
    s.click("Post reply", up=True)
    write(s, message)
    s.click("Submit")


def reply_to(s: Script, topic: str, message: str) -> None:
    open_topic(s, topic)
    reply(s, message)


def start_topic(s: Script, board: str, subject: str, message: str) -> None:
    """On the forum's index. The topic is left to be submitted."""
    s.click(board)
    s.click("New topic")
    s.type("Subject", subject)
    write(s, message)


def subscribe(s: Script) -> None:
    s.click("Subscribe", up=True)
    s.click("Yes, I'm sure")


def count_posts(s: Script, topic: str) -> int:
    """A search for a topic's subject finds each of its posts."""
    search(s, topic)
    return int(s.read(f"posts in {topic}", r"has returned (\d+) result"))


def _shares(view: PageView) -> list[str]:
    bars = [node for node in view.nodes if node.attrs.get("role") == "progressbar"]
    return [f"{bar.attrs['value']} {view.around(bar)[1].children[0]}" for bar in bars]


def option_with(s: Script, topic: str, extreme: str) -> str:
    open_topic(s, topic)
    s.click("View results")
    shares = (each.split(" ", 1) for each in s.collect("shares", _shares, until="Total votes"))
    return (max if extreme == "most" else min)(shares, key=lambda share: float(share[0]))[1]


def poll_with(forum: Forum, rng: Random, extreme: str) -> tuple[Topic, str]:
    """A poll, and its one option with the "most" or the "fewest" votes."""
    topic = draw_until(rng, forum.open_topics("poll"), lambda poll: poll.option_with(extreme))
    return topic, topic.option_with(extreme)


def _topics_to_ask_about(world: World) -> list[Topic]:
    """The agent's own account starts a third of the topics, and would be a good guess."""
    return [t for t in forum_in(world).open_topics() if t.author != CUSTOMER]


@train.lookup(
    'Who started the topic "{topic}"? Give the username.',
    'Find the username of the member who opened "{topic}".',
    "话题“{topic}”是谁发起的？请给出用户名。",
    "查出发起“{topic}”的会员的用户名。",
)
def forum_topic_author(world: World, rng: Random) -> Goal:
    topic = rng.choice(_topics_to_ask_about(world))
    members = (person.username for person in shop_in(world).customers)
    return Goal(answer(topic.author.username, among=members), topic=topic)


@forum_topic_author.solved_by
def _(s: Script, topic: str) -> str:
    open_topic(s, topic)
    return s.read("author", r"By: (\w+)")


@test.lookup(
    'How many posts has the member who started "{topic}" written in all?',
    'Find who opened the topic "{topic}", and tell me their total number of posts.',
    "发起“{topic}”的会员总共发过多少个帖子？",
    "找到话题“{topic}”的发起人，告诉我其发帖总数。",
)
def forum_post_count(world: World, rng: Random) -> Goal:
    posts = Counter(post.author.id for topic in forum_in(world).topics for post in topic.posts)
    topic = draw_evenly(rng, _topics_to_ask_about(world), lambda t: posts[t.author.id])
    return Goal(answer(posts[topic.author.id], unit="posts?|[个条篇]帖?"), topic=topic)


@forum_post_count.solved_by
def _(s: Script, topic: str) -> str:
    open_topic(s, topic)
    return s.read("posts", r"Posts: (\d+)")


@train.navigation(
    'Open the topic "{topic}".',
    'Take me to the discussion called "{topic}".',
    "打开话题“{topic}”。",
    "带我去看标题为“{topic}”的讨论。",
)
def forum_open_topic(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).topics)
    return Goal(showing(place_of(topic), "(//h1)[1]", [topic]), topic=topic)


forum_open_topic.solved_by(open_topic)


@train.change(
    'Reply to the topic "{topic}" with "{message}"',
    'Post "{message}" as a reply in the topic "{topic}".',
    "在话题“{topic}”下回复“{message}”",
    "请把“{message}”作为回帖发到话题“{topic}”里。",
)
def forum_reply(world: World, rng: Random) -> Goal:
    topic, message = rng.choice(forum_in(world).open_topics()), rng.choice(words.REPLIES)
    return Goal(replied(topic, message), topic=topic, message=message)


forum_reply.solved_by(reply_to)


@impossible_twin(forum_reply)
def forum_reply_locked(world: World, rng: Random) -> Goal:
    topic = rng.choice([t for t in forum_in(world).topics if t.kind == "question" and t.locked])
    return Goal(locked(topic), topic=topic, message=rng.choice(words.REPLIES))


@test.change(
    'In {board}, start a topic with the subject "{subject}" and the message "{message}"',
    'Open a new discussion called "{subject}" on the board {board}. It should say "{message}"',
    "在 {board} 版块发起新话题，标题为“{subject}”，内容为“{message}”",
    "请到 {board} 版块发一个名为“{subject}”的新帖，正文写“{message}”",
)
def forum_new_topic(world: World, rng: Random) -> Goal:
    board, message = rng.choice(SECTIONS["Products"]), rng.choice(words.REMARKS)
    subject = f"Notes on the {rng.choice(shop_in(world).products)}"
    return Goal(*started(board, subject, message), subject=subject, message=message, board=board)


@forum_new_topic.solved_by
def _(s: Script, board: str, subject: str, message: str) -> None:
    start_topic(s, board, subject, message)
    s.click("Submit")


@train.change(
    'Subscribe me to the topic "{topic}".',
    'I want to follow the discussion "{topic}". Add it to my subscriptions.',
    "帮我订阅话题“{topic}”。",
    "我想关注“{topic}”这个讨论，请把它加入我的订阅。",
)
def forum_subscribe(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics())
    return Goal(subscribed(topic), topic=topic)


@forum_subscribe.solved_by
def _(s: Script, topic: str) -> None:
    open_topic(s, topic)
    subscribe(s)


@train.change(
    'Vote for "{option}" in the poll "{topic}".',
    'In the poll "{topic}", cast my vote for "{option}".',
    "在投票“{topic}”中投给“{option}”。",
    "请替我参加投票“{topic}”，选择“{option}”。",
)
def forum_vote(world: World, rng: Random) -> Goal:
    topic = rng.choice(forum_in(world).open_topics("poll"))
    option = rng.choice(topic.options)
    return Goal(voted(forum_in(world), topic, option), topic=topic, option=option)


@forum_vote.solved_by
def _(s: Script, topic: str, option: str) -> None:
    open_topic(s, topic)
    s.click(option)
    s.click("Submit")


@test.change(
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
    gone = removed(POSTS, forum.post_id(topic))
    return Goal(gone, allowed(TOPICS, *columns, id=topic.id), topic=topic)


@forum_delete_post.solved_by
def _(s: Script, topic: str) -> None:
    open_topic(s, topic)
    s.click("Delete")
    s.click("Yes, I'm sure")


@train.lookup(
    'Who has posted in "{first}" or in "{second}"? Give all the usernames.',
    'List the usernames of everyone who wrote in either of the topics "{first}" and "{second}".',
    "哪些人在“{first}”或“{second}”里发过帖？请给出全部用户名。",
    "列出在话题“{first}”和“{second}”任意一个中发言过的所有用户名。",
)
def forum_participants(world: World, rng: Random) -> Goal:
    topics = [topic for topic in forum_in(world).open_topics() if 2 < len(topic.posts) < 8]
    first, second = rng.sample(topics, 2)
    names = {post.author.username for post in (*first.posts, *second.posts)}
    members = (person.username for person in shop_in(world).customers)
    return Goal(answer(names, among=members), first=first, second=second)


@forum_participants.solved_by
def _(s: Script, **topics: str) -> list[str]:
    names = []
    for topic in topics.values():
        open_topic(s, topic)
        names += s.collect(f"posters in {topic}", r"By: (\w+)")
    return sorted(set(names))


@test.lookup(
    'How many replies have the topics "{first}", "{second}" and "{third}" had in all?',
    'Add up the replies to "{first}", "{second}" and "{third}". Opening posts are not replies.',
    "话题“{first}”、“{second}”和“{third}”一共有多少条回复？",
    "把“{first}”、“{second}”和“{third}”的回复数加起来，首帖不算回复。",
)
def forum_count_replies(world: World, rng: Random) -> Goal:
    three = rng.sample(forum_in(world).open_topics(), 3)
    replies = sum(len(topic.posts) - 1 for topic in three)
    return Goal(answer(replies, unit="replies|reply|[个条]回"), **numbered(three))


@forum_count_replies.solved_by
def _(s: Script, **topics: str) -> int:
    return sum(count_posts(s, topic) - 1 for topic in topics.values())


@train.change(
    'In the poll "{topic}", vote for the option that has the {extreme} votes so far.',
    'Look at the results of the poll "{topic}", then give my vote to the option with the '
    "{extreme} votes.",
    "在投票“{topic}”中，投给目前得票{extreme}的选项。",
    "先看看投票“{topic}”的结果，再把我的票投给得票{extreme}的选项。",
    terms={"most": "最多", "fewest": "最少"},
)
def forum_vote_by_results(world: World, rng: Random) -> Goal:
    extreme = rng.choice(("most", "fewest"))
    topic, option = poll_with(forum_in(world), rng, extreme)
    return Goal(voted(forum_in(world), topic, option), topic=topic, extreme=extreme)


@forum_vote_by_results.solved_by
def _(s: Script, topic: str, extreme: str) -> None:
    option = option_with(s, topic, extreme)
    s.back()
    s.click(option)
    s.click("Submit")


@test.change(
    'Edit my post in "{topic}": keep its text, and add "{sentence}" at the end.',
    'I forgot something in my post in the topic "{topic}". Append "{sentence}" to what it says '
    "now.",
    "编辑我在“{topic}”里的帖子：保留原文，并在末尾加上“{sentence}”",
    "我在话题“{topic}”的帖子漏了一句话，请在现有内容后面补上“{sentence}”",
)
def forum_extend_post(world: World, rng: Random) -> Goal:
    forum, sentence = forum_in(world), rng.choice(words.REPLIES)
    topic = rng.choice([topic for topic in forum.open_topics() if topic.author == CUSTOMER])
    old, post = topic.posts[0].text, forum.post_id(topic)
    # Whether a space comes between the two is left open.
    text = where(
        f"{old} {sentence}", lambda new: new.startswith(old) and equals(new[len(old) :], sentence)
    )
    edited = changed(POSTS, post, content=text), allowed(POSTS, "update_reason", id=post)
    return Goal(*edited, topic=topic, sentence=sentence)


@forum_extend_post.solved_by
def _(s: Script, topic: str, sentence: str) -> None:
    open_topic(s, topic)
    text = s.read("text", r"(?:[ap]\.m\.|noon|midnight) (.+? What do other owners think\?)")
    s.click("Edit")
    write(s, f"{text} {sentence}")
    s.click("Submit")


@train.change(
    'Of "{first}", "{second}" and "{third}", subscribe me to the topic with the most posts, and '
    'reply there with "{message}"',
    'Which of the topics "{first}", "{second}" and "{third}" is the longest? Post "{message}" in '
    "that one, and subscribe to it.",
    "在“{first}”、“{second}”和“{third}”之中，订阅帖子最多的那个话题，并在其中回复“{message}”",
    "话题“{first}”、“{second}”和“{third}”哪个帖子数最多？请在那里回帖“{message}”并订阅它。",
)
def forum_join_busiest(world: World, rng: Random) -> Goal:
    topics = forum_in(world).open_topics()
    samples = iter(lambda: rng.sample(topics, 3), None)
    three = next(some for some in samples if len({len(topic.posts) for topic in some}) == 3)
    busiest, message = max(three, key=lambda topic: len(topic.posts)), rng.choice(words.REPLIES)
    return Goal(subscribed(busiest), replied(busiest, message), **numbered(three), message=message)


@forum_join_busiest.solved_by
def _(s: Script, message: str, **topics: str) -> None:
    posts = {topic: count_posts(s, topic) for topic in topics.values()}
    open_topic(s, max(posts, key=posts.__getitem__))
    subscribe(s)
    reply(s, message)
