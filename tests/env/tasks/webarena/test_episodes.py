"""Official tasks and small ones of our own, played in Chromium on the stand-in sites."""

import pytest
from support.web import Reply
from support.webarena_play import BIOGRAPHY, element, finish, play, set_biography
from support.webarena_sites import ChatServer, ResetService, Server, page, stand_ins

from awg_env.errors import ConfigError, EnvFault


def jump(url, new_tab=False):
    return f"jump_to({url!r}, {new_tab})"


def page_check(*targets):
    listed = [{"url": "last", "locator": ""} | target for target in targets]
    return {"eval": {"eval_types": ["program_html"], "program_html": listed}}


def equals(locator, text, **more):
    return {"locator": locator, "required_contents": {"exact_match": text}, **more}


def test_an_answer_is_scored_once_at_the_end(make):
    env = make(task=7)
    obs, info = env.reset(seed=0)
    assert obs["task"].startswith("Tell me the full address of all international airports")
    assert info["task_id"] == "7"
    answer = env.unwrapped.suite.catalog.get("7").eval.reference_answers.exact_match
    _, reward, terminated, truncated, info = env.step(f"finish({answer!r})")
    assert (reward, terminated, truncated, info["success"]) == (1, True, False, True)
    assert play(env, 7, answer="Pittsburgh")["success"] is False


def test_url_match_reads_the_active_tab_at_the_end(make, sites):
    env = make(task=44)
    _, info = env.reset()
    _, reward, terminated, *_ = env.step(f"click({element(info, 'To-Do List')!r})")
    assert (reward, terminated) == (0, False)
    assert finish(env)["success"] is True
    todos = jump(f"{sites['gitlab'].url}/dashboard/todos", new_tab=True)
    assert play(env, 44, todos, "switch_tab(1)")["success"] is False


def test_several_start_tabs_with_the_first_in_front(make, sites):
    obs, _ = make(task=431).reset()
    assert obs["url"].startswith(f"{sites['shopping'].url}/tall-pink-taper-candles")
    assert obs["tabs"].count("Stand-in") == 3


def test_the_goal_is_the_intent_and_the_hints_asked_for(make, sites):
    env = make(task=[7, 97])
    intents = {key: task.intent for key, task in env.unwrapped.suite.catalog.tasks.items()}
    assert env.reset(options={"task": 7})[0]["task"] == intents["7"]
    assert f"wikipedia at {sites['wikipedia'].url}" in env.reset(options={"task": 97})[0]["task"]
    goal = make(task=97, na_hint=True, site_hint=False).reset()[0]["task"]
    assert goal == intents["97"] + ' If the task cannot be done, finish with the answer "N/A".'


def test_with_a_hook_no_episode_meets_earlier_work(make, sites):
    sites["reddit"].biography = BIOGRAPHY
    with ResetService([sites["reddit"]]) as service:
        env = make(task=[27, 400], reset_hook=service.url)
        assert play(env, 400)["success"] is False
        assert set_biography(env, BIOGRAPHY)["success"] is True
        assert play(env, 400, restore=False)["success"] is None
        assert play(env, 400)["success"] is False
        service.requests.clear()
        for _ in range(3):  # It only reads.
            play(env, 27)
        assert [request.path for request in service.requests].count("/reset") == 1
    with pytest.raises(ConfigError, match="no reset hook"):
        make(task=400).reset(options={"restore": True})


def test_with_no_hook_earlier_work_is_never_credited(make):
    env = make(task=400)
    assert set_biography(env, BIOGRAPHY)["success"] is True
    assert play(env, 400)["success"] is None
    info = play(make(task=400), 400)
    assert info["success"] is None and "before the first action" in info["detail"]


def test_an_old_post_earns_nothing(make, sites, task_file):
    sites["reddit"].posts.append("is car necessary in NYC")
    assert play(make(task=601), 601, jump(f"{sites['reddit'].url}/f/nyc/1/x"))["success"] is None
    start = {"sites": ["reddit"], "start_url": "__REDDIT__/f/nyc/1/x"}
    reply = page_check({"required_contents": {"must_include": ["necessary"]}})
    assert play(make(task_file=task_file(start | reply)), 0)["success"] is None


def test_an_old_item_earns_nothing_after_other_work_but_a_new_one_does(make, sites, task_file):
    forum = sites["reddit"]
    start = {"sites": ["reddit"], "start_url": "__REDDIT__/submit/nyc"}
    start["storage_state"] = "reddit_state.json"
    check = page_check({"required_contents": {"must_include": ["necessary"]}})
    path = task_file(start | check, start | check | {"task_type": "navigate"})

    def post(title, then_open):
        env = make(task_file=path)
        _, info = env.reset(options={"task": 0})
        env.step(f"type_string({element(info, 'Title')!r}, {title!r}, True)")
        env.step(jump(f"{forum.url}/f/nyc"))
        env.step(jump(f"{forum.url}/f/nyc/{then_open}/another-title"))
        return finish(env)

    assert post("is car necessary in NYC", then_open=1)["success"] is True
    info = post("Something else", then_open=1)
    assert info["success"] is None and "when it first opened" in info["detail"]
    assert post("is car necessary in NYC", then_open=3)["success"] is True
    assert play(make(task_file=path), 1, jump(f"{forum.url}/f/nyc/1/x"))["success"] is True


