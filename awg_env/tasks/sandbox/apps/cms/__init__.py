"""Wagtail: the shop's journal at cms.test, and its editor below /admin."""

from awg_env.browser.session.login import Control, LoginForm
from awg_env.tasks.judge import allowed
from awg_env.tasks.sandbox.addresses import host_of
from awg_env.tasks.sandbox.application import Application, Entrance
from awg_env.tasks.sandbox.apps.cms.world import EDITOR

HOST = host_of("cms")

_FORM = LoginForm(
    path="/login/",
    username=Control("css", "#id_username"),
    password=Control("css", "#id_password"),
    submit=Control("button", "Sign in"),
    check_path="/pages/search/results/",
)

APP = Application(
    __name__,
    entrances=(Entrance("cms", _FORM, EDITOR.username, root="/admin"),),
    requires={"wagtail": "wagtail"},
    harmless=(
        # Opening the editor writes these.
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
    ),
    background=("/editing-sessions/", "/dismissibles/"),
)
