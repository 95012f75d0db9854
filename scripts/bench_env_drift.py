"""The part `drift` of scripts/bench-env: whether one server stays the same size, however its episodes end."""

import functools
import json
import random
import statistics
import sys
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from bench_common import descendants, measure
from bench_env_speed import start_server

import webforge

SAMPLES = 50
PARTS = 5
PLACE_SECONDS = 60
# Without the programs' own code, whose share falls whenever another Chromium runs on the machine.
ALLOCATED = "Pss_Anon|Pss_Shmem"
# A figure drifts if it ends higher than it began by more than this share and this amount.
TOLERANCES = {
    "server MB": (0.10, 5),
    "server threads": (0, 4),
    "server files": (0, 8),
    "Chromium MB": (0.15, 30),
    "Chromium processes": (0, 2),
    "Chromium threads": (0.10, 20),
    "Chromium files": (0.10, 30),
}

T = TypeVar("T")


def once_there_is_room(start: Callable[[], T]) -> T:
    """A dropped socket's place is free only once the server has noticed."""
    deadline = time.monotonic() + PLACE_SECONDS
    while True:
        try:
            return start()
        except webforge.CapacityError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def begin(env: webforge.Env, seed: int, announces: bool = False) -> bool:
    """Resets and takes one random step. Gives whether the episode is still open."""
    options = {"upcoming": [{"seed": seed + 1}] if announces else []}
    once_there_is_room(lambda: env.reset(seed=seed, options=options))
    env.action_space.seed(seed)
    _, _, terminated, truncated, _ = env.step(env.action_space.sample())
    return not (terminated or truncated)


def call_tool(url: str, client: str, name: str, **arguments: object) -> dict[str, Any]:
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    headers = {"Content-Type": "application/json", "Mcp-Session-Id": client}
    request = urllib.request.Request(f"{url}/mcp", json.dumps(message).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as response:
        result = json.load(response)["result"]
    if result.get("isError"):
        # MCP's refusals have no code. One that is not for lack of room outlasts the retries, and is raised then.
        raise webforge.CapacityError(result["content"][0]["text"])
    content: dict[str, Any] = result["structuredContent"]
    return content


def terminated(env: webforge.Env, url: str, seed: int) -> None:
    if begin(env, seed):
        env.step({"action": "terminate", "answer": "done"})


def played_out(env: webforge.Env, url: str, seed: int) -> None:
    is_open = begin(env, seed)
    while is_open:
        is_open = not any(env.step(env.action_space.sample())[2:4])


def reset_over(env: webforge.Env, url: str, seed: int) -> None:
    begin(env, seed, announces=True)
    terminated(env, url, seed + 1)


def dropped(env: webforge.Env, url: str, seed: int) -> None:
    """An `Env` that is collected closes its socket without a word, as a killed trainer would."""
    begin(webforge.Env(url=url), seed, announces=seed % 4 == 0)


def over_mcp(env: webforge.Env, url: str, seed: int) -> None:
    task_id = env.task_ids[seed % len(env.task_ids)]
    call = functools.partial(call_tool, url, f"client-{seed}")
    episode = once_there_is_room(lambda: call("reset", task_id=task_id))["episode"]
    if not call("browser_use", episode=episode, action="mouse_click", x=40, y=120)["done"]:
        call("terminate", episode=episode, answer="done")


ENDINGS = {terminated: 4, played_out: 1, reset_over: 2, dropped: 2, over_mcp: 2}


def figures(server: webforge.Server) -> dict[str, float]:
    own, browser = measure([server.pid], ALLOCATED), measure(descendants(server.pid), ALLOCATED)
    values = [own.megabytes, own.threads, own.open_files]
    values += [browser.megabytes, browser.processes, browser.threads, browser.open_files]
    return dict(zip(TOLERANCES, values, strict=True))


def drift(miniwob: Path, scratch: Path, episodes: int, workers: int, stores: bool) -> None:
    dice, played = random.Random(0), 0
    endings: Counter[str] = Counter()
    series: dict[str, list[float]] = defaultdict(list)
    started = time.monotonic()
    output = scratch / "drift" if stores else None
    with start_server(miniwob, workers, output) as server, ThreadPoolExecutor(workers) as pool:

        def play(env: webforge.Env, plan: list[tuple[Callable[[webforge.Env, str, int], None], int]]) -> None:
            for ending, seed in plan:
                ending(env, server.url, seed)

        envs = [webforge.Env(url=server.url) for _ in range(workers)]
        for batch in range(1, SAMPLES + 1):
            plan = []
            while played < episodes * batch // SAMPLES:
                ending = dice.choices(list(ENDINGS), list(ENDINGS.values()))[0]
                plan.append((ending, dice.randrange(10**6)))
                endings[ending.__name__] += 1
                played += 2 if ending is reset_over else 1
            list(pool.map(play, envs, [plan[worker::workers] for worker in range(workers)]))
            # Between batches, so that the figures do not depend on how many episodes happen to be open.
            for name, value in figures(server).items():
                series[name].append(value)
        # A place that was never given back would show in no figure.
        for env in envs:
            once_there_is_room(env.reset)
        for env in envs:
            env.close()

    print(f"{played} episodes in {time.monotonic() - started:.0f} s, on {workers} connections: {dict(endings)}")
    print("Memory is what was allocated, without the programs' code.")
    print("The median of each fifth. The first is left out of the comparison, as caches fill in it.")
    size, drifting = SAMPLES // PARTS, []
    for name, (share, amount) in TOLERANCES.items():
        medians = [statistics.median(series[name][at : at + size]) for at in range(0, SAMPLES, size)]
        print(name.ljust(20), *(f"{median:7.0f}" for median in medians))
        if medians[-1] - medians[1] > max(share * medians[1], amount):
            drifting.append(name)
    if drifting:
        sys.exit(f"These drift: {', '.join(drifting)}")
