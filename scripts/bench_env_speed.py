"""The part `speed` of scripts/bench-env: the same MiniWoB++ problems in webforge and in BrowserGym."""

import functools
import json
import logging
import queue
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unittest import mock

import gymnasium
import numpy as np
from bench_browser import served
from bench_common import BROWSER, WEBFORGE, median_ms

import webforge

STEP_LIMIT = 10
TARGET = 10
# The part of the screenshot in which a MiniWoB++ page has its controls.
TASK_AREA = ((0, 240), (75, 315))
# BrowserGym turns its seed, which is below 34, into the number that it gives the page.
BROWSERGYM_SEEDS = {np.random.RandomState(seed).randint(0, 1000000): seed for seed in range(34)}

T = TypeVar("T")


class Problem(NamedTuple):
    task_id: str
    seed: int
    browsergym_seed: int


@dataclass
class Timings:
    resets: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    goals: dict[Problem, str] = field(default_factory=dict)

    def steps_a_second(self) -> float:
        return len(self.steps) / sum(self.steps)

    def steps_a_second_with_resets(self) -> float:
        return len(self.steps) / (sum(self.steps) + sum(self.resets))


# It plays the first of the problems, and may look at those that follow.
Player = Callable[[list[Problem], Timings], None]


def timed(seconds: list[float], work: Callable[..., T], *arguments: object, **keywords: object) -> T:
    started = time.monotonic()
    result = work(*arguments, **keywords)
    seconds.append(time.monotonic() - started)
    return result


def draw_problems(miniwob: Path, count: int) -> list[Problem]:
    rows = [json.loads(line) for line in (miniwob / "tasks.jsonl").read_text().splitlines()]
    random.Random(0).shuffle(rows)
    problems = []
    for number in range(count):
        seed, place = divmod(number, len(rows))
        page_seeds = json.loads(re.findall(r"startEpisode\((\[[\d, ]+\])", rows[place]["setup"]["page"])[0])
        problems.append(Problem(rows[place]["id"], seed, BROWSERGYM_SEEDS[page_seeds[seed]]))
    return problems


def random_point(dice: random.Random) -> tuple[int, int]:
    return dice.randrange(*TASK_AREA[0]), dice.randrange(*TASK_AREA[1])


def play_webforge(env: webforge.Env, at_points: bool, problems: list[Problem], timings: Timings) -> None:
    """The last step includes the end of the episode: its check, its score, and storing it."""
    problem, upcoming = problems[0], [{"task_id": it.task_id, "seed": it.seed} for it in problems[1:3]]
    dice = random.Random(str(problem))
    options = {"task_id": problem.task_id, "upcoming": upcoming}
    page, _ = timed(timings.resets, env.reset, seed=problem.seed, options=options)
    timings.goals[problem] = page["prompt"]
    is_over = False
    while not is_over:
        assert page["text"] and page["screenshot"].ndim == 3
        x, y = random_point(dice)
        action: dict[str, object] = {"action": "mouse_click", "x": x, "y": y}
        if not at_points and (indexes := re.findall(r"\[(\d+)\]<", page["text"])):
            action = {"action": "click_element", "index": int(dice.choice(indexes))}
        page, _, terminated, truncated, _ = timed(timings.steps, env.step, action)
        is_over = terminated or truncated


def play_browsergym(options: dict[str, Any], at_points: bool, problems: list[Problem], timings: Timings) -> None:
    from browsergym.utils.obs import flatten_axtree_to_str

    def with_text(move: Callable[..., tuple[Any, ...]], *arguments: object, **keywords: object) -> tuple[Any, ...]:
        outcome = move(*arguments, **keywords)
        assert flatten_axtree_to_str(outcome[0]["axtree_object"]) and outcome[0]["screenshot"].ndim == 3
        return outcome

    problem = problems[0]
    dice = random.Random(str(problem))
    env = gymnasium.make(f"browsergym/miniwob.{problem.task_id}", **options).unwrapped
    page, _ = timed(timings.resets, with_text, env.reset, seed=problem.browsergym_seed)
    timings.goals[problem] = page["goal"]
    for _ in range(STEP_LIMIT):
        action = "mouse_click({}, {})".format(*random_point(dice))
        marked = [bid for bid, element in page["extra_element_properties"].items() if element["set_of_marks"]]
        if marked and not at_points:
            action = f"click({dice.choice(marked)!r})"
        page, _, terminated, _, _ = timed(timings.steps, with_text, env.step, action)
        if terminated:
            break
    # An environment serves one task. Its next `reset` would begin with this same work.
    closing: list[float] = []
    timed(closing, env.close)
    timings.resets[-1] += closing[0]


@contextmanager
def browsergym_options(miniwob: Path) -> Iterator[dict[str, Any]]:
    """Its defaults, but for the action set that its own MiniWoB++ benchmark uses, and for which Chromium it starts."""
    try:
        import browsergym.miniwob  # noqa: F401
        from browsergym.core.action.highlevel import HighLevelActionSet
        from playwright.sync_api import BrowserType
    except ImportError:
        sys.exit("BrowserGym is missing: pip install browsergym-miniwob==0.14.3")
    # It warns at each reset of the line without pauses.
    logging.getLogger("browsergym.core.env").setLevel(logging.ERROR)
    # No option of BrowserGym's reaches the second browser, which it starts for its chat window.
    launch = functools.partialmethod(BrowserType.launch, executable_path=BROWSER)
    with served(miniwob / "websites/miniwob") as index, mock.patch.object(BrowserType, "launch", launch):
        yield {
            "task_kwargs": {"base_url": index.replace("index.html", "miniwob/")},
            "action_mapping": HighLevelActionSet(subsets=["miniwob_all"]).to_python_code,
        }


