"""The server, as OpenEnv's own client and plain HTTP find it."""

import asyncio
import base64
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from openenv import GenericEnvClient
from support.served_suite import SERVED, TASKS, eventually
from websockets.sync.client import connect

import awg_env
from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec
from awg_agents.rollout.serving import Listening
from awg_agents.rollout.serving import serve as serving
from awg_env import ConfigError
from awg_env.serving.protocol import DockerProvider


@pytest.fixture(scope="module")
def diary_file(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "diary"


@pytest.fixture(scope="module")
def url(diary_file):
    with serving(EnvSpec(SERVED, {"diary": diary_file, "replicas": 2})) as address:
        yield address


@pytest.fixture
def diary(diary_file):
    diary_file.write_text("")
    return lambda: diary_file.read_text().splitlines()


@pytest.fixture
def client(url):
    with GenericEnvClient(base_url=url).sync() as connected:
        yield connected


def raw(url):
    return connect(f"ws{url[4:]}/ws", proxy=None)


def ask(socket, kind, **data):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv(60))["data"]


def test_an_episode_with_its_seed_task_and_info(client):
    first = client.reset(seed=7, task="plain", episode_id="mine")
    assert first.observation["task"] == "Answer 7."
    assert (first.reward, first.done, first.metadata["share"]) == (None, False, 0.5)
    assert first.metadata["elements"]["A"]["text"] == "Hello"
    assert "metadata" not in first.observation, "a trainer would show it to the model"
    wrong = client.step({"action": "no call"})
    assert wrong.observation["error"] and (wrong.reward, wrong.done) == (0.25, False)
    assert client.state().items() >= {"episode_id": "mine", "step_count": 1, "seed": 7}.items()
    last = client.step({"action": "finish('7')"})
    assert (last.reward, last.done, last.metadata["success"]) == (1.25, True, True)
    assert "score" in last.metadata["timings"]
    with pytest.raises(RuntimeError, match="The episode is over"):
        client.step({"action": "finish()"})


def test_an_unscored_episode_is_an_error_unless_the_client_can_read_a_null_reward(client):
    client.reset(task="unjudged")
    with pytest.raises(RuntimeError, match=r"EnvFault: The episode is unscored\. No judge"):
        client.step({"action": "finish()"})
    client.reset(task="unjudged")
    last = client.step({"action": "finish()", "metadata": {"null_reward": True}})
    assert last.done and last.reward is None
    assert (last.metadata["scored"], last.metadata["detail"]) == (False, "No judge.")


def test_the_judges_reason_is_sent_only_on_request(client):
    def told(client):
        client.reset(seed=7, task="plain")
        return "The answer is 7." in str(client.step({"action": "finish('0')"}).metadata)

    assert not told(client)
    with serving(EnvSpec(SERVED), details=True) as url, GenericEnvClient(url).sync() as trusted:
        assert told(trusted)


def test_a_reset_that_names_nothing_is_for_training():
    with serving(EnvSpec(SERVED, {"task": ["plain", "held-out"]})) as url, raw(url) as socket:
        drawn = [ask(socket, "reset")["metadata"] for _ in range(12)]
    assert {each["task_id"] for each in drawn} == {"plain"}
    assert min(each["seed"] for each in drawn) >= FIRST_TRAINING_SEED
    with serving(EnvSpec(SERVED, {"task": "held-out"})) as url, raw(url) as socket:
        assert "is a test task" in ask(socket, "reset")["message"]
        with awg_env.connect(url) as env, pytest.raises(ConfigError, match="is a test task"):
            env.reset()
        assert ask(socket, "reset", seed=0)["metadata"]["task_id"] == "held-out"


def test_a_bug_in_a_task_costs_only_its_episode(client):
    with pytest.raises(RuntimeError, match="EnvFault: KeyError"):
        client.reset(task="bug")
    assert client.reset(task="plain").observation["html"]


