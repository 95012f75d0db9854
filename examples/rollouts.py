#!/usr/bin/env python3
"""Collects rollouts from many episodes at once, all in one browser, and prints each as a line of JSON.

It needs webforge's `gym` extra. Its policy clicks at random: put yours in `choose_action`.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import webforge


def choose_action(env: webforge.Env, observation: dict[str, Any]) -> Any:
    return env.action_space.sample()


def play(env: webforge.Env, seed: int) -> dict[str, Any]:
    """The seed picks the task and its variant."""
    env.action_space.seed(seed)
    observation, info = env.reset(seed=seed)
    steps, terminated, truncated = [], False, False
    while not (terminated or truncated):
        action = choose_action(env, observation)
        steps.append({"page": observation["text"], "action": action})
        observation, reward, terminated, truncated, info = env.step(action)
    return {"task_id": info["task_id"], "prompt": observation["prompt"], "reward": reward, "steps": steps}


def rollout(url: str, seed: int) -> dict[str, Any]:
    """An episode that the server could not finish has no reward, and must not be trained on."""
    with webforge.Env(url=url) as env:
        try:
            return {"seed": seed, **play(env, seed)}
        except webforge.ServerError as error:
            return {"seed": seed, "error": str(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task_file")
    parser.add_argument("website_dir", nargs="?")
    parser.add_argument("--episodes", type=int, default=32)
    parser.add_argument("--workers", type=int, default=8)
    options = parser.parse_args()
    with webforge.Server(options.task_file, options.website_dir, workers=options.workers) as server:
        with ThreadPoolExecutor(options.workers) as pool:
            for episode in pool.map(partial(rollout, server.url), range(options.episodes)):
                print(json.dumps(episode), flush=True)


if __name__ == "__main__":
    main()
