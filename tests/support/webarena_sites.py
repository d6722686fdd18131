"""Loopback stand-ins for WebArena's sites. They route as the real ones do, and share no code.

A comment beside each route says where it comes from:

- "trace": tests/assets/network.har in ServiceNow/webarena-verified, recorded on the real site.
- "harness": browser_env/auto_login.py and evaluation_harness/helper_functions.py in
  web-arena-x/webarena, which run against the real sites.
- A file's name: the source of Magento 2, Postmill, GitLab or the reset service.

The markup is cut down to what logins and checks read. Any other path gets a placeholder page.
"""

import json
import secrets
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from html import escape
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, urlsplit

from support.web import Reply, Servers


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: str

    @property
    def form(self):
        return dict(parse_qsl(self.body))

    def cookie(self, name):
        found = SimpleCookie(self.headers.get("Cookie", "")).get(name)
        return found and found.value

    def redirect(self, path, status=302, cookies=()):
        """To an absolute address, as in the trace."""
        # A mapping holds a header twice only under two spellings.
        headers = dict(zip(("Set-Cookie", "set-cookie"), cookies, strict=False))
        return Reply("", status, headers | {"Location": f"http://{self.headers['Host']}{path}"})


def page(body, status=200):
    return Reply(f"<!doctype html><title>Stand-in</title>{body}", status)


def as_json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


class Server:
    """Answers with `respond`, unless `pages` overrides the path. Keeps every request."""

    prefix = ""

    def __init__(self):
        self.requests = []
        self.pages = {}
        self.restore()

    def restore(self):
        pass

    def respond(self, request):
        return page(f"<h1>{escape(request.path)}</h1><input aria-label=Search><button>Go</button>")

    def get(self, path, default):
        """As the table of routes, send every path to one handler."""
        return self._handle

    def _handle(self, raw):
        url = urlsplit(raw.path)
        query = dict(parse_qsl(url.query))
        request = Request(raw.command, url.path, query, raw.headers, raw.body.decode())
        self.requests.append(request)
        return self.pages.get(url.path) or self.respond(request)

    def __enter__(self):
        self._servers = Servers()
        self.url = self._servers.start(self) + self.prefix
        return self

    def __exit__(self, *error):
        self._servers.__exit__(*error)


class LoginSite(Server):
    """Keeps sessions. Its placeholder pages say whether the visitor has one."""

    cookie = ""
    fields = account = ("", "")

    def __init__(self):
        self.logins = 0
        super().__init__()

    def restore(self):
        self.sessions, self.guests = set(), set()

    def knows(self, request):
        return request.cookie(self.cookie) in self.sessions

    def log_in(self, request):
        """The cookie of a new session, or None if the form holds another account."""
        if tuple(request.form.get(name) for name in self.fields) != self.account:
            return None
        self.logins += 1
        self.sessions.add(token := secrets.token_hex())
        return f"{self.cookie}={token}; Path={self.prefix or '/'}; HttpOnly; SameSite=Lax"

    def placeholder(self, request, body=""):
        state = "Sign out" if self.knows(request) else "Not signed in"
        reply = page(f"<p>{state}</p><h1>{escape(request.path)}</h1>{body}")
        # PHP's session.use_strict_mode: an id that the site never gave out is replaced.
        if (
            self.cookie == "PHPSESSID"
            and request.cookie(self.cookie) not in self.sessions | self.guests
        ):
            self.guests.add(token := secrets.token_hex())
            return Reply(reply.body, 200, {"Set-Cookie": f"PHPSESSID={token}; Path=/; HttpOnly"})
        return reply


