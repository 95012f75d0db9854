"""The Inspect example."""

from example_agent import ExampleAgent


class Inspect(ExampleAgent):
    def test_the_inspect_agent(self):
        variables = {"LOCAL_BASE_URL": "{url}", "LOCAL_API_KEY": "unused"}
        calls = self.assert_solves_and_reports_usage("inspect_agent.py", "openai-api/local/scripted", **variables)
        self.assertEqual(calls, 6)
