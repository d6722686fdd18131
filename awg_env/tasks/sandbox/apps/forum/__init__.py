"""django-machina: the forum of the shop's customers, at forum.test."""

from awg_env.browser.session.login import Control, LoginForm
from awg_env.tasks.judge import allowed
from awg_env.tasks.sandbox.application import Application, Entrance
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER

_FORM = LoginForm(
    path="/accounts/login/",
    username=Control("label", "Username"),
    password=Control("label", "Password"),
    submit=Control("button", "Log in"),
    check_path="/member/subscriptions/",
)

APP = Application(
    __name__,
    entrances=(Entrance("forum", _FORM, CUSTOMER.username),),
    requires={"machina": "django-machina", "mptt": "django-mptt"},
    harmless=(
        # What has been read.
        allowed("forum_tracking_forumreadtrack"),
        allowed("forum_tracking_topicreadtrack"),
        # Counters and pointers that follow from the posts.
        allowed(
            "forum_conversation_topic",
            *("views_count", "posts_count", "last_post_id", "last_post_on", "updated"),
        ),
        allowed(
            "forum_forum",
            *("direct_posts_count", "direct_topics_count", "last_post_id", "last_post_on"),
            "updated",
        ),
        allowed(
            "forum_conversation_post",
            *("_content_rendered", "updated", "updated_by_id", "updates_count"),
        ),
        allowed("forum_member_forumprofile", "posts_count"),
    ),
)
