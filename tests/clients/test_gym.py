"""What `webforge.Env` promises to a trainer."""

import json
import os
import signal
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env, data_equivalence
from support import CODE, ROOT, Benchmark, add

import webforge

STOP = {"action": "terminate", "answer": "done"}


class Gym(Benchmark):
    def open(self, *arguments, **options):
        env = webforge.Env(*arguments, **options)
        self.addCleanup(env.close)
        return env

    def start(self, **options):
        return self.open("tasks.jsonl", "websites", **options)

    def check(self, folder):
        """Through `make`, since only an environment with a spec has its resets compared."""
        paths = {"task_file": folder / "tasks.jsonl", "website_dir": folder / "websites"}
        with gymnasium.make("webforge.gym:Webforge-v0", **paths) as env, warnings.catch_warnings():
            self.assertIs(env.spec.nondeterministic, False)
            warnings.simplefilter("error", UserWarning)
            check_env(env.unwrapped)

    def test_check_env_passes_on_the_bundled_tasks(self):
        self.check(ROOT / "benchmark_data/demo")

    def test_check_env_passes_on_miniwob(self):
        self.run_program("webforge", "fetch", "miniwob", "--out", "miniwob")
        self.check(Path("miniwob"))

    def test_endings_and_rewards(self):
        before = set(self.folder.iterdir())
        env = self.start()
        seeded = partial(env.reset, seed=7, options={"task_id": "seeded"})
        page, info = seeded()
        self.assertEqual((page["prompt"], info["seed"], info["steps_left"]), ("Count to one. The seed is 7.", 7, 3))
        np.testing.assert_allclose(page["screenshot"][-1, -1], (200, 30, 30), atol=8)
        self.assertEqual(env.step(json.dumps(add(page["text"])))[1:4], (1.0, True, False))
        self.assertRaises(gymnasium.error.ResetNeeded, env.step, STOP)

        seeded()
        for mistake in ("I would click Add.", {"action": "click_element", "index": np.int64(99)}):
            page, reward, terminated, truncated, info = env.step(mistake)
            self.assertEqual((reward, terminated, truncated, info["ok"]), (0.0, False, False, False))
        self.assertIn("99", page["result"])
        self.assertEqual(env.step({"action": "scroll_down"})[1:4], (0.25, False, True))

        env.reset(options={"task_id": "code"})
        self.assertEqual(env.step({"action": "terminate", "answer": CODE})[1:4], (1.0, True, False))
        env.close()
        self.assertRaises(gymnasium.error.ClosedEnvironmentError, env.reset)
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_a_failure_is_never_a_reward(self):
        with self.assertLogs("webforge") as logged:
            env = self.start()
        self.assertIn("prose", logged.output[0])
        env.reset(options={"task_id": "broken"})
        with self.assertRaisesRegex(webforge.ServerError, "the check is broken") as raised:
            env.step(STOP)
        self.assertEqual(raised.exception.code, "EXECUTION_ERROR")
        env.reset(options={"task_id": "code"})
        with self.assertRaisesRegex(webforge.ServerError, "no reward"):
            env.step({"action": "terminate", "answer": f"Perhaps not {CODE} but CODE-11111"})
        with self.assertRaisesRegex(webforge.ServerError, "judge model"):
            env.reset(options={"task_id": "prose"})

    def test_settings_selection_and_storing_reach_the_server(self):
        settings = {"image.use_image": False, "agent.max_steps": 1, "browser.timezone": "Europe/Oslo"}
        env = self.start(task_ids=["code", "seeded"], limit=1, settings=settings, output_dir="output")
        self.assertEqual(env.task_ids, ["code"])
        page, _ = env.reset()
        self.assertIsNone(page["screenshot"])
        self.assertIn(page, env.observation_space)
        self.assertEqual(env.step(add(page["text"]))[1:4], (0.0, False, True))
        env.close()
        self.assertEqual(self.verdicts(), [(False, "max_steps")])

    def test_sampled_actions_work_and_a_seed_repeats_their_effects(self):
        env = self.start(task_ids=["code"])

        def rollout():
            env.action_space.seed(0)
            return [env.reset(seed=5), *(env.step(env.action_space.sample()) for _ in range(4))]

        first = rollout()
        self.assertNotIn("Count: 0", first[-1][0]["text"])
        self.assertTrue(data_equivalence(first, rollout(), exact=True))

    def test_drawn_seeds_are_announced_rightly(self):
        env = self.start(task_ids=["seeded"])
        env.reset(seed=1)
        with mock.patch.object(env._connection, "request", wraps=env._connection.request) as sent:
            prompts = [env.reset()[0]["prompt"] for _ in range(3)]
        announced = [f"Count to one. The seed is {it['seed']}." for it in sent.call_args_list[0][0][1]["upcoming"]]
        self.assertEqual(prompts[1:], announced)

    def test_environments_share_a_server_within_its_capacity(self):
        with mock.patch.dict(os.environ, WEBFORGE_ENV_TOKEN="a secret/of some length"):
            url = self.serve(task_ids=["code"]).url
        self.assertRaisesRegex(webforge.ServerError, "401", webforge.Env, url=url)
        first = self.open(url=url, token="a secret/of some length")
        second = self.open(url=url.replace("//", "//x:a%20secret%2Fof%20some%20length@"))
        first.reset()
        self.assertRaises(webforge.CapacityError, second.reset)
        first.close()
        second.reset()

    def test_vector_environments(self):
        make = partial(webforge.Env, url=self.serve(task_ids=["seeded"], workers=2).url)
        vector = gymnasium.vector
        for kind in (vector.SyncVectorEnv, partial(vector.AsyncVectorEnv, shared_memory=False)):
            envs = kind([make] * 2)
            self.addCleanup(envs.close)
            pages, infos = envs.reset(seed=3)
            self.assertEqual(list(infos["seed"]), [3, 4])
            self.assertIn(pages, envs.observation_space)
            _, rewards, terminated, _, _ = envs.step([add(pages["text"][0]), {"action": "scroll_down"}])
            self.assertEqual((list(rewards), list(terminated)), ([1, 0], [True, False]))
            self.assertEqual(list(envs.step(envs.action_space.sample())[4]["steps_left"]), [3, 1])
            envs.close()

    def test_a_late_reply_is_an_error_and_is_not_taken_for_the_next(self):
        env = self.start(task_ids=["seeded"], workers=2)
        env.reset()
        os.kill(env.server.pid, signal.SIGSTOP)
        try:
            with mock.patch.object(env._connection, "_timeout", 0.2):
                self.assertRaisesRegex(webforge.ServerError, "within 0.2 s", env.reset, seed=1)
        finally:
            os.kill(env.server.pid, signal.SIGCONT)
        self.assertEqual(env.reset(seed=2)[1]["seed"], 2)
