"""The server and its sites, over plain HTTP."""

import asyncio
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import httpx
import lxml.html
import psutil
import pytest

from awg_env.errors import EnvFault, MissingDependencyError
from awg_env.files import cache_dir
from awg_env.tasks.sandbox import server as server_module
from awg_env.tasks.sandbox.server import ServerProcess, SharedServer
from awg_env.tasks.sandbox.shop.world import CUSTOMER, SORTS, category_path, shop_in
from awg_env.tasks.sandbox.sites import EPISODE_HEADER, PASSWORD
from awg_env.tasks.sandbox.suite import TEMPLATES
from awg_env.tasks.sandbox.world import world_of

NO_FILES = {"attachment-TOTAL_FORMS": 0, "attachment-INITIAL_FORMS": 0}
WORLD = shop_in(world_of(0))


@pytest.fixture(scope="module")
def episode():
    """Opens a client on a fresh database."""
    shared = SharedServer()

    @contextmanager
    def connect():
        database = runner.run(shared.new_database("tests", world_of(0)))
        with httpx.Client(
            proxy=database.server.url,
            headers={EPISODE_HEADER: database.key},
            follow_redirects=True,
            trust_env=False,
            timeout=60,
        ) as client:
            client.difference = lambda: runner.run(database.difference())
            client.drop = lambda: runner.run(database.drop())
            yield client
        client.drop()

    with asyncio.Runner() as runner:
        yield connect
        runner.run(shared.release("tests"))


def find(client, url, xpath):
    response = client.get(url)
    response.raise_for_status()
    return lxml.html.fromstring(response.text).xpath(xpath)


def submit(client, url, **fields):
    token = find(client, url, "//input[@name='csrfmiddlewaretoken']/@value")[0]
    return client.post(url, data={"csrfmiddlewaretoken": token, **fields})


def listed(client, path):
    return find(client, f"http://shop.test{path}", "//article//h3/a/@title")


def test_search_needs_every_word(episode):
    expected = {p.title for p in WORLD.products if p.colour == "Black" and "Bowl" in p.noun}
    with episode() as client:
        assert set(listed(client, "/search/?q=bowl+BLACK")) == expected != set()
        for query in ("teal+nonesuch", "%25", "%22%27%5C+OR+%28", "%E8%8C%B6", "a+" * 2000 + "zzz"):
            assert listed(client, f"/search/?q=zzz+{query}") == []
        assert listed(client, "/search/?q=%25") == []


def test_a_category_sorts_and_pages(episode):
    cookware = sorted(
        (p for p in WORLD.products if p.category == "Cookware"), key=lambda p: -p.price
    )
    path = "/catalogue/category/home/cookware_2/?sort_by=price-desc"
    with episode() as client:
        shown = listed(client, path) + listed(client, f"{path}&page=2")
    assert shown == [product.title for product in cookware]


def test_facets_count_and_narrow(episode):
    cheap = {p.title for p in WORLD.products if p.department == "Office" and p.price <= 20}
    path = "/catalogue/?selected_facets=product_class:Office goods"
    with episode() as client:
        facet = find(client, f"http://shop.test{path}", "string(//dd[a='0 to 20'])")
        assert f"({len(cheap)})" in facet
        assert set(listed(client, f"{path}&selected_facets=price:[0 TO 20]")) == cheap
        assert listed(client, "/catalogue/?selected_facets=nonesuch:1") == []


def test_a_new_post_is_dated_by_the_episode_and_searchable_only_there(episode):
    search = "http://forum.test/search/?q=zeppelin&search_poster_name=robin&search_forums=6"
    with episode() as writer, episode() as other:
        login = "http://forum.test/accounts/login/"
        submit(writer, login, username=CUSTOMER.username, password=PASSWORD)
        form = "http://forum.test/forum/home-talk-6/topic/create/"
        submit(writer, form, subject="Zeppelins", content="<script>alert(1)</script>", **NO_FILES)
        other.cookies = writer.cookies
        (found,) = find(writer, search, "//td[@class='post-name']")
        assert re.search(r"Zeppelins.*2 Jun 2025, 9:01 a\.m\.", found.text_content(), re.DOTALL)
        assert (
            find(writer, search.replace("forums=6", "forums=7"), "//td[@class='post-name']") == []
        )
        assert "Your search has returned <b>0</b>" in other.get(search).text


