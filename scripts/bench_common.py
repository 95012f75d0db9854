"""What scripts/bench and scripts/bench-env share: the programs that they run, and how they measure them."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WEBFORGE = os.environ.get("WEBFORGE", str(ROOT / "target/release/webforge"))
BROWSERS = ["chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome"]
BROWSER = os.environ.get("BROWSER_EXECUTABLE") or next(filter(None, map(shutil.which, BROWSERS)), "")


def require_programs(parser: argparse.ArgumentParser) -> None:
    if not os.access(WEBFORGE, os.X_OK):
        parser.error(f"{WEBFORGE} is missing; run `cargo build --release`")
    if not BROWSER:
        parser.error("no Chromium was found; install one, or set BROWSER_EXECUTABLE")


def median_ms(seconds: list[float]) -> float:
    return 1000 * statistics.median(seconds)


@dataclass
class Sample:
    """Some processes at one moment."""

    time: float
    processes: int
    megabytes: float
    cpu_seconds: float
    threads: int
    open_files: int


def descendants(root: int) -> list[int]:
    children = defaultdict(list)
    for line in subprocess.check_output(["ps", "-axo", "pid=,ppid="], text=True).splitlines():
        pid, parent = map(int, line.split())
        children[parent].append(pid)
    family = list(children[root])
    for pid in family:
        family += children[pid]
    return family


def measure(pids: list[int], memory: str = "Pss") -> Sample:
    """Memory is the proportional set size, which counts shared pages once, or some parts of it. It needs Linux."""
    kilobytes, ticks, threads, open_files = 0, 0, 0, 0
    for pid in pids:
        try:
            sizes = re.findall(rf"(?m)^(?:{memory}): +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
            kilobytes += sum(map(int, sizes))
            user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
            ticks += int(user) + int(system)
            threads += len(os.listdir(f"/proc/{pid}/task"))
            open_files += len(os.listdir(f"/proc/{pid}/fd"))
        except OSError:
            pass  # It has just exited.
    return Sample(time.monotonic(), len(pids), kilobytes / 1024, ticks / os.sysconf("SC_CLK_TCK"), threads, open_files)


def sample(root: int) -> Sample:
    """webforge and all its descendants."""
    return measure([root, *descendants(root)])
