"""A scripted person works the recorder's browser with real mouse and keyboard events."""

import asyncio

import pytest

from awg_agents import data
from awg_agents.data.browsing import Browsers
from awg_agents.data.recording import examples_from_recording, record_task
from awg_agents.data.sites import WebSite
from awg_env import make_async
from awg_env.actions import Finish
from awg_env.browser import run

FORM = """<title>Order</title>
<form action="/done">
<label>Name <input name="name"></label> <label>City <input name="city"></label>
<label>Size <select name="size"><option>Small<option>Large</select></label>
<label id="gift"><input type="checkbox" name="gift"> Gift wrap</label>
<div style="height:900px"></div><button>Send</button></form>"""
MENU = """<title>Home</title>
<style>li a { display: none } li:hover a { display: block }</style>
<ul><li><button>Products</button><a href="/rakes">Rakes</a></ul>
<a href="/help" target="_blank">Help</a> <p id="plain">Plain text</p>
<iframe srcdoc="<button onclick='this.textContent=`Pressed`'>Inner</button>"></iframe>"""


class Hands:
    """Acts on the page, then waits as a person would until the recorder has caught up."""

    def __init__(self, session, steps):
        self.session, self.steps, self.page = session, steps, session.tab.page

    async def point_at(self, selector, frame=None):
        box = await (frame or self.page).locator(selector).bounding_box()
        await self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    async def click(self, selector, frame=None, **options):
        await self.point_at(selector, frame)
        await self.page.mouse.down(**options)
        await self.page.mouse.up(**options)

    async def until(self, count):
        async with asyncio.timeout(20):
            while len(self.steps) < count:
                await asyncio.sleep(0.02)
        await asyncio.sleep(0.3)


def record(url, work, answer=None):
    steps = []

    async def person(session):
        await work(Hands(session, steps))
        return Finish(answer)

    async def main():
        async with Browsers(None) as browsers:
            return await record_task(browsers, WebSite("mine", url), "Do it.", person, steps.append)

    return run(main())


def replay(url, episode):
    """The observations of the same actions in the ordinary environment."""

    async def main():
        async with make_async("AutoWeb-Site-v0", url=url, task="Do it.") as env:
            seen = [(await env.reset())[0]]
            return seen + [(await env.step(step.action))[0] for step in episode.steps[:-1]]

    return run(main())


@pytest.fixture
def site(serve):
    echo = {"/done": lambda request: f"<p>{request.path}"}
    pages = {f"/{name}": f"<title>{name}</title><p>On {name}" for name in ("rakes", "help")}
    return serve({"/": MENU, "/form": FORM, **echo, **pages})


def test_a_form_filled_without_a_pause_replays_with_the_same_observations(site):
    async def work(hands):
        await hands.click("[name=name]")
        # All of this arrives while the recorder is still busy with the click.
        await hands.page.keyboard.type("Adx")
        for key in ("Backspace", "a", "Tab", "O", "s", "l", "o"):
            await hands.page.keyboard.press(key)
        await hands.until(1)
        await hands.page.keyboard.insert_text(" 市")
        await hands.page.keyboard.press("Tab")
        await hands.until(2)
        await hands.page.keyboard.press("ArrowDown")
        await hands.until(3)
        await hands.click("#gift")
        await hands.until(4)
        for _ in range(3):
            await hands.page.mouse.wheel(0, 40)
        await hands.until(5)
        await hands.click("button")
        await hands.until(6)

    episode = record(f"{site}/form", work, "Sent")
    assert [step.action for step in episode.steps] == [
        "type_string('A', 'Ada', False)",
        "type_string('B', 'Oslo 市', False)",
        "select('C', 'Large')",
        "click('D')",
        "scroll_page('down')",
        "click('E')",
        "finish('Sent')",
    ]
    recorded = [step.observation for step in episode.steps]
    assert recorded[-1]["url"].endswith("name=Ada&city=Oslo+%E5%B8%82&size=Large&gift=on")
    assert recorded == replay(f"{site}/form", episode)


def test_menus_frames_tabs_and_the_browser_s_own_buttons(site, tmp_path, caplog):
    async def work(hands):
        await hands.click("button", hands.page.frames[1])
        await hands.until(1)
        await hands.click("#plain")
        await hands.until(1)
        await hands.point_at("li button")
        await hands.click("li a")
        await hands.until(3)
        await hands.page.go_back()
        await hands.until(4)
        await hands.click("[target]")
        await hands.until(5)
        await hands.point_at("#plain")  # Back in the first tab.
        await hands.until(6)
        await hands.page.goto(f"{site}/form")
        await hands.until(7)
        await (await hands.session.context.new_page()).goto(f"{site}/rakes")
        await hands.until(8)

    episode = record(site + "/", work)
    names = [step.action.split("(")[0] for step in episode.steps]
    assert names[:5] == ["click", "hover", "click", "go", "click"]
    assert [step.action for step in episode.steps[5:]] == [
        "switch_tab(1)",
        f"jump_to('{site}/form', False)",
        f"jump_to('{site}/rakes', True)",
        "finish()",
    ]
    assert not any(step.error for step in episode.steps)
    hover, click = (step.observation["html"] for step in episode.steps[1:3])
    assert "Pressed" in hover and "Rakes" not in hover and "Rakes" in click
    assert "not recorded" in caplog.text
    last = episode.steps[-1].observation
    assert last["tabs"] == "1. Order\n2. help\n3. rakes <-- current tab"
    assert replay(site + "/", episode)[-1]["tabs"] == last["tabs"]
    examples = examples_from_recording(episode, WebSite("mine", site))
    data.write_examples(tmp_path / "recorded.jsonl", [examples[2], examples[4]])
    assert data.replay_examples(tmp_path / "recorded.jsonl", delay=0).rate == 1


def test_enter_submits_and_a_password_is_never_recorded(serve):
    form = """<form action="/in" method="post">
    <input name="q"><input type="password" name="p"><button>Go</button>"""
    posted = []
    url = serve({"/": form, "/in": lambda request: posted.append(request.body) or form})

    async def work(hands):
        await hands.click("[name=p]")
        await hands.page.keyboard.type("hunter2")
        await hands.until(0)
        await hands.click("[name=q]")
        await hands.page.keyboard.type("ada\n")
        await hands.until(2)

    episode = record(url + "/", work)
    asked, typed, _ = (step.action for step in episode.steps)
    assert asked.startswith("user_input(") and typed == "type_string('A', 'ada', True)"
    assert posted == [b"q=ada&p=hunter2"]
    assert "hunter2" not in repr(episode)
