"""The server that the module starts: how it fails to start, and that it is never left behind."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from support import Benchmark, wait_until

import webforge

# It forks a child that outlives it, as a data loader's worker can.
TRAINER = """
import os, sys, webforge
env = webforge.Env("tasks.jsonl", "websites")
env.reset(seed=0)
if os.fork() == 0:
    sys.exit()
os.wait()
env.reset(seed=0)
if os.fork() != 0:
    print(env.server.pid, flush=True)
sys.stdin.read()
"""


def living():
    """The parent of each process that has not ended."""
    rows = map(str.split, subprocess.check_output(["ps", "-axo", "pid=,ppid=,stat="], text=True).splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


class Lifetime(Benchmark):
    def server_and_browser(self, server_pid):
        parents, family = living(), [server_pid]
        for pid in family:
            family += [child for child, parent in parents.items() if parent == pid]
        self.assertGreater(len(family), 2)
        return set(family)

    def playing(self):
        env = webforge.Env("tasks.jsonl", "websites")
        env.reset(seed=0)
        return env, self.server_and_browser(env.server.pid)

    def assert_all_end(self, family):
        wait_until(lambda: not family & living().keys(), "the server and its browser ended")

    def test_closing_stops_everything(self):
        env, family = self.playing()
        env.close()
        self.assertNotIn(env.server.pid, living())
        self.assert_all_end(family)

    def test_collection_stops_everything(self):
        env, family = self.playing()
        del env
        self.assert_all_end(family)

    def test_a_killed_trainer_leaves_nothing_and_its_forks_change_nothing(self):
        command = [sys.executable, "-c", TRAINER]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trainer:
            family = self.server_and_browser(int(trainer.stdout.readline()))
            trainer.kill()
            self.assert_all_end(family)

    def test_a_killed_server_is_an_error(self):
        env, family = self.playing()
        self.addCleanup(env.close)
        os.kill(env.server.pid, signal.SIGKILL)
        self.assertRaisesRegex(webforge.ServerError, "was lost", env.step, {"action": "scroll_down"})
        self.assertRaises(webforge.ServerError, env.reset)
        self.assert_all_end(family)

    def test_a_failure_to_start_gives_the_reason(self):
        self.assertRaisesRegex(webforge.ServerError, "absent.jsonl", webforge.Env, "absent.jsonl")
        self.assertRaisesRegex(webforge.ServerError, "agent.max_steps", self.serve, settings={"agent.max_stepz": 1})
        self.assertRaisesRegex(webforge.ServerError, "cannot run ./absent", self.serve, binary="./absent")
        Path("silent").write_text("#!/bin/sh\nexec cat\n")
        Path("silent").chmod(0o755)
        self.assertRaisesRegex(webforge.ServerError, "not ready", self.serve, binary="./silent", start_timeout=0.2)

    def test_only_env_needs_the_extra(self):
        script = "from webforge import *; print(Server.__name__); from webforge import Env"
        done = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True)
        self.assertEqual(done.stdout, "Server\n")
        self.assertIn("`gym` extra", done.stderr)
