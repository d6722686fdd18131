import pytest

from awg_agents.data.sites import MiniWoB, WebSite, read_sources
from awg_env.errors import ConfigError


def test_a_site_list_as_people_save_it(tmp_path):
    (tmp_path / "manual" / "html").mkdir(parents=True)
    (tmp_path / "manual" / "html" / "index.html").touch()
    lines = [
        "# my sites",
        "  HTTPS://WWW.Shop.example  ",
        "",
        "forum = http://forum.example/?page=2#top  # busy",
        '"news.example/en",',
        "manual/html",
        "MiniWoB: click-button, enter-text",
        "https://www.shop.example/",
    ]
    (tmp_path / "sites.txt").write_text("\ufeff" + "\r\n".join(lines), encoding="utf-8")
    assert read_sources([tmp_path / "sites.txt"]) == [
        WebSite("shop.example", "https://www.shop.example/"),
        WebSite("forum", "http://forum.example/?page=2#top"),
        WebSite("news.example", "https://news.example/en"),
        WebSite("manual", "http://manual.test/index.html", str(tmp_path / "manual" / "html")),
        MiniWoB(("click-button", "enter-text")),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "ftp://a.example/",
        "missing.txt",
        "http://",
        "http://a.example b.example",
        "http://u:p@a.example",
    ],
)
def test_a_bad_entry_is_reported_by_line(tmp_path, line):
    (tmp_path / "sites.txt").write_text(f"http://a.example\n{line}\n")
    with pytest.raises(ConfigError, match=r"sites\.txt, line 2"):
        read_sources([tmp_path / "sites.txt"])


def test_a_folder_without_an_index_starts_at_each_saved_page(tmp_path):
    for name in ("b.HTM", "a 1.html", "a 1_files/frame.html", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (site,) = read_sources([f"My Pages={tmp_path}"])
    assert site.first_pages(10) == ["http://my-pages.test/a%201.html", "http://my-pages.test/b.HTM"]


@pytest.mark.parametrize(
    "line",
    [
        "https://a.example,Shop",
        "https://a.example/en/,Shop",
        "a.example/en;Shop",
        '"https://a.example/","Shop"',
        "Shop,https://a.example/",
        "https://a.example/?q=1|Shop",
        "URL,Name",
    ],
)
def test_a_second_column_is_not_taken_for_part_of_the_address(tmp_path, line):
    (tmp_path / "sites.csv").write_text(f"{line}\n")
    with pytest.raises(ConfigError, match=r"line 1: .* several columns.* NAME=URL"):
        read_sources([tmp_path / "sites.csv"])


def test_an_address_may_hold_a_comma_where_that_is_clear(tmp_path):
    url = "https://maps.example/@59.9,10.7"
    (tmp_path / "sites.csv").write_text(f'"{url}",\n')
    assert read_sources([tmp_path / "sites.csv", url]) == [WebSite("maps.example", url)]
    with pytest.raises(ConfigError, match="several columns"):
        read_sources(["https://a.example/,https://b.example/"])
