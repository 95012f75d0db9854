"""What scripts/bench compares webforge with: the same walk by bare DevTools calls, and by Playwright."""

import fcntl
import functools
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 1280, 1100
FLAGS = ["--disable-gpu", "--hide-scrollbars", "--disable-dev-shm-usage", "--disable-background-networking"]
NEXT = "(({x, y}) => ({x: x + 4, y: y + 4}))(document.querySelector('a').getBoundingClientRect())"
# The least that can be called reading a page: the place and the words of each element in view.
WALK = """JSON.stringify([...document.body.querySelectorAll('*')].flatMap((element) => {
  const {x, y, bottom} = element.getBoundingClientRect();
  const shows = y < innerHeight && bottom > 0 && getComputedStyle(element).visibility === 'visible';
  return shows ? [[element.localName, x, y, element.childElementCount ? '' : element.textContent]] : [];
}))"""


class Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # As webforge serves them. Chromium would otherwise guess.
    extensions_map = {".html": "text/html; charset=utf-8"}

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def served(site: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/index.html"
        server.shutdown()


class DevTools:
    """A browser on the other end of a pipe. It exits when the pipe closes."""

    def __init__(self, executable: str, profile: str) -> None:
        (their_input, self.commands), (self.replies, their_output) = os.pipe(), os.pipe()
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (their_input, their_output)]

        def place_pipe() -> None:
            os.dup2(theirs[0], 3)
            os.dup2(theirs[1], 4)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        flags = [*FLAGS, *sandbox, "--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(
            [executable, *flags], preexec_fn=place_pipe, close_fds=False, stderr=subprocess.DEVNULL
        )
        for end in (their_input, their_output, *theirs):
            os.close(end)
        self.unread, self.last_id, self.has_loaded = b"", 0, False
        self.session: dict[str, str] = {}

    def close(self) -> None:
        os.close(self.commands)
        os.close(self.replies)
        self.process.wait(30)

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            if not (more := os.read(self.replies, 1 << 20)):
                raise RuntimeError("the browser has exited")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.has_loaded |= message.get("method") == "Page.loadEventFired"
        return message

    def call(self, method: str, **params: object) -> Any:
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        return reply["result"]

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def await_load(self) -> None:
        while not self.has_loaded:
            self.receive()
        self.has_loaded = False


def bare_steps(executable: str, site: Path, pages: int, observes: bool = True) -> list[float]:
    """Seconds for each round of: click, wait for the load event and, if it `observes`, walk the DOM and take a JPEG."""
    steps = []
    with served(site) as url, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        tab = DevTools(executable, profile)
        target = tab.call("Target.createTarget", url="about:blank")["targetId"]
        tab.session = tab.call("Target.attachToTarget", targetId=target, flatten=True)
        tab.call("Emulation.setDeviceMetricsOverride", width=WIDTH, height=HEIGHT, deviceScaleFactor=1, mobile=False)
        tab.call("Page.enable")
        tab.evaluate("0")
        tab.has_loaded = False
        tab.call("Page.navigate", url=url)
        tab.await_load()
        link = tab.evaluate(NEXT)
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": HEIGHT, "scale": 0.8}
        tab.call("Page.captureScreenshot", format="jpeg")
        for _ in range(pages):
            started = time.monotonic()
            for kind in ("mousePressed", "mouseReleased"):
                tab.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **link)
            tab.await_load()
            if observes:
                tab.evaluate(WALK)
                tab.call("Page.captureScreenshot", format="jpeg", quality=80, clip=clip, optimizeForSpeed=True)
            steps.append(time.monotonic() - started)
            if not observes:
                # The page's first frame must not count toward the next load.
                tab.call("Page.captureScreenshot", format="jpeg")
        tab.close()
    return steps


def playwright_steps(executable: str, site: Path, pages: int) -> list[float]:
    """The same with Playwright's click, accessibility snapshot and screenshot. Empty if it is not installed."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        return []
    steps = []
    with served(site) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.goto(url)
        for _ in range(pages):
            started = time.monotonic()
            page.get_by_text("Next page").click()
            page.wait_for_load_state()
            page.locator("body").aria_snapshot()
            page.screenshot(type="jpeg", quality=80)
            steps.append(time.monotonic() - started)
    return steps
