"""The observation after an action includes what the action set going."""

import pytest
from support.one_page import one_page_suite
from support.web import NEVER, Reply

from awg_env.async_env import AsyncEnv
from awg_env.env import WebEnv


def test_an_autocomplete_after_a_debounce_and_a_request(visit):
    page = visit(
        """<input aria-label=City oninput="clearTimeout(window.t); t = setTimeout(suggest, 300)">
        <ul id=list></ul><script>suggest = async () =>
          list.innerHTML = `<li onclick=did(1)>${await (await fetch("/find")).text()}`</script>""",
        {"/find": Reply("Paris", delay=0.3)},
    )
    # Often enough that a debounce would be taken for a poll, if use alone made it one.
    for _ in range(4):
        page.behind_its_back("list.innerHTML = ''")
        page.type("City", "Pa")
        assert "Paris" in page.html
    page.click("Paris")
    assert page.effect == "1"


def test_chained_requests_transitions_and_late_navigation(visit):
    page = visit(
        """<button onclick="fetch('/a').then(() => fetch('/a?2')).then(() => p.style.opacity = 1)"
        >Load</button><p id=p style="opacity:0;transition:opacity .2s .2s">Ready</p>
        <button onclick="setTimeout(() => location = '/next', 200)">Later</button>""",
        {"/a": Reply(delay=0.15), "/next": Reply("<p>Arrived", delay=0.2)},
    )
    page.click("Load")
    assert "Ready" in page.html
    page.click("Later")
    assert "Arrived" in page.html


# Work in slices, as React's scheduler does it: no timer, and no change until the last one.
SLICES = """<button onclick=port2.postMessage(0)>Start</button><p id=p>Waiting</p><script>
    const {port1, port2} = new MessageChannel();
    port1.onmessage = ({data}) => {
      for (const end = performance.now() + 1; performance.now() < end; );
      data < LAST ? port2.postMessage(data + 1) : p.innerText = "Done";
    }</script>"""


def test_queued_tasks_run_before_the_page_is_read(visit):
    page = visit(SLICES.replace("LAST", "30"))
    page.click("Start")
    assert "Done" in page.html


def test_tasks_that_never_end_do_not_keep_a_page_loading(visit):
    page = visit(SLICES.replace("LAST", "Infinity"))
    page.click("Start")
    assert "Waiting" in page.html and "kind=loading" not in page.html


@pytest.mark.parametrize("skip", [False, True])
def test_skipped_transitions_still_end_and_tell_the_page(serve, skip):
    page = """<button onclick="p.style.opacity = 0.5">Fade</button><p id=p
        style="transition:opacity .9s" ontransitionend="if (++ended < 8) style.opacity = 1 / (ended + 2);
        else innerText = 'Done'">Fading</p><script>ended = 0</script>"""

    suite = one_page_suite(serve({"/": page}), skip_animations=skip)
    with WebEnv(AsyncEnv(suite)) as env:
        env.reset(seed=0)
        # Left to run, the eight transitions outlast the wait.
        assert ("Done" in env.step("click('A')")[0]["html"]) == skip


def test_infinite_scroll(visit):
    page = visit(
        """<div id=feed></div><p id=end>Loading</p><script>let count = 0;
        new IntersectionObserver(async ([entry]) => {
          if (!entry.isIntersecting) return;
          await fetch("/more?" + count);
          feed.innerHTML += `<p style=height:1000px>batch${++count}</p>`;
        }).observe(end)</script>""",
        {"/more": Reply(delay=0.1)},
    )
    assert "batch1" in page.html
    page.do("scroll_page('down')")
    assert "batch2" in page.html


def test_a_page_that_never_rests_does_not_time_out(visit):
    page = visit(
        """<style>@keyframes spin {to {rotate: 1turn}}</style><p style="animation:spin 1s infinite">o</p>
        <p id=clock></p><button onclick="fetch('/stream').then((r) => r.text()); did(1)">Go</button>
        <script>new EventSource("/stream"); fetch("/never"); setInterval(() => fetch("/slow"), 50);
        (function poll() { fetch("/slow?t=" + Date.now()); setTimeout(poll, 100) })();
        (function draw() { clock.textContent = Date.now(); requestAnimationFrame(draw) })()</script>""",
        {
            "/stream": Reply(
                "data: x\n\n", headers={"Content-Type": "text/event-stream"}, endless=True
            ),
            "/never": Reply(delay=NEVER),
            "/slow": Reply(delay=0.05),
        },
        settle_timeout=1,
    )
    page.click("Go")
    assert page.effect == "1" and not page.truncated


