"""OpenEnv's own client and validator."""

import json
import sys
from pathlib import Path

from openenv.core import GenericEnvClient
from support import CODE, Benchmark, add, code_in


class OpenEnv(Benchmark):
    def test_a_right_answer_earns_one_and_a_wrong_one_nothing(self):
        server = self.serve(output_dir="output", task_ids=["code"])
        with GenericEnvClient(base_url=server.url).sync() as env:
            result = env.reset(task_id="code", seed=0)
            self.assertNotIn(CODE, json.dumps(result.observation))
            for _ in range(2):
                result = env.step(add(result.observation["text"]))
                self.assertEqual((result.reward, result.done), (None, False))
            self.assertEqual(env.state()["step_count"], 2)
            result = env.step({"action": "terminate", "answer": code_in(result.observation["text"])})
            self.assertEqual((result.reward, result.done), (1, True))

            self.assertIn("Count: 0", env.reset(seed=1).observation["text"])
            result = env.step({"action": "terminate", "answer": "CODE-11111"})
            self.assertEqual((result.reward, result.done), (0, True))
        server.close()
        self.assertEqual(self.verdicts(), [(True, "terminated"), (False, "terminated")])

    def test_the_validator_passes(self):
        openenv = Path(sys.executable).with_name("openenv")
        report = self.run_program(openenv, "validate", "--url", self.serve().url, "--json")
        self.assertIs(json.loads(report)["passed"], True)
