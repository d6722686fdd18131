"""The project's additions to the editor. Wagtail finds this module by its name."""

from django.utils.safestring import SafeString
from wagtail import hooks
from wagtail.admin.viewsets.pages import PageListingViewSet
from wagtail.snippets.models import register_snippet
from wagtail.snippets.views.snippets import SnippetViewSet

from awg_env.tasks.sandbox.cms.models import ArticlePage, Author, EventPage

_COLUMNS = {column.name: column for column in PageListingViewSet.columns}
_FIRST = (_COLUMNS["bulk_actions"], _COLUMNS["title"])


class _Articles(PageListingViewSet):
    model = ArticlePage
    icon = "doc-full"
    menu_label = "Articles"
    menu_order = 110
    add_to_admin_menu = True
    list_display = (*_FIRST, _COLUMNS["parent"], "author", "day", _COLUMNS["status"])
    list_filter = ("author", "live")


class _Events(PageListingViewSet):
    model = EventPage
    icon = "date"
    menu_label = "Events"
    menu_order = 120
    add_to_admin_menu = True
    list_display = (*_FIRST, "town", "day", "places", "fee", _COLUMNS["status"])
    list_filter = ("town",)


@register_snippet
class _Authors(SnippetViewSet):
    model = Author
    icon = "user"
    menu_order = 130
    add_to_admin_menu = True
    list_display = ("name", "email")


@hooks.register("register_admin_viewset")
def _listings() -> list[PageListingViewSet]:
    return [_Articles("articles"), _Events("events")]


@hooks.register("insert_global_admin_js")
def _without_unsaved_warning() -> SafeString:
    # It notices only edits made two seconds or more after a page loads, and then by polling. So
    # its banner and its dialog would depend on how fast the agent is.
    return SafeString('<script>wagtail.app.unload("w-unsaved")</script>')


@hooks.register("insert_global_admin_js")
def _with_plain_download_links() -> SafeString:
    # Chromium fetches a link with this attribute without the episode's header. The response is
    # an attachment anyway.
    strip = 'event.target.closest("a[download]")?.removeAttribute("download")'
    return SafeString(f'<script>addEventListener("click", (event) => {strip}, true)</script>')