def test_what_runs_on_animation_frames(visit):
    page = visit(
        """<button onclick="n = 0; step()">Go</button><p id=p></p><script>function step() {
          if (++n < 45) requestAnimationFrame(step); else p.textContent += "Done" }</script>"""
    )
    for times in 1, 2, 3:
        page.click("Go")
        assert page.html.count("Done") == times


def test_what_runs_inside_a_shadow_tree(visit):
    page = visit(
        """<div id=host></div><script>const root = host.attachShadow({mode: "closed"});
        root.innerHTML = `<button>Show</button><p style="opacity:0;transition:opacity 0s .4s">Ready`;
        root.firstChild.onclick = () => root.lastChild.style.opacity = 1</script>"""
    )
    page.click("Show")
    assert "Ready" in page.html


@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_the_wait_is_counted_from_the_arrival_of_a_slow_page(visit, target):
    filled = "<script>fetch('/data').then(() => document.body.append('Filled'))</script><p>Frame"
    page = visit(
        f"<a href=/hop target={target}>Open</a>",
        {
            "/hop": Reply(status=302, headers={"Location": "/slow"}, delay=1.5),
            "/slow": Reply(filled, delay=1.5),
            "/data": Reply(delay=0.3),
        },
        settle_timeout=2,
    )
    page.click("Open")
    assert "Filled" in page.html and "notice" not in page.html


def test_an_observation_taken_too_early_says_so(visit):
    page = visit(
        """<button onclick="fetch('/slow').then(() => p.append('Filled'))">Load</button><p id=p>""",
        {"/slow": Reply(delay=NEVER)},
        settle_timeout=1,
    )
    assert "notice" not in page.html
    page.click("Load")
    assert "kind=loading" in page.html
    page.hover("Load")
    assert "notice" not in page.html


def test_a_long_chain_of_zero_delay_timers_is_no_poll(visit):
    page = visit(
        """<button onclick="then(40)">Go</button><p id=p></p><script>
        const then = (left) => setTimeout(() => left ? then(left - 1) : p.append("Done"))</script>"""
    )
    for times in 1, 2, 3:
        page.click("Go")
        assert page.html.count("Done") == times


MESSAGES = """<style>@keyframes flash {0%, 100% {opacity: 0} 20%, 80% {opacity: 1}}</style>
    <button onclick="a.innerText = 'Card declined'; setTimeout(() => a.innerText = '', 1000)">A</button>
    <button onclick="b.style.opacity = 1; setTimeout(() => b.style.opacity = 0, 500)">B</button>
    <button onclick="c.style.animation = 'flash .9s'">C</button>
    <button onclick="setTimeout(() => d.remove(), 400)">D</button>
    <p id=a></p><p id=b style="opacity:0;transition:opacity .2s">Saved</p>
    <p id=c style=opacity:0>Sent</p><p id=d>Old news"""


@pytest.mark.parametrize(
    "options", [{}, {"skip_animations": True}, {"virtual_clock": True}], ids=str
)
def test_a_message_that_has_gone_again_is_noted(serve, options):
    with WebEnv(AsyncEnv(one_page_suite(serve({"/": MESSAGES}), **options))) as env:
        env.reset(seed=0)
        for name, message in {"A": "Card declined", "B": "Saved", "C": "Sent"}.items():
            seen = env.step(f"click('{name}')")[0]
            assert seen["history"].endswith(f'#Note: The page briefly showed "{message}"')
            assert message in seen["html"]
        assert env.step("hover('C')")[0]["history"].endswith("#No change")
        assert env.step("click('D')")[0]["history"].count("#Note") == 3


def test_a_spinner_is_no_message(visit):
    page = visit(
        """<button onclick="p.innerText = 'Loading'; setTimeout(() => {}, 300);
        fetch('/slow').then(() => p.innerText = 'Done')">Go</button><p id=p>""",
        {"/slow": Reply(delay=1)},
    )
    page.click("Go")
    assert "Done" in page.html and "#Note" not in page.obs["history"]