def start_server(miniwob: Path, workers: int = 1, output: Path | None = None, **browser: str) -> webforge.Server:
    settings = {f"browser.{key}": value for key, value in {"executable": BROWSER, **browser}.items()}
    tasks, sites = miniwob / "tasks.jsonl", miniwob / "websites"
    return webforge.Server(tasks, sites, output_dir=output, workers=workers, settings=settings, binary=WEBFORGE)


def steps_a_second_together(miniwob: Path, problems: list[Problem], at_points: bool, workers: int) -> float:
    waiting: queue.SimpleQueue[Problem | None] = queue.SimpleQueue()
    for problem in [*problems, *[None] * workers]:
        waiting.put(problem)
    timings = Timings()

    def work(url: str, problems: Iterator[Problem], timings: Timings) -> None:
        with webforge.Env(url=url) as env:
            for problem in problems:
                play_webforge(env, at_points, [problem], timings)

    with start_server(miniwob, workers) as server, ThreadPoolExecutor(workers) as pool:
        work(server.url, iter(problems[:1]), Timings())
        started = time.monotonic()
        for job in [pool.submit(work, server.url, iter(waiting.get, None), timings) for _ in range(workers)]:
            job.result()
        return len(timings.steps) / (time.monotonic() - started)


def print_table(results: dict[str, Timings], theirs: Timings) -> None:
    def mean_ms(seconds: list[float]) -> float:
        return 1000 * statistics.mean(seconds)

    def duration(average: Callable[[list[float]], float], ours: list[float], others: list[float]) -> str:
        return f"{average(ours):.0f} ({average(others) / average(ours):.1f}x)"

    def rate(of: Callable[[Timings], float], ours: Timings) -> str:
        return f"{of(ours):.2f} ({of(ours) / of(theirs):.1f}x)"

    durations = [f"{average} {what} ms" for what in ("step", "reset") for average in ("median", "mean")]
    rows = [["", "steps", *durations, "steps/s", "with resets"]]
    for name, it in results.items():
        steps = [duration(average, it.steps, theirs.steps) for average in (median_ms, mean_ms)]
        resets = [duration(average, it.resets, theirs.resets) for average in (median_ms, mean_ms)]
        rates = [rate(of, it) for of in (Timings.steps_a_second, Timings.steps_a_second_with_resets)]
        rows.append([name, str(len(it.steps)), *steps, *resets, *rates])
    for row in rows:
        print(row[0].ljust(23), row[1].rjust(5), *(cell.rjust(15) for cell in row[2:]))


def speed(miniwob: Path, scratch: Path, episodes: int, rounds: int, workers: int, at_points: bool) -> None:
    problems = draw_problems(miniwob, episodes)
    with ExitStack() as stack:

        def ours(server: webforge.Server) -> Player:
            env = webforge.Env(url=stack.enter_context(server).url)
            stack.callback(env.close)
            return functools.partial(play_webforge, env, at_points)

        defaults = stack.enter_context(browsergym_options(miniwob))
        no_pauses = defaults | {"pre_observation_delay": 0, "slow_mo": 0}
        unannounced = ours(start_server(miniwob))
        players: dict[str, Player] = {
            "BrowserGym": functools.partial(play_browsergym, defaults, at_points),
            "webforge": ours(start_server(miniwob)),
            "webforge, storing": ours(start_server(miniwob, output=scratch / "output")),
            "webforge, unannounced": lambda problems, timings: unannounced(problems[:1], timings),
            "webforge, real clock": ours(start_server(miniwob, clock="real")),
            "BrowserGym, no pauses": functools.partial(play_browsergym, no_pauses, at_points),
        }
        for play in players.values():
            play(problems[:1], Timings())
        results = {name: Timings() for name in players}
        # In turns, so that a change in the machine's speed falls on all alike. A turn is several episodes, so that
        # what a server does after its reply delays its own next episode and not another player's.
        for turn in range(rounds):
            print(f"Round {turn + 1} of {rounds}", file=sys.stderr)
            for name, play in players.items():
                for first in range(turn, episodes, rounds):
                    play(problems[first::rounds], results[name])

    theirs, default = results["BrowserGym"], results["webforge"]
    print(f"{episodes} episodes each. In brackets, how many times as fast as BrowserGym.")
    print_table(results, theirs)
    if differing := [it.task_id for it in problems if theirs.goals[it].split() != default.goals[it].split()]:
        sys.exit(f"The two were given different goals in {differing}")
    together = steps_a_second_together(miniwob, problems, at_points, workers)
    print(f"webforge with {workers} workers: {together:.1f} steps a second, with resets")
    steps, resets = default.steps_a_second() / theirs.steps_a_second(), sum(theirs.resets) / sum(default.resets)
    verdict = "met" if min(steps, resets) >= TARGET else "missed"
    print(f"By the means, {steps:.1f} times the steps and {resets:.1f} times the resets: {TARGET} times is {verdict}.")
