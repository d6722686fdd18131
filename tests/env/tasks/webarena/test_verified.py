"""WebArena-Verified's own evaluator, on HARs that Chromium records on the stand-in sites."""

import json

import pytest
from support.webarena_play import BIOGRAPHY, element, finish, play, set_biography

from awg_env.actions import parse_action
from awg_env.files import read_json
from awg_env.tasks.webarena import WebArenaSuite, catalog, verified
from awg_env.tasks.webarena.deployments import OFFICIAL

MAP = "http://localhost:3000"


def answer(task_type, data=None, status="SUCCESS"):
    return json.dumps({"task_type": task_type, "status": status, "retrieved_data": data})


def test_its_tasks_need_no_judge():
    suite = WebArenaSuite(scoring="verified")
    assert len(suite.task_ids) == 812
    assert suite.warnings() == []
    assert suite.catalog.get("44").intent == "Open my todos page"
    assert len(WebArenaSuite("hard", scoring="verified").task_ids) == 258


def test_the_example_in_the_goal_is_a_valid_action():
    example = verified.ANSWER_FORMAT.partition("as in ")[2].partition("). ")[0] + ")"
    assert json.loads(parse_action(example).answer)["task_type"] == "RETRIEVE"


def test_a_structured_answer(make):
    env = make(task=0, scoring="verified")
    assert "retrieved_data" in env.reset()[0]["task"]
    assert finish(env, answer("RETRIEVE", ["Quest Lumaflex™ Band"]))["success"] is True
    for wrong in (answer("RETRIEVE", ["Band"]), "Quest Lumaflex™ Band", '{"status": 3}', ""):
        assert play(env, 0, answer=wrong)["success"] is False, wrong


def test_a_navigation_is_read_from_the_trace(make):
    env = make(task=44, scoring="verified")
    _, info = env.reset()
    env.step(f"click({element(info, 'To-Do List')!r})")
    assert finish(env, answer("NAVIGATE"))["success"] is True
    assert play(env, 44, answer=answer("NAVIGATE"))["success"] is False


def test_a_change_is_read_from_the_trace_which_can_be_kept(make, sites, tmp_path):
    env = make(task=400, scoring="verified", har_dir=tmp_path)
    assert set_biography(env, BIOGRAPHY, answer("MUTATE"))["success"] is True
    assert set_biography(env, "Novice", answer("MUTATE"))["success"] is False
    assert sorted(path.name for path in tmp_path.iterdir()) == ["400", "400.2"]
    kept = tmp_path / "400"
    assert "test1234" not in (kept / "network.har").read_text()
    urls = {"reddit": sites["reddit"].url}
    response = (kept / "agent_response.json").read_text()
    assert verified.evaluate(400, response, kept / "network.har", urls).success is True


def test_a_lost_trace_leaves_the_episode_unscored(tmp_path):
    (har := tmp_path / "network.har").write_text('{"log": {"entries": []}}')
    score = verified.evaluate(44, answer("NAVIGATE"), har, {"gitlab": "http://localhost:1"})
    assert score.success is None
    assert "WebArena-Verified failed" in score.detail


def test_every_expected_answer_passes_with_these_urls(tmp_path):
    """Only the trace can fail a right answer, and only four references are beyond the package."""
    urls = {name: url.replace("HOST", "localhost") for name, url in OFFICIAL.items()}
    request = {"url": "http://localhost/elsewhere", "method": "GET", "headers": []}
    entry = {"request": request, "response": {"status": 200, "headers": []}}
    (har := tmp_path / "network.har").write_text(json.dumps({"log": {"entries": [entry]}}))
    unscored, refused = [], []
    for task in read_json(catalog._asset("webarena-verified.json")):
        expected = {"retrieved_data": None} | task["eval"][0]["expected"]
        score = verified.evaluate(task["task_id"], json.dumps(expected), har, urls)
        if "AgentResponse" in score.detail:
            refused.append(task["task_id"])
            continue
        assert score.success or len(task["eval"]) > 1
        unscored += [task["task_id"]] * (score.success is None)
    assert (unscored, refused) == ([699, 700, 811], [319])


def navigated(tmp_path, task_id, *requests):
    """The verdict on a trace of these addresses, each with what its request accepts."""
    entries = [
        {
            "request": {
                "url": url,
                "method": "GET",
                "headers": [{"name": "Accept", "value": kind}, {"name": "Cookie", "value": "a=b"}],
            },
            "response": {"status": 200, "headers": []},
        }
        for url, kind in requests
    ]
    (har := tmp_path / "network.har").write_text(json.dumps({"log": {"entries": entries}}))
    urls = {"map": MAP, "wikipedia": "http://localhost:2", "shopping_admin": "http://localhost:3"}
    return verified.evaluate(task_id, answer("NAVIGATE"), har, urls).success


def test_two_map_tasks_ask_for_pages_that_cannot_be_the_last(tmp_path):
    colleges = [(f"{MAP}/relation/{number}", "text/html") for number in (583390395, 172206707)]
    for pages in (colleges, colleges[::-1]):
        assert navigated(tmp_path, 429, *pages) is False
        assert navigated(tmp_path, 430, *pages) is False
    assert navigated(tmp_path, 430, (f"{MAP}/TASK_430_MAP_RELATION_ID", "text/html")) is True


@pytest.mark.parametrize("task_id", [737, 738, 739, 740, 741, 759, 760])
def test_a_route_passes_only_if_the_routing_api_is_opened_as_a_page(tmp_path, task_id):
    task = read_json(catalog._asset("webarena-verified.json"))[task_id]
    ends = task["eval"][1]["expected"]["url"].rpartition("/")[2].removesuffix(".*$")
    shown, route = (f"{MAP}/directions", "text/html"), f"{MAP}/route/v1/driving/{ends}"
    assert navigated(tmp_path, task_id, shown, (route, "*/*")) is False
    assert navigated(tmp_path, task_id, shown, (route, "text/html")) is True
