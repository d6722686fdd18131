"""The conditions that several templates put on the forum."""

import re
from decimal import Decimal

from awg_env.tasks.judge import Condition, RowCondition, added, impossible, saw, where
from awg_env.tasks.sandbox.apps.forum.world import BOARD_IDS, Forum, Topic
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER

POSTS = "forum_conversation_post"
TOPICS = "forum_conversation_topic"


def place_of(topic: Topic) -> str:
    return rf"forum\.test/forum/[\w-]+/topic/[\w-]+-{topic.id}/"


def replied(topic: Topic, message: object) -> RowCondition:
    """An amount may be written with or without its sign, but with no other words."""
    if isinstance(amount := message, Decimal):
        message = where(str(amount), lambda text: _amount(text) == amount)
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
    """The topic's own page has no button to reply with, and the form refuses."""
    return impossible(saw(place_of(topic)), saw(f"{place_of(topic)}post/create/"))


def _amount(text: str) -> Decimal | None:
    match = re.fullmatch(r"£?(\d+(?:\.\d+)?)\.?", text.replace(",", "").strip())
    return Decimal(match[1]) if match else None
