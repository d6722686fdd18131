"""The actions as MCP tools, on standard input and output."""

import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from awg_env.actions import tool_reply, tool_schemas
from awg_env.observation.fields import Observation
from awg_env.serving.text import HOW_TO_ACT, HOW_TO_POINT, as_tool_result
from awg_env.serving.wire import pack_image

_OBSERVE = types.Tool(
    name="observe",
    description="Show the task and the page. If no task is under way, start the next one.",
    inputSchema={"type": "object", "properties": {}},
)
_HOW_TO_GO_ON = "Call observe to get a task, and again after each one ends, until none is left."


@dataclass(frozen=True)
class Notice:
    """What an agent is told when there is no page to show."""

    text: str
    is_error: bool = False


class Episodes(Protocol):
    """The episodes that an agent plays, one after another."""

    async def observe(self) -> Observation | Notice:
        """The latest observation. Between episodes, the first of the next."""

    async def act(self, reply: str) -> Observation | Notice:
        """Play one step."""


@contextmanager
def private_stdout() -> Iterator[TextIO]:
    """Standard output, for the protocol alone. What anything else prints goes to standard error."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as output:
        os.dup2(2, 1)
        yield output


async def serve_tools(episodes: Episodes, action_set: str, rules: str, output: TextIO) -> None:
    """Answer an MCP client until it closes standard input.

    Args:
        episodes: Where the actions go.
        action_set: The actions that become tools.
        rules: The benchmark's rules in words, which the agent is given with the tools.
        output: From `private_stdout`.
    """
    by_pixels = action_set == "pixels"
    instructions = f"{_HOW_TO_GO_ON} {HOW_TO_POINT if by_pixels else HOW_TO_ACT} {rules}".strip()
    server: Server[Any, Any] = Server("awg-gym", instructions=instructions)
    functions = (schema["function"] for schema in tool_schemas(action_set))
    tools = [
        types.Tool(name=f["name"], description=f["description"], inputSchema=f["parameters"])
        for f in functions
    ]
    in_order = asyncio.Lock()

    async def list_tools() -> list[types.Tool]:
        return [_OBSERVE, *tools]

    async def answer(name: str, arguments: dict[str, Any]) -> Observation | Notice:
        async with in_order:
            if name == _OBSERVE.name:
                return await episodes.observe()
            return await episodes.act(tool_reply(name, arguments))

    async def call_tool(name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        # An action that the client cancels has been played all the same.
        outcome = await asyncio.shield(answer(name, arguments))
        return _result(outcome, name != _OBSERVE.name, by_pixels)

    server.list_tools()(list_tools)  # type: ignore[no-untyped-call]
    # A wrong call costs a step, as any agent's does, so it has to reach the environment.
    server.call_tool(validate_input=False)(call_tool)
    async with stdio_server(stdout=anyio.wrap_file(output)) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _result(outcome: Observation | Notice, acted: bool, by_pixels: bool) -> types.CallToolResult:
    if isinstance(outcome, Notice):
        notice = types.TextContent(type="text", text=outcome.text)
        return types.CallToolResult(content=[notice], isError=outcome.is_error)
    text = as_tool_result(outcome, not acted, by_pixels)
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    if "screenshot" in outcome:
        image = pack_image(outcome["screenshot"])
        content.append(types.ImageContent(type="image", data=image, mimeType="image/png"))
    return types.CallToolResult(content=content, isError=acted and bool(outcome["error"]))
