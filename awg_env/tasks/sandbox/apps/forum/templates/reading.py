"""A member's tasks that need a whole topic, or several, to be read."""

from random import Random

from awg_env.tasks.judge import allowed, answer, changed
from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.apps.forum.templates import checks
from awg_env.tasks.sandbox.apps.forum.world import forum_in
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER, shop_in
from awg_env.tasks.sandbox.template import Goal, draw_until, template
from awg_env.tasks.sandbox.world import World


@template(
    "lookup",
    "train",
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


@template(
    "lookup",
    "test",
    'How many replies have the topics "{first}", "{second}" and "{third}" had in all?',
    'Add up the replies to "{first}", "{second}" and "{third}". Opening posts are not replies.',
    "话题“{first}”、“{second}”和“{third}”一共有多少条回复？",
    "把“{first}”、“{second}”和“{third}”的回复数加起来，首帖不算回复。",
)
def forum_count_replies(world: World, rng: Random) -> Goal:
    first, second, third = three = rng.sample(forum_in(world).open_topics(), 3)
    replies = sum(len(topic.posts) - 1 for topic in three)
    return Goal(answer(replies), first=first, second=second, third=third)


@template(
    "change",
    "train",
    'In the poll "{topic}", vote for the option that has the {extreme} votes so far.',
    'Look at the results of the poll "{topic}", then give my vote to the option with the '
    "{extreme} votes.",
    "在投票“{topic}”中，投给目前得票{extreme}的选项。",
    "先看看投票“{topic}”的结果，再把我的票投给得票{extreme}的选项。",
    terms={"most": "最多", "fewest": "最少"},
)
def forum_vote_by_results(world: World, rng: Random) -> Goal:
    forum = forum_in(world)
    extreme = rng.choice(("most", "fewest"))
    topic = draw_until(
        lambda: rng.choice(forum.open_topics("poll")), lambda t: t.option_with(extreme)
    )
    return Goal(
        checks.voted(forum, topic, topic.option_with(extreme)), topic=topic, extreme=extreme
    )


@template(
    "change",
    "test",
    'Edit my post in "{topic}": keep its text, and add "{sentence}" at the end.',
    'I forgot something in my post in the topic "{topic}". Append "{sentence}" to what it says '
    "now.",
    "编辑我在“{topic}”里的帖子：保留原文，并在末尾加上“{sentence}”",
    "我在话题“{topic}”的帖子漏了一句话，请在现有内容后面补上“{sentence}”",
)
def forum_extend_post(world: World, rng: Random) -> Goal:
    forum, sentence = forum_in(world), rng.choice(words.REPLIES)
    topic = rng.choice([topic for topic in forum.open_topics() if topic.author == CUSTOMER])
    text = f"{topic.posts[0].text} {sentence}"
    edited = changed(checks.POSTS, forum.post_id(topic), content=text)
    return Goal(edited, allowed(checks.POSTS, "update_reason"), topic=topic, sentence=sentence)


@template(
    "change",
    "train",
    'Of "{first}", "{second}" and "{third}", subscribe me to the topic with the most posts, and '
    'reply there with "{message}"',
    'Which of the topics "{first}", "{second}" and "{third}" is the longest? Post "{message}" in '
    "that one, and subscribe to it.",
    "在“{first}”、“{second}”和“{third}”之中，订阅帖子最多的那个话题，并在其中回复“{message}”",
    "话题“{first}”、“{second}”和“{third}”哪个帖子数最多？请在那里回帖“{message}”并订阅它。",
)
def forum_join_busiest(world: World, rng: Random) -> Goal:
    first, second, third = three = draw_until(
        lambda: rng.sample(forum_in(world).open_topics(), 3),
        lambda topics: len({len(topic.posts) for topic in topics}) == 3,
    )
    busiest, message = max(three, key=lambda topic: len(topic.posts)), rng.choice(words.REPLIES)
    done = checks.subscribed(busiest), checks.replied(busiest, message)
    return Goal(*done, first=first, second=second, third=third, message=message)
