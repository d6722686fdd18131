"""Both pages in a real browser, with markup wherever someone else's text can reach them."""

import io
import json

import pytest
from PIL import Image
from playwright.async_api import expect
from support.offline_data import write_steps
from support.runs import episodes_from, write_run
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.evaluate.offline import Benchmark, evaluate_offline
from awg_agents.prompt import build_prompt
from awg_agents.report import build_leaderboard, to_html, viewer, write_viewer
from awg_agents.trajectory import Episode, Step
from awg_env.actions import tool_schemas
from awg_env.browser import Session, SessionOptions, run
from awg_env.chat import with_image, without_pixels
from awg_env.errors import ConfigError
from awg_env.observation.fields import TEXT_KEYS

MARKUP = """</script></pre>"'><!--<script><marquee onstart=alert(1)>{{ 7*7 }} &amp; 你好"""
PAGE = "< <h3| Orders> <input[A]| Search> <button[B]| Go> >"


def visit(file, check):
    """Runs `check(page)`, and fails if the page loads anything, errs, or gains our markup."""

    async def browse():
        session = await Session.open(SessionOptions())
        try:
            page = await session.context.new_page()
            troubles, requests = [], []
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("console", lambda message: troubles.append(message.text))
            page.on("request", lambda request: requests.append(request.url))
            await page.goto(file.as_uri())
            await check(page)
            assert await page.locator("marquee").count() == 0
            assert troubles == []
            assert {url.partition("#")[0] for url in requests} == {file.as_uri()}
        finally:
            await session.close()

    run(browse())


def png(width):
    image = io.BytesIO()
    Image.new("RGB", (width, 10)).save(image, "PNG")
    return image.getvalue()


@pytest.fixture
def folder(tmp_path):
    seen = {"task": "Find boots.", "html": PAGE, "history": "None"}
    steps = (
        Step(seen, "# Try this.\nclick('Z')", "click('Z')", "There is no Z.", screenshot=png(33)),
        Step(seen, "click('B')", "click('B')"),
    )
    episodes = episodes_from({"b": "10?", "c": "0"})
    episodes.append(Episode("AutoWeb-MiniWoB-v0", "a", 7, steps, True, 1.0))
    episodes.append(Episode("AutoWeb-MiniWoB-v0", "d", 0, (), None, detail="The site is down."))
    return write_run(tmp_path / "run", episodes)


def test_the_viewer_steps_through_an_episode(folder):
    assert CliRunner().invoke(build_app(), ["view", str(folder)]).exit_code == 0

    async def check(page):
        await expect(page.locator("#goal")).to_have_text("Find boots.")
        await expect(page.locator("#reply")).to_contain_text("# Try this.")
        await expect(page.locator("#error")).to_have_text("There is no Z.")
        await expect(page.locator("#screenshot")).to_have_js_property("naturalWidth", 33)
        await page.keyboard.press("ArrowRight")
        await page.reload()
        await expect(page.locator("#action")).to_have_text("click('B')")
        await expect(page.locator("#html .target")).to_contain_text("<button[B]| Go>")
        await expect(page.locator("#error")).to_be_hidden()
        await expect(page.locator("#screenshot")).to_be_hidden()
        await page.keyboard.press("j")
        await expect(page.locator("#goal")).to_have_text("Press Go.")

    visit(folder / "view.html", check)


def test_the_viewer_shows_what_the_model_was_sent_and_thought(tmp_path):
    steps = []
    for page in (PAGE, MARKUP):
        seen = {"task": "Find boots.", "html": page}
        shown = with_image(build_prompt(seen, tools=True), Image.new("RGB", (1, 1)))
        sent = [*map(without_pixels, shown)]
        trace = {"messages": sent, "tools": tool_schemas(), "extras": {"note": MARKUP}}
        steps.append(Step(seen, "", None, reward=-0.25, reasoning=MARKUP, **trace))
    episode = Episode("E", "a", 0, tuple(steps), False, final_observation={"html": MARKUP})
    write_viewer(write_run(tmp_path / "run", [episode]), tmp_path / "view.html")

    async def check(page):
        await expect(page.locator("#final")).to_be_hidden()
        await page.keyboard.press("ArrowRight")
        tools, system, user = await page.locator("#messages pre").all_text_contents()
        assert tools.startswith("click, hover") and system == sent[0]["content"]
        assert user == f"[the screenshot]\n{sent[1]['content'][1]['text']}"
        for name in ("reasoning", "final"):
            await expect(page.locator(f"#{name}")).to_have_text(MARKUP)
        await expect(page.locator("#reward")).to_have_text("reward -0.25")

    visit(tmp_path / "view.html", check)


