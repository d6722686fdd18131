"""Writes the world's boards and topics into Machina's tables."""

from collections import Counter
from typing import Any

from django.apps import apps
from django.utils.text import slugify
from machina.models.fields import render_func

from awg_env.tasks.sandbox.forum.world import SECTIONS, Topic, forum_in
from awg_env.tasks.sandbox.project.pristine import insert
from awg_env.tasks.sandbox.project.search import index_all
from awg_env.tasks.sandbox.shop.world import CUSTOMER, MANAGER, shop_in
from awg_env.tasks.sandbox.world import World


def seed(world: World) -> None:
    topics = forum_in(world).topics
    model = apps.get_model("forum.Forum")
    boards = {}
    sections = {name: model.objects.create(name=name, type=model.FORUM_CAT) for name in SECTIONS}
    for section, names in SECTIONS.items():
        for name in names:
            parent = sections[section]
            boards[name] = model.objects.create(name=name, type=model.FORUM_POST, parent=parent)
    for topic in topics:
        _seed_topic(topic, boards[topic.board])
        if topic.options:
            _seed_poll(topic)
    for board in boards.values():
        board.refresh_from_db()
        board.update_trackers()
    written = Counter(post.author for topic in topics for post in topic.posts)
    for person in (CUSTOMER, MANAGER, *shop_in(world).people):
        insert("forum_member.ForumProfile", user_id=person.id, posts_count=written[person])
    for board in boards.values():
        _allow_attachments(board)
    index_all("forum_conversation.Post", "poster", "topic__forum")


def _allow_attachments(board: Any) -> None:
    permissions = apps.get_model("forum_permission.ForumPermission").objects
    for permission in permissions.filter(codename__in=["can_attach_file", "can_download_file"]):
        insert(
            "forum_permission.UserForumPermission",
            user_id=CUSTOMER.id,
            forum=board,
            permission=permission,
        )


def _seed_topic(topic: Topic, board: Any) -> None:
    model = apps.get_model("forum_conversation.Topic")
    insert(
        "forum_conversation.Topic",
        topic.posts[0].written,
        id=topic.id,
        forum=board,
        poster_id=topic.author.id,
        subject=topic.subject,
        slug=slugify(topic.subject),
        type=model.TOPIC_POST,
        status=model.TOPIC_LOCKED if topic.locked else model.TOPIC_UNLOCKED,
        posts_count=len(topic.posts),
        views_count=7 * len(topic.posts) + topic.id % 11,
        last_post_on=topic.posts[-1].written,
    )
    posts = [
        insert(
            "forum_conversation.Post",
            post.written,
            topic_id=topic.id,
            poster_id=post.author.id,
            subject=f"Re: {topic.subject}" if position else topic.subject,
            content=post.text,
            _content_rendered=render_func(post.text),
        )
        for position, post in enumerate(topic.posts)
    ]
    model.objects.filter(id=topic.id).update(first_post=posts[0], last_post=posts[-1])


def _seed_poll(topic: Topic) -> None:
    poll = insert("forum_polls.TopicPoll", topic_id=topic.id, question=topic.subject)
    options = [insert("forum_polls.TopicPollOption", poll=poll, text=x) for x in topic.options]
    for voter, choice in topic.votes:
        insert("forum_polls.TopicPollVote", voter_id=voter.id, poll_option=options[choice])
