"""sdk_agent.py URL SERVERS: as sdk_agent.mjs, on either major version of the Python SDK."""

import asyncio
import contextlib
import itertools
import json
import sys
import urllib.request
from typing import Any

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

URL, SERVERS = sys.argv[1:]


def ask(body: Any) -> list[Any]:
    with urllib.request.urlopen(f"{URL}/messages", json.dumps(body).encode()) as reply:
        return [json.loads(line.removeprefix(b"data: ")) for line in reply if line.startswith(b"data: ")]


async def main() -> None:
    tools, owners, content = [], {}, []
    async with contextlib.AsyncExitStack() as stack:
        for server in SERVERS:
            streams = await stack.enter_async_context(streamable_http_client(f"{URL}/mcp/{server}"))
            session = await stack.enter_async_context(ClientSession(*streams[:2]))
            await session.initialize()
            with contextlib.suppress(Exception):
                for tool in (await session.list_tools()).model_dump(by_alias=True)["tools"]:
                    tools.append({"name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"]})
                    owners[tool["name"]] = session
        events = ask({"tools": tools})
        for start, rest in itertools.pairwise(events):
            if (call := start.get("content_block", {})).get("type") == "tool_use":
                result = "error"
                with contextlib.suppress(Exception):
                    result = str(await owners[call["name"]].call_tool(call["name"], json.loads(rest["delta"]["partial_json"])))
                content.append({"tool_use_id": call["id"], "content": result})
        ask({"tools": tools, "messages": [{"content": content}]})


asyncio.run(main())
