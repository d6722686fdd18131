"""The four applications in one project, with nothing kept outside the episode's database."""

import secrets
import warnings
from collections import defaultdict
from pathlib import Path

import helpdesk
import machina
import oscar
import wagtail
from oscar.defaults import *  # noqa: F403

from awg_env.tasks.sandbox.shop.world import ORDER_PIPELINE
from awg_env.tasks.sandbox.sites import SITES

_MACHINA_APPS = (
    "", "_conversation", "_conversation.forum_attachments", "_conversation.forum_polls", "_feeds",
    "_moderation", "_search", "_tracking", "_member", "_permission",
)  # fmt: skip
# Embeds are left out, since the server would fetch whatever address an editor typed.
_WAGTAIL_APPS = (
    "contrib.forms", "contrib.redirects", "sites", "users", "snippets", "documents", "images",
    "search", "admin",
)  # fmt: skip
INSTALLED_APPS = [
    *(app for app in oscar.INSTALLED_APPS if app != "django.contrib.admin"),
    *("mptt", "machina", *(f"machina.apps.forum{app}" for app in _MACHINA_APPS)),
    *(f"wagtail.{app}" for app in _WAGTAIL_APPS),
    *("wagtail", "modelcluster", "taggit", "django_filters", "awg_env.tasks.sandbox.cms"),
    *("django.contrib.humanize", "helpdesk", __package__),
]
MIDDLEWARE = [
    f"{__package__}.hosts.route_by_host",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware",
    "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
    "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
    f"{__package__}.hosts.follow_redirects",
]
_CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.apps.communication.notifications.context_processors.notifications",
    "oscar.core.context_processors.metadata",
    "machina.core.context_processors.metadata",
    f"{__package__}.hosts.without_shop_search",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [
            *sorted(Path(__file__).parents[1].glob("*/html")),
            machina.MACHINA_MAIN_TEMPLATE_DIR,
        ],
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": _CONTEXT_PROCESSORS},
    }
]
STATIC_DIRS = [
    *(f"{package.__path__[0]}/static" for package in (oscar, machina)),
    machina.MACHINA_MAIN_STATIC_DIR,
    *(
        f"{wagtail.__path__[0]}/{app}/static"
        for app in ("admin", "documents", "images", "snippets")
    ),
    f"{helpdesk.__path__[0]}/static",
]
AUTHENTICATION_BACKENDS = [
    "oscar.apps.customer.auth_backends.EmailBackend",
    "django.contrib.auth.backends.ModelBackend",
]

SECRET_KEY = secrets.token_hex()
ALLOWED_HOSTS = [f"{name}.test" for name in SITES]
ROOT_URLCONF = f"{__package__}.hosts"
SITE_ID = 1
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English")]
TIME_ZONE = "UTC"

DATABASES = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:", "ATOMIC_REQUESTS": True}
}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"


class _NoMigrations(defaultdict[str, None]):
    """Tables are made straight from the models, in a tenth of the time that migrations take."""

    def __contains__(self, app: object) -> bool:
        return True


MIGRATION_MODULES = _NoMigrations(lambda: None)

# A shared cache or folder would carry one episode's changes into another.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}
STORAGES = {
    "default": {"BACKEND": f"{__package__}.models.TableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": f"{__package__}.search.Engine"}}

# A session that lives in its cookie is valid in every fresh database, so one login serves all.
SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
SESSION_COOKIE_AGE = 365 * 24 * 3600
# The passwords are published, so a slow hash would protect nothing.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"

STATIC_URL = "/static/"
MEDIA_URL = "/media/"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["stderr"]},
}

OSCAR_SHOP_NAME = "Larkfield"
OSCAR_SHOP_TAGLINE = "A fictional shop"
OSCAR_THUMBNAILER = f"{__package__}.hosts.Thumbnailer"
OSCAR_DELETE_IMAGE_FILES = False
OSCAR_INITIAL_ORDER_STATUS = "Pending"
OSCAR_ORDER_STATUS_PIPELINE = ORDER_PIPELINE

MACHINA_ATTACHMENT_CACHE_NAME = "default"
# Machina keys that cache by session, and a session in a cookie is long. Nothing is cached.
warnings.filterwarnings("ignore", "Cache key will cause errors")

MACHINA_FORUM_NAME = "Larkfield forum (fictional)"
MACHINA_PROFILE_AVATARS_ENABLED = False
MACHINA_DEFAULT_AUTHENTICATED_USER_FORUM_PERMISSIONS = [
    "can_see_forum",
    "can_read_forum",
    "can_start_new_topics",
    "can_reply_to_topics",
    "can_edit_own_posts",
    "can_delete_own_posts",
    "can_post_without_approval",
    "can_vote_in_polls",
]

# Wagtail and the helpdesk, with nothing that uses the network or runs on a timer.
WAGTAIL_SITE_NAME = "Larkfield journal"
WAGTAILADMIN_BASE_URL = "http://cms.test"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_ENABLE_WHATS_NEW_BANNER = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILADMIN_PERMITTED_LANGUAGES = [("en", "English")]
WAGTAIL_CONTENT_LANGUAGES = [("en-gb", "English")]
WAGTAIL_WORKFLOW_ENABLED = False
WAGTAILADMIN_COMMENTS_ENABLED = False

# What a timer saved would depend on how long the agent took over a step.
WAGTAIL_AUTOSAVE_INTERVAL = 0
WAGTAIL_EDITING_SESSION_PING_INTERVAL = 0

# This backend searches the pages' own tables, so there is no index to build or to copy.
WAGTAILSEARCH_BACKENDS = {
    "default": {"BACKEND": "modelsearch.backends.database.fallback", "AUTO_UPDATE": False}
}
WAGTAILDOCS_SERVE_METHOD = "serve_view"
# The default is the machine's temporary folder, which all episodes would share.
WAGTAIL_REDIRECTS_FILE_STORAGE = "cache"

HELPDESK_USE_CDN = False
HELPDESK_TEAMS_MODE_ENABLED = False
HELPDESK_STAFF_ONLY_TICKET_OWNERS = True
HELPDESK_STAFF_ONLY_TICKET_CC = True
HELPDESK_REDIRECT_TO_LOGIN_BY_DEFAULT = True
HELPDESK_ENABLE_PASSWORD_RESET = False

# By default, environment variables name addresses that every change is posted to.
HELPDESK_GET_FOLLOWUP_WEBHOOK_URLS = HELPDESK_GET_NEW_TICKET_WEBHOOK_URLS = list
# The timeline fetches its fonts from a CDN, and the API shows a whole table in one answer.
HELPDESK_TICKETS_TIMELINE_ENABLED = False
HELPDESK_API_ENABLED = False
# That page is filled from the API.
HELPDESK_SHOW_MY_TICKETS_IN_NAV_FOR_STAFF = False
# Dragging a card would resolve a ticket that its dependencies hold up everywhere else.
HELPDESK_KANBAN_ENABLED = False
