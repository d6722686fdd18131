import asyncio
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.web import Reply
from support.webarena_play import element
from support.webarena_sites import page

import awg_env
from awg_env import browser
from awg_env.browser.session import login
from awg_env.errors import ConfigError, EnvFault
from awg_env.tasks.sites import logged_in
from awg_env.tasks.webarena import cookies
from awg_env.tasks.webarena.deployments import site_at

FIRST_TASKS = {"shopping": 22, "shopping_admin": 0, "reddit": 400, "gitlab": 44}


def signed_in(obs):
    return "Sign out" in obs["html"]


@pytest.mark.parametrize("name", FIRST_TASKS)
def test_a_login_is_reused_until_it_expires(make, sites, name):
    env, site = make(task=FIRST_TASKS[name]), sites[name]
    assert signed_in(env.reset()[0])
    assert signed_in(env.reset()[0])
    assert site.logins == 1
    site.sessions.clear()
    assert signed_in(env.reset()[0])
    assert site.logins == 2


def test_which_sites_a_task_logs_in_to(make, sites):
    def logins():
        return {name for name in FIRST_TASKS if sites[name].logins}

    assert not signed_in(make(task=671).reset()[0])
    make(task=759).reset()
    assert logins() == {"reddit"}


@pytest.mark.parametrize("arguments", [{"task": 671, "logins": "all"}, {"task": 22}])
def test_the_shop_and_the_forum_keep_their_sessions_on_one_host(make, sites, arguments):
    env, forum = make(**arguments), sites["reddit"]
    assert signed_in(env.reset()[0])
    # Only a session of the forum's own opens this page. A remembered login does not.
    for url in (forum.url, sites["shopping"].url, f"{forum.url}/user/x/account") * 2:
        obs = env.step(f"jump_to({url!r}, False)")[0]
        wanted = url == sites["shopping"].url or "logins" in arguments
        assert (signed_in(obs) or "Delete account" in obs["html"]) == wanted, url


def test_a_page_in_another_tab_sends_its_own_sites_session(make, sites):
    shop = sites["shopping"]
    shop.pages["/cart"] = page("<button onclick=\"fetch('/add', {method: 'POST'})\">Add</button>")
    env = make(task=671)
    env.reset()
    *_, info = env.step(f"jump_to('{shop.url}/cart', False)")
    given = shop.requests[-1].cookie("PHPSESSID")
    assert signed_in(env.step(f"jump_to({sites['reddit'].url!r}, True)")[0])
    *_, info = env.step("switch_tab(1)")
    env.step(f"click({element(info, 'Add')!r})")
    [added] = [request for request in shop.requests if request.path == "/add"]
    assert given and added.cookie("PHPSESSID") == given
    assert added.headers["Cookie"].count("PHPSESSID") == 1


def test_the_proxy_tunnels_what_it_cannot_read(sites):
    proxy = urlsplit(cookies.kept_apart(browser.SessionOptions()).proxy)
    connection = HTTPConnection(proxy.netloc, timeout=30)
    connection.set_tunnel(urlsplit(sites["map"].url).netloc)
    with closing(connection):
        connection.request("GET", "/far")
        assert b"<h1>/far" in connection.getresponse().read()


def test_parallel_episodes_share_one_login(sites):
    async def start():
        async with awg_env.make_async("AutoWeb-WebArena-v0", task=44, sites=sites.urls) as env:
            return (await env.reset())[0]

    async def start_three():
        return await asyncio.gather(start(), start(), start())

    assert all(map(signed_in, asyncio.run(start_three())))
    assert sites["gitlab"].logins == 1


def test_a_changed_account(make, sites, monkeypatch):
    sites["reddit"].account = ("ann", "hunter2")
    monkeypatch.setenv("WA_REDDIT_USERNAME", "ann")
    monkeypatch.setenv("WA_REDDIT_PASSWORD", "hunter3")
    with pytest.raises(ConfigError, match=r"refused the login of ann.*WA_REDDIT_PASSWORD") as error:
        make(task=400).reset()
    assert "hunter" not in str(error.value)
    monkeypatch.setenv("WA_REDDIT_PASSWORD", "hunter2")
    assert signed_in(make(task=400).reset()[0])
    assert "/user/ann/account" in [request.path for request in sites["reddit"].requests]


@pytest.mark.parametrize("name", FIRST_TASKS)
def test_a_wrong_password_is_refused_on_every_site(make, monkeypatch, name):
    monkeypatch.setenv(f"WA_{name.upper()}_PASSWORD", "wrong")
    with pytest.raises(ConfigError, match="refused the login"):
        make(task=FIRST_TASKS[name]).reset()


def test_a_site_that_is_down_is_a_fault_and_the_next_reset_works(make, sites):
    env = make(task=44)
    sites["gitlab"].pages["/users/sign_in"] = page("Starting", 502)
    with pytest.raises(EnvFault, match="502"):
        env.reset()
    sites["gitlab"].pages.clear()
    assert signed_in(env.reset()[0])


@pytest.mark.parametrize("reply", [page("Welcome"), Reply("No", 404)])
def test_a_url_that_is_another_site(make, sites, monkeypatch, reply):
    monkeypatch.setattr(login, "_FORM_TIMEOUT_MS", 100)
    sites["gitlab"].pages["/users/sign_in"] = reply
    with pytest.raises(ConfigError, match="Check that WA_GITLAB is the gitlab site"):
        make(task=44).reset()


def test_every_request_of_a_login_has_the_headers(sites):
    gitlab = sites["gitlab"]
    site = site_at("gitlab", gitlab.url.replace("127.0.0.1", "copy.localhost"))
    options = browser.SessionOptions(headers={"X-Episode": "7"}, sites=(site.url,))
    states = [browser.run(logged_in(site, options)) for _ in range(2)]
    assert states[0] == states[1] and gitlab.logins == 1
    assert {request.headers["X-Episode"] for request in gitlab.requests} == {"7"}


def test_a_login_to_a_site_of_ones_own_needs_a_saved_state(make, sites, task_file):
    wiki = {"sites": ["wiki"], "start_url": "__WIKI__", "storage_state": "./.auth/wiki_state.json"}
    arguments = {"task_file": task_file(wiki), "sites": {"WIKI": sites["map"].url}}
    with pytest.raises(ConfigError, match="storage_state="):
        make(**arguments).reset()
    cookie = {"name": "me", "value": "1", "domain": "127.0.0.1", "path": "/"}
    make(**arguments, storage_state={"cookies": [cookie]}).reset()
    assert sites["map"].requests[0].headers["Cookie"] == "me=1"
