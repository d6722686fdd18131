"""Nothing passes between episodes, and headers and passwords stay where they belong."""

import gc
import json
import subprocess
import sys

import gymnasium as gym
import pytest
from support.one_page import one_page_suite
from support.pages import Visitor
from support.web import Reply, redirect

from awg_env.actions import PressKey, TypeString
from awg_env.async_env import AsyncEnv
from awg_env.browser.session import tab
from awg_env.env import WebEnv
from awg_env.observation.passwords import Passwords

MINIWOB = "AutoWeb-MiniWoB-v0"
PASTE = ("click('A')", "press_key('Control+v')", "click('C')")


def test_a_clipboard_belongs_to_one_episode():
    def reward(env, actions):
        env.reset(seed=3)
        return [env.step(action)[1] for action in actions][-1]

    arguments = {"task": "copy-paste", "action_set": "extended"}
    with gym.make(MINIWOB, **arguments) as env, gym.make(MINIWOB, **arguments) as other:
        copy = ("click('B')", "press_key('Control+a')", "press_key('Control+c')")
        assert reward(env, copy + PASTE) == 1
        assert reward(other, PASTE) == reward(env, PASTE) == 0
        assert reward(env, (*copy, "click('A')", "press_key('Shift+Insert')", "click('C')")) == 1


COPIERS = {
    "text": "navigator.clipboard.writeText('text')",
    "item": "navigator.clipboard.write([new ClipboardItem({'text/plain': 'item'})])",
    "command": "source.select(); document.execCommand('copy')",
    "event": "document.oncopy = (e) => { e.clipboardData.setData('text/plain', 'event');"
    "e.preventDefault() }; document.execCommand('copy')",
}


def test_a_pages_own_buttons_copy_and_paste(visit):
    buttons = "".join(f'<button onclick="{code}">{name}</button>' for name, code in COPIERS.items())
    form = """<input aria-label=Target onpaste="did('pasted')"><button
        onclick="navigator.clipboard.readText().then((text) => did(`[${text}]`))">Read</button>"""
    html = f"{buttons}<input id=source aria-hidden value=command style=opacity:0>"
    page, other = (visit(html, {"/form": form}, action_set="extended", max_steps=50) for _ in "ab")
    for name in COPIERS:
        page.do(f"jump_to('{page.base}')")
        page.click(name)
        page.do(f"jump_to('{page.base}/form')")
        page.click("Target")
        page.do("press_key('Control+v')")
        assert (page.node("Target").attrs["value"], page.effect) == (name, "pasted")
        page.click("Read")
        assert page.effect == f"[{name}]"
    other.do(f"jump_to('{other.base}/form')")
    other.click("Target")
    other.do("press_key('Control+v')")
    other.click("Read")
    assert "value" not in other.node("Target").attrs and other.effect == "[]"


def test_headers_go_to_the_tasks_own_sites_only(serve):
    seen = {}

    def noting(reply):
        def answer(request):
            seen[request.path] = request.headers["Authorization"]
            return reply

        return answer

    theirs = ("/image", "/script", "/fetch", "/frame", "/hop", "/page")
    routes = dict.fromkeys(theirs, noting(""))
    other, own_routes = serve(routes), {}
    own = serve(own_routes)
    routes["/back"] = noting(redirect(f"{own}/returned"))
    html = f"""<img src={other}/image><script src={other}/script></script><img src=/mine>
        <iframe src={other}/frame></iframe><iframe src=/inner></iframe><img src=/away>
        <a href=/leave>Leave</a><a href=/tab target=_blank>Tab</a><script>fetch('{other}/fetch');
        fetch('/data')</script>"""
    own_routes |= dict.fromkeys(("/mine", "/data", "/returned", "/tab", "/deep"), noting("<p>Hi"))
    own_routes |= {
        "/": noting(html),
        "/inner": noting("<img src=/deep>"),
        "/away": noting(redirect(f"{other}/hop")),
        "/leave": noting(redirect(f"{other}/page")),
    }
    page = Visitor(own, headers={"Authorization": "Bearer 1"})
    with page.env:
        page.click("Tab")
        page.do("switch_tab(1)")
        page.click("Leave")
        page.do(f"jump_to('{other}/back')")
    assert seen == dict.fromkeys(own_routes, "Bearer 1") | dict.fromkeys(routes)


def test_a_task_that_names_no_site_owns_those_that_it_opens(serve):
    echo = {"/": lambda request: f"<p>{request.headers['X-Team']}"}
    own, other = serve(echo), serve(echo)
    with WebEnv(AsyncEnv(one_page_suite(own), headers={"X-Team": "red"})) as env:
        assert env.reset()[0]["html"] == "<p| red>"
        assert env.step(f"jump_to('{other}')")[0]["html"] == "<p| None>"