def test_the_task_list_and_splits(url):
    [name] = httpx.get(f"{url}/list_environments").json()
    splits = httpx.get(f"{url}/{name}/splits").json()
    assert [split["name"] for split in splits] == ["train", "test", "all"]

    def post(route, **body):
        return httpx.post(f"{url}/{name}/{route}", json=body)

    assert post("tasks", split="test").json()["tasks"] == [{"task": "held-out"}]
    assert post("num_tasks", split="train").json() == {"num_tasks": len(TASKS) - 1}
    assert post("task", split="all", index=2).json() == {"task": {"task": TASKS[2]}}
    assert len(post("task_range", split="all", start=1, stop=3).json()["tasks"]) == 2
    assert "Did you mean 'train'" in post("tasks", split="trian").json()["detail"]
    action = httpx.get(f"{url}/schema").json()["action"]
    assert action["required"] == ["action"]
    assert "click(element_id" in action["properties"]["action"]["description"]


def test_a_plain_http_reset_leaves_nothing_behind(url, diary):
    reply = httpx.post(f"{url}/reset", json={"seed": 3, "task": "shop-1"}, timeout=60)
    assert reply.json()["observation"]["task"] == "Answer 3."
    eventually(lambda: "teardown shop-1 0" in diary())
    stepped = httpx.post(f"{url}/step", json={"action": {"action": "finish()"}})
    assert stepped.status_code == 400 and "on this connection" in stepped.text
    opening = {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/create", "params": {}}
    assert "awg mcp" in httpx.post(f"{url}/mcp", json=opening).json()["error"]["message"]


def test_a_snapshot_goes_on_in_another_session_but_only_for_the_servers_tasks(url, client, diary):
    client.reset(seed=5, task="plain")
    before = client.step({"action": "hover('A')"})
    snapshot = client.step({"action": "", "metadata": {"request": "snapshot"}}).metadata["snapshot"]
    assert client.state()["step_count"] == 1
    with GenericEnvClient(base_url=url).sync() as other:
        assert other.reset(snapshot=snapshot).observation == before.observation
        with pytest.raises(RuntimeError, match="Unknown task of this server 'other'"):
            other.reset(snapshot=snapshot | {"task_id": "other"})
    assert not any("other" in line for line in diary())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": "unselected"}, "Unknown task of this server"),
        ({"start": "http://127.0.0.1:1"}, "Unknown reset option 'start'"),
        ({"files": ["notes.txt"]}, "Unknown reset option 'files'"),
        ({"seed": -1}, "whole number"),
        ({"replica": 2}, "Unknown replica"),
        ({"snapshot": {"steps": 3}}, "The snapshot"),
    ],
)
def test_a_client_chooses_nothing_but_an_episode(client, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        client.reset(**arguments)


def test_episodes_take_turns_at_a_site_and_a_restore_waits_for_all(url, diary):
    async def scenario():
        clients = [await GenericEnvClient(base_url=url).connect() for _ in range(4)]
        first, second, free, restoring = clients

        async def queued(client, **arguments):
            waiting = asyncio.ensure_future(client.reset(replica=0, **arguments))
            await asyncio.sleep(0.2)
            return waiting

        await first.reset(task="shop-1", replica=0)
        waiting = await queued(second, task="shop-2")
        await free.reset(task="forum-1", replica=0)
        restore = await queued(restoring, task="shop-1", restore=True)
        assert starts() == ["start shop-1 0", "start forum-1 0"]
        await first.step({"action": "finish()"})
        await waiting
        await second.step({"action": "finish()"})
        await first.reset(task="shop-2")  # It names no replica, so it gets the idle one.
        assert starts()[2:] == ["start shop-2 0", "start shop-2 1"]
        await free.step({"action": "finish()"})
        await restore
        assert starts()[4:] == ["restore shop-1 0"]
        await asyncio.gather(*(client.close() for client in clients))

    def starts():
        return [line for line in diary() if not line.startswith("teardown")]

    asyncio.run(scenario())


def test_a_client_that_vanishes_frees_its_environment_and_its_place_in_the_queue(
    url, client, diary
):
    with raw(url) as holder, raw(url) as waiter:
        ask(holder, "reset", task="shop-1", replica=0)
        queued = {"task": "shop-2", "replica": 0, "restore": True}
        waiter.send(json.dumps({"type": "reset", "data": queued}))
        waiter.ping().wait(10)
        waiter.close_socket()
        client.reset(task="forum-1", replica=0)  # A restore in the queue would hold it up.
        holder.close_socket()
        client.reset(task="shop-1", replica=0)
    assert "teardown shop-1 0" in diary()
    assert "restore shop-2 0" not in diary()


def test_a_full_server_says_so_and_a_silent_client_loses_its_place():
    listening = Listening(port=0, max_sessions=1, idle_timeout=2)
    with serving(EnvSpec(SERVED), listening) as url, raw(url) as silent:
        refused = GenericEnvClient(base_url=url).sync()
        with pytest.raises(RuntimeError, match="CAPACITY_REACHED"), refused:
            refused.reset()
        assert list(silent) == []
        with GenericEnvClient(base_url=url).sync() as client:
            assert client.reset(task="plain").observation["html"]


def test_an_episode_stays_on_its_own_site_and_screenshots_cross(serve):
    visits = []
    other = serve({"/": lambda handler: visits.append(handler.path) or "Private"})
    own = serve({"/": f"<a href={other}>Away</a>", "/next": "Next"})
    with ExitStack() as stack:
        url = stack.enter_context(serving(EnvSpec(SERVED, {"start": own, "screenshot": True})))
        client = stack.enter_context(GenericEnvClient(base_url=url).sync())
        for _ in range(2):
            shown = client.reset(task="plain").observation
            assert base64.b64decode(shown["screenshot"]).startswith(b"\x89PNG")
            for action in ("click('A')", f"jump_to({other!r})"):
                error = client.step({"action": action}).observation["error"]
                assert "outside the allowed sites" in error
            assert "Next" in client.step({"action": f"jump_to('{own}/next')"}).observation["html"]
    assert visits == []


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "example.test"])
def test_any_address_but_loopback_needs_a_token(host):
    """`Listening` only checks its values: nothing is bound or looked up."""
    with pytest.raises(ConfigError, match="needs a token"):
        Listening(host)


