"""Exports a run of each agent as ATIF, and has Harbor validate every trajectory. scripts/test-exports runs this."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from fake_model import FakeModel, Json, call, newest_page
from harbor.utils.trajectory_validator import TrajectoryValidator

ROOT = Path(__file__).resolve().parent.parent
DEMO = ROOT / "benchmark_data" / "demo"
SCROLL = {"action": "scroll_down"}


def text(content: str) -> Json:
    return {"role": "assistant", "content": content}


def in_order(*replies: Json) -> Callable[[Json], Json]:
    remaining = iter(replies)
    return lambda _: next(remaining)


def together(*replies: Json) -> Json:
    return {**text("Next."), "tool_calls": [each for reply in replies for each in reply["tool_calls"]]}


def with_arguments(arguments: str) -> Json:
    reply = call("browser_use")
    reply["tool_calls"][0]["function"]["arguments"] = arguments
    return reply


def tool_agent(*notes: Json) -> Callable[[Json], Json]:
    return in_order(
        together(*notes, call("browser_use", **SCROLL)),
        together(with_arguments('{"action": '), with_arguments("[1]")),
        call("browser_use", action="extract_content", goal="the title"),
        text("A shop."),
        call("terminate", success=True, answer="done"),
    )


def navidom(request: Json) -> Json:
    prompt = newest_page(request)
    status = "finished" if "It moved." in prompt else "ongoing"
    by_role = {
        "planner": f"Progress: none\nData: no\nStatus: {status}\nGoal: Scroll down.",
        "operator": json.dumps(SCROLL),
        "observer": "Change: It moved.\nReached: yes",
    }
    return text(by_role.get(prompt.split()[3], "done"))


AGENTS: dict[str, Callable[[Json], Json]] = {
    "full": tool_agent(call("record_step", observation="A page.", reasoning="It goes on.", action="Scroll.")),
    "simple": tool_agent(),
    "webvoyager": in_order(text("Action: Scroll [WINDOW]; down"), text("Hm."), text("Action: ANSWER; done")),
    "navidom": navidom,
    "computer": in_order(
        together(call("click", x=5, y=5), call("zoom", left=0, top=0, right=200, bottom=100)),
        call("finish", success=True, answer="done"),
    ),
    "command": in_order(),
}


def main(webforge: str, folder: Path) -> None:
    def run(*arguments: str | Path, exit_code: int = 0) -> None:
        done = subprocess.run([webforge, *arguments], cwd=folder, capture_output=True, text=True, timeout=300)
        if done.returncode != exit_code:
            sys.exit(f"webforge {arguments} exited with {done.returncode}:\n{done.stdout}{done.stderr}")

    def check(name: str, output: str | Path, attempts: int, exit_code: int = 0) -> None:
        run("report", output, "--export", "atif", "--out", f"atif/{name}", exit_code=exit_code)
        files = sorted((folder / "atif" / name).glob("*/trajectory.json"))
        if len(files) != attempts:
            sys.exit(f"{name}: {len(files)} trajectories for {attempts} attempts")
        for file in files:
            validator = TrajectoryValidator()
            if not validator.validate(file):
                sys.exit(f"{name}: Harbor refuses {file.parent.name}: {validator.get_errors()}")
        print(f"{name}: Harbor accepts {attempts} of {attempts}")

    tasks = (DEMO / "tasks.jsonl").read_text(encoding="utf-8").splitlines()
    run("demo", "--output-dir", "oracle", "--set", "browser.clock=virtual")
    check("oracle", "oracle", len(tasks))
    # One of its attempts has no result.
    check("format-1", ROOT / "tests/fixtures/format-1/output", 3, exit_code=3)
    for agent, answer in AGENTS.items():
        with FakeModel(answer) as model:
            command = {"command": ["echo", '{"answer": "done"}']} if agent == "command" else {}
            config = {
                "llm": {"model": "fake", "base_url": model.url, "api_key": "sk-test-0123456789abcdef"},
                "agent": {"type": agent, "llm_retry_count": 0, **command},
            }
            (folder / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
            task = ["--task-file", str(DEMO / "tasks.jsonl"), "--task-id", json.loads(tasks[0])["id"]]
            run("eval", *task, "--website-dir", DEMO / "websites", "--output-dir", agent)
        check(agent, agent, 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
