"""The rest of `AutoWeb-Site-v0`: success checks, people, browser settings, pixels and OCR."""

import time

import gymnasium as gym
import pytest
from support.web import Reply

from awg_env import MissingDependencyError
from awg_env.browser import SessionOptions, run
from awg_env.browser.session.login import LoginForm, LoginRefused, log_in


@pytest.mark.parametrize(
    ("check", "success"),
    [
        (None, None),
        ("document.title === '1'", True),
        ("missing.name", None),
        (
            lambda outcome: outcome.answer == "42" and outcome.evaluate("document.title") == "1",
            True,
        ),
        (lambda outcome: "absent" in outcome.html, False),
        (lambda outcome: 1 / 0, None),
    ],
)
def test_the_success_check(visit, check, success):
    page = visit("<button onclick=did(1)>Go</button>", success=check)
    page.click("Go")
    page.do("finish('42')")
    assert (page.info["success"], page.reward) == (success, bool(success))
    check_failed = check is not None and success is None
    assert (page.terminated, page.truncated) == (not check_failed, check_failed)


def test_a_persons_reply_enters_the_history_however_long_it_takes(visit):
    def person(message):
        time.sleep(3.2)
        return f"{message} is 1234"

    page = visit("<p>Code?", on_user_input=person, step_timeout=3)
    page.do("user_input('The code')")
    assert page.obs["history"] == "user_input('The code') #Reply: The code is 1234"


def test_a_login_is_saved_and_loaded(visit, tmp_path):
    def account(request):
        return f"<p>{request.headers.get('Cookie', 'stranger')}"

    login = Reply("<p>In", headers={"Set-Cookie": "user=ann; HttpOnly"})
    page = visit(account, {"/login": login})
    page.do(f"jump_to('{page.base}/login')")
    page.env.unwrapped.storage_state(path := tmp_path / "state.json")
    assert path.stat().st_mode & 0o077 == 0
    assert visit(account, storage_state=path).html == "<p| user=ann>"


def test_a_form_is_logged_in_to_by_its_path_alone(serve):
    form = "<input name=q><form method=post><input name=u><input type=password name=p><button>Go"

    def login(request):
        if request.body == b"u=ann&p=right":
            return Reply(status=302, headers={"Set-Cookie": "user=ann", "Location": "/"})
        return f"{form}</button></form><p class=error>{'Wrong' if request.body else ''}"

    url = serve({"/login": login, "/": "Welcome"})
    state = run(log_in(url, LoginForm("/login"), "ann", "right", SessionOptions()))
    assert [cookie["value"] for cookie in state["cookies"]] == ["ann"]
    with pytest.raises(LoginRefused, match='It said: "Wrong"'):
        run(log_in(url, LoginForm("/login"), "ann", "wrong", SessionOptions()))


def test_viewport_locale_headers_and_proxy(serve):
    def echo(request):
        seen = (request.path, request.headers["X-Team"], request.headers["Accept-Language"][:5])
        return f"<p>{' '.join(seen)} <script>document.write(innerWidth)</script>"

    settings = {"viewport": (400, 300), "locale": "zh-CN", "headers": {"X-Team": "red"}}
    with gym.make(
        "AutoWeb-Site-v0", url="http://shop.test/", proxy=serve({"/": echo}), **settings
    ) as env:
        assert env.reset()[0]["html"] == "<p| http://shop.test/ red zh-CN 400>"
        assert "red" not in str(env.unwrapped.settings.model_dump())


def test_screenshots_with_and_without_ids(visit):
    html = "<body style=background:#00f><button style=margin:30px>Go</button>"
    plain = visit(html, screenshot=True, viewport=(200, 100)).obs["screenshot"]
    marked = visit(html, render_mode="rgb_array", draw_ids=True, viewport=(200, 100)).env.render()
    assert plain.shape == marked.shape == (100, 200, 3)
    assert list(plain[90, 190]) == list(marked[90, 190]) == [0, 0, 255]
    assert (plain != marked).any()


def test_ocr_reads_images_canvases_and_image_buttons(visit):
    page = visit(
        """<canvas width=300 height=60></canvas><p><img><p><input type=image><script>
        const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
        const draw = (text, ink, ground) => {
          pen.fillStyle = ground; pen.fillRect(0, 0, 300, 60);
          pen.fillStyle = ink; pen.font = "30px sans-serif"; pen.fillText(text, 10, 40);
          return canvas.toDataURL();
        };
        document.images[0].src = draw("欢迎光临", "black", "white");
        document.querySelector("input").src = draw("Checkout", "white", "navy");
        draw("Total 4821", "black", "white")</script>""",
        ocr=True,
    )
    assert '<canvas| ocr="Total 4821";>' in page.html
    assert '<img| size=300x60 ocr="欢迎光临";>' in page.html
    assert '<input[A]| type=image ocr="Checkout";>' in page.html


def test_a_missing_ocr_language_says_how_to_install_it():
    with pytest.raises(MissingDependencyError, match="tesseract-ocr-no-such"):
        gym.make("AutoWeb-MiniWoB-v0", ocr=True, ocr_languages="eng+no_such")


def test_memory_keeps_the_comment_before_an_action(visit):
    reply = "<think>Hm.</think># The total is <£4>.\nclick('A')"
    line = "click('A') #HTML Segment: <button[A]| Go>"
    for memory, remark in (True, " #Memory: The total is &lt;£4&gt;."), (False, ""):
        page = visit("<button>Go</button>", memory=memory)
        page.do(reply)
        assert page.obs["history"] == f"{line}{remark} #No change"
