#!/usr/bin/env python3
"""An outside agent for `agent.interface: mcp`: the official MCP client, and any OpenAI-compatible model.

It needs `pip install mcp openai`. Its argument is the model's name, and OPENAI_BASE_URL and OPENAI_API_KEY say where
that is. docs/own-agent.md shows how to run it.
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, MCPError
from mcp.types import CallToolResult
from openai import AsyncOpenAI

INSTRUCTIONS = "Do the task in the browser, one action at a time. Then call `terminate` with the answer."
# The server's step limit counts only actions, so a model that keeps making refused calls needs another.
MOST_TURNS = 200


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if block.type == "text")


def images_of(result: CallToolResult) -> list[dict[str, Any]]:
    urls = (f"data:{block.mime_type};base64,{block.data}" for block in result.content if block.type == "image")
    return [{"type": "image_url", "image_url": {"url": url}} for url in urls]


async def solve(browser: Client, llm: AsyncOpenAI, model: str, usage: dict[str, int]) -> str:
    """Gives the model's words if it stops without `terminate`, in which case they are the answer."""
    tools: list[Any] = [
        {"type": "function", "function": dict(name=it.name, description=it.description, parameters=it.input_schema)}
        for it in (await browser.list_tools()).tools
        if it.name != "reset"
    ]
    start = await browser.call_tool("reset")
    messages: list[Any] = [
        {"role": "system", "content": INSTRUCTIONS},
        {"role": "user", "content": [{"type": "text", "text": text_of(start)}, *images_of(start)]},
    ]
    for _ in range(MOST_TURNS):
        completion = await llm.chat.completions.create(model=model, messages=messages, tools=tools)
        for key in usage:
            usage[key] += getattr(completion.usage, key, 0)
        reply = completion.choices[0].message
        calls = [call for call in reply.tool_calls or [] if call.type == "function"]
        if not calls:
            return reply.content or ""
        messages.append(reply.model_dump(exclude_none=True))
        screenshot = []
        for call in calls:
            try:
                result = await browser.call_tool(call.function.name, json.loads(call.function.arguments))
            except (ValueError, MCPError) as mistake:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": f"Invalid call: {mistake}"})
                continue
            if (result.structured_content or {}).get("done"):
                return ""
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text_of(result)})
            screenshot = images_of(result)
        # A tool's message cannot hold an image.
        messages += [{"role": "user", "content": screenshot}] if screenshot else []
    return ""


async def main(model: str) -> None:
    usage = {"prompt_tokens": 0, "completion_tokens": 0}
    async with AsyncOpenAI() as llm, Client(os.environ["WEBFORGE_MCP_URL"]) as browser:
        answer = await solve(browser, llm, model, usage)
    print(json.dumps({"answer": answer, "model": model, "usage": usage}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Give the model's name as the one argument.")
    asyncio.run(main(sys.argv[1]))
