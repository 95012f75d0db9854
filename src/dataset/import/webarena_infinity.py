"""Runs an app of WebArena-Infinity, or its verifiers, for webforge. The apps' own files are not changed.

    run.py serve apps/APP/server.py PORT
    run.py verify VERIFIER URL          exits with 0 if it passes, 1 if not, and 2 if there is no verdict
    run.py survey OUT URL VERIFIER...   writes those that pass to OUT, as a JSON list
"""

import hashlib
import http.server
import json
import runpy
import socketserver
import sys
import threading
import traceback
from importlib.util import find_spec
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).resolve()
# The state is served only under this path. Both of an attempt's processes can work it out, and no page can.
PRIVATE = "/" + hashlib.sha256(f"{SCRIPT} {SCRIPT.stat().st_mtime_ns}".encode()).hexdigest()


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def serve(server: str, port: int) -> None:
    """The app's own handler, on loopback, without the verifiers and the routes that are the harness's."""
    definitions = runpy.run_path(server).values()
    base = http.server.BaseHTTPRequestHandler
    own: Any = [it for it in definitions if isinstance(it, type) and issubclass(it, base) and hasattr(it, "do_PUT")][-1]
    # A page does not wait for one save before it sends the next, and the earlier must not be applied last.
    saving = threading.Lock()

    class Handler(own):  # type: ignore[misc]
        path: str

        def translate_path(self, path: str) -> str:
            self.directory = str(SCRIPT.parent / "websites" / Path(server).parent.name)
            return str(super().translate_path(path))

        def list_directory(self, path: str) -> None:
            self.send_error(404)

        def do_GET(self) -> None:
            if self.path.startswith(PRIVATE + "/"):
                self.path = self.path.removeprefix(PRIVATE)
            elif self.path.startswith("/api/") and self.path != "/api/events":
                self.send_error(404)
                return
            super().do_GET()

        def do_PUT(self) -> None:
            with saving:
                super().do_PUT()

        def do_POST(self) -> None:
            self.send_error(404)

        def log_message(self, format: str, *args: object) -> None:
            print((format % args).replace(PRIVATE, ""), file=sys.stderr)

    Server(("127.0.0.1", port), Handler).serve_forever()


def private_url(url: str) -> str:
    """Where verifiers find the state. Without one they would all say no, whatever the agent did."""
    import requests

    if requests.get(f"{url}{PRIVATE}/api/state", timeout=20).status_code != 200:
        raise RuntimeError("the app's page never sent its state to the server")
    return url + PRIVATE


def verify(verifier: str, url: str) -> tuple[bool, str]:
    passed, reason = runpy.run_path(verifier)["verify"](url)
    if not isinstance(passed, bool):
        raise TypeError(f"the verifier returned {passed!r}, which is no boolean")
    return passed, str(reason).replace(PRIVATE, "")


def passes(verifier: str, url: str) -> bool:
    try:
        return verify(verifier, url)[0]
    except Exception:
        return False


def main(mode: str, file: str, *rest: str) -> int:
    if find_spec("requests") is None:
        raise ImportError(f"the verifiers need `requests`. Install it: {sys.executable} -m pip install requests")
    if mode == "serve":
        serve(file, int(rest[0]))
    elif mode == "survey":
        url = private_url(rest[0])
        Path(file).write_text(json.dumps([it for it in rest[1:] if passes(it, url)]), encoding="utf-8")
    else:
        passed, reason = verify(file, private_url(rest[0]))
        # On a line of its own, whatever the verifier has printed.
        print("\n" + json.dumps({"correct": passed, "reason": reason}))
        return 0 if passed else 1
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except Exception:
        print(traceback.format_exc().replace(PRIVATE, ""), file=sys.stderr)
        sys.exit(2)
