"""Gives each application its own host, and keeps them out of each other's pages."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from django.apps import apps
from django.conf import settings
from django.contrib.auth.views import LoginView
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseNotFound
from django.urls import include, path
from django.utils.cache import patch_vary_headers
from django.views.generic import RedirectView
from oscar.core.thumbnails import AbstractThumbnailer
from wagtail.contrib.redirects.middleware import RedirectMiddleware

from awg_env.tasks.sandbox.sites import EPISODE_HEADER
from awg_env.tasks.sandbox.words import COLOURS

View = Callable[[HttpRequest], HttpResponse]

# The forum's editor would fetch an icon font from a CDN; the forum's own copy serves as well.
_CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"

urlpatterns = [path("", include(apps.get_app_config("oscar").urls[0]))]
"""The storefront and the dashboard. Two hosts serve them, so that each keeps its own login."""


@cache
def _urls_of(host: str) -> object:
    if host == "forum.test":
        # Machina leaves logging in to its host project.
        return path("accounts/login/", LoginView.as_view()), path("", include("machina.urls"))
    if host == "cms.test":
        one_file = RedirectView.as_view(pattern_name="wagtaildocs:add")
        return (
            # This form uploads by script, and on a busy machine can be observed before the reply.
            path("admin/documents/multiple/add/", one_file),
            path("admin/", include("wagtail.admin.urls")),
            path("documents/", include("wagtail.documents.urls")),
            path("", include("wagtail.urls")),
        )
    if host == "helpdesk.test":
        # The helpdesk takes its address from the project's one Site, which is the shop.
        vars(import_module("helpdesk.models"))["build_base_url"] = lambda: f"http://{host}"
        # A ticket links to its submitter in Django's admin, which is not installed.
        customer = RedirectView.as_view(url="http://admin.test/dashboard/users/%(object_id)s/")
        admin = [path("<int:object_id>/", customer, name="auth_user_change")]
        return (
            # The helpdesk's /login/ leads to the project's LOGIN_URL.
            path("accounts/login/", import_module("helpdesk.views.auth").default_login_view),
            # This page is nothing but links to Django's admin.
            path("system_settings/", RedirectView.as_view(url="/dashboard/")),
            path("customers/", include((admin, "admin"))),
            path("", include("helpdesk.urls")),
        )
    return __name__


def route_by_host(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        request.urlconf = _urls_of(request.get_host())
        if request.path.startswith(settings.MEDIA_URL):
            response = _serve_file(request.path)
        else:
            response = get_response(request)
        response["Content-Security-Policy"] = _CONTENT_POLICY
        # The browser's cache outlives an episode, and would keep a redirect to a renamed product.
        patch_vary_headers(response, [EPISODE_HEADER])
        return response

    return middleware


def _serve_file(path: str) -> HttpResponse:
    try:
        return FileResponse(default_storage.open(path.removeprefix(settings.MEDIA_URL)))
    except FileNotFoundError:
        return HttpResponseNotFound()


def follow_redirects(get_response: View) -> View:
    """Wagtail's redirects, for its own host alone."""
    redirecting = RedirectMiddleware(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        return (redirecting if request.get_host() == "cms.test" else get_response)(request)

    return middleware


def without_shop_search(request: HttpRequest) -> dict[str, None]:
    """Oscar gives every template a `search_form`, which Wagtail's lists would show as theirs."""
    return {"search_form": None} if request.get_host() == "cms.test" else {}


class Thumbnailer(AbstractThumbnailer):
    """A tile in the product's colour, inlined so that it costs no request."""

    def generate_thumbnail(self, source: Any, **options: Any) -> SimpleNamespace:
        name = PurePath(source.name).stem
        colour = name if name in COLOURS else "LightGrey"
        side = min(int(length) for length in options["size"].split("x") if length)
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}">'
            f'<rect width="100%" height="100%" rx="8%" fill="{colour}"/></svg>'
        )
        return SimpleNamespace(url=f"data:image/svg+xml,{quote(svg)}")

    def delete_thumbnails(self, source: Any) -> None:
        """Nothing is stored."""