class Shopping(LoginSite):
    """Magento's storefront. Products and the front page are open to visitors."""

    cookie = "PHPSESSID"  # PHP's default name, which Postmill also keeps.
    account = ("emma.lopez@gmail.com", "Password.123")
    # Customer/view/frontend/templates/form/login.phtml; the labels are the harness's. The other
    # controls are decoys, which a loose match of those labels would hit.
    fields = ("login[username]", "login[password]")
    form = """<label>Newsletter Email <input name=email></label>
        <div hidden><label>Password <input type=password></label><button>Sign In</button></div>
        <form method=post action=/customer/account/loginPost/>
        <label>Email <input name="login[username]"></label>
        <label>Show Password <input type=checkbox></label>
        <label>Password <input name="login[password]" type=password></label>
        <button>Sign In</button></form>"""

    def restore(self):
        super().restore()
        self.orders = {189: "B000OLD"}
        self.reviews = {}

    def respond(self, request):
        match request.path.strip("/").split("/"):
            case ["rest", *_]:
                return self._rest(request)
            case ["customer", "account", "login"]:
                return page(self.form)
            case ["customer", "account", "loginPost"]:  # Customer/Model/Account/Redirect.php
                if cookie := self.log_in(request):
                    return request.redirect("/customer/account/", cookies=[cookie])
                return request.redirect("/customer/account/login/")
            # Wishlist/Controller/Index/Plugin.php, and the harness.
            case ["wishlist" | "sales" | "customer", *_] if not self.knows(request):
                return request.redirect("/customer/account/login/")
            # Sales/Controller/AbstractController/OrderLoader.php; the class is the task file's.
            case ["sales", "order", "view", "order_id", number]:
                if not (sku := self.orders.get(int(number))):
                    return request.redirect("/sales/order/history/")
                return page(f"<div class='order-details-items ordered'>{escape(sku)}</div>")
        return self.placeholder(request)

    def _rest(self, request):
        """The harness's three calls. Integration/Model/AdminTokenService.php has the refusal."""
        if request.path == "/rest/default/V1/integration/admin/token":
            known = json.loads(request.body) == {"username": "admin", "password": "admin1234"}
            return as_json("t0ken") if known else as_json({"message": "No."}, 401)
        if request.headers.get("Authorization") != "Bearer t0ken":
            return as_json({"message": "No."}, 401)
        if request.path == "/rest/V1/orders":
            newest_first = request.query == {
                "searchCriteria[sortOrders][0][field]": "created_at",
                "searchCriteria[sortOrders][0][direction]": "DESC",
                "searchCriteria[pageSize]": "1",
            }
            numbers = sorted(self.orders, reverse=newest_first)
            return as_json({"items": [{"increment_id": f"{number:09}"} for number in numbers]})
        reviews = self.reviews.get(request.path.split("/")[4], [])
        return as_json([{"nickname": by, "ratings": [{"percent": n}]} for by, n in reviews])


class Admin(LoginSite):
    """Magento's back end."""

    prefix = "/admin"
    cookie = "admin"  # Its name and path: trace.
    account = ("admin", "admin1234")
    # Backend/view/adminhtml/templates/admin/login.phtml. The form posts to its own address.
    fields = ("login[username]", "login[password]")
    form = """<form method=post><input name="login[username]" placeholder="user name">
        <input name="login[password]" type=password placeholder="password">
        <button>Sign in</button></form>"""
    # Those in the trace and in the task file's addresses. The dashboard is under "admin".
    routes = ("admin", "catalog", "cms", "customer", "mui", "reports", "review", "sales")
    routes += ("sales_rule",)

    def respond(self, request):
        if not request.path.startswith(self.prefix):  # The task file opens its storefront too.
            return self.placeholder(request)
        # Backend/App/Action/Plugin/Authentication.php: a visitor gets the form in place of any
        # page, with no redirect, and a login redirects to the address that it was posted to.
        if not self.knows(request):
            cookie = self.log_in(request)
            return request.redirect(request.path, cookies=[cookie]) if cookie else page(self.form)
        menu = "<a href=/admin/admin/dashboard/>Dashboard</a>"
        match request.path.strip("/").split("/")[1:]:
            case [] | ["admin"]:  # trace
                return request.redirect("/admin/admin/dashboard/")
            case [route, *_] if route in self.routes:  # trace
                return self.placeholder(request, menu)
        return page(menu, 404)  # Backend/Controller/Adminhtml/Noroute/Index.php


class Reddit(LoginSite):
    """Postmill. Routes: config/app_routes/. Forums and profiles are open to visitors."""

    cookie = "PHPSESSID"  # config/packages/security.yaml
    account = ("MarvelsGrantMan136", "test1234")
    # templates/user/login.html.twig
    fields = ("_username", "_password")
    form = """<form method=post action=/login_check>
        <label>Username <input name=_username></label>
        <label>Password <input name=_password type=password></label>
        <label><input type=checkbox name=_remember_me checked> Remember me</label>
        <button>Log in</button></form>"""

    def restore(self):
        super().restore()
        self.biography = ""
        self.posts = []

    def knows(self, request):
        return super().knows(request) or request.cookie("REMEMBERME") in self.sessions

    def respond(self, request):
        match request.method, request.path.strip("/").split("/"):
            case "GET", ["login"]:
                return page(self.form)
            case "POST", ["login_check"]:  # security.yaml: Symfony's form_login and remember_me.
                if not (cookie := self.log_in(request)):
                    return request.redirect("/login")
                remembered = cookie.replace(self.cookie, "REMEMBERME")
                return request.redirect("/", cookies=[cookie, remembered])
            case "GET", ["user", _, "account"]:
                # UserController.php: this page needs a full login, not a remembered one.
                if not super().knows(request):
                    return request.redirect("/login")
                return page("<legend>Delete account</legend>")  # templates/user/edit.html.twig
            case _, ["submit", *_] | ["user", _, "edit_biography"] if not self.knows(request):
                return request.redirect("/login")
            case "GET", ["user", _, "edit_biography"]:
                control = "<input name='user_biography[biography]' aria-label=Biography>"
                return page(f"<form method=post>{control}<button>Save</button></form>")
            case "POST", ["user", _, "edit_biography"]:  # UserController.php
                self.biography = request.form.get("user_biography[biography]", "")
                return request.redirect(request.path)
            case "GET", ["user", _]:  # templates/user/base.html.twig
                return page(f"<div class=user-bio__biography>{escape(self.biography)}</div>")
            case "GET", ["submit", _]:
                return page("<form method=post><input name='submission[title]' aria-label=Title>")
            case "POST", ["submit", forum]:  # SubmissionController.php
                self.posts.append(request.form["submission[title]"])
                return request.redirect(f"/f/{forum}/{len(self.posts)}/its-title")
            case "GET", ["f", _, _] if request.path.endswith("/"):  # Symfony's router
                return request.redirect(request.path.rstrip("/"), 301)
            case "GET", ["f", _, number, *_] if number.isdigit() and int(number) <= len(self.posts):
                # templates/_layouts/submission.html.twig
                title = escape(self.posts[int(number) - 1])
                return page(f"<div class=submission__inner>{title}</div>")
        link = f"<a href=/user/{self.account[0]}/edit_biography>Edit biography</a>"
        return self.placeholder(request, link)


