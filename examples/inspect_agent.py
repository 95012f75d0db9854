#!/usr/bin/env python3
"""An outside agent for `agent.interface: mcp`: Inspect's ReAct agent, with webforge's browser as its MCP tools.

It needs `pip install inspect-ai mcp`, and the package of the model's provider. Its argument is the model as Inspect
names it, such as `openai/gpt-5.4-mini`. docs/own-agent.md shows how to run it.
"""

import json
import os
import sys
import tempfile

from inspect_ai import Task, eval
from inspect_ai.agent import AgentState, react
from inspect_ai.dataset import Sample
from inspect_ai.tool import mcp_server_http

INSTRUCTIONS = "Call `reset` to see the page. Do the task, one action at a time. Then call `terminate` with the answer."
ENDED = "The episode is over"


async def is_unfinished(state: AgentState) -> bool:
    """webforge records the usage only if the program exits soon after the episode has ended."""
    return bool(state.output.message.tool_calls) and ENDED not in state.messages[-1].text


def main(model: str) -> None:
    browser = mcp_server_http(name="browser", url=os.environ["WEBFORGE_MCP_URL"], timeout=120)
    agent = react(prompt=INSTRUCTIONS, tools=[browser], submit=False, on_continue=is_unfinished)
    task = Task(dataset=[Sample(input=os.environ["WEBFORGE_TASK_PROMPT"])], solver=agent, message_limit=400)
    with tempfile.TemporaryDirectory() as logs:
        log = eval(task, model=model, log_dir=logs, display="none")[0]
        if log.status != "success" or not log.samples:
            sys.exit(log.error.message if log.error else f"Inspect ended with the status {log.status}")
        # It counts only where the model stopped without `terminate`.
        answer = log.samples[0].output.completion
    used = log.stats.model_usage.values()
    cached = sum(it.input_tokens_cache_read or 0 for it in used)
    usage = {
        "prompt_tokens": cached + sum(it.input_tokens + (it.input_tokens_cache_write or 0) for it in used),
        "cached_tokens": cached,
        "completion_tokens": sum(it.output_tokens for it in used),
    }
    print(json.dumps({"answer": answer, "model": model, "usage": usage}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Give the model's name as the one argument.")
    main(sys.argv[1])
