"""Runs an example as the agent of `webforge eval`, with a scripted model."""

import json
import os
import re
import sys
from pathlib import Path

from fake_model import FakeModel, call
from support import CODE, ROOT, Benchmark, add, code_in


def texts(request):
    for message in request["messages"]:
        content = message.get("content") or ""
        yield content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def play(request):
    pages = [text for text in texts(request) if re.search(r"Count: \d", text)]
    if not pages:
        return call("reset")
    episode = re.findall(r"Episode: (\S+)", "\n".join(texts(request)))[0]
    if CODE in pages[-1]:
        return call("terminate", episode=episode, answer=code_in(pages[-1]))
    return call("browser_use", episode=episode, **add(pages[-1]))


class ExampleAgent(Benchmark):
    def assert_solves_and_reports_usage(self, example, model_name, **variables):
        """One task ends by `terminate` and the other by its `done`. Neither may cost a further model call."""
        requests = []

        def answer(request):
            requests.append(request)
            return play(request)

        command = json.dumps([sys.executable, str(ROOT / "examples" / example), model_name])
        flags = "--task-file tasks.jsonl --website-dir websites --task-id code --task-id seeded --workers 2".split()
        flags += ["--agent", "command", "--set", "agent.interface=mcp", "--set", f"agent.command={command}"]
        with FakeModel(answer) as model:
            variables = {name: value.format(url=model.url) for name, value in variables.items()}
            self.run_program("webforge", "eval", *flags, env={**os.environ, **variables})

        self.assertEqual(self.verdicts(), [(True, "terminated"), (True, "done")])
        self.assertIn("data:image/jpeg;base64,", json.dumps(requests[-1]))
        results = [json.loads(path.read_text()) for path in Path("output").glob("*/result.json")]
        self.assertEqual(sum(it["stats"]["token_usage"]["prompt_tokens"] for it in results), 100 * len(requests))
        return len(requests)