def test_the_viewer_filters_by_task_and_outcome(folder):
    write_viewer(folder, folder / "view.html")

    async def check(page):
        rows = page.locator(".row")
        await expect(rows).to_have_count(6)
        await page.select_option("#outcome", "failure")
        await expect(rows).to_have_count(2)
        await page.select_option("#task", "b")
        await expect(rows).to_have_count(1)
        await expect(page.locator("#facts")).to_contain_text("seed 1")
        await page.select_option("#task", "d")
        await expect(page.locator("#nothing")).to_be_visible()
        await page.select_option("#outcome", "unscored")
        await expect(page.locator("#detail")).to_have_text("The site is down.")

    visit(folder / "view.html", check)


def test_the_viewer_shows_markup_as_text(tmp_path):
    step = Step(dict.fromkeys(TEXT_KEYS, MARKUP), MARKUP, MARKUP, MARKUP)
    episode = Episode("env", MARKUP, 0, (step, step), False, 0, MARKUP, MARKUP, MARKUP)
    folder = write_run(tmp_path / "<marquee>", [episode], policy=MARKUP)
    write_viewer(folder, tmp_path / "view.html")

    async def check(page):
        assert await page.title() == "<marquee>"
        for field in ("goal", "answer", "detail", "history", "tabs", "action", "error", "reply"):
            assert await page.locator(f"#{field}").text_content() == MARKUP
        laid_out = await page.locator("#html").text_content()
        assert laid_out.replace(" ", "") == MARKUP.replace(" ", "")
        await page.check("#raw")
        assert await page.locator("#html").text_content() == MARKUP
        await page.select_option("#task", MARKUP)
        await expect(page.locator(".row")).to_have_count(1)

    visit(tmp_path / "view.html", check)


def test_the_viewer_shows_what_an_offline_step_expected(tmp_path):
    steps = Benchmark("autowebbench", write_steps(tmp_path / "steps.json"))
    evaluate_offline(steps, lambda _: "click('C')", tmp_path / "run")
    write_viewer(tmp_path / "run", tmp_path / "view.html")

    async def check(page):
        await expect(page.locator("#expected")).to_have_text("click('B')")
        await expect(page.locator("#html .wanted")).to_contain_text("Go")
        await expect(page.locator("#html .target")).to_contain_text("Help")

    visit(tmp_path / "view.html", check)


def test_the_viewer_reaches_every_episode_of_a_long_exported_run(tmp_path):
    Run(write_run(tmp_path / "run", episodes_from({"a": "1" * 400}))).export(tmp_path / "kept")
    write_viewer(tmp_path / "kept", tmp_path / "view.html")

    async def check(page):
        await expect(page.locator("#html")).to_have_text("This run keeps no observations.")
        await page.click("#more")
        await page.locator(".row").last.click()
        await expect(page.locator("#facts")).to_contain_text("seed 399")

    visit(tmp_path / "view.html", check)


def test_a_page_can_hold_part_of_a_run_and_has_a_limit(folder, tmp_path, monkeypatch):
    page = tmp_path / "view.html"
    assert write_viewer(folder, page, tasks=["b", "d"], outcome="unscored") == 2
    with pytest.raises(ConfigError, match="Unknown task of this run 'e'"):
        write_viewer(folder, page, tasks=["e"])
    monkeypatch.setattr(viewer, "MAX_PAGE_BYTES", 100)
    with pytest.raises(ConfigError, match="--tasks"):
        write_viewer(folder, page)


def tried(attempt, calls, success):
    steps = tuple(Step({"task": "Log in.", "html": PAGE}, call, call) for call in calls)
    return Episode("E", MARKUP, 10**6, steps, success, float(bool(success)), attempt=attempt)


def test_the_viewer_shows_a_stages_curves_and_where_its_tries_part(tmp_path):
    (tmp_path / "rollouts").mkdir()
    (tmp_path / "stage.json").write_text("{}")
    rounds = [{"round": n, "success": n / 10, f"success/{MARKUP}": n / 10} for n in (1, 2, 10)]
    updates = [{"step": 1, "loss": float("nan")}, {"step": 2, "loss": -0.5}]
    (tmp_path / "log.json").write_text(json.dumps({"log": rounds + updates}))
    tries = [
        tried(0, ["click('A')", "click('C')"], False),
        tried(1, ["click('A')", "click('B')", "finish()"], True),
        tried(2, [], None),
    ]
    for number, episodes in ((2, tries[1:2]), (10, tries[:2]), (11, tries[2:])):
        advantages = [[-1.0, -1.5], [1.0, 1.5, 1.0]] if number == 10 else [None]
        group = {"episodes": [each.to_record() for each in episodes], "advantages": advantages}
        (tmp_path / f"rollouts/round-{number}.jsonl").write_text(json.dumps(group))
    assert write_viewer(tmp_path, tmp_path / "view.html", rounds=[2]) == 1
    assert CliRunner().invoke(build_app(), ["view", str(tmp_path)]).exit_code == 0

    async def check(page):
        await expect(page.locator("figcaption")).to_have_text(
            ["success", "success by task", "loss"]
        )
        await expect(page.locator("#episode")).to_be_hidden()
        await page.locator(".cells button").last.click()
        await expect(page.locator(".row")).to_have_count(1)
        await expect(page.locator("#parting")).to_have_text("They part at step 2")
        parts = page.locator("#tries .parts")
        await expect(parts).to_have_text(["click('C')advantage -1.50", "click('B')advantage +1.50"])
        await parts.last.click()
        await page.reload()
        await expect(page.locator("#action")).to_have_text("click('B')")
        await expect(page.locator("#facts")).to_contain_text("try 2")
        await page.keyboard.press("j")
        await expect(page.locator("#facts")).to_contain_text("round 11")

    visit(tmp_path / "view.html", check)