class GitLab(LoginSite):
    """GitLab. Public projects are open to visitors."""

    cookie = "_gitlab_session"
    account = ("byteblaze", "hello1234")
    # app/views/devise/sessions/_new_base.html.haml; the test ids are the harness's.
    fields = ("user[login]", "user[password]")
    form = """<form method=post action=/users/sign_in>
        <input name="user[login]" data-testid=username-field>
        <input name="user[password]" type=password data-testid=password-field>
        <button data-testid=sign-in-button>Sign in</button></form>"""

    def restore(self):
        super().restore()
        self.members = {"byteblaze": "Owner"}

    def respond(self, request):
        match request.path.strip("/").split("/"):
            case ["users", "sign_in"]:  # Devise shows the form again after a wrong password.
                cookie = self.log_in(request)
                return request.redirect("/", cookies=[cookie]) if cookie else page(self.form)
            # app/controllers/root_controller.rb, and the harness.
            case [""] | ["dashboard", *_] | ["-", "profile"] if not self.knows(request):
                return request.redirect("/users/sign_in")
            case [*_, "-", "project_members"]:  # The selectors are the harness's.
                rows = "".join(
                    "<tr><td data-label=Account>"
                    f"<span class=gl-avatar-labeled-sublabel>@{name}</span>"
                    f"<td class=col-max-role><span>{role}</span>"
                    for name, role in self.members.items()
                )
                return page(f"<table>{rows}</table>")
        return self.placeholder(request, "<a href=/dashboard/todos>To-Do List</a>")


class Wikipedia(Server):
    """Only placeholder pages, under the address that WebArena's set-up guide gives."""

    prefix = "/wikipedia_en_all_maxi_2022-05/A/User:The_other_Kiwix_guy/Landing"


class ResetService(Server):
    """webarena/reset_server/server.py in gasse/webarena-setup, which BrowserGym calls.

    The sites are restored only after `polls` requests for the status.
    """

    def __init__(self, sites=(), polls=0):
        super().__init__()
        self.sites, self.polls, self.remaining = sites, polls, None

    def respond(self, request):
        if request.path == "/reset":
            if self.remaining is not None:
                return Reply("Reset already running", 418)
            self.remaining = self.polls
            return Reply("Reset initiated")
        if request.path != "/status":
            return Reply("Endpoint not found", 404)
        if self.remaining:
            self.remaining -= 1
            return Reply("Reset ongoing")
        if self.remaining == 0:
            self.remaining = None
            for site in self.sites:
                site.restore()
        return Reply("Ready for duty!")


class ChatServer(Server):
    """An OpenAI-compatible endpoint. It gives `replies` in turn, and then repeats the last."""

    prefix = "/v1"

    def __init__(self, *replies):
        super().__init__()
        self.replies = list(replies)

    def respond(self, request):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Reply):
            return reply
        return as_json({"choices": [{"message": {"role": "assistant", "content": reply}}]})


class StandIns(dict):
    """The six sites, by their names in a task file."""

    @property
    def urls(self):
        return {name.upper(): site.url for name, site in self.items()}


@contextmanager
def stand_ins():
    kinds = {
        "shopping": Shopping,
        "shopping_admin": Admin,
        "reddit": Reddit,
        "gitlab": GitLab,
        "map": Server,
        "wikipedia": Wikipedia,
    }
    with ExitStack() as stack:
        yield StandIns({name: stack.enter_context(kind()) for name, kind in kinds.items()})
