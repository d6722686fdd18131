"""The five sites: their addresses, their logins, and the changes that no task counts.

The browser uses the server as its proxy, so a site's name is never looked up, and an episode's
URLs do not depend on the port.
"""

from awg_env.browser.session.login import Control, LoginForm
from awg_env.tasks.judge import RowCondition, Rule, allowed
from awg_env.tasks.sandbox.cms.world import EDITOR
from awg_env.tasks.sandbox.helpdesk.world import AGENT
from awg_env.tasks.sandbox.shop.world import CUSTOMER, MANAGER
from awg_env.tasks.sandbox.template import Goal
from awg_env.tasks.sites import Account, Website

EPISODE_HEADER = "X-Sandbox-Episode"
"""Carries the key of the database that a request is for."""
PASSWORD = "sandbox-demo"
"""The password of each of the agent's accounts."""
PACKAGES = {
    "django": "django",
    "oscar": "django-oscar",
    "treebeard": "django-treebeard",
    "machina": "django-machina",
    "mptt": "django-mptt",
    "wagtail": "wagtail",
    "helpdesk": "django-helpdesk",
}
"""The modules that shape the database, each with its distribution's name."""


def _site(name: str, username: str, login: str, check: str, root: str = "") -> Website:
    """Every reset fetches `check`, so it is a cheap page."""
    form = LoginForm(
        path=login,
        username=Control("css", "form:has([type=password]) [name$=username]"),
        password=Control("css", "form:has([name$=username]) [type=password]"),
        submit=Control("css", "form:has([name$=username]) [type=submit]"),
        check_path=check,
    )
    return Website(name, f"http://{name}.test{root}", Account(form, username, PASSWORD))


SITES = {
    site.name: site
    for site in (
        _site("shop", CUSTOMER.email, "/accounts/login/", "/accounts/alerts/"),
        _site("admin", MANAGER.email, "/login/", "/pages/", root="/dashboard"),
        _site("forum", CUSTOMER.username, "/accounts/login/", "/member/subscriptions/"),
        _site("cms", EDITOR.username, "/login/", "/pages/search/results/", root="/admin"),
        _site("helpdesk", AGENT.username, "/accounts/login/", "/saved-searches/"),
    )
}
HOMES = {"shop": "/catalogue/", "helpdesk": "/dashboard/"}
"""Where an episode starts, if not at the site's own address."""

_LOGGED = {"comment": None, "time_spent": None, "user_id": AGENT.id}
_HARMLESS = (
    # The search index and the stored files follow from the rows that refer to them.
    allowed("project_searchdocument"),
    allowed("project_storedfile"),
    # A session may log in again.
    allowed("auth_user", "last_login"),
    # What Oscar records of every visit, search and sale.
    allowed("analytics_productrecord"),
    allowed("analytics_userproductview"),
    allowed("analytics_userrecord"),
    allowed("analytics_usersearch"),
    # A basket is made whenever a page needs one. Its lines and vouchers count.
    allowed("basket_basket"),
    # These follow from changes that count.
    allowed("order_orderstatuschange"),
    allowed("order_ordernote", note_type="System"),
    allowed("catalogue_product", "date_updated", "rating"),
    allowed("partner_stockrecord", "date_updated"),
    allowed("voucher_voucher", "num_basket_additions"),
    # What has been read in the forum.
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
    # Opening Wagtail's editor writes these.
    allowed("wagtailadmin_editingsession"),
    allowed("wagtailcore_pagesubscription"),
    allowed("wagtailusers_userprofile", "dismissibles"),
    # These follow from changes that count. A new draft shows in its page's own row.
    allowed("wagtailcore_revision"),
    allowed("wagtailcore_pagelogentry"),
    allowed("wagtailcore_modellogentry"),
    allowed("wagtailcore_referenceindex"),
    allowed("wagtailcore_page", "numchild"),
    allowed("wagtailredirects_redirect", automatically_created=True),
    # The helpdesk's own log of changes that count.
    allowed("helpdesk_ticket", "modified"),
    allowed("helpdesk_ticketchange"),
    allowed("helpdesk_followup", public=False, **_LOGGED),
)


def rules_of(goal: Goal) -> list[Rule]:
    """A goal's own rules, and the harmless changes."""
    rows = [each for each in goal.conditions if isinstance(each, RowCondition)]
    tickets = [row.which.get("id", row) for row in rows if row.table == "helpdesk_ticket"]
    tickets += (row.values["ticket_id"] for row in rows if "ticket_id" in row.values)
    # A customer reads the public log, so it is harmless only on a ticket that the task is about.
    logs = (allowed("helpdesk_followup", ticket_id=ticket, **_LOGGED) for ticket in tickets)
    return [*goal.rules, *logs, *_HARMLESS]