def test_a_draft_that_only_the_agents_page_holds_is_its_own(make, sites, task_file):
    start = {"sites": ["reddit"], "start_url": "__REDDIT__", "storage_state": "reddit_state.json"}
    check = page_check(equals("document.querySelector('input').value", "A draft"))
    env = make(task_file=task_file(start | check))
    env.reset()
    *_, info = env.step(jump(f"{sites['reddit'].url}/submit/nyc"))
    env.step(f"type_string({element(info, 'Title')!r}, 'A draft', False)")
    assert finish(env)["success"] is True


def test_environments_that_do_not_take_turns_earn_nothing_from_each_other(make, sites):
    idle = make(task=400)
    idle.reset()
    assert set_biography(make(task=400), BIOGRAPHY)["success"] is True
    assert finish(idle)["success"] is None
    idle.reset(options={"task": 27})
    make(task=400, reset_hook=lambda urls: sites["reddit"].restore()).reset()
    assert "restored the sites" in finish(idle)["detail"]


def test_replicas_keep_their_own_state(make, sites):
    with stand_ins() as others:
        env = make(task=400, sites=[sites.urls, others.urls])
        assert set_biography(env, BIOGRAPHY, replica=1)["success"] is True
        assert play(env, 400, replica=0)["success"] is False


def test_the_latest_order_is_found_through_the_rest_api(make, sites):
    env, shop = make(task=436), sites["shopping"]
    env.reset()
    shop.orders[190] = "B07DFJ5XKH"
    assert finish(env)["success"] is True
    assert "/sales/order/view/order_id/190/" in [request.path for request in shop.requests]
    shop.orders[191] = "B000WRONG"
    assert play(env, 436)["success"] is False
    shop.pages["/rest/V1/orders"] = Reply(status=503)
    info = play(env, 436)
    assert info["success"] is None
    assert "503" in info["detail"]


def test_the_latest_review_and_a_members_role(make, sites):
    envs = [make(task=task) for task in (485, 585)]
    assert [play(*each)["success"] for each in zip(envs, (485, 585), strict=True)] == [False] * 2
    for env in envs:
        env.reset()
    sites["gitlab"].members |= {"vinta2": "Reporter", "vinta": "Guest"}
    sites["shopping"].reviews["B00J8RZL7I"] = [("Ann", 20), ("Emma Lopez", 100)]
    assert [finish(env)["success"] for env in envs] == [True, True]


def test_a_new_post_is_found_from_the_last_url(make, sites):
    env = make(task=601)
    env.reset()
    *_, info = env.step(jump(f"{sites['reddit'].url}/submit/nyc"))
    env.step(f"type_string({element(info, 'Title')!r}, 'is car necessary in NYC', True)")
    assert finish(env)["success"] is True


def test_locators_are_read_as_the_official_harness_reads_them(make, sites, task_file):
    sites["map"].pages["/"] = page("<p id=a>1 &amp;amp; 2</p><input name=n value=7><b>x &lt; y</b>")
    set_title = "document.title = '{}'".format
    path = task_file(
        page_check(
            equals("document.querySelector('#a').outerText", "1 & 2"),
            equals("document.querySelector('[name=\"n\"').value", "7"),
            equals("document.querySelector('i')", "None"),
            equals("document.querySelector('i').outerText", ""),
            equals("document.links.length", "0"),
            equals("document.hidden === 5", "False"),
            equals("[...document.querySelectorAll('b')].map((b) => b.tagName)", "['B']"),
            equals("document.title", "a", prep_actions=[set_title("a"), "x.y", set_title("b")]),
            {"required_contents": {"must_include": ["nothing |OR| <b>x < y</b>"]}},
            equals("document.title", "Stand-in", url="__MAP__/missing"),
        )
    )
    sites["map"].pages["/missing"] = page("Gone", 404)
    info = play(make(task_file=path), 0)
    assert (info["success"], info["detail"]) == (True, "")


def test_an_opened_page_gets_the_official_wait(make, sites, task_file):
    sites["map"].pages["/late"] = page(
        "<script>setInterval(() => { document.title = performance.now() > 1400 }, 20)</script>"
    )
    path = task_file(page_check(equals("document.title", "true", url="__MAP__/late")))
    assert play(make(task_file=path, score_wait=1.5), 0)["success"] is True