def test_the_viewer_sets_two_runs_side_by_side(tmp_path):
    first = write_run(tmp_path / "sft", episodes_from({"same": "10", MARKUP: "11?"}))
    second = write_run(tmp_path / "rl", episodes_from({"same": "10", MARKUP: "001"}), policy="hf:m")
    assert CliRunner().invoke(build_app(), ["view", str(first), str(second)]).exit_code == 0

    async def check(page):
        await expect(page.locator("#overview h2")).to_contain_text("only A solves 2, and only B 0")
        await expect(page.locator("#overview .settings")).to_contain_text("hf:m")
        await expect(page.locator("#overview button")).to_have_text([MARKUP])
        await page.click("#overview button")
        await expect(page.locator(".row")).to_have_count(2)
        await expect(page.locator("#tries tr").first).to_contain_text("✓ A: sftreward 0✕ B: rl")

    visit(first / "view-rl.html", check)


def test_the_leaderboard_page(tmp_path):
    for name, marks, scripted in (
        ("low", "100", False),
        ("<marquee>", "110", False),
        ("s", "111", True),
    ):
        episodes = episodes_from({MARKUP: marks})
        write_run(tmp_path / name, episodes, policy=MARKUP, scripted=scripted, note=MARKUP)
    write_run(tmp_path / "other", episodes_from({"a": "1"}))
    file = tmp_path / "leaderboard.html"
    file.write_text(to_html(build_leaderboard([tmp_path])), encoding="utf-8")

    async def check(page):
        await expect(page.locator(".board")).to_have_count(2)
        board = page.locator(".board").first
        await expect(board.locator(".name")).to_have_text(["<marquee>", "low", "s"])
        await expect(board.locator(".rank")).to_have_text(["1", "2", "–"])
        await expect(board.locator(".policy")).to_have_text([MARKUP] * 3)
        await expect(board.locator(".unranked .badge")).to_have_text("scripted")
        await expect(board.locator(".breakdown tbody th")).to_have_text(MARKUP)
        await expect(board.locator(".comparison")).to_contain_text("+33.3")
        await expect(page.locator(".published")).to_contain_text("89.3%")
        bar, track = [await board.locator(s).first.bounding_box() for s in (".bar", ".track")]
        assert bar["width"] / track["width"] == pytest.approx(2 / 3, abs=0.01)

    visit(file, check)


def test_each_point_of_a_step_is_marked_on_its_screenshot(tmp_path):
    batch = "click_at(10, 2)\ntype_text('click_at(1, 1)')\ndrag_to(20, 5, 30, 5)"
    calls = (batch, "scroll_at(30, 8, 0, 500)", "finish()")
    steps = tuple(Step({"task": "Go."}, call, call, screenshot=png(40)) for call in calls)
    run_folder = write_run(tmp_path / "run", [Episode("AutoWeb-MiniWoB-v0", "a", 0, steps, True)])
    write_viewer(run_folder, tmp_path / "view.html")

    async def check(page):
        await expect(page.locator(".point")).to_have_text(["1 click", "3 drag"])
        screen = await page.locator("#screenshot").bounding_box()
        ring = await page.locator(".point").first.bounding_box()
        scale = screen["width"] / 40
        assert scale > 5
        assert ring["x"] + ring["width"] / 2 - screen["x"] == pytest.approx(10 * scale, abs=2)
        assert ring["y"] + ring["height"] / 2 - screen["y"] == pytest.approx(2 * scale, abs=2)
        drag = await page.locator(".arrow").bounding_box()
        assert drag["x"] + drag["width"] - screen["x"] == pytest.approx(30 * scale, abs=2)
        await page.keyboard.press("ArrowRight")
        await expect(page.locator(".point")).to_have_text(["scroll"])
        scroll = await page.locator(".arrow").bounding_box()
        assert scroll["y"] - screen["y"] == pytest.approx(8 * scale, abs=2)
        assert scroll["height"] > scroll["width"]
        await page.keyboard.press("ArrowRight")
        await expect(page.locator(".point")).to_have_count(0)

    visit(tmp_path / "view.html", check)