def test_an_episode_that_repeats_another_gets_its_pages_and_makes_its_writes(episode):
    def post(client, *subjects):
        login = "http://forum.test/accounts/login/"
        submit(client, login, username=CUSTOMER.username, password=PASSWORD)
        form = "http://forum.test/forum/home-talk-6/topic/create/"
        for subject in subjects:
            submit(client, form, subject=subject, content="Hi", **NO_FILES)
        return find(client, form, "//input[@name='csrfmiddlewaretoken']/@value")

    def subjects(client):
        shown = find(client, "http://forum.test/forum/home-talk-6/", "//a[@class]/text()")
        return {"Kites", "Gliders", "Rockets"}.intersection(shown)

    with episode() as first, episode() as same, episode() as parting, episode() as idle:
        # Django masks a form's token anew at each rendering, so only memory gives an equal one.
        token = post(first, "Kites", "Gliders")
        assert post(same, "Kites", "Gliders") == token != post(parting, "Kites", "Rockets")
        assert same.difference() == first.difference() != parting.difference()
        idle.cookies = first.cookies
        assert subjects(first) == subjects(same) == {"Kites", "Gliders"}
        assert (subjects(parting), subjects(idle)) == ({"Kites", "Rockets"}, set())


def test_pages_name_no_outside_script_or_style(episode):
    with episode() as client:
        for url in ("http://shop.test/", "http://admin.test/dashboard/", "http://forum.test/"):
            sources = find(client, url, "//script/@src | //link/@href")
            assert sources
            for source in sources:
                assert source.startswith("/static/")
                assert client.get(httpx.URL(url).join(source)).is_success


def test_it_forwards_nothing_and_serves_running_episodes_only(episode, serve):
    elsewhere = serve({"/": "another server"})
    with episode() as client:
        assert client.get(elsewhere).text == "The sandbox has no such site."
        assert client.get("http://forum.test/", headers={EPISODE_HEADER: "x"}).status_code == 403
        assert client.get("http://forum.test/").status_code == 200
        client.drop()
        assert client.get("http://forum.test/").status_code == 403


@pytest.mark.usefixtures("episode")
def test_it_listens_on_loopback_and_dies_with_its_parent():
    script = (
        "import asyncio; from awg_env.tasks.sandbox.server import ServerProcess\n"
        "async def main():\n"
        "    server = await ServerProcess.start()\n"
        "    print(server.pid, flush=True)\n"
        "    await asyncio.sleep(600)\n"
        "asyncio.run(main())"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        try:
            server = psutil.Process(int(parent.stdout.readline()))
            assert {socket.laddr.ip for socket in server.net_connections()} == {"127.0.0.1"}
        finally:
            parent.kill()
    _, alive = psutil.wait_procs([server], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_damaged_cache_is_rebuilt_with_the_same_rows(episode, tmp_path, monkeypatch):
    def rows(path):
        with closing(sqlite3.connect(path)) as database:
            return [line for line in database.iterdump() if line.startswith("INSERT")]

    async def start_and_stop():
        shared = SharedServer()
        await shared.new_database("tests", world_of(0))
        await shared.release("tests")

    with episode():
        kept = list((cache_dir() / "sandbox").glob("*-world1.sqlite3"))
    (tmp_path / "sandbox").mkdir()
    for path in kept:
        (tmp_path / "sandbox" / path.name).write_bytes(path.read_bytes()[:100_000])
    monkeypatch.setenv("AWG_CACHE", str(tmp_path))
    asyncio.run(start_and_stop())
    (good,) = (p for p in kept if (tmp_path / "sandbox" / p.name).stat().st_size > 100_000)
    assert rows(tmp_path / "sandbox" / good.name) == rows(good)


def test_a_server_that_cannot_start_says_why(tmp_path, monkeypatch):
    (tmp_path / "waitress.py").write_text("raise RuntimeError('broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(EnvFault, match="broken install"):
        asyncio.run(ServerProcess.start())


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setattr(server_module, "_MODULES", ("oscar_that_is_not_installed",))
    with pytest.raises(MissingDependencyError, match=r"\[sandbox\]"):
        asyncio.run(ServerProcess.start())


def test_each_order_of_a_category_is_the_one_that_its_task_expects(episode):
    template, orders = TEMPLATES["shop-sort-category"], set()
    with episode() as client:
        for seed in range(24):
            goal = template.goal(world_of(0), seed)
            category, order, page = goal.values.values()
            query = f"sort_by={SORTS[order]}&page={1 if page == 'first' else 2}"
            titles = listed(client, f"{category_path(category)}?{query}")
            assert tuple(titles) == goal.conditions[0].values
            orders.add(order)
    assert orders == set(SORTS)
