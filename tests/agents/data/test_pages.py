import time
from itertools import pairwise

from support.web import Reply, redirect

from awg_agents.data import collect_pages
from awg_agents.data.crawl import read_pages


def link(path, text=None):
    return f'<p><a href="{path}">{text or path}</a>'


def logged(routes, log):
    """The same routes, noting the time and path of each request for them."""

    def route(path):
        return lambda request: log.append((time.monotonic(), path)) or routes[path]

    return {path: route(path) for path in routes}


def test_a_crawl_keeps_to_its_depth_its_site_and_robots_txt(serve, tmp_path, caplog):
    log, strayed = [], []
    other = serve(logged({"/": "elsewhere", "/robots.txt": ""}, strayed))
    paths = ["/a#top", "/private/x", "/broken", "/away", "/data.zip", other]
    routes = {
        "/robots.txt": Reply(
            "User-agent: *\nDisallow: /priv*/", headers={"Content-Type": "text/plain"}
        ),
        "/": "".join(map(link, paths)) + '<form method="post"><button>Go</button></form>',
        "/a": "<p>这是一个中文页面" + link("/deep") + link("/"),
        "/broken": Reply("Sorry", 500),
        "/away": redirect(other),
        **dict.fromkeys(["/deep", "/private/x", "/data.zip"], "unwanted"),
    }
    base = serve(logged(routes, log))
    report = collect_pages([f"mine={base}"], tmp_path / "pages.jsonl", depth=1, delay=0)
    home, inner = read_pages(report.path)
    assert (home.site, home.language, inner.language, inner.depth) == ("mine", "en", "zh", 1)
    assert home.off_limits == "B E F G"
    assert report.skipped == {"failed page": 2, "forbidden by robots.txt": 1}
    assert f"{base}/broken: HTTP 500" in caplog.text
    assert {path for _, path in log} == {"/robots.txt", "/", "/a", "/broken", "/away"}
    assert not strayed

    log.clear()
    routes["/broken"] = "Mended"
    assert collect_pages([f"mine={base}"], report.path, depth=2, delay=0).written == 4
    assert {path for _, path in log} == {"/robots.txt", "/broken", "/away", "/deep"}


def test_the_site_s_crawl_delay_holds_across_environments(serve, tmp_path):
    log = []
    pages = logged({"/": link("/a") + link("/b") + link("/c"), "/a": "", "/b": "", "/c": ""}, log)
    base = serve(pages | {"/robots.txt": "User-agent: awg-gym\nCrawl-delay: 0.6"})
    collect_pages([base], tmp_path / "pages.jsonl", delay=0, max_pages=3)
    assert len(log) == 3
    assert all(later - earlier > 0.3 for (earlier, _), (later, _) in pairwise(log))


def test_a_site_whose_robots_txt_fails_is_not_visited(serve, tmp_path):
    log = []
    base = serve(logged({"/": "Home"}, log) | {"/robots.txt": Reply(status=503)})
    report = collect_pages([base], tmp_path / "pages.jsonl", delay=0)
    assert (report.written, report.skipped, log) == (0, {"failed page": 1}, [])


def test_saved_pages_keep_their_text_and_reach_nothing_outside(serve, tmp_path):
    strayed = []
    other = serve(logged({"/pixel": ""}, strayed))
    folder = tmp_path / "saved"
    folder.mkdir()
    tall = f'<img src="{other}/pixel"><p>顶部<p style="margin-top:900px">底部'
    (folder / "长页.html").write_text(tall, encoding="utf-8")
    (folder / "old.htm").write_text('<meta charset="gbk"><p>旧的编码', encoding="gbk")
    old, top, bottom = read_pages(collect_pages([folder], tmp_path / "pages.jsonl").path)
    assert old.observation["url"] == "http://saved.test/old.htm"
    assert "旧的编码" in old.observation["html"] and "顶部" in top.observation["html"]
    assert "底部" in bottom.observation["html"]
    assert bottom.location.setup == "scroll_page('down')"
    assert not strayed
