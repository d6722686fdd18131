"""`awg mcp`, through the real client of MCP's own library."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support.served_suite import SERVED

from awg_agents.evaluate import Run
from awg_env.actions import ACTION_SETS

ROOT = Path(__file__).parents[3]


@asynccontextmanager
async def awg_mcp(*arguments):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "awg_agents.cli", "mcp", *map(str, arguments)],
        env=dict(os.environ),
        cwd=ROOT / "tests",
    )
    garbled = []

    async def note(message):
        if isinstance(message, Exception):
            garbled.append(message)

    async with (
        stdio_client(server) as streams,
        ClientSession(*streams, message_handler=note) as session,
    ):
        await session.initialize()
        yield session
    assert garbled == [], "what a suite prints must stay off standard output"


async def call(session, name, **arguments):
    result = await session.call_tool(name, arguments)
    return result.content[0].text, result.isError


def test_the_example_is_scored_into_an_ordinary_run(tmp_path):
    command = [sys.executable, "examples/mcp_agent.py", tmp_path]
    assert "Solved: 3 of 3" in subprocess.check_output(command, cwd=ROOT, text=True)
    run = Run(tmp_path)
    assert (run.record.suite, run.record.policy.name) == ("miniwob", "mcp:scripted-example")
    assert run.summary()["successes"] == 3


def test_an_agent_that_leaves_is_scored_as_it_stands_and_the_run_resumes(tmp_path):
    arguments = (SERVED, "--tasks", "plain", "--episodes", 2, "--out", tmp_path)

    async def first_visit():
        async with awg_mcp(*arguments) as session:
            tools = [tool.name for tool in (await session.list_tools()).tools]
            assert tools == ["observe", *(kind.name for kind in ACTION_SETS["paper"])]
            text, failed = await call(session, "finish")
            assert failed and "No task is under way" in text
            shown = await call(session, "observe")
            assert "Task: Answer 0." in shown[0] and await call(session, "observe") == shown
            text, failed = await call(session, "click")
            assert failed and "element_id" in text

    async def second_visit():
        async with awg_mcp(*arguments) as session:
            assert "Task: Answer 1." in (await call(session, "observe"))[0]
            assert "Solved: 1 of 2" in (await call(session, "finish", answer="1"))[0]

    asyncio.run(first_visit())
    [left] = Run(tmp_path).episodes()
    assert left.success is False and [step.action for step in left.steps] == [None, "finish()"]
    asyncio.run(second_visit())
    assert Run(tmp_path).summary()["episodes"] == 2


def test_any_site_with_screenshots(serve, tmp_path):
    url = serve({"/": "<button onclick=\"document.title = 'done'\">Go</button>"})
    site = ("site", "--url", url, "--task", "Press Go.", "--success", "document.title == 'done'")

    async def visit():
        async with awg_mcp(*site, "--screenshots", "--out", tmp_path) as session:
            text, image = (await session.call_tool("observe")).content
            assert "Task: Press Go." in text.text and image.mimeType == "image/png"
            await call(session, "click", element_id="A")
            await call(session, "finish")

    asyncio.run(visit())
    assert Run(tmp_path).summary()["successes"] == 1 and Run(tmp_path).record.pixels


def test_an_agent_that_has_only_pixels(serve, tmp_path):
    page = (
        "<select style='position: fixed; inset: 0; width: 99px; height: 20px'><option>A<option>北"
    )
    success = "document.querySelector('select').value == '北'"
    site = ("site", "--url", serve({"/": page}), "--task", "Go north.", "--success", success)

    async def visit():
        async with awg_mcp(*site, "--action-set", "pixels", "--out", tmp_path) as session:
            tools = [tool.name for tool in (await session.list_tools()).tools]
            assert tools == ["observe", *(kind.name for kind in ACTION_SETS["pixels"])]
            text, closed = (await session.call_tool("observe")).content
            assert "URL: http" in text.text and "1280x720" in text.text and "<" not in text.text
            assert (await call(session, "click_at", x=1280, y=0))[1]
            _, opened = (await session.call_tool("click_at", {"x": 20, "y": 10})).content
            assert opened.data != closed.data
            await call(session, "click_at", x=20, y=56)
            await call(session, "finish")

    asyncio.run(visit())
    assert Run(tmp_path).summary()["successes"] == 1