DOCKER = f"""#!/bin/sh
# Takes the arguments of OpenEnv's provider, and runs the image's entry point on loopback.
case $1 in
  run) export "$8"
       {sys.executable} -m awg_agents.cli serve {SERVED} --port "${{6%:*}}" >/dev/null 2>&1 &
       echo $! ;;
  stop) kill "$2" ;;
esac
"""


def test_an_image_gets_a_token_that_only_its_client_has(tmp_path, monkeypatch):
    (tmp_path / "docker").write_text(DOCKER)
    (tmp_path / "docker").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(Path(__file__).parents[2])

    class Patient(DockerProvider):
        def wait_for_ready(self, base_url, timeout_s=None):
            self.url = httpx.URL(base_url)
            super().wait_for_ready(base_url, 120)

    provider = Patient()
    with GenericEnvClient.from_docker_image("awg-gym", provider=provider).sync() as client:
        assert client.reset(seed=1, task="plain").observation["task"] == "Answer 1."
        for password, status in ((provider.url.password, 200), ("wrong", 401)):
            url = provider.url.copy_with(username="awg", password=password, path="/schema")
            assert httpx.get(url).status_code == status


def test_a_token_is_long_and_never_printed():
    with pytest.raises(ConfigError, match="at least 16"):
        Listening("0.0.0.0", token="short")
    assert "s" * 16 not in repr(Listening("0.0.0.0", token="s" * 16))


@pytest.mark.parametrize("headers", [{"Origin": "http://page.test"}, {"Host": "page.test"}])
def test_without_a_token_a_web_page_cannot_call_the_server(url, headers):
    assert httpx.get(f"{url}/suite", headers=headers).status_code == 403
    assert httpx.get(f"{url}/suite").status_code == 200
