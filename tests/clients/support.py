"""A small benchmark in a temporary folder. scripts/test-clients puts the binary under test on PATH."""

import csv
import json
import logging
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import webforge

ROOT = Path(__file__).resolve().parents[2]
DEADLINE_SECONDS = 60
CODE = "CODE-48213"
# The count is in localStorage, which two episodes would share if they shared a browser context.
PAGE = """<!doctype html><title>Counter</title><body style="background: rgb(200, 30, 30)">
<button onclick="localStorage.count = count() + 1; draw()">Add</button><p id=out></p><script>
const count = () => Number(localStorage.count ?? 0);
const draw = () => (out.textContent = `Count: ${count()}` + (count() === 2 ? `, code CODE-${48000 + 213}` : ""));
draw();
</script>"""
ROWS = {
    "code": {"task_prompt": "Count to two, and give the code.", "ground_truth": CODE, "answer_type": "operation_code"},
    "seeded": {
        "setup": {"page": "return `Count to one. The seed is ${seed}.`"},
        "done": {"page": "return localStorage.count === '1'"},
        "check": {"page": "return localStorage.count === '1' ? 1 : 0.25"},
        "max_steps": 3,
    },
    "broken": {"task_prompt": "Stop.", "check": {"page": "throw new Error('the check is broken')"}},
    "prose": {"task_prompt": "Describe the page.", "ground_truth": "a red page with one button"},
}

# Most servers here warn that `prose` needs a judge.
logging.getLogger("webforge").addHandler(logging.NullHandler())


def write_tasks(rows):
    lines = (json.dumps({"id": name, "url": "/counter/index.html", **row}) for name, row in rows.items())
    Path("tasks.jsonl").write_text("\n".join(lines))


def add(page_text):
    return {"action": "click_element", "index": int(re.findall(r"\[(\d+)\]<button>Add", page_text)[0])}


def code_in(page_text):
    return re.findall(r"CODE-\d+", page_text)[0]


def wait_until(condition, what):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"it never happened that {what}")
        time.sleep(0.02)


class Benchmark(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        # Away from a developer's own config.yaml.
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        Path("websites/counter").mkdir(parents=True)
        Path("websites/counter/index.html").write_text(PAGE)
        write_tasks(ROWS)
        # The pages are our own, and the machine may be a container.
        Path("config.yaml").write_text("browser: {sandbox: false}\n")

    def serve(self, **options):
        server = webforge.Server("tasks.jsonl", "websites", **options)
        self.addCleanup(server.close)
        return server

    def run_program(self, *command, **options):
        done = subprocess.run(command, capture_output=True, text=True, timeout=3 * DEADLINE_SECONDS, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def verdicts(self):
        """What `judge` makes of the stored run: whether each attempt is correct, and how it ended."""
        self.run_program("webforge", "judge", "--save-csv", "rows.csv")
        with open("rows.csv", encoding="utf-8-sig", newline="") as table:
            return [(row["correct"] == "True", row["finish_reason"]) for row in csv.DictReader(table)]
