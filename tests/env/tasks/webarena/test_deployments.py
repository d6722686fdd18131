import json

import gymnasium as gym
import pytest

from awg_env.errors import ConfigError
from awg_env.tasks.base import TaskRequest
from awg_env.tasks.webarena import WebArenaSuite

A, B, C = (f"http://localhost:{port}" for port in (1, 2, 3))


def urls(**arguments):
    return [entry["sites"] for entry in WebArenaSuite(**arguments).describe()["deployments"]]


def test_the_argument_beats_wa_variables_which_beat_the_original_ones(monkeypatch):
    variables = {"MAP": A, "WA_MAP": B, "GITLAB": A, "WA_GITLAB": f"{B}/", "REDDIT": f" {A}/ "}
    for name, value in (variables | {"WA_SHOPPING": "todo", "HOMEPAGE": "index.html"}).items():
        monkeypatch.setenv(name, value)
    assert urls(sites={"MAP": C}) == [{"map": C, "gitlab": B, "reddit": A}]
    assert urls(sites={"MAP": None, "GITLAB": ""}) == [{"reddit": A}]


@pytest.mark.parametrize("key", ["shopping_admin", "WA_SHOPPING_ADMIN", "__SHOPPING_ADMIN__"])
def test_urls_are_written_as_the_browser_writes_them(key):
    assert urls(sites={key: "HTTP://LocalHost:80/admin/"}) == [
        {"shopping_admin": "http://localhost/admin"}
    ]


def test_a_file_of_deployments(tmp_path):
    deployments = [{"GITLAB": A, "MAP": C}, {"GITLAB": B, "MAP": C}]
    (as_json := tmp_path / "sites.JSON").write_text(json.dumps(deployments, indent="\t"))
    (as_yaml := tmp_path / "sites.yaml").write_text(
        f"- GITLAB: {A}\n  MAP: {C}\n\n- gitlab: {B}/\n  map: {C}\n", "utf-8-sig", newline="\r\n"
    )
    expected = [{"gitlab": A, "map": C}, {"gitlab": B, "map": C}]
    assert urls(sites=as_json) == urls(sites=str(as_yaml)) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sites": {"GITLB": A}}, "Did you mean 'gitlab'"),
        ({"sites": {"MAP": "localhost:3000"}}, "MAP is 'localhost:3000', not a URL"),
        ({"sites": {"MAP": "http://localhost:99999"}}, "not a URL"),
        ({"sites": {"MAP": "http://<your-server-hostname>:3000"}}, "not a URL"),
        ({"sites": {"MAP": 3000}}, "not a URL"),
        ({"sites": {"MAP": f"{A}/#map=7"}}, "must end with its path"),
        ({"sites": {"MAP": A, "map": B}}, "MAP twice"),
        ({"sites": A}, "which site"),
        ({"sites": [A]}, "must map site names"),
        ({"sites": []}, "empty list"),
        ({"sites": [{"MAP": A}, {"MAP": A, "REDDIT": B}]}, "deployment 1 lacks REDDIT"),
        ({"sites": [{"REDDIT": A}, {"REDDIT": A}]}, "1 and 2 share"),
        ({"sites": [{"REDDIT": A}, {"REDDIT": B}], "reset_hook": C}, "1 and 2 share"),
        ({"reset_hook": "no-such-program --now"}, "not an executable"),
        ({"reset_hook": "true && true"}, "without a shell"),
        ({"reset_hook": lambda: None}, r"must take \(sites\)"),
        ({"judge": "gpt-4o"}, "'openai:MODEL'"),
        ({"judge": "no.such:judge"}, "No module named"),
        ({"judge": lambda answer: True}, r"must take \(intent, reference, answer\)"),
        ({"judge": {"model": "m", "baseurl": A}}, "did you mean 'base_url'"),
        ({"scoring": "verifed"}, "Did you mean 'verified'"),
        ({"scoring": "verified", "judge": "openai:m"}, "judge has no use"),
        ({"har_dir": "traces"}, "har_dir has no use"),
        ({"logins": "none"}, "logins"),
        ({"score_wait": -1}, "score_wait"),
    ],
)
def test_a_wrong_configuration_raises_at_once(arguments, message):
    with pytest.raises(ConfigError, match=message):
        WebArenaSuite(**arguments)


def test_secrets_stay_out_of_errors_and_the_record(monkeypatch):
    url = "http://ann:hunter2@localhost:1"
    for arguments in ({"sites": {"MAP": url}}, {"judge": {"model": "m", "base_url": url}}):
        with pytest.raises(ConfigError, match="user name or password") as raised:
            WebArenaSuite(**arguments)
        assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("WA_GITLAB_PASSWORD", "hunter2")
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    suite = WebArenaSuite(sites={"GITLAB": A}, judge="openai:m", reset_hook="echo hunter2")
    assert "hunter2" not in json.dumps(suite.describe()) + repr(suite.deployments[0].sites)
    assert suite.describe()["judge"]["model"] == "m"


def test_with_no_deployment_make_works_and_reset_says_what_to_do():
    env = gym.make("AutoWeb-WebArena-v0")
    with pytest.raises(ConfigError) as raised:
        env.reset(options={"task": 671})
    env.close()
    message = str(raised.value)
    assert "task 671 needs SHOPPING, REDDIT" in message
    assert "export WA_REDDIT=http://HOST:9999" in message
    assert "AutoWeb-Sandbox-v1" in message
    assert "GITLAB" not in message


def test_a_partial_deployment_draws_what_can_run_but_refuses_a_whole_run():
    suite = WebArenaSuite(sites={"MAP": A})
    assert {suite.groups(task_id) for task_id in suite.drawable()} == {("map",)}
    with pytest.raises(ConfigError, match=r"703 of the 812.*--tasks runnable"):
        suite.require_runnable()
    assert "up to 118 of the 812" in suite.warnings()[0]


def test_only_sites_that_tasks_change_are_locked():
    suite = WebArenaSuite()
    assert [suite.locks(task_id) for task_id in ("0", "97", "671", "759")] == [
        ("shopping_admin",),
        (),
        ("shopping", "reddit"),
        ("shopping_admin",),
    ]


def test_a_replica_picks_its_deployment():
    suite = WebArenaSuite(sites=[{"GITLAB": A}, {"GITLAB": B}])
    assert suite.replicas == 2
    assert suite.task(TaskRequest("44", 0, replica=1)).urls == {"gitlab": B}
