"""The examples that install quickly."""

import json
import sys

from example_agent import ExampleAgent
from support import ROOT, ROWS, write_tasks


class Examples(ExampleAgent):
    def test_the_mcp_agent(self):
        variables = {"OPENAI_BASE_URL": "{url}", "OPENAI_API_KEY": "unused"}
        self.assertEqual(self.assert_solves_and_reports_usage("mcp_agent.py", "scripted", **variables), 4)

    def test_rollouts_keep_rewards_and_errors_apart(self):
        write_tasks({"seeded": ROWS["seeded"], "broken": {**ROWS["broken"], "max_steps": 1}})
        flags = "tasks.jsonl websites --episodes 6 --workers 3".split()
        printed = self.run_program(sys.executable, ROOT / "examples/rollouts.py", *flags)
        episodes = [json.loads(line) for line in printed.splitlines()]
        self.assertEqual([it.get("reward") for it in episodes], [1, None] * 3)
        self.assertEqual(episodes[4]["prompt"], "Count to one. The seed is 4.")
        for episode in episodes[1::2]:
            self.assertIn("check error", episode["error"])