LOGIN = """<form action=/in><input type=password name=p id=p aria-label=Code></form><p>Try opensesame
    <button onclick="p.type = 'text'; did(p.value)">Show</button>"""
SECRET = "h<un>t'er \"2é&x9z"


def test_a_password_is_kept_out_of_all_that_follows(visit):
    page = visit(
        LOGIN, {"/in": "<p>In"}, memory=True, on_user_input=lambda _: SECRET, success="true"
    )
    page.do("user_input('The code?')")
    actions = [
        f"# I type {SECRET}\n{TypeString(page.node('Code').id, SECRET)}",
        f"click('{page.node('Show').id}')",
        TypeString(page.node("Code").id, SECRET, True),
        f"finish({SECRET!r})",
    ]
    for number, action in enumerate(actions):
        page.do(action)
        assert "x9z" not in json.dumps([page.obs, page.info])
        assert page.info.get("typed_password", False) == (number == 0)
    assert f"'{'*' * len(SECRET)}'" in page.obs["history"] and "/in?p=***" in page.obs["url"]


def test_a_password_that_was_shown_is_no_secret_and_single_keys_always_are(visit):
    page = visit(LOGIN, action_set="extended")
    for text in "opensesame", "Look around.":
        page.type("Code", text)
        assert text in page.obs["history"] and "typed_password" not in page.info
    page.do(PressKey("q"))
    assert page.obs["history"].split("\n")[-1].startswith("press_key('*')")


def test_a_short_password_is_hidden_only_as_a_whole_word():
    passwords = Passwords()
    assert passwords.mask(TypeString("A", "ton")) == TypeString("A", "***")
    assert passwords.hide("ton, <button>, p=ton") == "***, <button>, p=***"


def test_a_snapshot_withholds_a_password_from_other_processes():
    with gym.make(MINIWOB, task="enter-password") as env:
        env.reset(seed=0)
        typed = env.step("type_string('A', 'hunter2')")[0]
        snapshot = json.dumps(env.unwrapped.snapshot())
        assert "hunter2" not in snapshot
        assert env.reset(options={"snapshot": json.loads(snapshot)})[0] == typed
    script = f"""import gymnasium, awg_env, json
gymnasium.make({MINIWOB!r}).reset(options={{"snapshot": json.loads({snapshot!r})}})"""
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ConfigError: Step 1 of the snapshot held a password" in child.stderr


@pytest.mark.parametrize("link", ["href=/list download", "href=/attached"])
@pytest.mark.parametrize(("charset", "text"), [("windows-1252", "Zoë Müller"), ("GBK", "北京")])
def test_a_download_is_read_in_the_charset_that_its_server_declares(visit, link, charset, text):
    kind = {"Content-Type": f"text/plain; charset={charset}"}
    routes = {
        "/list": Reply(text.encode(charset), headers=kind),
        "/attached": Reply(
            text.encode(charset), headers=kind | {"Content-Disposition": "attachment"}
        ),
    }
    page = visit(f"<a {link}>Get</a>", routes)
    page.click("Get")
    assert text in page.html


def test_a_kept_context_forgets_an_http_login(serve):
    def private(request):
        refusal = Reply("<p>Out", 401, {"WWW-Authenticate": "Basic"})
        return "<p>In" if request.headers["Authorization"] else refusal

    url = serve({"/": "<p>Home", "/private": private})
    with WebEnv(AsyncEnv(one_page_suite(url, renewable=True, allowed_origins=(url,)))) as env:
        env.reset()
        with_login = url.replace("//", "//ann:x@")
        assert env.step(f"jump_to('{with_login}/private')")[0]["html"] == "<p| In>"
        env.reset()
        assert "<p| In>" not in env.step(f"jump_to('{url}/private')")[0]["html"]


def test_a_kept_context_lets_go_of_old_requests(serve, monkeypatch):
    def held():
        gc.collect()
        return sum(
            url in each.url
            for each in gc.get_objects()
            if type(each).__name__ == "Request" and "playwright._impl" in type(each).__module__
        )

    monkeypatch.setattr(tab, "_DOCUMENTS_IN_A_WARM_TAB", 4)
    url = serve({"/": "".join(f"<img src=/{number}>" for number in range(20))})
    with WebEnv(AsyncEnv(one_page_suite(url, renewable=True, allowed_origins=(url,)))) as env:
        env.reset()
        session, first = env.unwrapped._env._session, held()
        for _ in range(9):
            env.reset()
        assert env.unwrapped._env._session is session
        assert first > 20 and held() <= 3 * first