@pytest.mark.parametrize(
    ("action", "arguments", "steps", "answer"),
    [
        ("gibberish", {}, 3, "Early stop: Failed to parse actions for 3 times"),
        ("scroll_page('down')", {}, 3, "Early stop: Same action for 3 times"),
        ("gibberish", {"forced_stops": False, "max_steps": 4}, 4, "Early stop: Reach max steps 4"),
    ],
)
def test_a_forced_stop_is_still_scored(make, task_file, action, arguments, steps, answer):
    checks = {"eval_types": ["string_match"], "reference_answers": {"exact_match": answer}}
    env = make(task_file=task_file({"eval": checks}), **arguments)
    env.reset()
    results = [env.step(action) for _ in range(steps)]
    assert [result[2] or result[3] for result in results] == [False] * (steps - 1) + [True]
    assert results[-1][4]["success"] is True


def test_with_no_judge_only_a_certain_score_is_given(make):
    env = make(task=[16, 22, 173])
    info = play(env, 16, answer="driving: 2min")
    assert info["success"] is None
    assert "needs a judge" in info["detail"]
    assert play(env, 22, answer="'N/A'")["success"] is True
    assert play(env, 22, answer="Nobody does.")["success"] is None
    assert play(env, 173, answer="Yes")["success"] is False  # It is on the wrong page.


def test_an_endpoint_judges_each_item(make):
    with ChatServer("correct", "correct", "correct", "incorrect", "same", "Hmm.") as server:
        env = make(task=[16, 22], judge={"model": "m", "base_url": server.url})
        outcomes = [play(env, task, answer="An answer")["success"] for task in (16, 16, 22, 22)]
    assert outcomes == [True, False, True, None]
    assert "There is no review about under water photo" in server.requests[4].body


def test_a_page_can_be_judged_as_in_webarena_lite(make, task_file):
    calls = []
    target = {"locator": "document.title", "required_contents": {"fuzzy_match": ["a", "b"]}}
    env = make(task_file=task_file(page_check(target)), judge=lambda *case: not calls.append(case))
    assert play(env, 0)["success"] is True
    assert calls == [("Say yes.", "a", "Stand-in"), ("Say yes.", "b", "Stand-in")]


def test_a_check_waits_for_a_slow_page_to_load(make, sites, task_file):
    sites["map"].pages |= {"/heavy": page("<img src=/slow>"), "/slow": Reply(delay=1.5)}
    path = task_file(page_check(equals("document.readyState", "complete", url="__MAP__/heavy")))
    assert play(make(task_file=path, settle_timeout=0.1), 0)["success"] is True


@pytest.mark.parametrize("reply", [page("Starting", 502), Reply(status=503)])
def test_a_site_that_is_down_is_never_scored_0(make, sites, task_file, reply):
    sites["map"].pages["/down"] = reply
    checked = page_check(equals("document.title", "x", url="__MAP__/down"))
    env = make(task_file=task_file(checked, {"start_url": "__MAP__/down"}))
    assert play(env, 0)["success"] is None
    with pytest.raises(EnvFault, match=f"answered HTTP {reply.status}"):
        env.reset(options={"task": 1})


def test_an_internal_error_is_the_sites_only_if_its_front_page_fails_too(make, sites, task_file):
    gitlab, broken = sites["gitlab"], page("Exception", 500)
    gitlab.pages["/never/created"] = broken
    start = {"sites": ["gitlab"], "start_url": "__GITLAB__/explore"}
    checked = page_check(equals("document.title", "x", url="__GITLAB__/never/created"))
    arrived = {"eval": {"eval_types": ["url_match"], "reference_url": "__GITLAB__/never/created"}}
    path = task_file(start | checked, start | arrived, {"start_url": "__GITLAB__/never/created"})
    env, there = make(task_file=path), jump(f"{gitlab.url}/never/created")
    assert play(env, 0)["success"] is False
    gitlab.pages["/"] = broken
    assert play(env, 0)["success"] is None
    env.reset(options={"task": 1})
    *_, over, info = env.step(there)
    assert (info if over else finish(env))["success"] is None
    with pytest.raises(EnvFault, match="500"):
        env.reset(options={"task": 2})


@pytest.mark.parametrize("scoring", ["classic", "verified"])
def test_the_right_address_on_a_site_that_is_down_is_unscored(make, sites, scoring):
    env = make(task=44, scoring=scoring)
    env.reset()
    sites["gitlab"].pages["/dashboard/todos"] = page("Starting", 502)
    *_, over, info = env.step(jump(f"{sites['gitlab'].url}/dashboard/todos"))
    assert (info if over else finish(env))["success"] is None


def test_a_site_that_stops_before_a_check_leaves_it_unscored(make, sites, task_file):
    path = task_file(page_check(equals("document.title", "x", url="__WIKI__/page")))
    with Server() as wiki:
        env = make(task_file=path, sites=sites.urls | {"WIKI": wiki.url})
        env.reset()
    assert finish(env)["success"] is None


def test_ending_on_a_dead_link_is_the_agents_failure(make, task_file):
    with Server() as gone:
        pass
    post = equals("document.title", "x", url="func:reddit_get_post_url('__last_url__')")
    env = make(task_file=task_file(page_check(post)))
    env.reset()
    assert env.step(jump(gone.url))[0]["error"]
    assert finish(env)["success"] is False
